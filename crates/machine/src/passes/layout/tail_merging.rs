//! Tail merging, or cross-jumping: keeps one copy of the code that several blocks end in.
//!
//! ```text
//! a: x = 1                a: x = 1
//!    call f                  goto t
//!    return        =>     b: x = 2
//! b: x = 2                   goto t
//!    call f               t: call f
//!    return                  return
//! ```
//!
//! Sorted by their instructions from the last backwards, blocks with a common tail become
//! neighbours. Neighbours are then merged, longest tail first. Each of a few rounds costs that sort.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use seldag_base::{Base, BitSet, MemRef};

use super::branch_folding::skip_empty_blocks;
use crate::analysis::frequency::Frequencies;
use crate::ir::function::{Function, Goal, Position};
use crate::ir::ids::{Block, Instruction};
use crate::target::hooks::MachineTarget;

/// The most instructions that are compared, and the fewest for which a block is cut in two.
const LONGEST_TAIL: usize = 48;
const SHORTEST_TAIL: usize = 2;
/// A cut costs about one cycle. For each instruction that it saves, it may run in this share of the
/// trips of its loop.
const SHARE_PER_INSTRUCTION: f32 = 0.06;
const MAX_ROUNDS: usize = 6;
/// In fast code, a round with fewer merges is the last, since the next would find next to nothing.
const MERGES_FOR_ANOTHER_ROUND: usize = 16;

/// A block, or what is left of several once they share their tail.
#[derive(Clone, Copy)]
struct Ending {
    block: Block,
    /// In which share of the trips of its loop, or of the runs of the function, it runs.
    share: f32,
}

/// Merges tails in allocated code.
pub fn merge_tails(function: &mut Function, target: &dyn MachineTarget) {
    let worth_a_round = if function.goal == Goal::Size { 1 } else { MERGES_FOR_ANOTHER_ROUND };
    for _ in 0..MAX_ROUNDS {
        if merge_once(function, target) < worth_a_round {
            break;
        }
    }
}

/// Gives the number of merges. The blocks that lead to merged ones may then end alike too.
fn merge_once(function: &mut Function, target: &dyn MachineTarget) -> usize {
    let named = function.named_blocks();
    let blocks = sorted_by_ending(function, target);
    // Each pair of neighbours with a common tail: its length, and the position of the second.
    let mut pairs = Vec::new();
    let mut may_pay = false;
    for second in 1..blocks.len() {
        let length = common_length(function, blocks[second - 1], blocks[second]);
        if length > 0 {
            pairs.push((length, second));
            let is_all_tail = |&block: &Block| function.first(block) == function.last(block);
            may_pay |=
                length >= SHORTEST_TAIL || blocks[second - 1..=second].iter().any(is_all_tail);
        }
    }
    if !may_pay {
        return 0;
    }
    pairs.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
    let mut endings = with_shares(function, &blocks);

    // The two ends of a run of merged neighbours name each other, and both hold the run's ending.
    let mut other_end: Vec<usize> = (0..endings.len()).collect();
    let mut merges = 0;
    for (_, second) in pairs {
        let (merged, has_merged) =
            merge(function, target, &named, [endings[second - 1], endings[second]]);
        merges += usize::from(has_merged);
        let run_start = other_end[second - 1];
        let run_end = other_end[second];
        other_end[run_start] = run_end;
        other_end[run_end] = run_start;
        endings[run_start] = merged;
        endings[run_end] = merged;
    }
    if merges > 0 {
        // A block that was all tail is now only a jump.
        skip_empty_blocks(function, target);
    }
    merges
}

/// The blocks that may share a tail, sorted by the hashes of their instructions from the last.
fn sorted_by_ending(function: &Function, target: &dyn MachineTarget) -> Vec<Block> {
    let cfg = function.cfg();
    let mut hashes = Vec::with_capacity(function.instruction_count());
    let mut keyed = Vec::new();
    for &block in cfg.reverse_postorder() {
        // Blocks that end alike have the same successors.
        let may_have_twin = cfg.successors(block).iter().all(|&to| cfg.predecessors(to).len() > 1);
        if !may_have_twin
            || function.ends_in_indirect_branch(block)
            || !function.can_duplicate(target, block)
        {
            continue;
        }
        let start = hashes.len();
        for instruction in function.instructions_backwards(block).take(LONGEST_TAIL) {
            let data = &function[instruction];
            hashes.push(FxBuildHasher.hash_one((data.opcode, &data.operands)));
        }
        keyed.push((start..hashes.len(), block));
    }
    keyed.sort_by_key(|(key, _)| &hashes[key.clone()]);
    keyed.into_iter().map(|(_, block)| block).collect()
}

fn with_shares(function: &Function, blocks: &[Block]) -> Vec<Ending> {
    let cfg = function.cfg();
    let loops = cfg.loops();
    let frequencies = Frequencies::new(function, &cfg);
    let ending = |&block: &Block| {
        let trips = loops.innermost(block).map_or(1.0, |around| frequencies[loops.header(around)]);
        Ending { block, share: frequencies[block] / trips }
    };
    blocks.iter().map(ending).collect()
}

/// How many instructions the blocks end in alike, if those include all their terminators.
fn common_length(function: &Function, first: Block, second: Block) -> usize {
    let is_same = |&(first, second): &(Instruction, Instruction)| {
        let first = &function[first];
        let second = &function[second];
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

/// Merges the common tail if that pays. Returns the ending that later merges should use, and
/// whether it has paid.
fn merge(
    function: &mut Function,
    target: &dyn MachineTarget,
    named: &BitSet<Block>,
    endings: [Ending; 2],
) -> (Ending, bool) {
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
    // Two equal blocks merge at no cost. Any other merge adds a jump.
    let are_equal = is_whole(kept) && is_whole(other);
    let is_worthwhile = are_equal || (saved >= SHORTEST_TAIL && is_cheap);
    if length == 0 || !is_worthwhile {
        return (kept, false);
    }

    let tail = if is_whole(kept) {
        kept.block
    } else {
        split_off_tail(function, target, kept.block, length)
    };
    let survivors: Vec<Instruction> = function.instructions_backwards(tail).collect();
    for survivor in survivors {
        let twin = function.last(other.block).expect("the tail is in both blocks");
        // The survivor now makes the accesses of both.
        let access = match (function.access(survivor), function.access(twin)) {
            (Some(first), Some(second)) => either(first, second),
            _ => None,
        };
        function[survivor].access = access.map(|access| function.accesses.push(access));
        function.note_merge(survivor, twin);
        function.remove(twin);
    }
    function.end_with_jump(target, other.block, tail);
    (Ending { block: tail, share: kept.share + other.share }, true)
}

/// Moves the last `length` instructions of `block` into a new block, and returns that.
fn split_off_tail(
    function: &mut Function,
    target: &dyn MachineTarget,
    block: Block,
    length: usize,
) -> Block {
    let tail = function.add_block();
    for _ in 0..length {
        let last = function.last(block).expect("the tail is in the block");
        function.move_to(last, Position::Start(tail));
    }
    function.blocks[tail].successors = std::mem::take(&mut function.blocks[block].successors);
    function.end_with_jump(target, block, tail);
    tail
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
