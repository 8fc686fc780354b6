//! Def-use chains: snapshots that a pass takes in one sweep over the code.

use seldag_base::{BitSet, IndexVec, Lists};

use crate::ir::function::Function;
use crate::ir::ids::Instruction;
use crate::ir::instruction::{InstructionData, Operand, RegisterOperand};
use crate::ir::registers::VirtualRegister;

/// The instruction that defines each virtual register.
pub struct Definitions(IndexVec<VirtualRegister, Option<Instruction>>);

impl Definitions {
    /// Finds them in one pass.
    pub fn new(function: &Function) -> Self {
        let mut definitions = IndexVec::filled(None, function.classes.len());
        function.for_each_in_any_order(|instruction, data| {
            for register in data.definitions().iter().filter_map(Operand::virtual_register) {
                definitions[register] = Some(instruction);
            }
        });
        Self(definitions)
    }

    /// The definition of the register that `operand` names in whole or in half, unless the
    /// register was added after this snapshot.
    pub fn of(&self, operand: Operand) -> Option<Instruction> {
        *self.0.get(operand.virtual_register()?)?
    }

    /// The instruction whose first result is all of `operand`.
    pub fn data<'a>(
        &self,
        function: &'a Function,
        operand: Operand,
    ) -> Option<&'a InstructionData> {
        Some(&function[self.of(operand)?]).filter(|data| data.operands[0] == operand.untied())
    }
}

/// The instructions that read each virtual register, once for each operand.
pub struct Users(Lists<VirtualRegister, Instruction>);

impl Users {
    /// Finds them in one pass.
    pub fn new(function: &Function) -> Self {
        Self::of(function, |_| true)
    }

    /// The same, with none for the registers that are not wanted.
    pub(crate) fn of(function: &Function, is_wanted: impl Fn(VirtualRegister) -> bool) -> Self {
        let mut uses = Vec::with_capacity(function.instruction_count());
        function.for_each_instruction(|user, data| {
            for used in data.uses().iter().filter_map(Operand::virtual_register) {
                if is_wanted(used) {
                    uses.push((used, user));
                }
            }
        });
        Self(Lists::group(function.classes.len(), &uses))
    }
}

impl std::ops::Index<VirtualRegister> for Users {
    type Output = [Instruction];

    fn index(&self, register: VirtualRegister) -> &[Instruction] {
        &self.0[register]
    }
}

/// How many operands read each virtual register.
pub(crate) fn use_counts(function: &Function) -> IndexVec<VirtualRegister, u32> {
    let mut counts = IndexVec::filled(0, function.classes.len());
    function.for_each_in_any_order(|_, data| {
        for used in data.uses().iter().filter_map(Operand::virtual_register) {
            counts[used] += 1;
        }
    });
    counts
}

/// The registers that are copied, tied or passed to a phi. A constant among them is best made just
/// there, straight into the register that it is copied to.
pub(crate) fn copied_registers(function: &Function) -> BitSet<VirtualRegister> {
    let mut copied = BitSet::new(function.classes.len());
    function.for_each_in_any_order(|_, data| {
        let is_copied =
            |operand: &&Operand| data.opcode.row().is_none() || operand.tied_to().is_some();
        for register in data.uses().iter().filter(is_copied).filter_map(Operand::virtual_register) {
            copied.insert(register);
        }
    });
    copied
}

/// Values that stand in for registers.
pub(crate) struct Replacements(IndexVec<VirtualRegister, Option<RegisterOperand>>);

impl Replacements {
    pub fn new(function: &Function) -> Self {
        Self(IndexVec::filled(None, function.classes.len()))
    }

    /// Both are virtual.
    pub fn insert(&mut self, old: Operand, new: Operand) {
        if let (Some(old), Operand::Register(new)) = (old.virtual_register(), new) {
            self.0[old] = Some(new);
        }
    }

    pub fn apply(&self, operand: &mut Operand) {
        while let Operand::Register(named) = operand
            && let Some(new) = named.register.as_virtual().and_then(|register| self.0[register])
        {
            named.register = new.register;
            named.half = named.half.or(new.half);
        }
    }

    /// Tells a debugger's notes where the replaced values have gone.
    pub fn report(&self, function: &mut Function) {
        let pairs = self.0.enumerate().filter_map(|(old, &new)| Some((old, new?)));
        function.note_replacements(pairs.map(|(old, new)| (old.into(), Operand::Register(new))));
    }

    pub fn apply_everywhere(&self, function: &mut Function) {
        if self.0.iter().all(Option::is_none) {
            return;
        }
        for instruction in (0..function.instruction_count()).map(Instruction::new) {
            if function.block_of(instruction).is_some() {
                for operand in function[instruction].uses_mut() {
                    self.apply(operand);
                }
            }
        }
    }
}
