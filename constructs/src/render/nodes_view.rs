//! What a construct may know of the cluster's nodes and subnets.

use super::Scope;
use crate::base::Path;
use crate::model::value::SubnetId;
use crate::resolve::{Compute, LaunchPlan};
use crate::spec::{Family, LaunchTemplate, Nat, PoolType, Tier};

/// A group or a pool, as it was resolved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NodeSet {
    /// Its name in the config.
    pub name: String,
    /// Whether it is a group, and no pool.
    pub is_group: bool,
    /// Whether Auto Mode runs its nodes.
    pub is_auto: bool,
    /// Its nodes' operating system.
    pub family: Family,
    /// Its instance types. A pool may name none.
    pub instance_types: Vec<String>,
    /// Whether its nodes have EFA.
    pub has_efa: bool,
    /// Whether they have GPUs or other accelerators.
    pub is_accelerated: bool,
    /// Its first subnet in each of its zones.
    pub subnets: Vec<ZoneSubnet>,
    /// Whether those only stand in for the ones that `lock` will choose.
    pub is_guessed: bool,
}

/// A subnet and its zone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ZoneSubnet {
    /// The zone's name. That of an existing subnet may be empty until it is locked.
    pub zone: String,
    /// The subnet.
    pub id: SubnetId,
}

impl NodeSet {
    /// Whether its nodes run Linux.
    pub fn is_linux(&self) -> bool {
        !self.family.is_windows()
    }

    fn new(path: &Path, template: &LaunchTemplate, launch: &LaunchPlan) -> Self {
        Self {
            // A renamed one is built under its first name.
            name: path.segments().last().and_then(|it| it.key()).unwrap_or_default().to_owned(),
            is_group: true,
            is_auto: false,
            family: template.family(),
            instance_types: launch.type_names(),
            has_efa: template.efa.is_on(),
            is_accelerated: launch.is_accelerated(),
            subnets: first_in_each_zone(launch.subnets.iter()),
            is_guessed: launch.zones_are_guessed
                || launch.subnets.iter().any(|it| it.zone.is_none()),
        }
    }
}

fn first_in_each_zone<'a>(
    subnets: impl Iterator<Item = &'a crate::resolve::Subnet>,
) -> Vec<ZoneSubnet> {
    let mut firsts: Vec<ZoneSubnet> = Vec::new();
    for subnet in subnets {
        let zone = subnet.zone.clone().unwrap_or_default();
        if firsts.iter().all(|first| first.zone != zone) {
            firsts.push(ZoneSubnet { zone, id: subnet.id.clone() });
        }
    }
    firsts
}

/// These answer for the whole cluster only inside [`Scope::later`].
impl Scope<'_> {
    /// The groups, and then the pools.
    pub fn node_sets(&self) -> Vec<NodeSet> {
        let groups = (self.plan.groups.iter())
            .map(|it| NodeSet::new(&it.path, &it.group.launch_template, &it.launch));
        let pools = self.plan.pools.iter().map(|it| NodeSet {
            is_group: false,
            is_auto: it.kind == PoolType::Auto,
            is_accelerated: !it.accelerators.is_empty(),
            ..NodeSet::new(&it.path, &it.pool.launch_template, &it.launch)
        });
        groups.chain(pools).collect()
    }

    /// Whether there may be Linux instances that Auto Mode does not run, which need daemons of their own.
    pub fn has_own_nodes(&self) -> bool {
        let mut groups = self.plan.groups.iter().map(|it| it.group.launch_template.family());
        let has_owners = self.plan.hosts_zones > 0 && !self.cluster.auto_mode.is_on();
        has_owners || self.cluster.karpenter.is_on() || groups.any(|family| !family.is_windows())
    }

    /// Whether there may be Linux instances at all, those of Auto Mode included.
    pub fn has_linux_instances(&self) -> bool {
        self.has_own_nodes() || self.cluster().has_auto_mode()
    }

    /// Whether every pod of `namespace` runs on Fargate.
    pub fn is_on_fargate(&self, namespace: &str) -> bool {
        self.plan.fargate_takes(namespace)
    }

    /// What a controller must tolerate to run where the cluster's own do; often nothing.
    pub fn controller_tolerations(&self) -> Vec<serde_json::Value> {
        Compute::first(self).map(Compute::tolerations).unwrap_or_default()
    }

    /// Whether the private subnets of a new VPC have no route to the internet.
    pub fn is_isolated(&self) -> bool {
        self.cluster.network.nat == Some(Nat::None)
    }

    /// One subnet in each zone where nodes may be, private where there is one. The network's own
    /// zones come first.
    pub fn subnets(&self) -> Vec<ZoneSubnet> {
        let network = &self.plan.network;
        let zones = Vec::from_iter(network.built_zones().into_iter().cloned());
        let [private, public] = [Tier::Private, Tier::Public].map(|it| network.tier(it, &zones));
        let launches = (self.plan.groups.iter().map(|it| &it.launch))
            .chain(self.plan.pools.iter().map(|it| &it.launch));
        let all = private.iter().chain(&public).chain(launches.flat_map(|it| &it.subnets));
        let mut subnets = first_in_each_zone(all);
        subnets.sort_by_key(|it| !network.zones.contains(&it.zone));
        subnets
    }

    /// The subnet of [`subnets`](Self::subnets) in `zone`. A new VPC grows into that zone if it may.
    pub fn subnet_in(&mut self, zone: &str) -> Option<ZoneSubnet> {
        let find = |scope: &Self| scope.subnets().into_iter().find(|it| it.zone == zone);
        if find(self).is_none() && self.plan.network.reaches(zone) {
            self.plan.network.demanded.insert(zone.to_owned());
        }
        find(self)
    }
}
