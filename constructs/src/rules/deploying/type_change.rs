use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A resource would change its type and keep its logical id.
    ///
    /// CloudFormation refuses that. It happens when a group goes from `managed` to `selfManaged`, or
    /// back. Give the group or the resource a new name as well.
    Fatal "type-change",
};
