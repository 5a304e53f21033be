use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// The control plane would move to another VPC or to other zones.
    ///
    /// EKS lets its subnets change only within the zones that it was made in. Keep a subnet in each of
    /// those zones. Nodes may use further ones.
    Fatal "control-plane-network",
};
