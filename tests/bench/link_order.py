"""Prints the linker script that puts the code of a render side by side, where it takes few page faults.

Usage: link_order.py MAP CHARTHOUSE CHARTS

MAP is the map that lld wrote of CHARTHOUSE. Valgrind tells which code runs.
"""

import bisect
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from template import ENVIRONMENT, find_charts, makes_keys

CHARTS_TRIED = 40
SECTION = re.compile(r"\s*([0-9a-f]+) +[0-9a-f]+ +([0-9a-f]+) +\d+ +(\S+):\((\.text\S*)\)")
HEAD = """/* Written by `make link-order`. A name that no longer exists costs only speed. */
SECTIONS {
.text.render : {"""
TAIL = """}
} INSERT BEFORE .text;"""


def pattern(file: str, section: str) -> str:
    """One that outlasts the hashes in a name, and that covers libc's variants for every processor."""
    if member := re.search(r"libc\.a\((.*)\)", file):
        return "*libc.a:{}(.text*)".format(re.sub(r"-(sse|avx|evex).*", "-*", member[1]))
    name = re.sub(r"Cs[0-9A-Za-z]{8,12}_", "Cs*_", re.sub(r"17h[0-9a-f]{16}E.*|\.\d+$", "17h*", section))
    return f"*({name})" if name != ".text" else ""


def addresses(command: list[str]) -> set[int]:
    with tempfile.NamedTemporaryFile("r") as profile:
        flags = ["--tool=callgrind", "--dump-instr=yes", "--compress-pos=no", f"--callgrind-out-file={profile.name}"]
        subprocess.run(["valgrind", *flags, *command], env=ENVIRONMENT, capture_output=True)
        return {int(line.split()[0], 16) for line in profile if line.startswith("0x")}


link_map, tool, charts = sys.argv[1:]
matches = filter(None, map(SECTION.fullmatch, Path(link_map).read_text().splitlines()))
sections = sorted((int(found[1], 16), int(found[2], 16), pattern(found[3], found[4])) for found in matches)
starts = [start for start, _, _ in sections]
sizes: Counter[str] = Counter()
for _, size, name in sections:
    sizes[name] += size

paths = list(find_charts(Path(charts)).values())
used: Counter[str] = Counter()
for path in paths[:: max(1, len(paths) // CHARTS_TRIED)]:
    command = [tool, "template", "r", str(path), "--kube-version", "1.34.0", "--set=global.note=a"]
    if not makes_keys(command):
        for index in {bisect.bisect(starts, address) - 1 for address in addresses(command)}:
            used[sections[index][2]] += sections[index][1]

# First the patterns of which most runs use the most.
names = sorted(filter(None, used), key=lambda name: (-round(used[name] / max(sizes[name], 1) / 4), name))
print(HEAD, *names, TAIL, sep="\n")
