//! What each type of resource is billed for. A type that is not named here has no price.

use super::{Charge, Rate, Reader, Unpriced};
use crate::base::Path;
use crate::base::version::{OLDEST_STANDARD, minor};
use crate::diff::{Value, kinds};
use crate::model::assembly::StepRole;

/// The types, and starts of types, that AWS charges nothing for.
const FREE: [&str; 32] = [
    "AWS::AutoScaling::LifecycleHook",
    "AWS::AutoScaling::Sc",
    "AWS::CloudFormation::WaitCondition",
    "AWS::EC2::DHCPOptions",
    "AWS::EC2::EIPAssociation",
    "AWS::EC2::EgressOnlyInternetGateway",
    "AWS::EC2::InternetGateway",
    "AWS::EC2::KeyPair",
    "AWS::EC2::LaunchTemplate",
    "AWS::EC2::NetworkAcl",
    "AWS::EC2::PlacementGroup",
    "AWS::EC2::PrefixList",
    "AWS::EC2::RouteTable",
    "AWS::EC2::SecurityGroup",
    "AWS::EC2::Subnet",
    "AWS::EC2::VPCCidrBlock",
    "AWS::EC2::VPCGatewayAttachment",
    "AWS::EFS::AccessPoint",
    "AWS::EFS::MountTarget",
    "AWS::EKS::AccessEntry",
    "AWS::EKS::Addon",
    "AWS::EKS::IdentityProviderConfig",
    "AWS::EKS::PodIdentityAssociation",
    "AWS::Events::Rule",
    kinds::LUSTRE_LINK,
    "AWS::IAM::",
    "AWS::KMS::Alias",
    "AWS::RolesAnywhere::",
    "AWS::Route53::RecordSet",
    "AWS::S3::BucketPolicy",
    "AWS::SNS::TopicPolicy",
    "AWS::SQS::QueuePolicy",
];

impl<'a> Reader<'a> {
    pub(super) fn read_resources(&mut self) {
        let (side, mut has_control_plane, mut has_vpc) = (self.side, false, false);
        for (name, step) in &side.assembly.steps {
            for (id, definition) in side.definitions(name) {
                let kind = definition["Type"].as_str().unwrap_or_default();
                has_vpc |= kind == "AWS::EC2::VPC";
                let is_free = matches!(kind, "AWS::EC2::VPC" | "AWS::EC2::Route")
                    || FREE.iter().any(|free| kind.starts_with(free));
                let Some(resource) = (!is_free).then(|| side.resource(name, id)).flatten() else {
                    continue;
                };
                let is_raw = step.role == StepRole::Resources;
                let path = if is_raw { step.path.key(id) } else { step.path.clone() };
                has_control_plane |= kind == kinds::CLUSTER;
                match kind {
                    kinds::MANAGED_GROUP | kinds::AUTO_SCALING_GROUP => {
                        self.read_group(name, id, path, &resource);
                    }
                    kinds::CLUSTER => self.read_control_plane(&path, &resource.properties),
                    _ => self.read_other(&path, kind, &resource.properties),
                }
            }
        }
        if !side.assembly.steps.is_empty() {
            if !has_control_plane {
                self.leave(Unpriced::elsewhere(
                    "controlPlane".into(),
                    "the control plane and its network",
                    "another tool made them",
                ));
            } else if !has_vpc {
                let what = "the VPC's gateways and endpoints";
                self.leave(Unpriced::elsewhere("network".into(), what, "another tool made them"));
            }
            let rest = "data transfer, and the load balancers and volumes of workloads";
            self.leave(Unpriced::by_use(Path::root(), rest));
        }
    }

    fn read_control_plane(&mut self, path: &Path, cluster: &Value<'a>) {
        self.charge(path, Charge::one(Rate::ControlPlane));
        let version = &self.side.assembly.cluster.version;
        if minor(version).is_some_and(|minor| minor < OLDEST_STANDARD) {
            self.charge(path, Charge::one(Rate::ExtendedSupport));
        }
        let tier = cluster.at("ControlPlaneScalingConfig.Tier").as_str();
        if let Some(tier) = tier.and_then(|tier| tier.strip_prefix("tier-")) {
            self.charge(path, Charge::one(Rate::Tier(tier.to_owned())));
        }
        if !cluster.at("RemoteNetworkConfig.RemoteNodeNetworks").items().is_empty() {
            self.leave(Unpriced::by_use(path.clone(), "the vCPUs of hybrid nodes"));
        }
        if cluster.at("ComputeConfig.Enabled").is_true() {
            for pool in cluster.at("ComputeConfig.NodePools").items() {
                self.add_built_in_pool(&pool.to_string());
            }
        }
    }

    fn read_other(&mut self, path: &Path, kind: &str, resource: &Value<'a>) {
        let number = |key: &str| resource.at(key).as_number();
        let text = |key: &str| resource.at(key).as_str();
        let by_use = |what| Some(Unpriced::by_use(path.clone(), what));
        let unknown = || (Vec::new(), Some(Unpriced::unknown(path.clone(), kind)));
        let (charges, rest) = match kind {
            // A regional gateway is billed for each zone that it comes to serve.
            "AWS::EC2::NatGateway" if text("AvailabilityMode") != Some("regional") => {
                (vec![Charge::one(Rate::NatGateway)], by_use("data through NAT gateways"))
            }
            "AWS::EC2::EIP" => (vec![Charge::one(Rate::Address)], None),
            "AWS::KMS::Key" | "AWS::KMS::ReplicaKey" => (vec![Charge::one(Rate::Key)], None),
            "AWS::EC2::VPCEndpoint" => match (text("VpcEndpointType"), resource.get("SubnetIds")) {
                (None | Some("Gateway"), _) => (Vec::new(), None),
                (Some("Interface"), Value::List(subnets)) => (
                    vec![Charge { rate: Rate::Endpoint, units: subnets.len() as u64 }],
                    by_use("data through VPC endpoints"),
                ),
                _ => unknown(),
            },
            "AWS::EC2::Volume" => match number("Size") {
                Some(size) => (volume(resource, size), None),
                None => unknown(),
            },
            kinds::LUSTRE => match lustre(resource).zip(number("StorageCapacity")) {
                Some((rate, units)) => {
                    let provisioned = number("LustreConfiguration.MetadataConfiguration.Iops");
                    let metadata = provisioned.map(|iops| {
                        Unpriced::unknown(path.clone(), format!("{iops} metadata IOPS"))
                    });
                    (vec![Charge { rate, units }], metadata)
                }
                None => unknown(),
            },
            "AWS::EFS::FileSystem" if text("ThroughputMode") != Some("provisioned") => {
                (Vec::new(), by_use("the storage and throughput of EFS"))
            }
            "AWS::S3::Bucket" => (Vec::new(), by_use("the storage and requests of S3")),
            "AWS::ECR::Repository" => (Vec::new(), by_use("stored images")),
            "AWS::EKS::Capability" => {
                let name = text("Type").unwrap_or_default().replace("ARGOCD", "ArgoCD");
                (vec![Charge::one(Rate::Capability(name))], by_use("the objects that it manages"))
            }
            "AWS::EKS::FargateProfile" => (Vec::new(), by_use("pods on Fargate")),
            "AWS::SQS::Queue" | "AWS::SNS::Topic" => (Vec::new(), by_use("messages")),
            kinds::LOG_GROUP => (Vec::new(), by_use("logs")),
            _ => unknown(),
        };
        charges.into_iter().for_each(|charge| self.charge(path, charge));
        rest.into_iter().for_each(|rest| self.leave(rest));
    }

    fn charge(&mut self, path: &Path, charge: Charge) {
        let fixed = &mut self.usage.fixed;
        match fixed.iter_mut().find(|(its, it)| its == path && it.rate == charge.rate) {
            Some((_, same)) => same.units = same.units.saturating_add(charge.units),
            None => fixed.push((path.clone(), charge)),
        }
    }

    pub(super) fn leave(&mut self, unpriced: Unpriced) {
        // Two of what has no price are more than one, but "logs" says it all.
        if unpriced.lacks_a_price || !self.usage.unpriced.contains(&unpriced) {
            self.usage.unpriced.push(unpriced);
        }
    }
}

/// A volume of `size` GiB, which a launch template's `Ebs` describes in the same words.
pub(super) fn volume(volume: &Value<'_>, size: u64) -> Vec<Charge> {
    let number = |key| volume.get(key).as_number().unwrap_or(0);
    let kind = volume.get("VolumeType").as_str().unwrap_or("gp2");
    Charge::of_volume(kind, size, number("Iops"), number("Throughput"))
}

fn lustre(system: &Value<'_>) -> Option<Rate> {
    let is_ssd = matches!(system.get("StorageType").as_str(), None | Some("SSD"));
    if system.get("FileSystemType").as_str() != Some("LUSTRE") || !is_ssd {
        return None;
    }
    let settings = system.get("LustreConfiguration");
    match settings.get("DeploymentType").as_str() {
        None | Some("SCRATCH_1" | "SCRATCH_2") => Some(Rate::LustreScratch),
        Some(_) => settings.get("PerUnitStorageThroughput").as_number().map(Rate::Lustre),
    }
}
