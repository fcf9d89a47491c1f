"""`charthouse lint`: each kind of mistake is planted in a sound chart, and must be found at the line to edit."""

import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parent.parent / "examples/charts"
DEPLOYMENT, SERVICE, HELPERS = "templates/deployment.yaml", "templates/service.yaml", "templates/_helpers.tpl"
SOUND = {
    "values.yaml": """\
replicaCount: 1
image:
  repository: nginx
  tag: "1.27"
account: "42"
resources:
  requests:
    cpu: 100m
podLabels: {}
env:
  MODE: fast
ingress:
  enabled: false
  className: nginx
""",
    HELPERS: """\
{{- define "labels" -}}
app: web
release: {{ .Release.Name }}
{{- end }}
{{- define "metadata" -}}
name: web
labels:
  {{- include "labels" . | nindent 2 }}
annotations:
  account: {{ .Values.account | quote }}
{{- end }}
""",
    DEPLOYMENT: """\
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        {{- include "labels" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      containers:
        - name: web
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          env:
            {{- range $name, $value := .Values.env }}
            - {name: {{ $name }}, value: {{ quote $value }} }
            {{- end }}
""",
    SERVICE: """\
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports:
    - port: 80
""",
    "templates/ingress.yaml": """\
{{- if .Values.ingress.enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec: {ingressClassName: {{ .Values.ingress.className }}, tls: {{ toJson .Values.ingress.tls }} }
{{- end }}
""",
}


def edit(file, old, new):
    assert old in SOUND[file]
    return {file: SOUND[file].replace(old, new, 1)}


def place(finding):
    return f"{finding['file']}:{finding['line']}".removeprefix("app/")


def places(finding):
    """Its own place, and then the others that are in files."""
    return [place(it) for it in [finding, *finding["related"]] if it["file"]]


@pytest.fixture
def run(charthouse, make_chart, tmp_path):
    def run(files=None, *args, values=None):
        make_chart(SOUND | (files or {}))
        if values is not None:
            (tmp_path / "my.yaml").write_text(values)
        return charthouse("lint", "app", *args, *["-f", "my.yaml"] * (values is not None), cwd=tmp_path)

    return run


@pytest.fixture
def lint(run):
    def lint(files=None, *args, values=None):
        result = run(files, *args, "-o", "json", values=values)
        findings = json.loads(result.stdout)["diagnostics"]
        assert result.returncode == any(finding["severity"] == "error" for finding in findings)
        return findings

    return lint


def test_sound_charts_pass_strictly(charthouse, run):
    assert run({}, "--strict").stdout == "app passed: 0 errors, 0 warnings\n"
    result = charthouse("lint", "--strict", "-o", "json", *EXAMPLES.iterdir())
    assert (result.returncode, json.loads(result.stdout)["diagnostics"]) == (0, [])


TEMPLATE_MISTAKES = {
    "an nindent that is too small": (
        edit(DEPLOYMENT, "nindent 12", "nindent 8"), "invalid_manifest", f"{DEPLOYMENT}:20", "invalid YAML"),
    "an nindent that is slightly off": (
        edit(DEPLOYMENT, "nindent 12", "nindent 10"), "unknown_field", f"{DEPLOYMENT}:20", "containers[0].requests`"),
    "a misspelt map": (
        edit(DEPLOYMENT, "image.repository", "imgae.repository"), "template_execution", f"{DEPLOYMENT}:18", "`image`?"),
    "a misspelt leaf": (
        edit(DEPLOYMENT, "repository", "repositroy"), "unknown_value", f"{DEPLOYMENT}:18", "`repository`?"),
    "a misspelt leaf in a helper": (
        edit(HELPERS, "Values.account", "Values.acount"), "unknown_value", f"{HELPERS}:10", "`account`?"),
    "a misspelt field": (
        edit(DEPLOYMENT, "replicas:", "replica:"), "unknown_field", f"{DEPLOYMENT}:6", "`replicas`?"),
    "a missing quote": (
        edit(HELPERS, " | quote", ""), "wrong_type", f"{HELPERS}:10", "wants a string"),
    "a misspelt kind": (
        edit(SERVICE, "Service", "Servise"), "unknown_kind", f"{SERVICE}:2", "`Service`?"),
    "a duplicate key": (
        edit(SERVICE, "  ports:", "  selector: {app: web}\n  ports:"), "duplicate_key", f"{SERVICE}:7", "`selector`"),
    "a repeated variable": (
        edit(DEPLOYMENT, "          env:", "          env:\n            - {name: MODE}"),
        "duplicate_item", f"{DEPLOYMENT}:24", "env[1]` has the same `name`"),
    "a repeated port": (
        edit(DEPLOYMENT, "env:", "ports: [{containerPort: 80}, {containerPort: 80, protocol: TCP}]\n          env:"),
        "duplicate_item", f"{DEPLOYMENT}:21", "`containerPort` and `protocol`"),
    "a repeated finalizer": (
        edit(SERVICE, "name: web", "name: web\n  finalizers: [a/b, a/b]"),
        "duplicate_item", f"{SERVICE}:5", "repeats an earlier item"),
    "an invalid name": (
        edit(SERVICE, "name: web", "name: Web_1"), "invalid_name", f"{SERVICE}:4", "lower-case"),
    "an invalid label": (
        edit(SERVICE, "name: web", "name: web\n  labels: {a: b c}"), "invalid_label", f"{SERVICE}:5", "labels.a`"),
    "a workload's selector": (
        edit(DEPLOYMENT, "app: web", "app: wbe"), "selector_mismatch", f"{DEPLOYMENT}:9", "misses the pods"),
    "a Service's selector": (
        edit(SERVICE, "app: web", "app: wbe"), "selector_mismatch", f"{SERVICE}:6", "selects no pod"),
    "an unknown function": (
        edit(DEPLOYMENT, "toYaml .Values", "toYml .Values"), "template_syntax", f"{DEPLOYMENT}:20", "toYaml"),
    "an unknown hook": (
        edit(SERVICE, "name: web", "name: web\n  annotations: {helm.sh/hook: pre-instal}"),
        "unknown_hook", f"{SERVICE}:5", "pre-instal"),
}  # fmt: skip


@pytest.mark.parametrize(("files", "code", "where", "words"), TEMPLATE_MISTAKES.values(), ids=TEMPLATE_MISTAKES)
def test_a_mistake_in_a_template_is_the_one_finding(lint, files, code, where, words):
    [finding] = lint(files)
    assert (finding["code"], place(finding)) == (code, where)
    assert words in finding["message"]


def test_broken_yaml_in_a_helper_has_the_include_stack(lint):
    [finding] = lint(edit(HELPERS, "nindent 2 }}", "nindent 0 }}\n  tier: front"))
    assert (finding["code"], place(finding)) == ("invalid_manifest", f"{HELPERS}:8")
    assert [(frame["name"], place(frame)) for frame in finding["stack"]] == [("metadata", f"{DEPLOYMENT}:4")]


@pytest.mark.parametrize(
    ("files", "where"),
    [
        (edit(DEPLOYMENT, '"labels" . | nindent 8', '"labels" . | nindent 6'), f"{DEPLOYMENT}:13"),
        (edit(DEPLOYMENT, '"labels" . | nindent 8', '"labels" . | nindent 4'), f"{DEPLOYMENT}:13"),
        (edit(HELPERS, "name: web", "name: web\nowner: me"), f"{HELPERS}:7"),
    ],
)
def test_an_unknown_field_is_the_fault_of_the_call_only_if_that_misplaces_it(lint, files, where):
    assert {(finding["code"], place(finding)) for finding in lint(files)} == {("unknown_field", where)}


VALUE_MISTAKES = {
    "replicaCont: 3": ("unused_value", [], "no template reads `replicaCont`; did you mean `replicaCount`?"),
    "image: {tga: v1}": ("unused_value", [], "did you mean `tag`?"),
    "ingress: {enabeld: true}": ("unused_value", [], "did you mean `enabled`?"),
    "nothingLikeIt: 1": ("unused_value", [], "no template reads `nothingLikeIt`"),
    "replicaCount: three": ("wrong_type", [f"{DEPLOYMENT}:6"], "`spec.replicas` wants an integer"),
    "image: {tag: 1.10}": ("number_form", [f"{DEPLOYMENT}:18"], "quote it"),
    "account: 12345678": ("number_form", [f"{HELPERS}:10"], "quote it"),
    "resources: {limit: {cpu: 1}}": ("unknown_field", [f"{DEPLOYMENT}:20"], "did you mean `limits`?"),
    "resources: {cpu: 1}": ("unknown_field", [f"{DEPLOYMENT}:20"], "resources.cpu`"),
    "resources: {limits: {memory: 1GB}}": ("invalid_field", [f"{DEPLOYMENT}:20"], "not a quantity"),
    "podLabels: {team: a b}": ("invalid_label", [f"{DEPLOYMENT}:14"], "labels.team`"),
    "image: {tag: a, tag: b}": ("duplicate_key", ["my.yaml:2"], "`tag` is set twice"),
    "image: [": ("invalid_values", [], ""),
}


@pytest.mark.parametrize("line", VALUE_MISTAKES)
def test_a_mistake_in_the_values_is_found_at_their_line(lint, line):
    code, others, words = VALUE_MISTAKES[line]
    [finding] = lint(values=f"# Mine.\n{line}")
    assert (finding["code"], places(finding)) == (code, ["my.yaml:2", *others])
    assert words in finding["message"]


def test_a_mistake_in_the_defaults_or_in_set_is_placed_too(lint):
    [finding] = lint(edit("values.yaml", '"1.27"', "1.10"))
    assert (finding["code"], places(finding)) == ("number_form", ["values.yaml:4", f"{DEPLOYMENT}:18"])
    [finding] = lint({}, "--set", "replicaCount=three")
    assert place(finding) == f"{DEPLOYMENT}:6" and "`replicaCount` comes from --set" in finding["message"]


SUBCHART = {
    "Chart.yaml": "apiVersion: v2\nname: app\nversion: 0.1.0\n"
    "dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]",
    "charts/db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0",
    "charts/db/values.yaml": "enabled: true\nstorageSize: 1Gi",
    "charts/db/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, "
    "data: {a: {{ .Values.storageSize }}{{ .Values.global.suffix }} } }",
}


@pytest.mark.parametrize(
    "values",
    [
        "resources: {limits: {example.com/gpu: 1}}",
        "podLabels: {anything: x}",
        "env: {MODES: x}",
        "ingress: {tls: []}",
        "db: {enabled: false, storageSise: 1, other: 2}",
        "global: {suffix: x, forOtherCharts: 1}",
        "shared: &tag v1\nimage: {tag: *tag}",
        "replicaCount: 12345.0",
        "image: {tag: 1.5}",
    ],
)
def test_what_is_no_mistake_is_not_reported(lint, values):
    assert lint(SUBCHART, values=values) == []


def test_the_values_of_an_enabled_subchart_are_checked(lint):
    [finding] = lint(SUBCHART, values="db:\n  storageSise: 2Gi")
    assert place(finding) == "my.yaml:2" and "`db.storageSise`; did you mean `storageSize`?" in finding["message"]


SMALL = {"properties": {"replicaCount": {"type": "integer", "maximum": 2}}}
SCHEMAS = {
    "JSON Schema": (json.dumps(SMALL), ""),
    "YAML": ("properties:\n  replicaCount: {maximum: 3, exclusiveMaximum: true, nullable: true}", ""),
    "OpenAPI": (json.dumps({"openapi": "3.0.0", "components": {"schemas": {"Values": SMALL, "Other": {}}}}), ""),
    "a pointer": (json.dumps({"definitions": {"A": {"$ref": "#/definitions/B"}, "B": SMALL}}), "#/definitions/A"),
}


def test_a_violation_of_the_charts_schema_is_found_at_the_value(lint):
    files = {"values.schema.json": json.dumps(SMALL)}
    [finding] = lint(files, values="\nreplicaCount: 3")
    assert (finding["code"], place(finding)) == ("schema_violation", "my.yaml:2")
    assert lint(files, "--skip-schema-validation", values="replicaCount: 3") == []


@pytest.mark.parametrize(("schema", "pointer"), SCHEMAS.values(), ids=SCHEMAS)
def test_a_violation_of_the_callers_schema_is_found_at_the_value(lint, tmp_path, schema, pointer):
    (tmp_path / "policy").write_text(schema)
    [finding] = lint({}, "--schema", f"policy{pointer}", values="\nreplicaCount: 3")
    assert (finding["code"], place(finding)) == ("schema_violation", "my.yaml:2")
    assert lint({}, "--schema", f"policy{pointer}", values="replicaCount: 2") == []


@pytest.mark.parametrize(
    ("version", "expected"),
    [("1.20", []), ("1.21", [("deprecated_api", "warning")]), ("1.34.0", [("removed_api", "error")])],
)
def test_an_old_api_is_named_with_its_replacement(lint, version, expected):
    budget = "kind: PodDisruptionBudget\napiVersion: policy/v1beta1\nmetadata: {name: web}"
    findings = lint({"templates/budget.yaml": budget}, "--kube-version", version, "--quiet")
    assert [(finding["code"], finding["severity"]) for finding in findings] == expected
    assert all(place(it) == "templates/budget.yaml:2" and "use policy/v1 " in it["message"] for it in findings)


def test_fields_are_those_of_the_version(lint):
    files = edit(SERVICE, "  ports:", "  trafficDistribution: PreferClose\n  ports:")
    assert lint(files, "--kube-version", "1.34") == []
    [finding] = lint(files, "--kube-version", "1.29")
    assert "needs Kubernetes 1.30" in finding["message"]


def test_two_objects_with_one_identity_are_both_named(lint):
    [finding] = lint({"templates/twin.yaml": "# Again.\n" + SOUND[SERVICE]})
    assert (finding["code"], places(finding)) == ("duplicate_object", ["templates/twin.yaml:5", f"{SERVICE}:4"])


CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, required: [size], properties: {size: {type: integer}, colour: {enum: [red]}}}
"""
WIDGET = {
    "templates/w.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\n"
    "spec:\n  size: big\n  color: red"
}


@pytest.mark.parametrize("home", ["crds/widget.yaml", "templates/widget.yaml", "../widget.yaml"])
def test_a_custom_resource_is_checked_against_its_definition(lint, home):
    findings = lint(WIDGET | {home: CRD}, *["--crds", "widget.yaml"] * home.startswith(".."))
    assert [(finding["code"], finding["line"]) for finding in findings] == [("wrong_type", 5), ("unknown_field", 6)]


def test_a_custom_resource_may_not_repeat_the_key_of_a_list(lint):
    keyed = "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]}"
    crd = CRD.replace("{enum: [red]}", f"{keyed}, tags: {{type: array, x-kubernetes-list-type: set}}")
    spec = "size: 1\n  colour: [{id: a}, {id: b}, {id: a, more: 1}]\n  tags: [a, b, b]"
    widget = {path: text.replace("size: big\n  color: red", spec) for path, text in WIDGET.items()}
    findings = lint(widget | {"crds/widget.yaml": crd})
    assert [(finding["code"], finding["line"]) for finding in findings] == [("invalid_field", 6), ("invalid_field", 7)]


def test_a_kind_without_a_schema_is_listed_and_passes(lint, run):
    [finding] = lint(WIDGET)
    assert (finding["code"], finding["severity"]) == ("unchecked_kind", "info")
    assert "example.com/v1 Widget" in finding["message"]
    quiet = run(WIDGET, "--strict", "--quiet")
    assert (quiet.returncode, quiet.stdout) == (0, "")


def test_one_run_reports_every_fault(lint):
    files = {
        "Chart.yaml": "apiVersion: v2\nname: app\nversion: 0.1.0\nappVersion: 1.0",
        "templates/a.yaml": "{{ if }}",
        "templates/b.yaml": "a: b: c\n---\n" + SOUND[SERVICE].replace("name: web", "name: B"),
        "templates/c.yaml": "{{ div 1 0 }}",
    }
    findings = lint(files | edit(DEPLOYMENT, "image.repository", "imgae.repository"), values="replicaCount: x\nevn: {}")
    assert sorted(finding["code"] for finding in findings) == [
        "chart_metadata", "invalid_manifest", "invalid_name", "template_execution", "template_execution",
        "template_syntax", "unused_value", "wrong_type",
    ]  # fmt: skip


def test_strict_fails_on_warnings_and_codes_can_be_switched_off(run):
    arguments = [[], ["--strict"], ["--strict", "--ignore", "duplicate_key,unused_value"]]
    assert [run({}, *it, values="replicaCont: 3").returncode for it in arguments] == [0, 1, 0]
    refused = run({}, "--ignore", "unused_values")
    assert refused.returncode == 1 and "did you mean unused_value?" in refused.stderr


def test_the_terminal_form_has_excerpts_without_secrets(run):
    text = run(values="replicaCount: three\npassword: hunter2").stdout
    assert "my.yaml:1:1" in text and "replicaCount: three" in text and "replicas: {{ .Values.replicaCount }}" in text
    assert "hunter2" not in text and text.endswith("app failed: 1 error, 1 warning\n")


def test_sarif_names_files_as_they_are_on_disk(run, charthouse, tmp_path):
    run(edit(SERVICE, "name: web", "name: Web"))
    (tmp_path / "app").rename(tmp_path / "my chart")
    log = json.loads(charthouse("lint", "my chart", "-o", "sarif", cwd=tmp_path).stdout)
    [result] = log["runs"][0]["results"]
    assert (log["version"], result["ruleId"], result["level"]) == ("2.1.0", "invalid_name", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20chart/templates/service.yaml"},
        "region": {"startLine": 4, "startColumn": 9},
    }


JINJA = {
    "Chart.yaml": 'apiVersion: v2\nname: app\nversion: 0.1.0\nannotations: {charthouse/jinja: "true"}',
    "values.yaml": SOUND["values.yaml"] + "port: 80\nlabels: {a: b}\nversion: v1",
    "templates/other.yaml.j2": """\
apiVersion: v1
kind: Service
metadata:
  name: other
  annotations: {version: "{{ values.version }}"}
  labels:
    {{- values.labels | toyaml | nindent(4) }}
spec:
  ports:
    - port: {{ values.port }}
""",
}


@pytest.mark.parametrize(
    ("old", "new", "values", "code", "expected"),
    [
        ("", "", "port: eighty", "wrong_type", ["my.yaml:1", "templates/other.yaml.j2:10"]),
        ("", "", "prot: 81", "unused_value", ["my.yaml:1"]),
        ("", "", "version: 1.10", "number_form", ["my.yaml:1", "templates/other.yaml.j2:5"]),
        ("", "", "labels: {c: d e}", "invalid_label", ["my.yaml:1", "templates/other.yaml.j2:7"]),
        ("nindent(4)", "nindent(2)", "", "unknown_field", ["templates/other.yaml.j2:7"]),
        ("values.port", "values.prot", "", "template_execution", ["templates/other.yaml.j2:10"]),
        ("other\n", "Other\n", "", "invalid_name", ["templates/other.yaml.j2:4"]),
    ],
)
def test_jinja_templates_are_linted_alike(lint, old, new, values, code, expected):
    [finding] = lint(
        JINJA | {"templates/other.yaml.j2": JINJA["templates/other.yaml.j2"].replace(old, new)}, values=values
    )
    assert (finding["code"], places(finding)[: len(expected)]) == (code, expected)


def test_the_work_grows_with_the_chart_and_not_faster(charthouse, make_chart):
    """The work limit counts steps, so it measures growth without a clock."""
    template = (
        "{{ range $name, $it := .Values.apps }}\n---\n"
        + SOUND[SERVICE].replace("web", "{{ $name }}").replace("80", "{{ $it.port }}{{ $it.protocl }}")
        + "---\napiVersion: v1\nkind: Pod\nmetadata: {name: {{ $name }}, labels: {app: {{ $name }} } }\n"
        + "spec: {containers: [{name: a, image: 'a:{{ $it.tag }}'}]}\n{{ end }}"
    )
    for count in (100, 1000):
        values = "apps:\n" + "".join(f"  a{number}: {{port: 80, tag: 1.10}}\n" for number in range(count))
        chart = make_chart({"values.yaml": values, "templates/all.yaml": template})
        result = charthouse("lint", chart, "--limit", f"work={count * 3000}", "-o", "json")
        assert {finding["code"] for finding in json.loads(result.stdout)["diagnostics"]} == {"number_form"}


def test_a_reference_that_cannot_be_fetched_is_an_invalid_schema(charthouse, make_chart):
    chart = make_chart({"templates/t.yaml": "", "values.schema.json": '{"$ref": "http://localhost/schema.json"}'})
    result = json.loads(charthouse("lint", chart, "--offline", "-o", "json").stdout)
    assert [found["code"] for found in result["diagnostics"]] == ["invalid_schema"]
