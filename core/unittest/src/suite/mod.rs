//! Suites and their tests, as they are written.

mod assertions;
mod fields;
mod read;

use charthouse_model::{Diagnostic, Position};

pub use self::read::{Source, read_file};
use crate::assertion::{Assertion, Selector};
use crate::yaml::{Entry, Node};

pub struct Suite<'a> {
    pub name: &'a str,
    /// From the folder of the chart that is tested.
    pub file: &'a str,
    /// The whole file, which offsets count in.
    pub text: &'a [u8],
    /// The chart that it belongs to, as in `app/charts/db`.
    pub route: &'a str,
    pub snapshot_id: &'a str,
    pub templates: Vec<&'a str>,
    pub excluded_templates: Vec<&'a str>,
    pub includes_crds: bool,
    pub setup: Setup<'a>,
    pub tests: Vec<Test<'a>>,
    /// Its unknown keys.
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Test<'a> {
    pub name: &'a str,
    pub offset: usize,
    pub skip_reason: Option<String>,
    /// A mistyped key of the test or its suite, which keeps it from running.
    pub mistake: Option<String>,
    pub templates: Vec<&'a str>,
    pub document_index: Option<i64>,
    pub selector: Option<Selector<'a>>,
    pub setup: Setup<'a>,
    pub assertions: Vec<Assertion<'a>>,
}

/// What both a suite and a test can say about a render. Empty text is not given.
#[derive(Default)]
pub struct Setup<'a> {
    /// The paths of files.
    pub values: Vec<Node<'a>>,
    pub set: &'a [Entry<'a>],
    pub release_name: &'a str,
    pub namespace: &'a str,
    pub revision: i64,
    pub is_upgrade: bool,
    /// Of the chart, and of its app.
    pub versions: [&'a str; 2],
    /// The major and the minor version.
    pub kube_version: [&'a str; 2],
    /// With `None`, a test has none of its suite's either.
    pub api_versions: Option<Vec<&'a str>>,
    pub kinds: Vec<Kind<'a>>,
    pub objects: &'a [Node<'a>],
    pub post_renderer: &'a str,
    pub post_renderer_arguments: Vec<&'a str>,
}

/// An entry of `kubernetesProvider.scheme`.
pub struct Kind<'a> {
    /// Such as `apps/v1/Deployment`.
    pub name: &'a str,
    /// The group, the version and the plural.
    pub resource: [&'a str; 3],
    pub is_namespaced: bool,
}

impl Suite<'_> {
    pub fn line(&self, offset: usize) -> u32 {
        Position::of(self.text, offset).line
    }
}
