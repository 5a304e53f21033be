//! What a comparison reports.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::impact::{Capacity, Cost, Uncounted};
use crate::base::{Diagnostic, Path};

/// Everything that deploying one assembly over another would do.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The changes, in the order of their steps' names.
    pub changes: Vec<Change>,
    /// The stores that stay, though they have left the config, by step.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", serialize_with = "notes")]
    pub kept: BTreeMap<String, Note>,
    /// Why AWS would not carry them out. While there is one, nothing may be deployed.
    pub refusals: Vec<Diagnostic>,
    /// What the account has room for now, but not at the cluster's largest size.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Diagnostic>,
    /// Nodes and accelerators, once the change is [weighed](crate::usage::weigh).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<Capacity>,
    /// The cost, if it was weighed with prices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// What that cost leaves out.
    #[serde(skip)]
    pub uncounted: Vec<Uncounted>,
}

fn notes<S: Serializer>(
    by_step: &BTreeMap<String, Note>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(by_step.values())
}

impl Diff {
    /// Whether the two assemblies mean the same.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.refusals.is_empty()
    }

    /// The changes that one step makes.
    pub fn of_step<'a>(&'a self, step: &'a str) -> impl Iterator<Item = &'a Change> {
        let first = self.changes.partition_point(|change| change.step.as_str() < step);
        self.changes[first..].iter().take_while(move |change| change.step == step)
    }
}

/// What happens to one resource, Kubernetes object or Helm release.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Change {
    /// The step that makes the change.
    pub step: String,
    /// A logical id, an object's `Kind/name` or `Kind/namespace/name`, or a release's name.
    pub id: String,
    /// A CloudFormation type, a Kubernetes kind, or `Helm::Release`.
    #[serde(rename = "type")]
    pub kind: String,
    /// What happens to it.
    pub action: Effect,
    /// Whether running nodes are replaced by new ones.
    pub rolls_nodes: bool,
    /// The values that differ.
    pub properties: Vec<Property>,
    /// What this means for the cluster, in words.
    pub notes: Vec<Note>,
    /// What `--allow-delete` must name, if anything.
    #[serde(rename = "allowDelete", serialize_with = "serialize_ids")]
    pub consents: Vec<Consent>,
}

impl Change {
    pub(super) fn new(
        step: &str,
        id: &str,
        kind: &str,
        action: Effect,
        properties: Vec<Property>,
    ) -> Self {
        Self {
            step: step.to_owned(),
            id: id.to_owned(),
            kind: kind.to_owned(),
            action,
            rolls_nodes: false,
            properties,
            notes: Vec::new(),
            consents: Vec::new(),
        }
    }

    pub(super) fn note(&mut self, concern: Concern, text: impl Into<String>) {
        self.notes.push(Note { concern, text: text.into(), is_routine: false });
    }

    pub(super) fn note_access(&mut self, text: String, is_routine: bool) {
        self.notes.push(Note { concern: Concern::Access, text, is_routine });
    }

    /// Whether a value differs at, inside or around `path`, whose keys are joined by dots.
    pub(super) fn touches(&self, path: &str) -> bool {
        self.properties.iter().any(|property| property.overlaps(path.split('.')))
    }
}

/// What happens to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    /// It is created.
    Add,
    /// It is changed in place.
    Update,
    /// Only the deploy can tell whether it is changed in place or replaced.
    MayReplace,
    /// Another is created, and it is deleted.
    Replace,
    /// It is deleted.
    Remove,
}

impl Effect {
    /// Whether the resource that exists now may be gone afterwards.
    pub fn is_destructive(self) -> bool {
        self > Self::Update
    }

    pub(super) fn verb(self) -> &'static str {
        match self {
            Self::Add => "adds",
            Self::Update => "updates",
            Self::MayReplace => "may replace",
            Self::Replace => "replaces",
            Self::Remove => "removes",
        }
    }
}

/// One value that differs. Secrets are masked, and user data is decoded.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Property {
    /// Its place, such as `LaunchTemplateData.ImageId`.
    pub path: String,
    /// What it was, or null. A deploy-time value reads `${step/LogicalId.Attribute}`.
    pub before: Json,
    /// What it becomes, or null.
    pub after: Json,
    /// What this value alone does to the resource.
    pub action: Effect,
    /// The keys along the path, with `*` for each list.
    #[serde(skip)]
    pub(super) keys: Vec<String>,
}

impl Property {
    /// Whether this lies at, inside or around the place that `keys` lead to.
    pub(super) fn overlaps<'a>(&self, keys: impl Iterator<Item = &'a str>) -> bool {
        self.keys.iter().zip(keys).all(|(own, other)| own == other || other == "*")
    }
}

/// A consequence that a reviewer should know of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// What kind of consequence it is.
    pub concern: Concern,
    /// A phrase such as "rolls the 2 nodes of gpu".
    pub text: String,
    /// Whether it is only what every new group or control plane needs.
    #[serde(skip)]
    pub is_routine: bool,
}

/// The kinds of consequence, gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Concern {
    /// Something that holds workloads or data is deleted.
    Deletion,
    /// No later deploy can take it back.
    Irreversible,
    /// Running nodes are replaced.
    Roll,
    /// Someone may do more, or reach more, than before.
    Access,
    /// Worth knowing, but no danger.
    Info,
}

/// Something that `--allow-delete` must name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Consent {
    /// The short name to give, which the plan prints.
    pub id: String,
    /// What is agreed to, such as "replaces the group system".
    pub what: String,
    /// The other names that are accepted.
    pub(super) aliases: Vec<String>,
    pub(super) path: Path,
    pub(super) concern: Concern,
}

/// Null, or the ids as one value of `--allow-delete`.
fn serialize_ids<S: Serializer>(consents: &[Consent], to: S) -> Result<S::Ok, S::Error> {
    let ids: Vec<_> = consents.iter().map(|consent| consent.id.as_str()).collect();
    if ids.is_empty() { to.serialize_none() } else { to.serialize_str(&ids.join(",")) }
}
