//! What counts as regenerated, for a revision with an account and for one without.

use std::cell::Cell;
use std::sync::LazyLock;

use charthouse_chart::{Basis, Chart, File, Output, StandIns, from_files, render_release};
use charthouse_check::diff::{diff_objects, parse_manifest};
use charthouse_check::randomness::{Account, Evidence, settle};
use charthouse_model::{Host, Limits, LookupQuery, ManifestDiffRequest, Object, ObjectDiff, RenderRequest, Result};
use serde_json::{Value as Json, json};

static STAND_INS: LazyLock<StandIns> = LazyLock::new(StandIns::default);

/// Its entropy is new for each render, and `lookup` finds `{host: ...}`.
struct World {
    renders: Cell<u8>,
    days: i128,
    host: &'static str,
}

impl Host for World {
    fn now(&self) -> i128 {
        (1_900_000_000 + self.days * 86_461) * 1_000_000_000
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.renders.update(|renders| renders + 1);
        bytes.fill(self.renders.get());
        Ok(())
    }

    fn lookup(&self, _: &LookupQuery<'_>) -> Result<Option<Json>> {
        Ok(Some(json!({"host": self.host})))
    }
}

const HEX: &str = r#"{{ define "hex" }}{{ $text := "" }}
    {{- range until . }}{{ $text = print $text (mod (randNumeric 4 | atoi) 16 | printf "%x") }}{{ end }}
    {{- $text }}{{ end }}"#;

fn chart(name: &str, template: &str, values: &str) -> Chart {
    let files = [
        ("Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0, annotations: {charthouse/jinja: 'true'}}"),
        ("values.yaml", values),
        ("templates/_parts.tpl", "{{ define \"line\" }}{{ .Values.x }}={{ randAlphaNum 9 }}{{ end }}"),
        ("templates/_hex.tpl", HEX),
        (name, template),
    ];
    let files = files.map(|(path, text)| File { path: path.into(), data: text.to_owned().into() });
    from_files(files.into(), &Default::default()).unwrap()
}

fn objects(output: &Output) -> Vec<Object> {
    parse_manifest("manifest", &output.manifest, Limits::default()).unwrap()
}

#[derive(Clone, Copy, Debug)]
enum Record {
    WithAccount,
    WithoutAccount,
}

/// The paths that are changed and those that are regenerated, 400 days after `old` was installed.
fn upgrade(record: Record, old: &Chart, new: &Chart, new_host: &'static str) -> [Vec<String>; 2] {
    let then = World { renders: Cell::new(0), days: 0, host: "one" };
    let now = World { renders: Cell::new(100), days: 400, host: new_host };
    let (request, basis) = (RenderRequest::new("web"), Basis::default());
    let mut at_install = request.clone();
    at_install.now = Some("2030-03-17T17:46:39Z".into());
    let stored = objects(&render_release(old, &request, &basis, &then).unwrap());
    let account = match record {
        Record::WithAccount => {
            let stand_ins = objects(&STAND_INS.render(old, &at_install, &basis, &then).unwrap());
            Account::decode(&Account::of(&stored, &stand_ins).encode()).unwrap()
        }
        Record::WithoutAccount => {
            let (output, drawn) = STAND_INS.track(old, &at_install, &basis, &now).unwrap();
            let mut account = Account::default();
            account.infer(&stored, &objects(&output), &drawn, Limits::default());
            account
        }
    };
    let fresh = objects(&render_release(new, &request, &basis, &now).unwrap());
    let stand_ins = objects(&STAND_INS.render(new, &at_install, &basis, &now).unwrap());
    let settled = settle(&stored, &fresh, Evidence { account: &account, stand_ins: &stand_ins, first_stand_ins: &[] });
    let diff = diff_objects(&stored, &fresh, Some(&settled), &ManifestDiffRequest::default()).unwrap();
    let paths = |object: &ObjectDiff| match &object.fields[..] {
        [] => vec![format!("{:?}", object.action)],
        fields => fields.iter().map(|field| field.path.clone()).collect(),
    };
    [diff.changes, diff.regenerated].map(|objects| objects.iter().flat_map(paths).collect())
}

/// `X` is an input, and each expression is random.
const GO: &[&str] = &[
    r#"htpasswd "ada" X"#,
    r#"dict "auth" (bcrypt X | b64enc) | toJson | b64enc"#,
    r#"(genSelfSignedCert "a" nil (list X) 365).Cert | b64enc"#,
    r#"dict "pem" (genCA X 1).Cert | toYaml | indent 4"#,
    r#"dict "key" (genPrivateKey "ecdsa") "x" X | toJson"#,
    r#"(dict "tls" (genSignedCert X nil nil 1 (genCA "ca" 1))).tls.Cert"#,
    r#"dict "a" uuidv4 "b" X "c" (randAlphaNum 12) | toJson"#,
    r#"printf "pg://u:%s@%s/db" (randAlphaNum 16) X"#,
    r#"printf "pg://u:%s@%s/db" (randAscii 30) X | b64enc"#,
    r#"printf "%s-%s-%s" (randAlpha 8 | lower | trunc 6) X (randBytes 9 | sha256sum)"#,
    r#"printf "%s:%d" X (add 1 (randInt 0 1000000))"#,
    r#"printf "%s%s%s" (randAlpha 2) X (randNumeric 3)"#,
    r#"list (randAlpha 3 | lower) X (randNumeric 2) | join "_" | b64enc"#,
    r#"printf "%s@%s" (include "hex" 20) X | b64enc"#,
    r#"printf "%s %s" (X | default (randAlpha 9)) uuidv4"#,
    r#"printf "%s %s %d" (now | date "2006-01-02 15:04:05") X now.Unix"#,
    r#"include "line" (dict "Values" (dict "x" X))"#,
    r#"tpl "{{ .x }} {{ now }} {{ uuidv4 | upper }}" (dict "x" X)"#,
];

fn go(expression: &str, input: &str, value: &str) -> Chart {
    let template = format!("v: {{{{ {} | toJson }}}}", expression.replace('X', input));
    chart("templates/t.yaml", &template, &format!("x: {value}"))
}

fn assert_tells_apart(make: impl Fn(&str, &str) -> Chart, inputs: [&str; 2], case: &str) {
    let [given, looked_up] = inputs;
    for record in [Record::WithAccount, Record::WithoutAccount] {
        let old = make(given, "one");
        assert_eq!(upgrade(record, &old, &old, "one"), [vec![], vec!["v"]], "{case}, {record:?}");
        assert_eq!(upgrade(record, &old, &make(given, "two"), "one"), [vec!["v"], vec![]], "{case}, {record:?}");
        let old = make(looked_up, "one");
        assert_eq!(upgrade(record, &old, &old, "two"), [vec!["v"], vec![]], "{case}, looked up, {record:?}");
    }
}

#[test]
fn a_random_value_is_regenerated_until_an_input_changes() {
    for expression in GO {
        let inputs = [".Values.x", r#"(lookup "v1" "ConfigMap" "" "db").host"#];
        assert_tells_apart(|input, value| go(expression, input, value), inputs, expression);
    }
}

#[test]
fn so_it_is_in_jinja() {
    for expression in [
        r#"htpasswd("ada", X)"#,
        r#"b64enc(randAlphaNum(9) ~ "@" ~ X)"#,
        r#"sha256sum(uuidv4()) ~ " " ~ X"#,
        r#"genCA(X, 1).Cert"#,
        r#"include("line", {"Values": {"x": X} })"#,
    ] {
        let make = |input: &str, value: &str| {
            let template = format!("v: {{{{ toJson({}) }}}}", expression.replace('X', input));
            chart("templates/t.yaml.j2", &template, &format!("x: {value}"))
        };
        assert_tells_apart(make, ["values.x", r#"lookup("v1", "ConfigMap", "", "db").host"#], expression);
    }
}

#[test]
fn what_else_changes_beside_randomness() {
    let password = "v: {{ .Values.x | default (randAlpha 3) }}";
    let checksum = r#"v: x{{ include "line" . | sha256sum }}"#;
    let two = "{{ if .Values.x }}a: {{ .Values.x }}{{ else }}a: {{ randAlpha 9 }}{{ end }}\nb: {{ randAlpha 9 }}";
    let name = "metadata: {name: {{ .Values.x }}-{{ randAlpha 8 | lower }} }";
    let key = "m: { {{ randAlpha 8 }}: {{ .Values.x }} }";
    let list = "l: [{{ range .Values.x }}{name: {{ . }} }, {{ end }}{name: z, v: {{ uuidv4 }} }]";
    /// A template, its old and new value, and what is changed and regenerated.
    type Case<'c> = (&'c str, &'c str, &'c str, &'c [&'c str], &'c [&'c str]);
    let cases: &[Case<'_>] = &[
        (password, "one", "", &["v"], &[]),
        (password, "", "one", &["v"], &[]),
        (checksum, "one", "one", &[], &["v"]),
        (checksum, "one", "two", &["v"], &[]),
        (two, "", "one", &["a"], &["b"]),
        (name, "one", "one", &[], &["metadata.name"]),
        (name, "one", "two", &["Added", "Removed"], &[]),
        (list, "[a]", "[a, b]", &["l[1]"], &["l[2].v"]),
    ];
    for record in [Record::WithAccount, Record::WithoutAccount] {
        let run = |template, old, new| {
            let [old, new] = [old, new].map(|x| chart("templates/t.yaml", template, &format!("x: {x}")));
            upgrade(record, &old, &new, "one")
        };
        for &(template, old, new, changed, regenerated) in cases {
            assert_eq!(run(template, old, new), [changed, regenerated], "{template}: {old} to {new}, {record:?}");
        }
        assert_eq!(run(key, "one", "one").map(|paths| paths.len()), [0, 2]);
        assert_eq!(run(key, "one", "two").map(|paths| paths.len()), [2, 0]);
    }
}

#[test]
fn a_damaged_account_is_none() {
    assert_eq!([Account::decode("not base64"), Account::decode("AAAA")], [None, None]);
}

#[test]
fn fitting_many_random_values_is_metered() {
    let chart = chart("templates/t.yaml", "v: x{{ range until 500 }}{{ randInt 100000 999999 }}{{ end }}", "");
    let world = World { renders: Cell::new(0), days: 0, host: "" };
    let (output, drawn) = STAND_INS.track(&chart, &RenderRequest::new("web"), &Basis::default(), &world).unwrap();
    let mut stored = objects(&output);
    stored[0].content["v"] = format!("x{}", "1".repeat(100_000)).into();
    let mut limits = Limits::default();
    limits.work = 1_000_000;
    let mut account = Account::default();
    account.infer(&stored, &objects(&output), &drawn, limits);
    assert!(account.is_empty());
}

/// Stored accounts hold digests of these texts. If one changes, each release that has it looks changed.
#[test]
fn stand_in_keys_and_certificates_never_change() {
    let world = World { renders: Cell::new(0), days: 0, host: "" };
    let mut request = RenderRequest::new("web");
    request.now = Some("2030-03-17T17:46:39Z".into());
    let digest = |expression: &str| {
        let chart = chart("templates/t.yaml", &format!("v: x{{{{ {expression} | toJson | sha256sum }}}}"), "");
        let output = STAND_INS.render(&chart, &request, &Basis::default(), &world).unwrap();
        objects(&output)[0].content["v"].as_str().unwrap()[1..17].to_owned()
    };
    let pinned = [
        (r#"genPrivateKey "rsa""#, "00d987b475c330ee"),
        (r#"genPrivateKey "dsa""#, "1e478923cc51a883"),
        (r#"genCAWithKey "é" 36500 (genPrivateKey "ecdsa")"#, "a2ed64a515fff647"),
        (r#"genSelfSignedCertWithKey "" nil (list "a") -30000 (genPrivateKey "ed25519")"#, "1a0df41eb767468b"),
        (r#"genSignedCert "*.a" (list "::1" "10.0.0.1") (list "a" "b") 1 (genCA "ca" 1)"#, "bef74a3171012e63"),
    ];
    let found = pinned.map(|(expression, _)| digest(expression));
    assert_eq!(found, pinned.map(|(_, digest)| digest));
}
