//! Tests of the binary against the sandbox, a module a topic.

#[path = "../support/mod.rs"]
mod support;
mod kubernetes;
