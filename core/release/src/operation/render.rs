//! Rendering with a cluster's APIs and objects, on a thread that may block.

use std::collections::HashMap;
use std::fmt::Write;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use charthouse_chart::{Basis, ObjectReader, Output, Resolved};
use charthouse_model::{Diagnostic, Error, ErrorCode, Host, LookupQuery, RenderRequest, Result, SchemaSource};
use charthouse_source::run_program;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use crate::SharedChart;
use crate::cluster::{Client, Selector, Target, locked};
use crate::control::SharedHost;
use crate::manifest::RELEASE_NAME;
use crate::store::{Hook, internal};

/// The files that a request names. Each is read once, as it may be a pipe.
pub(super) type Files = Arc<Mutex<HashMap<String, Vec<u8>>>>;

/// What `lookup` has found, by API version, kind, namespace and name.
type Found = Arc<Mutex<HashMap<[String; 4], Option<Value>>>>;

/// All that a render needs. Clones share what `lookup` has found.
#[derive(Clone)]
pub(super) struct Renderer {
    pub chart: SharedChart,
    pub request: RenderRequest,
    pub basis: Basis,
    pub program: Vec<String>,
    pub host: LiveHost,
}

/// The system's host, with a cluster behind `lookup`.
#[derive(Clone)]
pub(super) struct LiveHost {
    client: Client,
    system: SharedHost,
    runtime: Handle,
    files: Files,
    /// None in a dry run without the server.
    found: Option<Found>,
    /// `lookup` does not find the objects of the release of this name.
    pub hidden_release: Option<String>,
    /// Nanoseconds that the clock is ahead.
    pub skew: i128,
    varied: Arc<AtomicBool>,
}

impl LiveHost {
    pub fn new(client: &Client, files: &Files, looks_up: bool) -> Self {
        Self {
            client: client.clone(),
            system: client.host(),
            runtime: Handle::current(),
            files: files.clone(),
            found: looks_up.then(Arc::default),
            hidden_release: None,
            skew: 0,
            varied: Arc::default(),
        }
    }

    /// The same host, with a memory of its own for what `lookup` finds.
    pub fn apart(&self) -> Self {
        Self { found: self.found.as_ref().map(|_| Arc::default()), ..self.clone() }
    }

    /// Whether a render has asked for the time or for entropy.
    pub fn has_varied(&self) -> bool {
        self.varied.load(Ordering::Relaxed)
    }

    async fn ask(&self, query: &LookupQuery<'_>) -> Result<Option<Value>> {
        let LookupQuery { api_version, kind, namespace, name, .. } = *query;
        let Some(resource) = self.client.resource(api_version, kind).await? else {
            return Err(Error::new(ErrorCode::NotFound, format!("the cluster does not serve {kind} in {api_version}")));
        };
        if !name.is_empty() {
            return self.client.get(&Target::new(&resource, namespace, name)).await;
        }
        let list = self.client.list(&resource, namespace, &Selector::default()).await?;
        let (kind, metadata) = (format!("{kind}List"), json!({"resourceVersion": list.resource_version}));
        Ok(Some(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "items": list.items})))
    }
}

impl Host for LiveHost {
    fn lookup(&self, query: &LookupQuery<'_>) -> Result<Option<Value>> {
        let Some(found) = &self.found else { return Ok(None) };
        let key = [query.api_version, query.kind, query.namespace, query.name].map(str::to_owned);
        let mut found = locked(found);
        if !found.contains_key(&key) {
            found.insert(key.clone(), self.runtime.block_on(self.client.cancellable(self.ask(query)))?);
        }
        let is_hidden = |object: &Value| {
            self.hidden_release.as_ref().is_some_and(|name| object["metadata"]["annotations"][RELEASE_NAME] == *name)
        };
        Ok(found[&key].clone().filter(|object| !is_hidden(object)))
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        let mut files = locked(&self.files);
        if !files.contains_key(path) {
            files.insert(path.to_owned(), self.system.read_file(path)?);
        }
        Ok(files[path].clone())
    }

    fn now(&self) -> i128 {
        self.varied.store(true, Ordering::Relaxed);
        self.system.now() + self.skew
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.varied.store(true, Ordering::Relaxed);
        self.system.fill_random(bytes)
    }

    fn resolve_name(&self, name: &str) -> Vec<String> {
        self.system.resolve_name(name)
    }

    fn time_zone(&self, name: &str) -> Option<Vec<u8>> {
        self.system.time_zone(name)
    }

    fn local_time_zone(&self) -> Option<Vec<u8>> {
        self.system.local_time_zone()
    }

    fn fetch_schema(&self, url: &str) -> Result<Option<Vec<u8>>> {
        self.system.fetch_schema(url)
    }
}

pub(super) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(internal)?
}

impl Renderer {
    pub async fn resolve(&self) -> Result<Resolved> {
        let Self { chart, request, basis, host, .. } = self.clone();
        blocking(move || charthouse_chart::resolve((*chart).as_ref(), &request, &basis, &host)).await
    }

    /// Refuses values that violate one of the caller's schemas.
    pub async fn check_schemas(&self, schemas: &[SchemaSource]) -> Result<()> {
        let (Self { chart, request, basis, host, .. }, schemas) = (self.clone(), schemas.to_vec());
        blocking(move || charthouse_check::check_schemas((*chart).as_ref(), &request, &basis, &host, &schemas)).await
    }

    pub async fn mistyped_values(&self) -> Result<Vec<Diagnostic>> {
        let Self { chart, request, basis, host, .. } = self.clone();
        blocking(move || Ok(charthouse_check::mistyped_values((*chart).as_ref(), &request, &basis, &host))).await
    }

    /// Makes `.Capabilities` the cluster's.
    pub async fn discover(&mut self) -> Result<()> {
        let discovery = self.host.client.discovery().await?;
        self.request.kube_version = Some(discovery.kube_version.clone());
        self.request.api_versions = discovery.api_versions.iter().cloned().collect();
        self.basis.is_discovered = true;
        Ok(())
    }

    pub fn has_post_renderer(&self) -> bool {
        !self.program.is_empty() || self.host.client.control.post_renderer.is_some()
    }

    pub async fn render(&self) -> Result<Output> {
        let Self { chart, request, basis, host, .. } = self.clone();
        let mut output =
            blocking(move || charthouse_chart::render_release((*chart).as_ref(), &request, &basis, &host)).await?;
        if !self.has_post_renderer() {
            return Ok(output);
        }
        let mut text = String::from_utf8_lossy(&output.manifest).into_owned();
        if let [program, arguments @ ..] = &self.program[..] {
            text = run(program, arguments, text).await?;
        }
        if let Some(callback) = self.host.client.control.post_renderer.clone() {
            text = blocking(move || callback(&text)).await.map_err(|error| post_renderer_failed(&error.message))?;
        }
        accept(&mut output, text).map(|()| output)
    }
}

/// Takes what a post-renderer printed.
pub(super) fn accept(output: &mut Output, text: String) -> Result<()> {
    // A filter that fails quietly must not delete the whole release.
    if text.trim().is_empty() && !(output.documents.is_empty() && output.hooks.is_empty()) {
        return Err(post_renderer_failed("it produced empty output"));
    }
    output.replace_documents(text)
}

pub(super) async fn run(program: &str, arguments: &[String], input: String) -> Result<String> {
    let failed = |error: std::io::Error| post_renderer_failed(&format!("cannot run {program}: {error}"));
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = run_program(&mut command, input.as_bytes()).await.map_err(failed)?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(post_renderer_failed(&format!("{program} ended with {}: {}", output.status, complaint.trim())));
    }
    String::from_utf8(output.stdout).map_err(|_| post_renderer_failed("its output is not UTF-8"))
}

fn post_renderer_failed(why: &str) -> Error {
    Error::new(ErrorCode::PostRendererFailed, format!("the post-renderer failed: {why}"))
}

/// The manifest as a record stores it.
pub(super) fn manifest_of(output: &Output, hide_secrets: bool) -> String {
    let mut manifest = String::new();
    for document in &output.documents {
        let is_hidden = hide_secrets && document.head.kind == "Secret";
        let text = if is_hidden { b"# HIDDEN: The Secret output has been suppressed" } else { &document.text[..] };
        let _ = writeln!(manifest, "---\n# Source: {}\n{}", document.source, String::from_utf8_lossy(text));
    }
    manifest
}

pub(super) fn hooks_of(output: &Output) -> Result<Vec<Hook>> {
    let (mut hooks, mut reader) = (Vec::new(), ObjectReader::new(Default::default()));
    for document in &output.hooks {
        let schedule = document.schedule.clone().unwrap_or_default();
        hooks.push(Hook {
            name: reader.document(document)?.map(|object| object.name).unwrap_or_default(),
            kind: document.head.kind.to_string(),
            path: document.source.clone(),
            manifest: String::from_utf8_lossy(&document.text).into_owned(),
            events: schedule.events,
            weight: schedule.weight,
            delete_policies: schedule.delete_policies,
            output_log_policies: schedule.output_log_policies,
            ..Hook::default()
        });
    }
    Ok(hooks)
}
