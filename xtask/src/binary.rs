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
        build(cargo_args).map(|()| built_in(folder))
    }
}

/// Runs a command of cargo's that builds in the repository's own `target`.
pub fn build(cargo_args: &[&str]) -> Result<()> {
    let mut cargo = crate::cargo();
    let status = cargo.args(cargo_args).env("CARGO_TARGET_DIR", in_repository("target")).status();
    ensure!(status.context("cannot run cargo")?.success(), "the build failed");
    Ok(())
}

/// Where [`build`] puts eksmith, by the folder of its profile.
pub fn built_in(folder: &str) -> PathBuf {
    in_repository("target").join(folder).join("eksmith")
}
