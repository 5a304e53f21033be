//! The `eksmith` command.

mod cli;
mod failure;
mod import;
mod json;
mod memory;
mod permissions;
mod report;
mod source;
mod words;

#[cfg(feature = "deploy")]
mod clients;
#[cfg(feature = "deploy")]
mod engine;
#[cfg(feature = "deploy")]
mod live;
#[cfg(feature = "deploy")]
mod ops;

use std::process::ExitCode;

fn main() -> ExitCode {
    memory::start_small();
    cli::run().unwrap_or_else(|error| failure::report(&error))
}
