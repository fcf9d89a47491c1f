"""`diff upgrade` of real charts gives 0 for no change, and 2 for each that shows: `make test-cluster-corpus`."""

import json
import os
import re
from itertools import islice
from pathlib import Path
from random import Random

import pytest
from corpus_charts import CHOSEN_CHARTS, VALUES

CHANGES_PER_CHART = 20
SEED = os.environ.get("SEED") or "0"
MAP_OF_TEXTS = re.compile(r"(annotations|labels|nodeSelector)$", re.IGNORECASE)


def other_values(name, value):
    """What a user might give instead. Null removes a default."""
    match value:
        case bool():
            return [not value]
        case int() | float():
            return [value + 1, None]
        case str() if re.search(r"\d", value):  # It stays a version, a quantity or a duration.
            return [re.sub(r"\d+(?=\D*$)", lambda number: str(int(number[0]) + 1), value), None]
        case str() if value:
            return [f"{value}x", None]
        case [*others, _]:
            return [others]
        case _ if MAP_OF_TEXTS.search(name):
            return [{"changed": "yes"}]
        case "" | None:
            return ["changed"]
    return []


def changes_of(values):
    """Layers of values that each change one default."""
    for name, value in values.items():
        others = changes_of(value) if isinstance(value, dict) and value else other_values(name, value)
        yield from ({name: other} for other in others)


def seeded_render(charthouse, arguments):
    """The objects and hooks as an upgrade renders them, in any order, or None if the values break the chart."""
    pinned = ["--seed=1", "--now=2030-01-01T00:00:00Z"]
    result = charthouse("template", *arguments, *pinned, "--is-upgrade", "--dry-run=server", "--output=json")
    assert result.returncode in (0, 1), result.stderr
    if result.returncode:
        return None
    render = json.loads(result.stdout)
    documents = render["objects"] + render["hooks"]
    if any("%!" in (each.get("name") or "") for each in documents):  # A null went through printf: no URL can name it.
        return None
    return sorted(json.dumps(each["content"], sort_keys=True) for each in documents)


@pytest.mark.parametrize("name", CHOSEN_CHARTS)
def test_the_exit_status_says_whether_values_change_anything(name, charthouse, helm, request):
    release, chart = name.partition("--")[2], Path(os.environ["CHARTS"], name, "chart.tgz")
    arguments = [release, chart, "--offline", "--set", VALUES.get(name, "")]
    diff = ["diff", "upgrade", *arguments, "--detailed-exitcode"]
    charthouse.ok("install", *arguments)
    request.addfinalizer(lambda: charthouse.ok("uninstall", release))  # Its pods would slow the other charts.

    unchanged = charthouse(*diff)
    assert unchanged.returncode == 0, unchanged.stdout + unchanged.stderr  # Else a 2 below would show nothing.

    original = seeded_render(charthouse, arguments)
    assert original, "the chart does not render"
    assert seeded_render(charthouse, arguments) == original, "any change would seem to alter the render"
    defaults = json.loads(helm.ok("show", "values", chart, "--jsonpath={@}"))
    flags = [f"--set-json={json.dumps(change)}" for change in changes_of(defaults)]
    Random(f"{SEED} {name}").shuffle(flags)
    altering = (flag for flag in flags if seeded_render(charthouse, [*arguments, flag]) not in (None, original))
    results = {flag: charthouse(*diff, flag) for flag in islice(altering, CHANGES_PER_CHART)}

    assert len(results) == CHANGES_PER_CHART, f"too few of {len(flags)} changes alter the render"
    missed = [f"{flag}: exit {each.returncode} {each.stderr}" for flag, each in results.items() if each.returncode != 2]
    assert not missed, "\n".join(missed)
