//! The compatibility promises of `docs/compatibility.md`.
//!
//! Each folder here holds a config, its lock and its assembly as a release wrote them. They are
//! never edited or regenerated: a failure is a broken promise, and the code is what must change.

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code)]
#[path = "program/main.rs"]
mod program;

use std::fs;
use std::path::PathBuf;

use eksmith::project::{Disk, folder, lock_file};
use eksmith_constructs::assembly::{Action, Assembly, METADATA_KEY, StackRecord, TemplateFormat};
use eksmith_constructs::config;
use serde_json::{Value as Json, json};
use support::{Project, Run, repository};

fn folders() -> Vec<PathBuf> {
    let entries = fs::read_dir(repository("tests/frozen")).unwrap();
    let folders: Vec<_> =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(folders.len() >= 14, "a frozen folder is gone");
    folders
}

/// All that an assembly puts in AWS and Kubernetes, and the names that it is deployed under.
fn resources(assembly: &Assembly) -> Json {
    let made = assembly.steps.iter().filter_map(|(name, step)| {
        let made = match &step.action {
            Action::Stack(stack) => {
                json!({"name": stack.stack_name, "resources": stack.template["Resources"]})
            }
            Action::DirectApi(call) => call.resources.clone(),
            Action::Manifests(manifests) => json!(manifests.objects),
            Action::Chart(chart) => {
                json!([chart.release, chart.namespace, chart.source, chart.values])
            }
            _ => return None,
        };
        Some((name.clone(), made))
    });
    made.collect()
}

/// Asserts that `now` holds all that `stored` does, and with `exactly` nothing more.
#[track_caller]
fn assert_kept(stored: &Json, now: &Json, exactly: bool, place: &str) {
    match (stored, now) {
        (Json::Object(stored), Json::Object(map)) => {
            for (key, value) in stored {
                assert_kept(value, &now[key], exactly, &format!("{place}/{key}"));
            }
            let added = map.keys().find(|key| exactly && !stored.contains_key(*key));
            assert_eq!(added, None, "{place} has gained a key");
        }
        (Json::Array(stored), Json::Array(now)) if stored.len() == now.len() => {
            for (index, (stored, now)) in stored.iter().zip(now).enumerate() {
                assert_kept(stored, now, exactly, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(stored, now, "{place} has changed"),
    }
}

#[test]
fn the_same_config_and_lock_give_the_same_resources() {
    for frozen in folders().iter().filter(|frozen| !frozen.ends_with("program")) {
        let project = Project::empty();
        let (config, stored) = (frozen.join("eksmith.yaml"), frozen.join("eksmith.out"));
        project.eksmith(&["synth", "--locked", "--out", "now", "-f"]).arg(config).succeeds();
        let [then, now] = [&stored, &project.path("now")].map(|out| folder::read(out).unwrap());
        assert_kept(&resources(&then), &resources(&now), true, &frozen.display().to_string());
        // This also follows the wiring between stacks.
        let diff = ["diff", "--assembly", "now", "--fail-on", "change", "--against"];
        project.eksmith(&diff).arg(stored).succeeds();
    }
}

#[test]
fn the_program_gives_the_same_resources() {
    let frozen = repository("tests/frozen/program");
    let lock = lock_file::read(&frozen.join("eksmith.lock")).unwrap();
    let now = program::cluster().synth_with(&lock, &Disk(frozen.clone())).assembly.unwrap();
    let then = folder::read(&frozen.join("eksmith.out")).unwrap();
    assert_kept(&resources(&then), &resources(&now), true, "program");
}

#[test]
fn stored_assemblies_locks_and_stacks_are_read_without_loss() {
    let parse = |bytes: &[u8]| {
        let mut documents = config::documents(bytes).unwrap();
        documents
            .iter_mut()
            .filter_map(Json::as_object_mut)
            .for_each(|map| drop(map.remove("format")));
        json!(documents)
    };
    for frozen in folders() {
        let (out, lock) = (frozen.join("eksmith.out"), frozen.join("eksmith.lock"));
        let assembly = folder::read(&out).unwrap();
        let mut written = assembly.files(TemplateFormat::Yaml);
        written.extend(assembly.files(TemplateFormat::Json));
        for (path, stored) in folder::contents(&out).unwrap() {
            if stored != written[&path] {
                assert_kept(
                    &parse(&stored),
                    &parse(&written[&path]),
                    false,
                    &format!("{}/{path}", out.display()),
                );
            }
        }

        let written = lock_file::read(&lock).unwrap().to_yaml();
        assert_kept(
            &parse(&fs::read(&lock).unwrap()),
            &parse(written.as_bytes()),
            false,
            &lock.display().to_string(),
        );

        for (name, step) in &assembly.steps {
            let Action::Stack(stack) = &step.action else { continue };
            let stored = &stack.template["Metadata"][METADATA_KEY];
            let record: StackRecord = serde_json::from_value(stored.clone()).unwrap();
            assert_kept(stored, &json!(record), false, name);
        }
    }
}

#[cfg(feature = "deploy")]
#[test]
fn every_command_keeps_its_flags() {
    for line in include_str!("commands.txt").lines() {
        let (flags, command): (Vec<_>, Vec<_>) =
            line.split(' ').partition(|word| word.starts_with('-'));
        let help = Project::empty().eksmith(&command).arg("--help").succeeds().stdout;
        let declared = help.lines().map(str::trim_start).filter(|line| line.starts_with('-'));
        let declared: Vec<_> = declared.flat_map(|line| line.split([' ', ',']).take(3)).collect();
        for flag in flags {
            assert!(declared.contains(&flag), "{command:?} has lost {flag}");
        }
    }
}

#[test]
fn the_guide_shows_how_to_check_an_upgrade() {
    let guide = fs::read_to_string(repository("docs/compatibility.md")).unwrap();
    let script = guide.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let project = Project::empty();
    for name in ["eksmith.yaml", "eksmith.lock"] {
        project.write(name, fs::read(repository("tests/frozen/minimal").join(name)).unwrap());
    }
    let script = format!("eksmith() {{ '{}' \"$@\"; }}\n{script}", env!("CARGO_BIN_EXE_eksmith"));
    project.command("sh").args(["-ec", &script]).succeeds().says("No changes.");
}
