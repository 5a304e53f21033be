use std::collections::BTreeMap;

use super::joiners;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A managed group shares its role with nodes that EKS does not manage.
    ///
    /// EKS adds and removes the access entry of a managed group's role by itself. That collides with
    /// the entry that the other nodes need, and removing the group can cut them off.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   system: {role: {arn: "arn:aws:iam::111122223333:role/nodes"}}
    ///   web: {type: selfManaged, role: {arn: "arn:aws:iam::111122223333:role/nodes"}}
    /// ```
    ///
    /// Keep one role for managed groups, and another for the rest.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   system: {role: {arn: "arn:aws:iam::111122223333:role/managed-nodes"}}
    ///   web: {type: selfManaged, role: {arn: "arn:aws:iam::111122223333:role/nodes"}}
    /// ```
    Warning "managed-role",
    check: check,
    unless: ["shared-role"],
    example_fails_at: "nodeGroups.web.role.arn",
    passes: [
        "group.role.arn: 'arn:aws:iam::111122223333:role/a', \
         nodeGroups.c.role.arn: 'arn:aws:iam::111122223333:role/a'",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let (managed, others): (Vec<_>, Vec<_>) = joiners(subject).partition(|it| it.is_managed);
    let managed: BTreeMap<&str, Path> = managed.into_iter().map(|it| (it.arn, it.path)).collect();
    for joiner in others {
        if let Some(group) = managed.get(joiner.arn) {
            let cause = format!("`{group}` is this role too, and EKS manages its access entry");
            found.add(joiner.path, cause, "give these nodes another role");
        }
    }
}
