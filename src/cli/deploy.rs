//! `eksmith deploy`.

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use eksmith_constructs::assembly::Assembly;
use eksmith_constructs::diff::Change;
use serde::Serialize;

use super::{AssemblyArgs, Output, OutputArgs, block_on, print, print_json};
use crate::aws::AwsArgs;
use crate::deploy::confirm::confirm;
use crate::deploy::plan::{Plan, Request};
use crate::deploy::progress::Progress;
use crate::deploy::session::Session;
use crate::deploy::timings::Timings;
use crate::failure::{refusal, warn};
use crate::source::{Source, diagnostics};
use crate::{deploy, lookup, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: AssemblyArgs,

    /// Go ahead without asking
    #[arg(short, long)]
    yes: bool,

    /// Refuse facts that the lock lacks, and do not write it
    #[arg(long)]
    locked: bool,

    /// Run only this step, with its roll and its wait; may be repeated
    #[arg(long, value_name = "STEP", value_delimiter = ',')]
    only: Vec<String>,

    /// Agree to one removal or replacement that the plan names; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    allow_delete: Vec<String>,

    /// How long any one wait may last
    #[arg(long, value_name = "DURATION", default_value = "40m", value_parser = super::duration)]
    timeout: Duration,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    aws: AwsArgs,
}

/// The document of `--output json`.
#[derive(Serialize)]
struct Report<'a> {
    changes: &'a [Change],
    #[serde(flatten)]
    timings: Timings,
}

pub fn run(args: Args) -> Result<ExitCode> {
    block_on(async {
        let (assembly, session) = pinned(&args).await?;
        let request = Request { only: args.only, allow_delete: args.allow_delete };
        let plan = Plan::make(&session, &assembly, &request).await?;
        show(&plan, args.output.output)?;
        let refusals = &plan.diff.refusals;
        if !refusals.is_empty() {
            diagnostics::print(refusals);
            bail!("found {} in the plan, so nothing was changed", diagnostics::tally(refusals));
        }
        for id in plan.diff.unused_consent(&request.allow_delete) {
            warn(format_args!("`--allow-delete {id}` names nothing in the plan"));
        }
        if !plan.is_empty() {
            let (account, region) = (&session.aws.caller().await?.account, session.aws.region());
            confirm(
                &format!("Deploy {} to {region} in account {account}?", session.cluster),
                args.yes,
            )?;
        }

        let progress = Progress::new();
        let result = progress.until_interrupted(deploy::run::run(&plan, &progress)).await;
        let timings = progress.timings();
        let printed = match args.output.output {
            Output::Text => print(format!("\n{timings}")),
            Output::Json => print_json(&Report { changes: &plan.diff.changes, timings }),
        };
        result.and(printed).map(|()| ExitCode::SUCCESS)
    })
}

/// The assembly with no fact missing, and a session in its account.
async fn pinned(args: &Args) -> Result<(Assembly, Session)> {
    let source = args.source.source()?;
    if !args.locked && !matches!(source, Source::Assembly(_)) {
        let locked = lookup::lock(&source, &args.aws, &[]).await?;
        locked.changes.iter().for_each(|change| anstream::eprintln!("{change}"));
        let session = Session::new(locked.aws, &locked.assembly.cluster.name, args.timeout);
        return Ok((locked.assembly, session));
    }
    let assembly = source.assembly()?;
    if !assembly.missing.is_empty() {
        let facts: String = assembly.missing.iter().map(|fact| format!("\n  {fact}")).collect();
        return Err(refusal(
            format!("{source} needs facts that are not locked:{facts}"),
            "run `eksmith lock`, and then `eksmith synth` if you deploy an assembly",
        ));
    }
    let session = Session::open(&args.aws, &assembly.cluster, args.timeout).await?;
    Ok((assembly, session))
}

fn show(plan: &Plan, output: Output) -> Result<()> {
    let mut text = String::new();
    if !plan.diff.changes.is_empty() || (plan.is_empty() && plan.diff.refusals.is_empty()) {
        text = report::text(&plan.diff);
    }
    text.extend(plan.chores.iter().map(|(step, chore)| format!("{step} {chore}\n")));
    match output {
        Output::Text => anstream::stdout().write_all(text.as_bytes())?,
        Output::Json => anstream::eprint!("{text}"),
    }
    Ok(())
}
