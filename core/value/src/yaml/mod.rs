//! YAML as Helm reads and writes it.
#![allow(unused_variables, clippy::ptr_arg)]

use crate::{Dict, Fault, Heap, Outcome, Value};

/// Why a text is not YAML that Helm accepts.
#[derive(Clone, Debug)]
pub struct YamlError {
    /// Our own wording, without a place, and without any of the text's values. A limit keeps its code.
    pub fault: Fault,
    /// The byte offset of the fault.
    pub offset: usize,
    /// Where the construct began that the fault interrupts, such as an unclosed quote.
    pub context_offset: Option<usize>,
    /// The text of Helm's error, which `fromYaml` hands to charts.
    pub helm_message: String,
}

/// What Helm reads of a rendered document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    /// Only those whose key starts with `helm.sh/`.
    pub annotations: Vec<(String, String)>,
}

/// Reads the first document as `sigs.k8s.io/yaml` does into an `interface {}`: numbers are float64, keys are sorted.
pub fn read<'a>(heap: &'a Heap, text: &'a [u8]) -> Result<Value<'a>, YamlError> {
    unimplemented!()
}

/// As [`read`], but integers stay int64 or uint64: for Kubernetes objects.
pub fn read_object<'a>(heap: &'a Heap, text: &'a [u8]) -> Result<Value<'a>, YamlError> {
    unimplemented!()
}

/// The text that `sigs.k8s.io/yaml` gives a scalar from [`read_object`] where a Go struct wants a string.
pub fn coerce_to_string(value: Value<'_>) -> Option<String> {
    unimplemented!()
}

/// Reads a values file as Helm's `LoadValues` does: each document is a table, and they are merged.
pub fn read_values<'a>(heap: &'a Heap, text: &'a [u8]) -> Result<&'a Dict<'a>, YamlError> {
    unimplemented!()
}

/// Helm's `MergeMaps`, in place: tables merge, and anything else in `over` replaces what `base` has.
pub fn merge_tables<'a>(heap: &'a Heap, base: &'a Dict<'a>, over: &'a Dict<'a>) -> Outcome<()> {
    unimplemented!()
}

/// Checks a rendered document, and fails wherever Helm fails to read it into its `SimpleHead`.
pub fn read_head(heap: &Heap, text: &[u8]) -> Result<Head, YamlError> {
    unimplemented!()
}

/// The byte offset of the key or list item at `path`, in the last document that has it. A list index is in decimal.
pub fn locate(heap: &Heap, text: &[u8], path: &[&str]) -> Option<usize> {
    unimplemented!()
}

/// Appends what `sigs.k8s.io/yaml`'s `Marshal` returns, final line break included.
pub fn write(heap: &Heap, out: &mut Vec<u8>, value: Value<'_>) -> Outcome<()> {
    unimplemented!()
}
