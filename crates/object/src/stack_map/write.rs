//! Writes the `.llvm_stackmaps` section, in version 3 of LLVM's format: functions, large constants,
//! and then all records.

use rustc_hash::FxHashMap;
use seldag_base::Align;

use crate::data::{Data, Reference};
use crate::ids::GlobalSymbol;
use crate::module::{Module, ModuleItem, Placement};
use crate::section::{Section, SectionFlags, SectionKind};
use crate::stack_map::records::{Location, Record, StackMap};
use crate::symbol::Symbol;
use crate::target::Target;

const VERSION: u64 = 3;

struct FieldWriter<'a> {
    target: &'a Target,
    data: Data,
}

impl FieldWriter<'_> {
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
        for &(register, size) in &record.live {
            self.push(&[(register.into(), 2), (0, 1), (size.into(), 1)]);
        }
        self.align();
    }
}

impl Module<'_> {
    /// Adds the section, if any function so far has a stack map.
    pub fn define_stack_maps(&mut self) {
        let writer = || FieldWriter { target: &self.target, data: Data::default() };
        let mut functions = writer();
        let mut constants = writer();
        let mut records = writer();
        let mut constant_indices = FxHashMap::default();
        let mut function_count = 0;
        let mut record_count = 0;
        for item in &self.items {
            let &ModuleItem::Function { symbol, ref chunk, .. } = item else { continue };
            let Some(map) = &chunk.stack_map else { continue };
            function_count += 1;
            record_count += map.records.len() as u64;
            functions.function(symbol, map);
            for record in &map.records {
                records.record(symbol, record, |number| {
                    let next_index = constant_indices.len();
                    *constant_indices.entry(number).or_insert_with(|| {
                        constants.push(&[(number as u64, 8)]);
                        next_index
                    })
                });
            }
        }
        if function_count == 0 {
            return;
        }

        let mut header = writer();
        header.push(&[(VERSION, 1), (0, 3)]);
        header.push(&[(function_count, 4), (constant_indices.len() as u64, 4), (record_count, 4)]);
        let mut data = header.data;
        data.append(functions.data);
        data.append(constants.data);
        data.append(records.data);
        let section = self.section(Section::new(
            ".llvm_stackmaps",
            SectionKind::Bytes,
            SectionFlags::ALLOCATED,
        ));
        self.define_data(None, Placement { section, align: Align::of(8) }, data);
    }
}
