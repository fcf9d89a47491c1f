//! What every Charthouse crate speaks: errors, diagnostics, limits, the host trait, requests and results.

mod coverage;
mod diagnostic;
mod dialect;
mod diff;
mod encoding;
mod error;
mod excerpt;
mod host;
mod limits;
mod lint;
mod metadata;
#[cfg(feature = "release")]
pub mod release;
mod request;
mod result;
#[cfg(feature = "release")]
pub mod source;
mod source_map;
mod suggest;
pub mod unittest;
mod values_report;

pub use coverage::{
    BranchCoverage, BranchKind, Coverage, FileCoverage, HelperCoverage, LineCoverage, Reached, Scenario,
};
pub use diagnostic::{Diagnostic, Frame, Related, Severity};
pub use dialect::{Dialect, HelmVersion};
pub use diff::{
    Diff, DiffAction, DiffOptions, DiffRequest, DiffSide, FieldDiff, ManifestDiffRequest, ObjectDiff, SparedObject,
};
pub use encoding::{from_utf16, wide_encoding, without_byte_order_mark};
pub use error::{Error, ErrorCode, Result};
pub use excerpt::{Excerpt, Position, abridged, may_be_secret};
pub use host::{FolderEntry, Host, LookupQuery, Workspace};
pub use limits::Limits;
pub use lint::{IpFamily, LintRequest, LintResult, SchemaSource};
pub use metadata::{Dependency, Maintainer, Metadata};
pub use request::{LoadOptions, RenderRequest, Values};
pub use result::{Hook, HookSchedule, Object, RenderResult, RenderedFile};
pub use source_map::{LineOrigin, SourceMap, ValueOrigin};
pub use suggest::{Speller, distance, nearest};
pub use values_report::{ChangedDefault, DroppedValue, ValuesReport};
