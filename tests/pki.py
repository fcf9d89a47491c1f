"""Certificates as people make them with OpenSSL, and servers' TLS with them."""

import ssl
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

OPENSSL = Path(sys.executable).with_name("openssl")
NAMES = "IP:127.0.0.1,IP:0.0.0.0,DNS:charts.corp.test"
EXPIRED = ("-not_before", "20200101000000Z", "-not_after", "20200201000000Z")
NOT_YET_VALID = ("-not_before", "20900101000000Z", "-not_after", "20900201000000Z")
LEAF = ("-addext", "basicConstraints=CA:FALSE")


def openssl(*args, **options):
    return subprocess.run([OPENSSL, *map(str, args)], check=True, capture_output=True, **options).stdout


@dataclass(frozen=True)
class Certificate:
    pem: Path
    key: Path

    def serving(self, clients_of=None, chain=None):
        """The TLS of a server that shows it, and asks for a certificate of the authority `clients_of`."""
        shown = self.pem.with_suffix(".chain")
        shown.write_text(self.pem.read_text() + (chain.pem.read_text() if chain else ""))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(shown, self.key)
        if clients_of:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(clients_of.pem)
        return context


def requested(folder, subject, flags, issuer, key):
    name = subject.partition("/")[0]
    made = Certificate(folder / f"{name}.pem", folder / f"{name}.key")
    kind = ("ec", "-pkeyopt", f"ec_paramgen_curve:{key}") if key.startswith("P-") else (key,)
    signer = ("-CA", issuer.pem, "-CAkey", issuer.key) if issuer else ()
    files = ("-keyout", made.key, "-out", made.pem)
    openssl("req", "-nodes", "-subj", f"/CN={subject}", "-newkey", *kind, *files, *signer, *flags)
    return made


def certificate(folder, name, *flags, issuer=None, key="P-256", names=NAMES):
    """What `openssl req -x509` makes: without LEAF among the flags, it is marked as an authority's."""
    return requested(folder, name, ("-x509", "-addext", f"subjectAltName={names}", *flags), issuer, key)


def version_1(folder, subject, issuer=None, key="P-256"):
    """What `openssl x509 -req` made before OpenSSL 3.2, as for MicroK8s. `subject` may go on with `/O=GROUP`."""
    made = requested(folder, subject, ("-x509v1", "-config", "/dev/null"), issuer, key)
    assert b"Version: 1 " in openssl("x509", "-in", made.pem, "-noout", "-text")
    return made


def trusted_servers(folder):
    """By name, the TLS of each kind of server that Go trusts, and the file of authorities under which it does."""
    make = partial(certificate, folder)
    ca, lone, old = make("ca"), make("lone", key="rsa:2048"), version_1(folder, "old")
    p521, p384, between = make("p521", key="P-521"), make("p384", key="P-384"), make("between", issuer=ca)
    leaf = make("leaf", *LEAF, issuer=ca)
    big = make("big", *LEAF, issuer=ca, key="P-521")
    on_tls_12, on_one_curve = big.serving(), big.serving()
    on_tls_12.maximum_version = ssl.TLSVersion.TLSv1_2
    on_one_curve.set_ecdh_curve("secp521r1")
    return {
        "signed by the authority": (leaf.serving(), ca),
        "its own certificate as the authority": (leaf.serving(), leaf),
        "self-signed": (lone.serving(), lone),
        "marked as an authority": (make("marked", issuer=ca).serving(), ca),
        "marked, below an intermediate": (make("deep", issuer=between).serving(chain=between), ca),
        "an intermediate as the authority": (make("below", *LEAF, issuer=between).serving(), between),
        "a version 1 authority": (
            make("of-old", *LEAF, "-config", "/dev/null", issuer=old).serving(),
            old,
        ),
        "a P-521 authority": (make("of-p521", *LEAF, issuer=p521).serving(), p521),
        "a P-521 server": (big.serving(), ca),
        "a P-521 server on TLS 1.2": (on_tls_12, ca),
        "a key exchange on P-521": (on_one_curve, ca),
        "P-384 with SHA-512": (make("of-p384", *LEAF, "-sha512", issuer=p384).serving(), p384),
        "P-256 with SHA-512": (make("of-p256", *LEAF, "-sha512", issuer=ca).serving(), ca),
        "Ed25519": (make("edwards", *LEAF, issuer=ca, key="ed25519").serving(), ca),
    }


def refused_servers(folder):
    """The same for servers that Go refuses, with a word of our reason."""
    make = partial(certificate, folder)
    ca, lapsed, leaf = make("root"), make("lapsed", *EXPIRED), make("pinned", *LEAF)
    (folder / "other").mkdir()
    namesake = certificate(folder / "other", "root")
    cases = {
        "signed by an expired authority": (make("a", *LEAF, issuer=lapsed).serving(), lapsed, "expired"),
        "signed by a trusted leaf": (make("b", *LEAF, issuer=leaf).serving(), leaf, "UnknownIssuer"),
        "signed by a namesake": (make("c", *LEAF, issuer=namesake).serving(), ca, "BadSignature"),
        "marked, and signed by a namesake": (make("d", issuer=namesake).serving(), ca, "BadSignature"),
    }
    for fault, flags, names, reason in [
        ("expired", EXPIRED, NAMES, "expired"),
        ("early", NOT_YET_VALID, NAMES, "not valid yet"),
        ("misnamed", (), "DNS:other.test", "not valid for name"),
        ("for-clients", ("-addext", "extendedKeyUsage=clientAuth"), NAMES, "urpose|usage"),
    ]:
        signed = make(fault, *flags, *LEAF, issuer=ca, names=names)
        marked = make(f"{fault}-marked", *flags, issuer=ca, names=names)
        lone = make(f"{fault}-lone", *flags, names=names)
        cases[fault] = (signed.serving(), ca, reason)
        cases[f"{fault}, and marked"] = (marked.serving(), ca, reason)
        cases[f"{fault}, as its own authority"] = (signed.serving(), signed, reason)
        cases[f"{fault}, and self-signed"] = (lone.serving(), lone, reason)
    return cases
