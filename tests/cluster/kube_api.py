"""A minimal Kubernetes client, for the test cluster's own use."""

import http.client
import json
import ssl
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HOST = "127.0.0.1"


class Api:
    def __init__(self, port: int, ca: Path, token: str) -> None:
        self.port = port
        self.tls = ssl.create_default_context(cafile=ca)
        self.headers = {"Authorization": f"Bearer {token}", "User-Agent": "test-cluster"}

    def connect(self, timeout: float | None) -> closing[http.client.HTTPSConnection]:
        return closing(http.client.HTTPSConnection(HOST, self.port, timeout=timeout, context=self.tls))

    def call(self, method: str, path: str, body: Json | None = None) -> None:
        """Send one request. A write that lost a race with another writer is not an error."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        with self.connect(10) as conn:
            conn.request(method, path, json.dumps(body) if body else None, {**self.headers, "Content-Type": kind})
            reply = conn.getresponse()
            if reply.status >= 300 and (method == "GET" or reply.status not in (404, 409)):
                raise RuntimeError(f"{method} {path}: {reply.status} {reply.read().decode()}")

    def watch(self, resource: str, handle: Callable[["Api", str, Json], None]) -> None:
        """Give `handle` the path and content of each changed object until the server goes away."""
        with suppress(OSError, http.client.HTTPException, ValueError):
            while True:
                with self.connect(None) as conn:
                    conn.request("GET", f"/api/v1/{resource}?watch=1&resourceVersion=0", None, self.headers)
                    for event in map(json.loads, conn.getresponse()):
                        if event.get("type") in ("ADDED", "MODIFIED"):
                            meta = event["object"]["metadata"]
                            path = f"/api/v1/namespaces/{meta['namespace']}/{resource}/{meta['name']}"
                            try:
                                handle(self, path, event["object"])
                            except (RuntimeError, TimeoutError) as error:
                                print(f"test-cluster: {error}", file=sys.stderr)
                time.sleep(0.5)
