use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The control plane would go back to an earlier Kubernetes version.
    ///
    /// Keep `version` at what is deployed. A group may lag behind, with a `version` of its own.
    Fatal "version-downgrade",
};
