//! The manifests and charts of a cluster: what is there, against what is wanted.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use eksmith_constructs::assembly::{Action, Step};
use serde_json::Value as Json;

use super::chart::Chart;
use super::inventory::Inventory;
use super::manifests::Objects;
use super::object::Key;
use super::prune::Pruning;
use super::record::{Held, Record};
use super::task::Task;
use super::{Kube, Outputs, Progress, chart};

/// Applies and prunes the steps that live in a cluster. Different steps may run side by side.
///
/// Applying and pruning are apart, so that all new things are ready before any old one goes.
pub struct Steps {
    kube: Kube,
    wanted: BTreeMap<String, Step>,
    pub(super) inventory: Inventory,
}

impl Steps {
    /// Reads the inventory. `wanted` is every step of the assembly, even if only some will run.
    pub async fn open(kube: &Kube, wanted: &BTreeMap<String, Step>) -> Result<Self> {
        let inventory = Inventory::read(kube).await?;
        Ok(Self { kube: kube.clone(), wanted: wanted.clone(), inventory })
    }

    /// The steps as they were synthesized when last applied, with the objects yet to be pruned.
    ///
    /// A chart's folder has only its digest. What another tool manages is taken to be as wanted.
    pub fn deployed(&self) -> BTreeMap<String, Step> {
        let objects: Vec<_> = self.wanted.values().flat_map(objects).collect();
        let external = self.wanted.iter().filter(|(_, step)| is_external(step));
        let mut steps: BTreeMap<_, _> =
            external.map(|(n, step)| (n.clone(), step.clone())).collect();
        steps.extend(
            self.inventory.map(|record| Some(record.restore(self.kube.endpoint(), &objects))),
        );
        steps
    }

    /// Whether [`Steps::apply`] would leave every object and release alone. This only reads.
    pub async fn is_current(&self, name: &str, outputs: &Outputs) -> Result<bool> {
        let before = self.inventory.get(name);
        let step = self.step(name)?;
        if is_external(step) {
            return Ok(before.is_none());
        }
        let Some(before) = before.filter(|before| before.done) else { return Ok(false) };
        match &step.action {
            Action::Manifests(manifests) => {
                Objects::new(&self.kube, manifests, outputs)?.is_current(&before).await
            }
            Action::Chart(release) => Chart::new(&self.kube, release, outputs)?.is_current().await,
            _ => bail!("the step {name} is not in the cluster"),
        }
    }

    /// Brings one step about and waits until it is ready. Says whether there was anything to do.
    pub async fn apply(
        &self,
        name: &str,
        outputs: &Outputs,
        limit: Duration,
        progress: Progress<'_>,
    ) -> Result<bool> {
        let task = Task::new(&self.kube, limit, progress);
        let step = self.step(name)?;
        if is_external(step) {
            let was_ours = self.inventory.get(name).is_some();
            self.inventory.remove(name).await?;
            return Ok(was_ours);
        }
        let intent = Record::intent(name, &self.wanted).context("cannot record the step")?;
        match &step.action {
            Action::Manifests(manifests) => {
                let objects = Objects::new(&self.kube, manifests, outputs)?;
                objects.apply(task, &self.inventory, intent).await
            }
            Action::Chart(release) => {
                Chart::new(&self.kube, release, outputs)?.apply(task, &self.inventory, intent).await
            }
            _ => bail!("the step {name} is not in the cluster"),
        }
    }

    /// The steps that are no longer wanted, or hold objects that are not, each with all it needs.
    pub fn to_prune(&self) -> BTreeMap<String, BTreeSet<String>> {
        self.inventory.map(|record| {
            let is_due = match self.wanted.get(&record.name) {
                Some(step) => !is_external(step) && !self.sort(record).1.is_empty(),
                None => true,
            };
            is_due.then(|| record.after.clone())
        })
    }

    /// Deletes what a step made and no step wants, and waits until it is gone. Says what it kept.
    pub async fn prune(
        &self,
        name: &str,
        limit: Duration,
        progress: Progress<'_>,
    ) -> Result<Vec<String>> {
        let Some(record) = self.inventory.get(name) else { return Ok(Vec::new()) };
        let step = self.wanted.get(name);
        if step.is_some_and(is_external) {
            return Ok(Vec::new());
        }
        let task = Task::new(&self.kube, limit, progress);
        let (listed, unlisted) = self.sort(&record);
        let mut notes = self.pruning(task).delete(unlisted).await?;
        if step.is_some() {
            let objects = listed.into_iter().cloned().collect();
            self.inventory
                .write(&Record { objects, leftovers: Vec::new(), ..record.clone() })
                .await?;
            return Ok(notes);
        }
        if let Action::Chart(old) = &record.step.action
            && !self.wanted.values().any(|step| match &step.action {
                Action::Chart(new) => chart::is_same_release(old, new),
                _ => false,
            })
        {
            notes.extend(chart::remove(task, old).await?);
        }
        self.inventory.remove(name).await?;
        Ok(notes)
    }

    fn step(&self, name: &str) -> Result<&Step> {
        self.wanted.get(name).with_context(|| format!("the assembly has no step {name}"))
    }

    /// A record's objects: those that its step still lists, and the others.
    fn sort<'r>(&self, record: &'r Record) -> (Vec<&'r Held>, Vec<&'r Held>) {
        let step = self.wanted.get(&record.name);
        let keys: Vec<_> = step.into_iter().flat_map(objects).map(Key::of).collect();
        let (listed, mut unlisted): (Vec<_>, Vec<_>) =
            record.objects.iter().partition(|held| keys.contains(&Key::of(&held.object)));
        unlisted.extend(&record.leftovers);
        (listed, unlisted)
    }

    fn pruning<'a>(&self, task: Task<'a>) -> Pruning<'a> {
        let mut wanted: Vec<_> = self.wanted.values().flat_map(objects).map(Key::of).collect();
        // A name that holds a deploy-time value is known only from the record of its step.
        let recorded = self.inventory.map(|record| {
            Some(self.sort(record).0.into_iter().map(|held| held.key.clone()).collect::<Vec<_>>())
        });
        wanted.extend(recorded.into_values().flatten());
        for step in self.wanted.values() {
            let namespaces = match &step.action {
                Action::Manifests(manifests) => manifests.create_namespaces.iter().collect(),
                Action::Chart(release) => vec![&release.namespace],
                _ => Vec::new(),
            };
            wanted.extend(namespaces.into_iter().map(|name| Key::namespace(name)));
        }
        Pruning { task, wanted }
    }
}

fn objects(step: &Step) -> &[Json] {
    match &step.action {
        Action::Manifests(manifests) => &manifests.objects,
        _ => &[],
    }
}

fn is_external(step: &Step) -> bool {
    match &step.action {
        Action::Manifests(manifests) => manifests.external,
        Action::Chart(release) => release.external,
        _ => false,
    }
}
