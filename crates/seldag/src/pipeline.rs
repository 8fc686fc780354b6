//! The steps that take one function from IR to code.

use seldag_base::Diagnostic;
use seldag_emit::Chunk;
use seldag_ir::{Body, Global};

use crate::compile::Unit;
use crate::trace::Trace;

/// What one thread keeps from function to function.
#[derive(Default)]
pub(crate) struct Buffers {}

pub(crate) fn compile_function(
    unit: &Unit,
    function: Global,
    _body: Body,
    _buffers: &mut Buffers,
    trace: &mut Trace,
) -> Result<Chunk, Diagnostic> {
    trace.enter("select");
    let subtarget = unit.target.subtarget(&unit.module.function(function).attributes, unit.options)?.0;
    let message = format!("there is no instruction selector for Hexagon v{}", subtarget.version);
    Err(unit.module.error_at(unit.module.globals[function].offset, message))
}
