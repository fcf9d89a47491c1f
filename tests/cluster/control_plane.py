"""Runs a command against a throwaway Kubernetes control plane on 127.0.0.1.

The command gets an administrator's kubeconfig in KUBECONFIG and CHARTHOUSE_TEST_KUBECONFIG, and its exit status
becomes this script's. `make cluster-tools` installs the servers. The requests of service accounts are recorded in
audit.log, beside the kubeconfig.

The API server can reach only etcd: admission webhooks are off, and every other outgoing connection (conversion
webhooks, APIServices, logs) ends at the stand-in of node.py.
"""

import argparse
import base64
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import node
from kube_api import HOST, Api, Json

TOOLS = Path(os.environ.get("TOOLS", Path(__file__).resolve().parents[2] / ".tools")).absolute()
PROGRAMS = TOOLS / "kubernetes/bin"
START_SECONDS = 90
# Go's programs then spend memory to save time.
LAZY_COLLECTOR = {"GOGC": "400"}


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def write_config(home: Path, port: int, token: str) -> None:
    """Writes the certificates, credentials and server configuration into `home`."""
    for name, extra in (
        ("ca", "-addext keyUsage=keyCertSign"),
        ("server", f"-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:{HOST}"),
    ):
        request = f"req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name}"
        subprocess.run(
            [PROGRAMS / "openssl", *f"{request} -keyout {name}.key -out {name}.crt {extra}".split()],
            cwd=home,
            check=True,
            capture_output=True,
        )
    ca = base64.b64encode((home / "ca.crt").read_bytes()).decode()
    stand_in = {"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": str(home / node.SOCKET)}}}
    documents: dict[str, Json] = {
        "kubeconfig": {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [
                {"name": "test", "cluster": {"server": f"https://{HOST}:{port}", "certificate-authority-data": ca}}
            ],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        },
        "egress.json": {
            "apiVersion": "apiserver.k8s.io/v1beta1",
            "kind": "EgressSelectorConfiguration",
            "egressSelections": [{"name": name, "connection": stand_in} for name in ("cluster", "controlplane")],
        },
        "audit.json": {
            "apiVersion": "audit.k8s.io/v1",
            "kind": "Policy",
            "rules": [
                {
                    "level": "Metadata",
                    "userGroups": ["system:serviceaccounts"],
                    "omitStages": ["ResponseStarted", "ResponseComplete"],
                }
            ],
        },
    }
    for name, document in documents.items():
        (home / name).write_text(json.dumps(document))
    (home / "kubeconfig").chmod(0o600)
    (home / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")


def start_cluster(stack: ExitStack) -> Path:
    """Starts the control plane and returns its kubeconfig; closing `stack` stops it."""
    if not (PROGRAMS / "kube-apiserver").exists():
        sys.exit(f"{PROGRAMS} has no kube-apiserver: run `make cluster-tools`")
    home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="test-cluster-")))
    port, etcd_port, peer_port = free_ports(3)
    etcd, peer, token = f"http://{HOST}:{etcd_port}", f"http://{HOST}:{peer_port}", secrets.token_hex()
    write_config(home, port, token)
    api = Api(port, home / "ca.crt", token)
    servers: dict[str, subprocess.Popen[bytes]] = {}
    deadline = time.monotonic() + START_SECONDS

    def start(name: str, flags: str) -> None:
        with open(home / f"{name}.log", "wb") as log:
            servers[name] = stack.enter_context(
                subprocess.Popen(
                    [PROGRAMS / name, *flags.split()],
                    cwd=home,
                    env=LAZY_COLLECTOR,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            )
        stack.callback(servers[name].kill)

    def wait_for(path: str) -> None:
        while time.monotonic() < deadline and all(server.poll() is None for server in servers.values()):
            with suppress(OSError, RuntimeError):
                return api.call("GET", path)
            time.sleep(0.1)
        logs = "".join(f"\n--- {name}\n{(home / f'{name}.log').read_text()[-1500:]}" for name in servers)
        sys.exit(f"test-cluster: the cluster did not start{logs}")

    start(
        "etcd",
        f"""--data-dir=etcd --unsafe-no-fsync --heartbeat-interval=10 --election-timeout=100
        --listen-client-urls={etcd} --advertise-client-urls={etcd} --listen-peer-urls={peer}
        --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}""",
    )
    start(
        "kube-apiserver",
        f"""--etcd-servers={etcd} --bind-address={HOST} --secure-port={port}
        --advertise-address={HOST} --external-hostname={HOST} --endpoint-reconciler-type=none
        --service-cluster-ip-range=198.18.0.0/16 --egress-selector-config-file=egress.json
        --disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook,TaintNodesByCondition
        --tls-cert-file=server.crt --tls-private-key-file=server.key --token-auth-file=tokens.csv
        --authorization-mode=RBAC --allow-privileged --service-account-issuer=https://{HOST}:{port}
        --service-account-key-file=server.crt --service-account-signing-key-file=server.key
        --kubelet-preferred-address-types=InternalIP --audit-policy-file=audit.json --audit-log-path=audit.log
        --client-ca-file=ca.crt""",
    )
    wait_for("/readyz")
    node.start(stack, api, home)
    start(
        "kube-controller-manager",
        f"""--kubeconfig=kubeconfig --bind-address={HOST} --secure-port=0
        --leader-elect=false --controllers=*,-nodelifecycle,-attachdetach --flex-volume-plugin-dir=flex
        --root-ca-file=ca.crt --service-account-private-key-file=server.key
        --kube-api-qps=200 --kube-api-burst=400""",
    )
    wait_for("/api/v1/namespaces/default/serviceaccounts/default")
    return home / "kubeconfig"


def environment(kubeconfig: Path) -> dict[str, str]:
    """This process's environment, without what could point a client at another cluster."""
    foreign = ("HELM_", "KUBERNETES_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    env = {name: value for name, value in os.environ.items() if not name.upper().startswith(foreign)}
    return env | {"KUBECONFIG": str(kubeconfig), "KUBECACHEDIR": str(kubeconfig.parent / "cache"), "TZ": "UTC"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", nargs=argparse.PARSER, metavar="COMMAND")
    args = parser.parse_args()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))

    with ExitStack() as stack:
        kubeconfig = start_cluster(stack)
        env = environment(kubeconfig) | {"CHARTHOUSE_TEST_KUBECONFIG": str(kubeconfig)}
        command = stack.enter_context(subprocess.Popen(args.command, env=env))
        stack.callback(command.kill)
        status = command.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
