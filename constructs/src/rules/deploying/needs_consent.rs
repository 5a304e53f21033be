use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A deploy would remove or replace something that holds state or workloads.
    ///
    /// `--yes` does not cover a group, a pool, a key, a part of the network or the control plane. If
    /// the change is meant, add the `--allow-delete` that the message gives.
    Fatal "needs-consent",
};
