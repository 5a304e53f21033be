//! The `eksmith` command.

mod cli;
mod failure;
mod import;
mod report;
mod source;

#[cfg(feature = "deploy")]
mod aws;
#[cfg(feature = "deploy")]
mod deploy;
#[cfg(feature = "deploy")]
mod destroy;
#[cfg(feature = "deploy")]
mod kube;
#[cfg(feature = "deploy")]
mod lookup;
#[cfg(feature = "deploy")]
mod status;

use std::process::ExitCode;

/// Synthesis is mostly small allocations, at which this is much quicker than the system's.
#[cfg(feature = "deploy")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cli::run().unwrap_or_else(|error| failure::report(&error))
}
