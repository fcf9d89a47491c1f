//! Credentials that change: those of an exec plugin or a token file.
//!
//! kube would run a plugin three times for one client, never renew its certificate or a token that the server has
//! refused, and send the line break at the end of a token file.

use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};
use std::time::Duration;

use charthouse_model::Result;
use charthouse_source::run_program;
use http::HeaderValue;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::kubeconfig::invalid;
use super::{items, text};

/// The kubelet rotates a pod's token long before it expires.
const FILE_LIFE: Duration = Duration::from_secs(60);
const EXEC_EXTENSION: &str = "client.authentication.k8s.io/exec";
const CLUSTER_INFO: [&str; 5] =
    ["server", "tls-server-name", "insecure-skip-tls-verify", "certificate-authority-data", "proxy-url"];

pub(super) enum Source {
    TokenFile(String),
    /// The user's `exec`, and what the plugin is told of the cluster.
    Plugin {
        exec: Value,
        cluster: Option<Value>,
    },
}

#[derive(Default)]
pub(super) struct Credentials {
    pub authorization: Option<HeaderValue>,
    /// A certificate and its key, as PEM.
    pub identity: Option<[String; 2]>,
    pub expiry: Option<Timestamp>,
}

impl Source {
    /// Takes the source out of a kubeconfig's user. As in Helm, a plugin does not run if there are other credentials.
    pub fn take_from(user: &mut Value, cluster: &Value) -> Result<Option<Self>> {
        let Some(fields) = user.as_object_mut() else { return Ok(None) };
        let (exec, file) = (fields.remove("exec"), fields.remove("tokenFile"));
        if let Some(Value::String(token)) = fields.get_mut("token") {
            *token = token.trim().to_owned();
        } else if let Some(file) = file {
            return Ok(Some(Self::TokenFile(text(&file).to_owned())));
        }
        let others = ["token", "password", "client-certificate", "client-certificate-data"];
        let Some(exec) = exec.filter(|_| !others.iter().any(|&name| fields.contains_key(name))) else {
            return Ok(None);
        };
        if let Some(name) = ["command", "apiVersion"].into_iter().find(|&name| text(&exec[name]).is_empty()) {
            return Err(invalid(format!("the kubeconfig's exec plugin has no {name}")));
        }
        let cluster = (exec["provideClusterInfo"] == true).then(|| {
            let known = CLUSTER_INFO.into_iter().filter(|&name| !cluster[name].is_null());
            let mut info: Map<_, _> = known.map(|name| (name.to_owned(), cluster[name].clone())).collect();
            let extension = items(&cluster["extensions"]).iter().find(|entry| entry["name"] == EXEC_EXTENSION);
            info.extend(extension.map(|entry| ("config".to_owned(), entry["extension"].clone())));
            info.into()
        });
        Ok(Some(Self::Plugin { exec, cluster }))
    }

    /// `patience` limits a plugin that has no terminal, at which a person could be logging in.
    pub async fn fetch(&self, patience: Duration) -> Result<Credentials> {
        match self {
            Self::TokenFile(path) => {
                let unreadable = |error| invalid(format!("cannot read the token file {path}: {error}"));
                let authorization = bearer(&std::fs::read_to_string(path).map_err(unreadable)?)?;
                Ok(Credentials { authorization, identity: None, expiry: Some(Timestamp::now() + FILE_LIFE) })
            }
            Self::Plugin { exec, cluster } => run(exec, cluster.as_ref(), patience).await.map_err(|why| {
                invalid(format!("the kubeconfig's plugin {} failed: {}", text(&exec["command"]), why.trim()))
            }),
        }
    }
}

/// The reason for a failure never quotes the plugin's standard output.
async fn run(exec: &Value, cluster: Option<&Value>, patience: Duration) -> Result<Credentials, String> {
    let is_interactive = exec["interactiveMode"] != "Never" && io::stdin().is_terminal();
    if exec["interactiveMode"] == "Always" && !is_interactive {
        return Err("it needs a terminal".to_owned());
    }
    let mut info = json!({"kind": "ExecCredential", "apiVersion": exec["apiVersion"]});
    info["spec"]["interactive"] = is_interactive.into();
    if let Some(cluster) = cluster {
        info["spec"]["cluster"] = cluster.clone();
    }
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut command = Command::new(text(&exec["command"]));
    command.args(items(&exec["args"]).iter().map(word)).env("KUBERNETES_EXEC_INFO", info.to_string());
    command.envs(items(&exec["env"]).iter().map(|entry| (text(&entry["name"]), word(&entry["value"]))));
    // A plugin may print a link to log in at.
    let is_watched = is_interactive || io::stderr().is_terminal();
    command.stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() }).stdout(Stdio::piped());
    command.stderr(if is_watched { Stdio::inherit() } else { Stdio::piped() });
    let limit = if is_watched { Duration::MAX } else { patience };
    let output = tokio::time::timeout(limit, run_program(&mut command, b"")).await;
    let output = output.map_err(|_| format!("it did not end within {patience:?}"))?;
    let output = output.map_err(|error| format!("{error}\n{}", text(&exec["installHint"])))?;
    if !output.status.success() {
        return Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    let answer =
        crate::manifest::parse("the plugin's output", &output.stdout).unwrap_or_default().pop().unwrap_or_default();
    let status = &answer["status"];
    let identity = ["clientCertificateData", "clientKeyData"].map(|name| text(&status[name]).to_owned());
    let credentials = Credentials {
        authorization: bearer(text(&status["token"])).map_err(|error| error.message)?,
        identity: (!identity.contains(&String::new())).then_some(identity),
        expiry: text(&status["expirationTimestamp"]).parse().ok(),
    };
    match credentials {
        Credentials { authorization: None, identity: None, .. } => {
            Err("it printed no ExecCredential with a token or a certificate".to_owned())
        }
        credentials => Ok(credentials),
    }
}

fn bearer(token: &str) -> Result<Option<HeaderValue>> {
    let mut header = HeaderValue::try_from(format!("Bearer {}", token.trim()))
        .map_err(|_| invalid("the token has characters that a header cannot hold"))?;
    header.set_sensitive(true);
    Ok((!token.trim().is_empty()).then_some(header))
}
