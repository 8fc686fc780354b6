//! Loop-invariant code motion (LICM).
//!
//! ```text
//! do { n = load p; i += 1 } while i < n     =>     n = load p; do { i += 1 } while i < n
//! ```
//!
//! An instruction moves to the preheader if its operands are there, and it is harmless or certain
//! to run. A load also needs a loop that does not write its bytes. Inner loops go first. Each
//! instruction moves through a bounded number of loops, and each load is compared with a bounded
//! number of writes.

use seldag_base::{Cfg, IndexVec, Lists, Loop};
use seldag_ir::{Block, Kind, Value};

use super::shape::{give_shape, preheader};
use crate::analysis::alias::{AliasAnalysis, Location, is_unchanging};
use crate::analysis::effects::{always_continues, is_plain, is_pure, is_speculatable, may_write};
use crate::analysis::pointers::is_always_readable;
use crate::edit::editor::Editor;

/// No load leaves a loop with more writes than this.
const MAX_WRITES: usize = 100;

/// Nothing leaves a loop that has others nested this deep in it.
const MAX_HEIGHT: u32 = 6;

/// In a larger loop, such as an interpreter's, a hoisted value would only be spilled.
const MAX_BLOCKS: usize = 200;

/// What a loop has, with the loops inside it.
#[derive(Clone, Default)]
struct Contents {
    /// It stops growing once there are too many.
    writes: Vec<Value>,
    height: u32,
    blocks: usize,
}

struct Hoister<'c> {
    cfg: &'c Cfg<Block>,
    aliases: AliasAnalysis,
}

pub(crate) fn hoist_invariants(editor: &mut Editor) {
    if !give_shape(editor) {
        return;
    }
    let cfg = editor.cfg();
    let loops = cfg.loops();
    let members = cfg.reverse_postorder().iter().filter_map(|&at| Some((loops.innermost(at)?, at)));
    let blocks = Lists::group(loops.iter().len(), &members.collect::<Vec<_>>());
    let mut contents: IndexVec<Loop, Contents> =
        IndexVec::filled(Contents::default(), loops.iter().len());
    let hoister = Hoister { cfg: &cfg, aliases: AliasAnalysis::new(editor, &cfg) };
    for each in loops.iter() {
        let mut own = std::mem::take(&mut contents[each]);
        let instructions = blocks[each].iter().flat_map(|&block| editor.instructions(block));
        own.writes.extend(instructions.filter(|&&value| may_write(editor, value)));
        own.writes.truncate(MAX_WRITES + 1);
        own.blocks += blocks[each].len();
        if own.height < MAX_HEIGHT && own.blocks <= MAX_BLOCKS {
            hoister.hoist(editor, each, &blocks[each], &own.writes);
        }
        if let Some(parent) = loops.parent(each) {
            contents[parent].writes.extend(own.writes);
            contents[parent].height = contents[parent].height.max(own.height + 1);
            contents[parent].blocks += own.blocks;
        }
    }
}

impl Hoister<'_> {
    /// `blocks` are the loop's own, in reverse postorder.
    fn hoist(&self, editor: &mut Editor, each: Loop, blocks: &[Block], writes: &[Value]) {
        let loops = self.cfg.loops();
        let header = loops.header(each);
        let Some(preheader) = preheader(editor, self.cfg, header) else { return };
        for &block in blocks {
            let mut is_certain = block == header;
            for position in 0..editor.instructions(block).len() {
                let instruction = editor.instructions(block)[position];
                let is_outside = |&operand: &Value| {
                    editor
                        .block_of(editor.resolve(operand))
                        .is_none_or(|home| !loops.contains(each, home))
                };
                if !editor.is_removed(instruction)
                    && editor.operands(instruction).iter().all(is_outside)
                    && self.may_move(editor, instruction, is_certain, writes)
                {
                    // A copy moves, so that the debug records stay.
                    editor.resolve_operands(instruction);
                    let operands = editor.operands(instruction).to_vec();
                    let copy = editor.body.duplicate(instruction, &operands);
                    editor.forget_line(copy);
                    editor.insert_at_end(preheader, &[copy]);
                    editor.replace(instruction, copy);
                }
                is_certain = is_certain && always_continues(editor, instruction);
            }
        }
    }

    /// `is_certain` tells whether it runs whenever the loop is entered.
    fn may_move(
        &self,
        editor: &Editor,
        instruction: Value,
        is_certain: bool,
        writes: &[Value],
    ) -> bool {
        let Kind::Load(access) = editor.kind(instruction) else {
            return is_speculatable(editor, instruction)
                || (is_certain && is_pure(editor, instruction));
        };
        let size = editor.types().store_size(editor.ty(instruction));
        let is_safe = is_certain
            || is_always_readable(editor, editor.operand(instruction, 0), size, access.align);
        if !is_plain(access) || !is_safe {
            return false;
        }
        let location = Location::of(editor, instruction);
        let is_written = |&write: &Value| self.aliases.may_write(editor, write, &location);
        is_unchanging(editor, &location)
            || (writes.len() <= MAX_WRITES && !writes.iter().any(is_written))
    }
}
