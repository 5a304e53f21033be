//! Limits of the output.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Limits of the output", rules: &[] };
