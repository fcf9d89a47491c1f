//! Charts in OCI registries.

mod credentials;
mod pull;
mod push;
mod reference;
mod session;

use charthouse_model::Result;
use charthouse_model::source::{LoginRequest, OciLocation};
use http::Method;

use self::credentials::{Login, host_of};
pub use self::reference::{Reference, SCHEME};
use self::session::Session;
use crate::digest::Digest;
use crate::http::redacted;
use crate::{Client, invalid};

const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const CONFIG_TYPE: &str = "application/vnd.cncf.helm.config.v1+json";
const CHART_TYPE: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
const OLD_CHART_TYPE: &str = "application/tar+gzip";
const PROVENANCE_TYPE: &str = "application/vnd.cncf.helm.chart.provenance.v1.prov";

fn location(reference: String, manifest: &Digest) -> OciLocation {
    let mut location = OciLocation::default();
    (location.reference, location.digest) = (reference, manifest.to_string());
    location
}

/// A login is for a whole registry, so any scheme and path are dropped.
fn registry_host(text: &str) -> Result<&str> {
    let host = Some(host_of(text)).filter(|host| reference::is_host(host));
    host.ok_or_else(|| invalid(format!("{:?} is not a registry's host", redacted(text))))
}

impl Client {
    pub async fn login(&self, request: &LoginRequest) -> Result<()> {
        let host = registry_host(&request.host)?;
        let login = Login::of(&request.access).ok_or_else(|| invalid("a login needs a password or a token"))?;
        let mut session = Session::new(self, host, &request.access, None)?;
        session.send(session.request(Method::GET, "")?).await?.success()?;
        self.store_login(host, Some(login)).await
    }

    pub async fn logout(&self, host: &str) -> Result<()> {
        self.store_login(registry_host(host)?, None).await
    }
}
