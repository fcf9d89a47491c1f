"""Provenance files, with keys that GnuPG made, beside Helm."""

import shutil

import pytest
from keyrings import KEYS, PHRASE
from users import write_chart


def sign(signer, keys, name="edwards", chart="app", **options):
    flags = ("--sign", "--key", name + "@", "--keyring", keys / "secret", "--passphrase-file=-")
    signer.ok("package", write_chart(signer.folder, chart, keywords=["- dash"]), *flags, input=PHRASE + "\n", **options)
    return signer.folder / f"{chart}-1.0.0.tgz"


# Helm verifies a subkey's signature, but cannot make one.
@pytest.mark.parametrize(
    ("signer", "name"),
    [(signer, name) for signer in ("helm", "charthouse") for name, *_ in KEYS] + [("charthouse", "sub")],
)
def test_both_tools_verify_what_either_signed(request, charthouse, helm, keys, signer, name):
    archive = sign(request.getfixturevalue(signer), keys, name)
    ours = charthouse.ok("verify", archive, "--keyring", keys / "public.asc")
    assert ours.startswith(f"Signed by: {name} <") and ours == helm.ok("verify", archive, "--keyring", keys / "public")


def test_what_is_not_sound_is_refused(charthouse, keys, work):
    archive, provenance = sign(charthouse, keys), work / "app-1.0.0.tgz.prov"
    text = provenance.read_text()

    def refusal(keyring="public"):
        error = charthouse.error(archive, "--verify", "--keyring", keys / keyring)
        assert error["code"] == "verification_failed"
        return error["message"]

    assert "is not among the keyring's" in refusal("stranger") and "is revoked" in refusal("revoked")
    provenance.write_text(text.replace("name: app", "name: other"))
    assert "changed after it was signed" in refusal()
    provenance.write_text(text[: text.index("-----BEGIN PGP SIGNATURE")])
    assert "has no signature" in refusal()
    provenance.write_text(text)
    charthouse.ok("package", write_chart(work, files={"values.yaml": "colour: blue"}))
    assert "was signed" in refusal()
    shutil.copy(sign(charthouse, keys, chart="db").with_suffix(".tgz.prov"), provenance)
    assert "another name" in refusal()
    provenance.unlink()
    assert "no provenance file" in refusal()
    assert "unpacked" in charthouse.fails("template", work / "app", "--verify")


def test_a_subkey_must_have_signed_its_primary_key(charthouse, helm, keys, work):
    # The subpacket with that signature is outside what the primary key signs, so its hash can be changed.
    embedded, other = b"\x20\x04\x19\x13\x08", b"\x20\x04\x19\x13\x0a"
    archive, public = sign(charthouse, keys, "sub"), (keys / "public").read_bytes()
    before, found, after = public.rpartition(embedded)
    assert found
    (work / "claimed").write_bytes(before + other + after)
    assert "has not signed its primary key" in charthouse.fails("verify", archive, "--keyring", work / "claimed")
    helm.fails("verify", archive, "--keyring", work / "claimed")


def test_signing_needs_one_usable_key(charthouse, keys, work):
    command = ("package", write_chart(work), "--sign", "--keyring")
    assert "--key is required" in charthouse.fails(*command, keys / "secret")
    assert "5 keys" in charthouse.fails(*command, keys / "secret", "--key=example")
    assert "no valid secret key" in charthouse.fails(*command, keys / "public", "--key=nist")
    assert "no valid secret key" in charthouse.fails(*command, keys / "expired", "--key=old")
    assert "no OpenPGP keys" in charthouse.fails(*command, work / "app/values.yaml", "--key=nist")
    locked = (*command, keys / "secret", "--key=locked")
    assert "missing or wrong" in charthouse.setting(HELM_KEY_PASSPHRASE="shut").fails(*locked)
    assert not list(work.glob("*.tgz*"))
    charthouse.setting(HELM_KEY_PASSPHRASE=PHRASE).ok(*locked)


def test_downloads_are_verified(charthouse, helm, keys, site, registry, home, work):
    archive = sign(charthouse, keys, chart="signed")
    (home / "gnupg").mkdir()
    shutil.copy(keys / "public", home / "gnupg/pubring.gpg")
    for path in work.glob("signed-*"):
        shutil.copy(path, site.folder)
    helm.ok("repo", "index", site.folder)
    charthouse.ok("push", archive, f"oci://{registry}/ours", "--plain-http")
    helm.ok("push", archive, f"oci://{registry}/helms", "--plain-http")
    for chart in (
        ("signed", "--repo", site.url),
        (f"oci://{registry}/ours/signed",),
        (f"oci://{registry}/helms/signed",),
    ):
        ours, helms = (it.ok("pull", *chart, "--verify", "--plain-http", "-d", home) for it in (charthouse, helm))
        # Helm reports a registry's digest once more, as it pulls the provenance file.
        assert "Chart Hash Verified" in ours and ours.splitlines() == list(dict.fromkeys(helms.splitlines()))
    assert "no provenance file" in charthouse.fails("pull", "app", "--repo", site.url, "--verify", "-d", "refused")
    assert not (work / "refused").exists()
    charthouse.ok("pull", "signed", "app", "--repo", site.url, "--prov", "-d", "both")
    assert [path.name for path in work.glob("both/*.prov")] == ["signed-1.0.0.tgz.prov"]
    for name, succeeds in (("signed", True), ("db", False)):
        chart = write_chart(work, "top", dependencies=[{"name": name, "version": "*", "repository": site.url}])
        assert (charthouse("dependency", "update", chart, "--verify").returncode == 0) == succeeds
