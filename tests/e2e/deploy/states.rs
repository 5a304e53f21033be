//! Each state that a stack can be found in.

use serde_json::json;

use super::{Bed, changed, eventually};
use crate::support::Run;

const QUEUE: &str = "resources: {Queue: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: 1}}}";

impl Bed {
    /// Deploys only the stack with [`QUEUE`], which needs no cluster.
    fn deploy_queue(&self) -> std::process::Command {
        let mut deploy = self.deploy();
        deploy.args(["--only", "resources"]);
        deploy
    }

    fn fail_once(&self, action: &str) {
        let message = format!("no {action} today");
        self.sandbox.post(
            "/failures",
            json!({"action": action, "logicalId": "Queue", "message": message, "times": 1}),
        );
    }

    fn queue_status(&self) -> String {
        self.stack("resources")["StackStatus"].as_str().unwrap_or("absent").to_owned()
    }
}

#[test]
fn a_failed_creation_is_cleaned_up_with_its_cause_kept() {
    let bed = Bed::new(QUEUE);
    bed.fail_once("create");
    bed.deploy_queue().fails().says("Queue (AWS::SQS::Queue): no create today");
    assert_eq!(bed.queue_status(), "absent");

    bed.fail_once("create");
    bed.sandbox.post("/faults", json!({"deny": ["cloudformation:DeleteStack"]}));
    bed.deploy_queue().fails().says("no create today").says("need `cloudformation:DeleteStack`");
    assert_eq!(bed.queue_status(), "ROLLBACK_COMPLETE");
    bed.sandbox.post("/faults", json!({"deny": ["cloudformation:ExecuteChangeSet"]}));
    bed.deploy_queue()
        .fails()
        .says("no create today")
        .says("need `cloudformation:ExecuteChangeSet`");
    assert_eq!(bed.queue_status(), "REVIEW_IN_PROGRESS");

    bed.sandbox.post("/faults", json!({}));
    bed.deploy_queue().succeeds();
    assert_eq!(bed.queue_status(), "CREATE_COMPLETE");
}

#[test]
fn failed_updates_rollbacks_and_deletions_are_carried_on_from() {
    let bed = Bed::new(QUEUE);
    bed.deploy_queue().succeeds();
    bed.edit("DelaySeconds: 1", "DelaySeconds: 2");
    bed.fail_once("update");
    bed.deploy_queue().fails().says("no update today");
    assert_eq!(bed.queue_status(), "UPDATE_ROLLBACK_COMPLETE");

    bed.fail_once("update");
    bed.fail_once("rollback");
    bed.deploy_queue().fails().says("no update today");
    assert_eq!(bed.queue_status(), "UPDATE_ROLLBACK_FAILED");
    bed.deploy_queue().succeeds().says("resuming a rollback");
    assert_eq!(bed.queue_status(), "UPDATE_COMPLETE");

    bed.edit("DelaySeconds: 2", "DelaySecond: 2");
    bed.deploy_queue().fails().says("DelaySecond");
    bed.edit("DelaySecond: 2", "DelaySeconds: 2");

    bed.fail_once("delete");
    bed.aws("cloudformation/DeleteStack", json!({"StackName": "eksmith-demo-resources"}));
    eventually("the failure", || bed.queue_status() == "DELETE_FAILED");
    bed.deploy_queue().fails().says("--allow-delete resources");
    bed.deploy_queue().args(["--allow-delete", "resources"]).succeeds();
    assert_eq!(bed.queue_status(), "CREATE_COMPLETE");
}

#[test]
fn a_wait_ends_at_its_limit_or_at_ctrl_c_and_a_rerun_joins_it() {
    let bed = Bed::new(QUEUE);
    bed.sandbox.post("/timing", json!({"seconds": {"AWS::SQS::Queue": 3600}}));

    let log = bed.project.path("log");
    let mut deploy = bed.deploy_queue();
    deploy.stdout(std::process::Stdio::null()).stderr(std::fs::File::create(&log).unwrap());
    let mut deploy = deploy.spawn().unwrap();
    eventually("the creation", || bed.queue_status() == "CREATE_IN_PROGRESS");
    bed.project.command("sh").args(["-c", &format!("kill -INT {}", deploy.id())]).succeeds();
    assert_eq!(deploy.wait().unwrap().code(), Some(1));
    assert!(bed.project.read("log").contains("still running: resources (creating)"));

    bed.deploy_queue().args(["--timeout", "1s"]).fails().says("CREATE_IN_PROGRESS on Queue");
    let mut rerun = bed.deploy_queue();
    rerun.stdout(std::process::Stdio::null()).stderr(std::fs::File::create(&log).unwrap());
    let mut rerun = rerun.spawn().unwrap();
    eventually("the rerun's wait", || bed.project.read("log").contains("joining the stack"));
    bed.sandbox.post("/timing", json!({}));
    assert!(rerun.wait().unwrap().success(), "{}", bed.project.read("log"));
    assert_eq!(bed.writes(), [""; 0]);
    assert_eq!(bed.queue_status(), "CREATE_COMPLETE");
}

#[test]
fn a_failed_group_blocks_neither_its_neighbour_nor_the_next_deploy() {
    let bed = Bed::new(
        "nodeGroups: {good: {size: 1}, bad: {type: selfManaged, instanceTypes: [c6i.large], size: 1}}",
    );
    bed.sandbox.post("/shortages", json!({"instanceType": "c6i.large"}));
    let steps = changed(&bed.deploy().fails().says("sufficient"));
    for expected in ["nodes-bad failed", "nodes-good created", "wait/nodes-bad blocked"] {
        assert!(steps.contains(&expected.into()), "{steps:?}");
    }
    assert!(bed.stack("nodes-bad").is_null());
    assert_eq!(bed.nodes("good").len(), 1);

    bed.sandbox.request("DELETE", "/shortages", "");
    bed.deploy().succeeds();
    let instance = bed.instances("bad").pop_first().unwrap();
    bed.sandbox.post("/shortages", json!({"instanceType": "c6i.large", "quota": true}));
    let end = json!({"InstanceId": instance, "ShouldDecrementDesiredCapacity": false});
    bed.aws("autoscaling/TerminateInstanceInAutoScalingGroup", end);
    let activities = || bed.aws("autoscaling/DescribeScalingActivities", json!({})).to_string();
    eventually("the failed launch", || activities().contains("vCPU"));
    bed.deploy()
        .args(["--only", "wait/nodes-bad", "--timeout", "1s"])
        .fails()
        .says("Auto Scaling cannot launch")
        .says("vCPU");
}
