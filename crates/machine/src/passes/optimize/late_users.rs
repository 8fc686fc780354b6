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

use seldag_base::{BitSet, Cfg, IndexVec};

use crate::analysis::def_use::Users;
use crate::ir::description::Opcode;
use crate::ir::function::Function;
use crate::ir::ids::Block;
use crate::ir::instruction::Operand;
use crate::ir::registers::VirtualRegister;
use crate::target::hooks::MachineTarget;

/// Pointers with more users than this are left alone.
const MAX_USERS: usize = 16;

/// An addition in `block` that sets `result` to `phi` plus `step`, for the phi's next trip.
struct PointerStep {
    phi: VirtualRegister,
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
    let steps = find_steps(function, target, &cfg);
    if steps.is_empty() {
        return;
    }
    let mut pointers = BitSet::new(function.classes.len());
    for step in &steps {
        pointers.insert(step.phi);
    }
    let users = Users::of(function, |register| pointers.contains(register));

    'phis: for stepped in steps {
        let register = stepped.phi;
        let old = register.into();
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

/// The first step of each phi that has one.
fn find_steps(
    function: &Function,
    target: &dyn MachineTarget,
    cfg: &Cfg<Block>,
) -> Vec<PointerStep> {
    let mut phis = IndexVec::filled(None, function.classes.len());
    let mut steps = Vec::new();
    for &block in cfg.reverse_postorder() {
        if cfg.loops().innermost(block).is_none() {
            continue;
        }
        for instruction in function.instructions(block) {
            let data = &function[instruction];
            let &[result] = data.definitions() else { continue };
            if data.opcode == Opcode::PHI
                && let Some(register) = result.virtual_register()
            {
                phis[register] = Some(instruction);
            } else if let Some((base, step)) = target.as_increment(data)
                && let Some(phi) = base.virtual_register().filter(|&phi| base == phi.into())
                && let Some(definition) = phis[phi]
                // A simple loop has two edges into its header.
                && function[definition].incoming().take(2).any(|(input, _)| input == result)
            {
                phis[phi] = None;
                steps.push(PointerStep { phi, block, result, step });
            }
        }
    }
    steps
}
