use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An upgrade would leave running nodes too far from the control plane.
    ///
    /// The control plane is upgraded first, and a kubelet may trail it by three minor versions at
    /// most. Raise the group's `version`, and deploy that before the upgrade.
    Fatal "version-skew",
};
