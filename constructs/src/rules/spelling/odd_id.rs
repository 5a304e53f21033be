use super::bad_id;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An id does not have the shape that EC2 gives its ids today.
    ///
    /// They end in 8 or 17 hexadecimal digits, so this one was probably cut or mistyped.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {expectedImage: ami-0123456789abcde}
    /// ```
    ///
    /// Copy it again.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {expectedImage: ami-0123456789abcdef0}
    /// ```
    Warning "odd-id",
    check: check,
    example_fails_at: "nodeGroups.web.expectedImage",
    fires: ["group.expectedImage: ami-xxxxxxxx",],
    passes: ["group.expectedImage: ami-0123abcd",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    bad_id::each_id(subject, &mut |(prefix, _), id, path| {
        let digits = id.trim_start_matches(prefix);
        if !(matches!(digits.len(), 8 | 17) && digits.bytes().all(|it| it.is_ascii_hexdigit())) {
            let cause = format!("`{id}` does not end in 8 or 17 hexadecimal digits");
            found.add(path(), cause, "copy it again");
        }
    });
}
