//! What Karpenter and the Cluster Autoscaler must be told before they can launch the right node.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::support::{Made, lock_at, locked, synth};

fn pool(settings: &str, revision: u32) -> Made {
    let config = format!(
        "nodeGroups: {{a: {{}}}}\nkarpenter: {{version: 1.14.1}}\nnodePools: {{a: {settings}}}"
    );
    locked(&config, lock_at(revision))
}

fn requirement<'a>(made: &'a Made, key: &str) -> Vec<&'a Json> {
    let all = &made.object("pool-a", "NodePool")["spec"]["template"]["spec"]["requirements"];
    all.as_array().unwrap().iter().filter(|it| it["key"] == key).collect()
}

#[test]
fn with_ipv6_karpenter_starts_after_the_dns_service() {
    for host in [
        "karpenter: {version: 1.14.1, runOn: fargate}",
        "karpenter: {version: 1.14.1}\nnodeGroups: {a: {}}",
    ] {
        let with = |family| {
            synth(&format!("{host}\nnodePools: {{a: {{}}}}\nnetwork: {{ipFamily: {family}}}"))
        };
        assert!(with("ipv6").orders("addon-coredns", "charts/karpenter"));
        assert!(!with("ipv4").orders("addon-coredns", "charts/karpenter"));
        let nitro = requirement(&with("ipv6"), "karpenter.k8s.aws/instance-hypervisor")[0].clone();
        assert_eq!((&nitro["operator"], &nitro["values"]), (&json!("NotIn"), &json!(["xen"])));
    }
}

#[test]
fn karpenter_is_told_of_huge_pages() {
    let pages = |template: &str, revision| {
        let made = pool(
            &format!("{{instanceTypes: [p5.48xlarge], launchTemplate: {template}}}"),
            revision,
        );
        let overlay = &made.object("pool-a", "NodeOverlay")["spec"];
        let gate = &made.values("karpenter")["settings"]["featureGates"]["nodeOverlay"];
        assert_eq!(*gate == true, !overlay.is_null());
        let of_pool = json!([{"key": "karpenter.sh/nodepool", "operator": "In", "values": ["a"]}]);
        assert!(overlay.is_null() || overlay["requirements"] == of_pool);
        overlay["capacity"]["hugepages-2Mi"].clone()
    };
    assert_eq!(pages("{efa: true}", 2), "10256Mi");
    assert_eq!(pages("{bottlerocket: {kernel: {sysctl: {vm.nr_hugepages: '100'}}}}", 2), "200Mi");
    assert_eq!(
        pages("{efa: true, bottlerocket: {kernel: {sysctl: {vm.nr_hugepages: '0'}}}}", 2),
        Json::Null
    );
    assert_eq!(pages("{}", 2), Json::Null);
    assert_eq!(pages("{efa: true}", 1), Json::Null);
}

#[test]
fn an_efa_pool_that_names_no_types_launches_only_those_with_one() {
    let types = |more: &str, revision| {
        let made = pool(&format!("{{launchTemplate: {{efa: true}}, {more}}}"), revision);
        let listed = requirement(&made, "node.kubernetes.io/instance-type");
        listed.first().map(|it| it["values"].as_array().unwrap().clone())
    };
    let open = types("", 2).unwrap();
    assert!(open.contains(&json!("p5.48xlarge")) && open.contains(&json!("c6in.32xlarge")));
    assert!(!open.contains(&json!("c6in.large")) && !open.contains(&json!("c7gn.16xlarge")));
    let family = |name| {
        format!(
            "requirements: [{{key: karpenter.k8s.aws/instance-family, operator: In, values: [{name}]}}]"
        )
    };
    assert_eq!(types(&family("c6in"), 2).unwrap(), ["c6in.32xlarge", "c6in.metal"]);
    assert_eq!(types(&family("p99"), 2), None);
    assert_eq!(types("", 1), None);
}

#[test]
fn the_plugin_has_karpenter_attach_efas_where_the_class_cannot_list_them() {
    const PLUGIN: &str = "aws-efa-k8s-device-plugin";
    let none = json!({"vpc.amazonaws.com/efa": "0"});
    let (open, named) = ("launchTemplate: {efa: true}", "instanceTypes: [p5.48xlarge]");
    for (settings, revision, asks) in [
        (open.to_owned(), 2, true),
        (format!("{named}, launchTemplate: {{efa: {{layout: classic}}}}"), 2, true),
        (format!("{named}, {open}"), 2, false),
        (open.to_owned(), 1, false),
    ] {
        let made = pool(&format!("{{{settings}}}"), revision);
        let resources = asks.then(|| json!({"limits": none, "requests": none}));
        assert_eq!(made.values(PLUGIN)["resources"], json!(resources), "{settings}");
        assert_eq!(made.orders(&format!("charts/{PLUGIN}"), "manifests/pool-a"), asks);
    }
    // The pool may be the only place for a pod, and the user may have the plugin follow it.
    let alone =
        format!("karpenter: {{version: 1.14.1, runOn: fargate}}\nnodePools: {{a: {{{open}}}}}");
    assert!(synth(&alone).orders(&format!("charts/{PLUGIN}"), "manifests/pool-a"));
    let later = synth(&format!("{alone}\ndevicePlugins: {{efa: {{needs: [nodePools.a]}}}}"));
    assert!(later.orders("manifests/pool-a", &format!("charts/{PLUGIN}")));
}

/// The `node-template` tags of a self-managed group.
fn hints(settings: &str, revision: u32) -> BTreeMap<String, String> {
    let made =
        locked(&format!("nodeGroups: {{a: {{type: selfManaged, {settings}}}}}"), lock_at(revision));
    let tags = made.properties("nodes-a", "Group")["Tags"].as_array().unwrap().iter();
    let hint = |tag: &Json| {
        let key = tag["Key"].as_str()?.strip_prefix("k8s.io/cluster-autoscaler/node-template/")?;
        assert_eq!(tag["PropagateAtLaunch"], false);
        Some((key.to_owned(), tag["Value"].as_str()?.to_owned()))
    };
    tags.filter_map(hint).collect()
}

#[test]
fn an_empty_group_tells_the_autoscaler_what_its_nodes_would_be() {
    let marks = "labels: {tier: gpu}, taints: [{key: gpu, value: 'yes', effect: NoSchedule}]";
    let efa = "instanceTypes: [p4d.24xlarge], launchTemplate: {efa: true}";
    let found = hints(&format!("size: {{min: 0, max: 3}}, {marks}, {efa}"), 1);
    assert_eq!(found["label/tier"], "gpu");
    assert_eq!(found["taint/gpu"], "yes:NoSchedule");
    assert_eq!(found["resources/vpc.amazonaws.com/efa"], "4");
    assert_eq!(found["resources/hugepages-2Mi"], "10256Mi");
    assert!(hints(&format!("size: {{min: 1, max: 3}}, {marks}"), 2).is_empty());
    assert!(hints("size: {min: 0, max: 3}", 1).is_empty());
    assert!(!hints("size: {min: 0, max: 3}", 2).is_empty());
}

#[test]
fn hints_never_push_a_group_past_its_tags() {
    let labels: String = (0..60).map(|n| format!("l{n}: a, ")).collect();
    let marks = format!("labels: {{{labels}}}, taints: [{{key: gpu, effect: NoExecute}}]");
    assert_eq!(hints(&format!("size: {{min: 0, max: 3}}, {marks}"), 2)["taint/gpu"], ":NoExecute");
}
