//! The huge pages of a pool's nodes. Unless a `NodeOverlay` tells of them, Karpenter launches no
//! node for a pod that asks for some.

use crate::base::version;
use crate::render::Scope;
use crate::render::user_data::EFA_HUGE_PAGES;
use crate::resolve::{Improvement, PoolPlan};
use crate::spec::{Family, LaunchTemplate, PoolType};

/// The minor version of Karpenter that brought overlays.
const OVERLAYS_SINCE: u32 = 7;
const PAGE_MIB: u64 = 2;

/// How much each node reserves, if it does and Karpenter can be told.
pub(crate) fn mebibytes(plan: &PoolPlan, scope: &Scope<'_>) -> Option<u64> {
    let karpenter = scope.cluster.karpenter.on().filter(|_| plan.kind == PoolType::Karpenter)?;
    let takes_overlays = version::minor(&karpenter.version)? >= OVERLAYS_SINCE
        && karpenter.values.0["settings"]["featureGates"]["nodeOverlay"] != false;
    reserved(&plan.pool.launch_template)
        .filter(|_| scope.facts.has(Improvement::HugePages) && takes_overlays)
}

/// The mebibytes that a node reserves, if any.
pub(crate) fn reserved(template: &LaunchTemplate) -> Option<u64> {
    let has_efa_driver = template.family() != Family::Custom && template.efa.is_on();
    let pages: u64 = match template.bottlerocket.0["kernel"]["sysctl"].get("vm.nr_hugepages") {
        Some(own) => own.as_u64().or_else(|| own.as_str()?.parse().ok())?,
        None if has_efa_driver => EFA_HUGE_PAGES.parse().ok()?,
        None => return None,
    };
    (pages > 0).then(|| pages.saturating_mul(PAGE_MIB))
}
