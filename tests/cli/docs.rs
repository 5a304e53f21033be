//! The generated references.

#[path = "../../xtask/src/docs/pages.rs"]
mod pages;

use crate::support::repository;

#[test]
fn the_references_are_up_to_date() {
    for (path, text) in pages::generate(env!("CARGO_BIN_EXE_eksmith").as_ref()).unwrap() {
        let committed = std::fs::read_to_string(repository(path)).unwrap_or_default();
        assert!(committed == text, "{path} is stale; run `cargo xtask docs`");
    }
}
