use crate::PlacementGroup;
use crate::catalogue::InstanceType;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An instance type lacks a feature that is turned on.
    ///
    /// ENA Express, a chosen number of ENA queues, cluster placement groups and enclaves each exist
    /// only on some types. IPv6 pods need a Nitro type.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   cache: {instanceTypes: [c6in.large], launchTemplate: {enaExpress: true}}
    /// ```
    ///
    /// Name types that have it. A group that names none gets a few small ones, t3 among them.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   cache: {instanceTypes: [c6in.32xlarge], launchTemplate: {enaExpress: true}}
    /// ```
    Error "type-feature",
    check: check,
    example_fails_at: "nodeGroups.cache.launchTemplate.enaExpress",
    fires: [
        "group.launchTemplate.enaQueues: 2, group.instanceTypes: [m5.large]",
        "group.launchTemplate.placementGroup: true",
        "group.launchTemplate.enclave: true, group.instanceTypes: [t3.large]",
        "group.instanceTypes: [c4.large], network.ipFamily: ipv6",
    ],
    passes: [
        "pool.launchTemplate.placementGroup: true, pool.instanceTypes: [t3.large, m6i.large]",
        "group.launchTemplate.enclave: true, group.instanceTypes: [m6i.xlarge]",
        "group.instanceTypes: [m6i.metal], network.ipFamily: ipv6",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for nodes in subject.nodes() {
        let it = nodes.template;
        let mut require = |key: &str,
                           is_on: bool,
                           feature: &str,
                           has: fn(&InstanceType) -> bool| {
            if is_on && let Some(types) = nodes.blocking_types(|machine| !has(machine)) {
                let fix = "set `instanceTypes` to types that have it";
                found.reject(nodes.at(key), format!("{feature} is not available on {types}"), fix);
            }
        };
        require("launchTemplate.enaExpress", it.ena_express.is_on(), "ENA Express", |it| {
            it.ena_express
        });
        require(
            "launchTemplate.enaQueues",
            it.ena_queues.is_some(),
            "a choice of ENA queues",
            |it| it.cards.iter().any(|card| card.ena_queues_per_interface > 0),
        );
        let is_clustered = nodes.launch.placement_group == PlacementGroup::Cluster;
        require("launchTemplate.placementGroup", is_clustered, "cluster placement", |it| {
            it.cluster_placement
        });
        // The Nitro types that no cluster placement group takes are the burstable and flex ones.
        require("launchTemplate.enclave", it.enclave, "an enclave", |it| {
            it.nitro && it.cluster_placement && it.vcpus > 1
        });
        require("instanceTypes", subject.is_ipv6(), "IPv6 for pods", |it| it.nitro);
    }
}
