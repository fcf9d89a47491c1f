"""Kubeconfigs, credentials and proxies. Helm gets the same file wherever it is to work."""

import base64
import json
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from control_plane import PROGRAMS, environment
from releases import maps_chart, write_chart
from tunnel import Tunnel

YAML = """apiVersion: v1
kind: Config
current-context: tést
preferences: {{}}
clusters:
- name: test
  cluster:
    server: {server}
    certificate-authority-data: {authority}
users:
- name: admin
  user:
    token: {token}
contexts:
- name: tést
  context: {{cluster: test, user: admin, namespace: {namespace}}}
"""
# It prints the answers one after another, the last again and again, and logs what it was told.
PLUGIN = """import json, os, sys
with open(os.environ["LOG"], "a+") as log:
    print(os.environ["KUBERNETES_EXEC_INFO"].strip(), file=log)
    log.seek(0)
    status = json.loads(sys.argv[min(len(log.readlines()), len(sys.argv) - 1)])
print(json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}))
"""


class Home:
    """A folder for variants of the test's kubeconfig."""

    def __init__(self, folder, kubeconfig):
        self.folder, self.config = folder, json.loads(kubeconfig.read_text())
        self.cluster, self.context = self.config["clusters"][0]["cluster"], self.config["contexts"][0]["context"]
        self.server, self.token = self.cluster["server"], self.config["users"][0]["user"]["token"]
        self.authority = self.cluster["certificate-authority-data"]
        self.yaml = YAML.format(namespace=self.context["namespace"], **vars(self))
        self.write("ca.crt", base64.b64decode(self.authority))

    def write(self, name, content):
        (self.folder / name).touch(0o700)
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.folder / name

    def variant(self, cluster=None, user=None, **fields):
        clusters = [{"name": "test", "cluster": self.cluster | (cluster or {})}]
        users = [{"name": "admin", "user": {"token": self.token} if user is None else user}]
        return json.dumps(self.config | {"clusters": clusters, "users": users} | fields, indent="\t")

    def plugin(self, *answers, **fields):
        self.write("plugin", f"#!{sys.executable}\n{PLUGIN}")
        env = [{"name": "LOG", "value": str(self.write("log", ""))}]
        plugin = {"command": "./plugin", "args": [*map(json.dumps, answers)], "env": env, "interactiveMode": "Never"}
        user = {"exec": {"apiVersion": "client.authentication.k8s.io/v1"} | plugin | fields}
        return self.write("config", self.variant(user=user))

    def runs(self):
        return [json.loads(line)["spec"] for line in (self.folder / "log").read_text().splitlines()]


@pytest.fixture
def home(kubeconfig, charthouse, tmp_path):
    charthouse.ok("install", "web", maps_chart(tmp_path, "a"))
    return Home(tmp_path, kubeconfig)


@pytest.fixture
def both_list(home, charthouse, helm):
    def check(paths, *flags, env=None):
        # Without a cluster of its own, Helm would try localhost:8080.
        env = {"KUBECONFIG": str(paths), "KUBERNETES_MASTER": home.server} | (env or {})
        assert [program.ok(*flags, "list", "-q", env=env) for program in (helm, charthouse)] == ["web\n"] * 2

    return check


@pytest.fixture
def identity(home, cluster):
    """An administrator's certificate and key."""
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=admin/O=system:masters"
    request += " -addext basicConstraints=CA:FALSE -keyout client.key -out client.crt"
    signer = ["-CA", cluster.with_name("ca.crt"), "-CAkey", cluster.with_name("ca.key")]
    subprocess.run([PROGRAMS / "openssl", *request.split(), *signer], cwd=home.folder, check=True, capture_output=True)
    return [(home.folder / name).read_text() for name in ("client.crt", "client.key")]


def test_a_kubeconfig_is_read_however_it_was_saved(home, both_list):
    folded = "|\n      " + "\n      ".join(home.authority[at : at + 64] for at in range(0, len(home.authority), 64))
    windows = "\ufeff" + home.yaml.replace("\n", "\r\n")
    blank = {"certificate-authority": "", "proxy-url": "", "tls-server-name": None}
    home.write("token", home.token + "\n")
    for number, content in enumerate(
        [
            home.yaml.rstrip(),
            windows,
            windows.encode("utf-16-le"),
            windows.encode("utf-16-be"),
            f"---\n{home.yaml}current-context: tést\n---\n",
            home.yaml.replace(home.authority, folded),
            home.variant(),
            home.variant(blank, {"token": home.token, "client-key-data": "", "username": "", "exec": None}),
            home.variant({"server": home.server + "/"}),
            home.variant({"certificate-authority-data": "", "certificate-authority": "ca.crt"}, {"tokenFile": "token"}),
        ]
    ):
        both_list(home.write(f"config-{number}", content))


def test_a_kubeconfig_that_cannot_serve_is_refused_with_the_cause(home, charthouse):
    for content, cause in [
        ("", "is empty"),
        ("# nothing\n", "is empty"),
        (home.yaml.replace("    token", "\ttoken"), "line 13"),
        (home.yaml.encode("utf-16")[:-1], "UTF-8"),
        (base64.b64encode(home.yaml.encode()), "base64"),
        (home.variant(**{"current-context": ""}), "no current-context"),
        (home.variant(**{"current-context": "gone"}), 'context "gone" does not exist'),
        (home.variant(clusters=[]), 'cluster "test" does not exist'),
        (home.variant(users={}), "users must be a list"),
        (home.variant(kind="Secret"), "kind is not Config"),
        (home.variant({"server": ""}), "no server"),
        (home.variant({"certificate-authority-data": "%"}), "not base64"),
        (home.variant({"certificate-authority-data": "YQ=="}), "no certificate"),
        (home.variant({"tls-server-name": "other"}), "certificate"),
        (home.variant(user={"token": [home.token]}), "wrong type"),
        (home.variant(user={"token": "wrong"}), "does not accept the credentials"),
        (home.variant(user={"tokenFile": "absent"}), "cannot read the token file"),
    ]:
        error = charthouse.fails("list", "--kubeconfig", home.write("config", content))
        assert cause in error and home.token not in error, content
    assert "cannot read the kubeconfig" in charthouse.fails("list", "--kubeconfig", home.folder / "absent")


def test_files_merge_and_flags_override_them(home, both_list):
    first = home.write("first", json.dumps({"current-context": "", "users": home.config["users"]}))
    second = home.write("second", home.variant(user={"token": "wrong"}))
    both_list(f"{home.folder / 'absent'}:{first}::{home.write('empty', '')}:{second}")
    both_list(home.write("config", home.variant(**{"current-context": "gone"})), "--kube-context", "test")
    both_list(second, "--kube-token", home.token)
    flags = ["--kube-apiserver", home.server, "--kube-token", home.token, "-n", home.context["namespace"]]
    both_list(home.folder / "empty", *flags, "--kube-ca-file", home.folder / "ca.crt")
    both_list(home.folder / "empty", *flags, "--kube-insecure-skip-tls-verify")


def test_a_client_certificate_is_a_file_or_comes_from_a_plugin(home, both_list, identity):
    both_list(home.write("files", home.variant(user={"client-certificate": "client.crt", "client-key": "client.key"})))
    both_list(home.plugin({"clientCertificateData": identity[0], "clientKeyData": identity[1]}))


def test_a_plugin_runs_once_and_again_when_its_token_is_spent(home, both_list, charthouse):
    good = {"token": home.token}
    both_list(home.plugin(good, provideClusterInfo=True))
    theirs, ours = home.runs()[-2:]
    assert (ours["interactive"], ours["cluster"]) == (False, {k: v for k, v in theirs["cluster"].items() if v})
    expired = good | {"expirationTimestamp": "2000-01-01T00:00:00Z"}
    for answers in ([good], [expired, good], [{"token": "revoked"}, good]):
        charthouse.ok("upgrade", "web", maps_chart(home.folder, "abc"), "--kubeconfig", home.plugin(*answers))
        assert len(home.runs()) == len(answers)


def test_a_plugin_that_fails_is_named_and_its_output_is_not_shown(home, charthouse):
    for fields, cause in [
        ({"command": "./absent", "installHint": "Install it first"}, "Install it first"),
        ({"command": "sh", "args": ["-c", "echo hunter2; echo log in again >&2; exit 3"]}, "log in again"),
        ({"command": "echo", "args": ["{hunter2"]}, "no ExecCredential"),
        ({"command": "sleep", "args": ["60"]}, "did not end"),
    ]:
        limit = ["--request-timeout=1s"] * (fields["command"] == "sleep")
        error = charthouse.fails("list", *limit, "--kubeconfig", home.plugin(**fields))
        assert cause in error and "hunter2" not in error


def test_a_proxy_is_the_kubeconfigs_or_the_environments(home, charthouse):
    port = urlsplit(home.server).port
    # This address reaches the same server, but is not exempt as loopback is.
    remote = {"server": f"https://0.0.0.0:{port}", "tls-server-name": "127.0.0.1"}
    with Tunnel(port) as tunnel:
        for cluster, env, is_used in [
            ({"proxy-url": f"http://user:p%40ss@{tunnel.address}"}, {"NO_PROXY": "*"}, True),
            (remote, {"HTTPS_PROXY": f"user:p%40ss@{tunnel.address}", "NO_PROXY": "other,"}, True),
            (remote, {"HTTPS_PROXY": tunnel.address, "NO_PROXY": "0.0.0.0/8"}, False),
            (remote, {"HTTP_PROXY": tunnel.address}, False),
            ({}, {"HTTPS_PROXY": tunnel.address}, False),
        ]:
            tunnel.seen.clear()
            path = home.write("config", home.variant(cluster))
            assert charthouse.ok("list", "-q", "--kubeconfig", path, env=env) == "web\n"
            assert {login for _, login in tunnel.seen} == ({"user:p@ss"} if is_used else set()), (cluster, env)


def test_a_user_and_its_groups_can_be_impersonated(home, both_list, charthouse):
    both_list(home.write("config", home.variant()), "--kube-as-user=guest", "--kube-as-group=system:masters")
    as_guest = home.write("config", home.variant(user={"token": home.token, "as": "guest"}))
    assert 'User "guest"' in charthouse.fails("list", "--kubeconfig", as_guest, "--kube-token", home.token)


def test_a_client_dry_run_needs_no_cluster(charthouse, helm, kubeconfig, tmp_path):
    chart = write_chart(tmp_path, {"values.yaml": "a: 1", "templates/NOTES.txt": "{{ .Release.Namespace }}"})
    args = ("install", "web", chart, "--dry-run=client", "--debug", "--set=b=2", "-n", "shop")
    ours, theirs = charthouse.ok(*args, env={"KUBECONFIG": str(tmp_path / "absent")}), helm.ok(*args)
    assert ours.partition("NAMESPACE")[2] == theirs.partition("NAMESPACE")[2] != ""


@pytest.mark.exhaustive
def test_a_pod_uses_its_service_account(home, binary, kubeconfig):
    """It needs user namespaces, in which the account's files get their fixed path."""
    home.write("token", home.token)
    home.write("namespace", home.context["namespace"])
    account = "/var/run/secrets/kubernetes.io/serviceaccount"
    script = (
        f'mount -t tmpfs none /var/run && mkdir -p {account} && cp token namespace ca.crt {account} && "$0" list -q'
    )
    pod = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(urlsplit(home.server).port)}
    for path in (home.folder / "absent", home.write("empty", "")):
        env = environment(kubeconfig) | pod | {"KUBECONFIG": str(path)}
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, binary]
        assert subprocess.check_output(command, cwd=home.folder, env=env, text=True) == "web\n"
