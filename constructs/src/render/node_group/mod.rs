//! A group's stack, and the steps that see its nodes in.

mod autoscaler;
mod managed;
mod plain;
mod self_managed;
mod stack;
mod template;

use super::{Construct, Scope};
use crate::base::Path;
use crate::model::value::Export;
use crate::resolve::GroupPlan;
use crate::spec::Family;
use crate::spec::NodeGroup;
pub(crate) use managed::{takes_label, takes_taint};
pub use plain::PlainSetting;

impl NodeGroup {
    fn export(&self, scope: &mut Scope<'_>, key: &str, value: impl Into<Export>) {
        // The config knows a renamed group by its new name.
        let name = scope.path().last_key().unwrap_or_default();
        scope.offer(["nodeGroups", &name, key].join("."), value.into());
    }

    pub(crate) fn stack_step(&self) -> String {
        format!("nodes-{}", self.name)
    }

    /// The step after which its nodes can be counted on.
    pub(crate) fn last_step(&self) -> String {
        if self.waits() { format!("wait/{}", self.stack_step()) } else { self.stack_step() }
    }
}

impl Construct for NodeGroup {
    fn path(&self) -> Path {
        Path::from("nodeGroups").key(&self.name)
    }

    fn build(&self, scope: &mut Scope<'_>) {
        let first_name = scope.first_name(self.renamed_from.as_deref());
        let renamed = first_name.map(|name| Self { name, ..self.clone() });
        let mut plan = GroupPlan::new(renamed.as_ref().unwrap_or(self), &mut scope.context());
        let template = &mut plan.group.launch_template;
        if template.family() == Family::Al2023 && template.existing.is_none() {
            template.scripts.splice(..0, scope.node_scripts(&self.name, template.efa.is_on()));
        }
        stack::build(&plan, scope);
        scope.plan.groups.push(scope.place(plan));
    }
}
