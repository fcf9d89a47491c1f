"""An update changes charts/ and the lock wholly or not at all, and deletes only what is its own."""

import itertools
import re
import shutil
import signal
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import pytest
from users import contents, write_chart

NAMES = ("aa", "bb")
OLD, NEW = "1.9.0", "1.10.0"
CHANGING_CALLS = "rename renameat renameat2 mkdir mkdirat link linkat unlink unlinkat fsync".split()


def publish(work, version, padding=0):
    for name in NAMES:
        write_chart(work, name, version)
    (work / "bb/padding").write_bytes(Random(1).randbytes(padding))


def declare(work, *names):
    fetched = [{"name": name, "version": "*", "repository": f"file://../{name}"} for name in names]
    return write_chart(work, "top", "0.1.0", dependencies=[*fetched, {"name": "own", "version": "*"}])


@pytest.fixture
def chart(charthouse, work):
    """It has the old versions and a subchart of its own, and the new versions wait."""
    publish(work, OLD)
    write_chart(declare(work, *NAMES) / "charts", "own", "0.2.0")
    charthouse.ok("dependency", "update", "top")
    publish(work, NEW)
    return work / "top"


def versions(text):
    return re.findall(r"version: \"?(1\.\d+\.0)", text)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def packaged(charthouse, destination):
    """The versions that a package of the chart has in its lock and in its subcharts."""
    charthouse.ok("package", "top", "--destination", destination)
    with tarfile.open(destination / "top-0.1.0.tgz") as tar:
        assert not [name for name in tar.getnames() if "/." in name]
        read = [name for name in tar.getnames() if name.endswith(("Chart.lock", "Chart.yaml"))]
        return versions("".join(tar.extractfile(name).read().decode() for name in read))


def assert_is_new(chart):
    assert names(chart) == ["Chart.lock", "Chart.yaml", "charts", "templates", "values.yaml"]
    assert names(chart / "charts") == [f"aa-{NEW}.tgz", f"bb-{NEW}.tgz", "own"]
    assert versions((chart / "Chart.lock").read_text()) == [NEW] * 2 and len(contents(chart / "charts/own")) == 3


def under(tool, *wrapper):
    return lambda *args: replace(tool, program=wrapper[0])(*wrapper[1:], tool.program, *args)


def test_only_archives_of_dependencies_go_and_they_are_named(charthouse, helm, chart, work):
    helm.ok("package", write_chart(work, "aa-tools"), "--destination=top/charts")
    shutil.copy(chart / f"charts/aa-{OLD}.tgz", chart / "charts/_spare.tgz")
    (work / "top/charts").chmod(0o750)
    identities = [path.stat().st_ino for path in (chart / "charts", chart / "charts/own")]
    declare(work, "aa")
    done = charthouse("dependency", "update", "top")
    assert re.findall("Deleted (.*)", done.stdout) == [f"top/charts/{name}-{OLD}.tgz" for name in NAMES]
    assert "aa-tools-1.0.0.tgz is no declared dependency" in done.stderr
    assert names(chart / "charts") == ["_spare.tgz", f"aa-{NEW}.tgz", "aa-tools-1.0.0.tgz", "own"]
    assert identities == [path.stat().st_ino for path in (chart / "charts", chart / "charts/own")]
    assert charthouse.ok("template", "top") == helm.ok("template", "top")
    publish(work, "1.11.0")
    assert f"Deleted top/charts/aa-{NEW}.tgz" in charthouse("package", "top", "--dependency-update").stderr


@pytest.mark.parametrize("command", ["update", "build"])
def test_a_full_disk_changes_nothing(charthouse, chart, work, command):
    publish(work, NEW, padding=300_000)
    if command == "build":
        charthouse.ok("dependency", "update", shutil.copytree(chart, work / "ahead"))
        shutil.copy(work / "ahead/Chart.lock", chart)
    before = contents(chart), names(chart), names(chart / "charts")
    done = under(charthouse, "sh", "-c", 'trap "" XFSZ; ulimit -f 100; exec "$0" "$@"')("dependency", command, "top")
    assert done.returncode == 1 and f"cannot write top/charts/bb-{NEW}.tgz" in done.stderr
    assert (contents(chart), names(chart), names(chart / "charts")) == before
    charthouse.ok("dependency", command, "top")
    assert_is_new(chart)


@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_kill_at_any_step_leaves_one_state(charthouse, helm, chart, work, can_exchange):
    start, seen = shutil.copytree(chart, work / "start"), set()
    tracer = ["strace", "--follow-forks", "--output=/dev/null"]
    # As NFS answers.
    tracer += [] if can_exchange else ["--inject=renameat2:error=EINVAL"]
    for call in CHANGING_CALLS if can_exchange else ["rename", "renameat", "unlink"]:
        for count in itertools.count(1):
            shutil.rmtree(chart)
            shutil.copytree(start, chart)
            done = under(charthouse, *tracer, f"--inject=?{call}:signal=KILL:when={count}")("dep", "up", "top")
            if done.returncode != -signal.SIGKILL:
                assert done.returncode == 0, done.stderr
                break
            found = packaged(charthouse, work)
            assert found in ([OLD] * 4, [NEW] * 4), (call, count)
            seen.add(found[0])
            if can_exchange:
                assert versions(helm.ok("template", "top")) == found[:2], (call, count)
            # A lock that is still the old one would refuse the new versions.
            charthouse.ok("dependency", "build" if found[0] == NEW else "update", "top")
            assert_is_new(chart)
    assert seen == ({OLD, NEW} if can_exchange else {NEW})


def test_a_later_update_by_helm_overtakes_a_killed_one(charthouse, helm, chart, work):
    tracer = ["strace", "--follow-forks", "--output=/dev/null", "--inject=?rename,?renameat:signal=KILL"]
    assert under(charthouse, *tracer)("dep", "up", "top").returncode == -signal.SIGKILL
    publish(work, "1.11.0")
    helm.ok("dependency", "update", "top")
    assert packaged(charthouse, work) == ["1.11.0"] * 4
    charthouse.ok("dependency", "build", "top")


@pytest.mark.parametrize("is_linked", [False, True])
def test_readers_beside_an_update_see_one_state(charthouse, chart, work, is_linked):
    if is_linked:
        subprocess.run(["git", "init", "--quiet", work], check=True)
        (chart / "charts").rename(work / "kept")
        (chart / "charts").symlink_to("../kept")
    # Each step of the update is slowed, so that readers fall between all of them.
    slowed = under(charthouse, "strace", "-f", "-o/dev/null", "--inject=/^(rename|unlink):delay_exit=30ms")
    with ThreadPoolExecutor() as pool:
        updates = [pool.submit(slowed, "dependency", "update", "top") for _ in range(2)]
        while not all(update.done() for update in updates):
            assert packaged(charthouse, work) in ([OLD] * 4, [NEW] * 4)
    assert [update.result().returncode for update in updates] == [0, 0]
    assert_is_new(chart)


def test_a_reader_that_an_update_overtakes_reads_again(charthouse, chart, work):
    archive = f"top/charts/bb-{OLD}.tgz"
    tracer = ["strace", "-f", f"-o{work}/trace", f"-P{archive}", "--inject=openat:delay_enter=1s:when=1"]
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(under(charthouse, *tracer), "template", "top")
        while not reader.done() and not ((work / "trace").exists() and "openat" in (work / "trace").read_text()):
            pass
        charthouse.ok("dependency", "update", "top")
    assert versions(reader.result().stdout) in ([OLD] * 2, [NEW] * 2), reader.result().stderr


def test_a_lock_that_is_a_link_is_not_replaced(charthouse, helm, chart):
    (chart / "Chart.lock").rename(chart / "saved.lock")
    (chart / "Chart.lock").symlink_to("saved.lock")
    before = contents(chart)
    assert "is a link" in charthouse.fails("dependency", "update", "top") and contents(chart) == before
    assert "symlink" in helm.fails("dependency", "update", "top")
