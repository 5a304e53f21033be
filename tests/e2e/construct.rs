//! A user's own construct, from its program to running pods.

use std::fs;
use std::process::Command;

use serde_json::Value as Json;

use crate::support::{Run, Sandbox, repository};

/// Builds an example with the features of this test run, so that nothing else is built anew.
fn example_program(name: &str) -> String {
    let mut build = Command::new(env!("CARGO"));
    build
        .args(["build", "--workspace", "--message-format=json", "--example", name])
        .current_dir(repository(""));
    let messages = build.succeeds().stdout;
    let mut messages = messages.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    messages.find_map(|message| message["executable"].as_str().map(str::to_owned)).unwrap()
}

#[test]
fn its_chart_is_given_the_endpoint_and_the_role_and_its_manifest_follows() {
    let program = example_program("construct");
    let sandbox = Sandbox::start();
    let before = sandbox.get("/inventory");
    let project = sandbox.project("");
    fs::remove_file(project.path("eksmith.yaml")).unwrap();
    for file in ["chart/Chart.yaml", "chart/templates/deployment.yaml"] {
        project.write(file, fs::read(repository("examples/construct").join(file)).unwrap());
    }
    let eksmith =
        |args: &[&str]| project.eksmith(&[args, &["--app", &program]].concat()).succeeds();
    eksmith(&["deploy", "--yes"]);
    eksmith(&["kubeconfig"]);

    let get = |kind| -> Json {
        serde_json::from_str(&project.kubectl(&[
            "get",
            kind,
            "thumbnails",
            "-n",
            "thumbnails",
            "-o",
            "json",
        ]))
        .unwrap()
    };
    let deployment = get("deployment");
    let env = &deployment["spec"]["template"]["spec"]["containers"][0]["env"];
    assert_eq!(deployment["status"]["readyReplicas"], 1);
    assert_eq!(env[0]["value"], eksmith(&["status", "--output", "json"]).json()["endpoint"]);
    assert!(
        env[2]["value"]
            .as_str()
            .unwrap()
            .starts_with("arn:aws:iam::111122223333:role/eksmith-workers-"),
        "{env}"
    );
    assert_eq!(get("poddisruptionbudget")["spec"]["maxUnavailable"], 1);

    eksmith(&["destroy", "--yes"]);
    assert_eq!(sandbox.get("/inventory"), before);
}
