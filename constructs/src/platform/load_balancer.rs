//! The AWS Load Balancer Controller.

use serde_json::{Value as Json, json};

use crate::api::{Capability, Chart, Construct, Path, Preset, Role, Scope, ServiceAccount};
use crate::spec::LoadBalancerController;

/// The name of its chart, its release and its service account.
const NAME: &str = "aws-load-balancer-controller";

impl Construct for LoadBalancerController {
    fn path(&self) -> Path {
        Path::from("loadBalancerController")
    }

    fn build(&self, scope: &mut Scope<'_>) {
        let this = self.clone();
        scope.later(move |scope| this.install(scope));
    }
}

impl LoadBalancerController {
    fn install(&self, scope: &mut Scope<'_>) {
        let namespace = self.namespace.as_deref().unwrap_or("kube-system");
        let role = Role::new().presets([Preset::LoadBalancerController]);
        let identity = scope.identity_in(namespace);
        scope.add(&ServiceAccount::new(namespace, NAME).identity(identity).role(role));

        // From its installation until its pods run, its webhook refuses every new Service. So the
        // add-ons come before it, and the other charts and manifests after it.
        let chart = self.source().after_addons().provides([Capability::LoadBalancers]);
        let chart = (chart.namespace(namespace).needs(&self.needs).managed_by(self.managed_by))
            .upgrade_crds(true)
            .values_files(&self.values_files)
            .values(own_values(scope))
            .values(&self.values);
        chart.build(scope);
    }

    fn source(&self) -> Chart {
        let own = Chart::new(NAME, NAME).repository("https://aws.github.io/eks-charts");
        let chart = own.mirrored(self.chart.as_deref(), self.repository.as_deref());
        self.version.iter().fold(chart, Chart::version)
    }
}

fn own_values(scope: &Scope<'_>) -> Json {
    let cluster = scope.cluster();
    let mut values = json!({
        "clusterName": cluster.name(),
        // It would ask instance metadata for these two, which pods cannot reach.
        "region": cluster.region(),
        "vpcId": cluster.vpc_id(),
        "serviceAccount": {"create": false, "name": NAME},
        // With a new certificate at each upgrade, the webhook would fail until the pods reload it.
        "keepTLSSecret": true,
    });
    if !cluster.tags().is_empty() {
        values["defaultTags"] = json!(cluster.tags());
    }
    let tolerations = scope.controller_tolerations();
    if !tolerations.is_empty() {
        values["tolerations"] = json!(tolerations);
    }
    if cluster.has_auto_mode() {
        // Auto Mode serves the Services that name no class.
        values["enableServiceMutatorWebhook"] = json!(false);
    }
    if scope.is_isolated() {
        // It would wait for these services at each change of a load balancer.
        for service in ["enableShield", "enableWaf", "enableWafv2"] {
            values[service] = json!(false);
        }
    }
    values
}
