//! The function as the allocator sees it: a line of points, with references to lanes and transfers
//! between them.
//!
//! Each *step* has two points: it reads at the even one and writes at the odd one. A block is a
//! step for its phis, one for each instruction, and one for all its terminators. An instruction
//! with a tied use gets an extra step before it, which transfers that use to the result. One pass
//! over the code.

use std::ops::Range;
use std::sync::Arc;

use seldag_base::{Cfg, IndexVec, Lists};

use crate::analysis::frequency::Frequencies;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{Constraint, Operand};
use crate::ir::registers::{Half, PhysicalRegister, Units, VirtualRegister};

pub type Point = u32;

seldag_base::index! {
    /// A half of a virtual pair, or all of any other virtual register, which counts as its low
    /// half.
    pub struct Lane = "lane";
}

impl Lane {
    pub fn of(register: VirtualRegister, half: usize) -> Self {
        Self::new(2 * register.index() + half)
    }

    pub fn register(self) -> VirtualRegister {
        VirtualRegister::new(self.index() / 2)
    }

    pub fn half(self) -> usize {
        self.index() % 2
    }
}

/// One end of a transfer. A physical register here is no pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Lane(Lane),
    Physical(PhysicalRegister),
}

/// A copy that costs nothing if both ends share a place. Either end may be on the stack.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub from: End,
    pub to: End,
    /// For a phi, the last point of the predecessor.
    pub read: Point,
    pub write: Point,
    pub frequency: f32,
}

/// A read or a write of a lane by an instruction that needs it in a register.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub lane: Lane,
    pub point: Point,
    pub is_definition: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub block: Block,
    /// The instruction that runs here. Transfers have none, and terminators give their first.
    pub instruction: Option<Instruction>,
}

pub struct Program {
    pub cfg: Arc<Cfg<Block>>,
    pub frequencies: Frequencies,
    /// Each block's predecessors, with the frequency of the edge.
    pub incoming: Lists<Block, (Block, f32)>,
    pub reserved: Units,
    pub spans: IndexVec<Block, Range<Point>>,
    pub steps: Vec<Step>,
    /// Where each register's life begins. An `UNDEFINED` is live nowhere.
    pub definitions: IndexVec<VirtualRegister, Option<Point>>,
    /// By rising step.
    pub accesses: Vec<Access>,
    /// Those of phis come last.
    pub transfers: Vec<Transfer>,
    /// The lanes that hold a tied input until their instruction overwrites it, with the lane that
    /// it came from.
    pub tied: Vec<(Lane, Lane)>,
    /// Where the code itself occupies physical registers.
    pub fixed: Vec<(Units, Range<Point>)>,
    /// The points at which calls clobber registers, rising.
    pub calls: Vec<Point>,
    /// The generic instructions that transfers replace.
    pub replaced: Vec<Instruction>,
}

impl Program {
    pub fn new(
        function: &Function,
        cfg: Arc<Cfg<Block>>,
        frequencies: Frequencies,
        reserved: Units,
    ) -> Self {
        let mut scanner = Scanner {
            function,
            written_at: [0; Units::CAPACITY],
            block_start: 0,
            program: Self {
                incoming: frequencies.incoming(function),
                spans: IndexVec::filled(0..0, function.blocks.len()),
                steps: Vec::with_capacity(function.instruction_count() + function.layout.len()),
                definitions: IndexVec::filled(None, function.classes.len()),
                accesses: Vec::with_capacity(2 * function.instruction_count()),
                transfers: Vec::new(),
                tied: Vec::new(),
                fixed: Vec::new(),
                calls: Vec::new(),
                replaced: Vec::new(),
                cfg,
                frequencies,
                reserved,
            },
        };
        let order = scanner.program.cfg.reverse_postorder().to_vec();
        for &block in order.iter() {
            scanner.scan_block(block);
        }
        for &block in order.iter() {
            scanner.scan_phis(block);
        }
        scanner.program
    }

    pub fn point_count(&self) -> Point {
        2 * self.steps.len() as Point
    }

    pub fn block_at(&self, point: Point) -> Block {
        self.steps[point as usize / 2].block
    }

    pub fn frequency_at(&self, point: Point) -> f32 {
        self.frequencies[self.block_at(point)]
    }

    /// Whether `point` belongs to the step of a block's phis.
    pub fn opens_block(&self, point: Point) -> bool {
        self.spans[self.block_at(point)].start == point & !1
    }

    /// The points within `range` at which a call clobbers.
    pub fn calls_in(&self, range: Range<Point>) -> &[Point] {
        let rest = &self.calls[self.calls.partition_point(|&call| call < range.start)..];
        &rest[..rest.partition_point(|&call| call < range.end)]
    }
}

/// The ends that a register operand names, low half first.
pub fn ends(function: &Function, operand: Operand) -> impl Iterator<Item = End> + use<> {
    let registers = &function.tables.registers;
    let (first, second) = match (operand, operand.virtual_register(), operand.physical_register()) {
        (Operand::Register(named), Some(register), _) => {
            let is_pair =
                named.half.is_none() && registers[function.classes[register]].half.is_some();
            let first = Lane::of(register, usize::from(named.half == Some(Half::High)));
            (Some(End::Lane(first)), is_pair.then(|| End::Lane(Lane::of(register, 1))))
        }
        (_, _, Some(register)) => match registers[register].halves {
            Some([low, high]) => (Some(End::Physical(low)), Some(End::Physical(high))),
            None => (Some(End::Physical(register)), None),
        },
        _ => (None, None),
    };
    let mut ends = (first, second);
    std::iter::from_fn(move || {
        let (next, after) = ends;
        ends = (after, None);
        next
    })
}

fn is_early_clobber(result: Operand) -> bool {
    matches!(result, Operand::Register(named) if named.constraint == Constraint::EarlyClobber)
}

struct Scanner<'a> {
    function: &'a Function,
    program: Program,
    /// The point from which each unit's next reader needs it kept.
    written_at: [Point; Units::CAPACITY],
    block_start: Point,
}

impl Scanner<'_> {
    /// Adds a step, and returns the point at which it reads.
    fn add_step(&mut self, block: Block, instruction: Option<Instruction>) -> Point {
        self.program.steps.push(Step { block, instruction });
        self.program.point_count() - 2
    }

    fn scan_block(&mut self, block: Block) {
        let function = self.function;
        let start = self.add_step(block, None);
        self.program.spans[block].start = start;
        self.block_start = start;
        let mut terminators = None;
        for instruction in function.instructions(block) {
            match function[instruction].opcode {
                Opcode::PHI => {
                    self.define(function[instruction].operands[0], start + 1);
                    self.program.replaced.push(instruction);
                }
                Opcode::UNDEFINED => self.program.replaced.push(instruction),
                Opcode::PAIR => self.scan_copy(block, instruction),
                Opcode::COPY if is_transfer(function, instruction, self.program.reserved) => {
                    self.scan_copy(block, instruction)
                }
                _ if function.describe(instruction).is_terminator() => {
                    let read =
                        *terminators.get_or_insert_with(|| self.add_step(block, Some(instruction)));
                    self.scan_operands(instruction, read);
                }
                _ => {
                    self.scan_ties(block, instruction);
                    let read = self.add_step(block, Some(instruction));
                    self.scan_operands(instruction, read);
                }
            }
        }
        self.program.spans[block].end =
            terminators.unwrap_or_else(|| self.add_step(block, None)) + 2;
    }

    fn define(&mut self, result: Operand, point: Point) {
        if let Some(register) = result.virtual_register() {
            self.program.definitions[register] = Some(point);
        }
    }

    fn is_undefined(&self, end: End) -> bool {
        matches!(end, End::Lane(lane) if self.program.definitions[lane.register()].is_none())
    }

    fn add_transfer(&mut self, from: End, to: End, read: Point, write: Point, frequency: f32) {
        if !self.is_undefined(from) {
            self.program.transfers.push(Transfer { from, to, read, write, frequency });
        }
    }

    fn scan_copy(&mut self, block: Block, instruction: Instruction) {
        let function = self.function;
        let read = self.add_step(block, None);
        let data = &function[instruction];
        let sources = data.uses().iter().flat_map(|&source| ends(function, source));
        let results = ends(function, data.operands[0]);
        for (from, to) in sources.zip(results) {
            self.add_transfer(from, to, read, read + 1, self.program.frequencies[block]);
        }
        self.define(data.operands[0], read + 1);
        self.fix(function.units_of(data.uses()), function.units_of(data.definitions()), read);
        self.program.replaced.push(instruction);
    }

    fn scan_ties(&mut self, block: Block, instruction: Instruction) {
        let function = self.function;
        let mut step = None;
        let data = &function[instruction];
        for &operand in data.uses() {
            let Some(result) = operand.tied_to() else { continue };
            let read = *step.get_or_insert_with(|| self.add_step(block, None));
            for (from, to) in ends(function, operand).zip(ends(function, data.operands[result])) {
                self.add_transfer(from, to, read, read + 1, self.program.frequencies[block]);
                if let End::Lane(lane) = to {
                    // An early clobber is another value before the other inputs are read, even
                    // those that equal it.
                    let source = match from {
                        End::Lane(source) if !is_early_clobber(data.operands[result]) => source,
                        _ => lane,
                    };
                    self.program.tied.push((lane, source));
                }
            }
            self.fix(
                function.units_of(&[operand]),
                function.units_of(&data.operands[result..=result]),
                read,
            );
        }
    }

    fn scan_operands(&mut self, instruction: Instruction, read: Point) {
        let function = self.function;
        let data = &function[instruction];
        let description = function.describe(instruction);
        let mut reads = description.implicit_uses;
        let mut writes = description.implicit_definitions;
        for &operand in data.uses() {
            let operand = operand.tied_to().map_or(operand, |result| {
                self.define(data.operands[result], read + 1);
                data.operands[result]
            });
            reads |= self.add_accesses(operand, read, false);
        }
        for &result in data.definitions() {
            let is_early = is_early_clobber(result);
            self.define(result, read + Point::from(!is_early));
            let units = self.add_accesses(result, read + 1, true);
            writes |= units;
            if is_early {
                self.program.fixed.push((units, read..read + 1));
            }
        }
        if reads | writes != Units::NONE {
            self.fix(reads, writes, read);
        }
        if description.properties.contains(Properties::CALL) {
            self.program.calls.push(read + 1);
        }
    }

    /// Records the lanes of a virtual operand, or returns the units of a physical one.
    #[inline(always)]
    fn add_accesses(&mut self, operand: Operand, point: Point, is_definition: bool) -> Units {
        let registers = &self.function.tables.registers;
        let Operand::Register(named) = operand else {
            return Units::NONE;
        };
        let Some(register) = named.register.as_virtual() else {
            return self.function.units_of(&[operand]);
        };
        if self.program.definitions[register].is_some() {
            let mut add = |half| {
                self.program.accesses.push(Access {
                    lane: Lane::of(register, half),
                    point,
                    is_definition,
                })
            };
            add(usize::from(named.half == Some(Half::High)));
            if named.half.is_none() && registers[self.function.classes[register]].half.is_some() {
                add(1);
            }
        }
        Units::NONE
    }

    /// Records what a step does to physical registers, whose values never cross from one block to
    /// another.
    fn fix(&mut self, reads: Units, writes: Units, read: Point) {
        for unit in (reads & !self.program.reserved).iter() {
            let start = self.block_start.max(self.written_at[unit]);
            self.program.fixed.push((Units::range(unit as u32, 1), start..read + 1));
            self.written_at[unit] = read;
        }
        let writes = writes & !self.program.reserved;
        if writes != Units::NONE {
            self.program.fixed.push((writes, read + 1..read + 2));
            for unit in writes.iter() {
                self.written_at[unit] = read + 1;
            }
        }
    }

    fn scan_phis(&mut self, block: Block) {
        let function = self.function;
        let write = self.program.spans[block].start + 1;
        for phi in function.phis(block) {
            for (value, predecessor) in function[phi].incoming() {
                let edges = &self.program.incoming[block];
                let Ok(edge) = edges.binary_search_by_key(&predecessor, |edge| edge.0) else {
                    continue;
                };
                let read = self.program.spans[predecessor].end - 1;
                let frequency = edges[edge].1;
                for (from, to) in
                    ends(function, value).zip(ends(function, function[phi].operands[0]))
                {
                    self.add_transfer(from, to, read, write, frequency);
                }
            }
        }
    }
}

/// A copy between classes, or of a reserved register, is an instruction like any other.
pub fn is_transfer(function: &Function, copy: Instruction, reserved: Units) -> bool {
    let operands = &function[copy].operands;
    function.class_of(operands[0]) == function.class_of(operands[1])
        && !function.units_of(operands).intersects(reserved)
}
