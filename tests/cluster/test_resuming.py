"""An install or an uninstall that was cut off goes on from where it was."""

import signal

import pytest
from clients import eventually
from interruptions import SHORT_LEASE, signal_at, signal_when
from manifests import chart_of, claim, config_map, definition, job, thing
from proxy import DROP
from releases import create, deployment, events, hook, kept, statuses, uid, write_chart

JSON = "--progress=json"
SIGNALS = pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
PASSWORD = """apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ if .Release.IsInstall }}{{ randAlphaNum 16 | b64enc }}
    {{- else }}{{ (lookup "v1" "Secret" .Release.Namespace "login").data.password }}{{ end }}
"""
ROOT_PASSWORD = """apiVersion: v1
kind: Secret
metadata: {name: root, annotations: {helm.sh/hook: pre-install}}
stringData: {password: {{ randAlphaNum 16 }} }
"""


@pytest.fixture
def database(tmp_path):
    files = {
        "values.yaml": {"image": "app", "claim": False},
        "templates/web.yaml": deployment("{{ .Values.image }}"),
        "templates/claim.yaml": "{{ if .Values.claim }}" + str(claim("data")) + " {{ end }}",
        "templates/login.yaml": PASSWORD,
        "templates/root.yaml": ROOT_PASSWORD,
        "templates/format.yaml": hook("format", "pre-install", "Pod", delete_policy="hook-succeeded"),
        "templates/both.yaml": hook("both", "pre-install,post-install", "Pod"),
        "templates/seed.yaml": "{{ if .Release.IsInstall }}" + str(hook("seed", "post-install", "Pod")) + " {{ end }}",
        "templates/migrate.yaml": hook("migrate", "post-upgrade", "Pod"),
    }
    return write_chart(tmp_path, files)


def started(result):
    assert result.returncode == 0, result.stderr
    return [f"{each['event']} {each['object']['name']}" for each in events(result, "hook_started")]


def passwords(kubectl):
    return [kubectl.json("get", "secret", name)["data"] for name in ("login", "root")]


def interrupt_install(charthouse, kubectl, chart, number):
    args = ("upgrade", "--install", "web", chart, "--set=claim=true,image=never-ready", "--wait")
    signal_when(charthouse, args, lambda: uid(kubectl, "deployment", "web"), number)


@SIGNALS
def test_an_interrupted_install_keeps_its_values_passwords_and_hooks(charthouse, kubectl, database, number):
    interrupt_install(charthouse, kubectl, database, number)
    before = uid(kubectl, "pvc", "data"), passwords(kubectl)
    result = charthouse("upgrade", "--install", "web", database, "--reuse-values", "--set=image=app", JSON)
    assert started(result) == ["post-install both", "post-upgrade migrate", "post-install seed"]
    assert charthouse.json("get", "values", "web") == {"claim": True, "image": "app"}
    assert (uid(kubectl, "pvc", "data"), passwords(kubectl)) == before
    assert started(charthouse("upgrade", "web", database, JSON)) == ["post-upgrade migrate"]


def test_the_same_command_only_finishes_the_install(charthouse, kubectl, database):
    interrupt_install(charthouse, kubectl, database, signal.SIGKILL)
    before = passwords(kubectl)
    result = charthouse("install", "web", database, "--set=claim=true,image=never-ready", JSON)
    assert (started(result), passwords(kubectl)) == (["post-install both", "post-install seed"], before)


@SIGNALS
def test_a_resumed_install_that_fails_is_not_uninstalled(charthouse, kubectl, database, number):
    interrupt_install(charthouse, kubectl, database, number)
    before = uid(kubectl, "pvc", "data"), passwords(kubectl)
    (database / "templates/more.yaml").write_text(str(config_map("more")))
    args = ("upgrade", "--install", "web", database, "--reuse-values", JSON)
    result = charthouse(*args, "--rollback-on-failure", "--timeout=3s")
    assert (result.returncode, set(kept(result))) == (1, {"data", "login", "web"})
    assert (statuses(kubectl), uid(kubectl, "configmap", "more")) == ({1: "failed", 2: "failed"}, None)
    assert "post-install seed" in started(charthouse(*args, "--set=image=app"))
    assert (uid(kubectl, "pvc", "data"), passwords(kubectl)) == before


@SIGNALS
@pytest.mark.parametrize("then", ["upgrade", "uninstall"])
def test_an_interrupted_uninstall_is_upgraded_or_finished(charthouse, kubectl, database, number, then):
    (database / "templates/backup.yaml").write_text(str(hook("backup", "pre-delete", "Pod")))
    (database / "templates/stuck.yaml").write_text(str(hook("stuck", "pre-delete", "Pod", "never-ready")))
    charthouse.ok("install", "web", database, "--set=claim=true")
    before = uid(kubectl, "pvc", "data"), passwords(kubectl)
    signal_when(charthouse, ("uninstall", "web"), lambda: uid(kubectl, "pod", "stuck"), number)
    if then == "uninstall":
        result = charthouse("uninstall", "web", "--timeout=3s", JSON)
        assert [each["object"]["name"] for each in events(result, "hook_started")] == ["stuck"]
        charthouse.ok("uninstall", "web", "--no-hooks")
        assert (uid(kubectl, "pvc", "data"), statuses(kubectl)) == (None, {})
        return
    failing = ("--reuse-values", "--set=image=never-ready", "--rollback-on-failure", "--timeout=8s")
    assert "has been rolled back" in charthouse.fails("upgrade", "--install", "web", database, *failing)
    assert started(charthouse("upgrade", "--install", "web", database, JSON)) == ["post-upgrade migrate"]
    assert (uid(kubectl, "pvc", "data"), passwords(kubectl)) == before


def test_a_password_outlasts_an_uninstall_that_had_deleted_its_secret(charthouse, kubectl, database):
    (database / "templates/stuck.yaml").write_text(str(hook("stuck", "post-delete", "Pod", "never-ready")))
    charthouse.ok("install", "web", database)
    before = passwords(kubectl)
    signal_when(charthouse, ("uninstall", "web"), lambda: uid(kubectl, "pod", "stuck"), signal.SIGTERM)
    assert uid(kubectl, "secret", "login") is None
    charthouse.ok("upgrade", "--install", "web", database)
    assert passwords(kubectl) == before


def test_what_an_interrupted_uninstall_is_deleting_is_made_again(charthouse, kubectl, tmp_path):
    chart = chart_of(tmp_path, config_map("a"))
    charthouse.ok("install", "web", chart)
    kubectl.ok("patch", "configmap", "a", "-p", '{"metadata": {"finalizers": ["example.com/slow"]}}')
    signal_when(charthouse, ("uninstall", "web", "--wait"), lambda: not uid(kubectl, "configmap", "a"), signal.SIGTERM)
    with charthouse.start("upgrade", "--install", "web", chart, "--progress=plain") as process:
        assert any("example.com/slow" in line for line in iter(process.stderr.readline, ""))
        kubectl.ok("patch", "configmap", "a", "--type=merge", "-p", '{"metadata": {"finalizers": null}}')
        process.communicate()
    assert process.returncode == 0 and uid(kubectl, "configmap", "a")


def test_a_hook_that_ended_after_the_kill_counts_and_its_helpers_stay_for_the_next(
    charthouse, kubectl, proxy, tmp_path
):
    account = hook("account", "pre-install", "ServiceAccount", delete_policy="hook-succeeded")
    chart = chart_of(tmp_path, account, job("first", hook="pre-install"), job("second", hook="pre-install"))
    args = ("install", "web", chart, SHORT_LEASE)
    signal_at(proxy, charthouse, args, lambda request: request.is_write and "/jobs/first?" in request.path).wait()
    result = charthouse(*args, JSON)
    assert started(result) == ["pre-install second"]
    assert [(each["action"], each["object"]["name"]) for each in events(result, "change")] == [
        ("created", "second"), ("deleted", "account"),
    ]  # fmt: skip


@SIGNALS
@pytest.mark.parametrize("policy", ["before-hook-creation", "hook-succeeded"])
def test_a_hook_that_cannot_start_blocks_nothing(charthouse, kubectl, tmp_path, number, policy):
    def chart(image):
        migration = job("migrate-{{ .Release.Name }}", image, "pre-install,pre-upgrade")
        migration["metadata"]["annotations"]["helm.sh/hook-delete-policy"] = policy
        return chart_of(tmp_path, migration)

    for name in "ab":
        is_due = lambda name=name: uid(kubectl, "job", f"migrate-{name}")  # noqa: E731
        signal_when(charthouse, ("install", name, chart("never-ready")), is_due, number)
    charthouse.ok("uninstall", "a", "--no-hooks", "--timeout=30s")
    assert started(charthouse("upgrade", "-i", "b", chart("app"), "--timeout=30s", JSON)) == ["pre-install migrate-b"]


def test_a_hook_that_vanishes_unfinished_has_failed_even_with_a_ttl(charthouse, kubectl, tmp_path):
    migration = job("migrate", "endless", "pre-install")
    migration["spec"]["ttlSecondsAfterFinished"] = 3600
    with charthouse.start("install", "web", chart_of(tmp_path, migration, config_map("a"))) as process:
        eventually(lambda: uid(kubectl, "job", "migrate"))
        kubectl.ok("delete", "job", "migrate")
        assert "it was deleted before it finished" in process.communicate()[1]
    assert (statuses(kubectl), uid(kubectl, "configmap", "a")) == ({1: "failed"}, None)


@pytest.mark.parametrize(("image", "status"), [("app", "deployed"), ("exit-1", "failed")])
def test_a_hook_that_its_ttl_removed_unseen_is_judged_by_its_end(charthouse, kubectl, proxy, tmp_path, image, status):
    migration = job("migrate", image, "pre-install")
    migration["spec"]["ttlSecondsAfterFinished"] = 0

    def rule(request):
        is_looking = request.method == "GET" and "/jobs?" in request.path
        return DROP if is_looking and kubectl.json("get", "jobs")["items"] else None

    proxy.rule = rule
    charthouse.using(proxy.kubeconfig)("install", "web", chart_of(tmp_path, migration))
    assert statuses(kubectl) == {1: status}


@pytest.mark.parametrize("by", ["the manifest", "an operator"])
def test_a_hook_of_a_kind_that_was_registered_meanwhile_is_found(charthouse, kubectl, namespace, tmp_path, by):
    crd, annotations = definition(f"{namespace}.test", "Crate"), {"helm.sh/hook": "post-install"}
    crate = thing(f"{namespace}.test/v1", "Crate", "z", {"annotations": annotations})
    slow = job("slow", hook="post-install")
    slow["spec"]["suspend"] = True
    with charthouse.start("install", "web", chart_of(tmp_path, crate, slow if by == "an operator" else crd)) as process:
        if by == "an operator":
            eventually(lambda: uid(kubectl, "job", "slow"))
            create(kubectl, crd)
            kubectl.ok("patch", "job", "slow", "-p", '{"spec": {"suspend": false}}')
        said = process.communicate()[1]
    assert process.returncode == 0, said
    assert uid(kubectl, crd["metadata"]["name"], "z")
