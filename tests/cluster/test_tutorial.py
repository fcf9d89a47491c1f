"""Follows docs/tutorial.md from top to bottom, as a reader does.

A `yaml` block is saved under the name in its first line. Each command of a `console` block must print what follows it.
"""

import os
import re
import subprocess
from pathlib import Path

from control_plane import PROGRAMS, environment

ROOT = Path(__file__).resolve().parents[2]
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.MULTILINE | re.DOTALL)


def pattern_of(shown):
    """A line of three dots stands for any lines, and three dots within a line for the rest of it."""
    return "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown.splitlines()
    )


def test_the_tutorial(binary, kubeconfig, helm, tmp_path_factory):
    clone, programs = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("bin")
    (clone / "examples").symlink_to(ROOT / "examples")
    (programs / "charthouse").symlink_to(binary)
    (programs / "kubectl").symlink_to(PROGRAMS / "kubectl")
    env = environment(kubeconfig) | {"PATH": f"{programs}:{os.environ['PATH']}"}
    revisions = []

    def run(command, shown):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 360}
        done = subprocess.run(command, shell=True, cwd=clone, env=env, **options)
        printed = re.sub(r"\n+\Z", "\n", done.stdout)
        assert re.fullmatch(pattern_of(shown), printed), f"$ {command}\n{printed}"
        assert done.returncode == (1 if re.search(r" failed: | FAIL ", shown) else 0), command
        if "REVISION: " in shown:
            revisions.append(helm.json("status", "web", "--namespace=tutorial")["version"])

    for language, text in BLOCKS:
        if language == "yaml":
            (clone / text.partition("\n")[0].removeprefix("# ")).write_text(text)
        else:
            assert language == "console" and text.startswith("$ "), f"no test follows this block:\n{text}"
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                run(*step.split("\n", 1))

    assert revisions == [1, 2]
    assert [path.name for path in clone.iterdir()] == ["examples"]
