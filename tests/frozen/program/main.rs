//! A program as a user wrote it. It must keep compiling, and keep making the same resources.

use eksmith::prelude::*;
use eksmith::testing::json;

/// A queue, and a service account that may read it.
#[derive(Debug)]
struct Inbox(&'static str);

impl Construct for Inbox {
    fn path(&self) -> eksmith::Path {
        eksmith::Path::root().key("inboxes").key(self.0)
    }

    fn build(&self, scope: &mut Scope<'_>) {
        let mut stack = scope.stack();
        let queue =
            stack.add("Queue", RawResource::new("AWS::SQS::Queue", json!({"DelaySeconds": 1})));
        scope.add_stack(stack);

        let (arn, url): (Text, Text) = (queue.attribute("Arn"), queue.reference());
        let reader = Role::new().statement(Statement::allow(["sqs:ReceiveMessage"]).on([arn]));
        scope.add(&ServiceAccount::new("apps", self.0).role(reader));
        scope.add(&Manifest::new(self.0).object(json!({
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": self.0, "namespace": "apps"},
            "data": {"url": url, "vpc": scope.cluster().vpc_id()},
        })));
    }
}

pub fn cluster() -> Cluster {
    let gpu = LaunchTemplate::new()
        .image(Image::bottlerocket())
        .efa(Efa::all_cards())
        .volume(Volume::gib(500));
    Cluster::new("program", "us-west-2", "1.36")
        .network(Network::new().nat(Nat::PerZone))
        .control_plane(
            ControlPlane::new().secrets_encryption(true).logs(Logs::new().types([LogType::Audit])),
        )
        .with(Access::admin("arn:aws:iam::111122223333:role/operators"))
        .with(
            NodeGroup::managed("system")
                .instance_type("m6i.large")
                .size(2..=4)
                .label("role", "system"),
        )
        .with(
            NodeGroup::self_managed("gpu")
                .instance_type("p4d.24xlarge")
                .size(2)
                .taint(Taint::no_schedule("nvidia.com/gpu"))
                .update(Update::new().strategy(UpdateStrategy::Manual))
                .launch_template(gpu),
        )
        .with(FargateProfile::new("jobs").selectors([FargateSelector::new("jobs")]))
        .with(Karpenter::new("1.14.1"))
        .with(
            NodePool::new("default")
                .capacity([Capacity::Spot, Capacity::OnDemand])
                .limit("cpu", 100),
        )
        .with(Addon::new("coredns").configuration(json!({"replicaCount": 3})))
        .with(
            Chart::new("web", "oci://registry.example.com/web")
                .version("1.2.3")
                .values(json!({"replicas": 2})),
        )
        .patches([Patch::new("nodes-system/Role")
            .merge(json!({"Properties": {"MaxSessionDuration": 7200}}))])
        .with(Inbox("orders"))
}

pub fn main() -> eksmith::Result<()> {
    cluster().run()
}

#[test]
fn its_own_test_still_passes() {
    use eksmith::testing;

    let made = testing::synthesize(cluster());
    made.resources("AWS::EKS::Nodegroup")
        .matching(json!({"InstanceTypes": ["m6i.large"]}))
        .assert_count(1);
    made.resources("AWS::EC2::LaunchTemplate").assert_all(json!({"LaunchTemplateData": {
        "UserData": testing::containing("cluster-name"),
        "MetadataOptions": testing::anything(),
        "KeyName": testing::absent(),
    }}));
    made.resources("AWS::IAM::Role").in_step("nodes-gpu").named("Role").assert_any();
    assert_eq!(made.objects("NodePool").one().name, "default");
    assert_eq!(made.charts().matching(testing::exactly(json!({"replicas": 2}))).all().len(), 1);
    assert!(made.to_string().contains("==> stacks/nodes-gpu.yaml <=="));
}
