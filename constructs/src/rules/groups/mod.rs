//! Node groups.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Node groups", rules: &[] };
