//! What `template` prints and writes for one release.

use std::borrow::Cow;

use charthouse::{Chart, Error, ErrorCode, Host, RenderRequest, Rendered, Result};
use clap::{Arg, ArgMatches};

use super::output_dir;
use crate::flags::{Flags, global, option, switch};
use crate::output::stdout;

pub const FOLDER: &str = "output-dir";

pub fn folder_flags() -> [Arg; 2] {
    [
        option(FOLDER, "FOLDER", "Write one file for each template there, instead of printing"),
        switch("release-name", "Put the files of --output-dir in a folder with the release's name"),
    ]
}

pub fn format_flag() -> Arg {
    option("output", "FORMAT", "yaml is the manifest; json has parsed objects, hooks, CRDs, notes and a checksum")
        .short('o')
        .value_parser(["yaml", "json"])
        .hide_possible_values(true)
        .conflicts_with(FOLDER)
}

#[derive(Clone)]
pub struct Output {
    pub is_json: bool,
    pub folder: Option<String>,
    pub is_under_release_name: bool,
    is_debugging: bool,
}

impl Output {
    pub fn of(arguments: &ArgMatches) -> Self {
        Self {
            is_json: arguments.text("output") == Some("json"),
            folder: arguments.given(FOLDER),
            is_under_release_name: arguments.is_on("release-name"),
            is_debugging: global::is_debugging(arguments),
        }
    }

    /// Writes the files, if there is a folder for them, and gives what is to be printed.
    pub fn deliver<'r>(&self, rendered: &'r Rendered, request: &RenderRequest) -> Result<Cow<'r, [u8]>> {
        Ok(match &self.folder {
            Some(folder) => {
                output_dir::write(rendered, folder, request, self.is_under_release_name)?.into_bytes().into()
            }
            None if self.is_json => stdout::json(&rendered.to_result()?)?.into(),
            None => rendered.manifest_bytes().into(),
        })
    }

    /// What Helm prints under `--debug` once rendering has begun: the text of each template, if all of them ran.
    pub fn unparsed(&self, error: &Error, chart: &Chart, request: &RenderRequest, host: &dyn Host) -> Vec<u8> {
        use ErrorCode::{ChartRefused, IncompatibleKubeVersion, InvalidManifest, TemplateExecution, TemplateSyntax};
        let files = match error.code {
            _ if !self.is_debugging || self.is_json => return Vec::new(),
            InvalidManifest => chart.render_files_with(request, host).unwrap_or_default(),
            ChartRefused | IncompatibleKubeVersion | TemplateExecution | TemplateSyntax => Vec::new(),
            _ => return Vec::new(),
        };
        let files = files.into_iter().filter(|file| !file.text.trim().is_empty());
        let text: String = files.map(|file| format!("---\n# Source: {}\n{}\n", file.source, file.text)).collect();
        format!("{}\n", text.trim()).into_bytes()
    }
}
