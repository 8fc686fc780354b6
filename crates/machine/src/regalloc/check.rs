//! Proves that allocated code reads the same values as the SSA code that it came from.
//!
//! It shares no analysis with the allocator. Each result of the original code is a symbol, and
//! copies pass symbols on. The allocated code then runs on symbols, to a fixed point over the
//! graph, keeping where blocks join only what holds on every path. The cost is the number of blocks
//! times the number of values in registers and slots.
//!
//! Where a call may return twice, a second run has each call forget the slots that other values may
//! overwrite.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::IndexVec;
use smallvec::SmallVec;

use crate::ir::description::{Opcode, Properties};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction, Slot};
use crate::ir::instruction::{Constraint, Operand};
use crate::ir::registers::{Half, PhysicalRegister, Units, VirtualRegister};

/// A value that fits a register which is no pair. Zero is undefined, and so found anywhere.
type Symbol = u32;
const UNDEFINED: Symbol = 0;
/// The symbols of an operand, low half first.
type Symbols = SmallVec<[Symbol; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Cell {
    Register(PhysicalRegister),
    Stack(Slot, i64),
    /// Holds the phis that are undefined on every path so far.
    Anywhere,
    /// Holds the phis that are this constant on every path so far.
    Constant(Symbol),
}

pub fn check(original: &Function, allocated: &Function, reserved: Units) -> Result<(), String> {
    let meaning = Meaning::new(original, reserved);
    let mut checker = Checker {
        meaning,
        original,
        allocated,
        reserved,
        spills: RefCell::default(),
        stored: None,
    };
    run_to_fixed_point(&checker)?;
    if original.frame.calls_returns_twice {
        let mut stored: FxHashMap<Cell, Vec<Symbols>> = FxHashMap::default();
        for ((_, cell), symbols) in checker.spills.take() {
            stored.entry(cell).or_default().push(symbols);
        }
        checker.stored = Some(stored);
        run_to_fixed_point(&checker)
            .map_err(|fault| format!("{fault}, once a call has returned twice"))?;
    }
    Ok(())
}

fn run_to_fixed_point(checker: &Checker) -> Result<(), String> {
    let Checker { original, allocated, .. } = *checker;
    let cfg = allocated.cfg();
    let mut states: IndexVec<Block, Option<State>> = IndexVec::filled(None, allocated.blocks.len());
    let arguments = checker
        .meaning
        .arguments
        .iter()
        .map(|&(register, symbol)| (Cell::Register(register), symbol));
    states[allocated.entry()] = Some(State(arguments.collect()).sorted());
    let constants = checker.meaning.constants.values().flatten().copied().collect();
    // Whole sweeps, since going round each loop as it comes would redo a nest once for every level.
    let mut pending = BTreeSet::from([0]);
    let mut next = 0;
    while let Some(&position) = pending.range(next..).next().or(pending.first()) {
        pending.remove(&position);
        next = position + 1;
        let block = cfg.reverse_postorder()[position];
        let mut state = states[block].clone().expect("a pending block was reached");
        // States only shrink, so what is missing now is missing at the fixed point.
        for instruction in allocated.instructions(block) {
            checker.run(instruction, &mut state).map_err(|fault| {
                format!(
                    "after allocation, {} in {block} {fault}",
                    allocated.display_instruction(instruction)
                )
            })?;
        }
        let source =
            if block.index() < original.blocks.len() { block } else { cfg.predecessors(block)[0] };
        for to in allocated.successors(block) {
            let arriving = state.through_phis(
                checker.meaning.phis.get(&(source, to)).map_or(&[], Vec::as_slice),
                &constants,
            );
            let met =
                states[to].as_ref().map_or_else(|| arriving.clone(), |old| old.meet(&arriving));
            if states[to].as_ref() != Some(&met) {
                states[to] = Some(met);
                pending.insert(cfg.position(to));
            }
        }
    }
    // Only a constant may vanish, since it can be rematerialized elsewhere.
    for instruction in original.all_instructions() {
        let must_stay = checker.meaning.operands.contains_key(&instruction)
            && !original.is_rematerializable(instruction);
        if must_stay && allocated.block_of(instruction).is_none() {
            return Err(format!("allocation lost {}", original.display_instruction(instruction)));
        }
    }
    Ok(())
}

/// The registers that make up `register`, none of them a pair.
fn parts(function: &Function, register: PhysicalRegister) -> SmallVec<[PhysicalRegister; 2]> {
    function.tables.registers[register]
        .halves
        .map_or_else(|| [register].into_iter().collect(), SmallVec::from)
}

/// What the original code computes.
#[derive(Default)]
struct Meaning {
    symbol_count: Symbol,
    values: FxHashMap<VirtualRegister, Symbols>,
    /// What the physical registers hold at this point of the current block.
    physical: FxHashMap<PhysicalRegister, Symbol>,
    arguments: Vec<(PhysicalRegister, Symbol)>,
    /// Equal rematerializable instructions share their symbols.
    constants: FxHashMap<(Opcode, Vec<Operand>), Symbols>,
    /// For each instruction that must stay, the symbols of each operand.
    operands: FxHashMap<Instruction, Vec<Symbols>>,
    /// What each instruction leaves in the registers that it writes without naming them.
    implicit_results: FxHashMap<Instruction, Vec<(PhysicalRegister, Symbol)>>,
    /// For each edge, each incoming value with the phi that takes it, sorted.
    phis: FxHashMap<(Block, Block), Vec<(Symbol, Symbol)>>,
    /// Each phi or tied result, with each input that is put in its place.
    inputs: FxHashSet<(Symbol, Symbol)>,
}

impl Meaning {
    fn new(function: &Function, reserved: Units) -> Self {
        let mut meaning = Self::default();
        let cfg = function.cfg();
        for &block in cfg.reverse_postorder() {
            meaning.physical.clear();
            for instruction in function.instructions(block) {
                meaning.interpret(function, instruction, reserved);
            }
        }
        for &block in cfg.reverse_postorder() {
            for phi in function.phis(block) {
                let results = meaning.read(function, function[phi].operands[0], reserved);
                for (value, from) in
                    function[phi].incoming().filter(|&(_, from)| cfg.is_reachable(from))
                {
                    let values = meaning.read(function, value, reserved);
                    meaning
                        .phis
                        .entry((from, block))
                        .or_default()
                        .extend(values.into_iter().zip(results.clone()));
                }
            }
        }
        meaning.inputs.extend(meaning.phis.values().flatten().map(|&(input, phi)| (phi, input)));
        for pairs in meaning.phis.values_mut() {
            pairs.sort_unstable();
        }
        meaning
    }

    fn fresh(&mut self, function: &Function, result: Operand) -> Symbols {
        let count =
            1 + Symbol::from(function.tables.registers[function.class_of(result)].half.is_some());
        self.symbol_count += count;
        (self.symbol_count + 1 - count..=self.symbol_count).collect()
    }

    fn read(&mut self, function: &Function, operand: Operand, reserved: Units) -> Symbols {
        let Operand::Register(named) = operand else { return Symbols::new() };
        if let Some(register) = named.register.as_virtual() {
            let symbols = &self.values[&register];
            return named.half.map_or(symbols.clone(), |half| {
                [symbols[usize::from(half == Half::High)]].into_iter().collect()
            });
        }
        let register = named.register.as_physical().expect("it is not virtual");
        let mut symbols = Symbols::new();
        for part in parts(function, register) {
            if function.tables.registers[part].units.intersects(reserved) {
                symbols.push(UNDEFINED);
                continue;
            }
            // A register that is read before it is written holds an argument.
            let symbol = *self.physical.entry(part).or_insert_with(|| {
                self.symbol_count += 1;
                self.arguments.push((part, self.symbol_count));
                self.symbol_count
            });
            symbols.push(symbol);
        }
        symbols
    }

    fn define_implicitly(&mut self, function: &Function, instruction: Instruction) {
        let written = function.describe(instruction).implicit_definitions;
        if written == Units::NONE {
            return;
        }
        for (info, number) in function.tables.registers.registers.iter().zip(0..) {
            if info.halves.is_none() && info.units.intersects(written) {
                let register = PhysicalRegister(number);
                self.symbol_count += 1;
                self.physical.insert(register, self.symbol_count);
                let results = self.implicit_results.entry(instruction).or_default();
                results.push((register, self.symbol_count));
            }
        }
    }

    fn interpret(&mut self, function: &Function, instruction: Instruction, reserved: Units) {
        let data = &function[instruction];
        let uses = if data.opcode == Opcode::PHI { &[] } else { data.uses() };
        let inputs: Vec<Symbols> =
            uses.iter().map(|&operand| self.read(function, operand, reserved)).collect();
        let mut results: Vec<Symbols> =
            data.definitions().iter().map(|&result| self.fresh(function, result)).collect();
        let is_plain_copy = || {
            function.class_of(data.operands[0]) == function.class_of(data.operands[1])
                && !function.units_of(&data.operands).intersects(reserved)
        };
        match data.opcode {
            Opcode::PHI => {}
            Opcode::UNDEFINED => results[0].fill(UNDEFINED),
            Opcode::PAIR => results[0] = inputs.concat().into(),
            Opcode::COPY if is_plain_copy() => results = inputs,
            _ => {
                if function.is_rematerializable(instruction) {
                    let known = self
                        .constants
                        .entry((data.opcode, uses.to_vec()))
                        .or_insert(results[0].clone());
                    results[0] = known.clone();
                }
                for (operand, input) in uses.iter().zip(&inputs) {
                    if let Some(result) = operand.tied_to() {
                        self.inputs
                            .extend(results[result].iter().copied().zip(input.iter().copied()));
                    }
                }
                self.operands.insert(instruction, [&results[..], &inputs].concat());
            }
        }
        self.define_implicitly(function, instruction);
        for (result, symbols) in data.definitions().iter().zip(results) {
            if let Some(register) = result.physical_register() {
                self.physical.extend(parts(function, register).into_iter().zip(symbols));
            } else {
                let register = result.virtual_register().expect("a result is a register");
                self.values.insert(register, symbols);
            }
        }
    }
}

/// Which cell holds which symbol, sorted. A cell may hold several, since a phi names a value anew.
#[derive(Clone, PartialEq, Eq)]
struct State(Vec<(Cell, Symbol)>);

impl State {
    fn sorted(mut self) -> Self {
        self.0.sort();
        self.0.dedup();
        self
    }

    fn rows(&self, cell: Cell) -> std::ops::Range<usize> {
        self.0.partition_point(|fact| fact.0 < cell)..self.0.partition_point(|fact| fact.0 <= cell)
    }

    fn get(&self, cell: Cell) -> Symbols {
        self.0[self.rows(cell)].iter().map(|fact| fact.1).collect()
    }

    fn set(&mut self, cell: Cell, symbols: &[Symbol]) {
        self.0.splice(self.rows(cell), symbols.iter().map(|&symbol| (cell, symbol)));
    }

    fn holds(&self, cell: Cell, symbol: Symbol) -> bool {
        symbol == UNDEFINED
            || [cell, Cell::Anywhere]
                .iter()
                .any(|&cell| self.0.binary_search(&(cell, symbol)).is_ok())
    }

    fn meet(&self, other: &Self) -> Self {
        let kept = |from: &Self, against: &Self| {
            Vec::from_iter(from.0.iter().copied().filter(|at| against.holds(at.0, at.1)))
        };
        Self([kept(self, other), kept(other, self)].concat()).sorted()
    }

    fn through_phis(&self, phis: &[(Symbol, Symbol)], constants: &FxHashSet<Symbol>) -> Self {
        let mut results: Vec<Symbol> = phis.iter().map(|phi| phi.1).collect();
        results.sort_unstable();
        let mut facts: Vec<_> =
            self.0.iter().copied().filter(|fact| results.binary_search(&fact.1).is_err()).collect();
        facts.extend(
            phis.iter()
                .filter(|phi| constants.contains(&phi.0))
                .map(|phi| (Cell::Constant(phi.0), phi.1)),
        );
        for &(cell, symbol) in self.0.iter().chain(&[(Cell::Anywhere, UNDEFINED)]) {
            let takers = phis[phis.partition_point(|phi| phi.0 < symbol)..]
                .iter()
                .take_while(|phi| phi.0 == symbol);
            facts.extend(takers.map(|phi| (cell, phi.1)));
        }
        Self(facts).sorted()
    }
}

struct Checker<'a> {
    original: &'a Function,
    allocated: &'a Function,
    meaning: Meaning,
    reserved: Units,
    /// The names of the value that each spill stores in each cell, if a call may return twice.
    spills: RefCell<FxHashMap<(Instruction, Cell), Symbols>>,
    /// The same by cell, in the second run.
    stored: Option<FxHashMap<Cell, Vec<Symbols>>>,
}

impl Checker<'_> {
    fn cells(&self, operand: Operand) -> SmallVec<[Cell; 2]> {
        let parts = operand
            .physical_register()
            .into_iter()
            .flat_map(|register| parts(self.allocated, register));
        parts.map(Cell::Register).collect()
    }

    /// The cells of a slot that an access of `register` covers.
    fn stack_cells(
        &self,
        slot: Slot,
        offset: i64,
        register: Operand,
    ) -> Result<SmallVec<[Cell; 2]>, &'static str> {
        let bytes =
            i64::from(self.allocated.tables.registers[self.allocated.class_of(register)].bytes);
        if offset + bytes > self.allocated.frame.slots[slot].size as i64 {
            return Err("runs past its slot");
        }
        Ok((0..self.cells(register).len() as i64)
            .map(|half| Cell::Stack(slot, offset + half * bytes / 2))
            .collect())
    }

    fn run(&self, instruction: Instruction, state: &mut State) -> Result<(), &'static str> {
        let data = &self.allocated[instruction];
        if data.operands.iter().any(|operand| operand.virtual_register().is_some()) {
            return Err("has a virtual register");
        }
        if let Some(symbols) = self.meaning.operands.get(&instruction) {
            self.run_original(instruction, symbols, state)?;
            if self.stored.is_some() && self.allocated.has(instruction, Properties::CALL) {
                state.0.retain(|&(cell, symbol)| self.is_only_value(cell, symbol));
            }
            return Ok(());
        }
        if self.allocated.units_of(data.definitions()).intersects(self.reserved) {
            return Err("writes a reserved register");
        }
        let (to, from) = match (data.opcode, &data.operands[..]) {
            (Opcode::COPY | Opcode::PAIR, &[to, ..]) => {
                (self.cells(to), data.uses().iter().flat_map(|&from| self.cells(from)).collect())
            }
            (Opcode::SPILL, &[Operand::Slot(slot), Operand::Immediate(offset), from]) => {
                (self.stack_cells(slot, offset, from)?, self.cells(from))
            }
            (Opcode::RELOAD, &[to, Operand::Slot(slot), Operand::Immediate(offset)]) => {
                (self.cells(to), self.stack_cells(slot, offset, to)?)
            }
            _ if self.allocated.describe(instruction).is_terminator() => return Ok(()),
            _ => {
                let symbols = self
                    .meaning
                    .constants
                    .get(&(data.opcode, data.uses().to_vec()))
                    .ok_or("is unknown")?;
                for (cell, &symbol) in self.cells(data.operands[0]).into_iter().zip(symbols) {
                    let mut names = state.get(Cell::Constant(symbol));
                    names.insert(names.partition_point(|&name| name < symbol), symbol);
                    state.set(cell, &names);
                }
                return Ok(());
            }
        };
        let contents: SmallVec<[Symbols; 2]> =
            from.into_iter().map(|cell| state.get(cell)).collect();
        for (cell, symbols) in to.into_iter().zip(contents) {
            state.set(cell, &symbols);
            if data.opcode == Opcode::SPILL && self.original.frame.calls_returns_twice {
                self.spills.borrow_mut().insert((instruction, cell), symbols);
            }
        }
        Ok(())
    }

    /// Whether every spill to `cell` stores `symbol`, or is part of defining it anew.
    fn is_only_value(&self, cell: Cell, symbol: Symbol) -> bool {
        let Some(stored) = self.stored.as_ref().and_then(|stored| stored.get(&cell)) else {
            return true;
        };
        let is_own =
            |&name: &Symbol| name == symbol || self.meaning.inputs.contains(&(symbol, name));
        stored.iter().all(|names| names.is_empty() || names.iter().any(is_own))
    }

    fn run_original(
        &self,
        instruction: Instruction,
        symbols: &[Symbols],
        state: &mut State,
    ) -> Result<(), &'static str> {
        let allocated = self.allocated;
        let data = &self.allocated[instruction];
        let results = data.definitions().len();
        for (position, (&operand, &before)) in
            data.operands.iter().zip(&self.original[instruction].operands).enumerate()
        {
            let Operand::Register(named) = before else { continue };
            let units = allocated.units_of(&[operand]);
            let is_defined = symbols[position].iter().any(|&symbol| symbol != UNDEFINED);
            let is_allowed = match before.physical_register() {
                Some(register) => {
                    operand.physical_register() == Some(register) || before.tied_to().is_some()
                }
                None => !(is_defined && units.intersects(self.reserved)),
            };
            let admits = |register| {
                allocated.tables.registers.admits(self.original.class_of(before), register)
            };
            if !is_allowed || !operand.physical_register().is_some_and(admits) {
                return Err("has a register that it may not use");
            }
            let mut expected = self.cells(operand).into_iter().zip(&symbols[position]);
            if position >= results && !expected.all(|(cell, &symbol)| state.holds(cell, symbol)) {
                return Err("reads the wrong value");
            }
            let shares = |other: usize| {
                let is_held = |cell| {
                    symbols[other].iter().any(|&at| {
                        at != UNDEFINED && !state.holds(Cell::Anywhere, at) && state.holds(cell, at)
                    })
                };
                other != position
                    && units.intersects(allocated.units_of(&data.operands[other..=other]))
                    && (other < results || self.cells(operand).into_iter().any(is_held))
            };
            let is_kept = match named.constraint {
                Constraint::Tied(result) => {
                    data.operands[usize::from(result)].register() == operand.register()
                }
                Constraint::EarlyClobber => !(0..data.operands.len())
                    .any(|at| data.operands[at].tied_to().is_none() && shares(at)),
                Constraint::None => position >= results || !(0..results).any(shares),
            };
            if !is_kept {
                return Err("breaks a constraint");
            }
        }
        let written = allocated.units_written(instruction);
        state.0.retain(|&(cell, _)| match cell {
            Cell::Register(register) => {
                !allocated.tables.registers[register].units.intersects(written)
            }
            _ => true,
        });
        for &(register, symbol) in
            self.meaning.implicit_results.get(&instruction).into_iter().flatten()
        {
            state.set(Cell::Register(register), &[symbol]);
        }
        for (&result, symbols) in data.definitions().iter().zip(symbols) {
            for (cell, &symbol) in self.cells(result).into_iter().zip(symbols) {
                state.set(cell, &[symbol]);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::check;
    use crate::*;

    const fn word(unit: u32) -> RegisterInfo {
        RegisterInfo {
            name: "w",
            class: RegisterClass(0),
            encoding: 0,
            units: Units::range(unit, 1),
            halves: None,
        }
    }

    /// The second register is callee-saved.
    static TABLES: Tables = Tables::new(
        RegisterFile {
            registers: &[word(0), word(1)],
            classes: &[ClassInfo::new("word", 4, &[])],
            callee_saved: Units::range(1, 1),
            reserved: Units::NONE,
        },
        &[
            Description::new("WORK", Properties::SIDE_EFFECTS),
            Description::new("CALL", Properties::CALL),
        ],
    );

    /// Checks a value that is written to one register before a call, and read from another after
    /// it.
    fn across_a_call(written: u16, read: u16) -> Result<(), String> {
        let mut original = Function::new(&TABLES, Goal::Speed);
        let end = Position::End(original.add_block());
        let value = [original.add_register(RegisterClass(0)).into()];
        let writer = original.insert(end, InstructionData::new(Opcode::target(0), &value, &[]));
        original.insert(end, InstructionData::new(Opcode::target(1), &[], &[]));
        let reader = original.insert(end, InstructionData::new(Opcode::target(0), &[], &value));
        let mut allocated = original.clone();
        allocated[writer].operands[0] = PhysicalRegister(written).into();
        allocated[reader].operands[0] = PhysicalRegister(read).into();
        check(&original, &allocated, Units::NONE)
    }

    #[test]
    fn clobbered_and_mistaken_registers_are_caught() {
        let fault = Err("after allocation, WORK w in bb0 reads the wrong value".to_string());
        assert_eq!(
            [across_a_call(1, 1), across_a_call(0, 0), across_a_call(0, 1)],
            [Ok(()), fault.clone(), fault]
        );
    }
}
