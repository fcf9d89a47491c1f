"""With one seed, every surface gives the command's bytes, and its code for bad input."""

import pytest
from packages import HELLO, ROOT
from surfaces import by_command, by_driver, job

CHART_YAML = "apiVersion: v2\nname: app\nversion: 1.0.0\n"
UNREPEATABLE = """\
random: {{ list (randAlphaNum 20) (randInt 0 1000000) uuidv4 (shuffle "abcdefgh") now.Unix | toJson }}
key: {{ genPrivateKey "ecdsa" | quote }}
values: {{ toJson .Values }}
kinds: {{ range .Values }}{{ kindOf . }} {{ end }}
"""
NUMBERS_AND_TEXT = {"int": 10**7, "float": 0.9762955717973513, "tiny": 1e-9, "text": 'é ⎈ 🚢 <"&\\', "yes": "yes"}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """Jobs, each with the code that it should give."""

    def chart(files):
        folder = tmp_path_factory.mktemp("chart")
        for name, text in ({"Chart.yaml": CHART_YAML} | files).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        return folder

    def template(text):
        return chart({"templates/t.yaml": text})

    varied = chart({"templates/t.yaml": UNREPEATABLE, "values.yaml": "gone: 1", "crds/c.yaml": "kind: C"})
    deep = {}
    for _ in range(600):
        deep = {"a": deep}
    examples = [("ok", job(path.parent)) for path in sorted(ROOT.glob("examples/charts/*/Chart.yaml"))]
    return examples + [
        ("ok", job(varied, {"map": NUMBERS_AND_TEXT | {"gone": None}}, {"set": "set=10000000"})),
        ("ok", job(varied, {"file": str(HELLO / "values.yaml")})),
        ("invalid_request", job(HELLO, name="Not A Name")),
        ("io", job(HELLO / "absent")),
        ("io", job(HELLO, {"file": str(HELLO / "absent")})),
        ("invalid_archive", job(HELLO / "README.md")),
        ("invalid_chart", job(chart({"Chart.yaml": "name: app"}))),
        ("missing_dependency", job(chart({"Chart.yaml": CHART_YAML + "dependencies: [{name: db}]"}))),
        ("incompatible_kube_version", job(chart({"Chart.yaml": CHART_YAML + "kubeVersion: <1.20"}))),
        ("invalid_values", job(HELLO, {"set": "a[x]=1"})),
        ("invalid_schema", job(chart({"values.schema.json": "{"}))),
        ("schema_violation", job(HELLO, {"map": {"replicaCount": "many"}})),
        ("template_syntax", job(template("{{ if }}"))),
        ("template_execution", job(template("{{ .Values.a.b }}"))),
        ("chart_refused", job(template('{{ fail "no" }}'))),
        ("invalid_manifest", job(template("a: ["))),
        ("limit_exceeded", job(HELLO, work=10)),
        ("limit_exceeded", job(varied, {"map": deep})),
    ]


@pytest.fixture(scope="module")
def expected(cases, charthouse, tmp_path_factory):
    return [by_command(charthouse, *given, tmp_path_factory.mktemp("values")) for _, given in cases]


def test_the_command_gives_each_code(cases, expected):
    assert [code for code, _ in expected] == [code for code, _ in cases]


def test_a_surface_agrees_with_the_command(driver, cases, expected):
    assert by_driver(driver, [given for _, given in cases]) == expected
