//! The lock file: each fact about an account that synthesis used, and each choice that it made.

mod addon;
mod adopted;
mod cluster;
mod fact;
mod fetched;
mod prices;
mod question;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::Path;
use crate::model::catalogue::InstanceType;
pub use addon::*;
pub use adopted::*;
pub use cluster::*;
pub use fact::*;
pub use fetched::*;
pub use prices::*;
pub use question::*;

/// The version of the lock file that this release writes. Format 1 has some of the same keys.
pub const FORMAT: u32 = 2;

/// The newest revision of the output. An improvement that would alter deployed resources applies
/// only from the revision that brought it, and only `lock --update` raises a lock's revision.
pub const REVISION: u32 = 2;

/// Pinned facts. With the same config and lock, every release gives the same resources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Lock {
    /// The version of this format.
    pub format: u32,
    /// The revision of the output.
    pub revision: u32,
    /// The cluster that it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The account that the facts are from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// The region that the facts are from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// The logical ids of the access entries in each step, once one stack cannot hold them all.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub access_stacks: BTreeMap<String, Vec<String>>,
    /// Add-on versions, by Kubernetes version and name, as [`addon_key`] joins them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub addons: BTreeMap<String, String>,
    /// What each add-on's version takes, by [`addon_version_key`]. Synthesis does without these.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub addon_details: BTreeMap<String, AddonFact>,
    /// What `import cluster` found of each part, by its place in the config.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub adopted: BTreeMap<Path, Adopted>,
    /// Chart versions, by [`chart_key`].
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub charts: BTreeMap<String, String>,
    /// The cluster itself, if it stays another tool's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<ClusterFact>,
    /// The names that each renamed part has had. It is deployed under the first.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub former_names: BTreeMap<Path, Vec<String>>,
    /// Existing file systems, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub file_systems: BTreeMap<String, FileSystemFact>,
    /// Images, by SSM parameter or by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub images: BTreeMap<String, ImageFact>,
    /// The details of instance types, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub instance_types: BTreeMap<String, InstanceType>,
    /// The zones that offer each instance type. None do if the region lacks it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub offerings: BTreeMap<String, Vec<String>>,
    /// The choices that outlast their construct, such as the zone of a file system.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pins: BTreeMap<Path, String>,
    /// The zones first given to `network`, `controlPlane` and to each group. Synthesis chooses these.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub placements: BTreeMap<Path, Vec<String>>,
    /// What the things that the cluster uses cost. Synthesis never reads these.
    #[serde(default, skip_serializing_if = "Prices::is_empty")]
    pub prices: Prices,
    /// The reservation of each group or pool.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub reservations: BTreeMap<Path, ReservationFact>,
    /// What else synthesis chose and must keep: instance types, existing subnets and add-ons.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub selections: BTreeMap<Path, Vec<String>>,
    /// Existing subnets, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub subnets: BTreeMap<String, SubnetFact>,
    /// Existing VPCs, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub vpcs: BTreeMap<String, VpcFact>,
    /// The id of each of the region's availability zones, by name. Local zones are left out.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub zones: BTreeMap<String, String>,
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            format: FORMAT,
            revision: REVISION,
            name: None,
            account: None,
            region: None,
            access_stacks: BTreeMap::new(),
            addons: BTreeMap::new(),
            addon_details: BTreeMap::new(),
            adopted: BTreeMap::new(),
            charts: BTreeMap::new(),
            cluster: None,
            former_names: BTreeMap::new(),
            file_systems: BTreeMap::new(),
            images: BTreeMap::new(),
            instance_types: BTreeMap::new(),
            offerings: BTreeMap::new(),
            pins: BTreeMap::new(),
            placements: BTreeMap::new(),
            prices: Prices::default(),
            reservations: BTreeMap::new(),
            selections: BTreeMap::new(),
            subnets: BTreeMap::new(),
            vpcs: BTreeMap::new(),
            zones: BTreeMap::new(),
        }
    }
}

impl Lock {
    /// Asks for the newest revision of the output, as `lock --update` does.
    pub fn raise_revision(&mut self) {
        self.revision = REVISION;
    }

    /// Whether the cluster was adopted with something else in place of eksmith's `part`.
    pub(crate) fn does_without(&self, part: &str) -> bool {
        self.adopted.get(&Path::from("controlPlane")).is_some_and(|it| it.does_without(part))
    }

    /// The key of a setting's facts and choices: its path, with a renamed part under its first name.
    pub fn key_of(&self, path: &Path) -> Path {
        let renamed = self.former_names.iter().find(|(part, _)| path.is_within(part));
        match renamed.and_then(|(part, names)| Some((part, names.first()?))) {
            Some((part, first)) => {
                part.with_last_key(first).descend(&path.segments()[part.segments().len()..])
            }
            None => path.clone(),
        }
    }
}

/// The key of an add-on in [`Lock::addons`].
pub fn addon_key(name: &str, kubernetes: &str) -> String {
    format!("{kubernetes}/{name}")
}

/// The key of a chart in [`Lock::charts`].
pub fn chart_key(chart: &str, repository: Option<&str>) -> String {
    match repository {
        Some(repository) => format!("{}/{chart}", repository.trim_end_matches('/')),
        None => chart.to_owned(),
    }
}
