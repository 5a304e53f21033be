//! The most pods of a node, under each mode of the CNI.

use serde_json::json;

use crate::support::{Made, lock_at, locked};

const CUSTOM: &str = "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: true";
const PREFIXES: &str = "ENABLE_PREFIX_DELEGATION: true";

/// A group and a pool, both `a`, with the same settings.
fn both(nodes: &str, env: &str, more: &str, revision: u32) -> Made {
    let config = format!(
        "nodeGroups: {{a: {nodes}}}\nkarpenter: {{version: 1.14.1}}\nnodePools: {{a: {nodes}}}\n\
         addons: {{vpc-cni: {{configuration: {{env: {{{env}}}}}}}}}\n{more}"
    );
    locked(&config, lock_at(revision))
}

fn limits(made: &Made) -> (Option<u64>, Option<u64>) {
    let user_data = made.user_data("a");
    let of_group =
        user_data.lines().find_map(|line| line.strip_prefix("max-pods = ")?.parse().ok());
    (of_group, made.object("pool-a", "EC2NodeClass")["spec"]["kubelet"]["maxPods"].as_u64())
}

#[test]
fn groups_and_pools_follow_the_cni() {
    let with_both = format!("{CUSTOM}, {PREFIXES}");
    let with_trunk = format!("{CUSTOM}, ENABLE_POD_ENI: true");
    for (machine, env, expected, reserved) in [
        ("m5.large", "", (None, None), None),
        ("m5.large", CUSTOM, (Some(20), None), Some("1")),
        ("m5.large", "ENABLE_POD_ENI: 'true'", (Some(20), None), Some("1")),
        ("t3.large", "ENABLE_POD_ENI: 'true'", (Some(35), Some(35)), Some("1")),
        ("m5.large", &with_trunk, (Some(11), None), Some("2")),
        ("m5.large", "MAX_ENI: 2", (Some(20), Some(20)), None),
        ("m5.large", PREFIXES, (Some(110), Some(110)), None),
        ("m5.24xlarge", PREFIXES, (Some(250), Some(250)), None),
        ("m4.large", PREFIXES, (Some(20), Some(20)), None),
        ("m6g.medium", &with_both, (Some(50), Some(50)), Some("1")),
    ] {
        let made = both(&format!("{{instanceTypes: [{machine}]}}"), env, "", 2);
        assert_eq!(limits(&made), expected, "{machine} with {env}");
        assert_eq!(made.values("karpenter")["settings"]["reservedENIs"], json!(reserved), "{env}");
    }
}

#[test]
fn ipv6_and_an_efa_count_the_same_in_both() {
    assert_eq!(limits(&both("{}", "", "network: {ipFamily: ipv6}", 2)), (Some(110), Some(110)));
    let efa = "{instanceTypes: [p5.48xlarge], launchTemplate: {efa: true}}";
    assert_eq!(limits(&both(efa, "", "", 2)), (Some(51), Some(51)));
}

#[test]
fn the_users_limit_wins() {
    for setting in
        ["maxPods: 15", "kubelet: {maxPods: 15}", "bottlerocket: {kubernetes: {max-pods: 15}}"]
    {
        let nodes = format!("{{instanceTypes: [m5.large], launchTemplate: {{{setting}}}}}");
        assert_eq!(limits(&both(&nodes, PREFIXES, "", 2)), (Some(15), Some(15)), "{setting}");
    }
}

#[test]
fn an_older_lock_rolls_no_node() {
    let nodes = "{instanceTypes: [m5.large]}";
    let made = both(nodes, CUSTOM, "", 1);
    assert_eq!(limits(&made), (None, None));
    assert_eq!(made.values("karpenter")["settings"].get("reservedENIs"), None);
    assert_eq!(limits(&both(nodes, PREFIXES, "", 1)), (Some(110), None));
}
