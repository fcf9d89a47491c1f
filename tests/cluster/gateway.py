"""What stands before a managed cluster: a gateway with TLS of its own, and an OIDC provider."""

import base64
import http.client
import json
import secrets
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import closing
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from proxy import HOST, Server


class TlsServer(Server):
    def __init__(self, handler: type[BaseHTTPRequestHandler], tls: ssl.SSLContext | None) -> None:
        super().__init__(handler)
        self.url = f"{'https' if tls else 'http'}://{HOST}:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def handle_error(self, *_details: Any) -> None:
        """Clients hang up on a certificate that they do not trust."""


class JsonHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def reply(self, status: int, body: bytes, content_type: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_details: Any) -> None:
        pass


class Gateway(TlsServer):
    """Passes reads on as the administrator's. It notes the credentials that it is shown. `answers` replace paths."""

    def __init__(self, kubeconfig: Path, tls: ssl.SSLContext | None) -> None:
        super().__init__(GatewayHandler, tls)
        config = json.loads(kubeconfig.read_text())
        self.upstream = urlsplit(config["clusters"][0]["cluster"]["server"]).port
        self.upstream_tls = ssl.create_default_context(cafile=kubeconfig.with_name("ca.crt"))
        self.token = config["users"][0]["user"]["token"]
        self.shown: set[str | None] = set()
        self.answers: dict[str, Any] = {}


class GatewayHandler(JsonHandler):
    server: Gateway

    def do_GET(self) -> None:
        self.server.shown.add(self.headers["Authorization"])
        path = urlsplit(self.path)
        if path.path in self.server.answers:
            return self.reply(200, json.dumps(self.server.answers[path.path]).encode())
        headers = {"Accept": self.headers["Accept"] or "*/*", "Authorization": f"Bearer {self.server.token}"}
        connection = http.client.HTTPSConnection(HOST, self.server.upstream, context=self.server.upstream_tls)
        with closing(connection):
            connection.request("GET", self.path, headers=headers)
            answer = connection.getresponse()
            self.reply(answer.status, answer.read(), answer.headers["Content-Type"])


def id_token(seconds_left: int) -> str:
    claims = json.dumps({"exp": int(time.time()) + seconds_left, "jti": secrets.token_hex(8)})
    return f"e30.{base64.urlsafe_b64encode(claims.encode()).decode().rstrip('=')}.c2lnbmVk"


class Provider(TlsServer):
    """It takes each refresh token once, as Dex does. `issued` has the ID tokens that it gave."""

    def __init__(self, tls: ssl.SSLContext) -> None:
        super().__init__(ProviderHandler, tls)
        self.issuer = f"{self.url}/idp"
        self.client, self.takes_header = ("kubectl", "s3cret+/"), True
        self.valid: set[str] = set()
        self.issued: list[str] = []
        self.gives_id_token = True
        self.before_answer: Callable[[], object] = lambda: None
        self.lock = threading.Lock()

    def refresh_token(self) -> str:
        token = f"refresh-{secrets.token_hex(8)}"
        self.valid.add(token)
        return token


class ProviderHandler(JsonHandler):
    server: Provider

    def do_GET(self) -> None:
        is_known = self.path == "/idp/.well-known/openid-configuration"
        self.reply(200 if is_known else 404, json.dumps({"token_endpoint": f"{self.server.url}/token"}).encode())

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        client: tuple[str | None, ...] = (form.get("client_id"), form.get("client_secret", ""))
        if self.server.takes_header:
            login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
            client = tuple(map(unquote_plus, login.split(":")))
        if client != self.server.client:
            return self.reply(401, b'{"error": "invalid_client"}')
        with self.server.lock:
            if form["refresh_token"] not in self.server.valid:
                refusal = {"error": "invalid_grant", "error_description": f"{form['refresh_token']} is spent"}
                return self.reply(400, json.dumps(refusal).encode())
            self.server.valid.remove(form["refresh_token"])
            answer = {"access_token": "unused", "token_type": "bearer", "refresh_token": self.server.refresh_token()}
            if self.server.gives_id_token:
                answer["id_token"] = id_token(3600)
                self.server.issued.append(answer["id_token"])
        self.server.before_answer()
        self.reply(200, json.dumps(answer).encode())
