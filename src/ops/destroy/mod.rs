//! Removes all that eksmith made for a cluster, from nothing but its name and region.
//!
//! Each step first looks at what is there, so that a rerun finishes what a killed run began.

mod attached;
mod balancers;
pub mod janitor;
mod kept;
mod order;
mod proof;
mod survey;
mod sweep;
mod withdrawal;

use std::cell::RefCell;
use std::time::Duration;

use anyhow::Result;

use super::direct;
use super::stack::{Stacks, bucket};
use crate::clients::aws::Wait;
use crate::engine::graph::Graph;
use crate::engine::progress::{Progress, Task};
use crate::engine::timings::Outcome;
use crate::ops::inside;
use eksmith_constructs::assembly::StepRole;
use order::{
    API_CLUSTER, ATTACHED, DEPARTURE, KUBERNETES, NETWORK_LEFTOVERS, NODE_LEFTOVERS, SHELLS,
};
use survey::Part;
pub use survey::Survey;
use sweep::{RELEASE_LIMIT, Sweeper};

/// The longest wait for controllers to give up their load balancers and nodes.
const EMPTYING_LIMIT: Duration = Duration::from_secs(15 * 60);
/// How often loose interfaces are looked for while a stack is being deleted.
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);
const ATTEMPTS: u32 = 3;

/// The destruction of one cluster.
pub struct Destruction<'a> {
    survey: &'a Survey,
    stacks: &'a Stacks,
    /// The values of `--allow-delete`.
    allowed: &'a [String],
    sweeper: Sweeper<'a>,
    limit: Duration,
    kept: RefCell<Vec<String>>,
}

impl<'a> Destruction<'a> {
    /// No wait lasts longer than `limit`.
    pub fn new(
        survey: &'a Survey,
        stacks: &'a Stacks,
        allowed: &'a [String],
        limit: Duration,
    ) -> Self {
        let sweeper = Sweeper::new(&survey.aws, &survey.owner, limit);
        Self { survey, stacks, allowed, sweeper, limit, kept: RefCell::new(survey.spared.clone()) }
    }

    /// Runs every step. Their names in `progress` start with `prefix`.
    pub async fn run(&self, progress: &Progress, prefix: &str) -> Result<()> {
        let steps: Graph = (order::needs(self.survey).into_iter())
            .map(|(step, needs)| {
                let named = |step: String| format!("{prefix}{step}");
                (named(step), needs.into_iter().map(named).collect::<Vec<_>>())
            })
            .collect();
        let step = async |name: &str, task: &Task| self.step(&name[prefix.len()..], task).await;
        steps.reversed().walk(progress, step).await.into_result()?;

        let volumes = kept::volumes(&self.survey.aws, &self.survey.owner).await?;
        let kept = &mut *self.kept.borrow_mut();
        for (id, line) in volumes {
            if !kept.iter().any(|known| known.contains(&id)) {
                kept.push(line);
            }
        }
        Ok(())
    }

    /// What it left in place, and why, so far.
    pub fn kept(&self) -> Vec<String> {
        self.kept.borrow().clone()
    }

    fn keep(&self, notes: &[String]) {
        let kept = notes.iter().map(|note| note.trim_start_matches("kept ").to_owned());
        self.kept.borrow_mut().extend(kept);
    }

    async fn step(&self, step: &str, task: &Task) -> Result<Outcome> {
        let Survey { aws, name, parts, shells, .. } = self.survey;
        let removed_any = match step {
            DEPARTURE => return self.await_departure(task).await,
            KUBERNETES if self.survey.host.is_some() => return self.withdraw(task).await,
            KUBERNETES => return Ok(self.empty_cluster(task).await),
            ATTACHED => {
                let held = attached::held(aws, parts.values()).await?;
                attached::delete(aws, name, &held, self.limit, task).await?
            }
            NODE_LEFTOVERS => {
                // A stack may have retained its own.
                let attached = self.survey.control_plane.is_some()
                    && attached::delete(aws, name, &[], self.limit, task).await?;
                self.sweeper.nodes(task).await? || attached
            }
            NETWORK_LEFTOVERS => self.sweeper.everything(task).await?,
            API_CLUSTER => direct::delete_cluster(aws, name, self.limit, task).await?,
            SHELLS => {
                let deletions = shells.iter().map(|id| self.stacks.delete(id, task));
                !futures::future::try_join_all(deletions).await?.is_empty()
            }
            bucket::STEP if let Some(stack) = &self.survey.bucket => {
                self.stacks.delete_bucket(stack, task).await?;
                true
            }
            stack => {
                self.drain(&parts[stack], task).await?;
                self.spare_provider(&parts[stack], task).await?;
                self.delete_stack(&parts[stack], task).await?;
                true
            }
        };
        Ok(if removed_any { Outcome::Deleted } else { Outcome::Unchanged })
    }

    /// A deletion can be stuck on what later steps remove, so they go on when time runs out.
    async fn await_departure(&self, task: &Task) -> Result<Outcome> {
        let Survey { aws, name, .. } = self.survey;
        task.status("waiting for a deletion that is under way");
        let mut wait = Wait::new(format!("the cluster {name} to be deleted"), self.limit);
        while aws.describe_cluster(name).await?.is_some() {
            if let Err(timeout) = wait.pause("EKS still lists it").await {
                task.note(format_args!("going on: {timeout}"));
                break;
            }
        }
        Ok(Outcome::Done)
    }

    /// A cluster that cannot be emptied still costs money, so this never stops the rest.
    async fn empty_cluster(&self, task: &Task) -> Outcome {
        let emptying = async {
            let Some(kube) = self.survey.kube().await? else { return Ok(Outcome::Unchanged) };
            let limit = self.limit.min(EMPTYING_LIMIT);
            let kept =
                inside::empty_cluster(kube, self.allowed, limit, &|doing| task.status(doing))
                    .await?;
            self.keep(&kept);
            anyhow::Ok(Outcome::Deleted)
        };
        emptying.await.unwrap_or_else(|error| {
            task.note(format_args!("going on without emptying the cluster: {error:#}"));
            Outcome::Unchanged
        })
    }

    async fn delete_stack(&self, part: &Part, task: &Task) -> Result<()> {
        let aws = &self.survey.aws;
        let outliving = match part.live.role {
            // The survey has left out each store that was not named.
            StepRole::Store(_) => {
                self.stacks.unguard(&part.live.described.id, task).await.map(|()| Vec::new())?
            }
            _ => kept::outliving(aws, part).await?,
        };
        let mut attempt = 1;
        let mut release = None;
        while let Err(failure) = self.delete_while_sweeping(part, task).await {
            // Auto Mode's instance profile holds its node role for a while after the cluster goes.
            if format!("{failure:#}").contains("instance profile") {
                let limit = self.limit.min(RELEASE_LIMIT);
                let wait = release.get_or_insert_with(|| Wait::new("an instance profile", limit));
                if wait.pause("").await.is_ok() {
                    continue;
                }
            }
            let may_pass = attempt < ATTEMPTS && kept::failed_to_delete(aws, part).await?;
            // A first failure may be a dependency that has since gone by itself.
            if !(may_pass && (self.sweeper.loose_ends(task).await?.removed_any || attempt == 1)) {
                return Err(kept::with_obstacles(failure, aws, part, &self.survey.owner).await);
            }
            task.note(format_args!("trying again, as {failure:#}"));
            attempt += 1;
        }
        self.kept.borrow_mut().extend(outliving);
        Ok(())
    }

    /// CloudFormation retries a pinned security group or subnet for many minutes, so freeing it
    /// meanwhile saves that wait.
    async fn delete_while_sweeping(&self, part: &Part, task: &Task) -> Result<()> {
        let sweeping = async {
            loop {
                tokio::time::sleep(SWEEP_INTERVAL).await;
                // A sweep that cannot work fails a step of its own, which reports it.
                self.sweeper.loose_ends(task).await.ok();
            }
        };
        let can_be_pinned =
            part.live.holds("AWS::EC2::SecurityGroup") || part.live.holds("AWS::EC2::Subnet");
        tokio::select! {
            deleted = self.stacks.delete(&part.live.described.id, task) => deleted,
            never = sweeping, if can_be_pinned => never,
        }
    }
}
