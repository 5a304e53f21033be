//! From an empty account to Ready nodes, and what is refused before anything is made.

use serde_json::json;

use super::{Bed, assert_order, changed, list, text};
use crate::support::{Run, Sandbox};

fn example(name: &str, cluster: &str) -> Bed {
    let sandbox = Sandbox::start();
    let bed = Bed { project: sandbox.example(name), sandbox };
    bed.edit(&format!("name: {cluster}"), "name: demo");
    bed
}

#[test]
fn minimal_is_deployed_left_alone_and_destroyed() {
    let bed = example("minimal", "hello");
    let before = bed.sandbox.get("/inventory");
    let deploy = bed.deploy().succeeds();
    assert_order(&deploy, "addon-vpc-cni", "nodes-workers");
    assert_order(&deploy, "nodes-workers", "addon-coredns");
    assert_eq!(bed.cluster()["version"], "1.36");
    assert_eq!(bed.nodes("workers").len(), 2);

    bed.assert_settled();
    bed.project.eksmith(&["deploy"]).succeeds().says("nodes-workers").says("total");
    bed.project.eksmith(&["destroy", "--yes"]).succeeds();
    assert_eq!(bed.sandbox.get("/inventory"), before);
}

#[test]
fn gpu_is_deployed_with_every_efa_and_destroyed() {
    let bed = example("gpu", "training");
    let before = bed.sandbox.get("/inventory");
    bed.deploy().succeeds();
    assert!(text(&bed.cluster()["encryptionConfig"][0]["provider"]["keyArn"]).contains(":kms:"));
    assert_eq!(bed.sizes("system"), [2, 2, 4]);
    let nodes = bed.nodes("gpu");
    assert_eq!(nodes.len(), 2);
    for node in nodes {
        assert!(
            list(node["spec"]["taints"].clone()).iter().any(|it| it["key"] == "nvidia.com/gpu")
        );
    }
    let found = bed.aws("ec2/DescribeInstances", json!({"InstanceIds": bed.instances("gpu")}));
    let reservations = list(found["Reservations"].clone());
    let instances: Vec<_> =
        reservations.iter().flat_map(|it| list(it["Instances"].clone())).collect();
    assert_eq!(instances[0]["Placement"], instances[1]["Placement"]);
    assert!(!text(&instances[0]["Placement"]["GroupName"]).is_empty());
    let interfaces = list(instances[0]["NetworkInterfaces"].clone());
    assert_eq!(
        interfaces.iter().filter(|it| text(&it["InterfaceType"]).starts_with("efa")).count(),
        32
    );
    bed.assert_settled();

    // A placement group cannot take new tags, and a managed group takes them only alone.
    let instances = bed.instances("gpu");
    bed.append("ttl: 1h");
    let steps = changed(&bed.deploy().succeeds());
    assert!(
        steps.contains(&"cluster updated".into()) && !steps.concat().contains("nodes-"),
        "{steps:?}"
    );
    assert_eq!(bed.instances("gpu"), instances);
    bed.append("tags: {team: ml}");
    bed.deploy().succeeds().says("keeps its own tags");
    assert_eq!(bed.cluster()["tags"]["team"], "ml");
    bed.assert_settled();

    bed.project.eksmith(&["destroy", "--yes"]).succeeds();
    let mut after = bed.sandbox.get("/inventory");
    after
        .as_object_mut()
        .unwrap()
        .remove("KeysPendingDeletion")
        .expect("the key is scheduled to go");
    assert_eq!(after, before);
}

#[test]
fn nothing_is_made_until_all_is_in_order() {
    let bed = Bed::new(
        "charts: {web: {chart: web, repository: 'https://charts.invalid', version: 1.0.0}}\nnodeGroups: {a: {}}",
    );
    let empty = bed.sandbox.get("/inventory");
    bed.deploy().arg("--locked").fails().says("eksmith lock");
    bed.project.eksmith(&["synth"]).succeeds();
    bed.deploy().args(["--assembly", "eksmith.out"]).fails().says("not locked");
    bed.project.eksmith(&["deploy"]).fails().says("--yes");
    bed.deploy().env("PATH", "").fails().says("helm");
    bed.deploy().args(["--only", "nodes"]).fails().says("nodes-a");
    bed.deploy().args(["--only", "a"]).fails().says("which is not deployed");
    bed.deploy().args(["--timeout", "40"]).exits(2).says("40m");
    assert!(!bed.project.path("eksmith.lock").exists(), "a refused deploy wrote the lock");
    bed.project.eksmith(&["lock"]).succeeds();
    bed.project.edit("eksmith.lock", "111122223333", "444455556666");
    bed.deploy().arg("--locked").fails().says("444455556666");
    assert_eq!(bed.sandbox.get("/inventory"), empty);
}

#[test]
fn a_strangers_stack_of_the_same_name_is_left_alone() {
    let bed = Bed::new("");
    let template = json!({"Resources": {"Queue": {"Type": "AWS::SQS::Queue"}}}).to_string();
    bed.aws(
        "cloudformation/CreateStack",
        json!({"StackName": "eksmith-demo-cluster", "TemplateBody": template}),
    );
    bed.deploy().fails().says("eksmith did not make it");
    assert_eq!(bed.writes(), [""; 0]);
}

#[test]
fn nodes_that_do_not_join_are_explained_and_so_is_an_endpoint_out_of_reach() {
    let bed = Bed::new("nodeGroups:\n  good: {size: 1}");
    let image = bed.sandbox.post("/images", json!({}))["id"].take();
    let template = format!("{{image: {{family: custom, id: {image}}}, userData: '#!/bin/sh'}}");
    bed.append(&format!(
        "  lost: {{type: selfManaged, size: 1, wait: false, launchTemplate: {template}}}"
    ));
    bed.deploy().succeeds();
    bed.edit("wait: false", "wait: true");
    bed.deploy()
        .args(["--only", "wait/nodes-lost", "--timeout", "1s"])
        .fails()
        .says("never registered: i-");
    bed.edit("wait: true", "wait: false");

    let expects = |image: &str| format!("good: {{size: 1, expectedImage: {image}}}");
    bed.edit("good: {size: 1}", &expects("ami-00000000000000000"));
    bed.deploy().fails().says("should run ami-00000000000000000, but i-");
    let running = bed.scaling_group("good")["Instances"][0]["InstanceId"].take();
    let instances = list(bed.sandbox.get("/instances"));
    let running = instances.iter().find(|instance| instance["id"] == running).unwrap();
    bed.edit(&expects("ami-00000000000000000"), &expects(text(&running["image"])));

    bed.append("controlPlane: {endpoint: {public: false}}");
    bed.sandbox.post("/settings", json!({"privateEndpointsReachable": false}));
    bed.deploy().fails().says("these steps remain").says("wait/nodes-good").says("VPC");
    bed.sandbox.post("/settings", json!({"privateEndpointsReachable": true}));
    bed.deploy().succeeds();
}
