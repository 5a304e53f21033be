//! `AWS::EKS::AccessEntry`.

use std::collections::BTreeSet;

use anyhow::Result;
use aws_sdk_eks::types::AccessScope;
use eksmith_constructs::diff::usual_username;

use super::create;
use crate::clients::aws::During;
use crate::live::direct::entry::{AccessEntry, Policy, observe};
use crate::live::direct::{Resource, Tags, found};
use crate::ops::session::Session;

/// The policy that EKS gives a cluster's creator.
const ADMIN_POLICY: &str = "/AmazonEKSClusterAdminPolicy";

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
        let is_for_nodes = self.kind() != "STANDARD";
        self.username
            .take_if(|it| wanted.username.is_none() && (is_for_nodes || it.starts_with("arn:")));
        // EKS gives a node's entry its groups.
        if is_for_nodes {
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
        let mut live =
            match observe(&session.aws, cluster, principal).await?.map(|live| live.resource) {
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
            let usual = || live.username.is_some().then(|| usual_username(principal));
            let username = self.username.clone().or_else(usual);
            let call = eks.update_access_entry().cluster_name(cluster).principal_arn(principal);
            let call = call.set_username(username).set_kubernetes_groups(Some(groups));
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

pub(super) async fn delete(session: &Session, principal: &str) -> Result<()> {
    let call = session.aws.eks.delete_access_entry().cluster_name(&session.cluster);
    found(call.principal_arn(principal).send().await.during("eks:DeleteAccessEntry")).map(drop)
}
