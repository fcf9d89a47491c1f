/// Longer names are not typed by hand, and comparing them is slow.
const LONGEST_NAME: usize = 200;

/// The candidate that a mistyped name most likely means, if any is close.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let allowed = (name.len() / 3).clamp(1, 3);
    let folded = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| {
            *candidate != name && name.len() <= LONGEST_NAME && candidate.len().abs_diff(name.len()) <= allowed
        })
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed && distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}

/// How many letters must be added, dropped, changed or swapped to make one name the other, whatever their case.
pub fn distance(first: &str, second: &str) -> usize {
    strsim::osa_distance(&first.to_lowercase(), &second.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_near_names_only() {
        let keys = ["image", "replicaCount", "x"];
        assert_eq!(nearest("imgae", keys), Some("image"));
        assert_eq!(nearest("ReplicaCont", keys), Some("replicaCount"));
        assert_eq!(nearest("service", keys), None);
        assert_eq!(nearest("y", keys), None);
    }
}
