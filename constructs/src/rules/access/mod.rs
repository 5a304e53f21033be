//! Access and roles.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Access and roles", rules: &[] };
