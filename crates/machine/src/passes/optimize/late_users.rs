//! Lets a pointer die where a loop steps it, by giving its later users the new value and a smaller
//! offset.
//!
//! Otherwise both values are live at once, which costs a copy in every trip and rules out a
//! post-increment. Linear.

use crate::analysis::def_use::{Definitions, Users};
use crate::ir::description::Opcode;
use crate::ir::function::Function;
use crate::ir::ids::Instruction;
use crate::ir::registers::VirtualRegister;
use crate::target::hooks::MachineTarget;

/// Pointers with more users than this are left alone.
const MOST_USERS: usize = 16;

pub fn rebase_late_users(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    if !cfg.has_cycle() {
        return;
    }
    let (dominators, definitions) = (cfg.dominators(), Definitions::new(function));
    let is_phi = |register: VirtualRegister| {
        definitions
            .of(register.into())
            .is_some_and(|definition| function[definition].opcode == Opcode::PHI)
    };
    let users = Users::of(function, is_phi);
    for phi in function.layout.iter().flat_map(|&block| function.phis(block)).collect::<Vec<_>>() {
        let old = function[phi].operands[0];
        let step_of = |(new, _)| {
            let addition = definitions
                .of(new)
                .filter(|&addition| function[addition].definitions() == [new])?;
            let (_, step) =
                target.as_increment(&function[addition]).filter(|increment| increment.0 == old)?;
            Some((function.block_of(addition)?, new, step))
        };
        let Some((block, new, step)) = function[phi].incoming().take(2).find_map(step_of) else {
            continue;
        };
        let Some(users) =
            old.virtual_register().map(|old| &users[old]).filter(|users| users.len() <= MOST_USERS)
        else {
            continue;
        };
        let is_late = |&user: &Instruction| {
            let home = function.block_of(user).filter(|_| function[user].opcode != Opcode::PHI);
            home.is_some_and(|home| home != block && dominators.dominates(block, home))
        };
        let rebase =
            |user: Instruction| Some((user, target.rebased(&function[user], old, new, -step)?));
        let rebased: Option<Vec<_>> = users.iter().copied().filter(is_late).map(rebase).collect();
        rebased.into_iter().flatten().for_each(|(user, data)| function[user] = data);
    }
}
