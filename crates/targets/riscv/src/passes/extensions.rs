//! On RV64, removes the extensions of words that are extended already, and the `w` of operations
//! that need none.
//!
//! ```text
//! a = lw p                 a = lw p
//! b = addiw a, 0     =>    b = COPY a
//! ```
//!
//! Selection extends an `i32` wherever its high bits are read. Most instructions leave them right
//! anyway, and some pass on what their inputs have, round loops too. One walk forwards finds the
//! registers that may hold junk, and one backwards those whose high bits then matter. Linear.

use seldag_base::{AliasTables, BitSet, Lists};
use seldag_machine::{
    Definitions, Function, InstructionData, MachineTarget, Opcode, Operand, VirtualRegister,
};

use crate::isa::table::op::*;

/// The operands that must be sign-extended words for the result to be one. `None` if that does not
/// suffice.
fn sources(data: &InstructionData) -> Option<&[Operand]> {
    let last = || data.uses().last().and_then(Operand::immediate);
    match data.opcode {
        ADDW | ADDIW | SUBW | MULW | DIVW | DIVUW | REMW | REMUW | SLLW | SRLW | SRAW | SLLIW
        | SRLIW | SRAIW => Some(&[]),
        LB | LBU | LH | LHU | LW | LUI | SLT | SLTI | SLTU | SLTIU | EXTENDED => Some(&[]),
        FEQ_S | FLT_S | FLE_S | FEQ_D | FLT_D | FLE_D | FMV_X_W | FCVT_W_S | FCVT_WU_S
        | FCVT_W_D | FCVT_WU_D => Some(&[]),
        ANDI if last() >= Some(0) => Some(&[]),
        SRLI if last() > Some(32) => Some(&[]),
        SRAI if last() >= Some(32) => Some(&[]),
        CLZ | CTZ | CPOP | CLZW | CTZW | CPOPW | ROLW | RORW | RORIW | SEXT_B | SEXT_H
        | ZEXT_H_64 | BEXT | BEXTI | PACKH | PACKW => Some(&[]),
        FEQ_H | FLT_H | FLE_H | FMV_X_H | FCVT_W_H | FCVT_WU_H => Some(&[]),
        MIN | MINU | MAX | MAXU | ANDN | ORN | XNOR => Some(data.uses()),
        BSETI | BCLRI | BINVI if last() < Some(31) => Some(data.uses()),
        CZERO_EQZ | CZERO_NEZ => Some(&data.uses()[..1]),
        LI | Opcode::PHI | Opcode::COPY | AND | OR | XOR | ANDI | ORI | XORI | SRAI => {
            Some(data.uses())
        }
        MOVE_UNLESS => Some(&data.uses()[..2]),
        _ => None,
    }
}

pub fn remove_extensions(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    let all = function.all_instructions();
    let definitions = Definitions::new(function);
    // Junk starts at some instructions, and flows through others.
    let mut flows = Vec::new();
    let mut pending = Vec::new();
    for data in all.iter().map(|&instruction| &function[instruction]) {
        for result in data.definitions().iter().filter_map(Operand::virtual_register) {
            let is_plain = |source: &Operand| {
                source.physical_register().is_none()
                    && source.immediate().is_none_or(|number| i32::try_from(number).is_ok())
            };
            match sources(data).filter(|sources| sources.iter().all(is_plain)) {
                Some(sources) => flows.extend(
                    sources.iter().filter_map(Operand::virtual_register).map(|from| (from, result)),
                ),
                None => pending.push(result),
            }
        }
    }
    let flows = Lists::group(function.classes.len(), &flows);
    let junk = closure(pending, |register, pending| pending.extend(&flows[register]));

    // An extension of a clean register goes. Its source must then stay clean.
    let mut pending = Vec::new();
    for &instruction in &all {
        let data = &mut function[instruction];
        if let (ADDIW, &[source, Operand::Immediate(0)]) = (data.opcode, data.uses())
            && let Some(source) = source.virtual_register().filter(|&source| !junk.contains(source))
        {
            pending.push(source);
            make_copy(data);
        } else if data.opcode == SRAIW
            && let Some(source) = data.operands[1].virtual_register()
            && !junk.contains(source)
        {
            pending.push(source);
            data.opcode = SRAI;
        }
    }
    let needed = closure(pending, |register, pending| {
        let sources =
            definitions.of(register.into()).and_then(|definition| sources(&function[definition]));
        pending.extend(sources.into_iter().flatten().filter_map(Operand::virtual_register));
    });

    let is_free = |operand: Operand| {
        operand.virtual_register().is_some_and(|register| !needed.contains(register))
    };
    for instruction in all {
        if function[instruction].opcode == SRLIW
            && definitions.data(function, function[instruction].operands[1]).is_some_and(is_natural)
        {
            function[instruction].opcode = SRLI;
        }
        let data = &mut function[instruction];
        match data.opcode {
            EXTENDED => make_copy(data),
            // These have more compressed forms.
            ADDW if is_free(data.operands[0]) => data.opcode = ADD,
            MULW if is_free(data.operands[0]) => data.opcode = MUL,
            SLLIW if is_free(data.operands[0]) => data.opcode = SLLI,
            ZERO_EXTEND if is_free(data.operands[1]) => {
                let source = definitions.of(data.operands[1]);
                if let Some(load) = source.filter(|&load| matches!(function[load].opcode, LW | LWU))
                {
                    function[load].opcode = LWU;
                    function[instruction].opcode = SLLI;
                    if function[instruction].operands[2] == Operand::Immediate(0) {
                        make_copy(&mut function[instruction]);
                    }
                }
            }
            _ => {}
        }
    }
}

/// Whether the result is a word that is extended and not negative, whatever the operands are.
fn is_natural(data: &InstructionData) -> bool {
    let last = data.uses().last().and_then(Operand::immediate);
    match data.opcode {
        LBU | LHU | ZEXT_H_64 => true,
        ANDI => last >= Some(0),
        SRLIW => last > Some(0),
        SRLI => last > Some(32),
        _ => false,
    }
}

fn make_copy(data: &mut InstructionData) {
    data.opcode = Opcode::COPY;
    data.operands.truncate(2);
}

/// The `pending` registers, and all that `step` leads to from them.
fn closure(
    mut pending: Vec<VirtualRegister>,
    step: impl Fn(VirtualRegister, &mut Vec<VirtualRegister>),
) -> BitSet<VirtualRegister> {
    let mut reached = BitSet::default();
    while let Some(register) = pending.pop() {
        if reached.insert(register) {
            step(register, &mut pending);
        }
    }
    reached
}
