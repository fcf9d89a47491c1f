//! A chart's `values.yaml`, which the versions of Helm read differently.

use std::sync::OnceLock;

use bytes::Bytes;
use charthouse_model::{Dialect, Error, ErrorCode, HelmVersion, Limits, Result};
use charthouse_value::yaml::{YamlError, read_table, read_values};
use charthouse_value::{Allowance, Dict, Frozen, Heap};

use super::yaml_error;

/// A values file as a version of Helm reads it.
pub fn read_values_file<'a>(heap: &'a Heap, text: &'a [u8], dialect: &Dialect) -> Result<&'a Dict<'a>, YamlError> {
    if dialect.merges_values_documents { read_values(heap, text) } else { read_table(heap, text) }
}

/// Each reading is made when it is first needed.
#[derive(Clone, Default)]
pub struct Defaults {
    text: Bytes,
    /// What errors call the file.
    name: String,
    limits: Limits,
    all_documents: OnceLock<Result<Frozen>>,
    first_document: OnceLock<Result<Frozen>>,
}

impl Defaults {
    /// Fails if no version of Helm can read the file.
    pub(crate) fn load(text: Bytes, name: String, allowance: &mut Allowance) -> Result<Self> {
        let heap = allowance.heap();
        let defaults = Self { text, name, limits: *heap.limits(), ..Self::default() };
        let read = |version: HelmVersion| defaults.reading(version.dialect(), Some(&heap));
        let values = read(HelmVersion::default()).or_else(|error| {
            let others = HelmVersion::ALL.into_iter().filter(|_| error.code != ErrorCode::LimitExceeded);
            others.into_iter().find_map(|version| read(version).ok()).ok_or(error)
        })?;
        allowance.settle(&heap, values.size());
        Ok(defaults)
    }

    pub fn get(&self, dialect: &Dialect) -> Result<&Frozen> {
        self.reading(dialect, None)
    }

    /// A fresh copy. It is empty if [`Self::get`] fails, which a render has reported by then.
    pub(crate) fn thaw<'a>(&'a self, heap: &'a Heap, dialect: &Dialect) -> &'a Dict<'a> {
        self.get(dialect).map_or_else(|_| Dict::new(heap), |values| values.thaw(heap))
    }

    fn reading(&self, dialect: &Dialect, heap: Option<&Heap>) -> Result<&Frozen> {
        let kept = if dialect.merges_values_documents { &self.all_documents } else { &self.first_document };
        let read = || match heap {
            Some(heap) => self.read(heap, dialect),
            None => self.read(&Heap::new(self.limits), dialect),
        };
        kept.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    fn read(&self, heap: &Heap, dialect: &Dialect) -> Result<Frozen> {
        let table = read_values_file(heap, &self.text, dialect)
            .map_err(|error| yaml_error(error, ErrorCode::InvalidValues, self.name.clone(), &self.text))?;
        Frozen::new(heap, table)
            .map_err(|fault| Error::located(fault.code(), fault.message(), |diagnostic| diagnostic.in_file(&self.name)))
    }
}
