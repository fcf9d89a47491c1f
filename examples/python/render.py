"""Renders a chart and lists its objects. Usage: python render.py CHART"""

import sys

import charthouse

try:
    chart = charthouse.Chart.load(sys.argv[1])
    rendered = chart.render(name="web", namespace="demo", values={"replicaCount": 3}, kube_version="1.34.0")
except charthouse.Error as error:
    sys.exit(f"{error.code}: {error}")

print(rendered.manifest, end="")
for item in rendered.objects:
    print(f"{item.kind} {item.name} comes from {item.source}", file=sys.stderr)
