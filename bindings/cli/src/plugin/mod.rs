//! The user's Helm plugins.

pub mod installed;
mod launch;
pub mod manifest;
pub mod run;
