//! Lowers a switch to a search tree whose leaves are compares, bit tests and jump tables.
//!
//! ```text
//! switch x: 1 -> a, 3 -> a, 6 -> a     =>     if x > 6 goto default
//!                                             if 0b1001010 >> x & 1 goto a else default
//! ```
//!
//! The cases are sorted into ranges, and the tree is cut at wide gaps until each part suits one
//! kind of leaf. The cost is `n log n` in the cases.

use seldag_dag::{Condition, Extension, I32, Opcode, RelocationModel, Value, ValueType};
use seldag_ir::{self as ir, Kind};
use seldag_machine::{Data, Goal};

use crate::translate::control::Successor;
use crate::translate::translator::Translator;

/// When each kind of test pays.
struct Limits {
    /// The fewest ranges that are worth a jump table.
    table_ranges: usize,
    /// How many table entries one range may cost.
    entries_per_range: u64,
    /// The most ranges that are tested one after another.
    linear_ranges: usize,
}

const FOR_SPEED: Limits = Limits { table_ranges: 5, entries_per_range: 10, linear_ranges: 4 };
/// An entry is nearly as long as a test, and each fork of the tree is one test more.
const FOR_SIZE: Limits = Limits { table_ranges: 7, entries_per_range: 3, linear_ranges: 10 };

/// Consecutive cases with one destination.
#[derive(Clone, Copy)]
struct CaseRange {
    low: i64,
    high: i64,
    to: ir::Block,
    weight: f32,
}

/// A node of the search tree: the ranges that are left, and how likely the default is from there.
#[derive(Clone, Copy)]
struct Search<'a> {
    value: Value,
    ranges: &'a [CaseRange],
    /// `None` if the default is unreachable.
    default: Option<ir::Block>,
    default_weight: f32,
}

impl Search<'_> {
    fn low(&self) -> i64 {
        self.ranges[0].low
    }

    /// From the first case to the last.
    fn span(&self) -> u64 {
        self.ranges[self.ranges.len() - 1].high.abs_diff(self.low())
    }

    fn case_weight(&self) -> f32 {
        self.ranges.iter().map(|range| range.weight).sum()
    }

    fn weight(&self) -> f32 {
        self.case_weight() + self.default_weight
    }
}

impl Translator<'_> {
    pub(super) fn switch(&mut self, switch: ir::Value) {
        let [value] = self.operands(switch);
        if self.b.bits(value) > 64 {
            return self.switch_on_wide_integer(switch, value);
        }
        let ty = self.compared_type(value);
        let is_narrow = self.b.bits(value) < ty.bits();
        let is_zero_extended = is_narrow && !self.b.target.keeps_sign_extended(self.b.ty(value));
        let ranges = self.ranges(switch, is_zero_extended);
        let default = self.body.targets(switch)[0];
        if ranges.is_empty() {
            return self.jump(default);
        }
        let extension = if is_zero_extended { Extension::Zero } else { Extension::Sign };
        let value = if is_narrow { self.b.resize(value, ty, extension) } else { value };
        let is_reachable = self.body.kind(self.body.instructions(default)[0]) != Kind::Unreachable;
        let default_weight = self.estimator.weight(self.ir_block, 0);
        let default = if is_reachable { Some(default) } else { None };
        self.search(Search { value, ranges: &ranges, default, default_weight });
    }

    /// That of an address, unless the target compares words of 32 bits as they are.
    fn compared_type(&self, value: Value) -> ValueType {
        let has_words = self.b.is_legal_type(I32) && !self.b.target.keeps_sign_extended(I32);
        if has_words && self.b.bits(value) <= 32 { I32 } else { self.b.pointer_type() }
    }

    fn switch_on_wide_integer(&mut self, switch: ir::Value, value: Value) {
        let targets = self.body.targets(switch);
        for (&case, &to) in self.body.operands(switch).iter().zip(targets).skip(1) {
            let matches = self.b.compare(Condition::Eq, value, self.value(case));
            self.branch_or_continue(matches, to, 0.5);
        }
        self.jump(targets[0]);
    }

    /// The cases in rising order, read as signed unless the value is to be zero-extended.
    fn ranges(&self, switch: ir::Value, is_zero_extended: bool) -> Vec<CaseRange> {
        let cases = self.body.operands(switch);
        let targets = self.body.targets(switch);
        let mut ranges = Vec::new();
        for position in 1..cases.len() {
            let to = targets[position];
            let number = if is_zero_extended {
                self.body.as_u64(cases[position]).map(|number| number as i64)
            } else {
                self.body.as_i64(cases[position])
            };
            // A case that goes where the default does needs no test.
            if let Some(number) = number
                && to != targets[0]
            {
                let weight = self.estimator.weight(self.ir_block, position);
                ranges.push(CaseRange { low: number, high: number, to, weight });
            }
        }
        ranges.sort_by_key(|range| range.low);
        let mut merged: Vec<CaseRange> = Vec::new();
        for next in ranges {
            match merged.last_mut() {
                Some(range) if next.to == range.to && next.low - 1 == range.high => {
                    range.high = next.high;
                    range.weight += next.weight;
                }
                _ => merged.push(next),
            }
        }
        merged
    }

    /// Ends the current block with the cheapest test that tells these ranges apart.
    fn search(&mut self, search: Search) {
        let count = search.ranges.len();
        let limits = if self.b.goal() == Goal::Size { FOR_SIZE } else { FOR_SPEED };
        let allows_tables = self.function.attributes.string("no-jump-tables") != Some("true");
        let has_one_target = search.ranges.iter().all(|range| range.to == search.ranges[0].to);
        if count > 2 && has_one_target && search.span() < self.b.pointer_type().bits().into() {
            self.test_bits(search);
        } else if count >= limits.table_ranges
            && allows_tables
            && search.span() < limits.entries_per_range * count as u64
        {
            self.jump_through_table(search);
        } else if count <= limits.linear_ranges {
            self.test_in_turn(search);
        } else {
            self.bisect(search);
        }
    }

    /// Cuts at the widest gap near the middle, which tends to leave dense runs whole.
    fn bisect(&mut self, search: Search) {
        let ranges = search.ranges;
        let margin = search.ranges.len().div_ceil(8);
        // Gaps with the same number of hexadecimal digits count as equal, and then balance decides.
        let merit = |&at: &usize| {
            let gap = ranges[at].low.abs_diff(ranges[at - 1].high);
            let smaller_side = at.min(ranges.len() - at);
            (gap.ilog2() / 4, smaller_side)
        };
        let pivot =
            (margin..=ranges.len() - margin).max_by_key(merit).expect("there are several ranges");
        let sides = [&ranges[..pivot], &ranges[pivot..]].map(|ranges| Search {
            ranges,
            default_weight: search.default_weight / 2.0,
            ..search
        });
        let blocks = [self.add_block(), self.add_block()];
        let is_below = self.b.compare(Condition::SLt, search.value, ranges[pivot].low);
        let probability = sides[0].weight() / search.weight();
        self.branch(
            is_below,
            Successor::Added(blocks[0]),
            Successor::Added(blocks[1]),
            probability,
        );
        for (block, side) in blocks.into_iter().zip(sides) {
            self.start_block(block);
            self.search(side);
        }
    }

    /// Compares with each range, the likeliest first. Without a default, the last needs no test.
    fn test_in_turn(&mut self, search: Search) {
        let mut ranges = search.ranges.to_vec();
        ranges.sort_by(|first, second| second.weight.total_cmp(&first.weight));
        let last = search.default.unwrap_or_else(|| ranges.pop().expect("there is a range").to);
        let mut remaining = search.weight();
        for (position, range) in ranges.iter().enumerate() {
            let matches = if range.low == range.high {
                self.b.compare(Condition::Eq, search.value, range.low)
            } else {
                let distance = self.b.sub(search.value, range.low);
                self.b.compare(Condition::ULe, distance, range.high.abs_diff(range.low))
            };
            let probability = (range.weight / remaining).min(1.0);
            if position + 1 == ranges.len() {
                return self.branch(
                    matches,
                    Successor::Ir(range.to),
                    Successor::Ir(last),
                    probability,
                );
            }
            self.branch_or_continue(matches, range.to, probability);
            remaining = (remaining - range.weight).max(f32::MIN_POSITIVE);
        }
        self.jump(last);
    }

    fn branch_or_continue(&mut self, condition: Value, to: ir::Block, probability: f32) {
        let next = self.add_block();
        self.branch(condition, Successor::Ir(to), Successor::Added(next), probability);
        self.start_block(next);
    }

    /// Sends values outside the cases to the default. Gives the distance of any other from
    /// `origin`.
    fn index(&mut self, search: Search, origin: i64) -> Value {
        let index = self.b.sub(search.value, origin);
        if let Some(default) = search.default {
            let last_index = search.span() + search.low().abs_diff(origin);
            let is_outside = self.b.compare(Condition::UGt, index, last_index);
            // The other half of the default's weight is for the holes between the cases.
            let probability = search.default_weight / search.weight() / 2.0;
            self.branch_or_continue(is_outside, default, probability);
        }
        self.b.zero_extend(index, self.b.pointer_type())
    }

    /// Looks the value up in a mask, for cases that have one destination and fit in a word.
    fn test_bits(&mut self, search: Search) {
        let b = self.b;
        let to = search.ranges[0].to;
        let Some(default) = search.default else { return self.jump(to) };
        let fits_from_zero = search.low() >= 0
            && search.low() as u64 + search.span() < b.pointer_type().bits().into();
        let origin = if fits_from_zero { 0 } else { search.low() };
        let index = self.index(search, origin);
        let mut mask = 0;
        for case in search.ranges.iter().flat_map(|range| range.low..=range.high) {
            mask |= 1 << (case - origin);
        }
        let mask = b.constant(b.pointer_type(), mask);
        let is_case = b.compare(Condition::Ne, b.and(b.srl(mask, index), 1), 0);
        let probability = search.case_weight() / search.weight();
        self.branch(is_case, Successor::Ir(to), Successor::Ir(default), probability);
    }

    fn jump_through_table(&mut self, search: Search) {
        // A few more entries are cheaper than a subtraction.
        let origin = if (0..4).contains(&search.low()) { 0 } else { search.low() };
        let index = self.index(search, origin);
        let filler = search.default.unwrap_or(search.ranges[0].to);
        let mut entries = Vec::new();
        let mut weights: Vec<_> =
            search.ranges.iter().map(|range| (range.to, range.weight)).collect();
        for range in search.ranges {
            entries.resize(range.low.abs_diff(origin) as usize, filler);
            entries.resize(range.high.abs_diff(origin) as usize + 1, range.to);
        }
        if entries.contains(&filler) {
            weights.push((filler, search.default_weight / 2.0));
        }

        // A constant for a phi would be made before the jump whichever way it goes, so it gets a
        // block of its own.
        let mut landings = std::collections::BTreeMap::new();
        for &(to, _) in &weights {
            let mut inputs = self.phi_inputs.on_edge(self.ir_block, to);
            if inputs.any(|input| self.body.is_constant(input.value)) {
                landings.entry(to).or_insert_with(|| self.add_block());
            }
        }
        let target =
            |to| landings.get(&to).map_or(Successor::Ir(to), |&landing| Successor::Added(landing));
        let targets = entries.into_iter().map(|to| self.block_at(target(to))).collect();
        let is_relative = self.b.relocation == RelocationModel::PositionIndependent;
        let table = self.b.function().labels.push(Data::JumpTable { targets, is_relative });
        self.b.function().blocks[self.block.expect("a block is open")].jump_table = Some(table);
        let edges: Vec<_> = weights.into_iter().map(|(to, weight)| (target(to), weight)).collect();
        self.terminate(Opcode::BrJumpTable(table), &[index], &edges);
        for (to, landing) in landings {
            self.start_block(landing);
            self.jump(to);
        }
    }
}
