//! `cargo xtask docs`.

mod pages;

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Regenerates the config and command references from the eksmith binary.
#[derive(clap::Args)]
pub struct Docs {
    /// A binary that is already built, with its default features
    #[arg(long, value_name = "PATH")]
    eksmith: Option<PathBuf>,
}

impl Docs {
    pub fn run(self) -> Result<()> {
        let eksmith = self.eksmith.map_or_else(build, Ok)?;
        pages::generate(&eksmith)?.iter().try_for_each(|(path, text)| crate::write(path, text))
    }
}

/// Builds the binary as the tests do, so that the AWS SDK is not compiled a second time.
fn build() -> Result<PathBuf> {
    let cargo = env::var_os("CARGO").unwrap_or("cargo".into());
    let build = ["test", "--quiet", "--workspace", "--test", "cli", "--no-run"];
    let status = Command::new(cargo).args(build).status().context("cannot run cargo")?;
    ensure!(status.success(), "cannot build eksmith");
    Ok(env::current_exe()?.with_file_name("eksmith"))
}
