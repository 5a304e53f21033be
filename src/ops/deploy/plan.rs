//! What a deploy will do, and all that can be refused before it does any of it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use aws_sdk_cloudformation::types::StackStatus;
use eksmith_constructs::Diagnostic;
use eksmith_constructs::assembly::{
    Action, Assembly, CLUSTER_STEP, Input, Output, Stack, Step, StepRole,
};
use eksmith_constructs::diff::{Change, Diff, Effect, Observed, Surprise, add_off_values};
use eksmith_constructs::version::minor;
use futures::{StreamExt, TryStreamExt, stream};

use super::converge::wanted_revision;
use super::deployed::{Deployed, Inside, as_stack};
use super::rollback::Rollback;
use super::{block, tags};
use crate::clients::aws::stacks::is_spent;
use crate::clients::kube::nodes::Node;
use crate::failure::{refusal, warn};
use crate::live::READERS;
use crate::ops::direct;
use crate::ops::nodes::Nodes;
use crate::ops::session::Session;
use crate::ops::stack::revision::{Revision, body, mentions};
use crate::report::drift::Drift;
use crate::source::approvals::{Approval, granted};
use crate::words::count;

/// What the command line asks of a deploy.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The steps to run; all of them if empty.
    pub only: Vec<String>,
    pub allow_delete: Vec<String>,
    /// A plan keeps those that it may spend, and adds to `allow_delete` what they grant.
    pub approvals: Vec<Approval>,
    /// Whether the version changes in spite of what EKS's insights say.
    pub ignore_insights: bool,
    pub ignore_quotas: bool,
    pub revert_drift: bool,
}

impl Request {
    pub fn includes(&self, step: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == step)
    }

    /// The same, with each group's name as its step, and with the steps that finish those named.
    fn among(mut self, assemblies: [&Assembly; 2]) -> Self {
        let steps = || assemblies.iter().flat_map(|assembly| &assembly.steps);
        for name in self.only.iter_mut().filter(|name| steps().all(|(step, _)| step != *name)) {
            if let Some((step, _)) =
                steps().find(|(_, it)| it.is_of_group(name) && it.finishes.is_none())
            {
                name.clone_from(step);
            }
        }
        let finishes =
            |step: &Step| step.finishes.as_ref().is_some_and(|it| self.only.contains(it));
        let followers: Vec<_> =
            steps().filter(|(_, it)| finishes(it)).map(|it| it.0.clone()).collect();
        self.only.extend(followers);
        self
    }
}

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
        let mut approvals = deployed.unspent(std::mem::take(&mut request.approvals)).await?;
        approvals.retain(|approval| request.includes(&approval.step));
        // An approval knows its step as it was synthesized.
        let approved = granted(&approvals, wanted);
        request.allow_delete.extend(approved.clone());
        request.approvals = approvals;
        add_off_values(&deployed.assembly, wanted);
        let wanted = &*wanted;
        deployed.forget_missing(|step| request.includes(step));
        deployed.agree_to(request.allow_delete.clone());
        deployed.observe(session, wanted).await?;
        let mut diff = deployed.diff(wanted);
        diff.changes.retain(|change| request.includes(&change.step));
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

    fn check_selection(&self) -> Result<()> {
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

    async fn check_what_is_sent(&self) -> Result<()> {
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

    /// Those that a roll has yet to replace are left to it, as it takes them first.
    async fn find_cordoned(&mut self) -> Result<()> {
        let Inside::Read(steps) = &self.deployed.inside else { return Ok(()) };
        let mut cordoned = crate::clients::kube::nodes::list(&steps.kube).await?;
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

    /// Finds a stack or a cluster of the same name now, and not twenty minutes in.
    async fn check_names_are_free(&self) -> Result<()> {
        let session = self.session;
        let new = self.selected().filter(|(name, _)| !self.deployed.stacks.contains_key(*name));
        let checks = new.filter_map(|(_, step)| {
            Some(session.stacks.own(&session.cluster, &as_stack(step)?.stack_name))
        });
        stream::iter(checks).buffer_unordered(READERS).try_for_each(async |_| Ok(())).await?;

        self.deployed.check_name_is_free()
    }

    /// CloudFormation does not make again what was deleted behind its back.
    fn check_control_plane_is_there(&self) -> Result<()> {
        if self.deployed.has_lost_its_control_plane {
            bail!(refusal(
                format!("the control plane {} was deleted outside eksmith", self.session.cluster),
                "run `eksmith destroy` to remove what is left of the cluster, and then deploy",
            ));
        }
        Ok(())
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

    /// A removal can wait for its users to move on. A replacement deletes in the same update.
    fn replaced_in_use(&self) -> Vec<Diagnostic> {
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
    fn half_deleted(&self) -> Vec<Diagnostic> {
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

    async fn find_chores(&self) -> Result<BTreeMap<String, String>> {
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
