//! Joins the addition that advances a pointer to the last access through its old value. Linear.

use std::sync::Arc;

use seldag_base::{BitSet, Cfg, IndexVec};

use crate::analysis::def_use::Users;
use crate::ir::description::Opcode;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::target::hooks::MachineTarget;

/// Pointers with more users than this are left alone.
const MOST_USERS: usize = 16;

struct Analyses {
    cfg: Arc<Cfg<Block>>,
    users: Users,
    /// Rising within each block.
    ranks: IndexVec<Instruction, u32>,
}

pub fn form_post_increments(function: &mut Function, target: &dyn MachineTarget) {
    let (mut ranks, mut rank) = (IndexVec::filled(0, function.instruction_count()), 0);
    let (mut additions, mut pointers) = (Vec::new(), BitSet::new(function.classes.len()));
    function.for_each_instruction(|instruction, data| {
        (ranks[instruction], rank) = (rank, rank + 1);
        if let Some((base, step)) =
            data.access.is_none().then(|| target.as_increment(data)).flatten()
        {
            additions.push((instruction, base, step));
            [base, data.operands[0]]
                .iter()
                .filter_map(Operand::virtual_register)
                .for_each(|at| _ = pointers.insert(at));
        }
    });
    if additions.is_empty() {
        return;
    }
    let users = Users::of(function, |register| pointers.contains(register));
    let analyses = Analyses { cfg: function.cfg(), users, ranks };
    for (addition, base, step) in additions {
        let result = function[addition].operands[0];
        let Some(access) = analyses.last_access(function, addition, base) else { continue };
        if let Some(joined) = target.post_increment(&function[access], base, step, result) {
            function[access] = joined;
            function.remove(addition);
        }
    }
}

impl Analyses {
    /// The user of `base` after which it dies but for `addition`, if that can take the addition's
    /// place.
    fn last_access(
        &self,
        function: &Function,
        addition: Instruction,
        base: Operand,
    ) -> Option<Instruction> {
        let block = function.block_of(addition)?;
        let users = &self.users[base.virtual_register()?];
        let others = || users.iter().copied().filter(|&user| user != addition);
        let is_here = |user: &Instruction| {
            function.block_of(*user) == Some(block) && function[*user].opcode != Opcode::PHI
        };
        let is_before = |user: Instruction| {
            let home = function.block_of(user).filter(|_| function[user].opcode != Opcode::PHI);
            home.is_some_and(|home| self.cfg.dominators().dominates(home, block))
        };
        if users.len() > MOST_USERS || !others().all(is_before) {
            return None;
        }
        let access = others().filter(is_here).max_by_key(|&user| self.ranks[user])?;
        let readers = &self.users[function[addition].operands[0].virtual_register()?];
        // A reader that was itself joined to an access has moved, to a place that the ranks do not
        // tell.
        let is_later = |user: &Instruction| {
            function.block_of(*user).is_some()
                && (!is_here(user) || self.ranks[*user] > self.ranks[access])
        };
        (function[access].access.is_some() && readers.iter().all(is_later)).then_some(access)
    }
}
