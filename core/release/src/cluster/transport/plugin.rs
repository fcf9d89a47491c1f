//! A kubeconfig's `exec`: a program that prints credentials.
//!
//! kube would run it three times for one client, and never renew a certificate that it gives.

use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};
use std::time::Duration;

use charthouse_model::Result;
use charthouse_net::ask_for_credentials;
use kube::config::{Cluster, ExecAuthCluster, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;

use super::kubeconfig_text::invalid;
use crate::documents;
use crate::json::without_nulls;

pub(super) struct Plugin {
    program: String,
    exec: ExecConfig,
}

/// The `status` of an `ExecCredential`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ExecStatus {
    pub token: String,
    client_certificate_data: String,
    client_key_data: String,
    pub expiration_timestamp: String,
}

impl ExecStatus {
    pub fn identity(&self) -> Option<[String; 2]> {
        let identity = [self.client_certificate_data.clone(), self.client_key_data.clone()];
        identity.iter().all(|pem| !pem.is_empty()).then_some(identity)
    }
}

impl Plugin {
    pub fn new(mut exec: ExecConfig, cluster: &Cluster) -> Result<Self> {
        let missing = |field| invalid(format!("the kubeconfig's exec plugin has no {field}"));
        let program = exec.command.clone().ok_or_else(|| missing("command"))?;
        exec.api_version.as_ref().ok_or_else(|| missing("apiVersion"))?;
        if exec.provide_cluster_info {
            exec.cluster = Some(ExecAuthCluster::try_from(cluster).map_err(|error| invalid(error.to_string()))?);
        }
        Ok(Self { program, exec })
    }

    pub async fn run(&self, patience: Duration) -> Result<ExecStatus> {
        let failed = |why: String| invalid(format!("the kubeconfig's plugin {} failed: {}", self.program, why.trim()));
        let output = ask_for_credentials(&mut self.command().map_err(failed)?, b"", patience).await;
        let output = output.map_err(|error| match (error.kind(), &self.exec.install_hint) {
            (io::ErrorKind::NotFound, Some(hint)) => failed(format!("{error}\n{hint}")),
            _ => failed(error.to_string()),
        })?;
        if !output.status.success() {
            return Err(failed(format!("{}; see what it wrote to standard error", output.status)));
        }
        // No message quotes the output, which holds credentials.
        let printed = documents::parse("the plugin's output", &output.stdout).unwrap_or_default().pop();
        let answer = ExecStatus::deserialize(&without_nulls(printed.unwrap_or_default())["status"]).ok();
        let answer = answer.filter(|answer| !answer.token.trim().is_empty() || answer.identity().is_some());
        answer.ok_or_else(|| failed("it printed no ExecCredential with a token or a certificate".into()))
    }

    fn command(&self) -> Result<Command, String> {
        let is_interactive = match (&self.exec.interactive_mode, io::stdin().is_terminal()) {
            (Some(ExecInteractiveMode::Always), false) => return Err("it needs a terminal".to_owned()),
            (Some(ExecInteractiveMode::Never), _) => false,
            (_, has_terminal) => has_terminal,
        };
        let mut info = json!({"kind": "ExecCredential", "apiVersion": self.exec.api_version});
        info["spec"]["interactive"] = is_interactive.into();
        if let Some(cluster) = &self.exec.cluster {
            info["spec"]["cluster"] = json!(cluster);
        }
        let variables = self.exec.env.iter().flatten();
        let mut command = charthouse_os::command(&self.program);
        command.args(self.exec.args.iter().flatten());
        command.envs(
            variables.filter_map(|entry| Some((entry.get("name")?, entry.get("value").map_or("", |value| value)))),
        );
        command.env("KUBERNETES_EXEC_INFO", info.to_string());
        command.stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() });
        Ok(command)
    }
}
