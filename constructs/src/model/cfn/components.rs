//! The properties of a control plane that set its Kubernetes components, and their defaults.

use serde_json::{Value as Json, json};

pub(crate) const SCORING: &str = "LeastAllocated";
pub(crate) const EVENT_TTL_MINUTES: u32 = 60;
pub(crate) const NODE_PORTS: (u32, u32) = (30_000, 32_767);
pub(crate) const SYNC_PERIOD_SECONDS: u32 = 15;
pub(crate) const MAX_TERMINATED_PODS: u32 = 12_500;

/// A property's key and its value.
pub(crate) type Member = (&'static str, Json);

/// The whole of `KubeSchedulerConfig`. Without `weights`, CPU and memory count the same.
pub(crate) fn scheduler(scoring: &str, mut weights: Vec<(&str, u32)>) -> Json {
    if weights.is_empty() {
        weights = vec![("cpu", 1), ("memory", 1)];
    }
    let resources = weights.iter().map(|(name, it)| json!({"Name": name, "Weight": it}));
    let strategy = json!({"Type": scoring, "Resources": Json::from_iter(resources)});
    json!({"NodeResourcesFit": {"ScoringStrategy": strategy}})
}

pub(crate) fn event_ttl(time: String) -> Member {
    ("EventTtl", time.into())
}

pub(crate) fn node_ports((min, max): (u32, u32)) -> Member {
    ("ServiceNodePortRange", json!({"MinPort": min, "MaxPort": max}))
}

pub(crate) fn sync_period(time: String) -> Member {
    ("HorizontalPodAutoscalerControllerConfig", json!({"HorizontalPodAutoscalerSyncPeriod": time}))
}

pub(crate) fn terminated_pods(most: u32) -> Member {
    ("PodGcControllerConfig", json!({"TerminatedPodGcThreshold": most}))
}
