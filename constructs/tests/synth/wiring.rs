use eksmith_constructs::assembly::{Action, Input, Output, Part, Substitution};
use eksmith_constructs::{
    Cluster, Construct, LaunchTemplate, NodeGroup, Path, RawResource, Role, Scope, SecurityGroupId,
    Statement, Trust,
};
use serde_json::{Value as Json, json};

use crate::support::{Made, cluster, synth};

fn output(step: &str, output: &str) -> Output {
    Output { step: step.to_owned(), output: output.to_owned() }
}

#[test]
fn a_value_in_a_manifest_is_listed_by_position_and_text_stays_text() {
    let made = synth(
        "nodeGroups: {web: {}}\nresources: {Bucket: {Type: AWS::S3::Bucket}}\nmanifests: {a: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, \
         data: {a/bucket: {eksmith.ref: resources.Bucket.Arn}, name: {eksmith.ref: cluster.name}, text: \"${resources.BucketArn}\"}}]}}",
    );
    let Action::Manifests(manifests) = made.action("manifests/a") else { panic!() };
    let parts = vec![Part::Output(output("resources", "BucketArn"))];
    assert_eq!(
        manifests.substitutions,
        [Substitution { pointer: "/0/data/a~1bucket".to_owned(), parts }]
    );
    assert_eq!(manifests.objects[0]["data"]["name"], "demo");
    assert_eq!(
        made.template("resources")["Outputs"]["BucketArn"]["Value"],
        json!({"Fn::GetAtt": ["Bucket", "Arn"]})
    );
    assert!(made.orders("resources", "manifests/a"));
}

/// A group with a security group of its own making.
#[derive(Debug)]
struct Guarded;

impl Construct for Guarded {
    fn path(&self) -> Path {
        "guarded".into()
    }

    fn build(&self, scope: &mut Scope<'_>) {
        let mut stack = scope.stack();
        let properties = json!({"GroupDescription": "guard", "VpcId": scope.cluster().vpc_id()});
        let guard: SecurityGroupId = stack
            .add("Guard", RawResource::new("AWS::EC2::SecurityGroup", properties))
            .attribute("GroupId");
        scope.add_stack(stack);
        scope.add(
            &NodeGroup::managed("web")
                .launch_template(LaunchTemplate::new().security_groups([guard])),
        );
    }
}

#[test]
fn a_value_in_another_stack_adds_the_output_the_parameter_and_the_edge() {
    let made = Made::from(Cluster::new("demo", "us-west-2", "1.36").with(Guarded).synth());
    let Action::Stack(nodes) = made.action("nodes-web") else { panic!() };
    assert_eq!(
        nodes.parameters["CustomGuardedGuardGroupId"],
        Input::Output(output("custom-guarded", "GuardGroupId"))
    );
    assert!(made.orders("network", "custom-guarded") && made.orders("custom-guarded", "nodes-web"));
    assert_eq!(made.assembly.steps["nodes-web"].path.as_str(), "guarded.nodeGroups.web");
    assert!(made.orders("wait/nodes-web", "addon-coredns"), "a nested group counts as any other");
}

#[test]
fn patches_reach_resources_and_objects_and_may_hold_values() {
    let made = synth(
        "autoMode: {}\nnodePools: {a: {}}\npatches:\n\
         - {target: cluster/ClusterRole, merge: {Properties: {Description: {eksmith.ref: network.vpcId}, Tags: null}}}\n\
         - {target: NodePool/a, jsonPatch: [{op: add, path: /spec/weight, value: 7}]}",
    );
    let role = made.properties("cluster", "ClusterRole");
    assert_eq!((&role["Description"], role.get("Tags")), (&json!({"Ref": "NetworkVpc"}), None));
    assert_eq!(made.object("pool-a", "NodePool")["spec"]["weight"], 7);
}

#[test]
fn what_cannot_be_linked_is_refused_with_a_fix() {
    let cases = [
        (
            "patches: [{target: cluster/Clustr, merge: {Metadata: {a: b}}}]",
            "bad-patch",
            "cluster/Cluster",
        ),
        ("patches: [{target: cluster/Cluster, merge: {Version: x}}]", "bad-patch", "Properties"),
        (
            "resources: {A: {Type: AWS::SNS::Topic, Properties: {DisplayName: {eksmith.ref: network.vpcid}}}}",
            "bad-reference",
            "network.vpcId",
        ),
        ("manifests: {a: {needs: [b]}, b: {needs: [a]}}", "dependency-cycle", "needs"),
        ("manifests: {issuer: {}, b: {needs: [isuer]}}", "unknown-need", "issuer"),
        ("manifests: {a: {files: [absent.yaml]}}", "unreadable-file", "path"),
    ];
    for (yaml, rule, fix) in cases {
        let found = cluster(yaml).synth().diagnostics;
        assert!(
            found
                .iter()
                .any(|found| found.is_error() && found.rule == rule && found.help.contains(fix)),
            "{yaml}: {found:#?}"
        );
    }
}

#[test]
fn the_order_of_constructs_changes_nothing_and_a_name_is_used_once() {
    let with = |names: [&str; 2]| {
        names
            .into_iter()
            .fold(Cluster::new("demo", "us-west-2", "1.36"), |cluster, name| {
                cluster.with(NodeGroup::managed(name))
            })
            .synth()
    };
    assert_eq!(with(["a", "b"]).assembly.unwrap(), with(["b", "a"]).assembly.unwrap());
    assert!(with(["a", "a"]).diagnostics.iter().any(|found| found.rule == "duplicate-name"));
}

#[test]
fn what_a_construct_does_wrong_is_reported() {
    #[derive(Debug)]
    struct Careless;
    impl Construct for Careless {
        fn path(&self) -> Path {
            "careless".into()
        }

        fn build(&self, scope: &mut Scope<'_>) {
            let mut stack = scope.stack();
            stack.add("my-queue", RawResource::new("AWS::SQS::Queue", json!({})));
            stack.add("Bucket", RawResource::new("AWS::S3::Bucket", "{}"));
            let role = Role::new().statement(Statement::allow(["s3:GetObject"]));
            scope.add_role(&mut stack, "Role", &role, Trust::service("ec2.amazonaws.com"));
            scope.add_stack(stack);
            scope.export("cluster.name", "another");
        }
    }
    let found = Cluster::new("demo", "us-west-2", "1.36").with(Careless).synth().diagnostics;
    let rules = Vec::from_iter(found.iter().map(|it| it.rule.as_str()));
    assert_eq!(rules, ["bad-stack", "bad-stack", "role-statement", "duplicate-name"], "{found:#?}");
}

#[test]
fn a_fargate_profile_can_be_waited_for() {
    let made = synth(
        "nodeGroups: {web: {}}\nfargateProfiles: {jobs: {selectors: [{namespace: jobs}]}}\n\
         charts: {a: {chart: 'oci://example.com/a', needs: [fargateProfiles.jobs]}}",
    );
    assert!(made.orders("fargate", "charts/a"));
}

#[test]
fn a_large_assembly_is_written_whole() {
    use eksmith_constructs::assembly::{Assembly, TemplateFormat};

    let groups: String = (0..40).map(|index| format!("  group{index}: {{}}\n")).collect();
    let assembly = synth(&format!("nodeGroups:\n{groups}")).assembly;
    assert_eq!(Assembly::from_files(&assembly.files(TemplateFormat::Yaml)), Ok(assembly));
}

#[test]
fn of_two_outputs_that_want_one_name_that_of_the_earlier_step_gets_it_in_a_large_cluster() {
    let manifest = |name: &str, keys: u32, value: &str| {
        let filler =
            (0..keys).map(|key| (format!("a{key}"), json!({"eksmith.ref": "cluster.name"})));
        let data = Json::from_iter(filler.chain([("z".to_owned(), json!({"eksmith.ref": value}))]));
        let metadata = json!({"name": name});
        json!({"objects": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}]})
    };
    // The earlier one takes far longer to link, so a second thread would overtake it.
    let manifests = json!({"a": manifest("a", 2000, "resources.Data.Arn"), "b": manifest("b", 0, "resources.DataArn")});
    let groups = Json::from_iter((0..40).map(|number| (format!("g{number}"), json!({}))));
    let made = synth(&format!(
        "resources: {{Data: {{Type: AWS::S3::Bucket}}, DataArn: {{Type: AWS::S3::Bucket}}}}\n\
         nodeGroups: {groups}\nmanifests: {manifests}"
    ));
    let outputs = made.template("resources")["Outputs"].as_object().unwrap();
    let values = Vec::from_iter(outputs.values().map(|output| &output["Value"]));
    assert_eq!(values, [&json!({"Fn::GetAtt": ["Data", "Arn"]}), &json!({"Ref": "DataArn"})]);
    assert_eq!(outputs.keys().next().unwrap(), "DataArn");
}

#[test]
fn a_provider_is_associated_after_the_fargate_profiles() {
    let made = synth(
        "fargateProfiles: {all: {selectors: [{namespace: '*'}]}}\n\
         identityProviders: {corp: {issuerUrl: 'https://id.example.com', clientId: kubernetes}}",
    );
    assert!(made.orders("fargate", "identity"));
}
