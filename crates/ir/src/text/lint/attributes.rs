//! Lists attributes by their names, and checks their arguments.

use rustc_hash::FxHashMap;

use crate::support::keywords::{FunctionKeyword, ParameterKeyword};
use crate::text::cursor::{Cursor, Result};
use crate::text::parser::ModuleParser;
use crate::types::ty::Type;
use crate::verify::strict::attributes::{check_parameter_names, check_value_names};

/// The names in each `attributes #n`.
pub(super) type Groups = FxHashMap<u32, Vec<&'static str>>;

/// A list of attributes on one value, with the type that its `range` states.
#[derive(Default)]
pub(in crate::text) struct ValueAttributes {
    pub(super) names: Vec<&'static str>,
    range: Option<Type>,
}

const WITH_ARGUMENTS: &str = "alignstack allockind allocsize byref byval captures dereferenceable \
    dereferenceable_or_null elementtype initializes memory nofpclass range sret vscale_range";

impl ModuleParser<'_> {
    pub(in crate::text) fn value_attributes(&mut self) -> Result<ValueAttributes> {
        let mut attributes = ValueAttributes::default();
        loop {
            if self.peek() == b'"' {
                self.string_attribute()?;
                continue;
            }
            let Some(keyword) = self.keyword(ParameterKeyword::from_name) else {
                return Ok(attributes);
            };
            attributes.names.push(keyword.name);
            match keyword.name {
                "align" => self.skip()?,
                "range" => attributes.range = Some(self.parenthesized(Self::range_type)?),
                name if name.starts_with("dereferenceable") => {
                    if self.parenthesized(|parser| parser.number::<u64>())? == 0 {
                        return Err(self.error("`dereferenceable` needs more than zero bytes"));
                    }
                }
                name => self.skip_arguments(name)?,
            }
        }
    }

    /// The inside of `range(i32 0, 5)`.
    fn range_type(&mut self) -> Result<Type> {
        let start = self.offset();
        let ty = self.ty()?;
        let low = self.literal(ty)?;
        self.expect(b',')?;
        if !ty.is_int() || self.literal(ty)? == low && !low.is_zero() {
            return Err(self.error_at(start, "a `range` needs two different integers"));
        }
        Ok(ty)
    }

    fn skip_arguments(&mut self, name: &str) -> Result<()> {
        let needs_some = WITH_ARGUMENTS.split(' ').any(|listed| listed == name);
        match self.peek() {
            b'(' if Cursor::new(self.text(), self.offset() + 1).peek() == b')' => {
                Err(self.error(format!("`{name}` has no argument between its brackets")))
            }
            b'(' if needs_some || name == "uwtable" => self.skip(),
            b'=' if name == "alignstack" => {
                self.advance(1);
                self.skip()
            }
            b'(' => Err(self.error(format!("`{name}` takes no argument"))),
            _ if needs_some => Err(self.expected(&format!("the arguments of `{name}`"))),
            _ => Ok(()),
        }
    }

    /// Adds the keywords of a function or a call, if any come next, and returns whether some did.
    /// Inside a group there are no `groups` to refer to.
    pub(super) fn function_attributes(
        &mut self,
        groups: Option<&Groups>,
        names: &mut Vec<&'static str>,
    ) -> Result<bool> {
        let start = self.offset();
        loop {
            if self.peek() == b'"' && !self.is_at_label() {
                self.string_attribute()?;
            } else if let Some(groups) = groups
                && self.peek() == b'#'
                && self.ahead(1).is_ascii_digit()
            {
                names.extend(groups.get(&self.numbered(b'#')?).into_iter().flatten());
            } else if let Some(keyword) = self.keyword(FunctionKeyword::from_name) {
                names.push(keyword.name);
                // Only a group spells it `alignstack=8`.
                if keyword.name == "alignstack" && (self.peek() == b'=') != groups.is_none() {
                    return Err(self.error("`alignstack` is not spelt so here"));
                }
                self.skip_arguments(keyword.name)?;
            } else {
                return Ok(self.offset() != start);
            }
        }
    }

    pub(in crate::text) fn check_value(
        &self,
        start: usize,
        attributes: &ValueAttributes,
        ty: Type,
        is_result: bool,
    ) -> Result<()> {
        self.at(start, check_value_names(self.types, &attributes.names, ty, is_result))?;
        if attributes.range.is_some_and(|stated| stated != ty.scalar()) {
            return Err(self.error_at(start, "a `range` must have the type of its value"));
        }
        Ok(())
    }

    /// Checks a list of parameters or arguments, and gives the names of all their attributes.
    pub(super) fn check_parameter_list(&mut self, result: Type) -> Result<Vec<&'static str>> {
        let start = self.offset();
        let mut all = Vec::new();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.eat_ellipsis()? {
                return Ok(());
            }
            let ty = parser.ty()?;
            let start = parser.offset();
            let attributes = parser.value_attributes()?;
            parser.check_value(start, &attributes, ty, false)?;
            all.push((attributes.names, ty));
            parser.skip_operand()
        })?;
        self.at(start, check_parameter_names(self.types, &all, result))?;
        Ok(all.into_iter().flat_map(|(names, _)| names).collect())
    }
}
