//! `--output-dir`.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use charthouse::{Document, DocumentRole, RenderRequest, Rendered, Result};

use crate::files::failure;

/// Writes each document to the file of its source, and gives what Helm prints.
pub fn write(rendered: &Rendered, folder: &str, request: &RenderRequest, under_release_name: bool) -> Result<String> {
    let mut written = HashSet::new();
    let mut log = String::new();
    let joined = Path::new(folder).join(&request.name);
    let release_folder: PathBuf = joined.components().filter(|&part| part != Component::CurDir).collect();
    for document in rendered.documents().filter(|document| request.include_crds || document.role != DocumentRole::Crd) {
        // Helm leaves CRDs outside the release's folder.
        let path = match under_release_name && document.role != DocumentRole::Crd {
            true => format!("{}{MAIN_SEPARATOR}{}", release_folder.display(), document.source),
            false => format!("{folder}{MAIN_SEPARATOR}{}", document.source),
        };
        // Helm would also append a hook to a file left by an earlier run, and so repeat it.
        let appends = !written.insert(path.clone());
        write_document(path.as_ref(), document, appends).map_err(|error| failure("write", path.as_ref(), &error))?;
        log.extend(["wrote ", &path, "\n"]);
    }
    Ok(log + "\n")
}

fn write_document(path: &Path, document: Document<'_>, appends: bool) -> io::Result<()> {
    charthouse_os::check_relative_path(document.source)?;
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = if appends { File::options().append(true).open(path)? } else { File::create(path)? };
    file.write_all(&[b"---\n# Source: ", document.source.as_bytes(), b"\n", document.text, b"\n"].concat())
}
