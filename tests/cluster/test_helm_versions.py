"""Releases as each version of Helm has them."""

import re

import pytest
from clients import eventually
from manifests import chart_of, pod_spec, thing, workload
from releases import create, hook, maps_chart, uid

AS_HELM_3 = {"CHARTHOUSE_HELM_VERSION": "3"}


def timeless(text):
    return re.sub(r"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}", "TIME", text)


@pytest.mark.parametrize("writer", ["helm", "charthouse"])
def test_the_revision_of_a_rollback_is_recorded_and_kept(writer, request, charthouse, helm, tmp_path):
    chart = maps_chart(tmp_path, "a")
    for text in "ab":
        charthouse.ok("upgrade", "--install", "web", chart, f"--set=text={text}")
    request.getfixturevalue(writer).ok("rollback", "web", 1, "--description=Back")
    charthouse.ok("upgrade", "web", chart)
    charthouse.ok("rollback", "web", 3)
    charthouse.ok("uninstall", "web", "--keep-history")
    history = helm.json("history", "web")
    assert [each.get("rollback_revision") for each in history] == [None, None, 1, None, 3]
    assert charthouse.json("history", "web") == history
    table = ("history", "web", "--show-rollback-revision")
    assert charthouse.ok(*table) == helm.ok(*table)


def test_as_helm_3_the_commands_print_what_it_prints(charthouse, helm3, kubectl, tmp_path):
    files = {"templates/NOTES.txt": "Hello", "templates/test.yaml": hook("check", "test", "Pod")}
    chart = maps_chart(tmp_path, "a", files)
    charthouse.ok("install", "gone", chart_of(tmp_path))
    charthouse.ok("uninstall", "gone", "--keep-history")
    installed = charthouse.ok("install", "web", chart, "--atomic", env=AS_HELM_3)
    managers = kubectl.json("get", "configmap", "a", "--show-managed-fields")["metadata"]["managedFields"]
    assert [(each["manager"], each["operation"]) for each in managers] == [("helm", "Update")]
    assert installed == helm3.ok("status", "web")
    readings = ["list", "list --all", "list -aq", "list --uninstalled", "status web", "status web --show-desc"]
    for line in [*readings, "get metadata web", "get metadata web -o yaml", "get all web"]:
        assert charthouse.ok("--helm-version=3", *line.split()) == helm3.ok(*line.split()), line
    for line in ["test web --logs", "test web --hide-notes", "upgrade web CHART --force --wait"]:
        args = line.replace("CHART", str(chart)).split()
        ours, theirs = timeless(charthouse.ok(*args, env=AS_HELM_3)), timeless(helm3.ok(*args))
        assert ours == theirs.replace("REVISION: 3", "REVISION: 2"), line


def test_recreate_pods_deletes_only_those_that_come_back(charthouse, kubectl, tmp_path):
    def pods():
        return {each["metadata"]["name"] for each in kubectl.json("get", "pods")["items"]} - {"bare"}

    chart = chart_of(tmp_path, workload("web"))
    charthouse.ok("install", "web", chart, "--wait")
    create(kubectl, thing("v1", "Pod", "bare", {"labels": {"app": "web"}}, spec=pod_spec()))
    before = pods()
    charthouse.ok("upgrade", "web", chart, "--recreate-pods", env=AS_HELM_3)
    eventually(lambda: (now := pods()) and not now & before)
    assert uid(kubectl, "pod", "bare")
