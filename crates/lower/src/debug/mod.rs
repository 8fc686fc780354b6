//! Translates debug metadata to DWARF. `docs/debug-info.md` lists what is described.
//!
//! The thread that compiles a function reduces its locations and records to a [`FunctionInfo`].
//! Then each compile unit makes entries for its functions and variables, and for whatever those
//! refer to. Each unit decodes a node a few times at most. Nodes are only ever keys, so their
//! numbers do not show in the output.
//!
//! A variable's location has two halves. Its records tell which IR value it has at each IR
//! instruction (`variables`, `history`), and `seldag-machine` tells where each value is at each
//! packet. The origin of a packet joins the two (`sweep`, `compose`).

mod budget;
mod code;
mod compose;
mod declarations;
mod entries;
mod files;
mod formula;
mod function;
mod function_info;
mod history;
mod lines;
mod lists;
mod locations;
mod metadata;
mod piece;
mod source_order;
mod sweep;
mod types;
mod units;
mod variables;

pub use function::{FinishedFunction, Subject, describe_function, request};
pub use function_info::FunctionInfo;
pub use units::describe_module;
