"""Keys, certificates and hashes are random, so OpenSSL and Helm judge them in place of a comparison of bytes."""

import base64
import json
import re
import subprocess

import pytest


def openssl(*args, stdin=""):
    result = subprocess.run(
        ["openssl", *map(str, args)],
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def run(make_chart, charthouse):
    """Renders a chart whose one template prints an expression as JSON."""

    def render(expression, *flags, setup="", values=None, tool=charthouse):
        template = f"{setup}\nresult: {{{{ {expression} | toJson }}}}\n"
        chart = make_chart({"values.yaml": json.dumps(values or {}), "templates/t.yaml": template})
        return tool("template", "r", chart, *flags)

    return render


@pytest.fixture
def evaluate(run):
    def value_of(*args, **options):
        result = run(*args, **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout.split("result: ", 1)[1])

    return value_of


@pytest.fixture
def verify(tmp_path):
    def check(authority, leaf, *options):
        (tmp_path / "ca.pem").write_text(authority["Cert"])
        openssl(
            "verify",
            "-check_ss_sig",
            "-CAfile",
            tmp_path / "ca.pem",
            *options,
            stdin=leaf["Cert"],
        )
        assert openssl("x509", "-pubkey", "-noout", stdin=leaf["Cert"]) == openssl("pkey", "-pubout", stdin=leaf["Key"])

    return check


def structure(certificate):
    """The elements of a certificate, without its random numbers and the time of day."""
    lines = [line.split(": ", 1)[1] for line in openssl("asn1parse", stdin=certificate["Cert"]).splitlines()]
    text = re.sub(r"(INTEGER +:)\w{20,}", r"\1", "\n".join(lines))
    return re.sub(r"(TIME +:\d+)\d{10}Z", r"\1", text)


def test_a_signed_certificate_verifies(evaluate, verify):
    authority, leaf = evaluate(
        'list $ca (genSignedCert "leaf" (list "10.0.0.1" "::1") (list "a.test" "*.b.test") 30 $ca)',
        setup='{{ $ca := genCA "root" 365 }}',
    )
    verify(authority, authority)
    verify(
        authority,
        leaf,
        "-x509_strict",
        "-purpose",
        "sslserver",
        "-verify_hostname",
        "x.b.test",
        "-verify_ip",
        "::1",
    )
    assert "2048 bit" in openssl("rsa", "-check", "-text", "-noout", stdin=leaf["Key"])
    openssl("x509", "-noout", "-checkend", 30 * 86400 - 600, stdin=leaf["Cert"])


@pytest.mark.parametrize(
    ("kind", "label", "size"),
    [
        ("rsa", "RSA ", "4096 bit"),
        ("dsa", "DSA ", "2048 bit"),
        ("ecdsa", "EC ", "P-256"),
        ("ed25519", "", "ED25519"),
    ],
)
def test_private_keys_are_sound(evaluate, kind, label, size):
    key = evaluate(f'genPrivateKey "{kind}"', "--seed", "1")
    assert key.startswith(f"-----BEGIN {label}PRIVATE KEY-----\n")
    assert size in openssl("pkey", "-check", "-text", "-noout", stdin=key)


@pytest.mark.parametrize(
    "options",
    [
        "RSA -pkeyopt rsa_keygen_bits:2048",
        "RSA -pkeyopt rsa_keygen_bits:1025",
        "RSA -pkeyopt rsa_keygen_bits:2048 -pkeyopt rsa_keygen_primes:3",
        "EC -pkeyopt ec_paramgen_curve:P-256",
        "EC -pkeyopt ec_paramgen_curve:P-384",
        "EC -pkeyopt ec_paramgen_curve:P-521",
        "ED25519",
    ],
)
def test_certificates_of_a_given_key_are_built_as_in_helm(evaluate, verify, helm, options):
    expression = """list $ca
        (genSignedCertWithKey "*.leaf" (list "::ffff:1.2.3.4" "fe80::1") (list "a.test") 30 $ca .Values.key)
        (genSignedCertWithKey "root" nil nil 36500 $ca .Values.key)
        (genSelfSignedCertWithKey "" nil (list "b.test") -20000 .Values.key)"""
    setup = '{{ $ca := genCAWithKey "root" 365 .Values.key }}'
    values = {"key": openssl("genpkey", "-algorithm", *options.split())}
    ours = evaluate(expression, setup=setup, values=values)
    theirs = evaluate(expression, setup=setup, values=values, tool=helm)
    assert [(structure(each), each["Key"]) for each in ours] == [(structure(each), each["Key"]) for each in theirs]
    verify(ours[0], ours[1])


@pytest.mark.parametrize("helm_signs", [False, True])
def test_each_tool_signs_with_an_authority_of_the_other(evaluate, verify, charthouse, helm, helm_signs):
    maker, signer = (charthouse, helm) if helm_signs else (helm, charthouse)
    authority = evaluate('genCA "root" 1', tool=maker)
    expression = 'buildCustomCert (b64enc .Values.Cert) (b64enc .Values.Key) | genSignedCert "leaf" nil nil 1'
    verify(authority, evaluate(expression, values=authority, tool=signer))


@pytest.mark.parametrize("signing", ["req -x509", "x509 -req"], ids=["version 3", "version 1"])
def test_an_authority_from_openssl_signs_as_in_helm(evaluate, helm, tmp_path, signing):
    key = openssl("ecparam", "-name", "prime256v1", "-genkey", "-noout")
    (tmp_path / "key.pem").write_text(key)
    request = openssl("req", "-new", "-key", tmp_path / "key.pem", "-subj", "/C=DE/O=b+OU=a/CN=root")
    (tmp_path / "request.pem").write_text(request)
    cert = openssl(*signing.split(), "-in", tmp_path / "request.pem", "-key", tmp_path / "key.pem", "-text")
    setup = "{{ $ca := buildCustomCert (b64enc .Values.cert) (b64enc .Values.key) }}"
    call = 'genSignedCertWithKey "leaf" nil nil 1 $ca .Values.key'
    options = {"setup": setup, "values": {"cert": cert, "key": key}}
    assert structure(evaluate(call, **options)) == structure(evaluate(call, tool=helm, **options))


def test_an_unread_certificate_costs_no_key(evaluate):
    setup = '{{ $ca := genCA "root" 1 }}{{ range until 1000 }}{{ $_ := genSignedCert "leaf" nil nil 1 $ca }}{{ end }}'
    assert evaluate("1", setup=setup) == 1


@pytest.mark.parametrize("call", ['bcrypt "x"', '(genCA "x" 1).Key', 'derivePassword 1 "pin" "a" "b" "c"'])
def test_a_loop_of_costly_calls_ends_at_the_work_limit(run, call):
    result = run(
        "1",
        "--limit",
        "work=2000000",
        setup=f"{{{{ range until 1000 }}}}{{{{ $_ := {call} }}}}{{{{ end }}}}",
    )
    assert result.returncode != 0
    assert "work=2000000" in result.stderr


def test_only_a_seed_repeats_secrets(evaluate):
    expression = 'list (genPrivateKey "ecdsa") (genPrivateKey "ecdsa") (encryptAES "k" "x") uuidv4 (randAlpha 20)'
    seeded = evaluate(expression, "--seed", "7")
    assert seeded == evaluate(expression, "--seed", "7")
    assert (
        len(
            {
                *seeded,
                *evaluate(expression, "--seed", "8"),
                *evaluate(expression),
                *evaluate(expression),
            }
        )
        == 20
    )


def test_helm_decrypts_our_ciphertext(evaluate, helm):
    secret = evaluate('encryptAES "key" "sixteen letters!"')
    assert len(base64.b64decode(secret)) == 48
    assert evaluate(f'decryptAES "key" "{secret}"', tool=helm) == "sixteen letters!"


@pytest.mark.parametrize("password", ["", "pässword", "x" * 72])
def test_the_system_accepts_a_bcrypt_hash(evaluate, password):
    user, hashed = evaluate('htpasswd "me" .Values.password', values={"password": password}).split(":")
    assert (user, hashed[:7]) == ("me", "$2a$10$")
    again = subprocess.check_output(["perl", "-e", "print crypt($ARGV[0], $ARGV[1])", password, hashed], text=True)
    assert again == hashed
