//! Instance types, EFA and volumes.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Instance types, EFA and volumes", rules: &[] };
