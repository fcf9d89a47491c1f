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

pub fn is_jinja(chart: &Chart, path: &str) -> bool {
    path.ends_with(EXTENSION) && chart.metadata.annotations.get(ANNOTATION).is_some_and(|setting| setting == "true")
}

#[cfg(feature = "jinja")]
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
    #[inline(never)]
    pub fn link<T: Tracer<'a>>(
        &mut self,
        heap: &'a Heap,
        bound: &BoundTemplate<'a>,
        all: &[BoundTemplate<'a>],
    ) -> Result<()> {
        let files = all.iter().filter(|other| other.is_jinja).map(|other| other.path);
        let jinja = self.0.get_or_insert_with(|| charthouse_template::Jinja::new(heap, files, T::IS_ACTIVE));
        let source = &bound.template.file.data[..];
        heap.account(source.len());
        heap.spend(source.len() / 2)?;
        jinja
            .link(bound.path, source, T::COUNTS)
            .map_err(|error| super::report::syntax_error(heap, &error, bound.path, source))
    }

    #[inline(never)]
    pub fn render<T: Tracer<'a>>(
        &mut self,
        engine: &mut Engine<'a, T>,
        path: &'a str,
        dot: Value<'a>,
        root: &Node<'a>,
    ) -> Result<Range<usize>> {
        let Some(jinja) = &mut self.0 else { return Ok(0..0) };
        jinja.render(engine, path, dot).map_err(|failure| super::report::failure(engine.heap(), &failure, root))
    }
}

#[cfg(not(feature = "jinja"))]
#[derive(Default)]
pub struct JinjaFiles {}

#[cfg(not(feature = "jinja"))]
impl<'a> JinjaFiles {
    pub fn link<T: Tracer<'a>>(&mut self, _: &Heap, bound: &BoundTemplate<'a>, _: &[BoundTemplate<'a>]) -> Result<()> {
        let message = "this build of Charthouse has no Jinja: it needs the cargo feature `jinja`";
        let code = charthouse_model::ErrorCode::InvalidChart;
        Err(charthouse_model::Error::located(code, message, |diagnostic| diagnostic.in_file(bound.path)))
    }

    /// Linking has failed already.
    pub fn render<T: Tracer<'a>>(
        &mut self,
        _: &mut Engine<'a, T>,
        _: &str,
        _: Value<'a>,
        _: &Node<'a>,
    ) -> Result<Range<usize>> {
        Ok(0..0)
    }
}
