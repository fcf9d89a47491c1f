use charthouse_value::{Dict, Fault, Heap, Outcome};

#[derive(Clone, Copy)]
pub enum SetKind {
    Typed,
    String,
    Json,
    File,
    Literal,
}

pub fn apply<'a>(
    _: &'a Heap,
    _: &'a Dict<'a>,
    _: SetKind,
    _: &str,
    _: &dyn Fn(&str) -> Outcome<Vec<u8>>,
) -> Outcome<()> {
    Err(Fault::new("not built yet"))
}
