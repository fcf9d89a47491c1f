"""Folders and archives load as in Helm."""

import gzip
import io
import os
import shutil
import tarfile

import pytest

LISTING = 'files: "{{ range $path, $data := .Files }}{{ $path }}={{ len $data }} {{ end }}"\n'


@pytest.fixture
def same_as_helm(charthouse, helm):
    def compare(chart):
        ours, theirs = charthouse("template", chart), helm("template", chart)
        assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout), ours.stderr + theirs.stderr
        return ours

    return compare


def pack(folder, **options):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", **options) as tar:
        tar.add(folder, "top")
    return packed.getvalue()


def test_links_are_followed_within_a_git_work_tree(same_as_helm, make_chart, tmp_path):
    (tmp_path / ".git").mkdir()
    chart = make_chart({"templates/t.yaml": LISTING, ".helmignore": "skipped/\n"})
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/a.txt").write_text("abc")
    for name, target in {"file": "../shared/a.txt", "folder": tmp_path / "shared", "skipped": "../shared"}.items():
        (chart / name).symlink_to(target)
    (tmp_path / "link").symlink_to(chart)
    assert "file=3 folder/a.txt=3" in same_as_helm(tmp_path / "link").stdout


@pytest.mark.parametrize(("target", "words"), [("nowhere", "cannot read"), (".", "link to a folder that contains it")])
def test_bad_links(same_as_helm, make_chart, target, words):
    chart = make_chart({})
    (chart / "link").symlink_to(target)
    assert words in same_as_helm(chart).stderr


def test_a_pipe_in_a_folder_is_refused(same_as_helm, make_chart):
    chart = make_chart({})
    os.mkfifo(chart / "pipe")
    assert "neither a file nor a folder" in same_as_helm(chart).stderr


@pytest.mark.parametrize("form", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_tar_formats(same_as_helm, make_chart, tmp_path, form):
    files = {
        "templates/t.yaml": "\ufeff" + LISTING,
        "d" * 80 + "/" + "é" * 40: "x",
        ".helmignore": "*.md\n",
        "a.md": "kept",
    }
    chart = make_chart(files)
    (chart / "link").symlink_to("a.md")
    (tmp_path / "app.tgz").write_bytes(gzip.compress(pack(chart, format=form)))
    assert "a.md=4" in same_as_helm(tmp_path / "app.tgz").stdout


def test_several_gzip_members_and_padding(same_as_helm, make_chart, tmp_path):
    tar = pack(make_chart({"templates/t.yaml": "a: 1"}))
    (tmp_path / "app.tgz").write_bytes(gzip.compress(tar[:700]) + gzip.compress(tar[700:]) + bytes(100))
    assert same_as_helm(tmp_path / "app.tgz").stdout.endswith("a: 1\n")


def test_subcharts_as_archives(same_as_helm, helm, make_chart, tmp_path):
    chart = make_chart({"templates/t.yaml": "name: {{ .Template.Name }}", "crds/c.yaml": "a: 1"})
    for _ in range(2):
        assert helm("package", chart, "--destination", tmp_path).returncode == 0
        (chart / "charts").mkdir(exist_ok=True)
        shutil.move(tmp_path / "app-0.1.0.tgz", chart / "charts/app-0.1.0.tgz")
    assert "app/charts/app/charts/app/templates/t.yaml" in same_as_helm(chart).stdout


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda tar: b"", "it is empty"),
        (lambda tar: tar, "not compressed"),
        (lambda tar: b"<!doctype html>", "web page"),
        (lambda tar: gzip.compress(b"name: app\n" * 100), "not a tar file"),
        (lambda tar: gzip.compress(tar)[:60], "cut short"),
        (lambda tar: gzip.compress(tar[:1030]), "ends in the middle"),
        (lambda tar: gzip.compress(bytes(1024)), "no file"),
    ],
)
def test_damaged_archives_name_the_cause(same_as_helm, make_chart, tmp_path, damage, words):
    (tmp_path / "app.tgz").write_bytes(damage(pack(make_chart({}), format=tarfile.USTAR_FORMAT)))
    assert words in same_as_helm(tmp_path / "app.tgz").stderr


def test_missing_paths(charthouse, tmp_path):
    assert "Chart.yaml is missing" in charthouse("template", tmp_path).stderr
    assert f"cannot read {tmp_path}/none" in charthouse("template", tmp_path / "none").stderr
