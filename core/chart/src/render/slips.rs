//! Blames a failed render on the slip in the values without which it would not fail so.

use charthouse_model::{Error, ErrorCode, Related};
use charthouse_template::Untraced;
use charthouse_value::{Dict, Value};

use super::Job;
use crate::values::{Origins, slips};

impl Job<'_> {
    /// It mends the job's values as it goes, so the job must not run again.
    #[cold]
    pub(super) fn blame_slip(&self, error: Error) -> Error {
        if !matches!(error.code, ErrorCode::TemplateExecution | ErrorCode::InvalidManifest | ErrorCode::SchemaViolation)
        {
            return error;
        }
        for mut slip in slips::find(&Origins::new(self.heap, &self.layers, &self.root), &self.root) {
            // An empty map takes all of the defaults.
            slip.path.iter().fold(self.layers.merged, |table, &key| {
                let inner = table.get(key).and_then(Value::as_table).unwrap_or_else(|| Dict::new(self.heap));
                table.insert(self.heap, key, inner.into());
                inner
            });
            match self.try_output(Untraced) {
                Err(other) if other.code == ErrorCode::LimitExceeded => break,
                // A default that was removed on purpose may bring a failure of its own.
                Err(other) if other.message == error.message || slip.is_explicit => continue,
                _ => {}
            }
            if error
                .diagnostics
                .first()
                .is_some_and(|first| (&first.file, first.line) == (&slip.diagnostic.file, slip.diagnostic.line))
            {
                break;
            }
            slip.diagnostic.related.extend(error.diagnostics.into_iter().take(1).filter_map(Related::of));
            let mut blamed = Error::from_diagnostics(error.code, vec![slip.diagnostic]);
            blamed.message = format!("{}: {}", blamed.message, error.message);
            return blamed;
        }
        error
    }
}
