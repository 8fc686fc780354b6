//! The metadata nodes that a builder makes.

use std::borrow::Cow;

use super::fields::FieldClass;
use super::node::{Field, NodeData, NodeKind};

/// Like a [`NodeData`], but it owns its strings.
#[derive(Clone, Debug)]
pub struct BuiltNode {
    /// What it describes.
    pub kind: NodeKind,
    /// Whether it differs from other nodes with the same contents.
    pub is_distinct: bool,
    /// By the names that they have in text.
    pub fields: Vec<(Box<str>, Field<'static>)>,
    /// The items of a tuple, or the operators and arguments of an expression.
    pub operands: Vec<Field<'static>>,
}

impl BuiltNode {
    /// Checks that it has the fields of its kind, each with a value of the right class.
    pub fn check(&self) -> Result<(), String> {
        for (name, value) in &self.fields {
            let suits = match (self.kind.field_class(name.as_bytes())?, value) {
                (FieldClass::String, value) => matches!(value, Field::String(_)),
                (FieldClass::Boolean, value) => matches!(value, Field::Number(0 | 1)),
                (FieldClass::Count | FieldClass::Named, value) => {
                    matches!(value, Field::Number(0..))
                }
                (FieldClass::Metadata, Field::Number(_)) => {
                    matches!(&**name, "extraData" | "value")
                }
                (FieldClass::Metadata | FieldClass::NumberOrMetadata, _) => true,
            };
            if !suits {
                return Err(format!("the field `{name}` cannot have this kind of value"));
            }
        }
        let names: Vec<_> = self.fields.iter().map(|field| field.0.as_bytes()).collect();
        self.kind.check_field_names(&names)
    }

    pub(crate) fn decode(&self) -> NodeData<'_> {
        let fields = self.fields.iter().map(|(name, field)| (name.as_bytes(), borrowed(field)));
        NodeData {
            kind: self.kind,
            is_distinct: self.is_distinct,
            fields: fields.collect(),
            operands: self.operands.iter().map(borrowed).collect(),
        }
    }
}

fn borrowed<'a>(field: &'a Field<'static>) -> Field<'a> {
    match field {
        Field::String(string) => Field::String(Cow::Borrowed(string)),
        other => other.clone(),
    }
}
