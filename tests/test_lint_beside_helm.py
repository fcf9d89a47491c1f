"""`charthouse lint` fails wherever `helm lint` fails, with and without `--strict`."""

import json

import pytest

HEAD = "apiVersion: v2\nname: app\nversion: 0.1.0\n"
MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
WIDGET = "apiVersion: example.com/v1\nkind: Widget\n"
CRD = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.b.c}\n"
SOUND = {"values.yaml": "a: 1\n", "templates/a.yaml": MAP}
NEEDS_TEXT = '{"properties": {"a": {"type": "string"}}}'


def chart(text):
    return {"Chart.yaml": text}


def template(text):
    return {"templates/b.yaml": text}


def subchart(files):
    own = {"Chart.yaml": HEAD.replace("app", "sub"), "templates/s.yaml": MAP.replace("name: a", "name: s")} | files
    declared = chart(HEAD + "dependencies: [{name: sub, version: 0.1.0}]")
    return declared | {f"charts/sub/{name}": text for name, text in own.items()}


def named(kind, name, api="v1"):
    return template(f"apiVersion: {api}\nkind: {kind}\nmetadata: {{name: {name!r}}}\n")


# Each case is files over the sound chart, or such files and then flags.
ERRORS = [
    *map(chart, ["", "[", "- a", *(HEAD.replace(line, "") for line in HEAD.splitlines())]),
    *(chart(HEAD.replace(old, new)) for old, new in [
        ("v2", "v4"), ("app", "a/b"), ("0.1.0", "one"), ("0.1.0", "1.0"), ("0.1.0", "0.0.0-0"),
        ("v2", "v1\ntype: application"), ("v2", "v1\ndependencies: [{name: x}]"),
    ]),
    *(chart(HEAD + line) for line in [
        "appVersion: 1.0", "appVersion: true", "appVersion:", "type: other", "icon: logo.png", "keywords: a",
        "sources: [example.com]", "sources: ['']", "maintainers: [{email: a@example.com}]", "maintainers: [null]",
        "maintainers: [{name: a, email: nobody}]", "maintainers: [{name: a, email: 'A <a@example.com>'}]",
        "maintainers: [{name: a, url: 'not a url'}]", "maintainers: [{name: a, url: localhost}]",
        "dependencies: [{name: x}, {name: x}]", "dependencies: [{name: x, alias: y}, {name: y}]",
        "dependencies: [{name: x, alias: a b}]", "dependencies: [null]", "annotations: {a: [b]}",
    ]),
    *({"values.yaml": text} for text in ["a: [", "- a", "text", "a: *b", "a:\n\tb: 1"]),
    *({"values.schema.json": text} for text in ["{", NEEDS_TEXT, '{"required": ["b"]}', '{"type": 3}']),
    {"values.yaml": "a: null", "values.schema.json": NEEDS_TEXT},
    subchart({"values.yaml": "a: 1", "values.schema.json": NEEDS_TEXT}),
    subchart({"values.yaml": "b: 1"}) | {"values.schema.json": '{"required": ["sub"]}'},
    subchart({}) | chart(HEAD),
    subchart(chart("name: sub")),
    subchart(template("{{ .Values.a.b }}")),
    subchart(template("{{ end }}")),
    (subchart(template("a: b: c")), "--with-subcharts"),
    (subchart(chart(HEAD.replace("app", "sub") + "appVersion: 2")), "--with-subcharts"),
    subchart({"crds/a.yaml": MAP}) | {"crds/a.yaml": CRD},
    *({f"templates/{name}": ""} for name in ["a.json", "README", "a.YAML", "a.yaml.j2", "_a.md", "deep/a.conf"]),
    *map(template, [
        "{{ if }}", "{{ nothing }}", '{{ include "nothing" . }}', "{{ .Values.b.c }}", "{{ .Values.a.b }}",
        '{{ tpl "{{" . }}', "{{ index .Values.b 1 }}", '{{ (lookup "v1" "Secret" "" "").a.b }}',
        '{{ (required "b is needed" .Values.b).c }}', '{{ fail "no" }}a: b: c',
        "{{ if not .Release.IsInstall }}{{ .Values.b.c }}{{ end }}",
        "{{ if .Release.IsInstall }}{{ else }}a: b: c{{ end }}",
        "a: b: c", "text", "- a", "a: [", "a: *b", "a:\n\tb: 1", MAP + "--- a: 1", MAP + "---\n[",
        '{"kind": "A"} x', "? [a]\n: b", "a: \x01",
        "kind: [A]", "apiVersion: {a: b}", WIDGET + "metadata: text", WIDGET + "metadata: {name: [a]}",
        WIDGET + "metadata: {name: a, namespace: {a: b}}", WIDGET + "metadata: {name: a}\nMetadata: 3",
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}",
        "apiVersion: example.com/v1\nkind: StatefulSet\nmetadata: {name: a}",
        "kind: DaemonSet\nmetadata: {name: a, annotations: {helm.sh/hook: unknown}}",
        "apiVersion: v1\nkind: List\nitems: [{metadata: {annotations: {helm.sh/resource-policy: keep}}}]",
        "apiVersion: v1\nkind: List\nitems: text",
    ]),
    {"templates/NOTES.txt": "{{ .Values.b.c }}"},
    {"templates/_a.tpl": "{{ define }}"},
    chart(HEAD + "type: library") | {"templates/_a.tpl": "{{ define }}"},
    *({"crds/a.yaml": text} for text in [MAP, "{{ .Values.a }}: [", "a: 1", CRD + "---\n" + MAP, CRD + "spec: a: b"]),
    {"crds/a.json": '{"kind": "A"}'},
    {"crds/a.yaml": CRD + "spec: {a: *b}"},
    {"crds": "a file"},
    {".helmignore": "a/**/b"},
    {"charts/a.tgz": "not an archive"},
    ({}, "--set", "a={"),
    ({"values.schema.json": '{"properties": {"a": {"type": "number"}}}'}, "--set-string", "a=1"),
    (template("a: {{ .Values.a }}"), "--set-literal", "a=b: c"),
    (template("{{ .Values.a.b.c }}") | {"values.yaml": "a: {b: {}}"}, "--set-json", 'a={"b": 1}'),
    (template('{{ if eq .Release.Namespace "n" }}[{{ end }}'), "--namespace", "n"),
    (template('{{ if eq .Capabilities.KubeVersion.Minor "20" }}[{{ end }}'), "--kube-version", "1.20.0"),
]  # fmt: skip

WARNINGS = [
    *(chart(HEAD + line) for line in ["unknown: 1", "name: app", "maintainers: [{name: a, phone: 1}]"]),
    *(chart(HEAD.replace("0.1.0", version)) for version in ["v1.0.0", "'1.0'", "1.02.0"]),
    chart(HEAD + "dependencies: [{name: absent}]"),
    named("ConfigMap", "Upper"), named("Service", "1st"), named("Service", "a.b"), named("Namespace", "a.b"),
    named("Widget", "a_b", "example.com/v1"), named("Role", "a/b", "rbac.authorization.k8s.io/v1"),
    named("APIService", "a:b", "apiregistration.k8s.io/v1"), named("Namespace", "a.b", "example.com/v1"),
    named("Role", "a%b", "example.com/v1"), named("service", "a.b", "example.com/v1"),
    named("Ingress", "a", "extensions/v1beta1"), named("Endpoints", "a"), named("ComponentStatus", "a"),
    (named("CronJob", "a", "batch/v1beta1"), "--kube-version", "1.22.0"),
    *map(template, [
        "\n  " + WIDGET.replace("\nk", "\n  k") + "  metadata: {name: a}", "  # A comment.\n",
        "a: 1", "{}", "  a: 1\nb: 2",
        WIDGET + "metadata: {generateName: a-}", "apiVersion: v1\nkind: List\nitems: []",
        WIDGET + "metadata: {name: {{ required \"a name\" .Values.b }} }",
        WIDGET + "metadata: {name: A, annotations: {helm.sh/hook: unknown}}",
    ]),
]  # fmt: skip

PASSES = [
    {},
    chart(HEAD + "deprecated: true\nicon: https://example.com/a.png\nsources: ['git+ssh://example.com/a']"),
    chart(HEAD + "maintainers: [{name: a, email: a.b+c@example.com, url: example.com/a}]"),
    chart(HEAD + "type: library") | {"templates/_a.tpl": ""},
    chart(HEAD + "kubeVersion: '<1.0.0'"),
    chart(HEAD.replace("v2", "v1")),
    template('{{ required "b is needed" .Values.b }}{{ fail "no" }}'),
    template("# Only a comment.\n---\n---\n"),
    named("ClusterRole", "system:a", "rbac.authorization.k8s.io/v1"),
    {"values.yaml": "", "crds/README.md": "Text.", "crds/a.yaml": f"---\n{CRD}---\n# Nothing.\n"},
    ({"values.schema.json": NEEDS_TEXT}, "--skip-schema-validation"),
    subchart(chart(HEAD.replace("app", "sub") + "appVersion: 2")),
]


@pytest.fixture
def verdicts(charthouse, helm, make_chart):
    """The gravest level that Helm and we find: 2 fails, and 1 fails with `--strict`."""

    def run(case):
        files, *flags = case if isinstance(case, tuple) else (case,)
        folder = make_chart(SOUND | files)
        theirs, ours = helm("lint", folder, *flags), charthouse("lint", folder, *flags, "--strict", "-o", "json")
        levels = [
            {"error": 2, "warning": 1, "info": 0}[it["severity"]] for it in json.loads(ours.stdout)["diagnostics"]
        ]
        assert ours.returncode == any(levels)
        return 2 if theirs.returncode else int("[WARNING]" in theirs.stdout), max(levels, default=0)

    return run


@pytest.mark.parametrize("case", ERRORS, ids=lambda case: str(case)[-60:])
def test_an_error_of_helm_is_an_error(verdicts, case):
    assert verdicts(case) == (2, 2)


@pytest.mark.parametrize("case", WARNINGS, ids=lambda case: str(case)[-60:])
def test_a_warning_of_helm_fails_a_strict_run(verdicts, case):
    assert verdicts(case) in [(1, 1), (1, 2)]


@pytest.mark.parametrize("case", PASSES, ids=lambda case: str(case)[-60:])
def test_what_helm_tolerates_is_no_error(verdicts, case):
    assert verdicts(case) in [(0, 0), (0, 1)]
