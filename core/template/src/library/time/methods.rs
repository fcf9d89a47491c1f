//! The methods of Go's time types that a template can call.

use std::cmp::Ordering;

use charthouse_value::{Fault, IntType, Outcome, Value, format};

use super::duration::{self, HOUR, MINUTE};
use super::instant::{self, LOCATION, SECOND, TIME, Time, ZERO_SECONDS};
use super::zone::Location;
use super::{A_TIME, format_time};
use crate::Runtime;
use crate::function::{Args, Function, Param};

const A_DURATION: Param = Param::Int(IntType::Duration);
const STRING: Function = Function::new("String", &[], |runtime, args| {
    runtime.build_string(|out| format::write_value(runtime.heap, out, args.any(0)))
});

/// The methods of a time, a location, a duration, a month or a weekday; none for any other value.
pub fn methods(receiver: Value<'_>) -> &'static [Function] {
    match receiver {
        Value::Record(record) if record.is(&TIME) => TIME_METHODS,
        Value::Record(record) if record.is(&LOCATION) => &[STRING],
        Value::Int(_, IntType::Duration) => DURATION_METHODS,
        Value::Int(_, IntType::Month | IntType::Weekday) => &[STRING],
        _ => &[],
    }
}

static TIME_METHODS: &[Function] = &[
    Function::new("Add", &[A_DURATION], |runtime, args| Ok(this(args)?.add(runtime, args.int(1))?.to_value(runtime))),
    Function::new("AddDate", &[Param::INT; 3], add_date),
    Function::new("After", &[A_TIME], |_, args| Ok(compare(args)?.is_gt().into())),
    Function::new("Before", &[A_TIME], |_, args| Ok(compare(args)?.is_lt().into())),
    Function::new("Compare", &[A_TIME], |_, args| Ok(Value::int(compare(args)? as i64))),
    Function::new("Day", &[], |_, args| Ok(Value::int(this(args)?.civil().day))),
    Function::new("Equal", &[A_TIME], |_, args| Ok(compare(args)?.is_eq().into())),
    Function::new("Format", &[Param::Str], |runtime, args| format_time(runtime, args.str(1), this(args)?)),
    Function::new("GoString", &[], go_string),
    Function::new("GobEncode", &[], marshal_binary),
    Function::new("Hour", &[], |_, args| Ok(Value::int(this(args)?.civil().hour))),
    Function::new("In", &[Param::Pointer(&LOCATION)], |runtime, args| match args.any(1) {
        Value::Nil => Err(Fault::new("the location is nil")),
        location => move_to(runtime, args, instant::location_from_value(location)?),
    }),
    Function::new("IsDST", &[], |_, args| Ok(this(args)?.reading.is_dst.into())),
    Function::new("IsZero", &[], |_, args| Ok((this(args)?.since(Time::ZERO) == 0).into())),
    Function::new("Local", &[], |runtime, args| move_to(runtime, args, Location::Local)),
    Function::new("Location", &[], |runtime, args| Ok(instant::location_to_value(runtime, this(args)?.location))),
    Function::new("MarshalBinary", &[], marshal_binary),
    Function::new("MarshalJSON", &[], |runtime, args| marshal_text(runtime, args, b"\"")),
    Function::new("MarshalText", &[], |runtime, args| marshal_text(runtime, args, b"")),
    Function::new("Minute", &[], |_, args| Ok(Value::int(this(args)?.civil().minute))),
    Function::new("Month", &[], |_, args| Ok(Value::Int(this(args)?.civil().month, IntType::Month))),
    Function::new("Nanosecond", &[], |_, args| Ok(Value::int(this(args)?.nanos))),
    Function::new("Round", &[A_DURATION], |runtime, args| snap(runtime, args, true)),
    Function::new("Second", &[], |_, args| Ok(Value::int(this(args)?.civil().second))),
    STRING,
    Function::new("Sub", &[A_TIME], |_, args| Ok(span(this(args)?.since(Time::from_record(args.record(1))?)))),
    Function::new("Truncate", &[A_DURATION], |runtime, args| snap(runtime, args, false)),
    Function::new("UTC", &[], |runtime, args| move_to(runtime, args, Location::Utc)),
    Function::new("Unix", &[], |_, args| unix(args, SECOND)),
    Function::new("UnixMicro", &[], |_, args| unix(args, 1000)),
    Function::new("UnixMilli", &[], |_, args| unix(args, 1_000_000)),
    Function::new("UnixNano", &[], |_, args| unix(args, 1)),
    Function::new("Weekday", &[], |_, args| Ok(Value::Int(this(args)?.civil().weekday(), IntType::Weekday))),
    Function::new("Year", &[], |_, args| Ok(Value::int(this(args)?.civil().year))),
    Function::new("YearDay", &[], |_, args| Ok(Value::int(this(args)?.civil().year_day()))),
];

static DURATION_METHODS: &[Function] = &[
    Function::new("Abs", &[], |_, args| Ok(span(args.int(0).saturating_abs()))),
    Function::new("Hours", &[], |_, args| Ok(in_units(args.int(0), HOUR))),
    Function::new("Microseconds", &[], |_, args| Ok(Value::int64(args.int(0) / 1000))),
    Function::new("Milliseconds", &[], |_, args| Ok(Value::int64(args.int(0) / 1_000_000))),
    Function::new("Minutes", &[], |_, args| Ok(in_units(args.int(0), MINUTE))),
    Function::new("Nanoseconds", &[], |_, args| Ok(Value::int64(args.int(0)))),
    Function::new("Round", &[A_DURATION], |_, args| Ok(span(duration::round(args.int(0), args.int(1))))),
    Function::new("Seconds", &[], |_, args| Ok(in_units(args.int(0), SECOND))),
    STRING,
    Function::new("Truncate", &[A_DURATION], |_, args| Ok(span(duration::truncate(args.int(0), args.int(1))))),
];

fn this<'a>(args: Args<'_, 'a>) -> Outcome<Time<'a>> {
    Time::from_record(args.record(0))
}

fn span<'a>(nanos: i64) -> Value<'a> {
    Value::Int(nanos, IntType::Duration)
}

fn in_units<'a>(nanos: i64, unit: i64) -> Value<'a> {
    Value::Float(duration::in_units(nanos, unit))
}

fn compare(args: Args<'_, '_>) -> Outcome<Ordering> {
    Ok(this(args)?.since(Time::from_record(args.record(1))?).cmp(&0))
}

fn unix<'a>(args: Args<'_, 'a>, unit: i64) -> Outcome<Value<'a>> {
    Ok(Value::int64(this(args)?.total_nanos().div_euclid(unit.into()) as i64))
}

fn move_to<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, location: Location<'a>) -> Outcome<Value<'a>> {
    Ok(this(args)?.at(runtime, location)?.to_value(runtime))
}

fn add_date<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let time = this(args)?;
    let mut civil = time.civil();
    civil.year = civil.year.wrapping_add(args.int(1));
    civil.month = civil.month.wrapping_add(args.int(2));
    civil.day = civil.day.wrapping_add(args.int(3));
    let seconds = time.location.resolve(runtime, civil.to_seconds())?;
    Ok(Time::utc(seconds, time.nanos).at(runtime, time.location)?.to_value(runtime))
}

/// Moves to a multiple of a duration since the zero time: the nearest one, or the one before.
fn snap<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, to_nearest: bool) -> Outcome<Value<'a>> {
    let (time, unit) = (Time { monotonic: None, ..this(args)? }, args.int(1).max(1));
    let over = (time.total_nanos() - Time::ZERO.total_nanos()).rem_euclid(unit.into()) as i64;
    let step = if to_nearest && over >= unit - over { unit - over } else { -over };
    Ok(time.add(runtime, step)?.to_value(runtime))
}

fn go_string<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let time = this(args)?;
    runtime.build_string(|out| {
        time.write_go_syntax(out);
        Ok(())
    })
}

fn marshal_text<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, quote: &[u8]) -> Outcome<Value<'a>> {
    let mut out = quote.to_vec();
    this(args)?.marshal(&mut out)?;
    out.extend(quote);
    Ok(Value::Bytes(runtime.heap.bytes(&out)))
}

fn marshal_binary<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let time = this(args)?;
    let (minutes, seconds) = (time.reading.offset / 60, time.reading.offset % 60);
    // An offset of minus one minute stands for UTC.
    if minutes == -1 {
        return Err(Fault::new("the zone's offset has no binary form"));
    }
    let minutes = if matches!(time.location, Location::Utc) { -1 } else { minutes as i16 };
    let mut out = vec![if seconds == 0 { 1 } else { 2 }];
    out.extend(time.seconds.wrapping_sub(ZERO_SECONDS).to_be_bytes());
    out.extend((time.nanos as i32).to_be_bytes());
    out.extend(minutes.to_be_bytes());
    out.extend((seconds != 0).then_some(seconds as u8));
    Ok(Value::Bytes(runtime.heap.bytes(&out)))
}
