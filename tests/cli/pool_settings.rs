//! No setting of a pool is dropped in silence.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value as Json, json};

use crate::support::{Project, Run, repository, yaml_documents, yaml_files};

/// The settings that a node class has no place for, each with a value to try.
const REFUSED: [(&str, &str); 9] = [
    ("cpuCredits", "unlimited"),
    ("enclave", "true"),
    ("openReservations", "false"),
    ("enaExpress", "true"),
    ("enaQueues", "8"),
    ("keyName", "ops"),
    ("ssh", "{publicKey: ssh-ed25519 AAAA, cidrs: [10.0.0.0/8]}"),
    ("existing", "{id: lt-0123456789abcdef0, version: 1}"),
    (
        "capacityReservation.resourceGroupArn",
        "arn:aws:resource-groups:us-west-2:111122223333:group/a",
    ),
];

#[test]
fn every_setting_of_a_pool_is_tried_or_refused() {
    let schema = Project::empty().eksmith(&["schema"]).succeeds().json();
    let mut untried = BTreeSet::new();
    settings(&schema, &schema["properties"]["nodePools"], "", &mut untried);
    assert!(untried.contains("/launchTemplate/volume/iops"), "{untried:?}");
    for config in yaml_files(&repository("tests/pools")) {
        for pool in yaml_documents(&config)[0]["nodePools"].as_object().unwrap().values() {
            untried.retain(|setting| !sets(pool, setting));
        }
    }
    for (setting, value) in REFUSED {
        let nested =
            setting.rsplit('.').fold(value.to_owned(), |inner, key| format!("{{{key}: {inner}}}"));
        let base = fs::read_to_string(repository("examples/reference.yaml")).unwrap();
        let project = Project::new(format!("{base}  tried: {{launchTemplate: {nested}}}\n"));
        project.eksmith(&["check"]).fails().says("nodePools.tried.launchTemplate");
        untried.retain(|other| {
            !other.starts_with(&format!("/launchTemplate/{}", setting.replace('.', "/")))
        });
    }
    let renamed = pool_that_keeps_its_first_name();
    untried.retain(|setting| !sets(&renamed, setting));
    assert_eq!(untried, BTreeSet::new());
}

/// Checks that `renamedFrom` names the pool's objects, and gives the settings that it tried.
fn pool_that_keeps_its_first_name() -> Json {
    let settings = json!({"renamedFrom": "first"});
    let base = fs::read_to_string(repository("examples/reference.yaml")).unwrap();
    let [first, renamed] = ["first: {}".to_owned(), format!("second: {settings}")].map(|pool| {
        let project = Project::new(format!("{base}  {pool}\n"));
        project.eksmith(&["synth", "--out", "out"]).succeeds();
        project.read("out/manifests/pool-first.yaml")
    });
    assert!(renamed.contains("name: first"), "{renamed}");
    assert_eq!(renamed, first);
    settings
}

/// Collects the path of each key that `schema` names, passing through maps and lists.
fn settings(root: &Json, schema: &Json, path: &str, found: &mut BTreeSet<String>) {
    let Some(keywords) = schema.as_object() else { return };
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("$ref", Json::String(to)) => {
                settings(root, root.pointer(&to[1..]).unwrap(), path, found)
            }
            ("items" | "additionalProperties", _) => settings(root, value, path, found),
            ("anyOf" | "oneOf" | "allOf", Json::Array(choices)) => {
                choices.iter().for_each(|choice| settings(root, choice, path, found));
            }
            // A role's settings go to IAM, and a reference is not a setting.
            ("properties", Json::Object(keys)) if path != "/role" => {
                for (key, schema) in keys.iter().filter(|(key, _)| *key != "eksmith.ref") {
                    found.insert(format!("{path}/{key}"));
                    settings(root, schema, &format!("{path}/{key}"), found);
                }
            }
            _ => {}
        }
    }
}

fn sets(value: &Json, path: &str) -> bool {
    let Some(path) = path.strip_prefix('/') else { return !value.is_null() };
    let (key, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
    match &value[key] {
        Json::Array(items) if !rest.is_empty() => items.iter().any(|item| sets(item, rest)),
        inner => sets(inner, rest),
    }
}
