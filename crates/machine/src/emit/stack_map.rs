//! Makes the record of each stack map site, from where allocation has left its values.

use seldag_object::Label;
use seldag_object::stack_map::{Location, Record, StackMap};

use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::Instruction;
use crate::ir::instruction::Operand;
use crate::ir::registers::{RegisterInfo, Units};
use crate::ir::stack_map::{Recorded, StackMapSite};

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
        let site = self.stack_map_site(instruction);
        let data = &self[instruction];
        let file = &self.tables.registers;
        let describe =
            |operand: &Operand| &file[operand.physical_register().expect("the site is allocated")];
        let size = |register: &RegisterInfo| file[register.class].bytes;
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
