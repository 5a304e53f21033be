//! Editing the config and deploying changes what was edited, and nothing else.

use serde_json::json;

use super::{Bed, assert_order, changed, eventually, list, text};
use crate::support::Run;

#[test]
fn groups_are_added_resized_renamed_and_removed() {
    let bed = Bed::deployed("nodeGroups:\n  a: {size: 1}");
    let untouched = bed.instances("a");

    bed.append("  b: {type: selfManaged, size: 1}");
    assert_eq!(changed(&bed.deploy().succeeds()), ["nodes-b created"]);
    bed.edit("selfManaged, size: 1", "selfManaged, size: 3");
    assert_eq!(changed(&bed.deploy().succeeds()), ["nodes-b updated"]);
    assert_eq!(bed.nodes("b").len(), 3);
    bed.edit("size: 3", "size: 2, suspendedProcesses: [HealthCheck]");
    bed.deploy().succeeds().says("draining");
    let suspended = || {
        let all = list(bed.scaling_group("b")["SuspendedProcesses"].take());
        Vec::from_iter(all.iter().map(|it| text(&it["ProcessName"]).to_owned()))
    };
    assert_eq!(suspended(), ["AZRebalance", "HealthCheck"]);
    let name = bed.scaling_group("b")["AutoScalingGroupName"].take();
    let by_hand = json!({"AutoScalingGroupName": name, "ScalingProcesses": ["ReplaceUnhealthy"]});
    bed.aws("autoscaling/SuspendProcesses", by_hand);
    bed.edit(", suspendedProcesses: [HealthCheck]", "");
    bed.deploy().succeeds();
    assert_eq!(suspended(), ["AZRebalance", "ReplaceUnhealthy"]);
    bed.deploy().succeeds().says("someone suspended ReplaceUnhealthy");
    bed.deploy().arg("--revert-drift").succeeds();
    assert_eq!(suspended(), ["AZRebalance"]);
    assert_eq!(bed.sizes("b"), [2, 2, 2]);

    // The lock keeps a group's zones while it runs, so `renamedFrom` may come late.
    let lock = || bed.project.eksmith(&["lock"]).succeeds();
    bed.edit("  b: {", "  late: {");
    let before = bed.project.read("eksmith.lock");
    assert!(before.contains("nodeGroups.b"), "{before}");
    lock();
    assert!(bed.project.read("eksmith.lock").contains("nodeGroups.b"));
    lock().says("is up to date");
    bed.edit("  late: {", "  late: {renamedFrom: b, ");
    bed.project.eksmith(&["diff", "--fail-on", "change"]).succeeds();
    bed.edit("  late: {renamedFrom: b, ", "  b: {");
    lock();
    assert_eq!(bed.project.read("eksmith.lock"), before);

    bed.edit("  b:", "  c:");
    bed.deploy().fails().says("--allow-delete nodes-b");
    assert_eq!(bed.writes(), [""; 0]);
    let deploy = bed.deploy().args(["--allow-delete", "nodes-b"]).succeeds();
    assert_eq!(changed(&deploy), ["nodes-b deleted", "nodes-c created"]);
    assert_order(&deploy, "wait/nodes-c", "drain/nodes-b");
    assert_order(&deploy, "drain/nodes-b", "nodes-b");
    assert_eq!(bed.instances("a"), untouched);
    assert!(!bed.project.read("eksmith.lock").contains("nodeGroups.b"));
    bed.assert_settled();
}

#[test]
fn an_autoscalers_size_survives_every_kind_of_update() {
    let bed = Bed::deployed(
        "nodeGroups:
  a: {instanceTypes: [m6i.large], size: {min: 1, max: 4}}
  b: {type: selfManaged, instanceTypes: [m6i.large], size: {min: 1, max: 4}}",
    );
    for group in ["a", "b"] {
        let name = &bed.scaling_group(group)["AutoScalingGroupName"];
        bed.aws(
            "autoscaling/SetDesiredCapacity",
            json!({"AutoScalingGroupName": name, "DesiredCapacity": 3}),
        );
        eventually("three nodes", || bed.nodes(group).len() == 3);
    }
    bed.assert_settled();
    let both = |old: &str, new: &str| (0..2).for_each(|_| bed.edit(old, new));
    let sizes = || [bed.sizes("a"), bed.sizes("b")];

    both("max: 4", "max: 5");
    for stack in ["*-a", "*-b"] {
        // The first update only takes the size out of the template.
        let failure = json!({
            "action": "update", "stack": stack, "logicalId": "Group", "skip": 1, "message": "not today",
        });
        bed.sandbox.post("/failures", failure);
    }
    bed.deploy().fails().says("not today");
    bed.sandbox.request("DELETE", "/failures", "");
    assert_eq!(sizes(), [[1, 3, 4]; 2]);
    bed.deploy().succeeds();
    assert_eq!(sizes(), [[1, 3, 5]; 2]);
    both("max: 5", "max: 2");
    bed.deploy().succeeds();
    assert_eq!(sizes(), [[1, 2, 2]; 2]);

    both("m6i.large", "m5.large");
    bed.deploy().fails().says("--allow-delete nodes-a");
    bed.deploy().args(["--allow-delete", "nodes-a"]).succeeds();
    assert_eq!(sizes(), [[1, 2, 2]; 2]);
    for node in [bed.nodes("a"), bed.nodes("b")].concat() {
        assert_eq!(node["metadata"]["labels"]["node.kubernetes.io/instance-type"], "m5.large");
    }

    both("min: 1, max: 2", "min: 3, max: 4");
    bed.deploy().succeeds();
    assert_eq!(sizes(), [[3, 3, 4]; 2]);
    bed.assert_settled();
}

#[test]
fn an_upgrade_with_other_changes_takes_one_run() {
    let bed = Bed::deployed(
        "controlPlane: {authentication: apiAndConfigMap}
nodeGroups:
  a: {size: 1}
  b: {type: selfManaged, size: 1}
  behind: {size: 1, version: '1.35'}",
    );
    let behind = bed.instances("behind");
    bed.edit("version: '1.35'", "version: '1.37'");
    bed.deploy().fails().says("1.36");
    assert_eq!(bed.writes(), [""; 0]);

    bed.edit("version: '1.37'", "version: '1.36'");
    bed.edit("authentication: apiAndConfigMap", "logs: {types: [audit]}");
    bed.edit("a: {size: 1}", "a: {size: 2}");
    bed.deploy().args(["--only", "nodes-a"]).fails().says("before the control plane");
    let deploy = bed.deploy().succeeds();
    assert_order(&deploy, "cluster", "addon-kube-proxy");
    assert_order(&deploy, "addon-kube-proxy", "nodes-a");
    assert_eq!(bed.count_writes("CreateChangeSet eksmith-demo-nodes-a"), 2);

    let cluster = bed.cluster();
    assert_eq!(
        [&cluster["version"], &cluster["accessConfig"]["authenticationMode"]],
        ["1.36", "API"]
    );
    let upgraded = [bed.nodes("a"), bed.nodes("b")].concat();
    assert_eq!(upgraded.len(), 3);
    assert!(
        upgraded
            .iter()
            .all(|it| text(&it["status"]["nodeInfo"]["kubeletVersion"]).starts_with("v1.36"))
    );
    assert_eq!(bed.instances("behind"), behind);
    bed.assert_settled();
}

#[test]
fn zones_add_ons_and_auto_mode_leave_the_nodes_alone() {
    let bed = Bed::deployed("nodeGroups: {a: {size: 1}}");
    let untouched = bed.instances("a");
    let subnets = || list(bed.aws("ec2/DescribeSubnets", json!({}))["Subnets"].take()).len();
    let before = subnets();

    bed.edit("zones: 2", "zones: 3, nat: perZone");
    assert_eq!(changed(&bed.deploy().succeeds()), ["egress updated", "network updated"]);
    assert_eq!(subnets(), before + 2);

    // The new zone's subnet can go only after the gateway in it.
    bed.edit("zones: 3, nat: perZone", "zones: 2");
    bed.deploy().args(["--allow-delete", "egress"]).fails().says("--allow-delete network");
    let deploy = bed.deploy().args(["--allow-delete", "egress,network"]).succeeds();
    assert_order(&deploy, "prune/egress", "prune/network");
    assert_eq!(subnets(), before);

    bed.append("addons: {metrics-server: {}}");
    assert_eq!(changed(&bed.deploy().succeeds()), ["addon-metrics-server created"]);
    bed.edit("addons: {metrics-server: {}}", "");
    assert_eq!(changed(&bed.deploy().succeeds()), ["addon-metrics-server deleted"]);

    bed.append("autoMode: true\nkarpenter: {version: 1.14.0}");
    bed.deploy().succeeds();
    assert_eq!(bed.cluster()["computeConfig"]["enabled"], true);
    // The sandbox's CRDs say who wrote them.
    let authors = || {
        bed.kubectl(
            "get crd/ec2nodeclasses.karpenter.k8s.aws crd/nodeoverlays.karpenter.sh \
             crd/nodeclaims.karpenter.sh crd/nodepools.karpenter.sh \
             -ojsonpath={.items[*].spec.versions[0].schema.openAPIV3Schema.description}",
        )
    };
    assert_eq!(authors(), "Karpenter 1.14.0 Karpenter 1.14.0 EKS EKS");
    bed.edit("1.14.0", "1.14.1");
    bed.deploy().succeeds();
    assert_eq!(authors(), "Karpenter 1.14.1 Karpenter 1.14.1 EKS EKS");
    assert_eq!(bed.instances("a"), untouched);
    bed.assert_settled();
}

#[test]
fn only_runs_one_step_and_text_that_is_not_ascii_is_no_change() {
    let bed = Bed::deployed(
        "resources:
  Note: {Type: AWS::SSM::Parameter, Properties: {Type: String, Name: note, Value: 'caf\u{e9} \u{1f680}'}}
nodeGroups: {a: {size: 1}, b: {size: 1}}",
    );
    assert_eq!(
        bed.aws("ssm/GetParameter", json!({"Name": "note"}))["Parameter"]["Value"],
        "caf\u{e9} \u{1f680}"
    );
    bed.assert_settled();

    bed.edit("{a: {size: 1}, b: {size: 1}}", "{a: {size: 2}}");
    assert_eq!(changed(&bed.deploy().args(["--only", "nodes-a"]).succeeds()), ["nodes-a updated"]);
    assert_eq!([bed.nodes("a").len(), bed.nodes("b").len()], [2, 1]);
    let deploy = bed.deploy().args(["--only", "nodes-b", "--allow-delete", "b"]).succeeds();
    assert_eq!(changed(&deploy), ["nodes-b deleted"]);
    bed.assert_settled();
}
