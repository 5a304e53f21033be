//! Pools and classes, against Karpenter's own CRDs and examples.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use eksmith::project::folder;
use eksmith_constructs::assembly::Action;
use serde_json::{Value as Json, json};

use crate::support::{Project, Run, Sandbox, repository};
use crate::{third_party, yaml_files};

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

/// What an example says that eksmith says in another way.
const SAID_OTHERWISE: [(&str, &str); 1] = [
    // Only an image's id or its SSM parameter can go with the `custom` family.
    ("custom-family-with-alias", "amiSelectorTerms"),
];

#[test]
fn the_real_crds_accept_every_pool_and_class() {
    let sandbox = Sandbox::start();
    let server = sandbox.example("minimal");
    server.eksmith(&["deploy", "--yes"]).succeeds();
    server.eksmith(&["kubeconfig"]).succeeds();
    for crd in third_party("karpenter-crds") {
        server.kubectl(&["create", "-f", crd.to_str().unwrap()]);
    }
    server.kubectl(&["wait", "crd", "--all", "--for=condition=Established"]);
    let submit = |objects: &[Json]| {
        // Not as a `List`, which kubectl would validate by itself.
        server.write("objects.json", objects.iter().map(Json::to_string).collect::<String>());
        let mut apply = server.command("kubectl");
        apply.args([
            "apply",
            "--server-side",
            "--dry-run=server",
            "--validate=strict",
            "-f",
            "objects.json",
        ]);
        apply
    };
    for (id, architecture) in
        [("ami-0000000000000a64d", "x86_64"), ("ami-0000000000000a64a", "arm64")]
    {
        sandbox.post("/images", json!({"id": id, "architecture": architecture}));
    }

    let mut all = Vec::new();
    for config in [own_configs(), yaml_files(&repository("examples"))].concat() {
        let project = sandbox.project(fs::read(&config).unwrap());
        let mut objects = pools_and_classes(&project);
        // A lock pins the images. The other settings name things that the sandbox does not have.
        if !objects.is_empty() && !config.ends_with("every-field.yaml") {
            project.eksmith(&["lock"]).succeeds();
            objects.extend(pools_and_classes(&project));
        }
        if !objects.is_empty() {
            submit(&objects).succeeds();
        }
        all.extend(objects);
    }
    println!("accepted {} pools and classes", all.len());

    // The same check must be able to fail, by a field's name and by a CEL rule.
    let class = all.iter().find(|object| object["kind"] == "EC2NodeClass").unwrap();
    for (field, complaint) in
        [("instanceProfil", "not declared in schema"), ("role", "exactly one of")]
    {
        let mut wrong = class.clone();
        wrong["spec"][field] = "nodes".into();
        submit(&[wrong]).fails().says(complaint);
    }
}

#[test]
fn every_setting_of_a_pool_is_tried_or_refused() {
    let schema = Project::empty().eksmith(&["schema"]).succeeds().json();
    let mut untried = BTreeSet::new();
    settings(&schema, &schema["properties"]["nodePools"], "", &mut untried);
    assert!(untried.contains("/launchTemplate/volume/iops"), "{untried:?}");
    for config in own_configs() {
        for pool in read(&config)[0]["nodePools"].as_object().unwrap().values() {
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
    assert_eq!(untried, BTreeSet::new());
}

#[test]
fn every_linux_example_can_be_said() {
    let synthesize = |config: &PathBuf| pools_and_classes(&Project::new(fs::read(config).unwrap()));
    let ours: Vec<_> = own_configs().iter().flat_map(synthesize).collect();
    let mut unsaid = Vec::new();
    for file in third_party("karpenter-examples") {
        let name = file.file_stem().unwrap().to_str().unwrap();
        for mut theirs in read(&file).into_iter().filter(|_| !name.starts_with("windows")) {
            let spec = theirs["spec"].as_object_mut().unwrap();
            // These name what belongs to one account.
            for own in ["role", "subnetSelectorTerms", "securityGroupSelectorTerms"] {
                spec.remove(own);
            }
            for (_, field) in SAID_OTHERWISE.iter().filter(|(example, _)| *example == name) {
                spec.remove(*field);
            }
            let is_twin = |object: &&Json| {
                let own_name = object["metadata"]["name"].as_str().unwrap();
                object["kind"] == theirs["kind"] && own_name.split("--").next() == Some(name)
            };
            if !ours.iter().filter(is_twin).any(|ours| says("spec", &ours["spec"], &theirs["spec"]))
            {
                unsaid.push(format!("{name}: {}", theirs["kind"]));
            }
        }
    }
    assert_eq!(unsaid, [""; 0]);
}

/// Whether `ours` says all that `theirs` does. Scripts and ids are the example's own.
fn says(field: &str, ours: &Json, theirs: &Json) -> bool {
    let text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match (field, theirs) {
        ("nodeClassRef" | "id", _) => !ours.is_null(),
        ("userData", Json::String(theirs)) => {
            let marks =
                ["text/x-shellscript", "strategy: Mount", "kube-api-qps", "enableSystemLogQuery"];
            ours.is_string()
                && marks.iter().all(|mark| !theirs.contains(mark) || text(ours).contains(mark))
        }
        // Any release will do for a pinned one.
        ("alias", Json::String(alias)) if !alias.ends_with("@latest") => {
            text(ours).split("@v").next() == alias.split("@v").next()
        }
        (_, Json::Object(fields)) => fields.iter().all(|(key, value)| says(key, &ours[key], value)),
        (_, Json::Array(items)) => ours.as_array().is_some_and(|ours| {
            ours.len() >= items.len()
                && items.iter().all(|item| ours.iter().any(|ours| says(field, ours, item)))
        }),
        _ => text(ours) == text(theirs),
    }
}

fn own_configs() -> Vec<PathBuf> {
    yaml_files(&repository("tests/conformance/pools"))
}

fn read(file: &Path) -> Vec<Json> {
    serde_saphyr::from_multiple(&fs::read_to_string(file).unwrap()).unwrap()
}

/// Auto Mode's own `NodeClass` is left out, as its CRD is not published.
fn pools_and_classes(project: &Project) -> Vec<Json> {
    project.eksmith(&["synth"]).succeeds();
    let steps = folder::read(&project.path("eksmith.out")).unwrap().steps.into_values();
    let objects = steps.flat_map(|step| match step.action {
        Action::Manifests(manifests) => manifests.objects,
        _ => Vec::new(),
    });
    objects
        .filter(|object| object["kind"] == "NodePool" || object["kind"] == "EC2NodeClass")
        .collect()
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
