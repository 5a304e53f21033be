use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The nodes that an EFA pool keeps standing would have no EFA.
    ///
    /// Unless the node class lists the interfaces, a node gets EFAs only if it is launched for pods
    /// that ask for them. Those of `replicas` never are. Those of `minNodes` are only in Karpenter's
    /// pools, where eksmith's EFA device plugin asks, from revision 2 of the lock.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// nodePools:
    ///   gpu: {instanceTypes: [p5.48xlarge], replicas: 2, launchTemplate: {efa: {layout: classic}}}
    /// ```
    ///
    /// Name the instance types and use the `efaOnly` layout, which the class can list.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// nodePools:
    ///   gpu: {instanceTypes: [p5.48xlarge], replicas: 2, launchTemplate: {efa: true}}
    /// ```
    Error "standing-efa",
    check: check,
    example_fails_at: "nodePools.gpu.launchTemplate.efa",
    fires: [
        "autoPool.launchTemplate.efa: true, autoPool.minNodes: 1",
        "pool.launchTemplate.efa: true, pool.minNodes: 1, devicePlugins.efa: false",
        "pool.launchTemplate.efa: {layout: classic}, pool.instanceTypes: [p5.48xlarge], \
         pool.minNodes: 1, lock.revision: 1",
    ],
    passes: [
        "pool.launchTemplate.efa: true, pool.minNodes: 1",
        "pool.launchTemplate.efa: true",
        "pool: {minNodes: 1, launchTemplate: {efa: true, capacityReservation: auto}}",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for nodes in subject.nodes().filter(|it| it.template.efa.is_on() && !it.types_are_guessed()) {
        let Some(plan) = nodes.pool.filter(|plan| plan.pool.standing_nodes() > 0) else { continue };
        let is_known = nodes.machines().count() == nodes.launch.machines.len();
        let is_asked_for = plan.gets_efas_by_plugin && plan.pool.replicas.is_none();
        if is_known && plan.fixed_interfaces().is_empty() && !is_asked_for {
            found.add(
                nodes.setting("efa"),
                "this pool's standing nodes would be launched without an EFA",
                "name `instanceTypes` and use the `efaOnly` layout, or use a node group",
            );
        }
    }
}
