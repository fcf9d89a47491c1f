"""Where a link in a chart's folder may lead. Helm follows it anywhere."""

import subprocess

import pytest
from users import write_chart, write_files

SECRET = "a private key"
LISTING = "{{ range $path, $_ := .Files }}{{ $path }}={{ $.Files.Get $path | trunc 6 }} {{ end }}"
SHOWN = {"templates/map.yaml": "found: " + LISTING}
FLAG = "--allow-outside-links"


def git(folder, *args):
    identity = ["-c", "user.name=Tests", "-c", "user.email=tests@example.com"]
    environment = {"GIT_CONFIG_GLOBAL": "/dev/null", "PATH": "/usr/local/bin:/usr/bin:/bin"}
    subprocess.run(["git", *identity, *args], cwd=folder, env=environment, check=True, capture_output=True)


@pytest.fixture(params=["folder", "second work tree", "folder of another name"])
def tree(request, work):
    """A Git work tree with a chart in charts/app, and a secret beside it."""
    write_files(work, {"key.pem": SECRET})
    if request.param == "second work tree":
        git(work, "init", "first")
        git(work / "first", "commit", "--allow-empty", "--message=Start")
        git(work / "first", "worktree", "add", "../tree")
    else:
        git(work, "init", "tree")
    if request.param == "folder of another name":
        git(work / "tree", "init", "--separate-git-dir=history")
    write_chart(work / "tree/charts", files=SHOWN)
    return write_files(work / "tree", {"shared/a.txt": "shared"})


def test_links_within_the_work_tree_are_followed(charthouse, helm, tree, work):
    chart = tree / "charts/app"
    (work / "detour").symlink_to(tree / "shared")
    links = {"file": "../../shared/a.txt", "folder": tree / "shared", "chain": "file", "back": work / "detour/a.txt"}
    for name, target in links.items():
        (chart / name).symlink_to(target)
    (work / "short").symlink_to(chart)
    for path in (chart, "short"):
        assert charthouse.ok("template", path) == helm.ok("template", path)
    assert "back=shared chain=shared file=shared folder/a.txt=shared" in charthouse.ok("template", "short")


def test_links_that_leave_the_work_tree_or_enter_git_are_refused(charthouse, helm, tree, work):
    chart = tree / "charts/app"
    (tree / "hop").symlink_to("../key.pem")
    (tree / "shared/inner").symlink_to(work / "key.pem")
    write_files(work, {"tree-private/key.pem": SECRET, "tree/module/.git/config": SECRET})
    repository = next(path for path in (tree / "history", tree / ".git", work / "first/.git") if path.is_dir())
    inside = ["hop", "shared", ".git", "module/.git/config"]
    for target in [work / "key.pem", work / "tree-private", repository / "config", *(tree / it for it in inside)]:
        (chart / "link").symlink_to(target)
        assert FLAG in charthouse.fails("template", chart), target
        if target != tree / ".git":
            assert charthouse.ok("template", chart, FLAG) == helm.ok("template", chart)
        (chart / "link").unlink()


def test_a_linked_folder_brings_none_of_gits_files(charthouse, work):
    git(work, "init", ".")
    chart = write_chart(work, files=SHOWN)
    write_files(work, {"module/a.txt": "shared", "module/.git/config": SECRET, "module/inner/.git": "gitdir: x"})
    (chart / "link").symlink_to("../module")
    assert charthouse.ok("template", chart).endswith("found: link/a.txt=shared\n")


def test_a_linked_chart_is_bounded_by_where_it_really_is(charthouse, work):
    git(work, "init", "tree")
    chart = write_chart(work / "downloads", files=SHOWN)
    (write_files(work / "tree", {".env": SECRET}) / "app").symlink_to(chart)
    (chart / "link").symlink_to(work / "tree/.env")
    assert "outside the chart's folder" in charthouse.fails("template", "./tree/app")


def test_an_ignored_link_is_no_fault_but_the_rules_may_not_be_one(charthouse, helm, work):
    chart = write_chart(work, files=SHOWN | {".helmignore": "result\n"})
    write_files(work, {"key.pem": "** " + SECRET})
    (chart / "result").symlink_to("../key.pem")
    assert charthouse.ok("template", chart) == helm.ok("template", chart)
    (chart / "result").replace(chart / ".helmignore")
    refusal = charthouse.fails("template", chart)
    assert FLAG in refusal and SECRET not in refusal


def test_a_subcharts_link_may_lead_into_its_parent(charthouse, helm, work):
    chart = write_chart(work, "top", dependencies=[{"name": "app", "version": "1.x"}], files={"a.txt": "shared"})
    (write_chart(chart / "charts", files=SHOWN) / "link").symlink_to("../../a.txt")
    charthouse.ok("dependency", "update", chart)
    assert charthouse.ok("template", chart) == helm.ok("template", chart)


@pytest.mark.parametrize(
    "command",
    [
        "template app",
        "lint app",
        "show chart app",
        "package app",
        "install web app --dry-run=client",
        "diff local app app",
        "dependency list app",
        "dependency update top",
        "create copy --starter {work}/app",
    ],
)
def test_every_command_refuses_and_takes_the_option(charthouse, work, command):
    write_files(work, {"key.pem": SECRET})
    (write_chart(work) / "notes.txt").symlink_to("../key.pem")
    write_chart(work, "top", dependencies=[{"name": "app", "version": "*", "repository": "file://../app"}])
    words = [word.format(work=work) for word in command.split()]
    done = charthouse(*words)
    assert done.returncode == 1 and FLAG in done.stderr + done.stdout and not list(work.rglob("*.tgz"))
    charthouse.ok(*words, FLAG)
    charthouse.setting(CHARTHOUSE_ALLOW_OUTSIDE_LINKS="true").ok(*words)
