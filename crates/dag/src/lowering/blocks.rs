//! Copies and fills of short blocks, as a few loads and stores.
//!
//! Where the target allows unaligned words, the accesses are as wide as its registers, and the last
//! may overlap the one before: 15 bytes take two words.

use seldag_base::{Align, MemRef};
use seldag_machine::Goal;

use crate::graph::dag::{Value, Values};
use crate::graph::memory::Place;
use crate::graph::value_type::{I8, ValueType};
use crate::lowering::hooks::Builder;

/// The most stores that an inline `memcpy`, `memmove` or `memset` may take.
pub const INLINE_STORES: usize = 8;
/// The same in a function that is optimised for size.
const INLINE_STORES_FOR_SIZE: usize = 4;

/// The sizes of the vectors that may move a block.
const VECTOR_BYTES: [u32; 2] = [32, 16];

/// With a length in a register, one access takes any number of bytes up to this.
const LONGEST_VECTOR: u32 = 128;
/// How many such accesses a block may take. Each holds its registers until the first store.
const LONG_VECTORS: u32 = 3;
/// Up to this many scalar stores are no dearer than setting a length.
const CHEAP_STORES: usize = 2;

impl Builder<'_> {
    /// Copies the bytes of `from` to `to`, which may overlap it, unless that would take too many
    /// instructions.
    pub fn copy_inline(&self, chain: Value, to: Place, from: Place) -> Option<Value> {
        let chunks = self.chunks(MemRef {
            align: to.access.align.min(from.access.align),
            is_volatile: to.access.is_volatile || from.access.is_volatile,
            ..from.access
        })?;
        // Every load comes before every store, since the two places may overlap.
        let mut values = Values::new();
        let mut loads = Values::new();
        for &(offset, ty) in &chunks {
            let (value, after) = self.load(chain, ty, self.part_of(from, offset, ty.bytes()));
            values.push(value);
            loads.push(after);
        }
        let chain = if loads.is_empty() { chain } else { self.token_factor(&loads) };
        Some(self.store_chunks(chain, to, &chunks, |position, _| values[position]))
    }

    /// Fills `to` with an `i8`, unless that would take too many instructions.
    pub fn fill_inline(&self, chain: Value, to: Place, byte: Value) -> Option<Value> {
        let chunks = self.chunks(to.access)?;
        Some(self.store_chunks(chain, to, &chunks, |_, ty| self.repeat_byte(byte, ty)))
    }

    /// The most bytes that one inline copy or fill takes, if it has unaligned vectors for them.
    pub fn inline_vector_bytes(&self, block: MemRef) -> Option<u32> {
        let size = VECTOR_BYTES.into_iter().find(|&size| self.moves_vectors(block, size))?;
        Some(INLINE_STORES as u32 * size)
    }

    fn moves_vectors(&self, block: MemRef, size: u32) -> bool {
        !self.function().frame.forbids_implicit_floats
            && self.is_legal_type(I8.vector(size))
            && self.target.allows_access(&MemRef { size, align: Align::BYTE, ..block })
    }

    fn repeat_byte(&self, byte: Value, ty: ValueType) -> Value {
        if ty.scalar() == I8 {
            self.splat(ty, byte)
        } else if ty.bits() <= self.pointer_type().bits() {
            self.mul(self.zero_extend(byte, ty), 0x0101_0101_0101_0101u64)
        } else {
            let half = self.repeat_byte(byte, ValueType::integer(ty.bits() / 2));
            self.pair(half, half)
        }
    }

    fn store_chunks(
        &self,
        chain: Value,
        to: Place,
        chunks: &[(u32, ValueType)],
        value: impl Fn(usize, ValueType) -> Value,
    ) -> Value {
        let mut stores = Values::new();
        for (position, &(offset, ty)) in chunks.iter().enumerate() {
            let chunk = value(position, ty);
            stores.push(self.store(chain, chunk, self.part_of(to, offset, ty.bytes())));
        }
        if stores.is_empty() { chain } else { self.token_factor(&stores) }
    }

    /// The offsets and types of accesses that cover `block`, if a few do.
    fn chunks(&self, block: MemRef) -> Option<Vec<(u32, ValueType)>> {
        let plain = self.plain_chunks(block);
        if plain.as_ref().is_some_and(|chunks| chunks.len() <= CHEAP_STORES)
            || !self.target.has_scalable_vectors()
            || self.function().frame.forbids_implicit_floats
            || block.size > LONG_VECTORS * LONGEST_VECTOR
        {
            return plain;
        }
        let chunk = |offset| (offset, I8.vector(LONGEST_VECTOR.min(block.size - offset)));
        Some((0..block.size).step_by(LONGEST_VECTOR as usize).map(chunk).collect())
    }

    /// The same, with accesses whose sizes are powers of two.
    fn plain_chunks(&self, block: MemRef) -> Option<Vec<(u32, ValueType)>> {
        let limit = if self.goal() == Goal::Size { INLINE_STORES_FOR_SIZE } else { INLINE_STORES };
        let word = self.widest_integer().bytes();
        let is_unaligned =
            self.target.allows_access(&MemRef { size: word, align: Align::BYTE, ..block });
        let widest =
            if is_unaligned { word } else { u64::from(word).min(block.align.bytes()) as u32 };
        let widest_within = |bytes: u32| {
            let fits =
                |&size: &u32| is_unaligned && size <= bytes && self.moves_vectors(block, size);
            let integer = ValueType::integer(8 * widest.min(1 << bytes.ilog2()));
            VECTOR_BYTES.into_iter().find(fits).map_or(integer, |size| I8.vector(size))
        };
        let mut chunks = Vec::new();
        let mut offset = 0;
        while offset < block.size && chunks.len() < limit {
            let left = block.size - offset;
            let mut ty = widest_within(left);
            if is_unaligned && !block.is_volatile && ty.bytes() < left && left < block.size {
                let covering = widest_within(left.next_power_of_two().min(block.size));
                if covering.bytes() >= left {
                    ty = covering;
                    offset = block.size - ty.bytes();
                }
            }
            chunks.push((offset, ty));
            offset += ty.bytes();
        }
        (offset == block.size).then_some(chunks)
    }
}
