//! `.Capabilities` and its methods.

use charthouse_value::{Field, Heap, List, ListType, Outcome, Record, RecordType, Value};

use crate::Runtime;
use crate::function::Param::Str;
use crate::function::{Args, Function};

/// What `.Capabilities` holds.
pub struct Capabilities<'c> {
    /// As given, such as `v1.30.2-gke.5`.
    pub kube_version: &'c str,
    /// Its numbers alone, such as `v1.30.2`. Helm leaves it empty for a cluster's version.
    pub normalized_kube_version: &'c str,
    pub major_and_minor: [&'c str; 2],
    pub api_versions: &'c [&'c str],
    /// The version, commit, tree state, Go version and client version.
    pub helm_version: [&'static str; 5],
}

const fn plain_struct(pointer_name: &'static str, fields: &'static [Field]) -> RecordType {
    RecordType { pointer_name, fields, display: None, display_needs_pointer: false, marshal: None }
}

const fn tagged(name: &'static str, json_name: &'static str) -> Field {
    Field { name, json_name: Some(json_name) }
}

static CAPABILITIES: RecordType = plain_struct(
    "*common.Capabilities",
    &[Field::new("KubeVersion"), Field::new("APIVersions"), Field::new("HelmVersion")],
);

const VERSION: usize = 0;
const NORMALIZED_VERSION: usize = 1;

static KUBE_VERSION: RecordType = RecordType {
    pointer_name: "*common.KubeVersion",
    fields: &[Field::new("Version"), Field::new("normalizedVersion"), Field::new("Major"), Field::new("Minor")],
    display: Some(|record, out| {
        out.extend_from_slice(printed_version(record)?.as_str().unwrap_or_default());
        Ok(())
    }),
    display_needs_pointer: true,
    marshal: None,
};

/// `deepCopy` loses the normalized version, and Helm then prints the one that was given.
fn printed_version(record: Record<'_>) -> Outcome<Value<'_>> {
    record.field(if record.field(NORMALIZED_VERSION)?.is_true() { NORMALIZED_VERSION } else { VERSION })
}

static BUILD_INFO: RecordType = plain_struct(
    "*version.BuildInfo",
    &[
        tagged("Version", "version"),
        tagged("GitCommit", "git_commit"),
        tagged("GitTreeState", "git_tree_state"),
        tagged("GoVersion", "go_version"),
        tagged("KubeClientVersion", "kube_client_version"),
    ],
);

impl<'a> Capabilities<'a> {
    pub fn to_value(&self, heap: &'a Heap) -> Value<'a> {
        let [major, minor] = self.major_and_minor;
        let kube_version = [self.kube_version, self.normalized_kube_version, major, minor].map(Value::str);
        let versions = self.api_versions;
        let fields = [
            Value::Record(Record::new(heap, &KUBE_VERSION, &kube_version)),
            List::from_fn(heap, ListType::VersionSet, versions.len(), |index| Value::str(versions[index])).into(),
            Value::Record(Record::new(heap, &BUILD_INFO, &self.helm_version.map(Value::str))),
        ];
        Value::Record(Record::new(heap, &CAPABILITIES, &fields).with_pointer(true))
    }
}

pub static VERSION_SET_METHODS: &[Function] = &[Function::new("Has", &[Str], has)];

static CAPABILITIES_METHODS: &[Function] = &[Function::new("Copy", &[], |_, args| Ok(args.any(0)))];

static KUBE_VERSION_METHODS: &[Function] = &[
    Function::new("GitVersion", &[], |_, args| args.record(0).field(VERSION)),
    Function::new("String", &[], |_, args| printed_version(args.record(0))),
];

pub fn methods(receiver: Value<'_>) -> &'static [Function] {
    match receiver {
        Value::Record(record) if record.is(&KUBE_VERSION) && record.has_address() => KUBE_VERSION_METHODS,
        Value::Record(record) if record.is(&CAPABILITIES) => CAPABILITIES_METHODS,
        _ => &[],
    }
}

fn has<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (versions, wanted) = (args.list(0), args.str(1));
    runtime.heap.spend(versions.len() / 8)?;
    Ok(versions.iter().any(|version| version.as_str() == Some(wanted)).into())
}
