//! Vectors whose lanes come from other vectors of any size: shuffles, joins, cuts and the splats of
//! a lane.
//!
//! AVX2 has few instructions that cross between the halves of a register. Where none fits, each
//! half of the result is shuffled on its own.

use seldag_dag::{Pick, Value};
use seldag_machine::Operand;

use super::shuffle::{ByteMask, permute, selector_of, shuffle, shuffle_with_zero};
use super::simd::{HALF, Simd, WHOLE, by_width, register_bytes};
use crate::isa::features::Features;
use crate::isa::table::op::*;

/// The immediate of `vpermq` that puts the results of a pack of two `ymm` registers in order.
pub const MIDDLE_QUADS_EXCHANGED: u32 = 0b11_01_10_00;

/// Where a byte of the result comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Junk,
    Zero,
    Byte(Value, u32),
}

/// The vector with these lanes, none of which is a scalar.
pub fn gather(v: &Simd, picks: &[Pick]) -> Operand {
    let size = v.bytes / picks.len() as u32;
    let mut zeros = Vec::new();
    let mut bytes = Vec::new();
    for &pick in picks {
        let Pick::Lane(vector, lane) = pick else {
            bytes.extend((0..size).map(|_| Source::Junk));
            continue;
        };
        if zeros.contains(&vector) || v.is_zero(vector) {
            zeros.push(vector);
            bytes.extend((0..size).map(|_| Source::Zero));
            continue;
        }
        // The lanes of masks may differ in size, but all bytes of one are equal.
        let own_size = register_bytes(v.ty(vector)) / v.ty(vector).lanes();
        bytes.extend((0..size).map(|byte| Source::Byte(vector, lane * own_size + byte % own_size)));
    }
    if let Some(result) = broadcast(v, &bytes) {
        return result;
    }
    if v.bytes == HALF {
        return gather_half(v, &bytes);
    }
    if let Some(result) = gather_whole(v, &bytes) {
        return result;
    }
    let (low, high) = bytes.split_at(HALF as usize);
    let half = v.with_bytes(HALF);
    let is_needed = high.iter().any(|&source| source != Source::Junk);
    v.join(gather_half(&half, low), is_needed.then(|| gather_half(&half, high)))
}

/// One 128-bit half of any vector.
pub fn half_register(v: &Simd, vector: Value, half: u32) -> Operand {
    let register = v.register(vector);
    if register_bytes(v.ty(vector)) == WHOLE { v.half_of(register, half) } else { register }
}

/// The first lane of `source`, which has `bits` bits, in every lane.
pub fn spread(v: &Simd, source: Operand, bits: u32) -> Operand {
    if v.has(Features::AVX2) {
        let opcodes = [VPBROADCASTB_XX, VPBROADCASTW_XX, VPBROADCASTD_XX, VPBROADCASTQ_XX];
        return v.apply(by_width(bits, opcodes), &[source]);
    }
    let half = permute(&v.with_bytes(HALF), source, ByteMask::new(|byte| Some(byte % (bits / 8))));
    if v.bytes == HALF { half } else { v.join(half, Some(half)) }
}

fn broadcast(v: &Simd, bytes: &[Source]) -> Option<Operand> {
    let Source::Byte(vector, 0) = bytes[0] else { return None };
    let repeats =
        |size: u32| (0..).zip(bytes).all(|(at, &own)| own == Source::Byte(vector, at % size));
    let size = [1, 2, 4, 8].into_iter().find(|&size| repeats(size))?;
    Some(spread(v, half_register(v, vector, 0), 8 * size))
}

/// Takes in one half of a source after another.
fn gather_half(v: &Simd, bytes: &[Source]) -> Operand {
    let mut halves = Vec::new();
    for &source in bytes {
        if let Source::Byte(vector, byte) = source
            && !halves.contains(&(vector, byte / HALF))
        {
            halves.push((vector, byte / HALF));
        }
    }
    let place_in = |half: (Value, u32), byte: u32| match bytes[byte as usize] {
        Source::Byte(vector, from) if (vector, from / HALF) == half => Some(from % HALF),
        _ => None,
    };
    let Some(&first) = halves.first() else { return v.zero() };
    let mut result = half_register(v, first.0, first.1);
    // Where the bytes that have been taken in lie in `result`.
    let mut mask = ByteMask::new(|byte| place_in(first, byte));
    for &next in &halves[1..] {
        let both = ByteMask::new(|byte| {
            mask.0[byte as usize].or(place_in(next, byte).map(|at| HALF + at))
        });
        result = shuffle(v, [result, half_register(v, next.0, next.1)], both);
        mask = ByteMask::new(|byte| both.0[byte as usize].and(Some(byte)));
    }
    if !bytes.contains(&Source::Zero) {
        return permute(v, result, mask);
    }
    let zero_at = |byte: u32| (bytes[byte as usize] == Source::Zero).then_some(HALF + byte);
    shuffle_with_zero(v, result, ByteMask::new(|byte| mask.0[byte as usize].or(zero_at(byte))))
}

/// With AVX2's instructions on whole registers, from at most two of those.
fn gather_whole(v: &Simd, bytes: &[Source]) -> Option<Operand> {
    let mut vectors = Vec::new();
    // Each byte's place in the two registers laid end to end.
    let mut places = Vec::new();
    for &source in bytes {
        places.push(match source {
            Source::Junk => None,
            Source::Byte(vector, byte) if register_bytes(v.ty(vector)) == WHOLE => {
                if !vectors.contains(&vector) {
                    vectors.push(vector);
                }
                Some(if vector == vectors[0] { byte } else { WHOLE + byte })
            }
            _ => return None,
        });
    }
    if !v.has(Features::AVX2) || !(1..=2).contains(&vectors.len()) {
        return None;
    }
    let sources = || [vectors[0], vectors[vectors.len() - 1]].map(|vector| v.register(vector));
    if let Some(mask) = alike_in_both_halves(&places) {
        return Some(shuffle(v, sources(), mask));
    }
    if let Some(halves) = whole_lanes(&places, HALF) {
        let selector = halves[0].unwrap_or(0) | halves[1].unwrap_or(0) << 4;
        return Some(
            v.patterns.apply(VPERM2F128_YYI, &[sources()[0], sources()[1], number(selector)]),
        );
    }
    // Such as the even lanes of two registers.
    let [first, second, third, fourth] = [0, 8, 16, 24].map(|start| &places[start..start + 8]);
    if vectors.len() == 2
        && let Some(mask) = alike_in_both_halves(&[first, third, second, fourth].concat())
    {
        let mixed = shuffle(v, sources(), mask);
        return Some(v.patterns.apply(VPERMQ_YYI, &[mixed, number(MIDDLE_QUADS_EXCHANGED)]));
    }
    let Some(lanes) = whole_lanes(&places, 4) else {
        return look_up(v, &places, vectors[0]);
    };
    let [first, second] = sources();
    if vectors.len() == 1 {
        return Some(permute_across(v, first, &places));
    }
    let of_side = |side| -> Vec<_> {
        places
            .iter()
            .map(|place| place.filter(|at| at / WHOLE == side).map(|at| at % WHOLE))
            .collect()
    };
    let placed = [permute_across(v, first, &of_side(0)), permute_across(v, second, &of_side(1))];
    let from_second = (0..8).filter(|&lane| lanes[lane] >= Some(8)).map(|lane| 1 << lane).sum();
    Some(v.with_two(BLENDPS_XXI, placed, from_second))
}

fn number(number: u32) -> Operand {
    Operand::Immediate(number.into())
}

/// The source of each lane of `size` bytes, if those move whole.
fn whole_lanes(places: &[Option<u32>], size: u32) -> Option<Vec<Option<u32>>> {
    let mut lanes = Vec::new();
    for lane in places.chunks(size as usize) {
        let source = lane.iter().find_map(|&place| place).map(|place| place / size);
        let start = source.unwrap_or(0) * size;
        if !(start..).zip(lane).all(|(expected, place)| place.is_none_or(|at| at == expected)) {
            return None;
        }
        lanes.push(source);
    }
    Some(lanes)
}

fn stays_in_halves(places: &[Option<u32>]) -> bool {
    (0..).zip(places).all(|(byte, place)| place.is_none_or(|at| at % WHOLE / HALF == byte / HALF))
}

/// The one mask for both halves, if they are shuffled alike and apart from each other.
fn alike_in_both_halves(places: &[Option<u32>]) -> Option<ByteMask> {
    let in_half = |byte: u32| places[byte as usize].map(|at| at / WHOLE * HALF + at % HALF);
    let agrees =
        |byte| in_half(byte).zip(in_half(HALF + byte)).is_none_or(|(low, high)| low == high);
    let is_alike = stays_in_halves(places) && (0..HALF).all(agrees);
    is_alike.then(|| ByteMask::new(|byte| in_half(byte).or(in_half(HALF + byte))))
}

/// `vpshufb`, whose halves have masks of their own.
fn look_up(v: &Simd, places: &[Option<u32>], vector: Value) -> Option<Operand> {
    if !stays_in_halves(places) || places.iter().any(|&place| place >= Some(WHOLE)) {
        return None;
    }
    let indices: Vec<u8> = places.iter().map(|place| (place.unwrap_or(0) % HALF) as u8).collect();
    Some(v.op(PSHUFB_XX, v.register(vector), v.constant(&indices)))
}

/// Any order of the lanes of 32 bits of one register.
fn permute_across(v: &Simd, source: Operand, places: &[Option<u32>]) -> Operand {
    if let Some(mask) = alike_in_both_halves(places) {
        return permute(v, source, mask);
    }
    if let Some(quads) = whole_lanes(places, 8) {
        return v.patterns.apply(VPERMQ_YYI, &[source, number(selector_of(&quads))]);
    }
    let lanes = whole_lanes(places, 4).expect("the lanes move whole");
    let indices: Vec<u8> = lanes.iter().flat_map(|lane| lane.unwrap_or(0).to_le_bytes()).collect();
    v.patterns.apply(VPERMD_YY, &[v.constant(&indices), source])
}
