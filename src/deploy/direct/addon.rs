//! `AWS::EKS::Addon`.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use aws_sdk_eks::types::{self as eks, AddonPodIdentityAssociations, AddonStatus};
use serde::{Deserialize, Serialize};

use super::{Live, Resource, Tag, Tags, create, follow, found};
use crate::aws::{During, Wait};
use crate::deploy::progress::Task;
use crate::deploy::session::Session;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", default, deny_unknown_fields)]
pub struct Addon {
    cluster_name: String,
    pub addon_name: String,
    addon_version: Option<String>,
    configuration_values: String,
    resolve_conflicts: Option<String>,
    service_account_role_arn: Option<String>,
    pod_identity_associations: BTreeSet<Association>,
    pub tags: BTreeSet<Tag>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct Association {
    service_account: String,
    role_arn: String,
}

impl Addon {
    pub fn defer_to(&mut self, wanted: &Self) {
        self.addon_version.take_if(|_| wanted.addon_version.is_none());
        self.service_account_role_arn.take_if(|_| wanted.service_account_role_arn.is_none());
        self.resolve_conflicts.clone_from(&wanted.resolve_conflicts);
        self.tags.clone_from(&wanted.tags);
        if self.configuration_values == "{}" && wanted.configuration_values.is_empty() {
            self.configuration_values.clear();
        }
    }

    /// Creates or updates the add-on, and says whether it changed.
    pub async fn converge(&self, session: &Session, tags: &Tags, task: &Task) -> Result<bool> {
        let (client, name) = (&session.aws.eks, &self.addon_name);
        let associations = self.pod_identity_associations.iter().map(|it| {
            let association = AddonPodIdentityAssociations::builder().role_arn(&it.role_arn);
            association.service_account(&it.service_account).build()
        });
        let associations: Vec<_> = associations.collect::<Result<_, _>>()?;
        let configuration = Some(self.configuration_values.clone()).filter(|text| !text.is_empty());
        let conflicts = self.resolve_conflicts.as_deref().map(Into::into);

        let mut deployed = settle(session, name, task).await?;
        if deployed.take_if(|addon| addon.status() == Some(&AddonStatus::CreateFailed)).is_some() {
            delete(session, name, task).await?;
        }
        let Some(deployed) = deployed else {
            let call = (client.create_addon().cluster_name(&session.cluster).addon_name(name))
                .set_addon_version(self.addon_version.clone())
                .set_configuration_values(configuration)
                .set_resolve_conflicts(conflicts)
                .set_service_account_role_arn(self.service_account_role_arn.clone())
                .set_pod_identity_associations((!associations.is_empty()).then_some(associations))
                .set_tags(Some(tags.clone()));
            create(session, async || call.clone().send().await.during("eks:CreateAddon").map(drop))
                .await?;
            let addon = settle(session, name, task).await?.context("it was deleted meanwhile")?;
            if addon.status() == Some(&AddonStatus::CreateFailed) {
                bail!("EKS could not create it: {}", issues(&addon));
            }
            return Ok(true);
        };

        let failed = deployed.status() == Some(&AddonStatus::UpdateFailed);
        let mut live = read(session, deployed).await?;
        live.defer_to(self);
        if live == *self && !failed {
            return Ok(false);
        }
        task.status(format_args!("updating {name}"));
        let reassociates = live.pod_identity_associations != self.pod_identity_associations;
        let call = (client.update_addon().cluster_name(&session.cluster).addon_name(name))
            .set_addon_version(self.addon_version.clone())
            // Leaving it out would keep the old configuration.
            .configuration_values(configuration.unwrap_or("{}".to_owned()))
            .set_resolve_conflicts(conflicts)
            .set_service_account_role_arn(self.service_account_role_arn.clone())
            .set_pod_identity_associations(reassociates.then_some(associations));
        follow(session, call.send().await.during("eks:UpdateAddon")?.update, Some(name)).await?;
        Ok(true)
    }
}

pub(super) async fn observe(session: &Session, name: &str) -> Result<Option<Live>> {
    let Some(addon) = describe(session, name).await? else { return Ok(None) };
    let arn = addon.addon_arn.clone().unwrap_or_default();
    Ok(Some(Live {
        attributes: [("Arn", arn.clone())].into(),
        tags: addon.tags.clone().unwrap_or_default(),
        arn,
        settled: matches!(addon.status(), Some(AddonStatus::Active | AddonStatus::Degraded)),
        resource: Resource::Addon(read(session, addon).await?),
    }))
}

pub(super) async fn delete(session: &Session, name: &str, task: &Task) -> Result<()> {
    if settle(session, name, task).await?.is_some() {
        let call = session.aws.eks.delete_addon().cluster_name(&session.cluster).addon_name(name);
        found(call.send().await.during("eks:DeleteAddon"))?;
    }
    let mut wait = Wait::new(format!("the add-on {name} to be deleted"), session.limit);
    while let Some(addon) = settle(session, name, task).await? {
        if addon.status() == Some(&AddonStatus::DeleteFailed) {
            bail!("EKS could not delete the add-on {name}: {}", issues(&addon));
        }
        wait.pause(issues(&addon)).await?;
    }
    Ok(())
}

async fn read(session: &Session, addon: eks::Addon) -> Result<Addon> {
    let mut pod_identity_associations = BTreeSet::new();
    for id in addon.pod_identity_associations().iter().filter_map(|arn| arn.rsplit('/').next()) {
        let call =
            session.aws.eks.describe_pod_identity_association().cluster_name(&session.cluster);
        let reply =
            call.association_id(id).send().await.during("eks:DescribePodIdentityAssociation");
        pod_identity_associations.extend(found(reply)?.and_then(|reply| {
            let it = reply.association?;
            Some(Association { service_account: it.service_account?, role_arn: it.role_arn? })
        }));
    }
    Ok(Addon {
        cluster_name: session.cluster.clone(),
        addon_name: addon.addon_name.unwrap_or_default(),
        addon_version: addon.addon_version,
        configuration_values: addon.configuration_values.unwrap_or_default(),
        service_account_role_arn: addon.service_account_role_arn,
        pod_identity_associations,
        ..Addon::default()
    })
}

async fn settle(session: &Session, name: &str, task: &Task) -> Result<Option<eks::Addon>> {
    let mut wait = Wait::new(format!("the add-on {name}"), session.limit);
    loop {
        let Some(addon) = describe(session, name).await? else { return Ok(None) };
        let Some(status @ (AddonStatus::Creating | AddonStatus::Updating | AddonStatus::Deleting)) =
            addon.status()
        else {
            return Ok(Some(addon));
        };
        task.status(format_args!("{} {name}", status.as_str().to_lowercase()));
        wait.pause(format!("it is {status} {}", issues(&addon)).trim_end()).await?;
    }
}

async fn describe(session: &Session, name: &str) -> Result<Option<eks::Addon>> {
    session.stacks.limiter.turn().await;
    let call = session.aws.eks.describe_addon().cluster_name(&session.cluster).addon_name(name);
    Ok(found(call.send().await.during("eks:DescribeAddon"))?.and_then(|reply| reply.addon))
}

fn issues(addon: &eks::Addon) -> String {
    let issues = addon.health().map(|health| health.issues()).unwrap_or_default();
    issues.iter().filter_map(|issue| issue.message()).collect::<Vec<_>>().join("; ")
}
