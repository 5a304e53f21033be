use crate::model::catalogue::InstanceType;
use crate::resolve::{Addressing, Improvement};
use crate::rules::prelude::*;
use crate::spec::VPC_CNI;

pub(super) const RULE: Rule = rule! {
    /// `maxPods` is more than an instance type has addresses for.
    ///
    /// The VPC CNI gives each pod an address of the node's interfaces. Pods past that number are
    /// placed on the node, and never start. Custom networking and security groups for pods each take
    /// one interface away. This is also said of a pool that asks for a type with more than 16
    /// interfaces, where `MAX_ENI` leaves pods one interface of prefixes.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {instanceTypes: [m6i.large], launchTemplate: {maxPods: 110}}
    /// ```
    ///
    /// Lower it, or have the CNI assign prefixes of 16 addresses.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   web: {instanceTypes: [m6i.large], launchTemplate: {maxPods: 110}}
    /// addons:
    ///   vpc-cni: {configuration: {env: {ENABLE_PREFIX_DELEGATION: "true"}}}
    /// ```
    Warning "max-pods",
    check: check,
    example_fails_at: "nodeGroups.web.launchTemplate.maxPods",
    fires: [
        "addons.vpc-cni.configuration: {env: {ENABLE_POD_ENI: true}}, group: {}, lock.revision: 1",
        "group.launchTemplate.maxPods: 21, group.instanceTypes: [m5.large], addons.vpc-cni.configuration: \
         {env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: true}, eniConfig: {create: true, region: us-west-2, \
         subnets: {us-west-2a: {id: subnet-0000000a}}}}",
        "group.launchTemplate.maxPods: 30, group.instanceTypes: [m5.large]",
        "group.launchTemplate.kubelet.maxPods: 30, group.instanceTypes: [m5.large]",
        "group.launchTemplate.bottlerocket.kubernetes.max-pods: 30, group.instanceTypes: [m5.large]",
        "pool.requirements: [{key: karpenter.k8s.aws/instance-size, operator: In, values: [96xlarge]}], \
         addons.vpc-cni.configuration: {env: {ENABLE_PREFIX_DELEGATION: true, MAX_ENI: 1}}"
            => "nodePools.a",
    ],
    passes: [
        "pool.requirements: [{key: karpenter.k8s.aws/instance-cpu, operator: In, values: ['8']}], \
         addons.vpc-cni.configuration: {env: {ENABLE_PREFIX_DELEGATION: true, MAX_ENI: 1}}",
        "pool: {}, addons.vpc-cni.configuration: {env: {ENABLE_PREFIX_DELEGATION: true, MAX_ENI: 1}}",
        "addons.vpc-cni.configuration: {env: {ENABLE_POD_ENI: true}}, group: {}",
        "addons.vpc-cni.configuration: {env: {ENABLE_POD_ENI: true}}, group.launchTemplate.maxPods: 20, \
         lock.revision: 1",
        "group.launchTemplate.maxPods: 29, group.instanceTypes: [m5.large]",
        "group.launchTemplate.maxPods: 110, network.ipFamily: ipv6",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let cni = subject.plan.addons.iter().find(|addon| addon.name == VPC_CNI && !addon.is_off);
    let Some(cni) = cni.filter(|_| !subject.is_ipv6()) else { return };
    let addressing = Addressing::new(subject.cluster, Some(&cni.construct));
    let is_held_back = subject.lock.revision < Improvement::PodLimits.revision();
    if is_held_back && addressing.loses_addresses() && subject.nodes().any(|it| is_unlimited(&it)) {
        found.add(
            cni.path.key("configuration"),
            "this leaves nodes fewer addresses than the pods that the lock's revision allows them",
            "run `eksmith lock --update`, which replaces the nodes; or set `maxPods`",
        );
    }
    for pool in &subject.plan.pools {
        if let Some(name) = pool.overcounted_choice(addressing) {
            found.add(
                pool.path.clone(),
                format!("Karpenter counts more pods on {name} than `MAX_ENI` leaves addresses for"),
                "set `launchTemplate.maxPods`, name `instanceTypes`, or raise `MAX_ENI` by one",
            );
        }
    }
    let fix = if addressing.has_prefixes() {
        "lower it, or use larger types"
    } else {
        "lower it, or set `ENABLE_PREFIX_DELEGATION` in the configuration of `vpc-cni`"
    };
    for nodes in subject.nodes().filter(|nodes| !nodes.family().is_windows()) {
        let room = |(name, machine): (_, &InstanceType)| {
            (nodes.launch.pod_addresses(name, machine, addressing), name)
        };
        let template = nodes.template;
        let limits = [
            ("maxPods", template.max_pods.map(u64::from)),
            ("kubelet.maxPods", template.kubelet.0["maxPods"].as_u64()),
            (
                "bottlerocket.kubernetes.max-pods",
                template.bottlerocket.0["kubernetes"]["max-pods"].as_u64(),
            ),
        ];
        if let Some((key, pods)) = limits.into_iter().find_map(|(key, pods)| Some((key, pods?)))
            && let Some((most, name)) = nodes.machines().map(room).min()
            && pods > most.into()
        {
            found.add(
                nodes.setting(key),
                format!("{name} has addresses for {most} pods, not {pods}"),
                fix,
            );
        }
    }
}

/// Whether the nodes run the CNI's daemon, and the user has not limited their pods.
pub(super) fn is_unlimited(nodes: &Nodes<'_>) -> bool {
    nodes.target != Target::Auto && !nodes.family().is_windows() && !nodes.template.limits_pods()
}
