//! Metadata of any kind, as IR spells it. `debug.rs` has a simpler way to the usual debug
//! information.

use seldag_ir::{BuiltNode, Field, NodeKind};

use super::build::Builder;
use super::debug_handles::{Scope, SourceFile, SourceType, SourceVariable};
use super::handles::{Global, Node, Value};
use super::module::{Module, Result};

/// An item of a tuple, or a field of a node. `into` makes one of a number, a string, a node or a
/// global.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metadata {
    /// `null`.
    Null,
    /// Also a boolean, a `DW_*` constant or a set of flags.
    Number(i128),
    /// A string.
    String(Vec<u8>),
    /// Another node.
    Node(Node),
    /// The address of a global.
    Global(Global),
}

macro_rules! conversions {
    ($($from:ty => $variant:ident,)*) => {
        $(impl From<$from> for Metadata {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        })*
    };
}

conversions! {
    bool => Number, i32 => Number, u32 => Number, i64 => Number, u64 => Number,
    &str => String, Node => Node, Global => Global,
    SourceFile => Node, Scope => Node, SourceType => Node, SourceVariable => Node,
}

impl Metadata {
    fn field(&self) -> Field<'static> {
        match *self {
            Self::Null => Field::Null,
            Self::Number(number) => Field::Number(number),
            Self::String(ref string) => Field::String(string.clone().into()),
            Self::Node(node) => Field::Node(node.0),
            Self::Global(global) => Field::Global(global.0),
        }
    }
}

/// Metadata.
///
/// ```
/// # use seldag::{Options, ir::{Module, Position, Type}};
/// # let text = "define i32 @f(ptr %p) { %x = load i32, ptr %p\n ret i32 %x }";
/// # let mut module = Module::read("f.ll", text.into(), &Options::new().with_triple("hexagon"))?;
/// # let load = module.code(module.global("f").unwrap()).next().unwrap();
/// let root = module.add_tuple(&["my language".into()]);
/// let int = module.add_tuple(&["int".into(), root.into(), 0.into()]);
/// let tag = module.add_tuple(&[int.into(), int.into(), 0.into()]);
/// module.attach(load, "tbaa", tag)?;
/// assert!(module.print()?.contains("!tbaa !0"));
/// # Ok::<(), seldag::Diagnostic>(())
/// ```
impl Module {
    /// A tuple such as `!{!"name", i64 1}`.
    pub fn add_tuple(&mut self, items: &[Metadata]) -> Node {
        self.build_node(NodeKind::Tuple, &[], items)
    }

    /// A `DIExpression`, from its operators and their arguments.
    pub fn add_expression(&mut self, words: &[u64]) -> Node {
        let words: Vec<Metadata> = words.iter().map(|&word| word.into()).collect();
        self.build_node(NodeKind::Expression, &[], &words)
    }

    /// A node of a kind such as `DINamespace`, with the fields that the Language Reference gives
    /// it.
    pub fn add_node(&mut self, kind: &str, fields: &[(&str, Metadata)]) -> Result<Node> {
        let known = NodeKind::from_keyword(kind.as_bytes());
        let Some(kind) = known.filter(|kind| {
            !matches!(kind, NodeKind::Tuple | NodeKind::Expression | NodeKind::Other)
        }) else {
            return Err(self.ir.error_at(0, format!("`{kind}` is not a kind of node with fields")));
        };
        let node = built(kind, fields, &[]);
        node.check().map_err(|message| self.ir.error_at(0, message))?;
        Ok(Node(self.ir.build_node(node)))
    }

    /// Makes a node differ from all others with the same contents.
    pub fn set_distinct(&mut self, node: Node) -> Result {
        self.built_node(node)?.is_distinct = true;
        Ok(())
    }

    /// Sets or changes a field, as is needed for nodes that refer to each other.
    pub fn set_field(&mut self, node: Node, name: &str, value: Metadata) -> Result {
        let mut changed = self.built_node(node)?.clone();
        changed.fields.retain(|field| &*field.0 != name);
        changed.fields.push((name.into(), value.field()));
        changed.check().map_err(|message| self.ir.error_at(0, message))?;
        *self.built_node(node)? = changed;
        Ok(())
    }

    /// Adds an item to a tuple, which may be that tuple itself. It must come before the tuple is
    /// attached to an instruction.
    pub fn push_item(&mut self, tuple: Node, item: Metadata) -> Result {
        if self.built_node(tuple)?.kind != NodeKind::Tuple {
            return Err(self.ir.error_at(0, "the node is not a tuple"));
        }
        self.built_node(tuple)?.operands.push(item.field());
        Ok(())
    }

    /// Attaches a node to an instruction, under a name such as `tbaa` or `llvm.loop`. As when IR is
    /// read, one that only an optimiser heeds is dropped.
    pub fn attach(&mut self, instruction: Value, name: &str, node: Node) -> Result {
        let Value { function, value } = instruction;
        if self.block_of(instruction).is_none() {
            let message = format!("`{}` is not an instruction in a block", self.name(instruction));
            return Err(self.error(function, message));
        }
        self.ir.attach_to_instruction(function.0, value, name, node.0)
    }

    /// The same for a function or a variable.
    pub fn attach_to_global(&mut self, global: Global, name: &str, node: Node) -> Result {
        self.ir.attach_to_global(global.0, name, node.0)
    }

    /// Adds a node to a list such as `llvm.ident`.
    pub fn add_named_metadata(&mut self, name: &str, node: Node) -> Result {
        if name.is_empty() {
            return Err(self.ir.error_at(0, "named metadata needs a name"));
        }
        self.ir.edit_named_metadata(name, |list| list.push(node.0))
    }

    /// Sets or changes a module flag, such as `PIC Level`.
    pub fn set_module_flag(&mut self, name: &str, value: Metadata) -> Result {
        const FLAGS: &str = "llvm.module.flags";
        /// Linking it with a module that has another value gives a warning.
        const BEHAVIOUR: i32 = 2;
        let mut flags = Vec::new();
        for &flag in self.ir.named_metadata(FLAGS) {
            let operands = self.ir.node(flag)?.operands;
            if operands.get(1).and_then(Field::as_string) != Some(name.as_bytes()) {
                flags.push(flag);
            }
        }
        flags.push(self.add_tuple(&[BEHAVIOUR.into(), name.into(), value]).0);
        self.ir.edit_named_metadata(FLAGS, |list| *list = flags)
    }

    pub(super) fn build_node(
        &mut self,
        kind: NodeKind,
        fields: &[(&str, Metadata)],
        items: &[Metadata],
    ) -> Node {
        Node(self.ir.build_node(built(kind, fields, items)))
    }

    fn built_node(&mut self, node: Node) -> Result<&mut BuiltNode> {
        let error = || seldag_base::Diagnostic::new("a node that was read cannot be changed");
        self.ir.built_node_mut(node.0).ok_or_else(error)
    }
}

fn built(kind: NodeKind, fields: &[(&str, Metadata)], items: &[Metadata]) -> BuiltNode {
    BuiltNode {
        kind,
        // LLVM allows no other.
        is_distinct: kind == NodeKind::CompileUnit,
        fields: fields.iter().map(|(name, value)| ((*name).into(), value.field())).collect(),
        operands: items.iter().map(Metadata::field).collect(),
    }
}

impl Builder<'_> {
    /// Metadata as an argument of an intrinsic, such as the name of a rounding mode.
    pub fn metadata(&mut self, metadata: Metadata) -> Result<Value> {
        if !matches!(metadata, Metadata::String(_) | Metadata::Node(_)) {
            return Err(self.error("a metadata argument is a string or a node"));
        }
        let function = self.function();
        self.module.surveys[function.0].take();
        let value = self.module.ir.build_metadata_argument(function.0, metadata.field())?;
        Ok(Value { function, value })
    }
}
