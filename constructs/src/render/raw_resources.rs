//! The `resources` stack: the config's raw resources.

use super::Scope;
use crate::model::Need;
use crate::model::assembly::StepRole;
use crate::model::cfn::Entry;

/// Adds the stack that holds the cluster's raw `resources`.
pub(crate) fn build_raw_resources(scope: &mut Scope<'_>) {
    let mut stack = scope.stack_named(StepRole::Resources, "resources", "its own resources");
    for (id, resource) in &scope.cluster.resources {
        let kind = resource.0["Type"].as_str().unwrap_or_default();
        if kind.starts_with("AWS::EKS::") {
            stack.needs.push(Need::Kubernetes);
        }
        let mut entry = serde_json::json!({"Type": resource.0["Type"]});
        for (key, value) in resource.0.as_object().into_iter().flatten() {
            entry[key] = value.clone();
        }
        stack.resources.push((id.clone(), Entry::Data(entry)));
    }
    scope.add_stack(stack);
}
