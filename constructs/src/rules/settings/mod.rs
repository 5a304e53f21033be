//! Settings that a target cannot honour.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Settings that a target cannot honour", rules: &[] };
