//! A project's files on disk. The command line shares this with [`run`](crate::Run::run); it is no
//! part of the library's API.

mod disk;
pub mod folder;
pub mod lock_file;

pub use disk::Disk;

/// The lock of a Rust program, and of `eksmith.yaml`.
pub const DEFAULT_LOCK: &str = "eksmith.lock";
/// The output folder of a Rust program, and of `eksmith.yaml`.
pub const DEFAULT_OUT: &str = "eksmith.out";

/// The environment variable that tells a program which lock to read.
pub const LOCK_VARIABLE: &str = "EKSMITH_LOCK";
/// The environment variable that tells a program where to write its assembly.
pub const OUT_VARIABLE: &str = "EKSMITH_OUT";
/// The environment variable that tells a program to write its diagnostics, its missing facts and
/// the lock that it used to this file, as JSON, and to leave printing them to its caller.
pub const REPORT_VARIABLE: &str = "EKSMITH_REPORT";

/// The folder that holds `path`.
pub fn parent(path: &std::path::Path) -> &std::path::Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref())
}
