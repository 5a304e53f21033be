use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The role of Auto Mode's built-in pools would be swapped.
    ///
    /// EKS keeps the first one. Keep it too, and give a pool of your own the other role.
    Fatal "auto-mode-role",
};
