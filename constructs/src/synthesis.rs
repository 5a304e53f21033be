//! What synthesis gives back.

use serde::{Deserialize, Serialize};

use crate::Diagnostic;
use crate::assembly::Assembly;
use crate::lock::{Lock, Question};

/// The outcome of synthesizing a cluster.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Synthesis {
    /// The output, unless a diagnostic is an error.
    #[serde(skip)]
    pub assembly: Option<Assembly>,
    /// Every problem found, errors first.
    pub diagnostics: Vec<Diagnostic>,
    /// The facts that the lock lacks. Their answers may clear errors or raise new questions.
    pub missing: Vec<Question>,
    /// Exactly the facts that were used and the choices that were made: the next lock file.
    pub lock: Lock,
}
