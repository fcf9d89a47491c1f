//! What each function and each constant of a module refers to, by the relocations that the linker kept.

use std::collections::HashSet;
use std::ops::Range;

use wasmparser::{
    DataKind, ExternalKind, KnownCustom, Linking, Operator, Parser, Payload, RelocationType, Result, SymbolInfo,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Function(u32),
    Data { segment: u32, offset: u32, size: u32 },
}

pub struct Segment {
    /// Where its bytes are in the file.
    pub place: Range<usize>,
    pub address: i32,
    pub is_constant: bool,
}

#[derive(Default)]
pub struct References {
    pub segments: Vec<Segment>,
    exports: Vec<Item>,
    /// Where each function's code is in the file. That of an import is empty.
    bodies: Vec<Range<usize>>,
    /// Each place in the file that names an item, in order.
    mentions: Vec<(usize, Item)>,
}

impl References {
    pub fn read(file: &[u8]) -> Result<Self> {
        let mut this = Self::default();
        let (mut section_starts, mut symbols) = (Vec::new(), Vec::new());
        for payload in Parser::new(0).parse_all(file) {
            let payload = payload?;
            section_starts.extend(payload.as_section().map(|(_, place)| place.start));
            match payload {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        this.bodies.extend(matches!(import?.ty, wasmparser::TypeRef::Func(_)).then_some(0..0));
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        this.exports
                            .extend((export.kind == ExternalKind::Func).then_some(Item::Function(export.index)));
                    }
                }
                Payload::CodeSectionEntry(body) => this.bodies.push(body.range()),
                Payload::DataSection(segments) => {
                    this.segments = segments.into_iter().map(|data| segment(data?)).collect::<Result<_>>()?;
                }
                Payload::CustomSection(section) => match section.as_known() {
                    KnownCustom::Linking(linking) => {
                        linking.into_iter().try_for_each(|part| this.read_linking(part?, &mut symbols))?;
                    }
                    KnownCustom::Reloc(relocations) => {
                        let start = section_starts[relocations.section_index() as usize];
                        for entry in relocations.entries() {
                            let entry = entry?;
                            // That kind's index is of a type, not of a symbol.
                            if entry.ty != RelocationType::TypeIndexLeb
                                && let Some(item) = symbols[entry.index as usize]
                            {
                                this.mentions.push((start + entry.offset as usize, item));
                            }
                        }
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        this.mentions.sort_by_key(|&(place, _)| place);
        Ok(this)
    }

    fn read_linking(&mut self, part: Linking<'_>, symbols: &mut Vec<Option<Item>>) -> Result<()> {
        match part {
            Linking::SymbolTable(table) => {
                *symbols = table.into_iter().map(|it| it.map(item)).collect::<Result<_>>()?
            }
            Linking::SegmentInfo(infos) => {
                for (segment, info) in self.segments.iter_mut().zip(infos) {
                    segment.is_constant = info?.name == ".rodata";
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Where an item is in the file. Variables that start as zeros have no place there.
    pub fn place(&self, item: Item) -> Range<usize> {
        match item {
            Item::Function(index) => self.bodies[index as usize].clone(),
            Item::Data { segment, offset, size } => self.segments.get(segment as usize).map_or(0..0, |segment| {
                let start = segment.place.start + offset as usize;
                start..start + size as usize
            }),
        }
    }

    /// All that the exports lead to, by calls and by pointers, without entering one of these functions.
    pub fn reach_without(&self, gates: &[Item]) -> HashSet<Item> {
        let (mut pending, mut reached) = (self.exports.clone(), HashSet::new());
        while let Some(item) = pending.pop() {
            if !gates.contains(&item) && reached.insert(item) {
                let place = self.place(item);
                let later = &self.mentions[self.mentions.partition_point(|&(at, _)| at < place.start)..];
                pending.extend(later.iter().take_while(|&&(at, _)| at < place.end).map(|&(_, item)| item));
            }
        }
        reached
    }
}

fn item(symbol: SymbolInfo<'_>) -> Option<Item> {
    match symbol {
        SymbolInfo::Func { index, .. } => Some(Item::Function(index)),
        SymbolInfo::Data { symbol: Some(it), .. } => {
            Some(Item::Data { segment: it.index, offset: it.offset, size: it.size })
        }
        _ => None,
    }
}

fn segment(data: wasmparser::Data<'_>) -> Result<Segment> {
    let DataKind::Active { offset_expr, .. } = data.kind else { unreachable!("the module has no shared memory") };
    let Operator::I32Const { value: address } = offset_expr.get_operators_reader().read()? else {
        unreachable!("the module is linked at a fixed address")
    };
    Ok(Segment { place: data.range.end - data.data.len()..data.range.end, address, is_constant: false })
}
