//! Jump threading: an edge on which the outcome of the next branch is known goes straight there.
//!
//! ```text
//! a: br c      b: br c                    a: br no
//! c: t = phi (a: 0), (b: x)        =>     b: br (x != 0), yes, no
//!    br (t != 0), yes, no
//! ```
//!
//! The edge gets its own copy of the block, if that is small. This is what removes the `Option`
//! from a Rust iterator, and the status code from an inlined C function. A loop's header is never
//! copied, since that could give the loop two entries. Linear.

use seldag_base::{BitSet, Cfg, IndexVec};
use seldag_ir::{Block, IntPredicate, Kind, Value};
use smallvec::SmallVec;

use super::empty_blocks::has_back_edge;
use crate::analysis::conditions::Relation;
use crate::analysis::fold::{constant, destination, evaluate};
use crate::analysis::known::{is_non_null, is_undefined, possible_range};
use crate::analysis::size::cost;
use crate::edit::duplicate::{Duplicator, can_duplicate};
use crate::edit::editor::Editor;

/// The most that a copied block may cost without its branch, and the most that it may hold.
const MAX_COST: u32 = 6;
const MAX_INSTRUCTIONS: usize = 40;

/// How many branches before an edge are asked for what they know.
const MAX_GUARDS: usize = 3;

/// A longer switch is not searched for each of its edges.
const MAX_TARGETS: usize = 512;

struct Threader<'c> {
    cfg: &'c Cfg<Block>,
    /// The copies that have become predecessors of each block.
    gained: IndexVec<Block, SmallVec<[Block; 2]>>,
    /// The blocks that have lost all their predecessors.
    bypassed: BitSet<Block>,
    duplicator: Duplicator,
}

pub(crate) fn thread_jumps(editor: &mut Editor) {
    let cfg = editor.cfg();
    let mut threader = Threader {
        cfg: &cfg,
        gained: IndexVec::filled(SmallVec::new(), editor.block_count()),
        bypassed: BitSet::default(),
        duplicator: Duplicator::default(),
    };
    for &block in cfg.reverse_postorder() {
        let is_join = cfg.predecessors(block).len() + threader.gained[block].len() > 1;
        if is_join && is_small_test(editor, block) && !has_back_edge(&cfg, block) {
            threader.thread(editor, block);
        }
    }
    threader.duplicator.repair(editor);
}

fn is_small_test(editor: &Editor, block: Block) -> bool {
    let (&terminator, rest) =
        editor.instructions(block).split_last().expect("a block is not empty");
    matches!(editor.kind(terminator), Kind::Branch | Kind::Switch)
        && rest.len() <= MAX_INSTRUCTIONS
        && editor.targets(terminator).len() <= MAX_TARGETS
        && rest.iter().map(|&value| cost(editor, value)).sum::<u32>() <= MAX_COST
        && rest.iter().all(|&value| can_duplicate(editor, value))
}

impl Threader<'_> {
    fn thread(&mut self, editor: &mut Editor, block: Block) {
        let mut predecessors = self.cfg.predecessors(block).to_vec();
        predecessors.dedup();
        predecessors.extend(&self.gained[block]);
        predecessors.retain(|&from| !self.bypassed.contains(from));
        let terminator = editor.terminator(block);
        let mut edges: Vec<(Option<Block>, Block)> = Vec::new();
        for &from in &predecessors {
            if !editor.has_movable_edges(from) || editor.successors(from).len() > MAX_TARGETS {
                continue;
            }
            if let Some(number) = self.key_on_edge(editor, from, block) {
                edges.push((Some(destination(editor, terminator, number)), from));
            } else if brings_own_test(editor, from, block) {
                edges.push((None, from));
            }
        }
        if edges.len() == predecessors.len() {
            self.bypassed.insert(block);
        }
        edges.sort();
        for group in edges.chunk_by(|first, second| first.0.is_some() && first.0 == second.0) {
            let sources: Vec<Block> = group.iter().map(|&(_, from)| from).collect();
            let copy = self.duplicator.duplicate(editor, block, &sources, group[0].0);
            for &next in editor.successors(copy) {
                if self.gained[next].last() != Some(&copy) {
                    self.gained[next].push(copy);
                }
            }
        }
    }

    /// What the terminator of `block` tests, if control comes from `from`.
    fn key_on_edge(&self, editor: &mut Editor, from: Block, block: Block) -> Option<u64> {
        let guards = self.guards(editor, from, block);
        let mut edge = Edge { guards, inputs: SmallVec::new(), numbers: SmallVec::new() };
        for position in 0..editor.instructions(block).len() - 1 {
            let instruction = editor.instructions(block)[position];
            if editor.kind(instruction) == Kind::Phi {
                edge.inputs.push((instruction, editor.incoming_from(instruction, from)));
            } else if let Some(number) =
                evaluate(editor, instruction, |value| edge.number(editor, value))
                    .or_else(|| edge.decide(editor, instruction).map(u64::from))
            {
                edge.numbers.push((instruction, number));
            }
        }
        let key = editor.operand(editor.terminator(block), 0);
        edge.number(editor, key).or_else(|| edge.decide(editor, edge.input(key)).map(u64::from))
    }

    /// The conditions that hold on an edge, each with its truth.
    fn guards(
        &self,
        editor: &Editor,
        mut from: Block,
        mut to: Block,
    ) -> SmallVec<[(Value, bool); MAX_GUARDS]> {
        let mut guards = SmallVec::new();
        for _ in 0..MAX_GUARDS {
            let branch = editor.terminator(from);
            if let (Kind::Branch, &[yes, no]) = (editor.kind(branch), editor.targets(branch))
                && (yes == to) != (no == to)
            {
                guards.push((editor.operand(branch, 0), yes == to));
            }
            if !self.gained.get(from).is_some_and(SmallVec::is_empty) {
                break;
            }
            let [earlier] = *self.cfg.predecessors(from) else { break };
            to = from;
            from = earlier;
        }
        guards
    }
}

/// Whether `from` makes a condition only for `block` to branch on it. It can as well branch itself.
fn brings_own_test(editor: &mut Editor, from: Block, block: Block) -> bool {
    let [phi, branch] = *editor.instructions(block) else { return false };
    if editor.kind(phi) != Kind::Phi
        || editor.kind(branch) != Kind::Branch
        || editor.operand(branch, 0) != phi
        || editor.kind(editor.terminator(from)) != Kind::Jump
    {
        return false;
    }
    let condition = editor.incoming_from(phi, from);
    matches!(editor.kind(condition), Kind::ICmp(_) | Kind::FCmp(_))
}

/// What is known of the values of a block when it is entered by one edge.
struct Edge {
    guards: SmallVec<[(Value, bool); MAX_GUARDS]>,
    /// Each phi, and what it gets.
    inputs: SmallVec<[(Value, Value); 4]>,
    numbers: SmallVec<[(Value, u64); 4]>,
}

impl Edge {
    fn input(&self, value: Value) -> Value {
        self.inputs.iter().find(|input| input.0 == value).map_or(value, |input| input.1)
    }

    fn number(&self, editor: &Editor, value: Value) -> Option<u64> {
        let value = self.input(value);
        let computed = self.numbers.iter().find(|known| known.0 == value).map(|known| known.1);
        let tested = self.guards.iter().find(|guard| guard.0 == value).map(|guard| guard.1.into());
        computed.or(tested).or_else(|| constant(editor, value))
    }

    /// The outcome of a compare, if the edge settles it.
    fn decide(&self, editor: &Editor, compare: Value) -> Option<bool> {
        let test =
            Relation::of(editor, compare, true).filter(|_| !editor.ty(compare).is_vector())?;
        let test = Relation { left: self.input(test.left), right: self.input(test.right), ..test };
        if matches!(test.predicate, IntPredicate::Eq | IntPredicate::Ne) {
            let is_equality = test.predicate == IntPredicate::Eq;
            if test.left == test.right && !is_undefined(editor, test.left) {
                return Some(is_equality);
            }
            if editor.kind(test.right) == Kind::Zero && is_non_null(editor, test.left) {
                return Some(!is_equality);
            }
        }
        if let Some(tested) = test.range(editor)
            && let Some(truth) = possible_range(editor, test.left).decides(tested)
        {
            return Some(truth);
        }
        let mut known =
            self.guards.iter().filter_map(|guard| Relation::of(editor, guard.0, guard.1));
        known.find_map(|known| known.decides(editor, test))
    }
}
