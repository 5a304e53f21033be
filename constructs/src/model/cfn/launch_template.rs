//! `AWS::EC2::LaunchTemplate`.

use serde_json::Value as Json;

use super::{Tag, resources};
use crate::model::value::{ImageId, KeyArn, SecurityGroupId, Text};

resources! {
    struct LaunchTemplate: "AWS::EC2::LaunchTemplate", None {
        launch_template_data: LaunchTemplateData,
        tag_specifications: Vec<TagSpecification>,
    }

    struct LaunchTemplateData {
        image_id: Option<ImageId>,
        instance_type: Option<String>,
        iam_instance_profile: Option<InstanceProfile>,
        key_name: Option<Text>,
        metadata_options: MetadataOptions,
        #[serde(flatten)]
        plain: Json,
        block_device_mappings: Vec<BlockDevice>,
        placement: Option<Placement>,
        capacity_reservation_specification: Option<ReservationSpecification>,
        instance_market_options: Option<MarketOptions>,
        security_group_ids: Vec<SecurityGroupId>,
        network_interfaces: Vec<NetworkInterface>,
        tag_specifications: Vec<TagSpecification>,
        user_data: Option<Base64>,
    }

    struct Base64 {
        #[serde(rename = "Fn::Base64")]
        text: Text,
    }

    struct InstanceProfile {
        arn: Text,
    }

    struct MetadataOptions {
        http_endpoint: &'static str,
        http_tokens: &'static str,
        http_put_response_hop_limit: u32,
        http_protocol_ipv6: Option<&'static str>,
        instance_metadata_tags: Option<&'static str>,
    }

    struct BlockDevice {
        device_name: String,
        ebs: Ebs,
    }

    struct Ebs {
        volume_size: Option<u32>,
        volume_type: &'static str,
        iops: Option<u32>,
        throughput: Option<u32>,
        snapshot_id: Option<String>,
        encrypted: bool,
        kms_key_id: Option<KeyArn>,
        delete_on_termination: bool,
    }

    struct Placement {
        group_name: Text,
    }

    struct ReservationSpecification {
        capacity_reservation_preference: Option<&'static str>,
        capacity_reservation_target: Option<ReservationTarget>,
    }

    struct ReservationTarget {
        capacity_reservation_id: Option<Text>,
        capacity_reservation_resource_group_arn: Option<String>,
    }

    struct MarketOptions {
        market_type: &'static str,
    }

    struct NetworkInterface {
        network_card_index: u32,
        device_index: u32,
        interface_type: &'static str,
        groups: Vec<SecurityGroupId>,
        delete_on_termination: bool,
        ena_queue_count: Option<u32>,
        ena_srd_specification: Option<EnaSrd>,
    }

    struct EnaSrd {
        ena_srd_enabled: bool,
        ena_srd_udp_specification: EnaSrdUdp,
    }

    struct EnaSrdUdp {
        ena_srd_udp_enabled: bool,
    }

    struct TagSpecification {
        resource_type: &'static str,
        tags: Vec<Tag>,
    }
}
