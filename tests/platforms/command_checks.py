"""Where the command meets the system: paths, folders, locks, programs, authorities, clocks and stacks."""

import hashlib
import json
import os
import re
import subprocess
from contextlib import contextmanager

import pytest
from machines import ROOT
from site_with_tls import CHART, SITE_OUTPUT, chart_site, write_archive

HELLO = ROOT / "examples/charts/hello"
VERSION = "--kube-version=1.34.0"


@pytest.fixture
def helm_homes(tmp_path):
    return {f"HELM_{kind}_HOME": tmp_path / kind.lower() for kind in ("CACHE", "CONFIG", "DATA")}


def test_a_folder_renders_as_in_helm(machine, command, helm, make_chart, tmp_path):
    files = {
        ".helmignore": "files/*.bak\r\nskipped/\r\n",
        "files/é 1.txt": "one\r\ntwo\r\n",
        "files/old.bak": "",
        "skipped/a": "",
        "charts/inner/Chart.yaml": "apiVersion: v2\r\nname: inner\r\nversion: 1.0.0\r\n",
        "charts/inner/templates/deep/b.yaml": "b: {{ .Template.Name }}\r\nc: {{ .Values.c }}\r\n",
        "templates/a.yaml": '{{ range $path, $_ := .Files.Glob "files/**.txt" }}{{ $path }}: {{ toJson . }}{{ end }}',
    }
    (tmp_path / "my values.yaml").write_bytes(b"\xef\xbb\xbfinner:\r\n  c: 3\r\n")
    arguments = ["template", "r", make_chart(files), "-f", tmp_path / "my values.yaml", VERSION]
    expected = helm(*arguments, text=False).stdout
    assert b"c: 3" in expected and machine.ok(command, *arguments) == expected


def test_paths_have_the_separator_of_the_system(machine, command, tmp_path):
    separator = "\\" if machine.target.system == "windows" else "/"
    shown = machine.ok(
        command, "template", f".{separator}hello", f"-s=templates{separator}service.yaml", cwd=HELLO.parent
    )
    assert re.findall(rb"# Source: (.*)", shown) == [b"hello/templates/service.yaml"]
    wrote = machine.ok(command, "template", HELLO, "--output-dir=out", cwd=tmp_path).decode()
    assert f"wrote out{separator}hello/templates/service.yaml\n" in wrote
    assert b"kind: Service\n" in (tmp_path / "out/hello/templates/service.yaml").read_bytes()


def test_a_finding_names_its_file_by_a_uri(machine, command, make_chart):
    chart = make_chart({"templates/a.yaml": "{{ oops"})
    uris = re.findall(r'"uri": "(.*)"', machine.run(command, "lint", chart, "-o=sarif").stdout.decode())
    assert (chart / "templates/a.yaml").as_uri().replace("///", "///Z:/" if machine.is_wine else "///") in uris


def test_helms_folders(machine, command, tmp_path):
    home = machine.path(tmp_path)
    cache, config, data = {
        "linux": (f"{home}/.cache", f"{home}/.config", f"{home}/.local/share"),
        "darwin": (f"{home}/Library/Caches", f"{home}/Library/Preferences", f"{home}/Library"),
        "windows": (r"C:\a", r"C:\b", r"C:\b"),
    }[machine.target.system]
    if machine.target.system == "windows":
        # Wine replaces these variables where they come from outside.
        (tmp_path / "env.cmd").write_text(f'@set TEMP=C:\\a\n@set APPDATA=C:\\b\n@"{machine.path(command)}" env\n')
        printed, separator = machine.ok("cmd", "/c", tmp_path / "env.cmd"), "\\"
    else:
        printed, separator = machine.ok(command, "env", env={"HOME": tmp_path}), "/"
    settings = dict(re.findall(r'(\w+)="(.*)"', printed.decode()))
    assert settings["HELM_REPOSITORY_CACHE"] == separator.join([cache, "helm", "repository"])
    assert settings["HELM_REGISTRY_CONFIG"] == separator.join([config, "helm", "registry", "config.json"])
    assert settings["HELM_PLUGINS"] == separator.join([data, "helm", "plugins"])


@pytest.mark.only("windows")
def test_the_home_is_the_one_with_a_kubeconfig(machine, command, tmp_path):
    script = [f"@set HOME={machine.path(tmp_path / 'home')}", f"@set USERPROFILE={machine.path(tmp_path / 'profile')}"]
    (tmp_path / "env.cmd").write_text("\n".join([*script, f'@"{machine.path(command)}" env HELM_NAMESPACE\n']))
    (tmp_path / "home").mkdir()
    for name in "profile", "home":
        (tmp_path / name / ".kube").mkdir(parents=True)
        config = {"current-context": "a", "contexts": [{"name": "a", "context": {"namespace": name}}]}
        (tmp_path / name / ".kube/config").write_text(json.dumps(config))
        assert machine.ok("cmd", "/c", tmp_path / "env.cmd").decode() == f"{name}\n"


def test_time_zones(machine, command, make_chart):
    chart = make_chart({"templates/a.yaml": 'a: {{ dateInZone "15h04 MST" 1700000000 "Asia/Kolkata" }}'})
    assert b"a: 03h43 IST\n" in machine.ok(command, "template", chart)
    chart = make_chart({"templates/a.yaml": 'a: {{ date "15h04" 1700000000 }}'})
    assert b"a: 07h13\n" in machine.ok(command, "template", chart, env={"TZ": "Asia/Tokyo"})


def test_the_stack_holds_the_deepest_value(machine, command, make_chart):
    nest = '{{ $d := dict }}{{ range until 990 }}{{ $d = dict "a" $d }}{{ end }}'
    chart = make_chart({"templates/a.yaml": nest + "a: {{ deepCopy $d | toYaml | fromYaml | toJson | len }}"})
    assert b"a: 5942\n" in machine.ok(command, "template", chart, "--limit=valueDepth=1000")


def test_repositories_and_dependencies(machine, command, helm_homes, make_chart, tmp_path):
    with chart_site(tmp_path) as (port, authority):
        url = f"https://localhost:{port}"
        machine.ok(command, "repo", "index", tmp_path, "--url", url)
        add = [command, "repo", "add", "--ca-file", authority]
        for adding in [machine.start(*add, name, url, env=helm_homes) for name in "abc"]:
            assert adding.communicate()[1] == b""
        listed = json.loads(machine.ok(command, "repo", "list", "-o=json", env=helm_homes))
        assert sorted(repository["name"] for repository in listed) == ["a", "b", "c"]
        needs = [{"name": "app", "version": "*", "repository": "@a"}]
        needs.append({"name": "hello", "version": "*", "repository": f"file://{machine.path(HELLO)}"})
        metadata = {"apiVersion": "v2", "name": "top", "version": "1.0.0", "dependencies": needs}
        chart = make_chart({"Chart.yaml": json.dumps(metadata)})
        for updating in [machine.start(command, "dependency", "update", chart, env=helm_homes) for _ in range(2)]:
            assert b"Error" not in updating.communicate()[1] and updating.returncode == 0
        assert sorted(path.name for path in chart.iterdir()) == ["Chart.lock", "Chart.yaml", "charts"]
        assert sorted(path.name.split("-")[0] for path in (chart / "charts").iterdir()) == ["app", "hello"]


@contextmanager
def trusting(machine, authority):
    """Adds an authority to the system's, and gives the variables that go with that."""
    if machine.target.system == "linux":
        yield {"SSL_CERT_FILE": authority}
    elif machine.is_wine:
        authority.with_name("ca.conf").write_text("[ca]\ndefault_ca=ca\ndatabase=/dev/null\ndefault_md=sha256\n")
        script = "openssl ca -config ca.conf -cert ca.pem -keyfile ca.key -gencrl -crldays 1 | openssl crl -outform DER"
        authority.with_suffix(".crl").write_bytes(subprocess.check_output(script, shell=True, cwd=authority.parent))
        der = subprocess.check_output(["openssl", "x509", "-in", authority, "-outform", "DER"])
        key = rf"HKLM\Software\Microsoft\SystemCertificates\Root\Certificates\{hashlib.sha1(der).hexdigest().upper()}"
        # The registry holds a certificate as property 32, in encoding 1.
        blob = b"".join(number.to_bytes(4, "little") for number in (32, 1, len(der))) + der
        machine.ok("reg", "add", key, "/v", "Blob", "/t", "REG_BINARY", "/d", blob.hex(), "/f")
        yield {}
        machine.ok("reg", "delete", key, "/f")
    else:
        assert os.environ.get("CI"), "this changes what the machine trusts, so it runs only where CI is set"
        keychain = ["sudo", "security", "add-trusted-cert", "-d", "-k", "/Library/Keychains/System.keychain"]
        adding = keychain if machine.target.system == "darwin" else ["certutil", "-addstore", "Root"]
        subprocess.run([*adding, authority], check=True)
        yield {}


def test_the_systems_authorities(machine, command, helm_homes, tmp_path):
    # Unlike Windows, Wine refuses a certificate unless it finds a list of those that are revoked.
    revoked = [f"crlDistributionPoints=URI:file:///Z:{tmp_path}/ca.crl"] if machine.is_wine else []
    with chart_site(tmp_path, *revoked) as (port, authority):
        arguments = ["template", "r", f"https://localhost:{port}/app.tgz", "--set=name=127.0.0.2", "--enable-dns"]
        refused = machine.run(command, *arguments, env=helm_homes)
        assert refused.returncode == 1 and "certificate" in refused.stderr
        with trusting(machine, authority) as env:
            assert machine.ok(command, *arguments, env=helm_homes | env).decode() == SITE_OUTPUT.format("127.0.0.2")


def write_program(machine, path, windows, others):
    if machine.target.system == "windows":
        path.with_suffix(".cmd").write_text(f"@{windows}\r\n")
    else:
        path.write_text(f"#!/bin/sh\n{others}\n")
        path.chmod(0o755)


def test_a_plugin_has_the_command_of_its_platform(machine, command, helm_homes):
    folder = helm_homes["HELM_DATA_HOME"] / "plugins/greet"
    folder.mkdir(parents=True)
    own = {"os": machine.target.system, "arch": machine.target.architecture, "command": "$HELM_PLUGIN_DIR/greet"}
    manifest = {"name": "greet", "version": "1.0.0", "platformCommand": [{"command": "other"}, own]}
    (folder / "plugin.yaml").write_text(json.dumps(manifest))
    write_program(machine, folder / "greet", "echo %HELM_PLUGIN_NAME% %1", 'echo "$HELM_PLUGIN_NAME $1"')
    assert machine.ok(command, "greet", "you", env=helm_homes).split() == [b"greet", b"you"]


def test_a_post_renderer(machine, command, helm_homes, tmp_path):
    write_program(machine, tmp_path / "filter", "echo kind: Replaced", "echo kind: Replaced")
    arguments = ["template", HELLO, "--helm-version=3", "--post-renderer", tmp_path / "filter"]
    assert b"kind: Replaced" in machine.ok(command, *arguments, env=helm_homes)


@pytest.mark.only("windows")
@pytest.mark.parametrize("name", ["C:a.yaml", "a.yaml:b", "nul.yaml"])
def test_a_file_that_windows_would_put_elsewhere_is_not_written(machine, command, helm_homes, tmp_path, name):
    with chart_site(tmp_path) as (port, authority):
        write_archive(tmp_path / "app.tgz", CHART | {f"app/{name}": b"", f"app/templates/{name}": b"a: 1"})
        url = f"https://localhost:{port}/app.tgz"
        for arguments in ["pull", "--untar"], ["template", "--set=name=a", "--output-dir=out"]:
            done = machine.run(command, *arguments, url, "--ca-file", authority, env=helm_homes, cwd=tmp_path)
            assert done.returncode == 1 and "Windows cannot name a file" in done.stderr
    assert not (tmp_path / "app").exists()


@pytest.mark.only("windows")
@pytest.mark.parametrize("name", [r"..\app", "C:app"])
def test_a_name_that_is_a_path_on_windows_is_refused(machine, command, make_chart, name):
    chart = make_chart({"Chart.yaml": json.dumps({"apiVersion": "v2", "name": name, "version": "1.0.0"})})
    assert "cannot be a path" in machine.run(command, "package", chart, cwd=chart).stderr
