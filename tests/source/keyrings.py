"""Keys that GnuPG makes."""

from contextlib import contextmanager
from dataclasses import replace

from users import tool

PHRASE = "open sesame"
# Each is a name, an algorithm and a passphrase.
KEYS = [("rsa", "rsa2048", ""), ("edwards", "ed25519", ""), ("nist", "nistp384", ""), ("locked", "rsa2048", PHRASE)]


class GnuPG:
    def __init__(self, home):
        (home / "gnupg").mkdir(mode=0o700, parents=True)
        (home / "gnupg/gpg-agent.conf").write_text("s2k-count 65536\n")
        self.program = tool("gpg", home)

    def __call__(self, *args, phrase="", input=""):
        return self.program.ok("--batch", "--pinentry-mode=loopback", "--passphrase", phrase, *args, input=input)

    def fingerprint_of(self, name):
        return self("--with-colons", "--list-keys", name).split("fpr:::::::::")[1][:40]


@contextmanager
def gnupg(home):
    gpg = GnuPG(home)
    try:
        yield gpg
    finally:
        replace(gpg.program, program="gpgconf").ok("--kill", "all")


def make_keyrings(home):
    """A folder with the keyrings public, public.asc and secret, and with stranger, revoked and expired."""
    with gnupg(home) as gpg:
        for name, algorithm, phrase in KEYS:
            gpg("--quick-generate-key", f"{name} <{name}@example.com>", algorithm, "sign", "never", phrase=phrase)
        gpg("--quick-generate-key", "sub <sub@example.com>", "nistp521", "cert", "never")
        gpg("--quick-add-key", gpg.fingerprint_of("sub"), "nistp256/ecdsa", "sign", "never")
        gpg("--output=secret", "--export-secret-keys", phrase=PHRASE)
        gpg("--output=public", "--export")
        gpg("--output=public.asc", "--armor", "--export")
        gpg("--output=stranger", "--export", "nist")
        revocation = home / f"gnupg/openpgp-revocs.d/{gpg.fingerprint_of('edwards')}.rev"
        revocation.write_text(revocation.read_text().replace(":-----BEGIN", "-----BEGIN"))
        gpg("--import", revocation)
        gpg("--output=revoked", "--export", "edwards")
        gpg("--faked-system-time=20200101T000000", "--quick-generate-key", "old", "ed25519", "sign", "1y")
        gpg("--output=expired", "--export-secret-keys", "old")
    return gpg.program.folder
