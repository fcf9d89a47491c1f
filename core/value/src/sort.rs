//! A stable sort for Go's order of keys, which has cycles: `1a` < `2` < `10` < `1a`. The standard one may panic on them.

/// Runs up to this length are sorted by insertion.
const SHORT_RUN: usize = 8;

/// Quick on sorted input.
pub fn merge_sort<T: Copy>(items: &mut [T], precedes: &impl Fn(&T, &T) -> bool) {
    if items.len() <= SHORT_RUN {
        for mut at in 1..items.len() {
            while at > 0 && precedes(&items[at], &items[at - 1]) {
                items.swap(at, at - 1);
                at -= 1;
            }
        }
        return;
    }
    let mut right = items.len() / 2;
    merge_sort(&mut items[..right], precedes);
    merge_sort(&mut items[right..], precedes);
    if !precedes(&items[right], &items[right - 1]) {
        return;
    }
    let mut to = 0;
    for left in Vec::from(&items[..right]) {
        while right < items.len() && precedes(&items[right], &left) {
            items[to] = items[right];
            to += 1;
            right += 1;
        }
        items[to] = left;
        to += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut state = 1_u64;
        for length in 0..200 {
            let mut draw = |at| {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                ((state >> 33) % 20, at)
            };
            let mut expected: Vec<_> = (0..length).map(&mut draw).collect();
            let mut sorted = expected.clone();
            expected.sort_by_key(|item| item.0);
            merge_sort(&mut sorted, &|left, right| left.0 < right.0);
            assert_eq!(sorted, expected);
        }
    }
}
