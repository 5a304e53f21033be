//! Takes the last upgrade back: first the nodes, then the add-ons, and last the control plane.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use aws_sdk_eks::types::{Category, Update, UpdateStatus, UpdateType};
use eksmith_constructs::assembly::{Action, RollOrder, Step, StepRole};
use eksmith_constructs::version::minor;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value as Json;

use super::deployed::as_stack;
use super::insights;
use super::plan::Plan;
use crate::clients::aws::{During, Wait};
use crate::clients::kube::nodes::{self, Node, POOL_LABEL};
use crate::engine::graph::Graph;
use crate::engine::progress::Task;
use crate::failure::refusal;
use crate::live::{CLUSTER_TYPE, READERS};
use crate::ops::stack::revision::Revision;
use crate::words::{count, summary};

const WINDOW: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A rollback whose control plane has yet to begin.
pub(super) struct Rollback {
    /// The step that holds the control plane's version.
    step: String,
}

impl Rollback {
    /// That of the step's second run, which takes the version back.
    fn label(&self) -> String {
        format!("rollback/{}", self.step)
    }
}

/// By its label in the graph, each step's name and what it deploys.
type Labelled<'a> = BTreeMap<String, (&'a str, Cow<'a, Step>)>;

impl<'a> Plan<'a> {
    /// Gives nothing if EKS is already rolling the control plane back.
    pub(super) async fn check_rollback(&self, nodes: &[Node]) -> Result<Option<Rollback>> {
        let (from, to) = (&self.deployed.assembly.cluster.version, &self.wanted.cluster.version);
        let refuse = |why: String| {
            let cause = format!("the control plane cannot go back from {from} to {to}: {why}");
            Err(refusal(
                cause,
                format!(
                    "set `version` to {from}; a group may stay behind, with a `version` of its own"
                ),
            ))
        };
        let last = self.last_version_change().await?;
        let is_rollback = |it: &Update| it.r#type() == Some(&UpdateType::VersionRollback);
        let is_busy = self.deployed.control_plane().is_some_and(|held| !held.is_at_rest());
        if last
            .as_ref()
            .is_some_and(|it| is_rollback(it) && it.status() == Some(&UpdateStatus::InProgress))
            || (is_busy && self.was_sent_its_version())
        {
            return Ok(None);
        }
        if self.was_sent_its_version() {
            return refuse("it was upgraded outside eksmith".to_owned());
        }
        let upgraded = last.filter(|it| !is_rollback(it));
        match upgraded.and_then(|it| Timestamp::from_second(it.created_at?.secs()).ok()) {
            None => {
                return refuse(format!(
                    "EKS undoes only an upgrade, and none brought it to {from}"
                ));
            }
            Some(at) if Timestamp::now().duration_since(at) > WINDOW => {
                return refuse(format!(
                    "it was upgraded at {at}, and EKS allows that for seven days"
                ));
            }
            Some(_) => {}
        }
        self.check_no_node_stays_ahead(nodes)?;
        let overridden = self.request.ignore_insights;
        insights::check(self.session, Category::RollbackReadiness, to, overridden).await?;
        let step = self.selected().find(|(_, step)| version_in(&mut (*step).clone()).is_some());
        Ok(step.map(|(name, _)| Rollback { step: name.clone() }))
    }

    /// The newest upgrade or rollback that did not fail. EKS lists updates in no stated order.
    async fn last_version_change(&self) -> Result<Option<Update>> {
        let (aws, cluster) = (&self.session.aws, &self.session.cluster);
        let ids = aws.eks.list_updates().name(cluster).into_paginator().items().send();
        let ids = ids.try_collect().await.during("eks:ListUpdates")?;
        let describe = async |id: String| {
            aws.limiter.turn().await;
            let reply = aws.eks.describe_update().name(cluster).update_id(id).send().await;
            reply.during("eks:DescribeUpdate").map(|reply| reply.update)
        };
        let updates: Vec<_> =
            stream::iter(ids).map(describe).buffered(READERS).try_collect().await?;
        let changes = updates.into_iter().flatten().filter(|it| {
            matches!(it.r#type(), Some(UpdateType::VersionUpdate | UpdateType::VersionRollback))
                && matches!(it.status(), Some(UpdateStatus::Successful | UpdateStatus::InProgress))
        });
        Ok(changes.max_by_key(|it| it.created_at))
    }

    fn check_no_node_stays_ahead(&self, nodes: &[Node]) -> Result<()> {
        let is_replaced = |node: &&Node| {
            self.selected().any(|(_, step)| {
                match (&step.role, as_stack(step).and_then(|it| it.group.as_ref())) {
                    (StepRole::Pool(pool), _) => node.labels.get(POOL_LABEL) == Some(pool),
                    (_, Some(group)) => {
                        group.update.strategy != RollOrder::Manual
                            && group.is_named_in(&node.labels)
                    }
                    _ => false,
                }
            })
        };
        let staying =
            nodes.iter().filter(|node| self.leads(node)).filter(|node| !is_replaced(node));
        let staying: Vec<_> = staying.map(|node| node.name.as_str()).collect();
        if staying.is_empty() || self.request.ignore_insights {
            return Ok(());
        }
        Err(refusal(
            format!(
                "this deploy does not replace {} that would lead a control plane on {}: {}",
                count(staying.len(), "node"),
                self.wanted.cluster.version,
                summary(&staying),
            ),
            "replace a manual group's nodes with `eksmith roll GROUP`, and delete the pods on \
             Fargate; or add `--ignore-insights`, and restart those pods afterwards",
        ))
    }

    /// EKS takes the nodes of Auto Mode back itself.
    fn leads(&self, node: &Node) -> bool {
        minor(&node.kubelet) > minor(&self.wanted.cluster.version)
            && node.labels.get("eks.amazonaws.com/compute-type").is_none_or(|kind| kind != "auto")
    }

    /// `graph` as it is, unless the version goes back. Then the control plane's step first runs at
    /// its live version, as others may need the rest of it, and again after all else.
    pub(super) fn in_order_of_a_rollback(&self, graph: Graph) -> (Graph, Labelled<'a>) {
        let mut steps: Labelled<'a> = (self.selected())
            .map(|(name, step)| (name.clone(), (name.as_str(), Cow::Borrowed(step))))
            .collect();
        let Some(rollback @ Rollback { step: own }) = &self.rollback else { return (graph, steps) };
        let is_late = |name: &str| {
            let deployed = self.deployed.assembly.steps.get(name);
            deployed.is_some_and(|step| matches!(step.role, StepRole::Addon(_)))
        };
        let early: BTreeSet<_> = steps.keys().filter(|name| !is_late(name)).cloned().collect();
        let mut needs = BTreeMap::new();
        for name in steps.keys() {
            let mut before = graph.ancestors(name);
            if is_late(name) {
                before.extend(early.iter().cloned());
            } else {
                before.retain(|need| !is_late(need));
            }
            needs.insert(name.clone(), before);
        }
        let last = rollback.label();
        needs.insert(last.clone(), steps.keys().cloned().collect());
        steps.insert(last, steps[own].clone());
        if let Some(version) = steps.get_mut(own).and_then(|(_, step)| version_in(step.to_mut())) {
            *version = self.deployed.assembly.cluster.version.as_str().into();
        }
        (needs.into_iter().collect(), steps)
    }

    /// Before the last step of a rollback, waits for the nodes that are still being replaced, such
    /// as those that Karpenter has found to have drifted.
    pub(super) async fn wait_for_rolled_back_nodes(&self, label: &str, task: &Task) -> Result<()> {
        if self.rollback.as_ref().is_none_or(|it| it.label() != label)
            || self.request.ignore_insights
        {
            return Ok(());
        }
        let to = &self.wanted.cluster.version;
        let mut wait = Wait::new(format!("the nodes to go back to {to}"), self.session.limit);
        loop {
            let mut ahead = nodes::list(self.session.kube().await?).await?;
            ahead.retain(|node| self.leads(node));
            let Some(Node { name, kubelet, .. }) = ahead.first() else { break };
            let state = format!("{} to go; {name} has {kubelet}", count(ahead.len(), "node"));
            task.status(&state);
            wait.pause(state).await?;
        }
        Ok(())
    }

    /// EKS blocks a rollback on its insights, so overriding them takes `Force`, for that pass only.
    pub(super) fn forcing_a_rollback(&self, mut passes: Vec<Revision>) -> Vec<Revision> {
        let goes_back = |pass: &Revision| {
            let mut clusters = pass.resources_of(CLUSTER_TYPE);
            let found = clusters
                .find(|(_, it)| it["Properties"]["Version"] == *self.wanted.cluster.version);
            found.map(|(id, _)| id.clone())
        };
        let first = passes.iter().enumerate().find_map(|(at, pass)| Some((at, goes_back(pass)?)));
        if let Some((at, id)) =
            first.filter(|_| self.rollback.is_some() && self.request.ignore_insights)
        {
            let mut forced = passes[at].clone();
            forced.template["Resources"][&id]["Properties"]["Force"] = true.into();
            passes.insert(at, forced);
        }
        passes
    }
}

/// Where the control plane's own step holds its version.
fn version_in(step: &mut Step) -> Option<&mut Json> {
    let resources = match &mut step.action {
        _ if step.role != StepRole::ControlPlane => return None,
        Action::Stack(stack) => stack.template.get_mut("Resources")?,
        Action::DirectApi(call) => &mut call.resources,
        _ => return None,
    };
    let cluster = resources.as_object_mut()?.values_mut().find(|it| it["Type"] == CLUSTER_TYPE)?;
    cluster.get_mut("Properties")?.get_mut("Version")
}
