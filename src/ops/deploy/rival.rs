//! Keeps two configs that add to one cluster from undoing each other's work.
//!
//! Stacks are named after the cluster, so each would take the other's for its own leftovers.

use eksmith_constructs::Diagnostic;
use eksmith_constructs::assembly::Assembly;
use eksmith_constructs::diff::Effect;

use super::deployed::{Deployed, Inside};
use crate::live::tags::is_another_configs;
use crate::words::summary;

/// The value of `--allow-delete` that takes over what another config deployed.
pub(super) const OTHER_CONFIG: &str = "other-config";

impl Deployed {
    pub(super) fn has_rival(&self, wanted: &Assembly) -> bool {
        is_another_configs(self.stacks.values().map(|held| &held.stack), &wanted.cluster)
    }

    /// An error if `wanted` would change or remove what another config deployed. It looks at every
    /// step, as a deploy of only some may mark the cluster as this config's.
    pub fn rivalry(&self, wanted: &Assembly) -> Option<Diagnostic> {
        let is_agreed = self.observed.agreed.iter().any(|it| it == OTHER_CONFIG);
        if is_agreed || !self.has_rival(wanted) {
            return None;
        }
        let changes = self.diff(wanted).changes.into_iter();
        let mut touched =
            Vec::from_iter(changes.filter(|it| it.action != Effect::Add).map(|it| it.step));
        touched.sort();
        touched.dedup();
        if matches!(self.inside, Inside::OutOfReach) {
            touched.push("manifests and charts".to_owned());
        }
        (!touched.is_empty()).then(|| {
            Diagnostic::error(
                "needs-consent",
                "controlPlane.existing".into(),
                format!(
                    "another config has added to {}, and this deploy would change or remove its {}",
                    wanted.cluster.name,
                    summary(&touched)
                ),
                format!(
                    "put both in one config, with the lock of the one that is deployed; if this one \
                     takes its place, or its lock was made anew, add `--allow-delete {OTHER_CONFIG}`"
                ),
            )
        })
    }
}
