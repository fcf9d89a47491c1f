"""Puts the C library into the wheel.

CHARTHOUSE_LIBRARY names one that is built already, and CHARTHOUSE_WHEEL_TAG its platform, if that is not this machine.
Otherwise Cargo builds it, with the profile CHARTHOUSE_PROFILE.
"""

import json
import os
import platform
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def build_library(workspace: Path) -> Path:
    if not shutil.which("cargo"):
        raise RuntimeError("building charthouse from source needs Rust, and cargo is not on PATH")
    profile = os.environ.get("CHARTHOUSE_PROFILE", "release")
    command = ["cargo", "build", "--locked", "--package=charthouse-ffi", f"--profile={profile}"]
    command.append("--message-format=json-render-diagnostics")
    messages = subprocess.run(command, cwd=workspace, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    files = (Path(name) for message in messages for name in json.loads(message).get("filenames", ()))
    return next(file for file in files if file.name in ("libcharthouse.so", "libcharthouse.dylib", "charthouse.dll"))


def platform_tag() -> str:
    """The library links only to the C runtime, so it runs wherever that is at least as new as it is here."""
    libc, version = platform.libc_ver()
    name = f"manylinux_{version}_{platform.machine()}" if libc == "glibc" else sysconfig.get_platform()
    return name.replace(".", "_").replace("-", "_")


class LibraryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        library = Path(os.environ.get("CHARTHOUSE_LIBRARY") or build_library(root.parent.parent))
        tag = os.environ.get("CHARTHOUSE_WHEEL_TAG") or platform_tag()
        build_data.update(pure_python=False, tag=f"py3-none-{tag}")
        if version == "editable":
            place = root / "src/charthouse" / library.name
            place.unlink(missing_ok=True)
            shutil.copy(library, place)
        else:
            build_data["force_include"][str(library)] = f"charthouse/{library.name}"
