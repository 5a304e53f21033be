use eksmith_constructs::lock::Lock;
use serde_json::json;

use crate::support::{Made, cluster, fill, locked, synth};

#[test]
fn a_zone_keeps_its_ranges_whatever_the_others_are() {
    let few = synth("network: {zones: [us-west-2c, us-west-2b]}");
    let more = synth("network: {zones: [us-west-2a, us-west-2b, us-west-2c, us-west-2d]}");
    for (id, range) in [("PrivateSubnetC", "10.0.64.0/19"), ("PublicSubnetC", "10.0.208.0/21")] {
        assert_eq!(few.properties("network", id)["CidrBlock"], range);
        assert_eq!(few.properties("network", id), more.properties("network", id));
    }
}

#[test]
fn subnets_carry_the_tags_that_load_balancers_look_for() {
    let made = synth("");
    for (id, key) in [
        ("PrivateSubnetA", "kubernetes.io/role/internal-elb"),
        ("PublicSubnetA", "kubernetes.io/role/elb"),
    ] {
        let tags = made.properties("network", id)["Tags"].as_array().unwrap();
        assert!(tags.contains(&json!({"Key": key, "Value": "1"})), "{id}");
    }
}

#[test]
fn each_zone_uses_the_single_gateway_or_its_own() {
    for (nat, gateways, of_c) in [("single", 1, "NatGatewayA"), ("perZone", 3, "NatGatewayC")] {
        let made = synth(&format!("network: {{nat: {nat}}}"));
        assert_eq!(made.all("egress", "AWS::EC2::NatGateway").len(), gateways);
        assert_eq!(
            made.properties("egress", "PrivateRouteC")["NatGatewayId"],
            json!({"Ref": of_c})
        );
        assert!(!made.orders("egress", "cluster"));
    }
}

#[test]
fn a_zone_added_in_front_moves_nothing() {
    let config = |zones: &str| format!("network: {{zones: [{zones}]}}\nnodeGroups: {{web: {{}}}}");
    let before = locked(&config("us-west-2b, us-west-2c"), Lock::default());
    let after = locked(&config("us-west-2a, us-west-2b, us-west-2c"), before.lock.clone());
    for step in ["cluster", "nodes-web"] {
        assert_eq!(before.template(step), after.template(step), "{step}");
    }
    assert_eq!(
        after.properties("egress", "PrivateRouteA")["NatGatewayId"],
        json!({"Ref": "NatGatewayB"})
    );
}

#[test]
fn zones_without_a_control_plane_are_passed_over() {
    let mut lock = Lock::default();
    let ids = [("a", "usw2-az1"), ("b", "use1-az3"), ("c", "usw2-az3"), ("d", "usw2-az4")];
    lock.zones = ids.map(|(letter, id)| (format!("us-west-2{letter}"), id.to_owned())).into();
    let subnets =
        ["A", "C", "D"].map(|letter| json!({"Ref": format!("NetworkPrivateSubnet{letter}")}));
    assert_eq!(
        locked("", lock).properties("cluster", "Cluster")["ResourcesVpcConfig"]["SubnetIds"],
        json!(subnets)
    );
}

#[test]
fn a_sealed_cluster_has_the_endpoints_that_it_needs_and_no_gateway() {
    let made = synth(
        "network: {nat: none, endpoints: {extra: [kms]}}\nnodeGroups: {web: {}}\nserviceAccounts: {apps/reader: {}}",
    );
    let services: Vec<String> = made
        .all("egress", "AWS::EC2::VPCEndpoint")
        .iter()
        .map(|endpoint| fill(&endpoint["ServiceName"]))
        .collect();
    let expected = ["ec2", "ecr.api", "ecr.dkr", "eks-auth", "kms", "s3", "sts"];
    assert_eq!(services, expected.map(|name| format!("com.amazonaws.value-of-AWS::Region.{name}")));
    assert!(made.all("network", "AWS::EC2::InternetGateway").is_empty());
}

#[test]
fn ipv6_reaches_subnets_nodes_and_the_cni() {
    let made = synth("network: {ipFamily: ipv6}\nnodeGroups: {web: {}}");
    assert_eq!(made.properties("network", "PrivateSubnetB")["AssignIpv6AddressOnCreation"], true);
    assert_eq!(
        made.properties("network", "PrivateIpv6RouteB")["EgressOnlyInternetGatewayId"],
        json!({"Ref": "EgressOnlyGateway"})
    );
    assert_eq!(
        made.properties("cluster", "Cluster")["KubernetesNetworkConfig"],
        json!({"IpFamily": "ipv6"})
    );
    assert!(
        made.properties("nodes-web", "Role")["Policies"]
            .to_string()
            .contains("ec2:AssignIpv6Addresses")
    );
    assert!(made.user_data("web").contains("cluster-dns-ip = \"value-of-Value1a\""));
}

#[test]
fn an_existing_vpc_is_only_referred_to() {
    let made = synth(
        "network:\n  existing:\n    vpcId: vpc-0123456789abcdef0\n    cidr: 172.20.0.0/16\n    privateSubnets:\n      \
         us-west-2b: subnet-0bbbbbbbbbbbbbbbb\n      us-west-2a: [subnet-0aaaaaaaaaaaaaaaa]\nnodeGroups: {web: {zones: [us-west-2b]}}",
    );
    assert!(!made.has("network") && !made.has("egress"));
    assert_eq!(
        made.properties("nodes-web", "Group")["Subnets"],
        json!(["subnet-0bbbbbbbbbbbbbbbb"])
    );
    assert_eq!(
        made.properties("cluster", "Cluster")["KubernetesNetworkConfig"]["ServiceIpv4Cidr"],
        "10.100.0.0/16"
    );
}

#[test]
fn china_gets_its_own_principal_and_endpoints() {
    let made = synth(
        "name: demo\nregion: cn-north-1\nversion: \"1.36\"\nnetwork: {endpoints: true}\nnodeGroups: {web: {}}",
    );
    let trust = &made.properties("nodes-web", "Role")["AssumeRolePolicyDocument"];
    assert_eq!(trust["Statement"][0]["Principal"]["Service"], "ec2.amazonaws.com.cn");
    assert!(
        fill(&made.properties("egress", "EndpointEcrApi")["ServiceName"])
            .starts_with("cn.com.amazonaws.")
    );
    assert!(!made.template("nodes-web").to_string().contains("arn:aws:"));
}

#[test]
fn listing_one_more_existing_subnet_replaces_no_group_or_profile() {
    let config = |in_a: &str| {
        format!(
            "network: {{existing: {{vpcId: vpc-00000001, privateSubnets:
  {{us-west-2a: [{in_a}], us-west-2b: subnet-0000000b}}}}}}
nodeGroups: {{a: {{}}}}\nfargateProfiles: {{a: {{selectors: [{{namespace: jobs}}]}}}}"
        )
    };
    let before = synth(&config("subnet-0000000a"));
    let more = cluster(&config("subnet-00000001, subnet-0000000a"));
    let after = Made::from(more.synth_with(&before.lock, &std::collections::BTreeMap::new()));
    for step in ["nodes-a", "fargate"] {
        assert_eq!(before.template(step), after.template(step));
    }
    assert_ne!(before.template("nodes-a"), Made::from(more.synth()).template("nodes-a"));
}
