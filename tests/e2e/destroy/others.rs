//! What is not the cluster's stays.

use eksmith_constructs::names::stack_name;
use serde_json::{Value as Json, json};

use super::leftovers::plant;
use super::{bare, deploy, destroy, inventory, until};
use crate::support::{ExistingVpc, Run, Sandbox};

fn create_stack(sandbox: &Sandbox, name: &str, template: &Json, tags: &[(&str, &str)]) {
    let tags: Vec<Json> =
        tags.iter().map(|(key, value)| json!({"Key": key, "Value": value})).collect();
    let request = json!({
        "StackName": name, "TemplateBody": template.to_string(),
        "Capabilities": ["CAPABILITY_IAM"], "Tags": tags,
    });
    sandbox.post("aws/cloudformation/CreateStack", request);
    until("the stack is made", || {
        let reply = sandbox.post("aws/cloudformation/DescribeStacks", json!({"StackName": name}));
        reply["Stacks"][0]["StackStatus"] == "CREATE_COMPLETE"
    });
}

#[test]
fn an_imported_vpc_and_a_neighbour_whose_name_starts_the_same_are_untouched() {
    let sandbox = Sandbox::start();
    let vpc = ExistingVpc::new(&sandbox);
    let tags = [json!({"Key": "kubernetes.io/cluster/prod", "Value": "owned"})];
    let group = json!({"VpcId": vpc.id, "GroupDescription": "imported", "Tags": tags});
    let imported = sandbox.plant("AWS::EC2::SecurityGroup", group);
    deploy(&sandbox, &bare("prod-eu", &vpc.config()));
    for kind in ["interface", "securityGroup", "instance", "volume"] {
        plant(&sandbox, "prod-eu", kind, "prod-eu");
    }
    let before = inventory(&sandbox);

    let groups = format!("controlPlane: {{securityGroups: [{imported}]}}");
    let prod = deploy(&sandbox, &bare("prod", &(vpc.config() + &groups)));
    for kind in ["interface", "securityGroup", "instance"] {
        plant(&sandbox, "prod", kind, "prod");
    }
    let neighbour = sandbox.post("aws/eks/DescribeCluster", json!({"name": "prod-eu"}));
    let role = &neighbour["cluster"]["roleArn"];
    let calls = json!([
        ["cloudformation", "get_template", {"StackName": "eksmith-prod-eu-cluster"}],
        ["cloudformation", "delete_stack", {"StackName": "eksmith-prod-eu-cluster"}],
        ["eks", "create_cluster", {"name": "prod", "roleArn": role, "resourcesVpcConfig": {}}],
    ]);
    assert_eq!(
        sandbox.denied(&prod.policy(&[]), &calls),
        ["cloudformation:GetTemplate", "cloudformation:DeleteStack", "iam:PassRole"]
    );
    assert_eq!(destroy(&sandbox, "prod")["kept"], json!([]));
    assert_eq!(inventory(&sandbox), before);
}

#[test]
fn another_tools_cluster_and_stack_of_the_same_name_are_untouched() {
    let sandbox = Sandbox::start();
    let vpc = ExistingVpc::new(&sandbox);
    let trust = json!({"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Principal": {"Service": "eks.amazonaws.com"}, "Action": "sts:AssumeRole"},
    ]});
    let template = json!({"Resources": {
        "Role": {"Type": "AWS::IAM::Role", "Properties": {
            "AssumeRolePolicyDocument": trust,
            "ManagedPolicyArns": ["arn:aws:iam::aws:policy/AmazonEKSClusterPolicy"],
        }},
        "Cluster": {"Type": "AWS::EKS::Cluster", "Properties": {
            "Name": "demo",
            "RoleArn": {"Fn::GetAtt": ["Role", "Arn"]},
            "ResourcesVpcConfig": {"SubnetIds": vpc.private_subnets},
        }},
    }});
    create_stack(&sandbox, "eksmith-demo-cluster", &template, &[]);
    for kind in ["interface", "securityGroup", "instance"] {
        plant(&sandbox, "demo", kind, "demo");
    }
    let before = inventory(&sandbox);

    let project = sandbox.project(bare("demo", ""));
    project.eksmith(&["destroy", "--yes"]).succeeds().says("nothing to destroy");
    assert_eq!(inventory(&sandbox), before);

    // The cluster may also have come after a deploy that got no further than the network.
    let network = json!({"Resources": {"Vpc": {
        "Type": "AWS::EC2::VPC", "Properties": {"CidrBlock": "10.0.0.0/16"},
    }}});
    let tags = [("eksmith:cluster", "demo"), ("eksmith:step", "network")];
    create_stack(&sandbox, "eksmith-demo-network", &network, &tags);
    let report = destroy(&sandbox, "demo");
    assert_eq!(report["kept"], json!(["the EKS cluster demo: no stack of eksmith's holds it"]));
    assert_eq!(inventory(&sandbox), before);
}

#[test]
fn a_vpc_stays_whole_until_the_last_cluster_has_left_it_and_a_guest_has_no_power_over_its_host() {
    let sandbox = Sandbox::start();
    let before = inventory(&sandbox);
    // Its stacks start as those of the groups of `prod` do, so only their tags tell them apart.
    deploy(&sandbox, &bare("prod-nodes", ""));
    let filter = json!({"Name": "tag-key", "Values": ["kubernetes.io/role/internal-elb"]});
    let subnets = sandbox.post("aws/ec2/DescribeSubnets", json!({"Filters": [filter]}));
    let text = |at: usize, key: &str| subnets["Subnets"][at][key].as_str().unwrap().to_owned();
    let private_subnets = [0, 1].map(|at| text(at, "SubnetId"));
    let vpc = ExistingVpc { id: text(0, "VpcId"), private_subnets };
    let door = "resources: {Door: {Type: AWS::EC2::SecurityGroup, \
                Properties: {GroupDescription: door, VpcId: {eksmith.ref: network.vpcId}}}}";
    let guest = sandbox.project(bare("prod", &(vpc.config() + door)));
    sandbox.least_privileged(&guest, &["deploy", "--yes"]).succeeds();
    sandbox.assert_nothing_was_denied();

    let host = sandbox.post("aws/eks/DescribeCluster", json!({"name": "prod-nodes"}));
    let network = &host["cluster"]["resourcesVpcConfig"];
    let stack = stack_name("prod-nodes", "egress");
    let subnet = &vpc.private_subnets[0];
    let calls = json!([
        ["cloudformation", "delete_stack", {"StackName": stack}],
        ["ec2", "delete_security_group", {"GroupId": network["clusterSecurityGroupId"]}],
        ["ec2", "delete_tags", {"Resources": [subnet], "Tags": [{"Key": "eksmith:cluster"}]}],
        ["eks", "delete_cluster", {"name": "prod-nodes"}],
    ]);
    assert_eq!(
        sandbox.denied(&guest.policy(&["deploy", "destroy", "adopt", "release"]), &calls),
        [
            "cloudformation:DeleteStack",
            "ec2:DeleteSecurityGroup",
            "ec2:DeleteTags",
            "eks:DeleteCluster"
        ]
    );

    let kept = ["egress", "network"].map(|step| {
        let stack = stack_name("prod-nodes", step);
        format!("the stack {stack}: the cluster prod is in its VPC")
    });
    assert_eq!(destroy(&sandbox, "prod-nodes")["kept"], json!(kept));
    assert_eq!(inventory(&sandbox)["eks:clusters"], json!(["us-west-2/prod"]));

    destroy(&sandbox, "prod");
    destroy(&sandbox, "prod-nodes");
    assert_eq!(inventory(&sandbox), before);
}
