//! Scheduling before registers are allocated, when values have no false dependences yet.
//!
//! [`list`] orders straight code, and [`pipeline`] overlaps the trips of a loop. Neither makes
//! packets: they leave an order from which the allocator and the target's packetizer get good ones.

mod graph;
mod list;
mod modulo;
mod pipeline;
mod rotate;

pub use list::schedule_blocks;
pub use pipeline::pipeline_loops;

/// The most trips of a loop that overlap. Each adds a copy of its code.
const MOST_STAGES: i32 = 4;

/// How much of each of a target's resources an instruction takes, or a cycle has. Up to 16 kinds,
/// and 63 of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources(u128);

impl Resources {
    /// Nothing at all.
    pub const NONE: Self = Self(0);
    const KINDS: u32 = 16;
    const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);

    /// These, and `count` more of the resource with the number `kind`.
    #[must_use]
    pub const fn with(self, kind: u32, count: u8) -> Self {
        Self(self.0 + ((count as u128) << (8 * kind)))
    }

    fn count(self, kind: u32) -> u32 {
        u32::from((self.0 >> (8 * kind)) as u8)
    }

    /// What is left after `taken`, if there is enough.
    #[inline]
    fn without(self, taken: Self) -> Option<Self> {
        let left = (self.0 | Self::HIGH_BITS) - taken.0;
        (left & Self::HIGH_BITS == Self::HIGH_BITS).then_some(Self(left & !Self::HIGH_BITS))
    }

    fn and(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}
