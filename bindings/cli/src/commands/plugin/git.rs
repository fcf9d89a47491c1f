//! Plugins that are Git repositories.

use std::path::Path;
use std::process::Command;

use charthouse::{Error, ErrorCode, Result};
use charthouse_net::redacted;
use charthouse_source::plugins::newest_tag;

use crate::flags::usage;

/// `version` is a branch, a tag, a commit, or a range of the tags that are versions.
pub fn clone(source: &str, version: Option<&str>, folder: &Path) -> Result<()> {
    // Git quotes the URL, which may hold a token.
    run(charthouse_os::command("git").args(["clone", "--quiet", "--recurse-submodules", "--", source]).arg(folder))
        .map_err(|error| {
            let place = redacted(source);
            let why = error.message.replace(source, &redacted(source));
            Error::new(error.code, format!("{place} is no folder or archive here, and cannot be cloned: {why}"))
        })?;
    let Some(version) = version else { return Ok(()) };
    let exists = |name: &str| git(folder, &["rev-parse", "--verify", "--end-of-options", name]).is_ok();
    let reference = if !version.starts_with('-') && (exists(version) || exists(&format!("origin/{version}"))) {
        version.to_owned()
    } else {
        newest_tag(git(folder, &["tag"])?.lines(), version)?
    };
    git(folder, &["checkout", "--quiet", &reference, "--"])?;
    update_submodules(folder)
}

pub fn update(folder: &Path) -> Result<()> {
    if !folder.join(".git").exists() {
        return Err(usage("it did not come from Git: uninstall it, and install the new version"));
    }
    if !git(folder, &["diff", "--name-only", "HEAD"])?.is_empty() {
        return Err(usage("plugin repo was modified"));
    }
    git(folder, &["fetch", "--quiet", "--tags"])?;
    // As in Helm, one that was installed at a tag or a commit stays there.
    if git(folder, &["symbolic-ref", "--quiet", "HEAD"]).is_ok() {
        git(folder, &["merge", "--quiet", "--ff-only"])?;
    }
    update_submodules(folder)
}

fn update_submodules(folder: &Path) -> Result<()> {
    git(folder, &["submodule", "--quiet", "update", "--init", "--recursive"]).map(drop)
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    run(charthouse_os::command("git").current_dir(folder).args(arguments))
}

fn run(command: &mut Command) -> Result<String> {
    // Within a hook of Git's, these name the user's own repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(name);
    }
    let output = command.output().map_err(|error| Error::new(ErrorCode::Io, format!("cannot run git: {error}")))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(Error::new(ErrorCode::Io, String::from_utf8_lossy(&output.stderr).trim())),
    }
}
