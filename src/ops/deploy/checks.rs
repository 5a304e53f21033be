//! What a deploy refuses before it changes anything, besides what the diff does.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use aws_sdk_cloudformation::types::StackStatus;
use eksmith_constructs::Diagnostic;
use eksmith_constructs::assembly::{Action, CLUSTER_STEP, Stack, Step, StepRole};
use eksmith_constructs::diff::{Change, Effect};
use eksmith_constructs::version::minor;
use futures::{StreamExt, TryStreamExt, stream};

use super::deployed::as_stack;
use super::plan::Plan;
use crate::failure::refusal;
use crate::live::READERS;
use crate::ops::direct;
use crate::ops::stack::revision::{Revision, body, mentions};

impl Plan<'_> {
    pub(super) fn check_selection(&self) -> Result<()> {
        let deployed = &self.deployed.assembly;
        let known: BTreeSet<_> =
            self.wanted.steps.keys().chain(deployed.steps.keys()).map(String::as_str).collect();
        if let Some(unknown) = self.request.only.iter().find(|name| !known.contains(name.as_str()))
        {
            let fix = format!("name one of: {}", Vec::from_iter(known).join(", "));
            return Err(refusal(format!("there is no step {unknown}"), fix));
        }
        let leaves_a_trace = |step: &Step| {
            matches!(
                step.action,
                Action::Stack(_) | Action::DirectApi(_) | Action::Chart(_) | Action::Manifests(_)
            )
        };
        let upgrades = self.wanted.steps.iter().any(|(name, step)| {
            step.role == StepRole::ControlPlane && !self.request.includes(name)
        }) && minor(&deployed.cluster.version) < minor(&self.wanted.cluster.version);
        for (name, step) in self.selected() {
            let is_absent = |need: &&String| {
                !self.request.includes(need)
                    && !deployed.steps.contains_key(*need)
                    && self.wanted.steps.get(*need).is_some_and(leaves_a_trace)
            };
            if let Some(need) = step.needs.iter().find(is_absent) {
                let fix = format!("add `--only {need}`, or deploy everything");
                return Err(refusal(format!("{name} needs {need}, which is not deployed"), fix));
            }
            if upgrades && as_stack(step).is_some_and(|stack| stack.group.is_some()) {
                let cause = format!("{name} would be upgraded before the control plane");
                return Err(refusal(
                    cause,
                    format!("add `--only {CLUSTER_STEP}`, or deploy everything"),
                ));
            }
        }
        for (user, from) in self.uses().filter(|(user, _)| !self.request.includes(user)) {
            if self.request.includes(&from.step) && !self.wanted.steps.contains_key(&from.step) {
                let cause = format!("{} cannot be removed while {user} uses {from}", from.step);
                return Err(refusal(cause, format!("add `--only {user}`, or deploy everything")));
            }
        }
        Ok(())
    }

    pub(super) async fn check_what_is_sent(&self) -> Result<()> {
        let deployed =
            self.deployed.assembly.steps.iter().filter(|(name, _)| self.request.includes(name));
        if self
            .selected()
            .chain(deployed)
            .any(|(_, step)| matches!(&step.action, Action::Chart(it) if !it.external))
        {
            crate::clients::kube::check_helm().await?;
        }
        for (name, step) in self.selected() {
            let checked = match &step.action {
                Action::DirectApi(call) => direct::validate(call),
                Action::Stack(stack) => self.check_size(name, stack),
                _ => Ok(()),
            };
            checked.with_context(|| format!("cannot deploy {name}"))?;
        }
        Ok(())
    }

    /// The template is sent with a stand-in for the creator's entry, and with what is still in use.
    fn check_size(&self, name: &str, stack: &Stack) -> Result<()> {
        let mut sent = Revision { template: stack.template.clone(), ..Revision::default() };
        self.deployed.creator.iter().for_each(|creator| creator.hide_entry(&mut sent.template));
        body(&sent.template)?;
        let Some(held) = self.deployed.stacks.get(name) else { return Ok(()) };
        body(&sent.keeping(&held.revision).template).map(drop).map_err(|error| {
            refusal(
                format!("with the old resources that other steps still use, {error}"),
                "remove what uses the old ones in one deploy, and add the new ones in the next",
            )
        })
    }

    /// Finds a stack or a cluster of the same name now, and not twenty minutes in.
    pub(super) async fn check_names_are_free(&self) -> Result<()> {
        let session = self.session;
        let new = self.selected().filter(|(name, _)| !self.deployed.stacks.contains_key(*name));
        let checks = new.filter_map(|(_, step)| {
            Some(session.stacks.own(&session.cluster, &as_stack(step)?.stack_name))
        });
        stream::iter(checks).buffer_unordered(READERS).try_for_each(async |_| Ok(())).await?;

        self.deployed.check_name_is_free()
    }

    /// CloudFormation does not make again what was deleted behind its back.
    pub(super) fn check_control_plane_is_there(&self) -> Result<()> {
        if self.deployed.has_lost_its_control_plane {
            bail!(refusal(
                format!("the control plane {} was deleted outside eksmith", self.session.cluster),
                "run `eksmith destroy` to remove what is left of the cluster, and then deploy",
            ));
        }
        Ok(())
    }

    /// A removal can wait for its users to move on. A replacement deletes in the same update.
    pub(super) fn replaced_in_use(&self) -> Vec<Diagnostic> {
        let replaced = self.diff.changes.iter().filter(|change| change.action == Effect::Replace);
        let refusals = replaced.filter_map(|change| {
            let outputs = &self.deployed.stacks.get(&change.step)?.revision.template["Outputs"];
            let Change { step, id, .. } = change;
            let uses = self.uses().filter(|(_, from)| {
                from.step == *step && mentions(&outputs[&from.output]).contains(&id.as_str())
            });
            let users: BTreeSet<_> = uses.map(|(user, _)| user.as_str()).collect();
            let users = Some(Vec::from_iter(users).join(", ")).filter(|list| !list.is_empty())?;
            Some(Diagnostic::error(
                "replacement-in-use",
                self.wanted.steps.get(step)?.path.clone(),
                format!("this replaces {step}/{id}, which is in use by {users}"),
                "remove what uses it in one deploy and add that back in the next, \
                 or add the new one under another name",
            ))
        });
        refusals.collect()
    }

    /// Such a stack can only be deleted, but it may hold what is still in use.
    pub(super) fn half_deleted(&self) -> Vec<Diagnostic> {
        let refusals = self.selected().filter_map(|(name, step)| {
            let stack = &self.deployed.stacks.get(name)?.stack;
            (stack.status == StackStatus::DeleteFailed && !self.request.allow_delete.contains(name))
                .then(|| {
                    Diagnostic::error(
                        "needs-consent",
                        step.path.clone(),
                        format!(
                            "the stack {} is DELETE_FAILED, so it must be deleted and made again",
                            stack.name
                        ),
                        format!("if that is meant, add `--allow-delete {name}`"),
                    )
                })
        });
        refusals.collect()
    }
}
