//! The project's chores, run as `cargo xtask <task>`. Each task has a file of its own.

mod absent_types;
mod bench;
mod bench_deploy;
mod binary;
mod catalogue;
mod conformance;
mod create_only;
mod docs;
mod link_order;
mod permissions;
mod pictures;
mod resource_types;
mod sandbox;
mod shell;
mod typed_resources;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use clap::Parser;

/// Regenerates eksmith's data and reference docs, and runs its benchmarks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    AbsentTypes(absent_types::AbsentTypes),
    Bench(bench::Bench),
    BenchDeploy(bench_deploy::BenchDeploy),
    Catalogue(catalogue::Catalogue),
    Conformance(conformance::Conformance),
    CreateOnly(create_only::CreateOnly),
    Docs(docs::Docs),
    LinkOrder(link_order::LinkOrder),
    Permissions(permissions::Permissions),
    Pictures(pictures::Pictures),
    ResourceTypes(resource_types::ResourceTypes),
    Sandbox(shell::Shell),
    TypedResources(typed_resources::TypedResources),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::AbsentTypes(task) => task.run(),
        Task::Bench(task) => task.run(),
        Task::BenchDeploy(task) => task.run(),
        Task::Catalogue(task) => task.run(),
        Task::Conformance(task) => task.run(),
        Task::CreateOnly(task) => task.run(),
        Task::Docs(task) => task.run(),
        Task::LinkOrder(task) => task.run(),
        Task::Permissions(task) => task.run(),
        Task::Pictures(task) => task.run(),
        Task::ResourceTypes(task) => task.run(),
        Task::Sandbox(task) => task.run(),
        Task::TypedResources(task) => task.run(),
    }
}

/// Where a file of the repository is.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Cargo, less the variables that it set for this program. Build scripts watch those, and the AWS SDK
/// would be built again.
fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(in_repository(""));
    cargo
}

/// Writes a generated file of the repository.
fn write(path: &str, text: &str) -> Result<()> {
    fs::write(in_repository(path), text).with_context(|| format!("cannot write {path}"))?;
    eprintln!("wrote {path}");
    Ok(())
}
