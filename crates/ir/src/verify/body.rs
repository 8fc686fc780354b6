//! Runs every check on a body: each instruction in its place, and then the flow between blocks.

use seldag_base::Diagnostic;

use super::instructions::is_unusual;
use super::verifier::{BodyVerifier, Check};
use crate::code::body::Body;
use crate::code::local_names::LocalNames;
use crate::code::values::Value;
use crate::ids::Global;
use crate::module::data::Module;

pub(crate) fn verify_body(
    module: &Module,
    function: Global,
    body: &Body,
) -> Result<(), Diagnostic> {
    let has_unusual_types = body.values.data.iter().any(|value| is_unusual(value.ty));
    let verifier = BodyVerifier { module, function, body, has_unusual_types };
    let whole = |message: String| module.error_at(module.globals[function].offset, message);
    verifier.check_parameters().map_err(whole)?;
    for block in body.blocks() {
        if body.instructions(block).is_empty() {
            let name = LocalNames::new(body).block(body, block).to_string();
            return Err(whole("the block is empty".into()).in_block(name));
        }
        for (position, &instruction) in body.instructions(block).iter().enumerate() {
            verifier.at(instruction, verifier.check_instruction(instruction))?;
            verifier.at(instruction, verifier.check_place(block, position))?;
        }
    }
    verifier.check_flow()
}

pub(crate) fn check_instruction(
    module: &Module,
    function: Global,
    body: &Body,
    instruction: Value,
) -> Check {
    BodyVerifier { module, function, body, has_unusual_types: true }.check_instruction(instruction)
}
