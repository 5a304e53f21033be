//! What `import cluster` found, where eksmith would have made it otherwise.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// One part of a cluster that another tool made. With it, synthesis describes that part as it is.
///
/// A property's place is its keys in CloudFormation, with dots between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Adopted {
    /// A group's or a Fargate profile's name in AWS.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its settings as they were imported, which tell whether the config still describes it.
    #[serde(skip_serializing_if = "Json::is_null")]
    pub settings: Json,
    /// Its subnets. Those of the VPC CNI are its pods'.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subnets: Vec<String>,
    /// A group's launch template, if the config describes that and does not name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<AdoptedTemplate>,
    /// The properties that stand in place of eksmith's while the settings behind them stay. Null
    /// stands for none.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fixed: BTreeMap<String, Json>,
    /// The properties that no setting holds.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: BTreeMap<String, Json>,
    /// What eksmith would make unasked, and the cluster has in another way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
}

/// A version of a launch template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdoptedTemplate {
    /// The template's id.
    pub id: String,
    /// The version's number.
    pub version: u32,
}

impl Adopted {
    /// In the control plane's `without`, beside the names of add-ons and the remote ranges that
    /// have their way in: the group of its logs.
    pub const LOG_GROUP: &str = "logGroup";
    /// The same, for the rules that let the VPC reach a private endpoint.
    pub const API_INGRESS: &str = "apiIngress";
    /// The same, for the IAM OIDC provider.
    pub const OIDC_PROVIDER: &str = "oidcProvider";
    /// In a group's `without`: the security group that EKS made for the cluster.
    pub const CLUSTER_GROUP: &str = "clusterSecurityGroup";

    /// Whether it was found with something else in place of eksmith's `part`.
    pub fn does_without(&self, part: &str) -> bool {
        self.without.iter().any(|it| it == part)
    }
}
