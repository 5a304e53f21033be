//! The settings of the Kubernetes components that EKS runs.

use crate::base::settings::{Duration, Map, choices, settings};
use crate::model::cfn::components::NODE_PORTS;

settings! {
    /// How the scheduler ranks the nodes that a pod fits on.
    optional struct Scheduler {
        /// Which nodes it prefers. Left out, the least allocated.
        scoring: Option<Scoring>,
        /// How much each resource counts, from 1 to 100, as in `nvidia.com/gpu: 10`. Left out,
        /// `cpu` and `memory` count the same.
        weights: Map<u32>,
    }
}

choices! {
    /// Which nodes the scheduler prefers.
    enum Scoring {
        /// The emptiest, which spreads pods out.
        LeastAllocated = "leastAllocated",
        /// The fullest, which leaves whole nodes free.
        MostAllocated = "mostAllocated",
    }
}

settings! {
    /// The Kubernetes API server.
    optional struct ApiServer {
        /// How long events are kept. Left out, an hour.
        event_ttl: Option<Duration>,
        /// The lowest port of a NodePort Service. Left out, 30000.
        min_node_port: Option<u32>,
        /// The highest such port. Left out, 32767.
        max_node_port: Option<u32>,
    }
}

settings! {
    /// Kubernetes' own controllers.
    optional struct ControllerManager {
        /// How often horizontal pod autoscalers are evaluated. Left out, every 15 seconds.
        autoscaler_sync_period: Option<Duration>,
        /// How many ended pods are kept before the oldest are deleted. Left out, 12,500.
        max_terminated_pods: Option<u32>,
    }
}

choices! {
    /// How the control plane reaches webhooks and identity providers.
    enum ControlPlaneEgress {
        /// Through a network of AWS's.
        AwsManaged = "awsManaged",
        /// Through the routes of its subnets.
        CustomerRouted = "customerRouted",
        /// The mode that EKS calls `CUSTOMER_ISOLATED`.
        CustomerIsolated = "customerIsolated",
    }
}

impl ApiServer {
    /// The lowest and the highest port of a NodePort Service.
    pub(crate) fn node_ports(&self) -> (u32, u32) {
        (self.min_node_port.unwrap_or(NODE_PORTS.0), self.max_node_port.unwrap_or(NODE_PORTS.1))
    }
}
