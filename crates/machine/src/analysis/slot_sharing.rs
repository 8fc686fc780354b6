//! Stack colouring: lets things whose lives do not overlap share a slot.
//!
//! The search for a free slot goes on from the last one that fitted (next fit), and gives up after
//! a fixed number of tries. So each life costs its number of ranges, times a logarithm.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::ir::ids::Slot;

const MAX_TRIES: usize = 64;

/// Slots that can stand in for each other, with the times at which each is in use.
#[derive(Debug, Default)]
pub struct SlotPool {
    /// Each slot, with the ends of its disjoint ranges by their starts.
    slots: Vec<(Slot, BTreeMap<u32, u32>)>,
    next: usize,
}

impl SlotPool {
    /// Takes a slot for all of `life`: one that is free then, or else one from `new_slot`.
    ///
    /// The ranges of `life` are in any order, and may overlap each other.
    pub fn take(&mut self, life: Vec<Range<u32>>, new_slot: impl FnOnce() -> Slot) -> Slot {
        let life = disjoint(life);
        let index = self.find_free(&life).unwrap_or(self.slots.len());
        if index == self.slots.len() {
            self.slots.push((new_slot(), BTreeMap::new()));
        }
        let (slot, busy) = &mut self.slots[index];
        for range in life {
            busy.insert(range.start, range.end);
        }
        *slot
    }

    fn find_free(&mut self, life: &[Range<u32>]) -> Option<usize> {
        for _ in 0..self.slots.len().min(MAX_TRIES) {
            let busy = &self.slots[self.next].1;
            let is_busy = |range: &Range<u32>| {
                busy.range(..range.end).next_back().is_some_and(|(_, &end)| end > range.start)
            };
            if !life.iter().any(is_busy) {
                return Some(self.next);
            }
            self.next = (self.next + 1) % self.slots.len();
        }
        None
    }
}

/// The same points, as rising ranges that neither overlap nor touch.
fn disjoint(mut ranges: Vec<Range<u32>>) -> Vec<Range<u32>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_life_fits_in_the_gap_of_another() {
        let mut pool = SlotPool::default();
        assert_eq!(pool.take(vec![20..30, 0..8, 5..10], || Slot::new(0)), Slot::new(0));
        assert_eq!(pool.take(vec![10..20, 30..31], || Slot::new(1)), Slot::new(0));
        assert_eq!(pool.take(vec![40..50, 9..10], || Slot::new(1)), Slot::new(1));
    }
}
