"""Plugins that are programs, beside Helm. The two tools share one folder of plugins."""

import io
import json
import shutil
import tarfile
import urllib.request
from dataclasses import replace

import pytest
from users import LOGIN, PASSWORD, contents, sha256, write_chart, write_files

VARIABLES = "PLUGIN_NAME PLUGIN_DIR NAMESPACE KUBECONTEXT DEBUG PLUGINS REPOSITORY_CONFIG REGISTRY_CONFIG".split()
REPORT = f"""printf '[%s]\\n' "$@" {" ".join(f'"$HELM_{name}"' for name in VARIABLES)}; cat; exit ${{STATUS:-0}}"""
# Serves bucket://PATH from the folder $BUCKET, and notes what it was given.
GETTER = """echo "$* as $HELM_PLUGIN_USERNAME:$HELM_PLUGIN_PASSWORD" >> "$HOME/asked"; cat "$BUCKET/${5#bucket://}" """


def write_plugin(parent, name, script="", **manifest):
    manifest = {"name": name, "version": "1.0.0"} | manifest
    folder = write_files(parent / name, {"plugin.yaml": json.dumps(manifest), "run": f"#!/bin/sh\n{script}\n"})
    (folder / "run").chmod(0o755)
    return folder


def typed(kind, config=None, **runtime):
    manifest = {"apiVersion": "v1", "type": f"{kind}/v1", "runtime": "subprocess"}
    return manifest | {"config": config or {}, "runtimeConfig": runtime}


def cells(table):
    return [[cell.strip() for cell in line.split("\t")] for line in table.splitlines()]


@pytest.fixture
def plugins(home):
    (home / "data/plugins").mkdir(parents=True)
    return home / "data/plugins"


PLATFORMS = [
    {"command": "false"},
    {"os": "plan9", "command": "false"},
    {"os": "linux", "arch": "s390x", "command": "false"},
    {"os": "Linux", "command": "$HELM_PLUGIN_DIR/run one", "args": ["${HELM_NAMESPACE} two", "$UNSET"]},
]


@pytest.mark.parametrize(
    "manifest",
    [
        {"command": "$HELM_PLUGIN_DIR/run $HELM_PLUGIN_NAME"},
        {"platformCommand": PLATFORMS, "ignoreFlags": True},
        typed("cli", {"usage": "report [WORD]"}, platformCommand=PLATFORMS),
    ],
)
def test_a_command_gets_what_helm_gives_it(charthouse, helm, plugins, manifest):
    write_plugin(plugins, "report", REPORT, **manifest)
    lines = [
        "report",
        "-n shop report a --kube-context=c --help -x",
        "report --debug --namespace b c --repository-config r",
    ]
    for line in lines:
        assert charthouse.ok(*line.split(), input="typed") == helm.ok(*line.split(), input="typed")
    ours, theirs = (tool.setting(STATUS=7)("report") for tool in (charthouse, helm))
    assert (ours.returncode, ours.stderr) == (theirs.returncode, theirs.stderr) and ours.returncode == 7
    assert "unrecognized" in charthouse.setting(HELM_NO_PLUGINS=1).fails("report")


def test_helm_bin_leads_back_here_and_our_commands_win(charthouse, plugins, work):
    write_plugin(plugins, "back", 'cd /; "$HELM_BIN" version --short', command="$HELM_PLUGIN_DIR/run")
    said = charthouse.setting(HELM_BIN="helm").ok("--helm-version=3", "back")
    assert said.startswith("v3.") and "+charthouse" in said
    write_plugin(plugins, "diff", command="false")
    assert charthouse.ok("diff", "local", write_chart(work)) == "# No changes.\n"
    assert "unexpected argument" in charthouse.fails("diff", "--wrong")


@pytest.mark.parametrize(
    "manifest",
    [
        {"downloaders": [{"command": "run $FIRST", "protocols": ["bucket"]}]},
        typed(
            "getter",
            {"protocols": ["bucket"]},
            protocolCommands=[{"protocols": ["bucket"], "platformCommand": [{"command": "run", "args": ["first"]}]}],
        ),
    ],
)
def test_a_getter_serves_values_charts_and_repositories(charthouse, helm, plugins, published, home, work, manifest):
    write_plugin(plugins, "bucket", GETTER, **manifest)
    shutil.copytree(published, work / "store/charts")
    write_files(work, {"store/my values.yaml": "colour: blue", "store/word": "green"})
    chart = write_chart(work, "top", dependencies=[{"name": "db", "version": "*", "repository": "bucket://charts"}])
    seen = []
    for tool in (charthouse, helm):
        tool, said = tool.setting(BUCKET=work / "store", HELM_CONTENT_CACHE=work / f"cache{len(seen)}"), []
        tool.ok("repo", "add", "shop", "bucket://charts", *LOGIN, "--force-update")
        said.append(tool.ok("template", "shop/app", "--version=^1", "-f", "bucket://charts/../my values.yaml"))
        said.append((home / "asked").read_text())
        said.append(tool.ok("template", "bucket://charts/db-0.5.0.tgz", "--set-file", "colour=bucket://word"))
        tool.ok("dependency", "update", chart)
        seen.append([*said, contents(chart / "charts")])
        assert "exited with error" in tool.fails("template", chart, "-f", "bucket://absent")
        (home / "asked").unlink()
        shutil.rmtree(chart / "charts")
    assert seen[0] == seen[1] and "blue" in seen[0][0] and f"index.yaml as ada:{PASSWORD}" in seen[0][1]
    assert "no plugin is installed that gets s3://" in charthouse.fails("template", chart, "-f", "s3://a/b")


def test_a_file_of_releases_names_repositories_registries_and_getters(charthouse, helm, plugins, site, registry, work):
    write_plugin(plugins, "bucket", GETTER, downloaders=[{"command": "run x", "protocols": ["bucket"]}])
    charthouse, helm = (tool.setting(BUCKET=work / "store") for tool in (charthouse, helm))
    charthouse.ok("repo", "add", "shop", site.url)
    releases = f"""releases:
      - {{name: a, chart: shop/app, version: ^1, values: ["bucket://blue.yaml"]}}
      - {{name: b, chart: db, repo: "{site.url}", values: ["bucket://blue.yaml"]}}
      - {{name: c, chart: "oci://{registry}/charts/db", version: 0.5.0}}
    """
    write_files(work, {"store/blue.yaml": "colour: blue", "deploy/releases.yaml": releases})
    values = ("-f", "bucket://blue.yaml")
    singly = helm.ok("template", "a", "shop/app", "--version=^1", *values)
    singly += helm.ok("template", "b", "db", "--repo", site.url, *values)
    singly += helm.ok("template", "c", site.folder / "db-0.5.0.tgz")
    assert charthouse.ok("template", "--releases", "deploy/releases.yaml", "--plain-http") == singly
    assert singly.count("blue") == 2


def test_a_getter_gets_no_credentials_of_another_server(charthouse, plugins, site, home):
    write_plugin(plugins, "bucket", GETTER, downloaders=[{"command": "run x", "protocols": ["bucket"]}])
    index = site.folder / "index.yaml"
    index.write_text(index.read_text().replace("- db-0.5.0.tgz", "- bucket://db-0.5.0.tgz"))
    charthouse.setting(BUCKET=site.folder).ok("pull", "db", "--repo", site.url, *LOGIN)
    assert (home / "asked").read_text().endswith("bucket://db-0.5.0.tgz as :\n")


def test_a_post_renderer_is_found_by_name(charthouse, helm, plugins, work):
    script = 'sed "s/red/$1-$2-$HELM_PLUGIN_NAME/"; [ "$2" != bad ] || { echo why >&2; exit 3; }'
    manifest = typed("postrenderer", platformCommand=[{"command": "${HELM_PLUGIN_DIR}/run", "args": ["own"]}])
    write_plugin(plugins, "paint", script, **manifest)
    args = ("template", write_chart(work), "--post-renderer", "paint", "--post-renderer-args")
    assert charthouse.ok(*args, "given") == helm.ok(*args, "given") and "own-given-paint" in helm.ok(*args, "given")
    assert "why" in charthouse.fails(*args, "bad") and helm.fails(*args, "bad")
    assert "cannot run paint" in charthouse.fails(*args, "given", "--helm-version=3")


def test_a_manifest_is_read_as_people_save_it(charthouse, helm, plugins):
    text = (
        '\ufeffname: "old"\nversion: "0.1.0"\nuseTunnel: true\ncommand: "echo ran"\nhooks:\n  update:\ndownloaders:\n'
    )
    write_files(plugins, {"old/plugin.yaml": text.replace("\n", "\r\n")})
    assert charthouse.ok("old") == helm.ok("old") == "ran\n"


def test_webassembly_is_refused_and_a_broken_plugin_named(charthouse, plugins, work):
    wasm = {"runtime": "extism/v1"}
    write_plugin(plugins, "a", **typed("cli") | wasm)
    write_plugin(plugins, "b", **typed("postrenderer") | wasm)
    write_plugin(plugins, "c", **typed("getter", {"protocols": ["c"]}) | wasm)
    chart, new = write_chart(work), write_plugin(work, "d", **typed("cli") | wasm)
    for args in (["a"], ["template", chart, "--post-renderer=b"], ["pull", "c://a/b"], ["plugin", "install", new]):
        assert "is WebAssembly" in charthouse.fails(*args)
    write_files(plugins, {"broken/plugin.yaml": "name: broken\ncommand: [", "up/plugin.yaml": "name: ../up"})
    assert "broken/plugin.yaml is not valid: line" in charthouse.fails("broken")
    assert [row[0] for row in cells(charthouse.ok("plugin", "list"))] == ["NAME", "a", "b", "c"]


def test_a_folder_is_linked_and_outlasts_its_uninstall(charthouse, helm, work):
    assert charthouse.ok("plugin", "list") == helm.ok("plugin", "list")
    hooks = {event: f'echo {event} "$HELM_PLUGIN_NAME"' for event in ("install", "delete")}
    source = write_plugin(work, "tool", "echo ran", command="$HELM_PLUGIN_DIR/run", hooks=hooks, description="A tool")
    before, said = contents(source), []
    for tool in (charthouse, helm):
        steps = [("plugin", "install", "tool"), ("plugin", "ls"), ("tool",)]
        said.append([tool.ok(*step) for step in steps])
        assert "plugin already exists" in tool.fails("plugin", "add", source)
        assert cells(charthouse.ok("plugin", "list", "--helm-version=3"))[1] == ["tool", "1.0.0", "A tool"]
        said[-1].append(tool.ok("plugin", "uninstall", "tool"))
        assert "plugin: tool not found" in tool.fails("plugin", "uninstall", "tool")
    assert said[0] == said[1] and contents(source) == before
    assert "hook" in charthouse.fails("plugin", "install", write_plugin(work, "bad", hooks={"install": "false"}))
    assert len(cells(charthouse.ok("plugin", "list"))) == 1 and (work / "bad/plugin.yaml").exists()


def push_plugin(host, archive):
    """As `oras push` does it."""

    def send(url, data, method, media_type="application/octet-stream"):
        request = urllib.request.Request(url, data, {"Content-Type": media_type}, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.headers["Location"]

    def blob(data, media_type="application/vnd.oci.image.layer.v1.tar", title=None):
        send(f"{send(f'{root}/blobs/uploads/', b'', 'POST')}&digest=sha256:{sha256(data)}", data, "PUT")
        descriptor = {"mediaType": media_type, "digest": f"sha256:{sha256(data)}", "size": len(data)}
        return descriptor | ({"annotations": {"org.opencontainers.image.title": title}} if title else {})

    root, media_type = f"http://{host}/v2/plugins/tool", "application/vnd.oci.image.manifest.v1+json"
    layers = [blob(path.read_bytes(), title=path.name) for path in sorted(archive.parent.glob(f"{archive.name}*"))]
    manifest = {"schemaVersion": 2, "mediaType": media_type, "artifactType": "application/vnd.helm.plugin.v1+json"}
    manifest |= {"config": blob(b"{}", "application/vnd.oci.empty.v1+json"), "layers": layers}
    send(f"{root}/manifests/1.0.0", json.dumps(manifest).encode(), "PUT", media_type)


def test_an_archive_is_verified_as_helm_does(charthouse, helm, plugins, keys, site, registry, work):
    source = write_plugin(
        work, "tool", "echo ran", **typed("cli", platformCommand=[{"command": "$HELM_PLUGIN_DIR/run"}])
    )
    helm.ok("plugin", "package", source, "--key=rsa@", "--keyring", keys / "secret", "--destination", site.folder)
    archive, trusted = site.folder / "tool-1.0.0.tgz", ("--keyring", keys / "public", "--plain-http")
    push_plugin(registry, archive)
    for place in (archive, f"{site.url}/{archive.name}", f"oci://{registry}/plugins/tool:1.0.0"):
        charthouse.fails("plugin", "install", place, "--keyring", keys / "stranger", "--plain-http")
        assert list(plugins.iterdir()) == []
        said = []
        for tool in (charthouse, helm):
            said.append([tool.ok("plugin", "install", place, *trusted), tool.ok("plugin", "list"), contents(plugins)])
            assert charthouse.ok("tool") == helm.ok("tool") == "ran\n"
            charthouse.ok("plugin", "uninstall", "tool")
            assert list(plugins.iterdir()) == []
        assert said[0] == said[1]
    archive.write_bytes(archive.read_bytes() + b"\0")
    assert "was signed" in charthouse.fails("plugin", "install", archive, *trusted)
    (site.folder / "tool-1.0.0.tgz.prov").unlink()
    assert "no provenance file" in charthouse.fails("plugin", "install", f"{site.url}/{archive.name}", *trusted)
    charthouse.ok("plugin", "install", archive, "--verify=false")
    assert charthouse.ok("plugin", "list") == helm.ok("plugin", "list")


@pytest.mark.parametrize(("name", "kind"), [("../outside", tarfile.REGTYPE), ("link", tarfile.SYMTYPE)])
def test_an_archive_stays_within_its_folder(charthouse, plugins, work, name, kind):
    with tarfile.open(work / "tool.tgz", "w:gz") as archive:
        archive.add(write_plugin(work, "tool"), "tool")
        entry = tarfile.TarInfo(name)
        entry.type, entry.linkname = kind, ".."
        archive.addfile(entry, io.BytesIO())
    assert "no file or folder within it" in charthouse.fails("plugin", "install", "tool.tgz", "--verify=false")
    assert list(plugins.iterdir()) == []


def test_a_git_repository_is_installed_at_a_version_and_updated(charthouse, helm, plugins, work):
    def publish(version):
        write_plugin(work, "tool", version=version, hooks={"update": "echo updating"})
        for line in ("add .", "-c user.name=a -c user.email=a@example.com commit -m new", f"tag v{version}"):
            git.ok(*line.split())

    def version():
        assert charthouse.ok("plugin", "list") == helm.ok("plugin", "list")
        return cells(charthouse.ok("plugin", "list"))[1][1]

    git, url = replace(charthouse, program="git", folder=write_plugin(work, "tool")), f"file://{work}/tool"
    git.ok("init")
    for each in ("1.2.0", "1.10.0", "2.0.0"):
        publish(each)
    assert "does not support verification" in charthouse.fails("plugin", "install", url)
    assert "does not exist" in charthouse.fails("plugin", "install", url, "--verify=false", "--version=^3")
    for wanted, found in (("^1", "1.10.0"), ("v1.2.0", "1.2.0")):
        charthouse.ok("plugin", "install", url, "--verify=false", "--version", wanted)
        charthouse.ok("plugin", "update", "tool")
        assert version() == found
        helm.ok("plugin", "uninstall", "tool")
    charthouse.ok("plugin", "install", url, "--helm-version=3")
    publish("2.1.0")
    assert charthouse.ok("plugin", "update", "tool") == "updating\nUpdated plugin: tool\n" and version() == "2.1.0"
    (plugins / "tool/run").write_text("edited")
    assert "was modified" in charthouse.fails("plugin", "update", "tool")
