//! Reads all that a config is written from.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use aws_sdk_autoscaling::types::AutoScalingGroup;
use eksmith_constructs::lock::SubnetFact;
use futures::future::try_join_all;
use serde_json::{Value as Json, json};

use crate::clients::aws::{Aws, During, autoscaling, cloud_control, ec2};
use crate::failure::refusal;
use crate::json::{items, text};
use crate::live::launch_template::Version;
use crate::live::parts::Parts;
use crate::ops::drift::{SCALING_GROUP, TEMPLATE_PLACES};
use crate::ops::lock::network;
use crate::ops::nodes;

/// A running cluster.
#[derive(Default)]
pub struct Found {
    pub parts: Parts,
    /// The launch template of each managed group that has one, by the group's name.
    pub templates: BTreeMap<String, Template>,
    pub scaling_groups: Vec<ScalingGroup>,
    pub subnets: BTreeMap<String, SubnetFact>,
    /// Those of them that are on an Outpost.
    pub on_outposts: BTreeSet<String>,
    /// The subnets of the VPC that the CNI's configuration names for pods.
    pub pod_subnets: BTreeMap<String, SubnetFact>,
    pub has_oidc_provider: bool,
}

/// A self-managed group.
#[derive(Default)]
pub struct ScalingGroup {
    pub model: Json,
    pub template: Option<Template>,
    /// How many of its instances it would not launch as they are.
    pub outdated: usize,
}

/// The version of a launch template that a group launches from.
#[derive(Default)]
pub struct Template {
    pub version: Version,
    /// The name of its image, if it has one that AWS publishes.
    pub image: Option<String>,
    /// The role in its instance profile.
    pub role: Option<String>,
}

impl Found {
    pub async fn read(aws: &Aws, name: &str) -> Result<Self> {
        let Some(parts) = Parts::read(aws, name).await? else {
            let (account, region) = (&aws.caller().await?.account, aws.region());
            let cause = format!("account {account} has no cluster {name} in {region}");
            return Err(refusal(cause, "check `--name`, `--region` and `--profile`"));
        };
        if parts.cluster["ConnectorConfig"].is_object() {
            let cause = format!("{name} is only registered with EKS, and runs elsewhere");
            return Err(refusal(cause, "name a cluster whose control plane EKS runs"));
        }
        if parts.cluster["Status"] != "ACTIVE" {
            let cause = format!("the cluster {name} is {}", text(&parts.cluster["Status"]));
            return Err(refusal(cause, "run this again once it is ACTIVE"));
        }
        let (templates, mut scaling_groups, has_oidc_provider) = tokio::try_join!(
            templates(aws, &parts.groups),
            scaling_groups(aws, name),
            has_oidc_provider(aws, &parts.cluster),
        )?;
        let network = &parts.cluster["ResourcesVpcConfig"];
        let lists = (parts.groups.iter().chain(&parts.profiles).map(|it| &it["Subnets"]))
            .chain(scaling_groups.iter().map(|it| &it.model["VPCZoneIdentifier"]))
            .chain([&network["SubnetIds"]]);
        let ids: BTreeSet<_> = lists.flat_map(items).map(text).collect();
        let ids = Vec::from_iter(ids);
        let for_pods = super::pod_subnets::named(&parts);
        let for_pods = Vec::from_iter(for_pods.values().map(String::as_str));
        let (subnets, on_outposts, pod_subnets) = tokio::try_join!(
            network::subnets(aws, &ids),
            on_outposts(aws, &ids),
            network::subnets(aws, &for_pods)
        )?;
        let pod_subnets = pod_subnets.into_iter().filter_map(|(id, fact)| Some((id, fact.ok()?)));
        let pod_subnets = pod_subnets.filter(|(_, it)| it.vpc == network["VpcId"]).collect();
        let mut subnets: BTreeMap<_, _> =
            subnets.into_iter().filter_map(|(id, fact)| Some((id, fact.ok()?))).collect();
        // Clusters that are not EKS's tag their groups in the same way.
        scaling_groups.retain(|group| {
            let mut own = items(&group.model["VPCZoneIdentifier"]).iter();
            own.all(|id| subnets.get(text(id)).is_none_or(|it| it.vpc == network["VpcId"]))
        });
        subnets.retain(|_, subnet| subnet.vpc == network["VpcId"]);
        Ok(Self {
            parts,
            templates,
            scaling_groups,
            subnets,
            on_outposts,
            pod_subnets,
            has_oidc_provider,
        })
    }
}

async fn templates(aws: &Aws, groups: &[Json]) -> Result<BTreeMap<String, Template>> {
    let each = groups.iter().filter(|it| it["LaunchTemplate"].is_object()).map(async |group| {
        let named = &group["LaunchTemplate"];
        let template = Template::read(aws, text(&named["Id"]), text(&named["Version"])).await?;
        anyhow::Ok(template.map(|it| (text(&group["NodegroupName"]).to_owned(), it)))
    });
    Ok(try_join_all(each).await?.into_iter().flatten().collect())
}

async fn scaling_groups(aws: &Aws, cluster: &str) -> Result<Vec<ScalingGroup>> {
    let key = format!("kubernetes.io/cluster/{cluster}");
    let mut groups = autoscaling::matching(aws, "tag-key", &key).await?;
    groups.retain(|group| {
        group.status.is_none()
            && group.tags().iter().all(|it| it.key() != Some("eks:nodegroup-name"))
    });
    groups.sort_by(|a, b| a.auto_scaling_group_name.cmp(&b.auto_scaling_group_name));
    try_join_all(groups.iter().map(|group| ScalingGroup::read(aws, group))).await
}

impl ScalingGroup {
    async fn read(aws: &Aws, group: &AutoScalingGroup) -> Result<Self> {
        let name = group.auto_scaling_group_name().unwrap_or_default();
        let model = cloud_control::get(aws, SCALING_GROUP, name).await?;
        let mut model = model.with_context(|| format!("the group {name} was deleted meanwhile"))?;
        let suspended = group.suspended_processes().iter().filter_map(|it| it.process_name());
        model["SuspendedProcesses"] = json!(BTreeSet::from_iter(suspended));
        let template = match TEMPLATE_PLACES.iter().find_map(|place| model.pointer(place)) {
            Some(it) => {
                Template::read(aws, text(&it["LaunchTemplateId"]), text(&it["Version"])).await?
            }
            None => None,
        };
        // As it will be once a stack has pinned its version.
        let mut pinned = group.clone();
        let mixed =
            pinned.mixed_instances_policy.as_mut().and_then(|it| it.launch_template.as_mut());
        let named = mixed.and_then(|it| it.launch_template_specification.as_mut());
        if let Some((named, template)) =
            named.or(pinned.launch_template.as_mut()).zip(template.as_ref())
        {
            named.version = Some(template.version.number.to_string());
        }
        let outdated = nodes::outdated(aws, &pinned).await?.len();
        Ok(Self { model, template, outdated })
    }
}

impl Template {
    async fn read(aws: &Aws, id: &str, version: &str) -> Result<Option<Self>> {
        let Some(version) = Version::read(aws, id, version).await? else { return Ok(None) };
        let (image, role) = tokio::try_join!(
            published_name(aws, text(&version.data["ImageId"])),
            role_in(aws, &version.data["IamInstanceProfile"]),
        )?;
        Ok(Some(Self { version, image, role }))
    }
}

/// An image that someone built from AWS's recipe has such a name too, but is not public.
async fn published_name(aws: &Aws, image: &str) -> Result<Option<String>> {
    if !image.starts_with("ami-") {
        return Ok(None);
    }
    let call = aws.ec2.describe_images().filters(ec2::filter("image-id", &[image]));
    let reply = call.include_deprecated(true).send().await.during("ec2:DescribeImages")?;
    let image = reply.images.into_iter().flatten().next();
    Ok(image.filter(|it| it.public == Some(true)).and_then(|it| it.name))
}

async fn role_in(aws: &Aws, profile: &Json) -> Result<Option<String>> {
    let name = profile["Name"].as_str().or_else(|| profile["Arn"].as_str()?.rsplit('/').next());
    let Some(name) = name else { return Ok(None) };
    let profile = cloud_control::get(aws, "AWS::IAM::InstanceProfile", name).await?;
    let Some(role) = profile.as_ref().and_then(|it| it["Roles"][0].as_str()) else {
        return Ok(None);
    };
    let role = cloud_control::get(aws, "AWS::IAM::Role", role).await?;
    Ok(role.and_then(|it| it["Arn"].as_str().map(str::to_owned)))
}

async fn on_outposts(aws: &Aws, ids: &[&str]) -> Result<BTreeSet<String>> {
    let subnets = ec2::matching("subnet-id", ids, |filter| {
        aws.ec2.describe_subnets().filters(filter).into_paginator().items().send().try_collect()
    });
    let subnets = subnets.await.during("ec2:DescribeSubnets")?.into_iter();
    Ok(subnets.filter_map(|subnet| subnet.outpost_arn.and(subnet.subnet_id)).collect())
}

async fn has_oidc_provider(aws: &Aws, cluster: &Json) -> Result<bool> {
    let Some(issuer) = text(&cluster["Identity"]["Oidc"]["Issuer"]).strip_prefix("https://") else {
        return Ok(false);
    };
    let caller = aws.caller().await?;
    let arn = format!("arn:{}:iam::{}:oidc-provider/{issuer}", caller.partition(), caller.account);
    Ok(cloud_control::get(aws, "AWS::IAM::OIDCProvider", &arn).await?.is_some())
}
