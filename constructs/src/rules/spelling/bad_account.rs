use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// `account` is not an account's id.
    ///
    /// ```yaml
    /// account: 1111-2222-3333
    /// ```
    ///
    /// Write its twelve digits, with any zeros that lead them.
    ///
    /// ```yaml
    /// account: "111122223333"
    /// ```
    Error "bad-account",
    check: check,
    example_fails_at: "account",
    fires: [
        "account: '11112222333'",
    ],
    passes: [
        "account: '011122223333'",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    if let Some(account) = subject.cluster.account.as_ref().filter(|it| !text::is_account(it)) {
        let cause = format!("`{account}` is not an account's id");
        found.add("account".into(), cause, "write its twelve digits, and nothing else");
    }
}
