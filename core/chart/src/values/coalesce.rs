//! Fills values in from the defaults of a chart and its subcharts.
//!
//! Tables are shared rather than copied wherever Helm shares them, because charts can see that: it is how a deeply
//! nested global of one subchart reaches its parent.

use charthouse_model::{Diagnostic, ErrorCode};
use charthouse_value::{Depth, Dict, Fault, Heap, Key, Outcome, Value};

use super::Node;
use crate::rules::Nulls;

const GLOBAL: &str = "global";

pub struct Merger<'a> {
    heap: &'a Heap,
    /// The keys that lead to the table in hand.
    path: Vec<&'a [u8]>,
    pub warnings: Vec<Diagnostic>,
    /// The keys that lead to the value of each warning.
    pub conflicts: Vec<Vec<&'a [u8]>>,
}

impl<'a> Merger<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        Self { heap, path: Vec::new(), warnings: Vec::new(), conflicts: Vec::new() }
    }

    /// A copy of `given`, completed by the defaults of `node` and all below it.
    pub fn coalesce(&mut self, node: &Node<'a>, given: &'a Dict<'a>, nulls: Nulls) -> Outcome<&'a Dict<'a>> {
        let values = given.deep_copy(self.heap)?;
        self.add_chart(node, values, nulls)?;
        Ok(values)
    }

    fn add_chart(&mut self, node: &Node<'a>, values: &'a Dict<'a>, nulls: Nulls) -> Outcome<()> {
        self.add_defaults(node, values, nulls)?;
        for child in &node.children {
            self.path.push(child.name.as_bytes());
            let own = values.get(child.name).unwrap_or_else(|| Dict::new(self.heap).into());
            let Some(own) = own.as_table() else {
                let message = format!("{} must be a map, as it holds the values of a subchart", self.dotted(None));
                return Err(Fault::with_code(ErrorCode::InvalidValues, message));
            };
            values.insert(self.heap, child.name, own.into());
            self.pass_globals(values, own)?;
            self.add_chart(child, own, nulls)?;
            self.path.pop();
        }
        Ok(())
    }

    fn add_defaults(&mut self, node: &Node<'a>, values: &'a Dict<'a>, nulls: Nulls) -> Outcome<()> {
        let defaults = node.defaults(self.heap)?;
        let depth = self.heap.depth().descend(defaults.len())?;
        values.reserve(self.heap, defaults.len());
        for (key, default) in defaults.iter() {
            match self.look_up(values, key) {
                None if nulls.clean_default(default, node.dialect) => values.push(self.heap, key, default),
                Some(Value::Nil) if nulls.deletes(default, true) => self.remove(values, key)?,
                Some(given @ Value::Map(_)) => {
                    // A subchart's nulls must last until they meet its own defaults.
                    self.heap.spend(node.children.len() / 4)?;
                    let is_subchart = node.children.iter().any(|child| child.name.as_bytes() == key.text);
                    let nulls = if is_subchart { Nulls::Keep } else { nulls };
                    nulls.clean_default(default, node.dialect);
                    self.fill_entry(key, given, default, nulls, depth)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn pass_globals(&mut self, parent: &'a Dict<'a>, child: &'a Dict<'a>) -> Outcome<()> {
        let globals = |values: &'a Dict<'a>| values.get(GLOBAL).map_or(Some(Dict::new(self.heap)), Value::as_table);
        let (Some(from), Some(to)) = (globals(parent), globals(child)) else {
            self.warn(GLOBAL.as_bytes(), "is not a map here or in the parent chart, so no global is passed down");
            return Ok(());
        };
        self.path.push(GLOBAL.as_bytes());
        self.heap.spend(from.len())?;
        for (key, value) in from.iter() {
            match (value.as_table(), self.look_up(to, key).map(Value::as_table)) {
                (Some(table), own @ (None | Some(Some(_)))) => {
                    let merged = table.shallow_copy(self.heap);
                    if let Some(own) = own.flatten() {
                        self.fill_entry(key, merged.into(), own.into(), Nulls::Keep, self.heap.depth())?;
                    }
                    to.insert(self.heap, key, merged.into());
                }
                (None, None | Some(None)) => to.insert(self.heap, key, value),
                _ => {
                    self.warn(key.text, "is a map in only one of this chart and its parent, so the parent's is ignored")
                }
            }
        }
        self.path.pop();
        child.insert(self.heap, GLOBAL, to.into());
        Ok(())
    }

    /// Adds to `table` what only `beneath` has.
    pub fn fill(&mut self, table: &'a Dict<'a>, beneath: &'a Dict<'a>, nulls: Nulls, depth: Depth<'a>) -> Outcome<()> {
        let depth = depth.descend(table.len() + beneath.len())?;
        let given = table.len();
        let mut deleted = Vec::new();
        // Helm writes the nulls into the lower table too, which shows when that is shared.
        for (key, _) in table.iter().filter(|(_, value)| value.is_nil()) {
            deleted.extend(self.look_up(beneath, key).filter(|&default| nulls.deletes(default, false)).map(|_| key));
            beneath.insert(self.heap, key, Value::Nil);
        }
        table.reserve(self.heap, beneath.len().saturating_sub(given));
        for (key, default) in beneath.iter() {
            match self.look_up(table, key) {
                None => table.push(self.heap, key, default),
                Some(value) => self.fill_entry(key, value, default, nulls, depth)?,
            }
        }
        deleted.into_iter().try_for_each(|key| self.remove(table, key))
    }

    fn fill_entry(
        &mut self,
        key: Key<'a>,
        value: Value<'a>,
        default: Value<'a>,
        nulls: Nulls,
        depth: Depth<'a>,
    ) -> Outcome<()> {
        match (value.as_table(), default.as_table()) {
            (Some(table), Some(beneath)) => {
                self.path.push(key.text);
                self.fill(table, beneath, nulls, depth)?;
                self.path.pop();
            }
            (None, Some(_)) => self.warn(key.text, "is not a map, but replaces one"),
            (Some(_), None) if !default.is_nil() => self.warn(key.text, "is a map, but replaces something that is not"),
            _ => {}
        }
        Ok(())
    }

    /// Each alias of a subchart compares the same keys again, however long they are.
    #[inline]
    fn look_up(&self, table: &Dict<'a>, key: Key<'a>) -> Option<Value<'a>> {
        self.heap.charge(key.text.len() / 32);
        table.get(key)
    }

    fn remove(&self, table: &Dict<'a>, key: Key<'a>) -> Outcome<()> {
        table.remove(key);
        self.heap.spend(table.len() / 4)
    }

    fn dotted(&self, last: Option<&[u8]>) -> String {
        let keys: Vec<_> = self.path.iter().copied().chain(last).map(String::from_utf8_lossy).collect();
        keys.join(".")
    }

    #[cold]
    fn warn(&mut self, key: &'a [u8], what: &str) {
        let message = format!("the value {} {what}", self.dotted(Some(key)));
        self.heap.account(size_of::<Diagnostic>() + message.len() + size_of_val(&self.path[..]));
        self.conflicts.push([&self.path[..], &[key]].concat());
        self.warnings.push(Diagnostic::warning("values_conflict", message));
    }
}
