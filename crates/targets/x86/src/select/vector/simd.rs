//! What all vector patterns use: instructions at the width of one register, and constants.

use seldag_dag::{Opcode, Value, ValueType};
use seldag_machine::{self as machine, Operand};

use crate::isa::features::Features;
use crate::isa::table::{self, op::*};
use crate::select::patterns::Patterns;

/// The size of an `xmm` register, which is half of a `ymm` one. Most instructions work on each half
/// of that alone.
pub const HALF: u32 = 16;
pub const WHOLE: u32 = 32;

/// A selector for registers of one size. Patterns name the opcodes for `xmm`.
#[derive(Clone, Copy)]
pub struct Simd<'a> {
    pub patterns: &'a Patterns<'a>,
    pub bytes: u32,
}

impl<'a> std::ops::Deref for Simd<'a> {
    type Target = Patterns<'a>;

    fn deref(&self) -> &Patterns<'a> {
        self.patterns
    }
}

/// The size of the register that holds a legal vector. The lanes of a mask share that equally.
pub fn register_bytes(ty: ValueType) -> u32 {
    ty.bytes().max(ty.lanes()).max(HALF)
}

/// The one of four things that is for lanes of 8, 16, 32 or 64 bits.
pub fn by_width<T: Copy>(bits: u32, choices: [T; 4]) -> T {
    choices[bits.ilog2() as usize - 3]
}

impl Simd<'_> {
    pub fn with_bytes(&self, bytes: u32) -> Self {
        Self { bytes, ..*self }
    }

    pub fn apply(&self, opcode: machine::Opcode, uses: &[Operand]) -> Operand {
        let sized = if self.bytes == WHOLE { table::sized(opcode, 256) } else { opcode };
        self.patterns.apply(sized, uses)
    }

    pub fn op(&self, opcode: machine::Opcode, left: Operand, right: Operand) -> Operand {
        self.apply(opcode, &[left, right])
    }

    pub fn with_number(&self, opcode: machine::Opcode, source: Operand, number: u32) -> Operand {
        self.apply(opcode, &[source, Operand::Immediate(number.into())])
    }

    pub fn with_two(&self, opcode: machine::Opcode, sources: [Operand; 2], number: u32) -> Operand {
        self.apply(opcode, &[sources[0], sources[1], Operand::Immediate(number.into())])
    }

    pub fn zero(&self) -> Operand {
        self.patterns.apply(if self.bytes == WHOLE { ZERO_YMM } else { ZERO_XMM }, &[])
    }

    /// The vector with these bytes.
    pub fn constant(&self, bytes: &[u8]) -> Operand {
        let can_compare = self.bytes == HALF || self.has(Features::AVX2);
        if bytes.iter().all(|&byte| byte == 0) {
            self.zero()
        } else if can_compare && bytes.iter().all(|&byte| byte == u8::MAX) {
            self.patterns.apply(if self.bytes == WHOLE { ONES_YMM } else { ONES_XMM }, &[])
        } else if let Some((opcode, size)) = self.broadcast_for(bytes) {
            self.patterns.pooled(opcode, &bytes[..size])
        } else {
            self.patterns.pooled(if self.bytes == WHOLE { MOVAPS_YM } else { MOVAPS_XM }, bytes)
        }
    }

    /// The load that makes `bytes` of their first few, and how many those are. It is as quick as a
    /// whole one, but cannot be folded, which for 16 bytes costs about as much as it saves.
    fn broadcast_for(&self, bytes: &[u8]) -> Option<(machine::Opcode, usize)> {
        let loads = [(VBROADCASTSS_YM, 4), (VBROADCASTSD_YM, 8), (VBROADCASTF128_YM, 16)];
        let repeats = |size| bytes.chunks(size).all(|part| *part == bytes[..size]);
        loads.into_iter().find(|&(_, size)| self.bytes == WHOLE && repeats(size))
    }

    /// The vector that repeats `pattern` to its end.
    pub fn repeated(&self, pattern: &[u8]) -> Operand {
        self.constant(&pattern.repeat(self.bytes as usize / pattern.len()))
    }

    /// The vector with `number` in each lane of `bits` bits.
    pub fn uniform(&self, bits: u32, number: i64) -> Operand {
        self.repeated(&number.to_le_bytes()[..bits as usize / 8])
    }

    /// The bytes of `vector` in this register, if its lanes are constants. Undefined lanes repeat
    /// another, which helps to make all lanes alike.
    pub fn constant_bytes(&self, vector: Value) -> Option<Vec<u8>> {
        let vector = self.definition(vector);
        if !matches!(self.opcode(vector), Opcode::Splat | Opcode::BuildVector) {
            return None;
        }
        let ty = self.ty(vector);
        let mut numbers = Vec::new();
        for scalar in self.operand_list(vector) {
            numbers.push(match self.opcode(scalar) {
                Opcode::Constant(bits) if ty.scalar_bits() == 1 => Some((bits & 1).wrapping_neg()),
                Opcode::Constant(bits) => Some(bits),
                Opcode::Undef => None,
                _ => return None,
            });
        }
        let filler = numbers.iter().find_map(|&number| number).unwrap_or(0);
        let mut bytes = Vec::new();
        for number in numbers.iter().cycle().take(ty.lanes() as usize) {
            let lane = number.unwrap_or(filler).to_le_bytes().into_iter().cycle();
            bytes.extend(lane.take((self.bytes / ty.lanes()) as usize));
        }
        Some(bytes)
    }

    pub fn is_zero(&self, vector: Value) -> bool {
        let vector = self.definition(vector);
        if self.opcode(vector) == Opcode::Bitcast && self.ty(self.operand(vector, 0)).is_vector() {
            return self.is_zero(self.operand(vector, 0));
        }
        let own = self.with_bytes(register_bytes(self.ty(vector)));
        own.constant_bytes(vector).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0))
    }

    pub fn not(&self, vector: Operand) -> Operand {
        self.op(PXOR_XX, vector, self.uniform(8, -1))
    }

    /// `if_set` in the bytes where `mask` has all ones, and `if_clear` where it has zeros.
    pub fn blend(&self, mask: Operand, if_set: Operand, if_clear: Operand) -> Operand {
        if self.has(Features::AVX) {
            return self.apply(VPBLENDVB_XX, &[if_clear, if_set, mask]);
        }
        self.op(POR_XX, self.op(PAND_XX, if_set, mask), self.op(PANDN_XX, mask, if_clear))
    }

    /// The low or the high half of a `ymm` register.
    pub fn half_of(&self, whole: Operand, half: u32) -> Operand {
        if half == 0 {
            return self.patterns.apply(LOW_HALF, &[whole]);
        }
        self.patterns.apply(VEXTRACTF128_XYI, &[whole, Operand::Immediate(1)])
    }

    /// The `ymm` register with these halves. Without a high one, that is junk.
    pub fn join(&self, low: Operand, high: Option<Operand>) -> Operand {
        let whole = self.patterns.apply(AS_LOW_HALF, &[low]);
        let Some(high) = high else { return whole };
        self.patterns.apply(VINSERTF128_YXI, &[whole, high, Operand::Immediate(1)])
    }
}
