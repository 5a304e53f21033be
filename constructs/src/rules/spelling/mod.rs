//! Names, labels and ids.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Names, labels and ids", rules: &[] };
