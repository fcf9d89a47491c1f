//! Shows errors and warnings on standard error.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use charthouse::{Diagnostic, Error, Excerpt, Severity};
use clap::ArgMatches;

use super::sentences;
use crate::flags::global;

pub struct Reporter {
    color: Option<String>,
}

impl Reporter {
    pub fn new(arguments: &ArgMatches) -> Self {
        Self { color: global::color(arguments) }
    }

    pub fn fail(&self, error: &Error) -> ExitCode {
        self.fail_in("", error)
    }

    /// `context` is what Helm puts before its sentence, such as `UPGRADE FAILED: `.
    pub fn fail_in(&self, context: &str, error: &Error) -> ExitCode {
        if error.diagnostics.is_empty() {
            self.show(&[Diagnostic::error(error.code.as_str(), &error.message)]);
        }
        self.show(&error.diagnostics);
        if let Some(sentence) = sentences::of(error).or_else(|| (!context.is_empty()).then(|| error.message.clone())) {
            let _ =
                writeln!(io::stderr(), "Error: {context}{}", on_one_line(sentence.lines().next().unwrap_or_default()));
        }
        ExitCode::FAILURE
    }

    /// For a failure on a server: Helm's one line, unless the error has a place in a file to show.
    #[cfg(feature = "native")]
    pub fn fail_briefly(&self, context: &str, error: &Error) -> ExitCode {
        // The message of a refusal says all that its diagnostics do.
        if error.diagnostics.iter().any(|diagnostic| diagnostic.object.is_none() && diagnostic.field.is_none()) {
            return self.fail_in(context, error);
        }
        // Scripts match Helm's form, as in `Error: release: not found`.
        let cause = if error.code == charthouse::ErrorCode::Cancelled { "context canceled: " } else { "" };
        super::lines::remark(format!("Error: {context}{cause}{}", error.message));
        ExitCode::FAILURE
    }

    pub fn show(&self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            let text = self.renderer(io::stderr().is_terminal()).render(&groups(diagnostic));
            // There is nowhere left to report that standard error is closed.
            let _ = writeln!(io::stderr(), "{text}");
        }
    }

    /// For a command whose findings are its output.
    pub fn for_stdout(&self, diagnostic: &Diagnostic) -> String {
        self.renderer(io::stdout().is_terminal()).render(&groups(diagnostic))
    }

    fn renderer(&self, is_terminal: bool) -> Renderer {
        let is_colored = is_colored(self.color.as_deref(), is_terminal);
        if is_colored { Renderer::styled() } else { Renderer::plain() }
    }
}

pub fn is_colored(setting: Option<&str>, is_terminal: bool) -> bool {
    // Asking also switches on the escape codes of a console.
    #[cfg(windows)]
    let is_terminal = is_terminal
        && [console::Term::stdout(), console::Term::stderr()]
            .map(|it| it.features().colors_supported())
            .contains(&true);
    match setting {
        Some("always") => true,
        Some("never") => false,
        _ => is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
    }
}

fn groups(diagnostic: &Diagnostic) -> Vec<Group<'_>> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        _ => Level::INFO,
    };
    let title = Group::with_title(level.primary_title(&diagnostic.message).id(&diagnostic.code));
    let file = diagnostic.path.as_deref().or(diagnostic.file.as_deref());
    let main = match (&diagnostic.excerpt, diagnostic.line.zip(diagnostic.column), file) {
        (Some(excerpt), Some((line, column)), _) => title.element(snippet(excerpt, file, line, column)),
        (_, _, Some(file)) => title.element(Origin::path(on_one_line(file))),
        _ => title,
    };
    let calls = diagnostic.stack.iter().map(|frame| {
        Level::NOTE.message(format!(
            "in {:?}, called at {}:{}:{}",
            frame.name,
            on_one_line(frame.path.as_ref().unwrap_or(&frame.file)),
            frame.line,
            frame.column
        ))
    });
    let mut groups = vec![main.elements(calls)];
    for related in &diagnostic.related {
        let snippet = related.excerpt.as_ref().map(|excerpt| {
            snippet(excerpt, related.path.as_deref().or(related.file.as_deref()), related.line, related.column)
        });
        groups.push(Group::with_title(Level::NOTE.primary_title(&related.message)).elements(snippet));
    }
    groups.extend(diagnostic.help.as_ref().map(|help| Group::with_title(Level::HELP.primary_title(help))));
    groups
}

/// A chart chooses its paths, and the renderer cleans only titles and excerpts of control characters.
pub fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}

/// The excerpt, with the word at the place underlined.
fn snippet<'d>(
    excerpt: &Excerpt,
    file: Option<&'d str>,
    line: u32,
    column: u32,
) -> Snippet<'d, annotate_snippets::Annotation<'d>> {
    let index = (line.saturating_sub(excerpt.first_line) as usize).min(excerpt.lines.len().saturating_sub(1));
    let text = excerpt.lines.get(index).map_or("", String::as_str);
    let within = text.char_indices().nth((column as usize).saturating_sub(1)).map_or(text.len(), |(at, _)| at);
    let mut rest = text[within..].chars();
    let word = rest.next().into_iter().chain(rest.take_while(|&c| c.is_alphanumeric() || c == '_'));
    let start = excerpt.lines[..index].iter().map(|line| line.len() + 1).sum::<usize>() + within;
    let span = start..start + word.map(char::len_utf8).sum::<usize>();
    let snippet = Snippet::source(excerpt.lines.join("\n"))
        .line_start(excerpt.first_line as usize)
        .path(file.map(on_one_line))
        .fold(false);
    snippet.annotation(AnnotationKind::Primary.span(span))
}
