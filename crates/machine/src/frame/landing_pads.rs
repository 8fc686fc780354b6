//! Calls that may unwind to a landing pad.
//!
//! Until registers are allocated, such a call is an ordinary one that also defines the exception's
//! registers, and its block ends in an `UNWIND` branch. No pass has to know more: what they put
//! between the call and the branch belongs to both paths. [`separate_landing_pads`] then makes that
//! true, by giving the unwinder a copy of that code to land in. Linear.

use seldag_object::Label;

use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Function, Position};
use crate::ir::ids::{Block, Instruction};
use crate::target::hooks::MachineTarget;

/// Runs after allocation. Afterwards each `UNWIND` comes straight after its call, and takes no
/// code.
pub(crate) fn separate_landing_pads(function: &mut Function, target: &dyn MachineTarget) {
    for block in function.layout.clone() {
        let Some([unwind, jump]) = function
            .two_way_branch(block)
            .filter(|ends| function[ends[0]].opcode == Opcode::UNWIND)
        else {
            continue;
        };
        let earlier = function.instructions_backwards(block).skip(2);
        let throws =
            |at| function.has(at, Properties::CALL) || function[at].opcode == Opcode::ASSEMBLY;
        let shared: Vec<Instruction> = earlier.take_while(|&at| !throws(at)).collect();
        let ways =
            [unwind, jump].map(|end| function[end].target().expect("a two-way branch has targets"));
        let [landing, returning] = ways.map(|to| {
            let way = function.add_block();
            function.end_with_jump(target, way, to);
            for &at in shared.iter() {
                function.insert(Position::Start(way), function[at].clone());
            }
            way
        });
        for &at in shared.iter() {
            function.remove(at);
        }
        function.redirect(block, |to| if to == ways[0] { landing } else { returning });
    }
}

impl Function {
    /// If an `UNWIND` follows inline assembly and not a call, the label that translation put before
    /// that.
    pub(crate) fn start_of_assembly(&self, unwind: Instruction) -> Option<Label> {
        let assembly = self.previous(unwind).filter(|&at| self[at].opcode == Opcode::ASSEMBLY)?;
        let mut earlier = std::iter::successors(Some(assembly), |&at| self.previous(at));
        let label = earlier
            .find(|&at| self[at].opcode == Opcode::LABEL)
            .expect("the label is in the same block");
        Some(self.label_of(label))
    }

    /// The landing pad of an `UNWIND`, and the number of its clauses among the personality's.
    pub fn landing_pad(&self, unwind: Instruction) -> Option<(Block, usize)> {
        Some((self[unwind].target()?, self[unwind].uses().get(1)?.immediate()? as usize))
    }
}
