//! The proleptic Gregorian calendar. Go's years reach far beyond the 9999 of date libraries.

pub use charthouse_value::format::{MONTHS, WEEKDAYS};

pub const DAY: i64 = 86_400;
/// The calendar repeats, weekdays included, after these 400 years.
pub const DAYS_PER_ERA: i64 = 146_097;
/// Days from 1 March of year 0 to 1970. Years that start in March have their leap day last.
const EPOCH_DAY: i64 = 719_468;

/// What a calendar and a clock on the wall show.
#[derive(Clone, Copy)]
pub struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

impl Civil {
    pub fn from_seconds(seconds: i64) -> Self {
        let (days, clock) = (seconds.div_euclid(DAY) + EPOCH_DAY, seconds.rem_euclid(DAY));
        let (era, day) = (days.div_euclid(DAYS_PER_ERA), days.rem_euclid(DAYS_PER_ERA));
        let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
        let day = day - (365 * year + year / 4 - year / 100);
        let month = (5 * day + 2) / 153;
        Self {
            year: era * 400 + year + i64::from(month >= 10),
            month: (month + 2) % 12 + 1,
            day: day - (153 * month + 2) / 5 + 1,
            hour: clock / 3600,
            minute: clock / 60 % 60,
            second: clock % 60,
        }
    }

    /// A month or day out of range carries over, and the result wraps, as in Go.
    pub fn to_seconds(self) -> i64 {
        let clock = self.hour * 3600 + self.minute * 60 + self.second;
        self.days().wrapping_mul(DAY).wrapping_add(clock)
    }

    fn days(self) -> i64 {
        let months = self.month.wrapping_sub(3);
        let (year, month) = (self.year.wrapping_add(months.div_euclid(12)), months.rem_euclid(12));
        let (era, year) = (year.div_euclid(400), year.rem_euclid(400));
        let within_era = 365 * year + year / 4 - year / 100 + (153 * month + 2) / 5;
        era.wrapping_mul(DAYS_PER_ERA).wrapping_add(within_era - 1 - EPOCH_DAY).wrapping_add(self.day)
    }

    /// Sunday is 0.
    pub fn weekday(self) -> i64 {
        (self.days() + 4).rem_euclid(7)
    }

    /// 1 January is 1.
    pub fn year_day(self) -> i64 {
        self.days() - Self { month: 1, day: 0, ..self }.days()
    }
}
