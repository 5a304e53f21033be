//! Building the assembly.

mod bad_allow;
mod bad_patch;
mod bad_reference;
mod dependency_cycle;
mod duplicate_name;
mod lock_region;
mod unknown_need;
mod unreadable_file;

use super::Topic;

pub(super) const TOPIC: Topic = Topic {
    title: "Building the assembly",
    rules: &[
        lock_region::RULE,
        duplicate_name::RULE,
        bad_reference::RULE,
        unknown_need::RULE,
        dependency_cycle::RULE,
        bad_patch::RULE,
        unreadable_file::RULE,
        bad_allow::RULE,
    ],
};
