//! The project's chores, run as `cargo xtask <task>`. Each task has a file of its own.

mod bench;
mod bench_deploy;
mod catalogue;
mod conformance;
mod create_only;
mod docs;
mod permissions;
mod sandbox;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

/// Regenerates eksmith's data and reference docs, and runs its benchmarks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Bench),
    BenchDeploy(bench_deploy::BenchDeploy),
    Catalogue(catalogue::Catalogue),
    Conformance(conformance::Conformance),
    CreateOnly(create_only::CreateOnly),
    Docs(docs::Docs),
    Sandbox(sandbox::Sandbox),
    Permissions(permissions::Permissions),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(task) => task.run(),
        Task::BenchDeploy(task) => task.run(),
        Task::Catalogue(task) => task.run(),
        Task::Conformance(task) => task.run(),
        Task::CreateOnly(task) => task.run(),
        Task::Docs(task) => task.run(),
        Task::Sandbox(task) => task.run(),
        Task::Permissions(task) => task.run(),
    }
}

/// Where a file of the repository is.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The eksmith that was asked for, or else one that is built now with a Cargo profile.
fn binary(given: Option<PathBuf>, profile: &str) -> Result<PathBuf> {
    if let Some(given) = given {
        return given.canonicalize().with_context(|| format!("cannot find {}", given.display()));
    }
    let target = in_repository("target");
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--profile", profile, "--target-dir"]).arg(&target);
    ensure!(build.current_dir(in_repository("")).status()?.success(), "the build failed");
    Ok(target.join(if profile == "dev" { "debug" } else { profile }).join("eksmith"))
}

/// Writes a generated file of the repository.
fn write(path: &str, text: &str) -> Result<()> {
    fs::write(in_repository(path), text).with_context(|| format!("cannot write {path}"))?;
    eprintln!("wrote {path}");
    Ok(())
}
