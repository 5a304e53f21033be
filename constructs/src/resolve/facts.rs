//! Answers from the lock and the catalogue, and a record of what was asked.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::Path;
use crate::model::catalogue::{self, InstanceType};
use crate::model::lock::FileSystemFact;
use crate::model::lock::{
    AddonFact, Adopted, Asked, ImageFact, Lock, Question, ReservationFact, ReservationQuery,
    SubnetFact, VpcFact, addon_key, addon_version_key, chart_key,
};
use crate::spec::Cluster;

pub(crate) struct Facts<'a> {
    lock: &'a Lock,
    /// The next lock: only what was asked for or chosen.
    pub used: Lock,
    pub asked: BTreeSet<Asked>,
    pub missing: BTreeSet<Question>,
    pub wanted: BTreeSet<Question>,
    /// The choices to pin, unless they rest on guesses.
    pub new_pins: BTreeMap<Path, String>,
}

/// Copies a fact from the old lock's table into the new one's.
fn keep<K: Ord + Clone, V: Clone>(
    old: &BTreeMap<K, V>,
    new: &mut BTreeMap<K, V>,
    key: &K,
) -> Option<V> {
    let fact = old.get(key)?;
    Some(new.entry(key.clone()).or_insert_with(|| fact.clone()).clone())
}

impl<'a> Facts<'a> {
    pub fn new(cluster: &Cluster, lock: &'a Lock) -> Self {
        let used = Lock {
            revision: lock.revision,
            name: lock.name.clone(),
            account: lock.account.clone().or_else(|| cluster.account.clone()),
            region: lock.region.clone(),
            pins: lock.pins.clone(),
            // A store that leaves the config is kept, under its first name.
            former_names: (lock.former_names.iter())
                .filter(|(path, _)| path.is_within(&"storage".into()))
                .map(|(path, names)| (path.clone(), names.clone()))
                .collect(),
            ..Lock::default()
        };
        let mut facts = Self {
            lock,
            used,
            asked: BTreeSet::new(),
            missing: BTreeSet::new(),
            wanted: BTreeSet::new(),
            new_pins: BTreeMap::new(),
        };
        if cluster.control_plane.existing {
            facts.used.cluster =
                facts.note(&Path::from("controlPlane"), Question::Cluster, lock.cluster.clone());
        }
        facts
    }

    /// The lock as it was read.
    pub(super) fn lock(&self) -> &'a Lock {
        self.lock
    }

    /// The id of each zone, by name.
    pub fn zones(&mut self, asker: &Path) -> Option<&'a BTreeMap<String, String>> {
        self.used.zones.clone_from(&self.lock.zones);
        let zones = &self.lock.zones;
        self.note(asker, Question::Zones, (!zones.is_empty()).then_some(zones))
    }

    /// The access entries that each step holds already.
    pub fn access_stacks(&mut self, asker: &Path) -> Option<&'a BTreeMap<String, Vec<String>>> {
        let stacks = &self.lock.access_stacks;
        self.note(asker, Question::AccessStacks, (!stacks.is_empty()).then_some(stacks))
    }

    pub fn has_access_stacks(&self) -> bool {
        !self.lock.access_stacks.is_empty()
    }

    pub fn image(&mut self, asker: &Path, source: &str) -> Option<ImageFact> {
        let source = source.to_owned();
        let fact = keep(&self.lock.images, &mut self.used.images, &source);
        self.note(asker, Question::Image { source }, fact)
    }

    pub fn instance_type(&mut self, asker: &Path, name: &str) -> Option<InstanceType> {
        let fact = self.peek_instance_type(name);
        if let Some(fact) = &fact {
            self.used.instance_types.entry(name.to_owned()).or_insert_with(|| fact.clone());
        }
        self.note(asker, Question::InstanceType { name: name.to_owned() }, fact)
    }

    /// A type's details, for one that may not end up being used.
    pub fn peek_instance_type(&self, name: &str) -> Option<InstanceType> {
        let known =
            self.lock.instance_types.get(name).or_else(|| self.used.instance_types.get(name));
        known.cloned().or_else(|| catalogue::instance_type(name))
    }

    /// The zones that offer a type.
    pub fn offerings(&mut self, asker: &Path, instance_type: &str) -> Option<Vec<String>> {
        let instance_type = instance_type.to_owned();
        let fact = keep(&self.lock.offerings, &mut self.used.offerings, &instance_type);
        self.note(asker, Question::Offerings { instance_type }, fact)
    }

    /// The locked reservation, as long as it is still the kind that `query` asks for.
    pub fn reservation(
        &mut self,
        asker: &Path,
        mut query: ReservationQuery,
    ) -> Option<ReservationFact> {
        query.owner = self.used.key_of(&query.owner);
        let allows = |list: &[String], item: &String| list.is_empty() || list.contains(item);
        let fits = |fact: &&ReservationFact| match &query.id {
            Some(id) => fact.id == *id,
            None => {
                allows(&query.instance_types, &fact.instance_type)
                    && allows(&query.zones, &fact.zone)
                    && fact.instances >= query.instances
                    && fact.capacity_block == query.capacity_block
                    && query.tags.iter().all(|(key, value)| fact.tags.get(key) == Some(value))
            }
        };
        let fact = self.lock.reservations.get(&query.owner).filter(fits).cloned();
        if let Some(fact) = &fact {
            self.used.reservations.insert(query.owner.clone(), fact.clone());
        }
        self.note(asker, Question::Reservation(query), fact)
    }

    pub fn vpc(&mut self, asker: &Path, id: &str) -> Option<VpcFact> {
        let id = id.to_owned();
        let fact = keep(&self.lock.vpcs, &mut self.used.vpcs, &id);
        self.note(asker, Question::Vpc { id }, fact)
    }

    pub fn subnet(&mut self, asker: &Path, id: &str) -> Option<SubnetFact> {
        let id = id.to_owned();
        let fact = keep(&self.lock.subnets, &mut self.used.subnets, &id);
        self.note(asker, Question::Subnet { id }, fact)
    }

    pub fn file_system(&mut self, asker: &Path, id: &str, lustre: bool) -> Option<FileSystemFact> {
        let id = id.to_owned();
        let fact = keep(&self.lock.file_systems, &mut self.used.file_systems, &id);
        self.note(asker, Question::FileSystem { id, lustre }, fact)
    }

    /// Asks for a file to be fetched, unless its copy is there.
    pub fn file(&mut self, asker: &Path, url: &str, sha256: &str, is_there: bool) {
        let question = Question::File { url: url.to_owned(), sha256: sha256.to_owned() };
        self.note(asker, question, is_there.then_some(()));
    }

    pub fn addon_version(&mut self, asker: &Path, name: &str, kubernetes: &str) -> Option<String> {
        let fact = keep(&self.lock.addons, &mut self.used.addons, &addon_key(name, kubernetes));
        let question = Question::Addon { name: name.to_owned(), kubernetes: kubernetes.to_owned() };
        self.note(asker, question, fact)
    }

    /// The locked version of an add-on, for a part of the cluster that does not ask for it.
    pub fn peek_addon_version(&self, name: &str, kubernetes: &str) -> Option<&'a str> {
        self.lock.addons.get(&addon_key(name, kubernetes)).map(String::as_str)
    }

    pub fn addon_details(&mut self, name: &str, version: &str) -> Option<AddonFact> {
        let key = addon_version_key(name, version);
        let fact = keep(&self.lock.addon_details, &mut self.used.addon_details, &key);
        if fact.is_none() {
            let (name, version) = (name.to_owned(), version.to_owned());
            self.wanted.insert(Question::AddonDetails { name, version });
        }
        fact
    }

    pub fn chart_version(
        &mut self,
        asker: &Path,
        chart: &str,
        repository: Option<&str>,
    ) -> Option<String> {
        let fact = keep(&self.lock.charts, &mut self.used.charts, &chart_key(chart, repository));
        let question =
            Question::Chart { chart: chart.to_owned(), repository: repository.map(str::to_owned) };
        self.note(asker, question, fact)
    }

    /// What was found of `owner`, if it was adopted.
    pub fn adopted(&mut self, owner: &Path) -> Option<&'a Adopted> {
        let key = self.used.key_of(owner);
        keep(&self.lock.adopted, &mut self.used.adopted, &key)?;
        self.lock.adopted.get(&key)
    }

    pub fn is_adopted(&self, owner: &Path) -> bool {
        self.used.adopted.contains_key(owner)
    }

    /// Whether the cluster was adopted with pod subnets, which the nodes that it had then use already.
    pub fn had_pod_subnets(&self) -> bool {
        let cni = self.lock.adopted.get(&Path::from("addons.vpc-cni"));
        cni.is_some_and(|it| !it.subnets.is_empty())
    }

    /// Whether the cluster was adopted with something else in place of eksmith's `part`.
    pub fn does_without(&self, part: &str) -> bool {
        self.lock.does_without(part)
    }

    /// The zones that `owner` was given before. [`Self::place`] keeps them for next time.
    pub fn placement(&self, owner: &Path) -> &'a [String] {
        self.lock.placements.get(&self.used.key_of(owner)).map_or(&[], Vec::as_slice)
    }

    pub fn place(&mut self, owner: &Path, zones: &[String]) {
        self.used.placements.insert(self.used.key_of(owner), zones.to_vec());
    }

    /// What was chosen for `owner` before. [`Self::select`] keeps it for next time.
    pub fn selection(&self, owner: &Path) -> &'a [String] {
        self.lock.selections.get(&self.used.key_of(owner)).map_or(&[], Vec::as_slice)
    }

    pub fn select(&mut self, owner: &Path, chosen: &[String]) {
        self.used.selections.insert(self.used.key_of(owner), chosen.to_vec());
    }

    /// The facts that were used. While some are missing, choices could not be made anew, so the
    /// earlier ones are carried over.
    pub fn next_lock(&self) -> Lock {
        let mut lock = self.used.clone();
        if self.missing.is_empty() {
            lock.pins.extend(self.new_pins.clone());
        } else {
            for (owner, zones) in &self.lock.placements {
                lock.placements.entry(owner.clone()).or_insert_with(|| zones.clone());
            }
            for (owner, chosen) in &self.lock.selections {
                lock.selections.entry(owner.clone()).or_insert_with(|| chosen.clone());
            }
        }
        lock
    }

    fn note<T>(&mut self, asker: &Path, question: Question, answer: Option<T>) -> Option<T> {
        // Until the cluster is known, other questions would be about what stands in for it.
        if answer.is_none() && !self.missing.contains(&Question::Cluster) {
            self.missing.insert(question.clone());
        }
        self.asked.insert(Asked { path: asker.clone(), question });
        answer
    }
}
