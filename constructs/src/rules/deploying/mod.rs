//! Found by other commands.

mod another_cluster;
mod authentication_order;
mod auto_mode_role;
mod cluster_replacement;
mod control_plane_network;
mod direct_api_switch;
mod fixed_name_replacement;
mod launch_template_switch;
mod lookup;
mod needs_consent;
mod replacement_in_use;
mod type_change;
mod version_downgrade;
mod version_skew;
mod version_skip;

use super::Topic;

pub(super) const TOPIC: Topic = Topic {
    title: "Found by other commands",
    rules: &[
        lookup::RULE,
        needs_consent::RULE,
        another_cluster::RULE,
        cluster_replacement::RULE,
        control_plane_network::RULE,
        version_downgrade::RULE,
        version_skip::RULE,
        version_skew::RULE,
        authentication_order::RULE,
        auto_mode_role::RULE,
        direct_api_switch::RULE,
        type_change::RULE,
        launch_template_switch::RULE,
        fixed_name_replacement::RULE,
        replacement_in_use::RULE,
    ],
};
