//! Tests of the binary against the sandbox, a module a topic.

mod construct;
mod kubernetes;
#[path = "../support/mod.rs"]
mod support;
