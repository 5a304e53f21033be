//! What is refused, or warned of, offline.

mod allow;

use crate::assembly::Assembly;
use crate::lock::Lock;
use crate::scope::Plan;
use crate::{Cluster, Diagnostic};
pub use allow::Allow;

/// All that a rule may look at.
pub(crate) struct Subject<'a> {
    pub cluster: &'a Cluster,
    pub plan: &'a Plan,
    /// The facts that were used.
    pub lock: &'a Lock,
    pub assembly: &'a Assembly,
}

/// Adds what the rules find to what building found, less what the user allowed.
pub(crate) fn judge(subject: &Subject<'_>, diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.retain(|found| !subject.cluster.allow.iter().any(|allow| allow.covers(found)));
    diagnostics.sort();
    diagnostics.dedup();
}
