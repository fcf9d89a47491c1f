"""Servers on loopback: a web server whose answers a test can replace, and the real docker-registry."""

import base64
import contextlib
import http.client
import json
import re
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from pki import openssl
from users import PASSWORD

BASIC = "Basic " + base64.b64encode(f"ada:{PASSWORD}".encode()).decode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.route = unquote(urlsplit(self.path).path)
        self.server.seen.append((self.path, self.headers.get("Authorization")))
        if self.server.authorization not in (None, self.headers.get("Authorization")):
            self.reply(401, headers={"WWW-Authenticate": 'Basic realm="charts"'})
        else:
            self.server.rules.get(self.route, self.server.default)(self)

    do_GET = do_HEAD = do_POST = do_PUT = serve

    def reply(self, status=200, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def send_file(self):
        path = self.server.folder / self.route.lstrip("/")
        self.reply(200, path.read_bytes()) if path.is_file() else self.reply(404)

    def forward(self, port, change=lambda body: body):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            path = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
            connection.request(self.command, path, self.body, dict(self.headers))
            answer = connection.getresponse()
            headers = {name: value for name, value in answer.getheaders() if name != "Content-Length"}
            self.reply(answer.status, change(answer.read()), headers)

    def log_message(self, *_):
        pass


class WebServer(ThreadingHTTPServer):
    """Serves a folder. `rules` maps a path to what answers it instead, and `seen` has each path and its credentials."""

    def __init__(self, folder=None, tls=None, default=Handler.send_file, authorization=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.default, self.authorization, self.rules, self.seen = folder, default, authorization, {}, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.stop()

    def handle_error(self, *_):
        """Clients hang up on purpose, as on a certificate that they do not trust."""


def answer(status, body=b"", **headers):
    return lambda handler: handler.reply(status, body, {name.replace("_", "-"): text for name, text in headers.items()})


def truncated(data):
    def rule(handler):
        handler.close_connection = True
        handler.reply(200, data[: len(data) // 2], {"Content-Length": len(data)})

    return rule


def in_turn(*rules):
    """Each answers once, and the last from then on."""
    left = list(rules)
    return lambda handler: (left.pop(0) if len(left) > 1 else left[0])(handler)


class Certificates:
    """ca.pem, which signed server.pem and client.pem, and lone.pem, which signed itself. Each has a .key."""

    def __init__(self, folder):
        self.folder = folder
        names = "subjectAltName=IP:127.0.0.1"
        signed = ("-CA", self["ca.pem"], "-CAkey", self["ca.key"], "-addext", "basicConstraints=CA:FALSE")
        for name, more in {"ca": (), "lone": (), "server": signed, "client": signed}.items():
            key = ("rsa:2048",) if name == "lone" else ("ec", "-pkeyopt", "ec_paramgen_curve:P-256")
            files = ("-keyout", self[f"{name}.key"], "-out", self[f"{name}.pem"])
            openssl("req", "-x509", "-nodes", "-subj", f"/CN={name}", "-addext", names, "-newkey", *key, *files, *more)

    def __getitem__(self, name):
        return self.folder / name

    def context(self, name="server", asks_client=False):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self[f"{name}.pem"], self[f"{name}.key"])
        if asks_client:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(self["ca.pem"])
        return context


def issuing_tokens(certificates):
    """The token service of a registry. Anyone may pull from public/, and Ada may do anything."""

    def encoded(data):
        return base64.urlsafe_b64encode(data if isinstance(data, bytes) else json.dumps(data).encode()).rstrip(b"=")

    def rule(handler):
        fields = parse_qs(handler.body.decode() or urlsplit(handler.path).query)
        shown = handler.headers.get("Authorization") or fields.get("refresh_token", [None])[0]
        if shown not in (None, BASIC, "ada's identity"):
            return handler.reply(401)
        scopes = [scope.split(":") for scopes in fields.get("scope", []) for scope in scopes.split()]
        access = [
            {"type": kind, "name": name, "actions": actions.split(",") if shown else ["pull"]}
            for kind, name, actions in scopes
            if shown or name.startswith("public/")
        ]
        now = int(time.time())
        claims = {"iss": "tests", "aud": "registry", "sub": "ada", "nbf": now - 60, "exp": now + 600, "access": access}
        chain = [base64.b64encode(ssl.PEM_cert_to_DER_cert(certificates["lone.pem"].read_text())).decode()]
        text = encoded({"typ": "JWT", "alg": "RS256", "x5c": chain}) + b"." + encoded(claims)
        token = text + b"." + encoded(openssl("dgst", "-sha256", "-sign", certificates["lone.key"], input=text))
        handler.reply(200, json.dumps({"access_token" if handler.body else "token": token.decode()}).encode())

    return rule


@contextlib.contextmanager
def docker_registry(folder, auth=None, certificates=None):
    """Yields its host and port."""
    config = {"version": "0.1", "storage": {"inmemory": {}}, "http": {"addr": "127.0.0.1:0", "secret": "tests"}}
    if auth:
        config["auth"] = auth
    if certificates:
        config["http"]["tls"] = {"certificate": str(certificates["server.pem"]), "key": str(certificates["server.key"])}
    (folder / "config.yml").write_text(json.dumps(config))
    command, log = ["docker-registry", "serve", folder / "config.yml"], folder / "log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + 30
            while not (address := re.search(r"listening on (127\.0\.0\.1:\d+)", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.01)
            yield address[1]
        finally:
            process.kill()
