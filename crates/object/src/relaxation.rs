//! Code that the linker may shorten.
//!
//! A linker that knows the final addresses can replace a long call by a short one, and delete the
//! bytes that it saves. All that follows in the section then moves, so a distance across such a
//! place is no longer a constant: it takes relocations, whether it lies in a branch, in a table
//! about the code, or in data. A target lists those places in a [`Relaxation`], and all that measures
//! code asks it. Every other distance stays a constant, which keeps objects small.
//!
//! Code with no such place costs nothing. In any other, a question is a binary search.

use seldag_base::Align;

/// What a linker that relaxes must know about one piece of encoded code.
#[derive(Clone, Debug, Default)]
pub struct Relaxation {
    /// The offset of each instruction or padding that may shrink, in rising order.
    pub shrinkable: Vec<u32>,
    /// Each comes after any ordinary relocation of the same place.
    pub relocations: Vec<InnerRelocation>,
}

/// A relocation that names nothing outside its own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InnerRelocation {
    /// From the start of the code.
    pub offset: u32,
    /// The target's ELF number.
    pub kind: u32,
    /// What it says.
    pub operand: InnerOperand,
}

/// The operand of an [`InnerRelocation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InnerOperand {
    /// An addend, with no symbol.
    Number(u32),
    /// An offset in the same code, such as the target of a branch.
    Place(u32),
}

/// How to keep code aligned while the code before it shrinks: the object has as many no-ops as
/// could ever be needed, and the linker deletes those that are not.
#[derive(Clone, Copy, Debug)]
pub struct ShrinkablePadding {
    /// The relocation at the first no-op. Its addend is the size of them all.
    pub relocation: u32,
    /// The linker deletes multiples of this, in an object with these `e_flags`.
    pub step: fn(u32) -> Align,
    /// Appends so many bytes of no-ops.
    pub push_nops: fn(&mut Vec<u8>, usize),
}

impl Relaxation {
    /// How many shrinkable places lie before `offset`. Places with the same number keep their
    /// distance.
    pub fn stretch(&self, offset: u32) -> u32 {
        self.shrinkable.partition_point(|&start| start < offset) as u32
    }

    /// Whether the linker leaves the distance between two offsets as it is.
    pub fn keeps_distance(&self, first: u32, second: u32) -> bool {
        keeps_distance(&self.shrinkable, first, second)
    }
}

/// Whether none of the rising offsets `shrinkable` lies between two others.
pub(crate) fn keeps_distance<T: Copy + Ord>(shrinkable: &[T], first: T, second: T) -> bool {
    let next = shrinkable.partition_point(|&start| start < first.min(second));
    shrinkable.get(next).is_none_or(|&start| start >= first.max(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_moves_only_what_follows_it() {
        let relaxation = Relaxation { shrinkable: vec![8, 40], relocations: Vec::new() };
        assert!(relaxation.keeps_distance(0, 8));
        assert!(relaxation.keeps_distance(40, 16));
        assert!(relaxation.keeps_distance(8, 8));
        assert!(!relaxation.keeps_distance(8, 16));
        assert!(!relaxation.keeps_distance(48, 0));
        assert_eq!([8, 16, 40, 48].map(|offset| relaxation.stretch(offset)), [0, 1, 1, 2]);
    }
}
