//! The addresses at which a release can be reached from outside the cluster.

use charthouse_model::release::{Endpoint, EndpointsRequest, ObjectRef};
use charthouse_model::{ErrorCode, Result};
use serde_json::Value;

use super::{latest, load};
use crate::cluster::{Call, Client, Target};
use crate::json::{items, typed};
use crate::live;
use crate::view::routing::{Gateway, GatewayListener, Ingress, IngressRule, Node, Route, RouteParent};
use crate::view::{KubeObject, Service, ServicePort};

const GATEWAY_API: &str = "gateway.networking.k8s.io";

/// The addresses of the release.
pub async fn endpoints(client: &Client, request: &EndpointsRequest) -> Result<Vec<Endpoint>> {
    let mut targets = load(client, &latest(&request.name, &request.namespace)).await?.1.targets;
    targets.retain(|target| {
        let kind = (target.resource.group(), &*target.id.kind);
        matches!(kind, ("", "Service") | ("networking.k8s.io", "Ingress") | (GATEWAY_API, "HTTPRoute"))
    });
    let live = live::read(client, &targets).await?;
    let has_node_port = live.iter().flatten().any(|object| typed::<Service>(object).spec.kind == "NodePort");
    let node = if has_node_port { node_address(client).await? } else { String::new() };
    let mut found = Vec::new();
    for (target, object) in targets.iter().zip(live) {
        let Some(object) = object else { continue };
        let endpoints = match &*target.id.kind {
            "Service" => of_service(&target.id, &typed(&object), &node),
            "Ingress" => of_ingress(&target.id, &typed(&object)),
            _ => of_route(client, target, &typed(&object)).await?,
        };
        for endpoint in endpoints {
            found.extend((!found.contains(&endpoint)).then_some(endpoint));
        }
    }
    Ok(found)
}

/// What the user may not read counts as absent.
fn if_allowed(outcome: Result<Option<Value>>) -> Result<Value> {
    match outcome {
        Err(error) if error.code == ErrorCode::Forbidden => Ok(Value::Null),
        outcome => outcome.map(Option::unwrap_or_default),
    }
}

/// The address of one ready node, an external one if there is any. Every node serves a node port.
async fn node_address(client: &Client) -> Result<String> {
    let nodes = if_allowed(client.send(&Call::get("/api/v1/nodes").query("limit", "50")).await?.optional_json())?;
    let ready = items(&nodes["items"]).iter().filter(|node| node.condition("Ready", "True").is_some());
    let addresses: Vec<_> = ready.flat_map(|node| typed::<Node>(node).status.addresses).collect();
    let of_type = |kind| addresses.iter().find(|address| address.kind == kind);
    let best = ["ExternalIP", "ExternalDNS", "InternalIP", "Hostname"].into_iter().find_map(of_type);
    Ok(best.map(|best| best.address.clone()).unwrap_or_default())
}

fn of_service(id: &ObjectRef, service: &Service, node: &str) -> Vec<Endpoint> {
    let is_node_port = service.spec.kind == "NodePort";
    let hosts = match &*service.spec.kind {
        "NodePort" => vec![node],
        "LoadBalancer" => or_blank(service.outside_addresses()),
        _ => return Vec::new(),
    };
    let on_port = |host, port: &ServicePort| {
        let mut endpoint = endpoint(id, scheme(port), host, if is_node_port { port.node_port } else { port.port }, "");
        endpoint.protocol.clone_from(&port.protocol);
        endpoint
    };
    hosts.into_iter().flat_map(|host| service.spec.ports.iter().map(move |port| on_port(host, port))).collect()
}

/// Guessed from the port's `appProtocol`, its name, or else its number.
fn scheme(port: &ServicePort) -> Option<&'static str> {
    let named = |text: &str| {
        text.split(['-', '/']).find_map(|word| match word {
            "https" => Some("https"),
            "http" | "http2" | "h2c" | "web" => Some("http"),
            _ => None,
        })
    };
    let numbered = match port.port {
        443 | 8443 => Some("https"),
        80 | 8080 => Some("http"),
        _ => None,
    };
    named(&port.app_protocol).or(named(&port.name)).or(numbered).filter(|_| port.protocol == "TCP")
}

fn of_ingress(id: &ObjectRef, Ingress { spec, status }: &Ingress) -> Vec<Endpoint> {
    let any_host = spec.default_backend.map(|_| IngressRule::default());
    let mut found = Vec::new();
    for rule in spec.rules.iter().chain(&any_host) {
        let is_secure = spec
            .tls
            .iter()
            .any(|tls| tls.hosts.is_empty() || tls.hosts.iter().any(|pattern| covers(pattern, &rule.host)));
        let (scheme, port) = if is_secure { ("https", 443) } else { ("http", 80) };
        let paths = or_blank(rule.http.paths.iter().map(|entry| &*entry.path));
        for host in if rule.host.is_empty() { or_blank(status.addresses()) } else { vec![&*rule.host] } {
            found.extend(paths.iter().map(|path| endpoint(id, Some(scheme), host, port, path)));
        }
    }
    found
}

async fn of_route(client: &Client, target: &Target, route: &Route) -> Result<Vec<Endpoint>> {
    let mut found = Vec::new();
    let gateways = client.discovery().await?.find_successor(&target.id.api_version, "Gateway");
    for parent in &route.spec.parent_refs {
        if parent.kind.as_ref().is_some_and(|kind| kind != "Gateway") {
            continue;
        }
        let mut live = Value::Null;
        if let Some(resource) = &gateways {
            let namespace = parent.namespace.as_ref().unwrap_or(&target.id.namespace);
            live = if_allowed(client.get(&Target::new(resource, namespace, &parent.name)).await)?;
        }
        let gateway = if live.is_null() { assumed_gateway(parent) } else { typed(&live) };
        found.extend(through_gateway(&target.id, route, parent, &gateway));
    }
    Ok(found)
}

/// A Gateway that cannot be read is taken to serve plain HTTP.
fn assumed_gateway(parent: &RouteParent) -> Gateway {
    let mut gateway = Gateway::default();
    gateway.spec.listeners.push(GatewayListener {
        name: parent.section_name.clone().unwrap_or_default(),
        protocol: "HTTP".into(),
        hostname: String::new(),
        port: parent.port.unwrap_or(80),
    });
    gateway
}

fn through_gateway(id: &ObjectRef, route: &Route, parent: &RouteParent, gateway: &Gateway) -> Vec<Endpoint> {
    let matched = route.spec.rules.iter().flat_map(|rule| &rule.matches).map(|entry| &entry.path);
    let paths = or_blank(matched.filter(|path| path.kind != "RegularExpression").map(|path| &*path.value));
    let mut found = Vec::new();
    for listener in &gateway.spec.listeners {
        let is_meant = parent.section_name.as_ref().is_none_or(|name| *name == listener.name)
            && parent.port.is_none_or(|port| port == listener.port);
        let scheme = listener.protocol.to_lowercase();
        if !is_meant || !matches!(&*scheme, "http" | "https") {
            continue;
        }
        let own = &*listener.hostname;
        let narrower = |name| match (own.is_empty() || covers(own, name), covers(name, own)) {
            (true, _) => Some(name),
            (false, is_wider) => is_wider.then_some(own),
        };
        let hosts = match (&route.spec.hostnames[..], own) {
            ([], "") => or_blank(gateway.status.addresses.iter().map(|address| &*address.value)),
            ([], own) => vec![own],
            (names, _) => names.iter().map(String::as_str).filter_map(narrower).collect(),
        };
        for host in hosts {
            found.extend(paths.iter().map(|path| endpoint(id, Some(&scheme), host, listener.port, path)));
        }
    }
    found
}

fn covers(pattern: &str, host: &str) -> bool {
    pattern.strip_prefix('*').map_or(pattern == host, |suffix| host.ends_with(suffix))
}

fn or_blank<'j>(texts: impl Iterator<Item = &'j str>) -> Vec<&'j str> {
    Some(texts.collect::<Vec<_>>()).filter(|texts| !texts.is_empty()).unwrap_or_else(|| vec![""])
}

fn endpoint(id: &ObjectRef, scheme: Option<&str>, host: &str, port: u16, path: &str) -> Endpoint {
    let mut endpoint = Endpoint::default();
    endpoint.object = id.clone();
    endpoint.host = host.into();
    endpoint.port = port;
    endpoint.protocol = "TCP".into();
    endpoint.url = scheme.filter(|_| !host.is_empty() && !host.starts_with('*')).map(|scheme| {
        let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
        let port =
            if matches!((scheme, port), ("http", 80) | ("https", 443)) { String::new() } else { format!(":{port}") };
        format!("{scheme}://{host}{port}{path}")
    });
    endpoint
}
