//! Launch templates and their images.
//!
//! A template is described in the config only if every part of it has a setting, so that one of
//! eksmith's could take its place. Any other is named, under `existing`.

use eksmith_constructs::PlainSetting;
use eksmith_constructs::catalogue::instance_type;
use eksmith_constructs::lock::Adopted;
use serde_json::{Value as Json, json};

use super::boot::Boot;
use super::draft::is_reserved;
use super::found::Template;
use super::model::Model;
use crate::import::Settings;
use crate::json::{items, text};

/// One of AWS's images; by default, any other.
#[derive(Default)]
pub(super) struct Image {
    family: Option<String>,
    variant: String,
    is_arm: bool,
    /// Its Kubernetes version, if its name says.
    pub version: Option<String>,
}

impl Image {
    /// From a type such as `AL2023_ARM_64_NVIDIA` or `WINDOWS_CORE_2022_x86_64`.
    pub fn of_ami_type(ami_type: &str) -> Option<Self> {
        let lower = ami_type.to_lowercase();
        let words = Vec::from_iter(lower.split('_'));
        let family = match words[..] {
            [family @ ("al2" | "al2023" | "bottlerocket"), ..] => family.to_owned(),
            ["windows", _, year @ ("2019" | "2022" | "2025"), ..] => format!("windows{year}"),
            _ => return None,
        };
        Some(Self::of(family, &words))
    }

    /// From a name such as `amazon-eks-node-al2023-x86_64-standard-1.35-v20260714`.
    pub fn named(name: &str) -> Option<Self> {
        let starts =
            [("amazon-eks-node-al2023-", "al2023"), ("bottlerocket-aws-k8s-", "bottlerocket")];
        let (_, family) = starts.iter().find(|(start, _)| name.starts_with(start))?;
        Some(Self::of((*family).to_owned(), &Vec::from_iter(name.split('-'))))
    }

    fn of(family: String, words: &[&str]) -> Self {
        let variant = words.iter().filter_map(|word| match *word {
            "gpu" => Some("nvidia"),
            "nvidia" | "neuron" | "fips" | "core" | "full" => Some(*word),
            _ => None,
        });
        Self {
            family: Some(family),
            variant: Vec::from_iter(variant).join("-"),
            is_arm: words.iter().any(|word| matches!(*word, "arm" | "arm64" | "aarch64")),
            version: words.iter().find(|word| word.starts_with("1.")).map(|it| (*it).to_owned()),
        }
    }

    /// Into a group whose types are written.
    pub fn write(&self, group: &mut Settings) {
        let types = group.get("instanceTypes").map(items).unwrap_or_default().to_vec();
        let mut machines = types.iter().filter_map(|name| instance_type(text(name)));
        let is_accelerated = machines.any(|machine| machine.accelerator.is_some());
        group.set("arch", (types.is_empty() && self.is_arm).then_some("arm64"));
        group.set("launchTemplate.image.family", self.family.as_deref().unwrap_or("custom"));
        let variant = match self.variant.as_str() {
            "" => (is_accelerated && self.family.is_some()).then_some("standard"),
            variant => Some(variant),
        };
        group.set("launchTemplate.image.variant", variant);
    }
}

/// A launch template, in settings.
pub(super) struct Described {
    pub instance_type: Option<String>,
    pub boot: Boot,
    image: Image,
    settings: Settings,
    /// The tags of its instances.
    tags: Vec<Json>,
    has_cluster_group: bool,
}

impl Described {
    pub fn write(self, group: &mut Settings, adopted: &mut Adopted) {
        adopted.without.extend((!self.has_cluster_group).then(|| Adopted::CLUSTER_GROUP.into()));
        self.image.write(group);
        group.merge("launchTemplate", &json!(self.settings));
        group.merge("launchTemplate", &json!(self.boot.settings));
    }

    /// The keys of the tags that its instances get, and that the group does not list.
    pub fn tags_besides<'a>(&'a self, listed: &Json) -> Vec<&'a str> {
        let is_own = |key: &&str| {
            !(is_reserved(key) || *key == "Name" || key.starts_with("kubernetes.io/cluster/"))
        };
        let tags = self.tags.iter().filter(|tag| listed[text(&tag["Key"])] != tag["Value"]);
        let mut keys = Vec::from_iter(tags.map(|tag| text(&tag["Key"])).filter(is_own));
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

/// Gives nothing if any part of `template` has no setting.
pub(super) fn describe(template: &Template, cluster: &Json) -> Option<Described> {
    let image = Image::named(template.image.as_ref().filter(|_| template.version.is_whole)?)?;
    let is_bottlerocket = image.family.as_deref() == Some("bottlerocket");
    let (mut model, mut it) = (Model::of(&template.version.data), Settings::default());
    let boot = Boot::read(&model.text("UserData")?, is_bottlerocket, cluster)?;
    let instance_type = model.text("InstanceType");
    // Every type that EKS's images run on is optimized for EBS.
    model.discard("ImageId IamInstanceProfile EbsOptimized");
    disks(&model.take("BlockDeviceMappings"), is_bottlerocket, &mut it)?;
    let (cluster_group, others): (Vec<_>, Vec<_>) = (security_groups(&mut model)?.into_iter())
        .partition(|id| cluster["ResourcesVpcConfig"]["ClusterSecurityGroupId"] == *id);
    it.set("securityGroups", others);
    it.set("keyName", model.take("KeyName"));
    // AWS's images ask for IMDSv2 with two hops, unless the template says otherwise.
    let hops = model.number("MetadataOptions.HttpPutResponseHopLimit").unwrap_or(2);
    it.set_unless("metadata.hopLimit", hops, 1);
    model.discard_if("MetadataOptions.HttpTokens", "required");
    model.discard_if("MetadataOptions.HttpEndpoint", "enabled");
    model.discard_if("MetadataOptions.InstanceMetadataTags", "disabled");
    let is_ipv6 = cluster["KubernetesNetworkConfig"]["IpFamily"] == "ipv6";
    model.discard_if(
        "MetadataOptions.HttpProtocolIpv6",
        if is_ipv6 { "enabled" } else { "disabled" },
    );
    for PlainSetting { key, property, value, .. } in PlainSetting::all() {
        it.set_unless(key, model.take(property), value);
    }
    it.set("placementGroup", model.text("Placement.GroupName"));
    let specifications = model.take("TagSpecifications");
    let tags = items(&specifications).iter().flat_map(|it| items(&it["Tags"])).cloned().collect();
    model.leftovers().is_empty().then_some(Described {
        instance_type,
        boot,
        image,
        settings: it,
        tags,
        has_cluster_group: !cluster_group.is_empty(),
    })
}

fn disks(mappings: &Json, is_bottlerocket: bool, it: &mut Settings) -> Option<()> {
    // What the images come with.
    it.set("volume", json!({"size": "20Gi", "encrypted": false}));
    let mut extra = Vec::new();
    for mapping in items(mappings) {
        let (ebs, mut volume) = (&mapping["Ebs"], Settings::default());
        if !ebs.is_object() || ebs["DeleteOnTermination"] == false || ebs["SnapshotId"].is_string()
        {
            return None;
        }
        let size = ebs["VolumeSize"].as_u64().map(|size| format!("{size}Gi"));
        volume.set("size", size.as_deref().unwrap_or("20Gi"));
        volume.set_unless("type", &ebs["VolumeType"], "gp3");
        volume.set_unless("encrypted", ebs["Encrypted"] == true, true);
        let is_gp3 = ebs["VolumeType"] == "gp3";
        volume.set_unless("iops", &ebs["Iops"], is_gp3.then_some(3000));
        volume.set_unless("throughput", &ebs["Throughput"], 125);
        volume.set("kmsKey", &ebs["KmsKeyId"]);
        match (text(&mapping["DeviceName"]), is_bottlerocket) {
            ("/dev/xvda", true) => it.set("osVolumeSize", size),
            ("/dev/xvda", false) | ("/dev/xvdb", true) => it.set("volume", volume),
            (device, _) => {
                volume.set("device", device);
                extra.push(volume);
            }
        }
    }
    it.set("extraVolumes", extra);
    Some(())
}

/// Its security groups, if it has no interface but a plain first one.
fn security_groups(model: &mut Model) -> Option<Vec<String>> {
    match items(&model.take("NetworkInterfaces")) {
        [] => Some(model.texts("SecurityGroupIds")),
        [only] if only["AssociatePublicIpAddress"].is_null() && only["InterfaceType"] != "efa" => {
            Some(Model::of(only).texts("Groups"))
        }
        _ => None,
    }
}
