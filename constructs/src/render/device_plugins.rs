//! The plugins through which pods get EFAs, GPUs and Neuron devices.

use serde_json::{Value as Json, json};

use super::{Construct, Scope, manifest};
use crate::base::settings::{Overlay, Switch};
use crate::base::{Path, region};
use crate::model::Need;
use crate::model::assembly::{Capability, GROUP_LABEL, StepRole};
use crate::model::catalogue::Accelerator;
use crate::resolve::{EFA_LABEL, EFA_RESOURCE, GroupPlan, Lineage, Plan, PoolPlan};
use crate::spec::{Chart, Cluster, DevicePlugin, DevicePlugins, Family, PoolType, Taint};

const EFA_CHART: &str = "aws-efa-k8s-device-plugin";

/// The nodes that need one plugin.
#[derive(Default)]
struct Users<'a> {
    groups: Vec<&'a str>,
    /// The instance types of adopted groups, whose nodes lack their group's label.
    types: Vec<&'a str>,
    pools: Vec<&'a str>,
    tolerations: Vec<Json>,
}

impl<'a> Users<'a> {
    fn of_efa(plan: &'a Plan) -> Self {
        Self::find(
            plan,
            |group| group.group.launch_template.efa.is_on(),
            |pool| pool.kind == PoolType::Karpenter && pool.pool.launch_template.efa.is_on(),
        )
    }

    fn of(accelerator: Accelerator, plan: &'a Plan) -> Self {
        let lacks_it = |family: Family| {
            !family.is_windows()
                && (accelerator != Accelerator::Nvidia || family != Family::Bottlerocket)
        };
        Self::find(
            plan,
            |group| group.launch.has(accelerator) && lacks_it(group.image.family),
            |pool| {
                pool.kind == PoolType::Karpenter
                    && pool.accelerators.contains(&accelerator)
                    && lacks_it(pool.pool.launch_template.family())
            },
        )
    }

    fn find(
        plan: &'a Plan,
        by_group: impl Fn(&GroupPlan) -> bool,
        by_pool: impl Fn(&PoolPlan) -> bool,
    ) -> Self {
        let mut users = Self::default();
        let mut taints: Vec<&Taint> = Vec::new();
        for plan in plan.groups.iter().filter(|plan| by_group(plan)) {
            users.groups.push(&plan.group.name);
            if plan.keeps_template() {
                users.types.extend(plan.launch.machines.iter().map(|it| it.name.as_str()));
            }
            taints.extend(&plan.group.taints);
        }
        for plan in plan.pools.iter().filter(|plan| by_pool(plan)) {
            users.pools.push(&plan.pool.name);
            taints.extend(plan.pool.taints.iter().chain(&plan.pool.startup_taints));
        }
        users.tolerations = taints.into_iter().map(Taint::toleration).collect();
        users.tolerations.sort_by_cached_key(Json::to_string);
        users.tolerations.dedup();
        users.tolerations.push(json!({"key": "CriticalAddonsOnly", "operator": "Exists"}));
        users
    }

    fn exist(&self) -> bool {
        !(self.groups.is_empty() && self.pools.is_empty())
    }

    /// The chart's own affinity waits for labels from a feature discovery that is not installed.
    fn nvidia_affinity(&self) -> Json {
        let one_of =
            |key: &str, values: &[&str]| json!({"key": key, "operator": "In", "values": values});
        let has_gpu = one_of("karpenter.k8s.aws/instance-gpu-manufacturer", &["nvidia"]);
        let in_groups = vec![one_of(GROUP_LABEL, &self.groups)];
        let of_types = vec![one_of("node.kubernetes.io/instance-type", &self.types)];
        let in_pools = vec![one_of("karpenter.sh/nodepool", &self.pools), has_gpu];
        let terms: Vec<Json> =
            [(&self.groups, in_groups), (&self.types, of_types), (&self.pools, in_pools)]
                .into_iter()
                .filter(|(names, _)| !names.is_empty())
                .map(|(_, expressions)| json!({"matchExpressions": expressions}))
                .collect();
        json!({"nodeAffinity": {
            "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms},
        }})
    }
}

impl DevicePlugins {
    /// Each plugin that is needed: its key, its settings, and its maker's chart with our values.
    fn needed(&self, scope: &Scope<'_>) -> Vec<(&'static str, &Switch<DevicePlugin>, Chart)> {
        let plan = &scope.plan;
        let (efa, nvidia, neuron) = (
            Users::of_efa(plan),
            Users::of(Accelerator::Nvidia, plan),
            Users::of(Accelerator::Neuron, plan),
        );
        let efa_chart = efa.exist().then(|| {
            // The chart's own list of instance types would miss new ones.
            let nodes = json!({"keys": [EFA_LABEL], "values": ["true"]});
            let mut values =
                json!({"supportedInstanceLabels": nodes, "tolerations": efa.tolerations});
            // Its own registry is us-west-2's, which other partitions and VPC endpoints cannot reach.
            if let Some(registry) = region::addon_registry(&scope.cluster.region) {
                values["image"]["repository"] = json!(format!("{registry}/eks/{EFA_CHART}"));
            }
            // Karpenter attaches all of a type's EFAs if any pod of the new node names the
            // resource, be it a daemon's and the amount zero. This leaves them all to other pods.
            if plan.pools.iter().any(|pool| pool.gets_efas_by_plugin) {
                let none = json!({EFA_RESOURCE: "0"});
                values["resources"] = json!({"limits": none, "requests": none});
            }
            Chart::new(EFA_CHART, EFA_CHART)
                .repository("https://aws.github.io/eks-charts")
                .values(values)
        });
        let nvidia_chart = nvidia.exist().then(|| {
            let values = json!({
                "affinity": nvidia.nvidia_affinity(),
                // Otherwise each pod that asks for a GPU is given every EFA too.
                "mofedEnabled": false,
                "tolerations": nvidia.tolerations,
            });
            Chart::new("nvidia-device-plugin", "nvidia-device-plugin")
                .repository("https://nvidia.github.io/k8s-device-plugin")
                .values(values)
        });
        let neuron_chart = neuron.exist().then(|| {
            // The chart's problem detector needs a role, and is not the plugin.
            Chart::new("neuron-device-plugin", "oci://public.ecr.aws/neuron/neuron-helm-chart")
                .values(json!({
                    "devicePlugin": {"tolerations": neuron.tolerations},
                    "npd": {"enabled": false},
                }))
        });
        let all = [
            ("efa", &self.efa, efa_chart),
            ("nvidia", &self.nvidia, nvidia_chart),
            ("neuron", &self.neuron, neuron_chart),
        ];
        all.into_iter()
            .filter_map(|(key, switch, chart)| {
                Some((key, switch, chart?)).filter(|_| *switch != Switch::Off)
            })
            .collect()
    }
}

impl DevicePlugin {
    fn customize(self, makers: Chart) -> Chart {
        let chart = makers.mirrored(self.chart.as_deref(), self.repository.as_deref());
        Chart {
            version: self.version,
            namespace: self.namespace.or_else(|| Some("kube-system".to_owned())),
            values_files: self.values_files,
            needs: self.needs,
            managed_by: self.managed_by,
            ..chart.values(self.values)
        }
    }
}

impl Construct for DevicePlugins {
    fn path(&self) -> Path {
        Path::from("devicePlugins")
    }

    fn build(&self, scope: &mut Scope<'_>) {
        if !scope.is_slot(self, Some(&scope.cluster.device_plugins)) {
            return;
        }
        for (key, switch, makers) in self.needed(scope) {
            let chart = switch.on().cloned().unwrap_or_default().customize(makers);
            let path = self.path().key(key);
            let mut needs = vec![Need::Kubernetes];
            // What the user has it wait for may itself wait for those pools.
            if !(key == "efa" && chart.needs.is_empty() && put_before_pools(&chart, scope)) {
                needs.push(Need::Capability(Capability::Compute));
            }
            needs.extend(manifest::listed_needs(&path, &chart.needs));
            scope.at(Lineage(vec![path]), |scope| {
                chart.install(scope, StepRole::DevicePlugin, needs);
            });
        }
    }

    fn join(self, cluster: &mut Cluster) {
        cluster.device_plugins.overlay(self);
    }
}

/// Has each pool that owes its EFAs to the plugin wait for it, and says whether there is one.
fn put_before_pools(plugin: &Chart, scope: &mut Scope<'_>) -> bool {
    let pools = scope.plan.pools.iter().filter(|plan| plan.gets_efas_by_plugin);
    let steps: Vec<String> = pools.map(|plan| plan.pool.manifests_step()).collect();
    for draft in scope.drafts.iter_mut().filter(|draft| steps.contains(&draft.name)) {
        draft.needs.push(Need::Step(plugin.step()));
    }
    !steps.is_empty()
}
