//! The names that a template can use, and how it prints.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, LazyLock};

use charthouse_value::{Heap, json};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Object, ObjectRepr, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Output, State, UndefinedBehavior, Value};

use super::calls::{self, SESSION, Session, Subject};
use super::failure::carry;
use super::node::{Event, Node, Shape};
use super::{counting, data, guard, tracing};
use crate::function::{Function, Param};
use crate::library::{self, Callee};

/// Each built-in object, and its key in the dot of Go templates.
pub const OBJECTS: [(&str, &str); 6] = [
    ("values", "Values"),
    ("release", "Release"),
    ("chart", "Chart"),
    ("capabilities", "Capabilities"),
    ("files", "Files"),
    ("template", "Template"),
];
/// The name of that dot.
pub const ROOT: &str = "root";

/// The filters that keep Jinja's meaning although the library has their names.
const JINJA_FILTERS: &str = "default first indent int join last list lower max min replace reverse round slice split \
                             title trim upper";

/// In minijinja's units, of which a macro takes 6 and an include 10. Each call uses the host's stack.
const DEEPEST_RECURSION: usize = 200;

/// The library under its own names, and under the same in lower case.
pub static FUNCTIONS: LazyLock<BTreeMap<String, Callee>> = LazyLock::new(|| {
    let callees = || library::all().filter(|callee| !matches!(callee, Callee::Logic { .. }));
    let lower = callees().map(|callee| (callee.function().name.to_ascii_lowercase(), callee));
    lower.chain(callees().map(|callee| (callee.function().name.to_owned(), callee))).collect()
});

static BASE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // Only then does an error name what is undefined.
    environment.set_debug(true);
    environment.set_formatter(print);
    environment.set_unknown_method_callback(python_method);
    // `debug` would print the secrets among the values, and `chain` nests maps out of the guard's sight.
    environment.remove_global("debug");
    environment.remove_filter("chain");
    environment.add_function("namespace", guard::namespace);
    environment.add_function(guard::KEEP, guard::keep);
    environment.add_function(guard::KEEP_DATA, guard::keep_data);
    environment.add_function(counting::RAN, counting::ran);
    for (name, &callee) in FUNCTIONS.iter().filter(|(name, _)| !JINJA_FILTERS.split(' ').any(|own| own == *name)) {
        environment.add_filter(name.as_str(), move |state: &mut State<'_, '_>, arguments: &[Value]| {
            let mut arguments = arguments.to_vec();
            let place = subject_place(callee.function()).min(arguments.len() - 1);
            arguments[..=place].rotate_left(1);
            call(state, callee, arguments)
        });
    }
    environment
});

pub fn new<'a>(session: &Arc<Session>, files: BTreeSet<String>) -> Environment<'a> {
    let mut environment = BASE.clone();
    environment.set_recursion_limit(DEEPEST_RECURSION.min(6 * (session.limits.template_depth as usize).min(1000) + 2));
    environment.add_global(SESSION, Value::from_dyn_object(session.clone()));
    // A name is looked for beside the file that asks, then in each folder above it.
    environment.set_path_join_callback(move |name, parent| {
        let mut paths = parent.rmatch_indices('/').map(|(end, _)| [&parent[..=end], name].concat());
        paths.find(|path| files.contains(path)).map_or(Cow::Borrowed(name), Cow::Owned)
    });
    environment
}

/// Which argument a filter's input is: the last, as in a Go pipeline, unless the function takes its subject earlier.
fn subject_place(function: &Function) -> usize {
    let name = function.name.trim_start_matches("must").to_ascii_lowercase();
    match (&*name, function.params) {
        ("append" | "push" | "prepend" | "without" | "concat" | "index" | "slice" | "include" | "tpl", _) => 0,
        ("sub" | "subf" | "div" | "divf" | "mod" | "lt" | "le" | "gt" | "ge", _) | (_, [Param::Map, ..]) => 0,
        ("regexfindall" | "regexreplaceall" | "regexreplaceallliteral" | "regexsplit" | "dateinzone", _) => 1,
        _ => usize::MAX,
    }
}

fn call(state: &mut State<'_, '_>, callee: Callee, mut arguments: Vec<Value>) -> Result<Value, Error> {
    if let (Callee::Include | Callee::Tpl, [_]) = (callee, &arguments[..]) {
        arguments.extend(state.lookup(DEFAULT_DOT));
    }
    calls::call(state, Subject::Function(callee), arguments)
}

/// [`ROOT`] under a name that no variable can hide.
const DEFAULT_DOT: &str = " root";

pub fn root(objects: BTreeMap<&'static str, Value>) -> Value {
    Value::from_object(Root(objects))
}

#[derive(Debug)]
struct Root(BTreeMap<&'static str, Value>);

impl Object for Root {
    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        match name.as_str()? {
            DEFAULT_DOT => self.0.get(ROOT).cloned(),
            // Jinja's own is a global, and comes after this.
            "dict" => None,
            name => {
                let function = || FUNCTIONS.get(name).map(|&callee| Value::from_object(LibraryFunction(callee)));
                self.0.get(name).cloned().or_else(function)
            }
        }
    }
}

struct LibraryFunction(Callee);

impl fmt::Debug for LibraryFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.function().name)
    }
}

impl Object for LibraryFunction {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State<'_, '_>, arguments: &[Value]) -> Result<Value, Error> {
        call(state, self.0, arguments.to_vec())
    }
}

/// Prints what YAML reads back as the same value: `true`, `null`, and JSON for a list or a map.
fn print(out: &mut Output<'_>, state: &mut State<'_, '_>, value: &Value) -> Result<(), Error> {
    let session = Session::of(state);
    let is_struct = value.downcast_object_ref::<Node>().is_some_and(|node| matches!(node.shape, Shape::Record(..)));
    let text: Cow<'_, str> = match value.kind() {
        ValueKind::String => value.as_str().unwrap_or_default().into(),
        ValueKind::Bool => value.is_true().to_string().into(),
        ValueKind::None => "null".into(),
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map | ValueKind::Plain if !is_struct => {
            let (heap, mut text) = (Heap::new(session.limits), Vec::new());
            let data = data::to_heap(value, heap.depth(), &mut |_| None).map_err(carry)?;
            json::write(&heap, &mut text, data, json::Style::Raw).map_err(carry)?;
            String::from_utf8_lossy(&text).into_owned().into()
        }
        _ => value.to_string().into(),
    };
    session.observer.note(|| Event::Printed(tracing::hash(&text)));
    Ok(out.write_str(&text)?)
}

/// The methods of Python's dicts and strings that Jinja templates commonly use.
fn python_method(state: &mut State<'_, '_>, receiver: &Value, name: &str, rest: &[Value]) -> Result<Value, Error> {
    let arguments = [std::slice::from_ref(receiver), rest].concat();
    match (receiver.kind(), name, rest) {
        (ValueKind::Map, "keys", []) => Ok(receiver.try_iter()?.collect::<Vec<_>>().into()),
        (ValueKind::Map, "values", []) => {
            Ok(receiver.try_iter()?.map(|key| receiver.get_item(&key)).collect::<Result<Vec<_>, _>>()?.into())
        }
        (ValueKind::Map, "get", [key] | [key, _]) => {
            let found = Some(receiver.get_item(key)?).filter(|value| !value.is_undefined());
            Ok(found.or_else(|| rest.get(1).cloned()).unwrap_or_else(|| ().into()))
        }
        (ValueKind::Map, "items", _) | (ValueKind::String, "lower" | "upper" | "split" | "replace", _) => {
            state.apply_filter(name, &arguments)
        }
        (ValueKind::String, "strip", _) => state.apply_filter("trim", &arguments),
        (ValueKind::String, "startswith", _) => state.perform_test("startingwith", &arguments).map(Value::from),
        (ValueKind::String, "endswith", _) => state.perform_test("endingwith", &arguments).map(Value::from),
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}
