use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A patch matches nothing, or cannot be applied.
    ///
    /// A patch that was skipped would leave the cluster without what it was written for.
    ///
    /// ```yaml
    /// patches:
    ///   - {target: network/VPC, merge: {Properties: {InstanceTenancy: dedicated}}}
    /// ```
    ///
    /// Compare it with the files that `eksmith synth` writes.
    ///
    /// ```yaml
    /// patches:
    ///   - {target: network/Vpc, merge: {Properties: {InstanceTenancy: dedicated}}}
    /// ```
    Fatal "bad-patch",
    example_fails_at: "patches[0].target",
};
