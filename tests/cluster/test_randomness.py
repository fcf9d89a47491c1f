"""What `diff upgrade` and ensure count as regenerated, and what as a change."""

import base64
import gzip
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from manifests import config_map
from releases import create, write_chart

VALUES = "{password: one, host: a.example, admin: false, token: ''}"
INPUTS = """\
{{- $db := dig "data" "host" "none" (lookup "v1" "ConfigMap" .Release.Namespace "outside") }}
apiVersion: v1
kind: Secret
metadata: {name: all}
data:
  auth: {{ htpasswd "ada" .Values.password | b64enc }}
  cert: {{ (genSelfSignedCert .Values.host nil (list .Values.host) 365).Cert | b64enc }}
  settings: {{ dict "a" uuidv4 "admin" .Values.admin "salt" (randAlphaNum 12) | toJson | b64enc }}
  url: {{ printf "pg://u:%s@%s/db" (randAlphaNum 16) $db | b64enc }}
  token: {{ .Values.token | default (randAlphaNum 6) | b64enc }}
  time: {{ now | unixEpoch | b64enc }}
"""
KEEPER = """\
{{- $old := lookup "v1" "Secret" .Release.Namespace "login" }}
{{- if and .Release.IsUpgrade (not $old) }}{{ fail "the password is gone" }}{{ end }}
{{- $password := "" }}
{{- if $old }}{{ $password = $old.data.password | b64dec }}{{ else }}{{ $password = randAlphaNum 16 }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ $password | b64enc }}
"""
CHECKSUM = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: user}
data:
  checksum: x{{ print (include "app/templates/login.yaml" .) .Values.host | sha256sum }}
"""
CERTIFICATE = """\
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }} }
data: {tls.crt: {{ (genSelfSignedCert "a.example" nil (list "a.example") 365).Cert | b64enc }} }
"""


def changed(charthouse, chart, *args, name="web"):
    """The fields that count as changes. The exit status must agree."""
    result = charthouse("diff", "upgrade", name, chart, "--detailed-exitcode", "-o", "json", *args)
    assert result.returncode in (0, 2), result.stderr
    changes = json.loads(result.stdout)["changes"]
    assert result.returncode == (2 if changes else 0)
    return [field["path"] for change in changes for field in change["fields"] or [{"path": change["action"]}]]


def ensure(charthouse, chart, *args):
    return charthouse.json("upgrade", "--install", "--skip-unchanged", "web", chart, *args)["reason"]


def record_of(kubectl):
    secret = kubectl.json("get", "secret", "sh.helm.release.v1.web.v1")
    return json.loads(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"]))))


@pytest.fixture(params=["charthouse", "helm", "helm3"])
def installer(request):
    """Only ours writes an account into the record."""
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("folder", ["", "charts/db/"], ids=["chart", "subchart"])
def test_a_changed_input_of_a_random_value_is_a_change(charthouse, installer, kubectl, tmp_path, folder):
    files = {f"{folder}values.yaml": VALUES, f"{folder}templates/all.yaml": INPUTS}
    if folder:
        files[f"{folder}Chart.yaml"] = "apiVersion: v2\nname: db\nversion: 1.0.0"
    chart, prefix = write_chart(tmp_path, files), "db." if folder else ""
    create(kubectl, config_map("outside", host="old"))
    installer.ok("install", "web", chart, f"--set={prefix}token=chosen")

    assert changed(charthouse, chart) == []
    assert changed(charthouse, chart, "--live") == []
    for setting, field in [("password=two", "auth"), ("host=b.example", "cert"), ("admin=true", "settings")]:
        assert changed(charthouse, chart, "--reuse-values", f"--set={prefix}{setting}") == [f"data.{field}"]
    assert changed(charthouse, chart, "--reset-values") == ["data.token"]
    (chart / folder / "values.yaml").write_text("{password: two, host: b.example, admin: true, token: ''}")
    assert changed(charthouse, chart) == ["data.auth", "data.cert", "data.settings"]
    (chart / folder / "values.yaml").write_text(VALUES)
    kubectl.ok("patch", "configmap", "outside", "-p", '{"data": {"host": "new"}}')
    assert changed(charthouse, chart) == ["data.url"]


OPAQUE = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: db}
data:
  checksum: x{{ printf "%s %s" SETTING (randAlphaNum 16) | sha256sum }}
  encoded: x{{ printf "%s %s" SETTING (randAlphaNum 16) | b64enc | sha1sum }}
  lowered: {{ printf "%s://%s" SETTING (randAlphaNum 16) | lower }}
  pure: x{{ randAlphaNum 16 | lower | sha256sum }}
"""
HIDDEN = ["data.checksum", "data.encoded", "data.lowered"]


@pytest.mark.parametrize("repository", ["", "file://../db", "https://charts.example.com"])
def test_a_changed_subchart_under_a_checksum_is_a_change(charthouse, installer, tmp_path, repository):
    def write(setting, version):
        dependency = {"name": "db", "version": version, "repository": repository}
        metadata = {"apiVersion": "v2", "name": "app", "version": "1.0.0", "dependencies": [dependency]}
        files = {
            "Chart.yaml": json.dumps(metadata),
            "charts/db/Chart.yaml": f"apiVersion: v2\nname: db\nversion: {version}",
            "charts/db/templates/db.yaml": OPAQUE.replace("SETTING", json.dumps(setting)),
        }
        return write_chart(tmp_path, files)

    is_published = repository.startswith("https")
    chart = write("old", "1.0.0")
    installer.ok("install", "web", chart)
    # Helm's record cannot show that a local subchart is the same.
    assert changed(charthouse, chart) == ([] if is_published or installer is charthouse else HIDDEN)
    assert changed(charthouse, write("new", "1.0.1" if is_published else "1.0.0")) == HIDDEN


def test_a_changed_lookup_under_a_checksum_is_a_change(charthouse, installer, kubectl, tmp_path):
    setting = '(lookup "v1" "ConfigMap" .Release.Namespace "outside").data.host'
    chart = write_chart(tmp_path, {"templates/db.yaml": OPAQUE.replace("SETTING", setting)})
    create(kubectl, config_map("outside", host="old"))
    installer.ok("install", "web", chart)
    kubectl.ok("patch", "configmap", "outside", "-p", '{"data": {"host": "new"}}')
    assert changed(charthouse, chart) == HIDDEN


def test_ensure_sees_a_looked_up_host_beside_a_password(charthouse, kubectl, tmp_path):
    chart = write_chart(tmp_path, {"values.yaml": VALUES, "templates/all.yaml": INPUTS})
    assert [ensure(charthouse, chart), ensure(charthouse, chart)] == ["absent", "unchanged"]
    create(kubectl, config_map("outside", host="new"))
    assert [ensure(charthouse, chart), ensure(charthouse, chart)] == ["manifest_changed", "unchanged"]
    charthouse.ok("upgrade", "web", chart, "--set=password=two")
    charthouse.ok("rollback", "web")
    assert (ensure(charthouse, chart), changed(charthouse, chart)) == ("unchanged", [])


def keeper_chart(tmp_path, keeper=KEEPER):
    files = {"values.yaml": VALUES, "templates/login.yaml": keeper, "templates/user.yaml": CHECKSUM}
    return write_chart(tmp_path, files)


def test_a_kept_password_under_a_checksum(charthouse, installer, kubectl, tmp_path):
    chart = keeper_chart(tmp_path)
    installer.ok("install", "web", chart)
    assert changed(charthouse, chart) == []
    assert changed(charthouse, chart, "--set=host=b.example") == ["data.checksum"]
    kubectl.ok("patch", "secret", "login", "-p", '{"stringData": {"password": "rotated-by-hand!"}}')
    # The Secret has that password already, so the upgrade leaves it as it is.
    assert changed(charthouse, chart) == ["data.checksum"]


def test_a_password_that_the_chart_fails_to_keep_is_a_change(charthouse, installer, tmp_path):
    chart = keeper_chart(tmp_path, KEEPER.replace("$old.data.password | b64dec", '"forgotten"'))
    installer.ok("install", "web", chart)
    assert changed(charthouse, chart) == ["data.password", "data.checksum"]


def test_ensure_restores_a_kept_password_at_any_revision(charthouse, kubectl, tmp_path):
    chart = keeper_chart(tmp_path)
    for host in ("a", "b"):
        charthouse.ok("upgrade", "--install", "web", chart, f"--set=host={host}")
        assert ensure(charthouse, chart) == "unchanged"
        before = kubectl.json("get", "secret", "login")["data"]
        kubectl.ok("delete", "secret", "login")
        assert ensure(charthouse, chart) == "objects_missing"
        assert kubectl.json("get", "secret", "login")["data"] == before


def test_a_post_renderer_works_on_both_sides(charthouse, tmp_path):
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\ndata: {url: '{{ uuidv4 }}@HOST'}"
    chart, program = write_chart(tmp_path, {"templates/map.yaml": text}), tmp_path / "rename"
    program.write_text('#!/bin/sh\nsed "s/NAME/map/; s/HOST/$1/"')
    program.chmod(0o755)

    def to(host):
        return f"--post-renderer={program}", f"--post-renderer-args={host}"

    assert [ensure(charthouse, chart, *to("one")) for _ in range(2)] == ["absent", "unchanged"]
    assert changed(charthouse, chart, *to("one")) == []
    assert changed(charthouse, chart, *to("two")) == ["data.url"]
    assert ensure(charthouse, chart, *to("two")) == "manifest_changed"


def test_the_account_is_small_and_stays_in_the_record(charthouse, helm, kubectl, tmp_path):
    chart = write_chart(tmp_path, {"values.yaml": VALUES, "templates/all.yaml": INPUTS})
    charthouse.ok("install", "web", chart)
    account = record_of(kubectl)["charthouse_randomness"]
    assert len(account) < 150
    assert "charthouse_randomness" not in charthouse.json("status", "web")
    assert account.split()[-1] not in json.dumps(kubectl.json("get", "secret", "sh.helm.release.v1.web.v1")["metadata"])
    helm.ok("upgrade", "web", chart)
    assert changed(charthouse, chart) == []


def test_a_full_record_does_without_an_account(charthouse, kubectl, tmp_path):
    """The record fits with some 15 KiB to spare, and the account would take twice that."""
    template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: many}\ndata:\n"
    template += "{{ range until 2000 }}\n  k{{ . }}: x{{ randAlpha 6 }}{{ end }}"
    chart = write_chart(tmp_path, {"templates/many.yaml": template})
    (chart / "ballast").write_bytes(random.Random(0).randbytes(730_000))
    charthouse.ok("install", "web", chart)
    assert "charthouse_randomness" not in record_of(kubectl)
    assert ensure(charthouse, chart) == "unchanged"


@pytest.mark.parametrize("releases", [2, pytest.param(100, marks=pytest.mark.exhaustive)])
def test_an_unchanged_certificate_is_never_a_change(charthouse, helm, tmp_path, releases):
    """Ten diffs of each release, every second one of which Helm has installed."""
    chart = write_chart(tmp_path, {"templates/tls.yaml": CERTIFICATE})

    def diffs(number):
        (helm if number % 2 else charthouse).ok("install", f"r{number}", chart)
        return [changed(charthouse, chart, name=f"r{number}") for _ in range(10)]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(diffs, range(releases))) == [[[]] * 10] * releases


@pytest.mark.parametrize("installer", ["charthouse", "helm"])
def test_a_kept_password_that_the_chart_would_no_longer_find_is_a_change(charthouse, helm, tmp_path, installer):
    template = """{{- $old := lookup "v1" "Secret" .Release.Namespace "login" }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ dig "data" .Values.key (randAlphaNum 16 | b64enc) $old }}
  fresh: {{ randAlphaNum 16 | b64enc }}
"""
    chart = write_chart(tmp_path, {"values.yaml": "key: password", "templates/login.yaml": template})
    {"charthouse": charthouse, "helm": helm}[installer].ok("install", "web", chart)
    assert charthouse.json("diff", "upgrade", "web", chart, "--set=unread=1")["changes"] == []
    (change,) = charthouse.json("diff", "upgrade", "web", chart, "--set=key=other")["changes"]
    assert [field["path"] for field in change["fields"]] == ["data.password"]
