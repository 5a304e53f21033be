//! A place to try eksmith with no AWS account.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::binary::Binary;
use crate::in_repository;

/// Open a shell in which `eksmith deploy`, `kubectl get nodes` and `eksmith destroy` work
#[derive(clap::Args)]
pub struct Shell {
    #[command(flatten)]
    binary: Binary,
}

impl Shell {
    pub fn run(self) -> Result<()> {
        let binary = self.binary.or_debug()?;
        let folder = in_repository("target/sandbox");
        fs::create_dir_all(&folder)?;
        let config = folder.join("eksmith.yaml");
        if !config.exists() {
            fs::copy(in_repository("examples/gpu.yaml"), &config)?;
        }

        let others = env::var_os("PATH").unwrap_or_default();
        let path =
            binary.parent().map(ToOwned::to_owned).into_iter().chain(env::split_paths(&others));
        eprintln!(
            "This shell has an empty, emulated AWS account, and an eksmith.yaml to edit. Try:\n"
        );
        eprintln!(
            "  eksmith deploy\n  eksmith kubeconfig\n  kubectl get nodes\n  eksmith destroy\n"
        );
        // The shell's exit code is that of the user's last command, which says nothing of this task.
        Command::new("python3")
            .arg(in_repository("tests/sandbox/run.py"))
            .arg("--shell")
            .current_dir(folder)
            .env("PATH", env::join_paths(path)?)
            .status()
            .context("cannot run python3")?;
        Ok(())
    }
}
