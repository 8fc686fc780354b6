//! Outlining, or procedural abstraction: keeps one copy of the code that is repeated anywhere in a
//! module, and calls it.
//!
//! ```text
//! f: a0 = s0                f: call shared
//!    a1 = 1
//!    call h          =>     g: call shared
//! g: a0 = s0
//!    a1 = 1                 shared: a0 = s0
//!    call h                         a1 = 1
//!                                   jump h
//! ```
//!
//! Code that ends in a call takes that call's place, as here. Any other is called through a spare
//! link register. Neither kind has a frame, so the code sees the stack as it did.
//!
//! The code of all functions becomes one string, whose repeats are taken greedily (Fraser, Myers and
//! Wendt, "Analyzing and Compressing Assembly Code", 1984). The cost is that of sorting its
//! suffixes, of which only a bounded length is compared.

mod repeats;
mod text;

use seldag_base::BitSet;
use seldag_object::Symbol;

use self::text::{Letter, Text};
use crate::ir::debug::Debugging;
use crate::ir::description::Properties;
use crate::ir::function::{Function, Position};
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::Units;
use crate::target::outlining::Outlining;

/// Outlines from `functions`, which have one subtarget and need nothing more but emission. Returns
/// the new functions, which their callers name by `symbol_of` their position.
pub fn outline(
    functions: &mut [&mut Function],
    target: &dyn Outlining,
    symbol_of: impl Fn(usize) -> Symbol,
) -> Vec<Function> {
    let text = Text::new(functions, target);
    let mut outlined = Vec::new();
    for repeat in repeats::choose(&text, target.call_and_return_bytes()) {
        let copies: Vec<&[Letter]> =
            repeat.starts.iter().map(|&start| &text.letters[start..][..repeat.length]).collect();
        let mut shared = copy_out(functions[copies[0][0].function], copies[0], target);
        for copy in copies {
            let caller = &mut *functions[copy[0].function];
            shared.unwinding.needs_table |= caller.unwinding.needs_table;
            if caller.debugging.is_some() {
                shared.debugging = Some(Debugging::new(BitSet::default()));
            }
            replace_by_call(caller, copy, symbol_of(outlined.len()), target);
        }
        outlined.push(shared);
    }
    outlined
}

/// A function of the instructions that `code` names in `source`.
fn copy_out(source: &Function, code: &[Letter], target: &dyn Outlining) -> Function {
    let mut shared = Function::new(source.tables, source.goal);
    shared.unwinding.stack_pointer = source.unwinding.stack_pointer;
    let end = Position::End(shared.add_block());
    for letter in code {
        let mut data = source[letter.instruction].clone();
        data.access = None;
        data.origin = None;
        for operand in &mut data.operands {
            if let Operand::Address(address) = operand {
                *address = shared.address_id(source.addresses[*address].clone());
            }
        }
        shared.insert(end, if letter.is_call { target.as_tail_call(&data) } else { data });
    }
    if !code[code.len() - 1].is_call {
        shared.insert(end, target.return_from_outlined());
        shared.unwinding.link_register = Some(target.link_register());
    }
    shared
}

fn replace_by_call(caller: &mut Function, code: &[Letter], symbol: Symbol, target: &dyn Outlining) {
    let callee = caller.address_id(symbol.into());
    let (last, earlier) = code.split_last().expect("a repeat is not empty");
    let mut reads = Units::NONE;
    let mut writes = Units::NONE;
    for letter in if last.is_call { earlier } else { code } {
        reads |= caller.units_read(letter.instruction) & !writes;
        writes |= caller.units_written(letter.instruction);
    }
    let mut call;
    if last.is_call {
        call = caller[last.instruction].clone();
        let direct =
            call.operands.iter_mut().find(|operand| matches!(operand, Operand::Address(_)));
        *direct.expect("an outlined call is direct") = Operand::Address(callee);
    } else {
        call = target.call_outlined(callee);
        call.origin = caller[code[0].instruction].origin;
    }
    add_registers(caller, &mut call, reads, writes);
    if code.iter().any(|letter| caller.has(letter.instruction, Properties::STORES)) {
        caller.note_hidden_stores(last.instruction);
    }
    // A call keeps its results. Those of any other instruction are not told apart from the rest.
    if last.is_call {
        caller.rewrite_keeping_results(last.instruction, call);
    } else {
        caller[last.instruction] = call;
    }
    for letter in earlier {
        caller.remove(letter.instruction);
    }
}

/// Makes `call` name what its callee reads and writes, so that liveness stays exact.
fn add_registers(caller: &Function, call: &mut InstructionData, reads: Units, writes: Units) {
    let registers = &caller.tables.registers;
    for &register in registers.classes.iter().flat_map(|class| class.order) {
        let units = registers[register].units;
        if units & writes == units {
            call.operands.insert(call.definition_count.into(), register.into());
            call.definition_count += 1;
        }
        if units & reads == units {
            call.operands.push(register.into());
        }
    }
}
