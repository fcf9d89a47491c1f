//! `plugin.yaml`, in Helm 4's format and in the older one.

use std::collections::BTreeMap;

use charthouse_source::plugins::{Text, read_yaml};
use serde::Deserialize;

use super::launch::Launch;

/// What a plugin of either format offers.
#[derive(Default)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    /// `v1` or `legacy`.
    pub api_version: &'static str,
    /// Such as `cli/v1`.
    pub kind: String,
    pub source_url: String,
    pub is_webassembly: bool,
    /// The word that runs it, if it is a command.
    pub command_name: Option<String>,
    pub ignores_arguments: bool,
    /// The program of a command or a post-renderer, for each platform.
    pub program: Vec<Launch>,
    /// By URL scheme.
    pub getters: BTreeMap<String, Vec<Launch>>,
    /// By event: `install`, `update` or `delete`.
    pub hooks: BTreeMap<String, Vec<Launch>>,
    pub expands_hook_arguments: bool,
}

pub const POST_RENDERER: &str = "postrenderer/v1";
const COMMAND: &str = "cli/v1";
const GETTER: &str = "getter/v1";

/// The fields of both formats, any of which may be null.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    api_version: Option<String>,
    name: Text,
    version: Text,

    r#type: Option<String>,
    runtime: Option<String>,
    #[serde(rename = "sourceURL")]
    source_url: Option<String>,
    config: Option<Config>,
    runtime_config: Option<RuntimeConfig>,

    description: Text,
    ignore_flags: Option<bool>,
    command: Option<String>,
    platform_command: Option<Vec<Launch>>,
    hooks: Option<BTreeMap<String, Text>>,
    platform_hooks: Option<BTreeMap<String, Vec<Launch>>>,
    downloaders: Option<Vec<Downloader>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    usage: Option<String>,
    short_help: Option<String>,
    ignore_flags: Option<bool>,
    protocols: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RuntimeConfig {
    platform_command: Option<Vec<Launch>>,
    platform_hooks: Option<BTreeMap<String, Vec<Launch>>>,
    protocol_commands: Option<Vec<ProtocolCommand>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProtocolCommand {
    protocols: Vec<String>,
    platform_command: Vec<Launch>,
}

#[derive(Deserialize)]
struct Downloader {
    protocols: Vec<String>,
    command: String,
}

impl Manifest {
    pub fn read(text: &[u8]) -> Result<Self, String> {
        let mut file: File = read_yaml(text)?;
        let name = file.name.0.clone();
        let version = file.version.0.clone();
        // Both become parts of paths.
        if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter)) {
            return Err(format!("its name {name:?} may have only letters, digits, _ and -"));
        }
        if !version.chars().all(|letter| letter.is_ascii_alphanumeric() || ".+-".contains(letter)) {
            return Err(format!("its version {version:?} is not a semantic version"));
        }
        let named = Self { name, version, ..Self::default() };
        match file.api_version.take().unwrap_or_default().as_str() {
            "" => Ok(named.with_legacy(file)),
            "v1" => named.with_typed(file),
            other => Err(format!("its apiVersion {other:?} is not known")),
        }
    }

    /// As in Helm 3, it may be a command and a getter at once.
    fn with_legacy(mut self, file: File) -> Self {
        let command = file.command.filter(|command| !command.is_empty());
        let platform_command = file.platform_command.unwrap_or_default();
        let hooks = file.hooks.unwrap_or_default();
        self.program =
            if platform_command.is_empty() { command.map(Launch::of).into_iter().collect() } else { platform_command };
        self.hooks = file.platform_hooks.unwrap_or_default();
        self.expands_hook_arguments = !self.hooks.is_empty();
        if self.hooks.is_empty() {
            self.hooks = hooks.into_iter().map(|(event, script)| (event, vec![Launch::of_script(script.0)])).collect();
        }
        for Downloader { protocols, command } in file.downloaders.into_iter().flatten() {
            self.add_getter(protocols, &[Launch::of(command)]);
        }
        self.api_version = "legacy";
        self.kind = if self.getters.is_empty() { COMMAND } else { GETTER }.to_owned();
        self.description = file.description.0;
        self.command_name = Some(self.name.clone());
        self.ignores_arguments = file.ignore_flags.unwrap_or_default();
        self
    }

    fn with_typed(mut self, file: File) -> Result<Self, String> {
        let config = file.config.unwrap_or_default();
        let runtime = file.runtime_config.unwrap_or_default();
        self.is_webassembly = match file.runtime.unwrap_or_default().as_str() {
            "subprocess" => false,
            "extism/v1" => true,
            other => return Err(format!("its runtime {other:?} is not known")),
        };
        self.kind = file.r#type.unwrap_or_default();
        match self.kind.as_str() {
            COMMAND => {
                let first_word = config.usage.as_deref().and_then(|usage| usage.split_whitespace().next());
                self.command_name = Some(first_word.unwrap_or(&self.name).to_owned());
            }
            GETTER => {
                let commands = runtime.protocol_commands.unwrap_or_default();
                for scheme in config.protocols.into_iter().flatten() {
                    let serving = commands.iter().find(|command| command.protocols.contains(&scheme));
                    self.add_getter(vec![scheme], serving.map_or(&[], |command| &command.platform_command));
                }
            }
            POST_RENDERER => {}
            other => return Err(format!("its type {other:?} is not known")),
        }
        self.api_version = "v1";
        self.source_url = file.source_url.unwrap_or_default();
        self.description = config.short_help.unwrap_or_default();
        self.ignores_arguments = config.ignore_flags.unwrap_or_default();
        self.program = runtime.platform_command.unwrap_or_default();
        self.hooks = runtime.platform_hooks.unwrap_or_default();
        Ok(self)
    }

    fn add_getter(&mut self, schemes: Vec<String>, program: &[Launch]) {
        for scheme in schemes {
            self.getters.entry(scheme).or_insert_with(|| program.to_vec());
        }
    }

    /// The name under which Helm keeps the archive that the plugin came in.
    pub fn archive_name(&self) -> String {
        format!("{}-{}.tgz", self.name, self.version)
    }
}
