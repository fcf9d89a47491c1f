//! The plugins that the user has, and the environment in which they run.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use charthouse::{Error, ErrorCode, Result};
use clap::ArgMatches;

use super::launch::Launch;
use super::manifest::Manifest;
use crate::files::failure;
use crate::flags::{global, usage};
use crate::settings::settings;

pub const MANIFEST: &str = "plugin.yaml";

/// The folders of plugins. Nothing is read until one is asked for.
#[derive(Clone)]
pub struct Plugins {
    folders: Vec<PathBuf>,
    variables: BTreeMap<&'static str, OsString>,
}

pub struct Plugin {
    pub folder: PathBuf,
    pub manifest: Manifest,
    variables: BTreeMap<&'static str, OsString>,
}

impl Plugins {
    pub fn new(arguments: &ArgMatches) -> Self {
        let mut variables: BTreeMap<_, OsString> =
            settings(arguments).into_iter().map(|(name, value)| (name, value.into())).collect();
        // A plugin may change its folder before it calls back, and must then get the same Helm.
        variables.extend(env::current_exe().map(|path| ("HELM_BIN", path.into())));
        let major = global::helm_version(arguments).unwrap_or_default().major();
        variables.insert("CHARTHOUSE_HELM_VERSION", major.to_string().into());
        let folders = env::split_paths(&variables["HELM_PLUGINS"]).filter_map(|path| std::path::absolute(path).ok());
        Self { folders: folders.collect(), variables }
    }

    /// Where a new one goes.
    pub fn home(&self) -> Result<&Path> {
        self.folders.first().map(PathBuf::as_path).ok_or_else(|| usage("HELM_PLUGINS names no folder"))
    }

    /// Those that can be read, and why the others cannot.
    pub fn all(&self) -> (Vec<Plugin>, Vec<Error>) {
        let mut plugins = Vec::new();
        let mut faults = Vec::new();
        for parent in &self.folders {
            let entries = fs::read_dir(parent).into_iter().flatten().flatten();
            let mut folders: Vec<_> =
                entries.map(|entry| entry.path()).filter(|it| it.join(MANIFEST).exists()).collect();
            folders.sort();
            for folder in folders {
                match self.load(folder) {
                    Ok(plugin) => plugins.push(plugin),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        (plugins, faults)
    }

    pub fn find(&self, is_wanted: impl Fn(&Manifest) -> bool) -> Result<Option<Plugin>> {
        let mut found = self.all().0.into_iter().filter(|plugin| is_wanted(&plugin.manifest));
        let Some(first) = found.next() else { return Ok(None) };
        let name = &first.manifest.name;
        match found.find(|other| other.manifest.name == *name && other.folder.parent() == first.folder.parent()) {
            Some(Plugin { folder, .. }) => {
                Err(usage(format!("two plugins claim the name {name:?} at {:?} and {folder:?}", first.folder)))
            }
            None => Ok(Some(first)),
        }
    }

    /// For a message about a plugin that was not found: it may be one of those that cannot be read.
    pub fn faults(&self) -> String {
        self.all().1.iter().map(|fault| format!("; {fault}")).collect()
    }

    pub fn load(&self, folder: PathBuf) -> Result<Plugin> {
        let path = folder.join(MANIFEST);
        let text = fs::read(&path).map_err(|error| failure("read", &path, &error))?;
        let manifest = Manifest::read(&text).map_err(|why| usage(format!("{} is not valid: {why}", path.display())))?;
        let mut variables = self.variables.clone();
        variables.insert("HELM_PLUGIN_NAME", manifest.name.clone().into());
        variables.insert("HELM_PLUGIN_DIR", folder.clone().into());
        Ok(Plugin { folder, manifest, variables })
    }
}

impl Plugin {
    pub fn check_is_program(&self) -> Result<()> {
        let name = &self.manifest.name;
        match self.manifest.is_webassembly {
            true => Err(usage(format!(
                "the plugin {name:?} is WebAssembly, and Charthouse runs only plugins that are programs"
            ))),
            false => Ok(()),
        }
    }

    /// The command of a command, a post-renderer or a hook. A program without a path is looked for on `PATH`.
    pub fn command(&self, launches: &[Launch], expands_arguments: bool) -> Result<Command> {
        self.command_in(Path::new(""), launches, expands_arguments)
    }

    /// As [`Self::command`], with a program that is relative to `base`.
    pub fn command_in(&self, base: &Path, launches: &[Launch], expands_arguments: bool) -> Result<Command> {
        self.check_is_program()?;
        let none = || usage(format!("the plugin {:?} has no command for this platform", self.manifest.name));
        let variable = |name: &str| self.variables.get(name).cloned().or_else(|| env::var_os(name)).unwrap_or_default();
        let (program, arguments) = Launch::choose(launches).ok_or_else(none)?.words(expands_arguments, &variable);
        let mut command = charthouse_os::command(base.join(program));
        command.args(arguments).envs(&self.variables);
        Ok(command)
    }

    pub fn cannot_run(&self, command: &Command, error: &io::Error) -> Error {
        let name = &self.manifest.name;
        let program = command.get_program().display();
        Error::new(ErrorCode::Io, format!("cannot run {program} of the plugin {name:?}: {error}"))
    }

    pub fn run_hook(&self, event: &str) -> Result<()> {
        let Some(launches) = self.manifest.hooks.get(event).filter(|all| Launch::choose(all).is_some()) else {
            return Ok(());
        };
        let mut command = self.command(launches, self.manifest.expands_hook_arguments)?;
        if command.status().map_err(|error| self.cannot_run(&command, &error))?.success() {
            return Ok(());
        }
        Err(Error::new(
            ErrorCode::HookFailed,
            format!("plugin {event} hook for {:?} exited with error", self.manifest.name),
        ))
    }

    /// Of a linked plugin, only the link goes.
    pub fn remove_files(&self) -> Result<()> {
        fs::remove_dir_all(&self.folder).map_err(|error| failure("remove", &self.folder, &error))?;
        self.archive_paths().iter().try_for_each(|path| match fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failure("remove", path, &error)),
            _ => Ok(()),
        })
    }

    /// Where Helm keeps the archive that it came in, and that archive's provenance file.
    pub fn archive_paths(&self) -> [PathBuf; 2] {
        ["", ".prov"].map(|suffix| self.folder.with_file_name(self.manifest.archive_name() + suffix))
    }
}
