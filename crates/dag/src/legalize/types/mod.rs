//! Legalize types: the rules of each [`TypeAction`](crate::TypeAction). Where an action has no rule
//! of its own for an operation, it takes that operation's expansion.

pub(super) mod double_double;
pub(super) mod expand_integer;
mod expand_shift;
pub(super) mod half;
pub(super) mod load_extensions;
pub(super) mod promote_integer;
pub(super) mod soften_float;
pub(super) mod vector;
pub(crate) mod wide;

pub(crate) mod scalable;
