//! The access entry that EKS itself gives a cluster's creator.
//!
//! CloudFormation would fail to make a second entry for that principal. So where a template lists
//! it, a resource that does nothing stands in and remembers the definition, and the existing entry
//! is updated through the API. Its owner stays an admin throughout.

use anyhow::{Context, Result};
use eksmith_constructs::assembly::{Action, Assembly};
use eksmith_constructs::names::sha256;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::clients::aws::{Aws, During, cloud_control};
use crate::json::entries;
use crate::live::direct::entry::{AccessEntry, Policy, Scope, observe};
use crate::live::direct::{Described, Resource};
use crate::live::{CLUSTER_TYPE, Creator};
use crate::ops::session::Session;

const STAND_IN: &str = "CreatorsEntry";

impl Creator {
    /// The caller, if the control plane of `assembly` makes its creator an admin.
    pub fn to_be(assembly: &Assembly, caller: &str) -> Option<Self> {
        let resources = assembly.steps.values().flat_map(|step| match &step.action {
            Action::Stack(stack) => entries(&stack.template["Resources"]),
            Action::DirectApi(call) => entries(&call.resources),
            _ => entries(&Json::Null),
        });
        let (_, cluster) = { resources }.find(|(_, resource)| resource["Type"] == CLUSTER_TYPE)?;
        let is_admin =
            &cluster["Properties"]["AccessConfig"]["BootstrapClusterCreatorAdminPermissions"];
        (is_admin != false).then(|| Self::of(caller))
    }

    /// Puts a stand-in where `template` has an entry for the creator.
    pub fn hide_entry(&self, template: &mut Json) {
        let listed = entries(&template["Resources"]).find(|(_, resource)| {
            let principal = resource["Properties"]["PrincipalArn"].as_str();
            resource["Type"] == "AWS::EKS::AccessEntry" && principal.is_some_and(|arn| self.is(arn))
        });
        let Some((id, entry)) = listed.map(|(id, entry)| (id.clone(), entry.clone())) else {
            return;
        };
        // A handle cannot be updated, so each definition gets its own.
        let digest: String = sha256(entry.to_string().as_bytes())[..8].to_uppercase();
        let stand_in = json!({
            "Type": "AWS::CloudFormation::WaitConditionHandle",
            "Metadata": {STAND_IN: {"Id": id, "Entry": entry}},
        });
        if let Some(resources) = template["Resources"].as_object_mut() {
            resources.shift_remove(&id);
            resources.insert(format!("{STAND_IN}{digest}"), stand_in);
        }
    }

    /// Brings the creator's entry from what the `old` template stands in for to what `new` does.
    pub async fn update_entry(&self, session: &Session, old: &Json, new: &Json) -> Result<()> {
        let partition = session.aws.caller().await?.partition();
        let entry = |template| {
            let Some((_, hidden)) = stand_ins(template).next() else { return Ok(None) };
            let mut properties = hidden["Entry"]["Properties"].clone();
            properties["ClusterName"] = session.cluster.as_str().into();
            in_partition(&mut properties, partition);
            AccessEntry::deserialize(properties)
                .map(Some)
                .context("cannot apply the creator's access entry")
        };
        let mut entry = match (entry(old)?, entry(new)?) {
            (_, Some(new)) => new,
            (Some(old), None) => old.blank(),
            (None, None) => return Ok(()),
        };
        // The config may spell the role with its path and EKS without, or the other way round.
        if let Some(arn) = self.listed(session).await? {
            entry.principal_arn = arn;
        }
        entry.converge(session, &Default::default(), true).await.map(drop)
    }

    /// Where CloudFormation acts as a role, EKS makes that role the admin. This gives the caller,
    /// who is this creator, the entry that they would otherwise have. Says whether they lacked it.
    pub async fn admit(&self, session: &Session) -> Result<bool> {
        let principal_arn = match self.listed(session).await? {
            Some(arn) => arn,
            None => own_arn(&session.aws).await?,
        };
        let mut entry = match observe(&session.aws, &session.cluster, &principal_arn).await? {
            Some(Described { resource: Resource::Entry(live), .. }) => live,
            _ => AccessEntry { principal_arn, ..AccessEntry::default() },
        };
        let partition = session.aws.caller().await?.partition();
        entry.access_policies.insert(Policy {
            policy_arn: format!(
                "arn:{partition}:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"
            ),
            access_scope: Scope { r#type: "cluster".to_owned(), namespaces: [].into() },
        });
        entry.converge(session, &Default::default(), true).await
    }

    /// The principal of its entry, as EKS spells it.
    async fn listed(&self, session: &Session) -> Result<Option<String>> {
        let call = session.aws.eks.list_access_entries().cluster_name(&session.cluster);
        let listed = call.into_paginator().items().send().try_collect().await;
        Ok(listed.during("eks:ListAccessEntries")?.into_iter().find(|arn| self.is(arn)))
    }
}

/// The caller's role or user. A session's ARN lacks its role's path, which an access entry needs.
async fn own_arn(aws: &Aws) -> Result<String> {
    let caller = aws.caller().await?;
    let Some((_, session)) = caller.arn.split_once(":assumed-role/") else {
        return Ok(caller.arn.clone());
    };
    let name = session.split('/').next().unwrap_or(session);
    let role =
        cloud_control::get(aws, "AWS::IAM::Role", name).await.ok().flatten().unwrap_or_default();
    let without_path = || format!("arn:{}:iam::{}:role/{name}", caller.partition(), caller.account);
    Ok(role["Arn"].as_str().map_or_else(without_path, str::to_owned))
}

/// A deployed template as it was synthesized.
pub fn reveal_entry(template: &Json) -> Json {
    let mut revealed = template.clone();
    for (stand_in, hidden) in stand_ins(template) {
        if let (Some(resources), Some(id)) =
            (revealed["Resources"].as_object_mut(), hidden["Id"].as_str())
        {
            resources.shift_remove(stand_in);
            resources.insert(id.to_owned(), hidden["Entry"].clone());
        }
    }
    revealed
}

fn stand_ins(template: &Json) -> impl Iterator<Item = (&String, &Json)> {
    let resources = entries(&template["Resources"]);
    resources.filter_map(|(id, resource)| Some((id, resource["Metadata"].get(STAND_IN)?)))
}

/// Works out the one intrinsic that a policy's ARN may need.
fn in_partition(value: &mut Json, partition: &str) {
    if let Some(text) = value["Fn::Sub"].as_str() {
        *value = text.replace("${AWS::Partition}", partition).into();
    }
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| in_partition(item, partition)),
        Json::Object(members) => {
            members.values_mut().for_each(|item| in_partition(item, partition))
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_is_its_role_whatever_the_path() {
        let creator = Creator::of("arn:aws:sts::111122223333:assumed-role/Admin/someone");
        assert!(creator.is("arn:aws:iam::111122223333:role/aws-reserved/sso.amazonaws.com/Admin"));
        assert!(!creator.is("arn:aws:iam::111122223333:user/Admin"));
        assert!(!creator.is("arn:aws:iam::444455556666:role/Admin"));
    }

    #[test]
    fn only_the_creators_entry_is_hidden_and_it_can_be_read_back() {
        let entry =
            |arn| json!({"Type": "AWS::EKS::AccessEntry", "Properties": {"PrincipalArn": arn}});
        let (mine, other) = ("arn:aws:iam::1:role/a", "arn:aws:iam::1:role/b");
        let template = json!({"Resources": {"Mine": entry(mine), "Other": entry(other)}});
        let mut sent = template.clone();
        Creator::of(mine).hide_entry(&mut sent);
        assert!(sent["Resources"]["Mine"].is_null() && sent["Resources"]["Other"].is_object());
        assert_eq!(reveal_entry(&sent), template);
    }
}
