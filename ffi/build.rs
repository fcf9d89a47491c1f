//! What the shared library needs of the linker on macOS and Windows.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=CHARTHOUSE_EXPORTS");
    // Programs look for a library at the path that it carries. By default that is where it was built.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "macos") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libcharthouse.dylib");
    }
    // A `.def` file. cargo-zigbuild drops that of rustc, and the DLL would then export every symbol.
    if let Ok(exports) = env::var("CHARTHOUSE_EXPORTS") {
        println!("cargo::rustc-link-arg-cdylib={exports}");
    }
}
