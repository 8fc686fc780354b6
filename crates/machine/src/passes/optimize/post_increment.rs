//! Folds the addition that advances a pointer into the last access through its old value.
//!
//! ```text
//! a = load [p]      =>      a, q = load [p++4]
//! q = p + 4
//! ```
//!
//! Linear.

use std::sync::Arc;

use seldag_base::{BitSet, Cfg, IndexVec};

use crate::analysis::def_use::Users;
use crate::ir::description::Opcode;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::target::hooks::MachineTarget;

/// Pointers with more users than this are left alone.
const MAX_USERS: usize = 16;

struct Analyses {
    cfg: Arc<Cfg<Block>>,
    users: Users,
    /// Each instruction's position in the code, before any was folded.
    ranks: IndexVec<Instruction, u32>,
}

/// Forms post-incrementing accesses in SSA form.
pub fn form_post_increments(function: &mut Function, target: &dyn MachineTarget) {
    if !target.has_post_increments() {
        return;
    }
    let mut ranks = IndexVec::filled(0, function.instruction_count());
    let mut next_rank = 0;
    let mut additions = Vec::new();
    let mut pointers = BitSet::new(function.classes.len());
    function.for_each_instruction(|instruction, data| {
        ranks[instruction] = next_rank;
        next_rank += 1;
        if data.access.is_none()
            && let Some((base, step)) = target.as_increment(data)
        {
            additions.push((instruction, base, step));
            for pointer in [base, data.operands[0]].iter().filter_map(Operand::virtual_register) {
                pointers.insert(pointer);
            }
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
        if let Some(mut joined) = target.post_increment(&function[access], base, step, result) {
            joined.access = function[access].access;
            joined.origin = function[access].origin;
            function[access] = joined;
            function.remove(addition);
        }
    }
}

impl Analyses {
    /// The last user of `base` other than `addition`, if that is an access in the same block which
    /// comes before every reader of the sum.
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
        if users.len() > MAX_USERS || !others().all(is_before) {
            return None;
        }
        let access = others().filter(is_here).max_by_key(|&user| self.ranks[user])?;
        let readers = &self.users[function[addition].operands[0].virtual_register()?];
        // A reader in no block was itself folded into an access, so its rank is out of date.
        let is_later = |user: &Instruction| {
            function.block_of(*user).is_some()
                && (!is_here(user) || self.ranks[*user] > self.ranks[access])
        };
        (function[access].access.is_some() && readers.iter().all(is_later)).then_some(access)
    }
}
