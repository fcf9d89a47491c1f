//! Packs a chart into an archive, and puts archives on disk.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use charthouse_chart::{Chart, SizeBudget};
use charthouse_model::source::{Archive, PackageRequest, VerifyRequest};
use charthouse_model::{Error, ErrorCode, Limits, Metadata, Result};
use charthouse_value::semver::is_version;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::digest::Digest;
use crate::files::{self, Kind};
use crate::provenance::Provenance;
use crate::reader::ChartReader;
use crate::{invalid, yaml};

/// The usual time of every file in an archive: the start of 2000. Some tools complain of a time of zero.
const FILE_TIME: u64 = 946_684_800;

pub fn file_name(metadata: &Metadata) -> String {
    format!("{}-{}.tgz", metadata.name, metadata.version)
}

pub fn describe(chart: &Chart, bytes: Vec<u8>) -> Archive {
    let mut archive = Archive::default();
    archive.file_name = file_name(&chart.metadata);
    archive.digest = Digest::of(&bytes).to_string();
    archive.metadata = chart.metadata.clone();
    archive.bytes = bytes;
    archive
}

/// Writes the archive, and any provenance file beside it.
pub fn save(archive: &mut Archive, folder: &Path) -> Result<()> {
    let path = folder.join(&archive.file_name);
    files::write(&path, &archive.bytes, Kind::Ordinary)?;
    if let Some(text) = &archive.provenance {
        files::write(&folder.join(format!("{}.prov", archive.file_name)), text.as_bytes(), Kind::Ordinary)?;
    }
    archive.path = Some(path.display().to_string());
    Ok(())
}

/// Makes the folder `target`, which must not exist, whole or not at all.
pub fn unpack(bytes: &[u8], target: &Path, limits: Limits) -> Result<()> {
    if target.symlink_metadata().is_ok() {
        let message = format!("failed to untar: a file or directory with the name {} already exists", target.display());
        return Err(Error::new(ErrorCode::Io, message));
    }
    let contents = charthouse_chart::unpack(bytes, &mut SizeBudget::new(limits))?;
    files::write_folder(target, |draft| {
        contents.iter().try_for_each(|file| {
            charthouse_os::check_relative_path(&file.path)?;
            let path = draft.join(&file.path);
            fs::create_dir_all(path.parent().unwrap_or(draft)).and_then(|()| fs::write(path, &file.data))
        })
    })
}

/// The same chart gives the same bytes, whatever the times, owners and modes of its files.
pub fn pack(chart: &Chart, time: Option<u64>) -> Result<Vec<u8>> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    append_chart(&mut tar, chart, &chart.metadata.name, time.unwrap_or(FILE_TIME))?;
    tar.into_inner().and_then(GzEncoder::finish).map_err(unpackable)
}

fn unpackable(error: io::Error) -> Error {
    Error::new(ErrorCode::InvalidChart, format!("cannot package the chart: {error}"))
}

/// In Helm's layout: `Chart.yaml` is written anew, and every subchart is a folder.
fn append_chart(tar: &mut tar::Builder<impl Write>, chart: &Chart, folder: &str, time: u64) -> Result<()> {
    if let Some(Err(error)) = chart.schema_text.as_deref().map(serde_json::from_slice::<serde::de::IgnoredAny>) {
        return Err(Error::new(ErrorCode::InvalidSchema, format!("{folder}/values.schema.json is not JSON: {error}")));
    }
    let mut metadata = chart.metadata.clone();
    if chart.files.iter().any(|file| file.path == "requirements.yaml") {
        metadata.dependencies.clear();
    }
    let metadata = yaml::write(&json!(metadata))?;
    let special = [
        ("Chart.yaml", Some(&metadata[..])),
        ("Chart.lock", chart.lock_text.as_deref()),
        ("values.yaml", chart.values_text.as_deref()),
        ("values.schema.json", chart.schema_text.as_deref()),
    ];
    let special = special.into_iter().filter_map(|(path, data)| Some((path, data?)));
    let others = chart.template_files().chain(&chart.files).map(|file| (file.path.as_str(), &file.data[..]));
    for (path, data) in special.chain(others) {
        let mut header = tar::Header::new_ustar();
        header.set_size(data.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(time);
        tar.append_data(&mut header, format!("{folder}/{path}"), data).map_err(unpackable)?;
    }
    let mut taken = BTreeSet::new();
    for subchart in &chart.subcharts {
        // Two versions of one chart would fall into one folder.
        let Metadata { name, version, .. } = &subchart.metadata;
        let free = [name.clone(), format!("{name}-{version}")].into_iter().find(|name| taken.insert(name.clone()));
        if let Some(name) = free {
            append_chart(tar, subchart, &format!("{folder}/charts/{name}"), time)?;
        }
    }
    Ok(())
}

/// Makes and verifies archives on disk.
pub struct Archives {
    pub(crate) reader: ChartReader,
    pub(crate) provenance: Provenance,
}

impl Archives {
    /// Of an archive on disk, with its `.prov` beside it. It blocks.
    pub fn verify(&self, request: &VerifyRequest) -> Result<Archive> {
        let path = Path::new(&request.path);
        if path.is_dir() {
            return Err(Error::new(ErrorCode::VerificationFailed, "unpacked charts cannot be verified"));
        }
        let bytes = self.reader.read_archive(path)?;
        let mut archive = describe(&self.reader.open(&bytes, &request.path)?, bytes);
        archive.file_name = files::name_of(path);
        archive.path = Some(request.path.clone());
        let provenance = files::read_if_present(Path::new(&format!("{}.prov", request.path)))?;
        archive.provenance = provenance.map(|text| String::from_utf8_lossy(&text).into_owned());
        archive.signer = Some(self.provenance.signer_of(&archive, &request.keyring)?);
        Ok(archive)
    }

    /// It blocks.
    pub fn package(&self, request: &PackageRequest) -> Result<Archive> {
        let mut chart = self.reader.load_folder(Path::new(&request.path))?;
        chart.check_loadable(charthouse_model::HelmVersion::default().dialect())?;
        charthouse_chart::has_dependencies(&chart)?;
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        if let Some(version) = given(&request.version) {
            if !is_version(&version) {
                return Err(invalid(format!("{version:?} is not a semantic version, such as 1.2.3")));
            }
            chart.metadata.version = version;
        }
        chart.metadata.app_version = given(&request.app_version).unwrap_or(chart.metadata.app_version);
        let mut archive = describe(&chart, pack(&chart, request.source_date_epoch)?);
        if let Some(signing) = &request.sign {
            archive.provenance = Some(self.provenance.sign(&archive, signing)?);
        }
        if let Some(folder) = &request.destination {
            save(&mut archive, Path::new(folder))?;
        }
        Ok(archive)
    }
}
