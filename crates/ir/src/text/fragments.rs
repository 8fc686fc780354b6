//! Attributes that are given to a builder as text, apart from any module.

use super::cursor::Result;
use super::parser::ModuleParser;
use super::tables::TextTables;
use crate::code::attributes::{FunctionAttributes, ParameterAttributes};
use crate::support::keywords::{ParameterEffect, ParameterKeyword};
use crate::types::table::Types;
use crate::types::ty::Type;

impl FunctionAttributes {
    /// Checks all that `text` lists for a function of this type, the dropped hints too.
    pub fn check_text(types: &Types, text: &str, signature: Type) -> Result<()> {
        read_all(types, text, |parser| {
            let mut list = Default::default();
            parser.function_attributes(Some(&Default::default()), &mut list)?;
            parser.check_function_list(0, &list, signature)
        })
    }

    /// These, and those that `text` lists.
    pub fn with_text(mut self, types: &Types, text: &str) -> Result<Self> {
        read_all(types, text, |parser| {
            while parser.function_attribute(&mut self)? {}
            Ok(self)
        })
    }
}

impl ParameterAttributes {
    /// Those that `text` lists for a value of type `ty`. It knows no named types.
    pub fn from_text(types: &Types, text: &str, ty: Type, is_result: bool) -> Result<Self> {
        read_all(types, text, |parser| {
            let listed = parser.value_attributes()?;
            parser.check_value(0, &listed, ty, is_result)
        })?;
        read_all(types, text, |parser| parser.parameter_attributes())
    }

    /// One attribute that takes a type, such as `byval`.
    pub fn with_type(name: &str, ty: Type) -> std::result::Result<Self, String> {
        let mut attributes = Self::default();
        match ParameterKeyword::from_name(name.as_bytes()) {
            Some(keyword) if matches!(keyword.effect, Some(ParameterEffect::Pointee(_))) => {
                keyword.decode(0, Some(ty), &mut attributes)?;
                Ok(attributes)
            }
            _ => Err(format!("`{name}` is not `byval`, `sret`, `byref` or `elementtype`")),
        }
    }
}

fn read_all<T>(
    types: &Types,
    text: &str,
    read: impl FnOnce(&mut ModuleParser) -> Result<T>,
) -> Result<T> {
    let tables = TextTables::default();
    let mut parser = ModuleParser::new(text.as_bytes(), 0, types, &tables);
    let attributes = read(&mut parser)?;
    if !parser.rest().is_empty() {
        return Err(parser.expected("an attribute that can stand here"));
    }
    Ok(attributes)
}
