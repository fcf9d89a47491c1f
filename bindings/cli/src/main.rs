//! The `charthouse` command.

#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

mod commands;
mod evaluate;
mod files;
mod flags;
mod host;
mod load;
mod output;
#[cfg(feature = "native")]
mod plugin;
#[cfg(feature = "native")]
mod post_render;
#[cfg(feature = "native")]
mod session;
#[cfg(feature = "native")]
mod settings;
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
mod start;

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    commands::execute()
}
