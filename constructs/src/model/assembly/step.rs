//! The kinds of step.
//!
//! Templates, objects and values live in files of their own, so `assembly.json` skips them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{
    Capability, Group, Input, RollNodes, StepRole, Substitution, VerifyImage, WaitForNodes,
    is_false,
};
use crate::base::Path;

/// One unit of a deploy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The construct that it comes from.
    pub path: Path,
    /// The part of the cluster that it belongs to.
    pub role: StepRole,
    /// For a direct call, a roll, a wait or a check: the step whose work it completes. The stack
    /// that a direct call was split from is absent if nothing was left in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finishes: Option<String>,
    /// What the cluster has once it is done.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub provides: BTreeSet<Capability>,
    /// The steps that must finish first.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub needs: BTreeSet<String>,
    /// What it does.
    #[serde(flatten)]
    pub action: Action,
}

impl Step {
    /// Whether it belongs to the group that has this name in the config, or is deployed under it.
    pub fn is_of_group(&self, name: &str) -> bool {
        matches!(&self.role, StepRole::Nodes(deployed)
            if deployed == name || self.path.last_key().is_some_and(|own| own == name))
    }
}

/// What a step does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Action {
    /// Creates or updates a CloudFormation stack.
    Stack(Stack),
    /// Applies Kubernetes objects.
    Manifests(Manifests),
    /// Installs or upgrades a Helm release.
    Chart(Release),
    /// Makes EKS resources through the EKS API.
    DirectApi(DirectApi),
    /// Drains and replaces a self-managed group's outdated instances.
    RollNodes(RollNodes),
    /// Waits until nodes are Ready.
    WaitForNodes(WaitForNodes),
    /// Checks the image of each instance of a group.
    VerifyImage(VerifyImage),
}

/// A CloudFormation stack, in `stacks/NAME.yaml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stack {
    /// Its name in CloudFormation.
    pub stack_name: String,
    /// Where each of the template's parameters comes from.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, Input>,
    /// The node group that it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    /// The template.
    #[serde(skip)]
    pub template: Json,
}

/// Kubernetes objects, in `manifests/NAME.yaml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifests {
    /// Whether another tool applies and prunes them.
    #[serde(default, skip_serializing_if = "is_false")]
    pub external: bool,
    /// Namespaces to create if they are absent. They are never pruned.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub create_namespaces: BTreeSet<String>,
    /// The deploy-time values. Each pointer starts with the object's index.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub substitutions: Vec<Substitution>,
    /// The objects, namespaces and CRDs first.
    #[serde(skip)]
    pub objects: Vec<Json>,
}

/// A Helm release, whose values are in `charts/RELEASE.yaml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    /// The release's name.
    pub release: String,
    /// Its namespace, which is created if absent.
    pub namespace: String,
    /// Where the chart is.
    pub source: ChartSource,
    /// Whether another tool installs and removes it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub external: bool,
    /// Whether each upgrade first applies the chart's `crds/` folder.
    #[serde(default, skip_serializing_if = "is_false")]
    pub upgrade_crds: bool,
    /// The CRDs in that folder that belong to EKS. If there are any, those are never written, and
    /// each upgrade first applies the rest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreign_crds: Vec<String>,
    /// The deploy-time values among `values`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub substitutions: Vec<Substitution>,
    /// The values.
    #[serde(skip)]
    pub values: Json,
}

/// Where a chart is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ChartSource {
    /// In a repository or a registry.
    Remote {
        /// A name in `repository`, or else an `oci://` reference or an archive's URL.
        chart: String,
        /// The repository's URL.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        repository: Option<String>,
        /// The version, unless it is a missing fact or the URL implies it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        version: Option<String>,
    },
    /// Copied into the assembly, as the folder `charts/RELEASE/`.
    Folder {
        /// A SHA-256 over the files' names and contents.
        digest: String,
        /// The contents, by path inside the chart.
        #[serde(skip)]
        files: BTreeMap<String, Vec<u8>>,
    },
}

/// Resources that CloudFormation would have made, had it been able to see the cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DirectApi {
    /// Clusters, access entries and add-ons, shaped as a template's `Resources`, with no intrinsics.
    pub resources: Json,
    /// The deploy-time values among `resources`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub substitutions: Vec<Substitution>,
    /// What other steps read from these resources, by output name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outputs: BTreeMap<String, Attribute>,
}

/// An attribute of a resource, by its name in CloudFormation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Attribute {
    /// The logical id.
    pub resource: String,
    /// What `Fn::GetAtt` would name; absent for `Ref`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attribute: Option<String>,
}
