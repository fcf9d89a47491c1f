"""Each platform manages a release on the cluster that control_plane.py runs."""

import json
import os
import secrets
import signal
import time
from pathlib import Path

import pytest
from machines import ROOT

HELLO = ROOT / "examples/charts/hello"


@pytest.fixture
def kubeconfig():
    return Path(os.environ["CHARTHOUSE_TEST_KUBECONFIG"])


@pytest.fixture
def release():
    return "web", f"--namespace=test-{secrets.token_hex(5)}"


def test_a_release_is_installed_upgraded_and_removed(machine, command, helm, kubeconfig, release, tmp_path):
    def ask_helm(*question):
        return helm(*question, *release, env={"KUBECONFIG": str(kubeconfig)})

    separator = ";" if machine.target.system == "windows" else ":"
    env = {"KUBECONFIG": separator.join(map(machine.path, [tmp_path / "missing", kubeconfig]))}
    machine.ok(command, "install", *release, HELLO, "--create-namespace", env=env)
    machine.ok(command, "upgrade", *release, HELLO, "--set=greeting=Ahoy", env=env)
    history = json.loads(ask_helm("history", "-o=json").stdout)
    assert [revision["status"] for revision in history] == ["superseded", "deployed"]
    assert "Ahoy" in ask_helm("get", "manifest").stdout
    machine.ok(command, "uninstall", *release, env=env)
    assert "not found" in ask_helm("status").stderr


def test_an_interrupted_install_is_recorded_as_failed(machine, command, helm, kubeconfig, release, make_chart):
    def status():
        done = helm("status", *release, "-o=json", env={"KUBECONFIG": str(kubeconfig)})
        return done.stdout and json.loads(done.stdout)["info"]["status"]

    spec = {"containers": [{"name": "main", "image": "never-ready"}], "automountServiceAccountToken": False}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec | {"serviceAccountName": "a"}}
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "a"}}
    chart = make_chart({"templates/a.yaml": json.dumps(account), "templates/b.yaml": json.dumps(pod)})
    flags = ["--create-namespace", "--wait", "--timeout=2m", "--kubeconfig", kubeconfig]
    with machine.start(command, "install", *release, chart, *flags) as process:
        while process.poll() is None and status() != "pending-install":
            time.sleep(0.2)
        # Wine makes Ctrl-C of it.
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    assert process.returncode == 1 and b"cancel" in errors, output
    assert status() == "failed"


@pytest.mark.only("windows")
def test_a_plugin_for_credentials_may_be_a_batch_file(machine, command, kubeconfig, tmp_path):
    config = json.loads(kubeconfig.read_text())
    user = config["users"][0]["user"]
    answer = {"kind": "ExecCredential", "status": {"token": user.pop("token")}}
    (tmp_path / "login.cmd").write_text(f"@echo {json.dumps(answer)}\r\n")
    user["exec"] = {"apiVersion": "client.authentication.k8s.io/v1", "command": r".\login"}
    (tmp_path / "config").write_text(json.dumps(config))
    assert machine.ok(command, "list", "-o=json", "--kubeconfig", tmp_path / "config") == b"[]\n"
