"""`upgrade --install --skip-unchanged`."""

import os
import select
from pathlib import Path

from clients import Program
from manifests import config_map
from releases import MAPS, create, hook, live_maps, maps_chart, statuses, write_chart

PASSWORDS = """{{- $old := lookup "v1" "Secret" .Release.Namespace "login" }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  kept: {{ dig "data" "kept" (randAlphaNum 16 | b64enc) $old }}
  fresh: {{ randAlphaNum 16 | b64enc }}
  registry: {{ htpasswd "user" .Values.password | b64enc }}
"""
STAMPS = """apiVersion: v1
kind: ConfigMap
metadata: {name: stamps}
data:
  day: {{ now | date "2006-01-02" | quote }}
  time: {{ now | unixEpoch | quote }}
  revision: "{{ .Release.Revision }} {{ .Release.IsInstall }}"
  checksum: {{ (include "app/templates/login.yaml" . | fromYaml).data.kept | sha256sum }}
  outside: {{ dig "data" "text" "none" (lookup "v1" "ConfigMap" .Release.Namespace "outside") }}
"""


def ensure(charthouse, chart, *args):
    result = charthouse.json("upgrade", "--install", "--skip-unchanged", "web", chart, *args)
    return result["reason"], result["version"]


def test_generated_passwords_and_times_are_no_change(charthouse, kubectl, tmp_path):
    files = {"templates/login.yaml": PASSWORDS, "templates/stamps.yaml": STAMPS, "values.yaml": "password: first"}
    chart = write_chart(tmp_path, files)
    assert ensure(charthouse, chart) == ("absent", 1)
    assert ensure(charthouse, chart) == ("unchanged", 1)
    # As in Harbor, this password shows only in a salted hash.
    assert ensure(charthouse, chart, "--set=password=second") == ("values_changed", 2)
    assert ensure(charthouse, chart, "--set=password=second") == ("unchanged", 2)
    create(kubectl, config_map("outside", text="new"))
    assert ensure(charthouse, chart) == ("manifest_changed", 3)

    passwords = kubectl.json("get", "secret", "login")["data"]
    kubectl.ok("delete", "secret", "login")
    assert ensure(charthouse, chart) == ("objects_missing", 3)
    assert kubectl.json("get", "secret", "login")["data"] == passwords


def test_an_edit_to_a_subchart_alone_is_a_change(charthouse, tmp_path):
    subchart = {"Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0", "templates/login.yaml": PASSWORDS}
    files = {f"charts/db/{name}": text for name, text in subchart.items()}
    chart = write_chart(tmp_path, files | {"charts/db/values.yaml": "password: first"})
    assert ensure(charthouse, chart) == ("absent", 1)
    assert ensure(charthouse, chart) == ("unchanged", 1)
    (chart / "charts/db/values.yaml").write_text("password: second")
    assert ensure(charthouse, chart) == ("manifest_changed", 2)


def test_drift_is_repaired_and_a_release_of_helm_is_upgraded_once(charthouse, helm3, kubectl, tmp_path):
    chart = maps_chart(tmp_path, "ab")
    helm3.ok("install", "web", chart)
    assert ensure(charthouse, chart) == ("manifest_changed", 2)
    kubectl.ok("patch", "configmap", "a", "-p", '{"data": {"text": "edited"}}')
    assert ensure(charthouse, chart, "--force-conflicts") == ("objects_drifted", 2)
    assert live_maps(kubectl) == dict.fromkeys("ab", "one")
    charthouse.fails(
        "upgrade", "web", maps_chart(tmp_path, "a", {"templates/h.yaml": hook("h", "pre-upgrade", "Pod", "exit-1")})
    )
    assert ensure(charthouse, chart) == ("failed", 4)


def test_200_objects_take_few_requests_and_rights_to_one_namespace(charthouse, account, tmp_path):
    user = account()
    charthouse, chart = charthouse.using(user.kubeconfig), maps_chart(tmp_path, [f"map-{n}" for n in range(200)])
    charthouse.ok("install", "web", chart, "--create-namespace")
    assert 200 < len(user.requests()) <= 230
    assert ensure(charthouse, chart) == ("unchanged", 1)
    requests = user.requests()
    assert 0 < len(requests) <= 20
    assert {verb for verb, _ in requests} <= {"get", "list"}


def test_a_list_reads_only_the_releases_that_it_shows(charthouse, account, tmp_path):
    for name in "abcd":
        charthouse.ok("install", name, maps_chart(tmp_path, name))
    user = account()
    assert charthouse.using(user.kubeconfig).ok("list", "-q", "--max=1", "--offset=2") == "c\n"
    assert [verb for verb, _ in user.requests()] == ["list", "get"]


def test_ten_times_the_releases_take_no_more_requests_but_to_list_them(charthouse, account, tmp_path):
    user, chart = account(), maps_chart(tmp_path, "a")

    def requests(*args):
        charthouse.using(user.kubeconfig).ok(*args)
        return len(user.requests())

    def costs(others):
        for number in others:
            charthouse.ok("install", f"other-{number}", chart, f"--set=maps={{map-{number}}}")
        listing, ensuring = requests("list"), ("upgrade", "-i", "web", chart, "--skip-unchanged")
        return listing, [requests(*args) for args in (ensuring, ensuring, ("status", "web"), ("uninstall", "web"))]

    (few_listed, few), (many_listed, many) = costs(range(2)), costs(range(2, 20))
    assert many == few and many_listed <= 10 * few_listed


def test_the_reconciler_example(account, kubectl, tmp_path):
    program = Path(os.environ.get("RECONCILER", Path(__file__).parents[2] / "target/debug/examples/reconciler"))
    chart = write_chart(tmp_path, {"values.yaml": "maps: [a, b]", "templates/maps.yaml": MAPS})
    user = account()

    def next_line(process):
        assert select.select([process.stdout], [], [], 60)[0], "the reconciler is silent"
        return process.stdout.readline().strip()

    for first in ("Absent: revision 1, 2 objects written", "Unchanged: revision 1, 0 objects written"):
        process = Program(program, user.kubeconfig).start("web", chart, "text=two")
        try:
            assert next_line(process) == first
            kubectl.ok("delete", "configmap", "a")
            assert next_line(process) == "ObjectsMissing: revision 1, 1 objects written"
        finally:
            process.kill()
            process.communicate()
        # Both rounds and the watch share the handle's list of APIs.
        assert [uri for _, uri in user.requests()].count("/apis") == 1
    assert (live_maps(kubectl), statuses(kubectl)) == (dict.fromkeys("ab", "two"), {1: "deployed"})
