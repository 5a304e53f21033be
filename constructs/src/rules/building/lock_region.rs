use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The lock holds the facts of another region.
    ///
    /// Zones and image ids mean nothing elsewhere, and a cluster cannot move.
    ///
    /// ```yaml
    /// # eksmith.lock
    /// region: us-west-2
    /// ```
    ///
    /// ```yaml
    /// region: eu-west-1
    /// ```
    ///
    /// Restore `region`. For a new cluster, delete the lock.
    ///
    /// ```yaml
    /// region: us-west-2
    /// ```
    Fatal "lock-region",
    example_fails_at: "region",
};
