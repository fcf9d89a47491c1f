"""Lets rustc and rustdoc use the workspace's crates as Cargo has built them for the tests."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def rust_flags():
    """The flags for a program that uses `charthouse`, with every feature, and `tokio`."""
    command = ["cargo", "build", "--quiet", "--locked", "--workspace", "--example=render", "--message-format=json"]
    output = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    flags = ["--edition=2024"]
    for message in map(json.loads, output.splitlines()):
        if message["reason"] == "build-script-executed":
            flags += [f"-L{path}" for path in message["linked_paths"]]
        for file in map(Path, message.get("filenames", ())):
            if file.suffix == ".rlib" and (name := message["target"]["name"]) in ("charthouse", "tokio"):
                flags += [f"--extern={name}={file}", f"-Ldependency={file.parent}"]
    return flags
