//! Gets and unpacks the archives in which Helm's plugins come. Only the command runs them.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use charthouse_model::source::{Archive, PullRequest};
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::{Url, is_url};
use flate2::read::GzDecoder;
use tar::EntryType;

use crate::digest::Digest;
use crate::http::{Http, Request, Secret};
use crate::provenance::Provenance;
use crate::registry::{Reference, Registries, SCHEME};
pub use crate::typed_yaml::{Text, read as read_yaml};
use crate::version::{self, Wanted};
use crate::{files, invalid};

/// A plugin may hold a program for each platform.
const LARGEST_UNPACKED: u64 = 2 << 30;

/// An archive, and the name under which it was signed.
pub(crate) struct Packed {
    pub file_name: String,
    pub bytes: Vec<u8>,
    pub provenance: Option<Vec<u8>>,
}

pub struct PluginArchives {
    pub(crate) http: Http,
    pub(crate) registries: Registries,
    pub(crate) provenance: Provenance,
}

/// Whether [`PluginArchives::pull`] takes this source.
pub fn is_archive(source: &str) -> bool {
    let path = if is_url(source) { source.split(['?', '#']).next().unwrap_or_default() } else { source };
    source.starts_with(SCHEME) || path.ends_with(".tgz") || path.ends_with(".tar.gz")
}

impl PluginArchives {
    /// From a path, a URL or a registry. The result has no metadata.
    pub async fn pull(&self, request: &PullRequest) -> Result<Archive> {
        let source = &request.chart;
        let packed = if source.starts_with(SCHEME) {
            self.registries.pull_plugin(&Reference::parse(source)?, request.version.as_deref(), &request.access).await?
        } else if is_url(source) {
            self.download(request).await?
        } else {
            let path = Path::new(source);
            let provenance = files::read_if_present(format!("{source}.prov").as_ref())?;
            Packed { file_name: files::name_of(path), bytes: files::read(path)?, provenance }
        };
        let mut archive = Archive::default();
        archive.file_name = packed.file_name;
        archive.digest = Digest::of(&packed.bytes).to_string();
        archive.bytes = packed.bytes;
        archive.provenance = packed.provenance.map(|text| String::from_utf8_lossy(&text).into_owned());
        archive.signer = request.verify.then(|| self.provenance.signer_of(&archive, &request.keyring)).transpose()?;
        Ok(archive)
    }

    async fn download(&self, PullRequest { chart, access, verify, .. }: &PullRequest) -> Result<Packed> {
        let url = Url::parse(chart)?;
        let get = async |file| self.http.download(&Request::download(file, Secret::of(access, &url)), access).await;
        let bytes = get(url.clone()).await?.into();
        let provenance = match get(url.with_suffix(".prov")).await {
            Err(error) if *verify && error.code != ErrorCode::NotFound => return Err(error),
            outcome => outcome.ok().map(Vec::from),
        };
        Ok(Packed { file_name: url.file_name().unwrap_or_default(), bytes, provenance })
    }
}

/// Makes the folder, with the modes that the archive gives. As in Helm, it may hold only files and folders.
pub fn unpack(bytes: &[u8], folder: &Path) -> Result<()> {
    let unpack = || {
        fs::create_dir_all(folder)?;
        let mut archive = tar::Archive::new(GzDecoder::new(bytes).take(2 * LARGEST_UNPACKED));
        let mut size = 0u64;
        archive.set_mask(0o022);
        for entry in archive.entries()? {
            let mut entry = entry?;
            charthouse_os::check_relative_path(&String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/"))?;
            size = size.saturating_add(entry.size());
            let is_unpacked = match entry.header().entry_type() {
                _ if size > LARGEST_UNPACKED => return Err(io::Error::other("it holds more than 2 GiB")),
                EntryType::XGlobalHeader => true,
                EntryType::Regular | EntryType::Directory => entry.unpack_in(folder)?,
                _ => false,
            };
            if !is_unpacked {
                return Err(io::Error::other(format!("{:?} is no file or folder within it", entry.path()?)));
            }
        }
        Ok(())
    };
    unpack().map_err(|error| Error::new(ErrorCode::InvalidArchive, format!("cannot unpack the plugin: {error}")))
}

pub fn names_digest_of(provenance: &[u8], archive: &[u8]) -> bool {
    memchr::memmem::find(provenance, Digest::of(archive).to_string().as_bytes()).is_some()
}

/// Of the tags that are versions, the newest in a range.
pub fn newest_tag<'t>(tags: impl Iterator<Item = &'t str>, range: &str) -> Result<String> {
    let wanted = Wanted::new(Some(range), false).ok();
    let admitted = tags.filter(|tag| wanted.as_ref().is_some_and(|wanted| wanted.admits(tag)));
    let newest = admitted.min_by(|first, second| version::newest_first(first, second));
    newest.map(str::to_owned).ok_or_else(|| invalid(format!("requested version {range:?} does not exist")))
}
