"""A stand-in for scheduler, kubelet and cloud provider. No container runs; a pod's image decides its status:

  the name contains "never-ready"     Pending, ImagePullBackOff
  the name contains "exit-1"          Failed (CrashLoopBackOff under restartPolicy Always)
  the name contains "endless"         Running and Ready, whatever its restartPolicy
  restartPolicy Never or OnFailure    Succeeded
  anything else                       Running and Ready

It also finishes pod deletion, binds claims, gives LoadBalancer Services an address and serves logs.
"""

import socketserver
import ssl
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from kube_api import HOST, Api, Json

NODE = "test-node"
SOCKET = "egress.sock"
LOG_LINES = 50


def pod_outcome(spec: Json) -> tuple[str, Json]:
    """The phase and container state that a pod with this spec settles in."""
    images = " ".join(c["image"] for c in spec.get("initContainers", []) + spec["containers"])
    restarts = spec["restartPolicy"] == "Always"
    if "never-ready" in images:
        return "Pending", {"waiting": {"reason": "ImagePullBackOff"}}
    if "exit-1" in images and restarts:  # A ReplicaSet would replace Failed pods without end.
        return "Running", {"waiting": {"reason": "CrashLoopBackOff"}}
    if "exit-1" in images:
        return "Failed", {"terminated": {"exitCode": 1, "reason": "Error"}}
    if restarts or "endless" in images:
        return "Running", {"running": {}}
    return "Succeeded", {"terminated": {"exitCode": 0, "reason": "Completed"}}


def run_pod(api: Api, path: str, pod: Json) -> None:
    meta, spec, status = pod["metadata"], pod["spec"], pod["status"]
    if "deletionTimestamp" in meta:
        if meta.get("deletionGracePeriodSeconds"):
            api.call("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": meta["uid"]}})
    elif "nodeName" not in spec:
        api.call("POST", f"{path}/binding", {"metadata": {"name": meta["name"]}, "target": {"name": NODE}})
    elif status["phase"] not in ("Succeeded", "Failed") and status.get("observedGeneration") != meta["generation"]:
        phase, state = pod_outcome(spec)
        ready = "running" in state
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        conditions = {"PodScheduled": True, "Initialized": True, "ContainersReady": ready, "Ready": ready}
        api.call(
            "PATCH",
            f"{path}/status",
            {
                "metadata": {"resourceVersion": meta["resourceVersion"]},
                "status": {
                    "observedGeneration": meta["generation"],
                    "phase": phase,
                    "startTime": now,
                    "conditions": [
                        {"type": name, "status": str(met), "lastTransitionTime": now}
                        for name, met in conditions.items()
                    ],
                    "containerStatuses": [
                        {"name": c["name"], "image": c["image"], "ready": ready, "state": state}
                        for c in spec["containers"]
                    ],
                },
            },
        )


def provision_claim(api: Api, _path: str, claim: Json) -> None:
    """Create a volume reserved for the claim; the real binder does the rest."""
    meta, spec = claim["metadata"], claim["spec"]
    if "volumeName" not in spec:
        api.call(
            "POST",
            "/api/v1/persistentvolumes",
            {
                "metadata": {"name": f"pvc-{meta['uid']}"},
                "spec": {
                    **{key: spec.get(key) for key in ("accessModes", "storageClassName", "volumeMode")},
                    "capacity": spec["resources"]["requests"],
                    "claimRef": {key: meta[key] for key in ("namespace", "name", "uid")},
                    "csi": {"driver": "test-cluster", "volumeHandle": meta["uid"]},
                },
            },
        )


def expose_service(api: Api, path: str, service: Json) -> None:
    if service["spec"]["type"] == "LoadBalancer" and not service["status"]["loadBalancer"]:
        address = f"192.0.2.{int(service['metadata']['resourceVersion']) % 254 + 1}"
        api.call("PATCH", f"{path}/status", {"status": {"loadBalancer": {"ingress": [{"ip": address}]}}})


class Logs(BaseHTTPRequestHandler):
    """Where every outgoing connection of the API server ends. It answers as the kubelet, and forwards nothing."""

    tls: ssl.SSLContext

    def do_CONNECT(self) -> None:
        if self.path != f"{HOST}:10250":
            return self.send_error(403)
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with suppress(OSError), self.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            Logs(tunnel, self.client_address, self.server)

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        container, tail = url.path.rpartition("/")[2], int(parse_qs(url.query).get("tailLines", [LOG_LINES])[0])
        lines = [f"{container} says {number}\n" for number in range(1, LOG_LINES + 1)]
        self.send_response(200)
        self.end_headers()
        self.wfile.write("".join(lines[-tail:]).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def start(stack: ExitStack, api: Api, home: Path) -> None:
    labels = {"kubernetes.io/hostname": NODE, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    status = {
        "conditions": [{"type": "Ready", "status": "True"}],
        "addresses": [{"type": "InternalIP", "address": HOST}],
    }
    api.call("POST", "/api/v1/nodes", {"metadata": {"name": NODE, "labels": labels}, "status": status})
    for watch in (("pods", run_pod), ("persistentvolumeclaims", provision_claim), ("services", expose_service)):
        threading.Thread(target=api.watch, args=watch, daemon=True).start()
    Logs.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    Logs.tls.load_cert_chain(home / "server.crt", home / "server.key")
    server = stack.enter_context(socketserver.ThreadingUnixStreamServer(str(home / SOCKET), Logs))
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    stack.callback(server.shutdown)
