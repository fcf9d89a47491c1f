//! The objects in which a chart can keep a password from one revision to the next, by looking it up.

use charthouse_model::Object;

use super::counterparts::counterparts;

pub fn can_keep_values(object: &Object) -> bool {
    object.api_version == "v1" && matches!(object.kind.as_str(), "Secret" | "ConfigMap")
}

/// The `stored` ones whose data comes out of the new render as it was, or still random. A password that someone has
/// rotated is neither, so what derives from it is a change.
pub fn kept_objects<'o>(stored: &'o [Object], new: &[Object], stand_ins: &[Object]) -> Vec<&'o Object> {
    let is_kept = |stored: &Object, new: &Object, stand_in: &Object| {
        ["data", "stringData", "binaryData"].into_iter().all(|field| {
            stored.content[field].as_object().into_iter().flatten().all(|(key, value)| {
                let new = &new.content[field][key];
                new == value || *new != stand_in.content[field][key]
            })
        })
    };
    let sides = stored.iter().zip(counterparts(stored, new)).zip(counterparts(stored, stand_ins));
    let kept = sides.filter(|((stored, new), stand_in)| {
        can_keep_values(stored) && new.zip(*stand_in).is_some_and(|(new, stand_in)| is_kept(stored, new, stand_in))
    });
    kept.map(|((stored, _), _)| stored).collect()
}
