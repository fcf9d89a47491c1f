//! What the shared library needs of the linker on macOS and Windows.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=CHARTHOUSE_LINK_ARG");
    // Programs look for a library at the path that it carries. By default that is where it was built.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "macos") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libcharthouse.dylib");
    }
    // For pack/toolchain.py. In RUSTFLAGS it would reach the command too.
    if let Ok(argument) = env::var("CHARTHOUSE_LINK_ARG") {
        println!("cargo::rustc-link-arg-cdylib={argument}");
    }
}
