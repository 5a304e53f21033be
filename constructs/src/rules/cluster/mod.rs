//! The control plane.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "The control plane", rules: &[] };
