//! What is kept when it is removed is also kept when it is replaced.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::model::cfn::Entry;
use crate::render::{Body, Draft};

/// CloudFormation applies a `DeletionPolicy` only on removal, and would delete the old resource of
/// a replacement. So each that keeps data gets the matching `UpdateReplacePolicy`, unless it has one.
pub(super) fn extend_to_replacement(drafts: &mut BTreeMap<String, Draft>) {
    for draft in drafts.values_mut() {
        let Body::Stack(stack) = &mut draft.body else { continue };
        for (_, entry) in &mut stack.resources {
            let Entry::Data(resource) = entry else { continue };
            let policy = match resource.get("DeletionPolicy").and_then(Json::as_str) {
                Some("Retain" | "RetainExceptOnCreate") => "Retain",
                Some("Snapshot") => "Snapshot",
                _ => continue,
            };
            if resource["UpdateReplacePolicy"].is_null() {
                resource["UpdateReplacePolicy"] = policy.into();
            }
        }
    }
}
