//! Requests to one registry, and the answers to its challenges.

use std::collections::BTreeMap;

use charthouse_model::source::Access;
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::Url;
use http::{Method, StatusCode, header};
use serde_json::Value as Json;

use super::Registries;
use super::credentials::{Login, Logins};
use crate::http::{Credentials, Http, Request, Response, Secret};
use crate::overlay;
use crate::yaml::{malformed, text};

pub struct Session<'c> {
    http: &'c Http,
    logins: &'c Logins,
    host: String,
    /// Ends in `/v2/`.
    root: Url,
    access: Access,
    /// What a token must allow, such as `repository:team/app:pull`.
    scope: Option<String>,
    secret: Option<Secret>,
    /// Whether the secret is a token that anyone can have.
    is_anonymous: bool,
}

impl<'c> Session<'c> {
    pub fn new(registries: &'c Registries, host: &str, given: &Access, scope: Option<String>) -> Result<Self> {
        let Registries { http, logins, configured, .. } = registries;
        let access = overlay(configured.get(host).cloned().unwrap_or_default(), given);
        let scheme = if access.plain_http { "http" } else { "https" };
        let server = if host == "docker.io" { "registry-1.docker.io" } else { host };
        let root = Url::parse(&format!("{scheme}://{server}/v2/"))?;
        Ok(Self { http, logins, host: host.to_owned(), root, access, scope, secret: None, is_anonymous: false })
    }

    pub fn request(&self, method: Method, path: &str) -> Result<Request> {
        Ok(Request::new(method, self.root.join(path)?))
    }

    pub async fn send(&mut self, mut request: Request) -> Result<Response> {
        let response = self.send_once(&mut request).await?;
        // Only the registry itself may ask for credentials, not a host that it redirects to.
        if response.status != StatusCode::UNAUTHORIZED || !self.root.trusts(&response.url) {
            return Ok(response);
        }
        let login = match Login::of(&self.access) {
            None => self.logins.stored_login(&self.host).await?,
            given => given,
        };
        self.is_anonymous = login.is_none();
        let Some(header) = self.answer(&response, login).await? else { return Ok(response) };
        self.secret = Some(Secret::new(header, &self.root, &self.access));
        self.send_once(&mut request).await
    }

    async fn send_once(&self, request: &mut Request) -> Result<Response> {
        request.secret = self.secret.clone();
        let response = self.http.send(request, &self.access).await?;
        Ok(if self.is_anonymous { Response { credentials: Credentials::None, ..response } } else { response })
    }

    /// The `Authorization` header that a challenge asks for.
    async fn answer(&self, response: &Response, login: Option<Login>) -> Result<Option<String>> {
        let challenges = response.headers.get_all(header::WWW_AUTHENTICATE).iter().flat_map(|value| value.to_str());
        let bearer = challenges.map(challenge).find(|(scheme, _)| scheme == "bearer");
        Ok(match (login, bearer) {
            (Some(Login::Bearer(token)), _) => Some(format!("Bearer {token}")),
            (login, Some((_, parameters))) => Some(format!("Bearer {}", self.token(login, &parameters).await?)),
            (Some(Login::Password(user, password)), None) => Some(basic(&user, &password)),
            _ => None,
        })
    }

    async fn token(&self, login: Option<Login>, parameters: &BTreeMap<String, String>) -> Result<String> {
        let parameter = |name: &str| parameters.get(name).map(String::as_str);
        let realm = Url::parse(parameter("realm").unwrap_or_default())
            .map_err(|error| malformed(&format!("the challenge of {}", self.host), error))?;
        if login.is_some() && self.root.is_secure() && !realm.is_secure() {
            let message = format!("{} wants the credentials sent to {realm}, which has no TLS", self.host);
            return Err(Error::new(ErrorCode::Forbidden, message));
        }
        let mut scopes: Vec<&str> = parameter("scope").unwrap_or_default().split_whitespace().collect();
        scopes.extend(self.scope.as_deref().filter(|own| !scopes.contains(own)));
        let mut fields: Vec<_> = parameter("service").map(|service| ("service", service)).into_iter().collect();
        let request = if let Some(Login::Identity(token)) = &login {
            let scopes = scopes.join(" ");
            let mut form = form_urlencoded::Serializer::new(String::new());
            form.extend_pairs(&fields).extend_pairs([("grant_type", "refresh_token"), ("refresh_token", token)]);
            let form = form.extend_pairs([("client_id", "charthouse"), ("scope", &scopes)]).finish();
            let request = Request { has_secret_body: true, ..Request::new(Method::POST, realm.clone()) };
            request.with_body("application/x-www-form-urlencoded", form.into())
        } else {
            fields.extend(scopes.iter().map(|&scope| ("scope", scope)));
            let mut request = Request::new(Method::GET, realm.with_parameters(&fields));
            if let Some(Login::Password(user, password)) = &login {
                request.secret = Some(Secret::new(basic(user, password), &realm, &self.access));
            }
            request
        };
        let answer: Json =
            serde_json::from_slice(&self.http.download(&request, &self.access).await?).unwrap_or_default();
        let token = [&answer["access_token"], &answer["token"]].into_iter().map(text).find(|token| !token.is_empty());
        token.ok_or_else(|| malformed(&format!("the answer of {realm}"), "it holds no token"))
    }
}

fn basic(user: &str, password: &str) -> String {
    charthouse_net::BasicAuth::new(user, password).header()
}

/// The scheme and the parameters of a `WWW-Authenticate` header, with names in lower case.
pub fn challenge(header: &str) -> (String, BTreeMap<String, String>) {
    let (scheme, mut rest) = header.trim().split_once(' ').unwrap_or((header, ""));
    let mut parameters = BTreeMap::new();
    while let Some((name, after)) = rest.split_once('=') {
        let (value, after) = match after.trim_start().strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => after.split_once(',').unwrap_or((after, "")),
        };
        parameters.entry(name.trim_matches([',', ' ']).to_lowercase()).or_insert_with(|| value.trim().to_owned());
        rest = after;
    }
    (scheme.to_lowercase(), parameters)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_quoted_parameter_may_hold_commas() {
        let (scheme, found) = super::challenge(r#"Bearer Realm="https://h/t?a=b", service=s,scope="r:a:pull,push""#);
        assert_eq!(
            [&scheme, &found["realm"], &found["service"], &found["scope"]],
            ["bearer", "https://h/t?a=b", "s", "r:a:pull,push"]
        );
    }
}
