//! Shuffles within 128 bits, as the cheapest instructions that give the bytes asked for.
//!
//! ```text
//! shuffle a, b, <0, 4, 1, 5>     =>     punpckldq a, b
//! shuffle a, b, <3, 5, 0, 7>     =>     pblendw (pshufd a), b
//! ```
//!
//! Each instruction is described by the source of each byte of its result, so one test serves all
//! widths of lanes. A shuffle that no instruction does is cut into simpler ones. On `ymm`
//! registers, both halves are shuffled alike.

use seldag_machine::Operand;

use super::simd::{HALF, Simd, by_width};
use crate::isa::features::Features;
use crate::isa::table::op::*;

/// For each byte of a result, its place in two registers laid end to end. `None` allows junk.
#[derive(Clone, Copy)]
pub struct ByteMask(pub [Option<u32>; HALF as usize]);

impl ByteMask {
    pub fn new(source_of: impl Fn(u32) -> Option<u32>) -> Self {
        Self(std::array::from_fn(|byte| source_of(byte as u32)))
    }

    fn at(self, byte: u32) -> Option<u32> {
        self.0[byte as usize]
    }

    /// Each byte that is not junk, and its source.
    fn picks(self) -> impl Iterator<Item = (u32, u32)> {
        (0..HALF).filter_map(move |byte| Some((byte, self.at(byte)?)))
    }

    /// Whether an instruction will do that gives each lane of `size` bytes the lane `source_of` it.
    fn is(self, size: u32, source_of: impl Fn(u32) -> u32) -> bool {
        self.picks().all(|(byte, source)| source == source_of(byte / size) * size + byte % size)
    }

    /// The source of each lane of `size` bytes, if those move whole.
    pub fn lanes(self, size: u32) -> Option<Vec<Option<u32>>> {
        let mut lanes = vec![None; (HALF / size) as usize];
        for (byte, source) in self.picks() {
            lanes[(byte / size) as usize] = Some(source / size);
        }
        self.is(size, |lane| lanes[lane as usize].unwrap_or(0)).then_some(lanes)
    }

    fn swapped(self) -> Self {
        Self::new(|byte| Some(self.at(byte)? ^ HALF))
    }

    /// Only the bytes from one of the two registers, as a mask for that alone.
    fn of_side(self, side: u32) -> Self {
        Self::new(|byte| self.at(byte).filter(|source| source / HALF == side).map(|at| at % HALF))
    }

    fn is_junk(self) -> bool {
        self.picks().next().is_none()
    }
}

/// Two bits for each of four lanes, as `pshufd` and its relatives take them.
pub fn selector_of(lanes: &[Option<u32>]) -> u32 {
    let mut selector = 0;
    for (lane, source) in (0..).zip(lanes) {
        selector |= (source.unwrap_or(lane) % 4) << (2 * lane);
    }
    selector
}

/// The bytes of one register in another order.
pub fn permute(v: &Simd, source: Operand, mask: ByteMask) -> Operand {
    if mask.is(1, |byte| byte) {
        return source;
    }
    if let Some(lanes) = mask.lanes(4) {
        return v.with_number(PSHUFD_XXI, source, selector_of(&lanes));
    }
    let with_itself = |lane_count| move |lane: u32| lane % lane_count;
    if let Some(result) = unpack(v, [source; 2], mask, with_itself) {
        return result;
    }
    if let Some(result) = shift(v, source, mask, false) {
        return result;
    }
    let words = mask.lanes(2);
    if let Some(words) = &words
        && stays_in_quads(words)
        && !(v.has(Features::SSSE3) && moves(&words[..4], 0) && moves(&words[4..], 4))
    {
        return permute_in_quads(v, source, words);
    }
    if v.has(Features::SSSE3) {
        return look_up(v, source, mask);
    }
    if let Some(result) = pack(v, [source; 2], mask) {
        return result;
    }
    match words {
        Some(words) => permute_words(v, source, &words),
        None => permute_bytes(v, source, mask),
    }
}

/// The bytes that `mask` picks from two registers.
pub fn shuffle(v: &Simd, [first, second]: [Operand; 2], mask: ByteMask) -> Operand {
    let [from_first, from_second] = [0, 1].map(|side| mask.of_side(side));
    if from_second.is_junk() {
        return permute(v, first, from_first);
    }
    if from_first.is_junk() {
        return permute(v, second, from_second);
    }
    if mask.picks().all(|(byte, source)| source % HALF == byte) {
        return blend(v, [first, second], mask);
    }
    for (sources, mask) in [([first, second], mask), ([second, first], mask.swapped())] {
        let as_they_are = |_| |lane| lane;
        let found = unpack(v, sources, mask, as_they_are)
            .or_else(|| two_and_two(v, sources, mask))
            .or_else(|| window(v, sources, mask))
            .or_else(|| pack(v, sources, mask));
        if let Some(result) = found {
            return result;
        }
    }
    // Without SSE4.1, a blend takes a mask and three instructions.
    if !v.has(Features::SSE4_1)
        && let Some(result) = permute_and_unpack(v, [first, second], mask)
            .or_else(|| permute_and_unpack(v, [second, first], mask.swapped()))
    {
        return result;
    }
    let placed = [permute(v, first, from_first), permute(v, second, from_second)];
    blend(v, placed, ByteMask::new(|byte| Some(mask.at(byte)? / HALF * HALF + byte)))
}

/// The same where the second register is zero.
pub fn shuffle_with_zero(v: &Simd, source: Operand, mask: ByteMask) -> Operand {
    let is_zero = |byte| mask.at(byte).is_some_and(|source| source >= HALF);
    if let Some(result) = shift(v, source, mask, true) {
        return result;
    }
    for size in [1, 2, 4, 8] {
        // Any zero will do, so take those that an unpack would.
        for start in [0, HALF / 2] {
            let unpacked = |byte: u32| HALF + start + byte / (2 * size) * size + byte % size;
            let guess =
                ByteMask::new(
                    |byte| if is_zero(byte) { Some(unpacked(byte)) } else { mask.at(byte) },
                );
            if guess.is(size, |lane| start / size + lane / 2 + lane % 2 * (HALF / size)) {
                return shuffle(v, [source, v.zero()], guess);
            }
        }
    }
    let own = mask.of_side(0);
    if v.has(Features::SSSE3) && !own.is(1, |byte| byte) {
        return look_up(v, source, own);
    }
    let kept: Vec<u8> = (0..HALF).map(|byte| if is_zero(byte) { 0 } else { u8::MAX }).collect();
    v.op(PAND_XX, permute(v, source, own), v.repeated(&kept))
}

/// `pshufb`, which gives zeros for junk.
fn look_up(v: &Simd, source: Operand, mask: ByteMask) -> Operand {
    const ZERO: u8 = 0x80;
    v.op(PSHUFB_XX, source, v.repeated(&mask.0.map(|source| source.map_or(ZERO, |at| at as u8))))
}

/// Lanes from the low or the high halves of both sources, in turns. Given the number of lanes in a
/// register, `rename` says what `mask` calls a lane.
fn unpack<Rename: Fn(u32) -> u32>(
    v: &Simd,
    sources: [Operand; 2],
    mask: ByteMask,
    rename: impl Fn(u32) -> Rename,
) -> Option<Operand> {
    const LOW: [seldag_machine::Opcode; 4] =
        [PUNPCKLBW_XX, PUNPCKLWD_XX, PUNPCKLDQ_XX, PUNPCKLQDQ_XX];
    const HIGH: [seldag_machine::Opcode; 4] =
        [PUNPCKHBW_XX, PUNPCKHWD_XX, PUNPCKHDQ_XX, PUNPCKHQDQ_XX];
    for size in [8, 4, 2, 1] {
        let count = HALF / size;
        for (start, opcodes) in [(0, LOW), (count / 2, HIGH)] {
            if mask.is(size, |lane| rename(count)(start + lane / 2 + lane % 2 * count)) {
                return Some(v.apply(by_width(8 * size, opcodes), &sources));
            }
        }
    }
    None
}

/// Lanes that come from the two sources in turns, once each source has them in its low half.
fn permute_and_unpack(v: &Simd, sources: [Operand; 2], mask: ByteMask) -> Option<Operand> {
    let alternates =
        |size: &u32| mask.picks().all(|(byte, source)| source / HALF == byte / size % 2);
    let size = [8, 4, 2].into_iter().find(alternates)?;
    let gathered = [0, 1].map(|side| {
        let place = |byte: u32| (2 * (byte / size) + side) * size + byte % size;
        let own = ByteMask::new(|byte| Some(mask.0.get(place(byte) as usize).copied()?? % HALF));
        permute(v, sources[side as usize], own)
    });
    let opcodes = [PUNPCKLBW_XX, PUNPCKLWD_XX, PUNPCKLDQ_XX, PUNPCKLQDQ_XX];
    Some(v.apply(by_width(8 * size, opcodes), &gathered))
}

/// `shufps`: any two lanes of the first source, and then any two of the second.
fn two_and_two(v: &Simd, sources: [Operand; 2], mask: ByteMask) -> Option<Operand> {
    let fits = mask.picks().all(|(byte, source)| source / HALF == byte / 8);
    let lanes = mask.lanes(4).filter(|_| fits)?;
    Some(v.with_two(SHUFPS_XXI, sources, selector_of(&lanes)))
}

/// `palignr`: bytes in a row, which run from the first source into the second.
fn window(v: &Simd, [first, second]: [Operand; 2], mask: ByteMask) -> Option<Operand> {
    let (byte, source) = mask.picks().next()?;
    let start = source.checked_sub(byte).filter(|&start| mask.is(1, |byte| start + byte))?;
    if v.has(Features::SSSE3) {
        return Some(v.with_two(PALIGNR_XXI, [second, first], start));
    }
    let low = v.with_number(PSRLDQ_XI, first, start);
    Some(v.op(POR_XX, low, v.with_number(PSLLDQ_XI, second, HALF - start)))
}

/// The even or the odd bytes or words of both sources. The packing instructions saturate, so each
/// is extended first.
fn pack(v: &Simd, sources: [Operand; 2], mask: ByteMask) -> Option<Operand> {
    let (size, parity) = [(1, 0), (1, 1), (2, 0), (2, 1)]
        .into_iter()
        .find(|&(size, parity)| mask.is(size, |lane| 2 * lane + parity))?;
    let is_unsigned = (size, parity) == (2, 0) && v.has(Features::SSE4_1);
    let extend = |source| match (size, parity) {
        _ if is_unsigned => v.with_two(PBLENDW_XXI, [source, v.zero()], 0b1010_1010),
        (1, 0) => v.op(PAND_XX, source, v.uniform(16, 0xff)),
        (1, _) => v.with_number(PSRLW_XI, source, 8),
        (_, 0) => v.with_number(PSRAD_XI, v.with_number(PSLLD_XI, source, 16), 16),
        _ => v.with_number(PSRAD_XI, source, 16),
    };
    let first = extend(sources[0]);
    let second = if sources[1] == sources[0] { first } else { extend(sources[1]) };
    let for_words = if is_unsigned { PACKUSDW_XX } else { PACKSSDW_XX };
    Some(v.op(if size == 1 { PACKUSWB_XX } else { for_words }, first, second))
}

/// A shift by whole bytes, of the register or of each of its lanes. The zeros that come in serve as
/// junk, and `with_zero` as the bytes of the second register.
fn shift(v: &Simd, source: Operand, mask: ByteMask, with_zero: bool) -> Option<Operand> {
    let (byte, from) = mask.picks().find(|&(_, from)| from < HALF)?;
    let distance = from.abs_diff(byte);
    let is_right = from > byte;
    let fits = |size: u32| {
        mask.picks().all(|(byte, from)| {
            let stays_inside =
                if is_right { byte % size + distance < size } else { byte % size >= distance };
            match (stays_inside, is_right) {
                (false, _) => with_zero && from >= HALF,
                (true, true) => from == byte + distance,
                (true, false) => from == byte - distance,
            }
        })
    };
    let (right, left, amount) = match [2, 4, 8, HALF].into_iter().find(|&size| fits(size))? {
        2 => (PSRLW_XI, PSLLW_XI, 8 * distance),
        4 => (PSRLD_XI, PSLLD_XI, 8 * distance),
        8 => (PSRLQ_XI, PSLLQ_XI, 8 * distance),
        _ => (PSRLDQ_XI, PSLLDQ_XI, distance),
    };
    Some(v.with_number(if is_right { right } else { left }, source, amount))
}

/// Each byte of the result comes from the same place in one of the sources.
fn blend(v: &Simd, [first, second]: [Operand; 2], mask: ByteMask) -> Operand {
    let bits_for_second = |lanes: Vec<Option<u32>>| {
        let count = lanes.len() as u32;
        (0..count).filter(|&lane| lanes[lane as usize] >= Some(count)).map(|lane| 1 << lane).sum()
    };
    if v.has(Features::SSE4_1) {
        if let Some(bits) = mask.lanes(4).map(bits_for_second) {
            let in_each_half = if v.bytes == HALF { bits } else { bits * 0x11 };
            return v.with_two(BLENDPS_XXI, [first, second], in_each_half);
        }
        if let Some(bits) = mask.lanes(2).map(bits_for_second) {
            return v.with_two(PBLENDW_XXI, [first, second], bits);
        }
    }
    for (rest, low, mask) in [(first, second, mask), (second, first, mask.swapped())] {
        for (size, opcode) in [(4, MOVSS_XX), (8, MOVSD_XX)] {
            if v.bytes == HALF && mask.is(size, |lane| if lane == 0 { HALF / size } else { lane }) {
                return v.op(opcode, rest, low);
            }
        }
    }
    let is_second = mask.0.map(|source| if source >= Some(HALF) { u8::MAX } else { 0 });
    v.blend(v.repeated(&is_second), second, first)
}

/// Whether each word stays in its 64 bits.
fn stays_in_quads(words: &[Option<u32>]) -> bool {
    (0..).zip(words).all(|(word, source)| source.is_none_or(|source| source / 4 == word / 4))
}

/// Whether any of `words`, of which the first is at `start`, changes its place.
fn moves(words: &[Option<u32>], start: u32) -> bool {
    (start..).zip(words).any(|(word, source)| source.is_some_and(|source| source != word))
}

/// Gives each word the one with that place in the same 64 bits.
fn permute_in_quads(v: &Simd, mut source: Operand, words: &[Option<u32>]) -> Operand {
    const UNCHANGED: u32 = 0b11_10_01_00;
    for (opcode, quad) in [(PSHUFLW_XXI, &words[..4]), (PSHUFHW_XXI, &words[4..])] {
        if selector_of(quad) != UNCHANGED {
            source = v.with_number(opcode, source, selector_of(quad));
        }
    }
    source
}

/// Any order of words with SSE2 alone: those that cross to the other 64 bits come from a copy in
/// which the two are exchanged.
fn permute_words(v: &Simd, source: Operand, words: &[Option<u32>]) -> Operand {
    let only_quad = |part: &[Option<u32>]| {
        let quad = part.iter().find_map(|&word| word).unwrap_or(0) / 4;
        part.iter().flatten().all(|word| word / 4 == quad).then_some(quad)
    };
    let with_quads = |[low, high]: [u32; 2]| {
        permute(
            v,
            source,
            ByteMask::new(|byte| Some(8 * if byte < 8 { low } else { high } + byte % 8)),
        )
    };
    if let (Some(low), Some(high)) = (only_quad(&words[..4]), only_quad(&words[4..])) {
        return permute_in_quads(v, with_quads([low, high]), words);
    }
    if let Some(result) = permute_pairs_first(v, source, words) {
        return result;
    }
    let placed = [[0, 1], [1, 0]].map(|quads| permute_in_quads(v, with_quads(quads), words));
    let side = |byte: u32| Some(u32::from(words[byte as usize / 2]? / 4 != byte / 8));
    blend(v, placed, ByteMask::new(|byte| Some(side(byte)? * HALF + byte)))
}

/// Words of which each 64 bits of the result need only two pairs. `pshufd` brings those there.
fn permute_pairs_first(v: &Simd, source: Operand, words: &[Option<u32>]) -> Option<Operand> {
    let mut pairs = [None; 4];
    let mut moved = [None; 8];
    for (position, word) in words.iter().enumerate() {
        let Some(word) = *word else { continue };
        let first = position / 4 * 2;
        let place = (first..first + 2).find(|&at| pairs[at].is_none_or(|pair| pair == word / 2))?;
        pairs[place] = Some(word / 2);
        moved[position] = Some(2 * place as u32 + word % 2);
    }
    Some(permute_in_quads(v, v.with_number(PSHUFD_XXI, source, selector_of(&pairs)), &moved))
}

/// Any order of bytes with SSE2 alone, by way of words.
fn permute_bytes(v: &Simd, source: Operand, mask: ByteMask) -> Operand {
    let widened = |other| [PUNPCKLBW_XX, PUNPCKHBW_XX].map(|opcode| v.op(opcode, source, other));
    let pair_of = |byte: u32| mask.at(byte & !1).or(mask.at(byte | 1));
    if mask.picks().all(|(byte, source)| pair_of(byte) == Some(source)) {
        let doubled = ByteMask::new(|byte| Some(2 * pair_of(byte)? + byte % 2));
        return shuffle(v, widened(source), doubled);
    }
    let words = widened(v.zero());
    let [low, high] = [0, 8].map(|start| {
        shuffle(v, words, ByteMask::new(|byte| Some(2 * mask.at(start + byte / 2)? + byte % 2)))
    });
    v.op(PACKUSWB_XX, low, high)
}
