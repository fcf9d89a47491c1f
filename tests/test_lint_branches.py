"""`lint --all-branches`, and plain lint in lines that do not run. Helm replays the values that lint gives."""

import json

import pytest

POD, HELPERS = "templates/pod.yaml", "templates/_helpers.tpl"
SOUND = {
    "values.yaml": """\
mode: plain
replicas: 1
podLabels: {}
tolerations: []
sidecar:
  enabled: false
  image: busybox
  mounts: []
  resources: {}
  # probe:
  #   tcpSocket:
  #     port: 80
auth:
  enabled: false
  token: ""
hosts:
  - name: one.example.com
    key: from-the-defaults
""",
    HELPERS: """\
{{- define "app.name" }}{{ .Release.Name }}-{{ .Values.mode }}{{ end }}
{{- define "app.isLarge" }}{{ if and (eq .Values.mode "cluster") (gt (int .Values.replicas) 2) }}true{{ end }}{{ end }}
""",
    POD: """\
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "app.name" . }}
  labels:
    app: web
    {{- with .Values.podLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- if include "app.isLarge" . }}
  hostNetwork: true
  {{- end }}
  {{- with .Values.tolerations }}
  tolerations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  containers:
    - name: web
      image: nginx
      env:
        {{- range .Values.hosts }}
        - {name: HOST, value: {{ .name }} }
        {{- if .port }}
        - name: PORT
          value: {{ .port | quote }}
        {{- end }}
        {{- end }}
        {{- if .Values.auth.enabled }}
        - name: TOKEN
          value: {{ required "a token, please" .Values.auth.token | quote }}
        {{- end }}
    {{- if .Values.sidecar.enabled }}
    - name: sidecar
      image: {{ .Values.sidecar.image }}
      workingDir: /{{ .Release.Namespace }}
      {{- with .Values.sidecar.resources }}
      resources:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.sidecar.probe }}
      livenessProbe: {{- toYaml . | nindent 8 }}
      {{- end }}
      volumeMounts:
        {{- range .Values.sidecar.mounts }}
        - name: {{ include "app.name" $ }}
          mountPath: {{ .path }}
          subPath: {{ $.Values.mode }}
        {{- end }}
    {{- end }}
  volumes:
    - {name: {{ include "app.name" . }}, emptyDir: {} }
""",
    "templates/policy.yaml": """\
{{- if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
{{- else if semverCompare "<1.21-0" .Capabilities.KubeVersion.Version }}
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: web}
{{- end }}
""",
}
SIDECAR = "sidecar:\n  enabled: true\n"


def edit(old, new, file=POD):
    assert SOUND[file].count(old) == 1
    return {file: SOUND[file].replace(old, new)}


def line_of(text):
    return SOUND[POD].partition(text)[0].count("\n") + 1


@pytest.fixture
def lint(charthouse, make_chart):
    def lint(files=None, *args, base=SOUND):
        done = charthouse("lint", make_chart(base | (files or {})), "-o", "json", *args)
        result = json.loads(done.stdout)
        assert done.returncode == (not result["passed"])
        result["diagnostics"] = [found for found in result["diagnostics"] if found["severity"] != "info"]
        return result

    return lint


def test_a_sound_chart_is_reached_whole_and_has_no_finding(lint):
    assert lint()["diagnostics"] == [] and "coverage" not in lint()
    result = lint({}, "--all-branches", "--strict")
    assert result["diagnostics"] == []
    assert [share["total"] - share["reached"] for share in map(result["coverage"].get, ["lines", "branches"])] == [0, 0]


MISTAKES = {
    "a field": ("workingDir", "workinDir", "unknown_field", SIDECAR),
    "a field behind a helper": ("hostNetwork", "hostNetwrk", "unknown_field", "mode: cluster\nreplicas: 3\n"),
    "a field behind `required`": (
        "- name: TOKEN", "- nme: TOKEN", "unknown_field", "auth:\n  enabled: true\n  token: example\n"),
    "a block beside its key": (
        "toYaml . | nindent 4 }}\n    {{- end", "toYaml . | nindent 2 }}\n    {{- end", "unknown_field",
        "podLabels:\n  example: example\n"),
    "a list left of its key": (
        "toYaml . | nindent 4 }}\n  {{- end", "toYaml . | nindent 0 }}\n  {{- end", "invalid_manifest",
        "tolerations:\n- example\n"),
    "a lost toYaml": (
        "toYaml . | nindent 8 }}\n      {{- end }}\n      {{- with",
        ". | nindent 8 }}\n      {{- end }}\n      {{- with",
        "template_execution", SIDECAR + "  resources:\n    example: example\n"),
    "a lost $": ("$.Values.mode", ".Values.mode", "template_execution", SIDECAR + "  mounts:\n  - path: /example\n"),
    "a helper": ('"app.name" $', '"app.nam" $', "template_execution", SIDECAR + "  mounts:\n  - example\n"),
    "a map that is not there": (".Values.sidecar.image", ".Values.side.image", "template_execution", SIDECAR),
}  # fmt: skip


@pytest.mark.parametrize(("old", "new", "code", "values"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_comes_with_the_smallest_values(lint, helm, tmp_path, old, new, code, values):
    files = edit(old, new)
    assert lint(files)["passed"]
    [found] = lint(files, "--all-branches")["diagnostics"]
    assert (found["code"], found["file"], found["reproduce"]) == (code, f"app/{POD}", {"values": values})
    assert found["line"] == line_of(old)
    (tmp_path / "my.yaml").write_text(values)
    assert code in [again["code"] for again in lint(files, "-f", tmp_path / "my.yaml")["diagnostics"]]
    by_helm = helm("template", tmp_path / "app", "-f", tmp_path / "my.yaml")
    assert bool(by_helm.returncode) == (code != "unknown_field"), by_helm.stderr


def test_capabilities_are_part_of_the_reproduction(lint):
    files = edit("apiVersion: policy/v1\n", "apiVersion: policy/v2\n", "templates/policy.yaml")
    [found] = lint(files, "--all-branches")["diagnostics"]
    assert found["reproduce"] == {"values": "", "apiVersions": ["policy/v1/PodDisruptionBudget"]}
    upgrade = {"templates/upgrade.yaml": "{{ if .Release.IsUpgrade }}a: b: c{{ end }}"}
    assert lint(upgrade, "--all-branches")["diagnostics"][0]["reproduce"] == {"values": "", "isUpgrade": True}


def test_an_old_api_for_an_old_cluster_is_no_finding(lint):
    version = "(.Values.kubeVersion | default .Capabilities.KubeVersion.Version)"
    result = lint(edit(".Capabilities.KubeVersion.Version", version, "templates/policy.yaml"), "--all-branches")
    assert (
        result["diagnostics"] == [] and result["coverage"]["lines"]["reached"] == result["coverage"]["lines"]["total"]
    )


def test_false_may_stand_for_no_value(lint):
    files = edit("resources: {}", "resources: false", "values.yaml")
    assert lint(files, "--all-branches")["diagnostics"] == []


def test_what_the_chart_refuses_is_no_finding(lint):
    files = edit("workingDir", "workinDir")
    for guard in [
        {"templates/NOTES.txt": '{{ if .Values.sidecar.enabled }}{{ fail "not yet" }}{{ end }}'},
        {"values.schema.json": '{"properties": {"sidecar": {"properties": {"enabled": {"const": false}}}}}'},
    ]:
        assert lint(files | guard, "--all-branches")["diagnostics"] == []


def test_the_values_meet_what_other_templates_demand(lint):
    guard = '{{ if and .Values.sidecar.enabled (not .Values.owner) }}{{ fail "whose is it?" }}{{ end }}'
    [found] = lint(edit("workingDir", "workinDir") | {"templates/NOTES.txt": guard}, "--all-branches")["diagnostics"]
    assert found["reproduce"]["values"] == "owner: example\n" + SIDECAR


def test_the_schema_and_ci_supply_what_nothing_else_tells(lint):
    files = {
        "templates/a.yaml": '{{ if eq (.Values.level | default "" | sha1sum | trunc 4) "9235" }}a: b: c{{ end }}',
        "ci/high-values.yaml": "level: high\nreplicas: 2\n",
    }
    assert lint(files, "--all-branches")["diagnostics"][0]["reproduce"]["values"] == "level: high\n"
    files = {
        "templates/a.yaml": "{{ if .Values.zone }}a: b: c{{ end }}",
        "values.schema.json": '{"properties": {"zone": {"enum": ["north"]}}}',
    }
    assert lint(files, "--all-branches")["diagnostics"][0]["reproduce"]["values"] == "zone: north\n"


def test_the_users_values_are_never_printed(charthouse, make_chart, tmp_path):
    secret = "s3cr3t-of-mine"
    (tmp_path / "my.yaml").write_text(f"auth: {{token: {secret}}}\nhosts: [{{name: a.example.com, key: {secret}}}]\n")
    probing = """{{ if eq (.Values.other | default "") .Values.auth.token }}a: b: c{{ end }}
{{ if index .Values.podLabels .Values.auth.token }}a: b: c{{ end }}"""
    chart = make_chart(SOUND | edit("- name: PORT", "- nme: PORT") | {"templates/a.yaml": probing})
    for form in ["text", "json", "sarif"]:
        done = charthouse("lint", chart, "--all-branches", "--branch-values", "-f", tmp_path / "my.yaml", "-o", form)
        assert "nme" in done.stdout and secret not in done.stdout + done.stderr


def test_the_text_has_the_values_and_what_was_not_reached(charthouse, make_chart):
    never = {"templates/a.yaml": '{{ if lookup "v1" "Secret" "" "a" }}\n# one\n# two\n{{ end }}'}
    lines = charthouse("lint", make_chart(SOUND | never | edit("workingDir", "workinDir")), "--all-branches").stdout
    assert f"\nreproduce it with these values:\n{SIDECAR}\n" in lines
    assert "\nnot reached:\n  app/templates/a.yaml: lines 2-3; branches 1 (if)\nreached " in lines


def test_each_branch_has_values_on_request(lint):
    files = lint({}, "--all-branches", "--branch-values")["coverage"]["files"]
    [branches] = [file["branches"] for file in files if file["file"] == f"app/{POD}"]
    taken = {it["line"]: it.get("reachedWith", {}).get("values") for it in branches if it["written"]}
    assert taken[line_of("range .Values.hosts")] is None
    assert taken[line_of("if .Values.sidecar.enabled")] == SIDECAR
    assert taken[line_of("sidecar.probe")] == SIDECAR + "  probe:\n    tcpSocket:\n      port: 80\n"
    assert taken[line_of("if .Values.auth.enabled")] == "auth:\n  enabled: true\n  token: example\n"


def test_the_budget_is_work_so_a_run_repeats(lint):
    reached = []
    for budget in [0, 200_000, 100_000_000]:
        first, second = (lint({}, "--all-branches", "--seed=7", f"--branch-budget={budget}") for _ in range(2))
        assert first == second
        reached.append(first["coverage"]["branches"]["reached"])
    assert reached[0] < reached[1] < reached[2]


def test_subcharts_are_searched_on_request(lint):
    files = {
        "Chart.yaml": "{apiVersion: v2, name: app, version: 0.1.0, dependencies: [{name: db, version: 1.0.0}]}",
        "charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
        "charts/db/templates/a.yaml": "{{ if .Values.enabled }}a: b: c{{ end }}",
    }
    assert lint(files, "--all-branches")["passed"]
    result = lint(files, "--all-branches", "--with-subcharts")
    assert (
        result["diagnostics"][0]["file"] == result["coverage"]["files"][-1]["file"] == "app/charts/db/templates/a.yaml"
    )


def test_jinja_is_searched_too(lint):
    template = """\
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
{%- if values.mode == "plain" %}
  ports: [{port: 80}]
{%- elif values.mode == "many" %}
  ports:
  - {port: 80, name: first}
  {%- for port in values.ports %}
  - port: {{ port.number }}
    nam: second
  {%- endfor %}
{%- endif %}
"""
    files = {
        "Chart.yaml": "{apiVersion: v2, name: app, version: 0.1.0, annotations: {charthouse/jinja: 'true'}}",
        "values.yaml": "mode: plain\nports: []\n",
        "templates/a.yaml.j2": template,
    }
    result = lint(files, "--all-branches", base={})
    assert [(found["code"], found["line"]) for found in result["diagnostics"]] == [("unknown_field", 12)]
    assert result["diagnostics"][0]["reproduce"]["values"].startswith("mode: many\nports:\n- number: ")
    assert result["coverage"]["lines"]["reached"] == result["coverage"]["lines"]["total"]


UNRUN = {
    "a helper": ('"app.name" $', '"app.nam" $', "unknown_helper", "`app.name`?"),
    "a field of Release": ("Release.Namespace", "Release.namespace", "unknown_builtin", "`Namespace`?"),
    "a field of Chart": ("Release.Namespace", "Chart.appVersion", "unknown_builtin", "`AppVersion`?"),
    "an object": (".Release.Namespace", ".release.Namespace", "unknown_builtin", "`.Release`?"),
    "a lost .Values": (".Values.sidecar.image", ".sidecar.image", "unknown_builtin", "`.Values.sidecar`?"),
    "a key": ("sidecar.image", "sidecar.imgae", "unknown_value", "`image`?"),
    "a key that only a comment has": ("sidecar.probe", "sidecar.prboe", "unknown_value", "`probe`?"),
    "a lost $": ("$.Values.mode", ".Values.mode", "wrong_scope", "`$.Values`?"),
    "a helper's dot": ('"app.name" $', '"app.name" .', "wrong_scope", "`sidecar.mounts[]`"),
    "a lost toYaml": (
        "resources:\n        {{- toYaml .", "resources:\n        {{- .",
        "missing_to_yaml", "`sidecar.resources` is a map"),
}  # fmt: skip


@pytest.mark.parametrize(("old", "new", "code", "advice"), UNRUN.values(), ids=UNRUN)
def test_plain_lint_warns_of_lines_that_do_not_run(lint, old, new, code, advice):
    files = edit(old, new)
    [found] = lint(files)["diagnostics"]
    assert (found["severity"], found["code"]) == ("warning", code)
    assert found["line"] == line_of(old) + new.count("\n") and advice in found["message"]


def test_plain_lint_keeps_quiet_where_a_chart_builds_its_own_dot(lint):
    template = """\
{{- if .Values.auth.enabled }}
{{- range .Values.hosts }}{{ with merge . $ }}# {{ .Values.mode }}{{ end }}{{ end }}
{{- with dict "values" .Values "Release" (dict "Tag" 1) }}# {{ .values.mode }} {{ .Release.Tag }}{{ end }}
{{- include (print $.Template.BasePath "/policy.yaml") . }}{{ include "app/templates/policy.yaml" . }}
{{- $root := . }}{{ range .Values.hosts }}# {{ $root.Chart.Name }} {{ include "app.name" $root }}{{ end }}
{{- end }}
"""
    assert lint({"templates/a.yaml": template})["diagnostics"] == []


WITH_DATABASE = {
    "Chart.yaml": "{apiVersion: v2, name: app, version: 0.1.0, "
    "dependencies: [{name: db, version: 1.0.0, alias: store, condition: store.enabled}]}",
    "charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
    "charts/db/templates/a.yaml": '# {{ include "app.isLarge" . }}\n{{ if .Values.backup }}\n# backup\n{{ end }}',
}


@pytest.mark.parametrize(
    ("enabled", "way"), [("true", "store:\n  backup: true\n"), ("false", "store:\n  backup: true\n  enabled: true\n")]
)
def test_the_search_can_aim_at_a_template_of_a_subchart(lint, enabled, way):
    files = WITH_DATABASE | {"values.yaml": SOUND["values.yaml"] + f"store: {{enabled: {enabled}, backup: false}}\n"}
    flags = ["--all-branches", "--branch-values", "--with-subcharts", "--branch-template=charts/db/templates/a.yaml"]
    [file] = lint(files, *flags)["coverage"]["files"]
    assert file["file"] == "app/charts/db/templates/a.yaml"
    assert file["branches"][0]["reachedWith"]["values"] == way


def test_the_search_refuses_a_template_that_is_not_there(charthouse, make_chart):
    done = charthouse("lint", make_chart(SOUND), "--all-branches", "--branch-template=templates/pods.yaml")
    assert done.returncode != 0
    assert "the chart has no template templates/pods.yaml to search" in done.stdout + done.stderr
