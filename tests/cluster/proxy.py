"""A proxy on loopback, between a client and the test cluster, that fails as a test tells it to."""

import http.client
import json
import re
import ssl
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

HOST = "127.0.0.1"
DROP = "drop"  # The request never arrives.
LOSE_ANSWER = "lose answer"  # It takes effect, but its answer never arrives.
EXPIRE = "expire"  # A watch is told that its version is too old.


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: bytes

    @property
    def is_write(self) -> bool:
        return self.method != "GET"

    @property
    def is_heartbeat(self) -> bool:
        return self.method == "PATCH" and "/sh.helm.release." in self.path


class Proxy(ThreadingHTTPServer):
    """`rule` sees each request, and returns None to pass it on, a status to answer with, or one of the faults above."""

    request_queue_size = 128

    def __init__(self, kubeconfig: Path) -> None:
        super().__init__((HOST, 0), Handler)
        config = json.loads(kubeconfig.read_text())
        self.upstream = urlsplit(config["clusters"][0]["cluster"]["server"]).port
        self.tls = ssl.create_default_context(cafile=kubeconfig.with_name("ca.crt"))
        self.rule: Callable[[Request], str | int | None] = lambda _request: None
        self.page_size = 500
        self.aggregates_discovery = True
        self.seen: list[Request] = []
        self.lock = threading.Lock()
        config["clusters"][0]["cluster"] = {"server": f"http://{HOST}:{self.server_port}"}
        self.kubeconfig = kubeconfig.with_name(f"{kubeconfig.name}-proxy")
        self.kubeconfig.touch(0o600)
        self.kubeconfig.write_text(json.dumps(config))
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_details: object) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    """Serves one request a connection, so that closing it ends the answer."""

    server: Proxy

    def relay(self) -> None:
        request = Request(self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        with self.server.lock:
            self.server.seen.append(request)
            fault = self.server.rule(request)
        with suppress(OSError, http.client.HTTPException):
            if isinstance(fault, int):
                self.answer(fault, {"kind": "Status", "code": fault, "message": f"scripted {fault}"})
            elif fault == EXPIRE:
                self.answer(200, {"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}})
            elif fault != DROP:
                self.forward(request, fault != LOSE_ANSWER)

    def answer(self, status: int, content: dict[str, Any]) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode() + b"\n")

    def forward(self, request: Request, answers: bool) -> None:
        headers = {name: self.headers[name] for name in ("Authorization", "Accept", "Content-Type")}
        if "apidiscovery" in headers["Accept"] and not self.server.aggregates_discovery:
            headers["Accept"] = "application/json"
        path = re.sub(r"\blimit=\d+", f"limit={self.server.page_size}", request.path)
        with closing(http.client.HTTPSConnection(HOST, self.server.upstream, context=self.server.tls)) as upstream:
            upstream.request(request.method, path, request.body or None, headers)
            reply = upstream.getresponse()
            if answers:
                self.send_response(reply.status)
                self.end_headers()
                while chunk := reply.read1():
                    self.wfile.write(chunk)

    def log_message(self, *_details: Any) -> None:
        pass

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay
