//! What deploying one assembly over another would do.
//!
//! Both are first read into values in which intrinsics are worked out and every deploy-time value
//! is traced to its resource, across stacks. A value has changed if it reads differently, or if the
//! resource behind it is replaced. So replacements spread exactly as far as references do.

mod access;
mod addons;
mod change;
mod cluster;
mod consent;
mod gone;
mod impact;
pub(crate) mod kinds;
mod kubernetes;
mod moves;
mod nodes;
mod object_key;
mod observed;
mod off_values;
mod properties;
mod refusals;
mod resolve;
mod resources;
mod schema;
mod secrets;
mod settings;
mod sole;
mod stores;
mod succession;
mod username;
mod value;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

pub use change::{Change, Concern, Consent, Diff, Effect, Note, Property};
pub use consent::{Surprise, holds_data, stores, stores_given_up};
pub use impact::{Capacity, Cost, Largest, Shift, Uncounted};
pub use object_key::ObjectKey;
pub use observed::{Contents, ForeignRelease, Observed, Rendered, principal};
pub use off_values::add_off_values;
use properties::Differ;
pub(crate) use resolve::{Resource, Side};
pub use secrets::masked;
pub use succession::vacated_reservations;
pub use username::usual_username;
pub(crate) use value::{Reference, Value};

use crate::base::Diagnostic;
use crate::model::assembly::{Assembly, StepRole};

/// Compares two assemblies. Against [`Assembly::default`], everything is added.
pub fn compare(before: &Assembly, after: &Assembly) -> Diff {
    compare_deployed(before, after, &Observed::default())
}

/// Compares what is deployed with what is wanted.
pub fn compare_deployed(before: &Assembly, after: &Assembly, observed: &Observed) -> Diff {
    Comparison::new(before, after, observed).finish()
}

/// What happens to each resource met so far, by its step and its logical id.
type Fates<'a> = HashMap<(&'a str, &'a str), Option<Rc<Change>>>;

struct Comparison<'a> {
    before: Side<'a>,
    after: Side<'a>,
    observed: &'a Observed,
    fates: RefCell<Fates<'a>>,
    listings: OnceCell<[kubernetes::Listing<'a>; 2]>,
    refusals: RefCell<Vec<Diagnostic>>,
}

impl<'a> Comparison<'a> {
    fn new(before: &'a Assembly, after: &'a Assembly, observed: &'a Observed) -> Self {
        Self {
            before: Side { assembly: before, observed, is_deployed: true },
            after: Side { assembly: after, observed, is_deployed: false },
            observed,
            fates: RefCell::default(),
            listings: OnceCell::new(),
            refusals: RefCell::default(),
        }
    }

    fn finish(self) -> Diff {
        let (before, after) = (&self.before.assembly.steps, &self.after.assembly.steps);
        let mut only_refusals = None;
        if !before.is_empty() && !after.is_empty() {
            if self.check_identity() {
                // Another tool's cluster has already changed its version.
                if self.after.assembly.cluster.attached.is_none() {
                    self.check_versions();
                }
                self.check_moves();
            } else {
                // All else that is refused follows from this.
                only_refusals = Some(self.refusals.take());
            }
        }
        let steps: BTreeSet<&str> = before.keys().chain(after.keys()).map(String::as_str).collect();
        let (mut changes, mut kept) = (Vec::new(), BTreeMap::new());
        for step in steps {
            if let Some(note) = self.kept_store(step) {
                kept.insert(step.to_owned(), note);
                continue;
            }
            let ids = self.before.definitions(step).chain(self.after.definitions(step));
            let ids = ids.map(|(id, _)| id);
            changes
                .extend(ids.collect::<BTreeSet<_>>().iter().filter_map(|id| self.fate(step, id)));
            let others = [
                self.compare_release(step),
                self.compare_stack_tags(step),
                self.compare_settings(step),
            ];
            changes.extend(
                self.compare_objects(step)
                    .into_iter()
                    .chain(others.into_iter().flatten())
                    .chain(self.compare_rendered(step))
                    .chain(self.remake_objects(step))
                    .map(Rc::new),
            );
        }
        drop(self.fates.take());
        let mut changes: Vec<_> = changes.into_iter().map(Rc::unwrap_or_clone).collect();
        for of_step in changes.chunk_by_mut(|one, next| one.step == next.step) {
            self.describe_group(of_step);
        }
        self.suggest_renames(&mut changes);
        self.check_reservations(&changes);
        self.check_sole(&changes);
        let refusals = only_refusals.unwrap_or(self.refusals.into_inner());
        Diff { changes, kept, refusals, ..Diff::default() }
    }

    /// What a step will be, or else what it was.
    fn role(&self, step: &str) -> Option<&'a StepRole> {
        let [before, after] = [self.before, self.after].map(|side| side.assembly.steps.get(step));
        after.or(before).map(|step| &step.role)
    }

    fn templates(&self) -> Differ<'_, 'a> {
        Differ { comparison: self, typed: false }
    }

    fn documents(&self) -> Differ<'_, 'a> {
        Differ { comparison: self, typed: true }
    }
}
