"""Lint and `diff local` imitate keys and bcrypt hashes, which nobody keeps there."""

import base64
import json
import re
import subprocess

import pytest

CONFIG = """\
{{- $first := genCA "first" 365 }}{{ $second := genCA "second" 365 }}
{{- $keys := list (genPrivateKey .Values.kind) (genPrivateKey .Values.kind) }}
apiVersion: v1
kind: ConfigMap
metadata: {name: shown}
data:
  login: {{ htpasswd "admin" .Values.password | quote }}
  other: {{ bcrypt "fixed" | quote }}
  key: {{ (ternary $second $first .Values.swap).Key | b64enc }}
  plainKey: {{ index $keys (ternary 1 0 .Values.swap) | b64enc }}
  cert: {{ (genSignedCert .Values.host nil (list .Values.host) 365 $first).Cert | b64enc }}
"""
VALUES = "password: one\nhost: a.example\nswap: false\nkind: ecdsa\n"


@pytest.fixture
def changed(charthouse, make_chart):
    chart = make_chart({"templates/config.yaml": CONFIG, "values.yaml": VALUES})

    def run(*flags):
        result = charthouse("diff", "local", chart, "-o", "json", *flags)
        assert result.returncode == 0, result.stderr
        return {field["path"]: field for change in json.loads(result.stdout)["changes"] for field in change["fields"]}

    return run


@pytest.mark.parametrize(
    ("setting", "paths"),
    [("password=one", []), ("password=two", ["data.login"]), ("host=b.example", ["data.cert"])],
)
def test_an_imitation_changes_with_its_own_inputs_alone(changed, setting, paths):
    assert list(changed("--new-set", setting)) == paths


@pytest.mark.parametrize("kind", ["rsa", "dsa", "ecdsa", "ed25519"])
def test_each_call_has_a_key_of_its_own(changed, kind):
    assert list(changed("--set", f"kind={kind}", "--new-set", "swap=true")) == ["data.key", "data.plainKey"]


def test_a_shown_hash_tells_nothing_of_the_password(changed):
    first, second = (changed("--set", f"password={old}", "--new-set", f"password={old}!") for old in ["a", "b"])
    assert first == second
    assert re.search(r"admin:\$2a\$10\$[./A-Za-z0-9]{53}", first["data.login"]["new"])


def test_a_shown_certificate_can_be_read(changed):
    pem = base64.b64decode(changed("--new-set", "host=b.example")["data.cert"]["new"])
    read = subprocess.run(["openssl", "x509", "-noout", "-text"], input=pem, capture_output=True, check=True)
    assert b"DNS:b.example" in read.stdout


def test_an_imitated_rsa_key_is_consistent(changed):
    pem = base64.b64decode(changed("--set", "kind=rsa", "--new-set", "swap=true")["data.plainKey"]["new"])
    read = subprocess.run(["openssl", "rsa", "-noout", "-check"], input=pem, capture_output=True, check=True)
    assert b"RSA key ok" in read.stdout
