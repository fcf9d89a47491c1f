//! What Helm reads of each rendered document.

use std::collections::BTreeMap;

use super::build::{Form, build};
use super::resolve::resolve;
use super::syntax::{self, Event, EventKind, Scalar, Sink, Step, Style};
use super::tape::Tape;
use super::values::locate_in;
use super::write::replace_invalid;
use super::{YamlError, coerce_to_string, refusal};
use crate::{Dict, Heap, IntType, Value};

const HELM_PREFIX: &[u8] = b"helm.sh/";

/// What Helm reads of a rendered document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    /// Only those whose key starts with `helm.sh/`, in the order of their keys.
    pub annotations: Vec<(String, String)>,
}

/// Checks a rendered document, and fails wherever Helm fails to read it into its `SimpleHead`.
pub fn read_head(heap: &Heap, text: &[u8]) -> Result<Head, YamlError> {
    match syntax::parse(heap, text, || Skimmer::new(heap)) {
        Ok(skimmer) if !skimmer.is_unsure => Ok(skimmer.draft.finish()),
        _ => read_thoroughly(heap, text).map_err(|error| error.within(text)),
    }
}

/// What a node is to the head.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Root,
    ApiVersion,
    Kind,
    Metadata,
    Name,
    Namespace,
    Annotations,
    Annotation,
    Other,
}

impl Role {
    fn fields(self) -> &'static [(&'static str, Self)] {
        match self {
            Self::Root => &[("apiVersion", Self::ApiVersion), ("kind", Self::Kind), ("metadata", Self::Metadata)],
            Self::Metadata => &[("name", Self::Name), ("annotations", Self::Annotations)],
            _ => &[],
        }
    }

    /// The role of the value of `key`.
    fn child(self, key: &[u8]) -> Self {
        match self {
            Self::Annotations => Self::Annotation,
            Self::Metadata if key == b"namespace" => Self::Namespace,
            _ => self.fields().iter().find(|(name, _)| names_field(key, name)).map_or(Self::Other, |&(_, role)| role),
        }
    }

    fn is_map(self) -> bool {
        matches!(self, Self::Root | Self::Metadata | Self::Annotations)
    }
}

/// Go's JSON matches field names in any case, and Unicode folds the Kelvin sign to `k` and the long s to `s`.
fn names_field(key: &[u8], name: &str) -> bool {
    key.eq_ignore_ascii_case(name.as_bytes())
        || (!key.is_ascii()
            && String::from_utf8_lossy(key).replace('\u{212a}', "k").replace('ſ', "s").eq_ignore_ascii_case(name))
}

/// A head that is being read.
#[derive(Default)]
struct Draft {
    head: Head,
    annotations: BTreeMap<String, String>,
}

impl Draft {
    fn finish(self) -> Head {
        Head { annotations: self.annotations.into_iter().collect(), ..self.head }
    }

    /// Stores the scalar that has `role` under `key`. A null changes no field, but is an empty annotation.
    fn set(&mut self, role: Role, key: &[u8], value: Value<'_>) {
        let text = || match value {
            Value::Str(text) => Some(replace_invalid(text).into_owned()),
            _ => coerce_to_string(value),
        };
        let field = match role {
            Role::ApiVersion => &mut self.head.api_version,
            Role::Kind => &mut self.head.kind,
            Role::Name => &mut self.head.name,
            Role::Namespace => &mut self.head.namespace,
            Role::Annotation if key.starts_with(HELM_PREFIX) => {
                self.annotations.insert(replace_invalid(key).into_owned(), text().unwrap_or_default());
                return;
            }
            _ => return,
        };
        if let Some(text) = text() {
            *field = text;
        }
    }
}

/// Picks the head out of the events, and builds nothing else. It leaves odd documents to [`read_thoroughly`].
struct Skimmer<'a> {
    heap: &'a Heap,
    draft: Draft,
    /// The innermost open map that matters.
    parent: Role,
    /// How many collections are open inside it.
    skipped: usize,
    /// The role of the next value, and its key.
    next: (Role, &'a [u8]),
    /// One bit for each role that has been met.
    seen: u16,
    is_unsure: bool,
}

impl<'a> Skimmer<'a> {
    fn new(heap: &'a Heap) -> Self {
        let next = (Role::Root, &b""[..]);
        Self { heap, draft: Draft::default(), parent: Role::Other, skipped: 0, next, seen: 0, is_unsure: false }
    }

    fn scalar(&mut self, scalar: Scalar<'a>, is_key: bool) {
        let (role, key) = self.next;
        if is_key {
            let key = scalar.text(self.heap);
            let role = self.parent.child(key);
            // Which of two spellings of a field wins depends on their byte order.
            self.is_unsure |= self.seen & 1 << role as u16 != 0 && !matches!(role, Role::Annotation | Role::Other);
            self.seen |= 1 << role as u16;
            self.next = (role, key);
        } else if role != Role::Other && (role != Role::Annotation || key.starts_with(HELM_PREFIX)) {
            let text = scalar.text(self.heap);
            let value = resolve(text).filter(|_| scalar.style() == Style::Plain).unwrap_or(Value::Str(text));
            self.is_unsure |= role.is_map() && !value.is_nil();
            self.draft.set(role, key, value);
        }
    }

    fn open(&mut self, is_map: bool) {
        match self.next.0 {
            role if role.is_map() && is_map => self.parent = role,
            role => {
                self.is_unsure |= !matches!(role, Role::Other | Role::Namespace);
                self.skipped = 1;
            }
        }
    }
}

/// Whether a scalar is a merge key, or something that JSON cannot hold.
#[inline(always)]
fn is_odd(scalar: Scalar<'_>, is_key: bool) -> bool {
    let raw = scalar.raw();
    let may_be_odd = if is_key { !matches!(raw, [b'a'..=b'm' | b'o'..=b'z', ..]) } else { matches!(raw.len(), 4 | 5) };
    may_be_odd && is_odd_on_a_closer_look(scalar, is_key)
}

fn is_odd_on_a_closer_look(scalar: Scalar<'_>, is_key: bool) -> bool {
    // A quote or a block header is part of the raw text, so only plain scalars match.
    match scalar.raw() {
        [] | b"~" | b"<<" | b"null" | b"Null" | b"NULL" if is_key => true,
        raw @ [b'0'..=b'9', ..] if is_key => matches!(resolve(raw), Some(Value::Int(_, IntType::Uint64))),
        [b'.', _, _, _] | [b'+' | b'-', b'.', _, _, _] => {
            matches!(resolve(scalar.raw()), Some(Value::Float(number)) if !number.is_finite())
        }
        _ => false,
    }
}

impl<'a> Sink<'a> for Skimmer<'a> {
    #[inline(always)]
    fn event(&mut self, Event { kind, is_key, .. }: Event<'a>) -> Step<()> {
        match kind {
            EventKind::Scalar(scalar) => {
                self.is_unsure |= is_odd(scalar, is_key);
                if self.skipped == 0 {
                    self.scalar(scalar, is_key);
                }
            }
            EventKind::List | EventKind::Map => {
                self.is_unsure |= is_key;
                if self.skipped == 0 { self.open(matches!(kind, EventKind::Map)) } else { self.skipped += 1 }
            }
            EventKind::End if self.skipped > 0 => self.skipped -= 1,
            EventKind::End => self.parent = if self.parent == Role::Annotations { Role::Metadata } else { Role::Root },
            EventKind::Alias(_) | EventKind::Tag(_) => self.is_unsure = true,
            EventKind::Anchor(_) => {}
        }
        Ok(())
    }
}

/// Follows Helm step by step: decodes the document, makes strings of the head's scalars, checks it, and reads it.
#[cold]
fn read_thoroughly(outer: &Heap, text: &[u8]) -> Step<Head> {
    // A heap of its own frees the document at once.
    let (mut limits, (bytes, steps)) = (*outer.limits(), outer.usage());
    (limits.memory, limits.work) = (limits.memory.saturating_sub(bytes), limits.work.saturating_sub(steps));
    let heap = &Heap::new(limits);
    let outcome = (|| {
        let tape = Tape::read(heap, text)?;
        let (root, is_suspect) = build(heap, &tape, Form::Go)?;
        if is_suspect {
            if let Some(root) = root.as_table() {
                coerce_fields(heap, root, Role::Root);
            }
            refusal::check(heap, &tape, root)?;
        }
        let mut reader = Reader { heap, tape: &tape, draft: Draft::default() };
        reader.read(root, Role::Root, &[])?;
        Ok(reader.draft.finish())
    })();
    let steps = usize::try_from(heap.usage().1).unwrap_or(usize::MAX);
    outer.spend(steps).map_err(|fault| YamlError::limit(0, fault))?;
    outcome
}

/// Helm makes strings of the head's numbers before JSON could refuse them, so `name: .inf` is "+Inf".
fn coerce_fields<'a>(heap: &'a Heap, map: &'a Dict<'a>, role: Role) {
    for (key, value) in map.iter() {
        match (role.child(key.text), value) {
            (Role::Other | Role::Namespace, _) => {}
            (role, Value::Map(inner)) if role.is_map() => coerce_fields(heap, inner.dict, role),
            (role, Value::Float(_)) if !role.is_map() => {
                map.insert(heap, key, Value::string(heap, coerce_to_string(value).unwrap_or_default()));
            }
            _ => {}
        }
    }
}

struct Reader<'a, 't> {
    heap: &'a Heap,
    tape: &'t Tape<'a>,
    draft: Draft,
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self, value: Value<'a>, role: Role, path: &[&[u8]]) -> Step<()> {
        match (role, value) {
            (Role::Other, _) | (Role::Namespace, Value::Map(_) | Value::List(_)) | (Role::Root, Value::Nil) => {}
            (Role::Metadata, Value::Nil) => {
                let Head { api_version, kind, .. } = std::mem::take(&mut self.draft).head;
                self.draft.head = Head { api_version, kind, ..Head::default() };
            }
            (Role::Annotations, Value::Nil) => self.draft.annotations.clear(),
            (_, Value::Map(map)) if role.is_map() => {
                for (key, value) in map.dict.iter() {
                    self.read(value, role.child(key.text), &[path, &[key.text]].concat())?;
                }
            }
            _ if role.is_map() || matches!(value, Value::Map(_) | Value::List(_)) => {
                return Err(self.mismatch(value, role, path));
            }
            _ => self.draft.set(role, path.last().copied().unwrap_or_default(), value),
        }
        Ok(())
    }

    fn mismatch(&self, value: Value<'a>, role: Role, path: &[&[u8]]) -> Box<YamlError> {
        let path: Vec<_> = path.iter().map_while(|key| str::from_utf8(key).ok()).collect();
        let (subject, target) = match role {
            Role::ApiVersion => ("`apiVersion`", "struct field SimpleHead.apiVersion of type string"),
            Role::Kind => ("`kind`", "struct field SimpleHead.kind of type string"),
            Role::Metadata => (
                "`metadata`",
                r#"struct field SimpleHead.metadata of type struct { Name string "json:\"name\""; Annotations map[string]string "json:\"annotations\"" }"#,
            ),
            Role::Name => ("`metadata.name`", "struct field .metadata.name of type string"),
            Role::Annotations => {
                ("`metadata.annotations`", "struct field .metadata.annotations of type map[string]string")
            }
            Role::Annotation => ("an annotation", "struct field .metadata.annotations of type string"),
            _ => ("the document", "value of type util.SimpleHead"),
        };
        let offset = locate_in(self.heap, self.tape, &path).unwrap_or(0);
        YamlError::mismatch(offset, subject, if role.is_map() { "a map" } else { "a string" }, value, target)
    }
}
