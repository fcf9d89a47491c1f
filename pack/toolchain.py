"""Rust and Zig, as pack/build.mk installs them. Zig compiles the C parts, and links to each platform's C library."""

import os
import re
import subprocess
from pathlib import Path

from targets import GLIBC, MACOS, Target

ROOT = Path(__file__).resolve().parents[1]
PREFIX = Path(os.environ.get("TOOLS", ROOT / ".tools")).resolve() / "cross"
# One for all targets, so that they share build scripts and macros.
TARGET_DIR = ROOT / "target/cross"
HEADER = (ROOT / "ffi/include/charthouse.h").read_text()
FUNCTIONS = sorted(set(re.findall(r"(charthouse_\w+)\(", HEADER)))
OPTIMISED_WHEN_QUICK = ("model", "value", "template", "chart", "check")


def run(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None) -> str:
    """Gives the output of a command that finds the toolchain first."""
    environment = os.environ | {"PATH": f"{PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}"} | (env or {})
    done = subprocess.run(command, cwd=cwd, env=environment, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(f"{Path(command[0]).name} failed with status {done.returncode}")
    return done.stdout


def binutil(target: Target, name: str) -> str:
    return str(PREFIX.with_name("binutils") / f"bin/{target.rust.partition('-')[0]}-conda-linux-gnu-{name}")


def zig_folder() -> Path:
    return next(PREFIX.glob("lib/python3.*/site-packages/ziglang"))


def llvm(tool: str) -> Path:
    return Path(run("rustc", "--print=target-libdir").strip()).with_name("bin") / tool


def cargo_build(target: Target, profile: str) -> Path:
    """Builds the command and the C library, and gives their folder."""
    arguments = ["--locked", "--package=charthouse-cli", "--package=charthouse-ffi", f"--target-dir={TARGET_DIR}"]
    arguments.append(f"--target={target.rust}" + (f".{GLIBC}" if target.rust.endswith("linux-gnu") else ""))
    if profile == "release":
        arguments.append("--release")
    if profile == "quick":
        arguments += [f"--config=profile.dev.package.charthouse-{crate}.opt-level=2" for crate in OPTIMISED_WHEN_QUICK]
    if not (PREFIX / "lib/rustlib" / target.rust / "lib").is_dir():
        arguments.append("-Zbuild-std=std,panic_unwind")
    cargo_home = os.environ.get("CARGO_HOME", Path.home() / ".cargo")
    flags = [f"--remap-path-prefix={cargo_home}=cargo", f"--remap-path-prefix={PREFIX}=rust"]
    if target.is_musl:
        flags.append("-Clink-self-contained=no")
    if target.system == "darwin":
        flags.append(f"-Lframework={ROOT / 'pack/macos'}")
    environment = {
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
        "CARGO_INCREMENTAL": "0",
        "CARGO_ZIGBUILD_PYTHON_PATH": str(PREFIX / "bin/python"),
        # Zig has no static glibc.
        "CHARTHOUSE_SHARED_LIBC": "1",
        # Zig adds the protector to unoptimised code, and older versions of MinGW cannot link that.
        "CFLAGS_x86_64_pc_windows_gnu": "-fno-stack-protector",
        "MACOSX_DEPLOYMENT_TARGET": MACOS,
        # For -Zbuild-std. Build scripts watch it, so it is set for every target.
        "RUSTC_BOOTSTRAP": "1",
    }
    # Zig gets no list of exports from rustc, and would export every symbol.
    if target.system == "darwin":
        environment["CHARTHOUSE_LINK_ARG"] = "-Wl,-undefined,dynamic_lookup"  # builds.py links it again.
    if target.system == "windows":
        exports = TARGET_DIR / "charthouse.def"
        TARGET_DIR.mkdir(parents=True, exist_ok=True)
        exports.write_text("\n".join(["LIBRARY charthouse.dll", "EXPORTS", *FUNCTIONS, ""]))
        environment["CHARTHOUSE_LINK_ARG"] = str(exports)
    run("cargo-zigbuild", "zigbuild", *arguments, env=environment)
    return TARGET_DIR / target.rust / ("release" if profile == "release" else "debug")
