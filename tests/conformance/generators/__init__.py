"""Seeded random cases. Case N of a kind is always the same, so its name is enough to run it again."""

from collections.abc import Iterator
from pathlib import Path

from cases import Case, expression_case, probe_case

from . import documents, overrides, templates, trees

KINDS = ("templates", "yaml", "trees", "overrides")


def generated_cases(kind: str, seeds: range, corpus: Path | None) -> Iterator[Case]:
    if kind == "overrides":
        if not corpus:
            raise SystemExit("random overrides need --charts")
        yield from overrides.cases(corpus, seeds)
    elif kind == "trees":
        yield from (probe_case(trees.probe(seed)) for seed in seeds)
    else:
        expression = templates.expression if kind == "templates" else documents.expression
        yield from (expression_case(f"{kind}/{seed}", expression(seed)) for seed in seeds)
