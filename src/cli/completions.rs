//! `eksmith completions`.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, print};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "eksmith", &mut script);
    print(script)?;
    Ok(ExitCode::SUCCESS)
}
