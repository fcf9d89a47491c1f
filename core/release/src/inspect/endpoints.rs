//! The addresses at which a release can be reached from outside the cluster.

use charthouse_model::release::{Endpoint, EndpointsRequest, ObjectRef};
use charthouse_model::{ErrorCode, Result};
use serde_json::{Value, json};

use super::{latest, load};
use crate::cluster::{Call, Client, Target};
use crate::json::{items, text};
use crate::live;

const GATEWAY_API: &str = "gateway.networking.k8s.io";

/// The addresses of the release.
pub async fn endpoints(client: &Client, request: &EndpointsRequest) -> Result<Vec<Endpoint>> {
    let mut targets = load(client, &latest(&request.name, &request.namespace)).await?.1.targets;
    targets.retain(|target| {
        let kind = (target.resource.group(), &*target.id.kind);
        matches!(kind, ("", "Service") | ("networking.k8s.io", "Ingress") | (GATEWAY_API, "HTTPRoute"))
    });
    let live = live::read(client, &targets).await?;
    let has_node_port = live.iter().flatten().any(|object| object["spec"]["type"] == "NodePort");
    let node = if has_node_port { node_address(client).await? } else { String::new() };
    let mut found = Vec::new();
    for (target, object) in targets.iter().zip(live) {
        let Some(object) = object else { continue };
        let endpoints = match &*target.id.kind {
            "Service" => of_service(&target.id, &object, &node),
            "Ingress" => of_ingress(&target.id, &object),
            _ => of_route(client, target, &object).await?,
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
    let is_ready = |entry: &Value| entry["type"] == "Ready" && entry["status"] == "True";
    let ready = items(&nodes["items"]).iter().filter(|node| items(&node["status"]["conditions"]).iter().any(is_ready));
    let addresses: Vec<&Value> = ready.flat_map(|node| items(&node["status"]["addresses"])).collect();
    let of_type = |kind| addresses.iter().find(|address| address["type"] == kind);
    let best = ["ExternalIP", "ExternalDNS", "InternalIP", "Hostname"].into_iter().find_map(of_type);
    Ok(best.map_or("", |address| text(&address["address"])).to_owned())
}

fn of_service(id: &ObjectRef, service: &Value, node: &str) -> Vec<Endpoint> {
    let (hosts, field) = match text(&service["spec"]["type"]) {
        "NodePort" => (vec![node], "nodePort"),
        "LoadBalancer" => (balancer_addresses(service), "port"),
        _ => return Vec::new(),
    };
    let on_port = |host, port: &Value| {
        let mut endpoint = endpoint(id, scheme(port), host, port_number(&port[field]), "");
        endpoint.protocol = text(&port["protocol"]).to_owned();
        endpoint
    };
    let ports = items(&service["spec"]["ports"]);
    hosts.into_iter().flat_map(|host| ports.iter().map(move |port| on_port(host, port))).collect()
}

/// Guessed from the port's `appProtocol`, its name, or else its number.
fn scheme(port: &Value) -> Option<&'static str> {
    let named = |field| {
        text(&port[field]).split(['-', '/']).find_map(|word| match word {
            "https" => Some("https"),
            "http" | "http2" | "h2c" | "web" => Some("http"),
            _ => None,
        })
    };
    let numbered = match port_number(&port["port"]) {
        443 | 8443 => Some("https"),
        80 | 8080 => Some("http"),
        _ => None,
    };
    named("appProtocol").or(named("name")).or(numbered).filter(|_| port["protocol"] == "TCP")
}

fn of_ingress(id: &ObjectRef, ingress: &Value) -> Vec<Endpoint> {
    let (spec, any_host) = (&ingress["spec"], json!({}));
    let mut found = Vec::new();
    for rule in items(&spec["rules"]).iter().chain(spec.get("defaultBackend").map(|_| &any_host)) {
        let name = text(&rule["host"]);
        let is_secure = items(&spec["tls"]).iter().any(|tls| {
            let hosts = items(&tls["hosts"]);
            hosts.is_empty() || hosts.iter().any(|pattern| covers(text(pattern), name))
        });
        let (scheme, port) = if is_secure { ("https", 443) } else { ("http", 80) };
        let paths = or_blank(items(&rule["http"]["paths"]).iter().map(|path| text(&path["path"])));
        for host in if name.is_empty() { balancer_addresses(ingress) } else { vec![name] } {
            found.extend(paths.iter().map(|path| endpoint(id, Some(scheme), host, port, path)));
        }
    }
    found
}

async fn of_route(client: &Client, route: &Target, object: &Value) -> Result<Vec<Endpoint>> {
    let mut found = Vec::new();
    let gateways = client.discovery().await?.find_successor(&route.id.api_version, "Gateway");
    for parent in items(&object["spec"]["parentRefs"]) {
        if parent["kind"].as_str().is_some_and(|kind| kind != "Gateway") {
            continue;
        }
        let mut gateway = Value::Null;
        if let Some(resource) = &gateways {
            let namespace = parent["namespace"].as_str().unwrap_or(&route.id.namespace);
            gateway = if_allowed(client.get(&Target::new(resource, namespace, text(&parent["name"]))).await)?;
        }
        found.extend(through_gateway(&route.id, &object["spec"], parent, &gateway));
    }
    Ok(found)
}

/// A Gateway that cannot be read is taken to serve plain HTTP.
fn through_gateway(id: &ObjectRef, route: &Value, parent: &Value, gateway: &Value) -> Vec<Endpoint> {
    let assumed =
        [json!({"protocol": "HTTP", "name": parent["sectionName"], "port": parent["port"].as_u64().unwrap_or(80)})];
    let listeners = if gateway.is_null() { &assumed } else { items(&gateway["spec"]["listeners"]) };
    let matches = items(&route["rules"]).iter().flat_map(|rule| items(&rule["matches"]));
    let literal = matches.map(|entry| &entry["path"]).filter(|path| path["type"] != "RegularExpression");
    let paths = or_blank(literal.map(|path| text(&path["value"])));
    let mut found = Vec::new();
    for listener in listeners {
        let fits = |wish: &str, fact: &str| parent[wish].is_null() || parent[wish] == listener[fact];
        let scheme = text(&listener["protocol"]).to_lowercase();
        if !fits("sectionName", "name") || !fits("port", "port") || !matches!(&*scheme, "http" | "https") {
            continue;
        }
        let (own, names) = (text(&listener["hostname"]), items(&route["hostnames"]));
        let narrower = |name| match (own.is_empty() || covers(own, name), covers(name, own)) {
            (true, _) => Some(name),
            (false, is_wider) => is_wider.then_some(own),
        };
        let hosts = match (names, own) {
            ([], "") => or_blank(items(&gateway["status"]["addresses"]).iter().map(|address| text(&address["value"]))),
            ([], own) => vec![own],
            _ => names.iter().map(text).filter_map(narrower).collect(),
        };
        for host in hosts {
            found.extend(
                paths.iter().map(|path| endpoint(id, Some(&scheme), host, port_number(&listener["port"]), path)),
            );
        }
    }
    found
}

fn covers(pattern: &str, host: &str) -> bool {
    pattern.strip_prefix('*').map_or(pattern == host, |suffix| host.ends_with(suffix))
}

fn balancer_addresses(object: &Value) -> Vec<&str> {
    let assigned = items(&object["status"]["loadBalancer"]["ingress"]).iter();
    let assigned = assigned.map(|entry| entry.get("hostname").unwrap_or(&entry["ip"]));
    or_blank(assigned.chain(items(&object["spec"]["externalIPs"])).map(text))
}

fn or_blank<'j>(texts: impl Iterator<Item = &'j str>) -> Vec<&'j str> {
    Some(texts.collect::<Vec<_>>()).filter(|texts| !texts.is_empty()).unwrap_or_else(|| vec![""])
}

fn port_number(port: &Value) -> u16 {
    port.as_u64().and_then(|number| number.try_into().ok()).unwrap_or(0)
}

fn endpoint(id: &ObjectRef, scheme: Option<&str>, host: &str, port: u16, path: &str) -> Endpoint {
    let mut endpoint = Endpoint::default();
    (endpoint.object, endpoint.host, endpoint.port, endpoint.protocol) = (id.clone(), host.into(), port, "TCP".into());
    endpoint.url = scheme.filter(|_| !host.is_empty() && !host.starts_with('*')).map(|scheme| {
        let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
        let port =
            if matches!((scheme, port), ("http", 80) | ("https", 443)) { String::new() } else { format!(":{port}") };
        format!("{scheme}://{host}{port}{path}")
    });
    endpoint
}
