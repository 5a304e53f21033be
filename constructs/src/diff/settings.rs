//! Changes that belong to no resource: stack tags, and how eksmith treats the cluster.

use std::collections::BTreeMap;

use super::value::Value;
use super::{Change, Comparison, Concern};
use crate::model::assembly::{HeaderValue, Identity, StepRole};

impl<'a> Comparison<'a> {
    /// CloudFormation passes a stack's tags on to its resources, so new tags update each stack.
    pub(super) fn compare_stack_tags(&self, step: &str) -> Option<Change> {
        let (_, stack) = self.before.stack(step).zip(self.after.stack(step))?;
        let [old, new] = [self.before, self.after]
            .map(|side| Value::map([("Tags", texts(&side.assembly.cluster.tags))]));
        self.compare_documents(step, &stack.stack_name, "AWS::CloudFormation::Stack", &old, &new)
    }

    pub(super) fn compare_settings(&self, step: &str) -> Option<Change> {
        let is_in_both = self.before.stack(step).and(self.after.stack(step)).is_some();
        if !is_in_both || self.role(step) != Some(&StepRole::ControlPlane) {
            return None;
        }
        let (before, after) = (&self.before.assembly.cluster, &self.after.assembly.cluster);
        let (old, new) = (settings(before), settings(after));
        let mut change =
            self.compare_documents(step, &after.name, "eksmith::Settings", &old, &new)?;
        if after.ttl_seconds.is_some_and(|new| before.ttl_seconds.is_none_or(|old| new < old)) {
            change.note(Concern::Deletion, "lets the janitor destroy the cluster sooner");
        }
        if let (Some(role), None) = (&before.deploy_role, &after.deploy_role) {
            change.note(
                Concern::Access,
                format!("leaves {role} on its stacks, as CloudFormation cannot take it away"),
            );
        }
        self.weigh_settings(&mut change);
        Some(change)
    }
}

fn settings(cluster: &Identity) -> Value<'_> {
    let direct_api = cluster.direct_api.as_ref().map_or(Value::Absent, |api| {
        Value::map([
            ("endpoint", api.endpoint.as_ref().map_or(Value::Absent, Value::text)),
            ("signingName", api.signing_name.as_ref().map_or(Value::Absent, Value::text)),
            ("headers", Value::map(api.headers.iter().map(|(name, it)| (&**name, header(it))))),
        ])
    });
    Value::map([
        ("ttlSeconds", cluster.ttl_seconds.map_or(Value::Absent, |ttl| Value::Scalar(ttl.into()))),
        ("deletionProtection", Value::Scalar(cluster.deletion_protection.into())),
        ("deployRole", cluster.deploy_role.as_ref().map_or(Value::Absent, Value::text)),
        ("directApi", direct_api),
    ])
}

fn header(value: &HeaderValue) -> Value<'_> {
    match value {
        HeaderValue::Text(text) => Value::text(text),
        HeaderValue::Secret { secret } => Value::Unknown(secret.to_string()),
    }
}

fn texts(map: &BTreeMap<String, String>) -> Value<'_> {
    Value::map(map.iter().map(|(key, text)| (key.as_str(), Value::text(text))))
}
