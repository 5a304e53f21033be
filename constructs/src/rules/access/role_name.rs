use std::collections::BTreeMap;

use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// Two roles would be made under one name.
    ///
    /// IAM ignores the case of names.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   api: {role: {name: nodes}}
    ///   web: {role: {name: nodes}}
    /// ```
    ///
    /// Rename one, or leave the names out. To share a role, give each its `arn`.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   api: {role: {name: api-nodes}}
    ///   web: {role: {name: web-nodes}}
    /// ```
    Error "role-name",
    check: check,
    example_fails_at: "nodeGroups.web.role.name",
    fires: [
        "selfManaged.role.name: Nodes, group.role.name: nodes",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let mut owners = BTreeMap::new();
    for (path, role) in subject.roles() {
        if let (None, Some(name)) = (&role.arn, &role.name)
            && let Some(other) = owners.insert(name.to_ascii_lowercase(), path.clone())
        {
            let cause = format!("`{other}` makes a role of this name too");
            found.add(path.join("name"), cause, "rename one, or leave the names out");
        }
    }
}
