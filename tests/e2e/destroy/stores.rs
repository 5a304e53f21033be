//! Stores of data, and load balancers that no controller is left to delete.

use serde_json::json;

use super::{bare, delete_control_plane, deploy, destroy, inventory, until, writes};
use crate::support::{Run, Sandbox};

const STORES: &str = "ttl: 1s
controlPlane: {secretsEncryption: true, logs: {types: [audit]}}
resources:
  Fsx:
    Type: AWS::FSx::FileSystem
    Properties: {FileSystemType: LUSTRE, StorageCapacity: 1200, SubnetIds: [{'Fn::Select': [0, {eksmith.ref: network.privateSubnetIds}]}]}
  Scratch: {Type: AWS::S3::Bucket, DeletionPolicy: Delete}
manifests:
  data:
    objects:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: notes}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
";

#[test]
fn each_store_is_listed_and_must_be_named_and_the_janitor_keeps_them() {
    let sandbox = Sandbox::start();
    let before = inventory(&sandbox);
    let project = deploy(&sandbox, &bare("demo", STORES));
    sandbox.request("DELETE", "requests", "");
    let asked = project.eksmith(&["destroy"]).fails().says("AWS::FSx::FileSystem resources/Fsx");
    asked
        .says("PersistentVolumeClaim notes")
        .says("resources/Scratch, as its DeletionPolicy allows")
        .says("cluster/LogGroup, with the control plane's logs")
        .says("cluster/SecretsKey, which encrypts the cluster's secrets");
    let partly = ["destroy", "--yes", "--allow-delete", "resources/Fsx"];
    project
        .eksmith(&partly)
        .fails()
        .says("add `--allow-delete manifests/data/PersistentVolumeClaim/notes`");
    assert_eq!(writes(&sandbox), [json!(null); 0]);

    let tidied = project.eksmith(&["janitor", "--yes"]).succeeds().says("destroyed");
    tidied
        .says("it holds the AWS::FSx::FileSystem")
        .says("the data of the PersistentVolumeClaim notes");
    let stacks = &inventory(&sandbox)["cloudformation:stacks"];
    assert_eq!(
        *stacks,
        json!(["us-west-2/eksmith-demo-network", "us-west-2/eksmith-demo-resources"])
    );
    project.eksmith(&["janitor", "--yes"]).succeeds().says("all that is left of it is kept");

    project.eksmith(&partly).succeeds();
    assert_eq!(inventory(&sandbox), before);
}

#[test]
fn load_balancers_go_through_aws_when_the_api_is_gone() {
    let sandbox = Sandbox::start();
    let before = inventory(&sandbox);
    let service = |name: &str, more: &str| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: {name}}}, \
             spec: {{type: LoadBalancer, ports: [{{port: 80}}], {more}}}}}"
        )
    };
    let (classic, network) =
        (service("a", ""), service("b", "loadBalancerClass: service.k8s.aws/nlb"));
    deploy(
        &sandbox,
        &bare("demo", &format!("manifests: {{web: {{objects: [{classic}, {network}]}}}}")),
    );
    until("both have a balancer", || {
        let services = sandbox.get("clusters/demo/api/v1/namespaces/default/services").to_string();
        services.matches("\"hostname\"").count() == 2
    });
    delete_control_plane(&sandbox, "demo");
    sandbox.request("DELETE", "requests", "");
    destroy(&sandbox, "demo");
    assert_eq!(
        writes(&sandbox).iter().filter(|it| it["operation"] == "DeleteLoadBalancer").count(),
        2
    );
    sandbox.assert_calls_are_documented(&["destroy"]);
    assert_eq!(inventory(&sandbox), before);
}
