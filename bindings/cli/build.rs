//! Links the command so that it starts sooner, which is most of a small render. Each step is left out where the
//! toolchain cannot take it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Rust asks for these shared libraries by name, and only a flag for every crate of a build would change that. So the
/// linker finds a script under each name, which leads to the archive.
const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
];
/// Before version 2.34, glibc loads its resolver from a shared library, and this does not link.
const HAS_OWN_RESOLVER: &str = "-Wl,--defsym=resolver=_nss_dns_gethostbyname4_r";
/// As on Linux and macOS. The default of Windows is too small for values of the greatest depth.
const MAIN_STACK: usize = 8 << 20;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=link-order.ld");
    println!("cargo::rerun-if-env-changed=CHARTHOUSE_SHARED_LIBC");
    println!("cargo::rerun-if-env-changed=CHARTHOUSE_LINK_MAP");
    println!("cargo::rustc-check-cfg=cfg(static_glibc)");
    if setting("CARGO_CFG_TARGET_OS") == "windows" {
        let flag = if setting("CARGO_CFG_TARGET_ENV") == "msvc" { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{MAIN_STACK}");
    }
    if setting("CARGO_CFG_TARGET_OS") != "linux" {
        return Ok(());
    }
    let (folder, mut flags) = (PathBuf::from(setting("OUT_DIR")), Vec::new());
    if setting("CARGO_CFG_TARGET_ENV") == "gnu" && !setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        // At a fixed address, as Helm itself is, no table has to be relocated and copied.
        flags.push("-no-pie".to_owned());
        STAND_INS.iter().try_for_each(|(name, script)| fs::write(folder.join(name), script))?;
        let statically = ["-static".to_owned(), format!("-L{}", folder.display())];
        let trial = [&flags[..], &statically, &[HAS_OWN_RESOLVER.to_owned()]].concat();
        if setting("CHARTHOUSE_SHARED_LIBC").is_empty() && links(&folder, &trial)? {
            flags.extend(statically);
            println!("cargo::rustc-cfg=static_glibc");
        }
    }
    let ordered = [&flags[..], &[format!("-T{}/link-order.ld", setting("CARGO_MANIFEST_DIR"))]].concat();
    if setting("OPT_LEVEL") != "0" && links(&folder, &ordered)? {
        flags = ordered;
    }
    // For `make link-order`. `cargo rustc` could pass the flag, but its build has other hashes than the workspace's.
    flags.extend(env::var("CHARTHOUSE_LINK_MAP").map(|path| format!("-Wl,-Map={path}")));
    flags.iter().for_each(|flag| println!("cargo::rustc-link-arg-bins={flag}"));
    Ok(())
}

fn setting(variable: &str) -> String {
    env::var(variable).unwrap_or_default()
}

/// Whether an empty program links with these flags.
fn links(folder: &Path, flags: &[String]) -> io::Result<bool> {
    fs::write(folder.join("trial.rs"), "fn main() {}")?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.arg(folder.join("trial.rs")).arg("--out-dir").arg(folder).args(["--target", &setting("TARGET")]);
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.args(flags.iter().map(|flag| format!("-Clink-arg={flag}"))).output()?.status.success())
}
