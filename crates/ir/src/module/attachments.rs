//! Applies the metadata that changes code: module flags, and what is attached to globals and
//! instructions.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use seldag_base::Diagnostic;

use super::data::{InputTables, Module, ModuleFlag};
use super::global::BodySource;
use crate::code::body::{Block, Body, Origin};
use crate::code::instruction::{Aliasing, Kind};
use crate::code::values::Value;
use crate::ids::{Global, Node};
use crate::metadata::aliasing::extend_aliasing;
use crate::metadata::node::{Attachment, Field};
use crate::support::metadata::decode_attachment;
use crate::types::ty::Type;

/// The first number of `!func_sanitize`, by which a caller knows that the hash of a type follows.
const TYPE_SIGNATURE: i128 = 0xc105_cafe_u32 as i32 as i128;

impl Module {
    /// Fills in the flags and the alias tables, given every tuple of the module.
    pub(crate) fn decode_tuples(&mut self, tuples: &[Node]) -> Result<(), Diagnostic> {
        self.decode_flags()?;
        let mut decoded = FxHashMap::default();
        for &node in tuples {
            decoded.insert(node, self.node(node)?.operands);
        }
        // Only `!associated` and `!func_sanitize` matter here, and their nodes have these shapes.
        let any_for_a_function = decoded.values().any(|operands| {
            matches!(operands[..], [Field::Global(_)] | [Field::Number(TYPE_SIGNATURE), _])
        });
        let mut tables = Default::default();
        let mut nodes = Default::default();
        extend_aliasing(&mut tables, &mut nodes, tuples, &decoded);
        self.alias_tables = tables;
        self.alias_nodes = nodes;
        self.decode_global_attachments(any_for_a_function)
    }

    fn decode_flags(&mut self) -> Result<(), Diagnostic> {
        let mut flags = Vec::new();
        for &flag in self.named_metadata("llvm.module.flags") {
            let [_, Field::String(key), value] = &self.node(flag)?.operands[..] else { continue };
            let value = match value {
                Field::Number(value) => ModuleFlag::Int(*value as u64),
                Field::String(value) => ModuleFlag::String(value[..].into()),
                _ => continue,
            };
            flags.push((key[..].into(), value));
        }
        self.flags = flags;
        Ok(())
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
        match (global.body_source(), &self.source) {
            (Some(BodySource::Bitcode(bits)), InputTables::Bitcode(tables)) => {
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

    /// Whether the `!llvm.loop` on the branch of `latch` has a hint whose name passes `test`.
    pub fn has_loop_hint(&self, body: &Body, latch: Block, test: impl Fn(&[u8]) -> bool) -> bool {
        let operands = |node| self.node(node).map(|data| data.operands).unwrap_or_default();
        let Some(&list) = body.loop_hints.get(&body.terminator(latch)) else { return false };
        let is_match = |hint| operands(hint).first().and_then(Field::as_string).is_some_and(&test);
        operands(list).iter().filter_map(Field::as_node).any(is_match)
    }

    /// Gives an instruction what an attached node says about it.
    pub(crate) fn attach(
        &self,
        body: &mut Body,
        value: Value,
        kind: Attachment,
        node: Node,
    ) -> Result<(), Diagnostic> {
        let nodes = &self.alias_nodes;
        let mut aliasing = body.aliasing(value);
        match kind {
            Attachment::Debug => {
                body.set_origin(value, Origin { debug_node: Some(node), ..body.origin(value) })
            }
            Attachment::TypeTag => {
                let known = nodes.tags.get(&node);
                aliasing.tag = known.map(|&(tag, _)| tag);
                aliasing.is_invariant |= known.is_some_and(|&(_, is_constant)| is_constant);
            }
            Attachment::Scopes => aliasing.scopes = nodes.scope_lists.get(&node).copied(),
            Attachment::DisjointScopes => {
                aliasing.disjoint_scopes = nodes.scope_lists.get(&node).copied()
            }
            Attachment::Loop => _ = body.loop_hints.insert(value, node),
            Attachment::Assignment => body.assignments.push((value, node)),
            Attachment::Invariant => aliasing.is_invariant = true,
            Attachment::NonNull => aliasing.is_non_null = true,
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
        let items = match node {
            Some(node) => self.node(node)?.operands,
            None => vec![field],
        };
        let string = if let [Field::String(string)] = &items[..] {
            Some(body.add_bytes(string))
        } else {
            None
        };
        // Each is a value of its own, so that the printer can find its node.
        let argument = body.create(Kind::Metadata(string), Type::METADATA, &[]);
        body.data[argument].is_constant = true;
        if let Some(node) = node {
            body.metadata_arguments.insert(argument, node);
        }
        Ok(argument)
    }
}

/// The same for a builder.
impl Module {
    /// Changes a list of named metadata, which is made if it is not there.
    pub fn edit_named_metadata(
        &mut self,
        name: &str,
        edit: impl FnOnce(&mut Vec<Node>),
    ) -> Result<(), Diagnostic> {
        edit(self.named_metadata.entry(name.as_bytes().into()).or_default());
        if name == "llvm.module.flags" { self.decode_flags() } else { Ok(()) }
    }

    /// Attaches a node to an instruction of a held body. As in the readers, a mere hint is dropped.
    pub fn attach_to_instruction(
        &mut self,
        function: Global,
        instruction: Value,
        name: &str,
        node: Node,
    ) -> Result<(), Diagnostic> {
        let body = self.held_body(function).expect("the body is held");
        self.check_attachment(body, instruction, name.as_bytes(), node)?;
        let Some(kind) = decode_attachment(name.as_bytes()).map_err(Diagnostic::new)? else {
            return Ok(());
        };
        if matches!(kind, Attachment::TypeTag | Attachment::Scopes | Attachment::DisjointScopes) {
            self.learn_aliasing(node)?;
        }
        self.with_held_body(function, |module, body| module.attach(body, instruction, kind, node))
    }

    /// The same for a global. Only a variable can have several `!dbg` nodes.
    pub fn attach_to_global(
        &mut self,
        global: Global,
        name: &str,
        node: Node,
    ) -> Result<(), Diagnostic> {
        let Some(kind) = decode_attachment(name.as_bytes()).map_err(Diagnostic::new)? else {
            return Ok(());
        };
        if kind == Attachment::Associated {
            let [Field::Global(other)] = self.node(node)?.operands[..] else {
                return Err(Diagnostic::new("`!associated` takes a tuple of one global"));
            };
            self.globals[global].associated = Some(other);
        }
        let data = &mut self.globals[global];
        if kind != Attachment::Debug || data.as_function().is_some() {
            data.attachments.retain(|attachment| attachment.0 != kind);
        }
        data.attachments.push((kind, node));
        Ok(())
    }

    /// A metadata argument of an intrinsic, for the held body of `function`.
    pub fn build_metadata_argument(
        &mut self,
        function: Global,
        field: Field,
    ) -> Result<Value, Diagnostic> {
        self.with_held_body(function, |module, body| module.metadata_argument(body, field))
    }

    /// The body is taken out for a while, so that `edit` can read the module.
    fn with_held_body<T>(
        &mut self,
        function: Global,
        edit: impl FnOnce(&Self, &mut Body) -> T,
    ) -> T {
        let held = self.held_body_mut(function).expect("the body is held");
        let mut body = std::mem::replace(held, Body::new(&[]));
        let outcome = edit(self, &mut body);
        *self.held_body_mut(function).expect("the body is held") = body;
        outcome
    }

    /// Enters a type tag or a list of scopes in the alias tables, unless it is there.
    fn learn_aliasing(&mut self, node: Node) -> Result<(), Diagnostic> {
        let known = &self.alias_nodes;
        if known.tags.contains_key(&node) || known.scope_lists.contains_key(&node) {
            return Ok(());
        }
        let mut reached = FxHashMap::default();
        let mut pending = vec![node];
        while let Some(next) = pending.pop() {
            if let Entry::Vacant(entry) = reached.entry(next) {
                let operands = self.node(next)?.operands;
                pending.extend(operands.iter().filter_map(Field::as_node));
                entry.insert(operands.iter().map(without_text).collect());
            }
        }
        extend_aliasing(&mut self.alias_tables, &mut self.alias_nodes, &[node], &reached);
        Ok(())
    }
}

/// Aliasing depends only on where the strings stand, so the copy need not borrow them.
fn without_text(field: &Field) -> Field<'static> {
    match *field {
        Field::Null => Field::Null,
        Field::Number(number) => Field::Number(number),
        Field::String(_) => Field::String(Cow::Borrowed(b"")),
        Field::Node(node) => Field::Node(node),
        Field::Global(global) => Field::Global(global),
    }
}
