//! The type actions for scalable vectors, and for nodes that have a mask and a length.
//!
//! Such a vector has no list of lanes, so it is only ever split, widened or promoted as a whole. A
//! node keeps its mask and its length, which are cut along with it:
//!
//! ```text
//! v = load_lanes p, m, n     =>     half = 8 * vscale
//!                                   low = load_lanes p, m.low, min(n, half)
//!                                   high = load_lanes p + 8 * half, m.high, max(n, half) - half
//! ```
//!
//! What cannot be done in this way is refused. A node costs as much as it has parts.

use std::ops::Range;

use seldag_base::MemRef;

use crate::graph::dag::{Value, Values, one};
use crate::graph::fields::{Condition, Extension, Signedness::Unsigned};
use crate::graph::memory::Place;
use crate::graph::opcode::{Family, Opcode, family};
use crate::graph::scalable::{Active, LanePlaces};
use crate::graph::value_type::ValueType;
use crate::legalize::expand::vector::unroll::joined;
use crate::legalize::forms::{Rewriter, halves, part, split};
use crate::legalize::types::promote_integer::promote;
use crate::legalize::types::vector::{lanewise, vector_types};
use crate::lowering::action::TypeAction;

/// Replaces a node that has a result or an operand of the illegal type `ty`.
pub(crate) fn legalize(b: &Rewriter, node: Value, ty: ValueType) -> Values {
    let replacements = match (b.type_action(ty), b.opcode(node).family()) {
        (TypeAction::PromoteInteger(wide), _) => promoted(b, node, ty, wide),
        (TypeAction::SplitVector | TypeAction::WidenVector(_), family) => match family {
            Family::Leaf(_) | Family::Move(_) | Family::Control(_) | Family::Memory(_) => None,
            Family::Reinterpret(_) => bitcast(b, node).map(one),
            Family::Vector(family::Vector::VSelect) => Some(lanewise(b, node)),
            Family::Vector(opcode) => rearranged(b, node, opcode, ty).map(one),
            Family::Scalable(opcode) => with_length(b, node, opcode, ty),
            _ => Some(lanewise(b, node)),
        },
        _ => None,
    };
    replacements.unwrap_or_else(|| b.refuse_node(node))
}

fn promoted(b: &Rewriter, node: Value, narrow: ValueType, wide: ValueType) -> Option<Values> {
    let operand = |position| b.operand(node, position);
    let widened = |value| b.resize(value, b.ty(value).with_scalar(wide.scalar()), Extension::Any);
    let value = match b.opcode(node) {
        _ if !narrow.is_vector() => return Some(promote(b, node, narrow, wide)),
        Opcode::Splat => b.splat(wide, widened(operand(0))),
        Opcode::InsertElement => b.with_lane(widened(operand(0)), widened(operand(1)), operand(2)),
        Opcode::ConcatVectors => b.concat(widened(operand(0)), widened(operand(1))),
        opcode @ Opcode::ExtractSubvector(_) => b.node(opcode, wide, &[widened(operand(0))]),
        Opcode::ExtractElement => {
            let lane = b.lane(widened(operand(0)), operand(1));
            return Some(one(b.resize(lane, b.ty(node), Extension::Any)));
        }
        Opcode::VSelect | Opcode::StepVector | Opcode::Merge | Opcode::Splice => {
            return Some(promote(b, node, narrow, wide));
        }
        opcode => match opcode.family() {
            Family::Vector(_) | Family::Scalable(_) | Family::Reinterpret(_) => return None,
            _ => return Some(promote(b, node, narrow, wide)),
        },
    };
    Some(one(b.form(narrow, &[value])))
}

/// Half by half.
fn bitcast(b: &Rewriter, node: Value) -> Option<Value> {
    let operand = b.operand(node, 0);
    let to = b.ty(node);
    let from = b.ty(operand);
    if from.lanes() == to.lanes() {
        return Some(lanewise(b, node)[0]);
    }
    if [from, to].iter().any(|ty| ty.lanes() == 1 || !ty.lanes().is_power_of_two()) {
        return None;
    }
    let [low, high] = split(b, operand).map(|half| b.bitcast(half, to.vector(to.lanes() / 2)));
    Some(b.concat(low, high))
}

/// How many lanes the first part of a split vector has.
fn border(b: &Rewriter, ty: ValueType) -> Value {
    b.lane_count(ty.vector(halves(ty)[0].end))
}

fn rearranged(b: &Rewriter, node: Value, opcode: family::Vector, ty: ValueType) -> Option<Value> {
    use family::Vector::{ConcatVectors, ExtractElement, ExtractSubvector, InsertElement};
    let vector = b.operand(node, 0);
    let index = *b.operand_list(node).last()?;
    let is_low = || b.compare(Condition::ULt, index, border(b, ty));
    let high_index = || b.sub(index, border(b, ty));
    let extract = |vector, index| b.node(Opcode::ExtractElement, b.ty(node), &[vector, index]);
    let insert = |vector, index| b.with_lane(vector, b.operand(node, 1), index);
    Some(match (opcode, b.type_action(ty)) {
        (ExtractElement, TypeAction::WidenVector(_)) => extract(b.form_parts(vector)[0], index),
        (InsertElement, TypeAction::WidenVector(_)) => {
            b.form(ty, &[insert(b.form_parts(vector)[0], index)])
        }
        (ExtractElement, _) => {
            let [low, high] = split(b, vector);
            b.select(is_low(), extract(low, index), extract(high, high_index()))
        }
        (InsertElement, _) => {
            let [low, high] = split(b, vector);
            let low = b.select(is_low(), insert(low, index), low);
            b.form(ty, &[low, b.select(is_low(), high, insert(high, high_index()))])
        }
        (ConcatVectors, TypeAction::WidenVector(wide)) if ty == b.ty(node) => {
            let [first, second] = b.operands(node).map(|part| b.recast(part, wide));
            let start = b.constant(b.pointer_type(), 0);
            b.form(ty, &[b.splice(first, second, start, b.lane_count(b.ty(vector)))])
        }
        (ExtractSubvector(start), TypeAction::SplitVector) if ty == b.ty(node) => {
            let parts = halves(ty).map(|at| part(b, vector, &(start + at.start..start + at.end)));
            b.form(ty, &parts)
        }
        _ => return None,
    })
}

fn with_length(
    b: &Rewriter,
    node: Value,
    opcode: family::Scalable,
    ty: ValueType,
) -> Option<Values> {
    use family::Scalable::*;
    let types = vector_types(b, node);
    let is_split = types.iter().any(|&ty| b.type_action(ty) == TypeAction::SplitVector);
    Some(match opcode {
        VScale | ActiveLength(_) => return None,
        Permute => one(permute(b, node)),
        Recast => one(recast(b, node)?),
        _ if !is_split => widen(b, node, ty),
        StepVector => {
            let [low, high] = halves(ty).map(|at| b.step_vector(ty.vector(at.len() as u32)));
            let start = b.zero_extend(border(b, ty), ty.scalar());
            one(b.form(ty, &[low, b.add(high, b.splat(b.ty(high), start))]))
        }
        // The lanes of a mask have no addresses.
        LoadLanes(_) if b.bits(node) == 1 => return None,
        StoreLanes(_) if b.bits(b.operand(node, 5)) == 1 => return None,
        LoadLanes(_) | StoreLanes(_) => split_access(b, node, ty),
        Merge => {
            let [new, old, mask, length] = b.operands(node);
            let [low, high] = split_active(b, Active { mask, length })
                .map(|(at, active)| b.merge(part(b, new, &at), part(b, old, &at), active));
            one(b.concat(low, high))
        }
        FoldLanes(_) => {
            let [mut sum, vector, mask, length] = b.operands(node);
            for (at, Active { mask, length }) in split_active(b, Active { mask, length }) {
                let operands = [sum, part(b, vector, &at), mask, length];
                sum = b.node(b.opcode(node), b.ty(node), &operands);
            }
            one(sum)
        }
        CountActive | FirstActive => {
            let [mask, length] = b.operands(node);
            let [low, high] = split_active(b, Active { mask, length })
                .map(|(_, half)| b.node(b.opcode(node), b.ty(node), &[half.mask, half.length]));
            if opcode == CountActive {
                return Some(one(b.add(low, high)));
            }
            // All ones stay so, and are greater than any position.
            let later = b.or(b.add(high, border(b, ty)), b.sign_mask(high));
            one(b.binary(Opcode::Min(Unsigned), low, later))
        }
        Splice => one(splice_by_indices(b, node)),
    })
}

/// The lanes of each part of a split vector, and which of those are active.
fn split_active(b: &Rewriter, Active { mask, length }: Active) -> [(Range<u32>, Active); 2] {
    let ty = b.ty(mask);
    let mut lengths = [length; 2];
    if b.constant_of(length) != Some(-1) {
        lengths[0] = b.binary(Opcode::Min(Unsigned), length, border(b, ty));
        lengths[1] = b.sub(length, lengths[0]);
    }
    [0, 1].map(|side| {
        let lanes = halves(ty)[side].clone();
        let mask = part(b, mask, &lanes);
        (lanes, Active { mask, length: lengths[side] })
    })
}

/// The second part follows the first, since the lanes of a scatter may share an address.
fn split_access(b: &Rewriter, node: Value, ty: ValueType) -> Values {
    let (mut chain, whole, active) = b.lane_access(node);
    let stored = &b.operand_list(node)[5..];
    let fields = b.dag().results(node).len() - 1;
    let mut loads = Vec::new();
    for (at, active) in split_active(b, active) {
        let access = MemRef { offset: None, ..whole.place.access };
        let mut places = LanePlaces { place: Place { access, ..whole.place }, ..whole };
        if b.ty(whole.offsets).is_vector() {
            places.offsets = part(b, whole.offsets, &at);
        } else if at.start > 0 {
            places.place.address = b.add(whole.place.address, b.mul(border(b, ty), whole.offsets));
        }
        if stored.is_empty() {
            let shape = (b.ty(node).vector(at.len() as u32), fields);
            let load = b.load_lanes(chain, shape, places, active);
            loads.push(b.dag().results(load).collect());
            chain = load.result(fields);
        } else {
            let vectors: Values = stored.iter().map(|&vector| part(b, vector, &at)).collect();
            chain = b.store_lanes(chain, &vectors, places, active);
        }
    }
    if loads.is_empty() {
        return one(chain);
    }
    joined(b, node, &loads, |_, parts| b.concat(parts[0], parts[1]))
}

/// The same node on longer vectors. Its length keeps the extra lanes inactive.
fn widen(b: &Rewriter, node: Value, ty: ValueType) -> Values {
    let lanes = ty.lanes().next_power_of_two();
    let mut operands = b.operand_list(node);
    let roles = b.opcode(node).declaration().operands;
    if let Some(position) = roles.split(", ").position(|role| role == "length") {
        operands[position] = b.explicit_length(operands[position], ty);
    }
    let mut types = b.dag().result_types(node);
    for ty in types.iter_mut().filter(|ty| ty.is_vector()) {
        *ty = ty.vector(lanes);
    }
    for operand in operands.iter_mut().filter(|operand| b.ty(**operand).is_vector()) {
        *operand = b.padded(*operand, lanes);
    }
    let wide = b.unfolded(b.opcode(node), &types, &operands);
    let mut results: Values = b.dag().results(wide).collect();
    for result in results.iter_mut().filter(|result| b.ty(**result).is_vector()) {
        let narrow = b.ty(*result).vector(ty.lanes());
        *result = b.unfolded(Opcode::ExtractSubvector(0), &[narrow], &[*result]);
    }
    results
}

fn permute(b: &Rewriter, node: Value) -> Value {
    let [vector, indices] = b.operands(node);
    let source = b.ty(vector);
    let ty = b.ty(node);
    match b.type_action(source) {
        TypeAction::WidenVector(_) => return b.permute(b.form_parts(vector)[0], indices),
        TypeAction::SplitVector => {
            let [low, high] = split(b, vector);
            let index_type = b.ty(indices);
            let border = b.splat(index_type, b.zero_extend(border(b, source), index_type.scalar()));
            let is_low = b.compare(Condition::ULt, indices, border);
            let from_low = b.permute(low, indices);
            return b.select(is_low, from_low, b.permute(high, b.sub(indices, border)));
        }
        _ => {}
    }
    if [ty, b.ty(indices)].iter().any(|&ty| b.type_action(ty) == TypeAction::SplitVector) {
        let [low, high] = split(b, indices).map(|half| b.permute(vector, half));
        return b.concat(low, high);
    }
    b.form(ty, &[b.permute(vector, b.form_parts(indices)[0])])
}

/// A splice of split vectors, as two permutations.
fn splice_by_indices(b: &Rewriter, node: Value) -> Value {
    let [first, second, start, count] = b.operands(node);
    let ty = b.index_type(b.ty(node), 2 * b.ty(node).lanes());
    let [start, count] = [start, count].map(|it| b.splat(ty, b.zero_extend(it, ty.scalar())));
    let steps = b.step_vector(ty);
    let early = b.permute(first, b.add(steps, start));
    let late = b.permute(second, b.sub(steps, count));
    b.select(b.compare(Condition::ULt, steps, count), early, late)
}

fn recast(b: &Rewriter, node: Value) -> Option<Value> {
    let vector = b.operand(node, 0);
    let from = b.ty(vector);
    let to = b.ty(node);
    // The first part of a split vector must hold all the lanes that are kept.
    let holds = |whole: ValueType, other: ValueType| {
        halves(whole)[0].end >= other.lanes() && (whole.is_scalable() || !other.is_scalable())
    };
    Some(match (b.type_action(from), b.type_action(to)) {
        (TypeAction::WidenVector(_), _) => b.recast(b.form_parts(vector)[0], to),
        (_, TypeAction::WidenVector(wide)) => b.form(to, &[b.recast(vector, wide)]),
        (TypeAction::SplitVector, _) if holds(from, to) => b.recast(split(b, vector)[0], to),
        (_, TypeAction::SplitVector) if holds(to, from) => {
            let [low, high] = halves(to).map(|lanes| to.vector(lanes.len() as u32));
            b.form(to, &[b.recast(vector, low), b.undef(high)])
        }
        _ => return None,
    })
}
