//! The metadata that is not in the input: a builder's nodes, and an optimiser's locations of
//! inlined code and fragments of split variables. Any thread may add one of those, so their numbers
//! vary from run to run.

use seldag_base::Diagnostic;

use super::data::Module;
use crate::ids::Node;
use crate::metadata::built::BuiltNode;
use crate::metadata::debug::DW_OP_LLVM_FRAGMENT;
use crate::metadata::node::{Field, NodeData, NodeKind};

/// Added nodes count down from here, away from the positions that number those of the input.
const FIRST: usize = u32::MAX as usize - 1;

#[derive(Clone, Copy)]
pub(crate) enum AddedNode {
    /// `original` is a node of the input, or a built one.
    Location {
        original: Node,
        inlined_at: Option<Node>,
    },
    Fragment {
        offset: u64,
        size: u64,
    },
    /// With its position among the built nodes.
    Built(usize),
}

impl Module {
    /// Adds a node.
    pub fn build_node(&mut self, node: BuiltNode) -> Node {
        self.built_nodes.push(node);
        self.add_node(AddedNode::Built(self.built_nodes.len() - 1))
    }

    /// A node that was built, for changing it. Those of the input cannot change.
    pub fn built_node_mut(&mut self, node: Node) -> Option<&mut BuiltNode> {
        let AddedNode::Built(position) = self.added_node(node)? else { return None };
        Some(&mut self.built_nodes[position])
    }

    /// A new, distinct `DILocation` that is like `original` but for its `inlinedAt`.
    pub fn add_location(&self, original: Node, inlined_at: Option<Node>) -> Node {
        let original = match self.added_node(original) {
            Some(AddedNode::Location { original, .. }) => original,
            _ => original,
        };
        self.add_node(AddedNode::Location { original, inlined_at })
    }

    /// A new `DIExpression` that only names `size` bits of a variable, from the bit `offset` on.
    pub fn add_fragment(&self, offset: u64, size: u64) -> Node {
        self.add_node(AddedNode::Fragment { offset, size })
    }

    /// The `inlinedAt` of a `DILocation`.
    pub fn inlined_at(&self, location: Node) -> Option<Node> {
        match self.added_node(location) {
            Some(AddedNode::Location { inlined_at, .. }) => inlined_at,
            _ => self.node(location).ok()?.node("inlinedAt"),
        }
    }

    fn add_node(&self, node: AddedNode) -> Node {
        Node::new(FIRST - self.added_nodes.push(node))
    }

    pub(super) fn added_node(&self, node: Node) -> Option<AddedNode> {
        let is_high = node.index() > FIRST / 2;
        if is_high { self.added_nodes.get(FIRST - node.index()).copied() } else { None }
    }

    pub(super) fn decode_added(&self, node: AddedNode) -> Result<NodeData<'_>, Diagnostic> {
        match node {
            AddedNode::Built(position) => Ok(self.built_nodes[position].decode()),
            AddedNode::Location { original, inlined_at } => {
                let mut data = self.node(original)?;
                data.is_distinct = true;
                data.fields.retain(|field| field.0 != b"inlinedAt");
                data.fields.extend(inlined_at.map(|call| (&b"inlinedAt"[..], Field::Node(call))));
                Ok(data)
            }
            AddedNode::Fragment { offset, size } => {
                let numbers = [DW_OP_LLVM_FRAGMENT, offset, size];
                Ok(NodeData {
                    kind: NodeKind::Expression,
                    is_distinct: false,
                    fields: Vec::new(),
                    operands: numbers.map(|number| Field::Number(number.into())).into(),
                })
            }
        }
    }
}
