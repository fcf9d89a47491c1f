"""Decides whether our output is Helm's, allowing for what changes between Helm's own runs.

A line on which Helm's runs disagree (passwords, certificates, times) only has to keep its indentation, key and rough
length.
"""

import base64
import difflib
import os
import re
from dataclasses import dataclass

RERUNS = 12  # extra Helm runs before a difference counts: Go's map order changes from run to run


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str


def head(line: str) -> str:
    found = re.match(r"\s*(- )?([\w./-]+:(?= ))?", line)
    return found.group() if found else ""


def payload(line: str) -> str | None:
    """The text that a line's value holds in base64, if it does."""
    try:
        return base64.b64decode(line.split()[-1].strip("\"'"), validate=True).decode()
    except (ValueError, IndexError):
        return None


def resembles(line: str, wanted: list[str]) -> bool:
    """Whether Helm's runs disagree on a line, and this one has their key, rough length and content."""
    lengths = [len(w) for w in wanted]
    slack = max(4, max(lengths) // 10)
    if len(set(wanted)) < 2 or not min(lengths) - slack <= len(line) <= max(lengths) + slack:
        return False
    if not line.startswith(os.path.commonprefix([head(w) for w in wanted])):
        return False
    texts, ours = [t for w in wanted if (t := payload(w))], payload(line) or ""
    if len(texts) < len(wanted):
        steady = set.intersection(*(set(re.findall(r"\b[A-Za-z]{4,}\b", w)) for w in wanted))
        return len(steady) < 8 or all(word in line for word in steady)
    if texts[0].startswith("-----BEGIN"):
        return ours.partition("\n")[0] == texts[0].partition("\n")[0]
    return same_text(ours, texts)


def same_text(text: str, helm_texts: list[str]) -> bool:
    lines = text.split("\n")
    peers = [p for t in helm_texts if len(p := t.split("\n")) == len(lines)]
    return bool(peers) and all(
        line in wanted or resembles(line, wanted) for line, *wanted in zip(lines, *peers, strict=True)
    )


def same_failure(got: Run, helm: Run) -> bool:
    """A clean failure, which repeats the start of a message from the chart's `fail` or `required`."""
    message = re.search(r"execution error at \(.*?\):\s+(.{1,30})", helm.stderr.partition("\n\nUse --debug")[0])
    words = [word for word in message[1].split() if word.isprintable()] if message else []
    return helm.status != 0 and got.status == 1 and bool(got.stderr.strip()) and all(w in got.stderr for w in words)


def agrees(got: Run, helm_runs: list[Run]) -> bool:
    if got.status != 0:
        return any(same_failure(got, r) for r in helm_runs)
    return same_text(got.stdout, [r.stdout for r in helm_runs if r.status == 0])


def settled(got: Run, helm_runs: list[Run]) -> bool:
    """Whether Helm has repeated itself often enough for a difference to count."""
    first = helm_runs[0]
    if any((r.status, r.stdout) != (first.status, first.stdout) for r in helm_runs):
        return False
    could_be_order = got.status == first.status == 0 and got.stdout.count("\n") == first.stdout.count("\n")
    return len(helm_runs) > (RERUNS if could_be_order else 2)


def explain(got: Run, helm: Run) -> str:
    if got.status or helm.status:
        return f"helm: exit {helm.status} {helm.stderr[-600:]}\ntool: exit {got.status} {got.stderr[-600:]}"
    diff = difflib.unified_diff(helm.stdout.split("\n"), got.stdout.split("\n"), "helm", "tool", lineterm="", n=2)
    return "\n".join(line[:200] for line in list(diff)[:40])
