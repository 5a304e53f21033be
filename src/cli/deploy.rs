//! `eksmith deploy`.

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use eksmith_constructs::assembly::Assembly;
use eksmith_constructs::diff::{Capacity, Change, Cost, Diff, Effect};
use eksmith_constructs::lock::Lock;
use serde::Serialize;

use super::{AssemblyArgs, Output, OutputArgs, block_on, print, print_json};
use crate::clients::aws::AwsArgs;
use crate::engine::confirm::confirm;
use crate::engine::progress::Progress;
use crate::engine::timings::Timings;
use crate::failure::{refusal, warn};
use crate::live::CLUSTER_TYPE;
use crate::ops::deploy::plan::Plan;
use crate::ops::deploy::request::Request;
use crate::ops::session::Session;
use crate::ops::{deploy, lock};
use crate::report;
use crate::report::drift::Drift;
use crate::source::{Source, diagnostics};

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

    /// Run only this step or group, with its roll and its wait; may be repeated
    #[arg(long, value_name = "STEP", value_delimiter = ',')]
    only: Vec<String>,

    /// Agree to one loss of data, nodes, access or a guard that the plan names; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    allow_delete: Vec<String>,

    /// Also put back what was changed by hand
    #[arg(long)]
    revert_drift: bool,

    /// Change the Kubernetes version even if EKS's insights report an error
    #[arg(long)]
    ignore_insights: bool,

    /// Go ahead without comparing the plan with the account's quotas
    #[arg(long)]
    ignore_quotas: bool,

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
    capacity: &'a Option<Capacity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: &'a Option<Cost>,
    #[serde(flatten)]
    drift: Drift,
    #[serde(flatten)]
    timings: Timings,
}

pub fn run(args: Args) -> Result<ExitCode> {
    block_on(async {
        let source = args.source.source()?;
        let (mut assembly, mut session, next_lock) = pinned(&source, &args).await?;

        let request = Request {
            only: args.only,
            allow_delete: args.allow_delete.clone(),
            approvals: source.approvals()?,
            revert_drift: args.revert_drift,
            ignore_insights: args.ignore_insights,
            ignore_quotas: args.ignore_quotas,
        };
        let selected = assembly.steps.iter().filter(|(name, _)| request.includes(name));
        session.read_secrets(selected.map(|(_, step)| step), source.folder()).await?;
        let lock = next_lock.clone().map_or_else(|| source.lock_for(&assembly), Ok)?;
        let mut plan = Plan::make(&session, &mut assembly, request).await?;
        plan.weigh(&lock).await?;
        source.locate(&mut plan.diff.refusals);
        source.locate(&mut plan.diff.warnings);
        show(&plan, args.output.output)?;
        diagnostics::print(&plan.diff.warnings);
        let refusals = &plan.diff.refusals;
        if !refusals.is_empty() {
            diagnostics::print(refusals);
            if refusals.iter().any(|refusal| refusal.rule == "needs-consent") {
                source.warn_of_idle_approvals(&plan.approved);
            }
            bail!("found {} in the plan, so nothing was changed", diagnostics::tally(refusals));
        }
        for id in plan.unused_consent(&args.allow_delete) {
            warn(format_args!("`--allow-delete {id}` names nothing in the plan"));
        }
        if !plan.is_empty() {
            let (account, region) = (&session.aws.caller().await?.account, session.aws.region());
            confirm(
                &format!("Deploy {} to {region} in account {account}?", session.cluster),
                args.yes,
            )?;
        }
        // Only now, as the old lock holds the choices for what a refused plan would remove.
        next_lock.iter().try_for_each(|lock| source.write_lock(lock))?;

        let progress = Progress::new();
        let result = progress.until_interrupted(deploy::run::run(&plan, &progress)).await;
        let timings = progress.timings();
        let printed = match args.output.output {
            Output::Text => print(format!("\n{timings}")),
            Output::Json => {
                let Diff { changes, capacity, cost, .. } = &plan.diff;
                print_json(&Report { changes, capacity, cost, drift: plan.drift(), timings })
            }
        };
        result.and(printed)?;
        if plan.diff.changes.iter().any(|it| it.kind == CLUSTER_TYPE && it.action == Effect::Add) {
            anstream::eprintln!(
                "\n{} is up. To reach it, run `eksmith kubeconfig`.",
                session.cluster
            );
        }
        Ok(ExitCode::SUCCESS)
    })
}

/// The assembly with no fact missing, a session in its account, and the lock if that has changed.
async fn pinned(source: &Source, args: &Args) -> Result<(Assembly, Session, Option<Lock>)> {
    if !args.locked && !matches!(source, Source::Assembly(_)) {
        let locked = match args.only.is_empty() {
            true => lock::lock_to_deploy(source, &args.aws).await?,
            false => lock::lock(source, &args.aws, &[]).await?,
        };
        locked.changes.iter().for_each(|change| anstream::eprintln!("{change}"));
        let session = Session::new(locked.aws, &locked.assembly.cluster.name, args.timeout);
        return Ok((locked.assembly, session, locked.next));
    }
    let assembly = source.assembly()?;
    if !assembly.missing.is_empty() {
        let facts: String = assembly.missing.iter().map(|fact| format!("\n  {fact}")).collect();
        return Err(refusal(
            format!("{source} needs facts that are not locked:{facts}"),
            "run `eksmith lock`, and then `eksmith synth` if you deploy an assembly",
        ));
    }
    let session =
        Session::open(&args.aws, &assembly.cluster, source.folder(), args.timeout).await?;
    Ok((assembly, session, None))
}

fn show(plan: &Plan, output: Output) -> Result<()> {
    let drift = plan.drift();
    let mut text = drift.preface();
    let is_settled = plan.is_empty() && plan.diff.refusals.is_empty() && drift.is_empty();
    if !plan.diff.changes.is_empty() || is_settled {
        text += &report::text(&plan.diff.with_approvals(&plan.approved));
    }
    text.extend(plan.chores.iter().map(|(step, chore)| format!("{step} {chore}\n")));
    if drift.has_edits() && !plan.request.revert_drift {
        text += report::drift::EDITS_STAY;
    }
    match output {
        Output::Text => anstream::stdout().write_all(text.as_bytes())?,
        Output::Json => anstream::eprint!("{text}"),
    }
    Ok(())
}
