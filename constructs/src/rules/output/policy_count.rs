use super::role_path;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A role has more managed policies than an account allows at first.
    ///
    /// The quota starts at ten. A node's role has three of its own, and many presets add one.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web:
    ///     role:
    ///       presets: [cloudWatch, ebs, efs, fsx, imageBuilder, ssm]
    ///       managedPolicies: [AmazonS3ReadOnlyAccess, AmazonSQSFullAccess]
    /// ```
    ///
    /// Give controllers roles of their own. If the quota has been raised, use `allow`.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web:
    ///     role:
    ///       presets: [cloudWatch, efs, fsx, imageBuilder, ssm]
    ///       managedPolicies: [AmazonS3ReadOnlyAccess, AmazonSQSFullAccess]
    /// addons: {aws-ebs-csi-driver: {}}
    /// ```
    Warning "policy-count",
    check: check,
    example_fails_at: "nodeGroups.web.role",
};

const QUOTA: usize = 10;

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for role in subject.resources().filter(|it| it.kind == "AWS::IAM::Role") {
        let count = role.properties["ManagedPolicyArns"].as_array().map_or(0, Vec::len);
        if count > QUOTA {
            let cause =
                format!("{role} has {count} managed policies, and the usual quota is {QUOTA}");
            found.add(role_path(subject, &role), cause, "remove some, or have the quota raised");
        }
    }
}
