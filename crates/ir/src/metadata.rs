//! Metadata nodes, which look the same from text and from bitcode.
//!
//! Reading a module only locates its nodes. [`Module::node`] decodes one, in time linear in its
//! size and from any thread. Nothing is cached, and nothing checks what a node refers to: expect
//! cycles and nodes of the wrong kind.

use std::borrow::Cow;

use seldag_base::Diagnostic;

use crate::module::Source;
use crate::{Global, Module, keywords};

seldag_base::index! {
    /// A metadata node, by its place in the input. The number is sparse and differs between text
    /// and bitcode, so use it as a key but never for order. Equal locations and expressions may be
    /// separate nodes.
    pub struct Node = "!";
}

keywords! {
    /// What a node describes.
    pub enum NodeKind {
        Tuple = "",
        Location = "DILocation",
        Expression = "DIExpression",
        CompileUnit = "DICompileUnit",
        File = "DIFile",
        Subprogram = "DISubprogram",
        LexicalBlock = "DILexicalBlock",
        LexicalBlockFile = "DILexicalBlockFile",
        Namespace = "DINamespace",
        Module = "DIModule",
        LocalVariable = "DILocalVariable",
        Label = "DILabel",
        GlobalVariable = "DIGlobalVariable",
        GlobalVariableExpression = "DIGlobalVariableExpression",
        BasicType = "DIBasicType",
        DerivedType = "DIDerivedType",
        CompositeType = "DICompositeType",
        SubroutineType = "DISubroutineType",
        Subrange = "DISubrange",
        Enumerator = "DIEnumerator",
        TemplateTypeParameter = "DITemplateTypeParameter",
        TemplateValueParameter = "DITemplateValueParameter",
        ImportedEntity = "DIImportedEntity",
        Macro = "DIMacro",
        MacroFile = "DIMacroFile",
        /// It stands for any kind that is not listed here, and has no fields.
        Other = "GenericDINode",
    }
}

/// A field or an operand of a node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Field<'a> {
    /// Absent, `null`, or a constant that is neither an integer nor a global.
    #[default]
    Null,
    /// Also a boolean, a `DW_*` name or a set of flags. A typed integer other than an `i1` is
    /// sign-extended.
    Number(i128),
    /// With its escapes undone.
    String(Cow<'a, [u8]>),
    /// A reference to another node.
    Node(Node),
    /// The address of a global.
    Global(Global),
}

impl Field<'_> {
    /// The number, if it is one.
    pub fn as_number(&self) -> Option<i128> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The string, if it is one.
    pub fn as_string(&self) -> Option<&[u8]> {
        if let Self::String(string) = self { Some(string) } else { None }
    }

    /// The node, if it is one.
    pub fn as_node(&self) -> Option<Node> {
        if let Self::Node(node) = self { Some(*node) } else { None }
    }
}

/// A decoded node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeData<'a> {
    /// What it describes.
    pub kind: NodeKind,
    /// Whether it differs from other nodes with the same contents.
    pub is_distinct: bool,
    /// By the names that they have in text. A field that is zero or empty may be left out, except
    /// for the bounds of a subrange, `value` and `extraData`.
    pub fields: Vec<(&'a [u8], Field<'a>)>,
    /// The items of a tuple, or the operators and arguments of an expression.
    pub operands: Vec<Field<'a>>,
}

impl<'a> NodeData<'a> {
    /// A field, or `Null`.
    pub fn field(&self, name: &str) -> &Field<'a> {
        self.fields
            .iter()
            .find(|field| field.0 == name.as_bytes())
            .map_or(&Field::Null, |field| &field.1)
    }

    /// The low 64 bits of a number, or zero.
    pub fn number(&self, name: &str) -> u64 {
        self.field(name).as_number().unwrap_or(0) as u64
    }

    /// A string, or the empty one.
    pub fn string(&self, name: &str) -> &[u8] {
        self.field(name).as_string().unwrap_or_default()
    }

    /// The node that a field refers to.
    pub fn node(&self, name: &str) -> Option<Node> {
        self.field(name).as_node()
    }
}

impl Module {
    /// Decodes a node of this module.
    pub fn node(&self, node: Node) -> Result<NodeData<'_>, Diagnostic> {
        let decoded = match &self.source {
            Source::Text(tables) => tables.node(&self.input, node),
            Source::Bitcode(tables) => tables.node(self, node),
        };
        decoded.map_err(|error| error.in_file(&self.file_name))
    }

    /// The items of the tuple in a field such as `elements`. An absent field has none.
    pub fn list(&self, owner: &NodeData, name: &str) -> Result<Vec<Field<'_>>, Diagnostic> {
        owner.node(name).map_or(Ok(Vec::new()), |tuple| Ok(self.node(tuple)?.operands))
    }

    /// The nodes of named metadata such as `llvm.dbg.cu` or `llvm.ident`.
    pub fn named_metadata(&self, name: &str) -> &[Node] {
        self.named_metadata.get(name.as_bytes()).map_or(&[], Vec::as_slice)
    }
}
