//! On macOS a library carries the path at which programs will look for it. By default that is where it was built.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "macos") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libcharthouse.dylib");
    }
}
