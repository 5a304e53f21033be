//! Karpenter, Auto Mode and pools.

mod auto_mode_limit;
mod built_in_pool;
mod disruption;
mod karpenter_feature;
mod karpenter_placement;
mod karpenter_version;
mod node_class;
mod open_efa;
mod pool_engine;
mod pool_limits;
mod requirement_conflict;
mod requirement_key;
mod requirement_values;
mod standing_efa;
mod static_pool;

use super::Topic;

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
        open_efa::RULE,
        disruption::RULE,
        node_class::RULE,
    ],
};
