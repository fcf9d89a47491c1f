//! Where suites, values files and snapshots come from. A path is absolute, or leads from the chart's folder.

use std::collections::BTreeMap;

use charthouse_chart::{Chart, Pattern};
use charthouse_model::unittest::UnitTestRequest;
use charthouse_model::{Error, ErrorCode, FolderEntry, Host, Result, Workspace, from_utf16};
use charthouse_template::clean_path;
use charthouse_value::Heap;

pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [_, b':', b'/' | b'\\', ..] | [b'\\', b'\\', ..])
}

/// The result has no `.` and no needless `..`, and is empty for the chart's folder.
pub fn join(folder: &str, path: &str) -> String {
    let joined = if folder.is_empty() || is_absolute(path) { path.to_owned() } else { [folder, "/", path].concat() };
    let clean = String::from_utf8_lossy(&clean_path(joined.as_bytes())).into_owned();
    if clean == "." { String::new() } else { clean }
}

/// A path's folder and its last name.
pub fn split_folder(path: &str) -> (&str, &str) {
    path.rfind('/').map_or(("", path), |at| (&path[..at.max(1)], &path[at + 1..]))
}

/// The files that a pattern matches, from the working folder.
pub fn files_matching(pattern: &str, host: &dyn Host) -> Result<Vec<String>> {
    Files::new(&Heap::default(), Some("."), host)?.glob(&join("", pattern))
}

pub struct Files<'a> {
    heap: &'a Heap,
    /// Those of the request and, if there is no folder, the chart's own.
    in_memory: BTreeMap<String, &'a [u8]>,
    folder: Option<(&'a dyn Workspace, &'a str)>,
}

impl<'a> Files<'a> {
    pub fn new(heap: &'a Heap, folder: Option<&'a str>, host: &'a dyn Host) -> Result<Self> {
        let lack = || Error::new(ErrorCode::InvalidRequest, "`folder` cannot be read: this host has no files");
        let folder = folder.map(|folder| host.workspace().map(|workspace| (workspace, folder)).ok_or_else(lack));
        Ok(Self { heap, in_memory: BTreeMap::new(), folder: folder.transpose()? })
    }

    pub fn with(mut self, chart: &'a Chart, request: &'a UnitTestRequest) -> Self {
        if self.folder.is_none() {
            self.add_chart(chart, "");
        }
        for (path, text) in &request.files {
            self.in_memory.insert(join("", path), text.as_bytes());
        }
        self
    }

    fn add_chart(&mut self, chart: &'a Chart, folder: &str) {
        for file in chart.files.iter().chain(chart.template_files()) {
            self.in_memory.insert(join(folder, &file.path), &file.data);
        }
        if let Some(text) = &chart.values_text {
            self.in_memory.insert(join(folder, "values.yaml"), text);
        }
        for subchart in &chart.subcharts {
            self.add_chart(subchart, &join(folder, &format!("charts/{}", subchart.metadata.name)));
        }
    }

    /// The workspace, and what it calls a path.
    fn on_disk(&self, path: &str) -> Option<(&'a dyn Workspace, String)> {
        let (workspace, folder) = self.folder?;
        // The system resolves any `..`, as the folder may be a link.
        let located = if is_absolute(path) {
            path.to_owned()
        } else {
            [if folder.is_empty() { "." } else { folder }, "/", path].concat()
        };
        Some((workspace, located))
    }

    pub fn read(&self, path: &str) -> Result<Option<&'a [u8]>> {
        match (self.in_memory.get(path), self.on_disk(path)) {
            (None, Some((workspace, path))) => Ok(workspace.read(&path)?.map(|bytes| self.heap.bytes(&bytes))),
            (found, _) => Ok(found.copied()),
        }
    }

    /// As [`Self::read`], for YAML, which may be saved as UTF-16.
    pub fn read_text(&self, path: &str) -> Result<Option<&'a [u8]>> {
        Ok(self.read(path)?.map(|bytes| as_utf8(self.heap, bytes)))
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        let target = self.on_disk(path).filter(|_| !self.in_memory.contains_key(path));
        target.map_or(Ok(()), |(workspace, path)| workspace.write(&path, text))
    }

    /// Sorted.
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        self.heap.spend(100)?;
        let mut entries = self.on_disk(folder).map_or(Ok(Vec::new()), |(workspace, path)| workspace.list(&path))?;
        let prefix = if folder.is_empty() { String::new() } else { [folder, "/"].concat() };
        for within in self.in_memory.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix)) {
            let name = within.split('/').next().filter(|name| !matches!(*name, "" | ".."));
            entries.extend(name.map(|name| FolderEntry::new(name, name != within)));
        }
        entries.sort_unstable();
        entries.dedup();
        Ok(entries)
    }

    /// The files that a pattern matches, a folder's own before those of the folders in it.
    pub fn glob(&self, pattern: &str) -> Result<Vec<String>> {
        let (root, rest) = pattern.strip_prefix('/').map_or(("", pattern), |rest| ("/", rest));
        let mut parts: Vec<&str> = rest.split('/').collect();
        parts.dedup_by(|later, earlier| *later == "**" && later == earlier);
        parts.extend((parts.last() == Some(&"**")).then_some("*"));
        let mut found = Vec::new();
        self.add_matches(root, &parts, &mut found)?;
        Ok(found)
    }

    fn add_matches(&self, folder: &str, parts: &[&str], found: &mut Vec<String>) -> Result<()> {
        let Some((&part, rest)) = parts.split_first() else { return Ok(()) };
        if !rest.is_empty() && !part.contains(['*', '?', '[', '\\']) {
            return self.add_matches(&join(folder, part), rest, found);
        }
        if part == "**" {
            self.add_matches(folder, rest, found)?;
        }
        let pattern = Pattern::new(part);
        for FolderEntry { name, is_folder, .. } in self.list(folder)? {
            match (part, rest) {
                ("**", _) if is_folder => self.add_matches(&join(folder, &name), parts, found)?,
                ("**", _) => {}
                _ if !pattern.matches(&name) => {}
                // macOS leaves such a file beside each that it archives.
                (_, []) => found.extend((!is_folder && !name.starts_with("._")).then(|| join(folder, &name))),
                _ => self.add_matches(&join(folder, &name), rest, found)?,
            }
        }
        Ok(())
    }
}

/// Places count in UTF-8, so UTF-16 is converted before it is read.
pub fn as_utf8<'a>(heap: &'a Heap, bytes: &'a [u8]) -> &'a [u8] {
    from_utf16(bytes).map_or(bytes, |text| heap.bytes(text.as_bytes()))
}
