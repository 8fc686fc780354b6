//! The System V calling convention, as LLVM has it for IR.
//!
//! Integers take `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`, floats and vectors take `xmm0` to
//! `xmm7`, and the rest go on the stack in words. An `i128` never straddles the last register. A
//! static chain takes `r10`. A variadic callee finds the number of vector registers in `al`.

use seldag_base::Align;
use seldag_dag::{
    Assignment, Carrier, F32, F64, F80, Field, I32, I64, Location, Part, Passing, ValueType,
};
use seldag_machine::{PhysicalRegister, Units};

use crate::isa::registers::{
    ALL_VECTORS, INTEGER_ARGUMENTS, R10, RAX, RCX, RDX, VECTOR_ARGUMENT_COUNT, high_half_of_zmm,
    x87_result, xmm, ymm,
};
use crate::isa::subtarget::{Features, Subtarget};

const INTEGER_RESULTS: [PhysicalRegister; 3] = [RAX, RDX, RCX];
const MAX_FLOAT_RESULTS: u8 = 2;
const MAX_VECTOR_RESULTS: u8 = 4;
const WORD_BYTES: u32 = 8;
const XMM_BITS: u32 = 128;
const ZMM_BITS: u32 = 512;

/// How a value of type `ty` is cut up, unless that is as for its scalars.
pub fn passing(ty: ValueType, subtarget: Subtarget) -> Option<Passing> {
    if ty.is_float() && ty.scalar_bits() == XMM_BITS {
        return Some(Passing { part: I64.vector(2), count: ty.lanes() });
    }
    if !ty.is_vector() {
        return None;
    }
    Some(in_vector_registers(ty, subtarget).unwrap_or_else(|| lane_by_lane(ty)))
}

/// A vector with a power of two of lanes is widened or split to registers, and lanes of an odd
/// width grow until they fill one. Any other vector must round up to exactly one register.
fn in_vector_registers(ty: ValueType, subtarget: Subtarget) -> Option<Passing> {
    let register_bits = if subtarget.has(Features::AVX) { 2 * XMM_BITS } else { XMM_BITS };
    let lanes = ty.lanes().next_power_of_two();
    let is_whole = lanes == ty.lanes();
    let mut lane_bits = ty.scalar_bits();
    let has_usual_lanes = matches!(lane_bits, 8 | 16 | 32 | 64);
    let rounds_to_register =
        has_usual_lanes && (XMM_BITS..=register_bits).contains(&(lanes * lane_bits));
    let has_few_halves = ty.is_float() && lane_bits == 16 && lanes <= 8;
    if !is_whole && !rounds_to_register && !has_few_halves {
        return None;
    }
    if lanes == 1 || lane_bits > 64 || (lane_bits == 1 && lanes > 32) {
        return None;
    }
    if !has_usual_lanes {
        lane_bits = lane_bits.next_power_of_two().max(8).max(XMM_BITS / lanes);
    }
    let bits = (lanes * lane_bits).max(XMM_BITS);
    let is_arithmetic = ty.scalar() == F32 || ty.scalar() == F64;
    let lane = if is_arithmetic { ty.scalar() } else { ValueType::integer(lane_bits) };
    let part = lane.vector(bits.min(register_bits) / lane_bits);
    Some(Passing { part, count: bits.div_ceil(register_bits) })
}

/// Whether a `ty` fills one or more `zmm` registers exactly.
fn fills_zmm(ty: ValueType) -> bool {
    ty.is_vector()
        && ty.bits() >= ZMM_BITS
        && ty.lanes().is_power_of_two()
        && matches!(ty.scalar_bits(), 8 | 16 | 32 | 64)
}

/// Whether `part` and its neighbour make one `zmm` register.
pub fn is_half_of_zmm(part: &Part, subtarget: Subtarget) -> bool {
    subtarget.has(Features::AVX512F) && fills_zmm(part.whole.ty)
}

/// Whether AVX-512 changes how llc passes `field`, in a way that seldag does not follow.
pub fn is_odd_for_avx512(field: &Field, subtarget: Subtarget) -> bool {
    let ty = field.ty;
    let is_long = ty.bits() > 2 * XMM_BITS || (ty.scalar_bits() == 1 && ty.lanes() > 32);
    let is_usual = fills_zmm(ty) && !field.attributes.is_variadic;
    subtarget.has(Features::AVX512F) && ty.is_vector() && is_long && !is_usual
}

fn lane_by_lane(ty: ValueType) -> Passing {
    let lane = ty.scalar();
    let part = match lane.bits() {
        _ if lane == F80 => return Passing { part: F80, count: ty.lanes() },
        _ if lane == F32 || lane == F64 => lane,
        ..=32 => I32,
        _ => I64,
    };
    Passing { part, count: ty.lanes() * lane.bits().div_ceil(64).next_power_of_two() }
}

/// A float of 16 bits travels in the low bits of a vector register.
pub fn carriers(fields: &[Field], subtarget: Subtarget) -> Vec<Carrier> {
    let is_boxed = |&Field { ty, .. }: &Field| {
        ty.is_float() && ty.scalar_bits() == 16 && in_vector_registers(ty, subtarget).is_none()
    };
    let Some(last) = fields.iter().rposition(is_boxed) else { return Vec::new() };
    let carrier = |field: &Field| {
        if is_boxed(field) {
            Carrier::Floats { lanes: field.ty.lanes(), high_bits: 0 }
        } else {
            Carrier::Parts
        }
    };
    fields[..=last].iter().map(carrier).collect()
}

pub fn takes_vector_register(part: &Part) -> bool {
    (part.ty.is_float() && part.ty != F80) || part.ty.is_vector()
}

fn vector_register(part: &Part, number: u8) -> PhysicalRegister {
    if part.ty.bits() > XMM_BITS { ymm(number) } else { xmm(number) }
}

fn is_half_of_i128(part: &Part) -> bool {
    part.whole.ty == ValueType::integer(128)
}

pub fn starts_i128(part: &Part) -> bool {
    is_half_of_i128(part) && part.index == 0
}

/// How many bytes `part` takes on the stack, and their alignment.
pub fn stack_extent(part: &Part) -> (u32, Align) {
    if let Some((size, align)) = part.whole.attributes.by_value {
        return (size.max(1).next_multiple_of(WORD_BYTES), align.max(Align::of(8)));
    }
    let size = part.ty.bytes().next_power_of_two().max(WORD_BYTES);
    (size, Align::of(if starts_i128(part) { 16 } else { size.into() }))
}

pub fn assign_arguments(parts: &[Part], subtarget: Subtarget) -> Assignment {
    let mut assignment = Assignment::default();
    let mut integers = &INTEGER_ARGUMENTS[..];
    let mut vectors = 0..VECTOR_ARGUMENT_COUNT;
    for part in parts {
        let attributes = part.whole.attributes;
        let follows_stack = matches!(assignment.locations.last(), Some(Location::Stack(_)));
        let register = if attributes.is_static_chain {
            Some(R10)
        } else if attributes.by_value.is_some() || part.ty == F80 {
            None
        } else if is_half_of_zmm(part, subtarget) && part.index % 2 == 1 {
            (!follows_stack).then(|| high_half_of_zmm(vectors.start - 1))
        } else if takes_vector_register(part) {
            // A variadic function saves only the low halves.
            let fits = part.ty.bits() <= XMM_BITS || !attributes.is_variadic;
            fits.then(|| vectors.next()).flatten().map(|number| vector_register(part, number))
        } else if starts_i128(part) && integers.len() < 2
            || is_half_of_i128(part) && !starts_i128(part) && follows_stack
        {
            None
        } else {
            integers.split_off_first().copied()
        };
        match register {
            Some(register) => assignment.locations.push(Location::Register(register)),
            None => {
                let (size, mut align) = stack_extent(part);
                if is_half_of_zmm(part, subtarget) && part.index % 2 == 0 {
                    align = Align::of((ZMM_BITS / 8).into());
                }
                assignment.push_on_stack(size, align);
            }
        }
    }
    assignment
}

/// An `x86_fp80`, and a third or fourth `float` or `double`, come back on the x87's stack.
pub fn assign_results(parts: &[Part], subtarget: Subtarget) -> Option<Vec<PhysicalRegister>> {
    let mut registers = Vec::with_capacity(parts.len());
    let mut integers = INTEGER_RESULTS.into_iter();
    let mut depths = 0..2;
    let mut vectors = 0;
    for part in parts {
        let is_float = !part.ty.is_vector() || !part.whole.ty.is_vector();
        let limit = if is_float { MAX_FLOAT_RESULTS } else { MAX_VECTOR_RESULTS };
        registers.push(if is_half_of_zmm(part, subtarget) && part.index % 2 == 1 {
            high_half_of_zmm(vectors - 1)
        } else if takes_vector_register(part) && vectors < limit {
            vectors += 1;
            vector_register(part, vectors - 1)
        } else if part.ty.is_float() && part.ty == part.whole.ty.scalar() {
            x87_result(depths.next()?, part.ty.bytes())
        } else if takes_vector_register(part) {
            return None;
        } else {
            integers.next()?
        });
    }
    Some(registers)
}

pub fn variadic_count(taken: Units) -> (PhysicalRegister, u32) {
    (RAX, (taken & ALL_VECTORS).iter().count() as u32)
}
