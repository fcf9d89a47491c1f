//! Go's layouts, which show by the example of `Mon Jan 2 15:04:05 MST 2006` how a time is written.

use std::io::Write;

use super::civil::{MONTHS, WEEKDAYS};
use super::instant::Time;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Month,
    Day,
    YearDay,
    Hour,
    Hour12,
    Minute,
    Second,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Padding {
    None,
    Zeros,
    Spaces,
}

/// One element of a layout.
#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    Literal(u8),
    Number(Unit, Padding),
    Year,
    ShortYear,
    MonthName {
        is_short: bool,
    },
    WeekdayName {
        is_short: bool,
    },
    /// The words for before and after noon.
    Meridiem([&'static [u8; 2]; 2]),
    Abbreviation,
    /// `parts` of hours, minutes and seconds. With `allows_z`, UTC is `Z`.
    Offset {
        parts: usize,
        has_colons: bool,
        allows_z: bool,
    },
    Fraction {
        separator: u8,
        digits: usize,
        is_trimmed: bool,
    },
}

/// Takes the first piece off a layout.
pub fn next_piece(layout: &mut &[u8]) -> Option<Piece> {
    let ends_word = |rest: &[u8]| !rest.first().is_some_and(u8::is_ascii_lowercase);
    let (piece, length) = match **layout {
        [] => return None,
        _ if layout.starts_with(b"January") => (Piece::MonthName { is_short: false }, 7),
        _ if layout.starts_with(b"Monday") => (Piece::WeekdayName { is_short: false }, 6),
        [b'J', b'a', b'n', ref rest @ ..] if ends_word(rest) => (Piece::MonthName { is_short: true }, 3),
        [b'M', b'o', b'n', ref rest @ ..] if ends_word(rest) => (Piece::WeekdayName { is_short: true }, 3),
        [b'M', b'S', b'T', ..] => (Piece::Abbreviation, 3),
        [b'P', b'M', ..] => (Piece::Meridiem([b"AM", b"PM"]), 2),
        [b'p', b'm', ..] => (Piece::Meridiem([b"am", b"pm"]), 2),
        [b'2', b'0', b'0', b'6', ..] => (Piece::Year, 4),
        [b'0', b'6', ..] => (Piece::ShortYear, 2),
        [b'1', b'5', ..] => (Piece::Number(Unit::Hour, Padding::Zeros), 2),
        [b'0', b'0', b'2', ..] => (Piece::Number(Unit::YearDay, Padding::Zeros), 3),
        [b'_', b'_', b'2', ..] => (Piece::Number(Unit::YearDay, Padding::Spaces), 3),
        [b'_', b'2', ref rest @ ..] if !rest.starts_with(b"006") => (Piece::Number(Unit::Day, Padding::Spaces), 2),
        [b'0', digit @ b'1'..=b'5', ..] => (Piece::Number(unit_of(digit), Padding::Zeros), 2),
        [digit @ b'1'..=b'5', ..] => (Piece::Number(unit_of(digit), Padding::None), 1),
        [sign @ (b'-' | b'Z'), b'0', b'7', ref rest @ ..] => {
            let forms = [("0000", 3), (":00:00", 3), ("00", 2), (":00", 2)];
            let (form, parts) =
                forms.into_iter().find(|(form, _)| rest.starts_with(form.as_bytes())).unwrap_or(("", 1));
            (Piece::Offset { parts, has_colons: form.starts_with(':'), allows_z: sign == b'Z' }, 3 + form.len())
        }
        [separator @ (b'.' | b','), digit @ (b'0' | b'9'), ref rest @ ..] => {
            let more = rest.iter().take_while(|&&byte| byte == digit).count();
            if rest.get(more).is_some_and(u8::is_ascii_digit) {
                (Piece::Literal(separator), 1)
            } else {
                (Piece::Fraction { separator, digits: (more + 1) & 0xfff, is_trimmed: digit == b'9' }, more + 2)
            }
        }
        [byte, ..] => (Piece::Literal(byte), 1),
    };
    *layout = &layout[length..];
    Some(piece)
}

fn unit_of(digit: u8) -> Unit {
    [Unit::Month, Unit::Day, Unit::Hour12, Unit::Minute, Unit::Second][usize::from(digit - b'1')]
}

/// Appends what `Format` returns, which is at most a few times as long as the layout.
pub fn write(out: &mut Vec<u8>, mut layout: &[u8], time: Time<'_>) {
    let civil = time.civil();
    let name = |name: &'static str, is_short| &name.as_bytes()[..if is_short { 3 } else { name.len() }];
    while let Some(piece) = next_piece(&mut layout) {
        match piece {
            Piece::Literal(byte) => out.push(byte),
            Piece::Number(unit, padding) => {
                let number = match unit {
                    Unit::Month => civil.month,
                    Unit::Day => civil.day,
                    Unit::YearDay => civil.year_day(),
                    Unit::Hour => civil.hour,
                    Unit::Hour12 => (civil.hour + 11) % 12 + 1,
                    Unit::Minute => civil.minute,
                    Unit::Second => civil.second,
                };
                let width = if unit == Unit::YearDay { 3 } else { 2 };
                match padding {
                    Padding::None => write_number(out, number, 0),
                    Padding::Zeros => write_number(out, number, width),
                    Padding::Spaces => _ = write!(out, "{number:width$}"),
                }
            }
            Piece::Year => write_number(out, civil.year, 4),
            Piece::ShortYear => write_number(out, civil.year.abs() % 100, 2),
            Piece::MonthName { is_short } => out.extend(name(MONTHS[civil.month as usize - 1], is_short)),
            Piece::WeekdayName { is_short } => out.extend(name(WEEKDAYS[civil.weekday() as usize], is_short)),
            Piece::Meridiem(words) => out.extend(words[usize::from(civil.hour >= 12)]),
            Piece::Abbreviation if time.reading.abbreviation.is_empty() => {
                write_offset(out, time.reading.offset, 2, false);
            }
            Piece::Abbreviation => out.extend(time.reading.abbreviation),
            Piece::Offset { allows_z: true, .. } if time.reading.offset == 0 => out.push(b'Z'),
            Piece::Offset { parts, has_colons, .. } => write_offset(out, time.reading.offset, parts, has_colons),
            Piece::Fraction { separator, digits, is_trimmed } => {
                let all = format!("{:09}", time.nanos);
                let shown = &all[..digits.min(9)];
                let shown = if is_trimmed { shown.trim_end_matches('0') } else { shown };
                if !is_trimmed || !shown.is_empty() {
                    out.push(separator);
                    out.extend(shown.as_bytes());
                }
            }
        }
    }
}

fn write_offset(out: &mut Vec<u8>, offset: i64, parts: usize, has_colons: bool) {
    // Go takes the sign from the whole minutes.
    let (sign, size) = if offset <= -60 { (b'-', -offset) } else { (b'+', offset) };
    out.push(sign);
    for (index, number) in [size / 3600, size / 60 % 60, size % 60].into_iter().take(parts).enumerate() {
        if has_colons && index > 0 {
            out.push(b':');
        }
        write_number(out, number, 2);
    }
}

fn write_number(out: &mut Vec<u8>, number: i64, digits: usize) {
    _ = write!(out, "{number:0width$}", width = digits + usize::from(number < 0));
}
