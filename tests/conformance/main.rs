//! Checks eksmith against other projects' own files, which are read in place and never copied.
//!
//! `cargo test` leaves this out. Run it with `cargo xtask conformance`.

mod eksctl;
mod karpenter;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};

/// The YAML files in one folder of the other projects' data.
fn third_party(folder: &str) -> Vec<PathBuf> {
    let root = std::env::var_os("EKSMITH_THIRD_PARTY").expect("run `cargo xtask conformance`");
    yaml_files(&Path::new(&root).join(folder))
}

fn yaml_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending == "yaml"));
    files.sort();
    assert!(!files.is_empty(), "{folder:?} holds no YAML");
    files
}
