//! One run over all of a render's templates.

use std::cmp::Reverse;
use std::ops::Range;

use charthouse_model::{Error, Result};
use charthouse_template::{Engine, Failure, Runtime, Settings, Tracer};
use charthouse_value::{Dict, Heap, Map, MapType, Package, Value};

use super::context::BoundTemplate;
use super::jinja::{self, JinjaFiles};
use super::report;
use crate::values::Node;

/// What the templates wrote.
pub struct Pass<'a> {
    pub text: Vec<u8>,
    /// In the order of their paths.
    pub files: Vec<FileOutput<'a>>,
}

pub struct FileOutput<'a> {
    pub path: &'a str,
    pub range: Range<usize>,
}

impl FileOutput<'_> {
    /// Helm goes by the end of the name alone, so `MY-NOTES.txt` is not a manifest either.
    pub fn is_notes(&self) -> bool {
        self.path.ends_with("NOTES.txt")
    }
}

/// `tolerate` is given each template that fails, and ends the pass by returning an error.
pub fn run<'a, T: Tracer<'a>>(
    heap: &'a Heap,
    settings: Settings<'a>,
    templates: Vec<BoundTemplate<'a>>,
    tracer: T,
    root: &Node<'a>,
    tolerate: &mut dyn FnMut(&'a str, Error) -> Result<()>,
) -> Result<(Pass<'a>, T)> {
    run_keeping_failure(heap, settings, templates, tracer, root, tolerate, &mut None)
}

/// As [`run`], and leaves the last failure of a Go template in `failed`.
pub fn run_keeping_failure<'a, T: Tracer<'a>>(
    heap: &'a Heap,
    settings: Settings<'a>,
    mut templates: Vec<BoundTemplate<'a>>,
    tracer: T,
    root: &Node<'a>,
    tolerate: &mut dyn FnMut(&'a str, Error) -> Result<()>,
    failed: &mut Option<(&'a str, Box<Failure<'a>>)>,
) -> Result<(Pass<'a>, T)> {
    // Helm parses and runs the deepest files first, then in reverse alphabetical order. Of two with one path, the
    // later counts.
    templates.reverse();
    templates
        .sort_by_cached_key(|bound| Reverse((bound.path.bytes().filter(|&byte| byte == b'/').count(), bound.path)));
    templates.dedup_by_key(|bound| bound.path);

    let mut engine = Engine::new(Runtime::new(heap, settings), tracer);
    // A Go template cannot run a Jinja file, so those that are included run first.
    let (mut jinja, mut included) = (JinjaFiles::default(), Vec::new());
    for bound in &templates {
        heap.spend(1)?;
        if bound.is_jinja {
            match jinja.link::<T>(heap, bound, &templates) {
                Ok(is_included) => included.extend(is_included.then_some(bound)),
                Err(error) => tolerate(bound.path, error)?,
            }
            continue;
        }
        let source = &bound.template.file.data[..];
        // The code is counted once it exists, and can be ten times the size of its source.
        heap.reserve::<[u8; 10]>(source.len())?;
        let linked =
            bound.template.compiled().map_err(Clone::clone).and_then(|code| engine.link(bound.path, source, code));
        linked.or_else(|error| tolerate(bound.path, report::syntax_error(heap, &error, bound.path, source)))?;
    }
    let values_type = MapType::Values(Package::of(settings.dialect));
    let mut files = Vec::with_capacity(templates.len());
    let is_included = |bound: &BoundTemplate<'a>| bound.is_jinja && included.iter().any(|it| std::ptr::eq(*it, bound));
    let others = templates.iter().filter(|bound| !bound.is_partial() && !is_included(bound));
    for bound in included.iter().copied().chain(others) {
        let about =
            Dict::from_entries(heap, [("Name", Value::str(bound.path)), ("BasePath", Value::str(bound.base_path))]);
        bound.context.insert(heap, "Template", Value::Map(Map::new(about, values_type)));
        let dot = Value::Map(Map::new(bound.context, values_type));
        let (rendered, path) = if bound.is_jinja {
            let notes = bound.path.strip_suffix(jinja::EXTENSION).filter(|path| path.ends_with("NOTES.txt"));
            (jinja.render(&mut engine, bound, is_included(bound), dot, root), notes.unwrap_or(bound.path))
        } else {
            let word = |failure| report::failure(heap, &failed.insert((bound.path, failure)).1, root);
            (engine.render(bound.path, dot).map_err(word), bound.path)
        };
        match rendered {
            Ok(range) => files.push(FileOutput { path, range }),
            Err(error) => tolerate(bound.path, error)?,
        }
    }
    files.sort_by_cached_key(|file| file.path);
    let (text, tracer) = engine.output();
    Ok((Pass { text, files }, tracer))
}
