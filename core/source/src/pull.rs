//! From a chart's name to its archive.

use std::path::Path;

use bytes::Bytes;
use charthouse_chart::Chart;
use charthouse_model::source::{Access, Archive, OciLocation, PullRequest};
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::{Url, is_getter_url, is_url, redacted};
use http::header;

use crate::contents::Contents;
use crate::digest::Digest;
use crate::http::{Http, Request, Secret};
use crate::provenance::Provenance;
use crate::reader::ChartReader;
use crate::registry::{Reference, Registries, SCHEME};
use crate::reporter::Reporter;
use crate::repository::{Freshness, Indexes, Known, Listed, Repositories, STALE_INDEX_ADVICE};
use crate::version::Wanted;
use crate::{archive, invalid, overlay};

/// An archive that is known to hold a chart.
pub struct Download {
    pub chart: Chart,
    pub bytes: Bytes,
    pub file_name: String,
    pub provenance: Option<Bytes>,
    /// As the index or the tag has it.
    pub version: Option<String>,
    pub oci: Option<OciLocation>,
}

/// An archive on a web server.
struct Link<'l> {
    url: Url,
    secret: Option<Secret>,
    access: &'l Access,
    digest: Option<Digest>,
}

/// Gets charts from wherever their names lead.
pub struct Downloads {
    pub(crate) http: Http,
    pub(crate) repositories: Repositories,
    pub(crate) indexes: Indexes,
    pub(crate) registries: Registries,
    pub(crate) contents: Contents,
    pub(crate) reader: ChartReader,
    pub(crate) provenance: Provenance,
    pub(crate) reporter: Reporter,
}

impl Downloads {
    pub async fn pull(&self, request: &PullRequest) -> Result<(Archive, Chart)> {
        let download = self.locate(request).await?;
        let (mut archive, chart) = self.checked(download, request)?;
        if let Some(folder) = request.destination.as_deref() {
            if request.untar {
                let target = Path::new(folder).join(&archive.metadata.name);
                archive::unpack(&archive.bytes, &target, self.reader.limits())?;
                archive.path = Some(target.display().to_string());
            } else {
                archive::save(&mut archive, Path::new(folder))?;
            }
        }
        Ok((archive, chart))
    }

    /// Verifies a download, if the request asks for that.
    pub(crate) fn checked(&self, download: Download, request: &PullRequest) -> Result<(Archive, Chart)> {
        let mut archive = archive::describe(&download.chart, download.bytes.into());
        archive.file_name = download.file_name;
        archive.oci = download.oci;
        archive.provenance = download.provenance.map(|text| String::from_utf8_lossy(&text).into_owned());
        if request.verify {
            archive.signer = Some(self.provenance.signer_of(&archive, &request.keyring)?);
        } else if request.provenance && archive.provenance.is_none() {
            self.reporter.warn("provenance_missing", format!("{} has no provenance file", archive.file_name));
        }
        Ok((archive, download.chart))
    }

    async fn locate(&self, request: &PullRequest) -> Result<Download> {
        let chart = request.chart.trim();
        let version = request.version.as_deref();
        let with_provenance = request.provenance || request.verify;
        let (mut known, name, freshness) = match request.repo.as_deref().filter(|url| !url.is_empty()) {
            Some(url) if !url.starts_with(SCHEME) => (self.repositories.at(url)?.at(url), chart, Freshness::Latest),
            None if is_url(chart) || is_getter_url(chart) => {
                return self.pull_url(chart, &request.access, with_provenance).await;
            }
            None if !chart.contains("://") => {
                let unknown = || invalid(format!("{chart:?} is not REPOSITORY/CHART, a URL or an oci:// reference"));
                let (repository, name) = chart.split_once('/').ok_or_else(unknown)?;
                let known = self.repositories.named(repository)?;
                let freshness = Freshness::usual(&known);
                (known, name, freshness)
            }
            None if !chart.starts_with(SCHEME) => {
                return Err(invalid(format!("{:?} has a scheme other than http, https and oci", redacted(chart))));
            }
            registry => {
                let whole = registry.map_or(chart.to_owned(), |url| format!("{}/{chart}", url.trim_end_matches('/')));
                let reference = Reference::parse(&whole)?;
                let wanted = (version, request.devel);
                return self.registries.pull(&reference, wanted, &request.access, with_provenance).await;
            }
        };
        known.repository.access = overlay(known.repository.access, &request.access);
        let listed = self.indexes.find(&known, freshness, name, Wanted::new(version, request.devel)?).await?;
        self.pull_listed(&known, listed, with_provenance).await.map_err(|mut error| {
            if known.is_stored && matches!(error.code, ErrorCode::DigestMismatch | ErrorCode::NotFound) {
                error.message += STALE_INDEX_ADVICE;
            }
            error
        })
    }

    async fn pull_url(&self, text: &str, given: &Access, with_provenance: bool) -> Result<Download> {
        let url = Url::parse_any(text)?;
        let owner = self.repositories.owner_of(text, &url)?;
        let access = overlay(owner.as_ref().map(|known| known.repository.access.clone()).unwrap_or_default(), given);
        // What the caller gives is for this URL; what is stored is for the repository's.
        let secret = match (Secret::of(given, &url), owner) {
            (None, Some(known)) => Secret::of(&access, &known.url()?),
            (secret, _) => secret,
        };
        self.pull_link(Link { url, secret, access: &access, digest: None }, with_provenance).await
    }

    pub(crate) async fn pull_listed(&self, known: &Known, listed: Listed, with_provenance: bool) -> Result<Download> {
        let folder = known.url()?;
        let access = &known.repository.access;
        let download = if listed.url.starts_with(SCHEME) {
            self.pull_listed_in_registry(&listed, access, with_provenance).await?
        } else {
            let url = folder.file(&listed.url)?;
            let secret = Secret::of(access, &folder);
            self.pull_link(Link { url, secret, access, digest: listed.digest }, with_provenance).await?
        };
        Ok(Download { version: Some(listed.version), ..download })
    }

    async fn pull_listed_in_registry(
        &self,
        listed: &Listed,
        access: &Access,
        with_provenance: bool,
    ) -> Result<Download> {
        let reference = Reference::parse(&listed.url)?;
        let mut access = access.clone();
        if !access.pass_credentials {
            access.username = None;
            access.password = None;
            access.token = None;
        }
        if let Some(digest) = listed.digest.as_ref().filter(|_| !with_provenance)
            && let Some(bytes) = self.contents.get(digest, "chart")
        {
            let chart = self.reader.open_in_background(&bytes, listed.url.clone()).await?;
            let file_name =
                format!("{}-{}.tgz", reference.chart_name(), reference.tag.as_ref().unwrap_or(&listed.version));
            return Ok(Download { chart, bytes, file_name, provenance: None, version: None, oci: None });
        }
        let version = (reference.tag.is_none() && reference.digest.is_none()).then_some(listed.version.as_str());
        let download = self.registries.pull(&reference, (version, false), &access, with_provenance).await?;
        // Some indexes give the manifest's digest, others the archive's.
        let is_manifest = |digest: &&Digest| download.oci.as_ref().is_some_and(|oci| oci.digest == digest.to_string());
        if let Some(digest) = listed.digest.as_ref().filter(|digest| !is_manifest(digest)) {
            digest.check(&download.bytes, &listed.url, "the index")?;
        }
        Ok(download)
    }

    async fn pull_link(&self, link: Link<'_>, with_provenance: bool) -> Result<Download> {
        let cached = link.digest.as_ref().and_then(|digest| self.contents.get(digest, "chart"));
        let is_cached = cached.is_some();
        let bytes = match cached {
            Some(bytes) => bytes,
            None => {
                let request = Request::download(link.url.clone(), link.secret.clone());
                let request = request.with_header(header::ACCEPT, "application/gzip,application/octet-stream");
                self.http.download(&request, link.access).await?
            }
        };
        if let Some(digest) = link.digest.as_ref().filter(|_| !is_cached) {
            digest.check(&bytes, &link.url, "the index")?;
        }
        let chart = self.reader.open_in_background(&bytes, link.url.to_string()).await?;
        if let Some(digest) = link.digest.as_ref().filter(|_| !is_cached) {
            self.contents.keep(digest, "chart", &bytes);
        }
        let provenance = if with_provenance { self.provenance_of(&link).await? } else { None };
        let file_name = link.url.file_name().unwrap_or_else(|| archive::file_name(&chart.metadata));
        Ok(Download { chart, bytes, file_name, provenance, version: None, oci: None })
    }

    /// No digest vouches for a provenance file, so a cached one serves only while the server is out.
    async fn provenance_of(&self, link: &Link<'_>) -> Result<Option<Bytes>> {
        let last = link.digest.as_ref().and_then(|digest| self.contents.get_unchecked(digest, "prov"));
        let request = Request::download(link.url.with_suffix(".prov"), link.secret.clone());
        match self.http.download(&Request { has_fallback: last.is_some(), ..request }, link.access).await {
            Ok(text) => {
                if let Some(digest) = link.digest.as_ref().filter(|_| text.starts_with(b"-----BEGIN PGP")) {
                    self.contents.keep(digest, "prov", &text);
                }
                Ok(Some(text))
            }
            Err(error) if crate::http::is_outage(&error) && last.is_some() => Ok(last),
            // A bucket says 403 of a file that it does not have.
            Err(Error { code: ErrorCode::NotFound | ErrorCode::Forbidden, .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
