//! Tables with `--max-col-width`.

use clap::{Arg, ArgMatches};

use crate::flags::{Flags, number};
use crate::output::format::table;

pub fn width_flag(default: &'static str) -> Arg {
    number("max-col-width", "The widest column of the table, or 0 for any").default_value(default)
}

/// A table whose cells are cut to the width of [`width_flag`].
pub fn narrow_table(arguments: &ArgMatches, header: [&str; 4], rows: impl Iterator<Item = [String; 4]>) -> String {
    let rows = [header.map(str::to_owned)].into_iter().chain(rows);
    table(None, rows.map(|row| row.map(|cell| clipped(arguments, &cell))))
}

fn clipped(arguments: &ArgMatches, cell: &str) -> String {
    match arguments.value::<u32>("max-col-width").map_or(0, |width| width as usize) {
        width if width == 0 || cell.chars().count() <= width => cell.to_owned(),
        width => cell.chars().take(width.saturating_sub(3)).chain("...".chars()).collect(),
    }
}
