use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// Something that a cluster has only one of would get a successor in the same deploy.
    ///
    /// That is its identity provider, a capability of one type, an add-on of one name, or the Pod
    /// Identity association of one service account. When one is renamed or moves to another part of
    /// the config, the new one is made first, and EKS refuses it. Remove the old one, deploy, and
    /// then add the new one.
    Fatal "only-one",
};
