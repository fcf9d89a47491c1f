//! Puts an archive in a registry, as Helm lays it out.

use std::collections::BTreeMap;
use std::path::Path;

use bytes::Bytes;
use charthouse_model::source::{OciLocation, PushRequest};
use charthouse_model::{Metadata, Result};
use http::{Method, header};
use serde_json::{Value as Json, json};

use super::reference::tag_of;
use super::{CHART_TYPE, CONFIG_TYPE, MANIFEST_TYPE, PROVENANCE_TYPE, Reference, Registries, Session, location};
use crate::digest::Digest;
use crate::http::Request;
use crate::yaml::malformed;
use crate::{files, invalid};

pub async fn push(registries: &Registries, request: &PushRequest) -> Result<OciLocation> {
    let path = Path::new(&request.path);
    if path.is_dir() {
        return Err(invalid(format!("{} is a folder: package it, and push the .tgz", request.path)));
    }
    let archive = Bytes::from(registries.reader.read_archive(path)?);
    let metadata = registries.reader.open_in_background(&archive, request.path.clone()).await?.metadata;
    let remote = request.remote.trim_end_matches('/');
    let tag = tag_of(&metadata.version);
    let reference = Reference::parse(&format!("{remote}/{}:{tag}", metadata.name))?;
    let scope = format!("repository:{}:pull,push", reference.path);
    let mut session = Session::new(registries, &reference.host, &request.access, Some(scope))?;

    let mut layers = vec![upload(&mut session, &reference, CHART_TYPE, archive).await?];
    if let Some(provenance) = files::read_if_present(Path::new(&format!("{}.prov", request.path)))? {
        layers.push(upload(&mut session, &reference, PROVENANCE_TYPE, provenance.into()).await?);
    }
    let config = upload(&mut session, &reference, CONFIG_TYPE, json!(metadata).to_string().into()).await?;
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": MANIFEST_TYPE,
        "config": config,
        "layers": layers,
        "annotations": annotations(&metadata, path),
    });
    let manifest = Bytes::from(manifest.to_string());
    let put = session.request(Method::PUT, &format!("./{}/manifests/{tag}", reference.path))?;
    session.send(put.with_body(MANIFEST_TYPE, manifest.clone())).await?.success()?;
    Ok(location(format!("{}:{tag}", reference.repository()), &Digest::of(&manifest)))
}

/// Gives the blob's descriptor.
async fn upload(session: &mut Session<'_>, reference: &Reference, media_type: &str, bytes: Bytes) -> Result<Json> {
    let digest = Digest::of(&bytes).to_string();
    let blobs = format!("./{}/blobs", reference.path);
    let descriptor = json!({"mediaType": media_type, "digest": digest, "size": bytes.len()});
    if session.send(session.request(Method::HEAD, &format!("{blobs}/{digest}"))?).await?.status.is_success() {
        return Ok(descriptor);
    }
    let started = session.send(session.request(Method::POST, &format!("{blobs}/uploads/"))?).await?.success()?;
    let nowhere = || malformed(&format!("the answer of {}", started.url), "it has no Location to upload to");
    let url = started.url.join(started.header(header::LOCATION).ok_or_else(nowhere)?)?;
    let put = Request::new(Method::PUT, url.with_parameters(&[("digest", &digest)]));
    session.send(put.with_body("application/octet-stream", bytes)).await?.success()?;
    Ok(descriptor)
}

/// The chart's own annotations win over the derived ones, except for the title and the version.
fn annotations(metadata: &Metadata, archive: &Path) -> BTreeMap<String, String> {
    let modified = archive.metadata().and_then(|file| file.modified()).ok();
    let created = modified.and_then(|time| jiff::Timestamp::try_from(time).ok()).unwrap_or_default();
    let authors = metadata.maintainers.iter().map(|person| match person.email.as_str() {
        "" => person.name.clone(),
        email => format!("{} ({email})", person.name),
    });
    let derived = [
        ("description", metadata.description.clone()),
        ("url", metadata.home.clone()),
        ("created", format!("{created:.0}")),
        ("source", metadata.sources.first().cloned().unwrap_or_default()),
        ("authors", authors.collect::<Vec<_>>().join(", ")),
    ];
    let standard = |(key, value)| (format!("org.opencontainers.image.{key}"), value);
    let fixed = [("title", metadata.name.clone()), ("version", metadata.version.clone())].map(standard);
    let derived = derived.into_iter().filter(|(_, value)| !value.trim().is_empty()).map(standard);
    derived.chain(metadata.annotations.clone()).chain(fixed).collect()
}
