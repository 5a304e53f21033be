use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// An add-on would lose its role by IRSA, or a service account its `targetRoleArn` or `sessionPolicy`.
    ///
    /// A template has no value that turns these off, so they would stay in force for its pods. Remove
    /// the add-on or the account, deploy, and add it again. An add-on that takes a Pod Identity
    /// association may also change to `identity: podIdentity`.
    Fatal "role-stays",
};
