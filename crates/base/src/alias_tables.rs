//! What a module's metadata says about aliasing: the type tree of type-based alias analysis (TBAA),
//! and lists of scopes. A query walks up the tree once for each of the two accesses.

use crate::index::IndexVec;

crate::index! {
    /// A scalar or struct type in the tree of type-based alias analysis.
    pub struct TypeNode = "type";
}

crate::index! {
    /// The meaning of a `!tbaa` attachment.
    pub struct TypeTag = "tbaa";
}

crate::index! {
    /// The meaning of an `!alias.scope` or `!noalias` attachment.
    pub struct ScopeList = "scopes";
}

/// A struct's fields by rising offset. A scalar has its parent as its one field, and a root has
/// none.
#[derive(Clone, Debug, Default)]
pub struct TypeNodeData {
    /// Each member with its offset, rising.
    pub fields: Vec<(u64, TypeNode)>,
}

/// An access of the scalar type `access`, `offset` bytes into an object of type `base`.
#[derive(Clone, Copy, Debug)]
pub struct TypeTagData {
    /// The type of the whole object.
    pub base: TypeNode,
    /// The type of the part that is touched.
    pub access: TypeNode,
    /// Where that part starts, in bytes.
    pub offset: u64,
}

/// A module's aliasing metadata. A field's type has a lower index than the type that holds it.
#[derive(Clone, Debug, Default)]
pub struct AliasTables {
    /// The nodes of the type tree.
    pub types: IndexVec<TypeNode, TypeNodeData>,
    /// What `!tbaa` may name.
    pub tags: IndexVec<TypeTag, TypeTagData>,
    /// Each scope as its domain's number and its own.
    pub scope_lists: IndexVec<ScopeList, Vec<(u32, u32)>>,
}

/// Whether the object of one access may be a part of the object of another.
enum Nesting {
    Inside {
        may_overlap: bool,
    },
    /// It is not. The search ended at this root of the type tree.
    Outside {
        root: TypeNode,
    },
}

impl AliasTables {
    /// Whether accesses with these tags may touch the same memory.
    pub fn types_may_alias(&self, first: TypeTag, second: TypeTag) -> bool {
        if first == second {
            return true;
        }
        let first_root = match self.nesting(self.tags[first], self.tags[second]) {
            Nesting::Inside { may_overlap } => return may_overlap,
            Nesting::Outside { root } => root,
        };
        match self.nesting(self.tags[second], self.tags[first]) {
            Nesting::Inside { may_overlap } => may_overlap,
            // Trees of different languages say nothing about each other.
            Nesting::Outside { root } => root != first_root,
        }
    }

    fn nesting(&self, outer: TypeTagData, inner: TypeTagData) -> Nesting {
        let mut root = outer.base;
        for (node, offset) in self.path(outer) {
            if node == inner.base {
                let is_whole_object = inner.base == inner.access;
                return Nesting::Inside { may_overlap: offset == inner.offset || is_whole_object };
            }
            root = node;
        }
        Nesting::Outside { root }
    }

    /// The types that hold the accessed scalar, from the outermost struct to the root, with the
    /// offset into each.
    fn path(&self, tag: TypeTagData) -> impl Iterator<Item = (TypeNode, u64)> {
        std::iter::successors(Some((tag.base, tag.offset)), |&(node, offset)| {
            let fields = &self.types[node].fields;
            let &(start, field) =
                fields[..fields.partition_point(|field| field.0 <= offset)].last()?;
            Some((field, offset - start))
        })
    }

    /// Whether, in some domain, every scope in `scopes` is among `disjoint`.
    pub(crate) fn excludes(&self, scopes: Option<ScopeList>, disjoint: Option<ScopeList>) -> bool {
        let Some((scopes, disjoint)) = scopes.zip(disjoint) else { return false };
        let scopes = &self.scope_lists[scopes];
        let disjoint = &self.scope_lists[disjoint];
        scopes.iter().any(|&(domain, _)| {
            scopes.iter().all(|scope| scope.0 != domain || disjoint.contains(scope))
        })
    }
}
