//! The source locations of inlined code. Each gets the call at the end of its `inlinedAt` chain, in
//! new nodes that tell this copy from any other.

use rustc_hash::FxHashMap;
use seldag_ir::{Module, Node, Origin};

/// A longer chain of `inlinedAt` is taken for a cycle, and its location is dropped.
const MAX_CHAIN: usize = 1000;

pub(super) struct InlinedLocations<'a> {
    module: &'a Module,
    /// The location of the call. Without one, the code has none either.
    call: Option<Node>,
    known: FxHashMap<Node, Node>,
}

impl<'a> InlinedLocations<'a> {
    pub(super) fn new(module: &'a Module, call: Option<Node>) -> Self {
        let call = call.map(|call| module.add_location(call, module.inlined_at(call)));
        Self { module, call, known: FxHashMap::default() }
    }

    pub(super) fn origin(&mut self, origin: Origin) -> Origin {
        Origin { debug_node: origin.debug_node.and_then(|node| self.inlined(node)), ..origin }
    }

    /// What a location of the callee is in the caller.
    pub(super) fn inlined(&mut self, location: Node) -> Option<Node> {
        let mut outer = self.call?;
        let mut chain = Vec::new();
        let mut next = Some(location);
        while let Some(link) = next {
            if let Some(&known) = self.known.get(&link) {
                outer = known;
                break;
            }
            if chain.len() == MAX_CHAIN {
                return None;
            }
            chain.push(link);
            next = self.module.inlined_at(link);
        }
        for link in chain.into_iter().rev() {
            outer = self.module.add_location(link, Some(outer));
            self.known.insert(link, outer);
        }
        Some(outer)
    }
}
