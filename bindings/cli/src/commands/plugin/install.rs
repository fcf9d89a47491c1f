//! `charthouse plugin install`.

use std::path::{Path, PathBuf};
use std::{fs, io, process};

use charthouse::source::PullRequest;
use charthouse::{Limits, Result};
use charthouse_source::plugins::{is_archive, unpack};
use clap::{ArgMatches, Command};

use super::git;
use crate::files::failure;
use crate::flags::{Flags, access, global, operand, option, switch, usage};
use crate::output::lines::{say, say_signer};
use crate::plugin::installed::{MANIFEST, Plugin, Plugins};
use crate::session::source::SourceSession;

pub fn command() -> Command {
    let install = Command::new("install").about("Install a plugin").alias("add").args([
        operand("source", "SOURCE", "A folder, a .tgz, its URL, an oci:// reference or a Git repository"),
        option("version", "RANGE", "Of a Git repository or a registry: a tag, or a range of versions"),
        switch("verify", "Fail unless a key of the keyring signed the archive [default: true, but for Helm 3]"),
        access::keyring_flag(),
    ]);
    install.args(access::flags())
}

pub fn install(arguments: &ArgMatches, plugins: &Plugins) -> Result<()> {
    let source = arguments.given("source").unwrap_or_default();
    let verifies = arguments.value("verify").unwrap_or(global::dialect(arguments).has_typed_plugins);
    let plugin = if Path::new(&source).is_dir() {
        say("Installing plugin from local directory (development mode)")?;
        link(plugins, Path::new(&source))?
    } else {
        // helmfile knows these words.
        if verifies && !is_archive(&source) {
            return Err(usage("plugin source does not support verification. Use --verify=false to skip verification"));
        }
        say(if verifies {
            "Verifying plugin signature..."
        } else {
            "WARNING: Skipping plugin signature verification"
        })?;
        let draft = Draft::new(plugins.home()?)?;
        if is_archive(&source) {
            from_archive(arguments, plugins, &source, verifies, &draft.content())?
        } else {
            git::clone(&source, arguments.given("version").as_deref(), &draft.content())?;
            let name = source.trim_end_matches('/').rsplit(['/', ':']).next();
            settle(plugins, &draft.content(), name.filter(|name| !name.is_empty() && !name.starts_with('.')), rename)?
        }
    };
    // A plugin that is not set up would only be in the way of the next try.
    plugin.run_hook("install").inspect_err(|_| drop(plugin.remove_files()))?;
    say(format!("Installed plugin: {}", plugin.manifest.name))
}

fn link(plugins: &Plugins, source: &Path) -> Result<Plugin> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_dir as symlink;

    let source = source.canonicalize().map_err(|error| failure("read", source, &error))?;
    settle(plugins, &source, source.file_name().and_then(|name| name.to_str()), |from, to| symlink(from, to))
}

fn from_archive(
    arguments: &ArgMatches,
    plugins: &Plugins,
    source: &str,
    verifies: bool,
    draft: &Path,
) -> Result<Plugin> {
    let mut request = PullRequest::new(source);
    request.version = arguments.given("version");
    request.verify = verifies;
    request.keyring = access::keyring(arguments);
    request.access = access::read(arguments);
    let session = SourceSession::open(arguments, Limits::default())?;
    let archive = session.run(session.sources.pull_plugin(&request, &session.control))?;
    say_signer("Plugin", &archive)?;
    unpack(&archive.bytes, draft)?;
    let inner = fs::read_dir(draft).into_iter().flatten().flatten().map(|entry| entry.path());
    let root = [draft.to_owned()].into_iter().chain(inner).find(|folder| folder.join(MANIFEST).exists());
    let root = root.ok_or_else(|| usage(format!("{} has no {MANIFEST}", archive.file_name)))?;
    let plugin = settle(plugins, &root, None, rename)?;
    let contents = [Some(&archive.bytes[..]), archive.provenance.as_deref().map(str::as_bytes)];
    for (path, content) in plugin.archive_paths().iter().zip(contents) {
        content.map_or(Ok(()), |content| fs::write(path, content)).map_err(|error| failure("write", path, &error))?;
    }
    Ok(plugin)
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Checks the plugin in `source`, and has `put` it among the others, in a folder of this name or else of its own.
fn settle(
    plugins: &Plugins,
    source: &Path,
    name: Option<&str>,
    put: fn(&Path, &Path) -> io::Result<()>,
) -> Result<Plugin> {
    let new = plugins.load(source.to_owned())?;
    let home = plugins.home()?;
    new.check_is_program()?;
    let folder = home.join(name.unwrap_or(&new.manifest.name));
    // Ansible knows these words.
    if folder.symlink_metadata().is_ok() || plugins.find(|other| other.name == new.manifest.name)?.is_some() {
        return Err(usage(format!("plugin already exists: {}", new.manifest.name)));
    }
    fs::create_dir_all(home).and_then(|()| put(source, &folder)).map_err(|error| failure("write", &folder, &error))?;
    plugins.load(folder)
}

/// A folder among the plugins, in which one is put together too deep to be taken for installed.
struct Draft(PathBuf);

impl Draft {
    fn new(home: &Path) -> Result<Self> {
        let draft = Self(home.join(format!(".draft-{}", process::id())));
        let _ = fs::remove_dir_all(&draft.0);
        fs::create_dir_all(&draft.0).map_err(|error| failure("write", &draft.0, &error)).map(|()| draft)
    }

    fn content(&self) -> PathBuf {
        self.0.join("plugin")
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
