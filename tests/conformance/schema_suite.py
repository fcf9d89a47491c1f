"""Compares the verdicts of Helm 4 and Charthouse on the JSON Schema Test Suite, with its optional cases.

SUITE is a checkout of json-schema-org/JSON-Schema-Test-Suite. Values must be a map, so each group of cases becomes a
chart whose one value is the list of their data, and whose schema embeds the group's. Helm 4 follows no reference to
another document, so both tools must refuse the schemas that have one.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cases import CHART_YAML

DRAFTS = {
    "draft4": "http://json-schema.org/draft-04/schema#",
    "draft6": "http://json-schema.org/draft-06/schema#",
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft2019-09": "https://json-schema.org/draft/2019-09/schema",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}

# The indices of the cases that a tool refuses, or None if it refuses the schema.
Refused = set[int] | None


@dataclass
class Group:
    name: str
    draft: str
    schema: Any
    tests: list[dict[str, Any]]

    def charts_schema(self) -> dict[str, Any]:
        """With an identifier, the embedded schema stays the base of its own references."""
        embedded = self.schema
        if isinstance(embedded, dict):
            embedded = {"id" if self.draft == "draft4" else "$id": "https://suite.example/group.json"} | embedded
            # These drafts ignore an identifier beside `$ref`.
            if "$ref" in embedded and self.draft in ("draft4", "draft6", "draft7"):
                embedded["allOf"] = [{"$ref": embedded.pop("$ref")}]
        return {"$schema": DRAFTS[self.draft], "properties": {"cases": {"items": embedded}}}


def read_groups(suite: Path, draft: str) -> Iterator[Group]:
    for file in sorted((suite / "tests" / draft).rglob("*.json")):
        # A fraction is kept as marked text, so that `as_json` writes it with all its digits.
        for group in json.loads(file.read_bytes(), parse_float=lambda digits: f"<number {digits}>"):
            name = f"{file.relative_to(suite / 'tests')}: {group['description']}"
            yield Group(name, draft, group["schema"], group["tests"])


def as_json(data: Any) -> bytes:
    """Helm reads values as YAML, which has no surrogate pairs, and takes some characters only when they are escaped."""
    text = re.sub(r'"<number ([^>]*)>"', r"\1", json.dumps(data, ensure_ascii=False))
    return re.sub("[\x7f-\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text).encode()


def refused_by(command: list[str], chart: str) -> Refused:
    env = {"HOME": chart, "KUBECONFIG": os.devnull}
    run = subprocess.run([*command, chart], env=env, capture_output=True, timeout=120)
    if run.returncode not in (0, 1):
        sys.exit(f"{command[0]} ended with status {run.returncode}: {run.stderr!r}")
    # Each tool starts a line with the path of each value that it refuses.
    indices = re.findall(rb"^(?:- at '/cases/|error\[schema_violation\]: cases\.)(\d+)", run.stderr, re.MULTILINE)
    return set(map(int, indices)) if indices or run.returncode == 0 else None


def verdicts(group: Group, commands: list[list[str]]) -> list[Refused]:
    with tempfile.TemporaryDirectory() as chart:
        Path(chart, "Chart.yaml").write_bytes(CHART_YAML)
        Path(chart, "values.yaml").write_bytes(as_json({"cases": [test["data"] for test in group.tests]}))
        Path(chart, "values.schema.json").write_bytes(as_json(group.charts_schema()))
        return [refused_by(command, chart) for command in commands]


def verdicts_by_case(group: Group, commands: list[list[str]]) -> list[tuple[str, str]]:
    """Ours and Helm's. A long list of violations is cut short, and Helm may give one the path of another. So where the
    two differ, a case is run again alone."""
    by_us, by_helm = verdicts(group, commands)
    pairs = [(word(by_us, index), word(by_helm, index)) for index in range(len(group.tests))]
    for index, (ours, helms) in enumerate(pairs):
        if ours != helms:
            by_us, by_helm = verdicts(replace(group, tests=[group.tests[index]]), commands)
            pairs[index] = (word(by_us, 0), word(by_helm, 0))
    return pairs


def word(refused: Refused, index: int) -> str:
    return "unjudged" if refused is None else "invalid" if index in refused else "valid"


def compare(groups: list[Group], commands: list[list[str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda group: verdicts_by_case(group, commands), groups)
        for group, pairs in zip(groups, results, strict=True):
            for test, (ours, helms) in zip(group.tests, pairs, strict=True):
                counts["cases"] += 1
                counts["as Helm"] += ours == helms
                counts["as the suite"] += ours == ("valid" if test["valid"] else "invalid")
                counts["unjudged by Helm"] += helms == "unjudged"
                if ours != helms:
                    counts["differences"] += 1
                    print(f"{group.name}: {test['description']}: {ours}, but to Helm {helms}")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, metavar="SUITE")
    parser.add_argument("--tool", required=True)
    parser.add_argument("--helm", required=True)
    options = parser.parse_args()
    groups = [group for draft in DRAFTS for group in read_groups(options.suite, draft)]
    if not groups:
        parser.error(f"{options.suite} has no cases")
    counts = compare(groups, [[options.tool, "template", "--offline", "r"], [options.helm, "template", "r"]])
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    # Two tools that refuse every chart would agree too.
    return int(counts["differences"] > 0 or counts["unjudged by Helm"] > counts["cases"] // 10)


if __name__ == "__main__":
    sys.exit(main())
