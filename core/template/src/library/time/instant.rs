//! Go's `time.Time`, and its form as a value.

use std::io::Write;

use charthouse_value::{Fault, Field, IntType, Outcome, Record, RecordType, Value, format};

use super::civil::{Civil, MONTHS};
use super::layout;
use super::zone::{self, Location, Reading};
use crate::Runtime;

pub const SECOND: i64 = 1_000_000_000;
/// Go's zero time, the start of the year 1, in seconds since 1970.
pub const ZERO_SECONDS: i64 = -62_135_596_800;
/// The years 1885 to 2157, in which a Go time has room for a monotonic reading.
const MONOTONIC_SECONDS: std::ops::Range<i64> = -2_682_288_000..5_907_646_592;

/// After Go's fields come the offset, the zone's abbreviation, whether it is summer time, and the monotonic reading.
pub static TIME: RecordType = RecordType {
    pointer_name: "*time.Time",
    fields: &[Field::new("wall"), Field::new("ext"), Field::new("loc")],
    display: Some(|record, out| Time::from_record(record).map(|time| time.write(out))),
    display_needs_pointer: false,
    go_syntax: Some(|record, out| Time::from_record(record).map(|time| time.write_go_syntax(out))),
    marshal: Some(|record, out| Time::from_record(record)?.marshal(out)),
};

/// After the name comes the offset of a fixed zone, `true` for the local zone, or `false` for UTC.
pub static LOCATION: RecordType = RecordType {
    pointer_name: "*time.Location",
    fields: &[Field::new("name")],
    display: Some(|record, out| record.field(0).map(|name| out.extend(name.as_str().unwrap_or_default()))),
    display_needs_pointer: true,
    go_syntax: None,
    marshal: None,
};

/// An instant, and the place whose clock shows it.
#[derive(Clone, Copy)]
pub struct Time<'a> {
    /// Since 1970 UTC.
    pub seconds: i64,
    pub nanos: i64,
    pub location: Location<'a>,
    pub reading: Reading<'a>,
    /// The nanoseconds since the process began, which Go keeps in a time that derives from `now`.
    pub monotonic: Option<i64>,
}

impl<'a> Time<'a> {
    pub const ZERO: Self = Self::utc(ZERO_SECONDS, 0);

    pub const fn utc(seconds: i64, nanos: i64) -> Self {
        Self { seconds, nanos, location: Location::Utc, reading: Reading::UTC, monotonic: None }
    }

    /// The present, in UTC.
    pub fn now(runtime: &Runtime<'a>) -> Self {
        Self::from_nanos(runtime.now())
    }

    pub fn from_nanos(nanos: i128) -> Self {
        Self::utc(nanos.div_euclid(SECOND.into()) as i64, nanos.rem_euclid(SECOND.into()) as i64)
    }

    pub fn total_nanos(self) -> i128 {
        i128::from(self.seconds) * i128::from(SECOND) + i128::from(self.nanos)
    }

    /// The same instant in another place.
    pub fn at(self, runtime: &Runtime<'a>, location: Location<'a>) -> Outcome<Self> {
        Ok(Self { location, reading: location.read(runtime, self.seconds)?, monotonic: None, ..self })
    }

    pub fn add(self, runtime: &Runtime<'a>, nanos: i64) -> Outcome<Self> {
        let later = Self::from_nanos(self.total_nanos() + i128::from(nanos)).at(runtime, self.location)?;
        let monotonic = self.monotonic.filter(|_| MONOTONIC_SECONDS.contains(&later.seconds));
        Ok(Self { monotonic: monotonic.and_then(|reading| reading.checked_add(nanos)), ..later })
    }

    /// The nanoseconds since `earlier`, or the nearest number that a duration holds.
    pub fn since(self, earlier: Self) -> i64 {
        (self.total_nanos() - earlier.total_nanos()).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    pub fn civil(self) -> Civil {
        Civil::from_seconds(self.seconds.wrapping_add(self.reading.offset))
    }

    pub fn to_value(self, runtime: &Runtime<'a>) -> Value<'a> {
        let location = match self.location {
            Location::Utc => Value::Nil,
            other => location_to_value(runtime, other),
        };
        let values = [
            Value::Int(self.nanos, IntType::Uint64),
            Value::int64(self.seconds.wrapping_sub(ZERO_SECONDS)),
            location,
            Value::int(self.reading.offset),
            Value::Str(self.reading.abbreviation),
            Value::Bool(self.reading.is_dst),
            self.monotonic.map_or(Value::Nil, Value::int64),
        ];
        Value::Record(Record::new(runtime.heap, &TIME, &values))
    }

    pub fn from_record(record: Record<'a>) -> Outcome<Self> {
        let number = |index| record.field(index).map(|value| if let Value::Int(n, _) = value { Some(n) } else { None });
        Ok(Self {
            nanos: number(0)?.unwrap_or(0),
            seconds: number(1)?.unwrap_or(0).wrapping_add(ZERO_SECONDS),
            location: location_from_value(record.field(2)?)?,
            reading: Reading {
                offset: number(3)?.unwrap_or(0),
                abbreviation: record.field(4)?.as_str().unwrap_or_default(),
                is_dst: record.field(5)?.is_true(),
            },
            monotonic: number(6)?,
        })
    }

    /// Appends what the `String` method returns.
    pub fn write(self, out: &mut Vec<u8>) {
        layout::write(out, b"2006-01-02 15:04:05.999999999 -0700 MST", self);
        if let Some(reading) = self.monotonic {
            let (sign, size) = (if reading < 0 { '-' } else { '+' }, reading.unsigned_abs());
            _ = write!(out, " m={sign}{}.{:09}", size / SECOND as u64, size % SECOND as u64);
        }
    }

    /// Appends what the `GoString` method returns.
    pub fn write_go_syntax(self, out: &mut Vec<u8>) {
        let Civil { year, month, day, hour, minute, second } = self.civil();
        let (month, nanos) = (MONTHS[month as usize - 1], self.nanos);
        _ = write!(out, "time.Date({year}, time.{month}, {day}, {hour}, {minute}, {second}, {nanos}, time.");
        match self.location {
            Location::Utc => out.extend(b"UTC)"),
            Location::Local => out.extend(b"Local)"),
            Location::Fixed { name, .. } => {
                out.extend(b"Location(");
                format::write_quoted(out, name);
                out.extend(b"))");
            }
        }
    }

    /// Appends the time in the form of RFC 3339.
    pub fn marshal(self, out: &mut Vec<u8>) -> Outcome<()> {
        if !(0..=9999).contains(&self.civil().year) {
            return Err(Fault::new("Time.MarshalText: year outside of range [0,9999]"));
        }
        if self.reading.offset.abs() >= 24 * 3600 {
            return Err(Fault::new("Time.MarshalText: timezone hour outside of range [0,23]"));
        }
        layout::write(out, b"2006-01-02T15:04:05.999999999Z07:00", self);
        Ok(())
    }
}

pub fn location_name<'a>(runtime: &Runtime<'a>, location: Location<'a>) -> &'a [u8] {
    match location {
        Location::Local if zone::local(runtime).is_some() => b"Local",
        Location::Local | Location::Utc => b"UTC",
        Location::Fixed { name, .. } => name,
    }
}

pub fn location_to_value<'a>(runtime: &Runtime<'a>, location: Location<'a>) -> Value<'a> {
    let kind = match location {
        Location::Fixed { offset, .. } => Value::int(offset),
        other => Value::Bool(matches!(other, Location::Local)),
    };
    let name = Value::Str(location_name(runtime, location));
    Value::Record(Record::new(runtime.heap, &LOCATION, &[name, kind]).with_pointer(true))
}

pub fn location_from_value(value: Value<'_>) -> Outcome<Location<'_>> {
    let Value::Record(record) = value else { return Ok(Location::Utc) };
    Ok(match record.field(1)? {
        Value::Int(offset, _) => Location::Fixed { name: record.field(0)?.as_str().unwrap_or_default(), offset },
        Value::Bool(true) => Location::Local,
        _ => Location::Utc,
    })
}
