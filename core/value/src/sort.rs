//! One small, stable sort. The standard one adds over a kilobyte to the gzipped wasm for each type and order.

use std::cmp::Ordering;

/// Runs up to this length are sorted by insertion.
const SHORT_RUN: usize = 8;

/// Sorts items of any type. All callers share the code that compares.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let order = sorted_positions(items.len(), &|left, right| compare(&items[left], &items[right]).is_lt());
    rearrange(items, order);
}

/// As [`sort_by`], and works out each key once.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let keys: Vec<K> = items.iter().map(key).collect();
    rearrange(items, sorted_positions(keys.len(), &|left, right| keys[left] < keys[right]));
}

fn sorted_positions(length: usize, precedes: &dyn Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut order: Vec<usize> = (0..length).collect();
    merge_sort(&mut order, &|&left, &right| precedes(left, right));
    order
}

/// Puts the item from `order[at]` at each place, one cycle after the other.
fn rearrange<T>(items: &mut [T], mut order: Vec<usize>) {
    for start in 0..order.len() {
        let mut at = start;
        while let from = std::mem::replace(&mut order[at], at)
            && from != start
        {
            items.swap(at, from);
            at = from;
        }
    }
}

/// Quick on sorted input. Unlike the standard sort, it never panics on an order with cycles, which Go's order of keys
/// has: `1a` < `2` < `10` < `1a`.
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
            (to, right) = (to + 1, right + 1);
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
            let (mut compared, mut keyed) = (expected.clone(), expected.clone());
            expected.sort_by_key(|item| item.0);
            sort_by(&mut compared, |left, right| left.0.cmp(&right.0));
            sort_by_key(&mut keyed, |item| item.0);
            assert_eq!([&compared, &keyed], [&expected; 2]);
        }
    }
}
