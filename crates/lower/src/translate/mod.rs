//! Builds the first DAG of a function from its IR, in one pass over the blocks that control can
//! reach.
//!
//! They come in reverse postorder, except that a block waits for the first edge into it. The two
//! orders differ only where a folded branch has closed one way into an irreducible cycle. Either
//! way, dominators come first.
//!
//! ```text
//! %v = load i32, ptr %p          v, chain1 = load chain0, p
//! store i32 %v, ptr %q     =>    chain2 = store chain1, v, q
//! ```
//!
//! Types stay as they are, however odd, except that pointers become integers and an aggregate
//! becomes a list of its fields. What needs new control flow, such as a switch, gets its blocks
//! here.

mod addresses;
mod aggregates;
mod assembly;
mod atomics;
mod calls;
mod constants;
mod control;
mod exceptions;
mod field_list;
mod floats;
mod frame;
pub(crate) mod homes;
mod hooks;
mod instructions;
mod intrinsics;
mod lifetimes;
mod machine_state;
mod masked;
mod phi_inputs;
mod predicated;
pub(crate) mod probabilities;
mod protector;
mod reductions;
mod scalable;
mod segments;
pub(crate) mod signature;
mod stack_maps;
mod switch;
pub(crate) mod translator;
pub(crate) mod types;
mod vectors;
pub(crate) mod watch;

use seldag_base::Diagnostic;
use seldag_dag::Builder;
use seldag_ir::{self as ir, Body, Module};
use seldag_machine::Origin;

use self::homes::Homes;
use crate::loops::LoopFacts;
use crate::translate::phi_inputs::PhiInputs;
use crate::translate::translator::{TranslateOptions, Translator};

/// Fills the empty DAG of `builder` with the code of `function`, and tells where its declared
/// variables are.
pub fn translate(
    builder: &Builder,
    module: &Module,
    function: ir::Global,
    body: &Body,
    facts: &LoopFacts,
    options: TranslateOptions,
) -> Result<Homes, Diagnostic> {
    let cfg = body.cfg();
    let phi_inputs = PhiInputs::new(body);
    let mut translator = Translator::new(builder, module, function, body, &cfg, facts, &phi_inputs);
    translator.options = options;
    let verdict = |offset| {
        builder.verdict().map_err(|what| module.error_at(offset, format!("cannot compile {what}")))
    };
    builder.function().blocks.reserve(body.block_count());
    // Each value becomes about one node, and each load one more for its chain.
    builder.reserve(2 * body.value_count());

    translator.enter_function();
    verdict(module.globals[function].offset)?;
    while let Some(block) = translator.enter_next_block() {
        for &instruction in body.instructions(block) {
            builder.set_origin(Origin::new(instruction.index()));
            translator.instruction(instruction);
            if builder.has_refused() {
                verdict(body.origin(instruction).offset)?;
            }
            if translator.block.is_none() {
                break;
            }
        }
    }
    translator.finish_frame();
    let dead = body.blocks().filter(|&block| translator.blocks[block].is_none());
    builder.function().dead_addresses =
        dead.filter_map(|block| body.address_number(block)).collect();
    builder.function().layout = builder.dag().blocks().map(|(block, _)| block).collect();
    translator.watch_variables();
    Ok(translator.homes())
}
