//! The settings that people bring from eksctl, from the Rust API to the templates.

use eksmith::prelude::*;
use eksmith::testing::{Synthesized, absent, containing, exactly, json};

const GROUP: &str = "AWS::AutoScaling::AutoScalingGroup";
const MANAGED: &str = "AWS::EKS::Nodegroup";
const TEMPLATE: &str = "AWS::EC2::LaunchTemplate";
const ROLE: &str = "AWS::IAM::Role";

/// A cluster with Linux nodes, and whatever `more` adds.
#[track_caller]
fn made(more: impl FnOnce(Cluster) -> Cluster) -> Synthesized {
    let cluster = Cluster::new("demo", "us-west-2", "1.36").with(NodeGroup::managed("system"));
    eksmith::testing::synthesize(more(cluster))
}

#[track_caller]
fn with(construct: impl Construct + 'static) -> Synthesized {
    made(|cluster| cluster.with(construct))
}

#[test]
fn ssh_makes_a_key_and_opens_one_port() {
    let key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
    let ssh = Ssh::new()
        .public_key(key)
        .cidrs(["10.0.0.0/8", "2001:db8::/32"])
        .security_groups(["sg-0123456789abcdef0"]);
    let made = with(NodeGroup::managed("a").launch_template(LaunchTemplate::new().ssh(ssh)));
    made.resources("AWS::EC2::KeyPair").assert_all(json!({"PublicKeyMaterial": key}));
    made.resources("AWS::EC2::SecurityGroup").assert_all(json!({"SecurityGroupIngress": [
        {"CidrIp": "10.0.0.0/8", "FromPort": 22, "ToPort": 22},
        {"CidrIpv6": "2001:db8::/32", "FromPort": 22, "ToPort": 22},
        {"SourceSecurityGroupId": "sg-0123456789abcdef0", "FromPort": 22, "ToPort": 22},
    ]}));
    made.resources(TEMPLATE).in_step("nodes-a").assert_all(json!({"LaunchTemplateData": {
        "KeyName": {"Ref": "KeyPair"},
        "SecurityGroupIds": containing("SshSecurityGroup"),
        "UserData": containing("[settings.host-containers.admin]"),
    }}));
}

#[test]
fn extra_volumes_credits_and_enclaves_are_in_the_template() {
    let template = LaunchTemplate::new()
        .os_volume_size(8)
        .extra_volumes([Volume::gib(500).kind(VolumeType::Io2).iops(4000).device("/dev/sdf")])
        .enclave(true);
    let burstable = LaunchTemplate::new().cpu_credits(CpuCredits::Standard);
    let made = made(|cluster| {
        cluster
            .with(
                NodeGroup::self_managed("a").instance_type("m6i.xlarge").launch_template(template),
            )
            .with(NodeGroup::managed("b").instance_type("t3.large").launch_template(burstable))
    });
    made.resources(TEMPLATE).in_step("nodes-a").assert_all(json!({"LaunchTemplateData": {
        "BlockDeviceMappings": [
            {"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 8}},
            {"DeviceName": "/dev/xvdb", "Ebs": {"VolumeSize": 100}},
            {"DeviceName": "/dev/sdf", "Ebs": {"VolumeSize": 500, "VolumeType": "io2", "Iops": 4000}},
        ],
        "EnclaveOptions": {"Enabled": true},
        "CreditSpecification": absent(),
    }}));
    made.resources(TEMPLATE).in_step("nodes-b").assert_all(json!({"LaunchTemplateData": {
        "CreditSpecification": {"CpuCredits": "standard"},
        "EnclaveOptions": absent(),
    }}));
}

#[test]
fn a_spot_group_mixes_in_on_demand_instances() {
    let spot = Spot::new()
        .on_demand_base(1)
        .on_demand_percentage(25)
        .allocation_strategy(SpotStrategy::LowestPrice)
        .pools(3)
        .max_price("0.10")
        .capacity_rebalance(true);
    let group = NodeGroup::self_managed("a").instance_types(["c6i.large", "c5.large"]);
    with(group.capacity(Capacity::Spot).spot(spot)).resources(GROUP).assert_all(json!({
        "CapacityRebalance": true,
        "MixedInstancesPolicy": {
            "InstancesDistribution": {
                "OnDemandBaseCapacity": 1,
                "OnDemandPercentageAboveBaseCapacity": 25,
                "SpotAllocationStrategy": "lowest-price",
                "SpotInstancePools": 3,
                "SpotMaxPrice": "0.10",
            },
            "LaunchTemplate": {
                "Overrides": exactly(json!([{"InstanceType": "c6i.large"}, {"InstanceType": "c5.large"}])),
            },
        },
    }));
}

#[test]
fn a_group_can_stay_out_of_open_reservations() {
    let template = LaunchTemplate::new().open_reservations(false);
    let made = with(NodeGroup::managed("a").launch_template(template));
    made.resources("AWS::EC2::LaunchTemplate").in_step("nodes-a").assert_all(
        json!({"LaunchTemplateData": {
            "CapacityReservationSpecification": {"CapacityReservationPreference": "none"},
        }}),
    );
}

#[test]
fn a_selector_chooses_only_types_that_fit() {
    let selector = InstanceSelector::new().vcpus(4).memory(16).gpus(1);
    let made = with(NodeGroup::managed("a").instance_selector(selector));
    let group = made.resources(MANAGED).in_step("nodes-a");
    group.assert_all(json!({"InstanceTypes": ["g4dn.xlarge", "g6.xlarge"]}));
    for name in group.one().value["InstanceTypes"].as_array().unwrap() {
        let found = eksmith_constructs::catalogue::instance_type(name.as_str().unwrap()).unwrap();
        assert_eq!((found.vcpus, found.memory_mib, found.gpus), (4, 16 * 1024, 1), "{name}");
    }
}

#[test]
fn a_self_managed_group_has_load_balancers_metrics_and_suspended_processes() {
    let arn = "arn:aws:elasticloadbalancing:us-west-2:111122223333:targetgroup/a/0123456789abcdef";
    let group = NodeGroup::self_managed("a")
        .target_groups([arn])
        .classic_load_balancers(["legacy"])
        .metrics(GroupMetrics::new().names(["GroupMinSize"]))
        .suspended_processes([ScalingProcess::HealthCheck]);
    let made = with(group);
    made.resources(GROUP).assert_all(json!({
        "TargetGroupARNs": [arn],
        "LoadBalancerNames": ["legacy"],
        "MetricsCollection": [{"Granularity": "1Minute", "Metrics": ["GroupMinSize"]}],
    }));
    // CloudFormation has no property for it, so `deploy` finds it in the stack's metadata.
    assert!(
        made.to_string().contains("- AZRebalance") && made.to_string().contains("- HealthCheck")
    );
}

#[test]
fn a_managed_group_has_update_and_repair_settings() {
    let fault = RepairOverride::new("NetworkingReady", "InterfaceNotUp", 20, RepairAction::Reboot);
    let group = NodeGroup::managed("a")
        .update(Update::new().max_unavailable_percentage(25))
        .repair(Repair::new().max_unhealthy(2).max_parallel_percentage(30).overrides([fault]));
    with(group).resources(MANAGED).in_step("nodes-a").assert_all(json!({
        "UpdateConfig": {"MaxUnavailablePercentage": 25, "MaxUnavailable": absent()},
        "NodeRepairConfig": exactly(json!({
            "Enabled": true,
            "MaxUnhealthyNodeThresholdCount": 2,
            "MaxParallelNodesRepairedPercentage": 30,
            "NodeRepairConfigOverrides": [{
                "NodeMonitoringCondition": "NetworkingReady",
                "NodeUnhealthyReason": "InterfaceNotUp",
                "MinRepairWaitTimeMins": 20,
                "RepairAction": "Reboot",
            }],
        })),
    }));
}

#[test]
fn an_existing_template_is_used_as_it_is() {
    for (family, ami_type) in
        [(Family::Al2023, json!("AL2023_x86_64_STANDARD")), (Family::Custom, absent())]
    {
        let existing = ExistingTemplate::new("lt-0123456789abcdef0", 4);
        let template = LaunchTemplate::new().image(family).existing(existing);
        let made = with(NodeGroup::managed("a").launch_template(template));
        made.resources(TEMPLATE).in_step("nodes-a").assert_count(0);
        made.resources(MANAGED).in_step("nodes-a").assert_all(json!({
            "LaunchTemplate": {"Id": "lt-0123456789abcdef0", "Version": "4"},
            "AmiType": ami_type,
            "InstanceTypes": absent(),
        }));
    }
}

#[test]
fn each_preset_grants_what_its_controller_calls() {
    for (preset, grant) in [
        (Preset::AppMesh, "appmesh:*"),
        (Preset::CertManager, "route53:GetChange"),
        (Preset::CloudWatch, "CloudWatchAgentServerPolicy"),
        (Preset::ClusterAutoscaler, "autoscaling:SetDesiredCapacity"),
        (Preset::Ebs, "service-role/AmazonEBSCSIDriverPolicy"),
        (Preset::Efs, "service-role/AmazonEFSCSIDriverPolicy"),
        (Preset::ExternalDns, "route53:ChangeResourceRecordSets"),
        (Preset::Fsx, "AmazonFSxFullAccess"),
        (Preset::ImageBuilder, "AmazonEC2ContainerRegistryPowerUser"),
        (Preset::LoadBalancerController, "elasticloadbalancing:CreateLoadBalancer"),
        (Preset::Ssm, "AmazonSSMManagedInstanceCore"),
        (Preset::XRay, "xray:PutTraceSegments"),
    ] {
        let made = with(NodeGroup::managed("a").role(Role::new().presets([preset])));
        assert_eq!(made.resources(ROLE).matching(containing(grant)).one().step, "nodes-a");
    }
}

#[test]
fn access_entries_and_identity_providers() {
    let policy = AccessPolicy::new("AmazonEKSEditPolicy").namespaces(["apps"]);
    let access =
        Access::new("arn:aws:iam::111122223333:role/dev").groups(["dev"]).policies([policy]);
    let provider = IdentityProvider::new("company", "https://login.example.com", "kubernetes")
        .groups_claim("groups")
        .required_claims([("hd", "example.com")]);
    let made = made(|cluster| cluster.with(access).with(provider));
    made.resources("AWS::EKS::AccessEntry").assert_all(json!({
        "KubernetesGroups": ["dev"],
        "AccessPolicies": [{
            "PolicyArn": containing(":eks::aws:cluster-access-policy/AmazonEKSEditPolicy"),
            "AccessScope": {"Type": "namespace", "Namespaces": ["apps"]},
        }],
    }));
    made.resources("AWS::EKS::IdentityProviderConfig").assert_all(json!({
        "IdentityProviderConfigName": "company",
        "Oidc": exactly(json!({
            "IssuerUrl": "https://login.example.com",
            "ClientId": "kubernetes",
            "GroupsClaim": "groups",
            "RequiredClaims": [{"Key": "hd", "Value": "example.com"}],
        })),
    }));
}

#[test]
fn the_control_plane_has_subnets_a_tier_and_a_boundary_of_its_own() {
    let boundary = "arn:aws:iam::111122223333:policy/boundary";
    let plane = ControlPlane::new()
        .subnets(Subnets::Public)
        .scaling_tier(ScalingTier::Xl)
        .permissions_boundary(boundary);
    let made = with(plane);
    made.resources("AWS::EKS::Cluster").assert_all(json!({
        "ControlPlaneScalingConfig": {"Tier": "tier-xl"},
        "ResourcesVpcConfig": {"SubnetIds": exactly(json!([
            {"Ref": "NetworkPublicSubnetA"}, {"Ref": "NetworkPublicSubnetB"}, {"Ref": "NetworkPublicSubnetC"},
        ]))},
    }));
    let bounded = made.resources(ROLE).matching(json!({"PermissionsBoundary": boundary}));
    assert_eq!(bounded.one().step, "cluster");
}

#[test]
fn addons_and_service_accounts_keep_their_roles_and_tags() {
    let arn = "arn:aws:iam::111122223333:role/adot";
    let addon = Addon::new("adot").identity(Identity::Irsa).role(Role::existing(arn));
    let account = ServiceAccount::new("apps", "reader").role(Role::new().presets([Preset::XRay]));
    let made =
        made(|cluster| cluster.with(addon.tags([("a", "b")])).with(account.tags([("c", "d")])));
    let addon = made.resources("AWS::EKS::Addon").matching(json!({"AddonName": "adot"}));
    addon.assert_all(json!({"ServiceAccountRoleArn": arn, "Tags": [{"Key": "a", "Value": "b"}]}));
    made.resources("AWS::IAM::OIDCProvider").assert_count(1);
    made.resources(ROLE).matching(json!({"Tags": [{"Key": "c", "Value": "d"}]})).assert_count(1);
}

#[test]
fn windows_nodes_of_each_kind_get_their_access_and_their_addresses() {
    let windows = || LaunchTemplate::new().image(Family::Windows2022);
    let managed = with(NodeGroup::managed("a").launch_template(windows()));
    let own = with(NodeGroup::self_managed("a").launch_template(windows()));
    let pool = made(|cluster| {
        cluster.with(Karpenter::new("1.14.1")).with(NodePool::new("a").launch_template(windows()))
    });
    for made in [&managed, &own, &pool] {
        let cni = made.resources("AWS::EKS::Addon").matching(json!({"AddonName": "vpc-cni"}));
        cni.assert_all(json!({"ConfigurationValues": containing(r#""enableWindowsIpam":"true""#)}));
        made.resources(ROLE)
            .in_step("cluster")
            .assert_all(containing("AmazonEKSVPCResourceController"));
    }

    // EKS makes a managed group's entry, and makes it for Windows only if it knows the image's type.
    let group = managed.resources(MANAGED).in_step("nodes-a");
    group.assert_all(json!({"AmiType": "WINDOWS_CORE_2022_x86_64"}));
    managed.resources(TEMPLATE).in_step("nodes-a").assert_all(json!({"LaunchTemplateData": {
        "ImageId": absent(),
        "BlockDeviceMappings": [{"DeviceName": "/dev/sda1"}],
    }}));
    for made in [&own, &pool] {
        made.resources("AWS::EKS::AccessEntry")
            .matching(json!({"Type": "EC2_WINDOWS"}))
            .assert_count(1);
    }
    own.resources(TEMPLATE).in_step("nodes-a").assert_all(containing("Start-EKSBootstrap.ps1"));
    pool.objects("EC2NodeClass").assert_all(containing("windows2022@latest"));
    pool.objects("NodePool").assert_all(json!({"spec": {"template": {"spec": {
        "requirements": [{"key": "kubernetes.io/os", "values": ["windows"]}],
    }}}}));
}

#[test]
#[cfg(feature = "deploy")]
fn a_manifest_takes_the_types_of_k8s_openapi() {
    let mut map = k8s_openapi::api::core::v1::ConfigMap::default();
    map.metadata.name = Some("typed".to_owned());
    with(Manifest::new("a").object(map)).objects("ConfigMap").named("typed").assert_count(1);
}

#[test]
fn a_test_can_read_the_diagnostics() {
    let found = eksmith::testing::diagnostics(Cluster::new("demo", "us-west2", "1.36"));
    assert_eq!(Vec::from_iter(found.iter().map(|it| &it.rule)), ["bad-region"]);
}
