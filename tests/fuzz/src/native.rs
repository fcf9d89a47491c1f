//! What the native crates read. Nothing here opens a file or a connection, or runs a program.

// Compiled here because it is the command's, which is no library.
#[expect(dead_code, reason = "only reading is fuzzed")]
#[path = "../../../bindings/cli/src/plugin"]
mod plugin {
    pub mod launch;
    pub mod manifest;
}

use charthouse_check::field_path::FieldPath;
use charthouse_memory::Server;
use charthouse_model::release::MemoryOptions;
use charthouse_net::{Proxies, Tls, Url};
use charthouse_release::parsers as release;
use charthouse_source::parsers::{DockerConfig, Index, Reference, RepositoryFile, challenge, read_provenance};
use http::{Request, header};

use self::plugin::manifest::Manifest;
use crate::sandbox::{limits, parts};

/// The metadata of a record's Secret as JSON, a zero byte, and the record as JSON or gzipped.
pub fn records(input: &[u8]) {
    let [metadata, record] = parts(input);
    release::record(metadata, record, limits());
}

/// What comes from a repository or a registry, or is kept about one: an index, a URL, a challenge, a file of
/// repositories or logins, `plugin.yaml`, `NO_PROXY`, or a provenance file with a keyring after a zero byte.
pub fn sources(input: &[u8]) {
    if let Ok(mut index) = Index::new(input.to_vec().into(), "the index".into()) {
        let _ = index.each(|_, _| {});
    }
    if let Ok(file) = RepositoryFile::read(input, "the repositories") {
        file.text().expect("a file that was read can be written");
    }
    if let Ok(config) = DockerConfig::parse(input, "the logins".into()) {
        let _ = config.login("charts.example");
        config.edited("charts.example", None, None);
    }
    for launch in Manifest::read(input).into_iter().flat_map(|manifest| manifest.program) {
        launch.words(true, &|name| name.into());
    }
    let [text, keyring] = parts(input);
    let text = String::from_utf8_lossy(text);
    let _ = read_provenance(&text, keyring);
    let _ = (Reference::parse(&text), charthouse_net::redacted(&text), challenge(&text));
    let base = Url::parse("https://charts.example/stable?key=1").expect("the URL is sound");
    let _ = Proxies::of_variables(|_| Some(text.to_string())).of(&base);
    for url in [Url::parse(&text), base.file(&text), base.join(&text)].into_iter().flatten() {
        let name = url.file_name().unwrap_or_default();
        assert!(!name.contains(['/', '\\']) && !name.starts_with('.'), "{name:?} leaves its folder");
        assert!(!base.trusts(&url) || url.to_string().starts_with("https://charts.example"), "{url} is trusted");
    }
}

pub fn tls(pem: &[u8]) {
    let _ = Tls { authorities: Some(pem.into()), ..Tls::default() }.config();
    let _ = Tls { certificate: Some(pem.into()), key: Some(pem.into()), is_insecure: true, ..Tls::default() }.config();
}

/// A kubeconfig, a refusal of the API server, or the path of an ignored field. Its lines are also requests to a cluster
/// in memory, each as `METHOD PATH CONTENT-TYPE BODY`.
pub fn cluster(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    release::kubeconfig(&text);
    release::refusal(input);
    let _ = text.parse::<FieldPath>();
    let server = Server::new(&MemoryOptions::default()).expect("the defaults are sound");
    for line in text.lines() {
        let mut words = line.splitn(4, ' ');
        let [method, path, content_type, body] = std::array::from_fn(|_| words.next().unwrap_or_default());
        let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, content_type);
        if let Ok(request) = request.body(body.as_bytes()) {
            server.answer(&request);
        }
    }
}
