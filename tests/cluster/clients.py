"""Command-line clients that are tied to the test cluster."""

import json
import secrets
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path

from control_plane import environment


@dataclass(frozen=True)
class Program:
    """charthouse, helm or kubectl, with a kubeconfig whose context names the namespace."""

    path: Path
    kubeconfig: Path

    def __call__(self, *args, env=None, **options):
        options = {"capture_output": True, "text": True, "timeout": 360} | options
        return subprocess.run([self.path, *map(str, args)], env=environment(self.kubeconfig) | (env or {}), **options)

    def ok(self, *args, **options):
        """The standard output of a command that must succeed."""
        result = self(*args, **options)
        assert result.returncode == 0, f"{self.path} {args}: {result.stderr}"
        return result.stdout

    def fails(self, *args, **options):
        """The standard error of a command that must fail."""
        result = self(*args, **options)
        assert result.returncode == 1, f"{self.path} {args}: exit {result.returncode}: {result.stderr}"
        return result.stderr

    def json(self, *args, **options):
        return json.loads(self.ok(*args, "-o", "json", **options))

    def start(self, *args, env=None, **options):
        """A running process, which the caller must end."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([self.path, *map(str, args)], env=environment(self.kubeconfig) | (env or {}), **options)

    def using(self, kubeconfig):
        return replace(self, kubeconfig=kubeconfig)


def derive_kubeconfig(base, namespace=None, token=None):
    """A copy of a kubeconfig, beside it, with another namespace or token."""
    config = json.loads(base.read_text())
    if namespace:
        config["contexts"][0]["context"]["namespace"] = namespace
    if token:
        config["users"][0]["user"] = {"token": token}
    path = base.with_name(f"kubeconfig-{secrets.token_hex(6)}")
    path.touch(0o600)
    path.write_text(json.dumps(config))
    return path


def create_namespace(kubectl):
    """Makes a namespace and returns its name. It has at once the account that pods need."""
    name = f"test-{secrets.token_hex(5)}"
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": name}}
    kubectl.ok("apply", "--server-side", "--validate=false", "-f-", input=json.dumps(namespace) + json.dumps(account))
    return name


class Account:
    """A service account with all rights, in its namespace or everywhere. The audit log records its requests."""

    def __init__(self, kubectl, namespace, cluster_wide):
        name = f"user-{secrets.token_hex(4)}"
        binding = "clusterrolebinding" if cluster_wide else "rolebinding"
        kubectl.ok("create", "serviceaccount", name)
        kubectl.ok("create", binding, name, "--clusterrole=cluster-admin", f"--serviceaccount={namespace}:{name}")
        self.user = f"system:serviceaccount:{namespace}:{name}"
        self.kubeconfig = derive_kubeconfig(kubectl.kubeconfig, token=kubectl.ok("create", "token", name).strip())
        self.seen = 0

    def requests(self):
        """The verb and URI of each request since the last call."""
        with open(self.kubeconfig.with_name("audit.log")) as log:
            entries = [json.loads(line) for line in log if f'"username":"{self.user}"' in line]
        entries, self.seen = entries[self.seen :], len(entries)
        return [(entry["verb"], entry["requestURI"]) for entry in entries]


def eventually(check, seconds=60):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.1)
    return result
