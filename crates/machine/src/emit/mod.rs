//! What every target's emitter needs from a finished function.

pub mod assembly;
pub mod debug_marks;
pub mod output;
pub mod stack_map;
