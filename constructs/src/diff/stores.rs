//! The stacks that keep data: they stay when they leave the config, and what they hold is never replaced.

use super::consent::{is_store, is_view};
use super::kinds::{LUSTRE, LUSTRE_LINK};
use super::value::Value;
use super::{Change, Comparison, Concern, Consent, Effect, Note, ObjectKey};
use crate::base::{Diagnostic, Path};
use crate::model::assembly::StepRole;

impl Consent {
    /// For deleting the stack of a store with its data, unless `role` is not a store's.
    pub fn for_kept_stack(step: &str, role: &StepRole) -> Option<Self> {
        let StepRole::Store(name) = role else { return None };
        // A deployed stack does not know its place in the config, but a built-in store's name tells.
        let place =
            name.split_once('-').filter(|(kind, _)| matches!(*kind, "lustre" | "efs" | "buckets"));
        let id = place.map_or(step.to_owned(), |(kind, name)| format!("storage.{kind}.{name}"));
        Some(Self {
            what: format!("deletes {id} with what it holds"),
            aliases: vec![step.to_owned()],
            path: Path::root(),
            concern: Concern::Irreversible,
            id,
        })
    }
}

impl Comparison<'_> {
    /// The consent to delete `step`, if it is a store that has left the config.
    pub(super) fn departed_store(&self, step: &str) -> Option<Consent> {
        Consent::for_kept_stack(step, self.role(step)?)
            .filter(|_| !self.after.assembly.steps.contains_key(step))
    }

    /// What to say of `step`, if it is such a store and stays.
    pub(super) fn kept_store(&self, step: &str) -> Option<Note> {
        let Consent { id, .. } =
            self.departed_store(step).filter(|it| !it.is_given(&self.observed.agreed))?;
        let text = format!(
            "keeps {id}, which is not in the config; to delete it, add --allow-delete {id}"
        );
        Some(Note { concern: Concern::Info, text, is_routine: false })
    }

    /// Refuses what would give a store's pods another, empty one, and what FSx cannot change.
    pub(super) fn check_store(&self, change: &Change, before: &Value, after: &Value) {
        if !matches!(self.role(&change.step), Some(StepRole::Store(_))) {
            return;
        }
        let is_lustre = change.kind == LUSTRE;
        let touches = |key| is_lustre && change.touches(key);
        let [old, new] =
            [before, after].map(|it| it.get("StorageCapacity").as_number().unwrap_or(0));
        let is_faster = touches("LustreConfiguration.PerUnitStorageThroughput");
        let anew = "put it back; or add a store under a new name, and copy the data";
        let (cause, fix) = match change.action {
            Effect::Replace if change.kind == LUSTRE_LINK => (
                "a file system has one link to S3 at a time".to_owned(),
                "remove `s3` in one deploy, and add the new one in the next",
            ),
            Effect::Replace if touches("SubnetIds") => (
                format!(
                    "the file system is in {}, and cannot move",
                    before.get("SubnetIds").items().first().unwrap_or(&Value::Absent)
                ),
                "set `zone` to that subnet's; or add a store under a new name, and copy the data",
            ),
            Effect::Replace if is_store(&change.kind, before) => (
                format!(
                    "this would put an empty {} in the place of the one that holds the data",
                    change.kind
                ),
                anew,
            ),
            _ if touches("LustreConfiguration.EfaEnabled") => {
                ("FSx cannot turn EFA on or off for a file system".to_owned(), anew)
            }
            _ if is_lustre && new < old => (format!("FSx cannot shrink {old} GiB to {new}"), anew),
            _ if is_faster && before.at("LustreConfiguration.EfaEnabled").is_true() => {
                ("FSx cannot change the throughput of a file system with EFA".to_owned(), anew)
            }
            _ if is_faster && new != old => (
                "FSx cannot change the size and the throughput at once".to_owned(),
                "change one now, and the other when that has ended",
            ),
            _ => return,
        };
        self.refuse_store(change, cause, fix);
    }

    /// Kubernetes lets no claim move to another volume, and no volume to another store.
    pub(super) fn check_view(&self, change: &Change, key: &ObjectKey, before: &Value) {
        let is_moved = change.touches("spec.volumeName") || change.touches("spec.csi");
        if change.action == Effect::Update && is_moved && is_view(before) {
            let fix = "take the claim out of `claims` in one deploy, and add it in the next";
            self.refuse_store(
                change,
                format!("Kubernetes cannot move the {key} to another store"),
                fix,
            );
        }
    }

    fn refuse_store(&self, change: &Change, cause: String, fix: &str) {
        let step = self.after.assembly.steps.get(&change.step);
        let path = step.map(|step| step.path.clone()).unwrap_or_default();
        self.refusals.borrow_mut().push(Diagnostic::error("store-change", path, cause, fix));
    }
}
