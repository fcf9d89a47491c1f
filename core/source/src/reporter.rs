//! Tells the caller of progress and warnings.

use std::sync::Arc;

use charthouse_model::Diagnostic;
use charthouse_model::release::Event;

pub type Listener = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Reporter(pub Option<Listener>);

impl Reporter {
    pub fn emit(&self, event: &Event) {
        if let Some(listener) = &self.0 {
            listener(event);
        }
    }

    pub fn warn(&self, code: &str, message: String) {
        self.emit(&Event::Warning(Diagnostic::warning(code, message)));
    }
}
