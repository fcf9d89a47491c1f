"""Plants one mistake at a time in public charts, and counts how many `lint --all-branches` finds.

A mistake is found if lint has a new error or warning that names the changed file. One that changes no object, such
as a list that is indented further, is no mistake and is drawn again.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
FLAGS = ["--offline", "--kube-version", "1.34.0", "-n", "default", "-o", "json"]
BUNDLE = (Path(__file__).resolve().parents[2] / "core/check/src/lint/kubernetes/bundle.txt").read_text()
FIELDS = set(re.findall(r" ([a-z]\w{4,}):", BUNDLE))
# Kinds with a schema, whose keys are not free text.
KINDS = set(re.findall(r"^kind \S+ (\w+) \S+ [^-]", BUNDLE, re.M)) - {"ConfigMap", "Secret", "CustomResourceDefinition"}
TARGETS = {"off": 80, "running": 97}


def slip(word: str, dice: random.Random) -> str:
    """Drops, doubles or swaps a letter."""
    at = dice.choice([at for at in range(1, len(word) - 1) if word[at].isalpha()] or [1])
    slips = [word[:at] + word[at + 1 :], word[:at] + word[at] + word[at:]]
    if word[at + 1].isalpha() and word[at].lower() != word[at + 1].lower():
        slips.append(word[:at] + word[at + 1] + word[at] + word[at + 2 :])
    return dice.choice(slips)


def shift(match: re.Match[str], dice: random.Random) -> str:
    step = dice.choice([-2, 2])
    if match["width"]:
        return f"indent {abs(int(match['width']) + step)}"
    return " " * (len(match[0]) + step)


Change = Callable[[re.Match[str], random.Random], str]
MISTAKES: dict[str, tuple[str, Change]] = {
    "field": (r"^([ -]*)([a-z]\w+)(?=:(\s|$))", lambda it, dice: it[1] + slip(it[2], dice)),
    "helper": (r'((?:include|template) ")([\w.-]{4,})(?=")', lambda it, dice: it[1] + slip(it[2], dice)),
    "built-in": (
        r"(\.(?:Release|Chart)\.)([A-Z]\w{3,})",
        lambda it, dice: it[1] + dice.choice([it[2][0].lower() + it[2][1:], slip(it[2], dice)]),
    ),
    "API version": (r"^(apiVersion: (?:\w+/|[\w.]+\.k8s\.io/)?v\d)\s*$", lambda it, _: it[1] + "beta7"),
    "key": (r"(\.Values(?:\.\w+)*\.)(\w{4,})\b(?!\.)", lambda it, dice: it[1] + slip(it[2], dice)),
    "indent": (r"indent (?P<width>\d+)|^ {2,}(?=(- )?[a-z]\w+:(\s|$))", shift),
    "lost $": (r'\$(?=\.(Values|Release|Chart)\b)|(?<=" )(?<!"context" )\$(?= )', lambda it, _: "" if it[1] else "."),
    "lost toYaml": (r"\| *toYaml *|toYaml +(?=[.$])", lambda *_: ""),
}
MAY_BE_HARMLESS = {"indent", "lost $", "lost toYaml"}


class Chart:
    def __init__(self, tool: Path, folder: Path) -> None:
        self.tool, self.folder = tool, folder
        self.baseline = self.run("lint", "--all-branches", "--branch-values")
        self.defaults = self.run("lint", "--all-branches", "--branch-budget=0")

    def run(self, *args: str, values: str = "") -> Json:
        command = [str(self.tool), *args, str(self.folder), *FLAGS, "-f", "-"]
        result: Json = json.loads(subprocess.run(command, input=values.encode(), capture_output=True).stdout)
        return result

    def path(self, file: str) -> Path:
        return self.folder / file.partition("/")[2]

    def lines(self, state: str) -> list[tuple[str, int]]:
        """Without the files that have errors already, which hide others."""
        broken = {file for it in self.baseline["diagnostics"] if it["severity"] == "error" for file in files_of(it)}
        files = self.defaults.get("coverage", {}).get("files", [])
        return [
            (file["file"], line["line"])
            for file in files
            if file["file"] not in broken and not file["file"].endswith("NOTES.txt")
            for line in file["lines"]
            if (line["count"] > 0) == (state == "running")
        ]

    def render(self, text: str, file: str, scenario: Json) -> object:
        path, flags = self.path(file), [f"--api-versions={api}" for api in scenario.get("apiVersions", [])]
        original = path.read_bytes()
        path.write_bytes(text.encode())
        rendered = self.run("template", "--seed=0", *flags, "test-release", values=scenario["values"])
        path.write_bytes(original)
        # A checksum changes with white space.
        contents = [it["content"] for part in ("objects", "hooks") for it in rendered.get(part, [])]
        return None if "error" in rendered else re.sub(r"\b[0-9a-f]{64}\b", "", json.dumps(contents, sort_keys=True))

    def is_harmless(self, file: str, lines: list[str], number: int, changed: str) -> bool:
        """Whether values that reach the line give the same objects. If none are known, the mistake counts."""
        branches = next(it for it in self.baseline["coverage"]["files"] if it["file"] == file)["branches"]
        before = sorted((it for it in branches if it["line"] <= number and it["written"]), key=lambda it: -it["line"])
        for scenario in [{"values": ""}, *[it["reachedWith"] for it in before if "reachedWith" in it][:8]]:
            sound = self.render("\n".join(lines), file, scenario)
            if sound and not self.render(replaced(lines, number, '{{ fail "" }}' + lines[number - 1]), file, scenario):
                return sound == self.render(replaced(lines, number, changed), file, scenario)
        return False

    def finds(self, file: str, text: str) -> bool:
        original = self.path(file).read_bytes()
        self.path(file).write_bytes(text.encode())
        found = self.run("lint", "--all-branches")["diagnostics"]
        self.path(file).write_bytes(original)
        known = {(it["code"], it["file"], it["line"]) for it in self.baseline["diagnostics"]}
        new = [it for it in found if it["severity"] != "info" and (it["code"], it["file"], it["line"]) not in known]
        return any(file in files_of(finding) for finding in new)


def files_of(finding: Json) -> set[str]:
    return {place["file"] for place in (finding, *finding["related"], *finding["stack"])}


def replaced(lines: list[str], number: int, line: str) -> str:
    return "\n".join([*lines[: number - 1], line, *lines[number:]])


def is_structure(lines: list[str], number: int) -> bool:
    """Whether a line is part of a built-in object, outside free maps and block texts."""
    kinds = [match[1] for line in lines[: number + 1] if (match := re.match(r"kind: *(\S+)", line))]
    depth = len(lines[number - 1]) - len(lines[number - 1].lstrip(" -"))
    for line in reversed(lines[: number - 1]):
        outer = len(line) - len(line.lstrip(" -"))
        if re.match(r"[ -]*[\w|>]", line) and outer < depth:
            if re.search(r"[|>][-+]?\s*$|(labels|annotations|selector|parameters):", line, re.I):
                return False
            depth = outer
    return bool(kinds) and kinds[-1] in KINDS


def plant(chart: Chart, state: str, kind: str, dice: random.Random) -> tuple[bool, str] | None:
    pattern, change = MISTAKES[kind]
    places, tries = chart.lines(state), 0
    dice.shuffle(places)
    texts = {
        file: chart.path(file).read_bytes().decode(errors="replace").split("\n") for file, _ in dict(places).items()
    }
    for file, number in places:
        lines = texts[file]
        line = lines[number - 1]
        match = re.search(pattern, line)
        if not match or line.lstrip().startswith("#") or (kind == "field" and match[2] not in FIELDS):
            continue
        if kind in ("field", "indent") and not is_structure(lines, number):
            continue
        changed = line[: match.start()] + change(match, dice) + line[match.end() :]
        if kind in MAY_BE_HARMLESS and chart.is_harmless(file, lines, number, changed):
            if (tries := tries + 1) == 3:
                break
            continue
        return chart.finds(file, replaced(lines, number, changed)), f"{file}:{number}: {line.strip()} => {changed}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("charts", type=Path, metavar="CHARTS")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=40, help="how many charts to draw")
    parser.add_argument("--missed", action="store_true", help="print the mistakes that lint misses")
    options = parser.parse_args()
    archives = sorted(options.charts.glob("*/chart.tgz"))
    planted, found = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for archive in random.Random(options.seed).sample(archives, min(options.count, len(archives))):
        with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive) as packed:
            packed.extractall(scratch, filter="data")
            chart = Chart(options.tool.resolve(), next(Path(scratch).iterdir()))
            for cell in [(state, kind) for state in TARGETS for kind in MISTAKES]:
                outcome = plant(chart, *cell, random.Random(f"{options.seed} {archive.parent.name} {cell}"))
                if outcome:
                    planted[cell] += 1
                    found[cell] += outcome[0]
                    if options.missed and not outcome[0]:
                        print("missed", *cell, archive.parent.name, outcome[1], flush=True)
    passed = True
    for state, target in TARGETS.items():
        ours, total = (sum(counts[state, kind] for kind in MISTAKES) for counts in (found, planted))
        kinds = ", ".join(f"{kind} {found[state, kind]}/{planted[state, kind]}" for kind in MISTAKES)
        print(f"planted in {state} lines: {ours} of {total} found, {100 * ours / max(total, 1):.1f}% ({kinds})")
        passed &= total > 0 and 100 * ours >= target * total
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
