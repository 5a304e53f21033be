//! A group's launch template. It pins the image and holds the whole user data, on managed groups
//! too, so that an upgrade is one new version of it.

use serde_json::json;

use super::{plain, stack};
use crate::base::settings::Map;
use crate::model::cfn::ec2::{self, PortRule, Source};
use crate::model::cfn::{Handle, Stack, launch_template as cfn, tags};
use crate::model::lock::Adopted;
use crate::model::value::{Data, Export, Expr, Parameter, SecurityGroupId, Text};
use crate::render::user_data::{self, Boot, Join};
use crate::render::{Scope, attributes, iam, launch};
use crate::resolve::{Addressing, Disk, GroupPlan, Improvement, Interface, InterfaceType};
use crate::spec::{Capacity, CapacityReservation, IpFamily, NodeGroup, VolumeType};

pub(super) fn add(
    plan: &GroupPlan,
    scope: &mut Scope<'_>,
    stack: &mut Stack,
    profile: Option<Text>,
) -> Handle<cfn::LaunchTemplate> {
    let template = &plan.group.launch_template;
    let security_groups = security_groups(&plan.group, scope, stack);
    let network_interfaces = interfaces(plan, &security_groups);
    let instance_tags = instance_tags(plan, &scope.cluster.name, stack);
    let tagged = |resource_type, with: &Map<String>| cfn::TagSpecification {
        resource_type,
        tags: tags(with),
    };

    let data = cfn::LaunchTemplateData {
        image_id: (!plan.eks_picks_image()).then(|| plan.image.id()),
        instance_type: plan.launch.type_names().into_iter().next().filter(|_| holds_type(plan)),
        iam_instance_profile: profile.map(|arn| cfn::InstanceProfile { arn }),
        key_name: key_name(plan, scope, stack),
        metadata_options: cfn::MetadataOptions {
            http_endpoint: "enabled",
            http_tokens: "required",
            http_put_response_hop_limit: template.hop_limit(),
            http_protocol_ipv6: (scope.cluster.network.ip_family == IpFamily::Ipv6)
                .then_some("enabled"),
            // An account may turn them on, and EC2 then refuses the slash in Kubernetes' own tags.
            instance_metadata_tags: scope
                .facts
                .has(Improvement::MetadataTags)
                .then_some("disabled"),
        },
        plain: plain::properties(template),
        block_device_mappings: template
            .disks(Some(&plan.image))
            .into_iter()
            .map(|disk| block_device(disk, &plan.group))
            .collect(),
        placement: plan
            .launch
            .add_placement_group(stack)
            .map(|group_name| cfn::Placement { group_name }),
        capacity_reservation_specification: reservation(plan),
        instance_market_options: (plan.group.capacity == Capacity::CapacityBlock)
            .then_some(cfn::MarketOptions { market_type: "capacity-block" }),
        security_group_ids: if network_interfaces.is_empty() {
            security_groups
        } else {
            Vec::new()
        },
        network_interfaces,
        tag_specifications: vec![
            tagged("instance", &instance_tags),
            tagged("volume", stack.tags()),
            tagged("network-interface", stack.tags()),
        ],
        user_data: user_data(plan, scope).map(|text| cfn::Base64 { text }),
    };
    let tag_specifications = vec![tagged("launch-template", stack.tags())];
    stack.add_lazily(
        "LaunchTemplate",
        cfn::LaunchTemplate { launch_template_data: data, tag_specifications },
    )
}

/// Whether the instance type stands in the template rather than in the group. A capacity block
/// needs that, and a mixed-instances policy cannot aim at one reservation.
pub(super) fn holds_type(plan: &GroupPlan) -> bool {
    let template = &plan.group.launch_template;
    let aims_at_one = template
        .capacity_reservation
        .as_ref()
        .is_some_and(|target| !matches!(target, CapacityReservation::ResourceGroup(_)));
    template.existing.is_none()
        && (plan.group.capacity == Capacity::CapacityBlock
            || (aims_at_one && !plan.group.is_managed()))
}

pub(super) fn instance_tags(plan: &GroupPlan, cluster: &str, stack: &Stack) -> Map<String> {
    let mut tags = stack.tags().clone();
    tags.entry("Name".to_owned()).or_insert_with(|| format!("{cluster}-{}", plan.group.name));
    // EKS adds this one to a managed group's instances itself.
    if !plan.group.is_managed() {
        tags.insert(format!("kubernetes.io/cluster/{cluster}"), "owned".to_owned());
    }
    tags
}

/// EKS attaches the cluster's group only to a template that names none, so it is always named.
fn security_groups(
    group: &NodeGroup,
    scope: &mut Scope<'_>,
    stack: &mut Stack,
) -> Vec<SecurityGroupId> {
    let template = &group.launch_template;
    // Its own are tagged for the cluster too, and load balancers fail on a node with two such.
    let has_its_own = !template.security_groups.is_empty()
        && (scope.facts.adopted(&scope.path()))
            .is_some_and(|found| found.does_without(Adopted::CLUSTER_GROUP));
    let mut groups =
        if has_its_own { Vec::new() } else { attributes::node_security_groups(scope.cluster) };
    if template.efa.is_on() {
        let efa =
            launch::add_efa_security_group(stack, scope.plan.network.vpc_id.clone(), Vec::new());
        group.export(scope, "efaSecurityGroupId", efa.clone());
        groups.push(efa);
    }
    if let Some(ssh) = template.ssh.as_ref().filter(|ssh| ssh.has_sources()) {
        let sources = ssh
            .cidrs
            .iter()
            .map(|cidr| Source::range(cidr))
            .chain(ssh.security_groups.iter().cloned().map(Source::Group));
        let group = ec2::SecurityGroup {
            group_description: "SSH to nodes",
            vpc_id: scope.plan.network.vpc_id.clone(),
            security_group_ingress: sources.map(|source| PortRule::tcp(22, source)).collect(),
            tags: Vec::new(),
        };
        groups.push(stack.add("SshSecurityGroup", group).id());
    }
    groups.extend(template.security_groups.iter().cloned());
    group.export(scope, "securityGroupIds", Export::from_iter(groups.clone()));
    groups
}

/// Empty unless some setting can only be said of an interface.
fn interfaces(plan: &GroupPlan, groups: &[SecurityGroupId]) -> Vec<cfn::NetworkInterface> {
    let template = &plan.group.launch_template;
    let interfaces = match plan.launch.interfaces.as_slice() {
        [] if template.ena_express.is_on() || template.ena_queues.is_some() => {
            &[Interface::PRIMARY]
        }
        laid_out => laid_out,
    };
    let describe = |interface: &Interface| {
        let carries_ip = interface.kind != InterfaceType::EfaOnly;
        cfn::NetworkInterface {
            network_card_index: interface.card,
            device_index: interface.device,
            interface_type: interface.kind.as_str(),
            groups: groups.to_vec(),
            delete_on_termination: true,
            ena_queue_count: template.ena_queues.filter(|_| carries_ip),
            ena_srd_specification: template.ena_express.on().filter(|_| carries_ip).map(
                |express| cfn::EnaSrd {
                    ena_srd_enabled: true,
                    ena_srd_udp_specification: cfn::EnaSrdUdp { ena_srd_udp_enabled: express.udp },
                },
            ),
        }
    };
    interfaces.iter().map(describe).collect()
}

fn block_device(Disk { device, size, volume, .. }: Disk, group: &NodeGroup) -> cfn::BlockDevice {
    // Every Outpost with EBS has gp2.
    let usual = if group.is_on_outpost() { VolumeType::Gp2 } else { VolumeType::Gp3 };
    let ebs = cfn::Ebs {
        volume_size: size,
        volume_type: volume.kind.unwrap_or(usual).as_str(),
        iops: volume.iops,
        throughput: volume.throughput,
        encrypted: volume.is_encrypted(),
        snapshot_id: volume.snapshot,
        kms_key_id: volume.kms_key,
        delete_on_termination: true,
    };
    cfn::BlockDevice { device_name: device, ebs }
}

fn key_name(plan: &GroupPlan, scope: &Scope<'_>, stack: &mut Stack) -> Option<Text> {
    let template = &plan.group.launch_template;
    let Some(key) = template.ssh.as_ref().and_then(|ssh| ssh.public_key.as_deref()).map(str::trim)
    else {
        return template.key_name.clone().map(Text::from);
    };
    // A new key replaces the pair, which only works under a new name.
    let key_name = iam::fixed_name(
        scope.cluster,
        &format!("{}-{}", plan.group.name, crate::base::names::short_hash(key)),
    );
    Some(
        stack
            .add("KeyPair", ec2::KeyPair { key_name, public_key_material: key.to_owned() })
            .reference(),
    )
}

fn reservation(plan: &GroupPlan) -> Option<cfn::ReservationSpecification> {
    let template = &plan.group.launch_template;
    let Some(wanted) = &template.capacity_reservation else {
        return (template.open_reservations == Some(false)).then_some(
            cfn::ReservationSpecification {
                capacity_reservation_preference: Some("none"),
                capacity_reservation_target: None,
            },
        );
    };
    let (id, group) = match (wanted, &plan.launch.reservation) {
        (CapacityReservation::ResourceGroup(arn), _) => (None, Some(arn.clone())),
        (CapacityReservation::Id(id), _) => (Some(id.as_str().into()), None),
        (_, Some(found)) => (Some(found.id.as_str().into()), None),
        (_, None) => (Some(Text::new(Expr::Parameter(Parameter::Reservation))), None),
    };
    Some(cfn::ReservationSpecification {
        capacity_reservation_preference: None,
        capacity_reservation_target: Some(cfn::ReservationTarget {
            capacity_reservation_id: id,
            capacity_reservation_resource_group_arn: group,
        }),
    })
}

fn user_data(plan: &GroupPlan, scope: &Scope<'_>) -> Option<Text> {
    let (template, ip_family) = (&plan.group.launch_template, scope.cluster.network.ip_family);
    let (service_range, dns) = attributes::services(scope);
    let join = Join {
        cluster: &scope.cluster.name,
        local_id: scope.cluster.is_local_on_ebs().then(attributes::id),
        endpoint: attributes::endpoint(scope.cluster),
        certificate_authority: attributes::certificate_authority(scope.cluster),
        service_range,
        dns,
        is_ipv6: ip_family == IpFamily::Ipv6,
        labels: &plan.labels,
        taints: &plan.group.taints,
    };
    let addressing = Addressing::followed(scope.cluster, &scope.facts).on(plan.image.family);
    let mut kubelet = template.kubelet_config(plan.launch.default_max_pods(addressing));
    kubelet.merge(graceful_shutdown(plan));
    let text =
        Boot { template, kubelet, join: (!plan.eks_picks_image()).then_some(join) }.render()?;
    Some(if plan.image.family.is_windows() { user_data::powershell(text) } else { text })
}

/// Nothing of eksmith's runs when a self-managed group's block ends, so the node drains itself.
fn graceful_shutdown(plan: &GroupPlan) -> Data {
    let template = &plan.group.launch_template;
    let own = [&template.kubelet.0, &template.bottlerocket.0["kubernetes"]];
    let mut keys = own.into_iter().filter_map(|it| it.as_object()).flat_map(|it| it.keys());
    if plan.group.is_managed()
        || stack::block(plan).is_none()
        || keys.any(|key| key.starts_with("shutdown"))
    {
        return Data::default();
    }
    json!({"shutdownGracePeriod": "150s", "shutdownGracePeriodCriticalPods": "30s"}).into()
}
