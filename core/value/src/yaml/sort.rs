//! One small sort for reading and writing.

/// Runs up to this length are sorted by insertion.
const SHORT_RUN: usize = 8;

/// Stable, quick on sorted input, and a fraction of the standard sort's code. Unlike that, it never panics on an order
/// with cycles, which Go's order of keys has: `1a` < `2` < `10` < `1a`.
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
