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

/// Whether a Secret or a ConfigMap has a regenerated value, which the stored inputs may have kept.
pub fn may_forget(settled: &[Object], new: &[Object]) -> bool {
    settled.iter().zip(new).any(|(settled, new)| can_keep_values(new) && settled.content != new.content)
}

/// Makes a change again of each regenerated value that `unchanged`, a stand-in render of the stored inputs, keeps by
/// `lookup`. The new inputs draw it as the install did, and so would lose a password that has been stable.
pub fn restore_forgotten(settled: &mut [Object], new: &[Object], stand_ins: &[Object], unchanged: &[Object]) {
    let [stand_ins, unchanged] = [stand_ins, unchanged].map(|others| counterparts(new, others));
    for (index, (settled, new)) in settled.iter_mut().zip(new).enumerate().filter(|(_, (_, new))| can_keep_values(new))
    {
        let (Some(stand_in), Some(unchanged)) = (stand_ins[index], unchanged[index]) else { continue };
        for field in ["data", "stringData"] {
            for (key, stored) in
                settled.content.get_mut(field).and_then(|data| data.as_object_mut()).into_iter().flatten()
            {
                // A date is its own stand-in.
                if unchanged.content[field][key] == *stored && stand_in.content[field][key] != *stored {
                    stored.clone_from(&new.content[field][key]);
                }
            }
        }
    }
}
