use eksmith_constructs::assembly::Action;
use serde_json::json;

use crate::support::{fill, synth};

const ROLE: &str = "arn:aws:iam::111122223333:role/nodes";

#[test]
fn no_option_changes_a_create_only_value() {
    let plain = synth("");
    let busy = synth(
        "autoMode: {}\ntags: {team: ml}\ncontrolPlane: {logs: {types: [audit]}, zonalShift: true}",
    );
    let (plain, busy) =
        (plain.properties("cluster", "Cluster"), busy.properties("cluster", "Cluster"));
    assert_eq!(plain["BootstrapSelfManagedAddons"], false);
    assert_eq!(plain["AccessConfig"]["AuthenticationMode"], "API");
    for pointer in [
        "/Name",
        "/RoleArn",
        "/BootstrapSelfManagedAddons",
        "/AccessConfig",
        "/KubernetesNetworkConfig/ServiceIpv4Cidr",
    ] {
        assert_eq!(plain.pointer(pointer).unwrap(), busy.pointer(pointer).unwrap(), "{pointer}");
    }
}

#[test]
fn the_key_and_the_log_group_come_before_the_cluster() {
    let made =
        synth("controlPlane: {secretsEncryption: true, logs: {types: [api], retentionDays: 30}}");
    let cluster = &made.template("cluster")["Resources"]["Cluster"];
    assert_eq!(
        cluster["Properties"]["EncryptionConfig"][0]["Provider"]["KeyArn"],
        json!({"Fn::GetAtt": ["SecretsKey", "Arn"]})
    );
    assert_eq!(cluster["DependsOn"], json!(["LogGroup"]));
    assert_eq!(made.properties("cluster", "LogGroup")["LogGroupName"], "/aws/eks/demo/cluster");
}

#[test]
fn groups_that_share_a_role_share_its_entry() {
    let group = format!("{{type: selfManaged, role: {{arn: \"{ROLE}\"}}}}");
    let made = synth(&format!("nodeGroups: {{a: {group}, b: {group}}}"));
    let entries = made.all("access", "AWS::EKS::AccessEntry");
    assert_eq!(entries.len(), 1);
    assert_eq!(
        (&entries[0]["PrincipalArn"], &entries[0]["Type"]),
        (&json!(ROLE), &json!("EC2_LINUX"))
    );
    assert!(
        made.all("nodes-a", "AWS::EKS::AccessEntry").is_empty() && made.orders("access", "nodes-a")
    );
}

#[test]
fn the_boundary_is_on_every_role() {
    let boundary = "arn:aws:iam::111122223333:policy/boundary";
    let made = synth(&format!(
        "permissionsBoundary: {boundary}\nkarpenter: {{version: 1.14.1, runOn: fargate}}\nnodeGroups: {{web: {{}}}}\n\
         addons: {{aws-ebs-csi-driver: {{}}}}\nserviceAccounts: {{apps/reader: {{}}}}"
    ));
    let stacks = made.assembly.steps.keys().filter(|step| !step.contains('/'));
    let roles: Vec<_> = stacks.flat_map(|step| made.all(step, "AWS::IAM::Role")).collect();
    assert_eq!(roles.len(), 7);
    assert!(roles.iter().all(|role| role["PermissionsBoundary"] == boundary));
}

#[test]
fn an_irsa_role_trusts_one_account_of_this_issuer() {
    let made = synth("account: \"111122223333\"\nserviceAccounts: {apps/reader: {identity: irsa}}");
    let role = made.properties("account-apps.reader", "Role");
    let trust: serde_json::Value =
        serde_json::from_str(&fill(&role["AssumeRolePolicyDocument"])).unwrap();
    let expected = json!({"value-of-Value1:aud": "sts.amazonaws.com", "value-of-Value1:sub": "system:serviceaccount:apps:reader"});
    assert_eq!(trust["Statement"][0]["Condition"], json!({"StringEquals": expected}));
    assert_eq!(made.all("access", "AWS::IAM::OIDCProvider").len(), 1);
    let annotation = &made.object("account-apps.reader", "ServiceAccount")["metadata"]["annotations"]
        ["eks.amazonaws.com/role-arn"];
    assert_eq!(
        *annotation,
        format!("arn:aws:iam::111122223333:role/{}", role["RoleName"].as_str().unwrap())
    );
}

#[test]
fn another_eks_endpoint_takes_entries_and_addons_out_of_cloudformation() {
    let made = synth(
        "controlPlane: {directApi: {endpoint: \"https://eks.example.com\"}}\nnodeGroups: {web: {type: selfManaged}}",
    );
    for (step, id) in [
        ("api/cluster", "Cluster"),
        ("api/nodes-web", "RoleAccess"),
        ("api/addon-vpc-cni", "Addon"),
    ] {
        let Action::DirectApi(calls) = made.action(step) else { panic!("{step}") };
        assert!(calls.resources[id].is_object(), "{step}");
    }
    let mut stacks = made.assembly.steps.keys().filter(|step| !step.contains('/'));
    assert!(stacks.all(|step| !made.template(step).to_string().contains("AWS::EKS::")));
    assert!(
        made.orders("api/cluster", "nodes-web") && made.orders("api/nodes-web", "wait/nodes-web")
    );
}

#[test]
fn logs_are_turned_off_by_an_empty_list() {
    let made = synth("");
    let logging = &made.properties("cluster", "Cluster")["Logging"];
    assert_eq!(*logging, json!({"ClusterLogging": {"EnabledTypes": []}}));
}
