//! From a reference to a tag, to a manifest, to an archive.

use std::collections::BTreeSet;

use bytes::Bytes;
use charthouse_model::{Error, ErrorCode, Result};
use http::{Method, StatusCode, header};
use serde_json::Value as Json;

use super::reference::tag_of;
use super::{CHART_TYPE, OLD_CHART_TYPE, PLUGIN_TYPE, PROVENANCE_TYPE, Reference, Registries, Session, location};
use crate::digest::Digest;
use crate::http::{Request, Response, is_outage};
use crate::invalid;
use crate::plugins::Packed;
use crate::pull::Download;
use crate::version::{self, Wanted};
use crate::yaml::{items, malformed, text};

const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
                              application/vnd.docker.distribution.manifest.v2+json";
const MOST_PAGES: usize = 10_000;
/// In an image index, with those of the indexes in it.
const MOST_MANIFESTS: usize = 256;

/// Gets one chart.
pub struct Puller<'p> {
    pub session: Session<'p>,
    pub reference: &'p Reference,
    pub registries: &'p Registries,
}

impl Puller<'_> {
    pub async fn pull(mut self, version: Option<&str>, devel: bool, with_provenance: bool) -> Result<Download> {
        let reference = self.reference;
        let tag = self.choose_tag(version.map(str::trim).filter(|text| !text.is_empty()), devel).await?;
        let repository = reference.repository();
        let name = reference.chart_name();
        let (digest, manifest, place, file_name) = match (&reference.digest, &tag) {
            (Some(digest), _) => {
                let manifest = self.pinned_manifest(digest, tag.as_deref()).await?;
                (
                    digest.clone(),
                    manifest,
                    format!("{repository}@{digest}"),
                    format!("{name}@sha256-{}.tgz", digest.digits()),
                )
            }
            (None, tag) => {
                let tag = tag.as_deref().unwrap_or_default();
                let manifest = self.tagged_manifest(tag).await?;
                (Digest::of(&manifest), manifest, format!("{repository}:{}", tag_of(tag)), format!("{name}-{tag}.tgz"))
            }
        };
        let manifests = self.chart_manifests(&manifest, &place).await?;
        let manifest = self.choose_chart(manifests, tag.as_deref(), &place).await?;
        let bytes = self.archive(&manifest).await?;
        let provenance = match layer(&manifest, PROVENANCE_TYPE).filter(|_| with_provenance) {
            Some(layer) => Some(self.blob(layer, "blob").await?),
            None => None,
        };
        let chart = self.registries.reader.open_in_background(&bytes, place.clone()).await?;
        Ok(Download { chart, bytes, file_name, provenance, version: tag, oci: Some(location(place, &digest)) })
    }

    /// The layers of a plugin are known by their titles.
    pub async fn pull_plugin(mut self, version: Option<&str>) -> Result<Packed> {
        let tag = self.choose_tag(version, false).await?;
        let name = self.name();
        let manifest = match &self.reference.digest {
            Some(digest) => self.pinned_manifest(digest, tag.as_deref()).await?,
            None => self.tagged_manifest(&tag.unwrap_or_default()).await?,
        };
        let manifest: Json = serde_json::from_slice(&manifest).map_err(|error| malformed(&name, error))?;
        let is_plugin = manifest["artifactType"] == PLUGIN_TYPE || manifest["config"]["mediaType"] == PLUGIN_TYPE;
        let title = |layer: &Json| text(&layer["annotations"]["org.opencontainers.image.title"]);
        let titled = |suffix| items(&manifest["layers"]).iter().find(|layer| title(layer).ends_with(suffix));
        let no_plugin = || Error::new(ErrorCode::InvalidRepository, format!("{name} is not a plugin"));
        let archive = titled(".tgz").filter(|_| is_plugin).ok_or_else(no_plugin)?;
        let provenance = match titled(".tgz.prov") {
            Some(layer) => Some(self.blob(layer, "blob").await?.into()),
            None => None,
        };
        Ok(Packed { file_name: title(archive), bytes: self.blob(archive, "blob").await?.into(), provenance })
    }

    fn request(&self, path: &str) -> Result<Request> {
        self.session.request(Method::GET, &format!("./{}/{path}", self.reference.path))
    }

    fn name(&self) -> String {
        format!("oci://{}", self.reference.repository())
    }

    /// None if a digest alone names the chart.
    async fn choose_tag(&mut self, version: Option<&str>, devel: bool) -> Result<Option<String>> {
        match (&self.reference.tag, version) {
            (Some(tag), Some(version)) if tag_of(tag) != tag_of(version) => {
                return Err(invalid(format!("chart reference and version mismatch: {version} is not {tag}")));
            }
            (Some(tag), _) => return Ok(Some(tag.clone())),
            (None, None) if self.reference.digest.is_some() => return Ok(None),
            _ => {}
        }
        let wanted = Wanted::new(version.map(|text| text.replace('_', "+")).as_deref(), devel)?;
        if let Some(exact) = wanted.exact() {
            return Ok(Some(exact.to_owned()));
        }
        let mut versions = self.versions().await?;
        let chosen = wanted.choose(&versions, &self.name())?;
        Ok(Some(versions.swap_remove(chosen)))
    }

    /// The tags that are versions, the newest first.
    async fn versions(&mut self) -> Result<Vec<String>> {
        let mut request = self.request("tags/list")?;
        let mut seen = BTreeSet::new();
        let mut versions = Vec::new();
        let name = format!("the list of tags of {}", self.name());
        while seen.insert(request.url.exact().clone()) && seen.len() <= MOST_PAGES {
            let response = self.session.send(request).await?;
            if response.status == StatusCode::NOT_FOUND {
                let message = format!("{} not found: {}", self.name(), response.error());
                return Err(Error::new(ErrorCode::ChartNotFound, message));
            }
            let response = response.success()?;
            let page: Json = serde_json::from_slice(&response.body).map_err(|_| malformed(&name, "it is not JSON"))?;
            let tags = items(&page["tags"]).iter().map(|tag| text(tag).replace('_', "+"));
            versions.extend(tags.filter(|tag| version::is_strict(tag)));
            let Some(next) = next_page(&response) else {
                versions.sort_by(|first, second| version::newest_first(first, second));
                return Ok(versions);
            };
            request = Request::new(Method::GET, response.url.join(next)?);
        }
        Err(malformed(&name, "its pages never end"))
    }

    async fn fetch_manifest(&mut self, name: &str, has_fallback: bool) -> Result<Bytes> {
        let request = Request { has_fallback, ..self.request(&format!("manifests/{name}"))? };
        let response = self.session.send(request.with_header(header::ACCEPT, MANIFEST_TYPES)).await?.success()?;
        if let Some(stated) = response.header("docker-content-digest").and_then(Digest::parse) {
            stated.check(&response.body, &response.url, "the registry")?;
        }
        if serde_json::from_slice::<Json>(&response.body).is_err() {
            return Err(malformed(&format!("the manifest at {}", response.url), "it is not JSON"));
        }
        Ok(response.body)
    }

    /// A tag can move, so the registry is asked. What it said last serves while it is out.
    async fn tagged_manifest(&mut self, version: &str) -> Result<Bytes> {
        let contents = &self.registries.contents;
        let tag = tag_of(version);
        let key = Digest::of(format!("{}:{tag}", self.reference.repository()).as_bytes());
        let last = contents.get_unchecked(&key, "tag");
        let last = last.and_then(|digest| contents.get(&Digest::parse(str::from_utf8(&digest).ok()?)?, "manifest"));
        match (self.fetch_manifest(&tag, last.is_some()).await, last) {
            (Ok(manifest), last) => {
                if last.as_ref() != Some(&manifest) {
                    let digest = Digest::of(&manifest);
                    contents.keep(&digest, "manifest", &manifest);
                    contents.keep(&key, "tag", &digest.to_string().into());
                }
                Ok(manifest)
            }
            (Err(error), Some(last)) if is_outage(&error) => {
                self.registries.http.warn_of_outage(&error);
                Ok(last)
            }
            (Err(error), _) if error.code == ErrorCode::NotFound => Err(self.missing(version, &error).await),
            (Err(error), _) => Err(error),
        }
    }

    async fn missing(&mut self, tag: &str, refusal: &Error) -> Error {
        match (self.versions().await, Wanted::new(Some(tag), false)) {
            (Ok(versions), Ok(wanted)) => wanted.missing(&versions, &self.name()),
            _ => Error::new(ErrorCode::ChartNotFound, format!("{}:{tag} not found: {refusal}", self.name())),
        }
    }

    async fn pinned_manifest(&mut self, digest: &Digest, tag: Option<&str>) -> Result<Bytes> {
        // As in Helm, a tag beside the digest need not exist, but must not name something else.
        if let Some(tag) = tag {
            let has_fallback = self.registries.contents.get(digest, "manifest").is_some();
            if let Ok(tagged) = self.fetch_manifest(&tag_of(tag), has_fallback).await {
                digest.check(&tagged, format!("{}:{tag}", self.name()), "the reference")?;
            }
        }
        self.manifest(digest).await
    }

    async fn manifest(&mut self, digest: &Digest) -> Result<Bytes> {
        if let Some(manifest) = self.registries.contents.get(digest, "manifest") {
            return Ok(manifest);
        }
        let manifest = self.fetch_manifest(&digest.to_string(), false).await.map_err(|mut error| {
            error.code = if error.code == ErrorCode::NotFound { ErrorCode::ChartNotFound } else { error.code };
            error
        })?;
        digest.check(&manifest, format!("the manifest of {}", self.name()), "the reference")?;
        self.registries.contents.keep(digest, "manifest", &manifest);
        Ok(manifest)
    }

    /// The manifests that hold different charts: `outer` itself, or those of an image index and of the indexes in it.
    async fn chart_manifests(&mut self, outer: &[u8], place: &str) -> Result<Vec<Json>> {
        let read = |bytes: &[u8]| serde_json::from_slice::<Json>(bytes).map_err(|error| malformed(place, error));
        let mut unread = vec![read(outer)?];
        let mut charts = Vec::new();
        let mut count = 0;
        while let Some(manifest) = unread.pop() {
            for descriptor in items(&manifest["manifests"]).iter().rev() {
                count += 1;
                if count > MOST_MANIFESTS {
                    return Err(malformed(place, format!("it lists more than {MOST_MANIFESTS} manifests")));
                }
                unread.push(read(&self.manifest(&self.digest_of(descriptor)?).await?)?);
            }
            let digest = |manifest| chart_layer(manifest).map(|layer| &layer["digest"]);
            if digest(&manifest).is_some() && charts.iter().all(|other| digest(other) != digest(&manifest)) {
                charts.push(manifest);
            }
        }
        Ok(charts)
    }

    /// Of several charts, the one that has the reference's name and, if that is not enough, its version.
    async fn choose_chart(&mut self, mut manifests: Vec<Json>, tag: Option<&str>, place: &str) -> Result<Json> {
        if manifests.len() < 2 {
            let message = format!("{place} is not a chart: it has no layer of type {CHART_TYPE}");
            return manifests.pop().ok_or_else(|| Error::new(ErrorCode::InvalidRepository, message));
        }
        let name = self.reference.chart_name();
        let mut found = Vec::new();
        let mut named = Vec::new();
        for manifest in manifests {
            // Only the archive is sure to say what it holds.
            let bytes = self.archive(&manifest).await?;
            let metadata = self.registries.reader.open_in_background(&bytes, place.to_owned()).await?.metadata;
            found.push(format!("{} {}", metadata.name, metadata.version));
            if metadata.name == name {
                named.push((tag_of(&metadata.version), manifest));
            }
        }
        let problem = if named.is_empty() { "none" } else { "more than one" };
        if named.len() > 1 {
            named.retain(|(version, _)| tag.is_some_and(|tag| tag_of(tag) == *version));
        }
        let [(_, manifest)] = <[_; 1]>::try_from(named).map_err(|_| {
            let message = format!("{place} holds the charts {}, and {problem} is named {name}", found.join(", "));
            Error::new(ErrorCode::ChartNotFound, message + "; name one by the digest of its manifest")
        })?;
        Ok(manifest)
    }

    async fn archive(&mut self, manifest: &Json) -> Result<Bytes> {
        self.blob(chart_layer(manifest).unwrap_or(&Json::Null), "chart").await
    }

    fn digest_of(&self, descriptor: &Json) -> Result<Digest> {
        let name = || format!("the manifest of {}", self.name());
        Digest::parse(&text(&descriptor["digest"])).ok_or_else(|| malformed(&name(), "a digest is not a SHA-256"))
    }

    async fn blob(&mut self, layer: &Json, extension: &str) -> Result<Bytes> {
        let contents = &self.registries.contents;
        let digest = self.digest_of(layer)?;
        if let Some(bytes) = contents.get(&digest, extension) {
            return Ok(bytes);
        }
        let request = Request { shows_progress: true, ..self.request(&format!("blobs/{digest}"))? };
        let bytes = self.session.send(request).await?.success()?.body;
        digest.check(&bytes, format!("the layer of {}", self.name()), "its manifest")?;
        contents.keep(&digest, extension, &bytes);
        Ok(bytes)
    }
}

fn layer<'m>(manifest: &'m Json, media_type: &str) -> Option<&'m Json> {
    items(&manifest["layers"]).iter().find(|layer| layer["mediaType"] == media_type)
}

fn chart_layer(manifest: &Json) -> Option<&Json> {
    layer(manifest, CHART_TYPE).or_else(|| layer(manifest, OLD_CHART_TYPE))
}

/// The target of `Link: <…>; rel="next"`.
fn next_page(response: &Response) -> Option<&str> {
    let headers = response.headers.get_all(header::LINK).iter().flat_map(|value| value.to_str());
    let mut links = headers.flat_map(|header| header.split('<')).filter_map(|link| link.split_once('>'));
    links.find(|(_, parameters)| parameters.contains("next") || !parameters.contains("rel")).map(|(target, _)| target)
}
