//! Runs the `.j2` templates of charts that ask for Jinja.

use std::ops::Range;

use charthouse_model::Result;
use charthouse_template::{Engine, Layout, Tracer};
use charthouse_value::{Heap, Value};

use super::context::BoundTemplate;
use crate::chart::Chart;
use crate::values::Node;

const ANNOTATION: &str = "charthouse/jinja";
pub const EXTENSION: &str = ".j2";
pub const JINJA_HELP: &str =
    "it is read as a Go template; for Jinja, give Chart.yaml the annotation charthouse/jinja: \"true\"";

pub fn is_jinja(chart: &Chart, path: &str) -> bool {
    path.ends_with(EXTENSION) && chart.metadata.annotations.get(ANNOTATION).is_some_and(|setting| setting == "true")
}

// The wasm build parts the module here too, so it must stay a function.
#[cfg(feature = "jinja")]
#[inline(never)]
pub fn layout(source: &[u8]) -> Option<Layout> {
    Layout::of_jinja(source)
}

#[cfg(not(feature = "jinja"))]
pub fn layout(_: &[u8]) -> Option<Layout> {
    None
}

/// Made when the first Jinja file is linked, so other charts pay nothing.
#[cfg(feature = "jinja")]
#[derive(Default)]
pub struct JinjaFiles<'a>(Option<charthouse_template::Jinja<'a>>);

// The wasm build moves what only these two reach into a module of its own, so they must stay functions.
#[cfg(feature = "jinja")]
impl<'a> JinjaFiles<'a> {
    /// Returns whether another template may include the file's output, as for a checksum.
    #[inline(never)]
    pub fn link<T: Tracer<'a>>(
        &mut self,
        heap: &'a Heap,
        bound: &BoundTemplate<'a>,
        all: &[BoundTemplate<'a>],
    ) -> Result<bool> {
        let files = all.iter().filter(|other| other.is_jinja).map(|other| other.path);
        let jinja = self.0.get_or_insert_with(|| charthouse_template::Jinja::new(heap, files, T::IS_ACTIVE));
        let source = &bound.template.file.data[..];
        heap.account(source.len());
        heap.spend(source.len() / 2)?;
        jinja
            .link(bound.path, source, T::COUNTS)
            .map_err(|error| super::report::syntax_error(heap, &error, bound.path, source))?;
        let name = memchr::memmem::Finder::new(&bound.path[bound.path.rfind('/').unwrap_or(0)..]);
        let names_it = |text: &[u8]| heap.affords(1 + text.len() / 256) && name.find(text).is_some();
        Ok(!bound.is_partial()
            && all.iter().any(|other| other.path != bound.path && names_it(&other.template.file.data)))
    }

    #[inline(never)]
    pub fn render<T: Tracer<'a>>(
        &mut self,
        engine: &mut Engine<'a, T>,
        bound: &BoundTemplate<'a>,
        is_included: bool,
        dot: Value<'a>,
        root: &Node<'a>,
    ) -> Result<Range<usize>> {
        let Some(jinja) = &mut self.0 else { return Ok(0..0) };
        let outcome = jinja.render(engine, bound.path, dot);
        if is_included {
            // Lint goes on after a failure, which the templates that include this one should not repeat.
            engine.publish(bound.path, &bound.template.file.data, outcome.as_ref().map_or(0..0, Range::clone));
        }
        outcome.map_err(|failure| super::report::failure(engine.heap(), &failure, root))
    }
}

#[cfg(not(feature = "jinja"))]
#[derive(Default)]
pub struct JinjaFiles {}

#[cfg(not(feature = "jinja"))]
impl<'a> JinjaFiles {
    pub fn link<T: Tracer<'a>>(
        &mut self,
        _: &Heap,
        bound: &BoundTemplate<'a>,
        _: &[BoundTemplate<'a>],
    ) -> Result<bool> {
        let message = "this build of Charthouse has no Jinja: it needs the cargo feature `jinja`";
        let code = charthouse_model::ErrorCode::InvalidChart;
        Err(charthouse_model::Error::located(code, message, |diagnostic| diagnostic.in_file(bound.path)))
    }

    /// Linking has failed already.
    pub fn render<T: Tracer<'a>>(
        &mut self,
        _: &mut Engine<'a, T>,
        _: &BoundTemplate<'a>,
        _: bool,
        _: Value<'a>,
        _: &Node<'a>,
    ) -> Result<Range<usize>> {
        Ok(0..0)
    }
}
