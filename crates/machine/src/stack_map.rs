//! The stack maps of a function: what each site records, and where allocation has left it.

use seldag_object::Label;
use seldag_object::stack_map::{Location, Record, StackMap};

use crate::{Function, Instruction, Operand, Properties, Units};

/// How one value is recorded. The number of all but a constant is its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorded {
    /// In the record itself. It takes no operand.
    Constant(i64),
    /// In a register, which is an operand.
    Register(u16),
    /// As the address of a slot. The slot and an offset are operands.
    Address(u16),
    /// In a slot, with the same operands.
    Memory(u16),
}

/// A `stackmap` or `patchpoint`.
///
/// The uses of its instruction are the site's number, its callee, and then the operands of what it
/// records. A callee of zero is not called. Unless the instruction is a call, a result is recorded
/// first.
#[derive(Clone, Debug)]
pub struct StackMapSite {
    /// The user's name for it.
    pub id: u64,
    /// How much code it sets aside.
    pub bytes: u32,
    /// Its record lists the registers that are live after it.
    pub is_patch_point: bool,
    /// In the order of the record.
    pub recorded: Vec<Recorded>,
}

/// What a function tells a runtime about its values.
#[derive(Clone, Debug, Default)]
pub struct StackMaps {
    /// By number.
    pub sites: Vec<StackMapSite>,
    /// Set once the frame is built, unless its size varies.
    pub frame_bytes: Option<u64>,
}

impl Function {
    /// The site that an instruction stands for.
    pub fn stack_map_site(&self, instruction: Instruction) -> &StackMapSite {
        let number =
            self[instruction].uses()[0].immediate().expect("the first use is the site's number");
        &self.frame.stack_maps.sites[number as usize]
    }

    /// The record of an allocated site that starts at `label`, and after which the units `live`
    /// are.
    pub fn stack_map_record(&self, instruction: Instruction, label: Label, live: Units) -> Record {
        let (site, data, file) =
            (self.stack_map_site(instruction), &self[instruction], &self.tables.registers);
        let describe =
            |operand: &Operand| &file[operand.physical_register().expect("the site is allocated")];
        let size = |register: &crate::RegisterInfo| file[register.class].bytes;
        let mut operands = data.uses()[2..].iter();
        let mut next = || operands.next().expect("each location has its operands");
        let results = data
            .definitions()
            .iter()
            .filter(|_| !self.has(instruction, Properties::CALL))
            .map(describe);
        let results =
            results.map(|register| (Location::Register(register.encoding), size(register) as u16));
        let values = site.recorded.iter().map(|&recorded| match recorded {
            Recorded::Constant(number) => (Location::Constant(number), 8),
            Recorded::Register(size) => (Location::Register(describe(next()).encoding), size),
            Recorded::Address(size) | Recorded::Memory(size) => {
                let place = if recorded == Recorded::Address(size) {
                    Location::Direct
                } else {
                    Location::Indirect
                };
                (
                    place(describe(next()).encoding, next().immediate().unwrap_or_default() as i32),
                    size,
                )
            }
        });
        let live = file
            .registers
            .iter()
            .filter(|at| site.is_patch_point && at.halves.is_none() && at.units.intersects(live));
        Record {
            id: site.id,
            label,
            locations: results.chain(values).collect(),
            live: live.map(|register| (register.encoding, size(register) as u8)).collect(),
        }
    }

    /// The function's part of the module's stack maps, if it has any `records`.
    pub fn stack_map(&self, records: Vec<Record>) -> Option<StackMap> {
        (!records.is_empty())
            .then_some(StackMap { frame_bytes: self.frame.stack_maps.frame_bytes, records })
    }
}
