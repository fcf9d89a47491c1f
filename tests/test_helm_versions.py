"""Choosing a version of Helm, and what changes between the two. tests/conformance compares their renders."""

import json

import pytest

DEPLOYMENT = """apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  template:
    metadata:
      annotations: {checksum: CHECKSUM}
"""
MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"
CLEAN = {"values.yaml": "a: 1", "templates/map.yaml": MAP}
CHART_YAML = "apiVersion: v2\nname: app\nversion: 0.1.0\n"
HOOK = "{{/* helm.sh/hook: crd-install */}}"


def test_the_flag_wins_over_the_variable_and_stands_anywhere(charthouse, make_chart):
    chart = make_chart({"templates/t.yaml": "helm: {{ .Capabilities.HelmVersion.Version }}"})
    three = {"CHARTHOUSE_HELM_VERSION": "3"}
    runs = [
        charthouse("template", chart),
        charthouse("template", chart, env={"CHARTHOUSE_HELM_VERSION": ""}),
        charthouse("template", chart, "--helm-version=4", env=three),
        charthouse("template", chart, env=three),
        charthouse("--helm-version", "v3", "template", chart),
    ]
    assert [run.stdout.split()[-1] for run in runs] == ["v4.3.3"] * 3 + ["v3.22.2"] * 2
    refused = charthouse("template", chart, env={"CHARTHOUSE_HELM_VERSION": "3.19"})
    assert refused.returncode == 1 and "CHARTHOUSE_HELM_VERSION" in refused.stderr and "3.22.2" in refused.stderr


def test_the_diff_shows_what_moving_to_helm_4_changes_and_which_pods_restart(charthouse, make_chart):
    hashed = DEPLOYMENT.replace("NAME", "web").replace("CHECKSUM", "{{ toYaml .Values.config | sha256sum }}")
    steady = DEPLOYMENT.replace("NAME", "steady").replace("CHECKSUM", "{{ randAlphaNum 8 }}")
    text = MAP + "data:\n  script: |\n    run\n\n"
    chart = make_chart(
        {"values.yaml": "config: {a: 1, b: null}", "templates/t.yaml": f"{hashed}\n---\n{steady}---\n{text}"}
    )
    done = charthouse("diff", "local", chart, "--helm-version=3", "--new-helm-version=4", "-o", "json")
    changes = json.loads(done.stdout)["changes"]
    assert [(change["name"], change["restartsPods"]) for change in changes] == [("web", True)]
    same = charthouse("diff", "local", chart, "--helm-version=3", "--detailed-exitcode")
    assert same.returncode == 0, same.stdout


def test_the_diff_names_the_side_whose_helm_refuses_the_chart(charthouse, make_chart):
    chart = make_chart({"values.yaml": "a: 1\n---\n[", "templates/t.yaml": "a: {{ .Values.a }}"})
    done = charthouse("diff", "local", chart, "--helm-version=3", "--new-helm-version=4")
    assert done.returncode == 1 and "on the new side" in done.stderr and "app/values.yaml" in done.stderr


def test_a_function_that_helm_3_lacks_is_named_at_its_place(failure):
    error, _ = failure({"templates/t.yaml": "a: 1\nb: {{ mustToYaml 1 }}"}, "--helm-version=3")
    (found,) = error["diagnostics"]
    assert (error["code"], found["line"]) == ("template_syntax", 2) and "Helm 3.22.2" in found["message"]


@pytest.mark.parametrize("version", [3, 4])
def test_an_object_keeps_the_last_line_break_of_a_block_scalar(charthouse, make_chart, version):
    hook = "kind: Job\nmetadata: {annotations: {helm.sh/hook: test}}\n"
    chart = make_chart({"templates/a.yaml": "text: |\n  run", "templates/b.yaml": hook + "text: |\n  run"})
    result = json.loads(charthouse("template", chart, f"--helm-version={version}", "-o", "json").stdout)
    assert [each["content"]["text"] for each in result["objects"] + result["hooks"]] == ["run\n", "run\n"]


def test_helm_3_keeps_hooks_from_a_post_renderer(charthouse, helm3, make_chart):
    hook = "kind: Job\nmetadata: {name: old, annotations: {helm.sh/hook: test}}\n"
    chart = make_chart({"templates/a.yaml": "kind: Pod\nmetadata: {name: old}\n", "templates/b.yaml": hook})
    arguments = ("template", chart, "--post-renderer=sed", "--post-renderer-args=s/old/new/")
    ours = charthouse(*arguments, "--helm-version=3").stdout
    assert ours == helm3(*arguments).stdout and "name: new" in ours and "name: old" in ours


LINTED = {
    "unknown key": ({"Chart.yaml": CHART_YAML + "colour: red"}, [], {4}),
    "loose version": ({"Chart.yaml": CHART_YAML.replace("0.1.0", "v1.2")}, [], {4}),
    "no templates": ({"templates/map.yaml": None}, [], {4}),
    "indented yml": (
        {
            "templates/map.yaml": None,
            "templates/map.yml": "\n "
            + json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}),
        },
        [],
        {4},
    ),
    "release time": ({"templates/_old.tpl": "{{/* .Release.Time */}}"}, [], {3}),
    "crd hook": ({"templates/_old.tpl": HOOK}, [], {3}),
    "newer function": ({"templates/_new.tpl": "{{ durationDays 1 }}"}, [], {3}),
    "skipped schema": ({"values.schema.json": '{"required": ["b"]}'}, ["--skip-schema-validation"], {3}),
}


@pytest.mark.parametrize("case", LINTED)
def test_strict_lint_fails_what_each_helm_fails(charthouse, helm, helm3, make_chart, case):
    files, flags, failing = LINTED[case]
    chart = make_chart({path: text for path, text in (CLEAN | files).items() if text is not None})
    for version, reference in ((3, helm3), (4, helm)):
        ours = charthouse("lint", chart, "--strict", "--ignore=unused_value", f"--helm-version={version}", *flags)
        theirs = reference("lint", chart, "--strict", *flags)
        assert (ours.returncode, theirs.returncode) == (int(version in failing),) * 2, ours.stdout + theirs.stdout
