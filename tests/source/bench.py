"""Times Helm and Charthouse on a 25 MB index on loopback, and prints the ratios.

Usage: bench.py MEASURE CHARTHOUSE
"""

import re
import shutil
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from servers import WebServer
from users import tool, write_chart

INDEX_SIZE = 25_000_000
VERSIONS = 150
ABOUT = {
    "appVersion": "7.4.1",
    "description": "A server that keeps records, answers queries about them, and copies them to its replicas. " * 2,
    "home": "https://example.com/products/server",
    "icon": "https://example.com/assets/server/img/server-stack-220x234.png",
    "keywords": ["database", "cluster", "replication", "storage"],
    "maintainers": [{"name": "The platform team", "url": "https://example.com/charts"}],
    "sources": ["https://example.com/charts/tree/main/server"],
    "annotations": {
        "licenses": "Apache-2.0",
        "images": "".join(
            f"- name: {name}\n  image: example.com/team/{name}:7.4.1-r2\n" for name in ("db", "sh", "log")
        ),
    },
}


def publish(helm):
    """Repeats the entry that Helm writes for one archive, and returns the folder and the name of its middle chart."""
    helm.ok("package", write_chart(helm.folder, "server", **ABOUT), "--destination=site")
    helm.ok("repo", "index", "site")
    index = helm.folder / "site/index.yaml"
    head, entry, tail = re.fullmatch(r"(.*)  server:\n(.*)(generated.*)", index.read_text(), re.DOTALL).groups()
    versions = "".join(entry.replace("version: 1.0.0", f"version: 1.{minor}.0") for minor in range(VERSIONS)[::-1])
    names = [f"chart-{number:03}" for number in range(INDEX_SIZE // len(versions) + 1)]
    charts = (f"  {name}:\n" + versions.replace("name: server", f"name: {name}") for name in names)
    index.write_text(head + "".join(charts) + tail)
    return index.parent, names[len(names) // 2]


def measure(measurer, user, runs, *args):
    """The median milliseconds and mebibytes."""
    rows = [line.split() for line in replace(user, program=measurer).ok(runs, user.program, *args).splitlines()]
    assert all(status == "0" for status, *_ in rows), user(*args).stderr
    return [statistics.median(int(row[column]) for row in rows) / unit for column, unit in ((1, 1000), (2, 1024))]


def main(measurer, binary, scratch):
    helm, ours = tool(shutil.which("helm"), scratch / "helm"), tool(binary, scratch / "ours")
    folder, chart = publish(helm)
    print(f"an index of {(folder / 'index.yaml').stat().st_size / 1e6:.1f} MB")
    with WebServer(folder) as site:
        for user in (helm, ours):
            user.ok("repo", "add", "big", site.url)
        for name, command in {
            "pull, index fetched": ("pull", chart, "--repo", site.url, "--version=~1.70"),
            "pull, index cached": ("pull", f"big/{chart}", "--version=~1.70"),
            "repo update": ("repo", "update"),
            "search repo": ("search", "repo", chart),
        }.items():
            (slow, large), (fast, small) = measure(measurer, helm, 3, *command), measure(measurer, ours, 9, *command)
            print(
                f"  {name:19} helm {slow:7.1f} ms {large:4.0f} MiB   ours {fast:6.1f} ms {small:5.1f} MiB"
                f"   {slow / fast:5.1f}x faster, {small / large:.2f} of the memory"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(*(Path(path).resolve() for path in sys.argv[1:]), Path(scratch))
