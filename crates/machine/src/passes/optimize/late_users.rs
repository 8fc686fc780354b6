//! Ends the live range of a pointer where a loop steps it, by rebasing its later users on the new
//! value.
//!
//! ```text
//! loop: p = phi start, q          loop: p = phi start, q
//!       q = p + 4           =>          q = p + 4
//! next: load [p + 8]              next: load [q + 4]
//! ```
//!
//! Otherwise both values are live at once, which costs a copy in every trip and rules out a
//! post-increment. Linear.

use crate::analysis::def_use::{Definitions, Users};
use crate::ir::description::Opcode;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::ir::registers::VirtualRegister;
use crate::target::hooks::MachineTarget;

/// Pointers with more users than this are left alone.
const MAX_USERS: usize = 16;

/// An addition in `block` that sets `result` to a phi plus `step`, for the phi's next trip.
struct PointerStep {
    block: Block,
    result: Operand,
    step: i64,
}

/// Rebases the users of each loop pointer that come in blocks after its step.
pub fn rebase_late_users(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    if !cfg.has_cycle() {
        return;
    }
    let definitions = Definitions::new(function);
    let is_phi = |register: VirtualRegister| {
        let definition = definitions.of(register.into());
        definition.is_some_and(|definition| function[definition].opcode == Opcode::PHI)
    };
    let users = Users::of(function, is_phi);
    let phis: Vec<_> = function.layout.iter().flat_map(|&block| function.phis(block)).collect();

    'phis: for phi in phis {
        let old = function[phi].operands[0];
        let Some(register) = old.virtual_register() else { continue };
        let Some(stepped) = find_step(function, target, &definitions, phi) else { continue };
        if users[register].len() > MAX_USERS {
            continue;
        }
        let mut rebased = Vec::new();
        for &user in &users[register] {
            let Some(block) = function.block_of(user) else { continue };
            let is_late = function[user].opcode != Opcode::PHI
                && block != stepped.block
                && cfg.dominators().dominates(stepped.block, block);
            if !is_late {
                continue;
            }
            match target.rebased(&function[user], old, stepped.result, -stepped.step) {
                Some(data) => rebased.push((user, data)),
                // The old value stays live for this user, so changing the others gains nothing.
                None => continue 'phis,
            }
        }
        for (user, data) in rebased {
            function[user] = data;
        }
    }
}

fn find_step(
    function: &Function,
    target: &dyn MachineTarget,
    definitions: &Definitions,
    phi: Instruction,
) -> Option<PointerStep> {
    // A simple loop has two edges into its header.
    for (result, _) in function[phi].incoming().take(2) {
        if let Some(addition) = definitions.of(result)
            && function[addition].definitions() == [result]
            && let Some((base, step)) = target.as_increment(&function[addition])
            && base == function[phi].operands[0]
            && let Some(block) = function.block_of(addition)
        {
            return Some(PointerStep { block, result, step });
        }
    }
    None
}
