"""A web server on loopback, with an authority of its own. Its one chart, app.tgz, renders the address of a name."""

import io
import ssl
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

CHART = {
    "app/Chart.yaml": b"apiVersion: v2\nname: app\nversion: 0.1.0\n",
    "app/templates/a.yaml": b"address: {{ getHostByName .Values.name | quote }}",
}
SITE_OUTPUT = '---\n# Source: app/templates/a.yaml\naddress: "{}"\n'
# macOS wants a purpose, and a short life.
SERVER = "basicConstraints=CA:FALSE", "extendedKeyUsage=serverAuth", "subjectAltName=DNS:charts.corp.test,DNS:localhost"


def write_archive(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


@contextmanager
def chart_site(folder, *extensions):
    """Gives the port, and the file of the authority. It serves all that is in the folder."""
    write_archive(folder / "app.tgz", CHART)
    signed = [
        "-CA",
        "ca.pem",
        "-CAkey",
        "ca.key",
        *(word for line in SERVER + extensions for word in ("-addext", line)),
    ]
    for name, flags in ("ca", []), ("server", signed):
        request = f"openssl req -x509 -nodes -newkey rsa:2048 -subj /CN={name} -keyout {name}.key -out {name}.pem"
        subprocess.run([*request.split(), *flags], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port, folder / "ca.pem"
        server.shutdown()
