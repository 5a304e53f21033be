//! Takes the resources of a running cluster into eksmith's stacks, and changes none of them.
//!
//! An import may add no tag or output to a stack. So each stack is first made with only a marker,
//! then imports its resources, and then becomes what the assembly says, without the marker. Until
//! then the marker stops `deploy` and `destroy`. Each step starts from what AWS shows, so running
//! again finishes any adoption.
//!
//! A resource cannot be imported while another stack holds it, so those stacks must go first. As that
//! cannot be undone, each import is rehearsed before.

mod holders;
mod intake;
mod resource;
pub mod terraform;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use eksmith_constructs::assembly::{Assembly, StepRole};
use eksmith_constructs::lock::Lock;
use futures::{StreamExt, TryStreamExt, stream};

use super::deploy::deployed::as_stack;
use super::session::Session;
use crate::engine::graph::Graph;
use crate::engine::progress::{Progress, Task};
use crate::engine::timings::Outcome;
use crate::failure::refusal;
use crate::live::{Live, READERS};
use crate::report::drift::Drift;
use holders::Holder;
use intake::Intake;
pub use resource::Resource;

/// An adoption that has yet to be agreed to.
pub struct Adoption<'a> {
    session: &'a Session,
    /// By step, the stacks that are still to take in their resources.
    pub intakes: BTreeMap<String, Intake>,
    /// The other stacks that must let go, by name.
    pub holders: BTreeMap<String, Holder>,
    /// The steps of which nothing exists, and which `deploy` makes.
    pub new_steps: Vec<String>,
}

/// One step of the walk.
#[derive(Clone, Copy)]
enum Move<'a> {
    Prepare(&'a Intake),
    Rehearse(&'a Intake),
    Retain(&'a Holder),
    Dissolve(&'a Holder),
    Take(&'a Intake),
}

impl<'a> Adoption<'a> {
    /// Only reads. `lock` has the name of each group and profile that was imported.
    pub async fn plan(session: &'a Session, wanted: &Assembly, lock: &Lock) -> Result<Self> {
        let (name, live) = (&session.cluster, Live::of(&session.aws, &session.cluster).await?);
        if live.control_plane.is_none() {
            let cause = format!("EKS has no cluster called {name} in {}", session.aws.region());
            return Err(refusal(cause, "check the config, or make it with `eksmith deploy`"));
        }
        let is_imported = lock.adopted.contains_key(&"controlPlane".into());
        let holds_it = |step: &eksmith_constructs::assembly::Step| {
            step.role == StepRole::ControlPlane
                && as_stack(step).is_some_and(|it| resource::holds_control_plane(&it.template))
        };
        if !is_imported || !wanted.steps.values().any(holds_it) {
            return Err(refusal(
                format!("this config and its lock do not describe {name} as it is running"),
                format!(
                    "write ones that do with `eksmith import cluster --name {name} --out FILE`"
                ),
            ));
        }
        let stacks = wanted.steps.iter().filter(|(_, step)| as_stack(step).is_some());
        let plans = stacks.map(async |(step, _)| {
            anyhow::Ok((step.clone(), Intake::plan(session, &live, wanted, step, lock).await?))
        });
        let plans: Vec<_> = stream::iter(plans).buffered(READERS).try_collect().await?;
        let intakes = plans.into_iter().filter_map(|(step, intake)| Some((step, intake?)));
        let intakes: BTreeMap<_, _> = intakes.collect();
        let is_new =
            |step: &&String| !intakes.contains_key(*step) && !live.stacks.contains_key(*step);
        let own = wanted.steps.iter().filter(|(_, step)| step.finishes.is_none());
        let new_steps = own.map(|(name, _)| name).filter(is_new).cloned().collect();
        Ok(Self { session, intakes, holders: BTreeMap::new(), new_steps })
    }

    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.intakes.values().flat_map(|intake| &intake.resources)
    }

    /// Where the resources are not as the config says.
    pub fn differences(&self) -> Drift {
        let drift = self.resources().filter_map(|it| it.difference.clone()).collect();
        Drift { drift, unchecked: Vec::new() }
    }

    /// Finds the stacks that hold the resources now, and refuses any that is not `named`.
    pub async fn find_holders(&mut self, named: &[String]) -> Result<()> {
        let resources = Vec::from_iter(self.resources());
        self.holders = holders::find(self.session, &resources, named).await?;
        Ok(())
    }

    pub async fn run(&self, progress: &Progress) -> Result<()> {
        // All of one kind end before the next begins: no stack goes until all retain everything.
        let rounds: [Vec<_>; 5] = [
            self.intakes
                .iter()
                .map(|(step, it)| (format!("prepare/{step}"), Move::Prepare(it)))
                .collect(),
            (self.intakes.iter().filter(|_| !self.holders.is_empty()))
                .map(|(step, it)| (format!("rehearse/{step}"), Move::Rehearse(it)))
                .collect(),
            self.holders
                .iter()
                .map(|(name, it)| (format!("retain/{name}"), Move::Retain(it)))
                .collect(),
            self.holders.iter().map(|(name, it)| (dissolving(name), Move::Dissolve(it))).collect(),
            self.intakes.iter().map(|(step, it)| (step.clone(), Move::Take(it))).collect(),
        ];
        for round in rounds.map(BTreeMap::from_iter) {
            let needs = |action: &Move| match action {
                Move::Dissolve(holder) => {
                    holder.importers.iter().map(|it| dissolving(it)).collect()
                }
                _ => Vec::new(),
            };
            let graph: Graph = round.iter().map(|(label, it)| (label.clone(), needs(it))).collect();
            let step = async |label: &str, task: &Task| self.step(round[label], task).await;
            let walked = graph.walk(progress, step).await.into_result();
            walked.with_context(|| self.where_it_stopped(round.values().next()))?;
        }
        Ok(())
    }

    /// What a failure in the round of `action` leaves, and how to go on.
    fn where_it_stopped(&self, action: Option<&Move<'_>>) -> String {
        let holders = Vec::from_iter(self.holders.keys().map(String::as_str)).join(", ");
        let state = match action {
            _ if holders.is_empty() => String::new(),
            Some(Move::Take(_)) => format!(
                "; the stacks {holders} are gone, and what is not yet imported is in no stack"
            ),
            Some(Move::Dissolve(_)) => {
                format!(
                    "; some of the stacks {holders} may be gone, and what they held in no stack"
                )
            }
            _ => "; no other stack was deleted".to_owned(),
        };
        format!(
            "the adoption has not finished, but every resource goes on running{state}. Mend the \
             cause and run `eksmith adopt` again, which goes on from here, or give up with \
             `eksmith release`"
        )
    }

    async fn step(&self, action: Move<'_>, task: &Task) -> Result<Outcome> {
        let Session { stacks, cluster, .. } = self.session;
        match action {
            Move::Prepare(intake) => intake.prepare(self.session, task).await,
            Move::Rehearse(it) => it.rehearse(self.session, self.holders.keys(), task).await,
            Move::Retain(it) => {
                stacks.retain(cluster, &it.stack.id, task).await.map(Outcome::updated_if)
            }
            Move::Dissolve(it) => stacks.dissolve(&it.stack.id, task).await.map(|()| Outcome::Done),
            Move::Take(intake) => intake.take(self.session, task).await.map(|()| Outcome::Done),
        }
    }
}

fn dissolving(stack: &str) -> String {
    format!("let-go/{stack}")
}
