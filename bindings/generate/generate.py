"""Writes the schema of core/model, and from it the types of each language and the reference page.

Usage: generate.py [--check]
"""

import json
import subprocess
import sys
from pathlib import Path

import go_types
import python_package
import reference
import typescript_types
from api import Api

ROOT = Path(__file__).resolve().parents[2]
PRINT_SCHEMA = "cargo run --quiet --locked --package charthouse-model --features schema --example schema"
# What these match and no topic gives is left over from a topic that is gone.
FILES_OF_TOPICS = ["bindings/go/*_generated.go", "bindings/python/src/charthouse/_generated/*.py"]


def output_of(command: list[str], text: str = "") -> str:
    return subprocess.run(command, cwd=ROOT, input=text, stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout


def formatted(path: str, text: str) -> str:
    if path.endswith(".go"):
        return output_of(["gofmt"], text)
    if path.endswith(".py"):
        ruff, of_file = [sys.executable, "-m", "ruff"], ["--quiet", "--stdin-filename", path]
        # A module starts with every import that it could need. This keeps those that it does, in order.
        text = output_of([*ruff, "check", "--fix-only", "--select", "F401,I", *of_file], text)
        return output_of([*ruff, "format", *of_file], text)
    return text


def wanted_files() -> dict[Path, str]:
    schema = output_of(PRINT_SCHEMA.split())
    api = Api(json.loads(schema))
    files = {"core/model/schema.json": schema}
    for writer in go_types, python_package, typescript_types, reference:
        files |= writer.files(api)
    return {ROOT / path: formatted(path, text) for path, text in files.items()}


def main(arguments: list[str]) -> None:
    if arguments not in ([], ["--check"]):
        sys.exit(__doc__)
    wanted = wanted_files()
    left_over = [path for pattern in FILES_OF_TOPICS for path in ROOT.glob(pattern) if path not in wanted]
    stale = [path for path, text in wanted.items() if not path.exists() or path.read_text("utf-8") != text]
    if arguments and (stale or left_over):
        names = "".join(f"\n  {path.relative_to(ROOT)}" for path in stale + left_over)
        sys.exit(f"these differ from what core/model gives; run `make generate`:{names}")
    for path in left_over:
        path.unlink()
    for path in stale:
        path.parent.mkdir(exist_ok=True)
        path.write_text(wanted[path], "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
