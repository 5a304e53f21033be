use super::targets;
use crate::rules::prelude::*;
use crate::spec::CapacityReservation;

pub(super) const RULE: Rule = rule! {
    /// A pool has a launch setting that a node class cannot hold.
    ///
    /// A pool's `launchTemplate` becomes a node class, which has no field for a key pair, ENA
    /// Express, ENA queues, CPU credits, enclaves, open reservations or a resource group of them. It
    /// can fix the number of EFAs only in the `efaOnly` layout, and for named instance types.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// nodePools:
    ///   cache: {instanceTypes: [c6in.32xlarge], launchTemplate: {enaExpress: true}}
    /// ```
    ///
    /// Remove the setting, or use a node group.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   cache: {instanceTypes: [c6in.32xlarge], launchTemplate: {enaExpress: true}}
    /// ```
    Error "pool-setting",
    check: check,
    example_fails_at: "nodePools.cache.launchTemplate.enaExpress",
    fires: [
        "pool.launchTemplate.keyName: ops",
        "autoPool.launchTemplate.cpuCredits: unlimited",
        "pool.launchTemplate.capacityReservation.resourceGroupArn: \
         'arn:aws:resource-groups:us-west-2:111122223333:group/gpus'",
        "pool.launchTemplate.efa.count: 4",
        "pool.launchTemplate.efa: {count: 4, layout: classic}, pool.instanceTypes: [p5.48xlarge]"
            => ".count",
    ],
    passes: [
        "pool.launchTemplate: {enaExpress: false, detailedMonitoring: true}",
        "pool.launchTemplate.efa.count: 4, pool.instanceTypes: [p5.48xlarge]",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for nodes in subject.nodes() {
        let (Some(plan), it) = (nodes.pool, nodes.template) else { continue };
        let unheld = targets::unheld_by_classes(it);
        let (cause, fix) = ("a node class has no such setting", "remove it, or use a node group");
        found.reject_given(&nodes.at("launchTemplate"), &unheld, cause, fix);

        if let Some(CapacityReservation::ResourceGroup(_)) = it.capacity_reservation {
            found.reject(
                nodes.setting("capacityReservation.resourceGroupArn"),
                "a node class cannot select reservations by their resource group",
                "select them by `tags` or by `id`",
            );
        }
        let has_no_types = nodes.named_types.is_empty() && !nodes.follows_reservation();
        let is_classic = plan.fixed_interfaces() != plan.launch.interfaces;
        if it.efa.on().is_some_and(|efa| efa.count.is_some()) && (has_no_types || is_classic) {
            found.reject(
                nodes.setting("efa.count"),
                "this pool's class cannot list its interfaces, so a node gets all its EFAs or none",
                "remove it, or name `instanceTypes` and use the `efaOnly` layout",
            );
        }
    }
}
