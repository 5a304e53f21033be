//! What a group's nodes are told when they boot.

use eksmith_constructs::config;
use serde_json::Value as Json;

use super::Field;
use super::group::{Group, Taint};
use super::launch::Launch;
use super::settings::Settings;

pub fn convert(group: &Group<'_, '_>, family: &str, launch: &mut Launch) {
    let mut kubelet = group.get("kubeletExtraConfig").data();
    // These two name the format, and are no settings.
    kubelet =
        kubelet.into_entries().filter(|(key, _)| key != "apiVersion" && key != "kind").collect();
    kubelet.set("clusterDNS", group.get("clusterDNS").texts());
    launch.template.set_unless("maxPods", group.get("maxPodsPerNode").number(), 0);

    let command = group.get("overrideBootstrapCommand");
    let parsed = command.peek().and_then(|text| config::parse(text.as_bytes()).ok());
    match parsed
        .map(|node| node.to_json())
        .filter(|config| family == "al2023" && config["spec"].is_object())
    {
        Some(config) => node_config(&command, &config["spec"], &mut kubelet, launch),
        None => bootstrap_script(&command, launch),
    }
    launch.template.set("kubelet", kubelet);

    let bottlerocket = group.get("bottlerocket");
    if family == "bottlerocket" {
        let mut settings = bottlerocket.get("settings").data();
        settings
            .set("host-containers.admin.enabled", bottlerocket.get("enableAdminContainer").flag());
        launch.template.set("bottlerocket", settings);
    } else {
        bottlerocket.omit("the group does not run Bottlerocket");
    }
    launch.template.set("scripts", group.get("preBootstrapCommands").texts());
}

/// Elsewhere the command is a script, which is not carried over. The kubelet's flags in it are.
fn bootstrap_script(command: &Field<'_>, launch: &mut Launch) {
    let lines = command.peek().unwrap_or_default().lines();
    let words: Vec<&str> = lines
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(|line| line.split([' ', '\t', '\'', '"', '\\']))
        .filter(|word| !word.is_empty())
        .collect();
    let next = words.iter().skip(1).chain(&[""]);
    let flags =
        words.iter().zip(next).map(|(word, next)| word.split_once('=').unwrap_or((word, next)));
    let mut kept = Vec::new();
    for (flag, values) in flags {
        // What a variable holds is unknown, and the rest name the old group and its image.
        let is_own =
            |value: &&str| !value.contains('$') && !value.starts_with("eks.amazonaws.com/");
        let values = values.split(',').filter(is_own).map(|value| format!("{flag}={value}"));
        kept.extend(values.filter(|flag| kubelet_flag(flag, launch).is_some()));
    }
    let kept = if kept.is_empty() {
        String::new()
    } else {
        format!(", and takes over only {}", kept.join(" "))
    };
    command.omit(&format!(
        "eksmith writes the command that joins a node{kept}; put other labels and taints on the \
         group, other options in `kubelet`, and other commands in `scripts`"
    ));
}

/// On AL2023 the command is a nodeadm `NodeConfig`, most of which has settings of its own.
fn node_config(command: &Field<'_>, spec: &Json, kubelet: &mut Settings, launch: &mut Launch) {
    command.take();
    let lose =
        |what: &str| command.note(format!("`{what}` is left out: eksmith has no setting for it"));
    for (section, content) in spec.as_object().into_iter().flatten() {
        if section == "cluster" {
            command.note("`spec.cluster` is left out: eksmith fills it in for the new cluster");
            continue;
        }
        let Some(entries) = content.as_object() else {
            lose(&format!("spec.{section}"));
            continue;
        };
        for (key, value) in entries {
            match (section.as_str(), key.as_str(), value) {
                ("kubelet", "config", Json::Object(fields)) => {
                    fields.iter().for_each(|(key, value)| kubelet.merge(key, value));
                }
                ("kubelet", "flags", Json::Array(flags)) => {
                    for flag in flags {
                        let flag = flag.as_str().map_or_else(|| flag.to_string(), str::to_owned);
                        kubelet_flag(&flag, launch).unwrap_or_else(|| lose(&flag));
                    }
                }
                ("instance", "localStorage", Json::Object(storage))
                    if storage.len() == 1
                        && matches!(value["strategy"].as_str(), Some("RAID0" | "Mount")) =>
                {
                    launch
                        .template
                        .set("instanceStore", value["strategy"].as_str().map(str::to_lowercase));
                }
                _ => lose(&format!("spec.{section}.{key}")),
            }
        }
    }
}

fn kubelet_flag(flag: &str, launch: &mut Launch) -> Option<()> {
    let (name, value) = flag.split_once('=')?;
    match name {
        "--node-labels" => {
            let labels: Option<Vec<_>> =
                value.split(',').map(|label| label.split_once('=')).collect();
            labels?.into_iter().for_each(|(key, value)| launch.labels.insert(key, value));
        }
        "--register-with-taints" => {
            launch.taints.extend(value.split(',').map(Taint::parse).collect::<Option<Vec<_>>>()?);
        }
        "--max-pods" => launch.template.set("maxPods", value.parse::<u32>().ok()?),
        _ => return None,
    }
    Some(())
}
