//! The templates that a name can call: those of the chart's files, under those that running `tpl` calls define.

use charthouse_model::Dialect;
use charthouse_value::{Fault, Heap, Outcome};
use rustc_hash::FxHashMap;

use crate::program::{Body, Op, Script};
use crate::{SyntaxError, compile};

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub script: &'a Script<'a>,
    pub body: Body,
}

#[derive(Default)]
pub struct Names<'a> {
    targets: FxHashMap<&'a [u8], Target<'a>>,
    /// What the definitions of running `tpl` calls hide.
    hidden: Vec<(&'a [u8], Option<Target<'a>>)>,
    /// The text of each running `tpl` call, and where its part of `hidden` begins.
    layers: Vec<(&'a Script<'a>, usize)>,
    texts: FxHashMap<&'a [u8], &'a Script<'a>>,
}

impl<'a> Names<'a> {
    pub fn link(&mut self, file: &'a str, script: &'a Script<'a>) -> Result<(), SyntaxError> {
        self.add(file.as_bytes(), Target { script, body: script.root });
        for definition in script.definitions {
            let (name, body) = (script.text(definition.name), definition.body);
            if name == file.as_bytes() && !body.is_empty && !script.root.is_empty {
                let offset = script.place(body.entry as usize - 1).offset;
                return Err(SyntaxError { offset, message: "this template has the name of its own file".into() });
            }
            self.add(name, Target { script, body });
        }
        Ok(())
    }

    /// Returns what the name meant before.
    fn add(&mut self, name: &'a [u8], target: Target<'a>) -> Option<Target<'a>> {
        let kept = if target.body.is_empty { self.find(name) } else { None };
        kept.or_else(|| self.targets.insert(name, target))
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Target<'a>> {
        self.targets.get(name).copied().or_else(|| {
            // This is what Helm calls the text of a `tpl`.
            let &(script, _) = self.layers.last().filter(|_| name == b"gotpl")?;
            Some(Target { script, body: script.root })
        })
    }

    #[cold]
    pub fn not_defined(&self, heap: &Heap, name: &[u8]) -> Fault {
        let name = String::from_utf8_lossy(name);
        let known = self.targets.keys().filter_map(|known| str::from_utf8(known).ok());
        let advice =
            heap.speller.nearest(&name, known).map(|near| format!("; did you mean {near:?}?")).unwrap_or_default();
        Fault::new(format!("template {name:?} is not defined{advice}"))
    }

    /// Compiles the text of a `tpl` call, once in each render.
    pub fn compile_text(
        &mut self,
        heap: &'a Heap,
        source: &'a [u8],
        dialect: &Dialect,
    ) -> Outcome<Result<&'a Script<'a>, SyntaxError>> {
        if let Some(script) = self.texts.get(source) {
            return Ok(Ok(script));
        }
        // At worst, each byte becomes an instruction.
        heap.reserve::<Op>(source.len())?;
        heap.spend(source.len() / 2)?;
        Ok(compile(source).and_then(|compiled| {
            compiled.check_functions(dialect)?;
            let script = heap.alloc(Script::of_text(heap, source, &compiled));
            self.texts.insert(source, script);
            Ok(script)
        }))
    }

    /// Makes a `tpl` text's definitions visible to all that runs until the matching [`Self::pop_layer`].
    pub fn push_layer(&mut self, heap: &Heap, script: &'a Script<'a>) -> Outcome<()> {
        heap.spend(script.definitions.len())?;
        heap.reserve::<[(&[u8], Target<'_>); 2]>(self.hidden.len() + script.definitions.len())?;
        self.layers.push((script, self.hidden.len()));
        for definition in script.definitions {
            let name = script.text(definition.name);
            let before = self.add(name, Target { script, body: definition.body });
            self.hidden.push((name, before));
        }
        Ok(())
    }

    pub fn pop_layer(&mut self) {
        let start = self.layers.pop().map_or(0, |(_, start)| start);
        for (name, before) in self.hidden.drain(start..).rev() {
            match before {
                Some(target) => self.targets.insert(name, target),
                None => self.targets.remove(name),
            };
        }
    }
}
