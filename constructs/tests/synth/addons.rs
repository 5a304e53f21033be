use eksmith_constructs::lock::Lock;
use serde_json::{Value as Json, json};

use crate::support::{Made, fill, locked, synth};

fn configuration(made: &Made, addon: &str) -> Json {
    serde_json::from_str(&fill(
        &made.properties(&format!("addon-{addon}"), "Addon")["ConfigurationValues"],
    ))
    .unwrap()
}

#[test]
fn the_cni_comes_before_the_nodes_and_dns_after_the_plainest_group() {
    let made = synth("nodeGroups: {a: {instanceTypes: [g6.xlarge]}, web: {}}");
    assert!(made.orders("addon-vpc-cni", "nodes-a") && made.orders("egress", "nodes-a"));
    assert!(
        made.orders("wait/nodes-web", "addon-coredns") && !made.orders("nodes-a", "addon-coredns")
    );
    assert!(!made.has("addon-eks-pod-identity-agent"));
}

#[test]
fn dns_tolerates_the_only_nodes_there_are() {
    let made = synth("nodeGroups: {gpu: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}}");
    assert_eq!(
        configuration(&made, "coredns")["tolerations"][0],
        json!({"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"})
    );
}

#[test]
fn a_storage_driver_gets_its_role_and_the_agent() {
    let made = synth("nodeGroups: {web: {}}\naddons: {aws-ebs-csi-driver: {}, kube-proxy: false}");
    let step = "addon-aws-ebs-csi-driver";
    assert!(
        made.properties(step, "Role")["ManagedPolicyArns"]
            .to_string()
            .contains("service-role/AmazonEBSCSIDriverPolicy")
    );
    assert_eq!(
        made.properties(step, "Addon")["PodIdentityAssociations"][0]["ServiceAccount"],
        "ebs-csi-controller-sa"
    );
    assert!(made.orders("addon-eks-pod-identity-agent", step) && !made.has("addon-kube-proxy"));
}

#[test]
fn configuration_is_json_text_with_its_values_in_place() {
    let made = synth(
        "addons: {vpc-cni: {configuration: {env: {A: \"${x} \\\"y\\\"\", VPC: {eksmith.ref: network.vpcId}}}}}",
    );
    assert_eq!(
        configuration(&made, "vpc-cni"),
        json!({"env": {"A": "${x} \"y\"", "VPC": "value-of-NetworkVpc"}})
    );
}

#[test]
fn auto_mode_needs_none_of_the_core_ones() {
    assert!(synth("autoMode: {}").assembly.steps.keys().all(|step| !step.starts_with("addon-")));
}

#[test]
fn coredns_stays_when_the_only_group_may_shrink_to_none() {
    let idle = "nodeGroups: {a: {size: {min: 0, max: 4}}}";
    assert!(!synth(idle).has("addon-coredns"));
    let running = locked("nodeGroups: {a: {size: {min: 2, max: 4}}}", Lock::default());
    assert!(locked(idle, running.lock).has("addon-coredns"));
}

#[test]
fn a_controller_that_fargate_takes_gets_its_role_by_irsa_though_there_are_nodes() {
    let made = synth(
        "nodeGroups: {a: {}}\nfargateProfiles: {all: {selectors: [{namespace: kube-system}]}}
addons: {aws-efs-csi-driver: {}}\nkarpenter: {version: 1.14.1}",
    );
    assert!(
        !made.properties("addon-aws-efs-csi-driver", "Addon")["ServiceAccountRoleArn"].is_null()
    );
    assert!(made.values("karpenter")["serviceAccount"]["annotations"].is_object());
    assert!(made.orders("fargate", "charts/karpenter"));
}

#[test]
fn the_cnis_variables_are_text_however_they_are_written() {
    let env = "{ENABLE_PREFIX_DELEGATION: true, WARM_PREFIX_TARGET: 1}";
    let made = synth(&format!("addons: {{vpc-cni: {{configuration: {{env: {env}}}}}}}"));
    assert_eq!(
        configuration(&made, "vpc-cni")["env"],
        json!({"ENABLE_PREFIX_DELEGATION": "true", "WARM_PREFIX_TARGET": "1"})
    );
}
