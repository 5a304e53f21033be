//! What someone waits for who describes a cluster in Rust.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::measure::{median, once, succeed};
use crate::in_repository;

/// The seconds that the crate which `init --rust` writes takes to build and run from nothing, and
/// those from an edit to its new snapshot.
pub fn measure(eksmith: &Path, folder: &Path) -> Result<(f64, f64)> {
    super::remove(folder)?;
    succeed(
        Command::new(eksmith)
            .arg("init")
            .arg(folder)
            .args(["--rust", "--preset", "gpu", "--from"])
            .arg(in_repository("")),
    )?;
    let cargo = |subcommand: &str| {
        let mut command = crate::cargo();
        command
            .arg(subcommand)
            .current_dir(folder)
            .env("INSTA_UPDATE", "always")
            .env_remove("CARGO_TARGET_DIR");
        command
    };
    succeed(&mut cargo("fetch"))?;
    let cold = once(&mut cargo("run"))?;

    let main = folder.join("src/main.rs");
    let (source, edits) = (fs::read_to_string(&main)?, Cell::new(0));
    ensure!(source.contains("\"system\""), "the preset has no group to rename");
    let edit = median(5, || {
        edits.set(edits.get() + 1);
        fs::write(&main, source.replace("\"system\"", &format!("\"system{}\"", edits.get())))?;
        Ok(cargo("test"))
    })?;
    Ok((cold.seconds, edit.seconds))
}
