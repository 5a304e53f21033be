//! What a deploy checks before it adds to another tool's cluster, or takes from it. The lock may be
//! old, so this asks the cluster itself.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use eksmith_constructs::Diagnostic;
use eksmith_constructs::assembly::{Action, Assembly, Attachment, Manifests};
use eksmith_constructs::diff::{Change, Diff, Effect, principal};
use eksmith_constructs::version::minor;
use serde_json::Value as Json;

use super::deployed::{Deployed, Held, Inside, as_stack};
use super::plan::Plan;
use super::run::Run;
use crate::clients::aws::{Aws, During, cloud_control};
use crate::clients::kube::Kube;
use crate::clients::kube::object::Key;
use crate::clients::kube::seen::find;
use crate::engine::progress::Task;
use crate::failure::{refusal, warn};
use crate::json::{entries, text};
use crate::live::direct::addon;
use crate::live::host::cni_of_daemon;
use crate::live::{Live, Ownership};
use crate::ops::provider;
use crate::ops::session::Session;

const RELOCK: &str = "run `eksmith lock --update`, and then deploy";

/// Refuses a cluster that the nodes of `wanted` could not join.
pub(super) fn check_is_as_locked(
    live: &Live,
    wanted: &Assembly,
    locked: &Attachment,
) -> Result<()> {
    let name = &live.name;
    let Some(cluster) = live.control_plane.as_ref().map(|it| &it.cluster) else {
        let fix =
            "check `--profile`; if its owner deleted it, `eksmith destroy` removes what was added";
        bail!(refusal(format!("EKS has no cluster {name} in {}", live.aws.region()), fix));
    };
    let (runs, expected) = (cluster.version().unwrap_or_default(), &wanted.cluster.version);
    let authority = cluster.certificate_authority().and_then(|it| it.data());
    let cause = if cluster.endpoint() != Some(&locked.endpoint) {
        format!("the cluster {name} was made again since it was locked")
    } else if authority != Some(&locked.certificate_authority) {
        format!("the certificate authority of {name} has changed since it was locked")
    } else if minor(runs) < minor(expected) {
        format!("the cluster {name} runs {runs}, and nodes on {expected} would lead it")
    } else {
        if runs != expected {
            warn(format_args!("{name} now runs {runs}; to bring the nodes along, {RELOCK}"));
        }
        return Ok(());
    };
    bail!(refusal(cause, RELOCK))
}

impl Deployed {
    /// An error for each thing that `diff` adds and that the cluster's owner already has.
    pub async fn collisions(
        &self,
        session: &Session,
        wanted: &Assembly,
        diff: &Diff,
    ) -> Result<Vec<Diagnostic>> {
        let Some(locked) = &wanted.cluster.attached else { return Ok(Vec::new()) };
        let kube = if let Inside::Read(steps) = &self.inside { Some(&steps.kube) } else { None };
        if let Some(kube) = kube
            && cni_of_daemon(kube).await?.is_some_and(|cni| cni != locked.cni)
        {
            warn(format_args!(
                "the VPC CNI's settings, which limit a node's pods, have changed; {RELOCK}"
            ));
        }
        let added = Vec::from_iter(diff.changes.iter().filter(|it| it.action == Effect::Add));
        let mut taken = Vec::new();
        // A stack that is not at rest may have made what it does not show yet.
        let is_settled = |step: &str| self.stacks.get(step).is_none_or(|it| it.is_at_rest());
        for Change { step, id, .. } in added.iter().filter(|it| is_settled(&it.step)) {
            if let Some(stack) = wanted.steps.get(step).and_then(as_stack) {
                let resource = &stack.template["Resources"][id];
                check_provider_is_free(&session.aws, resource).await?;
                let found = taken_in_eks(&session.aws, &session.cluster, resource).await?;
                taken.extend(found.map(|what| (step, what)));
            }
        }
        for step in added.iter().map(|it| &it.step).collect::<BTreeSet<_>>() {
            if let (Some(kube), Some(Action::Manifests(manifests))) =
                (kube, wanted.steps.get(step).map(|it| &it.action))
            {
                taken.extend(
                    owners_objects(kube, manifests).await?.into_iter().map(|it| (step, it)),
                );
            }
        }
        let taken = taken.into_iter().map(|(step, what)| collision(wanted, step, &what));
        Ok(taken.chain(self.rivalry(wanted)).collect())
    }
}

impl Run<'_> {
    /// Before the stack of `step` loses the OIDC provider, or goes with it.
    pub(super) async fn spare_provider(&self, step: &str, task: &Task) -> Result<()> {
        let Plan { session, wanted, deployed, .. } = self.plan;
        let held = &deployed.stacks[step];
        let next = wanted.steps.get(step).and_then(as_stack);
        let goes =
            |(id, _): (&String, _)| next.is_none_or(|it| it.template["Resources"][id].is_null());
        if wanted.cluster.attached.is_none()
            || !held.revision.resources_of(provider::TYPE).any(goes)
        {
            return Ok(());
        }
        let (id, kube) = (&held.stack.id, session.kube().await.map(Some));
        let Some(kept) = provider::spare(&session.stacks, id, kube, task).await? else {
            return Ok(());
        };
        task.note(format_args!("keeps {kept}"));
        // The update that follows would otherwise take this one for another deploy's.
        if let Some(stack) = session.stacks.settle(id, task).await? {
            let held = Held::read(session, stack).await?;
            self.stacks.borrow_mut().insert(step.to_owned(), held);
        }
        Ok(())
    }
}

/// A provider may be newer than the lock, as one is that an earlier deploy left to the owner.
async fn check_provider_is_free(aws: &Aws, resource: &Json) -> Result<()> {
    let issuer = text(&resource["Properties"]["Url"]);
    if resource["Type"] == provider::TYPE && !issuer.is_empty() {
        let arn = aws.caller().await?.oidc_provider(issuer);
        if cloud_control::get(aws, provider::TYPE, &arn).await?.is_some() {
            bail!(refusal(
                format!("the cluster has the IAM OIDC provider {arn}, which the lock lacks"),
                "run `eksmith lock --update controlPlane`, and then deploy",
            ));
        }
    }
    Ok(())
}

fn collision(wanted: &Assembly, step: &str, what: &str) -> Diagnostic {
    Diagnostic::error(
        "owners-part",
        wanted.steps[step].path.clone(),
        format!("the cluster already has {what}, which eksmith did not make"),
        "leave it out, give it another name, or have its owner remove it",
    )
}

/// Refuses the same objects where the plan could not see into the cluster.
pub(super) async fn check_objects_are_free(
    kube: &Kube,
    wanted: &Assembly,
    step: &str,
) -> Result<()> {
    if let Action::Manifests(manifests) = &wanted.steps[step].action
        && let Some(what) = owners_objects(kube, manifests).await?.first()
    {
        let Diagnostic { message, help, .. } = collision(wanted, step, what);
        bail!(refusal(message, help));
    }
    Ok(())
}

/// What stands in the way of a resource of which a cluster takes only one.
async fn taken_in_eks(aws: &Aws, cluster: &str, resource: &Json) -> Result<Option<String>> {
    let property = |name: &str| text(&resource["Properties"][name]);
    Ok(match text(&resource["Type"]) {
        "AWS::EKS::Addon" => {
            let name = property("AddonName");
            let found = addon::describe(aws, cluster, name).await?;
            found.map(|_| format!("the add-on {name}"))
        }
        "AWS::EKS::AccessEntry" if !property("PrincipalArn").is_empty() => {
            let call = aws.eks.list_access_entries().cluster_name(cluster).into_paginator();
            let listed = call.items().send().try_collect().await.during("eks:ListAccessEntries")?;
            let found =
                listed.iter().find(|it| principal(it) == principal(property("PrincipalArn")));
            found.map(|arn| format!("an access entry for {arn}"))
        }
        "AWS::EKS::PodIdentityAssociation" => {
            let (namespace, account) = (property("Namespace"), property("ServiceAccount"));
            let call = aws.eks.list_pod_identity_associations().cluster_name(cluster);
            let reply = call.namespace(namespace).service_account(account).send().await;
            let reply = reply.during("eks:ListPodIdentityAssociations")?;
            reply.associations().first().map(|_| format!("a role for {namespace}/{account}"))
        }
        _ => None,
    })
}

/// The objects of a manifest that exist, and that applying it would change for their owner.
async fn owners_objects(kube: &Kube, manifests: &Manifests) -> Result<Vec<String>> {
    let only_names_a_namespace =
        |it: &Json| Key::of(it).is_namespace() && entries(&it["metadata"]).count() == 1;
    let mut found = Vec::new();
    for object in
        manifests.objects.iter().filter(|it| !manifests.external && !only_names_a_namespace(it))
    {
        let Some(seen) = find(kube, &Key::of(object)).await? else { continue };
        if Ownership::of_object(kube, &seen.live).await? == Ownership::Foreign {
            found.push(seen.key.to_string());
        }
    }
    Ok(found)
}
