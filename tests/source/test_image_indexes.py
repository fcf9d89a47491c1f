"""A tag that names an OCI index, which may hold images and several charts."""

import json
from urllib.request import Request, urlopen

import pytest
from users import sha256

MANIFEST, INDEX = (f"application/vnd.oci.image.{kind}.v1+json" for kind in ("manifest", "index"))


class Shelf:
    """Writes to one repository of a registry."""

    def __init__(self, registry, path, published):
        self.root, self.published = f"http://{registry}/v2/{path}", published
        self.reference = f"oci://{registry}/{path}"

    def send(self, method, url, data=b"", kind="application/octet-stream"):
        with urlopen(Request(url, data, {"Content-Type": kind}, method=method)) as response:
            return response.headers

    def blob(self, data, kind):
        place = self.send("POST", f"{self.root}/blobs/uploads/")["Location"]
        self.send("PUT", f"{place}&digest=sha256:{sha256(data)}", data)
        return {"mediaType": kind, "digest": f"sha256:{sha256(data)}", "size": len(data)}

    def manifest(self, kind, tag=None, **fields):
        data = json.dumps({"schemaVersion": 2, "mediaType": kind} | fields).encode()
        self.send("PUT", f"{self.root}/manifests/{tag or 'sha256:' + sha256(data)}", data, kind)
        return {"mediaType": kind, "digest": f"sha256:{sha256(data)}", "size": len(data)}

    def add(self, member, tag=None):
        """A list is an index, a number an image, and a name a published archive."""
        if isinstance(member, list):
            return self.manifest(INDEX, tag, manifests=[self.add(inner) for inner in member])
        if isinstance(member, int):
            config = self.blob(b"{}", "application/vnd.oci.image.config.v1+json")
            layer = self.blob(b"%d" % member, "application/vnd.oci.image.layer.v1.tar+gzip")
        else:
            config = self.blob(b"{}", "application/vnd.cncf.helm.config.v1+json")
            archive = (self.published / f"{member}.tgz").read_bytes()
            layer = self.blob(archive, "application/vnd.cncf.helm.chart.content.v1.tar+gzip")
        return self.manifest(MANIFEST, config=config, layers=[layer])


@pytest.fixture
def shelf(registry, published, tmp_path):
    return Shelf(registry, f"{sha256(bytes(tmp_path))[:8]}/app", published)


@pytest.mark.parametrize(
    "members",
    [
        [1, "app-1.2.0"],
        ["db-0.5.0", "app-1.2.0"],
        ["app-1.2.0", "db-0.5.0"],
        ["app-2.0.0", "app-1.2.0", "app-1.0.0"],
        ["app-1.2.0", "app-1.2.0"],
        ["db-0.5.0", [1, "app-1.2.0"]],
        ["db-0.5.0", *range(17), "app-1.2.0"],
    ],
)
def test_the_named_chart_comes(charthouse, shelf, members):
    shelf.add(members, "1.2.0")
    for flag in ("--plain-http", "--offline"):
        assert charthouse.version(shelf.reference + ":1.2.0", flag) == "1.2.0"


def test_an_index_of_one_chart_is_read_as_helm_reads_it(charthouse, helm, shelf):
    shelf.add(["db-0.5.0"], "1.2.0")
    arguments = ("template", shelf.reference, "--version=1.2.0", "--plain-http")
    assert helm.ok(*arguments).endswith(charthouse.ok(*arguments))


def test_no_chart_is_guessed(charthouse, shelf, registry, published):
    shelf.add(["app-1.0.0", "app-2.0.0"], "1.2.0")
    error = charthouse.error(shelf.reference + ":1.2.0", "--plain-http")
    assert error["code"] == "chart_not_found" and "app 1.0.0, app 2.0.0, and more than one" in error["message"]
    bundle = Shelf(registry, "team/bundle", published)
    bundle.add(["app-1.0.0", "db-0.5.0"], "1.0.0")
    assert "none is named bundle" in charthouse.fails("pull", bundle.reference, "--plain-http")
    assert charthouse.version(f"{bundle.reference}@{bundle.add('db-0.5.0')['digest']}", "--plain-http") == "0.5.0"
