//! The schedule of a CronJob.

use super::flaw::Walk;
use crate::lint::kubernetes::Minor;

/// A field of a schedule: what it counts, its first and last number, and the names of its numbers.
type CronField = (&'static str, u32, u32, &'static str);

const FIELDS: [CronField; 5] = [
    ("minute", 0, 59, ""),
    ("hour", 0, 23, ""),
    ("day of the month", 1, 31, ""),
    ("month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    ("day of the week", 0, 6, "sun mon tue wed thu fri sat"),
];
const NAMED: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// The first version that refuses a time zone within the schedule.
const SEPARATE_TIME_ZONE: Minor = 29;

pub fn check(schedule: &str, minor: Minor, walk: &mut Walk<'_>) {
    let parts: Vec<&str> = schedule.split_whitespace().take(FIELDS.len() + 1).collect();
    let predicate = match FIELDS.iter().zip(&parts).find(|(field, part)| !fits(part, field)) {
        _ if schedule.is_empty() || NAMED.contains(&schedule) || schedule.starts_with("@every ") => return,
        _ if schedule.contains("TZ=") && minor < SEPARATE_TIME_ZONE => return,
        _ if schedule.contains("TZ=") => "cannot name a time zone; set `timeZone`".to_owned(),
        _ if parts.len() != FIELDS.len() => {
            "must have five fields, such as `0 3 * * *`, or a name such as @daily".to_owned()
        }
        Some(((name, first, last, _), _)) => {
            format!("has a {name} that is not *, a number or a range from {first} to {last}")
        }
        None => return,
    };
    walk.refuse("invalid_field", &predicate);
}

fn fits(part: &str, &(_, first, last, names): &CronField) -> bool {
    let named = |word: &str| (first..).zip(names.split_whitespace()).find(|(_, name)| name.eq_ignore_ascii_case(word));
    let number =
        |word: &str| word.parse().ok().or_else(|| Some(named(word)?.0)).filter(|it| (first..=last).contains(it));
    part.split(',').filter(|item| !item.is_empty()).all(|item| {
        let (range, step) = item.split_once('/').unwrap_or((item, "1"));
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        let is_range = matches!(low, "*" | "?") || number(low).zip(number(high)).is_some_and(|(low, high)| low <= high);
        is_range && step.parse::<u64>().is_ok_and(|step| step > 0)
    })
}
