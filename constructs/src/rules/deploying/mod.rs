//! Found by other commands.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Found by other commands", rules: &[] };
