//! Reads format 1, whose steps do not say what they are. This is the only code that works out a
//! role from a name.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value as Json;

use super::{
    ACCESS_STEP, Action, Assembly, CLUSTER_STEP, FORMAT, HYBRID_STEP, Identity, Step, StepRole,
    WaitForNodes,
};
use crate::base::Path;
use crate::model::lock::Question;

/// An `assembly.json` in format 1. Every later format has all of this too.
#[derive(Deserialize)]
pub(super) struct Index {
    #[serde(rename = "format")]
    _format: u32,
    cluster: Identity,
    steps: BTreeMap<String, Entry>,
    #[serde(default)]
    missing: Vec<Question>,
}

#[derive(Deserialize)]
struct Entry {
    path: Path,
    #[serde(default)]
    needs: BTreeSet<String>,
    #[serde(flatten)]
    action: Action,
}

impl From<Index> for Assembly {
    fn from(Index { cluster, steps, missing, .. }: Index) -> Self {
        let upgrade = |(name, Entry { path, needs, action }): (String, Entry)| {
            let step = Step::from_format_1(&name, path, needs, action);
            (name, step)
        };
        Self { format: FORMAT, cluster, steps: steps.into_iter().map(upgrade).collect(), missing }
    }
}

impl Step {
    /// A step of an assembly in format 1, of a deployed stack or of an inventory record.
    ///
    /// `path` may be the root, if it is not known. What the user declared with `provides`, and
    /// which group was the first place for a pod to run, cannot be known.
    pub fn from_format_1(name: &str, path: Path, needs: BTreeSet<String>, action: Action) -> Self {
        let of_stack = |stack: &str| (StepRole::of_stack(stack), Some(stack.to_owned()));
        let (role, finishes) = match &action {
            Action::Stack(_) => (StepRole::of_stack(name), None),
            Action::DirectApi(_) => of_stack(name.trim_start_matches("api/")),
            Action::Manifests(manifests) => (of_manifests(name, &path, &manifests.objects), None),
            Action::Chart(chart) => (of_chart(&chart.release, &path), None),
            Action::RollNodes(roll) => of_stack(&roll.stack),
            Action::VerifyImage(verify) => of_stack(&verify.stack),
            Action::WaitForNodes(WaitForNodes::Group { stack }) => of_stack(stack),
            Action::WaitForNodes(WaitForNodes::Pool { pool, .. }) => {
                (StepRole::Pool(pool.clone()), Some(format!("manifests/pool-{pool}")))
            }
        };
        let provides = match action {
            Action::Stack(_) | Action::DirectApi(_) => role.provided_in_aws(),
            Action::Manifests(_) => role.provided_in_cluster(),
            _ => BTreeSet::new(),
        };
        Self { path, role, finishes, provides, needs, action }
    }
}

impl StepRole {
    /// The role of a deployed stack, whose tags and `Metadata` hold only the name of its step.
    pub fn of_stack(step: &str) -> Self {
        match step.split_once('-').unwrap_or((step, "")) {
            ("network", "") => Self::Network,
            ("egress", "") => Self::Egress,
            (CLUSTER_STEP, "") => Self::ControlPlane,
            (ACCESS_STEP, _) => Self::Access,
            (HYBRID_STEP, "") => Self::HybridNodes,
            ("capability", name) => Self::Capability(name.to_owned()),
            ("identity", "") => Self::IdentityProviders,
            ("karpenter", "") => Self::Karpenter,
            ("auto", "") => Self::AutoMode,
            ("keys", "") => Self::PoolKeys,
            ("fargate", "") => Self::Fargate,
            ("resources", "") => Self::Resources,
            ("nodes", group) => Self::Nodes(group.to_owned()),
            ("pool", pool) => Self::Pool(pool.to_owned()),
            ("addon", addon) => Self::Addon(addon.to_owned()),
            ("account", account) => Self::Account(account.replacen('.', "/", 1)),
            ("store", name) => Self::Store(name.to_owned()),
            _ => Self::Construct,
        }
    }
}

/// A user's manifest may be named like a pool's or an account's. Its path tells them apart, or
/// else whether it holds the very object that its name promises.
fn of_manifests(name: &str, path: &Path, objects: &[Json]) -> StepRole {
    let role = StepRole::of_stack(name.trim_start_matches("manifests/"));
    let (section, kind, object) = match &role {
        StepRole::Pool(pool) => ("nodePools", "NodePool", pool.as_str()),
        StepRole::Account(account) => {
            ("serviceAccounts", "ServiceAccount", account.split_once('/').unwrap_or_default().1)
        }
        _ => return StepRole::Manifest,
    };
    let is_built_in = match path.segments().as_slice() {
        [.., own, _] => own.key() == Some(section),
        _ => objects.iter().any(|it| it["kind"] == kind && it["metadata"]["name"] == object),
    };
    if is_built_in { role } else { StepRole::Manifest }
}

fn of_chart(release: &str, path: &Path) -> StepRole {
    match path.segments().as_slice() {
        [] if matches!(release, "karpenter" | "karpenter-crd") => StepRole::Karpenter,
        [only] if only.key() == Some("karpenter") => StepRole::Karpenter,
        [section, _] if section.key() == Some("devicePlugins") => StepRole::DevicePlugin,
        _ => StepRole::Chart,
    }
}
