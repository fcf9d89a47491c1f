//! `semver`, `semverCompare`, and the methods of the version that `semver` returns.

use std::cmp::Ordering;

use charthouse_value::semver::{Constraints, SemverError, Version};
use charthouse_value::{Fault, Field, Heap, IntType, Outcome, Record, RecordType, Value};

use crate::Runtime;
use crate::function::Param::Str;
use crate::function::{Args, Function, Param};

pub static FUNCTIONS: &[Function] = &[
    Function::new("semver", &[Str], |runtime, args| {
        runtime.heap.spend(args.str(0).len())?;
        let version = Version::parse(args.str(0))?;
        Ok(Value::Record(to_record(runtime.heap, &version, args.any(0)).with_pointer(true)))
    }),
    Function::new("semverCompare", &[Str, Str], |runtime, args| {
        let length = args.str(0).len();
        // Looking for ranges takes time in proportion to the square of the length, which is at most 512.
        runtime.heap.spend(length + length.min(512).pow(2) / 16 + args.str(1).len())?;
        Ok(Constraints::parse(args.str(0))?.admits(&Version::parse(args.str(1))?).into())
    }),
];

static VERSION: RecordType = RecordType {
    pointer_name: "*semver.Version",
    fields: &[
        Field::new("major"),
        Field::new("minor"),
        Field::new("patch"),
        Field::new("pre"),
        Field::new("metadata"),
        Field::new("original"),
    ],
    display: Some(write),
    display_needs_pointer: false,
    go_syntax: None,
    marshal: Some(write),
};

const MAJOR: usize = 0;
const MINOR: usize = 1;
const PATCH: usize = 2;
const PRERELEASE: usize = 3;
const METADATA: usize = 4;
const ORIGINAL: usize = 5;

const OTHER: &[Param] = &[Param::Pointer(&VERSION)];

/// How many of [`METHODS`], from the first, only a pointer has.
const POINTER_METHODS: usize = 7;

static METHODS: &[Function] = &[
    Function::new("Original", &[], |_, args| args.record(0).field(ORIGINAL)),
    Function::new("Compare", OTHER, |runtime, args| Ok(Value::int(compare(runtime, args)? as i64))),
    Function::new("LessThan", OTHER, |runtime, args| Ok(compare(runtime, args)?.is_lt().into())),
    Function::new("LessThanEqual", OTHER, |runtime, args| Ok(compare(runtime, args)?.is_le().into())),
    Function::new("GreaterThan", OTHER, |runtime, args| Ok(compare(runtime, args)?.is_gt().into())),
    Function::new("GreaterThanEqual", OTHER, |runtime, args| Ok(compare(runtime, args)?.is_ge().into())),
    Function::new(
        "Equal",
        OTHER,
        |runtime, args| Ok((!args.any(1).is_nil() && compare(runtime, args)?.is_eq()).into()),
    ),
    Function::new("Major", &[], |_, args| args.record(0).field(MAJOR)),
    Function::new("Minor", &[], |_, args| args.record(0).field(MINOR)),
    Function::new("Patch", &[], |_, args| args.record(0).field(PATCH)),
    Function::new("Prerelease", &[], |_, args| args.record(0).field(PRERELEASE)),
    Function::new("Metadata", &[], |_, args| args.record(0).field(METADATA)),
    Function::new("String", &[], |runtime, args| spell(runtime, args, "").map(Value::Str)),
    Function::new("Value", &[], |runtime, args| spell(runtime, args, "").map(Value::Str)),
    Function::new("MarshalText", &[], |runtime, args| spell(runtime, args, "").map(Value::Bytes)),
    Function::new("MarshalJSON", &[], |runtime, args| spell(runtime, args, "\"").map(Value::Bytes)),
    Function::new("IncMajor", &[], |runtime, args| {
        derive(runtime, args, |old| Ok(release(increment(old.major)?, 0, 0)))
    }),
    Function::new("IncMinor", &[], |runtime, args| {
        derive(runtime, args, |old| Ok(release(old.major, increment(old.minor)?, 0)))
    }),
    Function::new("IncPatch", &[], |runtime, args| {
        // The version after a pre-release is its release.
        derive(runtime, args, |old| {
            Ok(release(old.major, old.minor, if old.is_prerelease() { old.patch } else { increment(old.patch)? }))
        })
    }),
    Function::new("SetPrerelease", &[Str], |runtime, args| {
        derive(runtime, args, |old| old.with_prerelease(args.str(1)))
    }),
    Function::new("SetMetadata", &[Str], |runtime, args| derive(runtime, args, |old| old.with_metadata(args.str(1)))),
];

/// The methods of a version; none for any other value.
pub fn methods(receiver: Value<'_>) -> &'static [Function] {
    match receiver {
        Value::Record(record) if record.is(&VERSION) && record.is_pointer() => METHODS,
        Value::Record(record) if record.is(&VERSION) => &METHODS[POINTER_METHODS..],
        _ => &[],
    }
}

fn to_record<'a>(heap: &'a Heap, version: &Version, original: Value<'a>) -> Record<'a> {
    let [major, minor, patch] =
        [version.major, version.minor, version.patch].map(|number| Value::Int(number.cast_signed(), IntType::Uint64));
    let [prerelease, metadata] = [&version.prerelease, &version.metadata].map(|text| Value::string(heap, text));
    Record::new(heap, &VERSION, &[major, minor, patch, prerelease, metadata, original])
}

fn from_record(record: Record<'_>) -> Version {
    let number = |index| if let Ok(Value::Int(number, _)) = record.field(index) { number.cast_unsigned() } else { 0 };
    let text = |index| String::from_utf8_lossy(text_field(record, index)).into_owned();
    Version {
        prerelease: text(PRERELEASE),
        metadata: text(METADATA),
        ..release(number(MAJOR), number(MINOR), number(PATCH))
    }
}

fn text_field<'a>(record: Record<'a>, index: usize) -> &'a [u8] {
    record.field(index).ok().and_then(Value::as_str).unwrap_or_default()
}

/// Reads a version that a method works on, and meters that: `SetPrerelease` can make it any length.
fn read(runtime: &Runtime<'_>, value: Value<'_>) -> Outcome<Version> {
    let Value::Record(record) = value else { return Err(Fault::new("cannot compare a version with nil")) };
    runtime.heap.spend(text_field(record, ORIGINAL).len())?;
    Ok(from_record(record))
}

fn write(record: Record<'_>, out: &mut Vec<u8>) -> Outcome<()> {
    out.extend_from_slice(from_record(record).to_string().as_bytes());
    Ok(())
}

fn spell<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, quote: &str) -> Outcome<&'a [u8]> {
    Ok(runtime.heap.bytes(format!("{quote}{}{quote}", read(runtime, args.any(0))?).as_bytes()))
}

fn compare(runtime: &Runtime<'_>, args: Args<'_, '_>) -> Outcome<Ordering> {
    Ok(read(runtime, args.any(0))?.compare(&read(runtime, args.any(1))?))
}

fn release(major: u64, minor: u64, patch: u64) -> Version {
    Version { major, minor, patch, ..Version::default() }
}

fn increment(number: u64) -> Result<u64, SemverError> {
    number.checked_add(1).ok_or(SemverError("the next version does not fit in 64 bits"))
}

/// A changed copy of the receiver. Helm returns the struct itself, which has no `Original` and cannot be compared.
fn derive<'a>(
    runtime: &Runtime<'a>,
    args: Args<'_, 'a>,
    change: impl FnOnce(Version) -> Result<Version, SemverError>,
) -> Outcome<Value<'a>> {
    let version = change(read(runtime, args.any(0))?)?;
    let prefix = if text_field(args.record(0), ORIGINAL).starts_with(b"v") { "v" } else { "" };
    let original = format!("{prefix}{version}");
    runtime.heap.spend(original.len())?;
    Ok(Value::Record(to_record(runtime.heap, &version, Value::string(runtime.heap, original))))
}
