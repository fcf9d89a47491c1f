//! The IP families that a Service asks for. Whether the server has them depends on how the cluster was set up.

use charthouse_model::{Diagnostic, IpFamily};

use super::flaw::{Part, Walk};
use super::lookup::{get, items, text};
use super::object::Object;

/// `cluster` is empty where the caller has not said which families it has.
pub fn check<'r>(object: &Object<'_, 'r>, cluster: &[IpFamily], walk: &mut Walk<'r>) {
    let spec = get(object.content, "spec");
    let needs_no_address = text(spec, "clusterIP") == "None" && !get(spec, "selector").is_true();
    if (object.api_version, object.kind) != ("v1", "Service")
        || needs_no_address
        || text(spec, "type") == "ExternalName"
    {
        return;
    }
    let is_listed = |name: &str| items(spec, "ipFamilies").any(|family| family.as_str() == Some(name.as_bytes()));
    let policy = text(spec, "ipFamilyPolicy");
    if cluster.is_empty() && policy == "PreferDualStack" && is_listed("IPv4") && is_listed("IPv6") {
        walk.below("spec.ipFamilies", |walk| {
            let message = format!(
                "{} names both, so only a dual-stack cluster takes it, despite PreferDualStack",
                walk.subject()
            );
            let help = "leave `ipFamilies` out, or name the cluster's with --ip-families";
            walk.add(Part::Value, Diagnostic::warning("ip_family", message).with_help(help));
        });
    }
    for (family, name) in [(IpFamily::Ipv4, "IPv4"), (IpFamily::Ipv6, "IPv6")] {
        if !cluster.is_empty() && !cluster.contains(&family) && (is_listed(name) || policy == "RequireDualStack") {
            let path = if is_listed(name) { "spec.ipFamilies" } else { "spec.ipFamilyPolicy" };
            walk.refuse_at(path, "ip_family", &format!("asks for {name}, which the cluster lacks"));
        }
    }
}
