use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A managed group would move to another launch template.
    ///
    /// EKS moves a group only between versions of the template that it was made with. It happens
    /// when `launchTemplate.existing` is added, removed or given another id. Give the group a new
    /// name as well.
    Fatal "launch-template-switch",
};
