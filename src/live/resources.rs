//! The resources of a stack, as their own services show them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use aws_sdk_cloudformation::types::ResourceStatus;
use eksmith_constructs::catalogue::resource_type;
use serde_json::{Value as Json, json};

use super::direct::addon;
use super::launch_template::{self, Versions};
use crate::clients::aws::ec2::filter;
use crate::clients::aws::stacks::DeployedStack;
use crate::clients::aws::{Aws, During, cloud_control};
use crate::json::text;

/// A resource that CloudFormation believes to exist.
#[derive(Clone)]
pub struct Listed {
    pub kind: String,
    pub physical_id: String,
    /// Whether its last update failed.
    pub is_stuck: bool,
}

/// What came of looking for one.
#[derive(Clone)]
pub enum Reading {
    Found(Found),
    Gone,
    /// AWS has no way to describe it, for this reason.
    Opaque(&'static str),
    Failed(String),
}

#[derive(Clone, Default)]
pub struct Found {
    /// What Cloud Control calls it.
    pub identifier: String,
    /// Its properties and attributes.
    pub model: Json,
    /// A launch template's.
    pub versions: Versions,
}

/// By logical id.
pub async fn list(aws: &Aws, stack: &DeployedStack) -> Result<BTreeMap<String, Listed>> {
    aws.survey_limiter.turn().await;
    let call = aws.cloudformation.list_stack_resources().stack_name(&stack.id);
    let listed = call.into_paginator().items().send().try_collect().await;
    let listed = listed.during("cloudformation:ListStackResources")?.into_iter();
    let listed = listed.filter(|it| it.resource_status != Some(ResourceStatus::DeleteComplete));
    let entries = listed.filter_map(|it| {
        let is_stuck = it.resource_status == Some(ResourceStatus::UpdateFailed);
        let (kind, physical_id) = (it.resource_type?, it.physical_resource_id?);
        Some((it.logical_resource_id?, Listed { kind, physical_id, is_stuck }))
    });
    Ok(entries.collect())
}

impl Listed {
    /// `properties` are its template's, from which some identifiers take a part.
    pub async fn read(&self, aws: &Aws, properties: &Json) -> Reading {
        let found = match resource_type(&self.kind) {
            _ if self.kind == launch_template::TYPE => self.read_versions(aws).await,
            Some(it) if it.readable => self.describe(aws, &it.primary_identifier, properties).await,
            Some(_) => return Reading::Opaque("AWS cannot describe a resource of this type"),
            None => return Reading::Opaque("this eksmith does not know the type"),
        };
        match found {
            Ok(found) => found.map_or(Reading::Gone, Reading::Found),
            Err(error) => Reading::Failed(format!("{error:#}")),
        }
    }

    async fn read_versions(&self, aws: &Aws) -> Result<Option<Found>> {
        let identifier = self.physical_id.clone();
        let versions = Versions::read(aws, &identifier).await?;
        Ok(versions.map(|versions| Found { identifier, model: versions.model(), versions }))
    }

    async fn describe(
        &self,
        aws: &Aws,
        key: &[String],
        properties: &Json,
    ) -> Result<Option<Found>> {
        let Some(identifier) = self.identifier(aws, key, properties).await? else {
            return Ok(None);
        };
        let Some(mut model) = cloud_control::get(aws, &self.kind, &identifier).await? else {
            return Ok(None);
        };
        if self.kind == "AWS::EKS::Addon" && properties["PodIdentityAssociations"].is_array() {
            let (cluster, name) = (text(&model["ClusterName"]), text(&model["AddonName"]));
            let Some(it) = addon::describe(aws, cluster, name).await? else { return Ok(None) };
            let associations = addon::read(aws, cluster, it).await?.pod_identity_associations;
            model["PodIdentityAssociations"] = json!(associations);
        }
        Ok(Some(Found { identifier, model, ..Found::default() }))
    }

    /// A type that is older than Cloud Control may have a physical id that is not its identifier.
    async fn identifier(
        &self,
        aws: &Aws,
        key: &[String],
        properties: &Json,
    ) -> Result<Option<String>> {
        let id = &self.physical_id;
        let is_bare_name =
            matches!(key, [only] if only.ends_with("Arn")) && !id.starts_with("arn:");
        if self.kind == "AWS::Events::Rule" && is_bare_name {
            let (caller, region, name) = (aws.caller().await?, aws.region(), id.replace('|', "/"));
            let (partition, account) = (caller.partition(), &caller.account);
            return Ok(Some(format!("arn:{partition}:events:{region}:{account}:rule/{name}")));
        }
        ensure!(!is_bare_name, "its stack does not give its ARN");
        if id.split('|').count() >= key.len() {
            return Ok(Some(id.clone()));
        }
        if self.kind == "AWS::EC2::EIP" {
            aws.survey_limiter.turn().await;
            let call = aws.ec2.describe_addresses().filters(filter("public-ip", &[id]));
            let addresses = call.send().await.during("ec2:DescribeAddresses")?.addresses;
            let allocation = addresses.into_iter().flatten().find_map(|it| it.allocation_id);
            return Ok(allocation.map(|allocation| format!("{id}|{allocation}")));
        }
        // The physical id is the one part that the template does not give.
        let mut spare = Some(id.as_str());
        let parts = key.iter().map(|part| properties[part].as_str().or_else(|| spare.take()));
        let parts: Option<Vec<_>> = parts.collect();
        Ok(Some(parts.context("its stack does not give all of its identifier")?.join("|")))
    }
}
