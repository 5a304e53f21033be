//! Tests of the commands that need no AWS account.

#[path = "../support/mod.rs"]
mod support;
