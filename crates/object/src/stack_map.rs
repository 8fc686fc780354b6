//! The `.llvm_stackmaps` section, in version 3 of LLVM's format: functions, large constants, and
//! then all records.

use rustc_hash::FxHashMap;
use seldag_base::Align;

use crate::module::Item;
use crate::{
    Data, GlobalSymbol, Label, Module, Placement, Reference, Section, SectionFlags, SectionKind,
    Symbol, Target,
};

const VERSION: u64 = 3;

/// Where a value is. Registers go by their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In a register.
    Register(u8),
    /// It is a register plus an offset.
    Direct(u8, i32),
    /// In memory, at a register plus an offset.
    Indirect(u8, i32),
    /// It is this number.
    Constant(i64),
}

/// What is known at one place in the code.
#[derive(Clone, Debug)]
pub struct Record {
    /// The user's name for it.
    pub id: u64,
    /// The place.
    pub label: Label,
    /// Each value, with its size in bytes.
    pub locations: Vec<(Location, u16)>,
    /// The registers that are live after a patch point, with their sizes.
    pub live: Vec<(u8, u8)>,
}

/// The records of one function.
#[derive(Clone, Debug)]
pub struct StackMap {
    /// The size of its frame, unless that varies.
    pub frame_bytes: Option<u64>,
    /// In the order of the code.
    pub records: Vec<Record>,
}

struct Writer<'a> {
    target: &'a Target,
    data: Data,
}

impl Writer<'_> {
    /// Appends numbers, each given with its size.
    fn push(&mut self, fields: &[(u64, u8)]) {
        self.data.push_bytes(
            &fields
                .iter()
                .flat_map(|&(number, size)| self.target.bytes(number, size))
                .collect::<Vec<_>>(),
        );
    }

    fn align(&mut self) {
        self.data.push_zeros(self.data.size().next_multiple_of(8) - self.data.size());
    }

    fn function(&mut self, function: GlobalSymbol, map: &StackMap) {
        let size = if self.target.is_64_bit { 8 } else { 4 };
        let padding = if self.target.is_big_endian { [8 - size, 0] } else { [0, 8 - size] };
        self.data.push_zeros(padding[0].into());
        self.data.push_reference(Reference {
            size,
            address: Symbol::Global(function).into(),
            minus: None,
        });
        self.data.push_zeros(padding[1].into());
        self.push(&[(map.frame_bytes.unwrap_or(u64::MAX), 8), (map.records.len() as u64, 8)]);
    }

    fn record(
        &mut self,
        function: GlobalSymbol,
        record: &Record,
        mut constant_index: impl FnMut(i64) -> usize,
    ) {
        self.push(&[(record.id, 8)]);
        let address = Symbol::LabelIn { function, label: record.label }.into();
        self.data.push_reference(Reference {
            size: 4,
            address,
            minus: Some(Symbol::Global(function)),
        });
        self.push(&[(0, 2), (record.locations.len() as u64, 2)]);
        for &(location, size) in &record.locations {
            let (kind, register, number) = match location {
                Location::Register(register) => (1, register, 0),
                Location::Direct(register, offset) => (2, register, offset),
                Location::Indirect(register, offset) => (3, register, offset),
                Location::Constant(number) if let Ok(small) = number.try_into() => (4, 0, small),
                Location::Constant(number) => (5, 0, constant_index(number) as i32),
            };
            self.push(&[
                (kind, 1),
                (0, 1),
                (size.into(), 2),
                (register.into(), 2),
                (0, 2),
                (number as u64, 4),
            ]);
        }
        self.align();
        self.push(&[(0, 2), (record.live.len() as u64, 2)]);
        record.live.iter().for_each(|&(register, size)| {
            self.push(&[(register.into(), 2), (0, 1), (size.into(), 1)])
        });
        self.align();
    }
}

impl Module<'_> {
    /// Adds the section, if any function so far has a stack map.
    pub fn define_stack_maps(&mut self) {
        let [mut head, mut functions, mut constants, mut records] =
            [(); 4].map(|()| Writer { target: &self.target, data: Data::default() });
        let (mut indices, mut counts) = (FxHashMap::default(), [0; 2]);
        for item in &self.items {
            let &Item::Function { symbol, ref chunk, .. } = item else { continue };
            let Some(map) = &chunk.stack_map else { continue };
            counts = [counts[0] + 1, counts[1] + map.records.len() as u64];
            functions.function(symbol, map);
            for record in &map.records {
                records.record(symbol, record, |number| {
                    let count = indices.len();
                    *indices.entry(number).or_insert_with(|| {
                        constants.push(&[(number as u64, 8)]);
                        count
                    })
                });
            }
        }
        if counts[0] > 0 {
            head.push(&[
                (VERSION, 1),
                (0, 3),
                (counts[0], 4),
                (indices.len() as u64, 4),
                (counts[1], 4),
            ]);
            let mut data = head.data;
            [functions, constants, records].into_iter().for_each(|part| data.append(part.data));
            let section = self.section(Section::new(
                ".llvm_stackmaps",
                SectionKind::Bytes,
                SectionFlags::ALLOCATED,
            ));
            self.define_data(None, Placement { section, align: Align::of(8) }, data);
        }
    }
}
