//! Credentials of registries, in Docker's format and from Docker's helper programs.

use std::env;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use charthouse_model::source::Access;
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::{Value as Json, json};

use crate::storage::Settings;
use crate::yaml::{malformed, text};
use crate::{blocking, folders, run_program};

/// The user under which a helper keeps an identity token.
const TOKEN_USER: &str = "<token>";

#[derive(Clone)]
pub enum Login {
    Password(String, String),
    /// Buys bearer tokens.
    Identity(String),
    Bearer(String),
}

impl Login {
    pub fn of(access: &Access) -> Option<Self> {
        match (&access.token, &access.username, &access.password) {
            (Some(token), ..) => Some(Self::Bearer(token.clone())),
            (_, Some(user), password) => Some(Self::Password(user.clone(), password.clone().unwrap_or_default())),
            (_, None, token) => token.clone().map(Self::Identity),
        }
    }
}

/// What Docker files a registry's credentials under.
fn key_of(host: &str) -> &str {
    match host {
        "docker.io" | "index.docker.io" | "registry-1.docker.io" => "https://index.docker.io/v1/",
        host => host,
    }
}

/// Old versions of Docker wrote URLs as keys.
pub fn host_of(key: &str) -> &str {
    key.split_once("://").map_or(key, |(_, rest)| rest).split('/').next().unwrap_or_default()
}

fn parse(bytes: &[u8], settings: &Settings) -> Result<Json> {
    if bytes.trim_ascii().is_empty() {
        return Ok(json!({}));
    }
    let config: Json = serde_json::from_slice(bytes).map_err(|error| malformed(&settings.name(), error))?;
    let is_sound = config.is_object() && matches!(config["auths"], Json::Null | Json::Object(_));
    if is_sound { Ok(config) } else { Err(malformed(&settings.name(), "it is not a map with a map of auths")) }
}

fn stored_login(config: &Json, key: &str, settings: &Settings) -> Result<Option<Login>> {
    let Some(auths) = config["auths"].as_object() else { return Ok(None) };
    let by_host = || auths.iter().find(|(other, _)| host_of(other) == host_of(key)).map(|(_, entry)| entry);
    let Some(entry) = auths.get(key).or_else(by_host) else { return Ok(None) };
    let field = |name: &str| Some(text(&entry[name])).filter(|text| !text.is_empty());
    if let Some(login) = field("registrytoken").map(Login::Bearer).or(field("identitytoken").map(Login::Identity)) {
        return Ok(Some(login));
    }
    let Some(encoded) = field("auth") else {
        return Ok(field("username").map(|user| Login::Password(user, text(&entry["password"]))));
    };
    let pair = STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
    let damaged = || malformed(&settings.name(), format!("the auth of {key} is not USER:PASSWORD in base64"));
    Ok(Some(match pair.split_once(':').ok_or_else(damaged)? {
        ("", token) => Login::Identity(token.to_owned()),
        (user, password) => Login::Password(user.to_owned(), password.to_owned()),
    }))
}

/// The helper that the file names for a registry.
fn named_helper(config: &Json, key: &str) -> Option<String> {
    let names = [&config["credHelpers"][key], &config["credHelpers"][host_of(key)], &config["credsStore"]];
    names.into_iter().map(text).find(|name| !name.is_empty())
}

/// As in Helm, a file that says nothing of credentials leaves them to the system's keychain, if that has a helper.
fn system_helper(config: &Json) -> Option<String> {
    if ["auths", "credHelpers"].iter().any(|key| config[key].as_object().is_some_and(|map| !map.is_empty())) {
        return None;
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let is_installed = |program: String| {
        env::split_paths(&path).any(|folder| folder.join(format!("{program}{}", env::consts::EXE_SUFFIX)).is_file())
    };
    let name = match env::consts::OS {
        "macos" => "osxkeychain",
        "windows" => "wincred",
        _ if is_installed("pass".into()) => "pass",
        _ => "secretservice",
    };
    is_installed(format!("docker-credential-{name}")).then(|| name.to_owned())
}

/// The stored logins of registries.
#[derive(Clone)]
pub struct Logins {
    pub settings: Arc<Settings>,
    /// Whether Docker's file and the system's keychain are out of bounds.
    pub in_memory: bool,
    pub helper_timeout: Duration,
}

impl Logins {
    fn helper(&self, config: &Json, key: &str) -> Option<String> {
        named_helper(config, key).or_else(|| if self.in_memory { None } else { system_helper(config) })
    }

    /// From Helm's file, else from Docker's.
    pub(super) async fn stored_login(&self, host: &str) -> Result<Option<Login>> {
        let docker = (!self.in_memory).then(|| Settings::File(folders::docker_config()));
        for settings in [Some(&*self.settings), docker.as_ref()].into_iter().flatten() {
            let (config, key) = (parse(&settings.read()?, settings)?, key_of(host));
            let login = match self.helper(&config, key) {
                Some(helper) => self.ask_helper(&helper, key).await?,
                None => stored_login(&config, key, settings)?,
            };
            if login.is_some() {
                return Ok(login);
            }
        }
        Ok(None)
    }

    /// Stores a login, or with none forgets it.
    pub(super) async fn store_login(&self, host: &str, login: Option<Login>) -> Result<()> {
        let (settings, key) = (&*self.settings, key_of(host).to_owned());
        let config = parse(&settings.read()?, settings)?;
        let helper = self.helper(&config, &key);
        if let Some(helper) = &helper {
            let (user, secret) = match &login {
                None => return self.run_helper(helper, "erase", &key).await.map(drop),
                Some(Login::Password(user, password)) => (user.as_str(), password),
                Some(Login::Identity(token) | Login::Bearer(token)) => (TOKEN_USER, token),
            };
            let input = json!({"ServerURL": key, "Username": user, "Secret": secret});
            self.run_helper(helper, "store", &input.to_string()).await?;
            if named_helper(&config, &key).is_some() {
                return Ok(());
            }
        }
        let settings = self.settings.clone();
        blocking(move || {
            settings.edit(|bytes| Ok(format!("{:#}\n", edited(parse(bytes, &settings)?, &key, helper, login)).into()))
        })
        .await
    }

    async fn ask_helper(&self, helper: &str, key: &str) -> Result<Option<Login>> {
        let Some(output) = self.run_helper(helper, "get", key).await? else { return Ok(None) };
        let answer: Json = serde_json::from_slice(&output)
            .map_err(|_| malformed(&format!("the answer of docker-credential-{helper}"), "it is not JSON"))?;
        Ok(match (text(&answer["Username"]), text(&answer["Secret"])) {
            (_, secret) if secret.is_empty() => None,
            (user, token) if user == TOKEN_USER => Some(Login::Identity(token)),
            (user, password) => Some(Login::Password(user, password)),
        })
    }

    /// None if the helper knows no such registry.
    async fn run_helper(&self, helper: &str, action: &str, input: &str) -> Result<Option<Vec<u8>>> {
        let program = format!("docker-credential-{helper}");
        let failed = |why: String| Error::new(ErrorCode::Forbidden, format!("`{program} {action}` failed: {why}"));
        let mut command = Command::new(&program);
        command.arg(action).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let run = run_program(&mut command, input.as_bytes());
        let output = tokio::time::timeout(self.helper_timeout, run).await;
        let output = output.map_err(|_| failed("it timed out".into()))?.map_err(|error| failed(error.to_string()))?;
        if output.status.success() {
            return Ok(Some(output.stdout));
        }
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].join(&b'\n')).into_owned();
        if said.contains("credentials not found") {
            return Ok(None);
        }
        // A line of JSON may hold the secret.
        let reason = said.lines().find(|line| !line.trim().is_empty() && !line.contains(['{', '"']));
        Err(failed(reason.map_or_else(|| output.status.to_string(), str::to_owned)))
    }
}

fn edited(mut config: Json, key: &str, helper: Option<String>, login: Option<Login>) -> Json {
    let mut auths = config["auths"].as_object().cloned().unwrap_or_default();
    auths.retain(|other, _| host_of(other) != host_of(key));
    match helper {
        Some(helper) => config["credsStore"] = helper.into(),
        None => auths.extend(login.map(|login| (key.to_owned(), entry_of(login)))),
    }
    config["auths"] = auths.into();
    config
}

fn entry_of(login: Login) -> Json {
    match login {
        Login::Password(user, password) => json!({"auth": STANDARD.encode(format!("{user}:{password}"))}),
        Login::Identity(token) => json!({"identitytoken": token}),
        Login::Bearer(token) => json!({"registrytoken": token}),
    }
}
