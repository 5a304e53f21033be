//! Links the command at a fixed address on Linux.
//!
//! The AWS SDK brings some 140,000 pointers that the loader would otherwise relocate at each start.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("-linux-gnu") && std::env::var_os("CARGO_FEATURE_DEPLOY").is_some() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
