use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// AWS or a chart repository has no answer for a setting.
    ///
    /// `lock` and `deploy` look up images, zones, instance types, reservations, subnets and versions.
    /// The message says what was sought and what was found. Check the setting, the region and the
    /// account.
    Fatal "lookup",
};
