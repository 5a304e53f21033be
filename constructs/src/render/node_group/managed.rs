//! A group that EKS manages. It has no name of its own and holds its own instance types, so that a
//! replacement can be made before the old group goes.

use serde_json::json;

use super::{stack, template};
use crate::base::settings::Switch;
use crate::model::assembly::GROUP_RESOURCE;
use crate::model::cfn::{Stack, eks, function};
use crate::model::value::{Parameter, RoleArn, Text};
use crate::render::Scope;
use crate::resolve::GroupPlan;
use crate::spec::{
    Capacity, Effect, Repair, RepairAction, RepairOverride, Taint, Trust, UpdateStrategy,
};

/// Returns the group's name and its role.
pub(super) fn add(plan: &GroupPlan, scope: &mut Scope<'_>, stack: &mut Stack) -> (Text, RoleArn) {
    let (group, size) = (&plan.group, plan.group.size);
    let role = scope.add_role(
        stack,
        "Role",
        &group.role.for_nodes(),
        Trust::service(scope.partition.ec2_principal),
    );
    let launch_template = template_version(plan, scope, stack);
    let ami_type = plan.image.ami_type().filter(|_| plan.eks_picks_image());
    let (path, update) = (scope.path(), &group.update);
    let repair = match &group.repair {
        Switch::On(repair) => Some(repair.config()),
        Switch::Off => Some(eks::RepairConfig::default()),
        Switch::Unset => None,
    };

    let resource = eks::Nodegroup {
        cluster_name: scope.cluster.name.clone(),
        nodegroup_name: plan.adopted().and_then(|origin| origin.found.name.clone()),
        node_role: role.arn(),
        subnets: plan.launch.subnets.iter().map(|subnet| subnet.id.clone()).collect(),
        version: ami_type.is_some().then(|| plan.version.clone()),
        ami_type,
        capacity_type: match group.capacity {
            Capacity::OnDemand | Capacity::Reserved => "ON_DEMAND",
            Capacity::Spot => "SPOT",
            Capacity::CapacityBlock => "CAPACITY_BLOCK",
        },
        instance_types: if template::holds_type(plan) {
            Vec::new()
        } else {
            plan.launch.type_names()
        },
        launch_template,
        scaling_config: eks::ScalingConfig {
            min_size: size.min,
            // EKS takes an empty group, but not one that could never grow.
            max_size: size.max.max(1),
            desired_size: if size.is_fixed() {
                json!(size.min)
            } else {
                json!(stack::optional_size(stack))
            },
        },
        update_config: eks::UpdateConfig {
            max_unavailable: update
                .max_unavailable
                .or(update.max_unavailable_percentage.is_none().then_some(1)),
            max_unavailable_percentage: update.max_unavailable_percentage,
            update_strategy: if group.strategy() == UpdateStrategy::Surge {
                "DEFAULT"
            } else {
                "MINIMAL"
            },
        },
        node_repair_config: scope.facts.or_off(
            &path,
            "repair",
            repair,
            eks::RepairConfig::default(),
        ),
        warm_pool_config: match &group.warm_pool {
            Switch::On(pool) => Some(eks::WarmPoolConfig {
                enabled: true,
                pool_state: Some(pool.state.as_str().to_uppercase()),
                min_size: Some(pool.min),
                // EKS keeps a limit that is left out; this value lifts it.
                max_group_prepared_capacity: (scope.facts)
                    .or_off(&path, "maxPrepared", pool.max_prepared.map(i64::from), -1)
                    .into(),
                reuse_on_scale_in: scope
                    .facts
                    .ever_set(&path, "warmReuse", pool.reuse)
                    .then_some(pool.reuse),
            }),
            Switch::Off => Some(eks::WarmPoolConfig::default()),
            Switch::Unset => None,
        },
        force_update_enabled: update.force.then_some(true),
        // The user data has them all. These are for autoscalers, which ask EKS about an empty group.
        labels: plan
            .labels
            .clone()
            .into_iter()
            .filter(|(key, value)| takes_label(key, value))
            .collect(),
        taints: group.taints.iter().filter(|taint| takes_taint(taint)).map(taint).collect(),
    };
    let handle = stack.add_lazily(GROUP_RESOURCE, resource);
    plan.adopted().inspect(|origin| origin.found.restore_fixed(stack, &handle));
    plan.origin.iter().for_each(|origin| origin.found.restore_kept(stack, &handle));
    (handle.attribute("NodegroupName"), role.arn())
}

/// None for a group that was adopted without a template, as it can never get one.
fn template_version(
    plan: &GroupPlan,
    scope: &mut Scope<'_>,
    stack: &mut Stack,
) -> Option<eks::TemplateVersion> {
    let (id, mut version): (Text, Text) = match plan.given_template() {
        Some((id, version)) => (id.into(), version.to_string().into()),
        None if plan.keeps_template() => return None,
        None => {
            let made = template::add(plan, scope, stack, None);
            (made.reference(), made.attribute("LatestVersionNumber"))
        }
    };
    if plan.group.strategy() == UpdateStrategy::Manual {
        version = function::if_given(stack, "HoldsVersion", Parameter::HeldVersion, Some(version));
    }
    Some(eks::TemplateVersion { id, version })
}

/// Whether the EKS API takes a label, which it is stricter about than the kubelet.
pub(crate) fn takes_label(key: &str, value: &str) -> bool {
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    let is_reserved = ["kubernetes.io", "k8s.io", "eks.amazonaws.com"]
        .iter()
        .any(|reserved| domain.ends_with(reserved));
    key.len() <= 63 && !value.is_empty() && !is_reserved
}

/// Whether the EKS API takes a taint. Its limit on the key counts the prefix too.
pub(crate) fn takes_taint(taint: &Taint) -> bool {
    taint.key.len() <= 63
}

fn taint(taint: &Taint) -> eks::Taint {
    eks::Taint {
        key: taint.key.clone(),
        value: taint.given_value().map(str::to_owned),
        effect: match taint.effect {
            Effect::NoSchedule => "NO_SCHEDULE",
            Effect::PreferNoSchedule => "PREFER_NO_SCHEDULE",
            Effect::NoExecute => "NO_EXECUTE",
        },
    }
}

impl Repair {
    pub(super) fn config(&self) -> eks::RepairConfig {
        let entry = |fault: &RepairOverride| eks::RepairOverride {
            node_monitoring_condition: fault.condition.clone(),
            node_unhealthy_reason: fault.reason.clone(),
            min_repair_wait_time_mins: fault.wait_minutes,
            repair_action: match fault.action {
                RepairAction::Replace => "Replace",
                RepairAction::Reboot => "Reboot",
                RepairAction::NoAction => "NoAction",
            },
        };
        eks::RepairConfig {
            enabled: true,
            max_unhealthy_node_threshold_count: self.max_unhealthy,
            max_unhealthy_node_threshold_percentage: self.max_unhealthy_percentage,
            max_parallel_nodes_repaired_count: self.max_parallel,
            max_parallel_nodes_repaired_percentage: self.max_parallel_percentage,
            node_repair_config_overrides: self.overrides.iter().map(entry).collect(),
        }
    }
}
