"""The rules of install, upgrade, rollback, test and uninstall."""

import base64
import gzip
import json
import random

import pytest
from clients import eventually
from manifests import chart_of, config_map, pod_spec, thing
from releases import create, deployment, hook, live_maps, maps_chart, statuses, write_chart

ALL_VALUES = """apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {all: {{ toJson .Values | quote }}}
"""
PROBE = """apiVersion: v1
kind: ConfigMap
metadata: {name: probe}
data:
  kube: {{ .Capabilities.KubeVersion }}
  {{- $apis := sortAlpha .Capabilities.APIVersions | join " " }}
  apis: {{ regexFindAll " (v1|apps|batch|extensions)/[^ ]*" $apis -1 | quote }}
  found: {{ (lookup "v1" "ServiceAccount" .Release.Namespace "default").kind }}
  listed: {{ (lookup "v1" "Pod" .Release.Namespace "").kind }}
"""


def stored(kubectl, name, revision=1):
    secret = kubectl.json("get", "secret", f"sh.helm.release.v1.{name}.v{revision}")
    return json.loads(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"]))))


def changes(result):
    events = [json.loads(line) for line in result.stderr.splitlines() if line.startswith("{")]
    return [(event["action"], event["object"]["name"]) for event in events if event["type"] == "change"]


def test_the_record_is_the_one_that_helm_writes(charthouse, helm, kubectl, tmp_path):
    files = {
        "Chart.yaml": "apiVersion: v2\nname: app\nversion: 0.1.0\n"
        "dependencies: [{name: db, version: 1.0.0, alias: store}]",
        "charts/db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0",
        "charts/db/values.yaml": "size: 3",
        "templates/probe.yaml": PROBE,
        "templates/hook.yaml": hook("setup", "pre-install", weight="2"),
        "templates/NOTES.txt": "Hello {{ .Values.store.size }}",
        "values.schema.json": "{}",
        "README.md": "text",
    }
    chart, records = maps_chart(tmp_path, "a", files), []
    for tool in (helm, charthouse):
        tool.ok("install", "web", chart, "--set=text=two,count=3")
        record = stored(kubectl, "web")
        tool.ok("uninstall", "web")
        for part in [record["info"], record["chart"], record["hooks"][0]["last_run"]]:
            for time in ("first_deployed", "last_deployed", "modtime", "schemamodtime", "started_at", "completed_at"):
                part.pop(time, None)
        for part in ("templates", "files"):
            record["chart"][part] = {file["name"]: file["data"] for file in record["chart"][part]}
        records.append(record)
    assert records[1] == records[0]


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--set=b=3"],
        ["--reset-values"],
        ["--reuse-values", "--set=b=3,m.x=3"],
        ["--reset-then-reuse-values", "--set=b=3"],
    ],
    ids=" ".join,
)
def test_values_are_reused_as_in_helm(charthouse, helm, tmp_path, flags):
    old = write_chart(tmp_path, {"templates/map.yaml": ALL_VALUES, "values.yaml": "{a: 1, b: 1, c: old}"})
    new = write_chart(tmp_path, {"templates/map.yaml": ALL_VALUES, "values.yaml": "{a: 1, b: 1, c: new, d: new}"})
    results = []
    for name, tool in {"theirs": helm, "ours": charthouse}.items():
        tool.ok("install", name, old, "--set=a=2,m.x=1,m.y=2")
        release = tool.json("upgrade", name, new, *flags)
        results.append(
            (
                release["manifest"].split("data: {all")[1],
                release.get("config"),
                tool.json("get", "values", name, "--all"),
            )
        )
    assert results[1] == results[0]


def test_hooks_run_by_weight_and_are_deleted_by_policy(charthouse, kubectl, tmp_path):
    hooks = [
        hook("second", "pre-install", weight="1", delete_policy="hook-succeeded"),
        hook("zero", "pre-install,pre-upgrade", "Pod"),
        hook("after", "post-install"),
        hook("broken", "post-upgrade", "Pod", "exit-1", delete_policy="hook-failed"),
        hook("farewell", "post-delete"),
    ]
    chart = maps_chart(tmp_path, "a", {f"templates/hook-{n}.yaml": content for n, content in enumerate(hooks)})
    assert changes(charthouse("install", "web", chart, "--progress=json")) == [
        ("created", "zero"), ("created", "second"), ("deleted", "second"), ("created", "a"), ("created", "after"),
    ]  # fmt: skip
    upgrade = charthouse("upgrade", "web", chart, "--progress=json")
    assert changes(upgrade) == [
        ("deleted", "zero"), ("created", "zero"), ("unchanged", "a"), ("created", "broken"), ("deleted", "broken"),
    ]  # fmt: skip
    assert statuses(kubectl) == {1: "deployed", 2: "failed"}
    assert {hook["name"]: hook["last_run"]["phase"] for hook in stored(kubectl, "web", 2)["hooks"]}[
        "broken"
    ] == "Failed"
    assert changes(charthouse("uninstall", "web", "--progress=json")) == [("deleted", "a"), ("created", "farewell")]


def test_events_tell_the_whole_story_in_order(charthouse, tmp_path):
    hooks = {"templates/hook.yaml": hook("setup", "pre-install", "Pod", output_log_policy="hook-succeeded")}
    result = charthouse("install", "web", maps_chart(tmp_path, "a", hooks), "--wait", "--progress=json", "-ojson")
    events = [json.loads(line) for line in result.stderr.splitlines()]
    assert [f"{each['type']} {each.get('phase') or each['object']['name']}" for each in events] == [
        "phase_started render", "phase_ended render", "phase_started plan", "phase_ended plan",
        "phase_started pre_hooks", "hook_started setup", "change setup", "hook_ended setup", "log setup",
        "phase_ended pre_hooks", "phase_started apply", "change a", "phase_ended apply",
        "phase_started wait", "ready a", "phase_ended wait",
    ]  # fmt: skip
    assert all(each["duration"] > 0 for each in events if each["type"].endswith("_ended"))
    assert json.loads(result.stdout)["changes"] == [each for each in events if each.pop("type") == "change"]


@pytest.mark.needs_server("pods of workloads")
def test_common_labels_reach_live_objects_hooks_and_pods(charthouse, kubectl, tmp_path):
    chart = maps_chart(
        tmp_path, "a", {"templates/h.yaml": hook("setup", "pre-install"), "templates/w.yaml": deployment()}
    )
    charthouse.ok("install", "web", chart, "--wait", "--common-label=team=a", "--common-annotation=owner=me")
    marked = kubectl.json("get", "configmaps,deployments,pods", "-l", "team=a")["items"]
    assert [(each["kind"], each["metadata"]["annotations"]["owner"]) for each in marked] == [
        (kind, "me") for kind in ("ConfigMap", "ConfigMap", "Deployment", "Pod")
    ]
    # The selector, which cannot change, has stayed as it was.
    ensure = ("upgrade", "web", chart, "--skip-unchanged", "--common-label=team=b")
    assert [charthouse.json(*ensure)["reason"] for _ in range(2)] == ["manifest_changed", "unchanged"]


def test_tests_can_be_filtered_and_their_runs_are_recorded(charthouse, kubectl, tmp_path):
    tests = {
        "templates/good.yaml": hook("good", "test", "Pod"),
        "templates/bad.yaml": hook("bad", "test", "Pod", "exit-1"),
    }
    charthouse.ok("install", "web", maps_chart(tmp_path, "a", tests))
    charthouse.ok("test", "web", "--filter=!name=bad")
    assert "bad" in charthouse.fails("test", "web")
    assert [hook["last_run"]["phase"] for hook in stored(kubectl, "web")["hooks"]] == ["Failed", "Succeeded"]
    assert statuses(kubectl) == {1: "deployed"}


def test_foreign_objects_are_refused_until_ownership_is_taken(charthouse, kubectl, tmp_path):
    create(kubectl, config_map("b"))
    chart = maps_chart(tmp_path, "abcd")
    assert "belongs to no release" in charthouse.fails("install", "web", chart)
    assert (live_maps(kubectl), statuses(kubectl)) == ({}, {})
    charthouse.ok("install", "web", chart, "--take-ownership")
    assert 'belongs to release "web"' in charthouse.fails("install", "other", chart, "--dry-run=server")
    assert "still in use" in charthouse.fails("install", "web", chart)


@pytest.mark.parametrize(
    ("metadata", "field"),
    [
        ({"name": 12}, "name (12)"),
        ({"namespace": False}, "namespace (false)"),
        ({"labels": {"version": 1.5}}, 'labels["version"]'),
        ({"annotations": {"scrape": True}}, 'annotations["scrape"]'),
    ],
)
def test_metadata_that_is_not_text_is_refused_before_any_write(charthouse, helm, kubectl, tmp_path, metadata, field):
    chart = maps_chart(tmp_path, "a", {"templates/odd.yaml": thing("v1", "ConfigMap", "odd", metadata)})
    assert "cannot unmarshal" in helm.fails("install", "web", chart)
    assert f"metadata.{field} must be a string" in charthouse.fails("install", "web", chart)
    assert (live_maps(kubectl), statuses(kubectl)) == ({}, {})


def test_kept_objects_and_kept_history(charthouse, kubectl, tmp_path):
    metadata = {"name": "precious", "annotations": {"helm.sh/resource-policy": "keep"}}
    chart = maps_chart(
        tmp_path, "ab", {"templates/kept.yaml": {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}}
    )
    charthouse.ok("install", "web", chart, "--labels=team=a")
    kubectl.ok("annotate", "configmap", "b", "helm.sh/resource-policy=keep")
    for _ in range(2):
        charthouse.ok("upgrade", "web", chart, "--set=maps={a}", "--history-max=2")
    assert [release["name"] for release in charthouse.json("list", "--selector=team=a")] == ["web"]
    charthouse.ok("uninstall", "web", "--keep-history")
    assert (live_maps(kubectl), statuses(kubectl)) == ({"b": "one"}, {2: "superseded", 3: "uninstalled"})
    kubectl.ok("get", "secret", "precious")
    charthouse.ok("install", "web", chart, "--replace")
    charthouse.ok("uninstall", "web")
    assert "release: not found" in charthouse.fails("uninstall", "web")
    charthouse.ok("uninstall", "web", "--ignore-not-found")


def test_a_failed_post_delete_hook_does_not_keep_the_release(charthouse, kubectl, tmp_path):
    farewell = hook("bad", "post-delete", "Pod", "exit-1")
    charthouse.ok("install", "web", maps_chart(tmp_path, "a", {"templates/hook.yaml": farewell}))
    assert "post-delete hook" in charthouse.fails("uninstall", "web")
    assert (live_maps(kubectl), statuses(kubectl)) == ({}, {})


@pytest.mark.needs_server("admission")
def test_a_short_history_keeps_the_records_of_objects_that_are_yet_to_be_deleted(charthouse, kubectl, tmp_path):
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"))
    for name in "bcc":
        # A hook's account could make the invalid Pod valid, so it is refused only once the map is applied.
        files = {"templates/pod.yaml": thing("v1", "Pod", "p", spec=pod_spec(serviceAccountName="absent"))}
        files["templates/account.yaml"] = hook("other", "pre-upgrade", "ServiceAccount")
        charthouse.fails("upgrade", "web", maps_chart(tmp_path, name, files), "--history-max=2")
    assert statuses(kubectl) == {1: "deployed", 2: "failed", 4: "failed"}
    charthouse.ok("upgrade", "web", maps_chart(tmp_path, "d"), "--history-max=2")
    assert (live_maps(kubectl), statuses(kubectl)) == ({"d": "one"}, {1: "superseded", 5: "deployed"})


def test_text_that_yaml_cannot_hold_as_it_is_arrives_whole(charthouse, kubectl, tmp_path):
    text = "a\x7f\x85 \u2028 \ufeffb"
    charthouse.ok("install", "web", chart_of(tmp_path, config_map("odd", text=text)))
    assert kubectl.json("get", "configmap", "odd")["data"] == {"text": text}


def test_times_are_recorded_in_the_local_zone(charthouse, helm, tmp_path):
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"), env={"TZ": "Asia/Kolkata"})
    assert charthouse.json("history", "web")[0]["updated"].endswith("+05:30")
    for command in (["history", "web"], ["list"], ["get", "metadata", "web"]):
        assert charthouse.ok(*command) == helm.ok(*command)


def test_a_failure_is_undone_on_request(charthouse, kubectl, tmp_path):
    broken = maps_chart(
        tmp_path, "ab", {"templates/hook.yaml": hook("bad", "post-install,post-upgrade", "Pod", "exit-1")}
    )
    assert "has been uninstalled" in charthouse.fails("install", "web", broken, "--atomic")
    assert (live_maps(kubectl), statuses(kubectl)) == ({}, {})
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"))
    assert "has been rolled back" in charthouse.fails(
        "upgrade", "web", broken, "--set=text=two", "--rollback-on-failure"
    )
    assert (live_maps(kubectl), statuses(kubectl)) == ({"a": "one"}, {1: "superseded", 2: "failed", 3: "deployed"})
    charthouse.fails("upgrade", "web", broken, "--cleanup-on-fail")
    assert live_maps(kubectl) == {"a": "one"}


def test_a_release_of_helm_3_stays_client_side_until_it_is_migrated(charthouse, helm3, kubectl, tmp_path):
    def chart(*names):
        return write_chart(
            tmp_path, {"templates/web.yaml": deployment(env=[{"name": name, "value": "x"} for name in names])}
        )

    assert "duplicate" in charthouse.fails("install", "twice", chart("A", "A"))
    helm3.ok("install", "web", chart("A", "A", "B"))
    kubectl.ok("scale", "deployment", "web", "--replicas=2")
    assert charthouse.json("upgrade", "web", chart("A", "A", "B"))["apply_method"] == "csa"
    assert kubectl.json("get", "deployment", "web")["spec"]["replicas"] == 1
    charthouse.ok("upgrade", "web", chart("B", "C"))

    assert charthouse.json("upgrade", "web", chart("C"), "--server-side=true")["apply_method"] == "ssa"
    assert kubectl.json("get", "deployment", "web")["spec"]["template"]["spec"]["containers"][0]["env"] == [
        {"name": "C", "value": "x"}
    ]
    kubectl.ok("scale", "deployment", "web", "--replicas=2")
    assert "conflict" in charthouse.fails("upgrade", "web", chart("C"))
    charthouse.ok("upgrade", "web", chart("C"), "--force-conflicts")
    assert kubectl.json("get", "deployment", "web")["spec"]["replicas"] == 1


def crd(group, *versions, properties=("size",)):
    schema = {"openAPIV3Schema": {"type": "object", "properties": {name: {"type": "string"} for name in properties}}}
    listed = [{"name": name, "served": True, "storage": name == versions[0], "schema": schema} for name in versions]
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}, "versions": listed}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"widgets.{group}"},
        "spec": spec,
    }


def widget(group, version, name="w"):
    return {"apiVersion": f"{group}/{version}", "kind": "Widget", "metadata": {"name": name}, "size": version}


def test_crds_are_created_and_updated_only_on_request(charthouse, kubectl, namespace, tmp_path):
    group = f"{namespace}.test"

    def upgrade(definition, *flags):
        chart = write_chart(tmp_path, {"crds/crd.yaml": definition, "templates/w.yaml": widget(group, "v1")})
        return charthouse("upgrade", "web", chart, *flags)

    def properties():
        version = kubectl.json("get", "customresourcedefinition", f"widgets.{group}")["spec"]["versions"][0]
        return sorted(version["schema"]["openAPIV3Schema"]["properties"])

    charthouse.ok("install", "web", maps_chart(tmp_path, "a"))
    assert upgrade(crd(group, "v1"), "--dry-run=server").returncode == 0
    assert upgrade(crd(group, "v1")).returncode == 0
    assert "differs" not in upgrade(crd(group, "v1")).stderr
    larger = crd(group, "v1", properties=["colour", "size"])
    assert "--crds=update" in upgrade(larger).stderr
    assert properties() == ["size"]
    assert upgrade(larger, "--crds=update").returncode == 0
    assert "--crds=update" in upgrade(crd(group, "v1")).stderr
    assert 'drops version "v1"' in upgrade(crd(group, "v2"), "--crds=update").stderr
    older = write_chart(tmp_path, {"crds/crd.yaml": crd(group, "v1")})
    assert "--crds=update" in charthouse("install", "older", older).stderr
    assert "differs" not in charthouse("upgrade", "older", older, "--skip-crds").stderr
    assert properties() == ["colour", "size"]


@pytest.mark.needs_server("OpenAPI documents")
@pytest.mark.parametrize("server_side", ["true", "false"])
def test_a_stored_manifest_with_a_removed_api_does_not_block_an_upgrade(
    charthouse, kubectl, namespace, tmp_path, server_side
):
    group = f"{namespace}.test"
    kubectl.ok("apply", "-f-", input=json.dumps(crd(group, "v2", "v1")))
    kubectl.ok("wait", "--for=condition=Established", f"crd/widgets.{group}")
    old = write_chart(tmp_path, {f"templates/{name}.yaml": widget(group, "v1", name) for name in ("stays", "goes")})
    eventually(lambda: charthouse("install", "web", old, f"--server-side={server_side}").returncode == 0)
    kubectl.ok("apply", "-f-", input=json.dumps(crd(group, "v2")))
    eventually(lambda: "no matches for kind" in charthouse("upgrade", "web", old, "--dry-run=server").stderr)
    charthouse.ok("upgrade", "web", write_chart(tmp_path, {"templates/w.yaml": widget(group, "v2", "stays")}))
    live = json.loads(kubectl.ok("get", "--raw", f"/apis/{group}/v2/namespaces/{namespace}/widgets"))["items"]
    assert [(item["metadata"]["name"], item["size"]) for item in live] == [("stays", "v2")]


def test_a_record_over_a_mebibyte_is_refused_before_any_write(charthouse, account, namespace, tmp_path):
    user, noise = account(cluster_wide=True), base64.b64encode(random.Random(1).randbytes(900_000)).decode()
    generated = "{apiVersion: v1, kind: ConfigMap, metadata: {name: big}, data: {a: x{{ .Files.Get `noise` }}}}"
    subchart = {
        "Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
        "templates/a.yaml": generated,
        "noise": noise,
    }
    for files, culprit in [
        ({"files/noise.bin": noise}, "files/noise.bin"),
        ({f"charts/db/{name}": content for name, content in subchart.items()}, "db/templates/a.yaml"),
    ]:
        chart = maps_chart(tmp_path, "a", files | {"crds/crd.yaml": crd(f"{namespace}.test", "v1")})
        assert culprit in charthouse.using(user.kubeconfig).fails("install", "web", chart, "--create-namespace")
        assert {verb for verb, _ in user.requests()} <= {"get", "list"}


def test_the_files_of_crds_share_the_limits(charthouse, tmp_path):
    ninety_megabytes = f"---\na: &a {'x' * 20_000}\nb: [{'*a, ' * 90}]\n" * 50
    chart = write_chart(tmp_path, {f"crds/{number}.yaml": ninety_megabytes for number in range(5)})
    assert "limit_exceeded" in charthouse.fails("install", "web", chart)


def test_the_configmap_driver_and_a_new_namespace(charthouse, helm, namespace, tmp_path):
    env, flags = {"HELM_DRIVER": "configmap"}, ("web", maps_chart(tmp_path, "a"), f"--namespace={namespace}-new")
    assert "not found" in charthouse.fails("install", *flags, env=env)
    charthouse.ok("install", *flags, "--create-namespace", env=env)
    helm.ok("upgrade", *flags, env=env)
    assert [entry["status"] for entry in charthouse.json("history", "web", flags[2], env=env)] == [
        "superseded",
        "deployed",
    ]


def test_a_post_renderer_changes_what_is_stored_and_applied(charthouse, kubectl, tmp_path):
    chart = maps_chart(tmp_path, "a")
    charthouse.ok("install", "web", chart, "--post-renderer=sed", "--post-renderer-args=s/one/filtered/")
    assert live_maps(kubectl) == {"a": "filtered"}
    assert stored(kubectl, "web")["manifest"].count("# Source: app/templates/maps.yaml") == 1
    assert "empty output" in charthouse.fails("upgrade", "web", chart, "--post-renderer=true")
    assert "post-renderer failed" in charthouse.fails("upgrade", "web", chart, "--post-renderer=false")
    assert statuses(kubectl) == {1: "deployed"}


@pytest.mark.needs_server("rights")
def test_impersonation_and_a_partly_refused_uninstall(charthouse, kubectl, namespace, tmp_path):
    charthouse.ok("install", "web", maps_chart(tmp_path, "ab", {"templates/web.yaml": deployment()}))
    kubectl.ok("create", "role", "some", "--verb=*", "--resource=secrets,configmaps")
    kubectl.ok("create", "rolebinding", "some", "--role=some", "--user=guest")
    status = charthouse("status", "web", "--kube-as-user=guest", "-ojson")
    assert (len(json.loads(status.stdout)["objects"]), "may not read Deployment" in status.stderr) == (2, True)
    assert f"Deployment {namespace}/web" in charthouse.fails("uninstall", "web", "--kube-as-user=guest")
    assert (live_maps(kubectl), statuses(kubectl)) == ({}, {1: "uninstalling"})
    charthouse.ok("uninstall", "web")
    assert (kubectl.json("get", "deployments")["items"], statuses(kubectl)) == ([], {})
