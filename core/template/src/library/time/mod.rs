//! Dates, times and durations.

mod civil;
mod duration;
mod instant;
mod layout;
mod methods;
mod parse;
pub mod spans;
pub mod toml;
mod zone;

use charthouse_value::{Fault, IntType, Outcome, Value, format};

pub use self::civil::Civil;
use self::instant::SECOND;
pub use self::instant::{TIME, Time};
pub use self::methods::methods;
pub use self::zone::{Location, Zones};
use crate::Runtime;
use crate::function::{Args, Function, Param};

const A_TIME: Param = Param::Record(&TIME);
const HTML_DATE: &[u8] = b"2006-01-02";

pub static FUNCTIONS: &[Function] = &[
    Function::new("ago", &[Param::Any], ago),
    Function::new("date", &[Param::Str, Param::Any], |runtime, args| date(runtime, args.str(0), args.any(1), b"Local")),
    Function::new("dateInZone", &[Param::Str, Param::Any, Param::Str], date_in_zone),
    Function::new("dateModify", &[Param::Str, A_TIME], modify),
    Function::new("date_in_zone", &[Param::Str, Param::Any, Param::Str], date_in_zone),
    Function::new("date_modify", &[Param::Str, A_TIME], modify),
    Function::new("duration", &[Param::Any], duration_of_seconds),
    Function::new("durationRound", &[Param::Any], duration_round),
    Function::new("htmlDate", &[Param::Any], |runtime, args| date(runtime, HTML_DATE, args.any(0), b"Local")),
    Function::new("htmlDateInZone", &[Param::Any, Param::Str], |runtime, args| {
        date(runtime, HTML_DATE, args.any(0), args.str(1))
    }),
    Function::new("mustDateModify", &[Param::Str, A_TIME], must_modify),
    Function::new("mustToDate", &[Param::Str, Param::Str], must_to_date),
    Function::new("must_date_modify", &[Param::Str, A_TIME], must_modify),
    Function::new("now", &[], now),
    Function::new("toDate", &[Param::Str, Param::Str], |runtime, args| {
        or_else(must_to_date(runtime, args), || Time::ZERO.to_value(runtime))
    }),
    Function::new("unixEpoch", &[A_TIME], |runtime, args| {
        Ok(Value::string(runtime.heap, Time::from_record(args.record(0))?.seconds.to_string()))
    }),
];

fn or_else<'a>(result: Outcome<Value<'a>>, fallback: impl FnOnce() -> Value<'a>) -> Outcome<Value<'a>> {
    result.or_else(|fault| if fault.is_limit() { Err(fault) } else { Ok(fallback()) })
}

fn now<'a>(runtime: &Runtime<'a>, _: Args<'_, 'a>) -> Outcome<Value<'a>> {
    // Helm prints the age of its process after the time, as `m=+0.05`. A render's clock stands still.
    Ok(Time { monotonic: Some(1), ..Time::now(runtime).at(runtime, Location::Local)? }.to_value(runtime))
}

/// A time, or seconds since 1970. Helm takes anything else, floats and strings included, for the present.
fn time_or_now<'a>(runtime: &Runtime<'a>, value: Value<'a>) -> Outcome<Time<'a>> {
    match value {
        Value::Record(record) if record.is(&TIME) => Time::from_record(record),
        Value::Int(seconds, IntType::Int | IntType::Int64) => Ok(Time::utc(seconds, 0)),
        _ => Ok(Time::now(runtime)),
    }
}

fn format_time<'a>(runtime: &Runtime<'a>, layout: &[u8], time: Time<'a>) -> Outcome<Value<'a>> {
    runtime.heap.spend(layout.len() * 3)?;
    // A parsed zone name can be of any length, and the layout can repeat it.
    let names = memchr::memmem::find_iter(layout, b"MST").count();
    runtime.heap.check_length(names.saturating_mul(time.reading.abbreviation.len()))?;
    runtime.build_string(|out| {
        layout::write(out, layout, time);
        Ok(())
    })
}

fn date<'a>(runtime: &Runtime<'a>, layout: &[u8], value: Value<'a>, zone: &[u8]) -> Outcome<Value<'a>> {
    let time = time_or_now(runtime, value)?;
    format_time(runtime, layout, Time { reading: zone::read_named(runtime, zone, time.seconds)?, ..time })
}

fn date_in_zone<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    date(runtime, args.str(0), args.any(1), args.str(2))
}

fn modify<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    or_else(must_modify(runtime, args), || args.any(1))
}

fn must_modify<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let change = parse_duration(runtime, args.str(0))?.ok_or_else(|| {
        Fault::new("invalid duration: write numbers with the units h, m, s, ms, us or ns, as in 1h30m")
    })?;
    Ok(Time::from_record(args.record(1))?.add(runtime, change)?.to_value(runtime))
}

fn must_to_date<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Ok(parse::parse(runtime, args.str(0), args.str(1))?.to_value(runtime))
}

fn parse_duration(runtime: &Runtime<'_>, text: &[u8]) -> Outcome<Option<i64>> {
    runtime.heap.spend(text.len())?;
    Ok(duration::parse(text))
}

fn duration_text<'a>(runtime: &Runtime<'a>, nanos: i64) -> Outcome<Value<'a>> {
    runtime.build_string(|out| format::write_value(runtime.heap, out, Value::Int(nanos, IntType::Duration)))
}

fn ago<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    duration_text(runtime, duration::round(Time::now(runtime).since(time_or_now(runtime, args.any(0))?), SECOND))
}

fn duration_of_seconds<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    // Helm reads only strings and int64, so `duration 60` is `0s`.
    let seconds = match args.any(0) {
        Value::Int(seconds, IntType::Int64) => seconds,
        Value::Str(text) => {
            runtime.heap.spend_bytes(text.len())?;
            args.text(0).parse().unwrap_or_else(|error: std::num::ParseIntError| match error.kind() {
                PosOverflow => i64::MAX,
                NegOverflow => i64::MIN,
                _ => 0,
            })
        }
        _ => 0,
    };
    duration_text(runtime, seconds.wrapping_mul(SECOND))
}

fn duration_round<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let nanos = match args.any(0) {
        Value::Str(text) => parse_duration(runtime, text)?.unwrap_or(0),
        Value::Int(nanos, IntType::Int64) => nanos,
        // Helm's clock has always moved on since `now`, which decides whether an hour ago is `1h` or `60m`.
        Value::Record(record) if record.is(&TIME) => {
            Time::now(runtime).since(Time::from_record(record)?).saturating_add(1)
        }
        _ => 0,
    };
    Ok(Value::string(runtime.heap, duration::roughly(nanos)))
}
