//! Register allocation: from machine SSA to physical registers and spill slots.
//!
//! 1. [`program`] numbers the code and reduces phis, copies, pairs and ties to *transfers* between
//!    *lanes*. A lane is a register that is no pair, or one half of a pair.
//! 2. [`webs`] finds where each lane is live, and coalesces the ends of transfers into *webs*.
//! 3. [`assign`] gives registers to *pieces* of webs. A web starts as one piece; one that finds no
//!    register evicts lighter pieces, or is cut by [`split`]. What no piece covers lives on the
//!    stack or is rematerialized.
//! 4. [`resolve`] rewrites operands and adds a move wherever a value changes place, ordered by
//!    [`moves`].
//!
//! The code is not touched until the last step, so no analysis is ever updated. The cost is linear
//! in the size of the live ranges: evictions are counted for each piece, and splitting draws on a
//! budget.
//!
//! Unoptimised code takes the much quicker way of [`local`], unless it constrains physical
//! registers.

mod assign;
mod check;
mod compact;
mod copies;
mod cut;
mod local;
mod moves;
mod occupancy;
mod piece;
mod program;
mod resolve;
mod split;
mod webs;

use seldag_base::{Align, Base, Cfg, MemRef};

use smallvec::SmallVec;

use crate::{
    Block, Error, Frequencies, Function, Goal, Instruction, InstructionData, MachineTarget, Opcode,
    Operand, Position, RegisterClass, Slot, SlotKind, Units,
};

/// Replaces every virtual register, and every generic instruction but `LABEL` and `ASSEMBLY`.
///
/// With `is_checked`, an independent checker then proves that each instruction reads the values
/// that it read before.
pub fn allocate(
    function: &mut Function,
    target: &dyn MachineTarget,
    is_checked: bool,
) -> Result<(), Error> {
    let cfg = function.cfg();
    for block in function.blocks.indices().filter(|&block| !cfg.is_reachable(block)) {
        while let Some(dead) = function.first(block) {
            function.remove(dead);
        }
    }
    function.layout.retain(|&block| cfg.is_reachable(block));
    let abrupt = abrupt_blocks(function, &cfg);
    let is_quick = function.goal == Goal::CompileTime;
    for &block in if is_quick { cfg.reverse_postorder() } else { &abrupt } {
        demote_phis(function, target, &cfg, block);
    }
    let original = is_checked.then(|| function.clone());
    let reserved = function.tables.registers.reserved
        | function.frame.reserved
        | target.reserved_registers(function);
    match is_quick.then(|| local::Survey::new(function, reserved)).flatten() {
        Some(survey) => local::allocate(function, &cfg, survey, reserved)?,
        None => allocate_globally(function, target, &abrupt, reserved)?,
    }
    if let Some(original) = original {
        check::check(&original, function, reserved).map_err(Error::Fault)?;
    }
    expand_moves(function, target);
    compact::rank_saved_registers(function, target.compact_registers(), reserved);
    Ok(())
}

fn allocate_globally(
    function: &mut Function,
    target: &dyn MachineTarget,
    abrupt: &[Block],
    reserved: Units,
) -> Result<(), Error> {
    let cfg = function.cfg();
    let frequencies = Frequencies::new(function, &cfg);
    let program = program::Program::new(function, cfg, frequencies, reserved);
    let webs = webs::Webs::new(function, &program, abrupt);
    let assignment = assign::assign(function, &program, &webs, target.compact_registers())?;
    resolve::resolve(function, target, &program, &webs, &assignment);
    copies::loosen_copies(function, reserved);
    Ok(())
}

/// A copy between classes, or of a reserved register, is an instruction like any other.
fn is_transfer(function: &Function, copy: Instruction, reserved: Units) -> bool {
    let operands = &function[copy].operands;
    function.class_of(operands[0]) == function.class_of(operands[1])
        && !function.units_of(operands).intersects(reserved)
}

/// The blocks with an incoming edge that can hold no code: those that several computed gotos reach.
/// Values enter them on the stack.
fn abrupt_blocks(function: &Function, cfg: &Cfg<Block>) -> Vec<Block> {
    let is_abrupt = |&block: &Block| {
        let mut gotos =
            cfg.predecessors(block).iter().filter(|&&from| function.ends_in_computed_goto(from));
        function.blocks[block].address_taken.is_some() && gotos.nth(1).is_some()
    };
    function.layout.iter().copied().filter(is_abrupt).collect()
}

/// Passes each phi of `block` through a slot of its own.
fn demote_phis(
    function: &mut Function,
    target: &dyn MachineTarget,
    cfg: &Cfg<Block>,
    block: Block,
) {
    let copy = |to, from| InstructionData::new(Opcode::COPY, &[to], &[from]);
    let mut next = function.first(block);
    while let Some(phi) = next.filter(|&first| function[first].opcode == Opcode::PHI) {
        next = function.next(phi);
        let result = function[phi].operands[0];
        let through = function.tables.registers[function.class_of(result)].spill_through;
        let class = through.unwrap_or(function.class_of(result));
        let slot = add_spill_slot(function, class);
        let carrier = |function: &mut Function| {
            through.map(|class| Operand::from(function.add_register(class)))
        };
        for (value, from) in function[phi]
            .incoming()
            .filter(|&(_, from)| cfg.is_reachable(from))
            .collect::<SmallVec<[_; 4]>>()
        {
            let (carrier, end) = (carrier(function), function.before_terminators(from));
            carrier.map(|carrier| function.insert(end, copy(carrier, value)));
            let store = with_access(
                function,
                target.store(carrier.unwrap_or(value), class, slot, 0),
                class,
                slot,
                0,
            );
            function.insert(end, store);
        }
        let carrier = carrier(function);
        function[phi] = with_access(
            function,
            target.load(carrier.unwrap_or(result), class, slot, 0),
            class,
            slot,
            0,
        );
        carrier.map(|carrier| function.insert(Position::After(phi), copy(result, carrier)));
    }
}

fn add_spill_slot(function: &mut Function, class: RegisterClass) -> Slot {
    let registers = &function.tables.registers;
    let bytes = registers[registers[class].spill_through.unwrap_or(class)].bytes.into();
    function.frame.add_slot(SlotKind::Spill, bytes, Align::of(bytes))
}

fn with_access(
    function: &mut Function,
    data: InstructionData,
    class: RegisterClass,
    slot: Slot,
    offset: i64,
) -> InstructionData {
    let bytes = function.tables.registers[class].bytes;
    let access = MemRef::new(
        Base::Private(slot.index() as u32),
        Some(offset as i32),
        bytes,
        Align::of(bytes.into()),
    );
    let access = function.accesses.push(MemRef { is_dereferenceable: true, ..access });
    InstructionData { access: Some(access), ..data }
}

/// Turns the generic moves between physical registers and slots into the target's instructions.
fn expand_moves(function: &mut Function, target: &dyn MachineTarget) {
    let mut generic = Vec::new();
    function.for_each_in_any_order(|instruction, data| {
        generic.extend(data.opcode.row().is_none().then_some(instruction))
    });
    generic.into_iter().for_each(|instruction| expand_move(function, target, instruction));
}

fn expand_move(function: &mut Function, target: &dyn MachineTarget, instruction: Instruction) {
    let data = &function[instruction];
    let physical =
        |operand: Operand| operand.physical_register().expect("every register is allocated");
    let origin = data.origin;
    let expanded = match (data.opcode, &data.operands[..]) {
        (Opcode::FREEZE, _) => return function.remove(instruction),
        (Opcode::COPY, &[to, from]) => target.copy(physical(to), physical(from)),
        (Opcode::PAIR, &[to, low, high]) => target
            .pair(physical(to), physical(low), physical(high))
            .expect("the target offered this pair"),
        (Opcode::SPILL, &[Operand::Slot(slot), Operand::Immediate(offset), from]) => {
            let class = function.class_of(from);
            with_access(function, target.store(from, class, slot, offset), class, slot, offset)
        }
        (Opcode::RELOAD, &[to, Operand::Slot(slot), Operand::Immediate(offset)]) => {
            let class = function.class_of(to);
            with_access(function, target.load(to, class, slot, offset), class, slot, offset)
        }
        _ => return,
    };
    function[instruction] = InstructionData { origin, ..expanded };
}
