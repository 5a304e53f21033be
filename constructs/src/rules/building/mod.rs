//! Building the assembly.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Building the assembly", rules: &[] };
