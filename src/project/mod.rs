//! A project's files on disk. The command line shares this with [`run`](crate::Run::run); it is no
//! part of the library's API.

mod disk;
pub mod folder;
pub mod lock_file;

use std::path::{Path, PathBuf};

pub use disk::Disk;

/// The environment variable that tells a program which lock to read.
pub const LOCK_VARIABLE: &str = "EKSMITH_LOCK";
/// The environment variable that tells a program where to write its assembly.
pub const OUT_VARIABLE: &str = "EKSMITH_OUT";
/// The environment variable that tells a program to write its diagnostics, its missing facts and
/// the lock that it used to this file, as JSON, and to leave printing them to its caller.
pub const REPORT_VARIABLE: &str = "EKSMITH_REPORT";

/// Where a program's lock is.
pub fn program_lock() -> PathBuf {
    from_env(LOCK_VARIABLE, "eksmith.lock")
}

/// Where a program's assembly goes.
pub fn program_out() -> PathBuf {
    from_env(OUT_VARIABLE, "eksmith.out")
}

fn from_env(variable: &str, default: &str) -> PathBuf {
    std::env::var_os(variable).filter(|value| !value.is_empty()).unwrap_or(default.into()).into()
}

/// The folder that holds `path`.
pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref())
}
