//! `AWS::EKS::Cluster`: its properties, to and from the shapes of the EKS API.

use std::collections::BTreeSet;

use aws_sdk_eks::types::builders::VpcConfigRequestBuilder;
use aws_sdk_eks::types::{self as eks};
use serde::{Deserialize, Serialize};

use super::Tag;

const LOG_TYPES: [&str; 5] = ["api", "audit", "authenticator", "controllerManager", "scheduler"];

/// Structs that read and write as CloudFormation's, and refuse a property that they would drop.
macro_rules! properties {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "PascalCase", default, deny_unknown_fields)]
        pub struct $name { $($(#[$meta])* pub $field: $kind,)* }
    )*};
}

properties! {
    Cluster {
        name: String,
        version: Option<String>,
        role_arn: String,
        resources_vpc_config: Vpc,
        kubernetes_network_config: Network,
        access_config: Access,
        logging: Logging,
        encryption_config: Vec<Encryption>,
        bootstrap_self_managed_addons: Option<bool>,
        upgrade_policy: UpgradePolicy,
        zonal_shift_config: Switch,
        control_plane_scaling_config: Scaling,
        compute_config: Compute,
        storage_config: Storage,
        deletion_protection: bool,
        tags: BTreeSet<Tag>,
    }
    Vpc {
        subnet_ids: BTreeSet<String>,
        security_group_ids: BTreeSet<String>,
        #[serde(default = "yes")]
        endpoint_public_access: bool,
        endpoint_private_access: bool,
        public_access_cidrs: BTreeSet<String>,
    }
    Network {
        ip_family: Option<String>,
        service_ipv4_cidr: Option<String>,
        elastic_load_balancing: Switch,
    }
    Access {
        authentication_mode: Option<String>,
        bootstrap_cluster_creator_admin_permissions: Option<bool>,
    }
    Logging { cluster_logging: EnabledLogs, }
    EnabledLogs { enabled_types: BTreeSet<LogType>, }
    LogType { r#type: String, }
    Encryption { provider: Key, resources: Vec<String>, }
    Key { key_arn: String, }
    UpgradePolicy { support_type: Option<String>, }
    Compute { enabled: bool, node_pools: BTreeSet<String>, node_role_arn: Option<String>, }
    Scaling { tier: Option<String>, }
    Storage { block_storage: Switch, }
    Switch { enabled: bool, }
}

fn yes() -> bool {
    true
}

impl Cluster {
    /// Forgets what EKS chose, or does not report, where `wanted` leaves the choice to it.
    pub fn defer_to(&mut self, wanted: &Self) {
        let (network, its) =
            (&mut self.kubernetes_network_config, &wanted.kubernetes_network_config);
        network.ip_family.take_if(|_| its.ip_family.is_none());
        network.service_ipv4_cidr.take_if(|_| its.service_ipv4_cidr.is_none());
        self.version.take_if(|_| wanted.version.is_none());
        self.upgrade_policy
            .support_type
            .take_if(|it| it == "EXTENDED" && wanted.upgrade_policy.support_type.is_none());
        self.compute_config
            .node_role_arn
            .take_if(|_| wanted.compute_config.node_role_arn.is_none());
        for (config, its) in self.encryption_config.iter_mut().zip(&wanted.encryption_config) {
            config.resources.clone_from(&its.resources);
        }
        let tier = &wanted.control_plane_scaling_config.tier;
        self.control_plane_scaling_config.tier.take_if(|it| it == "standard" && tier.is_none());
        self.bootstrap_self_managed_addons = wanted.bootstrap_self_managed_addons;
        let (access, its) = (&mut self.access_config, &wanted.access_config);
        access.authentication_mode.take_if(|_| its.authentication_mode.is_none());
        if access.bootstrap_cluster_creator_admin_permissions.is_none()
            || its.bootstrap_cluster_creator_admin_permissions.is_none()
        {
            access.bootstrap_cluster_creator_admin_permissions =
                its.bootstrap_cluster_creator_admin_permissions;
        }
        let (vpc, its) = (&mut self.resources_vpc_config, &wanted.resources_vpc_config);
        let is_default = its.public_access_cidrs.is_empty()
            && vpc.public_access_cidrs.iter().all(|cidr| cidr.ends_with("/0"));
        if is_default || !its.endpoint_public_access {
            vpc.public_access_cidrs.clone_from(&its.public_access_cidrs);
        }
    }

    pub(super) fn network(&self) -> VpcConfigRequestBuilder {
        let Vpc { subnet_ids, security_group_ids, .. } = self.resources_vpc_config.clone();
        eks::VpcConfigRequest::builder()
            .set_subnet_ids(Some(Vec::from_iter(subnet_ids)))
            .set_security_group_ids(Some(Vec::from_iter(security_group_ids)))
    }

    pub(super) fn with_endpoint(
        &self,
        request: VpcConfigRequestBuilder,
    ) -> VpcConfigRequestBuilder {
        let vpc = &self.resources_vpc_config;
        let mut cidrs = Vec::from_iter(vpc.public_access_cidrs.clone());
        if cidrs.is_empty() {
            cidrs.push("0.0.0.0/0".to_owned());
        }
        request
            .endpoint_public_access(vpc.endpoint_public_access)
            .endpoint_private_access(vpc.endpoint_private_access)
            .set_public_access_cidrs(vpc.endpoint_public_access.then_some(cidrs))
    }

    /// A type that is left out of a request stays as it was, so each is named as on or as off.
    pub(super) fn logging(&self) -> eks::Logging {
        let on: Vec<_> =
            self.logging.cluster_logging.enabled_types.iter().map(|it| &*it.r#type).collect();
        let off = LOG_TYPES.into_iter().filter(|kind| !on.contains(kind)).collect();
        let setups = [(true, on), (false, off)].into_iter().filter(|(_, types)| !types.is_empty());
        let setups = setups.map(|(enabled, types)| {
            let types = types.into_iter().map(Into::into).collect();
            eks::LogSetup::builder().enabled(enabled).set_types(Some(types)).build()
        });
        eks::Logging::builder().set_cluster_logging(Some(setups.collect())).build()
    }

    pub(super) fn support(&self) -> eks::UpgradePolicyRequest {
        let support = self.upgrade_policy.support_type.as_deref().unwrap_or("EXTENDED");
        eks::UpgradePolicyRequest::builder().support_type(support.into()).build()
    }

    pub(super) fn zonal_shift(&self) -> eks::ZonalShiftConfigRequest {
        eks::ZonalShiftConfigRequest::builder().enabled(self.zonal_shift_config.enabled).build()
    }

    pub(super) fn scaling(&self) -> eks::ControlPlaneScalingConfig {
        let tier = self.control_plane_scaling_config.tier.as_deref().unwrap_or("standard");
        eks::ControlPlaneScalingConfig::builder().tier(tier.into()).build()
    }

    pub(super) fn compute(&self) -> eks::ComputeConfigRequest {
        let Compute { enabled, node_pools, node_role_arn } = self.compute_config.clone();
        let request = eks::ComputeConfigRequest::builder().enabled(enabled);
        request
            .set_node_pools(enabled.then(|| Vec::from_iter(node_pools)))
            .set_node_role_arn(node_role_arn)
            .build()
    }

    pub(super) fn storage(&self) -> eks::StorageConfigRequest {
        let block = eks::BlockStorage::builder().enabled(self.storage_config.block_storage.enabled);
        eks::StorageConfigRequest::builder().block_storage(block.build()).build()
    }

    pub(super) fn load_balancing(&self) -> eks::ElasticLoadBalancing {
        let enabled = self.kubernetes_network_config.elastic_load_balancing.enabled;
        eks::ElasticLoadBalancing::builder().enabled(enabled).build()
    }
}

impl From<eks::Cluster> for Cluster {
    fn from(it: eks::Cluster) -> Self {
        let set = |list: Option<Vec<String>>| list.into_iter().flatten().collect();
        let switch = |enabled: Option<bool>| Switch { enabled: enabled.unwrap_or_default() };
        let logs = it.logging.and_then(|logging| logging.cluster_logging).into_iter().flatten();
        let logs = logs
            .filter(|setup| setup.enabled == Some(true))
            .flat_map(|setup| setup.types)
            .flatten();
        let encryption = it.encryption_config.into_iter().flatten().map(|it| Encryption {
            provider: Key { key_arn: it.provider.and_then(|key| key.key_arn).unwrap_or_default() },
            resources: Vec::new(),
        });
        Self {
            name: it.name.unwrap_or_default(),
            version: it.version,
            role_arn: it.role_arn.unwrap_or_default(),
            resources_vpc_config: it.resources_vpc_config.map_or_else(Vpc::default, |vpc| Vpc {
                subnet_ids: set(vpc.subnet_ids),
                security_group_ids: set(vpc.security_group_ids),
                endpoint_public_access: vpc.endpoint_public_access,
                endpoint_private_access: vpc.endpoint_private_access,
                public_access_cidrs: set(vpc.public_access_cidrs),
            }),
            kubernetes_network_config: it.kubernetes_network_config.map_or_else(
                Network::default,
                |network| Network {
                    ip_family: network.ip_family.map(|family| family.to_string()),
                    service_ipv4_cidr: network.service_ipv4_cidr,
                    elastic_load_balancing: switch(
                        network.elastic_load_balancing.and_then(|it| it.enabled),
                    ),
                },
            ),
            access_config: it.access_config.map_or_else(Access::default, |access| Access {
                authentication_mode: access.authentication_mode.map(|mode| mode.to_string()),
                bootstrap_cluster_creator_admin_permissions: access
                    .bootstrap_cluster_creator_admin_permissions,
            }),
            logging: Logging {
                cluster_logging: EnabledLogs {
                    enabled_types: logs.map(|kind| LogType { r#type: kind.to_string() }).collect(),
                },
            },
            encryption_config: encryption.collect(),
            bootstrap_self_managed_addons: None,
            upgrade_policy: UpgradePolicy {
                support_type: it.upgrade_policy.and_then(|it| Some(it.support_type?.to_string())),
            },
            zonal_shift_config: switch(it.zonal_shift_config.and_then(|it| it.enabled)),
            control_plane_scaling_config: Scaling {
                tier: it.control_plane_scaling_config.and_then(|it| Some(it.tier?.to_string())),
            },
            compute_config: it.compute_config.map_or_else(Compute::default, |compute| Compute {
                enabled: compute.enabled.unwrap_or_default(),
                node_pools: set(compute.node_pools),
                node_role_arn: compute.node_role_arn,
            }),
            storage_config: Storage {
                block_storage: switch(it.storage_config.and_then(|it| it.block_storage?.enabled)),
            },
            deletion_protection: it.deletion_protection.unwrap_or_default(),
            tags: BTreeSet::new(),
        }
    }
}
