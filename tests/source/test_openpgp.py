"""Signatures and keyrings that GnuPG made, sound and flawed. Helm must give the same verdict on each."""

import shutil

import pytest
from keyrings import gnupg
from users import sha256, write_chart

THEN = "--faked-system-time=20200101T000000!"
LATER = "--faked-system-time=20200201T000000!"


@pytest.fixture
def gpg(home):
    """It has the key of ada, from 2020."""
    with gnupg(home) as program:
        program(THEN, "--quick-generate-key", "ada <ada@example.com>", "ed25519", "sign", "never")
        yield program


@pytest.fixture
def archive(charthouse, work):
    charthouse.ok("package", write_chart(work))
    return work / "app-1.0.0.tgz"


@pytest.fixture
def sign(gpg, archive):
    def write_provenance(*flags, change=lambda text: text):
        message = f"name: app\n\n...\nfiles:\n  {archive.name}: sha256:{sha256(archive.read_bytes())}\n"
        signed = gpg("--digest-algo=SHA512", *flags, "--clearsign", input=message)
        archive.with_suffix(".tgz.prov").write_text(change(signed))

    return write_provenance


@pytest.fixture
def verdict(charthouse, helm, archive):
    """Our error, or None if both tools name the same signer. Without flags they read GnuPG's keybox."""

    def of_both(*flags):
        ours, helms = (tool("verify", archive, *flags) for tool in (charthouse, helm))
        assert (ours.returncode, ours.stdout) == (helms.returncode, helms.stdout), ours.stderr + helms.stderr
        return ours.stderr if ours.returncode else None

    return of_both


def edit(gpg, *commands):
    gpg(LATER, "--command-fd=0", "--edit-key", "ada", input="\n".join([*commands, "save", ""]))


def test_what_a_signature_says_of_itself(sign, verdict):
    for flags in [(), ("--sig-notation=stage@example.com=test",), ("--digest-algo=SHA256", "--default-sig-expire=1y")]:
        sign(*flags)
        assert verdict() is None
    for flags, cause in [
        (("--sig-notation=!stage@example.com=test",), "critical notation"),
        ((LATER, "--default-sig-expire=1d"), "its signature has expired"),
        (("--faked-system-time=20900101T000000",), "its signature is dated in the future"),
    ]:
        sign(*flags)
        assert cause in verdict()


def test_sha1_is_refused(sign, gpg, charthouse, archive):
    gpg("--quick-generate-key", "rsa", "rsa2048", "sign", "never")
    sign("--local-user=rsa", "--digest-algo=SHA1")
    assert "weak hash" in charthouse.fails("verify", archive)


def test_no_line_of_the_block_is_unsigned(sign, verdict):
    signature = "-----BEGIN PGP SIGNATURE"
    for old, new in [
        ("SHA512\n", "SHA512\nname: other\n"),
        ("Hash:", "Comment: other\nHash:"),
        ("SHA512\n", "SHA512\nHash: other\n"),
        (signature, f"-----\nname: other\n{signature}"),
    ]:
        sign(change=lambda text, old=old, new=new: text.replace(old, new))
        assert "a line that is not signed" in verdict()
    sign(change=lambda text: text.replace("name: app\n", "name: app\r"))
    assert "changed after it was signed" in verdict()
    for change in (lambda text: f"before\n{text}after\n", lambda text: text.replace("\n", "\r\n")):
        sign(change=change)
        assert verdict() is None


def test_a_critical_notation_on_the_key_is_refused(gpg, sign, verdict):
    gpg("--cert-notation=!stage@example.com=test", "--quick-generate-key", "bob", "ed25519", "sign", "never")
    sign("--local-user=bob", "--known-notation=stage@example.com")
    assert "critical notation" in verdict()


def test_the_newest_lifetime_of_a_key_counts(gpg, sign, verdict):
    sign()
    gpg(LATER, "--quick-set-expire", gpg.fingerprint_of("ada"), "1d")
    assert "has expired" in verdict()
    gpg("--quick-set-expire", gpg.fingerprint_of("ada"), "1y")
    assert verdict() is None


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        (("key 1", "expire", "1d"), "has expired"),
        (("key 1", "revkey", "y", "0", "", "y"), "is revoked"),
        (("key 1", "change-usage", "S", "A", "Q"), "is not for signing"),
        (("expire", "1d"), "has expired"),
    ],
)
def test_a_subkey_ends_by_itself_or_with_its_primary_key(gpg, sign, verdict, commands, cause):
    gpg(THEN, "--quick-add-key", gpg.fingerprint_of("ada"), "ed25519", "sign", "never")
    sign()
    assert verdict() is None
    edit(gpg, *commands)
    assert cause in verdict()


def test_a_revoked_name_is_not_shown(gpg, sign, charthouse, helm, archive):
    gpg(THEN, "--quick-add-uid", "ada", "former")
    gpg("--quick-revoke-uid", "ada", "former")
    sign()
    helm.ok("verify", archive)
    assert "former" not in charthouse.ok("verify", archive)


def test_every_form_of_keyring(gpg, sign, verdict, charthouse, archive, home, work):
    # A key that cannot be used hides no other.
    gpg("--quick-generate-key", "odd", "brainpoolP256r1", "sign", "never")
    gpg("--quick-generate-key", "dsa", "dsa1024", "sign", "never")
    armoured = gpg("--armor", "--export", "odd") + gpg("--armor", "--export", "dsa", "ada")
    (work / "joined").write_text(armoured)
    (work / "windows").write_text(armoured.replace("\n", "\r\n"))
    gpg("--no-default-keyring", f"--keyring=gnupg-ring:{work}/older", "--import", "joined")
    keybox = (home / "gnupg/pubring.kbx").read_bytes()
    for signer in ("ada", "dsa"):
        sign(f"--local-user={signer}")
        for keyring in ("joined", "windows", "older", home / "gnupg/pubring.kbx"):
            assert verdict("--keyring", keyring) is None
    (work / "pasted").write_text("\ufeff" + armoured.replace("\n", "\n  "))
    charthouse.ok("verify", archive, "--keyring=pasted")
    for data, cause in [
        (keybox[:-9], "damaged"),
        (keybox[:32] + bytes(8), "damaged"),
        ((work / "older").read_bytes()[:-30], "damaged"),
        (armoured.encode("utf-16"), "UTF-16"),
    ]:
        (work / "bad").write_bytes(data)
        assert cause in verdict("--keyring=bad")
    gpg("--output=other", "--export", "ada")
    shutil.copy(work / "other", home / "gnupg/pubring.gpg")
    assert "is not among the keyring's" in verdict()


def test_a_subkey_signs_if_the_primary_key_is_kept_offline(gpg, charthouse, verdict, work):
    gpg("--quick-add-key", gpg.fingerprint_of("ada"), "ed25519", "sign", "never")
    gpg("--output=subkeys", "--export-secret-subkeys")
    charthouse.ok("package", "app", "--sign", "--key=ada", "--keyring=subkeys")
    assert verdict() is None
    gpg("--verify", "app-1.0.0.tgz.prov")
