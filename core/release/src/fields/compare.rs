//! Where a live object differs from its manifest.
//!
//! Only what the manifest says is compared, so defaults and additions by others are no difference. The live object's
//! `managedFields` tell which lists have keys, for custom resources too, and no request is needed.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_check::field_path::{Segment, plain};
use serde_json::Value as Json;

use super::FieldPath;
use crate::cluster::Manager;
use crate::json::{names, text};
use crate::patch::is_builtin;
use crate::view::KubeObject;

/// Maps in which an empty string is a value like any other.
pub(super) const TEXT_MAPS: [&str; 5] = ["data", "binaryData", "stringData", "labels", "annotations"];
/// Fields in which the server takes 0 for unset.
const DEFAULTED_NUMBERS: [&str; 7] = [
    "nodePort",
    "healthCheckNodePort",
    "targetPort",
    "timeoutSeconds",
    "periodSeconds",
    "successThreshold",
    "failureThreshold",
];
/// Quantities, and maps of them, which the server stores in a canonical form.
const QUANTITIES: [&str; 14] = [
    "limits",
    "requests",
    "hard",
    "capacity",
    "min",
    "max",
    "default",
    "defaultRequest",
    "maxLimitRequestRatio",
    "overhead",
    "podFixed",
    "target",
    "sizeLimit",
    "divisor",
];

/// A field that is not as the manifest wants it. It has no value, which may be secret.
pub(crate) struct Difference {
    pub path: FieldPath,
    /// If someone else has set it: the field, or the whole list or map that they have set.
    pub taken: Option<FieldPath>,
    pub is_absent: bool,
    /// The manifest leaves it blank for someone to fill in, as with `caBundle: ""`. That is no drift, but writing the
    /// blank again would conflict with them, or erase their value.
    pub is_placeholder: bool,
}

pub(crate) fn differences(wanted: &Json, live: &Json, manager: &Manager) -> Vec<Difference> {
    let owners = live.managed_fields().map(|entry| FieldOwner { is_helm: manager.wrote(&entry), set: entry.fields });
    let root = Place { owners: owners.collect(), ..Place::default() };

    let mut comparison = Comparison { kind: is_builtin(wanted.group()).then(|| wanted.kind()), changed: Vec::new() };
    for name in names(wanted) {
        let place = root.field(name);
        match name.as_str() {
            "apiVersion" | "kind" | "status" => {}
            "metadata" => {
                for name in ["labels", "annotations", "finalizers", "ownerReferences"] {
                    if let Some(own) = wanted["metadata"].get(name) {
                        comparison.value(own, &live["metadata"][name], &place.field(name));
                    }
                }
            }
            "data" | "stringData" if comparison.kind == Some("Secret") => comparison.secret(wanted, live, name, &root),
            _ => comparison.value(&wanted[name], &live[name], &place),
        }
    }
    comparison.changed
}

/// Whether the server stores one scalar as the other, in a field that has these two names: its parent's and its own.
pub(super) fn is_stored_as(wanted: &Json, live: &Json, kind: Option<&str>, [parent, name]: [&str; 2]) -> bool {
    let place = Place { parent, name, ..Place::default() };
    Comparison { kind, changed: Vec::new() }.is_same_scalar(wanted, live, &place)
}

struct Comparison<'j> {
    /// None for a custom resource.
    kind: Option<&'j str>,
    changed: Vec<Difference>,
}

/// What one field manager owns at a place.
#[derive(Clone, Copy)]
struct FieldOwner<'j> {
    is_helm: bool,
    set: &'j Json,
}

#[derive(Default)]
struct Place<'j> {
    path: FieldPath,
    parent: &'j str,
    name: &'j str,
    owners: Vec<FieldOwner<'j>>,
    /// The list or map around it that is owned as a whole, and whether by Helm alone.
    whole: Option<(FieldPath, bool)>,
}

impl<'j> Place<'j> {
    fn field(&self, name: &'j str) -> Self {
        let key = format!("f:{name}");
        let owners = self.owners.iter().filter_map(|owner| Some(FieldOwner { set: owner.set.get(&key)?, ..*owner }));
        Self { parent: self.name, name, ..self.below(Segment::key(name), owners.collect()) }
    }

    fn below(&self, segment: Segment, owners: Vec<FieldOwner<'j>>) -> Self {
        let is_whole = !self.owners.is_empty() && self.owners.iter().all(|owner| names(owner.set).next().is_none());
        let whole = self.whole.clone().or_else(|| is_whole.then(|| (self.path.clone(), self.is_helms())));
        Self { path: self.path.join(segment), parent: self.parent, name: self.name, owners, whole }
    }

    fn is_helms(&self) -> bool {
        !self.owners.is_empty() && self.owners.iter().all(|owner| owner.is_helm)
    }

    /// Whether another manager has set it as one value.
    fn is_filled_by_another(&self) -> bool {
        self.owners.iter().any(|owner| !owner.is_helm && names(owner.set).next().is_none())
    }

    /// The key of each owned item of a list, and what is owned in it.
    fn keyed_items(&self) -> Vec<(Json, FieldOwner<'j>)> {
        let keyed = |owner: &FieldOwner<'j>| {
            let is_helm = owner.is_helm;
            let members = owner.set.as_object().into_iter().flatten();
            members.filter_map(move |(key, set)| {
                Some((serde_json::from_str(key.strip_prefix("k:")?).ok()?, FieldOwner { is_helm, set }))
            })
        };
        self.owners.iter().flat_map(keyed).collect()
    }

    /// What Helm itself has set otherwise, as through a mutating webhook, is not taken; nor is what is just gone.
    fn difference(&self, is_absent: bool) -> Difference {
        let taken = match &self.whole {
            Some((path, is_helms)) => (!is_helms).then(|| path.clone()),
            None => (!is_absent && !self.is_helms()).then(|| self.path.clone()),
        };
        Difference { path: self.path.clone(), taken, is_absent, is_placeholder: false }
    }
}

impl Comparison<'_> {
    fn value<'j>(&mut self, wanted: &'j Json, live: &Json, place: &Place<'j>) {
        match (wanted, live) {
            _ if wanted == live => {}
            _ if !live.is_null() && place.is_filled_by_another() && self.is_blank(wanted, live, place) => {
                self.changed.push(Difference { is_placeholder: true, ..place.difference(false) });
            }
            (Json::Null, _) => {}
            // An absent field that still has an owner was dropped by the server, as those of disabled features are.
            (_, Json::Null) if !place.owners.is_empty() && !wanted.is_array() && !TEXT_MAPS.contains(&place.name) => {}
            (Json::Object(fields), Json::Object(_) | Json::Null) => {
                fields.iter().for_each(|(name, field)| self.value(field, &live[name], &place.field(name)));
            }
            (Json::Array(list), _) if list.is_empty() => {}
            (Json::Array(list), Json::Array(live)) => self.list(list, live, place),
            _ if self.is_same_scalar(wanted, live, place) => {}
            _ => self.changed.push(place.difference(live.is_null())),
        }
    }

    fn is_blank(&self, wanted: &Json, live: &Json, place: &Place<'_>) -> bool {
        wanted.is_null()
            || wanted.as_array().is_some_and(Vec::is_empty)
            || (wanted == "" && self.is_same_scalar(wanted, live, place))
    }

    fn list<'j>(&mut self, wanted: &'j [Json], live: &[Json], place: &Place<'j>) {
        let keyed = place.keyed_items();
        let is_set = place.owners.iter().flat_map(|owner| names(owner.set)).any(|key| key.starts_with("v:"));
        if let Some((example, _)) = keyed.first() {
            let keys: Vec<&String> = names(example).collect();
            for item in wanted {
                // A key that the manifest leaves out, such as a port's protocol, has a default.
                let given = || keys.iter().filter(|key| !item[key].is_null() && item[key] != "");
                let is_same = |other: &Json| given().all(|key| item[key] == other[key]);
                let label = given().map(|key| ((*key).clone(), plain(&item[key])));
                let owners = keyed.iter().filter(|(key, _)| is_same(key)).map(|&(_, owner)| owner).collect();
                let place = place.below(Segment::Item(label.collect()), owners);
                self.nearest(item, live.iter().filter(|other| is_same(other)), &place);
            }
        // Admission adds tolerations to every pod.
        } else if is_set || (self.kind == Some("Pod") && place.name == "tolerations") {
            for (index, item) in wanted.iter().enumerate() {
                self.nearest(item, live.iter(), &place.below(Segment::Index(index), Vec::new()));
            }
        } else if wanted.len() == live.len() {
            for (index, (item, other)) in wanted.iter().zip(live).enumerate() {
                self.value(item, other, &place.below(Segment::Index(index), Vec::new()));
            }
        } else {
            self.changed.push(place.difference(false));
        }
    }

    /// Compares an item with the candidate that is most like it.
    fn nearest<'j, 'l>(&mut self, item: &'j Json, candidates: impl Iterator<Item = &'l Json>, place: &Place<'j>) {
        let differences = candidates.map(|candidate| {
            let mut trial = Comparison { kind: self.kind, changed: Vec::new() };
            trial.value(item, candidate, place);
            trial.changed
        });
        let fewest = differences.min_by_key(Vec::len);
        self.changed.extend(fewest.unwrap_or_else(|| vec![place.difference(true)]));
    }

    fn is_same_scalar(&self, wanted: &Json, live: &Json, place: &Place<'_>) -> bool {
        let is_free_text = TEXT_MAPS.contains(&place.parent);
        if is_free_text && place.parent != "binaryData" {
            return false;
        }
        // Go leaves out zero values, and takes most of them for a request for the default.
        if live.is_null() {
            return !is_free_text && (wanted == "" || wanted == false || wanted.as_f64() == Some(0.0));
        }
        let asks_default = (wanted == "" && !is_free_text && place.name != "value")
            || (wanted == 0 && DEFAULTED_NUMBERS.contains(&place.name));
        let is_quantity = QUANTITIES.contains(&place.parent) || QUANTITIES.contains(&place.name);
        let is_base64 = place.name == "caBundle" || place.parent == "binaryData";
        (self.kind.is_some() && asks_default)
            || (wanted.is_f64() && wanted.as_f64() == live.as_f64())
            || (is_quantity && quantity(wanted).is_some_and(|amount| quantity(live) == Some(amount)))
            || (is_base64 && decode(wanted).is_some_and(|bytes| decode(live) == Some(bytes)))
    }

    /// The server folds `stringData` into `data`, over what that has.
    fn secret(&mut self, wanted: &Json, live: &Json, field: &str, root: &Place<'_>) {
        for (key, value) in wanted[field].as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            let bytes = match field {
                "stringData" => Some(text(value).as_bytes().to_vec()),
                _ if wanted.string_data().get(key).is_some() => continue,
                _ => decode(value),
            };
            if bytes != decode(&live.data()[key]) {
                let place = Place { whole: None, ..root.field("data").field(key) };
                self.changed.push(place.difference(live.data()[key].is_null()));
            }
        }
    }
}

/// Go's decoder skips line breaks.
pub(super) fn decode(value: &Json) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(value.as_str()?.replace(['\n', '\r'], "")).ok()
}

/// A quantity such as `0.5`, `500m` or `1Gi`, in thousandths, to which the server rounds resources up.
fn quantity(value: &Json) -> Option<f64> {
    let written = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip(1..).map(|(unit, n)| (unit, 1024f64.powi(n)));
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].into_iter().zip(-3..);
    let mut units = binary.chain(decimal.map(|(unit, n)| (unit, 1000f64.powi(n))));
    let amount = units.find_map(|(unit, factor)| Some(written.strip_suffix(unit)?.parse::<f64>().ok()? * factor))?;
    // Twelve digits hide the error of binary fractions.
    format!("{:.12e}", amount * 1000.0).parse().ok().map(f64::ceil)
}
