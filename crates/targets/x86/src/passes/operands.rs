//! The same instruction with its operands exchanged, or with one of them in memory.

use seldag_machine::{
    Function, InstructionData, MemoryOperands, Opcode, Operand, Properties, TwoAddress,
};
use seldag_object::Modifier;

use crate::isa::descriptions;
use crate::isa::memory::Memory;
use crate::isa::row::Traits;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;
use crate::isa::table::{self, try_sized};
use crate::select::test::{Outcome, Test};

/// How many rows apart the three orders of a fused multiply-add may lie.
const FMA_DISTANCE: usize = 8;

impl Subtarget {
    /// An instruction with the same result, whose uses `first` and `second` are exchanged.
    fn swapped(
        &self,
        data: &InstructionData,
        first: usize,
        second: usize,
    ) -> Option<InstructionData> {
        let positions = [first.min(second), first.max(second)];
        let properties = descriptions::tables(*self).describe(data.opcode).properties;
        let mut outcome = None;
        let opcode = match (data.opcode, positions) {
            (MOVE32_IF | MOVE64_IF | MOVE32_IF_LOADED | MOVE64_IF_LOADED, [2, 3]) => {
                let Outcome::Code(code) = Outcome::of(data.uses()[1]) else { return None };
                outcome = Some(code.inverse());
                data.opcode
            }
            (TEST8_RR | TEST16_RR | TEST32_RR | TEST64_RR, _) => data.opcode,
            (_, [0, 1]) if properties.contains(Properties::COMMUTATIVE) => data.opcode,
            _ => reordered_fma(data.opcode, positions)?,
        };
        let mut swapped = InstructionData { opcode, ..data.clone() };
        let uses = swapped.uses_mut();
        [uses[first], uses[second]] = [uses[second].untied(), uses[first].untied()];
        if let Some(code) = outcome {
            uses[1] = code.into();
        }
        Some(swapped)
    }

    /// The real instruction `user`, with `memory` in place of a use.
    fn reading(
        &self,
        user: &InstructionData,
        position: usize,
        memory: &[Operand],
    ) -> Option<InstructionData> {
        let replaced = |user: &InstructionData, position| {
            let opcode = table::load_form(user.opcode, position)?;
            let uses = user.uses();
            let uses = [&uses[..position], memory, &uses[position + 1..]].concat();
            Some(InstructionData::new(opcode, user.definitions(), &uses))
        };
        replaced(user, position).or_else(|| {
            let other = (0..3).find(|&other| table::load_form(user.opcode, other).is_some())?;
            replaced(&self.swapped(user, position, other)?, other)
        })
    }
}

/// The fused multiply-add that does the same once two of its uses are exchanged. The high half of
/// the opcode's byte tells which use is the addend.
fn reordered_fma(opcode: Opcode, [first, second]: [usize; 2]) -> Option<Opcode> {
    const BY_ADDEND: [u8; 3] = [0xb0, 0x90, 0xa0];
    let row = table::row(opcode).filter(|row| row.has(Traits::VEX) && row.map == 2)?;
    let addend = BY_ADDEND.iter().position(|&order| order == row.opcode & 0xf0)?;
    let registers = if table::memory_position(opcode).is_some() { 2 } else { 3 };
    if row.opcode & 0xf < 6 || second >= registers {
        return None;
    }
    let addend = if addend == first || addend == second { first + second - addend } else { addend };
    let byte = BY_ADDEND[addend] | row.opcode & 0xf;
    let number = opcode.row()?;
    (number.saturating_sub(FMA_DISTANCE)..=number + FMA_DISTANCE).map(Opcode::target).find(
        |&other| {
            table::row(other).is_some_and(|other| {
                (other.opcode, other.form, other.traits) == (byte, row.form, row.traits)
            })
        },
    )
}

impl TwoAddress for Subtarget {
    fn commuted(&self, data: &InstructionData, position: usize) -> Option<InstructionData> {
        self.swapped(data, data.uses().iter().position(|used| used.tied_to().is_some())?, position)
    }
}

/// How many bytes `load` puts in the low end of its result, if it does nothing else with them.
fn loaded_bytes(function: &Function, load: &InstructionData) -> Option<u32> {
    let is_move = matches!(
        load.opcode,
        MOV32_RM
            | MOV64_RM
            | MOVZXB32_RM
            | MOVZXW32_RM
            | MOVSXB32_RM
            | MOVSXW32_RM
            | MOVSXB64_RM
            | MOVSXW64_RM
            | MOVSXD64_RM
            | MOVSS_XM
            | MOVSD_XM
            | MOVD_XM
            | MOVQ_XM
            | MOVAPS_XM
            | MOVUPS_XM
            | MOVDQA_XM
            | MOVDQU_XM
            | MOVAPS_YM
            | MOVUPS_YM
            | MOVDQA_YM
            | MOVDQU_YM
    );
    // The linker rewrites the load of a thread-local offset, and expects a move.
    let is_rewritten = |operand: &Operand| match *operand {
        Operand::Address(address) => matches!(
            function.addresses[address].modifier,
            Modifier::InitialExec | Modifier::InitialExecGot
        ),
        _ => false,
    };
    table::memory_bytes(load.opcode).filter(|_| is_move && !load.uses().iter().any(is_rewritten))
}

impl MemoryOperands for Subtarget {
    fn with_load(
        &self,
        function: &Function,
        load: &InstructionData,
        user: &InstructionData,
        position: usize,
    ) -> Option<InstructionData> {
        let loaded = loaded_bytes(function, load)?;
        let align = function.accesses[load.access?].align.bytes();
        let has_avx = self.has(Features::AVX);
        let is_safe = |folded: &InstructionData| {
            table::memory_bytes(folded.opcode).is_some_and(|bytes| {
                let is_aligned = align >= bytes.into();
                bytes <= loaded && (is_aligned || !table::needs_alignment(folded.opcode, has_avx))
            })
        };
        let opcode = match user.opcode {
            // The load clears the high half.
            MOVQ_XR if load.opcode == MOV32_RM => {
                return Some(InstructionData::new(MOVD_XM, user.definitions(), load.uses()));
            }
            MOVQ_XR if load.opcode == MOV64_RM => {
                return Some(InstructionData::new(MOVQ_XM, user.definitions(), load.uses()));
            }
            BRANCH_IF => BRANCH_IF_LOADED,
            SET_IF => SET_IF_LOADED,
            MOVE32_IF => MOVE32_IF_LOADED,
            MOVE64_IF => MOVE64_IF_LOADED,
            _ => return self.reading(user, position, load.uses()).filter(is_safe),
        };
        let place = Test::place_in(user).filter(|place| place.contains(&position))?;
        let uses = user.uses();
        let test = InstructionData::new(uses[0].opcode(), &[], &uses[place.clone()]);
        let test = self.reading(&test, position - place.start, load.uses()).filter(is_safe)?;
        let uses = [&[test.opcode.into()], &uses[1..place.start], test.uses(), &uses[place.end..]];
        Some(InstructionData::new(opcode, user.definitions(), &uses.concat()))
    }

    fn as_update(
        &self,
        function: &Function,
        load: &InstructionData,
        operation: &InstructionData,
        position: usize,
        store: &InstructionData,
    ) -> Option<InstructionData> {
        let is_store = matches!(store.opcode, MOV8_MR | MOV16_MR | MOV32_MR | MOV64_MR);
        if !is_store || store.uses()[..Memory::OPERANDS] != *load.uses() {
            return None;
        }
        let bytes = table::memory_bytes(store.opcode)?;
        let own_bytes = u32::from(table::row(operation.opcode)?.bytes);
        let is_right_size = match try_sized(operation.opcode, 32)? {
            // The low bits of these depend on no higher ones.
            ADD32_RR | SUB32_RR | AND32_RR | OR32_RR | XOR32_RR | NEG32_R | NOT32_R | ADD32_RI
            | SUB32_RI | AND32_RI | OR32_RI | XOR32_RI => bytes <= own_bytes,
            SHL32_RI | SHR32_RI | SAR32_RI | ROL32_RI | ROR32_RI => bytes == own_bytes,
            _ => false,
        };
        if !is_right_size || bytes > loaded_bytes(function, load)? {
            return None;
        }
        let mut uses = load.uses().to_vec();
        let swapped =
            if position == 0 { None } else { Some(self.swapped(operation, 0, position)?) };
        for &operand in &swapped.as_ref().unwrap_or(operation).uses()[1..] {
            uses.push(match operand {
                Operand::Immediate(number) => {
                    Operand::Immediate(seldag_dag::sign_extend(number as u64, 8 * bytes))
                }
                register => register,
            });
        }
        let opcode = table::store_form(try_sized(operation.opcode, 8 * bytes)?)?;
        Some(InstructionData::new(opcode, &[], &uses))
    }
}

/// See [`seldag_machine::MachineTarget::rebased`].
pub fn rebased(
    data: &InstructionData,
    old: Operand,
    new: Operand,
    distance: i64,
) -> Option<InstructionData> {
    let start = match Test::place_in(data) {
        Some(place) => place.start + table::memory_position(data.uses()[0].opcode())?,
        None => table::memory_position(data.opcode)?,
    };
    let mut memory = Memory::from_operands(&data.uses()[start..]);
    let mut displacement = memory.displacement.immediate()?;
    for (register, scale) in [(&mut memory.base, 1), (&mut memory.index, memory.scale)] {
        if *register == old.untied() {
            *register = new;
            displacement += distance * i64::from(scale);
        }
    }
    // A slot's offset must leave room for its place in the frame.
    memory.displacement = Operand::Immediate(i16::try_from(displacement).ok()?.into());
    let mut rebased = data.clone();
    rebased.uses_mut()[start..start + Memory::OPERANDS].copy_from_slice(&memory.operands());
    rebased.uses().iter().all(|used| used.register() != old.register()).then_some(rebased)
}
