//! The changes to the output that wait behind the lock's revision.

use super::Facts;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Improvement {
    /// Each add-on of AWS's that cannot work without a role gets one.
    AddonRoles,
    /// Auto Mode may put any tag on all that it makes.
    AutoModeTags,
    /// An empty self-managed group tells the Cluster Autoscaler what its nodes would be like.
    AutoscalerHints,
    /// An IPv6 CNI may describe security groups before it has to.
    CniSecurityGroups,
    /// Karpenter is told of a pool's huge pages.
    HugePages,
    /// Instance metadata holds no tags, whatever the account's default.
    MetadataTags,
    /// The most pods follow every mode of the CNI, in pools too.
    PodLimits,
    /// Karpenter attaches EFAs to each node of a pool whose class cannot list them.
    PoolEfas,
    /// A pool that names no types launches only those that can work.
    PoolTypes,
    /// Karpenter may have EC2 make the account's role for spot instances.
    SpotRole,
    /// Pools find subnets by a tag that only eksmith sets.
    TierTags,
}

impl Improvement {
    pub fn revision(self) -> u32 {
        match self {
            Self::AddonRoles
            | Self::AutoModeTags
            | Self::AutoscalerHints
            | Self::CniSecurityGroups
            | Self::HugePages
            | Self::MetadataTags
            | Self::PodLimits
            | Self::PoolEfas
            | Self::PoolTypes
            | Self::SpotRole
            | Self::TierTags => 2,
        }
    }
}

impl Facts<'_> {
    /// Whether the lock's revision has `improvement`.
    pub fn has(&self, improvement: Improvement) -> bool {
        self.used.revision >= improvement.revision()
    }
}
