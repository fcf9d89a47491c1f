"""Repeats random pieces of sound charts, in their text or in a loop, and reports the runs that crash or take too long.

A fuzzer's inputs are too small to show work that grows with their square. The charts of findings are kept in FOLDER.

Usage: stretch.py CHARTHOUSE SEED CASES FOLDER
"""

import os
import random
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

from seeds import EXAMPLES, PROBES, expressions

Files = dict[str, str]
BASE = {"Chart.yaml": "apiVersion: v2\nname: a\nversion: 1.0.0\n"}
TOKEN = re.compile(r"\{\{.*?\}\}|\w+|.", re.DOTALL)
PIECES = [re.compile(r".*\n|.+"), TOKEN, re.compile(r"\w+|.", re.DOTALL)]
LITERAL = re.compile(r'\((?:list|dict)[^()]*\)|`[^`]*`|"(?:[^"\\]|\\.)*"')
COMMANDS = [["template", "-o", "json"], ["lint"], ["diff", "local", "--new-set", "a=1"]]
STRETCHED_SIZE = 400_000
# Work in proportion to that size takes a tenth of this, and the lowered limit ends what a chart does on purpose.
MOST_SECONDS = 2
LIMITS = "work=3000000"


def example(name: str) -> Files:
    paths = filter(Path.is_file, sorted((EXAMPLES / name).rglob("*")))
    return {str(path.relative_to(EXAMPLES / name)): path.read_text() for path in paths}


def stretch(text: str, chance: random.Random) -> str:
    pieces = chance.choice(PIECES).findall(text)
    for start in sorted(chance.sample(range(len(pieces)), min(len(pieces), chance.randint(1, 3))), reverse=True):
        unit = "".join(pieces[start : start + chance.choice([1, 1, 2, 3, 5, 8])])[:500]
        count = chance.choice([300, STRETCHED_SIZE // len(unit), STRETCHED_SIZE // len(unit)])
        if (word := re.search(r"[A-Za-z]+", unit)) and chance.random() < 0.5:
            copies = "".join(f"{unit[: word.end()]}{number}{unit[word.end() :]}" for number in range(count // 2))
        else:
            copies = unit * count
        pieces[start] = copies + pieces[start]
    return "".join(pieces)


def repeated(template: str, chance: random.Random) -> str:
    """Runs a template without end, with large strings, lists and dicts that are built only once."""
    built: list[str] = []

    def enlarge(literal: re.Match[str]) -> str:
        if chance.random() < 0.4:
            return literal[0]
        if literal[0].startswith("(list"):
            built.append(chance.choice(["until 20000", "until 20000 | toStrings", "chunk 1 (until 20000)"]))
        elif literal[0].startswith("(dict"):
            built.append('repeat 20000 "a," | split ","')
        else:
            built.append(f"repeat {STRETCHED_SIZE // len(literal[0])} {literal[0]}")
        return f"$big{len(built)}"

    body = LITERAL.sub(enlarge, template)
    head = "".join(f"{{{{ $big{number} := {source} }}}}" for number, source in enumerate(built, 1))
    return head + "{{ range 1000000000 }}" + body + "{{ end }}"


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


tool, first, cases, folder = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4])
families: list[list[Files]] = [
    [{"templates/t.yaml": f"a: {line}"} for line in sorted(expressions("*"))],
    [probe.get("files", {}) | {"values.yaml": probe.get("values")} for probe in sorted(PROBES, key=str)],
    [example("hello"), example("hello-jinja")],
]
findings = 0
for seed in range(first, first + cases):
    chance, chart = random.Random(seed), folder / str(seed)
    files = {
        name: text for name, text in (BASE | chance.choice(chance.choices(families, [3, 2, 1])[0])).items() if text
    }
    names = [name for name, text in sorted(files.items()) if text != BASE["Chart.yaml"]] or ["Chart.yaml"]
    for name in chance.sample(names, min(len(names), chance.randint(1, 2))):
        loops = name == "templates/t.yaml" and chance.random() < 0.6
        files[name] = (repeated if loops else stretch)(files[name], chance)
    for name, text in files.items():
        # A probe may keep a file beside its chart.
        name = name.replace("../", "")
        (chart / name).parent.mkdir(parents=True, exist_ok=True)
        (chart / name).write_text(text, errors="replace")
    command = [tool, *chance.choice(COMMANDS), str(chart), "--limit", LIMITS, "--offline"]
    done = subprocess.run(command, capture_output=True, env={"KUBECONFIG": os.devnull}, preexec_fn=cap)
    if done.returncode in (0, 1):
        shutil.rmtree(chart)
    else:
        findings += 1
        print(f"status {done.returncode}:", *command, flush=True)
print(f"{cases} stretched charts, {findings} findings")
sys.exit(findings > 0)
