//! How many pods a node has addresses for, under each mode of the VPC CNI.

use super::{Facts, Improvement, InterfaceType, LaunchPlan, Machine, PoolPlan};
use crate::model::catalogue::InstanceType;
use crate::spec::{Addon, Cluster, Family, IpFamily, LaunchTemplate};

/// The addresses in one of the IPv4 prefixes that the VPC CNI can assign.
const PREFIX_ADDRESSES: u32 = 16;
/// The CNI and kube-proxy use the node's own address.
const HOST_PODS: u32 = 2;
/// The most pods that EKS recommends, and the same for a type of over 30 vCPUs.
const RECOMMENDED: u32 = 110;
const RECOMMENDED_FOR_LARGE: u32 = 250;

/// How the VPC CNI gives out addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Addressing {
    is_ipv6: bool,
    has_prefixes: bool,
    /// With custom networking, no pod is on the primary interface.
    skips_primary: bool,
    /// Security groups for pods take one interface as their trunk.
    has_trunk: bool,
    most_interfaces: Option<u32>,
}

impl Addressing {
    pub fn new(cluster: &Cluster, cni: Option<&Addon>) -> Self {
        let is_on = |variable| cni.is_some_and(|cni| cni.is_cni_with(variable));
        let most = cni.and_then(|cni| {
            let value = &cni.configuration.0["env"]["MAX_ENI"];
            value.as_u64().or_else(|| value.as_str()?.parse().ok())?.try_into().ok()
        });
        Self {
            is_ipv6: cluster.network.ip_family == IpFamily::Ipv6,
            has_prefixes: is_on("ENABLE_PREFIX_DELEGATION"),
            skips_primary: cluster.network.has_pod_subnets()
                || is_on("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"),
            has_trunk: is_on("ENABLE_POD_ENI"),
            most_interfaces: most.filter(|most| *most > 0),
        }
    }

    /// As much of it as the output follows at the lock's revision.
    pub fn followed(cluster: &Cluster, facts: &Facts<'_>) -> Self {
        if facts.has(Improvement::PodLimits) {
            return Self::new(cluster, cluster.cni());
        }
        let has_prefixes =
            cluster.addons.0.iter().any(|addon| addon.is_cni_with("ENABLE_PREFIX_DELEGATION"));
        Self { has_prefixes, ..Self::new(cluster, None) }
    }

    /// Windows nodes do not run the CNI's daemon, so its settings pass them by.
    pub fn on(self, family: Family) -> Self {
        if family.is_windows() { Self { is_ipv6: self.is_ipv6, ..Self::default() } } else { self }
    }

    pub fn has_prefixes(self) -> bool {
        self.has_prefixes
    }

    /// Whether a node may have fewer addresses than its image's own table counts.
    pub fn loses_addresses(self) -> bool {
        !self.has_prefixes && (self.reserved_interfaces() > 0 || self.most_interfaces.is_some())
    }

    /// Whether it uses fewer interfaces than Karpenter counts, which Karpenter cannot be told, and
    /// no prefixes make up for that.
    pub fn caps_interfaces(self) -> bool {
        self.pod_interfaces().is_some_and(|left| left == 0 || !self.has_prefixes)
    }

    /// Whether prefixes make up for it on all but the types with most interfaces.
    pub fn has_one_interface_of_prefixes(self) -> bool {
        self.has_prefixes && self.pod_interfaces() == Some(1)
    }

    /// The interfaces that `MAX_ENI` leaves for pods' IPv4 addresses.
    fn pod_interfaces(self) -> Option<u32> {
        let most = self.most_interfaces.filter(|_| !self.is_ipv6)?;
        Some(most.saturating_sub(self.reserved_interfaces()))
    }

    /// Whether Karpenter counts more pods on a type than one interface of prefixes holds.
    pub fn outgrows_one_interface(self, machine: &InstanceType) -> bool {
        let interfaces = machine.cards.first().map_or(0, |card| card.interfaces);
        interfaces.saturating_sub(self.reserved_interfaces()) > PREFIX_ADDRESSES
    }

    /// Whether only Nitro types have addresses for the pods that Karpenter counts.
    pub fn needs_nitro(self) -> bool {
        self.is_ipv6 || (self.has_prefixes && self.most_interfaces.is_some())
    }

    /// The interfaces of each node that give pods no IPv4 address.
    pub fn reserved_interfaces(self) -> u32 {
        if self.is_ipv6 { 0 } else { u32::from(self.skips_primary) + u32::from(self.has_trunk) }
    }
}

/// EKS attaches no trunk to Xen types, nor to the burstable ones of the `t` families.
fn takes_trunk(name: &str, machine: &InstanceType) -> bool {
    machine.nitro && name.split(|c: char| c.is_ascii_digit()).next() != Some("t")
}

impl LaunchTemplate {
    /// Whether the user has said how many pods a node takes.
    pub(crate) fn limits_pods(&self) -> bool {
        self.max_pods.is_some()
            || !self.kubelet.0["maxPods"].is_null()
            || !self.bottlerocket.0["kubernetes"]["max-pods"].is_null()
    }
}

impl LaunchPlan {
    /// How many pods a node has IPv4 addresses for. They come only from the first card.
    pub fn pod_addresses(&self, name: &str, machine: &InstanceType, addressing: Addressing) -> u32 {
        let has_efa_only =
            self.interfaces.iter().any(|it| it.card == 0 && it.kind == InterfaceType::EfaOnly);
        let attached = (machine.cards.first().map_or(0, |card| card.interfaces))
            .min(addressing.most_interfaces.unwrap_or(u32::MAX));
        let addressing = Addressing {
            has_trunk: addressing.has_trunk && takes_trunk(name, machine),
            ..addressing
        };
        let usable =
            attached.saturating_sub(u32::from(has_efa_only) + addressing.reserved_interfaces());
        let per_slot = if addressing.has_prefixes && machine.nitro { PREFIX_ADDRESSES } else { 1 };
        (usable.saturating_mul(machine.ipv4_per_interface.saturating_sub(1)))
            .saturating_mul(per_slot)
            .saturating_add(HOST_PODS)
    }

    /// The most pods on the least of its types, unless an image's own table is right. That knows
    /// neither EFAs nor any setting of the CNI.
    pub fn default_max_pods(&self, addressing: Addressing) -> Option<u32> {
        if self.interfaces.is_empty() && (addressing.is_ipv6 || addressing == Addressing::default())
        {
            return addressing.is_ipv6.then_some(RECOMMENDED);
        }
        let limit = |Machine { name, details, .. }: &Machine| {
            let machine = details.as_ref()?;
            let recommended = if machine.vcpus > 30 { RECOMMENDED_FOR_LARGE } else { RECOMMENDED };
            Some(match addressing.is_ipv6 {
                true => recommended,
                false => self.pod_addresses(name, machine, addressing).min(recommended),
            })
        };
        self.machines.iter().filter_map(limit).min()
    }
}

impl PoolPlan {
    /// The same for a pool, unless Karpenter is right. It counts each type's addresses by itself,
    /// less the interfaces that it is told are reserved.
    pub fn default_max_pods(&self, cluster: &Cluster, facts: &Facts<'_>) -> Option<u32> {
        let (family, addressing) =
            (self.pool.launch_template.family(), Addressing::followed(cluster, facts));
        // One number for several types would cost the larger ones more than that interface.
        let reserves_in_vain = matches!(&self.launch.machines[..],
            [Machine { name, details: Some(machine), .. }] if !takes_trunk(name, machine));
        let is_miscounted = addressing.is_ipv6
            || (addressing.has_trunk && reserves_in_vain)
            || addressing.has_prefixes
            || addressing.most_interfaces.is_some()
            || !self.fixed_interfaces().is_empty();
        let is_configured = family != Family::Custom && !family.is_windows();
        (facts.has(Improvement::PodLimits) && is_miscounted && is_configured)
            .then(|| self.launch.default_max_pods(addressing))?
    }
}
