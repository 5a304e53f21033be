//! The `eksmith` command.

#[cfg(feature = "deploy")]
mod aws;

mod cli;

#[cfg(feature = "deploy")]
mod deploy;

#[cfg(feature = "deploy")]
mod destroy;

mod failure;

mod import;

#[cfg(feature = "deploy")]
mod kube;

#[cfg(feature = "deploy")]
mod lookup;

mod report;

mod source;

#[cfg(feature = "deploy")]
mod status;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run().unwrap_or_else(|error| failure::report(&error))
}
