//! Reads YAML and JSON.

use serde_json::Value as Json;

use crate::lock::Lock;
use crate::{Diagnostic, Files, Path, Synthesis};

/// Synthesizes the cluster that a config describes. Diagnostics name `file` and a position in it.
pub fn synthesize(_config: &[u8], _file: &str, lock: &Lock, _files: &dyn Files) -> Synthesis {
    let problem = Diagnostic::error("syntax", Path::root(), "configs cannot be read yet", "wait");
    Synthesis { diagnostics: vec![problem], lock: lock.clone(), ..Synthesis::default() }
}

/// The documents of a manifest or values file, less the empty ones.
pub fn documents(bytes: &[u8]) -> Result<Vec<Json>, String> {
    serde_saphyr::from_multiple(&String::from_utf8_lossy(bytes)).map_err(|e| e.to_string())
}

impl Lock {
    /// Reads a lock file.
    pub fn parse(bytes: &[u8]) -> Result<Self, Box<Diagnostic>> {
        serde_saphyr::from_slice(bytes).map_err(|error| {
            Diagnostic::error("syntax", Path::root(), error.to_string(), "restore it").into()
        })
    }

    /// The text of the lock file.
    pub fn to_yaml(&self) -> String {
        crate::yaml::document(&serde_json::to_value(self).expect("every key is a string"))
    }
}
