//! What every other crate of seldag stands on: typed indices, graph analyses and memory references.

mod bit_set;
mod dominators;
mod graph;
mod index;
mod loops;
mod memory;

pub use bit_set::BitSet;
pub use dominators::Dominators;
pub use graph::{Cfg, Lists};
pub use index::{Index, IndexVec};
pub use loops::{Loop, Loops};
pub use memory::{AliasTables, Align, Base, MemRef, Ordering, ScopeList, TypeNode, TypeNodeData, TypeTag, TypeTagData};
