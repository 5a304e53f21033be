//! The head of a plan, and `--fail-on cost`.

use std::fs;

use serde_json::json;

use super::{HEAD, PRICES, SYSTEM, priced};
use crate::support::{Finished, Project, Run, repository};

const GPUS: &str = "  gpu: {instanceTypes: [g6e.12xlarge], size: 40}\n";

/// A committed cluster, whose config has since gained `more`.
fn grown(more: &str) -> Project {
    let project = priced(SYSTEM);
    project.commit();
    project.write("eksmith.yaml", format!("{HEAD}{SYSTEM}{more}"));
    project
}

#[track_caller]
fn diff(project: &Project, args: &[&str], code: i32) -> Finished {
    project.eksmith(&["diff", "--base", "HEAD"]).args(args).exits(code)
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let places: Vec<_> = parts.iter().map(|it| text.find(it)).collect();
    assert!(places[0].is_some() && places.is_sorted(), "{places:?} of {parts:?} in:\n{text}");
}

#[test]
fn json_has_capacity_with_no_lock_and_cost_with_one() {
    let project = grown(&format!(
        "{GPUS}  trn: {{instanceTypes: [trn1.32xlarge], size: {{min: 0, max: 2}}}}"
    ));
    let plan = diff(&project, &["-o", "json"], 0).json();
    let capacity = json!({
        "nodes": {"before": 2, "after": 42, "largest": {"before": 2, "after": 44}},
        "accelerators": {"before": 0, "after": 160, "largest": {"before": 0, "after": 192}},
    });
    assert_eq!(plan["capacity"], capacity);
    // 73 + 32.85 + 3.65 + 2 × (70.08 + 8.16), and then 40 × (10.49264 × 730 + 8.16) more.
    assert_eq!([&plan["cost"]["before"], &plan["cost"]["after"]], [265.98, 306_977.47]);
    assert_eq!(plan["cost"]["currency"], "USD");
    diff(&project, &[], 0).says("Not counted: nodeGroups.trn: 0 to 2 trn1.32xlarge");

    fs::remove_file(project.path("eksmith.lock")).unwrap();
    project.eksmith(&["synth", "--out", "now"]).succeeds();
    project.write("eksmith.yaml", format!("{HEAD}{SYSTEM}"));
    let back = project.eksmith(&["diff", "--against", "now", "-o", "json"]).succeeds().json();
    assert_eq!((&back["capacity"]["nodes"]["before"], back.get("cost")), (&json!(42), None));
}

#[test]
fn both_sides_have_the_same_prices() {
    let project = grown(GPUS);
    project.commit();
    // The system's nodes cost twice as much now, and the lock has dropped the GPUs' price.
    let renewed =
        PRICES.replace("0.096", "0.192").replace("    onDemand/g6e.12xlarge: 10.49264\n", "");
    project.write("eksmith.lock", renewed);
    diff(&project, &["--fail-on", "cost=0"], 0).says("No changes.");
    project.edit("eksmith.yaml", GPUS, "");
    let cost = diff(&project, &["-o", "json"], 0).json()["cost"].take();
    assert_eq!([&cost["before"], &cost["after"]], [307_117.63, 406.14]);
}

#[test]
fn a_plan_leads_with_what_matters_and_folds_routine_iam() {
    let admin =
        "  odd: {instanceTypes: [m6i.large], role: {managedPolicies: [AdministratorAccess]}}\n";
    let project = grown(&format!("{GPUS}{admin}"));
    project.edit("eksmith.yaml", "system:", "core:");
    project.edit("eksmith.yaml", "1.36", "1.34");
    let head =
        ["cannot go back", "removes the group system", "Nodes", "Accelerators", "Monthly cost"];
    let comment = diff(&project, &["-o", "markdown"], 1).stdout;
    let rest = ["AdministratorAccess", "<details>", "# widens IAM: nodes-gpu/Role"];
    assert_in_order(&comment, &[&head[..], &rest].concat());
    assert!(!comment.split("<details>").next().unwrap().contains("nodes-gpu/Role"), "{comment}");
    let rest = ["AdministratorAccess", "+ add", "# widens IAM: nodes-gpu/Role"];
    assert_in_order(&diff(&project, &[], 1).stdout, &[&head[..], &rest].concat());
}

#[test]
fn fail_on_limits_the_rise() {
    let one_more = "  more: {instanceTypes: [m6i.large], size: {min: 1, max: 3}}";
    let pool = "karpenter: {version: 1.14.1}\nnodePools: {any: {}}";
    for (more, limit, code) in [
        // One node is 78.24, which is 29.4% of 265.98.
        (one_more, "cost=78.24", 0),
        (one_more, "remove,cost=78.23", 3),
        (one_more, "cost=30%", 0),
        (one_more, "cost=29%", 3),
        (one_more, "max-cost=235", 0),
        (one_more, "max-cost=234", 3),
        (pool, "cost=0", 0),
        (pool, "max-cost=1000000", 3),
        ("  unlocked: {instanceTypes: [c6i.large]}", "cost=1000000", 3),
        ("resources: {Database: {Type: 'AWS::RDS::DBInstance'}}", "cost=1000000", 3),
        ("resources: {Logs: {Type: 'AWS::S3::Bucket'}}", "cost=0", 0),
    ] {
        diff(&grown(more), &["--fail-on", limit], code);
    }
    for bad in ["cost", "cost=-1", "cost=NaN", "cost=$5"] {
        diff(&priced(SYSTEM), &["--fail-on", bad], 2).says("as in cost=500");
    }
}

#[test]
fn a_change_to_what_has_no_price_fails_unless_it_is_only_of_tags() {
    let project = grown(
        "resources: {Database: {Type: 'AWS::RDS::DBInstance', Properties: {DBInstanceClass: db.t3.micro}}}",
    );
    project.commit();
    project.edit("eksmith.yaml", "micro", "micro, Tags: [{Key: team, Value: ml}]");
    diff(&project, &["--fail-on", "cost=0"], 0);
    project.edit("eksmith.yaml", "db.t3.micro", "db.r6g.16xlarge");
    diff(&project, &["--fail-on", "cost=1000000"], 3)
        .says("Not counted: resources.Database: a change to AWS::RDS::DBInstance");
}

#[test]
fn the_readme_shows_the_real_comment() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let section = readme.split("\n## ").find(|it| it.starts_with("In a pull request")).unwrap();
    let lines = |start: &str| -> String {
        let own = section.lines().filter_map(|line| line.strip_prefix(start));
        own.map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line))).collect()
    };
    let comment = diff(&grown(&lines("+").replace("gpu:", " gpu:")), &["-o", "markdown"], 0).stdout;
    // These locks hold only prices.
    assert_eq!(comment.split("\nSome facts are not locked").next().unwrap(), lines(">"));
}

#[test]
fn the_guide_shows_what_happens() {
    let guide = fs::read_to_string(repository("docs/cost.md")).unwrap();
    let block = |language: &str| {
        guide.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    let project = Project::new(block("yaml"));
    project.write("eksmith.lock", PRICES);
    let shown = block("console").strip_prefix("$ eksmith cost\n").unwrap();
    assert_eq!(project.eksmith(&["cost"]).succeeds().stdout, shown);
}

#[test]
fn a_store_that_is_kept_is_no_saving() {
    let store = "storage: {lustre: {old: {size: 2400Gi, throughput: 125}}}";
    let project = grown(store);
    project.commit();
    project.edit("eksmith.yaml", "old:", "new:");
    let cost = diff(&project, &["-o", "json", "--fail-on", "cost=347"], 3).json()["cost"].take();
    let [before, after] = ["before", "after"].map(|side| cost[side].as_f64().unwrap());
    assert_eq!((after - before).round(), 348.0);
}

#[test]
fn a_warm_pool_that_grows_is_a_rise_with_no_price() {
    let project = grown(
        "  warm: {instanceTypes: [m6i.large], size: {min: 1, max: 9}, warmPool: {maxPrepared: 2}}",
    );
    project.commit();
    project.edit("eksmith.yaml", "maxPrepared: 2", "maxPrepared: 9");
    diff(&project, &["--fail-on", "cost=1"], 3).says("a warm pool of up to 8 stopped instances");
}
