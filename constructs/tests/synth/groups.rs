use eksmith_constructs::lock::Lock;
use serde_json::json;

use crate::support::{locked, synth};

const GPU: &str = "instanceTypes: [p5.48xlarge], launchTemplate: {efa: true}";

#[test]
fn a_managed_group_can_be_replaced_and_pins_its_image() {
    let made = locked("nodeGroups: {web: {}, arm: {arch: aarch64}}", Lock::default());
    let group = made.properties("nodes-web", "Group");
    assert_eq!(group["InstanceTypes"], json!(["m6i.xlarge", "m6i.large", "m5.large", "t3.large"]));
    for absent in ["NodegroupName", "AmiType", "Version", "ReleaseVersion", "DiskSize"] {
        assert!(group.get(absent).is_none(), "{absent}");
    }
    let image = |arch: &str| {
        &made.lock.images[&format!("/aws/service/bottlerocket/aws-k8s-1.36/{arch}/latest/image_id")]
            .id
    };
    assert_eq!(made.launch_data("web")["ImageId"], *image("x86_64"));
    assert_eq!(made.launch_data("arm")["ImageId"], *image("arm64"));
    assert_eq!(made.launch_data("web")["MetadataOptions"]["HttpTokens"], "required");
}

#[test]
fn default_types_that_the_region_lacks_are_dropped() {
    let mut lock = Lock::default();
    lock.offerings.insert("m5.large".to_owned(), Vec::new());
    let made = locked("nodeGroups: {web: {}}", lock);
    assert_eq!(
        made.properties("nodes-web", "Group")["InstanceTypes"],
        json!(["m6i.xlarge", "m6i.large", "t3.large"])
    );
}

#[test]
fn the_image_follows_the_types() {
    let cases = [
        ("g5g.xlarge", "{family: bottlerocket}", "bottlerocket/aws-k8s-1.36-nvidia/arm64/latest"),
        (
            "trn1.32xlarge",
            "{family: bottlerocket, version: v1.64.0}",
            "bottlerocket/aws-k8s-1.36/x86_64/1.64.0",
        ),
        (
            "trn1.32xlarge",
            "{family: al2023}",
            "eks/optimized-ami/1.36/amazon-linux-2023/x86_64/neuron/recommended",
        ),
        (
            "m7g.large",
            "{family: al2023, version: v20260714}",
            "eks/optimized-ami/1.36/amazon-linux-2023/arm64/standard/amazon-eks-node-al2023-arm64-standard-1.36-v20260714",
        ),
    ];
    for (name, image, parameter) in cases {
        let made = synth(&format!(
            "nodeGroups: {{a: {{instanceTypes: [{name}], launchTemplate: {{image: {image}}}}}}}"
        ));
        assert_eq!(
            made.template("nodes-a")["Parameters"]["ImageId"]["Default"],
            format!("/aws/service/{parameter}/image_id")
        );
    }
}

#[test]
fn both_bottlerocket_disks_are_encrypted_and_the_size_goes_to_the_second() {
    let made = synth("nodeGroups: {web: {launchTemplate: {volume: {size: 500Gi}}}}");
    let disks = made.launch_data("web")["BlockDeviceMappings"].as_array().unwrap();
    let seen: Vec<_> = disks
        .iter()
        .map(|disk| {
            json!([disk["DeviceName"], disk["Ebs"]["VolumeSize"], disk["Ebs"]["Encrypted"]])
        })
        .collect();
    assert_eq!(seen, [json!(["/dev/xvda", null, true]), json!(["/dev/xvdb", 500, true])]);
}

#[test]
fn efa_gets_one_zone_that_offers_the_type_and_a_group_that_names_itself() {
    for (kind, subnets) in [("managed", "Subnets"), ("selfManaged", "VPCZoneIdentifier")] {
        let made = locked(
            &format!("nodeGroups: {{web: {{}}, gpu: {{type: {kind}, {GPU}}}}}"),
            Lock::default(),
        );
        assert_eq!(
            made.properties("nodes-gpu", "Group")[subnets],
            json!([{"Ref": "NetworkPrivateSubnetC"}])
        );
        let own = json!({"Fn::GetAtt": ["EfaSecurityGroup", "GroupId"]});
        assert_eq!(
            *made.properties("nodes-gpu", "EfaIngress"),
            json!({"GroupId": own, "IpProtocol": "-1", "SourceSecurityGroupId": own})
        );
        assert_eq!(
            *made.properties("nodes-gpu", "EfaEgress"),
            json!({"GroupId": own, "IpProtocol": "-1", "DestinationSecurityGroupId": own})
        );
        let data = made.launch_data("gpu");
        let interfaces = data["NetworkInterfaces"].as_array().unwrap();
        assert_eq!(interfaces.len(), 33);
        assert!(interfaces.iter().all(
            |interface| interface["Groups"] == json!([{"Ref": "ClusterSecurityGroupId"}, own])
        ));
        assert!(data.get("SecurityGroupIds").is_none());
        assert_eq!(data["Placement"]["GroupName"], json!({"Ref": "PlacementGroupC"}));
        assert!(made.user_data("gpu").contains("max-pods = 51"));
    }
}

#[test]
fn prefix_delegation_raises_the_most_pods_as_eks_would() {
    let cni = "addons: {vpc-cni: {configuration: {env: {ENABLE_PREFIX_DELEGATION: true}}}}";
    // An m4 is not built on Nitro, and so takes no prefixes.
    for (name, pods) in [("t3.micro", 34), ("m5.large", 110), ("m5.8xlarge", 250), ("m4.large", 20)]
    {
        let made = synth(&format!("{cni}\nnodeGroups: {{a: {{instanceTypes: [{name}]}}}}"));
        assert!(made.user_data("a").contains(&format!("max-pods = {pods}\n")), "{name}");
    }
}

#[test]
fn a_manifest_does_not_wait_for_nodes_that_wait_for_its_eni_config() {
    let config = |more: &str| {
        let env = "env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: true}";
        let object = "{apiVersion: crd.k8s.amazonaws.com/v1alpha1, kind: ENIConfig, \
                      metadata: {name: us-west-2a}}";
        format!(
            "nodeGroups: {{a: {{}}}}\nmanifests: {{eni: {{objects: [{object}]}}}}\n\
             addons: {{vpc-cni: {{configuration: {{{env}{more}}}}}}}"
        )
    };
    let made = synth(&config(""));
    assert!(
        made.orders("addon-vpc-cni", "manifests/eni") && !made.orders("nodes-a", "manifests/eni")
    );
    assert!(synth(&config(", eniConfig: {create: true}")).orders("nodes-a", "manifests/eni"));
}

#[test]
fn a_group_follows_its_reservation_with_no_placement_group() {
    let gpu = "{type: selfManaged, instanceTypes: [p5.48xlarge], launchTemplate: {efa: true, capacityReservation: auto}}";
    let made = locked(&format!("nodeGroups: {{web: {{}}, gpu: {gpu}}}"), Lock::default());
    assert_eq!(
        made.properties("nodes-gpu", "Group")["VPCZoneIdentifier"],
        json!([{"Ref": "NetworkPrivateSubnetD"}])
    );
    assert!(made.properties("egress", "PrivateRouteD").is_object());
    assert_eq!(made.properties("nodes-web", "Group")["Subnets"].as_array().unwrap().len(), 3);
    let data = made.launch_data("gpu");
    assert_eq!(
        data["CapacityReservationSpecification"]["CapacityReservationTarget"]["CapacityReservationId"],
        "cr-0123456789abcdef0"
    );
    assert!(data.get("Placement").is_none());
    assert!(!made.has("roll/nodes-gpu"), "a week-long job must not be rolled unasked");
}

#[test]
fn a_capacity_block_has_its_type_in_the_template_alone() {
    let gpu = "{capacity: capacityBlock, instanceTypes: [p5.48xlarge], launchTemplate: {capacityReservation: auto}}";
    let made = locked(&format!("nodeGroups: {{web: {{}}, gpu: {gpu}}}"), Lock::default());
    let (group, data) = (made.properties("nodes-gpu", "Group"), made.launch_data("gpu"));
    assert_eq!(
        (&group["CapacityType"], group.get("InstanceTypes")),
        (&json!("CAPACITY_BLOCK"), None)
    );
    assert_eq!(
        (&data["InstanceType"], &data["InstanceMarketOptions"]["MarketType"]),
        (&json!("p5.48xlarge"), &json!("capacity-block"))
    );
}

#[test]
fn ena_settings_go_only_on_interfaces_that_carry_ip() {
    let made = synth(
        "nodeGroups: {a: {instanceTypes: [c6in.32xlarge], launchTemplate: {efa: true, enaExpress: {udp: true}, enaQueues: 8}}}",
    );
    let interfaces = made.launch_data("a")["NetworkInterfaces"].as_array().unwrap();
    assert_eq!(
        interfaces[0]["EnaSrdSpecification"],
        json!({"EnaSrdEnabled": true, "EnaSrdUdpSpecification": {"EnaSrdUdpEnabled": true}})
    );
    assert_eq!(interfaces[0]["EnaQueueCount"], 8);
    assert!(
        interfaces[1..]
            .iter()
            .all(|efa| efa.get("EnaSrdSpecification").is_none()
                && efa.get("EnaQueueCount").is_none())
    );
}

#[test]
fn only_a_fixed_size_is_in_the_template() {
    let made = synth(
        "nodeGroups: {fixed: {type: selfManaged, size: 3, capacity: spot}, free: {type: selfManaged, size: {min: 1, max: 9}}}",
    );
    let fixed = &made.template("nodes-fixed")["Resources"]["Group"];
    assert_eq!(fixed["Properties"]["DesiredCapacity"], "3");
    assert_eq!(
        fixed["Properties"]["MixedInstancesPolicy"]["InstancesDistribution"]["OnDemandPercentageAboveBaseCapacity"],
        0
    );
    assert!(fixed.get("UpdatePolicy").is_none());
    let optional = json!({"Fn::If": ["SetsSize", {"Ref": "DesiredSize"}, {"Ref": "AWS::NoValue"}]});
    assert_eq!(made.properties("nodes-free", "Group")["DesiredCapacity"], optional);
}

#[test]
fn adding_a_group_leaves_every_other_template_as_it_is() {
    let before = synth("nodeGroups: {web: {}}");
    let after =
        synth(&format!("nodeGroups: {{web: {{}}, api: {{}}, gpu: {{type: selfManaged, {GPU}}}}}"));
    for step in before.assembly.steps.keys().filter(|step| !step.contains('/')) {
        assert_eq!(before.template(step), after.template(step), "{step}");
    }
}

#[test]
fn a_move_to_another_zone_brings_a_new_placement_group() {
    for (zone, id) in [("us-west-2a", "PlacementGroupA"), ("us-west-2b", "PlacementGroupB")] {
        let made = synth(&format!("nodeGroups: {{a: {{zones: [{zone}], {GPU}}}}}"));
        assert_eq!(made.launch_data("a")["Placement"]["GroupName"], json!({"Ref": id}));
    }
}

#[test]
fn the_efa_plugin_comes_from_the_regions_own_registry_and_alone_hands_out_efas() {
    let made = synth(
        "name: demo\nregion: us-gov-west-1\nversion: '1.36'\nnodeGroups:
  a: {instanceTypes: [p5.48xlarge], launchTemplate: {efa: true, image: {family: al2023}}}",
    );
    assert_eq!(
        made.values("aws-efa-k8s-device-plugin")["image"]["repository"],
        "013241004608.dkr.ecr.us-gov-west-1.amazonaws.com/eks/aws-efa-k8s-device-plugin"
    );
    assert_eq!(made.values("nvidia-device-plugin")["mofedEnabled"], false);
}
