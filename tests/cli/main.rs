//! Tests of the commands that need no AWS account.

#[path = "../support/mod.rs"]
mod support;

#[cfg(feature = "deploy")]
mod docs;
mod diff;
mod examples;
mod init;
mod input;
mod synth;
