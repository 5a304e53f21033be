//! Found by other commands.

mod access_move;
mod another_cluster;
mod authentication_order;
mod auto_mode_role;
mod cluster_replacement;
mod control_plane_network;
mod direct_api_switch;
mod egress_order;
mod existing_switch;
mod fixed_name_replacement;
mod launch_template_switch;
mod local_group_removal;
mod lookup;
mod needs_consent;
mod no_room;
mod only_one;
mod pod_range_overlap;
mod replacement_in_use;
mod reservation_full;
mod role_stays;
mod store_change;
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
        no_room::RULE,
        another_cluster::RULE,
        cluster_replacement::RULE,
        control_plane_network::RULE,
        version_downgrade::RULE,
        version_skip::RULE,
        version_skew::RULE,
        authentication_order::RULE,
        auto_mode_role::RULE,
        pod_range_overlap::RULE,
        local_group_removal::RULE,
        egress_order::RULE,
        access_move::RULE,
        direct_api_switch::RULE,
        existing_switch::RULE,
        type_change::RULE,
        launch_template_switch::RULE,
        fixed_name_replacement::RULE,
        only_one::RULE,
        replacement_in_use::RULE,
        reservation_full::RULE,
        role_stays::RULE,
        store_change::RULE,
    ],
};
