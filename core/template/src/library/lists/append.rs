//! Growing lists in place. The heap frees nothing, so a loop that copied its list each time would soon fill it.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use charthouse_value::{Heap, List, ListType, Outcome, Value};

/// A shorter list is simply copied.
const SHORTEST_BUFFERED: usize = 16;

/// How many lists can grow by turns without being copied.
const BUFFERS: usize = 16;

/// Spare room around recently grown lists, the latest first.
#[derive(Default)]
pub struct AppendBuffers<'a>(RefCell<Vec<Buffer<'a>>>);

/// The end at which a list grows.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Front,
    Back,
}

/// No list covers a slot outside `used`, so filling one changes no list.
struct Buffer<'a> {
    slots: &'a [Cell<Value<'a>>],
    used: Range<usize>,
}

impl<'a> Buffer<'a> {
    /// Where `list` lies in the buffer, if it does and reaches the unused part at `end`.
    fn locate(&self, list: List<'a>, end: End) -> Option<Range<usize>> {
        let Range { start, end: stop } = self.used;
        let unused = self.used.len().checked_sub(list.len())?;
        let place = if end == End::Back { start + unused..stop } else { start..stop - unused };
        std::ptr::eq(&self.slots[place.clone()], list.items).then_some(place)
    }

    /// Adds `items` beside the list at `place`, if there is room.
    fn grow(&mut self, place: Range<usize>, end: End, items: List<'a>) -> Option<List<'a>> {
        let (added, grown) = match end {
            End::Back => (place.end, place.start..place.end + items.len()),
            End::Front => place.start.checked_sub(items.len()).map(|start| (start, start..place.end))?,
        };
        let list = List { items: self.slots.get(grown.clone())?, ..List::empty(ListType::Any) };
        self.slots[added..].iter().zip(items.iter()).for_each(|(slot, item)| slot.set(item));
        self.used = self.used.start.min(grown.start)..self.used.end.max(grown.end);
        Some(list)
    }
}

impl<'a> AppendBuffers<'a> {
    /// A `[]interface {}` of `list` with `items` at one end.
    pub fn extend(&self, heap: &'a Heap, list: List<'a>, end: End, items: List<'a>) -> Outcome<List<'a>> {
        let length = list.len() + items.len();
        let (first, second) = if end == End::Back { (list, items) } else { (items, list) };
        let copy_with_room = |before: usize, after: usize| {
            let size = before + length + after;
            heap.reserve::<Value<'_>>(size)?;
            heap.spend(size / 2)?;
            let item = |at: usize| first.get(at).or_else(|| second.get(at - first.len()));
            Ok(List::from_fn(heap, ListType::Any, size, |at| {
                at.checked_sub(before).and_then(item).unwrap_or(Value::Nil)
            }))
        };
        if list.len() < SHORTEST_BUFFERED {
            return copy_with_room(0, 0);
        }
        let mut buffers = self.0.borrow_mut();
        let found = buffers.iter().enumerate().find_map(|(index, buffer)| Some((index, buffer.locate(list, end)?)));
        // Only a list that grows for the second time gets room, so that one long list with many endings wastes none.
        let mut room = 0;
        if let Some((index, place)) = found {
            heap.spend(items.len())?;
            if let Some(grown) = buffers[index].grow(place, end, items) {
                buffers[..=index].rotate_right(1);
                return Ok(grown);
            }
            buffers.remove(index);
            room = length / 2;
        }
        let slots = copy_with_room(room, room)?.items;
        buffers.truncate(BUFFERS - 1);
        buffers.insert(0, Buffer { slots, used: room..room + length });
        Ok(List { items: &slots[room..room + length], ..List::empty(ListType::Any) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(list: List<'_>) -> Vec<i64> {
        list.iter().map(|item| if let Value::Int(number, _) = item { number } else { -1 }).collect()
    }

    #[test]
    fn lists_that_grow_by_turns_take_linear_memory() {
        let (heap, buffers) = (Heap::default(), AppendBuffers::default());
        let mut lists = [End::Back, End::Front, End::Back].map(|end| (end, List::empty(ListType::Any)));
        for number in 0..10_000 {
            let item = List::new(&heap, ListType::Any, &[Value::int(number)]);
            for (end, list) in &mut lists {
                *list = buffers.extend(&heap, *list, *end, item).unwrap();
            }
        }
        assert!(numbers(lists[0].1).into_iter().eq(0..10_000));
        assert!(numbers(lists[1].1).into_iter().eq((0..10_000).rev()));
        assert!(heap.usage().0 < 30_000 * 24 * 8);
    }

    #[test]
    fn growing_a_list_changes_no_other() {
        let (heap, buffers) = (Heap::default(), AppendBuffers::default());
        let mut lists = vec![(List::empty(ListType::Any), Vec::new())];
        let mut state = 1_u64;
        for number in 0..2000 {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let (list, mut model) = lists[lists.len().saturating_sub(1 + (state >> 40) as usize % 8 / 6)].clone();
            let item = List::new(&heap, ListType::Any, &[Value::int(number)]);
            let grown = match (state >> 33) % 8 {
                0 if !list.is_empty() => (model.remove(0), list.slice(1..list.len()).unwrap()).1,
                1 if !list.is_empty() => (model.pop(), list.slice(0..list.len() - 1).unwrap()).1,
                2..4 => (model.insert(0, number), buffers.extend(&heap, list, End::Front, item).unwrap()).1,
                _ => (model.push(number), buffers.extend(&heap, list, End::Back, item).unwrap()).1,
            };
            lists.push((grown, model));
        }
        assert!(lists.iter().all(|(list, model)| numbers(*list) == *model));
    }
}
