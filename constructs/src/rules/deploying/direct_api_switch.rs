use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// `controlPlane.directApi` would be turned on or off for a deployed cluster.
    ///
    /// A control plane stays with what made it, CloudFormation or the EKS API. Put the setting back,
    /// or deploy a new cluster under another name.
    Fatal "direct-api-switch",
};
