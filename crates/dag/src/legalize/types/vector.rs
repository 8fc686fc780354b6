//! The three actions for vectors: scalarize, split and widen. On a target whose one vector is
//! `v4i32`:
//!
//! ```text
//! add v8i32 x, y     =>     concat (add x[0..4], y[0..4]), (add x[4..8], y[4..8])
//! add v3i32 x, y     =>     (add (x, junk), (y, junk))[0..3]
//! add v2i64 x, y     =>     build_vector (add x[0], y[0]), (add x[1], y[1])
//! ```
//!
//! A rule asks for the lanes or subvectors that it needs, and folding finds them in whatever form
//! the operand has. So one rule serves results and operands, even where their actions differ. A
//! node of `n` lanes costs `n log n`.
//!
//! The extra lanes of a widened vector hold junk. They pass only through instructions that cannot
//! trap: any other operation is expanded at its true length, and so is an access to memory.

use seldag_base::Ordering;

use crate::graph::dag::{Value, Values, one, two};
use crate::graph::opcode::{Family, Opcode, family};
use crate::graph::value_type::{CHAIN, ValueType};
use crate::legalize::expand;
use crate::legalize::expand::vector::bitcast::bitcast;
use crate::legalize::expand::vector::reduce::reduce;
use crate::legalize::expand::vector::unroll::{expands_whole, joined, reshaped, unroll};
use crate::legalize::expand::vector::{element, rearrange};
use crate::legalize::forms::{Rewriter, halves, has, part};
use crate::lowering::action::{Operation, TypeAction};

/// Replaces a node that has a result or an operand of the illegal vector type `ty`.
pub(crate) fn legalize(b: &Rewriter, node: Value, ty: ValueType) -> Values {
    use family::Vector::*;
    match b.opcode(node).family() {
        Family::Leaf(_)
        | Family::Move(_)
        | Family::Control(_)
        | Family::Carry(_)
        | Family::Scalable(_) => b.refuse_node(node),
        Family::Memory(opcode) => memory(b, node, opcode, ty),
        Family::Reinterpret(_) => one(bitcast(b, node)),
        Family::Vector(opcode) => one(match opcode {
            BuildVector | Splat | Shuffle(_) | ConcatVectors | ExtractSubvector(_) => {
                rearrange::rearrange(b, node)
            }
            ExtractElement => element::extract(b, node),
            InsertElement => element::insert(b, node),
            Reduce(reduction) => reduce(b, node, reduction),
            VSelect => return lanewise(b, node),
        }),
        // Every other family works lane by lane.
        _ => lanewise(b, node),
    }
}

/// Lanes are whole bytes here, since `Builder::load` and `Builder::store` pack any others into
/// an integer.
fn memory(b: &Rewriter, node: Value, opcode: family::Memory, ty: ValueType) -> Values {
    let chain = b.operand(node, 0);
    let place = b.place_of(node);
    let integer = ValueType::integer(ty.bits());
    // An atomic access must stay whole, and that of a widened vector must not touch the junk lanes.
    // Both are done as one integer.
    let is_atomic = place.access.ordering != Ordering::NotAtomic;
    let is_widened = matches!(b.type_action(ty), TypeAction::WidenVector(_));
    if is_widened && !is_atomic && b.target.has_scalable_vectors() {
        let lanes = b.contiguous(place, ty, 1);
        if matches!(opcode, family::Memory::Store(_)) {
            return one(b.store_lanes(chain, &[b.operand(node, 1)], lanes, b.all_active(ty)));
        }
        let load = b.load_lanes(chain, (ty, 1), lanes, b.all_active(ty));
        return two(load, load.result(1));
    }
    let piece_types: Vec<_> = match b.type_action(ty) {
        TypeAction::SplitVector if !is_atomic => {
            halves(ty).map(|lanes| ty.vector(lanes.end - lanes.start)).into()
        }
        TypeAction::ScalarizeVector if !is_atomic => vec![ty.scalar(); ty.lanes() as usize],
        _ => vec![integer],
    };
    let is_whole = piece_types == [integer];
    let place_of_piece = |index: u32| b.part_of(place, index * piece_types[0].bytes(), 0);
    let mut chains = Values::new();
    match opcode {
        family::Memory::Load(..) => {
            let mut pieces = Values::new();
            for (&piece_type, index) in piece_types.iter().zip(0..) {
                let (piece, after) = b.load(chain, piece_type, place_of_piece(index));
                pieces.push(piece);
                chains.push(after);
            }
            let value = if is_whole { b.bitcast(pieces[0], ty) } else { b.form(ty, &pieces) };
            two(value, b.token_factor(&chains))
        }
        family::Memory::Store(_) => {
            let value = b.operand(node, 1);
            let pieces =
                if is_whole { one(b.bitcast(value, integer)) } else { b.form_parts(value) };
            for (piece, index) in pieces.into_iter().zip(0..) {
                chains.push(b.store(chain, piece, place_of_piece(index)));
            }
            one(b.token_factor(&chains))
        }
    }
}

/// Replaces an operation in which each lane of a result depends on that lane of the operands alone.
/// Its types may have different actions, and then the one that cuts finest wins.
pub(super) fn lanewise(b: &Rewriter, node: Value) -> Values {
    let types = vector_types(b, node);
    let has_action = |action| types.iter().any(|&ty| b.type_action(ty) == action);
    if has_action(TypeAction::ScalarizeVector) {
        return unroll(b, node);
    }
    if has_action(TypeAction::SplitVector) {
        let copies = halves(types[0]).map(|lanes| {
            let count = lanes.end - lanes.start;
            reshaped(b, node, |ty| ty.vector(count), |vector| part(b, vector, &lanes))
        });
        return joined(b, node, &copies, |_, parts| b.concat(parts[0], parts[1]));
    }
    for &ty in &types {
        if let TypeAction::WidenVector(wide) = b.type_action(ty)
            && can_widen(b, node, &types, wide.lanes())
        {
            let lanes = wide.lanes();
            let copy = reshaped(b, node, |ty| ty.vector(lanes), |vector| b.padded(vector, lanes));
            let narrow = |ty, wide: &[Value]| b.unfolded(Opcode::ExtractSubvector(0), &[ty], wide);
            return joined(b, node, &[copy], narrow);
        }
    }
    expand::expand(b, node)
}

pub(super) fn vector_types(b: &Rewriter, node: Value) -> Vec<ValueType> {
    let dag = b.dag();
    let values = dag.results(node).chain(dag.operands(node).iter().copied());
    values.map(|value| dag.ty(value)).filter(|ty| ty.is_vector()).collect()
}

/// Whether the target can do `node` on `lanes` lanes, with no harm from the junk in the extra ones.
fn can_widen(b: &Rewriter, node: Value, types: &[ValueType], lanes: u32) -> bool {
    let Operation { opcode, result, operand } = Operation::of(&b.dag(), node);
    let divides = matches!(opcode, Opcode::Div(_) | Opcode::Rem(_) | Opcode::DivFix(..));
    let may_trap =
        (divides && !b.target.has_scalable_vectors()) || b.has_type(b.operand(node, 0), CHAIN);
    !may_trap
        && types.iter().all(|ty| b.is_legal_type(ty.vector(lanes)))
        && (has(b, opcode, result.vector(lanes), operand.vector(lanes))
            || (b.target.has_scalable_vectors() && expands_whole(b, opcode, operand)))
}
