//! The settings of the Kubernetes components, as a control plane's properties.
//!
//! EKS keeps what a request leaves out, so a setting that is removed is sent as its default.

use serde_json::Value as Json;

use crate::base::Path;
use crate::base::settings::Duration;
use crate::model::cfn::components::{
    self, EVENT_TTL_MINUTES, MAX_TERMINATED_PODS, Member, SCORING, SYNC_PERIOD_SECONDS,
};
use crate::resolve::Facts;
use crate::spec::{ApiServer, ControlPlaneEgress, ControllerManager, Scheduler, Scoring};

impl Scheduler {
    pub(super) fn config(&self, owner: &Path, facts: &mut Facts<'_>) -> Option<Json> {
        facts.ever_set(owner, "scheduler", *self != Self::default()).then(|| {
            let scoring = match self.scoring {
                Some(Scoring::MostAllocated) => "MostAllocated",
                Some(Scoring::LeastAllocated) | None => SCORING,
            };
            let weights = self.weights.iter().map(|(name, weight)| (name.as_str(), *weight));
            components::scheduler(scoring, weights.collect())
        })
    }
}

impl ApiServer {
    pub(super) fn config(&self, owner: &Path, facts: &mut Facts<'_>) -> Option<Json> {
        let usual = Duration::minutes(EVENT_TTL_MINUTES);
        let ttl = facts.or_off(owner, "eventTtl", self.event_ttl.clone(), usual);
        let has_ports = self.min_node_port.or(self.max_node_port).is_some();
        let ports = facts.ever_set(owner, "nodePorts", has_ports).then(|| self.node_ports());
        given([ttl.map(in_one_unit).map(components::event_ttl), ports.map(components::node_ports)])
    }
}

impl ControllerManager {
    pub(super) fn config(&self, owner: &Path, facts: &mut Facts<'_>) -> Option<Json> {
        let (period, pods) = (self.autoscaler_sync_period.clone(), self.max_terminated_pods);
        let usual = Duration::seconds(SYNC_PERIOD_SECONDS);
        let period = facts.or_off(owner, "autoscalerSyncPeriod", period, usual);
        let pods = facts.or_off(owner, "maxTerminatedPods", pods, MAX_TERMINATED_PODS);
        given([
            period.map(in_one_unit).map(components::sync_period),
            pods.map(components::terminated_pods),
        ])
    }
}

impl ControlPlaneEgress {
    pub(super) fn in_eks(self) -> &'static str {
        match self {
            Self::AwsManaged => "AWS_MANAGED",
            Self::CustomerRouted => "CUSTOMER_ROUTED",
            Self::CustomerIsolated => "CUSTOMER_ISOLATED",
        }
    }
}

fn given(members: [Option<Member>; 2]) -> Option<Json> {
    members.iter().any(Option::is_some).then(|| members.into_iter().flatten().collect())
}

/// EKS takes `90m`, but not `1h30m`.
fn in_one_unit(time: Duration) -> String {
    let (spelled, seconds) = (time.to_string(), time.as_seconds().unwrap_or_default());
    match spelled.matches(char::is_alphabetic).count() {
        1 => spelled,
        _ if seconds % 60 == 0 => format!("{}m", seconds / 60),
        _ => format!("{seconds}s"),
    }
}
