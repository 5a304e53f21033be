use super::max_pods::is_unlimited;
use crate::resolve::{Addressing, Improvement};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A pool's nodes would take more pods than `MAX_ENI` leaves addresses for.
    ///
    /// Karpenter counts every interface of a type. Pods past the real limit never start.
    ///
    /// ```yaml
    /// nodeGroups: {system: {}}
    /// karpenter: {version: 1.14.1}
    /// nodePools: {web: {}}
    /// addons: {vpc-cni: {configuration: {env: {MAX_ENI: "2"}}}}
    /// ```
    ///
    /// Name its types, or set `maxPods`.
    ///
    /// ```yaml
    /// nodeGroups: {system: {}}
    /// karpenter: {version: 1.14.1}
    /// nodePools: {web: {instanceTypes: [m6i.large]}}
    /// addons: {vpc-cni: {configuration: {env: {MAX_ENI: "2"}}}}
    /// ```
    Error "pool-max-pods",
    check: check,
    example_fails_at: "nodePools.web",
    fires: [
        "pool: {}, addons.vpc-cni.configuration: \
         {env: {MAX_ENI: 1, ENABLE_PREFIX_DELEGATION: true, ENABLE_POD_ENI: true}}",
    ],
    passes: [
        "pool: {}, addons.vpc-cni.configuration: \
         {env: {MAX_ENI: 2, ENABLE_PREFIX_DELEGATION: true, ENABLE_POD_ENI: true}}",
        "addons.vpc-cni.configuration: {env: {MAX_ENI: 2}}, pool.launchTemplate.maxPods: 20",
        "addons.vpc-cni.configuration: {env: {MAX_ENI: 2}}, group: {}",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    if subject.lock.revision < Improvement::PodLimits.revision()
        || !Addressing::new(subject.cluster, subject.cluster.cni()).caps_interfaces()
    {
        return;
    }
    for nodes in subject.nodes().filter(|it| it.pool.is_some() && is_unlimited(it)) {
        if nodes.launch.machines.is_empty() && !nodes.types_are_guessed() {
            let cause = "Karpenter ignores `MAX_ENI`, so nodes would take more pods than they have addresses";
            found.add(
                nodes.path.clone(),
                cause,
                "name `instanceTypes`, or set `launchTemplate.maxPods`",
            );
        }
    }
}
