//! Small questions about a function that many passes ask.

use seldag_base::{Base, MemRef};

use crate::ir::description::{Description, Opcode, Properties};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::ir::registers::{RegisterClass, Units};

impl Function {
    /// Every instruction in layout order, as a snapshot that stays valid while the function
    /// changes.
    pub fn all_instructions(&self) -> Vec<Instruction> {
        let mut all = Vec::with_capacity(self.instruction_count());
        self.for_each_instruction(|instruction, _| all.push(instruction));
        all
    }

    /// Whether some virtual register is scalable.
    pub fn has_scalable_values(&self) -> bool {
        let registers = &self.tables.registers;
        registers.classes.last().is_some_and(|class| class.group.is_some())
            && self.classes.iter().any(|&class| registers[class].group.is_some())
    }

    /// The phis that open a block.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Instruction> {
        self.instructions(block).take_while(|&instruction| self[instruction].opcode == Opcode::PHI)
    }

    /// From the last to the first.
    pub fn terminators(&self, block: Block) -> impl Iterator<Item = Instruction> {
        self.instructions_backwards(block)
            .take_while(|&instruction| self.describe(instruction).is_terminator())
    }

    /// Whether an instruction has any of these properties.
    pub fn has(&self, instruction: Instruction, any_of: Properties) -> bool {
        self.describe(instruction).properties.intersects(any_of)
    }

    /// The class of a register operand, or of the half that it names.
    #[inline]
    pub fn class_of(&self, operand: Operand) -> RegisterClass {
        let registers = &self.tables.registers;
        let Operand::Register(named) = operand else {
            panic!("{operand:?} is no register");
        };
        let class = match named.register.as_virtual() {
            Some(register) => self.classes[register],
            None => registers[named.register.as_physical().expect("it is not virtual")].class,
        };
        named.half.and(registers[class].half).unwrap_or(class)
    }

    /// The units of the physical registers among `operands`.
    pub fn units_of(&self, operands: &[Operand]) -> Units {
        let mut units = Units::NONE;
        for operand in operands {
            if let Some(register) = operand.physical_register() {
                units |= self.tables.registers[register].units;
            }
        }
        units
    }

    /// The physical registers that `instruction` reads.
    #[inline(always)]
    pub fn units_read(&self, instruction: Instruction) -> Units {
        self.units_of(self[instruction].uses()) | self.describe(instruction).implicit_uses
    }

    /// The physical registers that `instruction` writes or, as a call, clobbers.
    #[inline(always)]
    pub fn units_written(&self, instruction: Instruction) -> Units {
        self.units_of(self[instruction].definitions())
            | self.units_clobbered(self.describe(instruction))
    }

    /// Those among them that no operand names.
    pub(crate) fn units_clobbered(&self, description: &Description) -> Units {
        if description.properties.contains(Properties::CALL) {
            description.implicit_definitions | self.tables.registers.caller_saved()
        } else {
            description.implicit_definitions
        }
    }

    /// Whether `instruction` names a physical register, or reads or writes one without naming it.
    pub(crate) fn touches_physical_registers(&self, instruction: Instruction) -> bool {
        let description = self.describe(instruction);
        description.implicit_uses | description.implicit_definitions != Units::NONE
            || self[instruction]
                .operands
                .iter()
                .any(|operand| operand.physical_register().is_some())
    }

    /// Whether `instruction` gives the same single result wherever in the function it stands.
    pub fn is_rematerializable(&self, instruction: Instruction) -> bool {
        let is_fixed = |operand: &Operand| match *operand {
            Operand::Register(_) => false,
            Operand::Slot(_) | Operand::Immediate(_) | Operand::Block(_) | Operand::Address(_) => {
                true
            }
        };
        let data = &self[instruction];
        // The address of a slot is one addition to a register that stays put.
        let is_slot_address = || {
            matches!(data.uses(), [Operand::Slot(_), _])
                && (self.describe(instruction).properties
                    - Properties::COMMUTATIVE
                    - Properties::SHORTER_IN_PLACE)
                    .is_empty()
        };
        (self.has(instruction, Properties::REMATERIALIZABLE) || is_slot_address())
            && data.definition_count == 1
            && data.uses().iter().all(is_fixed)
            && !self.loads_variable(instruction)
    }

    /// Whether `instruction` reads memory that may change.
    fn loads_variable(&self, instruction: Instruction) -> bool {
        let is_constant = |access: &MemRef| access.base == Base::Constant && !access.is_ordered();
        self.has(instruction, Properties::LOADS)
            && !self.access(instruction).is_some_and(is_constant)
    }

    /// Whether the results of `instruction` are virtual, depend on its virtual operands alone, and
    /// are all that it does.
    pub fn is_pure(&self, instruction: Instruction) -> bool {
        !self.has(instruction, Properties::EFFECTS)
            && !self.loads_variable(instruction)
            && self.is_self_contained(instruction)
    }

    /// Whether `instruction` has one result, which it loads by an access that may move or shrink.
    pub(crate) fn is_plain_load(&self, instruction: Instruction) -> bool {
        self[instruction].definition_count == 1
            && self.has(instruction, Properties::LOADS)
            && !self.has(instruction, Properties::EFFECTS)
            && self.access(instruction).is_some_and(|access| !access.is_ordered())
    }

    /// Whether `instruction` is pure, and harmless on paths that did not run it.
    pub fn is_speculatable(&self, instruction: Instruction) -> bool {
        self.is_pure(instruction)
            && self.access(instruction).is_none_or(|access| access.is_dereferenceable)
    }

    /// Whether `instruction` depends neither on physical registers nor on its place in the code.
    pub(crate) fn is_self_contained(&self, instruction: Instruction) -> bool {
        let data = &self[instruction];
        let description = self.describe(instruction);
        let is_free = |operand: &Operand| match *operand {
            Operand::Register(named) => named.register.as_virtual().is_some(),
            Operand::Block(_) => false,
            Operand::Slot(_) | Operand::Immediate(_) | Operand::Address(_) => true,
        };
        data.opcode != Opcode::UNDEFINED
            && description.implicit_uses | description.implicit_definitions == Units::NONE
            && data.operands.iter().all(is_free)
    }

    /// The target of `block`, if it ends in nothing but a direct jump.
    pub fn only_jump(&self, block: Block) -> Option<Block> {
        let jump = self.if_terminator(self.last(block))?;
        if self.if_terminator(self.previous(jump)).is_some() {
            return None;
        }
        self[jump].target().filter(|_| !self.has(jump, Properties::CONDITIONAL))
    }

    /// The conditional branch and the jump of a block that ends in just these two.
    pub fn two_way_branch(&self, block: Block) -> Option<[Instruction; 2]> {
        let jump = self.if_terminator(self.last(block))?;
        let branch = self.if_terminator(self.previous(jump))?;
        (self.if_terminator(self.previous(branch)).is_none()
            && self[jump].target().is_some()
            && self[branch].target().is_some())
        .then_some([branch, jump])
    }

    fn if_terminator(&self, instruction: Option<Instruction>) -> Option<Instruction> {
        instruction.filter(|&instruction| self.describe(instruction).is_terminator())
    }

    /// Whether `block` ends in a branch to the address in a register.
    pub fn ends_in_indirect_branch(&self, block: Block) -> bool {
        self.last(block)
            .is_some_and(|last| self.has(last, Properties::BRANCH) && self[last].target().is_none())
    }

    /// The same, unless that comes from a jump table.
    pub fn ends_in_computed_goto(&self, block: Block) -> bool {
        self.blocks[block].jump_table.is_none() && self.ends_in_indirect_branch(block)
    }
}
