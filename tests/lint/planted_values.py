"""Plants slips in small values files for the charts of a folder, and counts those that lint leads to.

Each slip is in a key that the chart's own values.yaml declares. The choice of keys is seeded by the chart's name.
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
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# Its kind, the path of its map, the lines of that map from its own key on, and the slip's line among them, from 0.
Slip = tuple[str, list[str], list[str], int]
# A key under a map that the chart passes on whole is not reported, and about a tenth of the keys are such.
LEAST_SHARE = 0.8
PLAIN_KEY = re.compile(r"[A-Za-z][\w-]{2,}")


def run(tool: Path, *args: object) -> Json:
    command = [str(arg) for arg in (tool, *args, "--offline", "--kube-version", "1.34.0", "-o", "json")]
    result: Json = json.loads(subprocess.run(command, capture_output=True).stdout)
    return result


def defaults_of(tool: Path, archive: Path, scratch: Path) -> Json:
    """As the command reads them: a chart of one template prints them."""
    with tarfile.open(archive) as files:
        members = [files.extractfile(it) for it in files if re.fullmatch(r"[^/]+/values\.yaml", it.name)]
        text = members[0].read() if members and members[0] else b""
    (scratch / "templates").mkdir(exist_ok=True)
    (scratch / "Chart.yaml").write_text("apiVersion: v2\nname: reader\nversion: 1.0.0")
    (scratch / "values.yaml").write_bytes(text)
    (scratch / "templates/all.yaml").write_text("{kind: Values, all: {{ toJson .Values }} }")
    defaults: Json = run(tool, "template", "reader", scratch)["objects"][0]["content"]["all"]
    return defaults


def maps(table: Json, path: list[str]) -> Iterator[tuple[list[str], Json, Json]]:
    """Each with its path, the map around it, and those of its entries that are plain keys with scalars."""
    for key, inner in table.items():
        if isinstance(inner, dict) and PLAIN_KEY.fullmatch(key):
            plain = {name: it for name, it in inner.items() if isinstance(it, int | str) and PLAIN_KEY.fullmatch(name)}
            if len(plain) > 1:
                yield [*path, key], table, plain
            yield from maps(inner, [*path, key])


def slips(defaults: Json, chance: random.Random) -> Iterator[Slip]:
    candidates = list(maps(defaults, []))
    for path, around, entries in chance.sample(candidates, min(2, len(candidates))):
        name, (first, second) = path[-1], chance.sample(sorted(entries), 2)
        kept, moved = (f"{key}: {json.dumps(entries[key])}" for key in (first, second))
        # A key that the map around has too is no slip that anything could show.
        if second not in around:
            yield "indented too little", path, [f"{name}:", f"  {kept}", moved], 2
        if len(second) > 5:
            yield "misspelt", path, [f"{name}:", f"  {moved[:2]}{moved[3:]}"], 1
        yield chance.choice(
            [
                ("no map", path, [f"{name}:", moved], 0),
                ("no map", path, [f"{name}:", f"  # {moved}"], 0),
                ("no map", path, [f"{name}:", f"  {second}:3"], 1),
                ("no map", path, [f"{name}: true"], 0),
            ]
        )


def outcome(tool: Path, chart: Path, slip: Slip, before: list[Json], file: Path) -> bool | None:
    """Whether lint leads to the slip. None where the chart takes it without an error."""
    kind, path, lines, index = slip
    opening = ["  " * depth + f"{key}:" for depth, key in enumerate(path[:-1])]
    file.write_text("\n".join(opening + ["  " * len(opening) + line for line in lines]) + "\n")
    new = [it for it in run(tool, "lint", chart, "-f", file)["diagnostics"] if it not in before]
    there = [it for it in new if (it["file"], it["line"]) == (str(file), len(opening) + index + 1)]
    errors = [it for it in new if it["severity"] == "error"]
    if kind == "no map":
        return len(errors) == 1 and errors[0] in there if errors else None
    if kind == "indented too little":
        return any(f"`{'.'.join(path)}`" in it["message"] or it in errors for it in there)
    return bool(there)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("charts", type=Path, metavar="CHARTS")
    parser.add_argument("--every", type=int, default=1, help="take only every so many charts")
    parser.add_argument("--missed", action="store_true", help="print the slips that lint misses")
    options = parser.parse_args()
    planted, found = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for chart in sorted(options.charts.glob("*/chart.tgz"))[:: options.every]:
            before = run(options.tool, "lint", chart)["diagnostics"]
            for slip in slips(defaults_of(options.tool, chart, Path(folder)), random.Random(chart.parent.name)):
                is_found = outcome(options.tool, chart, slip, before, Path(folder, "mine.yaml"))
                planted[slip[0]] += is_found is not None
                found[slip[0]] += bool(is_found)
                if options.missed and is_found is False:
                    print("missed", chart.parent.name, slip[0], ".".join(slip[1]), slip[2], flush=True)
    for kind in sorted(planted):
        print(f"{kind}: {found[kind]} of {planted[kind]}")
    return 0 if planted and all(found[kind] >= LEAST_SHARE * planted[kind] for kind in planted) else 1


if __name__ == "__main__":
    sys.exit(main())
