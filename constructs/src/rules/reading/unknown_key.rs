use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A key is not a setting.
    ///
    /// Skipping it would deploy another cluster than the one that was meant.
    ///
    /// ```yaml
    /// network: {zone: 2}
    /// ```
    ///
    /// Use the key that the message suggests, or check the indentation.
    ///
    /// ```yaml
    /// network: {zones: 2}
    /// ```
    Fatal "unknown-key",
    example_fails_at: "network.zone",
};
