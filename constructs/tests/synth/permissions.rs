//! What each feature needs of which role, however it was turned on.

use eksmith_constructs::assembly::{Action, Input};
use eksmith_constructs::{Addon, Cluster, NodeGroup};
use serde_json::{Value as Json, json};

use crate::support::{Made, fill, lock_at, locked, synth};

const GROUP: &str = "nodeGroups: {a: {}}";
const KEY: &str = "arn:aws:kms:us-west-2:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab";

/// The inline statements of a role that allow `action`.
fn granting<'a>(made: &'a Made, role: &str, action: &str) -> Vec<&'a Json> {
    let (step, id) = role.split_once('/').unwrap();
    let policies = made.properties(step, id)["Policies"].as_array().into_iter().flatten();
    let statements = policies.flat_map(|it| it["PolicyDocument"]["Statement"].as_array().unwrap());
    statements.filter(|it| it["Action"].as_array().unwrap().contains(&json!(action))).collect()
}

fn grants(made: &Made, role: &str, action: &str) -> bool {
    !granting(made, role, action).is_empty()
}

#[test]
fn an_ipv6_cni_may_describe_security_groups_as_soon_as_it_must() {
    let may = |version: &str, revision| {
        let cni = format!("addons: {{vpc-cni: {{version: {version}, role: {{}}}}}}");
        let made =
            locked(&format!("{GROUP}\nnetwork: {{ipFamily: ipv6}}\n{cni}"), lock_at(revision));
        grants(&made, "addon-vpc-cni/Role", "ec2:DescribeSecurityGroups")
    };
    assert!(may("v1.22.1-eksbuild.1", 1) && may("latest", 1) && may("v1.21.1-eksbuild.1", 2));
    assert!(!may("v1.21.1-eksbuild.1", 1));
}

#[test]
fn security_groups_for_pods_bring_the_resource_controller() {
    let has_it = |made: Made| {
        let policies = &made.properties("cluster", "ClusterRole")["ManagedPolicyArns"];
        policies.to_string().contains("AmazonEKSVPCResourceController")
    };
    let with = |rest: &str| has_it(locked(&format!("{GROUP}\n{rest}"), lock_at(1)));
    assert!(with("addons: {vpc-cni: {configuration: {env: {ENABLE_POD_ENI: 'true'}}}}"));
    assert!(with("addons: {vpc-cni: {configuration: {enableWindowsIpam: true}}}"));
    assert!(with(
        "charts: {cni: {chart: 'oci://example.com/cni', values: {env: {ENABLE_POD_ENI: true}}}}"
    ));
    assert!(!with("addons: {vpc-cni: {configuration: {env: {ENABLE_POD_ENI: 'false'}}}}"));
}

#[test]
fn the_policy_agent_may_write_its_logs_with_whichever_role_it_has() {
    let settings = json!({"nodeAgent": {"enableCloudWatchLogs": "true"}});
    let made =
        synth(&format!("{GROUP}\naddons: {{vpc-cni: {{role: {{}}, configuration: {settings}}}}}"));
    assert!(grants(&made, "addon-vpc-cni/Role", "logs:PutLogEvents"));
    let program = Cluster::new("demo", "us-west-2", "1.36")
        .with(NodeGroup::managed("a"))
        .with(Addon::new("vpc-cni").configuration(settings));
    assert!(grants(&program.synth().into(), "nodes-a/Role", "logs:PutLogEvents"));
    assert!(!grants(&synth(GROUP), "nodes-a/Role", "logs:PutLogEvents"));
}

#[test]
fn whoever_launches_a_pool_may_use_its_key() {
    for (engine, role) in [
        ("karpenter: {version: 1.14.1}", "karpenter/ControllerRole"),
        ("autoMode: true", "cluster/ClusterRole"),
    ] {
        let with = |volume: &str| {
            let pool = format!("nodePools: {{a: {{launchTemplate: {{volume: {volume}}}}}}}");
            let raw = "resources: {Key: {Type: AWS::KMS::Key, Properties: {Description: {eksmith.ref: cluster.arn}}}}";
            let made = locked(&format!("{GROUP}\n{engine}\n{pool}\n{raw}"), lock_at(1));
            granting(&made, role, "kms:CreateGrant").first().copied().cloned().unwrap_or_default()
        };
        let by_arn = with(&format!("{{kmsKey: '{KEY}'}}"));
        assert_eq!(by_arn["Resource"], json!([KEY]));
        assert_eq!(
            fill(&by_arn["Condition"]["StringLike"]["kms:ViaService"]),
            "ec2.value-of-AWS::Region.*"
        );
        assert!(fill(&with("{kmsKey: 1234abcd}")["Resource"][0]).ends_with(":key/1234abcd"));
        let by_alias = with("{kmsKey: alias/nodes}");
        assert_eq!(
            by_alias["Condition"]["ForAnyValue:StringEquals"],
            json!({"kms:ResourceAliases": ["alias/nodes"]})
        );
        assert_eq!(with("{kmsKey: {eksmith.ref: resources.Key.Arn}}"), Json::Null);
        assert_eq!(with("{size: 50}"), Json::Null);
    }
}

#[test]
fn a_key_from_the_same_deploy_is_the_only_one_that_is_granted() {
    for (engine, id, stack) in [
        ("karpenter: {version: 1.14.1}", "KarpenterPolicy", "karpenter"),
        ("autoMode: true", "AutoPolicy", "cluster"),
    ] {
        let with = |key: &str| {
            let pool =
                format!("{{launchTemplate: {{volume: {{kmsKey: {{eksmith.ref: {key}}}}}}}}}");
            synth(&format!(
                "{GROUP}\n{engine}\nnodePools: {{a: {pool}, b: {pool}, plain: {{}}}}\nresources: \
                 {{Key: {{Type: AWS::KMS::Key, Properties: {{Description: {{eksmith.ref: cluster.roleArn}}}}}}}}"
            ))
        };
        let made = with("resources.Key.Arn");
        let Action::Stack(keys) = made.action("keys") else { panic!() };
        let source = |value: &Json| match &keys.parameters[value["Ref"].as_str().unwrap()] {
            Input::Output(output) => output,
            other => panic!("{other:?}"),
        };
        let policy = made.properties("keys", id);
        let [statement] = &policy["PolicyDocument"]["Statement"].as_array().unwrap()[..] else {
            panic!("{policy}")
        };
        let [key] = &statement["Resource"].as_array().unwrap()[..] else { panic!("{policy}") };
        let output = &made.template("resources")["Outputs"][&source(key).output]["Value"];
        assert_eq!(*output, json!({"Fn::GetAtt": ["Key", "Arn"]}));
        assert_eq!(source(&policy["RoleName"]).step, stack);
        assert!(made.orders("keys", "manifests/pool-a"));
        assert!(!made.orders("keys", "manifests/pool-plain"));

        // This may be an id or an alias, so only the alias's statement has every key in reach.
        let made = with("resources.Key");
        let statements = &made.properties("keys", id)["PolicyDocument"]["Statement"];
        assert!(!statements[0]["Resource"].to_string().contains("key/*"));
        let aliases = &statements[1]["Condition"]["ForAnyValue:StringEquals"];
        assert_eq!(aliases["kms:ResourceAliases"].as_array().unwrap().len(), 1);
    }
    let brought = "controlPlane: {roleArn: 'arn:aws:iam::111122223333:role/theirs'}
autoMode: true
nodePools: {a: {launchTemplate: {volume: {kmsKey: {eksmith.ref: resources.Key.Arn}}}}}
resources: {Key: {Type: AWS::KMS::Key}}";
    assert!(!synth(brought).has("keys"));
}

#[test]
fn auto_mode_may_tag_its_interfaces() {
    let role = "cluster/ClusterRole";
    let made = locked("autoMode: true\ntags: {team: ml}\nnodePools: {a: {}}", lock_at(1));
    assert_eq!(
        granting(&made, role, "ec2:CreateNetworkInterface")[0]["Condition"],
        json!({
            "StringEquals": {"aws:RequestTag/eks:eks-cluster-name": "demo"},
            "StringLike": {"aws:RequestTag/eks:kubernetes-cni-node-name": "*"},
        })
    );
    assert!(!grants(&locked("autoMode: true", lock_at(1)), role, "ec2:CreateVolume"));
    assert!(grants(&locked("autoMode: true", lock_at(2)), role, "ec2:CreateVolume"));
}

#[test]
fn zonal_shift_in_karpenters_values_is_enough() {
    let may = |values: &str| {
        let made = synth(&format!("{GROUP}\nkarpenter: {{version: 1.14.1, values: {values}}}"));
        grants(&made, "karpenter/ControllerRole", "arc-zonal-shift:GetManagedResource")
    };
    assert!(may("{settings: {enableZonalShift: true}}") && !may("{}"));
}

/// These are the actions of Karpenter's own template, less those that write instance profiles, and
/// with the one that its guide leaves to a command.
#[test]
fn karpenter_may_do_what_its_own_policy_allows_and_no_more() {
    const OWN: &str = "arc-zonal-shift:GetManagedResource ec2:CreateFleet ec2:CreateLaunchTemplate \
        ec2:CreateTags ec2:DeleteLaunchTemplate ec2:DescribeCapacityReservations ec2:DescribeImages \
        ec2:DescribeInstanceStatus ec2:DescribeInstanceTypeOfferings ec2:DescribeInstanceTypes \
        ec2:DescribeInstances ec2:DescribeLaunchTemplates ec2:DescribePlacementGroups \
        ec2:DescribeSecurityGroups ec2:DescribeSpotPriceHistory ec2:DescribeSubnets ec2:RunInstances \
        ec2:TerminateInstances eks:DescribeCluster iam:CreateServiceLinkedRole iam:GetInstanceProfile \
        iam:ListInstanceProfiles iam:PassRole pricing:GetProducts sqs:DeleteMessage sqs:GetQueueUrl \
        sqs:ReceiveMessage ssm:GetParameter";
    let made = synth(&format!(
        "{GROUP}\nkarpenter: {{version: 1.14.1}}\ncontrolPlane: {{zonalShift: true}}"
    ));
    let policy = &made.properties("karpenter", "ControllerRole")["Policies"][0]["PolicyDocument"];
    let statements = policy["Statement"].as_array().unwrap().iter();
    let actions =
        statements.flat_map(|it| it["Action"].as_array().unwrap()).filter_map(Json::as_str);
    assert_eq!(std::collections::BTreeSet::from_iter(actions), OWN.split_whitespace().collect());
}

#[test]
fn karpenter_can_launch_an_accounts_first_spot_instance() {
    let config = format!("{GROUP}\nkarpenter: {{version: 1.14.1}}");
    let [old, new] = [1, 2].map(|revision| locked(&config, lock_at(revision)));
    let (role, action) = ("karpenter/ControllerRole", "iam:CreateServiceLinkedRole");
    assert!(!grants(&old, role, action));
    let condition = &granting(&new, role, action)[0]["Condition"];
    assert_eq!(*condition, json!({"StringEquals": {"iam:AWSServiceName": "spot.amazonaws.com"}}));
}
