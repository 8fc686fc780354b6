//! Turns small triangles and diamonds into straight code.
//!
//! What is safe to run anyway runs anyway, accesses are predicated, and phis become selects. Each
//! round converts the innermost shapes and then merges the blocks that now run in a line. A round
//! is linear, and there are few.

use seldag_base::{BitSet, Cfg};
use smallvec::SmallVec;

use crate::analysis::def_use::Definitions;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Edge, Function, Goal, Position};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{InstructionData, Operand};
use crate::target::hooks::MachineTarget;
use crate::target::predication::{Condition, Predication, Select};

const MOST_ROUNDS: usize = 3;
/// The most instructions in one arm, and the most edges into a join.
const LONGEST_ARM: usize = 8;
const MOST_JOIN_EDGES: usize = 64;
/// How many instructions may run for nothing, on average, for the sake of one branch less. It is
/// low because a scheduler can also fill slots from beyond a branch, and only uses those that are
/// idle.
const MOST_WASTE: f32 = 1.5;
/// How many selects and added instructions weigh as much as the branches that go, when size is the
/// goal.
const MOST_GROWTH: usize = 2;

/// One way from the branch to the join.
#[derive(Clone, Copy)]
struct Arm {
    /// None if the branch goes straight to the join.
    block: Option<Block>,
    condition: Condition,
    probability: f32,
}

struct Shape {
    head: Block,
    arms: [Arm; 2],
    join: Block,
}

pub fn convert_ifs(function: &mut Function, target: &dyn MachineTarget) {
    let Some(predication) = target.predication() else { return };
    for _ in 0..if function.layout.len() > 2 { MOST_ROUNDS } else { 0 } {
        let (cfg, mut tables, mut is_changed) = (function.cfg(), None, false);
        for &head in cfg.reverse_postorder() {
            let Some(shape) = find_shape(function, predication, &cfg, head) else { continue };
            let (named, definitions) =
                tables.get_or_insert_with(|| (function.named_blocks(), Definitions::new(function)));
            if is_profitable(function, target, predication, &shape, named, definitions) {
                convert(function, target, predication, &shape, definitions);
                is_changed = true;
            }
        }
        if !is_changed {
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
    (cfg.predecessors(join).len() <= MOST_JOIN_EDGES).then_some(Shape { head, arms, join })
}

fn body(function: &Function, arm: Arm) -> impl Iterator<Item = Instruction> {
    arm.block
        .into_iter()
        .flat_map(|block| function.instructions(block))
        .filter(|&at| !function.has(at, Properties::BRANCH))
}

/// What `phi` takes from each arm.
fn values(function: &Function, shape: &Shape, phi: Instruction) -> [Operand; 2] {
    shape.arms.map(|arm| {
        let source = arm.block.unwrap_or(shape.head);
        function[phi]
            .incoming()
            .find(|&(_, from)| from == source)
            .expect("a phi covers every edge")
            .0
    })
}

fn is_profitable(
    function: &Function,
    target: &dyn MachineTarget,
    predication: &dyn Predication,
    shape: &Shape,
    named: &BitSet<Block>,
    definitions: &Definitions,
) -> bool {
    let (mut waste, mut growth) = (0.0, 0);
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
            waste += if data.opcode.row().is_some() { 1.0 - arm.probability } else { 0.0 };
        }
    }
    for phi in function.phis(shape.join) {
        let [first, second] = values(function, shape, phi);
        if first != second {
            let select =
                Select { condition: shape.arms[0].condition, value: first, otherwise: second };
            if predication
                .select(function, definitions, function[phi].operands[0], select)
                .is_none()
            {
                return false;
            }
            (waste, growth) = (waste + 0.5, growth + 1);
        }
    }
    waste <= MOST_WASTE && (function.goal == Goal::Speed || growth <= MOST_GROWTH)
}

fn convert(
    function: &mut Function,
    target: &dyn MachineTarget,
    predication: &dyn Predication,
    shape: &Shape,
    definitions: &Definitions,
) {
    let end = Position::End(shape.head);
    function.remove_terminators(shape.head);
    for arm in shape.arms {
        for instruction in body(function, arm).collect::<SmallVec<[_; LONGEST_ARM]>>() {
            if !function.is_speculatable(instruction)
                && let Some(mut predicated) =
                    function.predicated(predication, instruction, arm.condition)
            {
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
    for phi in function.phis(shape.join).collect::<Vec<_>>() {
        let [mut value, otherwise] = values(function, shape, phi);
        if value != otherwise {
            let select = Select { condition: shape.arms[0].condition, value, otherwise };
            value = function.add_register(function.class_of(value)).into();
            let data = predication
                .select(function, definitions, value, select)
                .expect("the target offered this select");
            function.insert(end, data);
        }
        let is_kept = |&(_, from): &(Operand, Block)| {
            shape.arms.iter().all(|arm| arm.block.unwrap_or(shape.head) != from)
        };
        let incoming = function[phi].incoming().filter(is_kept).chain([(value, shape.head)]);
        let uses = incoming.flat_map(|(value, from)| [value, Operand::Block(from)]);
        function[phi].operands = [function[phi].operands[0]].into_iter().chain(uses).collect();
    }
    function.end_with_jump(target, shape.head, shape.join);
}
