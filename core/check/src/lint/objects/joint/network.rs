//! Services, Ingresses and network policies.

use charthouse_value::Value;
use rustc_hash::FxHashSet;

use super::demands::{
    at_most_one, claim, claim_text, forbid, integer, is_set, protocol, require, require_any, require_one,
};
use crate::lint::basics::utf8;
use crate::lint::objects::flaw::Walk;
use crate::lint::objects::formats::is_ip;
use crate::lint::objects::lookup::{get, items, text};
use crate::lint::objects::names::Syntax;

pub fn check<'r>(shape: &str, value: Value<'r>, walk: &mut Walk<'r>) {
    match shape {
        "ServiceSpec" => {
            check_service_type(value, walk);
            check_service_ports(value, walk);
        }
        "Ingress" => check_ingress_class(value, walk),
        "IngressSpec" => require_any(value, &["rules", "defaultBackend"], walk),
        "IngressBackend" => require_one(value, &["service", "resource"], walk),
        "ServiceBackendPort" => match (is_set(value, "name"), get(value, "number").is_true()) {
            (true, true) => at_most_one(value, &["name", "number"], walk),
            (false, false) => walk.refuse("missing_field", "needs a name or a number"),
            _ => {}
        },
        "HTTPIngressPath" if matches!(text(value, "pathType"), "Exact" | "Prefix") => {
            let path = text(value, "path");
            require(value, "path", " by the `pathType`", walk);
            if ["//", "%2f", "%2F"].iter().any(|part| path.contains(part))
                || path.split('/').any(|part| matches!(part, "." | ".."))
            {
                walk.refuse_at("path", "invalid_field", "cannot have //, %2F, or . or .. between slashes");
            }
        }
        "NetworkPolicyPeer" => {
            require_any(value, &["podSelector", "namespaceSelector", "ipBlock"], walk);
            at_most_one(value, &["ipBlock", "podSelector"], walk);
            at_most_one(value, &["ipBlock", "namespaceSelector"], walk);
        }
        "NetworkPolicyPort" => match (integer(value, "port"), integer(value, "endPort")) {
            (None, _) => forbid(value, "endPort", "unless `port` is a number", walk),
            (first, last @ Some(_)) if last < first => walk.refuse_at("endPort", "invalid_field", "is below `port`"),
            _ => {}
        },
        _ => {}
    }
}

fn is_headless(spec: Value<'_>) -> bool {
    text(spec, "clusterIP") == "None" || items(spec, "clusterIPs").any(|ip| ip.as_str() == Some(b"None"))
}

fn check_service_type<'r>(spec: Value<'r>, walk: &mut Walk<'r>) {
    let kind = match text(spec, "type") {
        "" => "ClusterIP",
        kind @ ("ClusterIP" | "NodePort" | "LoadBalancer" | "ExternalName") => kind,
        _ => return,
    };
    let condition = format!("when the type is {kind}");
    let address = text(spec, "clusterIP");
    let mut forbid_all = |keys: &[&'r str]| keys.iter().for_each(|key| forbid(spec, key, &condition, walk));
    if kind != "LoadBalancer" {
        forbid_all(&["loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"]);
    }
    if kind == "ExternalName" || (kind == "ClusterIP" && !is_set(spec, "externalIPs")) {
        forbid_all(&["externalTrafficPolicy"]);
    }
    if kind == "ExternalName" {
        forbid_all(&["clusterIP", "ipFamilies", "ipFamilyPolicy"]);
        require(spec, "externalName", &format!(" {condition}"), walk);
        if let name @ [_, ..] = text(spec, "externalName").as_bytes() {
            let name = utf8(name.strip_suffix(b".").unwrap_or(name));
            walk.below("externalName", |walk| Syntax::Subdomain.check(name, walk));
        }
    } else if is_headless(spec) && kind != "ClusterIP" {
        walk.refuse_at("clusterIP", "invalid_field", &format!("cannot be None {condition}"));
    } else if !matches!(address, "" | "None") && !is_ip(address) {
        walk.refuse_at("clusterIP", "invalid_field", "must be None or an IP address");
    }
    let is_checked = kind == "LoadBalancer" && text(spec, "externalTrafficPolicy") == "Local";
    if get(spec, "healthCheckNodePort").is_true() && !is_checked {
        forbid(spec, "healthCheckNodePort", "except for a LoadBalancer whose `externalTrafficPolicy` is Local", walk);
    }
    if items(spec, "ipFamilies").count() > 1 && text(spec, "ipFamilyPolicy") == "SingleStack" {
        walk.refuse_at("ipFamilyPolicy", "invalid_field", "cannot be SingleStack with two `ipFamilies`");
    }
}

fn check_service_ports<'r>(spec: Value<'r>, walk: &mut Walk<'r>) {
    let count = items(spec, "ports").count();
    let kind = text(spec, "type");
    if !is_headless(spec) && kind != "ExternalName" {
        require(spec, "ports", "", walk);
    }
    let mut names = FxHashSet::default();
    let mut numbers = FxHashSet::default();
    walk.each(spec, "ports", |port, walk| {
        claim_text(&mut names, port, "name", walk);
        if count > 1 {
            require(port, "name", " where there are several ports", walk);
        }
        for key in ["port", "nodePort"] {
            if let Some(number @ 1..) = integer(port, key) {
                claim(&mut numbers, (key, number, protocol(port)), key, walk);
            }
        }
        if matches!(kind, "" | "ClusterIP") && get(port, "nodePort").is_true() {
            walk.refuse_at("nodePort", "invalid_field", "cannot be set when the type is ClusterIP");
        }
    });
}

fn check_ingress_class<'r>(ingress: Value<'r>, walk: &mut Walk<'r>) {
    let annotated =
        get(ingress, "metadata.annotations").as_table().and_then(|all| all.get("kubernetes.io/ingress.class"));
    let named = get(ingress, "spec.ingressClassName").as_str();
    if annotated.and_then(Value::as_str).zip(named).is_some_and(|(annotated, named)| annotated != named) {
        walk.refuse_at(
            "spec.ingressClassName",
            "invalid_field",
            "differs from the annotation `kubernetes.io/ingress.class`",
        );
    }
}
