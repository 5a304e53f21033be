//! `eksmith permissions`.

use std::process::ExitCode;

use anyhow::Result;

use super::{AssemblyArgs, print_json};
use crate::failure::warn;
use crate::permissions::{Command, MANAGED_POLICY_LIMIT, Policy, Subject};

/// The most characters, whitespace aside, in all of a role's inline policies.
const INLINE_LIMIT: usize = 10_240;

#[derive(clap::Args)]
pub struct Args {
    /// The commands to allow [default: all from `lock` to `janitor`]
    #[arg(value_enum, value_name = "COMMAND")]
    commands: Vec<Command>,

    /// Print the policy of the role that CloudFormation acts as, not the caller's
    #[arg(long, conflicts_with = "commands")]
    deploy_role: bool,

    /// Also allow what the cluster needed at a git revision, so that a deploy can remove it
    #[arg(long, value_name = "GIT_REV")]
    base: Option<String>,

    /// Print a list of policies that each fit in a managed policy
    #[arg(long)]
    split: bool,

    #[command(flatten)]
    source: AssemblyArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let source = args.source.source()?;
    let lock = source.read_lock()?;
    let synthesis = source.synthesize(&lock)?;
    let asked = synthesis.asked.clone();
    let mut assemblies = vec![source.accept(synthesis)?];
    assemblies.extend(args.base.map(|revision| source.assembly_at(&revision)).transpose()?);

    let mut policy = Policy::default();
    for assembly in assemblies.iter().filter(|it| !it.steps.is_empty()) {
        let subject = Subject { assembly, asked: &asked, lock: &lock };
        match &args.commands[..] {
            _ if args.deploy_role => policy.allow_deploy_role(&subject),
            [] => policy.allow_caller(&subject, &Command::USUAL),
            commands => policy.allow_caller(&subject, commands),
        }
    }
    for kind in &policy.unknown {
        warn(format_args!(
            "AWS publishes no permissions for {kind}, so add what it needs yourself"
        ));
    }
    if args.split {
        return print_json(&policy.documents()).map(|()| ExitCode::SUCCESS);
    }
    let document = policy.document();
    let size = document.to_string().len();
    if size > MANAGED_POLICY_LIMIT {
        let inline = match size > INLINE_LIMIT {
            true => format!(", and a role's inline policies {INLINE_LIMIT} together"),
            false => String::new(),
        };
        anstream::eprintln!(
            "This has {size} characters. A managed policy takes {MANAGED_POLICY_LIMIT}{inline}. \
             `--split` divides it: attach each part as a managed policy."
        );
    }
    print_json(&document).map(|()| ExitCode::SUCCESS)
}
