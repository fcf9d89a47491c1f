use std::cell::Cell;

use crate::{Heap, Outcome, Value};

/// Describes a Go struct type. Types are told apart by address, so each is one `static`.
pub struct RecordType {
    /// The name of a pointer to it, such as `*semver.Version`.
    pub pointer_name: &'static str,
    /// Go's fields in order. A record may hold further values after them, which no chart sees.
    pub fields: &'static [Field],
    /// Its `String` method.
    pub display: Option<Writer>,
    /// Whether `String` needs a pointer, so that `fmt` ignores it on a copy of the struct.
    pub display_needs_pointer: bool,
    /// Its `GoString` method, which `%#v` calls.
    pub go_syntax: Option<Writer>,
    /// Its `MarshalText` method; JSON, YAML and TOML then hold the record as that string.
    pub marshal: Option<Writer>,
}

impl RecordType {
    /// A struct with no method that writes it.
    pub const fn plain(pointer_name: &'static str, fields: &'static [Field]) -> Self {
        Self { pointer_name, fields, display: None, display_needs_pointer: false, go_syntax: None, marshal: None }
    }
}

/// Appends a record's text.
pub type Writer = for<'a> fn(Record<'a>, &mut Vec<u8>) -> Outcome<()>;

/// A field of a Go struct.
pub struct Field {
    pub name: &'static str,
    pub json: Option<Tag>,
    /// Only `toYamlPretty` reads it. The other functions go through JSON.
    pub yaml: Option<Tag>,
    /// It is a struct whose fields count as those of the outer one.
    pub is_embedded: bool,
}

/// What a field is called in one format.
#[derive(Clone, Copy)]
pub struct Tag {
    pub name: &'static str,
    pub omits_empty: bool,
}

impl Field {
    pub const fn new(name: &'static str) -> Self {
        Self { name, json: None, yaml: None, is_embedded: false }
    }

    /// A field that JSON has under another name, unless it is empty.
    pub const fn tagged(name: &'static str, json_name: &'static str) -> Self {
        Self { json: Some(Tag { name: json_name, omits_empty: true }), ..Self::new(name) }
    }

    /// Its key under one of its tags, or None if the value is left out.
    pub fn key(&self, tag: Option<Tag>, value: Value<'_>) -> Option<&'static [u8]> {
        match tag {
            Some(tag) => (!tag.omits_empty || value.is_true()).then_some(tag.name.as_bytes()),
            None => Some(self.name.as_bytes()),
        }
    }

    pub fn is_exported(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
    }
}

/// Works out the value of a field by its number.
type Compute<'a> = &'a dyn Fn(usize) -> Outcome<Value<'a>>;

struct Fields<'a> {
    ty: &'static RecordType,
    values: &'a [Cell<Value<'a>>],
    compute: Option<Compute<'a>>,
}

/// A Go struct or a pointer to one: a time, a version, a certificate, the capabilities.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    fields: &'a Fields<'a>,
    is_pointer: bool,
    /// Whether it was reached through a pointer, and has not been copied since.
    is_addressable: bool,
}

impl<'a> Record<'a> {
    pub fn new(heap: &'a Heap, ty: &'static RecordType, values: &[Value<'a>]) -> Self {
        Self::build(heap, ty, values, None)
    }

    /// A record whose nil fields are computed when they are first read.
    pub fn lazy(heap: &'a Heap, ty: &'static RecordType, values: &[Value<'a>], compute: Compute<'a>) -> Self {
        Self::build(heap, ty, values, Some(compute))
    }

    fn build(heap: &'a Heap, ty: &'static RecordType, values: &[Value<'a>], compute: Option<Compute<'a>>) -> Self {
        let values = Cell::from_mut(heap.copy_slice(values)).as_slice_of_cells();
        Self { fields: heap.alloc(Fields { ty, values, compute }), is_pointer: false, is_addressable: false }
    }

    /// The same struct, as a pointer to it or as itself.
    pub fn with_pointer(self, is_pointer: bool) -> Self {
        Self { is_pointer, ..self }
    }

    /// The same struct, as a field of one that has an address or as a copy.
    pub fn with_address(self, is_addressable: bool) -> Self {
        Self { is_addressable, ..self }
    }

    /// Whether a template finds the methods that need a pointer.
    pub fn has_address(self) -> bool {
        self.is_pointer || self.is_addressable
    }

    pub fn is_pointer(self) -> bool {
        self.is_pointer
    }

    pub fn ty(self) -> &'static RecordType {
        self.fields.ty
    }

    pub fn is(self, ty: &'static RecordType) -> bool {
        std::ptr::eq(self.ty(), ty)
    }

    /// Whether both are the same struct in memory, which is how Go compares pointers.
    pub fn is_same(self, other: Self) -> bool {
        std::ptr::eq(self.fields, other.fields)
    }

    pub fn type_name(self) -> &'static str {
        &self.ty().pointer_name[usize::from(!self.is_pointer)..]
    }

    /// The `String` method that `fmt` would find.
    pub fn stringer(self) -> Option<Writer> {
        self.ty().display.filter(|_| self.is_pointer || !self.ty().display_needs_pointer)
    }

    pub fn field(self, index: usize) -> Outcome<Value<'a>> {
        let cell = &self.fields.values[index];
        if let (Value::Nil, Some(compute)) = (cell.get(), self.fields.compute) {
            cell.set(compute(index)?);
        }
        Ok(cell.get())
    }

    /// The exported field of this name, which may be that of an embedded struct.
    pub fn field_named(self, name: &[u8]) -> Outcome<Option<Value<'a>>> {
        let fields = self.ty().fields;
        if let Some(index) = fields.iter().position(|field| field.name.as_bytes() == name && field.is_exported()) {
            return self.field(index).map(Some);
        }
        self.embedded()?.map_or(Ok(None), |inner| inner.field_named(name))
    }

    /// No struct that charts meet embeds more than one.
    pub fn embedded(self) -> Outcome<Option<Self>> {
        let Some(index) = self.ty().fields.iter().position(|field| field.is_embedded) else { return Ok(None) };
        Ok(if let Value::Record(inner) = self.field(index)? { Some(inner) } else { None })
    }

    /// The exported fields. If `flattens`, those of an embedded struct stand in its place.
    pub fn exported_fields(self, flattens: bool) -> Outcome<Vec<(&'static Field, Value<'a>)>> {
        let mut fields = Vec::new();
        for (index, field) in self.ty().fields.iter().enumerate().filter(|(_, field)| field.is_exported()) {
            match self.field(index)? {
                Value::Record(inner) if flattens && field.is_embedded => fields.extend(inner.exported_fields(true)?),
                value => fields.push((field, value)),
            }
        }
        Ok(fields)
    }
}
