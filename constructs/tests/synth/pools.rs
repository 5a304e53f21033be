use std::collections::BTreeMap;

use eksmith_constructs::assembly::Action;
use eksmith_constructs::lock::{Lock, Question};
use serde_json::json;

use crate::support::{Made, cluster, fill, locked, synth};

const KARPENTER: &str = "karpenter: {version: 1.14.1}\nnodeGroups: {system: {}}\n";

#[test]
fn the_controller_may_change_only_what_is_tagged_for_this_cluster() {
    let made = synth(KARPENTER);
    let statements = made.properties("karpenter", "ControllerRole")["Policies"][0]["PolicyDocument"]["Statement"].as_array().unwrap();
    let allowing = |action: &str| {
        statements
            .iter()
            .filter(|s| s["Action"].as_array().unwrap().contains(&json!(action)))
            .collect::<Vec<_>>()
    };
    for action in [
        "ec2:TerminateInstances",
        "ec2:CreateTags",
        "ec2:CreateLaunchTemplate",
        "ec2:DeleteLaunchTemplate",
    ] {
        let statements = allowing(action);
        assert!(
            !statements.is_empty()
                && statements
                    .iter()
                    .all(|s| s["Condition"].to_string().contains("kubernetes.io/cluster/demo")),
            "{action}"
        );
    }
    assert_eq!(
        allowing("iam:PassRole")[0]["Resource"],
        json!([{"Fn::GetAtt": ["NodeRole", "Arn"]}])
    );
    assert!(allowing("iam:CreateInstanceProfile").is_empty());
}

#[test]
fn on_fargate_it_uses_irsa_and_addons_follow_a_pool() {
    let made = synth(
        "karpenter: {version: 1.14.1, runOn: fargate}\nnodePools: {default: {}}\naddons: {metrics-server: {}}",
    );
    assert!(made.all("karpenter", "AWS::EKS::PodIdentityAssociation").is_empty());
    assert!(
        fill(&made.properties("karpenter", "ControllerRole")["AssumeRolePolicyDocument"])
            .contains("kube-system:karpenter")
    );
    assert_eq!(made.values("karpenter")["dnsPolicy"], "Default");
    for (earlier, later) in [
        ("fargate", "charts/karpenter"),
        ("charts/karpenter-crd", "charts/karpenter"),
        ("manifests/pool-default", "addon-metrics-server"),
    ] {
        assert!(made.orders(earlier, later), "{earlier} before {later}");
    }
}

#[test]
fn the_lock_pins_the_image_of_each_architecture() {
    let made = locked(
        &format!(
            "{KARPENTER}nodePools: {{now: {{arch: [arm64, amd64]}}, old: {{arch: [arm64, amd64], version: \"1.35\"}}}}"
        ),
        Lock::default(),
    );
    assert_eq!(
        made.object("pool-now", "EC2NodeClass")["spec"]["amiSelectorTerms"],
        json!([{"alias": "bottlerocket@v1.64.0"}])
    );
    let id = |arch| json!({"id": made.lock.images[&format!("/aws/service/bottlerocket/aws-k8s-1.35/{arch}/latest/image_id")].id});
    assert_eq!(
        made.object("pool-old", "EC2NodeClass")["spec"]["amiSelectorTerms"],
        json!([id("x86_64"), id("arm64")])
    );
}

#[test]
fn each_setting_goes_where_karpenter_honours_it() {
    let template = "{kubelet: {podPidsLimit: 4096, systemReserved: {cpu: 100m}}, bottlerocket: {kubernetes: {max-pods: 20}}}";
    let made = synth(&format!("{KARPENTER}nodePools: {{a: {{launchTemplate: {template}}}}}"));
    let class = &made.object("pool-a", "EC2NodeClass")["spec"];
    assert_eq!(class["kubelet"], json!({"maxPods": 20, "systemReserved": {"cpu": "100m"}}));
    assert_eq!(class["userData"], "[settings.kubernetes]\npod-pids-limit = 4096\n");
}

#[test]
fn placeholders_hold_one_node_each_and_tolerate_the_pool() {
    let made = synth(
        "autoMode: {}\nnodePools: {tests: {minNodes: 3, taints: [{key: ci, effect: NoSchedule}]}}",
    );
    let deployment = &made.object("pool-tests", "Deployment")["spec"];
    let pod = &deployment["template"]["spec"];
    assert_eq!(
        (&deployment["replicas"], &pod["nodeSelector"]),
        (&json!(3), &json!({"karpenter.sh/nodepool": "tests"}))
    );
    assert_eq!(pod["tolerations"][0]["key"], "ci");
    assert_eq!(
        pod["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"][0]["topologyKey"],
        "kubernetes.io/hostname"
    );
    assert!(made.orders("manifests/pool-tests", "wait/pool-tests"));
    assert_eq!(
        made.object("pool-tests", "NodePool")["spec"]["template"]["spec"]["nodeClassRef"]["name"],
        "default"
    );
    assert!(made.object("pool-tests", "NodeClass").is_null() && !made.has("auto"));
}

#[test]
fn without_built_in_pools_the_node_role_is_ours_to_register() {
    let made = synth("autoMode: {builtInPools: []}\nnodePools: {default: {}}");
    assert_eq!(made.properties("cluster", "Cluster")["ComputeConfig"], json!({"Enabled": true}));
    let entry = made.properties("auto", "NodeRoleAccess");
    assert!(
        entry["Type"] == "EC2"
            && fill(&entry["AccessPolicies"][0]["PolicyArn"]).ends_with("/AmazonEKSAutoNodePolicy")
    );
    let class = made.object("pool-default", "NodeClass");
    assert_eq!(
        (&class["metadata"]["name"], &class["spec"]["role"]),
        (&json!("eksmith-default"), &made.properties("auto", "NodeRole")["RoleName"])
    );
}

#[test]
fn an_efa_pool_gets_one_zone_its_interfaces_and_its_security_group() {
    let pool = "nodePools: {gpu: {instanceTypes: [p5.48xlarge], launchTemplate: {efa: true}}}";
    for (engine, kind, interfaces) in [
        (KARPENTER, "EC2NodeClass", "/networkInterfaces"),
        ("autoMode: {}\n", "NodeClass", "/advancedNetworking/networkInterfaces"),
    ] {
        let made = locked(&format!("{engine}{pool}"), Lock::default());
        assert_eq!(made.has("charts/aws-efa-k8s-device-plugin"), engine == KARPENTER);
        let class = &made.object("pool-gpu", kind)["spec"];
        assert_eq!(class.pointer(interfaces).unwrap().as_array().unwrap().len(), 33);
        assert_eq!(
            class["securityGroupSelectorTerms"][1]["tags"],
            json!({"eksmith:cluster": "demo", "eksmith:node-pool": "gpu"})
        );
        let requirements =
            made.object("pool-gpu", "NodePool")["spec"]["template"]["spec"]["requirements"]
                .as_array()
                .unwrap();
        assert!(requirements.contains(&json!({"key": "topology.kubernetes.io/zone", "operator": "In", "values": ["us-west-2c"]})));
    }
}

#[test]
fn the_one_zone_of_a_pool_meets_its_requirements() {
    let key = "topology.kubernetes.io/zone";
    let config = |requirement: &str, template: &str| {
        format!(
            "{KARPENTER}nodePools: {{gpu: {{instanceTypes: [p5.48xlarge], \
             requirements: [{{key: {key}, {requirement}}}], launchTemplate: {template}}}}}"
        )
    };
    for requirement in [
        "operator: In, values: [us-west-2d]",
        "operator: In, values: [us-west-2a, us-west-2d]",
        "operator: NotIn, values: [us-west-2c]",
    ] {
        for template in ["{efa: true}", "{placementGroup: true}"] {
            let config = config(requirement, template);
            let made = locked(&config, Lock::default());
            let pool = &made.object("pool-gpu", "NodePool")["spec"]["template"]["spec"];
            let chosen = json!({"key": key, "operator": "In", "values": ["us-west-2d"]});
            assert!(pool["requirements"].as_array().unwrap().contains(&chosen), "{config}");
            assert!(synth(&config).has("pool-gpu"), "{config}");
        }
    }

    let two = "operator: In, values: [us-west-2b, us-west-2d]";
    let reserved = cluster(&config(two, "{capacityReservation: auto}"));
    let missing = reserved.synth_with(&Lock::default(), &BTreeMap::new()).missing;
    let zones = missing.into_iter().find_map(|question| match question {
        Question::Reservation(query) => Some(query.zones),
        _ => None,
    });
    assert_eq!(zones.unwrap(), ["us-west-2b", "us-west-2d"]);
}

#[test]
fn a_pool_with_its_own_version_does_not_follow_the_control_plane() {
    let made =
        locked(&format!("{KARPENTER}nodePools: {{a: {{version: '1.36'}}}}"), Lock::default());
    assert!(made.object("pool-a", "EC2NodeClass")["spec"]["amiSelectorTerms"][0]["id"].is_string());
}

#[test]
fn beside_auto_mode_karpenter_runs_on_a_group_and_leaves_ekss_crds_alone() {
    let group = "nodeGroups: {a: {taints: [{key: own, effect: NoSchedule}]}}";
    let made = synth(&format!("autoMode: {{}}\nkarpenter: {{version: 1.14.1}}\n{group}"));
    assert!(matches!(made.action("charts/karpenter-crd"), Action::Chart(it) if it.external));
    let foreign = |made: &Made| match made.action("charts/karpenter") {
        Action::Chart(release) => release.foreign_crds.clone(),
        _ => panic!(),
    };
    assert_eq!(foreign(&made), ["nodeclaims.karpenter.sh", "nodepools.karpenter.sh"]);
    assert!(foreign(&synth(KARPENTER)).is_empty());
    assert_eq!(made.values("karpenter")["tolerations"][0]["key"], "own");
    assert!(made.orders("nodes-a", "charts/karpenter"));
}

#[test]
fn karpenter_follows_a_zonal_shift() {
    let made = synth(&format!("{KARPENTER}controlPlane: {{zonalShift: true}}"));
    assert_eq!(made.values("karpenter")["settings"]["enableZonalShift"], true);
}

#[test]
fn a_windows_placeholder_says_that_it_is_one() {
    let pool = "nodePools: {a: {minNodes: 1, launchTemplate: {image: {family: windows2022}}}}";
    let made = synth(&format!("{KARPENTER}{pool}"));
    let pod = &made.object("pool-a", "Deployment")["spec"]["template"]["spec"];
    assert_eq!(pod["nodeSelector"]["kubernetes.io/os"], "windows");
}

#[test]
fn an_auto_pool_in_a_zone_added_later_gets_a_class_that_reaches_it() {
    let first = locked("autoMode: {}", Lock::default());
    let more = "autoMode: {}\nnetwork: {zones: 4}\nnodePools: {a: {zones: [us-west-2d]}}";
    assert!(locked(more, first.lock).object("pool-a", "NodeClass").is_object());
}

#[test]
fn a_default_yields_to_what_requirements_and_labels_imply() {
    let required = |pool: &str, key: &str| {
        let made = synth(&format!("{KARPENTER}nodePools: {{a: {pool}}}"));
        let all = &made.object("pool-a", "NodePool")["spec"]["template"]["spec"]["requirements"];
        all.as_array().unwrap().iter().find(|it| it["key"] == key).unwrap()["values"].clone()
    };
    let family = |values: &str| {
        let key = "karpenter.k8s.aws/instance-family";
        format!("{{requirements: [{{key: {key}, operator: In, values: {values}}}]}}")
    };
    let (arch, capacity) = ("kubernetes.io/arch", "karpenter.sh/capacity-type");
    assert_eq!(required(&family("[m7g, c7g]"), arch), json!(["arm64"]));
    assert_eq!(required(&family("[m7g, m7i]"), arch), json!(["amd64", "arm64"]));
    assert_eq!(required(&format!("{{labels: {{{arch}: arm64}}}}"), arch), json!(["arm64"]));
    assert_eq!(required(&format!("{{labels: {{{capacity}: spot}}}}"), capacity), json!(["spot"]));
}

#[test]
fn a_static_pool_has_replicas_and_no_placeholder_and_is_waited_for() {
    let made = synth(&format!("{KARPENTER}nodePools: {{a: {{replicas: 3}}}}"));
    assert_eq!(made.object("pool-a", "NodePool")["spec"]["replicas"], 3);
    assert_eq!(made.values("karpenter")["settings"]["featureGates"]["staticCapacity"], true);
    let Action::Manifests(manifests) = made.action("manifests/pool-a") else { panic!() };
    assert!(manifests.objects.iter().all(|object| object["kind"] != "Deployment"));
    assert!(made.orders("manifests/pool-a", "wait/pool-a"));
}
