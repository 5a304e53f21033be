use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The control plane has more security groups than EKS takes.
    ///
    /// ```yaml
    /// controlPlane:
    ///   securityGroups: [sg-0a, sg-0b, sg-0c, sg-0d, sg-0e, sg-0f]
    /// ```
    ///
    /// Keep five at most. `endpoint.privateCidrs` lets a range in without a group.
    ///
    /// ```yaml
    /// controlPlane:
    ///   securityGroups: [sg-0a, sg-0b, sg-0c, sg-0d]
    /// ```
    Error "control-plane-security-groups",
    check: check,
    example_fails_at: "controlPlane.securityGroups",
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let count = subject.cluster.control_plane.security_groups.len();
    if count > 5 {
        let cause = format!("EKS takes five security groups at most, not {count}");
        found.add("controlPlane.securityGroups".into(), cause, "merge some of them");
    }
}
