use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The control plane would skip a Kubernetes version.
    ///
    /// EKS upgrades one minor version at a time. Deploy each in turn.
    Fatal "version-skip",
};
