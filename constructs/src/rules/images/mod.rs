//! Images and user data.

mod boot_data;
mod boot_script;
mod custom_image;
mod custom_join;
mod expected_image;
mod image_drivers;
mod image_family;
mod image_hardware;
mod image_release;
mod image_source;
mod image_variant;
mod karpenter_overwrites;
mod kubelet_value;

use super::Topic;

pub(super) const TOPIC: Topic = Topic {
    title: "Images and user data",
    rules: &[
        image_source::RULE,
        custom_image::RULE,
        custom_join::RULE,
        image_family::RULE,
        image_variant::RULE,
        image_release::RULE,
        image_hardware::RULE,
        image_drivers::RULE,
        expected_image::RULE,
        boot_data::RULE,
        kubelet_value::RULE,
        karpenter_overwrites::RULE,
        boot_script::RULE,
    ],
};
