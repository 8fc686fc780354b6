//! Patterns for the generic nodes that [lowering](crate::lower::hvx) leaves on HVX's types.

use seldag_dag::Condition::{self, *};
use seldag_dag::{
    Extension, I1, I8, I16, I32, Opcode, Selected, Selector, Value, ValueType, rules,
};
use seldag_machine::{Half, Opcode as MachineOpcode, Operand};

use crate::isa::op::*;
use crate::isa::table;
use crate::lower::hvx::unit::{Hvx, by_lane, lanewise_instruction, repeat};
use crate::select::instruction::{self, base_and_offset};

/// Selects an operation that HVX [takes](Hvx::takes).
pub(crate) fn select(s: &Selector, node: Value, hvx: &Hvx) -> Option<Selected> {
    let ty = s.ty(node);
    if ty.scalar() == I1 {
        return masks(hvx, s, node);
    }
    if let Some(selected) = vectors(hvx, s, node) {
        return Some(selected);
    }
    if !ty.is_vector() {
        return None;
    }
    let row = lanewise_instruction(s.opcode(node), ty)?;
    Some(s.fire("vector_lanes.*", instruction::emit(s, row, &s.operand_list(node))))
}

fn vectors(hvx: &Hvx, s: &Selector, node: Value) -> Option<Selected> {
    let ty = s.ty(node);
    let is_full = |vector| s.uniform_constant_of(vector) == Some(-1);
    let on_pairs = |rows, x, y| s.apply(by_lane(ty, rows), &[s.register(x), s.register(y)]);
    let unpack = |for_bytes, for_halfwords, x| {
        s.apply(if s.bits(x) == 8 { for_bytes } else { for_halfwords }, &[s.register(x)])
    };
    rules! { s, node;
        load_vector: Load() => access(hvx, s, node, None);
        store_vector: Store(_, x) => access(hvx, s, node, Some(x));
        splat_pair: Splat(x) if hvx.is_pair(ty) => {
            let half = splat(hvx, s, ty, x);
            s.pair_of(ty, half, half)
        };
        splat_vector: Splat(x) => splat(hvx, s, ty, x);
        join_vectors: ConcatVectors(low, high) => s.pair_of(ty, s.register(low), s.register(high));
        half_of_pair: ExtractSubvector[start](pair)
            => s.half(pair, if start == 0 { Half::Low } else { Half::High });
        unpack_signed: Extend[Extension::Sign](x) => unpack(V6_vunpackb, V6_vunpackh, x);
        unpack: Extend(x) => unpack(V6_vunpackub, V6_vunpackuh, x);
        accumulate: Add(sum, x) if let Some((row, term)) = accumulation(hvx, s, sum, x)
            => instruction::emit(s, row, &[&[sum], &s.operand_list(term)[..]].concat());
        add_pairs: Add(x, y) if hvx.is_pair(ty)
            => on_pairs([V6_vaddb_dv, V6_vaddh_dv, V6_vaddw_dv], x, y);
        subtract_pairs: Sub(x, y) if hvx.is_pair(ty)
            => on_pairs([V6_vsubb_dv, V6_vsubh_dv, V6_vsubw_dv], x, y);
        invert_vector: Xor(x, ones) if is_full(ones) => V6_vnot(x);
        select_bytes: VSelect(mask, x, y) => {
            let (mask, sense) = predicate(s, mask);
            if sense { V6_vmux(mask, x, y) } else { V6_vmux(mask, y, x) }
        };
    }
}

/// A load of one vector, or a store of `stored`.
fn access(hvx: &Hvx, s: &Selector, node: Value, stored: Option<Value>) -> Operand {
    let place = s.place_of(node);
    let is_aligned = place.access.align >= hvx.align();
    let row = hvx.by_length(match stored {
        None if is_aligned => [V6_vL32b_ai, V6_vL32b_ai_64B],
        None => [V6_vL32Ub_ai, V6_vL32Ub_ai_64B],
        Some(_) if is_aligned => [V6_vS32b_ai, V6_vS32b_ai_64B],
        Some(_) => [V6_vS32Ub_ai, V6_vS32Ub_ai_64B],
    });
    let [base, offset] = base_and_offset(s, place.address, 0, |offset| table::fits(row, 1, offset));
    match stored {
        Some(vector) => s.apply(row, &[base, offset, s.register(vector)]),
        None => s.apply(row, &[base, offset]),
    }
}

/// One vector with `lane` in every lane. v60 can only splat words.
fn splat(hvx: &Hvx, s: &Selector, ty: ValueType, lane: Value) -> Operand {
    let word = match (s.constant_of(lane), ty.scalar()) {
        (Some(0), _) => return s.apply(V6_vd0, &[]),
        (Some(number), _) => s.apply(A2_tfrsi, &[s.argument(repeat(number, ty.scalar_bits()))]),
        (_, I8) if hvx.has(V6_lvsplatb) => return s.apply(V6_lvsplatb, &[s.register(lane)]),
        (_, I16) if hvx.has(V6_lvsplath) => return s.apply(V6_lvsplath, &[s.register(lane)]),
        (_, I8) => s.apply(S2_vsplatrb, &[s.register(lane)]),
        (_, I16) => s.apply(A2_combine_ll, &[s.register(lane); 2]),
        _ => s.register(lane),
    };
    s.apply(V6_lvsplatw, &[word])
}

/// If one instruction makes `addend` and has a form that also adds it to `sum`: that form, and the
/// node of the instruction.
fn accumulation(
    hvx: &Hvx,
    s: &Selector,
    sum: Value,
    addend: Value,
) -> Option<(MachineOpcode, Value)> {
    let term = hvx.on(s).uncast(addend);
    let Opcode::Instruction(row) = s.opcode(term) else { return None };
    let row = table::row(row).accumulating.filter(|&row| hvx.has(row))?;
    let lanes = if table::row(row).template().contains("w +=") { I32 } else { I16 };
    // The instruction overwrites `sum`. A value that is needed again would cost a copy, and a
    // splat is usually hoisted out of a loop and so needed again.
    let is_last_use =
        [sum, addend, term].iter().all(|&value| s.has_one_use(value)) && s.splat_of(sum).is_none();
    (is_last_use && s.ty(sum).scalar() == lanes).then_some((row, term))
}

fn masks(hvx: &Hvx, s: &Selector, node: Value) -> Option<Selected> {
    let is_full = |mask| s.uniform_constant_of(mask) == Some(-1);
    let all_bytes = |word| s.apply(V6_vandvrt, &[s.apply(V6_lvsplatw, &[word]), word]);
    let plain = |(mask, sense)| if sense { mask } else { s.apply(V6_pred_not, &[mask]) };
    // `and` and `or` can negate their second operand.
    let logic =
        |[with_not, direct]: [MachineOpcode; 2], p, q| match (predicate(s, p), predicate(s, q)) {
            ((p, true), (q, true)) => s.apply(direct, &[p, q]),
            ((p, true), (q, false)) | ((q, false), (p, true)) => s.apply(with_not, &[p, q]),
            (p, (q, false)) => s.apply(with_not, &[plain(p), q]),
        };
    rules! { s, node;
        no_lanes: Splat(0) => V6_pred_scalar2(A2_tfrsi(0));
        all_lanes: Splat(#_k) => V6_pred_not(V6_pred_scalar2(A2_tfrsi(0)));
        splat_predicate: Splat(p) => all_bytes(C2_muxii(p, -1, 0));
        compare_vectors: SetCC[condition](x, y) if hvx.is_single(s.ty(x))
            => plain(compare(s, condition, x, y));
        invert_predicate: Xor(p, ones) if is_full(ones) => {
            let (mask, sense) = predicate(s, p);
            plain((mask, !sense))
        };
        predicate_and: And(p, q) => logic([V6_pred_and_n, V6_pred_and], p, q);
        predicate_or: Or(p, q) => logic([V6_pred_or_n, V6_pred_or], p, q);
        predicate_xor: Xor(p, q) => V6_pred_xor(p, q);
    }
}

/// A vector predicate, and whether it equals `mask` or its opposite.
fn predicate(s: &Selector, mask: Value) -> (Operand, bool) {
    match s.opcode(mask) {
        Opcode::Xor if s.uniform_constant_of(s.operand(mask, 1)) == Some(-1) => {
            (s.register(s.operand(mask, 0)), false)
        }
        Opcode::SetCC(condition @ (Ne | SLe | SGe | ULe | UGe)) => {
            compare(s, condition, s.operand(mask, 0), s.operand(mask, 1))
        }
        _ => (s.register(mask), true),
    }
}

/// HVX tests only "equal" and "greater".
fn compare(s: &Selector, condition: Condition, x: Value, y: Value) -> (Operand, bool) {
    let rows = match condition {
        Ne | SLe | SGe | ULe | UGe => return (compare(s, condition.inverse(), x, y).0, false),
        SLt | ULt => return compare(s, condition.swapped(), y, x),
        Eq => [V6_veqb, V6_veqh, V6_veqw],
        SGt => [V6_vgtb, V6_vgth, V6_vgtw],
        UGt => [V6_vgtub, V6_vgtuh, V6_vgtuw],
    };
    (s.apply(by_lane(s.ty(x), rows), &[s.register(x), s.register(y)]), true)
}
