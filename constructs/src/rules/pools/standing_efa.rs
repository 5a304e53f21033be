use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The nodes that an EFA pool keeps standing would have no EFA.
    ///
    /// Unless the node class lists the interfaces, a node gets EFAs only if it is launched for a pod
    /// that asks for one. Those of `replicas` and `minNodes` are not.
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
    fires: ["pool.launchTemplate.efa: true, pool.minNodes: 1",],
    passes: [
        "pool.launchTemplate.efa: true",
        "pool: {minNodes: 1, launchTemplate: {efa: true, capacityReservation: auto}}",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for nodes in subject.nodes().filter(|it| it.template.efa.is_on() && !it.types_are_guessed()) {
        let Some(plan) = nodes.pool.filter(|plan| plan.pool.standing_nodes() > 0) else { continue };
        let is_known = nodes.machines().count() == nodes.launch.machines.len();
        if is_known && plan.fixed_interfaces().is_empty() {
            found.add(
                nodes.setting("efa"),
                "this pool's standing nodes would be launched without an EFA",
                "name `instanceTypes` and use the `efaOnly` layout, or use a node group",
            );
        }
    }
}
