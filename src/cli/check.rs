//! `eksmith check`.

use std::process::ExitCode;

use anyhow::Result;
use eksmith_constructs::Diagnostic;
use serde_json::json;

use super::{Output, OutputArgs, SourceArgs, print_json};
use crate::source::diagnostics;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let source = args.source.source()?;
    let found = source.synthesize(&source.read_lock()?)?.diagnostics;
    match args.output.output {
        Output::Json => print_json(&json!({ "diagnostics": found }))?,
        Output::Text => {
            diagnostics::print(&found);
            anstream::eprintln!("Found {} in {source}.", diagnostics::tally(&found));
        }
    }
    Ok(if found.iter().any(Diagnostic::is_error) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
