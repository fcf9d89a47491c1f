//! Time zones, read from the host when a template first needs them.

use std::cell::{OnceCell, RefCell};

use charthouse_value::Outcome;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rustc_hash::FxHashMap;

use super::civil::{DAY, DAYS_PER_ERA};
use crate::Runtime;

/// Asking the host for a zone reads a file.
const LOAD_STEPS: usize = 5000;
const LOOKUP_STEPS: usize = 10;
/// The start of the year 9000. Later times follow the rules of the same day 400 years before.
const LAST_LOOKUP: i64 = 221_845_392_000;
/// More changes of offset than any zone lists before its yearly rule takes over.
const MOST_TRANSITIONS: usize = 500;

/// The time zones that one render has loaded.
#[derive(Default)]
pub struct Zones {
    local: OnceCell<Option<TimeZone>>,
    named: RefCell<FxHashMap<Vec<u8>, Option<TimeZone>>>,
}

/// The kinds of `*time.Location` that a time can have.
#[derive(Clone, Copy)]
pub enum Location<'a> {
    Utc,
    Local,
    /// The offset is in seconds east of Greenwich; the name may be empty.
    Fixed {
        name: &'a [u8],
        offset: i64,
    },
}

/// What a zone's clocks show at one instant.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub offset: i64,
    pub abbreviation: &'a [u8],
    pub is_dst: bool,
}

impl Reading<'_> {
    pub const UTC: Self = Self { offset: 0, abbreviation: b"UTC", is_dst: false };
}

impl<'a> Location<'a> {
    pub fn read(self, runtime: &Runtime<'a>, seconds: i64) -> Outcome<Reading<'a>> {
        match self {
            Self::Utc => Ok(Reading::UTC),
            Self::Local => read(runtime, local(runtime), seconds),
            Self::Fixed { name, offset } => Ok(Reading { offset, abbreviation: name, is_dst: false }),
        }
    }

    /// The instant at which clocks here show `wall`. Of a skipped or repeated hour, this picks the side that Go does.
    pub fn resolve(self, runtime: &Runtime<'a>, wall: i64) -> Outcome<i64> {
        let guess = wall.wrapping_sub(self.read(runtime, wall)?.offset);
        Ok(wall.wrapping_sub(self.read(runtime, guess)?.offset))
    }
}

pub fn local<'r>(runtime: &'r Runtime<'_>) -> Option<&'r TimeZone> {
    let load = || TimeZone::tzif("Local", &runtime.settings.host.local_time_zone()?).ok();
    runtime.zones.local.get_or_init(load).as_ref()
}

/// Reads the clock of a zone by its name. Helm takes an unknown zone for UTC.
pub fn read_named<'a>(runtime: &Runtime<'a>, name: &[u8], seconds: i64) -> Outcome<Reading<'a>> {
    match name {
        b"Local" => return Location::Local.read(runtime, seconds),
        b"" | b"UTC" | [b'/' | b'\\', ..] => return Ok(Reading::UTC),
        _ if name.len() > 255 || name.windows(2).any(|pair| pair == b"..") => return Ok(Reading::UTC),
        _ => {}
    }
    let mut named = runtime.zones.named.borrow_mut();
    if !named.contains_key(name) {
        runtime.heap.spend(LOAD_STEPS)?;
        let data = str::from_utf8(name).ok().and_then(|name| runtime.settings.host.time_zone(name));
        runtime.heap.account(name.len() + data.as_ref().map_or(0, Vec::len));
        named.insert(name.to_vec(), data.and_then(|data| TimeZone::tzif("named", &data).ok()));
    }
    read(runtime, named[name].as_ref(), seconds)
}

/// The offset that an abbreviation such as `CEST` has, or once had, in the local zone.
pub fn local_offset_of(runtime: &Runtime<'_>, abbreviation: &[u8], wall: i64) -> Outcome<Option<i64>> {
    let Some(zone) = local(runtime) else { return Ok(None) };
    runtime.heap.spend(MOST_TRANSITIONS * 2)?;
    let first = read(runtime, Some(zone), i64::MIN)?;
    let mut offsets = Vec::from_iter((first.abbreviation == abbreviation).then_some(first.offset));
    for transition in zone.following(Timestamp::MIN).take(MOST_TRANSITIONS) {
        let offset = transition.offset().seconds().into();
        if transition.abbreviation().as_bytes() == abbreviation && !offsets.contains(&offset) {
            offsets.push(offset);
        }
    }
    for offset in &offsets {
        let reading = read(runtime, Some(zone), wall - offset)?;
        if reading.abbreviation == abbreviation {
            return Ok(Some(reading.offset));
        }
    }
    Ok(offsets.first().copied())
}

fn read<'a>(runtime: &Runtime<'a>, zone: Option<&TimeZone>, mut seconds: i64) -> Outcome<Reading<'a>> {
    let Some(zone) = zone else { return Ok(Reading::UTC) };
    runtime.heap.spend(LOOKUP_STEPS)?;
    if seconds > LAST_LOOKUP {
        seconds = LAST_LOOKUP + (seconds - LAST_LOOKUP) % (DAYS_PER_ERA * DAY);
    }
    let info = zone.to_offset_info(Timestamp::from_second(seconds).unwrap_or(Timestamp::MIN));
    Ok(Reading {
        offset: info.offset().seconds().into(),
        abbreviation: runtime.heap.bytes(info.abbreviation().as_bytes()),
        is_dst: info.dst().is_dst(),
    })
}
