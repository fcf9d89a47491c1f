//! Prints the releases of a batch in their order, each as soon as those before it are done.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use charthouse::{Diagnostic, Error, Result};

use crate::output::lines::remark;
use crate::output::report::{Reporter, on_one_line};
use crate::output::stdout;

/// All that a release has to say.
pub struct Printout {
    /// For standard output.
    pub text: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
    pub failure: Option<Error>,
}

impl Printout {
    pub fn of_failure(error: Error) -> Self {
        Self { text: Vec::new(), warnings: Vec::new(), failure: Some(error) }
    }
}

pub struct Printer<'r> {
    reporter: &'r Reporter,
    is_json: bool,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    /// By the index of the release, with what messages call that.
    waiting: BTreeMap<usize, (String, Printout)>,
    printed: usize,
    failed: usize,
}

impl<'r> Printer<'r> {
    pub fn new(reporter: &'r Reporter, is_json: bool) -> Self {
        Self { reporter, is_json, queue: Mutex::default() }
    }

    /// The lock is held while printing, so a slow reader holds the renders up instead of filling the memory.
    pub fn add(&self, index: usize, label: String, printout: Printout) -> Result<()> {
        let queue = &mut *self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        queue.waiting.insert(index, (label, printout));
        while let Some((label, printout)) = queue.waiting.remove(&queue.printed) {
            queue.failed += usize::from(printout.failure.is_some());
            self.print(&on_one_line(&label), printout)?;
            queue.printed += 1;
        }
        Ok(())
    }

    fn print(&self, label: &str, Printout { text, mut warnings, failure }: Printout) -> Result<()> {
        warnings.iter_mut().for_each(|warning| warning.message = format!("{label}: {}", warning.message));
        self.reporter.show(&warnings);
        stdout::print(&text)?;
        let Some(mut error) = failure else { return Ok(()) };
        self.reporter.fail_in(&format!("{label}: "), &error);
        error.message = format!("{label}: {}", error.message);
        if self.is_json { stdout::print(&stdout::json_of_failure(&error)?) } else { Ok(()) }
    }

    pub fn finish(self) -> ExitCode {
        let Queue { printed, failed, .. } = self.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        if failed == 0 {
            return ExitCode::SUCCESS;
        }
        remark(format!("Error: {failed} of {printed} releases failed"));
        ExitCode::FAILURE
    }
}
