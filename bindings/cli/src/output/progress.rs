//! An operation's events on standard error: one live line on a terminal, and elsewhere only what must be said.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use charthouse::release::{Action, Change, Event, ObjectRef};
use clap::ArgMatches;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use super::format::word;
use super::lines::{printable, write_line};
use super::report::Reporter;
use crate::flags::{global, requests};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Live,
    Plain,
    Json,
    /// What Helm prints: wrappers take anything else for a sign of trouble.
    Logs,
    Quiet,
}

pub struct Progress {
    style: Style,
    reporter: Reporter,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Why each awaited object is not ready.
    awaited: BTreeMap<ObjectRef, String>,
    /// Made at the first event, so that a command that only reads draws nothing.
    spinner: Option<ProgressBar>,
}

impl Progress {
    pub fn new(arguments: &ArgMatches) -> Self {
        let can_redraw =
            io::stderr().is_terminal() && std::env::var("TERM").map_or(cfg!(windows), |name| name != "dumb");
        let style = match requests::progress(arguments) {
            Some("json") => Style::Json,
            Some("none") => Style::Quiet,
            None | Some("auto") if can_redraw => Style::Live,
            None | Some("auto") if !io::stderr().is_terminal() && !global::is_debugging(arguments) => Style::Logs,
            _ => Style::Plain,
        };
        Self { style, reporter: Reporter::new(arguments), state: Mutex::default() }
    }

    pub fn show(&self, event: &Event) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        match (self.style, event) {
            (Style::Json, _) => write_line(&serde_json::to_string(event).unwrap_or_default()),
            (_, Event::Warning(warning)) => state.above(|| self.reporter.show(std::slice::from_ref(warning))),
            // What is left behind must not scroll away, or go unsaid.
            (_, Event::Change(Change { object, detail: Some(why), .. })) => {
                state.above(|| write_line(&printable(&format!("{object} kept: {why}"))));
            }
            (Style::Plain, _) | (Style::Logs, Event::Log { .. }) => {
                state.describe(event).iter().for_each(|line| write_line(line));
            }
            (Style::Quiet | Style::Logs, _) => {}
            (Style::Live, _) => state.draw(event),
        }
    }

    pub fn clear(&self) {
        if let Some(spinner) = self.state.lock().unwrap_or_else(PoisonError::into_inner).spinner.take() {
            spinner.finish_and_clear();
        }
    }
}

impl State {
    fn describe(&mut self, event: &Event) -> Option<String> {
        let line = match event {
            Event::PhaseEnded { phase, duration } => {
                self.awaited.clear();
                format!("{} took {}", word(phase), seconds(duration))
            }
            Event::Change(change) if change.action == Action::Unchanged => return None,
            Event::Change(change) => format!("{} {}", change.object, word(&change.action)),
            Event::Waiting { object, message } => {
                self.awaited.insert(object.clone(), message.clone());
                format!("waiting for {object}: {message}")
            }
            Event::Ready { object } => self.awaited.remove(object).map(|_| format!("{object} is ready"))?,
            Event::HookStarted { object, event } => format!("{event} hook {object} started"),
            Event::HookEnded { object, event, succeeded, duration } => {
                let end = if *succeeded { "succeeded" } else { "failed" };
                format!("{event} hook {object} {end} after {}", seconds(duration))
            }
            Event::Log { object, container, text } => format!("log of {object}, {container}:\n{}", text.trim_end()),
            Event::Retrying { attempt, message } => format!("try {attempt} failed, trying again: {message}"),
            _ => return None,
        };
        Some(printable(&line))
    }

    /// What is passing goes on the spinner's line; what lasts is printed above it.
    fn draw(&mut self, event: &Event) {
        let line = self.describe(event);
        let spinner = self.spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {prefix} {elapsed} {wide_msg}");
            let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is sound"));
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        match (event, line) {
            (Event::PhaseStarted { phase }, _) => {
                spinner.set_prefix(word(phase));
                spinner.set_message("");
                spinner.reset_elapsed();
            }
            (Event::Waiting { .. } | Event::Ready { .. }, _) => {
                let first = self.awaited.first_key_value();
                let summary = first.map(|(object, why)| format!("{} left; {object}: {why}", self.awaited.len()));
                spinner.set_message(summary.unwrap_or_default().replace(char::is_control, " "));
            }
            (Event::Download { url, received, total }, _) => {
                let whole = total.map(|total| format!(" of {}", HumanBytes(total))).unwrap_or_default();
                spinner.set_message(format!("{}{whole} from {url}", HumanBytes(*received)));
            }
            (Event::Change(_) | Event::HookStarted { .. }, Some(line)) => spinner.set_message(line),
            (_, Some(line)) => spinner.suspend(|| write_line(&line)),
            (_, None) => {}
        }
    }

    fn above(&self, print: impl FnOnce()) {
        match &self.spinner {
            Some(spinner) => spinner.suspend(print),
            None => print(),
        }
    }
}

fn seconds(duration: &Duration) -> String {
    format!("{:.2}s", duration.as_secs_f64())
}
