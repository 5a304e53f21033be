//! Storage and monitoring. Their constructs find most of these themselves.

mod foreign_grant;
mod lost_targets;
mod no_instances;
mod store_elsewhere;
mod store_setting;
mod store_zone;

use super::Topic;

pub(super) const TOPIC: Topic = Topic {
    title: "Storage",
    rules: &[
        store_setting::RULE,
        store_zone::RULE,
        store_elsewhere::RULE,
        lost_targets::RULE,
        no_instances::RULE,
        foreign_grant::RULE,
    ],
};
