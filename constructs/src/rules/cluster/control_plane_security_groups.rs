use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The control plane has more security groups than EKS takes.
    ///
    /// ```yaml
    /// network: {existing: {vpcId: vpc-0000000a, privateSubnets: [subnet-0000000a, subnet-0000000b]}}
    /// controlPlane:
    ///   securityGroups: [sg-0000000a, sg-0000000b, sg-0000000c, sg-0000000d, sg-0000000e]
    /// ```
    ///
    /// Keep four at most. `endpoint.privateCidrs` lets a range in without a group.
    ///
    /// ```yaml
    /// network: {existing: {vpcId: vpc-0000000a, privateSubnets: [subnet-0000000a, subnet-0000000b]}}
    /// controlPlane:
    ///   securityGroups: [sg-0000000a, sg-0000000b, sg-0000000c, sg-0000000d]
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
