use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A setting changes that is fixed when the control plane is made.
    ///
    /// These are its role, its key, its IP family, its service range and `creatorAdmin`. To change
    /// one, CloudFormation would put an empty cluster in its place. Put the setting back, or deploy a
    /// new cluster under another name.
    Fatal "cluster-replacement",
};
