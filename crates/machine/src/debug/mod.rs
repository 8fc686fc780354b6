//! Follows the values of a function's variables, from selection to the finished code.
//!
//! | module | its job |
//! |---|---|
//! | `naming` | gives each value the name of its definition, around register allocation |
//! | `runs` | the graph of the finished code, in which packets may span blocks |
//! | `places` | the registers and spill slots that a debugger can read |
//! | `effects` | what each packet does to those |
//! | `provenance` | which part of the IR each packet carries out |
//! | `follow` | the data-flow analysis, which tells where each value is at each packet |

mod effects;
pub mod follow;
pub mod naming;
pub mod places;
pub mod provenance;
mod runs;
