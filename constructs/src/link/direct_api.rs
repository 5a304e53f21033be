//! Moves the resources that go through the EKS API out of their stacks.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::Outputs;
use crate::model::Need;
use crate::model::assembly::{Action, Attribute, DirectApi};
use crate::model::value::Expr;
use crate::render::{Body, Draft};
use crate::spec::Cluster;

/// What `api/cluster` has before the name of the stack that it was split from.
pub(super) const PREFIX: &str = "api/";

pub(super) fn split_off(
    cluster: &Cluster,
    drafts: &mut BTreeMap<String, Draft>,
    outputs: &mut Outputs,
) {
    let Some(direct) = cluster.control_plane.direct_api.on() else { return };
    // CloudFormation cannot see a cluster on another endpoint, so its parts must go the same way.
    let moves = |resource: &Json| match resource["Type"].as_str() {
        Some("AWS::EKS::Cluster") => true,
        Some("AWS::EKS::AccessEntry" | "AWS::EKS::Addon") => direct.endpoint.is_some(),
        _ => false,
    };

    let mut calls = Vec::new();
    drafts.retain(|name, draft| {
        let Body::Stack(stack) = &mut draft.body else { return true };
        let moved = stack.resources.extract_if(.., |(_, entry)| moves(entry.data()));
        let mut moved = serde_json::Map::from_iter(moved.map(|(id, it)| (id, it.into_data())));
        if moved.is_empty() {
            return true;
        }
        let step = format!("{PREFIX}{name}");
        for (id, resource) in &mut moved {
            outputs.relocate(name, id, &step);
            forget_order(resource, |_| true);
        }
        for (_, entry) in &mut stack.resources {
            forget_order(entry.data(), |id| moved.contains_key(id));
        }
        for (output, value) in &stack.published {
            if let Expr::Attribute { resource, attribute, .. } = value.clone()
                && moved.contains_key(&resource)
            {
                outputs.publish(&step, Attribute { resource, attribute }, *output);
            }
        }
        let action =
            Action::DirectApi(DirectApi { resources: Json::Object(moved), ..DirectApi::default() });
        let needs = draft.needs.iter().cloned().chain([Need::Step(name.clone())]).collect();
        calls.push(Draft {
            name: step,
            lineage: draft.lineage.clone(),
            role: draft.role.clone(),
            finishes: Some(name.clone()),
            provides: draft.provides.clone(),
            needs,
            body: Body::Other(action),
        });
        !stack.resources.is_empty()
    });
    drafts.extend(calls.into_iter().map(|draft| (draft.name.clone(), draft)));
}

fn forget_order(resource: &mut Json, is_elsewhere: impl Fn(&str) -> bool) {
    let Some(resource) = resource.as_object_mut() else { return };
    if let Some(Json::Array(earlier)) = resource.get_mut("DependsOn") {
        earlier.retain(|id| !id.as_str().is_some_and(&is_elsewhere));
        if earlier.is_empty() {
            resource.shift_remove("DependsOn");
        }
    }
}
