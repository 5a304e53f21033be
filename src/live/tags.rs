//! The tags on stacks, which tell `status`, `destroy` and `janitor` what a config would.
//!
//! CloudFormation copies a stack's tags to its resources, where a change can roll or replace them.
//! So the settings are only on `cluster` and on the stacks that need no other, which are the first
//! to be made and the last to go.

use std::collections::BTreeMap;

use eksmith_constructs::assembly::{Attachment, CLUSTER_TAG, EksEndpoint, Identity, STEP_TAG};

use crate::clients::aws::stacks::DeployedStack;

/// On what a stack made.
pub const STACK_TAG: &str = "aws:cloudformation:stack-id";
/// On the stack of the control plane, to tell later deploys who made it.
pub const CREATOR_TAG: &str = "eksmith:creator";
/// On an Auto Scaling group, while it is larger than it should be.
pub const SURGE_TAG: &str = "eksmith:surge";
/// On one whose `suspendedProcesses` have changed, which by itself does not update its stack.
pub const SUSPENDED_TAG: &str = "eksmith:suspended";
const TTL: &str = "eksmith:ttl-seconds";
const DELETION_PROTECTION: &str = "eksmith:deletion-protection";
const ATTACHED: &str = "eksmith:attached";
const DEPLOY_ROLE: &str = "eksmith:deploy-role";
const DIRECT_API: &str = "eksmith:direct-api";
const SIGNING_NAME: &str = "eksmith:signing-name";
const HEADER_NAMES: &str = "eksmith:header-names";
/// The value of [`DIRECT_API`] for the region's own endpoint.
const DEFAULT_ENDPOINT: &str = "default";

/// What a cluster's stacks say of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub ttl_seconds: Option<u64>,
    pub deletion_protection: bool,
    /// Whether the cluster is another tool's, which the stacks only add to.
    pub is_attached: bool,
    pub deploy_role: Option<String>,
    /// Without its headers, whose values only the config knows.
    pub direct_api: Option<EksEndpoint>,
    /// The names of the headers that calls to EKS were sent with.
    pub header_names: Vec<String>,
}

impl Settings {
    /// Reads all the stacks of one cluster. Where they disagree, as after an interrupted deploy,
    /// the answer that deletes least wins.
    pub fn read<'a>(stacks: impl IntoIterator<Item = &'a DeployedStack>) -> Self {
        Self::from_tags(&stacks.into_iter().map(|stack| &stack.tags).collect::<Vec<_>>())
    }

    pub fn from_tags(stacks: &[&BTreeMap<String, String>]) -> Self {
        let all = |key: &'static str| stacks.iter().filter_map(move |tags| tags.get(key));
        let direct_api = all(DIRECT_API).next().map(|url| EksEndpoint {
            endpoint: (url != DEFAULT_ENDPOINT).then(|| url.clone()),
            signing_name: all(SIGNING_NAME).next().cloned(),
            headers: BTreeMap::new(),
        });
        let header_names = all(HEADER_NAMES).take(1).flat_map(|names| names.split(' '));
        Self {
            ttl_seconds: all(TTL).filter_map(|seconds| seconds.parse().ok()).max(),
            deletion_protection: all(DELETION_PROTECTION).any(|flag| flag == "true"),
            is_attached: all(ATTACHED).next().is_some(),
            deploy_role: all(DEPLOY_ROLE).next().cloned().map(|arn| arn.replace(' ', ",")),
            direct_api,
            header_names: header_names.map(String::from).collect(),
        }
    }
}

/// Whether another config than this one added any of these stacks to another tool's cluster.
pub fn is_another_configs<'a>(
    stacks: impl IntoIterator<Item = &'a DeployedStack>,
    cluster: &Identity,
) -> bool {
    let mut marks = stacks.into_iter().filter_map(|stack| stack.tags.get(ATTACHED));
    cluster.attached.as_ref().is_some_and(|own| marks.any(|it| it != mark(own)))
}

fn mark(attachment: &Attachment) -> &str {
    attachment.config_id.as_deref().unwrap_or("true")
}

/// Whether a tag's key is one of eksmith's, which no config may use.
pub fn is_ours(key: &str) -> bool {
    key.starts_with("eksmith:")
}

/// Those of a stack's tags that came from the config.
pub fn users_own(tags: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let ours = [
        CLUSTER_TAG,
        STEP_TAG,
        CREATOR_TAG,
        TTL,
        DELETION_PROTECTION,
        ATTACHED,
        DEPLOY_ROLE,
        DIRECT_API,
        SIGNING_NAME,
        HEADER_NAMES,
    ];
    tags.clone().into_iter().filter(|(key, _)| !ours.contains(&key.as_str())).collect()
}

/// The tags that [`Settings::read`] reads back.
pub fn settings(cluster: &Identity) -> impl Iterator<Item = (String, String)> {
    let api = cluster.direct_api.as_ref();
    let names = api.map(|api| api.headers.keys().cloned().collect::<Vec<_>>().join(" "));
    let tags = [
        (TTL, cluster.ttl_seconds.map(|seconds| seconds.to_string())),
        (DELETION_PROTECTION, cluster.deletion_protection.then(|| "true".to_owned())),
        (ATTACHED, cluster.attached.as_ref().map(|it| mark(it).to_owned())),
        // A role's name may have a comma, which not every service takes in a tag, and never a space.
        (DEPLOY_ROLE, cluster.deploy_role.as_ref().map(|arn| arn.replace(',', " "))),
        (DIRECT_API, api.map(|api| api.endpoint.clone().unwrap_or(DEFAULT_ENDPOINT.to_owned()))),
        (SIGNING_NAME, api.and_then(|api| api.signing_name.clone())),
        (HEADER_NAMES, names.filter(|names| !names.is_empty()).map(|names| as_value(&names))),
    ];
    tags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)))
}

/// As much of `text` as every service takes for a tag's value.
pub fn as_value(text: &str) -> String {
    let allowed = |c: char| c.is_ascii_alphanumeric() || " _.:/=+-@".contains(c);
    text.chars().map(|c| if allowed(c) { c } else { '_' }).take(256).collect()
}
