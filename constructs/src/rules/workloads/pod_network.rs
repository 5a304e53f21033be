use crate::model::assembly::{Capability, Step, StepRole};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// Nothing gives pods their network, so no node would be Ready.
    ///
    /// With `vpc-cni` off, a chart or a manifest must install another CNI. With its custom networking
    /// on, each zone needs an `ENIConfig`, from a manifest or from its `eniConfig` setting.
    ///
    /// ```yaml
    /// nodeGroups: {web: {}}
    /// addons: {vpc-cni: false}
    /// ```
    ///
    /// Add one. Charts and manifests then start without waiting for the nodes.
    ///
    /// ```yaml
    /// nodeGroups: {web: {}}
    /// addons: {vpc-cni: false}
    /// charts:
    ///   cilium: {chart: cilium, repository: "https://helm.cilium.io", namespace: kube-system}
    /// ```
    Warning "pod-network",
    check: check,
    example_fails_at: "addons.vpc-cni",
    fires: [
        "addons.vpc-cni: false, pool: {}",
        "addons.vpc-cni: false, group: {}, charts.disks: {chart: 'oci://example.com/disks', provides: [volumes]}",
        "addons.vpc-cni: false, group: {}, storage.ebs: true",
        "addons.vpc-cni: false, group: {}, loadBalancerController.version: 3.0.0",
        "addons.vpc-cni: false, group: {instanceTypes: [p5.48xlarge], launchTemplate: {efa: true}}",
        "addons.vpc-cni: {configuration: {env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: true}}}, group: {}",
    ],
    passes: [
        "addons.vpc-cni: false, autoMode: true",
        "addons.vpc-cni: false, group: {}, \
         charts.cni: {chart: 'oci://example.com/cni', provides: [podNetwork, loadBalancers]}",
        "addons.vpc-cni.configuration: {env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: true}, \
         eniConfig: {create: true}}, group: {}",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    if let Some(cni) = subject.plan.addons.iter().find(|addon| addon.leaves_network_to_others())
        && subject.nodes().any(|nodes| nodes.target != Target::Auto)
        && !subject.assembly.steps.values().any(may_be_a_cni)
    {
        let (cause, fix) = match cni.is_off {
            true => ("no chart or manifest installs another CNI", "add one, or turn this on"),
            false => ("custom networking has no `ENIConfig`", "add a manifest with one per zone"),
        };
        found.add(cni.path.clone(), format!("{cause}, so no node would be Ready"), fix);
    }
}

/// A chart or a manifest may be one, unless it says that it is there for something else.
fn may_be_a_cni(step: &Step) -> bool {
    let is_other = |it: &Capability| matches!(it, Capability::Volumes | Capability::LoadBalancers);
    matches!(step.role, StepRole::Chart | StepRole::Manifest)
        && (step.provides.is_empty() || !step.provides.iter().all(is_other))
}
