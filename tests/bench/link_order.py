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
from typing import NamedTuple

from template import ENVIRONMENT, find_charts, makes_keys

CHARTS_TRIED = 40
MOST_UNUSED_BYTES = 1000
SECTION = re.compile(r"\s*([0-9a-f]+) +[0-9a-f]+ +([0-9a-f]+) +\d+ +(\S+):\((\.text\S*)\)")
HEAD = """/* Written by `make link-order`. A name that no longer exists costs only speed. */
SECTIONS {
.text.render : {"""
TAIL = """}
} INSERT BEFORE .text;"""


class Section(NamedTuple):
    start: int
    size: int
    file: str
    name: str

    def pattern(self) -> str:
        """One that outlasts the hashes in a name, and that covers libc's variants for every processor."""
        if member := re.search(r"/(lib[cm])[-.\d]*\.a\((.*)\)", self.file):
            return "*{}*.a:{}(.text*)".format(member[1], re.sub(r"-(sse|avx|evex).*", "-*", member[2]))
        if self.name == ".text":
            return f"*{Path(self.file).name}(.text)" if self.file.endswith(".o") else ""
        name = re.sub(r"\.\d+$", "*", re.sub(r"17h[0-9a-f]{16}E.*", "17h*", self.name))
        return "*({})".format(re.sub(r"Cs[0-9A-Za-z]{8,12}_", "Cs*_", name))


def addresses(command: list[str]) -> set[int]:
    with tempfile.NamedTemporaryFile("r") as profile:
        flags = ["--tool=callgrind", "--dump-instr=yes", "--compress-pos=no", f"--callgrind-out-file={profile.name}"]
        subprocess.run(["valgrind", *flags, *command], env=ENVIRONMENT, capture_output=True)
        return {int(line.split()[0], 16) for line in profile if line.startswith("0x")}


def runs_of_each(sections: list[Section], tool: str, charts: Path) -> Counter[Section]:
    """For how many of some charts each section runs."""
    paths, starts = list(find_charts(charts).values()), [section.start for section in sections]
    runs: Counter[Section] = Counter()
    for path in paths[:: max(1, len(paths) // CHARTS_TRIED)]:
        command = [tool, "template", "r", str(path), "--kube-version", "1.34.0", "--set=global.note=a"]
        if not makes_keys(command):
            runs.update({sections[bisect.bisect(starts, address) - 1] for address in addresses(command)})
    return runs


def ordered(sections: list[Section], runs: Counter[Section]) -> list[str]:
    """What runs most often comes first.

    The pattern of a generic function can match thousands of copies, so those that run are named with their hashes.
    The pattern then comes last, for a build that has other hashes.
    """
    patterns = {section: section.pattern() for section in sections}
    unused: Counter[str] = Counter()
    for section, pattern in patterns.items():
        unused[pattern] += 0 if section in runs else section.size
    first = []
    for section in sorted(runs, key=lambda section: (-round(runs[section] / 4), section.name, section.file)):
        is_narrowed = "17h" in section.name and unused[patterns[section]] > MOST_UNUSED_BYTES
        first.append(f"*({section.name})" if is_narrowed else patterns[section])
    last = sorted({patterns[section] for section in runs}, key=lambda pattern: (unused[pattern], pattern))
    return list(filter(None, dict.fromkeys([*first, *last])))


def main(link_map: str, tool: str, charts: str) -> None:
    matches = filter(None, map(SECTION.fullmatch, Path(link_map).read_text().splitlines()))
    sections = sorted(Section(int(found[1], 16), int(found[2], 16), found[3], found[4]) for found in matches)
    print(HEAD, *ordered(sections, runs_of_each(sections, tool, Path(charts))), TAIL, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
