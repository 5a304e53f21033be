use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A principal has two access entries.
    ///
    /// EKS keeps one for each.
    ///
    /// ```yaml
    /// access:
    ///   - {principal: "arn:aws:iam::111122223333:role/team", groups: [readers]}
    ///   - {principal: "arn:aws:iam::111122223333:role/team", groups: [writers]}
    /// ```
    ///
    /// Merge them.
    ///
    /// ```yaml
    /// access:
    ///   - {principal: "arn:aws:iam::111122223333:role/team", groups: [readers, writers]}
    /// ```
    Error "duplicate-access",
    check: check,
    example_fails_at: "access[1].principal",
    passes: [
        "access: [{principal: 'arn:aws:iam::111122223333:role/a'}, \
         {principal: 'arn:aws:iam::111122223333:user/a'}]",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    // The plan keeps them in the order of their principals.
    for pair in subject.plan.access.windows(2).filter(|it| it[0].principal == it[1].principal) {
        let cause = format!("`{}` has this principal too", pair[0].path);
        found.add(pair[1].path.join("principal"), cause, "merge the two entries");
    }
}
