//! Runs `tests/conformance`, which needs files that are not in this repository.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

/// Check eksmith against other projects' CRDs and examples
#[derive(clap::Args)]
pub struct Conformance {
    /// The folder of other projects' data, as docs/conformance.md lays it out
    #[arg(default_value = "../shared/third-party")]
    third_party: PathBuf,
}

impl Conformance {
    pub fn run(self) -> Result<()> {
        let folder = self.third_party.canonicalize().with_context(|| {
            format!("cannot find {}; see docs/conformance.md", self.third_party.display())
        })?;
        let status = crate::cargo()
            .args(["test", "--workspace", "--test", "conformance", "--", "--show-output"])
            .env("EKSMITH_THIRD_PARTY", folder)
            .status()
            .context("cannot run cargo")?;
        ensure!(status.success(), "the conformance checks failed");
        Ok(())
    }
}
