//! Hides the data of Secrets, but not whether it changes.

use charthouse_model::Object;
use serde_json::Value as Json;

use super::fields::Step;
use super::pairs::group;

/// kubectl keeps a whole copy of the object in the first. Data that is indented too far lands in the others.
const IN_METADATA: [&[&str]; 3] =
    [&["annotations", "kubectl.kubernetes.io/last-applied-configuration"], &["data"], &["stringData"]];

/// The rule for an object of kind Secret.
#[derive(Clone, Copy)]
pub struct Mask {
    is_custom_resource: bool,
}

impl Mask {
    pub fn of(object: &Object) -> Option<Self> {
        (object.kind == "Secret").then(|| Self { is_custom_resource: !group(object).is_empty() })
    }

    /// A field that a Secret does not have is data that is misnamed, or indented too little.
    fn hides(self, field: &str) -> bool {
        match self.is_custom_resource {
            true => ["data", "stringData"].contains(&field),
            false => !["apiVersion", "kind", "metadata", "type", "immutable"].contains(&field),
        }
    }

    pub fn covers(self, path: &[Step<'_>]) -> bool {
        match path {
            [Step::Key("metadata"), below @ ..] => {
                IN_METADATA.iter().any(|place| place.iter().zip(below).all(|(key, step)| *step == Step::Key(key)))
            }
            [Step::Key(field), ..] => self.hides(field),
            _ => true,
        }
    }

    /// Masks one side, in which a value that the other side has otherwise reads `changed`. Neither a length nor a
    /// digest is left.
    pub fn apply(self, content: &mut Json, other: Option<&Json>, changed: &str) {
        for (field, value) in content.as_object_mut().into_iter().flatten() {
            let other = other.and_then(|other| other.get(field));
            if self.hides(field) {
                hide(value, other, changed);
            } else if field == "metadata" {
                for place in IN_METADATA {
                    if let Some(data) = place.iter().try_fold(&mut *value, |value, key| value.get_mut(key)) {
                        hide(data, other.and_then(|other| place.iter().try_fold(other, Json::get)), changed);
                    }
                }
            }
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
