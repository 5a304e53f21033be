//! Karpenter, Auto Mode and pools.

mod auto_mode_limit;
mod built_in_pool;
mod disruption;
mod karpenter_feature;
mod karpenter_placement;
mod karpenter_version;
mod node_class;
mod pool_engine;
mod pool_limits;
mod requirement_conflict;
mod requirement_key;
mod requirement_values;
mod standing_efa;
mod static_pool;

use super::{Subject, Topic, text};

pub(super) const TOPIC: Topic = Topic {
    title: "Karpenter, Auto Mode and pools",
    rules: &[
        pool_engine::RULE,
        karpenter_version::RULE,
        karpenter_feature::RULE,
        karpenter_placement::RULE,
        built_in_pool::RULE,
        auto_mode_limit::RULE,
        requirement_key::RULE,
        requirement_values::RULE,
        requirement_conflict::RULE,
        pool_limits::RULE,
        static_pool::RULE,
        standing_efa::RULE,
        disruption::RULE,
        node_class::RULE,
    ],
};

/// The major and minor version of the cluster's Karpenter, if it has one that can be read.
fn release(subject: &Subject<'_>) -> Option<(u32, u32)> {
    let version = subject.cluster.karpenter.on()?.version.trim_start_matches('v');
    let [major, minor, _] = text::numbers(version.split(['-', '+']).next()?)?;
    Some((major, minor))
}
