//! What a machine outside AWS needs in order to join a cluster.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use aws_sdk_ssm::types::Tag;
use eksmith_constructs::assembly::StepRole;
use serde_json::{Value as Json, json};

use crate::clients::aws::{Aws, During};
use crate::failure::refusal;
use crate::json::text;
use crate::live::Listing;

/// How long a machine has to register with Systems Manager.
const ACTIVATION_LIFE: Duration = Duration::from_secs(24 * 3600);

/// The `NodeConfig` that `nodeadm init` takes on `machine`.
///
/// With Systems Manager it holds a new activation, which lets one machine register.
pub async fn node_config(aws: &Aws, cluster: &str, machine: &str) -> Result<Json> {
    let listing = Listing::of(aws, cluster).await?;
    let stack = listing.having(StepRole::HybridNodes).map(|(_, stack)| stack).next();
    let template = match &stack {
        Some(stack) => stack.template(aws).await?,
        None => Json::Null,
    };
    let outputs = stack.map(|stack| stack.outputs).unwrap_or_default();
    let existing = text(&template["Resources"]["RoleAccess"]["Properties"]["PrincipalArn"]);
    let role = outputs.get("RoleArn").map_or(existing, String::as_str);
    if role.is_empty() {
        return Err(refusal(
            format!("the cluster {cluster} has no role for hybrid nodes"),
            "set `controlPlane.remoteNetworks`, without `role: false`, and deploy",
        ));
    }
    let hybrid = match outputs.get("TrustAnchorArn").zip(outputs.get("ProfileArn")) {
        Some((anchor, profile)) => json!({"iamRolesAnywhere": {
            "nodeName": machine,
            "trustAnchorArn": anchor,
            "profileArn": profile,
            "roleArn": role,
            "certificatePath": "/etc/iam/pki/server.pem",
            "privateKeyPath": "/etc/iam/pki/server.key",
        }}),
        None => json!({"ssm": activate(aws, cluster, machine, role).await?}),
    };
    Ok(json!({
        "apiVersion": "node.eks.aws/v1alpha1",
        "kind": "NodeConfig",
        "spec": {"cluster": {"name": cluster, "region": aws.region()}, "hybrid": hybrid},
    }))
}

async fn activate(aws: &Aws, cluster: &str, machine: &str, role: &str) -> Result<Json> {
    let (caller, region) = (aws.caller().await?, aws.region());
    let arn =
        format!("arn:{}:eks:{region}:{}:cluster/{cluster}", caller.partition(), caller.account);
    let call = (aws.ssm.create_activation())
        .iam_role(role.split_once(":role/").map_or(role, |(_, name)| name))
        .default_instance_name(machine)
        .description(format!("A hybrid node of the EKS cluster {cluster}"))
        .registration_limit(1)
        .expiration_date((SystemTime::now() + ACTIVATION_LIFE).into())
        .tags(Tag::builder().key("EKSClusterARN").value(arn).build()?);
    let reply = call.send().await.during("ssm:CreateActivation")?;
    let (id, code) =
        reply.activation_id.zip(reply.activation_code).context("SSM gave no activation")?;
    Ok(json!({"activationCode": code, "activationId": id}))
}
