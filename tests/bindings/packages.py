"""What `make dist` wrote, and how a user's programs are built on it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parents[2]
DIST = Path(os.environ.get("DIST", ROOT / "dist"))
HELLO = ROOT / "examples/charts/hello"
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
STRICT_C = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def run(*command, env=None, **options):
    """Returns a command's output as bytes. It finds no package but those that the test installed."""
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), env=clean | (env or {}), capture_output=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stderr.decode(errors='replace')}"
    return done.stdout


def blocks(page, language):
    """The code blocks of a page of the manual."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def package(pattern):
    found = list(DIST.glob(pattern))
    assert len(found) == 1, f"{DIST} should hold one {pattern}: run `make test-bindings`"
    return found[0]


def unpack(pattern, folder):
    run("tar", "--extract", "--file", package(pattern), "--strip-components=1", "--directory", folder)
    return folder


def compile_c(bundle, source, folder, static=False):
    def ask(*question):
        env = {"PKG_CONFIG_PATH": str(bundle / "lib/pkgconfig")}
        return run("pkg-config", *question, "charthouse", env=env).decode().split()

    if static:
        libraries = [flag.replace("-lcharthouse", "-l:libcharthouse.a") for flag in ask("--static", "--libs")]
    else:
        libraries = [*ask("--libs"), "-Wl,-rpath," + ask("--variable=libdir")[0]]
    program = folder / source.stem
    run("cc", *STRICT_C, "-pthread", source, *ask("--cflags"), *libraries, "-o", program)
    return program


def compile_go(module, source, folder):
    """Builds a copy of a main package, as docs/go.md says, with no network."""
    shutil.copytree(source, folder / "app", ignore=shutil.ignore_patterns("go.mod"))
    options = {"cwd": folder / "app", "env": {"GOPROXY": "off"}}
    run("go", "mod", "init", "app", **options)
    run("go", "mod", "edit", f"-replace=charthouse={module}", **options)
    run("go", "mod", "tidy", **options)
    run("go", "build", **options)
    return folder / "app/app"
