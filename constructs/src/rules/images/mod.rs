//! Images and user data.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Images and user data", rules: &[] };
