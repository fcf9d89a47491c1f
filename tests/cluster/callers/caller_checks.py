"""Real programs run with the command as `helm`, and the calls of two others are replayed."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from control_plane import TOOLS, environment
from releases import hook, live_maps, maps_chart, statuses, write_chart

CALLERS = TOOLS / "callers/bin"
SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: {{ randAlphaNum 12 }} } }"
CAPABILITIES = "{apiVersion: v1, kind: ConfigMap, metadata: {name: caps}, data: {v: {{ .Capabilities.KubeVersion }} } }"


@pytest.fixture
def call(binary, kubeconfig, tmp_path):
    """Runs a program in the test's folder, where the only `helm` is the command."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/helm").symlink_to(binary)
    folders = {f"HELM_{name}_HOME": str(tmp_path / "home") for name in ("CACHE", "CONFIG", "DATA")}
    base = environment(kubeconfig) | folders | {"PATH": f"{tmp_path}/bin:{os.defpath}", "HOME": str(tmp_path)}

    def run(program, *args, status=0, **env):
        path = tmp_path / "bin/helm" if program == "helm" else CALLERS / program
        options = {"capture_output": True, "text": True, "timeout": 300, "stdin": subprocess.DEVNULL}
        done = subprocess.run([path, *map(str, args)], cwd=tmp_path, env=base | env, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.mark.parametrize("version", ["3", "4"])
def test_helmfile_applies_only_what_changes(version, call, kubectl, namespace, tmp_path):
    files = {"templates/secret.yaml": SECRET, "templates/caps.yaml": CAPABILITIES}
    chart = maps_chart(tmp_path, "a", files | {"templates/test.yaml": hook("check", "test")})

    def apply(*flags, **release):
        release = {"name": "web", "namespace": namespace, "chart": str(chart)} | release
        (tmp_path / "helmfile.yaml").write_text(f"releases:\n- {json.dumps(release)}\n")
        return call("helmfile", "apply", *flags, CHARTHOUSE_HELM_VERSION=version).stdout

    assert "Added ConfigMap a" in apply("--suppress-secrets", "--no-color")
    apply("--include-tests", "--color", disableValidation=True, disableOpenAPIValidation=True, apiVersions=["a.b/v1"])
    assert statuses(kubectl) == {1: "deployed"}
    assert "+  text: two" in apply("--context=1", values=[{"text": "two"}])
    assert (statuses(kubectl), live_maps(kubectl)) == ({1: "superseded", 2: "deployed"}, {"a": "two"})
    apply(installed=False)
    assert statuses(kubectl) == {}


def test_pyhelm3_manages_a_release_and_tells_errors_apart(call, namespace, repository, tmp_path):
    metadata = "apiVersion: v2\nname: app\nversion: 0.1.0\nmaintainers: [{name: Ada, url: 'https://example.com/ada'}]\n"
    refusal = '{{ if .Values.refuse }}{{ fail "no" }}{{ end }}'
    chart = maps_chart(tmp_path, "a", {"Chart.yaml": metadata, "templates/refusal.yaml": refusal})
    seen = json.loads(call("python", Path(__file__).with_name("pyhelm.py"), chart, namespace, repository[0]).stdout)
    assert "-  text: two\n+  text: one\n" in seen.pop("rollback diff")
    assert "-  text: one\n+  text: two\n" in seen.pop("upgrade diff")
    assert seen == {
        "revisions": [1, 2, 3],
        "no diff": "",
        "values": {"text": "two"},
        "maintainer": "https://example.com/ada",
        "releases": ["web"],
        "errors": [*["FailedToRenderChartError"] * 3, *["ChartNotFoundError"] * 2, "ReleaseNotFoundError"],
    }


def test_ansible_changes_a_release_only_when_asked_to(call, kubectl, namespace, tmp_path):
    """This kubernetes.core refuses Helm 4. It runs `diff upgrade` only if it sees a plugin of that name."""
    plugin = tmp_path / "diff"
    plugin.mkdir()
    (plugin / "plugin.yaml").write_text("name: diff\nversion: 3.15.11\ndescription: Never run\ncommand: 'false'\n")
    release = {"name": "web", "release_namespace": namespace}
    deployed = release | {"chart_ref": str(maps_chart(tmp_path, "a")), "values": {"text": "two"}}
    steps = [
        ("helm", deployed, "result.changed"),
        ("helm", deployed, "not result.changed"),
        ("helm_plugin", {"plugin_path": str(plugin)}, "result.changed"),
        ("helm", deployed, "not result.changed"),
        ("helm", deployed | {"values": {"text": "three"}}, "result.changed"),
        ("helm_info", release, "result.status['values'].text == 'three'"),
    ]
    tasks = [{f"kubernetes.core.{name}": given, "register": "result", "failed_when": f"result.failed or not ({wanted})"}
             for name, given, wanted in steps]  # fmt: skip
    (tmp_path / "play.yaml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    call("ansible-playbook", "play.yaml", CHARTHOUSE_HELM_VERSION="3", LC_ALL="C.UTF-8", ANSIBLE_PIPELINING="1")
    assert (statuses(kubectl), live_maps(kubectl)) == ({1: "superseded", 2: "deployed"}, {"a": "three"})


def test_kustomize_inflates_a_chart_as_with_helm(call, helm, repository, tmp_path):
    chart = {"name": "hello", "repo": repository[0], "version": "1.0.0", "releaseName": "web", "includeCRDs": True}
    chart |= {"valuesInline": {"greeting": "Ahoy"}, "kubeVersion": "1.30.0", "apiVersions": ["a.b/v1"]}
    built = []
    for name, program in (("ours", "helm"), ("theirs", helm.path)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "kustomization.yaml").write_text(json.dumps({"helmCharts": [chart]}))
        built.append(call("kustomize", "build", name, "--enable-helm", "--helm-command", program).stdout)
    assert "Ahoy" in built[0] and built[0] == built[1]


def test_argo_cds_calls(call, helm, repository, tmp_path):
    metadata = {"apiVersion": "v2", "name": "app", "version": "0.1.0"}
    dependencies = [{"name": "hello", "version": "1.0.0", "repository": repository[0]}]
    chart = write_chart(tmp_path, {"Chart.yaml": metadata | {"dependencies": dependencies}, "values.yaml": "a: 1\n"})
    template = ["template", chart, "--name-template", "web", "--namespace", "shop", "--kube-version", "1.30"]
    template += ["--set", r"hello.greeting=a\,b", "--api-versions", "v1", "--api-versions", "apps/v1", "--include-crds"]
    assert re.fullmatch(r"v4\.\S+\n", call("helm", "version", "--client", "--short").stdout)
    sentence = "found in Chart.yaml, but missing in charts/ directory: hello\n"
    assert call("helm", *template, status=1).stderr.endswith(sentence) and helm.fails(*template).endswith(sentence)
    call("helm", "repo", "add", "--pass-credentials", "shop", repository[0])
    assert call("helm", "dependency", "build", chart).stderr == ""
    assert call("helm", *template).stdout == helm.ok(*template)
    assert call("helm", "show", "values", chart).stdout == helm.ok("show", "values", chart)
    call("helm", "pull", "--destination", tmp_path, "--version", "1.1.0", "--repo", repository[0], "hello")
    assert (tmp_path / "hello-1.1.0.tgz").exists()


def test_skaffolds_calls(call, kubectl, kubeconfig, namespace, tmp_path):
    """Skaffold installs itself as a post-renderer for one deployment, and steers that by the environment."""
    assert re.search(r"v?(\d[\w.\-]+)", call("helm", "version").stdout)[1].startswith("4.")
    plugin, chart = tmp_path / "skaffold-render1", maps_chart(tmp_path, "a")
    plugin.mkdir()
    (tmp_path / "skaffold").write_text('#!/bin/sh\nexec sed "$SKAFFOLD_CMDLINE"\n')
    (tmp_path / "skaffold").chmod(0o755)
    manifest = {"name": plugin.name, "version": "0.1.0", "type": "postrenderer/v1", "apiVersion": "v1"}
    manifest |= {"runtime": "subprocess", "runtimeConfig": {"platformCommand": [{"command": f"{tmp_path}/skaffold"}]}}
    (plugin / "plugin.yaml").write_text(json.dumps(manifest))
    context = kubectl.ok("config", "current-context").strip()

    def helm(*args, **options):
        return call("helm", "--kube-context", context, *args, "--kubeconfig", kubeconfig, **options)

    helm("get", "all", "--namespace", namespace, "web", status=1)
    helm("dep", "build", chart)
    packaged = helm("package", chart, "--destination", tmp_path, "--version", "1.0.0", "--app-version", "2").stdout
    call("helm", "plugin", "install", plugin)
    flags = ["--post-renderer", plugin.name, "--namespace", namespace, "--set-string", "text=image", "--wait"]
    archive = packaged[packaged.index(str(tmp_path)) :].strip()
    assert helm("install", "web", archive, *flags, SKAFFOLD_CMDLINE="s/image/built/").stderr == ""
    call("helm", "plugin", "uninstall", plugin.name)
    stored = helm("get", "all", "--namespace", namespace, "web", "--template", "{{.Release.Manifest}}").stdout
    assert "built" in stored and live_maps(kubectl) == {"a": "built"}
    helm("delete", "web", "--namespace", namespace)
