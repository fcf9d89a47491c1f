//! Chart repositories, OCI registries and dependencies.
//!
//! `client` puts together one small type for each job. `pull` leads from a name through `repository` or
//! `registry`, which speak through `http`, to an archive. `storage` keeps caches and settings. An operation is cancelled
//! by dropping its future: every file is written in one step.

mod archive;
mod client;
mod contents;
mod dependency;
mod digest;
mod files;
mod folders;
mod http;
pub mod plugins;
mod provenance;
mod pull;
mod reader;
mod registry;
mod reporter;
mod repository;
mod storage;
mod typed_yaml;
mod version;
mod yaml;

use charthouse_model::source::Access;
use charthouse_model::{Error, ErrorCode};
pub use charthouse_net::blocking;
use futures_util::{StreamExt, stream};

pub use self::client::Client;
pub use self::folders::Folders;

/// The private readers of untrusted bytes, for the fuzz targets.
pub mod parsers {
    pub use crate::provenance::read_provenance;
    pub use crate::registry::{DockerConfig, Reference, challenge};
    pub use crate::repository::RepositoryFile;
    pub use crate::repository::index::Index;
}

const MOST_AT_ONCE: usize = 8;

/// `stored`, with whatever `given` sets.
fn overlay(mut stored: Access, given: &Access) -> Access {
    let given = given.clone();
    // A pipeline's unset variable gives an empty flag, and a user alone does not replace a whole login.
    let is_set = |field: &Option<String>| field.as_ref().is_some_and(|text| !text.is_empty());
    if is_set(&given.password) || is_set(&given.token) || (is_set(&given.username) && !is_set(&stored.password)) {
        stored.username = given.username;
        stored.password = given.password;
        stored.token = given.token;
    }
    if given.ca_file.is_some() || given.ca_pem.is_some() {
        stored.ca_file = given.ca_file;
        stored.ca_pem = given.ca_pem;
    }
    if [&given.cert_file, &given.cert_pem, &given.key_file, &given.key_pem].iter().any(|field| field.is_some()) {
        stored.cert_file = given.cert_file;
        stored.cert_pem = given.cert_pem;
        stored.key_file = given.key_file;
        stored.key_pem = given.key_pem;
    }
    stored.insecure_skip_tls_verify |= given.insecure_skip_tls_verify;
    stored.plain_http |= given.plain_http;
    stored.pass_credentials |= given.pass_credentials;
    stored
}

/// Only the settings of the connection.
fn without_login(access: &Access) -> Access {
    let mut access = access.clone();
    access.username = None;
    access.password = None;
    access.token = None;
    access
}

/// The results, in the order of the tasks.
async fn concurrently<F: Future>(tasks: Vec<F>) -> Vec<F::Output> {
    stream::iter(tasks).buffered(MOST_AT_ONCE).collect().await
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}
