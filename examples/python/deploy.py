"""Fetches a chart, installs or upgrades it, and prints what changed and where it can be reached.

Usage: python deploy.py RELEASE REPOSITORY_URL CHART VERSION [KEY=VALUE...]
"""

import sys

import charthouse

if len(sys.argv) < 5:
    sys.exit(__doc__)
release, repository, name, version, *settings = sys.argv[1:]

try:
    with charthouse.Sources(in_memory=True) as sources:
        chart = sources.load(name, repo=repository, version=version)
    with charthouse.Cluster.connect() as cluster:
        outcome = cluster.upgrade(chart, release, set=settings, install=True, skip_unchanged=True, wait=True)
        endpoints = cluster.endpoints(release)
except charthouse.Error as error:
    sys.exit(f"{error.code}: {error}")

print(outcome.diff or "", end="")
print(f"{release} runs {name} {chart.metadata.version} ({outcome.reason})")
for endpoint in endpoints:
    print(f"{endpoint.object.kind} {endpoint.object.name}: {endpoint.url or f'{endpoint.host}:{endpoint.port}'}")
