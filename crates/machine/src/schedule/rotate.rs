//! Rotates a hardware loop of one block, so that some instructions run one trip early. Linear.
//!
//! ```text
//! loop n: early; late      becomes      early; if n > 1 { loop n - 1: late; early }; late
//! ```
//!
//! Every instruction still runs once for each trip, so nothing is speculated. The epilogue takes
//! over the old names of the registers, and the code after the loop stays as it is.

use rustc_hash::FxHashMap;
use seldag_base::MemRef;

use crate::ir::description::Opcode;
use crate::ir::function::{Edge, Function, Position};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{InstructionData, Operand, RegisterOperand};
use crate::ir::registers::VirtualRegister;
use crate::target::hooks::MachineTarget;

/// How likely a loop is to have just one trip left when it is entered.
const ONE_TRIP: f32 = 1.0 / 16.0;

/// A hardware loop of one block.
pub struct Kernel {
    pub block: Block,
    /// It ends the preheader, and its last operand is the count.
    pub set_up: Instruction,
}

/// What each register of the loop is called in one copy of the code.
#[derive(Default)]
struct Names(FxHashMap<VirtualRegister, Operand>);

impl Names {
    fn insert(&mut self, old: Operand, new: Operand) {
        self.0
            .insert(old.virtual_register().expect("the loop defines only virtual registers"), new);
    }

    fn of(&self, operand: Operand) -> Operand {
        match (operand, operand.virtual_register().and_then(|register| self.0.get(&register))) {
            (Operand::Register(old), Some(&Operand::Register(new))) => {
                Operand::Register(RegisterOperand {
                    register: new.register,
                    half: old.half.or(new.half),
                    ..old
                })
            }
            _ => operand,
        }
    }

    /// `data` as it reads these names and defines new ones.
    fn rename(&mut self, function: &mut Function, mut data: InstructionData) -> InstructionData {
        for operand in data.uses_mut().iter_mut() {
            *operand = self.of(*operand);
        }
        for result in &mut data.operands[..data.definition_count.into()] {
            self.insert(*result, fresh(function, *result));
            *result = self.of(*result);
        }
        data
    }
}

fn fresh(function: &mut Function, like: Operand) -> Operand {
    function.add_register(function.class_of(like)).into()
}

/// A value that crosses from one trip of the new loop to the next.
struct Carried {
    old: Operand,
    phi: Operand,
    first: Operand,
}

impl Kernel {
    /// Nothing in `early` depends on anything in `late` within a trip. `describe` gives an access
    /// in the epilogue.
    pub fn rotate(
        &self,
        function: &mut Function,
        target: &dyn MachineTarget,
        [early, late]: [&[Instruction]; 2],
        describe: fn(&MemRef) -> MemRef,
    ) {
        let block = self.block;
        let preheader = function.block_of(self.set_up).expect("the set-up is in the preheader");
        let input =
            |phi: &InstructionData, from| phi.incoming_from(from).expect("a phi covers every edge");
        // Each phi's result, its first value, and its value in the next trip.
        let phis: Vec<[Operand; 3]> = function
            .phis(block)
            .map(|phi| &function[phi])
            .map(|phi| [phi.operands[0], input(phi, preheader), input(phi, block)])
            .collect();
        for phi in function.phis(block).collect::<Vec<_>>() {
            function.remove(phi);
        }

        // The prologue runs `early` for the first trip.
        let mut in_prologue = Names::default();
        for &[old, first, _] in phis.iter() {
            in_prologue.insert(old, first);
        }
        for &instruction in early {
            let copy = in_prologue.rename(function, function[instruction].clone());
            function.insert(Position::Before(self.set_up), copy);
        }
        let results = early
            .iter()
            .flat_map(|&instruction| function[instruction].definitions())
            .map(|result| result.untied());
        let olds: Vec<Operand> = phis.iter().map(|phi| phi[0]).chain(results).collect();
        let carried: Vec<Carried> = olds
            .into_iter()
            .map(|old| Carried { old, phi: fresh(function, old), first: in_prologue.of(old) })
            .collect();

        // The kernel runs `late` and then the next trip's `early`. The epilogue runs the last
        // `late`.
        let (entry, epilogue) = self.add_blocks(function, target, preheader);
        let mut in_late = Names::default();
        let mut in_early = Names::default();
        for value in carried.iter() {
            in_late.insert(value.old, value.phi);
        }
        for &instruction in late {
            let access = function
                .access(instruction)
                .map(describe)
                .map(|access| function.accesses.push(access));
            function.insert(
                function.before_terminators(epilogue),
                InstructionData { access, ..function[instruction].clone() },
            );
            function[instruction] = in_late.rename(function, function[instruction].clone());
        }
        for &[old, _, next] in phis.iter() {
            in_early.insert(old, in_late.of(next));
        }
        for &instruction in early {
            let access = function
                .access(instruction)
                .map(|access| access.trips_later(1))
                .map(|access| function.accesses.push(access));
            function[instruction] = InstructionData {
                access,
                ..in_early.rename(function, function[instruction].clone())
            };
            function.move_to(instruction, function.before_terminators(block));
        }
        for Carried { old, phi, first } in carried {
            let again = [in_early.of(old), Operand::Block(block)];
            let skipped = [first, Operand::Block(preheader)];
            let sources = [[first, Operand::Block(entry)], again, skipped];
            let exits = if entry == preheader { &sources[1..2] } else { &sources[1..] };
            function.insert(
                Position::Start(block),
                InstructionData::new(Opcode::PHI, &[phi], sources[..2].as_flattened()),
            );
            function.insert(
                Position::Start(epilogue),
                InstructionData::new(Opcode::PHI, &[old], exits.as_flattened()),
            );
        }
    }

    /// Takes a trip off the count. Gives the block that then enters the loop, and an empty
    /// epilogue.
    fn add_blocks(
        &self,
        function: &mut Function,
        target: &dyn MachineTarget,
        preheader: Block,
    ) -> (Block, Block) {
        let exit = function
            .successors(self.block)
            .find(|&to| to != self.block)
            .expect("the loop has an exit");
        let epilogue = function.split_edges(target, &[(self.block, exit)])[0];
        let count = *function[self.set_up].operands.last().expect("the set-up has a count");
        let (entry, fewer) = match count {
            Operand::Immediate(count) => (preheader, Operand::Immediate(count - 1)),
            _ => {
                let entry = function.add_block();
                function.move_to(self.set_up, Position::End(entry));
                function.end_with_jump(target, entry, self.block);
                function.remove_terminators(preheader);
                let loops = target.hardware_loops().expect("the kernel is a hardware loop");
                let fewer = loops.branch_on_last_trip(function, preheader, count, epilogue);
                function.end_with_jump(target, preheader, entry);
                let edges = [
                    Edge { to: epilogue, probability: ONE_TRIP },
                    Edge { to: entry, probability: 1.0 - ONE_TRIP },
                ];
                function.blocks[preheader].successors = edges.into();
                (entry, fewer)
            }
        };
        *function[self.set_up].operands.last_mut().expect("the set-up has a count") = fewer;
        (entry, epilogue)
    }
}
