//! GPU and EFA metrics, and node health.

use serde_json::json;

use crate::api::{Addon, Construct, Diagnostic, Path, Scope};
use crate::spec::GpuMonitoring;

const CLOUD_WATCH: &str = "amazon-cloudwatch-observability";

impl Construct for GpuMonitoring {
    fn path(&self) -> Path {
        Path::from("gpuMonitoring")
    }

    fn build(&self, scope: &mut Scope<'_>) {
        let this = self.clone();
        scope.later(move |scope| this.install(scope));
    }
}

impl GpuMonitoring {
    fn install(&self, scope: &mut Scope<'_>) {
        if !scope.has_linux_instances() {
            let cause = "its agents run on Linux instances, and this cluster has none";
            let fix = "add a group or a pool, or remove this";
            return scope.report(Diagnostic::error("no-instances", scope.path(), cause, fix));
        }
        // By default the agent reads EFA's counters, and scrapes NVIDIA's exporter. Only newer
        // versions have keys that say so.
        let mut metrics = json!(null);
        // An agent that was adopted goes on sending what it did.
        let is_adopted = scope.has_adopted_addon(CLOUD_WATCH);
        if self.logs || !is_adopted {
            metrics["containerLogs"]["enabled"] = json!(self.logs);
        }
        if !is_adopted {
            // It would put an agent into every pod behind a Service.
            metrics["applicationSignals"]["enabled"] = json!(false);
        }
        scope.require_addon(Addon::new(CLOUD_WATCH).configuration(metrics));

        // Auto Mode's nodes have it built in.
        if scope.has_own_nodes() {
            // The part that watches GPUs tolerates no taint by itself.
            let anywhere = json!({"dcgmAgent": {"tolerations": [{"operator": "Exists"}]}});
            scope.require_addon(Addon::new("eks-node-monitoring-agent").configuration(anywhere));
        }
    }
}
