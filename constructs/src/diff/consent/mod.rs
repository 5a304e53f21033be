//! Which changes `--yes` alone does not agree to.
//!
//! There is one rule. A change needs consent if it destroys [`data`], causes an [`outage`], or takes
//! away access or a [`guard`]; and so does every removal while the cluster is protected. That is
//! judged from what a thing is, whichever edit brought the change about.

mod data;
mod guard;
mod outage;
mod takeover;

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value as Json;

pub use data::{holds_data, stores, stores_given_up};
pub(super) use data::{is_store, is_view};
pub(super) use outage::changes_purchase_mix;

use super::kinds::LUSTRE_LINK;
use super::resolve::Resource;
use super::value::Value;
use super::{Change, Comparison, Concern, Consent, Contents, Diff, Effect, ObjectKey, Observed};
use crate::base::{Diagnostic, Path};
use crate::model::assembly::Assembly;
use crate::model::assembly::StepRole;

impl Consent {
    /// For one resource or object. Its step's name agrees to it too.
    fn to(change: &Change, what: impl Into<String>) -> Self {
        let (id, aliases) = (format!("{}/{}", change.step, change.id), vec![change.step.clone()]);
        Self { id, what: what.into(), aliases, path: Path::root(), concern: Concern::Deletion }
    }

    /// For a setting, which only its own name agrees to.
    fn for_setting(setting: &str, what: impl Into<String>) -> Self {
        let (id, path) = (setting.to_owned(), Path::from(setting));
        Self { id, what: what.into(), aliases: Vec::new(), path, concern: Concern::Deletion }
    }

    /// The same, with `id` as the name to print.
    fn called(mut self, id: &str) -> Self {
        self.aliases.push(std::mem::replace(&mut self.id, id.to_owned()));
        self
    }

    /// The same, for an entry of a section of the config. A deployed step may not know its place.
    fn of_entry(mut self, section: &str, name: &str) -> Self {
        self.path = Path::root().key(section).key(name);
        self.aliases.extend([self.path.to_string(), name.to_owned()]);
        self
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.aliases.iter().chain([&self.id])
    }

    /// Whether one of the `--allow-delete` values names this.
    pub fn is_given(&self, allowed: &[String]) -> bool {
        self.names().any(|name| allowed.contains(name))
    }

    /// The error to give while none does.
    pub fn refusal(&self) -> Diagnostic {
        Diagnostic::error(
            "needs-consent",
            self.path.clone(),
            format!("this deploy {}", self.what),
            format!("if that is meant, add `--allow-delete {}`", self.id),
        )
    }
}

impl Diff {
    /// An error for each change that needs consent and that `allowed` does not name.
    pub fn missing_consent(&self, allowed: &[String]) -> Vec<Diagnostic> {
        let mut seen = HashSet::new();
        let missing = self.consents().filter(|consent| !consent.is_given(allowed));
        missing.filter(|consent| seen.insert(&consent.id)).map(Consent::refusal).collect()
    }

    /// The same, in which what is `approved` needs no more consent, and says so.
    #[must_use]
    pub fn with_approvals(&self, approved: &[String]) -> Cow<'_, Self> {
        let mut diff = Cow::Borrowed(self);
        if !approved.is_empty() {
            for change in &mut diff.to_mut().changes {
                let given =
                    Vec::from_iter(change.consents.extract_if(.., |it| it.is_given(approved)));
                for consent in given {
                    change.note(Concern::Info, format!("has an approval for {}", consent.id));
                }
            }
        }
        diff
    }

    /// Those of `allowed` that name nothing in this diff.
    pub fn unused_consent<'a>(&self, allowed: &'a [String]) -> Vec<&'a str> {
        let names: HashSet<_> = self.consents().flat_map(Consent::names).collect();
        allowed.iter().filter(|name| !names.contains(name)).map(String::as_str).collect()
    }

    /// The values of `--allow-delete` that agree to everything, each once.
    pub fn consent_ids(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        self.consents().map(|consent| consent.id.as_str()).filter(|id| seen.insert(*id)).collect()
    }

    fn consents(&self) -> impl Iterator<Item = &Consent> {
        self.changes.iter().flat_map(|change| &change.consents)
    }
}

/// What shows only once a step is under way, and is judged as a plan would have judged it.
#[derive(Clone, Copy, Debug)]
pub enum Surprise<'a> {
    /// A change set removes or replaces the resource with this logical id.
    Resource(&'a str, Effect),
    /// A chart's upgrade no longer renders this object.
    Object(&'a Json),
}

impl<'a> Surprise<'a> {
    /// The consents that it needs, in `step` of a deploy of `after` over `before`.
    pub fn consents(
        self,
        step: &'a str,
        [before, after]: [&'a Assembly; 2],
        observed: &'a Observed,
    ) -> Vec<Consent> {
        let comparison = Comparison::new(before, after, observed);
        match self {
            Self::Resource(id, effect) => {
                let Some(old) = comparison.before.resource(step, id) else { return Vec::new() };
                let new = comparison.after.resource(step, id).filter(|_| effect != Effect::Remove);
                let mut change = Change::new(step, id, old.kind, effect, Vec::new());
                comparison.weigh_resource(&mut change, &old, new.as_ref());
                change.consents
            }
            Self::Object(object) => comparison.remove_rendered(step, object).consents,
        }
    }
}

impl<'a> Comparison<'a> {
    /// Gives a change to a resource that exists the consents that it needs.
    pub(super) fn weigh_resource(
        &self,
        change: &mut Change,
        before: &Resource<'a>,
        after: Option<&Resource<'a>>,
    ) {
        if let Some(consent) = self.departed_store(&change.step) {
            return self.require(change, vec![consent]);
        }
        let mut needed = Vec::from_iter(data::of_resource(change, before, after));
        needed.extend(self.outages_of_resource(change, before, after));
        needed.extend(self.guards_of_resource(change, before, after));
        self.require(change, needed);
    }

    /// The same, for a new resource, which may take the place of a store that is gone.
    pub(super) fn weigh_addition(&self, change: &mut Change, after: &Resource<'a>) {
        let is_gone = |(step, id): &(String, String)| *step == change.step && *id == change.id;
        if self.observed.gone.iter().any(is_gone) && data::is_store(after.kind, &after.properties) {
            self.require(change, vec![data::of_lost_store(change)]);
        } else if after.kind == LUSTRE_LINK
            && self.before.resource(&change.step, "FileSystem").is_some()
        {
            let what = "lets objects in S3 overwrite the files that have their names";
            self.require(change, vec![Consent::to(change, what)]);
        }
    }

    /// The same, for an object that is gone and is made again.
    pub(super) fn weigh_remade_object(&self, change: &mut Change, key: &ObjectKey) {
        if holds_data(key, Some(&Contents::Nothing)) {
            self.require(change, vec![data::of_lost_store(change)]);
        }
    }

    /// The same, for a Kubernetes object that is changed or removed.
    pub(super) fn weigh_object(
        &self,
        change: &mut Change,
        key: &ObjectKey,
        before: &Value<'a>,
        after: &Value<'a>,
    ) {
        self.check_view(change, key, before);
        let is_view = is_view(before);
        let contents =
            if is_view { Some(&Contents::Stays) } else { self.observed.contents.get(key) };
        if change.action == Effect::Remove && contents == Some(&Contents::Stays) {
            return;
        }
        let data = data::of_object(change, key, contents, before, after);
        let outage = self.outage_of_object(change, key, before, after);
        self.require(change, data.into_iter().chain(outage).collect());
    }

    /// The same, for a Helm release as a whole.
    pub(super) fn weigh_release(
        &self,
        change: &mut Change,
        before: &crate::model::assembly::Release,
    ) {
        let mut needed = Vec::new();
        if !self.observed.releases.contains_key(&change.step) {
            needed.extend(data::of_unseen_release(change, before));
            needed.extend(self.outage_of_unseen_release(change));
        }
        self.require(change, needed);
    }

    /// The same, for the settings that only eksmith keeps.
    pub(super) fn weigh_settings(&self, change: &mut Change) {
        let is_lifted = self.is_protected() && !self.after.assembly.cluster.deletion_protection;
        self.require(change, Vec::from_iter(is_lifted.then(guard::protection_lifted)));
    }

    fn require(&self, change: &mut Change, mut needed: Vec<Consent>) {
        let stays = self.after.assembly.steps.get(&change.step);
        if needed.is_empty() && change.action == Effect::Remove && self.is_protected() {
            let what = |subject: &str| format!("removes {subject} from a protected cluster");
            needed.push(match stays {
                Some(_) => Consent::to(change, what(&format!("{}/{}", change.step, change.id))),
                None => Consent::to(change, what(&change.step)).called(&change.step),
            });
        }
        let step = stays.or(self.before.assembly.steps.get(&change.step));
        let place = step.map(|step| &step.path).filter(|path| **path != Path::root());
        let is_nodes =
            step.is_some_and(|it| matches!(it.role, StepRole::Nodes(_) | StepRole::Pool(_)));
        for mut consent in needed {
            // A renamed group or pool is agreed to by its name in the config too.
            let is_entry = is_nodes && consent.path != Path::root();
            if let Some(place) = place.filter(|_| is_entry || consent.path == Path::root()) {
                consent.aliases.extend(place.last_key().filter(|_| is_entry));
                consent.aliases.push(place.to_string());
                consent.path = place.clone();
            }
            match consent.concern {
                Concern::Irreversible => change
                    .note(consent.concern, format!("{}, which cannot be undone", consent.what)),
                concern => change.note(concern, &consent.what),
            }
            change.consents.push(consent);
        }
    }

    fn is_protected(&self) -> bool {
        self.before.assembly.cluster.deletion_protection
    }
}
