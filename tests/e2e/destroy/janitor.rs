//! `eksmith janitor`.

use serde_json::{Value as Json, json};

use super::{bare, delete_control_plane, deploy, inventory, writes};
use crate::support::{Project, Run, Sandbox, example};

fn outcomes(report: &Json) -> Vec<String> {
    let clusters = report["clusters"].as_array().unwrap().iter();
    clusters.map(|it| format!("{} {}", it["name"], it["outcome"]).replace('"', "")).collect()
}

#[test]
fn it_lists_only_clusters_that_opted_in_by_age_status_and_tag() {
    let sandbox = Sandbox::start();
    deploy(&sandbox, &bare("stale", "ttl: 1s\ntags: {team: ml}"));
    deploy(&sandbox, &bare("headless", "ttl: 1s\ntags: {team: web}"));
    delete_control_plane(&sandbox, "headless");
    deploy(&sandbox, &bare("fresh", "ttl: 24h"));
    let project = deploy(&sandbox, &bare("forever", ""));
    sandbox.post("faults", json!({"pageSize": 1}));
    sandbox.request("DELETE", "requests", "");

    for (flags, expected) in [
        (&[][..], &["headless due", "stale due"][..]),
        (&["--older-than", "0s"], &["fresh due", "headless due", "stale due"]),
        (&["--older-than", "1h"], &[]),
        (&["--status", "absent,FAILED"], &["headless due"]),
        (&["--tag", "team=ml"], &["stale due"]),
        (&["--tag", "team", "--older-than", "0s"], &["headless due", "stale due"]),
        (&["--region", "eu-west-1"], &[]),
    ] {
        let report =
            project.eksmith(&["janitor", "--output", "json"]).args(flags).succeeds().json();
        assert_eq!(outcomes(&report), expected, "{flags:?}");
    }
    assert_eq!(writes(&sandbox), [json!(null); 0]);
}

#[test]
fn it_destroys_several_at_once_and_one_failure_does_not_stop_the_rest() {
    let sandbox = Sandbox::start();
    deploy(&sandbox, &bare("ci", ""));
    let before = inventory(&sandbox);
    deploy(&sandbox, &bare("ci-1", "ttl: 1s"));
    deploy(&sandbox, &format!("{}ttl: 1s\n", example("auto-mode")));
    sandbox.post("failures", json!({"action": "delete", "stack": "eksmith-ci-1-cluster"}));
    sandbox.request("DELETE", "requests", "");

    let nowhere = Project::empty().with_env(&sandbox.env);
    let report = nowhere.eksmith(&["janitor", "--yes", "--output", "json"]).fails().json();
    assert_eq!(outcomes(&report), ["ci-1 failed", "e2e destroyed"]);
    let steps = report["steps"].as_array().unwrap().iter();
    let clusters: Vec<_> = steps.map(|it| it["step"].as_str().unwrap().split('/').next()).collect();
    assert!(clusters.chunk_by(PartialEq::eq).count() > 2, "one by one: {clusters:?}");

    sandbox.request("DELETE", "failures", "");
    nowhere.eksmith(&["janitor", "--yes"]).succeeds().says("destroyed");
    sandbox.assert_calls_are_documented(&["destroy"]);
    assert_eq!(inventory(&sandbox), before);
}
