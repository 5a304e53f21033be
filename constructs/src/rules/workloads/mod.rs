//! Add-ons, Fargate, charts and manifests.

use super::Topic;

pub(super) const TOPIC: Topic =
    Topic { title: "Add-ons, Fargate, charts and manifests", rules: &[] };
