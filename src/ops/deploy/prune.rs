//! Removes what the assembly no longer holds, each thing before those that it needed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use eksmith_constructs::assembly::{Action, DirectApi, Output, Step, StepRole};
use serde_json::Value as Json;

use super::deployed::{Inside, as_stack, is_inside};
use super::plan::Plan;
use super::run::{Run, conclude};
use crate::clients::aws::stacks::is_spent;
use crate::engine::graph::Graph;
use crate::engine::progress::{Progress, Task};
use crate::engine::timings::Outcome;
use crate::failure::refusal;
use crate::ops::direct::Calls;
use crate::ops::nodes::Nodes;

/// One step of the backward walk.
#[derive(Clone, Copy)]
enum Removal<'a> {
    /// Of a deployed step, or of the part of it that is no longer wanted.
    Of(&'a str),
    /// The drain of the self-managed group in a step that goes.
    Drain(&'a str),
}

impl<'a> Removal<'a> {
    fn step(self) -> &'a str {
        let (Self::Of(step) | Self::Drain(step)) = self;
        step
    }
}

impl Plan<'_> {
    /// The selected steps that are gone from the assembly, or hold something that is.
    pub(super) fn leftovers(&self) -> BTreeSet<String> {
        let deployed = &self.deployed;
        let inside = match &deployed.inside {
            Inside::Read(steps) => steps.to_prune(),
            _ => Default::default(),
        };
        let has_leftovers = |name: &String, old: &Step| match self
            .wanted
            .steps
            .get(name)
            .map(|step| &step.action)
        {
            _ if is_inside(old) || self.diff.kept.contains_key(name) => false,
            Some(Action::Stack(new)) => deployed.stacks.get(name).is_some_and(|held| {
                let mut template = new.template.clone();
                deployed.creator.iter().for_each(|creator| creator.hide_entry(&mut template));
                held.revision.has_more_than(&template)
            }),
            Some(Action::DirectApi(call)) => deployed
                .direct
                .iter()
                .any(|found| found.step == *name && !found.is_listed(call, &deployed.outputs)),
            _ => true,
        };
        let outside = deployed.assembly.steps.iter().filter(|(name, old)| has_leftovers(name, old));
        let all = outside.map(|(name, _)| name.clone()).chain(inside.into_keys());
        all.filter(|name| self.request.includes(name)).collect()
    }

    /// The deployed steps in the order that they were made, with a drain where each wait for a
    /// self-managed group was: after its access is granted, and before what runs on it.
    fn removals(&self) -> BTreeMap<String, (Removal<'_>, Vec<String>)> {
        let steps = &self.deployed.assembly.steps;
        let label = |name: &String| match self.wanted.steps.contains_key(name) {
            true => format!("prune/{name}"),
            false => name.clone(),
        };
        let drain = |name: &String| format!("drain/{name}");
        let mut removals = BTreeMap::new();
        for (name, step) in steps {
            let drains = step.needs.iter().filter(|_| is_inside(step)).map(drain);
            let needs = step.needs.iter().map(label).chain(drains).collect();
            removals.insert(label(name), (Removal::Of(name), needs));
            if self.is_drained(name) {
                let lets_it_in = |it: &Step| it.role == step.role || it.role == StepRole::Access;
                let needs = steps.iter().filter(|(_, it)| lets_it_in(it)).map(|it| label(it.0));
                removals.insert(drain(name), (Removal::Drain(name), needs.collect()));
            }
        }
        removals
    }

    /// Whether a step is a self-managed group that goes. EKS drains a managed one itself.
    fn is_drained(&self, name: &str) -> bool {
        let group =
            self.deployed.assembly.steps.get(name).and_then(|step| as_stack(step)?.group.as_ref());
        group.is_some_and(|group| !group.managed) && !self.wanted.steps.contains_key(name)
    }
}

impl Run<'_> {
    pub async fn prune(&self, progress: &Progress) -> Result<()> {
        let mut leftovers = self.plan.leftovers();
        // A changed principal replaces its entry, which shows only once the new one is known.
        let outputs = self.outputs.borrow().clone();
        for found in
            self.plan.deployed.direct.iter().filter(|found| self.plan.request.includes(&found.step))
        {
            if let Some(Action::DirectApi(call)) =
                self.plan.wanted.steps.get(&found.step).map(|step| &step.action)
                && !found.is_listed(call, &outputs)
            {
                leftovers.insert(found.step.clone());
            }
        }
        if matches!(self.plan.deployed.inside, Inside::OutOfReach) {
            self.check_nothing_was_missed(&leftovers).await?;
        }
        let removals = self.plan.removals();
        let graph: Graph =
            removals.iter().map(|(label, it)| (label.clone(), it.1.clone())).collect();
        let graph = graph.only(|label| leftovers.contains(removals[label].0.step())).reversed();
        conclude(
            graph
                .walk(progress, async |label, task| self.remove(removals[label].0, task).await)
                .await,
        )
    }

    /// The plan could not see into the cluster, where a controller may still need what would go.
    async fn check_nothing_was_missed(&self, leftovers: &BTreeSet<String>) -> Result<()> {
        let is_a_group = |name: &String| {
            self.plan
                .deployed
                .assembly
                .steps
                .get(name)
                .and_then(as_stack)
                .is_some_and(|it| it.group.is_some())
        };
        if leftovers.iter().all(is_a_group)
            && !self.plan.selected().any(|(_, step)| is_inside(step))
        {
            return Ok(());
        }
        if self.inside().await?.to_prune().keys().any(|name| self.plan.request.includes(name)) {
            return Err(refusal(
                "the cluster holds things to remove that the plan could not show, so nothing was removed",
                "deploy again to see them",
            ));
        }
        Ok(())
    }

    async fn remove(&self, removal: Removal<'_>, task: &Task) -> Result<Outcome> {
        let Plan { session, wanted, deployed, request, .. } = self.plan;
        let name = removal.step();
        let stays = wanted.steps.get(name).map(|step| &step.action);
        let creator = deployed.creator.as_ref();
        match (&deployed.assembly.steps[name].action, stays) {
            (Action::Stack(_), Some(Action::Stack(stack))) => {
                let mut users =
                    self.plan.uses().filter(|(_, from)| from.step == name).map(|(user, _)| user);
                if let Some(user) = users.find(|user| !request.includes(user)) {
                    task.note(format_args!(
                        "keeps what it no longer lists, until {user} is deployed too"
                    ));
                    return Ok(Outcome::Unchanged);
                }
                let is_dropped = |from: &Output| {
                    from.step == name && stack.template["Outputs"][&from.output].is_null()
                };
                if let Some((store, _)) = self.plan.uses().find(|(user, from)| {
                    self.plan.diff.kept.contains_key(*user) && is_dropped(from)
                }) {
                    task.note(format_args!("keeps what it no longer lists, as {store} uses it"));
                    return Ok(Outcome::Unchanged);
                }
                self.spare_provider(name, task).await?;
                return self.trim(name, stack, task).await;
            }
            (Action::Stack(old), _) => {
                let held = &deployed.stacks[name];
                if let Some(group) =
                    old.group.as_ref().filter(|_| matches!(removal, Removal::Drain(_)))
                {
                    if let Some(stack) = session.stacks.settle(&held.stack.id, task).await?
                        && !is_spent(&stack.status)
                        && let Ok(nodes) = Nodes::of(session, group, &stack)
                    {
                        nodes.drain_all(task).await?;
                    }
                    return Ok(Outcome::Done);
                }
                if let Some(creator) = creator {
                    creator.update_entry(session, &held.revision.template, &Json::Null).await?;
                }
                if matches!(deployed.assembly.steps[name].role, StepRole::Store(_)) {
                    session.stacks.unguard(&held.stack.id, task).await?;
                }
                self.spare_provider(name, task).await?;
                session.stacks.delete(&held.stack.id, task).await?;
            }
            (Action::DirectApi(_), stays) => {
                let (none, outputs) = (DirectApi::default(), self.outputs.borrow().clone());
                let call = if let Some(Action::DirectApi(call)) = stays { call } else { &none };
                Calls { session, step: name, call, creator, task }.prune(&outputs).await?;
            }
            _ => {
                let report = |doing: &str| task.status(doing);
                let kept = self.inside().await?.prune(name, session.limit, &report).await?;
                kept.iter().for_each(|note| task.note(note));
            }
        }
        Ok(if stays.is_some() { Outcome::Updated } else { Outcome::Deleted })
    }
}
