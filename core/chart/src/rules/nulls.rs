//! What a null does when values meet a chart's defaults.

use charthouse_model::Dialect;
use charthouse_value::{Dict, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    /// A null deletes the default beneath it, and null defaults vanish if the dialect says so.
    Delete,
    /// Nulls stay, for a later pass or a subchart to act on.
    Keep,
}

impl Nulls {
    /// Removes the nulls of a default's tables, but not those inside lists. Returns whether it is left to be used.
    pub fn clean_default(self, default: Value<'_>, dialect: &Dialect) -> bool {
        if self == Self::Keep || !dialect.drops_null_defaults {
            return true;
        }
        if let Some(table) = default.as_table() {
            remove_nulls(table);
        }
        !default.is_nil()
    }

    /// Whether a null that is given takes its key away. At a chart's top level, even a null default is deleted.
    pub fn deletes(self, default: Value<'_>, is_top_level: bool) -> bool {
        self == Self::Delete && (is_top_level || !default.is_nil())
    }
}

fn remove_nulls<'a>(table: &'a Dict<'a>) {
    let mut pending = Vec::new();
    let mut next = Some(table);
    while let Some(table) = next {
        table.retain(|_, value| {
            pending.extend(value.as_table().filter(|table| !table.is_empty()));
            !value.is_nil()
        });
        next = pending.pop();
    }
}
