//! `eksmith destroy`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use eksmith_constructs::diff::Consent;
use serde::Serialize;

use super::target::Target;
use super::{Output, OutputArgs, block_on, duration, kubeconfig, print, print_json};
use crate::clients::aws::Aws;
use crate::engine::confirm::confirm;
use crate::engine::progress::Progress;
use crate::engine::timings::Timings;
use crate::failure::{refusal, warn};
use crate::ops::destroy::{Destruction, Survey};
use crate::ops::stack::Stacks;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// Agree to the loss of one store of data that `destroy` lists; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    allow_delete: Vec<String>,
    /// The longest that any one wait may take
    #[arg(long, value_name = "DURATION", default_value = "40m", value_parser = duration)]
    timeout: Duration,
    #[command(flatten)]
    output: OutputArgs,
}

/// The document of `--output json`.
#[derive(Serialize)]
struct Report<'a> {
    name: &'a str,
    #[serde(flatten)]
    timings: Timings,
    kept: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    block_on(destroy(args)).map(|()| ExitCode::SUCCESS)
}

async fn destroy(args: Args) -> Result<()> {
    let (identity, aws) = args.target.connect().await?;
    let name = &identity.name;
    let stacks = Stacks::new(&aws, args.timeout);
    let mut survey = Survey::of(&identity, &aws, &stacks).await?.map_err(|protection| {
        refusal(format!("{}, so nothing was deleted", protection.cause), protection.fix)
    })?;
    survey.keep_stores(&args.allow_delete);
    let place = format!("{}, account {}", aws.region(), aws.caller().await?.account);

    let is_empty = survey.is_empty().await?;
    let mut allowed = args.allow_delete;
    if is_empty {
        anstream::eprintln!("There is nothing to destroy of the cluster {name} in {place}.");
    } else {
        let stores = survey.stores(args.timeout).await;
        announce(&survey, &stores, &place);
        if args.yes {
            require_consent(&stores, &allowed)?;
        }
        let part = if survey.settings.is_attached { "eksmith's part of " } else { "" };
        confirm(&format!("Destroy {part}{name}?"), args.yes)?;
        allowed = stores.into_iter().map(|store| store.id).collect();
    }
    let destruction = Destruction::new(&survey, &stacks, &allowed, args.timeout);
    let progress = Progress::new();
    let result = match is_empty {
        true => Ok(()),
        false => progress.until_interrupted(destruction.run(&progress, "")).await,
    };
    if result.is_ok() && !survey.has_namesake() {
        forget(&aws, name).await;
    }

    let report = Report { name, timings: progress.timings(), kept: destruction.kept() };
    match args.output.output {
        Output::Json => print_json(&report)?,
        Output::Text => {
            if !is_empty {
                print(report.timings.to_string())?;
            }
            print(kept(&report.kept))?;
        }
    }
    result
}

/// Nobody reads the list under `--yes`, so each store must be named.
fn require_consent(stores: &[Consent], allowed: &[String]) -> Result<()> {
    let unnamed: Vec<_> = stores.iter().filter(|store| !store.is_given(allowed)).collect();
    if unnamed.is_empty() {
        return Ok(());
    }
    let flags: Vec<_> =
        unnamed.iter().map(|store| format!("--allow-delete {}", store.id)).collect();
    Err(refusal(
        "`--yes` does not agree to the loss of data, so nothing was deleted",
        format!(
            "if that is meant, add `{}`; to keep a resource, deploy it with `DeletionPolicy: Retain`",
            flags.join(" ")
        ),
    ))
}

fn announce(survey: &Survey, stores: &[Consent], place: &str) {
    let part = if survey.settings.is_attached { "what eksmith added to " } else { "" };
    anstream::eprintln!("This destroys {part}the cluster {} in {place}:", survey.name);
    if survey.host.is_some() {
        anstream::eprintln!("  the manifests, charts and pools that eksmith applied");
    }
    if survey.control_plane.is_some() {
        anstream::eprintln!(
            "  its control plane, with every node, Kubernetes object and load balancer"
        );
    }
    for stack in survey.stacks().into_values().chain(&survey.bucket) {
        anstream::eprintln!("  the stack {}", stack.name);
    }
    anstream::eprintln!(
        "  any instance, interface, security group or launch template that it left"
    );
    let named = stores.iter().map(|store| store.what.clone());
    let lost = Vec::from_iter(named.chain(survey.data_given_up()));
    if !lost.is_empty() {
        anstream::eprintln!("It deletes these stores of data, with all that they hold:");
    }
    for store in lost {
        anstream::eprintln!("  {store}");
    }
    for spared in survey.spared() {
        anstream::eprintln!("It keeps {spared}.");
    }
}

/// The list of what a destroy left in place.
pub(super) fn kept(lines: &[String]) -> String {
    let items: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    if items.is_empty() { items } else { format!("\nKept:\n{items}") }
}

/// Takes a cluster out of the kubeconfig. It is gone either way, so a failure is only a warning.
pub(super) async fn forget(aws: &Aws, cluster: &str) {
    let forgotten =
        async { kubeconfig::forget(aws.region(), &aws.caller().await?.account, cluster) };
    match forgotten.await {
        Ok(Some(file)) => anstream::eprintln!("Removed {cluster} from {}.", file.display()),
        Ok(None) => {}
        Err(error) => warn(format_args!("{cluster} is still in the kubeconfig: {error:#}")),
    }
}
