"""The values report of `charthouse diff local`."""

import json

import pytest

SUBCHART = "{apiVersion: v2, name: db, version: 1.0.0}"


def chart(body, values="{}", kind="ConfigMap"):
    return {"values.yaml": values, "templates/a.yaml": f"kind: {kind}\nmetadata: {{name: a}}\ndata:\n  a: {body}\n"}


def parent(name, files):
    dependency = f"{{name: db, version: 1.0.0, alias: {name}, condition: {name}.enabled}}"
    metadata = f"{{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{dependency}]}}"
    return {"Chart.yaml": metadata, "charts/db/Chart.yaml": SUBCHART} | {f"charts/db/{it}": files[it] for it in files}


TYPE = chart("{{ .Values.service.type }}", "service: {type: LoadBalancer}")
DEEPER = "service: {spec: {type: LoadBalancer}}"
PORT = "service: {port: 80}"
MOVED = {"service.type": ["service.spec.type"]}
DROPPED = {
    "renamed": (chart("{{ .Values.level }}"), chart("{{ .Values.logLevel }}"), "level=a", {"level": ["logLevel"]}),
    "removed": (TYPE, chart("fixed"), "service.type=A", {"service.type": []}),
    "moved": (TYPE, chart("{{ .Values.service.spec.type }}", DEEPER), "service.type=A", MOVED),
    "moved, in a copy": (TYPE, chart("{{ (deepCopy .Values.service).spec.type }}", DEEPER), "service.type=A", MOVED),
    "moved, through text": (
        TYPE, chart("{{ (toYaml .Values.service | fromYaml).spec.type }}", DEEPER), "service.type=A", MOVED),
    "read in a copy before": (
        chart("{{ (deepCopy .Values).service.type }}"), chart("{{ .Values.service.spec.type }}", DEEPER),
        "service.type=A", MOVED),
    "declared, but no longer read": (TYPE, chart("a", TYPE["values.yaml"]), "service.type=A", {"service.type": []}),
    "a map of the user's keys": (
        chart("{{ toJson .Values.podLabels }}", "podLabels: {}"),
        chart("{{ toJson .Values.pod.labels }}", "pod: {labels: {}}"),
        "podLabels.a=b,podLabels.c=d", {"podLabels": ["pod.labels"]}),
    "a subchart under another name": (
        parent("db", TYPE), parent("main-db", TYPE), "db.enabled=true,db.service.type=A",
        {"db.enabled": ["main-db.enabled"], "db.service.type": ["main-db.service.type"]}),
    "never read": (TYPE, chart("fixed"), "service.tpye=A,other=1", {}),
    "still printed": (TYPE, chart("{{ toJson .Values.service }}", PORT), "service.type=A", {}),
    "still in a loop": (
        TYPE, chart("{{ .Values.service.port }}{{ range .Values.service }}{{ . }}{{ end }}", PORT),
        "service.type=A", {}),
    "still compared in a copy": (
        TYPE, chart('{{ eq (deepCopy .Values.service).type "B" }}', PORT), "service.type=A", {}),
    "still a condition in a copy": (
        TYPE, chart("{{ if (deepCopy .Values.service).type }}a{{ end }}", PORT), "service.type=A", {}),
    "switched off": (
        TYPE, chart("{{ if .Values.used }}{{ .Values.service.type }}{{ end }}", TYPE["values.yaml"]),
        "service.type=A", {}),
    "a global that a subchart reads now": (
        chart("{{ .Values.global.zone }}"), parent("db", chart("{{ .Values.global.zone }}")), "global.zone=a", {}),
}  # fmt: skip


@pytest.fixture
def report(diff_charts):
    def run(*arguments):
        result = diff_charts(*arguments, "-o", "json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["valuesReport"]

    return run


@pytest.mark.parametrize("case", DROPPED)
def test_a_key_is_reported_if_it_has_lost_its_effect(report, case):
    old, new, values, expected = DROPPED[case]
    assert {it["path"]: it["likelyPaths"] for it in report(old, new, "--set", values)["dropped"]} == expected


def test_the_report_comes_first_and_is_no_change(diff_charts):
    old, new = chart("{{ .Values.level }}", "level: info"), chart("{{ .Values.logLevel }}", "logLevel: info")
    result = diff_charts(old, new, "--set=level=info", "--detailed-exitcode")
    assert result.returncode == 0
    assert result.stdout.splitlines() == [
        "# Values that you set and the new chart no longer reads:",
        "#!  level (likely now logLevel)",
        "# No changes.",
    ]


def test_a_changed_default_is_reported_if_it_reaches_the_output(report):
    body = "{{ toJson (list .Values.tag .Values.mine (default .Values.spare .Values.mine) .Values.limits) }}"
    old = chart(body, "{tag: a, mine: a, spare: a, unread: a, noted: a, limits: {cpu: 1, disk: 1}}")
    new = chart(body, "{tag: b, mine: b, spare: b, unread: b, noted: b, limits: {cpu: 1, memory: 2}, fresh: b}")
    found = report(old, new | {"templates/NOTES.txt": "{{ .Values.noted }}"}, "--set=mine=c")["changedDefaults"]
    assert [(it["path"], it["old"], it["new"]) for it in found] == [
        ("limits.disk", 1, None),
        ("limits.memory", None, 2),
        ("tag", "a", "b"),
    ]


def test_values_of_one_side_are_not_defaults(report):
    old, new = chart("{{ .Values.tag }}", "tag: a"), chart("x{{ .Values.tag }}", "tag: a")
    for flag in "--old-set", "--new-set":
        assert report(old, new, flag, "tag=b") == {"dropped": [], "changedDefaults": []}


@pytest.mark.parametrize(("key", "kind"), [("phrase", "Secret"), ("password", "ConfigMap")])
def test_no_secret_is_in_the_report(diff_charts, report, key, kind):
    old = chart(f"{{{{ b64enc .Values.{key} }}}}{{{{ b64enc .Values.gone }}}}", f"{key}: hunter1", kind)
    new = chart(f"{{{{ b64enc .Values.{key} }}}}", f"{key}: hunter2", kind)
    found = report(old, new, "--set=gone=hunter3")
    assert [(it["path"], it["masked"]) for it in found["changedDefaults"]] == [(key, True)]
    assert [it["path"] for it in found["dropped"]] == ["gone"]
    assert "hunter" not in json.dumps(found) + diff_charts(old, new, "--set=gone=hunter3", "--show-secrets").stdout


def test_probes_share_the_work_of_one_render(report):
    body = "{{ range until 20000 }}{{ end }}{{ len (deepCopy .Values.map) }}"
    keys = ",".join(f"map.key{number}=a" for number in range(300))
    old, new = chart("{{ toJson .Values.map }}", "map: {}"), chart(body, "map: {own: a}")
    few, more = (len(report(old, new, "--set", keys, f"--limit=work={work}")["dropped"]) for work in (10**6, 10**8))
    assert few < more <= 100
