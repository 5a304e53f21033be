//! Tests of the commands that need no AWS account.

#[path = "../support/mod.rs"]
mod support;

mod cost;
mod diff;
#[cfg(feature = "deploy")]
mod docs;
mod environments;
mod examples;
mod explain;
mod features;
mod import;
mod init;
mod input;
mod layers;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod linking;
mod permissions;
mod pool_settings;
mod secrets;
mod snippets;
mod synth;
mod typed;
