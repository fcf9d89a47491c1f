//! What kube gets wrong, and so what `cluster` does by itself. When one of these fails, that code of ours can go.

use std::convert::Infallible;
use std::path::PathBuf;
use std::{fs, panic};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{Request, Response};
use kube::client::Body;
use kube::config::Kubeconfig;
use kube::core::discovery::v2::APIResourceDiscovery;
use kube::{Client, Config, Discovery};
use serde_json::{Value, json};

const VERSION_1_CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----
MIHSMIGFAhQguXJtANcyxWfy1xTYwrVxu40RnDAFBgMrZXAwDDEKMAgGA1UEAwwB
YTAeFw0yNjEyMzAwNzIxMDVaFw0yNzAxMjkwNzIxMDVaMAwxCjAIBgNVBAMMAWEw
KjAFBgMrZXADIQA9xFg4GH4JoSwGbHdyFeyHKMubYxA5WvDAUku+CEVoHDAFBgMr
ZXADQQBIM5yDQ9JKrHAISKptZZ09eq3ea+JZAWevb26J0onxXxYr6vB/MxPqZ1D8
803dSirqhg2NpeDwpyANQDIkOXwN
-----END CERTIFICATE-----";

fn scratch_file(name: &str, content: &[u8]) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, content).unwrap();
    path
}

/// No test sends a request with it.
fn config(user: Value) -> Config {
    let mut config = Config::new("https://127.0.0.1:1".parse().unwrap());
    config.root_cert = Some(Vec::new());
    config.auth_info = serde_json::from_value(user).unwrap();
    config
}

/// A server that has these documents, and is down for any other.
fn serving(documents: Value) -> Client {
    let answer = move |request: Request<Body>| {
        let document = &documents[request.uri().path()];
        let response = Response::builder().status(if document.is_null() { 503 } else { 200 });
        std::future::ready(Ok::<_, Infallible>(response.body(Body::from(document.to_string().into_bytes())).unwrap()))
    };
    Client::new(tower::service_fn(answer), "default")
}

#[test]
fn its_reader_takes_an_empty_string_for_a_value() {
    let read = Kubeconfig::from_yaml(r#"clusters: [{name: a, cluster: {certificate-authority: ""}}]"#).unwrap();
    assert_eq!(read.clusters[0].cluster.as_ref().unwrap().certificate_authority.as_deref(), Some(""));
}

#[test]
fn its_reader_quotes_credentials() {
    let error = Kubeconfig::from_yaml("users: [{name: a, user: {token: hunter2, as-groups: 1}}]").unwrap_err();
    assert!(error.to_string().contains("hunter2"), "{error}");
}

#[test]
fn its_reader_panics_on_utf_16_that_is_cut_short() {
    let path = scratch_file("cut-short", b"\xFF\xFEa\0:");
    assert!(panic::catch_unwind(|| Kubeconfig::read_from(path).is_ok()).is_err());
}

#[tokio::test]
async fn its_client_refuses_a_version_1_certificate() {
    // An Ed25519 key of zeros.
    let der = [&b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20"[..], &[0; 32]].concat();
    let key = format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----", "PRIVATE KEY", BASE64_STANDARD.encode(der));
    let [certificate, key] = [VERSION_1_CERTIFICATE, &key].map(|pem| BASE64_STANDARD.encode(pem));
    let error = Client::try_from(config(json!({"client-certificate-data": certificate, "client-key-data": key})));
    assert!(format!("{:?}", error.err()).contains("UnsupportedCertVersion"));
}

#[tokio::test]
async fn its_client_runs_a_plugin_three_times() {
    let log = scratch_file("runs", b"");
    let script = r#"echo >>"$0"; echo '{"status": {"token": "t"}}'"#;
    let exec = json!({"command": "sh", "args": ["-c", script, log], "interactiveMode": "Never"});
    Client::try_from(config(json!({"exec": exec}))).unwrap();
    assert_eq!(fs::read(log).unwrap().len(), 3);
}

#[tokio::test]
async fn its_discovery_fails_or_finds_nothing_when_a_group_is_down() {
    let groups = json!({"groups": [{"name": "a.test", "versions": [{"groupVersion": "a.test/v1", "version": "v1"}]}]});
    assert!(Discovery::new(serving(json!({"/api": {"versions": []}, "/apis": groups}))).run().await.is_err());

    let stale =
        json!({"items": [{"metadata": {"name": "a.test"}, "versions": [{"version": "v1", "freshness": "Stale"}]}]});
    let found = Discovery::new(serving(json!({"/api": {}, "/apis": stale}))).run_aggregated().await.unwrap();
    assert!(found.get("a.test").unwrap().versioned_resources("v1").is_empty());
}

#[test]
fn its_discovery_refuses_the_null_that_go_writes_for_no_verbs() {
    assert!(serde_json::from_value::<APIResourceDiscovery>(json!({"verbs": null})).is_err());
}
