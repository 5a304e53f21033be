//! `eksmith adopt`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use eksmith_constructs::config;

use super::{SourceArgs, block_on, duration, print};
use crate::clients::aws::AwsArgs;
use crate::engine::confirm::confirm;
use crate::engine::progress::Progress;
use crate::failure::refusal;
use crate::ops::adopt::{Adoption, terraform};
use crate::ops::lock;
use crate::ops::session::Session;
use crate::words::count;

const LOCAL_STATE: &str = "terraform.tfstate";
const APPLY_THEM: &str = "put these in place of their `resource` or `module` blocks. Apply only a \
plan that destroys nothing.";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Go ahead without asking
    #[arg(short, long)]
    yes: bool,
    /// Have this stack retain all its resources, and then delete it; may be repeated
    #[arg(long, value_name = "STACK")]
    from_stack: Vec<String>,
    /// Terraform's state, for the addresses in its `removed` blocks [default: terraform.tfstate, if
    /// there is one]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    terraform_state: Option<PathBuf>,
    /// How long any one wait may last
    #[arg(long, value_name = "DURATION", default_value = "40m", value_parser = duration)]
    timeout: Duration,
    #[command(flatten)]
    aws: AwsArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    block_on(adopt(args)).map(|()| ExitCode::SUCCESS)
}

async fn adopt(args: Args) -> Result<()> {
    let source = args.source.source()?;
    let local = Some(Path::new(LOCAL_STATE)).filter(|it| it.is_file());
    let state = args.terraform_state.as_deref().or(local).map(read_state).transpose()?;
    let locked = lock::lock(&source, &args.aws, &[]).await?;
    let session = Session::new(locked.aws, &locked.assembly.cluster.name, args.timeout);
    let name = &session.cluster;
    let mut adoption = Adoption::plan(&session, &locked.assembly, &source.read_lock()?).await?;
    if adoption.intakes.is_empty() {
        anstream::eprintln!("There is nothing left to adopt of {name}.");
        return Ok(());
    }
    let differences = adoption.differences();
    if !differences.is_empty() {
        anstream::stdout().write_all(differences.findings().as_bytes())?;
        let resources = count(differences.drift.len(), "resource");
        return Err(refusal(
            format!(
                "the config differs from what is running in {resources}, so nothing was changed"
            ),
            "make it say what is running, or import the cluster again; deploy your edits afterwards",
        ));
    }
    adoption.find_holders(&args.from_stack).await?;
    print(plan(&adoption) + &for_terraform(&adoption, name, state.as_ref()))?;
    let (account, region) = (&session.aws.caller().await?.account, session.aws.region());
    confirm(&format!("Adopt {name} in {region}, account {account}?"), args.yes)?;
    locked.next.iter().try_for_each(|lock| source.write_lock(lock))?;
    let progress = Progress::new();
    progress.until_interrupted(adoption.run(&progress)).await?;
    anstream::eprintln!("\n{name} is adopted. `eksmith release` lets go of it again.");
    Ok(())
}

fn read_state(file: &Path) -> Result<terraform::State> {
    let read = || {
        let bytes = std::fs::read(file)?;
        terraform::State::parse(&config::decode(&bytes).map_err(|it| anyhow!(it.message))?)
    };
    read().with_context(|| format!("cannot read {} as Terraform's state", file.display()))
}

fn plan(adoption: &Adoption) -> String {
    let mut text = String::new();
    for intake in adoption.intakes.values() {
        text += &format!("The stack {} takes in\n", intake.stack_name);
        text.extend(intake.resources.iter().map(|resource| format!("  {resource}\n")));
    }
    for (name, holder) in &adoption.holders {
        text +=
            &format!("The stack {name} is made to retain all its resources, and is then deleted");
        text += &match holder.others {
            0 => ".\n".to_owned(),
            others => format!(", which leaves {} in no stack.\n", count(others, "other resource")),
        };
    }
    if !adoption.new_steps.is_empty() {
        text += &format!(
            "These do not exist yet, and `deploy` makes them: {}\n",
            adoption.new_steps.join(", ")
        );
    }
    text + "\nEach resource is as the config says. It gets eksmith's tags, and no other change.\n\n"
}

/// AWS does not show that Terraform made a resource, only that no stack did.
fn for_terraform(adoption: &Adoption, cluster: &str, state: Option<&terraform::State>) -> String {
    let all = Vec::from_iter(adoption.resources());
    match state.map(|state| state.removals(cluster, &all)) {
        Some(blocks) if !blocks.is_empty() => {
            format!("So that Terraform forgets them, {APPLY_THEM}\n\n{blocks}")
        }
        _ if !adoption.holders.is_empty() => String::new(),
        _ => format!(
            "If Terraform made them, {APPLY_THEM}\n`--terraform-state` fills in each <NAME>.\n\n{}",
            terraform::outlines(&all)
        ),
    }
}
