"""A kubeconfig's `auth-provider: oidc`, with a provider that takes each refresh token once, beside Helm."""

import base64
import json
import resource
import signal
import subprocess
import time

import pytest
from gateway import Gateway, Provider, id_token
from pki import certificate

YAML = """# Made by the platform's login page.
apiVersion: v1
kind: Config
current-context: work
clusters: [{{name: work, cluster: {{server: "{server}", certificate-authority: "{authority}"}}}}]
contexts: [{{name: work, context: {{cluster: work, user: ada}}}}]
users:
- name: other
  user: {{token: "007"}}
- name: ada
  user:
    auth-provider:
      name: oidc
      config:
{config}
"""


class Login:
    """A kubeconfig whose ID token has expired."""

    def __init__(self, folder, gateway, provider, authority):
        self.path, self.gateway, self.provider, self.authority = folder / "config", gateway, provider, authority
        self.flag = f"--kubeconfig={self.path}"

    def write(self, changes=None):
        config = {"idp-issuer-url": self.provider.issuer, "idp-certificate-authority": str(self.authority)}
        config |= dict(zip(("client-id", "client-secret"), self.provider.client, strict=True))
        config |= {"id-token": id_token(-60), "refresh-token": self.provider.refresh_token()} | (changes or {})
        lines = "\n".join(f"        {name}: {value}" for name, value in config.items() if value)
        self.path.touch(0o640)
        self.path.write_text(YAML.format(server=self.gateway.url, authority=self.authority, config=lines))
        self.provider.issued.clear()
        self.gateway.shown.clear()
        return config

    def assert_refreshed_once(self):
        (token,) = self.provider.issued
        assert self.gateway.shown == {f"Bearer {token}"} and token in self.path.read_text()
        assert any(refresh in self.path.read_text() for refresh in self.provider.valid)


@pytest.fixture
def login(kubeconfig, tmp_path):
    ca = certificate(tmp_path, "ca")
    with Gateway(kubeconfig, ca.serving()) as gateway, Provider(ca.serving()) as provider:
        yield Login(tmp_path, gateway, provider, ca.pem)


def test_either_tool_goes_on_with_the_tokens_that_the_other_saved(login, helm, charthouse):
    data = base64.b64encode(login.authority.read_bytes()).decode()
    for changes in [
        {},
        {"id-token": None},
        {"idp-issuer-url": login.provider.issuer + "/"},
        {"idp-certificate-authority": None, "idp-certificate-authority-data": data},
    ]:
        for first, second in [(helm, charthouse), (charthouse, helm)]:
            login.write(changes)
            for program in (first, first, second):
                program.ok("list", login.flag)
            login.assert_refreshed_once()


@pytest.mark.parametrize("secret", ["", "s3cret+/"])
@pytest.mark.parametrize("takes_header", [False, True])
def test_public_clients_and_both_ways_to_name_a_client(login, helm, charthouse, secret, takes_header):
    login.provider.client, login.provider.takes_header = ("kubectl", secret), takes_header
    for program in (helm, charthouse):
        login.write({"idp-certificate-authority": None})
        program.ok("list", login.flag, env={"SSL_CERT_FILE": str(login.authority)})
        login.assert_refreshed_once()


def test_only_the_tokens_change_and_only_in_the_file_that_has_the_user(login, charthouse, tmp_path):
    old, first, link = login.write(), tmp_path / "first", tmp_path / "link"
    before = login.path.read_text()
    first.write_text("current-context: work\n")
    link.symlink_to(login.path)
    charthouse.ok("list", env={"KUBECONFIG": f"{first}:{link}"})
    (new_id,), (new_refresh,) = login.provider.issued, login.provider.valid
    assert login.path.read_text() == before.replace(old["id-token"], new_id).replace(old["refresh-token"], new_refresh)
    assert first.read_text() == "current-context: work\n" and link.is_symlink()
    assert login.path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_is_written_anew_loses_no_setting(login, charthouse, kubectl, encoding):
    login.write({"id-token": None})
    login.path.write_text(login.path.read_text(), encoding=encoding, newline="\r\n")
    before = kubectl.json("config", "view", "--raw", login.flag)
    charthouse.ok("list", login.flag)
    config = next(user for user in before["users"] if user["name"] == "ada")["user"]["auth-provider"]["config"]
    (config["id-token"],), (config["refresh-token"],) = login.provider.issued, login.provider.valid
    assert kubectl.json("config", "view", "--raw", login.flag) == before


def test_processes_take_turns_to_refresh(login, charthouse):
    login.write()
    login.provider.before_answer = lambda: time.sleep(0.5)
    processes = [charthouse.start("list", login.flag) for _ in range(5)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 5
    login.assert_refreshed_once()


def test_an_edit_during_the_refresh_stays(login, charthouse):
    login.write()
    login.provider.before_answer = lambda: login.path.write_text(login.path.read_text().replace("007", "008"))
    charthouse.ok("list", login.flag)
    login.assert_refreshed_once()
    assert '"008"' in login.path.read_text()


def test_an_interrupted_command_still_saves_what_it_asked_for(login, charthouse):
    login.write()
    login.provider.before_answer = lambda: (process.send_signal(signal.SIGINT), time.sleep(1))
    process = charthouse.start("list", login.flag)
    process.communicate()
    charthouse.ok("list", login.flag)
    login.assert_refreshed_once()


def test_a_token_is_not_spent_if_the_next_cannot_be_saved(login, charthouse):
    old = login.write()
    script = 'mount --bind -o ro "$1" "$1" && exec "$0" list --kubeconfig "$1"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, charthouse.path, login.path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "cannot take new tokens" in done.stderr and login.provider.valid == {old["refresh-token"]}
    login.write({"id-token": id_token(3600)})
    subprocess.run(command, check=True, capture_output=True)


def test_a_full_disk_leaves_the_file_whole_and_the_token_unspent(login, charthouse):
    old = login.write({"id-token": None})
    before = login.path.read_bytes()

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 10,) * 2)

    assert "cannot take new tokens" in charthouse.fails("list", login.flag, preexec_fn=limit)
    assert login.path.read_bytes() == before and login.provider.valid == {old["refresh-token"]}


def test_a_new_refresh_token_is_saved_even_without_an_id_token(login, charthouse):
    login.write()
    login.provider.gives_id_token = False
    assert "no id_token" in charthouse.fails("list", login.flag)
    login.provider.gives_id_token = True
    charthouse.ok("list", login.flag)
    login.assert_refreshed_once()


def test_a_refusal_names_its_cause_and_no_secret(login, charthouse):
    for changes, cause in [
        ({"refresh-token": "refresh-hunter2"}, "(invalid_grant); log in again"),
        ({"client-secret": "hunter2"}, "(invalid_client)"),
        ({"refresh-token": None}, "log in again"),
        ({"client-id": None}, "has no client-id"),
        ({"idp-issuer-url": login.provider.url}, "404"),
        ({"idp-certificate-authority": None}, "UnknownIssuer"),
    ]:
        login.write(changes)
        before, error = login.path.read_text(), charthouse.fails("list", login.flag)
        assert cause in error and "hunter2" not in error and login.path.read_text() == before, json.dumps(changes)
