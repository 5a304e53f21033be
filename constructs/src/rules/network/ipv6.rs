use std::collections::BTreeSet;

use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A subnet or an instance type cannot serve an IPv6 cluster.
    ///
    /// Pods get their addresses from prefixes, which only Nitro instances take, in subnets that have
    /// an IPv6 range.
    ///
    /// ```yaml
    /// network: {ipFamily: ipv6}
    /// nodeGroups:
    ///   web: {instanceTypes: [m4.large]}
    /// ```
    ///
    /// Use a newer type, and dual-stack subnets.
    ///
    /// ```yaml
    /// network: {ipFamily: ipv6}
    /// nodeGroups:
    ///   web: {instanceTypes: [m6i.large]}
    /// ```
    Error "ipv6",
    check: check,
    example_fails_at: "nodeGroups.web.instanceTypes",
    fires: [
        "network.ipFamily: ipv6, vpc: {}, group: {}, lock.subnets.subnet-0000000a: {}",
    ],
    passes: [
        "network.ipFamily: ipv6, vpc: {}, lock.subnets.subnet-0000000a.ipv6: true",
        "network.ipFamily: ipv6, group.instanceTypes: [m5.metal]",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    if !subject.is_ipv6() {
        return;
    }
    let subnets = subject.nodes().flat_map(|nodes| &nodes.launch.subnets);
    let without_range: BTreeSet<&str> = (subnets.chain(&subject.plan.control_plane_subnets))
        .filter(|subnet| subnet.fact.as_ref().is_some_and(|fact| !fact.ipv6))
        .filter_map(|subnet| subnet.id.as_literal())
        .collect();
    if !without_range.is_empty() {
        let cause = format!("there is no IPv6 range in {}", text::list(without_range));
        found.add("network.ipFamily".into(), cause, "use dual-stack subnets, or `ipv4`");
    }
    for nodes in subject.nodes() {
        if let Some(types) = nodes.blocking_types(|it| !it.nitro && !it.bare_metal) {
            let cause = format!("an IPv6 cluster needs Nitro instances, unlike {types}");
            found.add(nodes.at("instanceTypes"), cause, "use a newer type");
        }
    }
}
