//! Applies a step's objects.

use std::time::Duration;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use eksmith_constructs::assembly::Manifests;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value as Json, json};

use super::readiness::{Located, wait_until_ready};
use super::recording::conceal;
use super::{Outputs, fill};
use crate::clients::aws::Secrets;
use crate::clients::kube::Kube;
use crate::clients::kube::Refused;
use crate::clients::kube::api::escape;
use crate::clients::kube::object::{Key, MARK, digest, is_lent, is_marked, is_terminating};
use crate::clients::kube::task::{READS, Task};
use crate::json::{items, text};
use crate::live::inventory::Inventory;
use crate::live::record::{Held, Record};

/// How long a kind may take to appear. EKS installs Auto Mode's some time after it says `ACTIVE`.
const NEW_KIND_PATIENCE: Duration = Duration::from_secs(180);

/// A step's objects, with their deploy-time values in place.
pub(super) struct Objects<'a> {
    kube: &'a Kube,
    step: &'a Manifests,
    objects: Vec<Object>,
}

struct Object {
    key: Key,
    body: Json,
    digest: String,
}

impl<'a> Objects<'a> {
    pub fn new(
        kube: &'a Kube,
        step: &'a Manifests,
        outputs: &Outputs,
        secrets: &Secrets,
    ) -> Result<Self> {
        let filled = fill(&step.objects.clone().into(), &step.substitutions, outputs, secrets)?;
        let objects = items(&filled).iter().map(|body| Object {
            key: Key::of(body),
            digest: digest(kube.endpoint(), body),
            body: body.clone(),
        });
        Ok(Self { kube, step, objects: objects.collect() })
    }

    pub async fn is_current(&self, before: &Record) -> Result<bool> {
        Ok(!self.outdated(Some(before)).await?.contains(&true))
    }

    /// Writes only the objects that changed or vanished, so what an autoscaler set in others stays.
    pub async fn apply(
        &self,
        task: Task<'_>,
        inventory: &Inventory,
        mut record: Record,
    ) -> Result<bool> {
        let before = inventory.get(&record.name);
        let outdated = self.outdated(before.as_ref()).await?;
        let is_listed = |held: &&Held| self.objects.iter().any(|object| object.key == held.key);
        let earlier = before.iter().flat_map(Record::all_objects);
        record.leftovers = earlier.filter(|held| !is_listed(held)).cloned().collect();
        record.objects = (self.objects.iter().zip(&self.step.objects).zip(&outdated))
            .map(|((object, synthesized), outdated)| Held {
                key: object.key.clone(),
                object: conceal(self.kube.endpoint(), synthesized),
                applied: (!outdated).then(|| object.digest.clone()),
            })
            .collect();
        record.done = before.is_some_and(|before| before.done) && !outdated.contains(&true);
        inventory.write(&record).await?;
        if record.done {
            return Ok(false);
        }

        for namespace in &self.step.create_namespaces {
            create_namespace(self.kube, namespace).await?;
        }
        let is_foundation = |object: &Object| object.key.is_namespace() || object.key.is_crd();
        for foundations in [true, false] {
            let mut applied = Vec::new();
            for (object, &outdated) in self.objects.iter().zip(&outdated) {
                if is_foundation(object) == foundations {
                    let path = object.locate(task).await?;
                    if outdated {
                        let result = object.apply(task, &path).await;
                        result.with_context(|| format!("cannot apply {}", object.key))?;
                    }
                    applied.push(Located { key: object.key.clone(), path });
                }
            }
            wait_until_ready(task, applied).await?;
        }

        for (held, object) in record.objects.iter_mut().zip(&self.objects) {
            held.applied = Some(object.digest.clone());
        }
        inventory.write(&Record { done: true, ..record }).await?;
        Ok(true)
    }

    /// For each object, whether it has to be written.
    async fn outdated(&self, before: Option<&Record>) -> Result<Vec<bool>> {
        let check = |index: usize| async move {
            let Object { key, body, digest } = &self.objects[index];
            let mut held = before.into_iter().flat_map(|before| &before.objects);
            if !held.any(|held| held.applied.as_ref() == Some(digest)) {
                return Ok(true);
            }
            // A Job that finished and was cleaned up must not run again.
            if key.is("batch", "Job") {
                return Ok(false);
            }
            let live = match self.kube.resource(text(&body["apiVersion"]), &key.kind).await? {
                Some(resource) => self.kube.get(&resource.path(key)).await?,
                None => None,
            };
            Ok(live.is_none_or(|live| is_terminating(&live) || is_lent(&live)))
        };
        stream::iter(0..self.objects.len()).map(check).buffered(READS).try_collect().await
    }
}

impl Object {
    /// Its URL, once the cluster serves its kind.
    async fn locate(&self, task: Task<'_>) -> Result<String> {
        let (version, kind) = (text(&self.body["apiVersion"]), &self.key.kind);
        let mut wait = task.within(NEW_KIND_PATIENCE).wait_for(format!("the kind of {}", self.key));
        loop {
            if let Some(resource) = task.kube.resource(version, kind).await? {
                return Ok(resource.path(&self.key));
            }
            let fix = "name what installs its CRD under `needs`";
            wait.pause(format!("the cluster does not serve {kind} in {version}; {fix}")).await?;
        }
    }

    async fn apply(&self, task: Task<'_>, path: &str) -> Result<()> {
        let mut wait = task.wait_for(format!("the cluster to take {}", self.key));
        loop {
            let live = task.kube.get(path).await?;
            if live.as_ref().is_some_and(is_terminating) {
                wait.pause("an earlier one is still being deleted".into()).await?;
                continue;
            }
            let body =
                prepare(&self.body, live.as_ref().is_none_or(|it| is_marked(it) || is_lent(it)))?;
            let Err(error) = task.kube.apply(path, &body).await else { return Ok(()) };
            // A webhook's pods may still be starting.
            match error.downcast_ref::<Refused>() {
                Some(refused) if refused.is_transient() => wait.pause(refused.to_string()).await?,
                _ => return Err(error),
            }
        }
    }
}

/// What to send. An object that was there first is changed, but never marked as eksmith's.
fn prepare(object: &Json, mark: bool) -> Result<Json> {
    let mut body = object.clone();
    if mark {
        let metadata = body.get_mut("metadata").and_then(Json::as_object_mut);
        let annotations = metadata.context("it has no `metadata`")?.entry("annotations");
        insert(annotations.or_insert(Json::Null), MARK, "true".into())
            .context("`metadata.annotations` is not a map")?;
    }
    // The server moves `stringData` into `data`, where it would never drop a key again.
    if Key::of(object).is("", "Secret")
        && let Some(values) = object["stringData"].as_object()
    {
        for (name, value) in values {
            let value = value.as_str().with_context(|| format!("quote `stringData.{name}`"))?;
            insert(&mut body["data"], name, BASE64_STANDARD.encode(value).into())
                .context("`data` is not a map")?;
        }
        body.as_object_mut().map(|body| body.remove("stringData"));
    }
    Ok(body)
}

fn insert(map: &mut Json, key: &str, value: Json) -> Option<()> {
    (map.is_null() || map.is_object()).then(|| map[key] = value)
}

async fn create_namespace(kube: &Kube, name: &str) -> Result<()> {
    if kube.get(&format!("/api/v1/namespaces/{}", escape(name))).await?.is_none() {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        let created = kube.create("/api/v1/namespaces", &namespace).await;
        created.with_context(|| format!("cannot create the namespace {name}"))?;
    }
    Ok(())
}
