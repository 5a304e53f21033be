//! What the lock records of a cluster that stays another tool's.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// A cluster that eksmith did not make. All of this is its owner's: what eksmith has added to it
/// is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ClusterFact {
    /// A random id that tells this config from any other that adds to the cluster. It alone is not
    /// the owner's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config_id: Option<String>,
    /// Its Kubernetes minor version.
    pub version: String,
    /// Its ARN.
    pub arn: String,
    /// The role of its control plane.
    pub role_arn: String,
    /// The URL of its Kubernetes API.
    pub endpoint: String,
    /// Whether that API can be reached from inside the VPC.
    pub private_endpoint: bool,
    /// Its certificate authority, in base64.
    pub certificate_authority: String,
    /// The URL of its OIDC issuer.
    pub oidc_issuer: String,
    /// The ARN of that issuer's provider in IAM, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub oidc_provider: Option<String>,
    /// The range of its service addresses, in its IP family.
    pub service_cidr: String,
    /// Its VPC's id.
    pub vpc: String,
    /// The private subnets that suit nodes.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub private_subnets: BTreeSet<String>,
    /// The public ones.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub public_subnets: BTreeSet<String>,
    /// The security group that EKS made for it.
    pub security_group: String,
    /// The security groups with which a new node reaches those that are there.
    pub node_security_groups: BTreeSet<String>,
    /// The zones of the nodes that a controller can run on.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub node_zones: BTreeSet<String>,
    /// The built-in pools of Auto Mode, if that is on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auto_mode: Option<BTreeSet<String>>,
    /// The principals that have an access entry.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub principals: BTreeSet<String>,
    /// Its EKS add-ons, and the core ones that it runs without EKS managing them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub addons: BTreeSet<String>,
    /// The variables of the VPC CNI that decide how many pods a node takes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cni: BTreeMap<String, String>,
    /// The device plugins that it runs, by their keys in `devicePlugins`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub device_plugins: BTreeSet<String>,
    /// Its Karpenter, if it runs one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub karpenter: Option<KarpenterFact>,
}

/// A Karpenter that eksmith did not install.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct KarpenterFact {
    /// Its version.
    pub version: String,
    /// The ARN of a role that its node classes name, which it may therefore give to nodes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_role: Option<String>,
}

impl ClusterFact {
    pub(crate) fn is_ipv6(&self) -> bool {
        self.service_cidr.contains(':')
    }
}
