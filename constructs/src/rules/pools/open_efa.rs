use crate::resolve::Improvement;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A pool with `efa` may launch instance types that have no EFA.
    ///
    /// No label of a type tells of an EFA, so eksmith lists the types that have one in a pool that
    /// names none. It cannot if the requirements ask for a family in which it knows of no EFA, or
    /// leave no type that has one. The EFA device plugin fails on a node without one.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// nodePools:
    ///   hpc:
    ///     requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [c6in, t3]}]
    ///     launchTemplate: {efa: true}
    /// ```
    ///
    /// Ask only for families that have one. For a family that is newer than eksmith, name
    /// `instanceTypes`.
    ///
    /// ```yaml
    /// karpenter: {version: 1.14.1, runOn: fargate}
    /// nodePools:
    ///   hpc:
    ///     requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [c6in]}]
    ///     launchTemplate: {efa: true}
    /// ```
    Warning "open-efa",
    check: check,
    unless: ["standing-efa", "pool-setting"],
    example_fails_at: "nodePools.hpc.launchTemplate.efa",
    fires: [
        "pool.launchTemplate.efa: true, lock.revision: 1",
        "pool.launchTemplate.efa: true, \
         pool.requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [c6in.large]}]",
    ],
    passes: [
        "pool.launchTemplate.efa: true",
        "pool.launchTemplate.efa: true, pool.instanceTypes: [c6in.32xlarge], lock.revision: 1",
        "pool.launchTemplate: {efa: true, capacityReservation: auto}, lock.revision: 1",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let fix = if subject.lock.revision < Improvement::PoolTypes.revision() {
        "name `instanceTypes`, or run `eksmith lock --update`"
    } else {
        "require only families and types that have one, or name `instanceTypes`"
    };
    for nodes in subject.nodes().filter(|it| it.template.efa.is_on()) {
        let Some(plan) = nodes.pool else { continue };
        if nodes.launch.machines.is_empty()
            && nodes.template.capacity_reservation.is_none()
            && plan.type_limits.iter().all(|limit| limit.values.is_empty())
        {
            found.add(nodes.setting("efa"), "this pool may launch types that have no EFA", fix);
        }
    }
}
