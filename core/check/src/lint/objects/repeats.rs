//! Lists that are maps in disguise. Server-side apply merges their items by a key, and refuses one that is repeated.

use charthouse_model::Diagnostic;
use charthouse_value::Value;
use charthouse_value::yaml::coerce_to_string;
use rustc_hash::FxHashSet;

use super::flaw::{Part, Walk};
use super::lookup::{get, items, text, weight};
use crate::lint::basics::utf8;
use crate::path::Step;

/// The keys of a list of a built-in type; none for a set. Left out are those in which `joint` refuses a repeat.
fn keys_of(shape: &str, field: &str) -> Option<&'static [&'static str]> {
    Some(match (shape.rsplit('.').next()?, field) {
        ("Container" | "EphemeralContainer", "env")
        | ("PodSpec", "imagePullSecrets" | "resourceClaims" | "schedulingGates")
        | ("ResourceRequirements", "claims")
        | ("ServiceAccount", "secrets")
        | ("ValidatingAdmissionPolicySpec", "variables")
        | (_, "matchConditions") => &["name"],
        ("Container", "ports") => &["containerPort", "protocol"],
        ("Container", "volumeDevices") => &["devicePath"],
        ("PodSpec", "hostAliases") => &["ip"],
        ("ObjectMeta", "ownerReferences") => &["uid"],
        ("ObjectMeta", "finalizers") => &[],
        _ => return None,
    })
}

/// A warning, as a client-side apply accepts most of these.
pub fn check_built_in(list: Value<'_>, shape: &str, field: &str, walk: &mut Walk<'_>) {
    let Some(keys) = keys_of(shape, field) else { return };
    let default = |key: &str| if key == "protocol" { Value::str("TCP") } else { Value::Nil };
    for_each_repeat(list, keys, &default, walk, &|walk, predicate| {
        let message = format!("{} {predicate}, which server-side apply refuses", walk.subject());
        walk.add(Part::Value, Diagnostic::warning("duplicate_item", message));
    });
}

/// An error, as the server refuses a custom resource with one however it is sent.
pub fn check_custom<'r>(list: Value<'r>, schema: Value<'r>, walk: &mut Walk<'r>) {
    let keys: Vec<&str> = match text(schema, "x-kubernetes-list-type") {
        "map" => items(schema, "x-kubernetes-list-map-keys").filter_map(Value::as_str).map(utf8).collect(),
        "set" => Vec::new(),
        _ => return,
    };
    let properties = get(schema, "items.properties").as_table();
    let default = |key: &str| properties.and_then(|all| all.get(key)).map_or(Value::Nil, |own| get(own, "default"));
    if walk.heap.affords(weight(get(schema, "x-kubernetes-list-map-keys"))) {
        for_each_repeat(list, &keys, &default, walk, &|walk, predicate| walk.refuse("invalid_field", predicate));
    }
}

fn for_each_repeat<'v>(
    list: Value<'v>,
    keys: &[&str],
    default: &dyn Fn(&str) -> Value<'v>,
    walk: &mut Walk<'_>,
    report: &dyn Fn(&mut Walk<'_>, &str),
) {
    let Value::List(list) = list else { return };
    let heap = walk.heap;
    let scalar = |value: Value<'v>| coerce_to_string(value).filter(|_| !value.is_nil() && heap.affords(weight(value)));
    let mut seen = FxHashSet::default();
    for (index, item) in list.iter().enumerate() {
        let part =
            |key: &&str| scalar(item.as_table()?.get(*key).filter(|it| !it.is_nil()).unwrap_or_else(|| default(key)));
        let identity: Option<Vec<String>> =
            if keys.is_empty() { scalar(item).map(|text| vec![text]) } else { keys.iter().map(part).collect() };
        if identity.is_some_and(|identity| !seen.insert(identity)) {
            let predicate = match keys {
                [] => "repeats an earlier item".to_owned(),
                _ => format!("has the same `{}` as an earlier item", keys.join("` and `")),
            };
            walk.within(Step::Index(index), |walk| report(walk, &predicate));
        }
    }
}
