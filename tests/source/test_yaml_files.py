"""repositories.yaml, index.yaml and Chart.lock as people save them, and where YAML 1.1 and 1.2 differ."""

import base64
import json
import re

import pytest
from users import PASSWORD, write_chart

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "commented": lambda text: f"# Ours\n---\n{text}...\n".encode(),
}
AMBIGUOUS = ["yes", "on", "N", "1.10", "0123", "1_000", "1e3", "2024-01-01", "1:20", "null"]


@pytest.fixture
def config(home):
    (home / "config").mkdir(parents=True, exist_ok=True)
    return home / "config/repositories.yaml"


def passwords_sent(tool, site):
    site.seen.clear()
    tool.ok("repo", "update")
    return {path: base64.b64decode(login.split()[1]) for path, login in site.seen}


@pytest.fixture
def anywhere(serve, published):
    """It has the index under every path."""
    return serve(default=lambda handler: handler.reply(200, (published / "index.yaml").read_bytes()))


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(charthouse, helm, site, work, config, form):
    chart = write_chart(work, "top", dependencies=[{"name": "db", "version": "^0.5", "repository": "@shop"}])
    helm.ok("repo", "add", "shop", site.url)
    helm.ok("dependency", "update", chart)
    found = helm.ok("search", "repo", "--versions")
    for path in (config, site.folder / "index.yaml", chart / "Chart.lock"):
        path.write_bytes(SAVED[form](path.read_text()))
    lock = (chart / "Chart.lock").read_bytes()
    charthouse.ok("repo", "update")
    for command in ("build", "update"):
        charthouse.ok("dependency", command, chart)
    assert charthouse.ok("search", "repo", "--versions") == found and (chart / "Chart.lock").read_bytes() == lock
    charthouse.ok("repo", "add", "other", site.url)
    assert [it["name"] for it in json.loads(helm.ok("repo", "list", "-o", "json"))] == ["shop", "other"]


def test_settings_mean_what_they_mean_to_helm_also_once_rewritten(charthouse, helm, anywhere, config):
    spellings = [form.format(text) for text in AMBIGUOUS[:-1] for form in ("{}", "'{}'")]
    entries = [
        f"- {{<<: *user, name: r{at}, url: '{anywhere.url}/{at}', password: {text}, pass_credentials_all: yes}}\n"
        for at, text in enumerate(spellings)
    ]
    config.write_text("note: &user {username: ada, caFile: null}\nrepositories:\n" + "".join(entries))
    expected = passwords_sent(helm, anywhere)
    assert {b"ada:true", b"ada:yes", b"ada:1.1", b"ada:1.10", b"ada:83"} <= set(expected.values())
    assert passwords_sent(charthouse, anywhere) == expected
    charthouse.ok("repo", "add", "passing", anywhere.url)
    charthouse.ok("repo", "remove", "passing")
    assert passwords_sent(helm, anywhere) == expected
    assert "note:" in config.read_text() and config.read_text().count("pass_credentials_all: true") == len(entries)


def test_settings_are_written_as_helm_writes_them(charthouse, helm, anywhere, config):
    def written_by(tool):
        config.unlink(missing_ok=True)
        for text in AMBIGUOUS:
            tool.ok("repo", "add", text, anywhere.url, "--username", PASSWORD, "--password", text)
        return config.read_text()

    assert written_by(charthouse) == written_by(helm)


def test_a_lock_keeps_ambiguous_names_and_versions(charthouse, helm, work):
    write_chart(work, "on", "1.10")
    chart = write_chart(work, "top", dependencies=[{"name": "on", "version": "1.10", "repository": "file://../on"}])
    locks = []
    for writer, reader in ((charthouse, helm), (helm, charthouse)):
        (chart / "Chart.lock").unlink(missing_ok=True)
        writer.ok("dependency", "update", chart)
        reader.ok("dependency", "build", chart)
        locks.append(re.sub(r'generated: ".*"', "", (chart / "Chart.lock").read_text()))
    assert locks[0] == locks[1] and 'version: "1.10"' in locks[0]
    (chart / "Chart.lock").write_text(locks[0].replace('"1.10"', "1.10"))
    assert all("out of sync" in tool.fails("dependency", "build", chart) for tool in (charthouse, helm))


def test_a_merged_index_keeps_all_that_helm_keeps(charthouse, helm, work):
    about = {"appVersion": "1.10", "keywords": AMBIGUOUS, "annotations": dict.fromkeys(AMBIGUOUS, "on")}
    helm.ok("package", write_chart(work, "no", maintainers=[{"name": "y"}], deprecated=True, **about), "-d", "old")
    helm.ok("package", write_chart(work, "no", "1.1.0"), "-d", "new")
    helm.ok("repo", "index", "old")
    index = work / "old/index.yaml"
    index.write_text(index.read_text().replace("    urls:", "    removed: yes\n    tillerVersion: '2.10'\n    urls:"))

    def merged_by(tool):
        tool.ok("repo", "index", "new", "--merge", index)
        return re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME", (work / "new/index.yaml").read_text())

    assert merged_by(charthouse) == merged_by(helm)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("password: [hunter2]", "repositories[0].password has the wrong type"),
        ("pass_credentials_all: hunter2", "repositories[0].pass_credentials_all has the wrong type"),
        ("password: 'hunter2", "line 4"),
        ("password: !!int hunter2", "line 3"),
    ],
)
def test_a_fault_is_placed_and_not_quoted(charthouse, helm, config, entry, words):
    config.write_text(f"repositories:\n- name: shop\n  {entry}\n")
    refusal = charthouse.fails("repo", "remove", "shop")
    assert words in refusal and "hunter2" not in refusal and entry in config.read_text()
    assert "failed loading file" in helm.fails("repo", "update")
