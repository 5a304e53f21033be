//! Karpenter, Auto Mode and pools.

use super::Topic;

pub(super) const TOPIC: Topic = Topic { title: "Karpenter, Auto Mode and pools", rules: &[] };
