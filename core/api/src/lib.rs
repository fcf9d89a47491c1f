//! Helm as a small, fast library: renders unmodified Helm charts, byte for byte as Helm 4.3.3 or 3.22.2 does.
//!
//! Load a [`Chart`] once, then render it any number of times, from any number of threads.
//!
//! ```
//! use charthouse::{Chart, RenderRequest, Values};
//!
//! let chart = Chart::from_files([
//!     ("Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}"),
//!     ("values.yaml", "greeting: hello"),
//!     ("templates/map.yaml", "{kind: ConfigMap, data: {text: {{ .Values.greeting }} } }"),
//! ])?;
//! let mut request = RenderRequest::new("demo");
//! request.values.push(Values::Set("greeting=ahoy".into()));
//! let rendered = chart.render(&request)?;
//! assert_eq!(rendered.objects()?[0].content["data"]["text"], "ahoy");
//! # Ok::<(), charthouse::Error>(())
//! ```
//!
//! The default feature `system` adds what needs an operating system: [`Chart::load`], [`Chart::render`] and
//! [`SystemHost`]. Without it the crate is pure, and [`Chart::render_with`] takes a [`Host`] of your own.
#![warn(missing_docs)]

mod batch;
mod chart;
mod diff;
#[cfg(feature = "system")]
mod folder;
mod lint;
#[cfg(feature = "native-unpinned")]
pub mod release;
mod rendered;
#[cfg(feature = "native-unpinned")]
pub mod source;
mod source_map;
#[cfg(feature = "system")]
mod system;
#[cfg(feature = "system")]
mod threads;
pub mod unittest;
#[cfg(feature = "system")]
mod workspace;

pub use charthouse_model::{
    BranchCoverage, BranchKind, Coverage, FileCoverage, HelperCoverage, LineCoverage, Reached, Scenario,
};
pub use charthouse_model::{ChangedDefault, DroppedValue, ValuesReport};
pub use charthouse_model::{
    Dependency, Diagnostic, Error, ErrorCode, Excerpt, Frame, HelmVersion, Hook, HookSchedule, Host, Limits,
    LoadOptions, LookupQuery, Maintainer, Metadata, Object, Related, RenderRequest, RenderResult, RenderedFile, Result,
    Severity, Values,
};
#[doc(hidden)]
pub use charthouse_model::{Dialect, DiffSide};
pub use charthouse_model::{
    Diff, DiffAction, DiffOptions, DiffRequest, FieldDiff, ManifestDiffRequest, ObjectDiff, SparedObject,
};
pub use charthouse_model::{FolderEntry, Workspace};
pub use charthouse_model::{IpFamily, LintRequest, LintResult, SchemaSource};
pub use charthouse_model::{LineOrigin, SourceMap, ValueOrigin};

pub use self::batch::BatchControl;
pub use self::chart::Chart;
pub use self::diff::diff_manifests;
pub use self::rendered::{Document, DocumentRole, Rendered};
#[cfg(feature = "system")]
pub use self::system::SystemHost;
#[cfg(feature = "system")]
pub use self::workspace::SystemWorkspace;

/// The version of Charthouse.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The version of Helm whose output Charthouse matches by default. [`HelmVersion`] has the others.
pub const HELM_VERSION: &str = HelmVersion::V4.release();

/// Reads a file of YAML or JSON documents as Kubernetes objects, such as those for [`RenderRequest::lookup`].
/// `source` is what the objects and any error call the file.
///
/// ```
/// let objects = charthouse::parse_objects("live.yaml", b"kind: Secret\n---\nkind: Pod\n")?;
/// assert_eq!(objects[1].kind, "Pod");
/// # Ok::<(), charthouse::Error>(())
/// ```
pub fn parse_objects(source: &str, text: &[u8]) -> Result<Vec<Object>> {
    charthouse_chart::parse_objects(source, text, Limits::default())
}
