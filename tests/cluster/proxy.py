"""A proxy on loopback, between a client and the test cluster."""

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
from typing import Any, Self
from urllib.parse import urlsplit

HOST = "127.0.0.1"
DROP = "drop"  # The request never arrives.
LOSE_ANSWER = "lose answer"  # It takes effect, but its answer never arrives.
STALL = "stall"  # It gets no answer until the client gives up.
EXPIRE = "expire"  # A watch is told that its version is too old.
QUOTA_RACE = "quota race"  # A write loses the race to update its namespace's quota.
THROTTLE = "throttle"  # It gets 429, and is asked to come again at once.


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: bytes

    @property
    def is_write(self) -> bool:
        return self.method != "GET" and "dryRun=All" not in self.path

    @property
    def is_heartbeat(self) -> bool:
        """A beat on a record sends it back as it was read, with its UID."""
        is_on_record = self.method == "PUT" and "/sh.helm.release." in self.path and b'"uid"' in self.body
        return is_on_record or "charthouse.pulse." in self.path or b"charthouse.pulse." in self.body


class Server(ThreadingHTTPServer):
    """It has its port at once, and refuses connections until it is entered."""

    request_queue_size = 128

    def __init__(self, handler: type[BaseHTTPRequestHandler]) -> None:
        super().__init__((HOST, 0), handler, bind_and_activate=False)
        self.server_bind()

    def __enter__(self) -> Self:
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_details: object) -> None:
        self.shutdown()
        self.server_close()


class Proxy(Server):
    """`rule` sees each request, and returns None to pass it on, a status to answer with, or one of the faults above."""

    def __init__(self, kubeconfig: Path) -> None:
        super().__init__(Handler)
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
            elif fault == QUOTA_RACE:
                message = 'Operation cannot be fulfilled on resourcequotas "all": the object has been modified'
                self.answer(409, {"kind": "Status", "code": 409, "reason": "Conflict", "message": message})
            elif fault == THROTTLE:
                self.answer(429, {"kind": "Status", "code": 429, "message": "too many requests"}, retry_after=0)
            elif fault == STALL:
                self.rfile.read()
            elif fault != DROP:
                self.forward(request, fault != LOSE_ANSWER)

    def answer(self, status: int, content: dict[str, Any], retry_after: int | None = None) -> None:
        self.send_response(status)
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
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
