"""A proxy on loopback for one command. It strikes with a fault, and notes what snapshots cannot show."""

import http.client
import json
import re
import signal
import socket
import subprocess
import threading
import time
from contextlib import closing, suppress
from socketserver import StreamRequestHandler

from connections import Connections
from kube_api import Json
from proxy import Request, Server
from records import PREFIX, PULSE
from steps import Fault

# Longer than the lease, and than five tries half a second apart.
OUTAGE_SECONDS = 3.5
RECORD_CONTENT = re.compile(rb'"release":\s*"([^"]+)"')
RELAYED = ("accept", "accept-encoding", "content-type", "content-encoding", "user-agent", "retry-after")


class FaultProxy(Server):
    def __init__(self, api: Connections, fault: Fault | None) -> None:
        super().__init__(Handler)
        self.api, self.fault = api, fault
        self.process: subprocess.Popen | None = None
        self.has_fired = False
        self.has_refusal = False  # The server refused an object as malformed or as conflicting.
        self.created_records: list[Json] = []  # An undo may remove them before the next snapshot.
        self.writes: list[str] = []
        self.state = threading.Condition()
        self.counted = 0
        self.last_record = b""
        self.in_flight = 0
        self.down_until = 0.0
        self.clients: set[socket.socket] = set()

    def __exit__(self, *details: object) -> None:
        """Afterwards no request of the command can take effect."""
        with self.state:
            self.go_down(float("inf"))
            self.state.wait_for(lambda: not self.in_flight)
        super().__exit__(*details)

    def go_down(self, seconds: float) -> None:
        self.down_until = max(self.down_until, time.monotonic() + seconds)
        for client in self.clients:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def strike(self) -> None:
        with self.state:
            self.has_fired = True
            if self.fault.kind == "outage":
                self.go_down(OUTAGE_SECONDS)
            elif self.fault.kind == "kill":
                self.process.kill()
                self.go_down(float("inf"))
            else:
                self.process.send_signal(signal.SIGTERM)

    def is_target(self, request: Request) -> bool:
        if (
            not self.fault
            or (self.fault.counted == "write" and not is_real_write(request))
            or self.is_heartbeat(request)
        ):
            return False
        self.counted += 1
        return self.counted == self.fault.number

    def is_heartbeat(self, request: Request) -> bool:
        """Their number depends on the clock. Counted, they would move the fault in a replay."""
        if request.is_heartbeat or PULSE in request.path or PULSE.encode() in request.body:
            return True
        content = RECORD_CONTENT.search(request.body)
        if content is None or PREFIX.encode() not in request.body:
            return False
        is_repeat, self.last_record = content[1] == self.last_record, content[1]
        return is_repeat

    def relay(self, request: Request, headers: dict[str, str], client: socket.socket) -> bool:
        """Whether the connection can carry another request."""
        is_watch = "watch=true" in request.path or "watch=1" in request.path
        with self.state:
            is_target = self.is_target(request)
            if is_target and (self.fault.moment == "before" or is_watch):
                self.strike()
            if time.monotonic() < self.down_until:
                return False
            self.in_flight += not is_watch
        if is_watch:
            self.stream(request, headers, client)
            return False
        try:
            reply, content = self.api.exchange(request.method, request.path, request.body, headers)
            self.note(request, reply.status, content)
            if is_target and self.fault.moment == "after":
                self.strike()
        finally:
            with self.state:
                self.in_flight -= 1
                self.state.notify_all()
        client.sendall(head(reply, f"Content-Length: {len(content)}") + content)
        return True

    def stream(self, request: Request, headers: dict[str, str], client: socket.socket) -> None:
        with closing(self.api.connect()) as upstream:
            upstream.request("GET", request.path, None, headers | self.api.authorization)
            threading.Thread(target=hang_up_after, args=(client, upstream.sock), daemon=True).start()
            reply = upstream.getresponse()
            client.sendall(head(reply, "Transfer-Encoding: chunked\r\nConnection: close"))
            while chunk := reply.read1():
                client.sendall(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            client.sendall(b"0\r\n\r\n")

    def note(self, request: Request, status: int, content: bytes) -> None:
        if is_real_write(request):
            self.writes.append(f"{request.method} {request.path}")
        is_creation = is_real_write(request) and request.method == "POST" and status == 201
        if is_creation and content.startswith(b'{"kind":"Secret"'):
            secret = json.loads(content)
            if secret["metadata"]["name"].startswith(PREFIX):
                self.created_records.append(secret)
        is_conflict = status == 409 and b"FieldManagerConflict" in content
        self.has_refusal |= request.is_write and (is_conflict or status in (400, 422, 500))


def is_real_write(request: Request) -> bool:
    """A deletion has its options in its body."""
    is_trial = "dryRun=All" in request.path or (request.method == "DELETE" and b'"dryRun":["All"]' in request.body)
    return request.is_write and not is_trial


def head(reply: http.client.HTTPResponse, framing: str) -> bytes:
    headers = [f"{name}: {value}" for name, value in reply.getheaders() if name.lower() in RELAYED]
    return "\r\n".join([f"HTTP/1.1 {reply.status} {reply.reason}", *headers, framing, "", ""]).encode()


def hang_up_after(client: socket.socket, upstream: socket.socket) -> None:
    """Ends a quiet watch once its client has gone."""
    with suppress(OSError):
        client.recv(1)
    with suppress(OSError):
        socket.socket.shutdown(upstream, socket.SHUT_RDWR)  # TLS's own method would race with the reader.


class Handler(StreamRequestHandler):
    server: FaultProxy
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with self.server.state:
            self.server.clients.add(self.connection)
        with suppress(OSError, http.client.HTTPException):
            while self.serve_request():
                pass
        with self.server.state:
            self.server.clients.remove(self.connection)

    def serve_request(self) -> bool:
        lines = []
        while (line := self.rfile.readline()) != b"\r\n":
            if not line:
                return False
            lines.append(line.decode().strip())
        method, path, _version = lines[0].split()
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines[1:])}
        length = int(headers.get("content-length", 0))
        body = self.rfile.read(length)
        relayed = {name.title(): value for name, value in headers.items() if name in RELAYED}
        return len(body) == length and self.server.relay(Request(method, path, body), relayed, self.connection)
