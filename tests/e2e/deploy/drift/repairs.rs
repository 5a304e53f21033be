//! What `deploy` does about drift.

use serde_json::json;

use super::{Bed, eventually, text};
use crate::support::Run;

const WEB: &str = "charts: {web: {chart: ./web, namespace: default, values: {colour: red}}}";

#[test]
fn what_is_missing_comes_back_and_what_was_changed_stays() {
    let group = "nodeGroups: {a: {instanceTypes: [m6i.large], size: 1}}";
    let bed = Bed::with_chart(&format!("{group}\n{WEB}"));
    bed.deploy().succeeds();
    bed.kubectl("delete deployment/web");
    bed.kubectl(r#"patch configmap/web -p {"data":{"colour":"blue"}}"#);
    bed.delete("AWS::EKS::Addon", "addon-coredns/Addon");
    bed.delete("AWS::EKS::Nodegroup", "nodes-a/Group");

    let plan = bed.project.eksmith(&["diff", "--fail-on", "drift"]).exits(3);
    plan.says("+ add Addon").says("+ add Group").says("+ add Deployment/web");
    bed.deploy().succeeds().says("What was changed by hand stays");
    assert_eq!(bed.nodes("a").len(), 1);
    assert_eq!(bed.drift(), ["charts/web/ConfigMap/web changed"]);
    for command in [&["diff"][..], &["diff", "-o", "markdown"], &["deploy", "--yes"]] {
        let said = bed.project.eksmith(command).succeeds().says("data.colour: blue").stdout;
        assert!(!said.to_lowercase().contains("no changes"), "{said}");
    }

    // Helm still takes the object that was made again for its own.
    bed.project.edit("web/templates/all.yaml", "web:1", "web:2");
    bed.deploy().succeeds();
    assert!(bed.kubectl("get deployment/web -o yaml").contains("image: web:2"));
}

#[test]
fn a_lost_store_is_replaced_only_with_consent() {
    let bed = Bed::deployed(
        "resources:
  Jobs: {Type: 'AWS::SQS::Queue', Properties: {QueueName: jobs}}
  Senders:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [{Ref: Jobs}]
      PolicyDocument:
        Statement: [{Effect: Deny, Principal: '*', Action: 'sqs:*', Resource: {'Fn::GetAtt': [Jobs, Arn]}}]
manifests:
  disk:
    objects:
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: disk}
        spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}",
    );
    bed.delete("AWS::SQS::Queue", "resources/Jobs");
    bed.kubectl("delete persistentvolume/disk");
    let volume = "manifests/disk/PersistentVolume/disk";
    let refused = bed.deploy().fails().says("in place of the one that was lost");
    refused.says("--allow-delete resources/Jobs").says(&format!("--allow-delete {volume}"));
    assert_eq!(bed.writes(), [""; 0]);
    bed.deploy().args(["--allow-delete", "resources/Jobs", "--allow-delete", volume]).succeeds();
    assert_eq!(bed.drift(), [""; 0]);
    bed.assert_settled();
}

#[test]
fn a_repair_that_is_killed_at_any_write_is_finished_by_the_next_deploy() {
    let bed = Bed::deployed("addons: {coredns: false}");
    for nth in 1.. {
        bed.delete("AWS::EKS::Addon", "addon-kube-proxy/Addon");
        let was_killed = bed.kill_at_write(nth, true);
        eventually("the stack is at rest", || {
            text(&bed.stack("addon-kube-proxy")["StackStatus"]).ends_with("_COMPLETE")
        });
        bed.deploy().succeeds();
        bed.aws("eks/DescribeAddon", json!({"clusterName": "demo", "addonName": "kube-proxy"}));
        if !was_killed {
            break;
        }
    }
    bed.assert_settled();
}

#[test]
fn a_group_that_outgrew_its_config_is_found_before_an_upgrade_begins() {
    let bed =
        Bed::deployed("nodeGroups: {a: {instanceTypes: [m6i.large], size: {min: 1, max: 2}}}");
    bed.resize("a", [1, 3, 3]);
    bed.deploy().succeeds();
    assert_eq!(bed.sizes("a"), [1, 3, 3]);

    bed.edit("'1.35'", "'1.36'");
    bed.deploy().fails().says("runs 3 nodes").says("nodeGroups.a.size").says("--revert-drift");
    assert_eq!(bed.writes(), [""; 0]);
    bed.deploy().arg("--revert-drift").succeeds();
    assert_eq!(bed.count_writes("TerminateInstanceInAutoScalingGroup"), 1);
    assert_eq!((bed.sizes("a"), &bed.cluster()["version"]), ([1, 2, 2], &json!("1.36")));
    bed.assert_settled();
}

#[test]
fn a_revert_that_lifts_a_guard_needs_consent() {
    let bed = Bed::deployed("");
    let ranges = json!(["127.0.0.0/8"]);
    bed.set(
        "AWS::EKS::Cluster",
        "cluster/Cluster",
        "/ResourcesVpcConfig/PublicAccessCidrs",
        ranges,
    );
    bed.deploy().arg("--revert-drift").fails().says("--allow-delete controlPlane.endpoint");
    assert_eq!(bed.writes(), [""; 0]);
    bed.deploy().args(["--revert-drift", "--allow-delete=controlPlane.endpoint"]).succeeds();
    assert_eq!(bed.drift(), [""; 0]);
}

#[test]
fn a_group_on_a_version_that_was_made_by_hand_goes_back_to_its_own() {
    let bed = Bed::deployed("nodeGroups: {a: {instanceTypes: [m6i.large], size: 1}}");
    let (id, data) = (bed.id("nodes-a/LaunchTemplate"), json!({"Monitoring": {"Enabled": true}}));
    let request = json!({"LaunchTemplateId": id, "SourceVersion": "1", "LaunchTemplateData": data});
    let add_version = || bed.aws("ec2/CreateLaunchTemplateVersion", request.clone());
    add_version();
    bed.set("AWS::EKS::Nodegroup", "nodes-a/Group", "/LaunchTemplate/Version", json!("2"));
    assert_eq!(bed.drift(), ["nodes-a/Group changed", "nodes-a/LaunchTemplate changed"]);
    bed.deploy().arg("--revert-drift").succeeds();
    let group = json!({"clusterName": "demo", "nodegroupName": bed.group_name("a")});
    assert_eq!(
        bed.aws("eks/DescribeNodegroup", group)["nodegroup"]["launchTemplate"]["version"],
        "1"
    );
    assert_eq!(bed.drift(), [""; 0]);

    // A version that something else uses, or that the report does not show, goes only by name.
    let mut typed = request.clone();
    typed["LaunchTemplateData"]["InstanceType"] = "m6i.large".into();
    let made = bed.aws("ec2/CreateLaunchTemplateVersion", typed);
    let version = made["LaunchTemplateVersion"]["VersionNumber"].to_string();
    add_version();
    bed.deploy().arg("--revert-drift").fails().says("the report shows only the last");
    let theirs = json!({
        "AutoScalingGroupName": "theirs", "MinSize": "0", "MaxSize": "0",
        "LaunchTemplate": {"LaunchTemplateId": id, "Version": version},
        "VPCZoneIdentifier": [bed.id("network/PrivateSubnetA")],
    });
    bed.sandbox.plant("AWS::AutoScaling::AutoScalingGroup", theirs);
    bed.deploy().arg("--revert-drift").fails().says("group theirs launches from one");
    assert_eq!(bed.writes(), [""; 0]);
    bed.deploy().args(["--revert-drift", "--allow-delete", "nodes-a/LaunchTemplate"]).succeeds();
    assert_eq!(bed.drift(), [""; 0]);
}
