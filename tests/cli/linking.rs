//! The flags that `build.rs` gives the linker, on a program that is quick to build.

use std::fs;

use crate::support::{Project, Run, repository};

const MANIFEST: &str = r#"
[package]
name = "unwinds"
edition = "2024"

[features]
deploy = []
"#;

const MAIN: &str = r#"
fn main() {
    std::panic::catch_unwind(|| panic!()).unwrap_err();
    println!("unwound");
}
"#;

#[test]
fn a_program_starts_and_unwinds_with_glibc_shared_or_static() {
    let project = Project::empty();
    project.write("Cargo.toml", MANIFEST);
    project.write("src/main.rs", MAIN);
    for file in ["build.rs", "link-order.ld"] {
        fs::copy(repository(file), project.path(file)).unwrap();
    }
    for flags in ["", "-Ctarget-feature=+crt-static"] {
        let mut cargo = project.command("cargo");
        cargo.args(["run", "--quiet", "--release", "--features", "deploy"]);
        cargo.env("RUSTFLAGS", flags).env_remove("CARGO_TARGET_DIR").succeeds().says("unwound");
    }
}
