//! Live ranges, and their coalescing into webs.
//!
//! A lane's live range comes from walking up from its uses to its definition, which costs its
//! number of live blocks. Transfers are then coalesced, hottest first, wherever the two ranges
//! never hold different values at one point. That is value-based interference (Boissinot et al.,
//! "Revisiting Out-of-SSA Translation for Correctness, Code Quality, and Efficiency", 2009).

use std::ops::Range;

use seldag_base::{BitSet, IndexVec, Lists};
use smallvec::SmallVec;

use super::program::{Access, End, Lane, Point, Program, Transfer};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::registers::VirtualRegister;

/// Up to this many live blocks are always sorted, and not picked from all.
const MANY_BLOCKS: usize = 16;

/// A stretch of points over which a lane holds one value. It starts with a definition or with a
/// block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub start: Point,
    pub end: Point,
    /// The lane that first held the value, before any copy.
    pub value: Lane,
}

impl Segment {
    pub fn points(&self) -> Range<Point> {
        self.start..self.end
    }
}

/// Disjoint and rising.
pub type Segments = SmallVec<[Segment; 2]>;

/// The segments that meet `range`.
pub fn overlapping(segments: &[Segment], range: Range<Point>) -> impl Iterator<Item = &Segment> {
    let first = segments.partition_point(|segment| segment.end <= range.start);
    segments[first..].iter().take_while(move |segment| segment.start < range.end)
}

/// A read or a write that costs a memory access if its lane is on the stack.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub point: Point,
    pub frequency: f32,
    pub is_definition: bool,
    /// The other end of a transfer. A reference without one needs a register.
    pub partner: Option<End>,
}

/// A web is named by one of its virtual registers, whose class it has and whose lanes stand for
/// all.
pub type Web = VirtualRegister;

pub struct Webs {
    /// The web's lane that each lane has joined.
    pub leaders: IndexVec<Lane, Lane>,
    /// Empty for all but leaders.
    pub ranges: IndexVec<Lane, Segments>,
    /// By rising point. Transfers within one lane of a web have none.
    pub references: Lists<Lane, Reference>,
    /// The webs that must be on the stack between blocks.
    pub pinned: BitSet<Web>,
}

impl Webs {
    pub fn new(function: &Function, program: &Program, abrupt: &[Block]) -> Self {
        let ranges = live_ranges(function, program);
        let mut coalescer = Coalescer { function, leaders: ranges.indices().collect(), ranges };
        let mut candidates = Vec::with_capacity(program.transfers.len());
        for transfer in &program.transfers {
            if let (End::Lane(from), End::Lane(to)) = (transfer.from, transfer.to)
                && !survives_second_return(function, program, &coalescer.ranges, from)
                && !survives_second_return(function, program, &coalescer.ranges, to)
            {
                let is_last = may_clash_with_twin(function, program, transfer, from);
                candidates.push((if is_last { 0.0 } else { transfer.frequency }, from, to));
            }
        }
        candidates.sort_by(|first, second| second.0.total_cmp(&first.0));
        for (_, from, to) in candidates {
            coalescer.try_join(from, to);
        }
        let leaders: IndexVec<Lane, Lane> =
            coalescer.ranges.indices().map(|lane| coalescer.leader(lane)).collect();
        let ranges = coalescer.ranges;
        let references = references(program, &leaders);
        let pinned = pinned_webs(program, &ranges, abrupt);
        Self { leaders, ranges, references, pinned }
    }

    /// The references to the leader `lane` within `range`.
    pub fn references_in(&self, lane: Lane, range: Range<Point>) -> &[Reference] {
        let all = &self.references[lane];
        if all
            .first()
            .zip(all.last())
            .is_none_or(|(first, last)| range.start <= first.point && last.point < range.end)
        {
            return all;
        }
        let rest = &all[all.partition_point(|reference| reference.point < range.start)..];
        &rest[..rest.partition_point(|reference| reference.point < range.end)]
    }

    /// The instruction that can recompute `web` anywhere, so that it needs no slot.
    pub fn constant(
        &self,
        function: &Function,
        program: &Program,
        web: Web,
    ) -> Option<Instruction> {
        let [low, high] = [0, 1].map(|half| Lane::of(web, half));
        let mut definitions =
            self.references[low].iter().filter(|reference| reference.is_definition);
        let instruction = program.steps[definitions.next()?.point as usize / 2].instruction?;
        let is_whole = || {
            // A pair is recomputed whole, so its halves must never part.
            let needs = |lane| {
                self.references[lane].iter().map(|at| at.partner.is_none().then_some(at.point))
            };
            let points = |lane| self.ranges[lane].iter().map(Segment::points);
            needs(low).all(|point| point.is_some())
                && needs(low).eq(needs(high))
                && points(low).eq(points(high))
        };
        let class = function.classes[web];
        (function.is_rematerializable(instruction)
            && definitions.next().is_none()
            && function.class_of(function[instruction].operands[0]) == class
            && (function.tables.registers[class].half.is_none() || is_whole()))
        .then_some(instruction)
    }
}

/// Whether `transfer` takes a constant to a phi, from a block that has another successor. That may
/// get the same variable as a constant of its own. The two interfere, so if both were joined early,
/// they would cut the variable into two webs, with copies wherever those meet.
fn may_clash_with_twin(
    function: &Function,
    program: &Program,
    transfer: &Transfer,
    from: Lane,
) -> bool {
    let definition =
        || program.steps[program.definitions[from.register()]? as usize / 2].instruction;
    program.opens_block(transfer.write)
        && function.blocks[program.block_at(transfer.read)].successors.len() > 1
        && definition().is_some_and(|definition| function.is_rematerializable(definition))
}

/// Whether the register of `lane` may be read after a call such as `setjmp` returns again. It then
/// needs a slot of its own: in a web, the values that follow it would have overwritten it by the
/// time of the `longjmp`.
fn survives_second_return(
    function: &Function,
    program: &Program,
    ranges: &IndexVec<Lane, Segments>,
    lane: Lane,
) -> bool {
    let crosses_call = |segment: &Segment| !program.calls_in(segment.points()).is_empty();
    function.frame.calls_returns_twice
        && [0, 1]
            .iter()
            .any(|&half| ranges[Lane::of(lane.register(), half)].iter().any(crosses_call))
}

/// The webs that are live into an abrupt block.
fn pinned_webs(
    program: &Program,
    ranges: &IndexVec<Lane, Segments>,
    abrupt: &[Block],
) -> BitSet<Web> {
    let mut pinned = BitSet::default();
    let mut starts: Vec<Point> = abrupt.iter().map(|&block| program.spans[block].start).collect();
    starts.sort_unstable();
    let covers_start = |segment: &Segment| {
        starts
            .get(starts.partition_point(|&start| start < segment.start))
            .is_some_and(|&start| start < segment.end)
    };
    for (lane, _) in
        ranges.enumerate().filter(|(_, range)| !starts.is_empty() && range.iter().any(covers_start))
    {
        pinned.insert(lane.register());
    }
    pinned
}

fn live_ranges(function: &Function, program: &Program) -> IndexVec<Lane, Segments> {
    let count = 2 * function.classes.len();
    let mut values: IndexVec<Lane, Lane> = (0..count).map(Lane::new).collect();
    let mut uses = Vec::with_capacity(program.accesses.len() + program.transfers.len());
    uses.extend(program.accesses.iter().map(|access| (access.lane, access.point)));
    for transfer in &program.transfers {
        let End::Lane(from) = transfer.from else { continue };
        uses.push((from, transfer.read));
        if let End::Lane(to) = transfer.to
            && program.definitions[to.register()] == Some(transfer.write)
            && !program.opens_block(transfer.write)
        {
            values[to] = values[from];
        }
    }

    // Most values never leave their block, and are done after this.
    let mut ranges: IndexVec<Lane, Segments> = (0..count).map(|_| Segments::new()).collect();
    for (register, definition) in program.definitions.enumerate() {
        let Some(start) = *definition else { continue };
        let is_pair = function.tables.registers[function.classes[register]].half.is_some();
        let lane_count = if is_pair { 2 } else { 1 };
        for half in 0..lane_count {
            let lane = Lane::of(register, half);
            ranges[lane].push(Segment { start, end: start + 1, value: values[lane] });
        }
    }
    uses.retain(|&(lane, point)| {
        let segment = &mut ranges[lane][0];
        let is_local = program.block_at(point) == program.block_at(segment.start);
        if is_local {
            segment.end = segment.end.max(point + 1);
        }
        !is_local
    });
    let distant = Lists::group(count, &uses);
    let mut walk =
        Walk { program, ends: IndexVec::filled(0, function.blocks.len()), live: Vec::new() };
    for lane in ranges.indices().filter(|&lane| !distant[lane].is_empty()) {
        walk.extend(&mut ranges[lane], distant[lane].iter().copied());
    }

    for &(lane, source) in &program.tied {
        let write = program.definitions[lane.register()].expect("a tie has a result") | 1;
        for early in ranges[lane].iter_mut().filter(|at| at.start == write - 1) {
            early.start = write;
        }
        insert(&mut ranges[lane], Segment { start: write - 2, end: write, value: values[source] });
    }
    ranges
}

/// Finds the blocks in which one lane is live.
struct Walk<'a> {
    program: &'a Program,
    /// Where the lane dies in each block, or zero.
    ends: IndexVec<Block, Point>,
    live: Vec<Block>,
}

impl Walk<'_> {
    fn reach(&mut self, block: Block, end: Point) {
        if self.ends[block] == 0 {
            self.live.push(block);
        }
        self.ends[block] = self.ends[block].max(end);
    }

    /// Extends `range`, which holds just the segment of the definition, to `uses` in other blocks.
    fn extend(&mut self, range: &mut Segments, uses: impl Iterator<Item = Point>) {
        let program = self.program;
        let definition = range.pop().expect("a used lane has a definition");
        self.reach(program.block_at(definition.start), definition.end);
        for point in uses {
            self.reach(program.block_at(point), point + 1);
        }
        let mut next = 1;
        while let Some(&block) = self.live.get(next) {
            for &from in program.cfg.predecessors(block).iter() {
                self.reach(from, program.spans[from].end);
            }
            next += 1;
        }
        let home = self.live[0];
        let order = program.cfg.reverse_postorder();
        if self.live.len() > MANY_BLOCKS.max(order.len() / 8) {
            self.live.clear();
            self.live.extend(order.iter().filter(|&&block| self.ends[block] != 0));
        } else {
            self.live.sort_unstable_by_key(|&block| program.spans[block].start);
        }
        for block in self.live.drain(..) {
            let start = if block == home { definition.start } else { program.spans[block].start };
            let end = std::mem::take(&mut self.ends[block]);
            match range.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => range.push(Segment { start, end, ..definition }),
            }
        }
    }
}

/// Adds a segment that overlaps none of another value, and fuses it with those of its own that it
/// touches.
fn insert(range: &mut Segments, mut new: Segment) {
    let is_before =
        |old: &Segment| old.end < new.start || (old.end == new.start && old.value != new.value);
    let first = range.partition_point(is_before);
    let mut last = first;
    while let Some(old) =
        range.get(last).filter(|old| old.start <= new.end && old.value == new.value)
    {
        new.start = new.start.min(old.start);
        new.end = new.end.max(old.end);
        last += 1;
    }
    if first == last {
        range.insert(first, new);
    } else {
        range[first] = new;
        range.drain(first + 1..last);
    }
}

struct Coalescer<'a> {
    function: &'a Function,
    leaders: IndexVec<Lane, Lane>,
    ranges: IndexVec<Lane, Segments>,
}

impl Coalescer<'_> {
    /// The find of union-find, with path halving.
    fn leader(&mut self, mut lane: Lane) -> Lane {
        while self.leaders[lane] != lane {
            self.leaders[lane] = self.leaders[self.leaders[lane]];
            lane = self.leaders[lane];
        }
        lane
    }

    /// Coalesces two lanes, unless they interfere. Two pairs join whole or not at all.
    fn try_join(&mut self, first: Lane, second: Lane) {
        let first = self.leader(first);
        let second = self.leader(second);
        let is_pair = |lane: Lane| {
            self.function.tables.registers[self.function.classes[lane.register()]].half.is_some()
        };
        let other_half = |lane: Lane| Lane::of(lane.register(), 1 - lane.half());
        let joins: &[(Lane, Lane)] = match (is_pair(first), is_pair(second)) {
            _ if first.register() == second.register() => return,
            (true, true) if first.half() != second.half() => return,
            (true, true) => &[(first, second), (other_half(first), other_half(second))],
            (true, false) => &[(first, second)],
            (false, _) => &[(second, first)],
        };
        if joins
            .iter()
            .any(|&(leader, member)| interfere(&self.ranges[leader], &self.ranges[member]))
        {
            return;
        }
        for &(leader, member) in joins {
            let mut smaller = std::mem::take(&mut self.ranges[member]);
            if smaller.len() > self.ranges[leader].len() {
                std::mem::swap(&mut smaller, &mut self.ranges[leader]);
            }
            for segment in smaller {
                insert(&mut self.ranges[leader], segment);
            }
            self.leaders[member] = leader;
        }
    }
}

/// Whether two live ranges hold different values at some point.
fn interfere(first: &[Segment], second: &[Segment]) -> bool {
    let (smaller, larger) =
        if first.len() < second.len() { (first, second) } else { (second, first) };
    smaller.iter().any(|segment| {
        overlapping(larger, segment.points()).any(|other| other.value != segment.value)
    })
}

fn references(program: &Program, leaders: &IndexVec<Lane, Lane>) -> Lists<Lane, Reference> {
    let lead = |end| if let End::Lane(lane) = end { End::Lane(leaders[lane]) } else { end };
    let mut all = Vec::with_capacity(program.accesses.len() + program.transfers.len());
    for &Access { lane, point, is_definition } in &program.accesses {
        let frequency = program.frequency_at(point);
        all.push((leaders[lane], Reference { point, frequency, is_definition, partner: None }));
    }
    for transfer in &program.transfers {
        let from = lead(transfer.from);
        let to = lead(transfer.to);
        if from == to {
            continue; // Coalescing has removed it.
        }
        let reference = |point, is_definition, partner| Reference {
            point,
            frequency: transfer.frequency,
            is_definition,
            partner: Some(partner),
        };
        if let End::Lane(lane) = from {
            all.push((lane, reference(transfer.read, false, to)));
        }
        if let End::Lane(lane) = to {
            all.push((lane, reference(transfer.write, true, from)));
        }
    }
    let mut lists = Lists::group(leaders.len(), &all);
    // Accesses come in order, so only a list with a transfer needs sorting.
    let mut sorted = BitSet::new(leaders.len());
    for &(lane, _) in &all[program.accesses.len()..] {
        if sorted.insert(lane) {
            lists[lane].sort_by_key(|reference| reference.point);
        }
    }
    lists
}
