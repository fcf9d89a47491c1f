//! Docker's `config.json`, which is also the format of Helm's file of logins.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use charthouse_model::{Result, without_byte_order_mark};
use serde_json::{Value as Json, json};

use super::credentials::Login;
use crate::yaml::malformed;

pub struct DockerConfig {
    name: String,
    content: Json,
}

/// What Docker files a registry's credentials under.
pub fn key_of(host: &str) -> &str {
    match host {
        "docker.io" | "index.docker.io" | "registry-1.docker.io" => "https://index.docker.io/v1/",
        host => host,
    }
}

/// Old versions of Docker wrote URLs as keys.
pub fn host_of(key: &str) -> &str {
    key.split_once("://").map_or(key, |(_, rest)| rest).split('/').next().unwrap_or_default()
}

/// The fields of an object that hold text, by their names in lower case: Go matches those in any case.
pub fn text_fields(object: &Json) -> BTreeMap<String, String> {
    let fields = object.as_object().into_iter().flatten();
    let texts = fields.filter_map(|(name, value)| Some((name.to_lowercase(), value.as_str()?.to_owned())));
    texts.filter(|(_, text)| !text.is_empty()).collect()
}

impl DockerConfig {
    /// As in Go, only the first JSON value counts.
    pub fn parse(bytes: &[u8], name: String) -> Result<Self> {
        let bytes = without_byte_order_mark(bytes);
        let first = serde_json::Deserializer::from_slice(bytes).into_iter().next();
        let content: Json = first.transpose().map_err(|error| malformed(&name, error))?.unwrap_or_default();
        let is_map = |value: &Json| value.is_object() || value.is_null();
        if !is_map(&content) || !is_map(&content["auths"]) {
            return Err(malformed(&name, "it is not a map with a map of auths"));
        }
        Ok(Self { name, content })
    }

    pub fn login(&self, key: &str) -> Result<Option<Login>> {
        let Some(auths) = self.content["auths"].as_object() else { return Ok(None) };
        let by_host = || auths.iter().find(|(other, _)| host_of(other) == host_of(key)).map(|(_, entry)| entry);
        let Some(mut fields) = auths.get(key).or_else(by_host).map(text_fields) else { return Ok(None) };
        let mut take = |name: &str| fields.remove(name);
        if let Some(login) = take("registrytoken").map(Login::Bearer).or(take("identitytoken").map(Login::Identity)) {
            return Ok(Some(login));
        }
        let Some(encoded) = take("auth") else {
            return Ok(take("username").map(|user| Login::Password(user, take("password").unwrap_or_default())));
        };
        // The `base64` command breaks its lines.
        let pair = STANDARD.decode(encoded.replace(['\r', '\n'], "")).ok();
        let pair = pair.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
        let damaged = || malformed(&self.name, format!("the auth of {key} is not USER:PASSWORD in base64"));
        Ok(Some(match pair.split_once(':').ok_or_else(damaged)? {
            ("", token) => Login::Identity(token.to_owned()),
            (user, password) => Login::Password(user.to_owned(), password.to_owned()),
        }))
    }

    /// The helper that the file names for a registry.
    pub fn helper(&self, key: &str) -> Option<&str> {
        let helpers = &self.content["credHelpers"];
        let names = [&helpers[key], &helpers[host_of(key)], &self.content["credsStore"]];
        names.into_iter().filter_map(Json::as_str).find(|name| !name.is_empty())
    }

    pub fn names_registries(&self) -> bool {
        ["auths", "credHelpers"].iter().any(|key| self.content[key].as_object().is_some_and(|map| !map.is_empty()))
    }

    /// The text of the file, with the login of a registry replaced: by `login`, or by the helper that keeps it.
    pub fn edited(self, key: &str, helper: Option<String>, login: Option<Login>) -> String {
        let mut content = self.content;
        let mut auths = content["auths"].as_object().cloned().unwrap_or_default();
        auths.retain(|other, _| host_of(other) != host_of(key));
        match helper {
            Some(helper) => content["credsStore"] = helper.into(),
            None => auths.extend(login.map(|login| (key.to_owned(), entry_of(login)))),
        }
        content["auths"] = auths.into();
        format!("{content:#}\n")
    }
}

fn entry_of(login: Login) -> Json {
    match login {
        Login::Password(user, password) => json!({"auth": STANDARD.encode(format!("{user}:{password}"))}),
        Login::Identity(token) => json!({"identitytoken": token}),
        Login::Bearer(token) => json!({"registrytoken": token}),
    }
}
