//! Gives loops the shape that the passes here expect: a preheader, which is the one block that
//! enters the loop and does nothing else on the way, and one latch. Linear.

use seldag_base::Cfg;
use seldag_ir::{Block, Kind};
use smallvec::SmallVec;

use crate::edit::editor::Editor;

/// A loop with more latches, as in an interpreter, is better off without a jump to a common one.
const MAX_LATCHES: usize = 8;

type Blocks = SmallVec<[Block; 4]>;

/// The predecessors of a header, each once: those outside its loop, and the latches.
pub(super) fn entries_and_latches(cfg: &Cfg<Block>, header: Block) -> (Blocks, Blocks) {
    let mut entries = Blocks::new();
    let mut latches = Blocks::new();
    for &from in cfg.predecessors(header) {
        let list =
            if cfg.dominators().dominates(header, from) { &mut latches } else { &mut entries };
        if list.last() != Some(&from) {
            list.push(from);
        }
    }
    (entries, latches)
}

pub(super) fn preheader(editor: &Editor, cfg: &Cfg<Block>, header: Block) -> Option<Block> {
    let [only] = entries_and_latches(cfg, header).0[..] else { return None };
    if editor.kind(editor.terminator(only)) == Kind::Jump { Some(only) } else { None }
}

pub(super) fn latch(cfg: &Cfg<Block>, header: Block) -> Option<Block> {
    if let [only] = entries_and_latches(cfg, header).1[..] { Some(only) } else { None }
}

/// Tells whether there is a loop at all.
pub(super) fn give_shape(editor: &mut Editor) -> bool {
    let cfg = editor.cfg();
    if !cfg.has_cycle() {
        return false;
    }
    for each in cfg.loops().iter() {
        let header = cfg.loops().header(each);
        let (entries, latches) = entries_and_latches(&cfg, header);
        if preheader(editor, &cfg, header).is_none() {
            gather(editor, header, &entries);
        }
        if (2..=MAX_LATCHES).contains(&latches.len()) {
            gather(editor, header, &latches);
        }
    }
    editor.commit();
    true
}

/// Leads the edges from `sources` to `block` through a new block.
fn gather(editor: &mut Editor, block: Block, sources: &[Block]) {
    if editor.is_landing_pad(block) || !sources.iter().all(|&from| editor.has_movable_edges(from)) {
        return;
    }
    let new = editor.body.add_block();
    for phi in editor.phis(block).to_vec() {
        let mut value = editor.incoming_from(phi, sources[0]);
        if sources.iter().any(|&from| editor.incoming_from(phi, from) != value) {
            let ty = editor.ty(phi);
            value = editor.body.append(new, Kind::Phi, ty, &[]);
            for &from in sources {
                let input = editor.incoming_from(phi, from);
                editor.set_incoming(value, from, input);
            }
        }
        editor.set_incoming(phi, new, value);
    }
    editor.body.terminate(new, Kind::Jump, &[], &[block]);
    for &from in sources {
        editor.redirect(from, block, new);
    }
}
