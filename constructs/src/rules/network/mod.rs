//! The network.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "The network", rules: &[] };
