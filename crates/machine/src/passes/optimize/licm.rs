//! Loop-invariant code motion (LICM), limited by register pressure.
//!
//! ```text
//! loop: a = x * y             a = x * y
//!       store p, a    =>      loop: store p, a
//!       ...                         ...
//! ```
//!
//! An instruction goes to the end of the block that immediately dominates the header. That block
//! may also lead elsewhere, so only speculatable instructions move, and only if they then run less
//! often. A hoisted result holds a register all through the loop, so hoisting stops when those run
//! short.
//!
//! Loops are visited from the inside out, each with only its own blocks, so the cost is linear.

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::{BitSet, IndexVec, Lists, Loop, Loops};
use smallvec::SmallVec;

use crate::analysis::def_use::{Definitions, Replacements, copied_registers};
use crate::analysis::frequency::Frequencies;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Function, Goal};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::ir::registers::{PhysicalRegister, RegisterClass, VirtualRegister};
use crate::target::hooks::MachineTarget;

/// The share of a class's registers that is left for the values that live within one trip.
const TEMPORARY_SHARE: f32 = 0.35;
/// An instruction moves only if it then runs this much less often.
const MIN_GAIN: f32 = 1.5;
/// Blocks that run in fewer than this share of the trips neither claim registers nor count as
/// calling.
const RARE: f32 = 1.0 / 16.0;

/// The register pressure of a loop, with its inner loops.
#[derive(Clone, Default)]
struct LoopPressure {
    /// For each class, how many registers hold values all through the loop or one inside it. A pair
    /// counts as two of its halves.
    held: SmallVec<[usize; 8]>,
    /// Whether a common block has a call, so that only callee-saved registers can hold values.
    calls_often: bool,
}

struct Hoister<'a> {
    function: &'a mut Function,
    target: &'a dyn MachineTarget,
    loops: &'a Loops<Block>,
    frequencies: Frequencies,
    definitions: Definitions,
    copied: BitSet<VirtualRegister>,
    replacements: Replacements,
}

/// Runs LICM on SSA form.
pub fn hoist_invariants(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    if !cfg.has_cycle() {
        return;
    }
    let loops = cfg.loops();
    let mut members = Vec::new();
    for &block in cfg.reverse_postorder() {
        if let Some(innermost) = loops.innermost(block) {
            members.push((innermost, block));
        }
    }
    let own_blocks = Lists::group(loops.iter().len(), &members);
    let held = SmallVec::from_elem(0, function.tables.registers.classes.len());
    let mut pressures: IndexVec<Loop, LoopPressure> =
        IndexVec::filled(LoopPressure { held, calls_often: false }, loops.iter().len());
    let definitions = Definitions::new(function);
    let mut hoister = Hoister {
        target,
        frequencies: Frequencies::new(function, &cfg),
        loops,
        copied: copied_constants(function, &definitions),
        definitions,
        replacements: Replacements::new(function),
        function,
    };

    for current in loops.iter() {
        let header = loops.header(current);
        let threshold = RARE * hoister.frequencies[header];
        let mut common_blocks = own_blocks[current].to_vec();
        common_blocks.retain(|&block| hoister.frequencies[block] >= threshold);
        let destination = cfg.dominators().parent(header).expect("the entry heads no loop");

        let mut pressure = std::mem::take(&mut pressures[current]);
        hoister.measure_pressure(current, &common_blocks, &mut pressure);
        hoister.hoist(current, &common_blocks, destination, &mut pressure);
        if let Some(parent) = loops.parent(current) {
            raise_to(&mut pressures[parent].held, &pressure.held);
            pressures[parent].calls_often |= pressure.calls_often;
        }
    }
    hoister.replacements.apply_everywhere(hoister.function);
    hoister.replacements.report(hoister.function);
}

/// The registers that are copied, but for the halves of a constant pair. Those leave a loop
/// together with their pair, so no move stays behind.
fn copied_constants(function: &Function, definitions: &Definitions) -> BitSet<VirtualRegister> {
    let mut copied = copied_registers(function);
    if !function.tables.registers.has_pairs() {
        return copied;
    }
    let is_constant = |&half: &Operand| {
        definitions.of(half).is_some_and(|definition| function.is_rematerializable(definition))
    };
    function.for_each_in_any_order(|_, data| {
        if data.opcode == Opcode::PAIR
            && data.operands[0].virtual_register().is_some_and(|pair| !copied.contains(pair))
            && data.uses().iter().all(is_constant)
        {
            for half in data.uses().iter().filter_map(Operand::virtual_register) {
                copied.remove(half);
            }
        }
    });
    copied
}

/// Raises each of `counts` to at least the matching one of `floors`.
fn raise_to(counts: &mut [usize], floors: &[usize]) {
    for (count, &floor) in counts.iter_mut().zip(floors) {
        *count = floor.max(*count);
    }
}

impl Hoister<'_> {
    fn is_invariant(&self, current: Loop, operand: Operand) -> bool {
        let home =
            self.definitions.of(operand).and_then(|definition| self.function.block_of(definition));
        home.is_none_or(|home| !self.loops.contains(current, home))
    }

    /// The class that `value` draws on, and how many of its registers.
    fn demand(&self, value: Operand) -> (RegisterClass, usize) {
        let (class, count) = self.function.tables.registers.demand(self.function.class_of(value));
        (class, count.into())
    }

    /// Counts the values that are live all through the loop: its phis, and its invariant inputs.
    fn measure_pressure(&self, current: Loop, blocks: &[Block], pressure: &mut LoopPressure) {
        let function = &*self.function;
        let mut live_through = FxHashSet::default();
        for phi in function.phis(self.loops.header(current)) {
            live_through.extend(function[phi].operands[0].register());
        }
        for instruction in blocks.iter().flat_map(|&block| function.instructions(block)) {
            pressure.calls_often |= function.has(instruction, Properties::CALL);
            if function[instruction].opcode == Opcode::PHI {
                continue;
            }
            for &input in function[instruction].uses() {
                if input.virtual_register().is_some() && self.is_invariant(current, input) {
                    live_through.extend(input.register());
                }
            }
        }
        let mut own: SmallVec<[usize; 8]> = SmallVec::from_elem(0, pressure.held.len());
        for register in live_through {
            let (class, count) = self.demand(register.into());
            own[usize::from(class.0)] += count;
        }
        raise_to(&mut pressure.held, &own);
    }

    /// How many registers of `class` may hold values all through a loop.
    fn capacity(&self, class: RegisterClass, calls_often: bool) -> usize {
        let registers = &self.function.tables.registers;
        let order = registers[class].order;
        if calls_often {
            let is_saved = |register: PhysicalRegister| {
                registers[register].units.intersects(registers.callee_saved)
            };
            return order.iter().filter(|&&register| is_saved(register)).count();
        }
        let lasting = order.len() as f32 * (1.0 - TEMPORARY_SHARE);
        (lasting as usize).saturating_sub(1)
    }

    fn may_hoist(&self, current: Loop, instruction: Instruction, pressure: &LoopPressure) -> bool {
        let function = &*self.function;
        let data = &function[instruction];
        let &[result] = data.definitions() else { return false };
        let is_invariant = data.uses().iter().all(|&input| self.is_invariant(current, input));
        if !is_invariant || !function.is_speculatable(instruction) {
            return false;
        }
        if !function.is_rematerializable(instruction) {
            return true;
        }
        // Hoisting a constant that is copied would leave a move in its place. A cheap one is not
        // worth a callee-saved register, nor any register when size is the goal.
        let is_copied =
            result.virtual_register().is_some_and(|register| self.copied.contains(register));
        let registers_are_dear = pressure.calls_often || function.goal == Goal::Size;
        !(is_copied || (registers_are_dear && self.target.is_cheap(data)))
    }

    /// Moves the invariant instructions of `blocks` to `destination`. Equal ones become one.
    fn hoist(
        &mut self,
        current: Loop,
        blocks: &[Block],
        destination: Block,
        pressure: &mut LoopPressure,
    ) {
        let mut hoisted = FxHashMap::default();
        let position = self.function.before_terminators(destination);
        for &block in blocks {
            if self.frequencies[block] < MIN_GAIN * self.frequencies[destination] {
                continue;
            }
            let mut next = self.function.first(block);
            while let Some(instruction) = next {
                next = self.function.next(instruction);
                for operand in self.function[instruction].uses_mut() {
                    self.replacements.apply(operand);
                }
                if !self.may_hoist(current, instruction, pressure) {
                    continue;
                }
                let data = &self.function[instruction];
                let result = data.operands[0];
                let uses = SmallVec::<[Operand; 4]>::from(data.uses());
                let key = (data.opcode, self.function.class_of(result), uses);
                let (class, count) = self.demand(result);
                let held = &mut pressure.held[usize::from(class.0)];
                if let Some(&same) = hoisted.get(&key) {
                    self.replacements.insert(result, same);
                    self.function.remove(instruction);
                } else if *held + count <= self.capacity(class, pressure.calls_often) {
                    *held += count;
                    hoisted.insert(key, result);
                    self.function.move_to(instruction, position);
                }
            }
        }
    }
}
