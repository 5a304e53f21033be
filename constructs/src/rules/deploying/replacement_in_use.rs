use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A resource would be replaced while another stack uses it.
    ///
    /// CloudFormation deletes the old one in the same update, before its users can move. Add the new
    /// one under another name, or remove its users in one deploy and add them back in the next.
    Fatal "replacement-in-use",
};
