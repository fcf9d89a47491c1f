//! From the caller's layers and the charts' defaults to the values that templates see.

mod coalesce;
mod imports;
mod layers;
mod origin;
mod set;
mod tree;
mod validate;

use charthouse_model::{Diagnostic, Error, ErrorCode, Related, wide_encoding};
use charthouse_value::yaml::YamlError;
use charthouse_value::{Dict, Value};

pub use self::coalesce::Merger;
pub use self::imports::import_paths;
pub use self::layers::Layers;
pub use self::origin::{Origins, Source, Supplier, value_at};
pub use self::tree::{Node, installed_name};
pub use self::validate::{validate, validate_against};

/// Reports YAML that does not parse in a file that a person wrote.
pub fn yaml_error(error: YamlError, code: ErrorCode, file: String, text: &[u8]) -> Error {
    if let Some(encoding) = wide_encoding(text).filter(|_| !error.fault.is_limit()) {
        let message = format!("Helm cannot read this text, which is in {encoding}");
        return Error::located(code, message, |diagnostic| diagnostic.in_file(file).with_help("save it as UTF-8"));
    }
    let code = if error.fault.is_limit() { ErrorCode::LimitExceeded } else { code };
    Error::located(code, error.fault.message(), |diagnostic: Diagnostic| {
        let mut diagnostic = diagnostic.at_masked(&file, text, error.offset);
        let context = error.context_offset.map(|offset| Related::new("it begins here", Some(file), text, offset));
        diagnostic.related.extend(context.filter(|context| Some(context.line) != diagnostic.line));
        diagnostic
    })
}

/// What a dotted path leads to, through tables only.
fn find<'a>(table: &'a Dict<'a>, path: &str) -> Option<Value<'a>> {
    path.split('.').try_fold(table.into(), |value: Value<'a>, key| value.as_table()?.get(key))
}
