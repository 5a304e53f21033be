//! What has nothing to do with clusters: places, problems, names, and YAML in and out.

mod diagnostic;
pub(crate) mod document;
mod files;
pub mod names;
mod path;
pub(crate) mod region;
pub(crate) mod settings;
pub(crate) mod threads;
pub mod version;
pub mod yaml;

pub use diagnostic::{Diagnostic, Severity};
pub(crate) use diagnostic::{misspelling, nearest, suggest};
pub use files::Files;
pub use path::{Path, Segment};
