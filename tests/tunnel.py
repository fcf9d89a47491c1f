"""A proxy on loopback that speaks HTTP and SOCKS5, and leads to one port whatever it is asked for."""

import base64
import re
import select
import socket
import socketserver
import threading
from contextlib import suppress


class Tunnel(socketserver.ThreadingTCPServer):
    """`seen` has the host that each connection asked for, and its `USER:PASSWORD`. With a `login`, no other enters."""

    daemon_threads = True

    def __init__(self, upstream, login=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream, self.login, self.seen = upstream, login, set()
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            first = self.request.recv(1 << 16)
            self.socks(first) if first.startswith(b"\5") else self.http(first)

    def socks(self, greeting):
        login = ""
        if 2 in greeting[2:]:
            self.request.sendall(b"\5\2")
            sent = self.request.recv(1024)
            login = (sent[2 : 2 + sent[1]] + b":" + sent[3 + sent[1] :]).decode()
        if self.server.login not in (None, login):
            return self.request.sendall(b"\1\1" if login else b"\5\xff")
        self.request.sendall(b"\1\0" if login else b"\5\0")
        asked = self.request.recv(1024)
        host = asked[5:-2].decode() if asked[3] == 3 else socket.inet_ntoa(asked[4:8])
        self.request.sendall(b"\5\0\0\1" + bytes(6))
        self.relay(host, login)

    def http(self, head):
        method, host = re.match(rb"(\w+) (?:http://)?([^:/ ]+)", head).groups()
        header = re.search(rb"(?i)proxy-authorization: Basic (\S+)", head)
        login = base64.b64decode(header[1]).decode() if header else ""
        if self.server.login not in (None, login):
            return self.request.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
        if method == b"CONNECT":
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        self.relay(host.decode(), login, b"" if method == b"CONNECT" else head)

    def relay(self, host, login, read_already=b""):
        self.server.seen.add((host, login))
        with socket.create_connection(("127.0.0.1", self.server.upstream)) as far:
            far.sendall(read_already)
            ends = {far: self.request, self.request: far}
            while (ready := select.select(list(ends), [], [], 30)[0]) and (data := ready[0].recv(1 << 16)):
                ends[ready[0]].sendall(data)
