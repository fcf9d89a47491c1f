//! Hides the data of Secrets, but not whether it changes.

use serde_json::Value as Json;

use super::fields::Step;

/// kubectl keeps a whole copy of the object here.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const PLACES: [&[&str]; 3] = [&["data"], &["stringData"], &["metadata", "annotations", LAST_APPLIED]];

pub fn holds_data(path: &[Step<'_>]) -> bool {
    PLACES.iter().any(|place| place.iter().zip(path).all(|(key, step)| *step == Step::Key(key)))
}

/// Masks the old and the new content of one Secret. Neither a length nor a digest is left.
pub fn mask(sides: &mut [Option<Json>; 2]) {
    for place in PLACES {
        let [old, new] =
            (sides.each_mut()).map(|side| place.iter().try_fold(side.as_mut()?, |value, key| value.get_mut(key)));
        let original = old.as_deref().cloned();
        if let Some(old) = old {
            hide(old, new.as_deref(), "(hidden, old)");
        }
        if let Some(new) = new {
            hide(new, original.as_ref(), "(hidden, new)");
        }
    }
}

fn hide(data: &mut Json, other: Option<&Json>, changed: &str) {
    let placeholder = |value: &Json, other: Option<&Json>| {
        Json::from(if other.is_some_and(|other| other != value) { changed } else { "(hidden)" })
    };
    match data {
        Json::Null => {}
        Json::Object(entries) => {
            for (key, value) in entries {
                *value = placeholder(value, other.and_then(|other| other.get(key)));
            }
        }
        _ => *data = placeholder(data, other),
    }
}
