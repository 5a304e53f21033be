//! Changes that destroy data.

use serde_json::Value as Json;

use super::Consent;
use crate::diff::resolve::Resource;
use crate::diff::value::Value;
use crate::diff::{Change, Concern, Contents, Effect, ObjectKey, kinds};
use crate::model::assembly::STORE_LABEL;
use crate::model::assembly::{ChartSource, Release, StepRole};

/// `cargo xtask create-only` writes it, and its first lines state its source.
const STATEFUL: &str = include_str!("stateful.txt");

/// A queue that keeps messages no longer than this passes signals on, and stores nothing.
const FLEETING_SECONDS: u64 = 300;

/// The kinds of object that stand for a disk or a copy of one.
const VOLUMES: [(&str, &str); 4] = [
    ("", "PersistentVolume"),
    ("", "PersistentVolumeClaim"),
    ("snapshot.storage.k8s.io", "VolumeSnapshot"),
    ("snapshot.storage.k8s.io", "VolumeSnapshotContent"),
];

pub(in crate::diff) fn is_store(kind: &str, properties: &Value) -> bool {
    let retention = properties.get("MessageRetentionPeriod").as_number();
    STATEFUL.lines().any(|line| line == kind)
        && retention.is_none_or(|seconds| seconds > FLEETING_SECONDS)
}

/// Whether an object is only a way in to a store, whose data stays when it goes.
pub(in crate::diff) fn is_view(object: &Value) -> bool {
    !object.at("metadata.labels").get(STORE_LABEL).is_absent()
}

fn loss(change: &Change, what: String) -> Consent {
    Consent { concern: Concern::Irreversible, ..Consent::to(change, what) }
}

fn loss_of_contents(change: &Change, subject: &str) -> Consent {
    loss(change, format!("{} {subject} with what it holds", change.action.verb()))
}

/// An empty store in its place would hide the loss, and may stand in the way of a restore.
pub(super) fn of_lost_store(change: &Change) -> Consent {
    let Change { step, id, .. } = change;
    Consent::to(
        change,
        format!("makes an empty {step}/{id} in place of the one that was lost with its data"),
    )
}

pub(super) fn of_resource(
    change: &mut Change,
    before: &Resource,
    after: Option<&Resource>,
) -> Option<Consent> {
    let place = format!("{}/{}", change.step, change.id);
    if !change.action.is_destructive() {
        return shorter_retention(change, &place, before, after?);
    }
    // CloudFormation goes by the deployed template for a removal, and by the new one otherwise.
    let (on_removal, policy) = match after {
        None => (&Value::Absent, before.policies.get("DeletionPolicy")),
        Some(new) => (new.policies.get("DeletionPolicy"), new.policies.get("UpdateReplacePolicy")),
    };
    let is_store = is_store(before.kind, &before.properties);
    match policy.as_str().or(on_removal.as_str().filter(|policy| *policy == "Delete")) {
        Some("Retain" | "RetainExceptOnCreate") => {
            change.note(Concern::Info, format!("leaves the old {place} in the account"));
        }
        Some("Snapshot") => change.note(Concern::Info, format!("leaves a snapshot of {place}")),
        Some("Delete") if is_store => {
            let what = loss_of_contents(change, &place).what;
            change.note(Concern::Irreversible, format!("{what}, as its DeletionPolicy allows"));
        }
        _ => return is_store.then(|| loss_of_contents(change, &place)),
    }
    None
}

fn shorter_retention(
    change: &Change,
    place: &str,
    before: &Resource,
    after: &Resource,
) -> Option<Consent> {
    let [old, new] = [before, after].map(|it| it.properties.get("RetentionInDays").as_number());
    let days =
        new.filter(|new| before.kind == kinds::LOG_GROUP && old.is_none_or(|old| *new < old))?;
    let what = format!("deletes the logs in {place} that are over {days} days old");
    (after.policies.get("DeletionPolicy").as_str() != Some("Delete")).then(|| loss(change, what))
}

/// Whether deleting an object deletes data. `contents` is what the cluster says of it, if known.
pub fn holds_data(key: &ObjectKey, contents: Option<&Contents>) -> bool {
    match contents {
        Some(Contents::Stays) => false,
        Some(Contents::Ours | Contents::Others(_)) => true,
        None if key.is_container() => true,
        _ => VOLUMES.iter().any(|(group, kind)| key.is(group, kind)),
    }
}

pub(super) fn of_object(
    change: &Change,
    key: &ObjectKey,
    contents: Option<&Contents>,
    before: &Value,
    after: &Value,
) -> Option<Consent> {
    let drops_claims = |set: &Value, when: &str| {
        key.is("apps", "StatefulSet")
            && set.at("spec.persistentVolumeClaimRetentionPolicy").get(when).as_str()
                == Some("Delete")
    };
    let id = &change.id;
    if change.action != Effect::Remove {
        let [old, new] =
            [before, after].map(|set| set.at("spec.replicas").as_number().unwrap_or(1));
        let what = || format!("deletes the claims of the replicas that {id} loses");
        return (new < old && drops_claims(after, "whenScaled")).then(|| loss(change, what()));
    }
    if let Some(Contents::Others(others)) = contents {
        let what = format!("gives up {id}, but leaves it in the cluster for {others}");
        return Some(Consent::to(change, what));
    }
    (holds_data(key, contents) || drops_claims(before, "whenDeleted"))
        .then(|| loss_of_contents(change, id))
}

/// Only Helm can tell what a chart renders. Short of that, a folder's templates say what it may.
pub(super) fn of_unseen_release(change: &Change, release: &Release) -> Option<Consent> {
    let ChartSource::Folder { files, .. } = &release.source else { return None };
    let is_store = |kind: &&str| {
        matches!(*kind, "Namespace" | "CustomResourceDefinition")
            || VOLUMES.iter().any(|(_, volume)| volume == kind)
    };
    let templates = files.iter().filter(|(path, _)| path.contains("templates/"));
    let lines = templates.filter_map(|(_, text)| str::from_utf8(text).ok()).flat_map(str::lines);
    let kind = lines.filter_map(|line| line.strip_prefix("kind:")).map(str::trim).find(is_store)?;
    let what = format!("uninstalls {}, whose templates have a {kind}", change.step);
    change.action.is_destructive().then(|| loss(change, what).called(&change.step))
}

/// The stores of data that deleting the stack of `step` would destroy, though no `DeletionPolicy`
/// says that it may. The cluster's own logs and key go with it, so they are not among them.
pub fn stores(step: &str, role: &StepRole, template: &Json) -> Vec<Consent> {
    if *role == StepRole::ControlPlane {
        return Vec::new();
    }
    let at_stake = stores_in(template).filter(|(_, _, policy)| policy.is_none());
    let consent = |(id, kind, _)| {
        let change = Change::new(step, id, kind, Effect::Remove, Vec::new());
        loss(&change, format!("the {kind} {step}/{id}"))
    };
    at_stake.map(consent).collect()
}

/// The other stores that it would destroy, each with the reason why it needs no consent of its own.
pub fn stores_given_up(step: &str, role: &StepRole, template: &Json) -> Vec<String> {
    let given_up = stores_in(template).filter_map(|(id, kind, policy)| {
        let why = match (policy, role, kind) {
            (Some("Delete"), ..) => "as its DeletionPolicy allows",
            (None, StepRole::ControlPlane, "AWS::Logs::LogGroup") => {
                "with the control plane's logs"
            }
            (None, StepRole::ControlPlane, "AWS::KMS::Key") => {
                "which encrypts the cluster's secrets"
            }
            (None, StepRole::ControlPlane, _) => "which is in the control plane's stack",
            _ => return None,
        };
        Some(format!("the {kind} {step}/{id}, {why}"))
    });
    given_up.collect()
}

/// The logical id, type and `DeletionPolicy` of each store.
fn stores_in(template: &Json) -> impl Iterator<Item = (&str, &str, Option<&str>)> {
    template["Resources"].as_object().into_iter().flatten().filter_map(|(id, resource)| {
        let kind = resource["Type"].as_str()?;
        is_store(kind, &Value::literal(&resource["Properties"]))
            .then(|| (id.as_str(), kind, resource["DeletionPolicy"].as_str()))
    })
}

impl Consent {
    /// For a destroy that would delete an object of `step` that [`holds_data`].
    pub fn for_store(step: &str, key: &ObjectKey) -> Self {
        let change = Change::new(step, &key.id(), &key.kind, Effect::Remove, Vec::new());
        loss(&change, format!("the {key}, of {step}"))
    }
}
