use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A setting that has no default is left out.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   gpu: {taints: [{key: gpu}]}
    /// ```
    ///
    /// Add it.
    ///
    /// ```yaml
    /// nodeGroups:
    ///   gpu: {taints: [{key: gpu, effect: NoSchedule}]}
    /// ```
    Fatal "missing-key",
    example_fails_at: "nodeGroups.gpu.taints[0].effect",
};
