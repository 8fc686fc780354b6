//! Leads edges past blocks that do nothing but jump.
//!
//! ```text
//! a: br c, b, x       b: br d         =>     a: br c, d, x
//! d: phi (b: 1), (y: 2)                      d: phi (a: 1), (y: 2)
//! ```
//!
//! A block stays for a predecessor that would otherwise bring a phi two values. So does the one
//! block that gathers the entries or the latches of a loop. Linear, as the new entries of phis are
//! bounded for each block.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use seldag_base::{BitSet, Cfg, IndexVec};
use seldag_ir::{Block, Kind, Value};
use smallvec::SmallVec;

use crate::edit::editor::Editor;

/// The most entries of phis that skipping one block with several predecessors may make.
const MAX_NEW_ENTRIES: usize = 256;

/// Whether an edge leads backwards to a block, as to the header of a loop.
pub(crate) fn has_back_edge(cfg: &Cfg<Block>, block: Block) -> bool {
    cfg.predecessors(block).iter().any(|&from| cfg.position(from) >= cfg.position(block))
}

struct Skipper<'c> {
    cfg: &'c Cfg<Block>,
    /// The new target of each edge that moves.
    moves: FxHashMap<(Block, Block), Block>,
    /// The blocks whose predecessors are no longer those of `cfg`.
    changed: BitSet<Block>,
    /// The block that each was last found to be a predecessor of.
    leads_to: IndexVec<Block, Option<Block>>,
    uses: OnceCell<IndexVec<Value, u32>>,
}

/// Tells whether it has changed anything.
pub(super) fn skip_empty_blocks(editor: &mut Editor) -> bool {
    let cfg = editor.cfg();
    if !cfg.reverse_postorder()[1..].iter().any(|&block| is_empty(editor, block)) {
        return false;
    }
    let mut skipper = Skipper {
        cfg: &cfg,
        moves: FxHashMap::default(),
        changed: BitSet::default(),
        leads_to: IndexVec::filled(None, editor.block_count()),
        uses: OnceCell::new(),
    };
    for &block in cfg.reverse_postorder().iter().rev() {
        if !skipper.changed.contains(block) {
            skipper.gather_edges(editor, block);
        }
    }
    if skipper.moves.is_empty() {
        return false;
    }
    for &block in cfg.reverse_postorder() {
        let terminator = editor.terminator(block);
        for target in editor.body.targets_mut(terminator) {
            if skipper.changed.contains(*target) {
                *target = skipper.moves.get(&(block, *target)).copied().unwrap_or(*target);
            }
        }
    }
    editor.note_new_edges();
    true
}

fn is_empty(editor: &Editor, block: Block) -> bool {
    let mut kinds = editor.instructions(block).iter().rev().map(|&value| editor.kind(value));
    matches!(kinds.next(), Some(Kind::Jump)) && matches!(kinds.next(), None | Some(Kind::Phi))
}

impl Skipper<'_> {
    /// Leads to `target` the edges into the empty blocks before it.
    fn gather_edges(&mut self, editor: &mut Editor, target: Block) {
        let cfg = self.cfg;
        let mut pending: SmallVec<[(Block, bool); 4]> = SmallVec::new();
        for &from in cfg.predecessors(target) {
            self.leads_to[from] = Some(target);
            if is_empty(editor, from) {
                pending.push((from, true));
            }
        }
        let is_header = !pending.is_empty() && has_back_edge(cfg, target);
        while let Some((empty, is_adjacent)) = pending.pop() {
            if !self.may_skip(editor, empty, target, is_header) {
                continue;
            }
            let can_lose_phis = editor.phis(empty).is_empty()
                || (is_adjacent && self.only_feeds(editor, empty, target));
            if !can_lose_phis {
                continue;
            }
            for &from in cfg.predecessors(empty) {
                if editor.has_movable_edges(from)
                    && self.move_edge(editor, from, empty, target)
                    && is_empty(editor, from)
                {
                    pending.push((from, false));
                }
            }
            if self.changed.contains(empty) {
                let jump = editor.terminator(empty);
                let first = editor.after_phis(target)[0];
                editor.records.blur(&[jump], first);
            }
        }
    }

    fn may_skip(&self, editor: &Editor, empty: Block, target: Block, is_header: bool) -> bool {
        let predecessors = self.cfg.predecessors(empty).len();
        let is_cheap = !is_header && predecessors * editor.phis(target).len() <= MAX_NEW_ENTRIES;
        (predecessors == 1 || is_cheap)
            && !self.changed.contains(empty)
            && editor.address_number(empty).is_none()
            && !has_back_edge(self.cfg, empty)
    }

    /// Whether the phis of `empty` are used by those of `target` alone, on the edge between them.
    fn only_feeds(&self, editor: &mut Editor, empty: Block, target: Block) -> bool {
        let uses = self.uses.get_or_init(|| editor.use_counts());
        let all: u32 = editor.phis(empty).iter().map(|&phi| uses[phi]).sum();
        let mut fed = 0;
        for phi in editor.phis(target).to_vec() {
            let value = editor.incoming_from(phi, empty);
            fed += u32::from(editor.block_of(value) == Some(empty));
        }
        fed == all
    }

    fn move_edge(&mut self, editor: &mut Editor, from: Block, empty: Block, target: Block) -> bool {
        let is_predecessor = self.leads_to[from] == Some(target);
        let mut entries: SmallVec<[(Value, Value); 4]> = SmallVec::new();
        for position in 0..editor.phis(target).len() {
            let phi = editor.instructions(target)[position];
            let mut value = editor.incoming_from(phi, empty);
            if editor.block_of(value) == Some(empty) {
                value = editor.incoming_from(value, from);
            }
            if is_predecessor && editor.incoming_from(phi, from) != value {
                return false;
            }
            entries.push((phi, value));
        }
        for (phi, value) in entries {
            editor.set_incoming(phi, from, value);
        }
        let [jump, branch] = [empty, from].map(|block| editor.terminator(block));
        editor.body.copy_loop_hints(jump, branch);
        self.leads_to[from] = Some(target);
        self.moves.insert((from, empty), target);
        self.changed.insert(empty);
        self.changed.insert(target);
        true
    }
}
