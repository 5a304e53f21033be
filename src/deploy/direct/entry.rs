//! `AWS::EKS::AccessEntry`.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use aws_sdk_eks::types::{AccessScope, AssociatedAccessPolicy};
use serde::{Deserialize, Serialize};

use super::{Live, Resource, Tag, Tags, create, found};
use crate::aws::During;
use crate::deploy::session::Session;

/// The policy that EKS gives a cluster's creator.
const ADMIN_POLICY: &str = "/AmazonEKSClusterAdminPolicy";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", default, deny_unknown_fields)]
pub struct AccessEntry {
    cluster_name: String,
    pub principal_arn: String,
    r#type: Option<String>,
    username: Option<String>,
    kubernetes_groups: BTreeSet<String>,
    access_policies: BTreeSet<Policy>,
    pub(super) tags: BTreeSet<Tag>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct Policy {
    policy_arn: String,
    access_scope: Scope,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct Scope {
    r#type: String,
    #[serde(default)]
    namespaces: BTreeSet<String>,
}

impl AccessEntry {
    /// The same principal, with nothing granted.
    pub fn blank(&self) -> Self {
        Self { principal_arn: self.principal_arn.clone(), ..Self::default() }
    }

    fn kind(&self) -> &str {
        self.r#type.as_deref().unwrap_or("STANDARD")
    }

    pub(super) fn defer_to(&mut self, wanted: &Self) {
        if self.kind() == wanted.kind() {
            self.r#type.clone_from(&wanted.r#type);
        }
        self.username.take_if(|_| wanted.username.is_none());
        // EKS gives a node's entry its groups.
        if self.kind() != "STANDARD" {
            self.kubernetes_groups.clone_from(&wanted.kubernetes_groups);
        }
    }

    /// Creates or updates the entry, and says whether it changed. The creator stays an admin.
    pub async fn converge(
        &self,
        session: &Session,
        tags: &Tags,
        is_creators: bool,
    ) -> Result<bool> {
        let (eks, cluster, principal) = (&session.aws.eks, &session.cluster, &self.principal_arn);
        let groups = Vec::from_iter(self.kubernetes_groups.clone());
        let mut changed = false;
        let mut live = match observe(session, principal).await?.map(|live| live.resource) {
            Some(Resource::Entry(live)) if is_creators || live.kind() == self.kind() => live,
            other => {
                if other.is_some() {
                    delete(session, principal).await?;
                }
                let call =
                    (eks.create_access_entry().cluster_name(cluster).principal_arn(principal))
                        .set_type(self.r#type.clone())
                        .set_username(self.username.clone())
                        .set_kubernetes_groups((!groups.is_empty()).then(|| groups.clone()))
                        .set_tags((!tags.is_empty()).then(|| tags.clone()));
                create(session, async || {
                    call.clone().send().await.during("eks:CreateAccessEntry").map(drop)
                })
                .await?;
                changed = true;
                Self { access_policies: BTreeSet::new(), ..self.clone() }
            }
        };
        live.defer_to(self);
        if (&live.username, &live.kubernetes_groups) != (&self.username, &self.kubernetes_groups) {
            let call = eks.update_access_entry().cluster_name(cluster).principal_arn(principal);
            let call = call.set_username(self.username.clone()).set_kubernetes_groups(Some(groups));
            call.send().await.during("eks:UpdateAccessEntry")?;
            changed = true;
        }

        let is_kept = |arn: &str| {
            is_creators
                && arn.ends_with(ADMIN_POLICY)
                && live.access_policies.iter().any(|p| p.policy_arn == arn)
        };
        for Policy { policy_arn, access_scope } in
            self.access_policies.difference(&live.access_policies)
        {
            if !is_kept(policy_arn) {
                let namespaces = Vec::from_iter(access_scope.namespaces.clone());
                let scope = AccessScope::builder()
                    .r#type(access_scope.r#type.as_str().into())
                    .set_namespaces((!namespaces.is_empty()).then_some(namespaces));
                let call =
                    eks.associate_access_policy().cluster_name(cluster).principal_arn(principal);
                let call = call.policy_arn(policy_arn).access_scope(scope.build());
                call.send().await.during("eks:AssociateAccessPolicy")?;
                changed = true;
            }
        }
        for Policy { policy_arn, .. } in &live.access_policies {
            if !is_kept(policy_arn)
                && self.access_policies.iter().all(|p| p.policy_arn != *policy_arn)
            {
                let call =
                    eks.disassociate_access_policy().cluster_name(cluster).principal_arn(principal);
                found(
                    call.policy_arn(policy_arn).send().await.during("eks:DisassociateAccessPolicy"),
                )?;
                changed = true;
            }
        }
        Ok(changed)
    }

    /// Overlooks the admin policy, which the creator has whatever the config says.
    pub(super) fn overlook_admin(&mut self, wanted: &Self) {
        let is_admin = |policy: &Policy| policy.policy_arn.ends_with(ADMIN_POLICY);
        self.access_policies.retain(|policy| !is_admin(policy));
        self.access_policies.extend(wanted.access_policies.iter().filter(|p| is_admin(p)).cloned());
    }
}

impl From<AssociatedAccessPolicy> for Policy {
    fn from(policy: AssociatedAccessPolicy) -> Self {
        let scope = policy.access_scope.unwrap_or_else(|| AccessScope::builder().build());
        Self {
            policy_arn: policy.policy_arn.unwrap_or_default(),
            access_scope: Scope {
                r#type: scope.r#type.map(|kind| kind.to_string()).unwrap_or_default(),
                namespaces: scope.namespaces.into_iter().flatten().collect(),
            },
        }
    }
}

pub(super) async fn observe(session: &Session, principal: &str) -> Result<Option<Live>> {
    let (eks, cluster) = (&session.aws.eks, &session.cluster);
    session.stacks.limiter.turn().await;
    let reply =
        eks.describe_access_entry().cluster_name(cluster).principal_arn(principal).send().await;
    let Some(reply) = found(reply.during("eks:DescribeAccessEntry"))? else { return Ok(None) };
    let entry = reply.access_entry.context("EKS described no access entry")?;
    let call = eks.list_associated_access_policies().cluster_name(cluster).principal_arn(principal);
    let policies = call.into_paginator().items().send().try_collect().await;
    let policies = found(policies.during("eks:ListAssociatedAccessPolicies"))?;
    let arn = entry.access_entry_arn.unwrap_or_default();
    Ok(Some(Live {
        resource: Resource::Entry(AccessEntry {
            cluster_name: cluster.clone(),
            principal_arn: principal.to_owned(),
            r#type: entry.r#type,
            username: entry.username,
            kubernetes_groups: entry.kubernetes_groups.into_iter().flatten().collect(),
            access_policies: policies.into_iter().flatten().map(Policy::from).collect(),
            tags: BTreeSet::new(),
        }),
        attributes: [("AccessEntryArn", arn.clone())].into(),
        tags: entry.tags.unwrap_or_default(),
        arn,
        settled: true,
    }))
}

pub(super) async fn delete(session: &Session, principal: &str) -> Result<()> {
    let call = session.aws.eks.delete_access_entry().cluster_name(&session.cluster);
    found(call.principal_arn(principal).send().await.during("eks:DeleteAccessEntry")).map(drop)
}
