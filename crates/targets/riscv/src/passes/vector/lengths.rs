//! Gives an instruction on all lanes the shorter length that its users have, so that no `vsetvli`
//! is needed between them.
//!
//! ```text
//! a = vle n, p                 a = vle n, p
//! b = vadd all, a, 1     =>    b = vadd n, a, 1
//! vse n, p, b                  vse n, p, b
//! ```
//!
//! One backward pass finds how many lanes of each value are read. A phi reads all, since a length
//! may differ from trip to trip. Linear.

use seldag_base::{AliasTables, IndexVec};
use seldag_machine::{Definitions, Function, Instruction, MachineTarget, Operand, VirtualRegister};

use crate::isa::vector::mode::Mode;
use crate::isa::vector::operands::{self, ALL_LANES, LENGTH, MASK, MODE};
use crate::isa::vector::shape::{Shape, Width};
use crate::isa::vector::table;

/// What the users of a value have read so far.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    Nothing,
    /// So many lanes of this width and ratio. A bitcast gives the lanes of another width.
    Lanes(Operand, Option<u8>, u8),
    Everything,
}

type Demands = IndexVec<VirtualRegister, Demand>;

pub fn shorten_lengths(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    if !function.has_scalable_values() {
        return;
    }
    let cfg = function.cfg();
    let definitions = Definitions::new(function);
    let mut demands = IndexVec::filled(Demand::Nothing, function.classes.len());
    let mut places = IndexVec::filled(0, function.instruction_count());
    let mut order = Vec::new();
    for &block in cfg.reverse_postorder() {
        for instruction in function.instructions(block) {
            places[instruction] = order.len();
            order.push(instruction);
            if table::row(function[instruction].opcode).is_none() {
                for &operand in function[instruction].uses() {
                    add(&mut demands, operand, Demand::Everything);
                }
            }
        }
    }
    for &instruction in order.iter().rev() {
        let is_available = |function: &Function, length: Operand| {
            definitions.of(length).is_none_or(|definition| {
                let [home, block] = [definition, instruction].map(|it| function.block_of(it));
                let dominates = home
                    .zip(block)
                    .is_some_and(|(it, below)| cfg.dominators().dominates(it, below));
                dominates && places[definition] < places[instruction]
            })
        };
        if let Some(length) = demanded_length(function, instruction, &demands)
            && is_available(function, length)
        {
            shorten(function, instruction, length);
        }
        note_reads(function, instruction, &mut demands);
    }
}

fn add(demands: &mut Demands, operand: Operand, demand: Demand) {
    let Some(register) = operand.virtual_register() else { return };
    let is_alone = demands[register] == Demand::Nothing || demands[register] == demand;
    demands[register] = if is_alone { demand } else { Demand::Everything };
}

/// The length beyond which nothing reads the result of `instruction`.
fn demanded_length(
    function: &Function,
    instruction: Instruction,
    demands: &Demands,
) -> Option<Operand> {
    let data = &function[instruction];
    let shape = table::row(data.opcode)?.shape;
    let mode = operands::mode(data);
    let &[result] = data.definitions() else { return None };
    let Demand::Lanes(length, width, ratio) = demands[result.virtual_register()?] else {
        return None;
    };
    let fits =
        shape.may_be_shortened() && width == shape.result().in_mode(mode) && ratio == mode.ratio;
    fits.then_some(length)
}

fn shorten(function: &mut Function, instruction: Instruction, length: Operand) {
    let mode = operands::mode(&function[instruction]);
    let uses = function[instruction].uses_mut();
    let is_no_longer = match (uses[LENGTH], length) {
        (Operand::Immediate(ALL_LANES), _) => true,
        // A length past VLMAX need not give more lanes than a smaller one. Each ratio has room for
        // this many.
        (Operand::Immediate(own), Operand::Immediate(new)) => {
            new == own || ((0..own).contains(&new) && own <= 128 >> mode.ratio)
        }
        (own, new) => own == new,
    };
    if is_no_longer {
        uses[LENGTH] = length;
        uses[MODE] = Operand::Immediate(Mode { keeps_tail: false, ..mode }.pack());
    }
}

fn note_reads(function: &Function, instruction: Instruction, demands: &mut Demands) {
    let data = &function[instruction];
    let Some(row) = table::row(data.opcode) else { return };
    let mode = operands::mode(data);
    let uses = data.uses();
    let lanes = |width: Width, is_within: bool| {
        if is_within {
            Demand::Lanes(uses[LENGTH], width.in_mode(mode), mode.ratio)
        } else {
            Demand::Everything
        }
    };
    add(demands, uses[MASK], lanes(Width::Bit, true));
    for (position, (&source, &width)) in
        uses[operands::sources(row)].iter().zip(row.shape.sources()).enumerate()
    {
        add(demands, source, lanes(width, row.shape.stays_within_length(position)));
    }
    // Any other keeps lanes that its length says nothing about.
    let is_plain = row.shape.may_be_shortened() || matches!(row.shape, Shape::Store(_));
    for &old in &uses[operands::olds(row, data)] {
        add(demands, old, lanes(row.shape.result(), is_plain && !mode.keeps_tail));
    }
}
