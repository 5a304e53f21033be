//! What the inventory says of one step. This is a stored format: later releases must read it.

use std::collections::BTreeSet;

use anyhow::Result;
use eksmith_constructs::assembly::{Action, FORMAT, Step};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::clients::kube::object::Key;
use crate::clients::kube::release::ReleaseId;
use crate::json::{items, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub format: u32,
    pub name: String,
    /// The step, without its objects, values or files.
    pub step: Step,
    /// Every step that it needs, directly or not. The steps between may leave no record.
    pub after: BTreeSet<String>,
    /// False from before the first write until all is ready.
    pub done: bool,
    /// A chart's values, as synthesized.
    #[serde(default, skip_serializing_if = "Json::is_null")]
    pub values: Json,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<Held>,
    /// Objects that the step no longer lists, until they are pruned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leftovers: Vec<Held>,
    /// The releases that a chart had before it moved, until they are uninstalled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former: Vec<ReleaseId>,
}

/// An object that was applied, or is about to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub key: Key,
    /// As synthesized, but with digests for a Secret's values.
    pub object: Json,
    /// The digest of what the API server is known to have accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub applied: Option<String>,
}

impl Record {
    /// Reads a record of any format. The first does not state its step's role.
    pub fn from_stored(mut stored: Json) -> Result<Self> {
        if stored["format"] == 1 {
            let step = &stored["step"];
            let mut action = Action::deserialize(step)?;
            if let Action::Manifests(manifests) = &mut action {
                let held = items(&stored["objects"]).iter();
                manifests.objects = held.map(|held| held["object"].clone()).collect();
            }
            let (path, needs) =
                (Deserialize::deserialize(&step["path"])?, Option::deserialize(&step["needs"])?);
            let step =
                Step::from_format_1(text(&stored["name"]), path, needs.unwrap_or_default(), action);
            (stored["step"], stored["format"]) = (serde_json::to_value(step)?, FORMAT.into());
        }
        Ok(serde_json::from_value(stored)?)
    }

    /// The step's release, and those that it had before.
    pub fn releases(&self) -> Vec<ReleaseId> {
        let Action::Chart(release) = &self.step.action else { return Vec::new() };
        self.former.iter().cloned().chain([release.into()]).collect()
    }

    pub fn all_objects(&self) -> impl DoubleEndedIterator<Item = &Held> {
        self.objects.iter().chain(&self.leftovers)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_record_of_the_first_format_gains_its_role_and_loses_nothing() {
        let pool = json!({"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "web"}});
        let stored = json!({
            "format": 1, "name": "manifests/pool-web", "after": ["cluster", "network"], "done": true,
            "step": {"path": "nodePools.web", "needs": ["cluster"], "type": "manifests"},
            "objects": [{"key": Key::of(&pool), "object": pool, "applied": "digest"}],
        });
        let record = Record::from_stored(stored.clone()).unwrap();
        assert_eq!(record.step.role, eksmith_constructs::assembly::StepRole::Pool("web".into()));
        for place in ["/name", "/after", "/done", "/objects", "/step/path", "/step/needs"] {
            assert_eq!(json!(record).pointer(place), stored.pointer(place));
        }
    }
}
