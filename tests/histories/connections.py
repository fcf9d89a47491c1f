"""Kept-alive connections to the API server, since a handshake costs more than most requests."""

import http.client
import json
import ssl
from pathlib import Path
from queue import Empty, LifoQueue
from urllib.parse import urlsplit

from kube_api import HOST, Json


class Connections:
    def __init__(self, kubeconfig: Path) -> None:
        config = json.loads(kubeconfig.read_text())
        self.kubeconfig = kubeconfig
        self.port = urlsplit(config["clusters"][0]["cluster"]["server"]).port
        self.authorization = {"Authorization": f"Bearer {config['users'][0]['user']['token']}"}
        self.tls = ssl.create_default_context(cafile=kubeconfig.with_name("ca.crt"))
        self.idle: LifoQueue[http.client.HTTPSConnection] = LifoQueue()

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(HOST, self.port, timeout=300, context=self.tls)

    def exchange(
        self, method: str, path: str, body: bytes, headers: dict[str, str]
    ) -> tuple[http.client.HTTPResponse, bytes]:
        while True:
            try:
                connection, is_reused = self.idle.get_nowait(), True
            except Empty:
                connection, is_reused = self.connect(), False
            try:
                connection.request(method, path, body or None, headers | self.authorization)
                reply = connection.getresponse()
                content = reply.read()
            except (ConnectionError, ssl.SSLEOFError):
                connection.close()
                if not is_reused:  # The server closes a connection that has long been idle.
                    raise
            else:
                self.idle.put(connection)
                return reply, content

    def call(self, method: str, path: str, body: Json | None = None) -> Json | None:
        """The answer, or None if the object is missing, or is to be created and exists."""
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Content-Type": media, "User-Agent": "kubectl"}
        reply, content = self.exchange(method, path, json.dumps(body).encode() if body else b"", headers)
        if reply.status == 404 or (reply.status == 409 and method == "POST"):
            return None
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path}: {reply.status} {content.decode()}")
        return json.loads(content)

    def close(self) -> None:
        while not self.idle.empty():
            self.idle.get().close()
