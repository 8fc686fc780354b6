//! What every other crate of seldag stands on: typed indices, graph analyses and memory references.

mod bit_set;
mod diagnostic;
mod dominators;
mod graph;
mod index;
mod loops;
mod memory;
mod wide_int;

pub use bit_set::BitSet;
pub use diagnostic::Diagnostic;
pub use dominators::Dominators;
pub use graph::{Cfg, CfgCache, Lists};
pub use index::{Index, IndexVec};
pub use loops::{Loop, Loops};
pub use memory::{
    AliasTables, Align, Anchor, Base, MemRef, Ordering, ScopeList, TypeNode, TypeNodeData, TypeTag,
    TypeTagData,
};
pub use wide_int::WideInt;
