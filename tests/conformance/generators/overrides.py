"""Random overrides for real charts: nulls, wrong types, empty and long strings, and lists."""

import functools
import json
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cases import Case

from .chance import Chance

VALUES: list[Any] = [
    None,
    None,
    "",
    "",
    True,
    True,
    False,
    0,
    3,
    1.5,
    12345678,
    "text",
    "two words",
    "1.10",
    "long-" * 60,
]
VALUES += [[], ["a"], [{"name": "a"}], [None], {}, {"a": "b"}, {"a": None}, "a\nb", "{{ .Release.Name }}"]


@functools.cache
def key_paths(archive: Path) -> list[list[str]]:
    """The keys of a chart's values.yaml, as far as indentation shows them."""
    with tarfile.open(archive) as tar:
        found = next((entry for entry in tar if re.fullmatch(r"[^/]+/values\.yaml", entry.name)), None)
        text = file.read().decode(errors="replace") if found and (file := tar.extractfile(found)) else ""
    paths: list[list[str]] = [["global"]]
    parents: list[tuple[int, str]] = []
    for indent, key in re.findall(r"^( *)([\w.-]+):", text, re.MULTILINE):
        parents = [parent for parent in parents if parent[0] < len(indent)] + [(len(indent), key)]
        paths.append([name for _, name in parents])
    return paths


def overrides(chance: Chance, archive: Path) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for *parents, key in chance.choices(key_paths(archive), k=chance.randint(1, 5)):
        table = values
        for parent in parents:
            if not isinstance(table.get(parent), dict):
                table[parent] = {}
            table = table[parent]
        table[key] = json.loads(json.dumps(chance.choice(VALUES)))
    return values


def cases(corpus: Path, seeds: range) -> Iterator[Case]:
    archives = sorted(corpus.glob("*/chart.tgz"))
    for seed in seeds:
        chance = Chance(seed)
        archive = chance.choice(archives)
        text = json.dumps(overrides(chance, archive))
        args, files = ["--kube-version", "1.34.0", "-f", "values.yaml"], {"../values.yaml": text.encode()}
        yield Case(f"overrides/{seed} {archive.parent.name} {text}", args, files, archive)
