//! If-conversion: turns small triangles and diamonds into straight code.
//!
//! ```text
//!       if !p goto join
//!       a = x + 1                     a = x + 1
//!       store q, a            =>      if p: store q, a
//! join: r = phi x, a                  r = select p, a, x
//! ```
//!
//! Speculatable instructions run unconditionally, the others are predicated, and phis become
//! selects (Allen, Kennedy, Porterfield and Warren, "Conversion of Control Dependence to Data
//! Dependence", 1983). Each round converts the innermost shapes and then merges the blocks that now
//! run in a line. A round is linear, and there are at most three.

use seldag_base::{BitSet, Cfg};
use smallvec::SmallVec;

use crate::analysis::def_use::Definitions;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Edge, Function, Goal, Position};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{InstructionData, Operand};
use crate::target::hooks::MachineTarget;
use crate::target::predication::{Condition, Predication, Select};

const MAX_ROUNDS: usize = 3;
/// The most instructions in one arm, and the most edges into a join.
const LONGEST_ARM: usize = 8;
const MAX_JOIN_EDGES: usize = 64;
/// How many instructions may run for nothing, on average, for the sake of one branch less. It is
/// low because a scheduler can also fill slots from beyond a branch, and only uses those that are
/// idle.
const MAX_WASTE: f32 = 1.5;
/// How many selects and added instructions weigh as much as the branches that go, when size is the
/// goal.
const MAX_GROWTH: usize = 2;

/// One way from the branch to the join.
#[derive(Clone, Copy)]
struct Arm {
    /// None if the branch goes straight to the join.
    block: Option<Block>,
    condition: Condition,
    probability: f32,
}

/// A diamond, or a triangle if one arm has no block. The first arm is the taken branch.
struct Shape {
    head: Block,
    arms: [Arm; 2],
    join: Block,
}

impl Shape {
    /// The block from which each arm enters the join.
    fn predecessors_of_join(&self) -> [Block; 2] {
        self.arms.map(|arm| arm.block.unwrap_or(self.head))
    }
}

/// Runs if-conversion on SSA form.
pub fn convert_ifs(function: &mut Function, target: &dyn MachineTarget) {
    let Some(predication) = target.predication() else { return };
    if function.layout.len() < 3 {
        return; // A triangle, the smallest shape, has three blocks.
    }
    for _ in 0..MAX_ROUNDS {
        let cfg = function.cfg();
        // Most rounds find no shape, so these are computed at the first one.
        let mut analyses = None;
        let mut changed = false;
        for &head in cfg.reverse_postorder() {
            let Some(shape) = find_shape(function, predication, &cfg, head) else { continue };
            let (named, definitions) = analyses
                .get_or_insert_with(|| (function.named_blocks(), Definitions::new(function)));
            if is_profitable(function, target, predication, &shape, named, definitions) {
                function.remove_terminators(head);
                for arm in shape.arms {
                    move_arm(function, predication, arm, head);
                }
                replace_phi_inputs(function, predication, &shape, definitions);
                function.end_with_jump(target, head, shape.join);
                changed = true;
            }
        }
        if !changed {
            break;
        }
        function.merge_straight_lines();
    }
}

fn find_shape(
    function: &Function,
    predication: &dyn Predication,
    cfg: &Cfg<Block>,
    head: Block,
) -> Option<Shape> {
    let [branch, _] = function.two_way_branch(head)?;
    let condition = predication.condition(&function[branch])?;
    let [first, second] = function.blocks[head].successors[..] else { return None };
    let edges =
        if function[branch].target() == Some(first.to) { [first, second] } else { [second, first] };
    let after =
        |edge: Edge| function.only_jump(edge.to).filter(|_| cfg.predecessors(edge.to).len() == 1);
    let join = match edges.map(after) {
        [Some(first), Some(second)] if first == second => first,
        [Some(join), _] if join == edges[1].to => join,
        [_, Some(join)] if join == edges[0].to => join,
        _ => return None,
    };
    let arm = |edge: Edge, condition| Arm {
        block: (edge.to != join).then_some(edge.to),
        condition,
        probability: edge.probability,
    };
    let arms = [arm(edges[0], condition), arm(edges[1], !condition)];
    (cfg.predecessors(join).len() <= MAX_JOIN_EDGES).then_some(Shape { head, arms, join })
}

/// The instructions of `arm`, without its jump.
fn body(function: &Function, arm: Arm) -> impl Iterator<Item = Instruction> {
    arm.block
        .into_iter()
        .flat_map(|block| function.instructions(block))
        .filter(|&at| !function.has(at, Properties::BRANCH))
}

/// What `phi` takes from each arm.
fn phi_inputs(function: &Function, shape: &Shape, phi: Instruction) -> [Operand; 2] {
    shape
        .predecessors_of_join()
        .map(|from| function[phi].incoming_from(from).expect("a phi covers every edge"))
}

/// Whether `shape` can be converted, and is better so.
fn is_profitable(
    function: &Function,
    target: &dyn MachineTarget,
    predication: &dyn Predication,
    shape: &Shape,
    named: &BitSet<Block>,
    definitions: &Definitions,
) -> bool {
    // How many instructions would run needlessly, on average.
    let mut waste = 0.0;
    // How many would be added, or would get longer.
    let mut growth = 0;
    for arm in shape.arms {
        if arm.block.is_some_and(|block| named.contains(block))
            || body(function, arm).nth(LONGEST_ARM).is_some()
        {
            return false;
        }
        for instruction in body(function, arm) {
            let data = &function[instruction];
            if !function.is_speculatable(instruction) && data.opcode != Opcode::UNDEFINED {
                let predicated = function.predicated(predication, instruction, arm.condition);
                let Some(predicated) = predicated else { return false };
                growth += usize::from(target.is_cheap(data) && !target.is_cheap(&predicated));
            }
            // Generic instructions, such as copies, mostly vanish in allocation.
            if data.opcode.row().is_some() {
                waste += 1.0 - arm.probability;
            }
        }
    }
    for phi in function.phis(shape.join) {
        let [first, second] = phi_inputs(function, shape, phi);
        if first != second {
            let select =
                Select { condition: shape.arms[0].condition, value: first, otherwise: second };
            if predication
                .select(function, definitions, function[phi].operands[0], select)
                .is_none()
            {
                return false;
            }
            waste += predication.select_cost();
            growth += 1;
        }
    }
    waste <= MAX_WASTE && (function.goal == Goal::Speed || growth <= MAX_GROWTH)
}

/// Moves the body of `arm` to the end of `head`, and predicates what cannot be speculated.
fn move_arm(function: &mut Function, predication: &dyn Predication, arm: Arm, head: Block) {
    let end = Position::End(head);
    let instructions: SmallVec<[_; LONGEST_ARM]> = body(function, arm).collect();
    for instruction in instructions {
        if !function.is_speculatable(instruction)
            && let Some(mut predicated) =
                function.predicated(predication, instruction, arm.condition)
        {
            // When the condition fails nothing reads the result, so its old value is undefined.
            if let &[result] = predicated.definitions() {
                let old = function.add_register(function.class_of(result)).into();
                function.insert(end, InstructionData::new(Opcode::UNDEFINED, &[old], &[]));
                predicated.operands.push(Operand::tied(old, 0));
            }
            function[instruction] = predicated;
        }
        function.move_to(instruction, end);
    }
}

/// Gives each phi of the join one input from the head, in place of the two from the arms.
fn replace_phi_inputs(
    function: &mut Function,
    predication: &dyn Predication,
    shape: &Shape,
    definitions: &Definitions,
) {
    let converted = shape.predecessors_of_join();
    let phis: Vec<Instruction> = function.phis(shape.join).collect();
    for phi in phis {
        let [value, otherwise] = phi_inputs(function, shape, phi);
        let mut chosen = value;
        if value != otherwise {
            chosen = function.add_register(function.class_of(value)).into();
            let select = Select { condition: shape.arms[0].condition, value, otherwise };
            let data = predication.select(function, definitions, chosen, select);
            function
                .insert(Position::End(shape.head), data.expect("the target offered this select"));
        }
        let mut operands = SmallVec::new();
        operands.push(function[phi].operands[0]);
        for (input, from) in function[phi].incoming() {
            if !converted.contains(&from) {
                operands.extend([input, Operand::Block(from)]);
            }
        }
        operands.extend([chosen, Operand::Block(shape.head)]);
        function[phi].operands = operands;
    }
}
