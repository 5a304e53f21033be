//! `eksmith promote`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use eksmith::project::lock_file;
use eksmith_constructs::lock::Lock;

use super::{OutputArgs, SourceArgs, block_on, lock};
use crate::clients::aws::AwsArgs;
use crate::failure::{refusal, warn};
use crate::ops::lock::{Promoted, promote};
use crate::source::Source;

#[derive(clap::Args)]
pub struct Args {
    /// The config, or the lock, whose versions have been tested
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    from: PathBuf,
    /// Also go back to the tested release where this cluster has a newer one
    #[arg(long)]
    allow_older: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    aws: AwsArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let source = args.source.source()?;
    let tested = read_tested(&args.from)?;
    let Promoted { locked, untested, ahead } =
        block_on(promote(&source, &args.aws, &tested, args.allow_older))?;
    for lead in ahead {
        let (question, own, tested, from) =
            (lead.question, lead.own, lead.tested, args.from.display());
        warn(match args.allow_older {
            true => format!("{question} goes back from {own} to {tested}"),
            false => format!(
                "{question} stays at {own}, as {from} has the older {tested}; to go back to that, add `--allow-older`"
            ),
        });
    }
    for question in untested {
        warn(format_args!(
            "{} has not tested {question}, so it is not promoted",
            args.from.display()
        ));
    }
    lock::conclude(&source, &locked, args.output.output)
}

fn read_tested(from: &Path) -> Result<Lock> {
    let is_lock = from.extension().is_some_and(|ending| ending == "lock");
    let beside = Source::Config(from.to_owned()).lock_path().filter(|_| !is_lock);
    let path = beside.unwrap_or_else(|| from.to_owned());
    if !path.exists() {
        return Err(refusal(
            format!("there is no {}, so nothing has been tested", path.display()),
            "check the path after `--from`, and run `eksmith lock` on that config",
        ));
    }
    Ok(lock_file::read(&path)?)
}
