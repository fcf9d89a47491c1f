//! The Go template language, with the functions of Sprig and Helm.
//!
//! [`compile`] turns a source into instructions once. An [`Engine`] links compiled sources and runs them, on a stack
//! of its own, so that no nesting of templates can overflow the host's.

mod compile;
mod coverage;
mod drawn;
mod engine;
mod function;
#[cfg(feature = "jinja")]
mod jinja;
mod library;
mod parameter;
mod program;
mod runtime;
mod survey;
mod trace;

pub use compile::{SyntaxError, compile};
pub use coverage::{Arm, Counts, Layout};
pub use drawn::{Drawn, Tracker};
pub use engine::{Engine, Failure};
#[cfg(feature = "jinja")]
pub use jinja::Jinja;
pub use library::capabilities::Capabilities;
pub use library::crypto::KeyCache;
pub use library::paths::{clean_path, is_url};
pub use library::regex::Pattern;
pub use program::{Compiled, Place, Trail};
pub use runtime::{Runtime, Settings};
pub use survey::{Chain, Root, Step, Survey, Use, UseKind};
pub use trace::{Call, Entry, Forgiven, Misuse, Passing, Read, Trace, Tracer, Untraced};
