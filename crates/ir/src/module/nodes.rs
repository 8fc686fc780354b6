//! Finds and decodes the metadata nodes of a module.

use seldag_base::Diagnostic;

use super::data::{InputTables, Module};
use crate::ids::{Global, Node};
use crate::metadata::node::{Attachment, Field, NodeData};

impl Module {
    /// Decodes a node of this module.
    pub fn node(&self, node: Node) -> Result<NodeData<'_>, Diagnostic> {
        if let Some(added) = self.added_node(node) {
            return self.decode_added(added);
        }
        let decoded = match &self.source {
            InputTables::Text(tables) => tables.node(&self.input, node),
            InputTables::Bitcode(tables) => tables.node(self, node),
        };
        decoded.map_err(|error| error.in_file(&self.file_name))
    }

    /// The items of the tuple in a field such as `elements`. An absent field has none.
    pub fn list(&self, owner: &NodeData, name: &str) -> Result<Vec<Field<'_>>, Diagnostic> {
        match owner.node(name) {
            Some(tuple) => Ok(self.node(tuple)?.operands),
            None => Ok(Vec::new()),
        }
    }

    /// The nodes of named metadata such as `llvm.dbg.cu` or `llvm.ident`.
    pub fn named_metadata(&self, name: &str) -> &[Node] {
        self.named_metadata.get(name.as_bytes()).map_or(&[], Vec::as_slice)
    }

    /// The `DICompileUnit` nodes. A module without debug information has none.
    pub fn compile_units(&self) -> &[Node] {
        self.named_metadata("llvm.dbg.cu")
    }

    /// The `!dbg` nodes of a global: a function's `DISubprogram`, or a variable's
    /// `DIGlobalVariableExpression`s.
    pub fn debug_nodes(&self, global: Global) -> Result<Vec<Node>, Diagnostic> {
        let attachments = self.attachments(global)?.into_iter();
        Ok(attachments
            .filter(|attachment| attachment.0 == Attachment::Debug)
            .map(|attachment| attachment.1)
            .collect())
    }
}
