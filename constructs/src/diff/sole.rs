//! What a cluster has only one of. A successor would be made while the old one is still there.

use super::resolve::Resource;
use super::{Change, Comparison, Effect, kinds};
use crate::base::Diagnostic;

/// Each such type, the properties that two cannot have in common, and what that is in words.
const SOLE: [(&str, &[&str], &str); 4] = [
    (kinds::ADDON, &["AddonName"], "add-on of this name"),
    (kinds::CAPABILITY, &["Type"], "capability of this type"),
    (kinds::IDENTITY_PROVIDER, &[], "identity provider"),
    (kinds::POD_IDENTITY, &["Namespace", "ServiceAccount"], "association for this account"),
];

impl<'a> Comparison<'a> {
    pub(super) fn check_sole(&self, changes: &[Change]) {
        for (kind, keys, what) in SOLE {
            let with = |action| {
                changes.iter().filter(move |it: &&Change| it.action == action && it.kind == kind)
            };
            for old in with(Effect::Remove) {
                let Some((step, _)) = self.before.assembly.steps.get_key_value(&old.step) else {
                    continue;
                };
                let Some(held) = self.before.resource(step, &old.id) else { continue };
                for new in with(Effect::Add) {
                    self.check_successor(old, &held, new, keys, what);
                }
            }
        }
    }

    fn check_successor(
        &self,
        old: &Change,
        held: &Resource<'a>,
        new: &Change,
        keys: &[&str],
        what: &str,
    ) {
        let Some((name, step)) = self.after.assembly.steps.get_key_value(&new.step) else { return };
        let Some(wanted) = self.after.resource(name, &new.id) else { return };
        let is_shared = |key: &&str| {
            let value = wanted.properties.get(key);
            !value.is_absent() && value == held.properties.get(key)
        };
        if keys.iter().chain(&["ClusterName"]).all(is_shared) {
            let cause = format!(
                "a cluster has one {what}, and {name}/{} would be made before {}/{} goes",
                new.id, old.step, old.id
            );
            let fix = "put it back, or remove the old one in one deploy and add this in the next";
            let refusal = Diagnostic::error("only-one", step.path.clone(), cause, fix);
            self.refusals.borrow_mut().push(refusal);
        }
    }
}
