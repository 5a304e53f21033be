//! The output of synthesis: a graph of steps, and all that `diff` and `deploy` know.

mod files;
mod format_1;
mod graph;
mod nodes;
mod role;
mod secret;
mod step;
mod wiring;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::lock::Question;
pub use files::*;
pub(crate) use graph::stuck;
pub use nodes::*;
pub use role::*;
pub use secret::*;
pub use step::*;
pub use wiring::*;

/// The version of `assembly.json` that this release writes.
pub const FORMAT: u32 = 2;

/// The version of the [`StackRecord`] that this release writes.
pub const RECORD_FORMAT: u32 = 1;

/// The tag that names the cluster on each stack that eksmith made.
pub const CLUSTER_TAG: &str = "eksmith:cluster";
/// The tag that names the step on each stack that eksmith made.
pub const STEP_TAG: &str = "eksmith:step";
/// The label of a volume or a claim whose data is in a store, so that deleting it loses nothing.
pub const STORE_LABEL: &str = "eksmith/store";
/// The key of a template's `Metadata` under which its [`StackRecord`] stands.
pub const METADATA_KEY: &str = "eksmith";

/// The step whose stack holds the control plane's role, key and logs, and the control plane itself
/// unless that is made by [`Action::DirectApi`] in the step `api/cluster`.
pub const CLUSTER_STEP: &str = "cluster";

/// The step whose stack holds the access entries. Any that do not fit are in `access-2` and so on.
pub const ACCESS_STEP: &str = "access";

/// The step whose stack holds what hybrid nodes prove who they are with.
pub const HYBRID_STEP: &str = "hybrid";

/// Everything that makes up one cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Assembly {
    /// The version of this format.
    pub format: u32,
    /// Which cluster this is.
    pub cluster: Identity,
    /// The steps, by name. They form no cycle, and each one needed is present.
    ///
    /// A stack has a bare name, such as `nodes-gpu`. Every other step starts with its kind:
    /// `manifests/`, `charts/`, `api/`, `roll/`, `wait/` or `verify/`.
    pub steps: BTreeMap<String, Step>,
    /// The facts that were not in the lock. An assembly with any cannot be deployed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<Question>,
}

/// What holds for the cluster as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    /// The cluster's name in EKS.
    pub name: String,
    /// Its region.
    pub region: String,
    /// Its Kubernetes minor version.
    pub version: String,
    /// The only account that it may be deployed to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// The age after which `janitor` may destroy it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ttl_seconds: Option<u64>,
    /// Whether `destroy` and `janitor` must leave every part of it alone.
    #[serde(default, skip_serializing_if = "is_false")]
    pub deletion_protection: bool,
    /// The user's tags, for every stack.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<String, String>,
    /// The role that CloudFormation acts as, if not the caller.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deploy_role: Option<String>,
    /// How to reach EKS, if the control plane is made through its API.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub direct_api: Option<EksEndpoint>,
    /// Set if the cluster stays another tool's, and the steps only add to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attached: Option<Attachment>,
}

/// What the steps take another tool's cluster to be like, besides its version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    /// What tells this config from any other that adds to the cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config_id: Option<String>,
    /// The URL of its Kubernetes API.
    pub endpoint: String,
    /// Its certificate authority, in base64.
    pub certificate_authority: String,
    /// The variables of its VPC CNI that decide how many pods a node takes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cni: BTreeMap<String, String>,
}

/// Where and how calls to EKS are sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EksEndpoint {
    /// The URL, if not the region's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<String>,
    /// The service name in signatures, if not `eks`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signing_name: Option<String>,
    /// Headers for every request. Their values must stay out of logs, diffs and stacks.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, HeaderValue>,
}

/// What a deployed stack says of itself, so that it can be removed in order without the config.
///
/// CloudFormation does not count a change to this alone as an update, so it may lag.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackRecord {
    /// The version of this format.
    pub format: u32,
    /// The cluster's name.
    pub cluster: String,
    /// The step's name.
    pub step: String,
    /// The stacks and direct calls that must outlive this stack.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// The output that each wired parameter was filled from.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, Output>,
    /// The node group that it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    /// What it provides beyond what its role does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub provides: Vec<Capability>,
}

fn is_false(flag: &bool) -> bool {
    !flag
}
