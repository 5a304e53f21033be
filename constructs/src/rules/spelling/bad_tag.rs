use std::collections::BTreeSet;

use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A tag is one that AWS would not take.
    ///
    /// A key has up to 128 characters, and a value 256. IAM and EKS take only letters, digits, spaces
    /// and `_.:/=+-@`, and IAM ignores the case of keys. A stack's tag needs a value.
    ///
    /// ```yaml
    /// tags: {teams: "web,data"}
    /// ```
    ///
    /// Respell it.
    ///
    /// ```yaml
    /// tags: {teams: web+data}
    /// ```
    Error "bad-tag",
    check: check,
    example_fails_at: "tags.teams",
    fires: [
        "tags: {a: ''}" => ".a",
        "tags: {Team: a, team: b}" => ".team",
        "group.tags: {'': a}" => r#"[""]"#,
        "group.tags: {a: '{{resolve:ssm:b}}'}" => ".a",
    ],
    passes: [
        "tags: {Coût: 'a b@c:d/e'}, group.tags: {a: ''}",
        "pool.tags: {teams: 'web,data'}",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let is_plain = |c: char| c.is_alphanumeric() || " _.:/=+-@".contains(c);
    for set in subject.tag_sets() {
        let mut folded = BTreeSet::new();
        for (key, value) in set.tags {
            let odd = key.chars().chain(value.chars()).find(|c| !set.is_ec2_only && !is_plain(*c));
            let (cause, fix) = if !(1..=128).contains(&key.chars().count()) {
                ("a tag's key must have from 1 to 128 characters".to_owned(), "change the key")
            } else if value.chars().count() > 256 {
                ("a tag's value may have 256 characters at most".to_owned(), "shorten it")
            } else if value.is_empty() && set.is_clusters() {
                ("CloudFormation takes no empty tag on a stack".to_owned(), "give it a value")
            } else if let Some(odd) = odd {
                let fix = "use only letters, digits, spaces and `_.:/=+-@`";
                (format!("IAM and EKS take no `{odd}` in a tag"), fix)
            } else if !set.is_ec2_only && !folded.insert(key.to_lowercase()) {
                ("another key differs from this one only in case".to_owned(), "keep one of them")
            } else {
                continue;
            };
            found.add(set.path.key(key), cause, fix);
        }
    }
}
