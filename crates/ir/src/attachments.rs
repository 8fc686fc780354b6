//! The metadata that changes code: aliasing, branch weights and module flags.
//!
//! Bodies are read after the module's tables freeze, so aliasing nodes are known by their shape
//! rather than by what they are attached to. A node of an unexpected shape says nothing, which is
//! always safe.

use rustc_hash::FxHashMap;
use seldag_base::{
    AliasTables, Diagnostic, ScopeList, TypeNode, TypeNodeData, TypeTag, TypeTagData,
};

use crate::module::{BodySource, Source};
use crate::{
    Aliasing, Body, Field, Global, Kind, Module, ModuleFlag, Node, Origin, Value, keywords,
};

/// Deeper type trees and longer scope lists are dropped, since every aliasing query walks them.
const MAX_TYPE_DEPTH: u32 = 64;
const MAX_SCOPES: usize = 64;
/// The first number of `!func_sanitize`, by which a caller knows that the hash of a type follows.
const TYPE_SIGNATURE: i128 = 0xc105_cafe_u32 as i32 as i128;

keywords! {
    /// The kinds of attached metadata that are kept.
    pub enum Attachment {
        Debug = "dbg",
        TypeTag = "tbaa",
        Scopes = "alias.scope",
        DisjointScopes = "noalias",
        Invariant = "invariant.load",
        Nontemporal = "nontemporal",
        Profile = "prof",
        Associated = "associated",
        SourceLocation = "srcloc",
        FunctionType = "func_sanitize",
    }
}

/// What the nodes about aliasing stand for in the module's [`AliasTables`].
#[derive(Clone, Default)]
pub(crate) struct AliasNodes {
    /// Each with whether it marks constant memory.
    pub(crate) tags: FxHashMap<Node, (TypeTag, bool)>,
    pub(crate) scope_lists: FxHashMap<Node, ScopeList>,
}

impl Module {
    /// Fills in the flags and the alias tables, given every tuple of the module.
    pub(crate) fn decode_tuples(&mut self, tuples: &[Node]) -> Result<(), Diagnostic> {
        let mut flags = Vec::new();
        for &flag in self.named_metadata("llvm.module.flags") {
            let [_, Field::String(key), value] = &self.node(flag)?.operands[..] else { continue };
            match value {
                Field::Number(value) => {
                    flags.push((key[..].into(), ModuleFlag::Int(*value as u64)))
                }
                Field::String(value) => {
                    flags.push((key[..].into(), ModuleFlag::String(value[..].into())))
                }
                _ => {}
            }
        }
        let decode = |&node: &Node| Ok((node, self.node(node)?.operands));
        let decoded = tuples.iter().map(decode).collect::<Result<_, Diagnostic>>()?;
        let mut decoder = AliasDecoder {
            tuples: &decoded,
            types: FxHashMap::default(),
            tables: Default::default(),
        };
        let mut nodes = AliasNodes::default();
        for node in tuples {
            if let Some(tag) = decoder.tag(&decoded[node]) {
                nodes.tags.insert(*node, tag);
            } else if let Some(list) = decoder.scope_list(&decoded[node]) {
                nodes.scope_lists.insert(*node, list);
            }
        }
        let any_for_a_function = decoded.values().any(|operands| {
            matches!(operands[..], [Field::Global(_)] | [Field::Number(TYPE_SIGNATURE), _])
        });
        (self.flags, self.alias_tables, self.alias_nodes) = (flags, decoder.tables, nodes);
        self.decode_global_attachments(any_for_a_function)
    }

    /// Bitcode has a function's attachments after its code, which is searched only if `in_bodies`.
    fn decode_global_attachments(&mut self, in_bodies: bool) -> Result<(), Diagnostic> {
        for global in self.globals.indices() {
            if in_bodies {
                self.globals[global].attachments = self.attachments(global)?;
            }
            let attachments = &self.globals[global].attachments;
            if let Some(&(_, node)) =
                attachments.iter().find(|attachment| attachment.0 == Attachment::Associated)
                && let [Field::Global(other)] = self.node(node)?.operands[..]
            {
                self.globals[global].associated = Some(other);
            }
        }
        Ok(())
    }

    /// The kept metadata of a global.
    pub(crate) fn attachments(
        &self,
        global: Global,
    ) -> Result<Vec<(Attachment, Node)>, Diagnostic> {
        let global = &self.globals[global];
        match (global.as_function().and_then(|function| function.source.as_ref()), &self.source) {
            (Some(BodySource::Bitcode(bits)), Source::Bitcode(tables)) => {
                let attachments = tables.function_attachments(&self.input, *bits);
                attachments
                    .map_err(|error| error.in_file(&self.file_name).in_function(&global.name))
            }
            _ => Ok(global.attachments.clone()),
        }
    }

    /// The words of `!func_sanitize`, which a checked call reads from just before the entry of its
    /// callee.
    pub fn function_type_words(&self, function: Global) -> Result<Option<[u32; 2]>, Diagnostic> {
        let mut attachments = self.globals[function].attachments.iter();
        let found = attachments.find(|attachment| attachment.0 == Attachment::FunctionType);
        found.map(|&(_, node)| self.decode_function_type(node)).transpose()
    }

    pub(crate) fn decode_function_type(&self, node: Node) -> Result<[u32; 2], Diagnostic> {
        match self.node(node)?.operands[..] {
            [Field::Number(TYPE_SIGNATURE), Field::Number(hash)] => {
                Ok([TYPE_SIGNATURE as u32, hash as u32])
            }
            _ => Err(Diagnostic::new(
                "`!func_sanitize` must have the signature 0xc105cafe and a hash",
            )),
        }
    }

    /// Gives an instruction what an attached node says about it.
    pub(crate) fn attach(
        &self,
        body: &mut Body,
        value: Value,
        kind: Attachment,
        node: Node,
    ) -> Result<(), Diagnostic> {
        let (nodes, mut aliasing) = (&self.alias_nodes, body.aliasing(value));
        match kind {
            Attachment::Debug => {
                body.set_origin(value, Origin { debug_node: Some(node), ..body.origin(value) })
            }
            Attachment::TypeTag => {
                let tag = nodes.tags.get(&node);
                aliasing.tag = tag.map(|tag| tag.0);
                aliasing.is_invariant |= tag.is_some_and(|tag| tag.1);
            }
            Attachment::Scopes => aliasing.scopes = nodes.scope_lists.get(&node).copied(),
            Attachment::DisjointScopes => {
                aliasing.disjoint_scopes = nodes.scope_lists.get(&node).copied()
            }
            Attachment::Invariant => aliasing.is_invariant = true,
            Attachment::Nontemporal => aliasing.is_nontemporal = true,
            Attachment::Profile
                if body.kind(value).is_terminator() || body.kind(value) == Kind::Select =>
            {
                let operands = self.node(node)?.operands;
                if operands.first().and_then(Field::as_string) == Some(b"branch_weights") {
                    let weights =
                        operands.iter().filter_map(|operand| Some(operand.as_number()? as u32));
                    body.set_branch_weights(value, &weights.collect::<Vec<_>>());
                }
            }
            Attachment::SourceLocation if let Some(call) = body.kind(value).call() => {
                let number = self.node(node)?.operands.first().and_then(Field::as_number);
                body.calls[call].source_location = number.map(|number| number as u64);
            }
            Attachment::Profile
            | Attachment::SourceLocation
            | Attachment::Associated
            | Attachment::FunctionType => {}
        }
        // Only what is read can be known not to change.
        aliasing.is_invariant &= matches!(body.kind(value), Kind::Load(_));
        if aliasing != Aliasing::default() {
            body.set_aliasing(value, aliasing);
        }
        Ok(())
    }

    /// The constant for a metadata argument of an intrinsic.
    pub(crate) fn metadata_argument(
        &self,
        body: &mut Body,
        field: Field,
    ) -> Result<Value, Diagnostic> {
        let node = field.as_node();
        let items =
            node.map_or(Ok(vec![field]), |node| self.node(node).map(|node| node.operands))?;
        let string = if let [Field::String(string)] = &items[..] {
            Some(body.add_bytes(string))
        } else {
            None
        };
        // Each is a value of its own, so that the printer can find its node.
        let argument = body.create(Kind::Metadata(string), crate::Type::METADATA, &[]);
        body.data[argument].is_constant = true;
        body.metadata_arguments.extend(node.map(|node| (argument, node)));
        Ok(argument)
    }
}

struct AliasDecoder<'a> {
    tuples: &'a FxHashMap<Node, Vec<Field<'a>>>,
    /// A node that is being decoded has no type yet, which ends any cycle.
    types: FxHashMap<Node, Option<TypeNode>>,
    tables: AliasTables,
}

impl AliasDecoder<'_> {
    fn tag(&mut self, operands: &[Field]) -> Option<(TypeTag, bool)> {
        let [Field::Node(base), Field::Node(access), Field::Number(offset), ref rest @ ..] =
            *operands
        else {
            return None;
        };
        let (base, access) = (self.type_node(base, 0)?, self.type_node(access, 0)?);
        let tag = self.tables.tags.push(TypeTagData { base, access, offset: offset as u64 });
        Some((tag, matches!(rest, [Field::Number(1)])))
    }

    fn type_node(&mut self, node: Node, depth: u32) -> Option<TypeNode> {
        if let Some(&known) = self.types.get(&node) {
            return known;
        }
        self.types.insert(node, None);
        let [Field::String(_), members @ ..] = &self.tuples.get(&node)?[..] else { return None };
        let mut field = |member: &[Field]| match *member {
            _ if depth == MAX_TYPE_DEPTH => None,
            [Field::Node(field), Field::Number(offset)] => {
                Some((offset as u64, self.type_node(field, depth + 1)?))
            }
            [Field::Node(parent)] => Some((0, self.type_node(parent, depth + 1)?)),
            _ => None,
        };
        let fields: Vec<_> = members.chunks(2).map(&mut field).collect::<Option<_>>()?;
        let ty = fields
            .is_sorted_by_key(|field| field.0)
            .then(|| self.tables.types.push(TypeNodeData { fields }));
        self.types.insert(node, ty);
        ty
    }

    fn scope_list(&mut self, operands: &[Field]) -> Option<ScopeList> {
        let scope = |operand: &Field| {
            let scope = operand.as_node()?;
            let domain = self.tuples.get(&scope)?.get(1)?.as_node()?;
            Some((domain.index() as u32, scope.index() as u32))
        };
        let scopes: Vec<_> = operands.iter().map(scope).collect::<Option<_>>()?;
        (1..=MAX_SCOPES).contains(&scopes.len()).then(|| self.tables.scope_lists.push(scopes))
    }
}
