//! Credentials of registries, in Docker's format and from Docker's helper programs.

use std::env;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use charthouse_model::source::Access;
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::{ask_for_credentials, blocking};
use serde_json::json;

use super::docker_config::{DockerConfig, key_of, text_fields};
use crate::folders;
use crate::storage::Settings;
use crate::yaml::malformed;

/// The user under which a helper keeps an identity token.
const TOKEN_USER: &str = "<token>";
/// How a helper says that it knows no such registry. Its protocol has no other way.
const NOT_FOUND: &str = "credentials not found";

#[derive(Clone)]
pub enum Login {
    Password(String, String),
    /// Buys bearer tokens.
    Identity(String),
    Bearer(String),
}

impl Login {
    /// As in Helm, a user without a password is no login.
    pub fn of(access: &Access) -> Option<Self> {
        let given = |field: &Option<String>| field.clone().filter(|text| !text.is_empty());
        match (given(&access.token), given(&access.username), given(&access.password)) {
            (Some(token), ..) => Some(Self::Bearer(token)),
            (_, Some(user), Some(password)) => Some(Self::Password(user, password)),
            (.., token) => token.map(Self::Identity),
        }
    }
}

/// The helper of the system's keychain, if it is installed.
fn system_helper() -> Option<String> {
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
    /// As in Helm, a file that says nothing of credentials leaves them to the system's keychain.
    fn helper(&self, config: &DockerConfig, key: &str) -> Option<String> {
        let named = config.helper(key).map(str::to_owned);
        named.or_else(|| if self.in_memory || config.names_registries() { None } else { system_helper() })
    }

    /// From Helm's file, else from Docker's.
    pub(super) async fn stored_login(&self, host: &str) -> Result<Option<Login>> {
        let docker = (!self.in_memory).then(|| Settings::File(folders::docker_config()));
        for settings in [Some(&*self.settings), docker.as_ref()].into_iter().flatten() {
            let config = DockerConfig::parse(&settings.read()?, settings.name())?;
            let key = key_of(host);
            let login = match self.helper(&config, key) {
                Some(helper) => self.ask_helper(&helper, key).await?,
                None => config.login(key)?,
            };
            if login.is_some() {
                return Ok(login);
            }
        }
        Ok(None)
    }

    /// Stores a login, or with none forgets it.
    pub(super) async fn store_login(&self, host: &str, login: Option<Login>) -> Result<()> {
        let settings = &*self.settings;
        let key = key_of(host).to_owned();
        let config = DockerConfig::parse(&settings.read()?, settings.name())?;
        let helper = self.helper(&config, &key);
        if let Some(helper) = &helper {
            let (user, secret) = match &login {
                None => return self.run_helper(helper, "erase", &key).await.map(drop),
                Some(Login::Password(user, password)) => (user.as_str(), password),
                Some(Login::Identity(token) | Login::Bearer(token)) => (TOKEN_USER, token),
            };
            let input = json!({"ServerURL": key, "Username": user, "Secret": secret});
            self.run_helper(helper, "store", &input.to_string()).await?;
            if config.helper(&key).is_some() {
                return Ok(());
            }
        }
        let settings = self.settings.clone();
        blocking(move || {
            settings.edit(|bytes| Ok(DockerConfig::parse(bytes, settings.name())?.edited(&key, helper, login).into()))
        })
        .await
    }

    async fn ask_helper(&self, helper: &str, key: &str) -> Result<Option<Login>> {
        let Some(output) = self.run_helper(helper, "get", key).await? else { return Ok(None) };
        let answer = serde_json::from_slice(&output)
            .map_err(|_| malformed(&format!("the answer of docker-credential-{helper}"), "it is not JSON"))?;
        let mut fields = text_fields(&answer);
        Ok(fields.remove("secret").map(|secret| match fields.remove("username").unwrap_or_default() {
            user if user == TOKEN_USER => Login::Identity(secret),
            user => Login::Password(user, secret),
        }))
    }

    /// None if the helper knows no such registry.
    async fn run_helper(&self, helper: &str, action: &str, input: &str) -> Result<Option<Vec<u8>>> {
        let program = format!("docker-credential-{helper}");
        let failed = |why: String| Error::new(ErrorCode::Forbidden, format!("`{program} {action}` failed: {why}"));
        let mut command = charthouse_os::command(&program);
        let output =
            ask_for_credentials(command.arg(action).stdin(Stdio::piped()), input.as_bytes(), self.helper_timeout);
        let output = output.await.map_err(|error| failed(error.to_string()))?;
        if output.status.success() {
            return Ok(Some(output.stdout));
        }
        let said = String::from_utf8_lossy(&output.stdout);
        if said.contains(NOT_FOUND) {
            return Ok(None);
        }
        // A line of JSON may hold the secret.
        let reason = said.lines().find(|line| !line.trim().is_empty() && !line.contains(['{', '"']));
        Err(failed(reason.map_or_else(|| output.status.to_string(), str::to_owned)))
    }
}
