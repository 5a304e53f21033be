//! Describe an Amazon EKS cluster in Rust, and synthesize it for the `eksmith` command to deploy.

mod error;
#[doc(hidden)]
pub mod project;
pub mod testing;

pub use eksmith_constructs::assembly::Assembly;
pub use eksmith_constructs::{Diagnostic, Path, Severity};
pub use error::{Error, Result};
