"""Keys that GnuPG makes."""

from dataclasses import replace

from users import tool

PHRASE = "open sesame"
# Each is a name, an algorithm and a passphrase.
KEYS = [("rsa", "rsa2048", ""), ("edwards", "ed25519", ""), ("nist", "nistp384", ""), ("locked", "rsa2048", PHRASE)]


def make_keyrings(home):
    """A folder with the keyrings public, public.asc and secret, and with stranger, revoked and expired."""
    (home / "gnupg").mkdir(mode=0o700)
    (home / "gnupg/gpg-agent.conf").write_text("s2k-count 65536\n")
    program = tool("gpg", home)

    def gpg(*args, phrase=""):
        return program.ok("--batch", "--pinentry-mode=loopback", "--passphrase", phrase, *args)

    def fingerprint_of(name):
        return gpg("--with-colons", "--list-keys", name).split("fpr:::::::::")[1][:40]

    try:
        for name, algorithm, phrase in KEYS:
            gpg("--quick-generate-key", f"{name} <{name}@example.com>", algorithm, "sign", "never", phrase=phrase)
        gpg("--quick-generate-key", "sub <sub@example.com>", "nistp521", "cert", "never")
        gpg("--quick-add-key", fingerprint_of("sub"), "nistp256/ecdsa", "sign", "never")
        gpg("--output=secret", "--export-secret-keys", phrase=PHRASE)
        gpg("--output=public", "--export")
        gpg("--output=public.asc", "--armor", "--export")
        gpg("--output=stranger", "--export", "nist")
        revocation = home / f"gnupg/openpgp-revocs.d/{fingerprint_of('edwards')}.rev"
        revocation.write_text(revocation.read_text().replace(":-----BEGIN", "-----BEGIN"))
        gpg("--import", revocation)
        gpg("--output=revoked", "--export", "edwards")
        gpg("--faked-system-time=20200101T000000", "--quick-generate-key", "old", "ed25519", "sign", "1y")
        gpg("--output=expired", "--export-secret-keys", "old")
    finally:
        replace(program, program="gpgconf").ok("--kill", "all")
    return program.folder
