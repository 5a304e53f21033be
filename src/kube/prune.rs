//! Deletes the objects that eksmith made and nothing wants, and no others.

use anyhow::{Context, Result};
use serde_json::Value as Json;

use super::Kube;
use super::discovery::Resource;
use super::nodes::POOL_LABEL;
use super::object::{Key, is_marked, is_terminating, items, name, summary, text};
use super::record::Held;
use super::task::Task;

pub(super) struct Pruning<'a> {
    pub task: Task<'a>,
    /// The objects that some step lists.
    pub wanted: Vec<Key>,
}

/// An object in the cluster, as it was seen.
pub(super) struct Seen {
    pub key: Key,
    pub path: String,
    pub live: Json,
}

impl Pruning<'_> {
    /// Goes backwards, one at a time, so a controller outlives the objects that it must finalize.
    pub async fn delete(&self, mut objects: Vec<&Held>) -> Result<Vec<String>> {
        objects.reverse();
        objects.sort_by_key(|held| match &held.key {
            key if key.is_namespace() => 3,
            key if key.is_crd() => 2,
            key => u8::from(key.is_node_class()),
        });
        let mut notes = Vec::new();
        for Held { key, .. } in objects {
            let kept =
                self.delete_one(key).await.with_context(|| format!("cannot delete {key}"))?;
            notes.extend(kept.map(|why| format!("kept {key}, as {why}")));
        }
        Ok(notes)
    }

    /// Says why, if it keeps the object.
    async fn delete_one(&self, key: &Key) -> Result<Option<String>> {
        let kube = self.task.kube;
        let Some(resource) = kube.any_version(&key.group, &key.kind).await? else {
            return Ok(None);
        };
        let path = resource.path(key);
        // Comparing URLs disregards a namespace on a kind that has none.
        if self.wanted.iter().any(|w| w.is(&key.group, &key.kind) && resource.path(w) == path) {
            return Ok(None);
        }
        if let Some(live) = kube.get(&path).await? {
            if !is_marked(&live) {
                return Ok(Some("eksmith did not make it".into()));
            }
            let others = match key {
                key if key.is_namespace() => contents(kube, &key.name).await?,
                key if key.is_crd() => instances(kube, &live).await?,
                _ => Vec::new(),
            };
            if !others.is_empty() && !is_terminating(&live) {
                let others: Vec<_> = others.iter().map(|other| other.key.to_string()).collect();
                return Ok(Some(format!("deleting it would delete {}", summary(&others))));
            }
            (self.task.progress)(&format!("deleting {key}"));
            delete_and_wait(self.task, vec![Seen { key: key.clone(), path, live }]).await?;
        }
        if key.is_pool() {
            let selector = format!("{POOL_LABEL}={}", key.name);
            let claims = list_all(kube, "karpenter.sh", "NodeClaim", &selector).await?;
            delete_and_wait(self.task, claims).await?;
        }
        Ok(None)
    }
}

/// Every object of a kind, in all namespaces.
pub(super) async fn list_all(
    kube: &Kube,
    group: &str,
    kind: &str,
    labels: &str,
) -> Result<Vec<Seen>> {
    let Some(resource) = kube.any_version(group, kind).await? else { return Ok(Vec::new()) };
    let all = kube.list(&resource.collection(None), &[("labelSelector", labels)]).await?;
    Ok(all.into_iter().map(|live| Seen::new(&resource, live)).collect())
}

impl Seen {
    fn new(resource: &Resource, live: Json) -> Self {
        let key = resource.key(&live);
        Self { path: resource.path(&key), key, live }
    }

    /// Whether it would outlast what is being deleted anyway.
    fn stands_alone(&self) -> bool {
        items(&self.live["metadata"]["ownerReferences"]).is_empty() && !is_terminating(&self.live)
    }

    pub fn why_not_gone(&self) -> String {
        let finalizers = items(&self.live["metadata"]["finalizers"]);
        match finalizers.iter().map(text).collect::<Vec<_>>().join(", ") {
            finalizers if finalizers.is_empty() => format!("{} is still there", self.key),
            finalizers => format!("{} is held by {finalizers}", self.key),
        }
    }
}

async fn delete_and_wait(task: Task<'_>, mut objects: Vec<Seen>) -> Result<()> {
    start_deleting(task.kube, &objects).await?;
    let mut wait = task.wait_for("objects to be deleted");
    loop {
        objects = still_there(task.kube, objects).await?;
        if objects.is_empty() {
            return Ok(());
        }
        wait.pause(summary(&objects.iter().map(Seen::why_not_gone).collect::<Vec<_>>())).await?;
    }
}

pub(super) async fn start_deleting(kube: &Kube, objects: &[Seen]) -> Result<()> {
    for Seen { key, path, live } in objects {
        if !is_terminating(live) {
            kube.delete(path, live).await.with_context(|| format!("cannot delete {key}"))?;
        }
    }
    Ok(())
}

/// Those that still exist. One that was made again under the same name does not count.
pub(super) async fn still_there(kube: &Kube, objects: Vec<Seen>) -> Result<Vec<Seen>> {
    let mut left = Vec::new();
    for seen in objects {
        if let Some(live) = kube.get(&seen.path).await?
            && live["metadata"]["uid"] == seen.live["metadata"]["uid"]
        {
            left.push(Seen { live, ..seen });
        }
    }
    Ok(left)
}

/// The objects that deleting a CRD would take with it.
pub(super) async fn instances(kube: &Kube, crd: &Json) -> Result<Vec<Seen>> {
    let (group, kind) = (text(&crd["spec"]["group"]), text(&crd["spec"]["names"]["kind"]));
    let mut all = list_all(kube, group, kind, "").await?;
    all.retain(Seen::stands_alone);
    Ok(all)
}

/// What someone put in a namespace, as opposed to what Kubernetes and controllers keep there.
async fn contents(kube: &Kube, namespace: &str) -> Result<Vec<Seen>> {
    let mut found: Vec<Seen> = Vec::new();
    for resource in kube.namespaced_resources().await? {
        if matches!(resource.kind.as_str(), "Event" | "Endpoints" | "Lease") {
            continue;
        }
        for live in kube.list_metadata(&resource.collection(Some(namespace)), &[]).await? {
            let is_furniture = matches!(
                (resource.kind.as_str(), name(&live)),
                ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt")
            );
            let seen = Seen::new(&resource, live);
            if !is_furniture && seen.stands_alone() && found.iter().all(|f| f.key != seen.key) {
                found.push(seen);
            }
        }
    }
    Ok(found)
}
