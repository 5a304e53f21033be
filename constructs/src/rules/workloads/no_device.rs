use super::{objects, pod_specs};
use crate::model::catalogue::Accelerator;
use crate::model::schema::amount;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A pod asks for GPUs, Neuron devices or EFAs that no group or pool has.
    ///
    /// It would stay pending. A pool that names no instance types is taken to have any accelerator.
    ///
    /// ```yaml
    /// nodeGroups: {gpu: {instanceTypes: [p5.48xlarge]}}
    /// manifests:
    ///   train:
    ///     objects:
    ///       - apiVersion: v1
    ///         kind: Pod
    ///         metadata: {name: train}
    ///         spec: {containers: [{name: a, image: a, resources: {limits: {vpc.amazonaws.com/efa: 32}}}]}
    /// ```
    ///
    /// Give some nodes the device, or ask for less.
    ///
    /// ```yaml
    /// nodeGroups: {gpu: {instanceTypes: [p5.48xlarge], launchTemplate: {efa: true}}}
    /// manifests:
    ///   train:
    ///     objects:
    ///       - apiVersion: v1
    ///         kind: Pod
    ///         metadata: {name: train}
    ///         spec: {containers: [{name: a, image: a, resources: {limits: {vpc.amazonaws.com/efa: 32}}}]}
    /// ```
    Warning "no-device",
    check: check,
    example_fails_at: "manifests.train.objects[0]",
    fires: [
        "manifests.a.objects: [{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: \
         {containers: [{resources: {limits: {nvidia.com/gpu: '1'}}}]}}}}], group: {}" => "[0]",
        "manifests.a.objects: [{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: \
         {containers: [{resources: {limits: {vpc.amazonaws.com/efa: 32}}}]}}], \
         group: {instanceTypes: [p4d.24xlarge], launchTemplate: {efa: true}}" => "[0]",
    ],
    passes: [
        "manifests.a.objects: [{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: \
         {containers: [{resources: {limits: {nvidia.com/gpu: 0}}}]}}], group: {}",
        "manifests.a.objects: [{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: \
         {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}], pool: {}",
        "manifests.a.objects: [{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: \
         {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}], group.instanceTypes: [g6.xlarge]",
    ],
};

/// Each resource, with its accelerator; none for EFA.
const DEVICES: [(&str, Option<Accelerator>); 4] = [
    ("nvidia.com/gpu", Some(Accelerator::Nvidia)),
    ("aws.amazon.com/neuron", Some(Accelerator::Neuron)),
    ("aws.amazon.com/neuroncore", Some(Accelerator::Neuron)),
    ("vpc.amazonaws.com/efa", None),
];

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    for object in objects(subject).filter(|it| it.manifest.is_some()) {
        // A pool that eksmith did not write may launch anything.
        let has_other_pools =
            || objects(subject).any(|it| it.manifest.is_some() && it.data["kind"] == "NodePool");
        for (pod, (resource, accelerator)) in
            pod_specs(object.data).into_iter().flat_map(|pod| DEVICES.map(|it| (pod, it)))
        {
            let containers = pod["containers"].as_array().into_iter().flatten();
            let wanted = containers
                .filter_map(|it| amount(&it["resources"]["limits"][resource]))
                .map(|count| count.ceil() as u64)
                .fold(0, u64::saturating_add);
            let offers = |nodes: Nodes<'_>| may_have(&nodes, accelerator, wanted);
            if wanted > 0 && !subject.nodes().any(offers) && !has_other_pools() {
                let cause =
                    format!("a pod asks for {wanted} of `{resource}`, and no node has that");
                let fix = match accelerator {
                    Some(_) => "add a group or a pool of a type that has it",
                    None => {
                        "set `launchTemplate.efa: true` on a group or a pool of a type with that many"
                    }
                };
                found.add(object.path(), cause, fix);
            }
        }
    }
}

/// Accelerators can be shared out, so their number says nothing.
fn may_have(nodes: &Nodes<'_>, accelerator: Option<Accelerator>, wanted: u64) -> bool {
    let is_open = nodes.machines().count() < nodes.launch.machines.len().max(1)
        || nodes.template.existing.is_some();
    let mut machines = nodes.machines().map(|(_, it)| it);
    match accelerator {
        Some(_) => is_open || machines.any(|it| it.accelerator == accelerator),
        // Karpenter adds EFAs for a pod that asks, but they carry nothing without their security group.
        None if !nodes.template.efa.is_on() => nodes.template.existing.is_some(),
        None => {
            let limit = nodes.template.efa.on().and_then(|efa| efa.count).unwrap_or(u32::MAX);
            wanted <= limit.into() && (is_open || machines.any(|it| wanted <= it.efas.into()))
        }
    }
}
