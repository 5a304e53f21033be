use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A resource would be replaced by one of the same name.
    ///
    /// CloudFormation makes the new one before it deletes the old, so the two would collide. Change
    /// the name too, or remove it in one deploy and add it in the next.
    Fatal "fixed-name-replacement",
};
