//! Hexagon's calling convention, as LLVM has it.
//!
//! Arguments take r0 to r5 and then the stack; a pair starts at an even register, and a skipped
//! register stays unused. Results take r0 and r1. On Linux unnamed arguments travel like named
//! ones. Elsewhere they all go on the stack.
//!
//! A static chain takes r13, which no stub of the linker's uses. LLVM passes it as an ordinary
//! argument.
//!
//! HVX's vectors and pairs take the first free ones of v0 to v15, named or not, and a result takes
//! v0 or v1:0.

use seldag_base::Align;
use seldag_dag::{
    Assignment, F32, FloatFormat, I1, I32, Location, Part, Passing, TypeSet, ValueType,
};
use seldag_machine::PhysicalRegister;

use crate::isa::registers::{pair, vector, vector_pair, word};
use crate::isa::subtarget::{Environment, Features, Subtarget};
use crate::lower::hvx::unit::Hvx;
use crate::lower::types::{LONG, MASKS, SHORT, V8I8};

pub(crate) const ARGUMENT_REGISTERS: usize = 6;
const RESULT_REGISTERS: usize = 2;
const ARGUMENT_VECTORS: usize = 16;
const STATIC_CHAIN: PhysicalRegister = word(13);

/// The parts in which a value of type `ty` travels, where the shared rule does not give them.
pub(crate) fn passing(ty: ValueType, hvx: Option<&Hvx>) -> Option<Passing> {
    if ty.is_vector() {
        return hvx.and_then(|hvx| hvx_passing(ty, hvx)).or_else(|| short_vector_passing(ty));
    }
    match ty {
        I1 => Some(Passing { part: I32, count: 1 }),
        _ if ty.float_format() == Some(FloatFormat::BFloat) => {
            Some(Passing { part: F32, count: 1 })
        }
        _ => None,
    }
}

/// A vector travels as a vector if one change gives a legal type: more lanes, wider lanes, or fewer
/// lanes. Any other goes lane by lane. A mask takes the pair that it would select in.
fn short_vector_passing(ty: ValueType) -> Option<Passing> {
    let lanes = ty.lanes();
    let bits = ty.scalar_bits();
    if ty.is_float() || lanes == 1 {
        return None;
    }
    let whole = |part| {
        let is_legal = SHORT.includes(part) || LONG.includes(part);
        is_legal.then_some(Passing { part, count: 1 })
    };
    match bits {
        1 if lanes <= 8 => {
            let lanes = lanes.next_power_of_two();
            whole(ty.vector(lanes).with_bits(64 / lanes))
        }
        _ if !lanes.is_power_of_two() => whole(ty.vector(lanes.next_power_of_two())),
        1 => Some(Passing { part: V8I8, count: lanes / 8 }),
        8 | 16 | 32 if ty.bits() >= 64 => {
            Some(Passing { part: ty.vector(64 / bits), count: ty.bits() / 64 })
        }
        8 | 16 | 32 => whole(ty),
        _ => [8, 16, 32]
            .into_iter()
            .filter(|&wider| wider > bits)
            .find_map(|wider| whole(ty.with_bits(wider))),
    }
}

/// A vector of at least half a register travels in one, or in pairs. A mask goes as the vector that
/// it selects in.
fn hvx_passing(ty: ValueType, hvx: &Hvx) -> Option<Passing> {
    // LLVM takes a feature such as `+hvxv68` to ask for floats too, but not a bare `+hvx`.
    let asks_for_floats = hvx.subtarget.hvx_version.is_some()
        || hvx.subtarget.features.intersects(Features::HVX_QFLOAT | Features::HVX_IEEE_FLOAT);
    if ty.is_float() && !(asks_for_floats && hvx.is_float_data(ty)) {
        return None;
    }
    let register_bits = 8 * hvx.bytes;
    let lane_bits = match ty.scalar_bits() {
        1 if (hvx.bytes / 8..=hvx.bytes).contains(&ty.lanes()) => {
            (register_bits / ty.lanes().next_power_of_two()).min(32)
        }
        bits @ (8 | 16 | 32) => bits,
        bits @ 5..32 if ty.lanes() * bits.next_power_of_two() >= register_bits => {
            bits.next_power_of_two()
        }
        _ => return None,
    };
    let bytes = ty.with_bits(lane_bits).bytes();
    let lane = ValueType::integer(lane_bits);
    let pairs = bytes.div_ceil(2 * hvx.bytes);
    if bytes < hvx.bytes / 2 {
        None
    } else if bytes <= hvx.bytes {
        Some(Passing { part: hvx.single(lane), count: 1 })
    } else if pairs == 1 || bytes.is_power_of_two() {
        Some(Passing { part: hvx.pair(lane), count: pairs })
    } else {
        None
    }
}

/// How many of HVX's registers `part` fills.
pub(crate) fn vector_count(part: &Part, subtarget: Subtarget) -> usize {
    subtarget.vector_bytes().map_or(0, |bytes| (part.ty.bytes() / bytes) as usize)
}

/// Whether `part` is the first of several that make one value, which starts at an even register.
pub(crate) fn starts_at_even_register(part: &Part) -> bool {
    part.index == 0 && part.count > 1
}

/// The registers that earlier arguments or results have taken.
#[derive(Default)]
struct TakenRegisters {
    /// How many general registers are taken or skipped.
    words: usize,
    /// A bit for each vector register. A vector may fill the gap that a pair has left.
    vectors: u32,
}

impl TakenRegisters {
    /// The first free vector (`count` is 1) or pair (2) that starts below `limit`.
    fn take_vectors(&mut self, count: usize, limit: usize) -> Option<PhysicalRegister> {
        let bits = |first: usize| ((1 << count) - 1) << first;
        let first = (0..limit).step_by(count).find(|&first| self.vectors & bits(first) == 0)?;
        self.vectors |= bits(first);
        Some(if count == 2 { vector_pair(first / 2) } else { vector(first) })
    }

    /// The next register or pair for `part`, if one below `limit` is left.
    fn take_words(&mut self, part: &Part, limit: usize) -> Option<PhysicalRegister> {
        let count = part.ty.bytes() as usize / 4;
        let first = self.words.next_multiple_of(count);
        self.words = limit.min(first + count);
        if first + count > limit {
            return None;
        }
        Some(if count == 2 { pair(first / 2) } else { word(first) })
    }
}

pub(crate) fn assign_arguments(parts: &[Part], subtarget: Subtarget) -> Assignment {
    let mut assignment =
        Assignment { locations: Vec::with_capacity(parts.len()), ..Assignment::default() };
    let mut taken = TakenRegisters::default();
    for part in parts {
        let attributes = part.whole.attributes;
        if attributes.is_static_chain {
            assignment.locations.push(Location::Register(STATIC_CHAIN));
            continue;
        }
        if let Some((size, align)) = attributes.by_value {
            // As with llc, two structs of bytes may have no padding between them.
            assignment.push_on_stack(size.max(8), align);
            continue;
        }
        let vectors = vector_count(part, subtarget);
        let register = if attributes.is_unnamed && subtarget.environment != Environment::LinuxMusl {
            None
        } else if vectors > 0 {
            taken.take_vectors(vectors, ARGUMENT_VECTORS)
        } else {
            if starts_at_even_register(part) {
                taken.words = taken.words.next_multiple_of(2);
            }
            taken.take_words(part, ARGUMENT_REGISTERS)
        };
        match register {
            Some(register) => assignment.locations.push(Location::Register(register)),
            None => {
                // A part is aligned to its size, but a pair of vectors only to that of one.
                let align = u64::from(part.ty.bytes()) / vectors.max(1) as u64;
                assignment.push_on_stack(part.ty.bytes(), Align::of(align));
            }
        }
    }
    // What follows, such as the unnamed arguments, starts at a word.
    assignment.stack_bytes = assignment.stack_bytes.saturating_add(3) & !3;
    assignment
}

/// The registers for a result, or `None` if it goes through memory.
pub(crate) fn assign_results(
    parts: &[Part],
    subtarget: Subtarget,
) -> Option<Vec<PhysicalRegister>> {
    let mut taken = TakenRegisters::default();
    let mut registers = Vec::with_capacity(parts.len());
    for part in parts {
        let whole = part.whole.ty;
        let is_mask = whole.scalar() == I1;
        // As in LLVM, two kinds of mask go through memory: one of two to seven lanes, and one that
        // does not have the lanes of the vector that would carry it.
        let register = match vector_count(part, subtarget) {
            0 if is_mask && (2..8).contains(&whole.lanes()) => return None,
            0 => taken.take_words(part, RESULT_REGISTERS)?,
            _ if is_mask && whole.lanes() != part.ty.lanes() => return None,
            count => taken.take_vectors(count, 1)?,
        };
        registers.push(register);
    }
    Some(registers)
}

/// A mask that is returned through memory is the eight bits of its predicate.
pub(crate) fn stored_result_type(ty: ValueType) -> ValueType {
    if MASKS.includes(ty) { ty.with_bits(8 / ty.lanes()) } else { ty }
}
