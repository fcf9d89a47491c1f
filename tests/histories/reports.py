"""Reads what Charthouse says of objects."""

import json
import re
from contextlib import suppress

from kube_api import Json
from observation import Observation
from place import Place

KEPT_LINE = re.compile(r"^(?P<kind>\w+) (?:(?P<namespace>\S+)/)?(?P<name>\S+) kept: ", re.MULTILINE)


def keys_of(entries: list[Json], place: Place) -> list[str]:
    references = [entry.get("object", entry) for entry in entries]
    return [place.key(reference["kind"], reference) for reference in references]


def named_by_diff(diff: Json, place: Place) -> dict[str, str]:
    """The action for each object that is not a hook. New random values are a modification too."""
    entries = [entry | {"action": "modified"} for entry in diff["regenerated"]] + diff["changes"]
    return {place.key(entry["kind"], entry): entry["action"] for entry in entries if not entry["hook"]}


def reported_as_kept(seen: Observation) -> list[str]:
    """In events, in the outcome or in plain text."""
    kept = []

    def collect(fields: Json) -> Json:
        if fields.get("action") == "kept":
            kept.append(fields)
        return fields

    for text in (seen.result.stdout, *seen.result.stderr.splitlines()):
        if text.startswith("{") and '"kept"' in text:
            with suppress(ValueError):  # A kill can cut it short.
                json.loads(text, object_hook=collect)
    kept += [found.groupdict() for found in KEPT_LINE.finditer(seen.result.stderr)]
    return keys_of(kept, seen.after.place)
