//! Properties that AWS keeps as they were when a template loses them.
//!
//! Synthesis writes their off values if the lock recalls that they were set. A lock may be too old
//! for that, so the deployed templates have the last word.

use serde_json::{Value as Json, json};

use super::resolve::Resource;
use super::{Change, Comparison, Effect, kinds, usual_username};
use crate::base::Diagnostic;
use crate::model::assembly::{Action, Assembly, StepRole};
use crate::model::cfn::components::{
    self, EVENT_TTL_MINUTES, MAX_TERMINATED_PODS, NODE_PORTS, SCORING, SYNC_PERIOD_SECONDS,
};

const SPOT: &str = "/MixedInstancesPolicy/InstancesDistribution";

/// Gives each such property that is in `deployed`, and not in `wanted`, its off value there.
/// Resources that the user wrote stay as written.
pub fn add_off_values(deployed: &Assembly, wanted: &mut Assembly) {
    for (name, step) in &mut wanted.steps {
        let (Some(Action::Stack(old)), Action::Stack(new)) =
            (deployed.steps.get(name).map(|it| &it.action), &mut step.action)
        else {
            continue;
        };
        if matches!(step.role, StepRole::Resources | StepRole::Construct) {
            continue;
        }
        for (id, resource) in new.template["Resources"].as_object_mut().into_iter().flatten() {
            let old = &old.template["Resources"][id];
            if let Some(kind) = old["Type"].as_str().filter(|kind| resource["Type"] == *kind)
                && let Some(properties) = resource.get_mut("Properties")
            {
                add_to_resource(kind, &old["Properties"], properties);
            }
        }
    }
}

fn add_to_resource(kind: &str, old: &Json, new: &mut Json) {
    for (parent, key, off) in off_values(kind, new) {
        if old.pointer(parent).is_some_and(|it| it.get(key).is_some())
            && let Some(Json::Object(parent)) = new.pointer_mut(parent)
        {
            parent.entry(key).or_insert(off);
        }
    }
}

/// The pointer of each property's parent, its key and its off value, for a resource like `wanted`.
fn off_values(kind: &str, wanted: &Json) -> Vec<(&'static str, &'static str, Json)> {
    let off = || json!({"Enabled": false});
    match kind {
        kinds::CLUSTER => {
            let mut all = vec![
                ("", "ComputeConfig", off()),
                ("", "ControlPlaneScalingConfig", json!({"Tier": "standard"})),
                ("", "DeletionProtection", json!(false)),
                ("", "StorageConfig", json!({"BlockStorage": off()})),
                ("", "UpgradePolicy", json!({"SupportType": "EXTENDED"})),
                ("", "ZonalShiftConfig", off()),
                ("/KubernetesNetworkConfig", "ElasticLoadBalancing", off()),
                ("", "RemoteNetworkConfig", json!({})),
                ("/RemoteNetworkConfig", "RemoteNodeNetworks", json!([])),
                ("/RemoteNetworkConfig", "RemotePodNetworks", json!([])),
                ("/ResourcesVpcConfig", "ControlPlaneEgressMode", json!("AWS_MANAGED")),
                ("/ResourcesVpcConfig", "PublicAccessCidrs", unlimited(wanted)),
                ("/ResourcesVpcConfig", "SecurityGroupIds", json!([])),
            ];
            all.extend(of_components());
            let is_auto = wanted["ComputeConfig"]["Enabled"] == true;
            all.extend(is_auto.then(|| ("/ComputeConfig", "NodePools", json!([]))));
            all
        }
        kinds::ACCESS_ENTRY => {
            let mut all =
                vec![("", "AccessPolicies", json!([])), ("", "KubernetesGroups", json!([]))];
            let person = wanted["PrincipalArn"].as_str().filter(|_| wanted["Type"] == "STANDARD");
            all.extend(person.map(|arn| ("", "Username", usual_username(arn).into())));
            all
        }
        kinds::ADDON => {
            vec![
                ("", "ConfigurationValues", json!("{}")),
                ("", "PodIdentityAssociations", json!([])),
            ]
        }
        kinds::AUTO_SCALING_GROUP => {
            let mut all = vec![
                ("", "CapacityRebalance", json!(false)),
                (SPOT, "OnDemandBaseCapacity", json!(0)),
                (SPOT, "SpotMaxPrice", json!("")),
            ];
            let spot = wanted.pointer(SPOT).unwrap_or(&Json::Null);
            let has_pools = spot["SpotAllocationStrategy"] == "lowest-price";
            all.extend(has_pools.then(|| (SPOT, "SpotInstancePools", json!(2))));
            all
        }
        kinds::CAPABILITY => vec![
            ("", "Configuration", json!({})),
            (
                "/Configuration",
                "Ack",
                json!({"EnableCrossNamespace": false, "DisabledServices": []}),
            ),
            ("/Configuration/ArgoCd", "NetworkAccess", json!({"VpceIds": []})),
            ("/Configuration/ArgoCd", "RbacRoleMappings", json!([])),
        ],
        kinds::MANAGED_GROUP => {
            let mut all = vec![("", "NodeRepairConfig", off())];
            if wanted["WarmPoolConfig"]["Enabled"] == true {
                all.push(("/WarmPoolConfig", "MaxGroupPreparedCapacity", json!(-1)));
                all.push(("/WarmPoolConfig", "ReuseOnScaleIn", json!(false)));
            }
            // With an image of its own, it is a new group that never had a pool.
            all.extend(wanted["AmiType"].is_string().then(|| ("", "WarmPoolConfig", off())));
            all
        }
        kinds::POD_IDENTITY => vec![("", "DisableSessionTags", json!(false))],
        _ => Vec::new(),
    }
}

/// The defaults of the Kubernetes components. A parent comes before what it holds.
fn of_components() -> [(&'static str, &'static str, Json); 7] {
    let (api, manager) = ("/KubeApiServerConfig", "/KubeControllerManagerConfig");
    let within = |parent, (key, value)| (parent, key, value);
    [
        ("", "KubeSchedulerConfig", components::scheduler(SCORING, Vec::new())),
        ("", &api[1..], json!({})),
        within(api, components::event_ttl(format!("{EVENT_TTL_MINUTES}m"))),
        within(api, components::node_ports(NODE_PORTS)),
        ("", &manager[1..], json!({})),
        within(manager, components::sync_period(format!("{SYNC_PERIOD_SECONDS}s"))),
        within(manager, components::terminated_pods(MAX_TERMINATED_PODS)),
    ]
}

fn unlimited(cluster: &Json) -> Json {
    if cluster["ResourcesVpcConfig"]["EndpointPublicAccess"] == false {
        json!([])
    } else if cluster["KubernetesNetworkConfig"]["IpFamily"] == "ipv6" {
        json!(["0.0.0.0/0", "::/0"])
    } else {
        json!(["0.0.0.0/0"])
    }
}

impl<'a> Comparison<'a> {
    /// Refuses the loss of a role or a policy that has no off value, as it would stay in force.
    pub(super) fn check_lost_role(&self, change: &Change, old: &Resource<'a>, new: &Resource<'a>) {
        let lasting: &[_] = match new.kind {
            // EKS takes the role away by itself when the add-on gets an association.
            kinds::ADDON if new.properties.get("PodIdentityAssociations").items().is_empty() => {
                &[(
                    "ServiceAccountRoleArn",
                    "its role by IRSA",
                    "keep the role, or remove the add-on in one deploy and add it in the next",
                )]
            }
            kinds::POD_IDENTITY => &[
                (
                    "TargetRoleArn",
                    "its target role",
                    "keep it, or remove the service account in one deploy and add it in the next",
                ),
                (
                    "Policy",
                    "its session policy",
                    "have it allow everything, or remove the service account in one deploy and \
                     add it in the next",
                ),
            ],
            _ => return,
        };
        if change.action == Effect::Replace || self.after.stack(&change.step).is_none() {
            return;
        }
        for &(key, what, fix) in lasting {
            if !old.properties.get(key).is_absent() && new.properties.get(key).is_absent() {
                let Change { step, id, .. } = change;
                let path = self.after.assembly.steps[step].path.clone();
                let cause = format!("an update cannot take {what} from {step}/{id}");
                self.refusals.borrow_mut().push(Diagnostic::error("role-stays", path, cause, fix));
            }
        }
    }
}
