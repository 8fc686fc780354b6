//! Turns the metadata of type-based alias analysis and of alias scopes into [`AliasTables`].
//!
//! Bodies are read after the module's tables freeze, so aliasing nodes are known by their shape
//! rather than by what they are attached to. A node of an unexpected shape says nothing, which is
//! always safe.

use rustc_hash::FxHashMap;
use seldag_base::{AliasTables, ScopeList, TypeNode, TypeNodeData, TypeTag, TypeTagData};

use super::node::Field;
use crate::ids::Node;

/// Deeper type trees and longer scope lists are dropped, since every aliasing query walks them.
const MAX_TYPE_DEPTH: u32 = 64;

const MAX_SCOPES: usize = 64;

/// What the nodes about aliasing stand for in the module's [`AliasTables`].
#[derive(Clone, Default)]
pub(crate) struct AliasNodes {
    /// Each with whether it marks constant memory.
    pub(crate) tags: FxHashMap<Node, (TypeTag, bool)>,
    pub(crate) scope_lists: FxHashMap<Node, ScopeList>,
    /// A node that is being decoded has no type yet, which ends any cycle.
    types: FxHashMap<Node, Option<TypeNode>>,
}

/// Decodes those of `tuples` that have the shape of a type tag or of a list of scopes. `operands`
/// has the operands of each.
pub(crate) fn extend_aliasing(
    tables: &mut AliasTables,
    nodes: &mut AliasNodes,
    tuples: &[Node],
    operands: &FxHashMap<Node, Vec<Field>>,
) {
    let mut decoder = AliasDecoder { tuples: operands, types: &mut nodes.types, tables };
    for node in tuples {
        if let Some(tag) = decoder.tag(&operands[node]) {
            nodes.tags.insert(*node, tag);
        } else if let Some(list) = decoder.scope_list(&operands[node]) {
            nodes.scope_lists.insert(*node, list);
        }
    }
}

struct AliasDecoder<'a> {
    tuples: &'a FxHashMap<Node, Vec<Field<'a>>>,
    types: &'a mut FxHashMap<Node, Option<TypeNode>>,
    tables: &'a mut AliasTables,
}

impl AliasDecoder<'_> {
    fn tag(&mut self, operands: &[Field]) -> Option<(TypeTag, bool)> {
        let [Field::Node(base), Field::Node(access), Field::Number(offset), ref rest @ ..] =
            *operands
        else {
            return None;
        };
        let base = self.type_node(base, 0)?;
        let access = self.type_node(access, 0)?;
        let tag = self.tables.tags.push(TypeTagData { base, access, offset: offset as u64 });
        Some((tag, matches!(rest, [Field::Number(1)])))
    }

    fn type_node(&mut self, node: Node, depth: u32) -> Option<TypeNode> {
        if let Some(&known) = self.types.get(&node) {
            return known;
        }
        self.types.insert(node, None);
        let [Field::String(_), members @ ..] = &self.tuples.get(&node)?[..] else { return None };
        let mut fields = Vec::new();
        for member in members.chunks(2) {
            let (offset, field) = match *member {
                _ if depth == MAX_TYPE_DEPTH => return None,
                [Field::Node(field), Field::Number(offset)] => (offset as u64, field),
                [Field::Node(parent)] => (0, parent),
                _ => return None,
            };
            fields.push((offset, self.type_node(field, depth + 1)?));
        }
        if !fields.is_sorted_by_key(|&(offset, _)| offset) {
            return None;
        }
        let ty = self.tables.types.push(TypeNodeData { fields });
        self.types.insert(node, Some(ty));
        Some(ty)
    }

    fn scope_list(&mut self, operands: &[Field]) -> Option<ScopeList> {
        let scope = |operand: &Field| {
            let scope = operand.as_node()?;
            let domain = self.tuples.get(&scope)?.get(1)?.as_node()?;
            Some((domain.index() as u32, scope.index() as u32))
        };
        let scopes: Vec<_> = operands.iter().map(scope).collect::<Option<_>>()?;
        if scopes.is_empty() || scopes.len() > MAX_SCOPES {
            return None;
        }
        Some(self.tables.scope_lists.push(scopes))
    }
}
