//! Turns a conditional move into a branch, where it holds up a loop and the branch would predict.
//!
//! ```text
//! loop: s = phi 0, r                 loop: s = phi 0, r
//!       t = load [table + s]               t = load [table + s]
//!       r = t < 0 ? 0 : s + 1   =>         if t < 0 goto join
//!       goto loop                    join: r = phi 0, s + 1
//! ```
//!
//! A move waits for its test, and a branch guesses it. So each trip is shorter by the loads that
//! only the test needs. That only pays if the guess is right, which is assumed of a test for
//! equality with a constant and of one for a negative number (Ball and Larus, "Branch Prediction
//! for Free", 1993). A search or a merge compares two variables, and keeps its move.
//!
//! Only a short loop of one block is looked at, so any other block costs a look at its edges.

use rustc_hash::FxHashMap;
use seldag_base::AliasTables;
use seldag_machine::{
    Block, Function, Instruction, MachineTarget, Opcode, Operand, Properties, VirtualRegister,
};

use crate::isa::condition::ConditionCode::{Equal, NoSign, NotEqual, Sign};
use crate::isa::table::op::*;
use crate::select::test::{Outcome, Test};

const MAX_INSTRUCTIONS: usize = 48;
const SELDOM: f32 = 0.125;

/// For each value that depends on another in the same trip, the most loads on a path between them.
type Delays = FxHashMap<VirtualRegister, u32>;

pub fn branch_on_biased_moves(
    function: &mut Function,
    target: &dyn MachineTarget,
    _: &AliasTables,
) {
    let mut chosen = Vec::new();
    for &block in &function.layout {
        if function.successors(block).any(|next| next == block) && is_short(function, block) {
            let is_worth = |&at: &Instruction| {
                likelihood(function, at).is_some() && holds_up_loop(function, block, at)
            };
            chosen.extend(function.instructions(block).filter(is_worth));
        }
    }
    for select in chosen {
        make_branch(function, target, select);
    }
}

fn is_short(function: &Function, block: Block) -> bool {
    let mut instructions = function.instructions(block).enumerate();
    instructions.all(|(count, at)| count < MAX_INSTRUCTIONS && !function.has(at, Properties::CALL))
}

/// How often the condition holds, if `instruction` is a move whose test mostly goes one way.
fn likelihood(function: &Function, instruction: Instruction) -> Option<f32> {
    let data = &function[instruction];
    let test = matches!(data.opcode, MOVE32_IF | MOVE64_IF).then(|| Test::of(data))??;
    match (test.opcode, test.outcome) {
        (CMP8_RI | CMP16_RI | CMP32_RI | CMP64_RI, Outcome::Code(code)) => match code {
            Equal | Sign => Some(SELDOM),
            NotEqual | NoSign => Some(1.0 - SELDOM),
            _ => None,
        },
        _ => None,
    }
}

/// Whether `select` goes round the loop to a phi, from which its test waits for more loads than its
/// values do.
fn holds_up_loop(function: &Function, block: Block, select: Instruction) -> bool {
    let [result, _, _, otherwise, value, tested] = function[select].operand_array();
    let after_select = delays(function, block, result);
    function.phis(block).any(|phi| {
        if latest(&after_select, function[phi].uses()).is_none() {
            return false;
        }
        let after_phi = delays(function, block, function[phi].operands[0]);
        let values = latest(&after_phi, &[otherwise, value]).unwrap_or(0);
        latest(&after_phi, &[tested]).is_some_and(|test| test > values)
    })
}

fn latest(delays: &Delays, operands: &[Operand]) -> Option<u32> {
    operands.iter().filter_map(|operand| delays.get(&operand.virtual_register()?)).copied().max()
}

fn delays(function: &Function, block: Block, source: Operand) -> Delays {
    let mut delays = Delays::default();
    delays.extend(source.virtual_register().map(|source| (source, 0)));
    for instruction in function.instructions(block) {
        let data = &function[instruction];
        let Some(ready) = latest(&delays, data.uses()).filter(|_| data.opcode != Opcode::PHI)
        else {
            continue;
        };
        let loads = u32::from(function.has(instruction, Properties::LOADS));
        for result in data.definitions().iter().filter_map(Operand::virtual_register) {
            delays.insert(result, ready + loads);
        }
    }
    delays
}

fn make_branch(function: &mut Function, target: &dyn MachineTarget, select: Instruction) {
    let likelihood = likelihood(function, select).expect("it was chosen for that");
    let head = function.block_of(select).expect("it is in its loop");
    let test = Test::of(&function[select]).expect("a move has a test");
    let [_, _, _, otherwise, value] = function[select].operand_array();
    let mut join = head;
    function.select_by_branch(target, select, [value.untied(), otherwise.untied()], |to| {
        join = to;
        test.branch(to)
    });
    for edge in &mut function.blocks[head].successors {
        edge.probability = if edge.to == join { likelihood } else { 1.0 - likelihood };
    }
}
