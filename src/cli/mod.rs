//! The command line. Each command has a file, with its `Args` and its `run`.

mod approve;
mod args;
mod baseline;
mod check;
mod completions;
mod config;
mod cost;
mod diff;
mod explain;
mod fail_on;
mod graph;
mod import;
mod init;
mod permissions;
mod several;
mod synth;

#[cfg(feature = "deploy")]
mod adopt;
#[cfg(feature = "deploy")]
mod deploy;
#[cfg(feature = "deploy")]
mod destroy;
#[cfg(feature = "deploy")]
mod drift;
#[cfg(feature = "deploy")]
mod janitor;
#[cfg(feature = "deploy")]
mod kubeconfig;
#[cfg(feature = "deploy")]
mod lock;
#[cfg(feature = "deploy")]
mod node_config;
#[cfg(feature = "deploy")]
mod promote;
#[cfg(feature = "deploy")]
mod release;
#[cfg(feature = "deploy")]
mod roll;
#[cfg(feature = "deploy")]
mod status;
#[cfg(feature = "deploy")]
mod target;
#[cfg(feature = "deploy")]
mod token;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};

use crate::failure::refusal;
pub use args::*;

/// The exit code for a difference found by `drift`, `--check` or `--fail-on`.
pub const DIFFERENT: u8 = 3;

/// The commands that exist only with the feature `deploy`.
const ONLINE_COMMANDS: [&str; 13] = [
    "adopt",
    "deploy",
    "destroy",
    "drift",
    "janitor",
    "kubeconfig",
    "lock",
    "node-config",
    "promote",
    "release",
    "roll",
    "status",
    "token",
];

/// What eksctl, Terraform and kubectl call our commands.
const OTHER_TOOLS_WORDS: [(&str, &str); 6] = [
    ("apply", "deploy"),
    ("create", "deploy"),
    ("delete", "destroy"),
    ("get", "status"),
    ("plan", "diff"),
    ("validate", "check"),
];

/// Synthesize and deploy Amazon EKS clusters from YAML or Rust.
#[derive(Parser)]
#[command(name = "eksmith", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the chosen command's flags are built. A doc comment on its `Args`, or on any that it
// flattens, would then replace its help.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Start a project
    Init(init::Args),

    /// Report every problem in a cluster's description
    Check(check::Args),

    /// Print a config with its bases merged in
    Config(config::Args),
    /// Write a cluster's templates, manifests and chart values
    Synth(synth::Args),

    /// Show what a change would do to a cluster
    Diff(diff::Args),

    /// Agree in the repository to the losses in a change, for the one deploy that makes it
    Approve(approve::Args),

    /// Show what a cluster costs a month, at the prices in its lock file
    Cost(cost::Args),

    /// Draw the steps of a deploy and what each waits for
    Graph(graph::Args),
    /// Print the IAM policy that a cluster needs
    Permissions(permissions::Args),

    /// Look up the facts that a cluster needs, and pin them in its lock file
    #[cfg(feature = "deploy")]
    Lock(lock::Args),

    /// Pin the images, add-ons and charts that another environment has tested
    #[cfg(feature = "deploy")]
    Promote(promote::Args),
    /// Show the plan, ask, and bring the cluster in line with its description
    #[cfg(feature = "deploy")]
    Deploy(deploy::Args),

    /// Show what was changed or deleted outside eksmith
    #[cfg(feature = "deploy")]
    Drift(drift::Args),

    /// Replace a node group's outdated nodes
    #[cfg(feature = "deploy")]
    Roll(roll::Args),

    /// Show a cluster's control plane, stacks and nodes
    #[cfg(feature = "deploy")]
    Status(status::Args),

    /// Add a cluster to your kubeconfig
    #[cfg(feature = "deploy")]
    Kubeconfig(kubeconfig::Args),

    /// Print a token for a cluster, as kubectl asks for one
    #[cfg(feature = "deploy")]
    Token(token::Args),

    /// Print the nodeadm config with which a machine outside AWS joins a cluster
    #[cfg(feature = "deploy")]
    NodeConfig(node_config::Args),

    /// Delete a cluster and all that it made
    #[cfg(feature = "deploy")]
    Destroy(destroy::Args),

    /// List the clusters that are past their `ttl`, and with `--yes` destroy them
    #[cfg(feature = "deploy")]
    Janitor(janitor::Args),

    /// Write a config from a running cluster, or from another tool's description
    Import(import::Args),
    /// Take a running cluster into eksmith's stacks, and change none of it
    #[cfg(feature = "deploy")]
    Adopt(adopt::Args),
    /// Remove eksmith's stacks, inventory and tags, and leave the cluster running
    #[cfg(feature = "deploy")]
    Release(release::Args),

    /// Say why a rule refuses something, and how to mend it
    Explain(explain::Args),

    /// Print the config's JSON Schema
    Schema,

    /// Print a script that completes eksmith's commands in a shell
    Completions(completions::Args),
}

/// Runs the command that the process was started with.
pub fn run() -> Result<ExitCode> {
    match parse()?.command {
        Command::Init(args) => init::run(args),
        Command::Check(args) => check::run(args),
        Command::Config(args) => config::run(args),
        Command::Synth(args) => synth::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Approve(args) => approve::run(args),
        Command::Cost(args) => cost::run(args),
        Command::Graph(args) => graph::run(args),
        Command::Permissions(args) => permissions::run(args),
        Command::Import(args) => import::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Schema => {
            print_json(&eksmith_constructs::config::schema()).map(|()| ExitCode::SUCCESS)
        }
        Command::Completions(args) => completions::run(args),
        #[cfg(feature = "deploy")]
        Command::Lock(args) => lock::run(args),
        #[cfg(feature = "deploy")]
        Command::Promote(args) => promote::run(args),
        #[cfg(feature = "deploy")]
        Command::Deploy(args) => deploy::run(args),
        #[cfg(feature = "deploy")]
        Command::Drift(args) => drift::run(args),
        #[cfg(feature = "deploy")]
        Command::Roll(args) => roll::run(args),
        #[cfg(feature = "deploy")]
        Command::Status(args) => status::run(args),
        #[cfg(feature = "deploy")]
        Command::Kubeconfig(args) => kubeconfig::run(args),
        #[cfg(feature = "deploy")]
        Command::Token(args) => token::run(args),
        #[cfg(feature = "deploy")]
        Command::NodeConfig(args) => node_config::run(args),
        #[cfg(feature = "deploy")]
        Command::Destroy(args) => destroy::run(args),
        #[cfg(feature = "deploy")]
        Command::Janitor(args) => janitor::run(args),
        #[cfg(feature = "deploy")]
        Command::Adopt(args) => adopt::run(args),
        #[cfg(feature = "deploy")]
        Command::Release(args) => release::run(args),
    }
}

fn parse() -> Result<Cli> {
    Cli::try_parse().map_err(|error| match error.get(ContextKind::InvalidSubcommand) {
        Some(ContextValue::String(name))
            if cfg!(not(feature = "deploy")) && ONLINE_COMMANDS.contains(&name.as_str()) =>
        {
            needs_deploy_feature(&format!("`eksmith {name}`"))
        }
        Some(ContextValue::String(name)) => {
            let meant = OTHER_TOOLS_WORDS.iter().find(|(word, _)| word == name);
            let mut error = error;
            if let Some((_, ours)) = meant {
                error
                    .insert(ContextKind::SuggestedSubcommand, ContextValue::String((*ours).into()));
            }
            error.exit()
        }
        _ => error.exit(),
    })
}

/// The error for something that this build leaves out.
pub fn needs_deploy_feature(what: &str) -> anyhow::Error {
    refusal(
        format!("{what} needs AWS, and this eksmith was built without the feature `deploy`"),
        "build or install it again without `--no-default-features`",
    )
}

/// Runs an online command. Offline ones start no runtime.
#[cfg(feature = "deploy")]
#[inline(never)] // Or they too would touch the 100 KiB of stack that its futures take.
pub fn block_on<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let outcome = runtime.block_on(command);
    // A prompt or a name lookup that still blocks must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

/// Writes a result to stdout as it stands. Unlike `print!`, it survives a closed pipe.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.as_ref())?;
    Ok(stdout.flush()?)
}

/// Writes the one document of `--output json`.
pub fn print_json(document: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(document)? + "\n")
}
