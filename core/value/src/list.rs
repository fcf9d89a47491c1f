use std::cell::Cell;
use std::ops::Range;

use crate::{Depth, Heap, Outcome, Package, Value};

/// A Go slice. Copies and subslices share their items, which only `sortAlpha` changes.
#[derive(Clone, Copy)]
pub struct List<'a> {
    pub items: &'a [Cell<Value<'a>>],
    pub ty: ListType,
    /// A nil slice is empty too, but JSON and YAML write it as `null`.
    pub is_nil: bool,
}

/// The Go type of a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListType {
    Any,
    Strings,
    Ints,
    Lists,
    Maps,
    VersionSet(Package),
    Maintainers,
    Dependencies,
}

impl ListType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "[]interface {}",
            Self::Strings => "[]string",
            Self::Ints => "[]int",
            Self::Lists => "[][]interface {}",
            Self::Maps => "[]map[string]interface {}",
            Self::VersionSet(Package::Common) => "common.VersionSet",
            Self::VersionSet(Package::Chartutil) => "chartutil.VersionSet",
            Self::Maintainers => "[]*chart.Maintainer",
            Self::Dependencies => "[]*chart.Dependency",
        }
    }
}

impl<'a> List<'a> {
    pub const fn empty(ty: ListType) -> Self {
        Self { items: &[], ty, is_nil: false }
    }

    pub const fn nil(ty: ListType) -> Self {
        Self { items: &[], ty, is_nil: true }
    }

    /// A list that holds a copy of `items`.
    #[inline]
    pub fn new(heap: &'a Heap, ty: ListType, items: &[Value<'a>]) -> Self {
        Self::over(ty, heap.copy_slice(items))
    }

    #[inline]
    pub fn from_fn(heap: &'a Heap, ty: ListType, length: usize, item: impl FnMut(usize) -> Value<'a>) -> Self {
        Self::over(ty, heap.fill_slice(length, item))
    }

    #[inline]
    fn over(ty: ListType, items: &'a mut [Value<'a>]) -> Self {
        Self { items: Cell::from_mut(items).as_slice_of_cells(), ty, is_nil: false }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.items.is_empty()
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value<'a>> {
        self.items.get(index).map(Cell::get)
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator + Clone {
        self.items.iter().map(Cell::get)
    }

    /// The items in `range`, shared with this list.
    pub fn slice(self, range: Range<usize>) -> Option<Self> {
        Some(Self { items: self.items.get(range)?, ..self })
    }

    pub(crate) fn copy_within(self, depth: Depth<'a>) -> Outcome<Self> {
        let depth = depth.descend(self.len())?;
        let copy = Self::from_fn(depth.heap(), self.ty, self.len(), |index| self.items[index].get());
        for item in copy.items {
            item.set(item.get().copy_within(depth)?);
        }
        Ok(copy)
    }
}
