use std::borrow::Cow;
use std::fmt;

use charthouse_chart::{Objects, Output};

use crate::{Diagnostic, Hook, Object, RenderResult, Result};

/// A rendered chart. Objects are parsed only when they are asked for, as that costs more than rendering them.
///
/// ```
/// use charthouse::{Chart, RenderRequest};
///
/// let rendered = Chart::load("../../examples/charts/hello")?.render(&RenderRequest::new("web"))?;
/// let kinds: Vec<String> = rendered.objects()?.into_iter().map(|object| object.kind).collect();
/// assert_eq!(kinds, ["ConfigMap", "Service", "Deployment"]);
/// assert_eq!(rendered.hooks()?[0].schedule.events, ["test"]);
/// assert!(rendered.notes().contains("port-forward"));
/// # Ok::<(), charthouse::Error>(())
/// ```
pub struct Rendered(pub(crate) Output);

/// A part of the output, as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Document<'r> {
    /// The file that it comes from, as in its `# Source:` comment.
    pub source: &'r str,
    /// What it is.
    pub role: DocumentRole,
    /// One YAML document, or a whole file of `crds/`.
    pub text: &'r [u8],
}

/// What a [`Document`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DocumentRole {
    /// A file of `crds/`.
    Crd,
    /// An object of the release, or only comments.
    Object,
    /// A hook.
    Hook,
}

impl Rendered {
    pub(crate) fn new(output: Output) -> Self {
        Self(output)
    }

    /// What `helm template` prints, hooks included. Bytes that are not UTF-8, which only a file of `crds/` can hold,
    /// become U+FFFD.
    pub fn manifest(&self) -> Cow<'_, str> {
        charthouse_value::lossy(self.manifest_bytes())
    }

    /// The manifest's exact bytes.
    pub fn manifest_bytes(&self) -> &[u8] {
        &self.0.manifest
    }

    /// The SHA-256 of the manifest, as `sha256:` and 64 hexadecimal digits.
    pub fn checksum(&self) -> String {
        self.0.checksum()
    }

    /// The release's objects, in install order. Hooks and CRDs are not among them.
    pub fn objects(&self) -> Result<Vec<Object>> {
        self.0.objects()
    }

    /// Has `write` serialise [`Self::objects`], for the other languages.
    #[doc(hidden)]
    pub fn write_objects<T>(&self, write: impl FnOnce(&Objects<'_>) -> T) -> Result<T> {
        self.0.write_objects(write)
    }

    /// The hooks, in the manifest's order.
    pub fn hooks(&self) -> Result<Vec<Hook>> {
        self.0.hook_objects()
    }

    /// The objects in `crds/` of the chart and its enabled subcharts, whether or not the manifest includes them.
    pub fn crds(&self) -> Result<Vec<Object>> {
        self.0.crd_objects()
    }

    /// The rendered `NOTES.txt`.
    pub fn notes(&self) -> &str {
        &self.0.notes
    }

    /// What Helm would have warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The files of `crds/`, then the objects, then the hooks, as text.
    ///
    /// ```
    /// let chart = charthouse::Chart::load("../../examples/charts/hello")?;
    /// let rendered = chart.render(&Default::default())?;
    /// let hook = rendered.documents().find(|document| document.role == charthouse::DocumentRole::Hook);
    /// assert_eq!(hook.unwrap().source, "hello/templates/tests/page.yaml");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        let crds =
            self.0.crds.iter().map(|file| Document { source: &file.path, role: DocumentRole::Crd, text: &file.data });
        let rendered = self.0.documents.iter().chain(&self.0.hooks).map(|document| {
            let role = if document.schedule.is_some() { DocumentRole::Hook } else { DocumentRole::Object };
            Document { source: &document.source, role, text: &document.text }
        });
        crds.chain(rendered)
    }

    /// Everything at once, parsed, in the form that serialises.
    ///
    /// ```
    /// let chart = charthouse::Chart::load("../../examples/charts/hello")?;
    /// let json = serde_json::to_value(chart.render(&Default::default())?.to_result()?).unwrap();
    /// assert_eq!(json["objects"][0]["kind"], "ConfigMap");
    /// # Ok::<(), charthouse::Error>(())
    /// ```
    pub fn to_result(&self) -> Result<RenderResult> {
        let mut result = RenderResult::default();
        result.manifest = self.manifest().into_owned();
        result.checksum = self.checksum();
        result.objects = self.objects()?;
        result.hooks = self.hooks()?;
        result.crds = self.crds()?;
        result.notes = self.notes().to_owned();
        result.warnings = self.warnings().to_vec();
        Ok(result)
    }
}

/// Shows no content, which may be secret.
impl fmt::Debug for Rendered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rendered").field("checksum", &self.checksum()).finish_non_exhaustive()
    }
}

#[cfg(all(test, feature = "system"))]
mod tests {
    use crate::{Chart, RenderRequest};

    #[test]
    fn documents_lie_in_the_manifest_unless_it_trims_them() {
        let files = [
            ("Chart.yaml", "{name: app, version: 1.0.0}"),
            ("templates/a.yaml", "a: 1\n"),
            ("templates/b.yaml", "b: |+\n  kept\n\n\n"),
            ("templates/c.yaml", "metadata: {annotations: {helm.sh/hook: test}}\n"),
        ];
        let rendered = Chart::from_files(files).unwrap().render(&RenderRequest::default()).unwrap();
        let manifest = rendered.manifest_bytes().as_ptr_range();
        let found: Vec<_> = rendered.documents().map(|it| (it.text, manifest.contains(&it.text.as_ptr()))).collect();
        let [_, first, trimmed, hook] = files.map(|(_, text)| text.as_bytes());
        assert_eq!(found, [(first, true), (trimmed, false), (hook, true)]);
    }
}
