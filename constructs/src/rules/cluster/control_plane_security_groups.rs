use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The control plane has more security groups than EKS takes.
    ///
    /// ```yaml
    /// network: {existing: {vpcId: vpc-0a, privateSubnets: [subnet-0a, subnet-0b]}}
    /// controlPlane:
    ///   securityGroups: [sg-0a, sg-0b, sg-0c, sg-0d, sg-0e]
    /// ```
    ///
    /// Keep four at most. `endpoint.privateCidrs` lets a range in without a group.
    ///
    /// ```yaml
    /// network: {existing: {vpcId: vpc-0a, privateSubnets: [subnet-0a, subnet-0b]}}
    /// controlPlane:
    ///   securityGroups: [sg-0a, sg-0b, sg-0c, sg-0d]
    /// ```
    Error "control-plane-security-groups",
    check: check,
    example_fails_at: "controlPlane.securityGroups",
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let count = subject.cluster.control_plane.security_groups.len();
    if count > 4 {
        let cause = format!("EKS takes four security groups at most, not {count}");
        found.add("controlPlane.securityGroups".into(), cause, "merge some of them");
    }
}
