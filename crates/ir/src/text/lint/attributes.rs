//! Lists attributes by their names, and checks their arguments.

use rustc_hash::FxHashMap;
use seldag_base::WideInt;

use crate::support::keywords::{FunctionKeyword, ParameterKeyword};
use crate::text::cursor::{Cursor, Result};
use crate::text::parser::ModuleParser;
use crate::types::ty::Type;
use crate::verify::strict::attributes::{
    check_function_names, check_parameter_names, check_value_names,
};

/// What each `attributes #n` lists.
pub(in crate::text) type Groups = FxHashMap<u32, FunctionList>;

/// A list of attributes on a function or a call, with the parameters that its `allocsize` names.
#[derive(Default)]
pub(in crate::text) struct FunctionList {
    pub(super) names: Vec<&'static str>,
    size_positions: Vec<u32>,
}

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
                "initializes" => self.initialized_ranges()?,
                "nofpclass" if self.rest().starts_with(b"(0)") => {
                    return Err(self.error("`nofpclass` needs at least one class"));
                }
                name => self.skip_arguments(name)?,
            }
        }
    }

    /// The inside of `range(i32 0, 5)`.
    fn range_type(&mut self) -> Result<Type> {
        let start = self.offset();
        let ty = self.ty()?;
        let low = self.range_bound(ty)?;
        self.expect(b',')?;
        if !ty.is_int() || self.range_bound(ty)? == low && !low.is_zero() {
            return Err(self.error_at(start, "a `range` needs two different integers"));
        }
        Ok(ty)
    }

    /// Unlike other literals, it must fit its type, with a sign or without.
    fn range_bound(&mut self, ty: Type) -> Result<WideInt> {
        let start = self.offset();
        let digits = &self.rest()[..self.rest().len().min(1 + self.word_length(1))];
        let bound = self.literal(ty)?;
        // No decimal digit takes more than four bits.
        let width = bound.width() + 4 * digits.len() as u32;
        let is_cut = |whole| whole != bound.zero_extend(width) && whole != bound.sign_extend(width);
        if WideInt::from_decimal(width, digits).is_some_and(is_cut) {
            return Err(self.error_at(start, "this bound of a `range` does not fit its type"));
        }
        Ok(bound)
    }

    /// The list in `initializes((0, 4), (8, 12))`.
    fn initialized_ranges(&mut self) -> Result<()> {
        let start = self.offset();
        let mut bounds = Vec::new();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            for before in [b'(', b','] {
                parser.expect(before)?;
                bounds.push(parser.narrow_literal(Type::I64)?.cast_signed());
            }
            parser.expect(b')')
        })?;
        if bounds.is_empty() || !bounds.is_sorted_by(|first, second| first < second) {
            return Err(self.error_at(start, "`initializes` needs rising ranges that lie apart"));
        }
        Ok(())
    }

    /// The inside of `allocsize(0, 1)`.
    fn size_positions(&mut self) -> Result<Vec<u32>> {
        let mut positions = vec![self.number()?];
        if self.eat(b',') {
            positions.push(self.number()?);
            if positions[0] == positions[1] {
                return Err(self.error("`allocsize` names one parameter twice"));
            }
        }
        Ok(positions)
    }

    /// The inside of `allockind("alloc,zeroed")`.
    fn allocation_kind(&mut self) -> Result<()> {
        const ACTIONS: [&str; 3] = ["alloc", "realloc", "free"];
        const DETAILS: [&str; 3] = ["uninitialized", "zeroed", "aligned"];
        let start = self.offset();
        let text = self.utf8_string()?;
        let has = |word: &&str| text.split(',').any(|own| own == *word);
        let is_valid = text.split(',').all(|it| ACTIONS.contains(&it) || DETAILS.contains(&it))
            && ACTIONS.into_iter().filter(has).count() == 1
            && !(has(&"free") && DETAILS.iter().any(has))
            && !(has(&"zeroed") && has(&"uninitialized"));
        if !is_valid {
            return Err(
                self.error_at(start, "`allockind` needs one action, and details that suit it")
            );
        }
        Ok(())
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
    pub(in crate::text) fn function_attributes(
        &mut self,
        groups: Option<&Groups>,
        list: &mut FunctionList,
    ) -> Result<bool> {
        let start = self.offset();
        loop {
            if self.peek() == b'"' && !self.is_at_label() {
                self.string_attribute()?;
            } else if let Some(groups) = groups
                && self.peek() == b'#'
                && self.ahead(1).is_ascii_digit()
            {
                if let Some(group) = groups.get(&self.numbered(b'#')?) {
                    list.names.extend(&group.names);
                    list.size_positions.extend(&group.size_positions);
                }
            } else if let Some(keyword) = self.keyword(FunctionKeyword::from_name) {
                list.names.push(keyword.name);
                // Only a group spells it `alignstack=8`.
                if keyword.name == "alignstack" && (self.peek() == b'=') != groups.is_none() {
                    return Err(self.error("`alignstack` is not spelt so here"));
                }
                match (keyword.name, self.peek()) {
                    ("allocsize", b'(') => {
                        list.size_positions = self.parenthesized(Self::size_positions)?
                    }
                    ("allockind", b'(') => self.parenthesized(Self::allocation_kind)?,
                    (name, _) => self.skip_arguments(name)?,
                }
            } else {
                return Ok(self.offset() != start);
            }
        }
    }

    /// Checks a list against the type of its function.
    pub(in crate::text) fn check_function_list(
        &self,
        start: usize,
        list: &FunctionList,
        signature: Type,
    ) -> Result<()> {
        let parameters = &self.types.signature(signature).parameters;
        let is_integer = |&at: &u32| parameters.get(at as usize).is_some_and(|ty| ty.is_int());
        if !list.size_positions.iter().all(is_integer) {
            return Err(self.error_at(start, "`allocsize` must name parameters that are integers"));
        }
        self.at(start, check_function_names(&list.names))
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
