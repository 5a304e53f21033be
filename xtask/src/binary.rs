//! The eksmith that a task runs.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::in_repository;

#[derive(clap::Args)]
#[group(skip)]
pub struct Binary {
    /// An eksmith that is already built, with its default features [default: build one]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Binary {
    /// Builds it as the tests do, so that the AWS SDK is not compiled a second time.
    pub fn or_debug(self) -> Result<PathBuf> {
        self.or_built(&["test", "--workspace", "--test", "cli", "--no-run"], "debug")
    }

    pub fn or_release(self) -> Result<PathBuf> {
        self.or_built(&["build", "--release"], "release")
    }

    fn or_built(self, cargo_args: &[&str], folder: &str) -> Result<PathBuf> {
        if let Some(given) = self.binary {
            return given
                .canonicalize()
                .with_context(|| format!("cannot find {}", given.display()));
        }
        let target = in_repository("target");
        let status = crate::cargo().args(cargo_args).arg("--target-dir").arg(&target).status();
        ensure!(status.context("cannot run cargo")?.success(), "the build failed");
        Ok(target.join(folder).join("eksmith"))
    }
}
