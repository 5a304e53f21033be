//! Links the command so that it starts quickly on Linux.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=link-order.ld");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    // A static build has its own start-up code and unwinder, which these flags would break.
    let loads_glibc = variable("TARGET").ends_with("-linux-gnu")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !loads_glibc || variable("CARGO_FEATURE_DEPLOY").is_empty() {
        return;
    }
    // The AWS SDK brings some 140,000 pointers that the loader would otherwise relocate at each start.
    println!("cargo::rustc-link-arg-bins=-no-pie");

    // Not every linker reads such a script, so only this target's default one is given it.
    let has_default_linker = variable("TARGET").starts_with("x86_64")
        && variable("RUSTC_LINKER").is_empty()
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if has_default_linker && variable("PROFILE") == "release" {
        println!("cargo::rustc-link-arg-bins=-T{}/link-order.ld", variable("CARGO_MANIFEST_DIR"));
        // With the unwinder inside, the loader has one library less to map, which is a tenth of a run.
        println!(
            "cargo::rustc-link-arg-bins=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"
        );
    }
}
