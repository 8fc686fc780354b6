//! Checks a DAG after a phase: its shape, its types, and whatever legality the phases so far have
//! promised. Linear.

use std::ops::Range;

use crate::graph::dag::{Dag, Value};
use crate::graph::fields::Source;
use crate::graph::opcode::{Declaration, Family, Opcode, family};
use crate::graph::sweep::Sweep;
use crate::graph::value_type::{CHAIN, GLUE, ValueType};
use crate::lowering::action::{Action, Operation};
use crate::lowering::hooks::Builder;

/// How much of a DAG the target must be able to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Legality {
    /// Any type and any operation may occur.
    Nothing,
    /// Every type is legal.
    Types,
    /// Every operation is legal too.
    Operations,
}

/// Finds the first fault in the DAG of `builder`.
pub fn verify(builder: &Builder, legality: Legality) -> Result<(), String> {
    let dag = builder.dag();
    let sweep = Sweep::new(builder, &dag);
    for (block, places) in dag.blocks() {
        let mut is_in_call = false;
        for node in dag.nodes(places.clone()).filter(|&node| sweep.is_live(&dag, node)) {
            let fault = match dag.opcode(node) {
                Opcode::CallSeqStart(_) if is_in_call => Some("opens a call inside another"),
                Opcode::CallSeqEnd if !is_in_call => Some("closes a call that is not open"),
                _ => shape_fault(builder, &dag, &sweep, node, &places)
                    .or_else(|| legality_fault(builder, &dag, node, legality)),
            };
            if let Some(fault) = fault {
                return Err(format!("{node} in {block}, {}, {fault}", builder.describe(node)));
            }
            match dag.opcode(node) {
                Opcode::CallSeqStart(_) => is_in_call = true,
                Opcode::CallSeqEnd => is_in_call = false,
                _ => {}
            }
        }
    }
    Ok(())
}

fn shape_fault(
    b: &Builder,
    dag: &Dag,
    sweep: &Sweep,
    node: Value,
    block: &Range<usize>,
) -> Option<&'static str> {
    let opcode = dag.opcode(node);
    let operands = dag.operands(node);
    let declaration = b.declaration(opcode);
    let is_foreign =
        |&operand: &Value| operand.index() < block.start && !dag.opcode(operand).is_leaf();
    if !Declaration::allows(declaration.operands, operands.len())
        || !Declaration::allows(declaration.results, dag.results(node).len())
    {
        Some("does not match its declaration")
    } else if operands.iter().any(|&operand| operand >= node) {
        Some("comes before an operand")
    } else if operands.iter().any(is_foreign) && opcode != Opcode::CopyFromReg(Source::Definition) {
        Some("uses a value of another block without a copy")
    } else if opcode.is_terminator() != (node == dag.terminator(block.clone())) {
        Some("breaks the rule that a terminator, and nothing else, ends a block")
    } else if dag.results(node).any(|result| dag.ty(result) == GLUE && sweep.uses[result] > 1) {
        Some("is glued to two nodes")
    } else if declaration.operands.starts_with("chain")
        != operands.first().is_some_and(|&first| dag.ty(first) == CHAIN)
        || !types_agree(b, dag, node)
    {
        Some("has types that do not fit together")
    } else {
        None
    }
}

fn types_agree(b: &Builder, dag: &Dag, node: Value) -> bool {
    let ty = dag.ty(node);
    let operands = dag.operands(node);
    let operand = |position: usize| dag.ty(operands[position]);
    let all_have = |ty, operands: &[Value]| operands.iter().all(|&operand| dag.ty(operand) == ty);
    match dag.opcode(node).family() {
        Family::Leaf(_) | Family::Control(_) | Family::Scalable(_) => true,
        Family::Move(family::Move::Select) => {
            all_have(ty, &operands[1..]) && operand(0).is_integer() && !operand(0).is_vector()
        }
        Family::Move(_) => true,
        Family::Bitwise(_) | Family::Arithmetic(_) | Family::Shift(_) | Family::Bits(_) => {
            ty.is_integer() && all_have(ty, operands)
        }
        Family::Carry(_) => all_have(ty, &operands[..2]) && operand(2) == dag.ty(node.result(1)),
        Family::Derived(_) | Family::Compare(_) | Family::FloatTest(_) => {
            ty.is_integer() && ty.lanes() == operand(0).lanes() && all_have(operand(0), operands)
        }
        Family::Resize(opcode) => match opcode {
            family::Resize::Extend(_) => {
                ty.lanes() == operand(0).lanes() && ty.bits() > operand(0).bits()
            }
            family::Resize::Truncate => {
                ty.lanes() == operand(0).lanes() && ty.bits() < operand(0).bits()
            }
            family::Resize::BuildPair => {
                operand(0) == operand(1) && ty.bits() == 2 * operand(0).bits()
            }
            family::Resize::ExtractHalf(_) => 2 * ty.bits() == operand(0).bits(),
            _ => ty == operand(0),
        },
        Family::Vector(opcode) => lanes_agree(b, dag, node, opcode),
        Family::Reinterpret(_) => ty.bits() == operand(0).bits(),
        Family::Memory(family::Memory::Load(access, _)) => {
            operand(1) == b.pointer_type() && b.access(access).size <= ty.bytes()
        }
        Family::Memory(family::Memory::Store(access)) => {
            operand(2) == b.pointer_type() && b.access(access).size <= operand(1).bytes()
        }
        Family::Float(_) | Family::Sign(_) => ty.is_float() && ty == operand(0),
        Family::Convert(_) => ty.lanes() == operand(0).lanes(),
    }
}

fn lanes_agree(b: &Builder, dag: &Dag, node: Value, opcode: family::Vector) -> bool {
    use family::Vector::*;
    let ty = dag.ty(node);
    let operands = dag.operands(node);
    let operand = |position: usize| dag.ty(operands[position]);
    let holds_lane = |scalar: ValueType, vector: ValueType| {
        let is_wider =
            scalar.is_integer() && vector.is_integer() && scalar.bits() > vector.scalar_bits();
        vector.is_vector() && !scalar.is_vector() && (scalar == vector.scalar() || is_wider)
    };
    match opcode {
        BuildVector => {
            operands.len() == ty.lanes() as usize
                && holds_lane(operand(0), ty)
                && operands.iter().all(|&lane| dag.ty(lane) == operand(0))
        }
        Splat => holds_lane(operand(0), ty),
        ExtractElement => holds_lane(ty, operand(0)) && operand(1) == b.pointer_type(),
        InsertElement => {
            operand(0) == ty && holds_lane(operand(1), ty) && operand(2) == b.pointer_type()
        }
        Shuffle(mask) => {
            operand(0) == operand(1) && ty == operand(0).vector(b.shuffle_mask(mask).len() as u32)
        }
        ConcatVectors => {
            let lanes = operand(0).lanes() + operand(1).lanes();
            operand(0).vector(lanes) == ty && operand(1).vector(lanes) == ty
        }
        ExtractSubvector(start) => {
            ty.scalar() == operand(0).scalar() && start + ty.lanes() <= operand(0).lanes()
        }
        VSelect => operand(0) == ty.with_bits(1) && operand(1) == ty && operand(2) == ty,
        Reduce(_) => holds_lane(ty, operand(0)),
    }
}

fn legality_fault(b: &Builder, dag: &Dag, node: Value, legality: Legality) -> Option<&'static str> {
    if legality >= Legality::Types
        && !dag.results(node).all(|result| b.is_legal_type(dag.ty(result)))
    {
        return Some("has an illegal type");
    }
    let is_selectable =
        || matches!(b.target.action(Operation::of(dag, node)), Action::Legal | Action::Custom);
    if legality == Legality::Operations && !is_selectable() {
        return Some("is an illegal operation");
    }
    None
}
