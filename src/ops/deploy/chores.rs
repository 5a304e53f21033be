//! The work of a deploy that is no difference between two assemblies, such as finishing a roll.

use std::collections::BTreeMap;

use anyhow::Result;
use eksmith_constructs::assembly::{Action, Step};
use futures::{StreamExt, TryStreamExt, stream};

use super::block;
use super::converge::wanted_revision;
use super::deployed::{Inside, as_stack};
use super::plan::Plan;
use crate::clients::kube::nodes::{self, Node};
use crate::live::READERS;
use crate::ops::nodes::Nodes;
use crate::words::count;

impl Plan<'_> {
    pub(super) async fn find_chores(&self) -> Result<BTreeMap<String, String>> {
        let unchanged =
            self.selected().filter(|(name, _)| self.diff.of_step(name).next().is_none());
        let chores = unchanged.map(async |(name, step)| {
            anyhow::Ok(self.chore(name, step).await?.map(|chore| (name.clone(), chore)))
        });
        let chores: Vec<_> = stream::iter(chores).buffer_unordered(READERS).try_collect().await?;
        let mut chores: BTreeMap<_, _> = chores.into_iter().flatten().collect();
        for name in
            self.leftovers().into_iter().filter(|name| self.diff.of_step(name).next().is_none())
        {
            chores.insert(name, "removes what an earlier deploy left".to_owned());
        }
        Ok(chores)
    }

    async fn chore(&self, name: &str, step: &Step) -> Result<Option<String>> {
        let deployed = &self.deployed;
        let nodes = |step: &str| {
            let held = deployed.stacks.get(step).filter(|held| held.is_at_rest())?;
            Nodes::of(
                self.session,
                as_stack(self.wanted.steps.get(step)?)?.group.as_ref()?,
                &held.stack,
            )
            .ok()
        };
        Ok(match (&step.action, deployed.stacks.get(name), &deployed.inside) {
            (Action::Stack(_), Some(held), _) if !held.is_at_rest() => {
                Some(format!("carries on from a stack that is {}", held.stack.status))
            }
            (Action::Stack(stack), Some(held), _) => {
                let old = &held.revision;
                let new = wanted_revision(
                    self.wanted,
                    name,
                    stack,
                    &deployed.outputs,
                    deployed.creator.as_ref(),
                    Some(old),
                );
                if !new.is_ok_and(|new| new.is_same_as(old)) {
                    Some("updates the stack's outputs, parameters or tags".to_owned())
                } else if let Some(nodes) = nodes(name)
                    && self.are_suspensions_due(name, &nodes).await?
                {
                    Some("sets the group's suspended processes".to_owned())
                } else {
                    block::chore(nodes(name), stack).await?
                }
            }
            (Action::RollNodes(roll), ..) => match nodes(&roll.stack) {
                Some(nodes) => nodes
                    .to_roll()
                    .await?
                    .map(|n| format!("finishes a roll, with {} left", count(n, "outdated node"))),
                None => None,
            },
            (Action::DirectApi(_), ..) => {
                let is_busy =
                    deployed.direct.iter().any(|found| found.step == name && !found.is_settled());
                is_busy.then(|| "carries on from a resource that is not active".to_owned())
            }
            (Action::Chart(_) | Action::Manifests(_), _, Inside::Read(steps)) => {
                let is_current = steps.is_current(name, &deployed.outputs).await.unwrap_or(false);
                (!is_current)
                    .then(|| "is applied again, as the cluster does not match it".to_owned())
            }
            (Action::Chart(_) | Action::Manifests(_), ..) => {
                Some("is applied if it differs".to_owned())
            }
            _ => None,
        })
    }

    /// Those that a roll has yet to replace are left to it, as it takes them first.
    pub(super) async fn find_cordoned(&mut self) -> Result<()> {
        let Inside::Read(steps) = &self.deployed.inside else { return Ok(()) };
        let mut cordoned = nodes::list(&steps.kube).await?;
        cordoned.retain(|node| node.cordoned_by_eksmith);
        for (name, step) in self.selected() {
            let group = as_stack(step).and_then(|stack| stack.group.as_ref());
            let (Some(group), Some(held)) = (group, self.deployed.stacks.get(name)) else {
                continue;
            };
            let may_be_its = |it: &&Node| group.adopted.is_some() || group.is_named_in(&it.labels);
            let its: Vec<_> = cordoned.iter().filter(may_be_its).cloned().collect();
            let Some(nodes) =
                Nodes::of(self.session, group, &held.stack).ok().filter(|_| !its.is_empty())
            else {
                continue;
            };
            let idle = nodes.staying(its).await?;
            if !idle.is_empty() {
                let chore =
                    format!("gets back {} that a drain left cordoned", count(idle.len(), "node"));
                self.chores.entry(name.clone()).or_insert(chore);
            }
            self.cordoned.extend(idle);
        }
        Ok(())
    }
}
