//! Reading the config.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Reading the config", rules: &[] };
