use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An existing security group is to be attached in a VPC that is not made yet.
    ///
    /// A group belongs to one VPC. So the first deploy fails; a later one works only if the group has
    /// since been made in, or shared with, the cluster's VPC.
    ///
    /// ```yaml
    /// controlPlane: {securityGroups: [sg-0123456789abcdef0]}
    /// ```
    ///
    /// Describe the group's VPC under `network.existing`, or make the group under `resources`.
    ///
    /// ```yaml
    /// controlPlane: {securityGroups: [sg-0123456789abcdef0]}
    /// network:
    ///   existing: {vpcId: vpc-0000000a, privateSubnets: [subnet-0000000a, subnet-0000000b]}
    /// ```
    Warning "foreign-security-group",
    check: check,
    example_fails_at: "controlPlane.securityGroups[0]",
    fires: ["pool.launchTemplate.securityGroups: [sg-00000001]" => "[0]",],
    passes: ["group.launchTemplate.securityGroups: [{eksmith.ref: cluster.securityGroupId}]",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    if subject.cluster.network.existing.is_some() {
        return;
    }
    let own = &subject.cluster.control_plane.security_groups;
    let of_nodes =
        subject.nodes().map(|it| (it.setting("securityGroups"), &it.template.security_groups));
    for (path, groups) in of_nodes.chain([(Path::from("controlPlane.securityGroups"), own)]) {
        for (index, _) in groups.iter().enumerate().filter(|(_, id)| id.as_literal().is_some()) {
            let fix = "use `network.existing`, or make it under `resources` and refer to it";
            found.add(path.index(index), "this group is not in the VPC that eksmith makes", fix);
        }
    }
}
