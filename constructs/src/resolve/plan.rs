//! All that has been resolved.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::ops::Deref;

use super::{Facts, GroupPlan, NetworkPlan, PoolPlan, Subnet};
use crate::base::document::Node;
use crate::base::settings::Map;
use crate::base::{Diagnostic, Path};
use crate::spec::EksCapability;
use crate::spec::{
    Access, Addon, Chart, Cluster, EntryType, FargateProfile, Identity, IdentityProvider, Manifest,
    Role, ServiceAccount, Trust,
};

/// Every construct in the tree, with its defaults and facts resolved.
///
/// The parts that serve the whole cluster are built from this, and the rules judge it.
pub(crate) struct Plan {
    pub network: NetworkPlan,
    pub control_plane_subnets: Vec<Subnet>,
    /// How many zones have nodes that another tool runs.
    pub hosts_zones: usize,
    pub groups: Vec<Placed<GroupPlan>>,
    pub pools: Vec<Placed<PoolPlan>>,
    pub fargate_profiles: Vec<Placed<FargateProfile>>,
    /// Only those that the user listed, until the core ones are added and all are built.
    pub addons: Vec<Placed<Addon>>,
    pub capabilities: Vec<Placed<EksCapability>>,
    pub access: Vec<Placed<Access>>,
    /// The existing roles that nodes join with. Several groups may share one, and so its entry.
    pub shared_node_roles: Map<EntryType>,
    pub identity_providers: Vec<Placed<IdentityProvider>>,
    pub service_accounts: Vec<Placed<ServiceAccount>>,
    pub charts: Vec<Placed<Chart>>,
    pub manifests: Vec<Placed<Manifest>>,
    /// The roles that have been made or imported so far.
    pub roles: Vec<Placed<RolePlan>>,
    /// The services that constructs need VPC endpoints for.
    pub endpoints: BTreeSet<String>,
    /// The files that have been read so far.
    pub files: Vec<InputFile>,
}

/// A construct, and where in the tree it is.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub path: Path,
    pub lineage: Lineage,
    pub construct: T,
}

impl<T> Deref for Placed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.construct
    }
}

impl Plan {
    pub fn new(cluster: &Cluster, facts: &mut Facts<'_>, problems: &mut Vec<Diagnostic>) -> Self {
        Self {
            network: NetworkPlan::new(cluster, facts, problems),
            control_plane_subnets: Vec::new(),
            hosts_zones: cluster.host_fact().map_or(0, |fact| fact.node_zones.len()),
            groups: Vec::with_capacity(cluster.node_groups.0.len()),
            pools: Vec::new(),
            fargate_profiles: Vec::new(),
            addons: Vec::new(),
            capabilities: Vec::new(),
            access: Vec::new(),
            shared_node_roles: Map::new(),
            identity_providers: Vec::new(),
            service_accounts: Vec::new(),
            charts: Vec::new(),
            manifests: Vec::new(),
            roles: Vec::new(),
            endpoints: BTreeSet::new(),
            files: Vec::new(),
        }
    }

    /// Whether every pod of a namespace runs on Fargate, daemons aside.
    pub fn fargate_takes(&self, namespace: &str) -> bool {
        self.fargate_runs(namespace, &[])
    }

    /// Whether those of its pods that have these labels do.
    pub fn fargate_runs(&self, namespace: &str, labels: &[(&str, &str)]) -> bool {
        self.fargate_profiles.iter().any(|profile| profile.takes(namespace, labels))
    }

    pub fn has_windows(&self) -> bool {
        let groups = self.groups.iter().map(|plan| &plan.group.launch_template);
        let pools = self.pools.iter().map(|plan| &plan.pool.launch_template);
        groups.chain(pools).any(|template| template.family().is_windows())
    }

    pub fn uses(&self, identity: Identity) -> bool {
        self.roles.iter().any(|plan| plan.trust.identity() == Some(identity))
    }

    /// Orders constructs by name, so that the order in which they were added changes nothing.
    pub fn sort(&mut self) {
        self.groups.sort_by(|a, b| a.group.name.cmp(&b.group.name));
        self.pools.sort_by(|a, b| a.pool.name.cmp(&b.pool.name));
        self.fargate_profiles.sort_by(|a, b| a.name.cmp(&b.name));
        self.identity_providers.sort_by(|a, b| a.name.cmp(&b.name));
        self.access.sort_by(|a, b| a.principal.cmp(&b.principal));
    }
}

/// A role as it was made or imported, and who may assume it.
#[derive(Clone, Debug)]
pub(crate) struct RolePlan {
    pub role: Role,
    pub trust: Trust,
    /// Its logical id, if it is in the stack of a user's own construct.
    pub custom_id: Option<String>,
}

/// The paths of the constructs that lead to a place, outermost first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lineage(pub Vec<Path>);

impl Lineage {
    pub fn path(&self) -> Path {
        self.0.iter().fold(Path::root(), |outer, inner| outer.join(inner))
    }
}

/// One of the user's files, whose content goes into the assembly.
pub(crate) struct InputFile {
    /// The setting that names it, or its folder.
    pub setting: Path,
    pub name: String,
    /// Empty for a file that is copied as it is.
    pub documents: Vec<Node>,
}
