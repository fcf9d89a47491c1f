//! A Service.

use serde::Deserialize;

use crate::json::or_default;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Service {
    pub spec: ServiceSpec,
    pub status: LoadBalancerStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ServiceSpec {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(rename = "clusterIP")]
    pub cluster_ip: String,
    #[serde(rename = "externalIPs")]
    #[serde(deserialize_with = "or_default")]
    pub external_ips: Vec<String>,
    pub ports: Vec<ServicePort>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ServicePort {
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    pub protocol: String,
    pub app_protocol: String,
    #[serde(deserialize_with = "or_default")]
    pub port: u16,
    #[serde(deserialize_with = "or_default")]
    pub node_port: u16,
}

/// The status of a Service or an Ingress.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LoadBalancerStatus {
    load_balancer: LoadBalancer,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LoadBalancer {
    ingress: Vec<LoadBalancerAddress>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LoadBalancerAddress {
    hostname: Option<String>,
    ip: String,
}

impl LoadBalancerStatus {
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.load_balancer.ingress.iter().map(|address| address.hostname.as_deref().unwrap_or(&address.ip))
    }
}

impl Service {
    /// Those of its load balancer, and those that it names itself.
    pub fn outside_addresses(&self) -> impl Iterator<Item = &str> {
        self.status.addresses().chain(self.spec.external_ips.iter().map(String::as_str))
    }
}
