//! What a deploy will do, worked out before it does any of it.

use std::collections::BTreeMap;

use anyhow::Result;
use eksmith_constructs::assembly::{Assembly, Input, Output, Step};
use eksmith_constructs::diff::{Diff, Observed, Surprise};

use super::deployed::{Deployed, as_stack};
use super::request::Request;
use super::rival::OTHER_CONFIG;
use super::rollback::Rollback;
use super::tags;
use crate::clients::aws::stacks::is_spent;
use crate::clients::kube::nodes::Node;
use crate::failure::{refusal, warn};
use crate::ops::session::Session;
use crate::report::drift::Drift;

/// A deploy that has yet to be agreed to.
pub struct Plan<'a> {
    pub(super) session: &'a Session,
    pub(super) wanted: &'a Assembly,
    /// The values of `--allow-delete` that its approvals give.
    pub approved: Vec<String>,
    pub request: Request,
    pub(super) deployed: Deployed,
    /// Its refusals include the deploy's own.
    pub diff: Diff,
    /// What `--revert-drift` changes.
    pub reverting: Diff,
    /// By step, the work that is no difference between the two, such as finishing a roll.
    pub chores: BTreeMap<String, String>,
    /// The nodes that an interrupted drain left cordoned.
    pub(super) cordoned: Vec<Node>,
    /// Set if the control plane is to go back a version.
    pub(super) rollback: Option<Rollback>,
}

impl<'a> Plan<'a> {
    /// Only reads. `wanted` gains the off values of the settings that it has lost.
    pub async fn make(
        session: &'a Session,
        wanted: &'a mut Assembly,
        request: Request,
    ) -> Result<Self> {
        let mut deployed = Deployed::read(session, wanted).await?;
        let mut request = request.among([&*wanted, &deployed.assembly]);
        let (diff, approved) = deployed.compare(session, wanted, &mut request).await?;
        let wanted = &*wanted;
        let mut plan = Self {
            session,
            wanted,
            request,
            approved,
            deployed,
            diff,
            reverting: Diff::default(),
            chores: BTreeMap::new(),
            cordoned: Vec::new(),
            rollback: None,
        };
        plan.check_selection()?;
        plan.check_what_is_sent().await?;
        plan.check_names_are_free().await?;
        plan.reverting = plan.weigh_reverts();
        let refusals = [
            plan.replaced_in_use(),
            plan.half_deleted(),
            plan.unseen_versions().await?,
            plan.deployed.collisions(session, wanted, &plan.diff).await?,
            plan.diff.missing_consent(&plan.request.allow_delete),
            plan.reverting.missing_consent(&plan.request.allow_delete),
        ];
        plan.diff.refusals.extend(refusals.into_iter().flatten());
        if plan.diff.refusals.is_empty() {
            plan.check_control_plane_is_there()?;
            plan.rollback = plan.check_version().await?;
            plan.warn_of_blocks().await?;
            plan.chores = plan.find_chores().await?;
            plan.plan_for_drift()?;
            plan.find_cordoned().await?;
            plan.warn_of_fixed_tags();
        }
        Ok(plan)
    }

    /// What was changed or deleted outside eksmith.
    pub fn drift(&self) -> Drift {
        self.deployed.survey.report()
    }

    /// Whether running it would only look and wait.
    pub fn is_empty(&self) -> bool {
        self.diff.changes.is_empty() && self.chores.is_empty()
    }

    /// Those of `allowed` that name nothing in this plan.
    pub fn unused_consent<'n>(&self, allowed: &'n [String]) -> Vec<&'n str> {
        let [mut unused, by_reverts] =
            [&self.diff, &self.reverting].map(|diff| diff.unused_consent(allowed));
        let is_used_otherwise = |name: &str| match name {
            OTHER_CONFIG => self.deployed.has_rival(self.wanted),
            _ => self.doomed_versions().iter().any(|it| it.is_named(name)),
        };
        unused.retain(|name| by_reverts.contains(name) && !is_used_otherwise(name));
        unused
    }

    /// Fails unless what a step has just found out is agreed to. `source` is what showed it.
    pub(super) fn require_consent(
        &self,
        step: &str,
        surprise: Surprise<'_>,
        observed: &Observed,
        source: &str,
    ) -> Result<()> {
        let needed = surprise.consents(step, [&self.deployed.assembly, self.wanted], observed);
        let Some(unagreed) = needed.iter().find(|it| !it.is_given(&self.request.allow_delete))
        else {
            return Ok(());
        };
        Err(refusal(
            format!(
                "{source} {}, which the plan did not foresee, so it was not run",
                unagreed.what
            ),
            format!("if that is meant, add `--allow-delete {}`", unagreed.id),
        ))
    }

    /// The steps of the assembly that will run.
    pub(super) fn selected(&self) -> impl Iterator<Item = (&'a String, &'a Step)> + use<'a> {
        let request = self.request.clone();
        self.wanted.steps.iter().filter(move |(name, _)| request.includes(name))
    }

    /// Each deployed stack, with each output that it was given.
    pub(super) fn uses(&self) -> impl Iterator<Item = (&String, &Output)> {
        let stacks = self
            .deployed
            .assembly
            .steps
            .iter()
            .filter_map(|(name, step)| Some((name, as_stack(step)?)));
        stacks.flat_map(|(name, stack)| {
            stack.parameters.values().filter_map(move |input| match input {
                Input::Output(output) => Some((name, output)),
                _ => None,
            })
        })
    }

    fn warn_of_fixed_tags(&self) {
        if self.deployed.assembly.cluster.tags == self.wanted.cluster.tags {
            return;
        }
        for (name, held) in &self.deployed.stacks {
            if tags::are_fixed(&held.revision.template) && !is_spent(&held.stack.status) {
                warn(format_args!(
                    "the stack of {name} keeps its own tags, as new ones would replace its placement group"
                ));
            }
        }
    }
}
