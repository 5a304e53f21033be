//! Moves resources out of a stack and into one, and changes none of them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use aws_sdk_cloudformation::types::{
    Capability, ChangeAction, ChangeSetType, ChangeSource, EvaluationType, Parameter,
    ResourceAttribute, ResourceChange, ResourceChangeDetail, ResourceToImport, StackStatus,
};

use super::change_set::Template;
use super::retention::retaining;
use super::revision::{Revision, body};
use super::{ChangeSet, Stacks};
use crate::clients::aws::During;
use crate::clients::aws::stacks::{DeployedStack, is_busy};
use crate::engine::progress::Task;
use crate::failure::refusal;
use crate::live::resources;

/// A resource that exists, and is to become one of a stack's.
#[derive(Clone)]
pub struct Import {
    /// Its logical id.
    pub id: String,
    pub kind: String,
    /// The parts of its type's primary identifier.
    pub identifier: BTreeMap<String, String>,
}

impl Stacks {
    /// Takes `imports` into `stack`, whose template becomes that of `revision`.
    pub async fn import(
        &self,
        cluster: &str,
        stack: &DeployedStack,
        revision: &Revision,
        imports: &[&Import],
        task: &Task,
    ) -> Result<()> {
        let set = self.prepare_import(cluster, stack, revision, imports, task).await?;
        self.execute(set, task).await.map(drop)
    }

    /// The change set of such an import.
    pub async fn prepare_import(
        &self,
        cluster: &str,
        stack: &DeployedStack,
        revision: &Revision,
        imports: &[&Import],
        task: &Task,
    ) -> Result<ChangeSet> {
        let mut call = self.request(cluster, Some(stack), revision);
        for Import { id, kind, identifier } in imports {
            let import = ResourceToImport::builder().logical_resource_id(id).resource_type(kind);
            let identifier = identifier.clone().into_iter().collect();
            call =
                call.resources_to_import(import.set_resource_identifier(Some(identifier)).build());
        }
        let call = call.change_set_type(ChangeSetType::Import);
        let template = Template { cluster, body: body(&revision.template)?, tags: &revision.tags };
        let set = self.submit(&stack.name, Some(stack), call, template, task).await?;
        set.context("CloudFormation saw nothing to import")
    }

    /// Runs a change set unless it would touch a resource that exists.
    pub async fn execute_harmless(&self, set: Option<ChangeSet>, task: &Task) -> Result<()> {
        let Some(set) = set else { return Ok(()) };
        let Some(touched) = set.changes.iter().find(|it| !is_harmless(it)) else {
            return self.execute(set, task).await.map(drop);
        };
        let id = touched.logical_resource_id().unwrap_or_default().to_owned();
        self.discard(set).await?;
        Err(refusal(
            format!("updating the stack would also change {id}, so it was left as it is"),
            "bring the stack up to date with the tool that made it, and run this again",
        ))
    }

    /// Fails unless [`retain`](Self::retain) could be tried on `stack`. It only reads.
    pub async fn check_can_retain(&self, stack: &DeployedStack) -> Result<()> {
        let checked = async {
            let text = stack.template_text(&self.aws).await?;
            let is_due = retaining(&text)?.is_some();
            let held = resources::list(&self.aws, stack).await?;
            if let Some(id) = held.keys().find(|id| !text.contains(id.as_str())) {
                bail!("a macro makes its resource `{id}`");
            }
            let takes_updates = stack.status.as_str().ends_with("_COMPLETE")
                || (is_busy(&stack.status) && stack.status != StackStatus::DeleteInProgress);
            anyhow::ensure!(!is_due || takes_updates, "it is {}", stack.status);
            Ok(())
        };
        checked.await.map_err(|error: anyhow::Error| {
            refusal(
                format!(
                    "the stack {} cannot be made to retain its resources: {error:#}",
                    stack.name
                ),
                "give each of them `DeletionPolicy: Retain` yourself, and run this again",
            )
        })
    }

    /// Has a stack retain every resource, and says whether that took an update.
    pub async fn retain(&self, cluster: &str, id: &str, task: &Task) -> Result<bool> {
        let Some(stack) = self.settle(id, task).await? else { return Ok(false) };
        let Some(body) = retaining(&stack.template_text(&self.aws).await?)? else {
            return Ok(false);
        };
        // A hidden parameter reads as stars, and tags that are not sent stay.
        let as_it_is =
            |key| Parameter::builder().parameter_key(key).use_previous_value(true).build();
        let call = (self.aws.cloudformation.create_change_set())
            .description(format!("eksmith keeps the resources of the cluster {cluster}"))
            .change_set_type(ChangeSetType::Update)
            .set_parameters(Some(stack.parameters.keys().map(as_it_is).collect()))
            .capabilities(Capability::CapabilityNamedIam)
            .capabilities(Capability::CapabilityAutoExpand);
        let template = Template { cluster, body, tags: &stack.tags };
        let set = self.submit(&stack.name, Some(&stack), call, template, task).await?;
        self.execute_harmless(set, task).await.map(|()| true)
    }

    /// Deletes a stack, but only if CloudFormation shows that it retains every resource.
    pub async fn dissolve(&self, id: &str, task: &Task) -> Result<()> {
        let Some(stack) = self.settle(id, task).await? else { return Ok(()) };
        if retaining(&stack.template_text(&self.aws).await?)?.is_some() {
            bail!("the stack {} would still delete a resource, so it stays", stack.name);
        }
        if stack.termination_protection {
            let call = self.aws.cloudformation.update_termination_protection().stack_name(id);
            let reply = call.enable_termination_protection(false).send().await;
            reply.during("cloudformation:UpdateTerminationProtection")?;
        }
        self.delete(id, task).await
    }
}

/// Whether it changes no more than a policy, or a handle that stands for nothing.
fn is_harmless(change: &ResourceChange) -> bool {
    // CloudFormation lists whatever reads a changed resource, in case the value moves.
    let only_follows = |detail: &ResourceChangeDetail| {
        detail.evaluation() == Some(&EvaluationType::Dynamic)
            && detail.change_source() != Some(&ChangeSource::DirectModification)
    };
    let is_bookkeeping = |detail: &ResourceChangeDetail| {
        let attribute = detail.target().and_then(|target| target.attribute());
        !matches!(attribute, Some(ResourceAttribute::Properties | ResourceAttribute::Tags))
    };
    change.resource_type() == Some("AWS::CloudFormation::WaitConditionHandle")
        || (change.action() == Some(&ChangeAction::Modify)
            && change.details().iter().all(|it| is_bookkeeping(it) || only_follows(it)))
}
