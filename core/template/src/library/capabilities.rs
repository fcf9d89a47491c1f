//! `.Capabilities` and its methods.

use charthouse_model::Dialect;
use charthouse_value::{Field, Heap, List, ListType, Outcome, Package, Record, RecordType, Value};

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
    pub dialect: &'static Dialect,
}

const CAPABILITIES_FIELDS: &[Field] =
    &[Field::new("KubeVersion"), Field::new("APIVersions"), Field::new("HelmVersion")];

static CAPABILITIES: RecordType = RecordType::plain("*common.Capabilities", CAPABILITIES_FIELDS);
static CHARTUTIL_CAPABILITIES: RecordType = RecordType::plain("*chartutil.Capabilities", CAPABILITIES_FIELDS);

const VERSION: usize = 0;

const fn kube_version_type(pointer_name: &'static str, fields: &'static [Field]) -> RecordType {
    RecordType { display: Some(write_version), display_needs_pointer: true, ..RecordType::plain(pointer_name, fields) }
}

static KUBE_VERSION: RecordType = kube_version_type(
    "*common.KubeVersion",
    &[Field::new("Version"), Field::new("normalizedVersion"), Field::new("Major"), Field::new("Minor")],
);
static CHARTUTIL_KUBE_VERSION: RecordType =
    kube_version_type("*chartutil.KubeVersion", &[Field::new("Version"), Field::new("Major"), Field::new("Minor")]);

fn write_version(record: Record<'_>, out: &mut Vec<u8>) -> Outcome<()> {
    out.extend_from_slice(printed_version(record)?.as_str().unwrap_or_default());
    Ok(())
}

/// `deepCopy` loses the normalized version, and Helm then prints the one that was given.
fn printed_version(record: Record<'_>) -> Outcome<Value<'_>> {
    const NORMALIZED_VERSION: usize = 1;
    let is_normalized = record.is(&KUBE_VERSION) && record.field(NORMALIZED_VERSION)?.is_true();
    record.field(if is_normalized { NORMALIZED_VERSION } else { VERSION })
}

const BUILD_INFO_FIELDS: &[Field] = &[
    Field::tagged("Version", "version"),
    Field::tagged("GitCommit", "git_commit"),
    Field::tagged("GitTreeState", "git_tree_state"),
    Field::tagged("GoVersion", "go_version"),
    Field::tagged("KubeClientVersion", "kube_client_version"),
];

static BUILD_INFO: RecordType = RecordType::plain("*version.BuildInfo", BUILD_INFO_FIELDS);
static BUILD_INFO_WITHOUT_CLIENT: RecordType = RecordType::plain("*version.BuildInfo", BUILD_INFO_FIELDS.split_at(4).0);

impl<'a> Capabilities<'a> {
    pub fn to_value(&self, heap: &'a Heap) -> Value<'a> {
        let (package, versions) = (Package::of(self.dialect), self.api_versions);
        let (full, normalized) = (self.kube_version, self.normalized_kube_version);
        let [major, minor] = self.major_and_minor;
        let (ty, kube_version) = match package {
            Package::Common => {
                (&CAPABILITIES, Record::new(heap, &KUBE_VERSION, &[full, normalized, major, minor].map(Value::str)))
            }
            Package::Chartutil => (
                &CHARTUTIL_CAPABILITIES,
                Record::new(heap, &CHARTUTIL_KUBE_VERSION, &[full, major, minor].map(Value::str)),
            ),
        };
        let fields = [
            Value::Record(kube_version),
            List::from_fn(heap, ListType::VersionSet(package), versions.len(), |at| Value::str(versions[at])).into(),
            Value::Record(self.build_info(heap)),
        ];
        Value::Record(Record::new(heap, ty, &fields).with_pointer(true))
    }

    /// The commit and the state of the tree are empty, as in a Helm that is built from its Go module.
    fn build_info(&self, heap: &'a Heap) -> Record<'a> {
        let Dialect { version, go_version, kube_minor_version, names_kube_client, .. } = *self.dialect;
        let (version, client) = (format!("v{version}"), format!("v1.{kube_minor_version}"));
        let values = [heap.str(&version), "", "", go_version, heap.str(&client)].map(Value::str);
        Record::new(heap, if names_kube_client { &BUILD_INFO } else { &BUILD_INFO_WITHOUT_CLIENT }, &values)
    }
}

pub static VERSION_SET_METHODS: &[Function] = &[Function::new("Has", &[Str], has)];

static CAPABILITIES_METHODS: &[Function] = &[Function::new("Copy", &[], |_, args| Ok(args.any(0)))];

static KUBE_VERSION_METHODS: &[Function] = &[
    Function::new("GitVersion", &[], |_, args| args.record(0).field(VERSION)),
    Function::new("String", &[], |_, args| printed_version(args.record(0))),
];

pub fn methods(receiver: Value<'_>) -> &'static [Function] {
    let Value::Record(record) = receiver else { return &[] };
    if (record.is(&KUBE_VERSION) || record.is(&CHARTUTIL_KUBE_VERSION)) && record.has_address() {
        KUBE_VERSION_METHODS
    } else if record.is(&CAPABILITIES) || record.is(&CHARTUTIL_CAPABILITIES) {
        CAPABILITIES_METHODS
    } else {
        &[]
    }
}

fn has<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (versions, wanted) = (args.list(0), args.str(1));
    runtime.heap.spend(versions.len() / 8)?;
    Ok(versions.iter().any(|version| version.as_str() == Some(wanted)).into())
}
