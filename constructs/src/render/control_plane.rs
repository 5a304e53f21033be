//! The `cluster` stack: the control plane, its role, its key and its logs.

use std::collections::BTreeSet;

use serde_json::json;

use super::attributes::{self, CLUSTER_ID};
use super::iam::cni;
use super::{Construct, Scope, auto_mode, hybrid, local_cluster};
use crate::base::Path;
use crate::base::settings::Overlay;
use crate::model::assembly::{CLUSTER_STEP, StepRole};
use crate::model::cfn::RawResource;
use crate::model::cfn::iam::PolicyDocument;
use crate::model::cfn::{Stack, eks, function, services};
use crate::model::lock::{Adopted, ClusterFact};
use crate::model::value::{KeyArn, RoleArn, Text};
use crate::resolve::{Subnet, service_range};
use crate::spec::{
    Authentication, Cluster, ControlPlane, ControlPlaneEgress, IpFamily, LogType, Logs, Role,
    ScalingTier, Statement, Subnets, SupportType, Trust,
};

pub(super) fn build(settings: &ControlPlane, scope: &mut Scope<'_>) {
    let cluster = scope.cluster;
    let mut stack = scope.stack_named(StepRole::ControlPlane, CLUSTER_STEP, "its control plane");
    stack.add_tags(&settings.tags);
    let adopted = scope.facts.adopted(&scope.path());
    let key = settings.secrets_encryption.on().map(|encryption| {
        encryption.key_arn.clone().unwrap_or_else(|| add_key(&mut stack, &cluster.name))
    });
    let role_arn = add_role(settings, scope, &mut stack, key.clone());
    let log_types: BTreeSet<LogType> = settings.logs.types.iter().copied().collect();
    let has_log_group =
        settings.logs.retention_days.is_none() && scope.facts.does_without(Adopted::LOG_GROUP);
    // EKS would make this group itself, but keep it for good and leave it behind.
    let log_group = (!log_types.is_empty() && !has_log_group).then(|| {
        let retention_in_days =
            Some(settings.logs.retention_days.unwrap_or(Logs::USUAL_RETENTION_DAYS))
                .filter(|days| *days > 0);
        let log_group_name = format!("/aws/eks/{}/cluster", cluster.name);
        stack.add("LogGroup", services::LogGroup { log_group_name, retention_in_days })
    });
    let enabled_types =
        Some(log_types.iter().map(|log| eks::LogType { r#type: log.as_str() }).collect());
    let compute_config = auto_mode::compute_config(scope, &mut stack);
    let auto_mode = || compute_config.as_ref().map(|it| eks::Enabled { enabled: it.enabled });
    let subnets = subnets(settings, scope);
    let is_ipv4 = cluster.network.ip_family == IpFamily::Ipv4;

    let (path, facts) = (scope.path(), &mut scope.facts);
    let public_cidrs = Some(settings.endpoint.public_cidrs.clone()).filter(|it| !it.is_empty());
    let resource = eks::Cluster {
        name: cluster.name.clone(),
        version: cluster.version.clone(),
        role_arn: role_arn.clone(),
        access_config: eks::AccessConfig {
            authentication_mode: match settings.authentication {
                _ if cluster.is_local_on_ebs() => "CONFIG_MAP",
                Authentication::Api => "API",
                Authentication::ApiAndConfigMap => "API_AND_CONFIG_MAP",
                Authentication::ConfigMap => "CONFIG_MAP",
            },
            // EKS does not say what an adopted cluster was made with, here or below.
            bootstrap_cluster_creator_admin_permissions: settings
                .creator_admin
                .or(adopted.is_none().then_some(true)),
        },
        // This is create-only, and Auto Mode can be turned on later only if it is false.
        bootstrap_self_managed_addons: adopted.is_none().then(|| cluster.is_local_on_ebs()),
        resources_vpc_config: eks::VpcConfig {
            subnet_ids: subnets.iter().map(|subnet| subnet.id.clone()).collect(),
            security_group_ids: facts.or_empty(
                &path,
                "securityGroups",
                settings.security_groups.clone(),
            ),
            endpoint_public_access: settings.has_public_endpoint(),
            endpoint_private_access: settings.endpoint.is_private(),
            control_plane_egress_mode: facts
                .or_off(&path, "egress", settings.egress, ControlPlaneEgress::AwsManaged)
                .map(ControlPlaneEgress::in_eks),
            public_access_cidrs: facts.or_off(
                &path,
                "publicCidrs",
                public_cidrs,
                unlimited(cluster),
            ),
        },
        kubernetes_network_config: eks::NetworkConfig {
            ip_family: cluster.network.ip_family.as_str(),
            service_ipv4_cidr: is_ipv4
                .then(|| service_range(cluster, &scope.plan.network.ranges).to_string()),
            elastic_load_balancing: auto_mode(),
        },
        storage_config: auto_mode().map(|block_storage| eks::StorageConfig { block_storage }),
        compute_config,
        encryption_config: Vec::from_iter(key.map(|key_arn| eks::EncryptionConfig {
            provider: eks::Provider { key_arn },
            resources: vec!["secrets"],
        })),
        // Always there, as CloudFormation refuses an update that takes it away.
        logging: eks::Logging { cluster_logging: eks::ClusterLogging { enabled_types } },
        upgrade_policy: facts
            .or_off(&path, "supportType", settings.support_type, SupportType::Extended)
            .map(|support| eks::UpgradePolicy { support_type: support.as_str().to_uppercase() }),
        zonal_shift_config: facts
            .or_off(&path, "zonalShift", settings.zonal_shift, false)
            .map(|enabled| eks::Enabled { enabled }),
        control_plane_scaling_config: facts
            .or_off(&path, "scalingTier", settings.scaling_tier, ScalingTier::Standard)
            .map(|tier| eks::ScalingTier { tier: tier.as_str() }),
        deletion_protection: facts
            .ever_set(&path, "deletionProtection", settings.deletion_protection)
            .then_some(settings.deletion_protection),
        kube_api_server_config: settings.api_server.config(&path, facts),
        kube_controller_manager_config: settings.controller_manager.config(&path, facts),
        kube_scheduler_config: settings.scheduler.config(&path, facts),
        rollback_config: (settings.rollback_timeout.as_ref())
            .and_then(|time| u32::try_from(time.as_seconds()?.div_ceil(60)).ok())
            .map(|timeout_minutes| eks::RollbackConfig { timeout_minutes }),
        remote_network_config: hybrid::config(settings.remote_networks.as_ref(), &path, facts),
        outpost_config: local_cluster::config(cluster),
    };
    let handle = stack.add(CLUSTER_ID, resource);
    adopted.inspect(|found| found.restore_kept(&mut stack, &handle));
    if let Some(log_group) = &log_group {
        stack.order(log_group, &handle);
    }

    scope.plan.control_plane_subnets = subnets;
    finish(stack, role_arn, scope);
}

/// Another tool's control plane is in no stack of eksmith's. This one holds nothing real, and its
/// tags tell `destroy` and `janitor` whose the cluster is.
fn attach(fact: &ClusterFact, scope: &mut Scope<'_>) {
    let holds = "marks it as another tool's, which eksmith only adds to";
    let mut stack = scope.stack_named(StepRole::ControlPlane, CLUSTER_STEP, holds);
    stack.add("Attachment", RawResource::new("AWS::CloudFormation::WaitConditionHandle", ()));
    finish(stack, fact.role_arn.as_str().into(), scope);
}

/// Offers the control plane's values to the other steps, and adds its stack.
fn finish(mut stack: Stack, role_arn: RoleArn, scope: &mut Scope<'_>) {
    let cluster = scope.cluster;
    let attributes = [
        ("arn", attributes::arn(cluster)),
        ("certificateAuthority", attributes::certificate_authority(cluster)),
        ("endpoint", attributes::endpoint(cluster)),
        ("oidcIssuer", attributes::oidc_issuer(cluster)),
        ("securityGroupId", attributes::security_group(cluster).text()),
        ("serviceCidr", attributes::services(scope).0),
    ];
    let has_issuer = !cluster.is_local_on_ebs();
    for (name, value) in
        attributes.into_iter().filter(|(name, _)| has_issuer || *name != "oidcIssuer")
    {
        stack.publish(value.clone());
        scope.export(format!("cluster.{name}"), value);
    }
    scope.export("cluster.roleArn", role_arn);
    scope.export("cluster.name", &cluster.name);
    scope.export("cluster.region", &cluster.region);
    scope.export("cluster.partition", scope.partition.name);
    scope.export("cluster.account", function::local("{account}", ""));
    scope.add_stack(stack);
}

/// The ranges of an endpoint that `publicCidrs` no longer limits.
fn unlimited(cluster: &Cluster) -> Vec<String> {
    let ranges: &[&str] = match cluster.network.ip_family {
        _ if !cluster.control_plane.has_public_endpoint() => &[],
        IpFamily::Ipv4 => &["0.0.0.0/0"],
        IpFamily::Ipv6 => &["0.0.0.0/0", "::/0"],
    };
    ranges.iter().map(|range| (*range).to_owned()).collect()
}

fn add_key(stack: &mut Stack, cluster: &str) -> KeyArn {
    let account: Text = function::local("arn:{partition}:iam::{account}:root", "");
    let key = services::Key {
        description: format!("Encrypts the Secrets of the EKS cluster {cluster}"),
        enable_key_rotation: true,
        key_policy: PolicyDocument::new([Statement::allow(["kms:*"])
            .by(json!({"AWS": account}))
            .anywhere()]),
    };
    stack.add("SecretsKey", key).attribute("Arn")
}

fn add_role(
    settings: &ControlPlane,
    scope: &mut Scope<'_>,
    stack: &mut Stack,
    key: Option<KeyArn>,
) -> RoleArn {
    if let Some(arn) = &settings.role_arn {
        return arn.as_str().into();
    }
    // A local control plane runs on instances in the account, which take this role.
    let (policy, trust) = match scope.cluster.is_local() {
        true => {
            ("AmazonEKSLocalOutpostClusterPolicy", Trust::service(scope.partition.ec2_principal))
        }
        false => ("AmazonEKSClusterPolicy", Trust::control_plane()),
    };
    let mut role = Role::new().managed_policies([policy]);
    if let Some(key) = key {
        role = role.statement(
            Statement::allow_in("kms", "Decrypt DescribeKey Encrypt ListGrants").on([key.text()]),
        );
    }
    if cni::needs_resource_controller(&scope.plan) {
        role = role.managed_policies(["AmazonEKSVPCResourceController"]);
    }
    let role = Role {
        permissions_boundary: settings.permissions_boundary.clone(),
        ..auto_mode::control_plane_role(scope).on_top_of(role)
    };
    scope.add_role(stack, ROLE_ID, &role, trust).arn()
}

/// A control plane keeps its first zones for good, so a zone added later is left out.
fn subnets(settings: &ControlPlane, scope: &mut Scope<'_>) -> Vec<Subnet> {
    let path = scope.path();
    let network = &mut scope.plan.network;
    if let Some(subnet) = network.outpost_subnet().filter(|_| scope.cluster.is_local()) {
        // The lock still keeps a first zone, through which the Outpost reaches the region.
        let kept = scope.facts.placement(&path).iter().filter(|it| network.zones.contains(it));
        let first = Vec::from_iter(kept.chain(&network.zones).next().cloned());
        if !network.zones_are_guessed && !scope.facts.used.zones.is_empty() {
            scope.facts.place(&path, &first);
        }
        return vec![subnet];
    }
    if let Some(Subnets::Ids(_)) = settings.subnets {
        return network.select(&path, settings.subnets.as_ref(), &[], &mut scope.facts);
    }
    let mut zones: Vec<String> = scope
        .facts
        .placement(&path)
        .iter()
        .filter(|zone| network.zones.contains(zone))
        .cloned()
        .collect();
    if zones.len() < 2 {
        zones = network
            .zones
            .iter()
            .filter(|zone| network.takes_control_plane(zone))
            .cloned()
            .collect();
    }
    let subnets = network.select(&path, settings.subnets.as_ref(), &zones, &mut scope.facts);
    zones.retain(|zone| subnets.iter().any(|subnet| subnet.zone.as_ref() == Some(zone)));
    if !network.zones_are_guessed && !scope.facts.used.zones.is_empty() {
        scope.facts.place(&path, &zones);
    }
    subnets
}

pub(crate) const ROLE_ID: &str = "ClusterRole";

impl Construct for ControlPlane {
    fn path(&self) -> Path {
        Path::from("controlPlane")
    }

    fn build(&self, scope: &mut Scope<'_>) {
        if scope.is_slot(self, Some(&scope.cluster.control_plane)) {
            match scope.cluster.host_fact() {
                Some(fact) => attach(fact, scope),
                None => build(self, scope),
            }
        }
    }

    fn join(self, cluster: &mut Cluster) {
        cluster.control_plane.overlay(self);
    }
}
