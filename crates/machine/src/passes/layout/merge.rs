//! Keeps one copy of the code that several blocks end in.
//!
//! Sorted by their instructions from the last backwards, blocks with a common tail become
//! neighbours. Neighbours are then merged, longest tail first. The cost is that of the sort.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use seldag_base::{Base, BitSet, MemRef};

use crate::analysis::frequency::Frequencies;
use crate::ir::function::{Function, Goal, Position};
use crate::ir::ids::{Block, Instruction};
use crate::target::hooks::MachineTarget;

/// The most instructions that are compared, and the fewest for which a block is cut in two.
const LONGEST_TAIL: usize = 48;
const SHORTEST_TAIL: usize = 3;
/// A cut costs about one cycle. For each instruction that it saves, it may run in this share of the
/// trips of its loop.
const SHARE_PER_INSTRUCTION: f32 = 0.06;

/// A block, or what is left of several once they share their tail.
#[derive(Clone, Copy)]
struct Ending {
    block: Block,
    /// In which share of the trips of its loop, or of the runs of the function, it runs.
    share: f32,
}

pub fn merge_tails(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    let loops = cfg.loops();
    let (frequencies, named) = (Frequencies::new(function, &cfg), function.named_blocks());
    let (mut hashes, mut sorted) = (Vec::with_capacity(function.instruction_count()), Vec::new());
    for &block in cfg.reverse_postorder() {
        // Blocks that end alike have the same successors.
        let may_have_twin = cfg.successors(block).iter().all(|&to| cfg.predecessors(to).len() > 1);
        if may_have_twin
            && !function.ends_in_indirect_branch(block)
            && function.can_duplicate(target, block)
        {
            let start = hashes.len();
            let tail =
                function.instructions_backwards(block).take(LONGEST_TAIL).map(|at| &function[at]);
            hashes.extend(tail.map(|data| FxBuildHasher.hash_one((data.opcode, &data.operands))));
            let trips =
                loops.innermost(block).map_or(1.0, |around| frequencies[loops.header(around)]);
            sorted.push((start..hashes.len(), Ending { block, share: frequencies[block] / trips }));
        }
    }
    sorted.sort_by(|first, second| hashes[first.0.clone()].cmp(&hashes[second.0.clone()]));
    let mut endings: Vec<Ending> = sorted.into_iter().map(|entry| entry.1).collect();
    let common =
        |at: usize| (common_length(function, endings[at - 1].block, endings[at].block), at);
    let mut seams: Vec<(usize, usize)> =
        (1..endings.len()).map(common).filter(|seam| seam.0 > 0).collect();
    seams.sort_by_key(|seam| std::cmp::Reverse(seam.0));
    // The two ends of a run of joined neighbours name each other, and both hold the run's ending.
    let mut other_end: Vec<usize> = (0..endings.len()).collect();
    for (_, at) in seams {
        let ending = merge(function, target, &named, [endings[at - 1], endings[at]]);
        let (first, last) = (other_end[at - 1], other_end[at]);
        (other_end[first], other_end[last], endings[first], endings[last]) =
            (last, first, ending, ending);
    }
}

/// How many instructions the blocks end in alike, if those include all their terminators.
fn common_length(function: &Function, first: Block, second: Block) -> usize {
    let is_same = |&(first, second): &(Instruction, Instruction)| {
        let (first, second) = (&function[first], &function[second]);
        first.opcode == second.opcode
            && first.operands == second.operands
            && first.frame_step == second.frame_step
    };
    let pairs = function.instructions_backwards(first).zip(function.instructions_backwards(second));
    let length = pairs.take(LONGEST_TAIL).take_while(is_same).count();
    if [first, second].iter().all(|&block| function.terminators(block).count() <= length) {
        length
    } else {
        0
    }
}

/// Merges the common tail if that pays. Returns the ending that later merges should use.
fn merge(
    function: &mut Function,
    target: &dyn MachineTarget,
    named: &BitSet<Block>,
    endings: [Ending; 2],
) -> Ending {
    let length = common_length(function, endings[0].block, endings[1].block);
    let is_whole = |at: Ending| {
        !named.contains(at.block) && function.instructions(at.block).nth(length).is_none()
    };
    let cost = |at: Ending| if is_whole(at) { 0.0 } else { at.share };
    let [kept, other] =
        if cost(endings[0]) <= cost(endings[1]) { endings } else { [endings[1], endings[0]] };
    let saved = length.saturating_sub(usize::from(!is_whole(other)));
    let is_cheap = function.goal == Goal::Size
        || cost(kept) + cost(other) <= SHARE_PER_INSTRUCTION * saved as f32;
    if length == 0 || !(is_whole(kept) && is_whole(other) || saved >= SHORTEST_TAIL && is_cheap) {
        return kept;
    }
    let mut tail = kept.block;
    if !is_whole(kept) {
        tail = function.add_block();
        for _ in 0..length {
            function.move_to(
                function.last(kept.block).expect("the tail is in the block"),
                Position::Start(tail),
            );
        }
        function.blocks[tail].successors =
            std::mem::take(&mut function.blocks[kept.block].successors);
        function.end_with_jump(target, kept.block, tail);
    }
    for survivor in function.instructions_backwards(tail).collect::<Vec<_>>() {
        let twin = function.last(other.block).expect("the tail is in both blocks");
        let accesses = function.access(survivor).zip(function.access(twin));
        function[survivor].access = accesses
            .and_then(|(first, second)| either(first, second))
            .map(|at| function.accesses.push(at));
        function.remove(twin);
    }
    function.end_with_jump(target, other.block, tail);
    Ending { block: tail, share: kept.share + other.share }
}

/// What is known of an access that may be either of two.
fn either(first: &MemRef, second: &MemRef) -> Option<MemRef> {
    let is_reachable = |access: &MemRef| {
        !access.is_ordered() && !matches!(access.base, Base::Private(_) | Base::Outgoing)
    };
    if first == second {
        return Some(*first);
    }
    let unknown = MemRef::new(
        Base::Unknown,
        None,
        first.size.max(second.size),
        first.align.min(second.align),
    );
    (is_reachable(first) && is_reachable(second))
        .then_some(MemRef { tag: first.tag.filter(|_| first.tag == second.tag), ..unknown })
}
