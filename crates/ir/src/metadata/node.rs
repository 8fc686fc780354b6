//! Metadata nodes, which look the same from text and from bitcode.
//!
//! Reading a module only locates its nodes. [`Module::node`] decodes one, in time linear in its
//! size and from any thread. Nothing is cached, and nothing checks what a node refers to: expect
//! cycles and nodes of the wrong kind.

use std::borrow::Cow;

use crate::ids::{Global, Node};
use crate::macros::keywords;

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

keywords! {
    /// The kinds of attached metadata that are kept.
    pub enum Attachment {
        Debug = "dbg",
        TypeTag = "tbaa",
        Scopes = "alias.scope",
        DisjointScopes = "noalias",
        Invariant = "invariant.load",
        NonNull = "nonnull",
        Nontemporal = "nontemporal",
        Profile = "prof",
        Loop = "llvm.loop",
        Associated = "associated",
        SourceLocation = "srcloc",
        FunctionType = "func_sanitize",
        Assignment = "DIAssignID",
    }
}
