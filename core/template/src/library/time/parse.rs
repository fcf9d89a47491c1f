//! Reads a time by a layout, as Go's `time.ParseInLocation` does in the local zone.

use charthouse_value::{Fault, Outcome};

use super::civil::{Civil, MONTHS, WEEKDAYS};
use super::instant::Time;
use super::layout::{Padding, Piece, Unit, next_piece};
use super::zone::{self, Location};
use crate::Runtime;

pub fn parse<'a>(runtime: &Runtime<'a>, whole_layout: &[u8], text: &'a [u8]) -> Outcome<Time<'a>> {
    runtime.heap.spend(whole_layout.len() + text.len() / 4 + 10)?;
    let mut reader = Reader { rest: text, ..Reader::default() };
    let mut layout = whole_layout;
    while let Some(piece) = next_piece(&mut layout) {
        let position = text.len() - reader.rest.len() + 1;
        if reader.read(piece, &mut layout).is_none() {
            return Err(Fault::new(format!("the date does not fit the layout at byte {position}")));
        }
    }
    if !reader.rest.is_empty() {
        return Err(Fault::new("the date has extra text after what the layout describes"));
    }
    let wall = reader.civil().ok_or_else(|| Fault::new("the date names a day that does not exist"))?.to_seconds();
    let (seconds, location) = reader.place(runtime, wall)?;
    Time::utc(seconds, reader.nanos).at(runtime, location)
}

/// The text that is left, and what the text before it said.
#[derive(Default)]
struct Reader<'a> {
    rest: &'a [u8],
    year: i64,
    month: Option<i64>,
    day: Option<i64>,
    year_day: Option<i64>,
    hour: i64,
    minute: i64,
    second: i64,
    nanos: i64,
    is_morning: bool,
    is_afternoon: bool,
    is_utc: bool,
    offset: Option<i64>,
    abbreviation: &'a [u8],
}

impl<'a> Reader<'a> {
    /// `layout` is what follows the piece.
    fn read(&mut self, piece: Piece, layout: &mut &[u8]) -> Option<()> {
        match piece {
            // A run of spaces matches any run of spaces, or the end of the text.
            Piece::Literal(b' ') => {
                (self.rest.is_empty() || self.eat(b" ")).then_some(())?;
                while self.eat(b" ") {}
                while let [b' ', rest @ ..] = layout {
                    *layout = rest;
                }
            }
            Piece::Literal(byte) => self.eat(&[byte]).then_some(())?,
            Piece::Number(unit, padding) => self.read_number(unit, padding, layout)?,
            Piece::Year => self.year = self.digits(4, 4)?,
            Piece::ShortYear => {
                let year = signed(self.rest.split_off(..2)?)?;
                self.year = year + if year >= 69 { 1900 } else { 2000 };
            }
            Piece::MonthName { is_short } => self.month = Some(self.name(&MONTHS, is_short)? + 1),
            Piece::WeekdayName { is_short } => _ = self.name(&WEEKDAYS, is_short)?,
            Piece::Meridiem([morning, _]) if self.eat(morning) => self.is_morning = true,
            Piece::Meridiem([_, afternoon]) => self.is_afternoon = self.eat(afternoon).then_some(true)?,
            Piece::Abbreviation if self.eat(b"UTC") => self.is_utc = true,
            Piece::Abbreviation => self.abbreviation = self.rest.split_off(..abbreviation_length(self.rest)?)?,
            Piece::Offset { allows_z: true, .. } if self.eat(b"Z") => self.is_utc = true,
            Piece::Offset { parts, has_colons, .. } => self.read_offset(parts, has_colons)?,
            Piece::Fraction { is_trimmed: true, .. } => self.read_any_fraction(),
            Piece::Fraction { digits, .. } => self.nanos = fraction(self.rest.split_off(..=digits)?)?,
        }
        Some(())
    }

    fn read_number(&mut self, unit: Unit, padding: Padding, mut layout: &[u8]) -> Option<()> {
        let width = if unit == Unit::YearDay { 3 } else { 2 };
        if padding == Padding::Spaces {
            (1..width).for_each(|_| _ = self.eat(b" "));
        }
        let fewest = if padding == Padding::Zeros && unit != Unit::Hour { width } else { 1 };
        let number = self.digits(fewest, width)?;
        match unit {
            Unit::Month if (1..=12).contains(&number) => self.month = Some(number),
            Unit::Day => self.day = Some(number),
            Unit::YearDay => self.year_day = Some(number),
            Unit::Hour if number < 24 => self.hour = number,
            Unit::Hour12 if number <= 12 => self.hour = number,
            Unit::Minute if number < 60 => self.minute = number,
            Unit::Second if number < 60 => {
                self.second = number;
                // Seconds may have a fraction that the layout does not mention.
                let next = std::iter::from_fn(|| next_piece(&mut layout)).find(|p| !matches!(p, Piece::Literal(_)));
                if !matches!(next, Some(Piece::Fraction { .. })) {
                    self.read_any_fraction();
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn read_any_fraction(&mut self) {
        if let [b'.' | b',', digits @ ..] = self.rest
            && let length @ 1.. = count_digits(digits)
        {
            self.nanos = self.rest.split_off(..=length).and_then(fraction).unwrap_or(0);
        }
    }

    fn read_offset(&mut self, parts: usize, has_colons: bool) -> Option<()> {
        let sign = if self.eat(b"+") { 1 } else { self.eat(b"-").then_some(-1)? };
        let mut size = 0;
        for (index, (most, seconds)) in [(24, 3600), (60, 60), (60, 1)].into_iter().take(parts).enumerate() {
            (!has_colons || index == 0 || self.eat(b":")).then_some(())?;
            size += self.digits(2, 2).filter(|&number| number <= most)? * seconds;
        }
        // Go uses -1 to mean that there is no offset.
        self.offset = Some(sign * size).filter(|&offset| offset != -1);
        Some(())
    }

    fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn digits(&mut self, fewest: usize, most: usize) -> Option<i64> {
        let length = count_digits(&self.rest[..most.min(self.rest.len())]);
        signed(self.rest.split_off(..length).filter(|_| length >= fewest)?)
    }

    fn name(&mut self, names: &[&str], is_short: bool) -> Option<i64> {
        names.iter().zip(0..).find_map(|(name, index)| {
            let name = if is_short { &name[..3] } else { name };
            let (start, rest) = self.rest.split_at_checked(name.len())?;
            start.eq_ignore_ascii_case(name.as_bytes()).then(|| self.rest = rest).map(|()| index)
        })
    }

    fn civil(&self) -> Option<Civil> {
        let hour = match self.hour {
            0..12 if self.is_afternoon => self.hour + 12,
            12 if self.is_morning => 0,
            hour => hour,
        };
        let (month, day) = match self.year_day {
            Some(day) => (1, day),
            None => (self.month.unwrap_or(1), self.day.unwrap_or(1)),
        };
        let named = Civil { year: self.year, month, day, hour, minute: self.minute, second: self.second };
        let real = Civil::from_seconds(named.to_seconds());
        let month = self.month.or(self.year_day.is_none().then_some(1));
        let agrees = month.is_none_or(|month| month == real.month) && self.day.is_none_or(|day| day == real.day);
        (agrees && real.year == self.year).then_some(real)
    }

    /// The instant that a wall clock time stands for, and its zone.
    fn place(&self, runtime: &Runtime<'a>, wall: i64) -> Outcome<(i64, Location<'a>)> {
        let name = self.abbreviation;
        if self.is_utc {
            return Ok((wall, Location::Utc));
        }
        if let Some(offset) = self.offset {
            let local = Location::Local.read(runtime, wall - offset)?;
            let is_local = local.offset == offset && (name.is_empty() || name == local.abbreviation);
            return Ok((wall - offset, if is_local { Location::Local } else { Location::Fixed { name, offset } }));
        }
        if name.is_empty() {
            return Ok((Location::Local.resolve(runtime, wall)?, Location::Local));
        }
        if let Some(offset) = zone::local_offset_of(runtime, name, wall)? {
            return Ok((wall - offset, Location::Local));
        }
        // Go reads the clock of an unknown zone as UTC, even where it then shows it at GMT+3.
        let hours = name.strip_prefix(b"GMT").and_then(signed).unwrap_or(0);
        Ok((wall, Location::Fixed { name, offset: hours * 3600 }))
    }
}

pub fn count_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn signed(text: &[u8]) -> Option<i64> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// The nanoseconds of a separator and its digits.
fn fraction(text: &[u8]) -> Option<i64> {
    let [b'.' | b',', digits @ ..] = text else { return None };
    let digits = &digits[..digits.len().min(9)];
    let number = if matches!(digits, b"" | b"+" | b"-") { 0 } else { signed(digits)? };
    (number >= 0).then(|| number * 10_i64.pow(9 - digits.len() as u32))
}

/// The length of what Go takes for the name of a zone.
fn abbreviation_length(text: &[u8]) -> Option<usize> {
    let hours_length = |text: &[u8]| {
        let [b'+' | b'-', digits @ ..] = text else { return None };
        let length = count_digits(digits);
        (signed(&digits[..length])? <= 23).then_some(length + 1)
    };
    match text {
        [] | [_] | [_, _] => None,
        [b'C', b'h', b'S', b'T', ..] | [b'M', b'e', b'S', b'T', ..] => Some(4),
        [b'G', b'M', b'T', rest @ ..] => Some(3 + hours_length(rest).unwrap_or(0)),
        [b'+' | b'-', ..] => hours_length(text),
        _ => match &text[..text.iter().take(6).take_while(|byte| byte.is_ascii_uppercase()).count()] {
            name @ ([_, _, _] | [_, _, _, b'T'] | [_, _, _, _, b'T'] | b"WITA") => Some(name.len()),
            _ => None,
        },
    }
}
