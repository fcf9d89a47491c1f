//! Times in TOML. One without a zone gets a zone named for its kind, at today's local offset.

use charthouse_value::{Outcome, Record, Value};

use super::{Location, TIME, Time, layout, parse};
use crate::Runtime;

const WITH_OFFSET: &str = "2006-01-02T15:04:05.999999999Z07:00";

/// Each layout with the name of its zone, if it has none of its own. The first for a zone is the one written.
const LAYOUTS: [(&str, Option<&str>); 7] = [
    (WITH_OFFSET, None),
    ("2006-01-02T15:04:05.999999999", Some("datetime-local")),
    ("2006-01-02", Some("date-local")),
    ("15:04:05.999999999", Some("time-local")),
    ("2006-01-02T15:04Z07:00", None),
    ("2006-01-02T15:04", Some("datetime-local")),
    ("15:04", Some("time-local")),
];

pub fn read<'a>(runtime: &Runtime<'a>, text: &str) -> Outcome<Option<Value<'a>>> {
    // Go's layouts take an hour of one digit, which TOML does not.
    let clock = text.rsplit('T').next().unwrap_or(text);
    if clock.find(':') == Some(1) {
        return Ok(None);
    }
    for (layout, zone) in LAYOUTS {
        let (layout_end, text_end) = if zone.is_some() { (" Z07:00", " Z") } else { ("", "") };
        let text = runtime.heap.bytes([text, text_end].concat().as_bytes());
        match (parse::parse(runtime, [layout, layout_end].concat().as_bytes(), text), zone) {
            (Ok(time), None) => return Ok(Some(time.to_value(runtime))),
            (Ok(wall), Some(name)) => {
                let offset = Location::Local.read(runtime, Time::now(runtime).seconds)?.offset;
                let location = Location::Fixed { name: name.as_bytes(), offset };
                return Ok(Some(Time::utc(wall.seconds - offset, wall.nanos).at(runtime, location)?.to_value(runtime)));
            }
            (Err(fault), _) if fault.is_limit() => return Err(fault),
            (Err(_), _) => {}
        }
    }
    Ok(None)
}

/// Appends a record if it is a time, and tells whether it was.
pub fn write(record: Record<'_>, out: &mut Vec<u8>) -> Outcome<bool> {
    if !record.is(&TIME) {
        return Ok(false);
    }
    let time = Time::from_record(record)?;
    let is_in = |zone: &str| matches!(time.location, Location::Fixed { name, .. } if name == zone.as_bytes());
    match LAYOUTS.iter().find(|(_, zone)| zone.is_some_and(is_in)) {
        // Helm writes these in UTC, and so moves them by the local offset.
        Some((layout, _)) => layout::write(out, layout.as_bytes(), Time::utc(time.seconds, time.nanos)),
        None => layout::write(out, WITH_OFFSET.as_bytes(), time),
    }
    Ok(true)
}
