"""Records that the first version wrote, which every later one must open. Never write them anew."""

import json
from pathlib import Path

import pytest
from manifests import claim
from releases import create, events, live_maps, statuses

STORED = Path(__file__).with_name("stored")


def test_a_release_of_the_first_version_lives_on(charthouse, kubectl):
    kubectl.ok("create", "-f", STORED / "records.json")
    history = [(each["status"], each["description"]) for each in charthouse.json("history", "web")]
    assert history == [("superseded", "Install complete"), ("deployed", "Upgrade complete")]
    assert charthouse.json("get", "values", "web", "--all") == {"text": "two", "ratio": 0.1, "login": {"global": {}}}
    assert charthouse.ok("get", "notes", "web") == "NOTES:\nIt says two.\n\n"
    assert "# Source: app/templates/hook.yaml" in charthouse.ok("get", "hooks", "web")

    # The digest still matches, so the objects are restored with no new revision.
    ensure = ("upgrade", "web", STORED / "chart", "--skip-unchanged")
    results = [charthouse.json(*ensure) for _ in range(2)]
    assert [(each["reason"], each["version"]) for each in results] == [("objects_missing", 2), ("unchanged", 2)]
    charthouse.ok("rollback", "web")
    assert live_maps(kubectl) == {"web": "one"}
    charthouse.ok("uninstall", "web")

    # Its install was killed, and left a heartbeat.
    result = charthouse("install", "killed", STORED / "chart", "--progress=json")
    assert "taken_over" in [json.loads(line).get("code") for line in result.stderr.splitlines()]
    assert statuses(kubectl) == {1: "failed", 2: "deployed"}


@pytest.mark.parametrize("helm_version", [3, 4])
def test_white_space_between_documents_is_no_change(charthouse, kubectl, helm_version):
    """The first version cut documents as neither Helm does now, and its account of random values rests on that."""
    kubectl.ok("create", "-f", STORED / "spacing.json")
    chart = ("spacing", STORED / "spacing", f"--helm-version={helm_version}")
    stored = charthouse.ok("get", "manifest", "spacing")
    assert "text: one\n" in stored and "\n---\napiVersion" in stored

    results = [charthouse.json("upgrade", *chart, "--skip-unchanged") for _ in range(2)]
    assert [(each["reason"], each["version"]) for each in results] == [("objects_missing", 1), ("unchanged", 1)]
    diff = charthouse.json("diff", "upgrade", *chart)
    assert diff["changes"] == []
    assert sorted(each["name"] for each in diff["regenerated"]) == ["last-in-the-record", "login"]
    changed = charthouse.json("diff", "upgrade", *chart, "--set=text=two")["changes"]
    assert [each["name"] for each in changed] == ["web"]


@pytest.mark.parametrize(("name", "hooks"), [("cancelled", ["seed"]), ("killed", ["seed"]), ("leaving", [])])
def test_what_the_first_version_left_unfinished_is_resumed(charthouse, kubectl, namespace, name, hooks):
    """Two installs that ended while they waited, by SIGTERM and by SIGKILL, and an uninstall that was killed."""
    kubectl.ok("create", "-f", STORED / "interrupted.json")
    marks = {"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": namespace}
    create(kubectl, claim(name, {"annotations": marks, "labels": {"app.kubernetes.io/managed-by": "Helm"}}))
    flags = ("--install", "--reuse-values", "--set=image=app", "--progress=json")
    result = charthouse("upgrade", name, STORED / "database", *flags)
    assert [each["object"]["name"] for each in events(result, "hook_started")] == [f"{name}-{hook}" for hook in hooks]
    assert charthouse.json("get", "values", name) == {"claim": True, "image": "app"}
    assert [each["status"] for each in charthouse.json("history", name)] == ["failed", "deployed"]
