//! Nothing goes that the user did not agree to.

use serde_json::json;

use super::Bed;
use crate::support::Run;

const KEY: &str = "resources:\n  Key: {Type: AWS::KMS::Key, Properties: {Description: one}}";

/// Runs its arguments in a terminal, in which its standard input is typed.
const IN_A_TERMINAL: &str =
    "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

#[test]
fn in_a_terminal_it_shows_the_plan_and_asks() {
    let bed = Bed::new(KEY);
    let answering = |answer: &str| {
        bed.project.write("answer", format!("{answer}\n"));
        let mut deploy = bed.project.command("python3");
        deploy.args(["-c", IN_A_TERMINAL, env!("CARGO_BIN_EXE_eksmith"), "deploy"]);
        deploy.args(["--only", "resources"]);
        deploy.stdin(std::fs::File::open(bed.project.path("answer")).unwrap());
        deploy
    };
    answering("n").fails().says("add Key").says("[y/N]").says("cancelled");
    assert_eq!(bed.writes(), [""; 0]);
    answering("y").succeeds();
    assert_eq!(bed.stack("resources")["StackStatus"], "CREATE_COMPLETE");
}

#[test]
fn a_replacement_that_only_the_change_set_shows_is_not_run() {
    let bed = Bed::new(KEY);
    bed.deploy().args(["--only", "resources"]).succeeds();
    bed.edit("Description: one", "Description: two");
    bed.sandbox.post("/settings", json!({"replaceOnUpdate": ["AWS::KMS::Key"]}));
    let refused = bed.deploy().args(["--only", "resources"]).fails();
    refused.says("did not foresee").says("--allow-delete resources/Key");
    assert_eq!([bed.count_writes("ExecuteChangeSet"), bed.count_writes("DeleteChangeSet")], [0, 1]);
}

#[test]
fn what_another_stack_uses_is_not_replaced() {
    let bed = Bed::new(
        "resources:
  Guard:
    Type: AWS::EC2::SecurityGroup
    Properties: {GroupDescription: one, VpcId: {eksmith.ref: network.vpcId}}
nodeGroups:
  a: {size: 1, launchTemplate: {securityGroups: [{eksmith.ref: resources.Guard.GroupId}]}}",
    );
    bed.deploy().succeeds();
    bed.edit("GroupDescription: one", "GroupDescription: two");
    bed.deploy().fails().says("replacement-in-use").says("in use by nodes-a");
    assert_eq!(bed.writes(), [""; 0]);
}
