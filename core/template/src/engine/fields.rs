//! Fields, keys and methods.

use charthouse_model::nearest;
use charthouse_value::{Fault, Key, MapType, Outcome, Value};

use super::{Cursor, Engine, Operand};
use crate::Tracer;
use crate::function::Function;
use crate::library::find_method;
use crate::trace::{Call, Misuse};

impl<'a, T: Tracer<'a>> Engine<'a, T> {
    /// Replaces the top of the stack with its field.
    #[inline(always)]
    pub(super) fn field(&mut self, key: Key<'a>, cursor: Cursor<'a>) -> Outcome<()> {
        // Methods are exported, so a name in lower case is a key of any map.
        if let Some(top) = self.stack.last_mut()
            && let Some(receiver @ Value::Map(map)) = top.value
            && (map.ty == MapType::Any || key.text[0].is_ascii_lowercase())
        {
            top.mark = self.output.tracer.read(receiver, Value::Str(key.text), top.mark, || cursor.place());
            top.value = Some(map.dict.get(key).unwrap_or(map.ty.zero()));
            return Ok(());
        }
        self.uncommon_field(key, cursor)
    }

    fn uncommon_field(&mut self, key: Key<'a>, cursor: Cursor<'a>) -> Outcome<()> {
        let operand = self.pop();
        let Some(receiver) = operand.value else {
            let mark = self.output.tracer.read(Value::Nil, Value::Str(key.text), operand.mark, || cursor.place());
            self.stack.push(Operand { mark, ..operand });
            return Ok(());
        };
        if let Some(method) = find_method(receiver, key.text) {
            return self.call_method(method, operand, 0, false, 0);
        }
        let value = match receiver {
            Value::Map(map) => Some(map.dict.get(key).unwrap_or(map.ty.zero())),
            Value::Record(record) => record.field_named(key.text)?.map(|field| match field {
                Value::Record(inner) => Value::Record(inner.with_address(record.has_address())),
                other => other,
            }),
            _ => None,
        };
        let Some(value) = value else {
            let fault = no_such_field(receiver, key.text, cursor);
            if !(receiver.is_nil() && self.output.tracer.forgives(&fault, operand.mark, || cursor.place())) {
                self.output.tracer.misused(Misuse::Field(key.text), operand.mark);
                return Err(fault);
            }
            self.stack.push(Operand::new(None));
            return Ok(());
        };
        let mark = self.output.tracer.read(receiver, Value::Str(key.text), operand.mark, || cursor.place());
        self.stack.push(Operand { value: Some(value), mark });
        Ok(())
    }

    /// Calls a field with arguments. The stack holds what was piped, the receiver, then the other arguments.
    pub(super) fn method(
        &mut self,
        name: &[u8],
        count: usize,
        piped: bool,
        literals: u8,
        cursor: Cursor<'a>,
    ) -> Outcome<()> {
        let operand = self.stack.remove(self.stack.len() + usize::from(piped) - count - 1);
        let Some(receiver) = operand.value else {
            self.stack.truncate(self.stack.len() - count);
            self.stack.push(operand);
            return Ok(());
        };
        match find_method(receiver, name) {
            Some(method) => self.call_method(method, operand, count, piped, literals),
            None if matches!(receiver, Value::Map(_) | Value::Record(_)) => {
                Err(Fault::new(format!("{} is not a method, so it takes no arguments", String::from_utf8_lossy(name))))
            }
            None => Err(no_such_field(receiver, name, cursor)),
        }
    }

    fn call_method(
        &mut self,
        method: &'static Function,
        receiver: Operand<'a, T::Mark>,
        count: usize,
        piped: bool,
        literals: u8,
    ) -> Outcome<()> {
        if let Some(complaint) = method.arity_complaint(count) {
            return Err(Fault::new(complaint));
        }
        let first = self.stack.len() - count;
        for (index, operand) in self.stack[first + usize::from(piped)..].iter_mut().enumerate().take(8) {
            if literals >> index & 1 == 1 {
                operand.value = operand.value.map(|value| method.param(index).adapt_number(value).unwrap_or(value));
            }
        }
        self.arguments.clear();
        self.arguments.extend(receiver.value);
        self.take_arguments(method, count, piped)?;
        let value = self.invoke(method)?;
        let call = Call { name: method.name, arguments: &self.arguments, result: value };
        let mark = self.output.tracer.method_returned(call, receiver.mark);
        self.stack.truncate(first);
        self.stack.push(Operand { value: Some(value), mark }.settled());
        Ok(())
    }
}

#[cold]
fn no_such_field(receiver: Value<'_>, name: &[u8], cursor: Cursor<'_>) -> Fault {
    let place = cursor.place();
    let before = &place.source[..place.offset];
    let is_path = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'$' | 0x80..);
    let path = &before[before.len() - before.iter().rev().take_while(is_path).count()..];
    let path = match (path, before.last()) {
        (_, Some(b')')) => "the value in parentheses".into(),
        (b"", _) => "the dot".into(),
        _ => String::from_utf8_lossy(path),
    };
    let name = String::from_utf8_lossy(name);
    let object = if path == "the dot" { &name } else { path.strip_prefix('.').unwrap_or_default() };
    let is_built_in = matches!(object, "Values" | "Release" | "Chart" | "Capabilities" | "Files" | "Template");
    let scope = if is_built_in && may_move_dot(before) {
        format!("; inside `with` and `range` the dot is another value, so write $.{object}")
    } else {
        String::new()
    };
    // Go names the type of the place that holds a value, and a map holds any.
    let holder =
        if path.contains('.') && !matches!(receiver, Value::Record(_)) { "interface {}" } else { receiver.type_name() };
    let go_wording = match receiver {
        Value::Nil => format!("nil pointer evaluating interface {{}}.{name}"),
        _ => format!("can't evaluate field {name} in type {holder}"),
    };
    let message = match receiver {
        Value::Nil => format!("{path} is nil, so it has no field {name:?}{scope}"),
        Value::Record(record) => {
            let fields =
                record.ty().fields.iter().chain(record.embedded().ok().flatten().map_or(&[][..], |it| it.ty().fields));
            let fields = fields.filter(|field| field.is_exported()).map(|field| field.name);
            let advice = nearest(&name, fields).map(|near| format!("; did you mean {near:?}?")).unwrap_or_default();
            format!("{path} has no field {name:?}{advice}")
        }
        other => format!("{path} is a {}, so it has no field {name:?}{scope}", other.type_name()),
    };
    Fault::new(message).in_go(go_wording)
}

/// Whether a `with` or a `range` may be open at the end of this text. A helper's dot is what its caller gave it.
fn may_move_dot(before: &[u8]) -> bool {
    let own = &before[memchr::memmem::rfind(before, b"define \"").unwrap_or(0)..];
    [&b"with "[..], b"range "].iter().any(|word| memchr::memmem::rfind(own, word).is_some())
}
