//! Which register units are taken at which points, and by whom. One bit for each unit and point, so
//! a test of a short range reads a word for every 32 instructions. That of a long one reads
//! summaries, and is logarithmic.

use std::ops::Range;

use seldag_base::IndexVec;

use super::piece::PieceId;
use super::program::{Point, Program};
use crate::ir::registers::{RegisterFile, Units};

/// The most points that are searched word by word.
const LONG: Point = 1024;

/// Rows of one bit for each point. The words that the rows have for the same points are neighbours.
#[derive(Clone)]
struct Bitmap {
    words: Vec<u64>,
    rows: usize,
    /// In rows of more than [`LONG`] points, a bit for each word that is not zero.
    summary: Option<Box<Bitmap>>,
}

/// The words that the nonempty `range` touches.
fn words_of(range: &Range<Point>) -> Range<Point> {
    range.start / 64..range.end.div_ceil(64)
}

/// The words that the nonempty `range` touches, each with the mask of its bits there.
fn masks(range: Range<Point>) -> impl Iterator<Item = (usize, u64)> {
    let first = range.start as usize / 64;
    let last = (range.end as usize - 1) / 64;
    (first..last + 1).map(move |word| {
        let from = if word == first { u64::MAX << (range.start % 64) } else { u64::MAX };
        (word, if word == last { from & u64::MAX >> (63 - (range.end - 1) % 64) } else { from })
    })
}

/// The same for a range within one word, as most are.
fn only_mask(range: &Range<Point>) -> Option<(usize, u64)> {
    let first = range.start;
    let last = range.end.wrapping_sub(1);
    (first / 64 == last / 64)
        .then(|| (first as usize / 64, u64::MAX << (first % 64) & u64::MAX >> (63 - last % 64)))
}

impl Bitmap {
    fn new(rows: usize, points: Point) -> Self {
        let length = points.div_ceil(64);
        let summary = (points > LONG).then(|| Box::new(Self::new(rows, length)));
        Self { words: vec![0; rows * length as usize], rows, summary }
    }

    fn set(&mut self, row: usize, range: Range<Point>) {
        // A word that has a bit already is in the summary.
        if let Some((word, mask)) = only_mask(&range)
            && let word = &mut self.words[word * self.rows + row]
            && (*word != 0 || self.summary.is_none())
        {
            *word |= mask;
            return;
        }
        self.set_and_summarize(row, range);
    }

    fn set_and_summarize(&mut self, row: usize, range: Range<Point>) {
        if let Some(summary) = &mut self.summary {
            summary.set(row, words_of(&range));
        }
        for (word, mask) in masks(range) {
            self.words[word * self.rows + row] |= mask;
        }
    }

    fn clear(&mut self, row: usize, range: Range<Point>) {
        let touched = words_of(&range);
        for (word, mask) in masks(range) {
            self.words[word * self.rows + row] &= !mask;
        }
        let Some(summary) = &mut self.summary else { return };
        summary.clear(row, touched.clone());
        for end in [touched.start, touched.end - 1] {
            if self.words[end as usize * self.rows + row] != 0 {
                summary.set(row, end..end + 1);
            }
        }
    }

    /// Makes `row` a copy of the one row of `source`.
    fn copy_row(&mut self, row: usize, source: &Self) {
        for (to, &from) in self.words[row..].iter_mut().step_by(self.rows).zip(&source.words) {
            *to = from;
        }
        if let (Some(to), Some(from)) = (&mut self.summary, &source.summary) {
            to.copy_row(row, from);
        }
    }

    #[inline(always)]
    fn any(&self, row: usize, range: Range<Point>) -> bool {
        match only_mask(&range) {
            Some((word, mask)) => self.words[word * self.rows + row] & mask != 0,
            None => self.first(row, range).is_some(),
        }
    }

    fn first(&self, row: usize, range: Range<Point>) -> Option<Point> {
        if range.end - range.start > LONG {
            return self.first_by_summary(row, range);
        }
        masks(range).find_map(|(word, mask)| {
            let bits = self.words[word * self.rows + row] & mask;
            (bits != 0).then(|| 64 * word as Point + bits.trailing_zeros())
        })
    }

    fn first_by_summary(&self, row: usize, range: Range<Point>) -> Option<Point> {
        let words = words_of(&range);
        self.first(row, range.start..64 * (words.start + 1)).or_else(|| {
            let word = self.summary.as_ref()?.first(row, words.start + 1..words.end)?;
            self.first(row, 64 * word..range.end.min(64 * word + 64))
        })
    }

    /// The last point up to `point` that is set, looking back at most `words` whole words.
    fn last_near(&self, row: usize, point: Point, words: usize) -> Option<Point> {
        let top = point as usize / 64;
        (top.saturating_sub(words)..top + 1).rev().find_map(|word| {
            let mask = if word == top { u64::MAX >> (63 - point % 64) } else { u64::MAX };
            let bits = self.words[word * self.rows + row] & mask;
            (bits != 0).then(|| 64 * word as Point + bits.ilog2())
        })
    }

    /// The last point up to `point` that is set.
    fn last(&self, row: usize, point: Point) -> Option<Point> {
        let Some(summary) = &self.summary else { return self.last_near(row, point, usize::MAX) };
        self.last_near(row, point, 0).or_else(|| {
            let word = summary.last(row, (point / 64).checked_sub(1)?)?;
            self.last_near(row, 64 * word + 63, 0)
        })
    }
}

seldag_base::index! {
    struct TenancyId = "tenancy";
}

/// A range of one unit that a piece has taken.
struct Tenancy {
    unit: u32,
    holder: PieceId,
    end: Point,
    /// The one before it that starts at the same point.
    older: Option<TenancyId>,
}

/// The interference matrix: register units by program points.
pub struct Occupancy {
    /// The units that the bitmaps have a row for.
    tracked: Units,
    taken: Bitmap,
    /// The part of `taken` that the code itself asks for.
    fixed: Bitmap,
    /// The first point of each range that a piece holds.
    starts: Bitmap,
    /// For each point, the newest of the ranges that were ever taken from there on.
    newest: Vec<Option<TenancyId>>,
    tenancies: IndexVec<TenancyId, Tenancy>,
    /// One row: the calls.
    calls: Bitmap,
    /// One row: the calls and the starts of blocks, which nothing is scheduled across.
    barriers: Bitmap,
}

impl Occupancy {
    /// Knows only the units in `tracked`.
    pub fn new(registers: &RegisterFile, program: &Program, tracked: Units) -> Self {
        let rows = tracked.iter().last().map_or(0, |unit| unit + 1);
        let points = program.point_count();
        let mut fixed = Bitmap::new(rows, points);
        let mut calls = Bitmap::new(1, points);
        for &call in program.calls.iter() {
            calls.set(0, call..call + 1);
        }
        for unit in (tracked & !registers.callee_saved).iter() {
            fixed.copy_row(unit, &calls);
        }
        let mut barriers = calls.clone();
        for span in program.spans.iter() {
            barriers.set(0, span.start..span.start + 1);
        }
        for (units, range) in &program.fixed {
            for unit in (*units & tracked).iter() {
                fixed.set(unit, range.clone());
            }
        }
        let newest = vec![None; points as usize];
        let tenancies = IndexVec::with_capacity(program.steps.len());
        Self {
            tracked,
            taken: fixed.clone(),
            fixed,
            starts: Bitmap::new(rows, points),
            newest,
            tenancies,
            calls,
            barriers,
        }
    }

    pub fn has_call(&self, range: Range<Point>) -> bool {
        self.calls.any(0, range)
    }

    pub fn is_free(&self, units: Units, range: Range<Point>) -> bool {
        units & self.tracked == units
            && units.iter().all(|unit| !self.taken.any(unit, range.clone()))
    }

    /// The units that are not free all through `range`. Any but the `wanted` ones may count as
    /// taken.
    pub fn taken(&self, range: Range<Point>, wanted: Units) -> Units {
        let mut free = wanted & self.tracked;
        if range.end - range.start > LONG {
            let is_free = |&unit: &usize| self.taken.first(unit, range.clone()).is_none();
            return free.iter().filter(is_free).fold(!Units::NONE, |all, at| all & !Units(1 << at));
        }
        for (word, mask) in masks(range) {
            // Each word leaves fewer rows to look at.
            let Some(highest) = free.0.checked_ilog2() else { break };
            let words = &self.taken.words[word * self.taken.rows..][..=highest as usize];
            let mut start = free.0.trailing_zeros() as usize;
            for chunk in words[start..].chunks(64) {
                let add = |bits: u64, &word: &u64| bits + bits + u64::from(word & mask != 0);
                free = free & !Units(u128::from(chunk.iter().rev().fold(0, add)) << start);
                start += chunk.len();
            }
        }
        !free
    }

    /// Whether the code itself occupies any of `units` within `range`, so that no eviction helps.
    pub fn is_fixed(&self, units: Units, range: Range<Point>) -> bool {
        units.iter().any(|unit| self.fixed.any(unit, range.clone()))
    }

    pub fn take(&mut self, units: Units, range: Range<Point>, holder: PieceId) {
        for unit in units.iter() {
            self.taken.set(unit, range.clone());
            self.starts.set(unit, range.start..range.start + 1);
            let newest = &mut self.newest[range.start as usize];
            *newest = Some(self.tenancies.push(Tenancy {
                unit: unit as u32,
                holder,
                end: range.end,
                older: *newest,
            }));
        }
    }

    pub fn release(&mut self, units: Units, range: Range<Point>) {
        for unit in units.iter() {
            self.taken.clear(unit, range.clone());
            self.starts.clear(unit, range.start..range.start + 1);
        }
    }

    /// The pieces that hold `unit` within `range`, where nothing is fixed.
    pub fn holders(&self, unit: usize, mut range: Range<Point>) -> impl Iterator<Item = PieceId> {
        std::iter::from_fn(move || {
            if range.is_empty() {
                return None;
            }
            let point = self.taken.first(unit, range.clone())?;
            let start = self.starts.last(unit, point).expect("a taken point is in a range");
            let mut tenancy =
                &self.tenancies[self.newest[start as usize].expect("a range starts here")];
            while tenancy.unit != unit as u32 {
                tenancy = &self.tenancies[tenancy.older.expect("a range has a holder")];
            }
            range.start = tenancy.end;
            Some(tenancy.holder)
        })
    }

    /// The points around `range`, at most `reach` each way, that a scheduler could mix with it.
    pub fn surroundings(&self, range: Range<Point>, reach: Point) -> Range<Point> {
        let barrier = self.barriers.last_near(0, range.start, 1).map_or(0, |barrier| barrier + 1);
        let limit = (range.end + reach).min(64 * self.barriers.words.len() as Point);
        let end = self.barriers.first(0, range.end - 1..limit).unwrap_or(limit);
        barrier.max(range.start.saturating_sub(reach)).min(range.start)..end.max(range.end)
    }

    /// For how many points before `point` the units have been free, up to a word's worth or so.
    pub fn idle_time(&self, units: Units, point: Point) -> Point {
        units
            .iter()
            .map(|unit| point - self.taken.last_near(unit, point, 1).unwrap_or(0))
            .min()
            .unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::{Bitmap, Point};

    #[test]
    fn summaries_find_what_a_plain_search_finds() {
        const POINTS: Point = 70_000;
        let mut bitmap = Bitmap::new(2, POINTS);
        let mut plain = vec![false; POINTS as usize];
        let mut seed = 1u64;
        let mut range = |longest: Point| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let start = (seed >> 40) as Point % POINTS;
            start..POINTS.min(start + 1 + (seed >> 16) as Point % longest)
        };
        for round in 0..600 {
            let is_set = round % 3 != 0;
            let changed = range(if is_set { 200 } else { POINTS / 2 });
            for point in changed.clone() {
                plain[point as usize] = is_set;
            }
            (if is_set { Bitmap::set } else { Bitmap::clear })(&mut bitmap, 1, changed);
            let searched = range(POINTS);
            let holds = |&point: &Point| plain[point as usize];
            assert_eq!(bitmap.first(1, searched.clone()), searched.clone().find(holds));
            assert_eq!(bitmap.last(1, searched.start), (0..=searched.start).rev().find(holds));
        }
    }
}
