"""Releases of charts that come from a repository."""


def test_install_diff_and_upgrade(charthouse, helm, repository):
    url, flags = repository
    charthouse.ok("repo", "add", "shop", url, *flags)
    charthouse.ok("install", "web", "hello", "--repo", url, "--version=1.0.0", *flags)
    change = ("web", "shop/hello", "--values", url + "/ahoy.yaml", *flags)
    assert "+  index.html: Ahoy" in charthouse.ok("diff", "upgrade", *change).replace('"', "")
    charthouse.ok("upgrade", *change)
    assert [revision["chart"] for revision in helm.json("history", "web")] == ["hello-1.0.0", "hello-1.1.0"]
    assert helm.json("get", "values", "web") == {"greeting": "Ahoy"}
