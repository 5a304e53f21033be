//! Names, labels and ids.

mod bad_account;
mod bad_arn;
mod bad_cidr;
mod bad_id;
mod bad_name;
mod bad_region;
mod bad_tag;
mod bad_taint;
mod dynamic_reference;
mod label_syntax;
mod odd_id;
mod reserved_label;
mod reserved_tag;

use super::Topic;

pub(super) const TOPIC: Topic = Topic {
    title: "Names, labels and ids",
    rules: &[
        bad_name::RULE,
        bad_region::RULE,
        bad_account::RULE,
        bad_id::RULE,
        odd_id::RULE,
        bad_arn::RULE,
        bad_cidr::RULE,
        label_syntax::RULE,
        reserved_label::RULE,
        bad_taint::RULE,
        bad_tag::RULE,
        reserved_tag::RULE,
        dynamic_reference::RULE,
    ],
};
