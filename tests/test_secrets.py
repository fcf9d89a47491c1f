"""Errors and lint's findings do not show what may be secret."""

import json
import runpy
from pathlib import Path

import pytest

SECRET = "hunter2secret"
FUNCTIONS = runpy.run_path(Path(__file__).parent / "conformance/generators/signatures.py")["FUNCTIONS"]


@pytest.mark.parametrize(
    ("files", "args"),
    [
        ({"templates/s.yaml": "kind: Secret\nstringData:\n  a: {{ .Values.p }}\n b: 1\n"}, ["--set", f"p={SECRET}"]),
        ({"templates/d.yaml": "env:\n- name: DB_PASSWORD\n  value: {{ .Values.p }}: x\n"}, ["--set", f"p={SECRET}"]),
        ({"values.yaml": f'password: "{SECRET}\n'}, []),
        (
            {"values.yaml": f"token: {SECRET}\n", "values.schema.json": '{"properties": {"token": {"maxLength": 2}}}'},
            [],
        ),
        ({"values.yaml": f"c: 'password: {SECRET} {{{{ nope }}}}'", "templates/t.yaml": "{{ tpl .Values.c . }}"}, []),
        ({}, ["--set", f"password=a,{SECRET}"]),
        ({}, ["--set-json", f'{{"password": "{SECRET}}}']),
        ({"templates/t.yaml": "{{ until .Values.p }}"}, ["--set", f"p={SECRET}"]),
    ],
)
def test_secrets_stay_out_of_errors(failure, files, args):
    error, shown = failure(files, *args)
    assert SECRET not in json.dumps(error) + shown


RENDER = '{{ define "render" }}{{ tpl .value .context }}{{ end }}'


@pytest.mark.parametrize("shape", ["#{{#}}", "#{{$#}}#", '#{{"#', "#\n{{#", "#{{ .a.b.c }}#", "{{ 1 }}: #: #"])
@pytest.mark.parametrize(
    "template",
    [
        "a: {{ tpl .Values.password . }}",
        "kind: Secret\nstringData:\n  a: {{ tpl .Values.p . }}",
        'token:\n  {{ include "render" (dict "value" .Values.p "context" .) }}: 1',
        '{{ tpl (printf "token: %s" (.Values.p | replace "\\n" "")) . }}',
    ],
)
def test_a_password_with_braces_stays_out_of_errors_of_tpl(failure, template, shape):
    password = shape.replace("#", SECRET)
    files = {"templates/_h.tpl": RENDER, "templates/t.yaml": template}
    error, shown = failure(files | {"values.yaml": json.dumps({"p": password, "password": password})})
    assert error["diagnostics"][0]["line"]
    assert SECRET not in json.dumps(error) + shown


@pytest.mark.parametrize(
    ("key", "text", "excerpt"), [("token", "a{{ nope }}", "*{{ **** }}"), ("host", "a{{nope}}", "a{{nope}}")]
)
def test_a_mistake_in_the_text_of_tpl_is_still_named(failure, key, text, excerpt):
    error, _ = failure({"templates/t.yaml": key + ": {{ tpl .Values.t . }}"}, "--set-literal", f"t={text}")
    assert 'function "nope" is not defined' in error["message"]
    assert error["diagnostics"][0]["related"][0]["excerpt"]["lines"] == [excerpt]


@pytest.mark.parametrize("start", [b"", b"a: 1\n"])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_secrets_in_other_encodings_stay_out_of_errors(failure, start, encoding):
    error, shown = failure({"values.yaml": start + f"password: {SECRET}\r\n".encode(encoding)})
    assert SECRET not in json.dumps(error).replace("\\u0000", "") + shown.replace("␀", "")


@pytest.mark.parametrize("value", [SECRET, f"({SECRET}", f"x://u:{SECRET}@h:p/%zz", {"key": SECRET}, [SECRET]])
def test_no_function_quotes_its_arguments(charthouse, make_chart, value):
    signatures = [(kinds, names) for group in FUNCTIONS.values() for kinds, names in group.items()]
    counts = {name: len(kinds.split()) for kinds, names in signatures for name in names.split()}
    counts |= {"semver": 1, "decryptAES": 2, "buildCustomCert": 2, "genPrivateKey": 1}
    # Lint runs each file, whether or not another has failed.
    files = {f"templates/{name}.yaml": "{{ $_ := " + name + " .Values.p" * n + " }}" for name, n in counts.items()}
    report = charthouse("lint", make_chart(files | {"values.yaml": json.dumps({"p": value})}), "-o", "json").stdout
    assert report.count("template_execution") > 50
    assert SECRET not in report


@pytest.mark.parametrize("start", ["*", "%", "@", "|", "{", "[", '"\\', "!<", "!a!", "!!int ", "!!binary ", "{? ["])
@pytest.mark.parametrize("file", ["values.yaml", "templates/t.yaml"])
def test_a_password_that_starts_like_yaml_stays_out_of_errors(failure, file, start):
    text = "password: " + (start + SECRET if file == "values.yaml" else "{{ .Values.p }}")
    error, shown = failure({file: text}, "--set-literal", f"p={start}{SECRET}")
    assert SECRET not in json.dumps(error) + shown


def test_a_password_under_a_mistyped_key_stays_out_of_findings(charthouse, make_chart):
    chart = make_chart({"values.yaml": "password: a", "../my.yaml": f"pasword: {SECRET}"})
    report = charthouse("lint", chart, "-f", chart / "../my.yaml").stdout
    assert "did you mean `password`" in report
    assert SECRET not in report
