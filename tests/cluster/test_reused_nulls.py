"""A null over reused values removes its key at once, and for every later upgrade by either tool."""

import json

import pytest
from releases import write_chart

SEEN = (
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Chart.Name }} }\ndata: {seen: {{ toJson .Values | quote }} }"
)
FILES = {
    "Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 1.0.0}]}",
    "values.yaml": "{flags: {zone: south, kept: a}}",
    "templates/seen.yaml": SEEN,
    "charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
    "charts/db/values.yaml": "size: small",
    "charts/db/templates/seen.yaml": SEEN,
}
KEYS = ["top", "flags.debug", "flags.zone", "db.size", "db.extra", "global.region"]


@pytest.mark.parametrize("reuse", ["--reuse-values", "--reset-then-reuse-values"])
@pytest.mark.parametrize("form", ["set", "file"])
def test_a_null_removes_a_reused_key(charthouse, helm, kubectl, tmp_path, reuse, form):
    def seen():
        return [json.loads(kubectl.json("get", "configmap", name)["data"]["seen"]) for name in ("app", "db")]

    chart, nulls = write_chart(tmp_path, FILES), tmp_path / "nulls.yaml"
    nulls.write_text("{top: ~, flags: {debug: ~, zone: ~}, db: {size: ~, extra: ~}, global: {region: ~}}")
    charthouse.ok("install", "web", chart, "--set=flags.mine=b", *(f"--set={key}=earlier" for key in KEYS))
    # This makes the values the stored chart's defaults too.
    charthouse.ok("upgrade", "web", chart, "--reuse-values")
    flags = [f"--set={key}=null" for key in KEYS] if form == "set" else ["-f", nulls]
    charthouse.ok("upgrade", "web", chart, reuse, *flags)
    expected = [{"flags": {"kept": "a", "mine": "b"}, "db": {"global": {}}, "global": {}}, {"global": {}}]
    assert seen() == expected
    assert helm.json("get", "values", "web", "--all") == charthouse.json("get", "values", "web", "--all")
    for later in [], ["--reuse-values"], ["--reset-then-reuse-values"]:
        results = []
        for tool in helm, charthouse:
            tool.ok("rollback", "web", "3", "--history-max=0")
            tool.ok("upgrade", "web", chart, *later, "--history-max=0")
            results.append(seen())
        assert results[0] == results[1]
        assert not {"earlier", "south", "small"} & set(json.dumps(results).split('"'))
