//! Links the command so that it starts sooner, which is most of a small render.

use std::env;

fn main() {
    let is = |variable, value| env::var(variable).is_ok_and(|actual| actual == value);
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // At a fixed address, as Helm itself is, no table has to be relocated and copied.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder built in, libgcc_s need not be loaded.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
