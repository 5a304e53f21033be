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

#[test]
fn one_interface_of_prefixes_keeps_an_open_pool_off_the_largest_types() {
    let left_out = |pool: &str, most: u32, lock| {
        let made = locked(
            &format!(
                "nodeGroups: {{a: {{}}}}\nkarpenter: {{version: 1.14.1}}\nnodePools: {{a: {pool}}}\n\
                 addons: {{vpc-cni: {{configuration: {{env: {{{PREFIXES}, MAX_ENI: {most}}}}}}}}}"
            ),
            lock,
        );
        let nodes = &made.object("pool-a", "NodePool")["spec"]["template"]["spec"];
        let mut all = nodes["requirements"].as_array().unwrap().iter();
        let types = all.find(|it| {
            it["key"] == "node.kubernetes.io/instance-type" && it["operator"] == "NotIn"
        });
        (types.map(|it| it["values"].as_array().unwrap().clone()), made.lock.clone())
    };
    let (types, mut lock) = left_out("{}", 1, lock_at(2));
    let has = |name: &str| types.as_ref().unwrap().contains(&json!(name));
    assert_eq!(["m8i.48xlarge", "m8i.24xlarge", "p5.48xlarge"].map(has), [true, false, false]);

    // The lock's list holds, whatever the catalogue has since gained.
    lock.selections.insert("nodePools.a.requirements".into(), vec!["c8i.96xlarge".into()]);
    assert_eq!(left_out("{}", 1, lock).0, Some(vec![json!("c8i.96xlarge")]));

    assert_eq!(left_out("{}", 2, lock_at(2)).0, None);
    assert_eq!(left_out("{}", 1, lock_at(1)).0, None);
    assert_eq!(left_out("{launchTemplate: {maxPods: 50}}", 1, lock_at(2)).0, None);
}
