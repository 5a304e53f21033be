//! A destroy that is hindered or cut short.

use std::process::Stdio;

use serde_json::json;

use super::leftovers::plant;
use super::{bare, deploy, destroy, inventory, until, writes};
use crate::support::{Project, Run, Sandbox};

/// Set it to kill a destroy at each of its writes, and not only at a sample.
const EVERY_WRITE: &str = "EKSMITH_TEST_EVERY_WRITE";

/// A cluster with both kinds of group, a key and each kind of leftover.
fn littered(sandbox: &Sandbox) -> Project {
    let more = "controlPlane: {secretsEncryption: true}\n\
        nodeGroups: {a: {size: 1}, b: {type: selfManaged, size: 1}}";
    sandbox.post("faults", json!({}));
    let project = deploy(sandbox, &bare("demo", more));
    for kind in ["interface", "securityGroup", "instance"] {
        plant(sandbox, "demo", kind, "demo");
    }
    project
}

#[test]
fn it_finishes_through_throttling_errors_and_lost_replies() {
    let sandbox = Sandbox::start();
    let before = inventory(&sandbox);
    let project = littered(&sandbox);
    let faults =
        json!({"seed": 1, "throttle": 0.3, "serverError": 0.05, "drop": 0.05, "loseReply": 0.4});
    sandbox.post("faults", faults);
    sandbox.request("DELETE", "requests", "");
    // Three writes in five fail here, so the usual 20 attempts would now and then run out.
    project.eksmith(&["destroy", "--yes"]).env("AWS_MAX_ATTEMPTS", "40").succeeds();
    assert_eq!(inventory(&sandbox), before);
    assert!(writes(&sandbox).iter().any(|write| write["fault"] == "replyLost"));
}

#[test]
fn a_rerun_finishes_what_a_kill_cut_short() {
    let sandbox = Sandbox::start();
    let before = inventory(&sandbox);
    littered(&sandbox);
    sandbox.post("faults", json!({}));
    destroy(&sandbox, "demo");
    let count = sandbox.get("faults")["writes"].as_u64().unwrap();

    let mut kills: Vec<(u64, bool)> =
        (1..=count).flat_map(|at| [(at, false), (at, true)]).collect();
    if std::env::var_os(EVERY_WRITE).is_none() {
        kills = fastrand::Rng::with_seed(6).choose_multiple(kills, 3);
    }
    for (at, applied) in kills {
        let project = littered(&sandbox);
        sandbox.post("faults", json!({"hangAtWrite": at, "applyHungWrite": applied}));
        let mut command = project.eksmith(&["destroy", "--yes"]);
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        until("the write hangs", || {
            assert_eq!(run.try_wait().unwrap(), None, "it ended before write {at} of {count}");
            sandbox.get("faults")["hanging"] == true
        });
        run.kill().unwrap();
        run.wait().unwrap();

        sandbox.post("faults", json!({}));
        destroy(&sandbox, "demo");
        assert_eq!(inventory(&sandbox), before, "write {at} of {count}, applied: {applied}");
        eprintln!("survived a kill at write {at} of {count}, applied: {applied}");
    }
}

#[test]
fn a_failed_deletion_is_retried_and_then_blocks_only_what_must_outlive_it() {
    let sandbox = Sandbox::start();
    let before = inventory(&sandbox);
    let project = littered(&sandbox);
    let fail = |stack: &str, times: Option<u32>| {
        let failure = json!({
            "action": "delete", "stack": stack, "type": "AWS::IAM::Role",
            "message": "A policy forbids it.", "times": times,
        });
        sandbox.post("failures", failure);
    };
    fail("*-nodes-a", Some(1));
    fail("*-nodes-b", None);
    let run = project.eksmith(&["destroy", "--yes"]).fails().says("nodes-a: trying again");
    run.says("nodes-b failed").says("A policy forbids it.");
    let stacks = inventory(&sandbox)["cloudformation:stacks"].to_string();
    assert!(!stacks.contains("nodes-a") && stacks.contains("demo-cluster"), "{stacks}");

    sandbox.request("DELETE", "failures", "");
    destroy(&sandbox, "demo");
    assert_eq!(inventory(&sandbox), before);
}

#[test]
fn what_an_interrupted_deploy_began_is_removed() {
    let sandbox = Sandbox::start();
    let before = inventory(&sandbox);
    let project = sandbox.project(bare("demo", ""));
    // The first write leaves an empty stack with no tags; the second, one that is being made.
    for at in [1, 2] {
        sandbox.post("timing", json!({"seconds": {"AWS::EC2::VPC:create": 2}}));
        sandbox.post("faults", json!({"hangAtWrite": at}));
        let mut command = project.eksmith(&["deploy", "--yes"]);
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        until("the write hangs", || sandbox.get("faults")["hanging"] == true);
        run.kill().unwrap();
        run.wait().unwrap();
        assert_ne!(inventory(&sandbox), before);

        sandbox.post("faults", json!({}));
        destroy(&sandbox, "demo");
        assert_eq!(inventory(&sandbox), before, "write {at}");
    }
}

#[test]
fn a_denied_deletion_names_its_action() {
    let sandbox = Sandbox::start();
    let project = deploy(&sandbox, &bare("demo", ""));
    plant(&sandbox, "demo", "instance", "demo");
    sandbox.post("faults", json!({"deny": ["ec2:TerminateInstances"]}));
    project.eksmith(&["destroy", "--yes"]).fails().says("need `ec2:TerminateInstances`");
}
