use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The config describes another cluster than the one it is compared with.
    ///
    /// A cluster cannot be renamed or moved. Put the setting back, or deploy a new cluster and
    /// destroy the old one.
    Fatal "another-cluster",
};
