//! Keeps track of the places in one section that the linker may shorten, and aligns what follows
//! them.

use seldag_base::Align;

use crate::relaxation::keeps_distance;

/// What the linker may do to a section, as far as that has been laid out.
#[derive(Clone, Debug, Default)]
pub struct Shrinking {
    /// The offset of each instruction or padding that may shrink, in rising order.
    shrinkable: Vec<u64>,
    /// The offset and the size of each padding between two definitions that the linker must trim.
    pub paddings: Vec<(u64, u64)>,
    /// The end of the last such padding and what it aligns to, unless code after it may shrink.
    last_aligned: Option<(u64, Align)>,
}

impl Shrinking {
    /// Notes the shrinkable places of code that begins at `start`.
    pub fn add_code(&mut self, start: u64, shrinkable: &[u32]) {
        if !shrinkable.is_empty() {
            self.shrinkable.extend(shrinkable.iter().map(|&offset| start + u64::from(offset)));
            self.last_aligned = None;
        }
    }

    pub fn may_shrink(&self) -> bool {
        !self.shrinkable.is_empty()
    }

    /// How many places before `offset` may shrink.
    pub fn count_before(&self, offset: u64) -> usize {
        self.shrinkable.partition_point(|&place| place < offset)
    }

    /// Whether the linker leaves the distance between two offsets as it is.
    pub fn keeps_distance(&self, first: u64, second: u64) -> bool {
        keeps_distance(&self.shrinkable, first, second)
    }

    /// An offset from `end` on that will be a multiple of `align` once the linker has deleted
    /// multiples of `step`.
    pub fn align(&mut self, end: u64, align: Align, step: Align) -> u64 {
        if let Some((base, known)) = self.last_aligned
            && align <= known
        {
            return base + align.round_up(end - base);
        }
        if align <= step {
            return align.round_up(end);
        }
        let start = step.round_up(end);
        let size = align.bytes() - step.bytes();
        self.shrinkable.push(start);
        self.paddings.push((start, size));
        self.last_aligned = Some((start + size, align));
        start + size
    }
}
