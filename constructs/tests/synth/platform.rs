//! The load balancer controller, monitoring, add-ons' roles and files on the web.

use std::collections::BTreeMap;

use eksmith_constructs::lock::{Lock, Question, fetched_file};
use eksmith_constructs::names::sha256;
use serde_json::{Value as Json, json};

use crate::support::{Made, cluster, lock_at, synth};

const CONTROLLER: &str = "charts/aws-load-balancer-controller";

fn configuration(made: &Made, addon: &str) -> Json {
    let text = &made.properties(&format!("addon-{addon}"), "Addon")["ConfigurationValues"];
    serde_json::from_str(text.as_str().unwrap()).unwrap()
}

#[test]
fn nothing_that_makes_a_service_runs_while_the_controller_starts() {
    let made = synth(
        "nodeGroups: {a: {}}
karpenter: {version: 1.14.1}
addons: {metrics-server: {}}
gpuMonitoring: true
loadBalancerController: {values: {replicaCount: 1}}
manifests: {app: {}}",
    );
    let steps = made.assembly.steps.keys();
    for earlier in steps.filter(|it| it.starts_with("addon-") || *it == "charts/karpenter") {
        assert!(made.orders(earlier, CONTROLLER), "{earlier}");
    }
    assert!(made.orders("manifests/account-kube-system.aws-load-balancer-controller", CONTROLLER));
    assert!(made.orders(CONTROLLER, "manifests/app"));
    let values = made.values("aws-load-balancer-controller");
    assert_eq!([&values["region"], &values["vpcId"]], ["us-west-2", "${network.Vpc}"]);
    assert_eq!(values["replicaCount"], 1);
}

#[test]
fn on_fargate_the_controller_gets_its_role_by_irsa() {
    let made = synth(
        "fargateProfiles: {a: {selectors: [{namespace: kube-system}]}}\nloadBalancerController: true",
    );
    let account = made.object("account-kube-system.aws-load-balancer-controller", "ServiceAccount");
    assert!(account["metadata"]["annotations"]["eks.amazonaws.com/role-arn"].is_string());
}

#[test]
fn monitoring_sends_only_metrics_unless_a_listed_agent_says_otherwise() {
    let agent = "amazon-cloudwatch-observability";
    let own = synth("nodeGroups: {a: {}}\ngpuMonitoring: true");
    assert_eq!(configuration(&own, agent)["containerLogs"]["enabled"], false);
    let role = own.properties(&format!("addon-{agent}"), "Role");
    assert!(role.to_string().contains("CloudWatchAgentServerPolicy"));
    let health = configuration(&own, "eks-node-monitoring-agent");
    assert_eq!(health["dcgmAgent"]["tolerations"], json!([{"operator": "Exists"}]));

    let listed = synth(&format!("autoMode: true\ngpuMonitoring: true\naddons: {{{agent}: {{}}}}"));
    assert_eq!(configuration(&listed, agent), configuration(&own, agent));
    let logs = "{configuration: {containerLogs: {enabled: true}}}";
    let logs = synth(&format!("autoMode: true\ngpuMonitoring: true\naddons: {{{agent}: {logs}}}"));
    assert_eq!(
        configuration(&logs, agent),
        json!({"applicationSignals": {"enabled": false}, "containerLogs": {"enabled": true}})
    );
    assert!(!listed.has("addon-eks-node-monitoring-agent"));
}

#[test]
fn an_addon_that_needs_a_role_gets_one_from_revision_2() {
    let cluster = cluster("nodeGroups: {a: {}}\naddons: {aws-network-flow-monitoring-agent: {}}");
    let roles = |revision| {
        let made = Made::from(cluster.synth_with(&lock_at(revision), &BTreeMap::new()));
        json!(made.all("addon-aws-network-flow-monitoring-agent", "AWS::IAM::Role")).to_string()
    };
    assert_eq!(roles(1), "[]");
    assert!(roles(2).contains("CloudWatchNetworkFlowMonitorAgentPublishPolicy"));
}

#[test]
fn a_file_on_the_web_is_read_only_from_a_copy_with_its_digest() {
    let content = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
    let (url, digest) = ("https://example.com/a.yaml".to_owned(), sha256(content.as_bytes()));
    let written = digest.to_uppercase();
    let cluster =
        cluster(&format!("manifests: {{a: {{files: [{{url: '{url}', sha256: {written}}}]}}}}"));
    let question = Question::File { url, sha256: digest.clone() };
    for (copy, is_read) in [
        (content.to_owned(), true),
        (content.replace('\n', "\r\n"), true),
        (content.replace("name: a", "name: b"), false),
    ] {
        let files = BTreeMap::from([(fetched_file(&digest), copy.into_bytes())]);
        let synthesis = cluster.synth_with(&Lock::default(), &files);
        assert_eq!(synthesis.missing.contains(&question), !is_read);
        assert_eq!(Made::from(synthesis).object("a", "ConfigMap").is_object(), is_read);
    }
}
