//! The constructs of eksmith: pure, offline synthesis of Amazon EKS clusters.
//!
//! Programs use these through the `eksmith` crate, whose API is the one that stays stable.

pub mod assembly;
pub mod catalogue;
pub mod config;
pub mod diff;
pub mod lock;
pub mod names;
pub mod yaml;

mod diagnostic;
mod files;
mod path;
mod synthesis;

pub use diagnostic::{Diagnostic, Severity};
pub use files::Files;
pub use path::Path;
pub use synthesis::Synthesis;
