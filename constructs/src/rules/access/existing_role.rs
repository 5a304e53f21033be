use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An existing role has settings for one that eksmith makes.
    ///
    /// eksmith never changes a role that it did not make.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web:
    ///     role: {arn: "arn:aws:iam::111122223333:role/nodes", presets: [ssm]}
    /// ```
    ///
    /// Grant the permissions where that role is defined, or have one made.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web:
    ///     role: {presets: [ssm]}
    /// ```
    Error "existing-role",
    check: check,
    example_fails_at: "nodeGroups.web.role.presets",
    fires: [
        "controlPlane.permissionsBoundary: 'arn:aws:iam::111122223333:policy/a', \
         controlPlane.roleArn: 'arn:aws:iam::111122223333:role/a'",
        "group.role.name: a, group.role.arn: 'arn:aws:iam::111122223333:role/a'",
    ],
    passes: [
        "permissionsBoundary: 'arn:aws:iam::111122223333:policy/a', \
         group.role.arn: 'arn:aws:iam::111122223333:role/a'",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let cause = "an existing role is used as it is";
    let fix = "set this where the role is defined, or remove the ARN so that one is made";
    for (path, role) in subject.roles().into_iter().filter(|(_, role)| role.arn.is_some()) {
        let settings = [
            ("name", role.name.is_some()),
            ("presets", !role.presets.is_empty()),
            ("managedPolicies", !role.managed_policies.is_empty()),
            ("statements", !role.statements.is_empty()),
            ("permissionsBoundary", role.permissions_boundary.is_some()),
        ];
        found.reject_given(&path, &settings, cause, fix);
    }
    let control_plane = &subject.cluster.control_plane;
    if control_plane.role_arn.is_some() && control_plane.permissions_boundary.is_some() {
        found.reject("controlPlane.permissionsBoundary".into(), cause, fix);
    }
}
