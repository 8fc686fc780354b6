//! Chooses the repeats of a string that are worth outlining, and that do not overlap.
//!
//! Sorted suffixes put equal substrings side by side. The repeat that saves most is taken first.
//! That may cost others some of their copies, so each is judged again when its turn comes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::text::Text;

/// The most instructions in a repeat.
const LONGEST: usize = 32;
/// The fewest bytes that are worth a function.
const LEAST_SAVING: i64 = 2;

/// Equal code at several places.
pub struct Repeat {
    /// Where each copy starts in the text, rising.
    pub starts: Vec<usize>,
    pub length: usize,
}

struct Chooser<'a> {
    text: &'a Text,
    call_bytes: i64,
    return_bytes: i64,
    /// The starts of the suffixes, in their order.
    suffixes: Vec<usize>,
    /// The letters that a chosen repeat covers.
    is_taken: Vec<bool>,
}

pub fn choose(text: &Text, [call_bytes, return_bytes]: [u32; 2]) -> Vec<Repeat> {
    let mut suffixes: Vec<usize> = (0..text.letters.len()).collect();
    suffixes.sort_by_key(|&start| suffix(text, start));
    let mut chooser = Chooser {
        text,
        call_bytes: call_bytes.into(),
        return_bytes: return_bytes.into(),
        suffixes,
        is_taken: vec![false; text.letters.len()],
    };
    let candidates = chooser.candidates();
    let mut queue = BinaryHeap::new();
    for (index, (group, length)) in candidates.iter().enumerate() {
        let saving = chooser.saving(chooser.suffixes[group.start], *length, group.len());
        queue.push((saving, Reverse(index)));
    }

    let mut chosen = Vec::new();
    while let Some((hoped, Reverse(index))) = queue.pop().filter(|entry| entry.0 >= LEAST_SAVING) {
        let (group, length) = candidates[index].clone();
        let starts = chooser.usable_starts(group.clone(), length);
        let saving = chooser.saving(chooser.suffixes[group.start], length, starts.len());
        // Waiting again for a small loss could make this quadratic.
        if saving < LEAST_SAVING.max(hoped - hoped / 8) {
            queue.push((saving, Reverse(index)));
            continue;
        }
        for &start in &starts {
            chooser.is_taken[start..start + length].fill(true);
        }
        chosen.push(Repeat { starts, length });
    }
    chosen
}

/// The numbers from `start` on that one repeat may cover.
fn suffix(text: &Text, start: usize) -> &[u32] {
    &text.numbers[start..start + text.letters[start].run.min(LONGEST)]
}

impl Chooser<'_> {
    /// Each group of neighbouring suffixes that share a prefix, with every length that just those
    /// share.
    fn candidates(&self) -> Vec<(Range<usize>, usize)> {
        let mut candidates = Vec::new();
        // For each length, the first suffix that shares so much with the current one.
        let mut group_starts = Vec::new();
        for (position, &start) in self.suffixes.iter().enumerate() {
            let own = suffix(self.text, start);
            let next = self.suffixes.get(position + 1).map_or(&[][..], |&at| suffix(self.text, at));
            let shared = own.iter().zip(next).take_while(|(own, next)| own == next).count();
            while group_starts.len() > shared {
                let length = group_starts.len();
                let first = group_starts.pop().expect("it is not empty");
                candidates.push((first..position + 1, length));
            }
            group_starts.resize(shared, position);
        }
        candidates
    }

    /// The copies of a candidate that can be replaced together.
    fn usable_starts(&self, group: Range<usize>, length: usize) -> Vec<usize> {
        let mut all = self.suffixes[group].to_vec();
        all.sort_unstable();
        let mut starts: Vec<usize> = Vec::new();
        for start in all {
            let code = &self.text.letters[start..start + length];
            let can_be_called =
                code[length - 1].is_call || code.iter().all(|letter| letter.leaves_link_free);
            let overlaps = starts.last().is_some_and(|&last| last + length > start)
                || self.is_taken[start..start + length].contains(&true);
            if can_be_called && !overlaps {
                starts.push(start);
            }
        }
        starts
    }

    /// The bytes that outlining saves, if there are `copies` of the code at `start`.
    fn saving(&self, start: usize, length: usize, copies: usize) -> i64 {
        if copies < 2 {
            return 0;
        }
        let code = &self.text.letters[start..start + length];
        let bytes: i64 = code.iter().map(|letter| i64::from(letter.bytes)).sum();
        let exit = if code[length - 1].is_call { 0 } else { self.return_bytes };
        copies as i64 * (bytes - self.call_bytes) - bytes - exit
    }
}
