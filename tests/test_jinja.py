"""Charts with Jinja templates."""

import json
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/charts/hello-jinja"
CHART = 'apiVersion: v2\nname: app\nversion: 0.1.0\nannotations: {charthouse/jinja: "true"}\n'
FILES = {
    "Chart.yaml": CHART,
    "values.yaml": "{count: 3, big: 12345678, flag: true, image: {tag: v1, name: web}, list: [b, a], text: '{{ 1 }}'}",
    "conf/a.txt": "one\ntwo\n",
    "templates/_helpers.tpl": (
        '{{ define "name" }}{{ .Release.Name }}-{{ .Values.image.tag }}{{ end }}\n'
        '{{ define "types" }}{{ typeOf .context.Values.count }} {{ typeOf .n }}{{ end }}\n'
        '{{ define "tick" }}{{ $_ := set . "ticks" (add1 .ticks) }}{{ .ticks }}{{ end }}\n'
        '{{ define "broken" }}{{ .Values.a.b }}{{ end }}\n'
    ),
    "templates/_macros.j2": "{% macro pair(a, b=2) %}{{ a }}/{{ b }}/{{ values.count }}{% endmacro %}",
    "templates/_broken.j2": "\n {{ nothing }}",
}


@pytest.fixture
def render(charthouse, make_chart):
    def run(text, *args, files=None):
        chart = make_chart(FILES | {"templates/t.yaml.j2": text} | (files or {}))
        result = charthouse("template", chart, "-o", "json", *args)
        assert result.returncode in (0, 1), result.stderr
        return json.loads(result.stdout)

    return run


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ values.count + 1 }} {{ values.big }} {{ values.flag }} {{ none }}", "4 12345678 true null"),
        ("{{ values.image }} {{ values.list }}", '{"name":"web","tag":"v1"} ["b","a"]'),
        ("{{ release.name }} {{ release.is_install }} {{ release.Revision }}", "release-name true 1"),
        ("{{ chart.name }} {{ chart.apiVersion }} {{ chart.annotations['charthouse/jinja'] }}", "app v2 true"),
        ("{{ capabilities.kube_version.major }} {{ capabilities.api_versions.has('apps/v1') }}", "1 true"),
        ("{{ 'v1' in capabilities.api_versions }} {{ template.name }}", "true app/templates/t.yaml.j2"),
        ("{{ files.lines('conf/a.txt') }} {{ files['conf/a.txt'] | length }}", '["one","two"] 8'),
        ("{% for path in files.glob('conf/*') %}{{ path }}{% endfor %}", "conf/a.txt"),
        ("{{ 'hi' | b64enc }} {{ b64enc('hi') }} {{ 'abcd' | trunc(2) }}", "aGk= aGk= ab"),
        ("{{ values.image | omit('name') | toyaml }} {{ toYaml(values.count) }}", "tag: v1 3"),
        ("{{ values.list | append('c') | sortAlpha | join('') }} {{ 5 | sub(2) }}", "abc 3"),
        ("{{ 'a-b' | regexReplaceAll('-', '+') }} {{ 'a-b' | replace('-', '_') }}", "a+b a_b"),
        ("{{ merge({'a': 1}, values.image) | keys | sort }} {{ ('a: 1' | fromyaml).a }}", '["a","name","tag"] 1'),
        ("{{ values.nope | default('d') }} {{ values.nope is defined }} {{ values.get('nope', 1) }}", "d false 1"),
        (
            "{{ semver('1.2.3').inc_minor() }} {{ semverCompare('>=1', capabilities.kube_version.version) }}",
            "1.3.0 true",
        ),
        ("{{ now() | date('2006') }} {{ now().year() }}", "2025 2025"),
        ("{{ 'BEGIN CERT' in genCAWithKey('ca', 1, genPrivateKey('ecdsa')).cert }}", "true"),
        ("{{ include('name') }} {{ include('types', {'context': root, 'n': 1}) }}", "release-name-v1 float64 int"),
        ("{% for _ in range(3) %}{{ include('tick') }}{% endfor %} {{ values.text | tpl }}", "123 1"),
        ("{% import '_macros.j2' as m %}{{ m.pair(1) }}", "1/2/3"),
        ("{% set n = namespace(l=[]) %}{% for i in [1, 2] %}{% set n.l = n.l + [i] %}{% endfor %}{{ n.l }}", "[1,2]"),
        ("{% set a, b = 1, 2 %}{% with c = a, d = [b, 3] %}{{ c }}{{ d }}{% endwith %}", "1[2,3]"),
        ("{% for k, v in values.image.items() %}{% set l = loop %}{{ l.index }}{{ v }}{% endfor %}", "1web2v1"),
    ],
)
def test_what_a_template_can_say(render, template, expected):
    result = render(f"text: |-\n  {template}\n", "--seed", 1)
    assert "error" not in result, result["error"]["message"]
    assert result["objects"][0]["content"]["text"] == expected


@pytest.mark.parametrize(
    ("template", "code", "line", "words"),
    [
        ("{{ valeus.count }}", "template_execution", 2, 'did you mean "values"?'),
        ("{{ values.imgae.tag }}", "template_execution", 2, '`values.imgae` is undefined; did you mean "image"?'),
        ("{{ values.image.nmae | quote }}", "template_execution", 2, 'did you mean "name"?'),
        ("{% if values.flga %}{% endif %}", "template_execution", 2, 'did you mean "flag"?'),
        ("{{ chart.app_verison }}", "template_execution", 2, 'did you mean "app_version"?'),
        ("{% set port = 1 %}\n{{ prot }}", "template_execution", 3, 'did you mean "port"?'),
        ("{{ 1 | toyml }}", "template_execution", 2, "did you mean"),
        ("{% import '_macro.j2' as m %}", "template_execution", 2, 'did you mean "_macros.j2"?'),
        ("{{ include('nmae') }}", "template_execution", 2, 'did you mean "name"?'),
        ("{{ 1 | b64enc }}", "template_execution", 2, "argument 1 of b64enc must be string"),
        ("{{ values.nope | required('say it') }}", "chart_refused", 2, "say it"),
        ("\n{% if %}", "template_syntax", 3, "unexpected"),
        ("{% set a = %}", "template_syntax", 2, "unexpected"),
        ("b:\n    c: 1\n  {{- values.image | toyaml | nindent(2) }}", "invalid_manifest", 4, "invalid YAML"),
        ("{% set x = 1 %}b: {{ x }}\nc: d: e", "invalid_manifest", 3, "invalid YAML"),
    ],
)
def test_a_mistake_is_named_at_its_line(render, template, code, line, words):
    error = render("a: 1\n" + template)["error"]
    place = error["diagnostics"][0]
    assert (error["code"], place["file"], place["line"]) == (code, "app/templates/t.yaml.j2", line), error["message"]
    assert words in error["message"]


def test_columns_count_the_source_as_it_was_written(render):
    place = render("{% set a = 1 %}{% set b = 2 %}{{ nothing }}")["error"]["diagnostics"][0]
    assert place["column"] == 34


@pytest.mark.parametrize(
    ("call", "file", "line"),
    [("{{ include('broken') }}", "_helpers.tpl", 4), ("{% include '_broken.j2' %}", "_broken.j2", 2)],
)
def test_a_failure_in_a_helper_has_the_call_on_its_stack(render, call, file, line):
    place = render("\n\n" + call)["error"]["diagnostics"][0]
    assert (place["file"], place["line"]) == (f"app/templates/{file}", line)
    assert [(frame["file"], frame["line"]) for frame in place["stack"]] == [("app/templates/t.yaml.j2", 3)]


LOOP = "{% set n = namespace(x=['x']) %}{% for _ in range(99999) %}BODY{% endfor %}"
RUNAWAYS = {
    "loops": LOOP.replace("BODY", "{% for _ in range(99999) %}{% endfor %}"),
    "helper calls": LOOP.replace("BODY", "{{ include('name') }}"),
    "a long string": "{{ 'x' * 90000000 }}",
    "a function's string": "{{ repeat(90000000, 'x') }}",
    "a deep value": LOOP.replace("BODY", "{% set n.x = [n.x] %}"),
    "a wide value": LOOP.replace("BODY", "{% set n.x = [n.x, n.x] %}"),
    "a cycle": LOOP.replace("BODY", "{% set n.x = n %}"),
    "many assignments": "{% set x = 1 %}" + "{% set x = {'a': x} %}" * 1000,
    "a macro": "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
    "an include": "{% include 't.yaml.j2' %}",
    "a block": "{% block b %}{{ self.b() }}{% endblock %}",
}


@pytest.mark.parametrize("template", RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_template_meets_a_limit(render, template):
    assert render(template, "--limit", "work=500000")["error"]["code"] == "limit_exceeded"


@pytest.mark.parametrize("limit", ["memory=1Mi", "outputSize=1000", "work=20000"])
def test_each_limit_applies_and_is_named(render, limit):
    template = "{% for i in range(20000) %}#{{ i }}\n{% endfor %}"
    assert limit.split("=")[0] in render(template, "--limit", limit)["error"]["message"]


@pytest.mark.parametrize("step", ["not ", "-", "1 + ", "[", "1 if 1 else ", "x | f is ", "1 }}{% if 1 %}{{ "])
def test_deep_syntax_is_refused(render, step):
    assert render("{{ " + step * 50000 + "1 }}")["error"]["code"] == "template_syntax"


def test_a_long_chain_of_branches_is_refused(render):
    assert render("{% if 0 %}" + "{% elif 0 %}" * 50000 + "{% endif %}")["error"]["code"] == "template_syntax"


def test_a_seed_fixes_random_values_wherever_they_stand(render):
    def drawn(before, *args):
        return render(before + "l: {{ [randAlpha(12), randAlpha(12)] }}", *args)["objects"][0]["content"]["l"]

    first, second = drawn("", "--seed", 1)
    assert first != second and drawn("id: {{ uuidv4() }}\n", "--seed", 1) == [first, second]
    assert drawn("", "--seed", 2) != [first, second] and drawn("") != drawn("")


def test_a_skipped_call_shifts_no_other_seeded_value(render):
    def drawn(is_given):
        first = "{% if " + is_given + " %}given{% else %}{{ randAlpha(12) }}{% endif %}"
        return render(f"l: [{first}, {{{{ randAlpha(12) }}}}]", "--seed", 1)["objects"][0]["content"]["l"]

    assert drawn("true") == ["given", drawn("false")[1]]


def test_lookup_reaches_the_host(render, tmp_path):
    (tmp_path / "live.yaml").write_text("{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: ns}, type: t}")
    result = render("a: {{ lookup('v1', 'Secret', 'ns', 's').type }}", "--lookup", tmp_path / "live.yaml")
    assert result["objects"][0]["content"] == {"a": "t"}


def test_library_charts_lend_helpers_and_macros(render):
    files = {
        "charts/lib/Chart.yaml": CHART.replace("app", "lib") + "type: library\n",
        "charts/lib/templates/_go.tpl": '{{ define "lib.name" }}{{ .Chart.Name }}{{ end }}',
        "charts/lib/templates/_m.j2": "{% macro name() %}{{ chart.name }}{% endmacro %}",
    }
    template = "{% import 'charts/lib/templates/_m.j2' as lib %}a: {{ lib.name() }}-{{ include('lib.name') }}"
    assert render(template, files=files)["objects"][0]["content"] == {"a": "app-app"}


def test_without_the_annotation_a_j2_file_is_a_go_template(charthouse, helm, make_chart):
    chart = make_chart({"templates/t.yaml.j2": "a: '{% raw %}{{ .Chart.Name }}'"})
    assert "{% raw %}app" in helm("template", chart).stdout == charthouse("template", chart).stdout


def test_a_go_template_includes_what_a_jinja_file_renders(charthouse, make_chart):
    files = {
        "Chart.yaml": 'apiVersion: v2\nname: app\nversion: 0.1.0\nannotations: {charthouse/jinja: "true"}',
        "templates/a.yaml.j2": "{apiVersion: v1, kind: Secret, metadata: {name: a{{ randNumeric(9) }} } }",
        "templates/z.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: z}, data: "
        '{a: {{ include (print $.Template.BasePath "/a.yaml.j2") . | quote }} } }',
    }
    secret, config = json.loads(charthouse("template", make_chart(files), "-o", "json").stdout)["objects"]
    assert secret["content"]["metadata"]["name"] in config["content"]["data"]["a"]
    assert charthouse("lint", make_chart(files), "--strict").returncode == 0


def test_the_example_renders_and_diffs(charthouse):
    result = json.loads(charthouse("template", "web", EXAMPLE, "-o", "json").stdout)
    assert [item["kind"] for item in result["objects"]] == ["ConfigMap", "Service", "Deployment"]
    assert "service/web 8080:80" in result["notes"]
    [change] = json.loads(charthouse("diff", "local", EXAMPLE, "--new-set", "env.A=1", "-o", "json").stdout)["changes"]
    assert change["fields"][0]["new"] == [{"name": "A", "value": "1"}]
