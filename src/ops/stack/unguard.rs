//! Changes what the deletion of one of a cluster's stacks takes with it.

use anyhow::Result;
use serde_json::Value as Json;

use super::Stacks;
use super::revision::Revision;
use crate::clients::aws::stacks::is_spent;
use crate::engine::progress::Task;

impl Stacks {
    /// Takes the deletion policies off what a stack holds, so that deleting it deletes all of that.
    pub async fn unguard(&self, id: &str, task: &Task) -> Result<()> {
        let unguard = |resource: &mut Json| {
            if let Some(policy) = resource.get_mut("DeletionPolicy").filter(|it| **it != "Snapshot")
            {
                *policy = "Delete".into();
            }
        };
        self.edit_each_resource(id, unguard, task).await
    }

    /// Has a stack retain its resources of the type `kind`.
    pub async fn guard(&self, id: &str, kind: &str, task: &Task) -> Result<()> {
        let guard = |resource: &mut Json| {
            if resource["Type"] == kind {
                resource["DeletionPolicy"] = "Retain".into();
            }
        };
        self.edit_each_resource(id, guard, task).await
    }

    async fn edit_each_resource(
        &self,
        id: &str,
        edit: impl Fn(&mut Json),
        task: &Task,
    ) -> Result<()> {
        let Some(stack) = self.settle(id, task).await? else { return Ok(()) };
        if is_spent(&stack.status) {
            return Ok(());
        }
        let mut template = stack.template(&self.aws).await?;
        let resources =
            template["Resources"].as_object_mut().into_iter().flat_map(|it| it.values_mut());
        resources.for_each(edit);
        let (parameters, tags) = (stack.parameters.clone(), stack.tags.clone());
        let revision = Revision { template, parameters, tags, ..Revision::default() };
        let cluster = stack.cluster().unwrap_or_default();
        if let Some(set) = self.prepare(cluster, &stack.name, Some(&stack), &revision, task).await?
        {
            self.execute(set, task).await?;
        }
        Ok(())
    }
}
