//! The `eksmith` command.

#[cfg(feature = "deploy")]
mod aws;

mod cli;

#[cfg(feature = "deploy")]
mod deploy;

// slot: destroy

mod failure;

// slot: import

// slot: kube

#[cfg(feature = "deploy")]
mod lookup;

mod report;

mod source;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run().unwrap_or_else(|error| failure::report(&error))
}
