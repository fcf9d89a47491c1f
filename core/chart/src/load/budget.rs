use charthouse_model::{Error, ErrorCode, Limits, Result, abridged};
use charthouse_value::Fault;

/// What an entry costs beyond its content, so that a flood of empty files ends too. A tar header is this size.
const ENTRY_SIZE: u64 = 512;

/// As on Linux. Every document repeats the path of its file.
const LONGEST_PATH: usize = 4096;

/// What is left of the size that a chart may have, subcharts included.
pub struct SizeBudget {
    limits: Limits,
    left: u64,
}

impl SizeBudget {
    /// The whole allowance.
    pub fn new(limits: Limits) -> Self {
        Self { limits, left: limits.chart_size }
    }

    /// Counts a file or folder, unless it is too large by itself or with those before.
    pub fn admit(&mut self, path: &str, size: u64) -> Result<()> {
        if path.len() > LONGEST_PATH {
            let message = format!("the path that starts with {:?} is longer than {LONGEST_PATH} bytes", abridged(path));
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        if size > self.limits.file_size {
            return Err(
                Fault::limit(&format!("the file {path:?} is too large"), "fileSize", self.limits.file_size).into()
            );
        }
        self.left = self.left.checked_sub(size.max(ENTRY_SIZE)).ok_or_else(|| self.exceeded())?;
        Ok(())
    }

    /// The most that an archive within the budget can inflate to, with its headers and padding.
    pub(super) fn longest_tar(&self) -> usize {
        usize::try_from(self.left.saturating_add(self.left / 2).saturating_add(64 << 10)).unwrap_or(usize::MAX)
    }

    pub(super) fn exceeded(&self) -> Fault {
        Fault::limit("the chart is too large once unpacked", "chartSize", self.limits.chart_size)
    }
}
