"""Slips in the values: each is one finding, at the line that its author has to edit."""

# ruff: noqa: F811 (the fixtures are imported)
import json

import pytest
from test_lint import JINJA, SERVICE, SOUND, SUBCHART, edit, lint, place, run  # noqa: F401

CONFIG = "templates/config.yaml"


def config(text, values=""):
    """A further template whose data is `text`, and further defaults."""
    template = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: config}}\ndata:\n  {text}\n"
    return {CONFIG: template, "values.yaml": SOUND["values.yaml"] + values}


NO_MAP = {
    "image:\ntag: v1": (1, "`tag` below it is one of its keys"),
    "image:\n  # tag: v1\nreplicaCount: 2": (1, "commented out"),
    "image: # Mine.\r\ntag: v1\r\n": (1, "`tag` below it"),
    "image:\n  tag:v1": (2, "a space after its colon"),
    "image: nginx": (1, None),
    "image: [nginx]": (1, None),
    "replicaCount: 2\ningress: true": (2, "did you mean `ingress.enabled`?"),
    "resources: null\nimage: null": (2, None),
}


@pytest.mark.parametrize("values", NO_MAP)
def test_a_map_that_became_something_else_is_one_error(lint, charthouse, tmp_path, values):
    line, advice = NO_MAP[values]
    [finding] = lint(config("image: {{ .Values.image.repository }}"), values=values)
    assert (finding["code"], finding["severity"], place(finding)) == ("invalid_values", "error", f"my.yaml:{line}")
    assert advice in finding["help"] if advice else finding["help"] is None
    assert finding["related"][0]["file"].startswith("app/templates/")
    error = json.loads(charthouse("template", "app", "-f", "my.yaml", "-o", "json", cwd=tmp_path).stdout)["error"]
    assert [(it["message"], place(it)) for it in error["diagnostics"]] == [(finding["message"], f"my.yaml:{line}")]


def test_two_slips_are_two_errors_and_the_rest_is_still_linted(lint):
    findings = lint(values="image:\ningress: true\nreplicaCount: many")
    assert [(it["code"], it["line"]) for it in findings] == [
        ("invalid_values", 1),
        ("invalid_values", 2),
        ("wrong_type", 3),
    ]


def test_a_null_that_breaks_nothing_is_not_blamed(lint, charthouse, tmp_path):
    [finding] = lint(config("a: {{ div 1 0 }}"), values="resources: null")
    assert place(finding) == f"{CONFIG}:5"
    assert f"{CONFIG}:5" in charthouse("template", "app", "-f", "my.yaml", cwd=tmp_path).stderr


def test_a_slip_that_helm_takes_renders_as_in_helm_and_is_a_warning(lint, charthouse, helm, tmp_path):
    [finding] = lint(values="resources:\n  # limits: {cpu: 1}")
    assert (finding["code"], finding["severity"], place(finding)) == ("values_conflict", "warning", "my.yaml:1")
    ours, theirs = (tool("template", tmp_path / "app", "-f", tmp_path / "my.yaml") for tool in (charthouse, helm))
    assert (ours.returncode, ours.stdout) == (0, theirs.stdout)


def test_a_slip_does_not_show_a_secret(run):
    result = run(config("a: {{ .Values.auth.password }}", "auth: {password: ''}"), values="auth:\n  password:hunter2")
    assert "my.yaml:2" in result.stdout and "hunter2" not in result.stdout


def test_a_subchart_that_is_switched_by_its_name_has_a_line(lint, charthouse, tmp_path):
    [finding] = lint(SUBCHART, values="\ndb: false")
    assert (place(finding), finding["help"]) == ("my.yaml:2", "did you mean `db.enabled`?")
    assert "my.yaml:2" in charthouse("template", "app", "-f", "my.yaml", cwd=tmp_path).stderr


def test_a_slip_in_what_a_chart_gives_its_subchart_is_at_its_line(lint):
    files = SUBCHART | {
        "values.yaml": "db:\n  enabled: true\n  auth: true\n" + SOUND["values.yaml"],
        "charts/db/values.yaml": "enabled: true\nstorageSize: 1Gi\nauth: {enabled: false}",
        "charts/db/templates/b.yaml": "{{ if .Values.auth.enabled }}{{ end }}",
    }
    [finding] = lint(files)
    assert (finding["code"], place(finding)) == ("invalid_values", "values.yaml:3")


def test_a_missing_dependency_comes_alone_where_templates_need_it(lint):
    files = {"Chart.yaml": SUBCHART["Chart.yaml"]}
    [finding] = lint(files)
    assert (finding["code"], finding["severity"]) == ("missing_dependency", "warning")
    files |= config('a: {{ include "db.name" . }}') | edit(SERVICE, "port: 80", "port: {{ .Values.db.port }}")
    [finding] = lint(files)
    assert (finding["code"], finding["severity"], place(finding)) == ("missing_dependency", "error", "Chart.yaml:4")
    assert {it["code"] for it in lint(files, "--ignore", "missing_dependency")} == {"template_execution"}


COPIES = [
    '(dict "own" .Values.server).own',
    '(pick .Values "server").server',
    '(omit .Values.server "other")',
    "(deepCopy .Values).server",
    "(mustDeepCopy $).Values.server",
    '(merge (dict "other" 1) .Values.server)',
    '(mergeOverwrite (dict "server" (dict "port" 1)) (deepCopy .Values)).server',
    '(first (pluck "server" .Values))',
    "(toJson .Values.server | fromJson)",
    "(toYaml .Values | fromYaml).server",
    '(include "server" . | fromYaml)',
]


@pytest.mark.parametrize("copy", COPIES)
def test_a_value_is_followed_through_a_copy(lint, copy):
    files = edit(SERVICE, "port: 80", f"port: {{{{ {copy}.port }}}}") | {
        "values.yaml": SOUND["values.yaml"] + "server: {port: 80}",
        "templates/_server.tpl": '{{ define "server" }}\n{{ toYaml .Values.server | trim }}\n{{ end }}'
        * ("include" in copy),
    }
    findings = lint(files, values="server:\n  port: eighty\n  dropped: 1")
    assert [(it["code"], place(it)) for it in findings] == [("wrong_type", "my.yaml:2"), ("unused_value", "my.yaml:3")]


@pytest.mark.parametrize(
    "use",
    [
        "{{ deepCopy .Values.server | toJson | quote }}",
        '{{ omit .Values.server "port" | toJson | quote }}',
        "{{ $all := dict }}{{ $_ := merge $all .Values.server }}{{ toJson $all | quote }}",
        "{{ $text := toJson .Values.server }}{{ (fromJson $text).port }}{{ b64enc $text }}",
        '{{ $_ := set .Values.env "a" (deepCopy .Values.server) }}{{ toJson .Values.env | quote }}',
        "{{ $_ := merge .Values.podLabels (dict) }}{{ range $k, $_ := deepCopy .Values.server }}{{ $k }}{{ end }}",
    ],
)
def test_a_copy_that_is_used_whole_uses_every_key(lint, use):
    files = config(f"a: x{{{{ .Values.server.port }}}}\n  b: {use}", "server: {port: 80}")
    assert "unused_value" not in [it["code"] for it in lint(files, values="server: {extra: 1}")]


def test_a_key_that_the_chart_has_moved_is_found_although_templates_have_its_name(lint):
    template = '{{ range dict "a" .Values.service }}a: {{ .spec.type }}{{ end }}'
    [finding] = lint(config(template, "service: {spec: {type: A}}"), values="service:\n  type: B")
    assert place(finding) == "my.yaml:2" and "it belongs in `service.spec`" in finding["message"]


def test_the_name_of_a_helper_is_no_use_of_a_key(lint):
    files = config("a: x{{ .Values.readReplicas.count }}", "readReplicas: {count: 1}")
    files["templates/_more.tpl"] = '{{/* .Values.readReplica */}}{{ define "db.readReplica.name" }}{{ end }}'
    [finding] = lint(files, values="readReplica: {count: 2}")
    assert finding["message"].endswith("did you mean `readReplicas`?")


def test_the_chart_that_create_makes_blames_the_values(charthouse, tmp_path):
    charthouse("create", "web", cwd=tmp_path)
    (tmp_path / "my.yaml").write_text("resources:\n  requests:\n    memory: 1GB")
    result = charthouse("lint", "web", "-f", "my.yaml", "-o", "json", cwd=tmp_path)
    assert [place(it) for it in json.loads(result.stdout)["diagnostics"]] == ["my.yaml:3"]


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ("image:\n  repository: a\ntag: b", "it belongs in `image`: indent it, to set `image.tag`"),
        ("ingress:\n  enabled: false\nclassName: a", "it belongs in `ingress`: indent it"),
        ("className: a", "it belongs in `ingress`, as `ingress.className`"),
        ("podLabels:\nteam: a", "it belongs in `podLabels`: indent it"),
        ("db:\n  enabled: true\nstorageSize: 2Gi", "it belongs in `db`: indent it"),
    ],
)
def test_a_key_that_is_indented_too_little_is_told_its_home(lint, values, advice):
    [finding] = lint(
        SUBCHART | config('a: x{{ with .Values.image }}{{ .tag }}{{ get . "tag" }}{{ end }}'), values=values
    )
    assert (finding["code"], finding["line"]) == ("unused_value", values.count("\n") + 1)
    assert advice in finding["message"]


def test_a_key_that_only_a_library_names_is_reported_only_right_below_its_home(lint):
    files = {
        "Chart.yaml": "apiVersion: v2\nname: app\nversion: 0.1.0\ndependencies: [{name: common, version: 1.0.0}]",
        "charts/common/Chart.yaml": "apiVersion: v2\nname: common\nversion: 1.0.0\ntype: library",
        "charts/common/templates/_a.tpl": '{{ define "a" }}{{ .context.Values.enabled }}{{ end }}',
    }
    assert lint(files, values="enabled: true") == []
    assert [it["line"] for it in lint(files, values="ingress:\n  className: a\nenabled: true")] == [3]


def test_the_faults_of_an_umbrella_chart(lint):
    files = SUBCHART | {
        "Chart.yaml": "apiVersion: v2\nname: app\nversion: 0.1.0\n"
        "dependencies:\n- name: db\n  version: ^2\n  condition: db.enable",
        "values.yaml": "db:\n  enabled: false\n  storageSise: 2Gi\n" + SOUND["values.yaml"],
    }
    findings = lint(files)
    assert [(it["code"], place(it)) for it in findings] == [
        ("dependency_version", "Chart.yaml:6"),
        ("unknown_condition", "Chart.yaml:7"),
        ("unused_value", "values.yaml:3"),
    ]
    assert "`db.enabled`?" in findings[1]["message"] and "`storageSize`?" in findings[2]["message"]


def test_a_condition_must_be_a_boolean(lint):
    [finding] = lint(SUBCHART, values='db: {enabled: "false"}')
    assert finding["code"] == "unknown_condition" and "is no boolean" in finding["message"]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ('a: b{{ if .Values.logLevl }}{{ fail "it is now logLevel" }}{{ end }}', []),
        ("a: b{{ with .Values.logLevl }} # Deprecated.{{ end }}", []),
        ("a: {{ .Values.logLevl | default .Values.logLevel }}", []),
        ("a: b{{ if .Values.logLevl }}c{{ end }}", ["unknown_value"]),
    ],
)
def test_a_former_name_of_a_key_is_no_misspelling(lint, text, codes):
    assert [it["code"] for it in lint(config(text, "logLevel: debug"))] == codes


def test_jinja_is_checked_for_misspelt_keys(lint):
    template = JINJA["templates/other.yaml.j2"].replace("values.version", 'values.versoin | default("a")')
    [finding] = lint(JINJA | {"templates/other.yaml.j2": template})
    assert (finding["code"], place(finding)) == ("unknown_value", "templates/other.yaml.j2:5")
    findings = lint(JINJA, "--set", "versionn=x,image.tagg=1,foo=1")
    assert [it["code"] for it in findings] == ["unused_value"] * 3


def test_a_conflict_has_its_line(lint):
    [finding] = lint(config("a: b", "a:\n  b: {k: v}"), values='a:\n  b: ""')
    assert (finding["code"], place(finding)) == ("values_conflict", "my.yaml:2")


@pytest.mark.parametrize(
    ("files", "where", "words"),
    [
        (config("{{ with .Values.image }}a: {{ .Values.account }}{{ end }}"), f"{CONFIG}:5", "write $.Values"),
        (config("{{ range .Values.env }}a: {{ .Release.Name }}{{ end }}"), f"{CONFIG}:5", "write $.Release"),
        ({"values.schema.json": '{\n "type": "object",\n}'}, "values.schema.json:3", "not JSON"),
        ({"templates/a.yaml.j2": '{{ "x" | trunc(3) }}'}, "templates/a.yaml.j2", "charthouse/jinja"),
    ],
)
def test_a_message_says_how_to_go_on(lint, charthouse, tmp_path, files, where, words):
    [finding] = lint(files)
    assert place(finding).startswith(where) and words in f"{finding['message']} {finding['help']}"
    failure = charthouse("template", "app", cwd=tmp_path).stderr
    assert where in failure and words in failure


def test_an_install_does_not_warn_of_the_slip_that_it_fails_on(charthouse, make_chart, tmp_path):
    chart = make_chart({"values.yaml": "image: {tag: a}", "templates/a.yaml": "# {{ .Values.image.tag }}"})
    (tmp_path / "my.yaml").write_text("image:\ntag: b\n")
    done = charthouse("install", "web", chart, "--dry-run=client", "-f", tmp_path / "my.yaml")
    headings = [line.partition(":")[0] for line in done.stderr.splitlines() if line.startswith(("warning[", "error["))]
    assert headings == ["warning[unused_value]", "error[invalid_values]"]
