//! The command's folders import one way.

#[path = "../../constructs/tests/layers/imports.rs"]
mod imports;

use std::fs;
use std::path::Path;

use imports::Imports;

use crate::support::repository;

/// Each imports only from those before it.
const LAYERS: [&str; 19] = [
    // The library.
    "error",
    "project",
    "run",
    "testing",
    "prelude",
    // The command.
    "words",
    "json",
    "memory",
    "failure",
    "source",
    "report",
    "import",
    "permissions",
    "clients",
    "live",
    "engine",
    "ops",
    "cli",
    "main",
];

#[test]
fn each_layer_imports_only_from_those_before_it() {
    assert_eq!(Imports::read(&repository("src")).against(&LAYERS), [].into());
}

#[test]
fn no_folder_is_in_a_circle() {
    assert_eq!(Imports::read(&repository("src")).folders_in_circles(), [].into());
}

/// The Rust files under `path` that have `text` outside their tests.
fn files_with(text: &str, path: &Path) -> Vec<String> {
    if path.is_dir() {
        let mut inside = Vec::from_iter(fs::read_dir(path).unwrap().map(|it| it.unwrap().path()));
        inside.sort();
        return inside.iter().flat_map(|it| files_with(text, it)).collect();
    }
    let has_it = path.extension().is_some_and(|it| it == "rs")
        && fs::read_to_string(path).unwrap().split("#[cfg(test)]").next().unwrap().contains(text);
    Vec::from_iter(has_it.then(|| path.strip_prefix(repository("")).unwrap().display().to_string()))
}

#[test]
fn a_role_comes_from_a_name_only_where_a_stored_step_is_read() {
    let found = ["constructs/src", "src"].map(|it| files_with("Role::of_stack", &repository(it)));
    assert_eq!(found, [["constructs/src/model/assembly/format_1.rs"], ["src/live/stack.rs"]]);
}

#[test]
fn one_reader_lists_a_clusters_stacks_and_it_takes_no_assembly() {
    assert_eq!(files_with("stacks::all(", &repository("src")), ["src/live/listing.rs"]);
    assert_eq!(files_with("Assembly", &repository("src/live")), [""; 0]);
}
