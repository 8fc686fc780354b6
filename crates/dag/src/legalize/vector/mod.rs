//! The three actions for vectors (scalarize, split and widen), and the expansion of operations on
//! legal ones.
//!
//! A rule asks for the lanes or subvectors that it needs, and folding finds them in whatever form
//! the operand has. So one rule serves results and operands, even where their actions differ. A
//! node of `n` lanes costs `n log n`.
//!
//! The extra lanes of a widened vector hold junk. They pass only through instructions that cannot
//! trap: any other operation is expanded at its true length, and so is an access to memory.

mod bitcast;
mod element;
mod lanewise;
mod rearrange;

use std::ops::Range;

use seldag_base::Ordering;

use super::TypeAction;
use crate::graph::dag::{Value, Values, one, two};
use crate::graph::fields::{Extension, Reduction};
use crate::graph::opcode::{Family, Opcode, family};
use crate::graph::value_type::{I1, ValueType};
use crate::graph::vectors::SHORT_VECTOR;
use crate::legalize::rewriter::Rewriter;
use crate::lowering::action::{Action, Operation};

pub(super) use self::bitcast::bitcast;
pub(super) use self::lanewise::unroll;

/// Heads for a legal vector with the same lanes, if there is one.
pub(super) fn type_action(b: &Rewriter, ty: ValueType) -> TypeAction {
    let legal = b.target.legal_types().iter().map(|legal| legal.0);
    let mut alike = legal.filter(|legal| legal.is_vector() && legal.scalar() == ty.scalar());
    match alike.clone().filter(|legal| legal.lanes() > ty.lanes()).min_by_key(|legal| legal.lanes())
    {
        _ if ty.lanes() == 1 => TypeAction::ScalarizeVector,
        Some(wide) => TypeAction::WidenVector(wide),
        None if ty.lanes() > SHORT_VECTOR || alike.next().is_some() => TypeAction::SplitVector,
        None => TypeAction::ScalarizeVector,
    }
}

/// The lanes of the two parts of a split vector. The first has a power of two of them.
fn halves(ty: ValueType) -> [Range<u32>; 2] {
    let border = ty.lanes().next_power_of_two() / 2;
    [0..border, border..ty.lanes()]
}

fn part(b: &Rewriter, vector: Value, lanes: &Range<u32>) -> Value {
    b.subvector(vector, lanes.start, lanes.end - lanes.start)
}

pub(super) fn split(b: &Rewriter, vector: Value) -> [Value; 2] {
    halves(b.ty(vector)).map(|lanes| part(b, vector, &lanes))
}

/// Whether a node of an illegal vector type is its form. A splat is one under every action.
pub(super) fn is_form(b: &Rewriter, node: Value, action: TypeAction) -> bool {
    let operand = || b.ty(b.operand(node, 0));
    match (b.opcode(node), action) {
        (Opcode::Splat, _) | (Opcode::BuildVector, TypeAction::ScalarizeVector) => true,
        (Opcode::ConcatVectors, TypeAction::SplitVector) => {
            operand().lanes() == halves(b.ty(node))[0].end
        }
        (Opcode::ExtractSubvector(0), TypeAction::WidenVector(wide)) => operand() == wide,
        _ => false,
    }
}

/// Replaces a node that has a result or an operand of the illegal vector type `ty`.
pub(super) fn legalize(b: &Rewriter, node: Value, ty: ValueType) -> Values {
    use family::Vector::*;
    match b.opcode(node).family() {
        Family::Leaf(_) | Family::Move(_) | Family::Control(_) | Family::Carry(_) => {
            b.refuse_node(node)
        }
        Family::Memory(opcode) => memory(b, node, opcode, ty),
        Family::Reinterpret(_) => one(bitcast(b, node)),
        Family::Vector(opcode) => one(match opcode {
            BuildVector | Splat | Shuffle(_) | ConcatVectors | ExtractSubvector(_) => {
                rearrange::rearrange(b, node)
            }
            ExtractElement => element::extract(b, node),
            InsertElement => element::insert(b, node),
            Reduce(reduction) => reduce(b, node, reduction),
            VSelect => return lanewise::legalize(b, node),
        }),
        // Every other family works lane by lane.
        _ => lanewise::legalize(b, node),
    }
}

/// A node of the vector family in terms of simpler ones. It also serves where only the scalars have
/// illegal types.
pub(super) fn expand(b: &Rewriter, node: Value, opcode: family::Vector) -> Values {
    use family::Vector::*;
    one(match opcode {
        BuildVector => element::build(b, node),
        Shuffle(_) if b.ty(node) != b.ty(b.operand(node, 0)) => rearrange::rearrange(b, node),
        Splat | Shuffle(_) | ConcatVectors | ExtractSubvector(_) => {
            rearrange::lane_by_lane(b, node)
        }
        ExtractElement => element::extract(b, node),
        InsertElement => element::insert(b, node),
        Reduce(reduction) => reduce(b, node, reduction),
        VSelect => return unroll(b, node),
    })
}

/// The expansion of a node of another family, if it has vectors and the one for scalars does not
/// serve.
pub(super) fn expand_specially(b: &Rewriter, node: Value) -> Option<Values> {
    let Operation { opcode, result, operand } = Operation::of(&b.dag(), node);
    match opcode.family() {
        _ if !result.is_vector() && !operand.is_vector() => None,
        Family::Leaf(_)
        | Family::Move(_)
        | Family::Control(_)
        | Family::Memory(_)
        | Family::Vector(_) => None,
        Family::Reinterpret(_) => Some(one(bitcast(b, node))),
        _ => (!lanewise::expands_whole(b, opcode, operand)).then(|| unroll(b, node)),
    }
}

/// Whether the target has its own way to do an operation on legal types.
fn has(b: &Rewriter, opcode: Opcode, result: ValueType, operand: ValueType) -> bool {
    b.is_legal_type(result)
        && b.is_legal_type(operand)
        && !matches!(
            b.target.action(Operation { opcode, result, operand }),
            Action::Expand | Action::LibCall
        )
}

/// Lanes are whole bytes here, since `Builder::load` and `Builder::store` pack any others into
/// an integer.
fn memory(b: &Rewriter, node: Value, opcode: family::Memory, ty: ValueType) -> Values {
    let chain = b.operand(node, 0);
    let place = b.place_of(node);
    let integer = ValueType::integer(ty.bits());
    let is_atomic = place.access.ordering != Ordering::NotAtomic;
    let piece_types: Vec<_> = match b.type_action(ty) {
        TypeAction::SplitVector if !is_atomic => {
            halves(ty).map(|lanes| ty.vector(lanes.end - lanes.start)).into()
        }
        TypeAction::ScalarizeVector if !is_atomic => vec![ty.scalar(); ty.lanes() as usize],
        _ => vec![integer],
    };
    let is_whole = piece_types == [integer];
    let places = (0..)
        .map(|index| b.part_of(place, index * piece_types[0].bytes(), 0))
        .take(piece_types.len());
    match opcode {
        family::Memory::Load(..) => {
            let (pieces, chains): (Values, Values) =
                places.zip(&piece_types).map(|(place, &piece)| b.load(chain, piece, place)).unzip();
            two(
                if is_whole { b.bitcast(pieces[0], ty) } else { b.form(ty, &pieces) },
                b.token_factor(&chains),
            )
        }
        family::Memory::Store(_) => {
            let value = b.operand(node, 1);
            let pieces =
                if is_whole { one(b.bitcast(value, integer)) } else { b.form_parts(value) };
            let stores: Values =
                places.zip(pieces).map(|(place, piece)| b.store(chain, piece, place)).collect();
            one(b.token_factor(&stores))
        }
    }
}

fn reduce(b: &Rewriter, node: Value, reduction: Reduction) -> Value {
    let vector = b.operand(node, 0);
    let opcode = reduction.opcode();
    let ty = b.ty(vector);
    let result = b.ty(node);
    let half = ty.vector(ty.lanes() / 2);
    let reduce = |vector| b.node(Opcode::Reduce(reduction), ty.scalar(), &[vector]);
    let action = b.type_action(ty);
    let is_even = ty.lanes() > 2 && ty.lanes().is_power_of_two();
    let reduced = match action {
        TypeAction::WidenVector(wide) if has(b, b.opcode(node), b.pointer_type(), wide) => {
            let is_real = b.build_vector(wide.with_scalar(I1), |lane| {
                b.constant(I1, (lane < ty.lanes()).into())
            });
            reduce(b.select(
                is_real,
                b.padded(vector, wide.lanes()),
                &reduction.neutral(ty.scalar_bits()),
            ))
        }
        _ if is_even && (action == TypeAction::SplitVector || has(b, opcode, half, half)) => {
            let [first, second] = split(b, vector);
            reduce(b.binary(opcode, first, second))
        }
        TypeAction::SplitVector => {
            let [first, second] = split(b, vector).map(reduce);
            b.binary(opcode, first, second)
        }
        _ => {
            let mut values = b.lanes(vector);
            while values.len() > 1 {
                let join = |pair: &[Value]| {
                    pair.get(1).map_or(pair[0], |&second| b.binary(opcode, pair[0], second))
                };
                values = values.chunks(2).map(join).collect();
            }
            values[0]
        }
    };
    b.resize(reduced, result, Extension::Any)
}
