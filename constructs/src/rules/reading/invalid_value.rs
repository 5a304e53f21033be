use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A value is not of the kind that its setting takes.
    ///
    /// This covers a word that is not one of the choices, and a file meant for another tool.
    ///
    /// ```yaml
    /// network: {nat: true}
    /// ```
    ///
    /// Write what the message asks for. `eksmith schema` describes every setting.
    ///
    /// ```yaml
    /// network: {nat: single}
    /// ```
    Fatal "invalid-value",
    example_fails_at: "network.nat",
};
