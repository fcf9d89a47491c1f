"""The cluster commands print what Helm prints."""

import json
import os
import pty
import re
from contextlib import suppress

import pytest
from manifests import chart_of, config_map, pod_spec, thing, workload

TEST_POD = thing("v1", "Pod", "check", {"annotations": {"helm.sh/hook": "test"}}, spec=pod_spec(restartPolicy="Never"))
FILES = {
    "Chart.yaml": "apiVersion: v2\nname: app\nversion: 0.1.0\nappVersion: '2'\nannotations: {b: x, a: z}\n",
    "values.yaml": "size: 1\nnested: {word: 'yes', big: 12345678}\n",
    "templates/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} } }\n",
    "templates/test.yaml": json.dumps(TEST_POD),
    "templates/NOTES.txt": "Size {{ .Values.size }}\n",
}
READINGS = [
    *(f"get {part} app" for part in ("all", "hooks", "manifest", "metadata", "notes", "values")),
    "get values app --revision 1",
    "get values app --all -o yaml",
    "get metadata app -o yaml",
    "get all app --template {{.Release.Info.Status}}/{{.Release.Version}}/{{.Release.Chart.Metadata.AppVersion}}",
    "history app",
    "hist app --max 1 -o yaml",
    "list",
    "ls -q --reverse",
    "list --uninstalled --no-headers --time-format 2006/01/02-15h",
    "list --failed",
    "list -l team=web -o yaml",
    "list -f ^g --date -q -o yaml",
    "list --max 1 --offset 1",
]


def timeless(text):
    return re.sub(r"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}", "TIME", text)


@pytest.mark.parametrize("writer", ["helm", "charthouse"])
def test_reading_commands_print_what_helm_prints(writer, request, charthouse, helm, make_chart):
    chart, write = make_chart(FILES), request.getfixturevalue(writer).ok
    write("install", "app", chart, "--labels", "team=web")
    write("upgrade", "app", chart, "--set", "size=2,list={a,b}", "--description", "grown")
    write("test", "app")
    write("install", "gone", chart)
    write("uninstall", "gone", "--keep-history")
    for reading in READINGS:
        assert charthouse.ok(*reading.split()) == helm.ok(*reading.split()), reading
    for reading in ("get values app", "get metadata app", "history app", "list", "list --pending"):
        assert charthouse.json(*reading.split()) == helm.json(*reading.split()), reading
    ours, theirs = charthouse.json("status", "app"), helm.json("status", "app")
    assert (len(ours.pop("objects")), len(theirs["info"].pop("resources")), ours) == (1, 1, theirs)


def test_writing_commands_print_what_helm_prints(charthouse, helm, make_chart):
    kept = thing("v1", "Secret", "kept", {"annotations": {"helm.sh/resource-policy": "keep"}})
    chart = make_chart(FILES | {"templates/kept.yaml": json.dumps(kept)})
    story = [
        f"install app {chart} --dry-run=server",
        f"upgrade --install app {chart} --atomic --timeout 1m30s",
        f"upgrade app {chart} --hide-notes --set size=2",
        "test app --logs --filter name=check",
        "rollback app 1",
        "delete app",
        "uninstall app --ignore-not-found",
    ]
    ours, theirs = ([timeless(program.ok(*step.split())) for step in story] for program in (charthouse, helm))
    assert ours == theirs


def test_a_missing_release_is_reported_in_helms_words(charthouse):
    for command in ("status", "history", "get values", "rollback", "uninstall", "test", "wait", "drift", "endpoints"):
        assert "release: not found\n" in charthouse.fails(*command.split(), "absent"), command
    assert charthouse.fails("status", "absent") == "Error: release: not found\n"


def test_helms_variables_choose_namespace_driver_history_and_user(charthouse, kubectl, namespace, cluster, tmp_path):
    chart, elsewhere = chart_of(tmp_path, config_map("a")), charthouse.using(cluster)
    env = {"HELM_NAMESPACE": namespace, "HELM_DRIVER": "configmap", "HELM_MAX_HISTORY": "2"}
    for _ in range(3):
        elsewhere.ok("upgrade", "-i", "app", chart, env=env)
    assert len(kubectl.json("get", "configmaps", "-l", "owner=helm")["items"]) == 2
    assert 'User "nobody"' in charthouse.fails("list", env={"HELM_KUBEASUSER": "nobody"})
    assert "HELM_DRIVER" in charthouse.fails("list", env={"HELM_DRIVER": "sql"})


def test_a_name_is_given_or_generated(charthouse, make_chart):
    chart = make_chart(FILES)
    assert re.fullmatch(r"app-\d+", charthouse.json("install", chart, "--generate-name")["name"])
    assert "must either provide a name" in charthouse.fails("install", chart)


def test_progress_is_plain_lines_json_or_nothing(charthouse, namespace, tmp_path):
    def progress(name, *flags):
        return charthouse("install", name, chart_of(tmp_path, config_map(name)), *flags).stderr

    assert re.search(
        rf"^ConfigMap {namespace}/a created\napply took \d+\.\d\ds$", progress("a", "--progress=plain"), re.MULTILINE
    )
    events = [json.loads(line) for line in progress("b", "--progress=json").splitlines()]
    assert [event["action"] for event in events if event["type"] == "change"] == ["created"]
    assert progress("c", "--progress=none") == progress("d") == ""


def test_progress_redraws_one_line_on_a_terminal(charthouse, tmp_path):
    chart, (screen, terminal), drawn = chart_of(tmp_path, workload("web", pod_spec("never-ready"))), pty.openpty(), b""
    with charthouse.start("install", "app", chart, "--wait", "--timeout=2s", stderr=terminal, env={"TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError), open(screen, "rb", buffering=0) as output:
            while chunk := output.read(4096):
                drawn += chunk
    assert b"\r\x1b[2K" in drawn and b"1 left; Deployment" in drawn and b"waiting for" not in drawn


def test_template_can_render_with_the_clusters_apis_and_objects(charthouse, helm, kubectl, make_chart):
    kubectl.ok("create", "configmap", "seed", "--from-literal=word=found")
    facts = """{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" }}
    {{ (lookup "v1" "ConfigMap" .Release.Namespace "seed").data.word }}"""
    chart = make_chart({"templates/map.yaml": json.dumps(config_map("facts", all="FACTS")).replace("FACTS", facts)})
    for flag in ("--dry-run=server", "--validate"):
        assert charthouse.ok("template", chart, flag) == helm.ok("template", chart, "--dry-run=server")
    assert re.search(r"v1\.34\S* true\s+found", charthouse.ok("template", chart, "--validate"))
