//! Makes a chart of its files.

mod archive;
mod budget;
mod ignore;
pub mod journal;
mod metadata;
mod paths;
mod record;

use std::collections::BTreeMap;

use bytes::Bytes;
use charthouse_model::{Error, ErrorCode, LoadOptions, Metadata, Result};
use charthouse_value::Allowance;
use rustc_hash::FxHashMap;

pub use self::archive::unpack;
pub use self::budget::SizeBudget;
pub use self::ignore::IgnoreRules;
pub(crate) use self::metadata::fault_at;
pub(crate) use self::paths::{APPLE_DOUBLE_HELP, is_apple_double};
use crate::chart::{Chart, CompiledOnce, File, Template};
use crate::values::Defaults;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// As in Helm. Subcharts are walked by recursion, and an archive can contain itself.
const MAX_SUBCHART_DEPTH: usize = 30;

/// Loads a chart from the bytes of a `.tgz`.
pub fn from_archive(bytes: &[u8], options: &LoadOptions) -> Result<Chart> {
    let mut loader = Loader::new(options);
    let files = archive::unpack(bytes, &mut loader.budget)?;
    loader.root(files, options.metadata.as_ref())
}

/// Loads a chart as if its files were in a folder, so `.helmignore` applies.
pub fn from_files(mut files: Vec<File>, options: &LoadOptions) -> Result<Chart> {
    let mut loader = Loader::new(options);
    for file in &mut files {
        let refusal = |reason| Error::new(ErrorCode::InvalidChart, format!("the path {:?} {reason}", file.path));
        file.path = paths::within_chart(&file.path).map_err(refusal)?;
    }
    let rules = files.iter().rfind(|file| file.path == ".helmignore").map_or(&b""[..], |file| &file.data);
    let mut rules = IgnoreRules::new(rules)?;
    let keep = |file: File| Ok((!rules.ignores_file_or_folder_above(&file.path)?).then_some(file));
    let mut files: Vec<File> = files.into_iter().map(keep).filter_map(Result::transpose).collect::<Result<_>>()?;
    files.sort_by(|first, second| first.path.split('/').cmp(second.path.split('/')));
    files.iter().try_for_each(|file| loader.budget.admit(&file.path, file.data.len() as u64))?;
    loader.root(files, options.metadata.as_ref())
}

struct Loader {
    allowance: Allowance,
    budget: SizeBudget,
    partials: FxHashMap<Bytes, CompiledOnce>,
    depth: usize,
}

impl Loader {
    fn new(options: &LoadOptions) -> Self {
        Self {
            allowance: Allowance::new(options.limits),
            budget: SizeBudget::new(options.limits),
            partials: FxHashMap::default(),
            depth: 0,
        }
    }

    fn root(&mut self, mut files: Vec<File>, given: Option<&Metadata>) -> Result<Chart> {
        let given = given.filter(|_| files.iter().all(|file| file.path != "Chart.yaml"));
        if given.is_some() && !files.iter().any(|file| file.path.starts_with("templates/")) {
            let stays = |path: &str| {
                matches!(
                    path.split('/').next(),
                    Some("values.yaml" | "values.schema.json" | "charts" | "crds" | ".helmignore")
                )
            };
            files.iter_mut().filter(|file| !stays(&file.path)).for_each(|file| file.path.insert_str(0, "templates/"));
        }
        self.chart(files, "", given)
    }

    /// `folder` is what errors call a subchart's folder, such as `app/charts/db`; the root goes by its name.
    fn chart(&mut self, mut files: Vec<File>, folder: &str, given: Option<&Metadata>) -> Result<Chart> {
        for file in files.iter_mut().filter(|file| file.data.starts_with(BYTE_ORDER_MARK)) {
            file.data = file.data.slice(BYTE_ORDER_MARK.len()..);
        }
        let heap = self.allowance.heap();
        let (before, mut chart) = (heap.usage().0, metadata::read(&heap, &files, folder, given)?);
        self.allowance.settle(&heap, (heap.usage().0 - before) as usize);
        drop(heap);
        let folder = if folder.is_empty() { chart.metadata.name.clone() } else { folder.to_owned() };
        let mut subcharts: BTreeMap<String, Vec<File>> = BTreeMap::new();
        for file in files {
            match file.path.as_str() {
                "Chart.yaml" => {}
                "Chart.lock" => chart.lock_text = Some(file.data),
                "requirements.yaml" | "requirements.lock" if chart.metadata.api_version != "v1" => {}
                "values.yaml" => {
                    let name = format!("{folder}/values.yaml");
                    chart.values = Defaults::load(file.data.clone(), name, &mut self.allowance)?;
                    chart.values_text = Some(file.data);
                }
                "values.schema.json" => chart.schema_text = Some(file.data),
                path if path.starts_with("templates/") => chart.templates.push(self.template(file)),
                path if path.starts_with("charts/") && !path.ends_with(".prov") => {
                    let within = &path["charts/".len()..];
                    let (name, path) = within.split_once('/').unwrap_or((within, ""));
                    let file = File { path: path.to_owned(), data: file.data };
                    subcharts.entry(name.to_owned()).or_default().push(file);
                }
                _ => chart.files.push(file),
            }
        }
        for (name, files) in subcharts.into_iter().filter(|(name, _)| !name.starts_with(['_', '.'])) {
            let mut subchart = self.subchart(files, &format!("{folder}/charts/{name}"))?;
            subchart.entry = name;
            chart.subcharts.push(subchart);
        }
        Ok(chart)
    }

    fn subchart(&mut self, mut files: Vec<File>, folder: &str) -> Result<Chart> {
        let refusal = |code, message: String| Error::located(code, message, |diagnostic| diagnostic.in_file(folder));
        if self.depth == MAX_SUBCHART_DEPTH {
            return Err(refusal(
                ErrorCode::LimitExceeded,
                format!("subcharts are nested more than {MAX_SUBCHART_DEPTH} deep"),
            ));
        }
        match (&files[..], folder.ends_with(".tgz")) {
            ([file, ..], true) if file.path.is_empty() => {
                files = archive::unpack(&file.data, &mut self.budget)
                    .map_err(|error| refusal(error.code, error.message))?;
            }
            (_, true) => {
                return Err(refusal(ErrorCode::InvalidChart, "this is a folder with an archive's name".into()));
            }
            ([file], false) if file.path.is_empty() => {
                let message = "charts/ may hold only chart folders, .tgz archives and names that start with _ or .";
                return Err(refusal(ErrorCode::InvalidChart, message.into()));
            }
            _ => files.retain(|file| !file.path.is_empty()),
        }
        self.depth += 1;
        let chart = self.chart(files, folder, None);
        self.depth -= 1;
        chart
    }

    fn template(&mut self, file: File) -> Template {
        let is_shareable = self.depth > 0 && file.path.contains("/_");
        let compiled = if is_shareable {
            self.partials.entry(file.data.clone()).or_default().clone()
        } else {
            CompiledOnce::default()
        };
        Template { file, compiled }
    }
}
