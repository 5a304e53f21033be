//! Applies the user's patches, before values are linked, so that a patch can hold them too.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::base::{Diagnostic, Path, nearest};
use crate::model::assembly::Action;
use crate::model::value::Expr;
use crate::render::{Body, Draft};
use crate::spec::{Patch, RESOURCE_KEYS};

/// A resource or an object, and the names that a patch can know it by.
struct Target<'a> {
    names: Vec<String>,
    is_resource: bool,
    data: &'a mut Json,
}

pub(super) fn apply(
    patches: &[Patch],
    drafts: &mut BTreeMap<String, Draft>,
    problems: &mut Vec<Diagnostic>,
) {
    if patches.is_empty() {
        return;
    }
    let mut targets: Vec<Target<'_>> = drafts.values_mut().flat_map(targets).collect();
    for (index, patch) in patches.iter().enumerate() {
        let path = Path::from("patches").index(index);
        let mut refuse = |key: &str, cause: String, fix: String| {
            problems.push(Diagnostic::error("bad-patch", path.join(key), cause, fix));
        };
        if patch.merge.is_empty() && patch.json_patch.is_empty() {
            refuse(
                "",
                "this patch changes nothing".to_owned(),
                "give it `merge` or `jsonPatch`".to_owned(),
            );
        }
        let mut matched = false;
        for target in targets.iter_mut().filter(|target| target.names.contains(&patch.target)) {
            matched = true;
            if let Err((key, cause, fix)) = change(patch, target) {
                refuse(key, cause, fix.to_owned());
            }
        }
        if !matched {
            let known = targets.iter().flat_map(|target| &target.names).map(String::as_str);
            let fix = nearest(&patch.target, known).map_or_else(
                || "write `STACK/LogicalId`, `Kind/name` or `Kind/namespace/name`".to_owned(),
                |meant| format!("did you mean `{meant}`?"),
            );
            refuse("target", format!("`{}` matches nothing", patch.target), fix);
        }
    }
}

fn targets(draft: &mut Draft) -> Vec<Target<'_>> {
    match &mut draft.body {
        Body::Stack(stack) => stack
            .resources
            .iter_mut()
            .map(|(id, entry)| Target {
                names: vec![format!("{}/{id}", draft.name)],
                is_resource: true,
                data: entry.data(),
            })
            .collect(),
        Body::Other(Action::Manifests(manifests)) => manifests
            .objects
            .iter_mut()
            .map(|data| {
                let text =
                    |pointer| data.pointer(pointer).and_then(Json::as_str).unwrap_or_default();
                let (kind, namespace, name) =
                    (text("/kind"), text("/metadata/namespace"), text("/metadata/name"));
                let names = vec![format!("{kind}/{name}"), format!("{kind}/{namespace}/{name}")];
                Target { names, is_resource: false, data }
            })
            .collect(),
        Body::Other(_) => Vec::new(),
    }
}

/// Fails with the key at fault, the cause and the fix.
fn change(
    patch: &Patch,
    target: &mut Target<'_>,
) -> Result<(), (&'static str, String, &'static str)> {
    let mut patched = target.data.clone();
    if !patch.merge.is_empty() {
        merge(&mut patched, &patch.merge.0);
    }
    let operations = json_patch::Patch::deserialize(json!(patch.json_patch))
        .map_err(|error| ("jsonPatch", error.to_string(), "write a list of `{op, path, value}`"))?;
    json_patch::patch(&mut patched, &operations).map_err(|error| {
        ("jsonPatch", error.to_string(), "compare the path with the synthesized file")
    })?;

    let Some(keys) = patched.as_object() else {
        return Err((
            "",
            "this patch leaves something that is not a map".to_owned(),
            "patch its fields instead",
        ));
    };
    if let Some(stray) =
        keys.keys().find(|key| target.is_resource && !RESOURCE_KEYS.contains(&key.as_str()))
    {
        return Err((
            "",
            format!("a resource has no attribute `{stray}`"),
            "put it under `Properties`",
        ));
    }
    *target.data = patched;
    Ok(())
}

/// RFC 7386, except that a deploy-time value or an intrinsic is a scalar, though written as a map.
fn merge(data: &mut Json, patch: &Json) {
    let is_scalar = |data: &Json| {
        Expr::in_data(data).is_some()
            || data
                .as_object()
                .is_none_or(|map| map.keys().any(|key| key == "Ref" || key.starts_with("Fn::")))
    };
    if is_scalar(patch) {
        *data = patch.clone();
        return;
    }
    if is_scalar(data) {
        *data = json!({});
    }
    let (Json::Object(data), Json::Object(patch)) = (data, patch) else { return };
    for (key, value) in patch {
        if value.is_null() {
            data.shift_remove(key);
        } else {
            merge(data.entry(key).or_insert(Json::Null), value);
        }
    }
}
