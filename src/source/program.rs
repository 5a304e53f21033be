//! Runs a Rust program that describes a cluster.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, Result};
use eksmith::project::{self, folder};
use eksmith_constructs::lock::Lock;
use eksmith_constructs::{Diagnostic, Synthesis};

use crate::failure::refusal;

/// Runs `command` in `directory` with `lock`. The project's own lock and output stay untouched.
pub fn synthesize(command: &str, directory: &Path, lock: &Lock) -> Result<Synthesis> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let [lock_path, out, report] = ["lock", "out", "report.json"].map(|n| scratch.path().join(n));
    project::lock_file::write(&lock_path, lock)?;

    let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
    let status = Command::new(shell)
        .args([flag, command])
        .current_dir(directory)
        .env(project::LOCK_VARIABLE, &lock_path)
        .env(project::OUT_VARIABLE, &out)
        .env(project::REPORT_VARIABLE, &report)
        .stdin(Stdio::null())
        // stdout is for the command's own result.
        .stdout(io::stderr())
        .status()
        .with_context(|| format!("cannot start `{command}`"))?;
    if !status.success() {
        return Err(refusal(
            format!("`{command}` failed ({status})"),
            "mend what it printed above, or give another command with `--app`",
        ));
    }

    let report = fs::read(&report).map_err(|_| {
        refusal(
            format!("`{command}` ended without synthesizing a cluster"),
            "end its `main` with `.run()` on the cluster",
        )
    })?;
    let mut synthesis: Synthesis = serde_json::from_slice(&report).map_err(|error| {
        refusal(
            format!("cannot read what `{command}` reported: {error}"),
            "use an eksmith command that is at least as new as the program's eksmith crate",
        )
    })?;
    if !synthesis.diagnostics.iter().any(Diagnostic::is_error) {
        synthesis.assembly = Some(folder::read(&out)?);
    }
    Ok(synthesis)
}
