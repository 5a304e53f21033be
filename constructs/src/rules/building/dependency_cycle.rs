use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// Some steps wait for each other.
    ///
    /// A step waits for what its `needs` name, and for each step whose values it uses.
    ///
    /// ```yaml
    /// manifests:
    ///   app: {needs: [crds]}
    ///   crds: {needs: [app]}
    /// ```
    ///
    /// Remove one link of the cycle that the message shows.
    ///
    /// ```yaml
    /// manifests:
    ///   app: {needs: [crds]}
    ///   crds: {}
    /// ```
    Fatal "dependency-cycle",
    example_fails_at: "manifests.app",
};
