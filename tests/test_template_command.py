"""What `charthouse template` does beyond printing a manifest, which tests/conformance compares."""

import hashlib
import json
from pathlib import Path

import pytest

HELLO = Path(__file__).resolve().parent.parent / "examples/charts/hello"
HOOK = "kind: Job\nmetadata:\n  name: h\n  annotations:\n    helm.sh/hook: pre-install\n"
SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: s, namespace: n1}\nspec: {port: 80, r: 0.5}\n"
MIXED = {
    "templates/a.yaml": f"kind: Pod\n---\n{HOOK}    helm.sh/hook-weight: '-2'\n---\n# a comment\n---\nkind: Secret\n",
    "templates/sub/b.yaml": SERVICE,
    "templates/NOTES.txt": "Hello {{ .Release.Name }}\n",
    "crds/c.yaml": "---\nkind: CustomResourceDefinition\n--- # next\nkind: Other\n",
}


def test_the_example_matches_helm(charthouse, helm):
    assert charthouse("template", "web", HELLO).stdout == helm("template", "web", HELLO).stdout != ""


def test_json_output(charthouse, helm, make_chart):
    chart = make_chart(MIXED)
    result, manifest = (
        json.loads(charthouse("template", "r", chart, "-o", "json").stdout),
        helm("template", "r", chart).stdout,
    )
    assert result["manifest"] == manifest
    assert result["checksum"] == "sha256:" + hashlib.sha256(manifest.encode()).hexdigest()
    assert [item["kind"] for item in result["objects"]] == ["Secret", "Service", "Pod"]
    assert result["objects"][1] == {
        "source": "app/templates/sub/b.yaml",
        "apiVersion": "v1",
        "kind": "Service",
        "name": "s",
        "namespace": "n1",
        "content": {
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": {"name": "s", "namespace": "n1"},
            "spec": {"port": 80, "r": 0.5},
        },
    }
    assert [(hook["name"], hook["events"], hook["weight"]) for hook in result["hooks"]] == [("h", ["pre-install"], -2)]
    assert [(crd["source"], crd["kind"]) for crd in result["crds"]] == [
        ("app/crds/c.yaml", kind) for kind in ("CustomResourceDefinition", "Other")
    ]
    assert result["notes"] == "Hello r\n"


@pytest.mark.parametrize("flags", [[], ["--include-crds", "--release-name"], ["--no-hooks"]])
def test_output_dir(charthouse, helm, make_chart, tmp_path, flags):
    chart, seen = make_chart(MIXED), []
    for name, tool in {"ours": charthouse, "helm": helm}.items():
        (folder := tmp_path / name).mkdir()
        done = tool("template", "r", chart, "--output-dir", "./out", *flags, cwd=folder)
        files = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.yaml")}
        seen.append((done.returncode, done.stdout, files))
    assert seen[0] == seen[1]
    assert seen[0][2]


@pytest.mark.parametrize("template", ["a: b: c\n\n", "{{ fail `no` }}", "a: 1"])
def test_debug_prints_what_helm_prints(charthouse, helm, make_chart, template):
    chart = make_chart({"templates/t.yaml": template})
    ours, theirs = charthouse("template", chart, "--debug"), helm("template", chart, "--debug")
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)


@pytest.mark.parametrize(
    ("args", "env"),
    [
        ([], {}),
        (["--kube-context", "other"], {}),
        ([], {"HELM_KUBECONTEXT": "other"}),
        ([], {"HELM_NAMESPACE": "from-env"}),
        (["-n", "flag", "-g"], {"HELM_NAMESPACE": "from-env"}),
        (["--name-template", '{{ "A" | lower }}-{{ add 1 2 }}'], {}),
        (["--no-such-flag"], {}),
    ],
)
def test_name_and_namespace(charthouse, helm, make_chart, tmp_path, args, env):
    chart = make_chart({"templates/t.yaml": "a: {{ .Release.Name }} {{ .Release.Namespace }}"})
    contexts = [{"name": name, "context": {"cluster": "c", "namespace": f"ns-{name}"}} for name in ("main", "other")]
    clusters = [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}]
    (tmp_path / "config").write_text(
        json.dumps({"current-context": "main", "contexts": contexts, "clusters": clusters})
    )
    env = {"KUBECONFIG": f"{tmp_path}/missing:{tmp_path}/config", **env}
    ours, theirs = (tool("template", chart, *args, env=env) for tool in (charthouse, helm))
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)


@pytest.mark.parametrize("name", ["Upper", "-a", "a..b", "a_b", "a" * 54])
def test_bad_release_names(charthouse, name):
    assert "invalid release name" in charthouse("template", "--", name, HELLO).stderr


@pytest.mark.parametrize("args", [["-f", "-"], ["--set-file", "greeting=-"]])
def test_standard_input(charthouse, helm, args):
    ours, theirs = (tool("template", HELLO, *args, input="replicaCount: 7\n").stdout for tool in (charthouse, helm))
    assert ours == theirs != ""


RANDOM = """{{- define "password" }}{{ randAlphaNum 16 }}{{ end -}}
a: x{{ randAlphaNum 16 }}
b: x{{ randAlphaNum 16 }}
c: x{{ include "password" . }}
d: x{{ uuidv4 }}{{ genPrivateKey "ecdsa" | sha1sum }}
time: {{ now | date "2006-01-02 15:04 MST" }}
"""


def content(charthouse, chart, *args, **options):
    return json.loads(charthouse("template", chart, "-o", "json", *args, **options).stdout)["objects"][-1]["content"]


def test_a_seed_makes_a_render_repeatable(charthouse, make_chart):
    chart = make_chart({"templates/t.yaml": RANDOM})
    first = content(charthouse, chart, "--seed", 1)
    assert first == content(charthouse, chart, "--seed", 1, env={"TZ": "Asia/Tokyo"})
    assert first["time"] == "2025-01-01 00:00 UTC"
    assert len(set(first.values())) == 5
    for other in (content(charthouse, chart, "--seed", 2), content(charthouse, chart), content(charthouse, chart)):
        assert all(other[key] != first[key] for key in "abcd")
    assert "predictable" in charthouse("template", chart, "--seed", 1).stderr


def test_an_unrelated_edit_keeps_seeded_values(charthouse, make_chart):
    before = content(charthouse, make_chart({"templates/t.yaml": RANDOM}), "--seed", 1)
    edited = {
        "templates/t.yaml": "\n\nnew: {{ randInt 1 2 }}\n{{ `\n` }}" + RANDOM,
        "templates/a.yaml": "a: x{{ randAlphaNum 9 }}",
    }
    assert content(charthouse, make_chart(edited), "--seed", 1) == before | {"new": 1}


SKIPPABLE = {
    "calls": "{{ if .Values.given }}a: given{{ else }}a: x{{ randAlphaNum 9 }}{{ end }}\nb: x{{ randAlphaNum 9 }}",
    "includes": 'a: {{ include "pick" .Values.given }}\nb: {{ include "pick" false }}',
    "templates": 'a: {{ template "pick" .Values.given }}\nb: {{ template "pick" false }}',
    "tpl": 'a: {{ tpl .Values.text (dict "given" .Values.given) }}\nb: {{ tpl .Values.text dict }}',
    "range": '{{ range $key, $it := dict "a" .Values.given "b" 0 }}\n{{ $key }}: {{ include "pick" $it }}{{ end }}',
}


@pytest.mark.parametrize("template", SKIPPABLE.values(), ids=SKIPPABLE)
def test_a_skipped_call_shifts_no_other_seeded_value(charthouse, make_chart, template):
    files = {
        "templates/t.yaml": template,
        "templates/_pick.tpl": '{{ define "pick" }}{{ if . }}given{{ else }}x{{ randAlphaNum 9 }}{{ end }}{{ end }}',
        "values.yaml": """text: '{{ include "pick" .given }}'""",
    }
    chart = make_chart(files)
    drawn = content(charthouse, chart, "--seed", 1)
    assert drawn["a"] != drawn["b"]
    assert content(charthouse, chart, "--seed", 1, "--set", "given=true") == drawn | {"a": "given"}


def test_now(charthouse, make_chart):
    chart = make_chart({"templates/t.yaml": RANDOM})
    assert content(charthouse, chart, "--now", "2031-02-03T04:05:06+01:00")["time"] == "2031-02-03 03:05 UTC"
    assert "invalid time" in charthouse("template", chart, "--now", "noon").stderr


LIVE = """apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: b}, data: {p: Yg==}}
  - {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: a, generation: 3}, data: {p: YQ==}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}
"""
LOOKUPS = """one: {{ (lookup "v1" "Secret" "a" "db").data.p }}
type: {{ typeOf (lookup "v1" "Secret" "a" "db").metadata.generation }}
all: "{{ range (lookup "v1" "Secret" "" "").items }}{{ .metadata.namespace }}{{ end }}"
within: {{ len (lookup "v1" "Secret" "b" "").items }}
cluster: {{ (lookup "v1" "Namespace" "" "a").kind }}
none: {{ list (lookup "v1" "Secret" "c" "db") (lookup "v2" "Secret" "a" "db") | toJson }}
"""


def test_lookup(charthouse, make_chart, tmp_path):
    (live := tmp_path / "live.yaml").write_text(LIVE)
    chart = make_chart({"templates/t.yaml": LOOKUPS})
    found = content(charthouse, chart, "--lookup", live)
    assert found == {"one": "YQ==", "type": "int64", "all": "ab", "within": 1, "cluster": "Namespace", "none": [{}, {}]}
    live.write_text("a: 1\n")
    assert "needs an apiVersion and a kind" in charthouse("template", chart, "--lookup", live).stderr
