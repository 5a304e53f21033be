use crate::rules::prelude::*;
use crate::rules::rule::Level;
use crate::rules::{find, nearest_name};

pub(super) const RULE: Rule = rule! {
    /// An `allow` entry silences nothing.
    ///
    /// It misspells a rule, or names one that cannot be silenced. A name that is like no rule's is
    /// left alone, as it may be that of a construct's own rule.
    ///
    /// ```yaml
    /// allow: [version-extnded]
    /// ```
    ///
    /// Use the name that diagnostics print.
    ///
    /// ```yaml
    /// allow: [version-extended]
    /// ```
    Warning "bad-allow",
    check: check,
    example_fails_at: "allow[0]",
    fires: [
        "allow: [bad-patch]" => "[0]",
    ],
    passes: [
        "allow: [quiet-today]",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for (index, allow) in subject.cluster.allow.iter().enumerate() {
        let (path, name) = (Path::from("allow").index(index), &allow.rule);
        match find(name) {
            Some(rule) if rule.level == Level::Fatal => {
                let fix = format!("remove this entry; `eksmith explain {name}` gives the fix");
                found.add(path, format!("`{name}` cannot be silenced"), fix);
            }
            None if !found.has_fired(name) => {
                if let Some(meant) = nearest_name(name) {
                    let cause = format!("there is no rule named `{name}`");
                    found.add(path, cause, format!("did you mean `{meant}`?"));
                }
            }
            _ => {}
        }
    }
}
