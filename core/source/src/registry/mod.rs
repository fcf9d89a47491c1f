//! Charts in OCI registries.

mod credentials;
mod docker_config;
mod pull;
mod push;
mod reference;
mod session;

use std::collections::BTreeMap;

use charthouse_model::Result;
use charthouse_model::source::{Access, LoginRequest, OciLocation, PushRequest};
use charthouse_net::redacted;
use http::Method;

use self::credentials::Login;
pub use self::credentials::Logins;
pub use self::docker_config::DockerConfig;
use self::docker_config::host_of;
use self::pull::Puller;
pub use self::reference::{Reference, SCHEME};
use self::session::Session;
pub use self::session::challenge;
use crate::contents::Contents;
use crate::digest::Digest;
use crate::http::Http;
use crate::invalid;
use crate::plugins::Packed;
use crate::pull::Download;
use crate::reader::ChartReader;

const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const CONFIG_TYPE: &str = "application/vnd.cncf.helm.config.v1+json";
const CHART_TYPE: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
const OLD_CHART_TYPE: &str = "application/tar+gzip";
const PLUGIN_TYPE: &str = "application/vnd.helm.plugin.v1+json";
const PROVENANCE_TYPE: &str = "application/vnd.cncf.helm.chart.provenance.v1.prov";

fn location(reference: String, manifest: &Digest) -> OciLocation {
    let mut location = OciLocation::default();
    location.reference = reference;
    location.digest = manifest.to_string();
    location
}

/// A login is for a whole registry, so any scheme and path are dropped.
fn registry_host(text: &str) -> Result<&str> {
    let host = Some(host_of(text)).filter(|host| reference::is_host(host));
    host.ok_or_else(|| invalid(format!("{:?} is not a registry's host", redacted(text))))
}

/// Logs in to registries, and moves charts to and from them.
pub struct Registries {
    pub(crate) http: Http,
    pub(crate) logins: Logins,
    /// The settings that the options give for each host.
    pub(crate) configured: BTreeMap<String, Access>,
    pub(crate) contents: Contents,
    pub(crate) reader: ChartReader,
}

impl Registries {
    /// `version` is a version or a range. The result has the tag as its version.
    pub(crate) async fn pull(
        &self,
        reference: &Reference,
        (version, devel): (Option<&str>, bool),
        access: &Access,
        with_provenance: bool,
    ) -> Result<Download> {
        let scope = format!("repository:{}:pull", reference.path);
        let session = Session::new(self, &reference.host, access, Some(scope))?;
        Puller { session, reference, registries: self }.pull(version, devel, with_provenance).await
    }

    pub(crate) async fn pull_plugin(
        &self,
        reference: &Reference,
        version: Option<&str>,
        access: &Access,
    ) -> Result<Packed> {
        let scope = format!("repository:{}:pull", reference.path);
        let session = Session::new(self, &reference.host, access, Some(scope))?;
        Puller { session, reference, registries: self }.pull_plugin(version).await
    }

    pub async fn push(&self, request: &PushRequest) -> Result<OciLocation> {
        push::push(self, request).await
    }

    pub async fn login(&self, request: &LoginRequest) -> Result<()> {
        let host = registry_host(&request.host)?;
        let login = Login::of(&request.access).ok_or_else(|| invalid("a login needs a password or a token"))?;
        let mut session = Session::new(self, host, &request.access, None)?;
        session.send(session.request(Method::GET, "")?).await?.success()?;
        self.logins.store_login(host, Some(login)).await
    }

    pub async fn logout(&self, host: &str) -> Result<()> {
        self.logins.store_login(registry_host(host)?, None).await
    }
}
