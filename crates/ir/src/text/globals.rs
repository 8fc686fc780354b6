//! Variables, aliases and the headers of functions in text.

use smallvec::SmallVec;

use super::cursor::{Cursor, Result};
use super::names::Name;
use super::parser::ModuleParser;
use super::tables::BodyText;
use crate::code::attributes::{FunctionAttributes, ParameterAttributes};
use crate::code::values::Values;
use crate::ids::Node;
use crate::metadata::node::Attachment;
use crate::module::global::{BodySource, Function, GlobalData, GlobalKind};
use crate::module::linkage::{
    CodeModel, Linkage, SanitizerMark, TlsModel, UnnamedAddress, Visibility,
};
use crate::support::globals::NO_GARBAGE_COLLECTION;
use crate::support::metadata::decode_attachment;
use crate::types::ty::Type;

impl<'a> ModuleParser<'a> {
    pub(super) fn variable_or_alias(&mut self, constants: &mut Values) -> Result<GlobalData> {
        let start = self.offset();
        let name = self.name(b'@')?;
        self.expect(b'=')?;
        let linkage = self.keyword(Linkage::from_keyword);
        let mut global = self.global_prefix(linkage);
        // Past the sigil, since zero means no place.
        global.offset = start as u32 + 1;
        global.name = name.text().into();
        global.thread_local = self.thread_local()?;
        global.unnamed_address = self.keyword(UnnamedAddress::from_keyword);
        global.address_space = self.address_space()?;
        global.is_externally_initialized = self.eat_word("externally_initialized");
        let word = self.word();
        if !matches!(word, b"global" | b"constant" | b"alias" | b"ifunc") {
            return Err(self.expected("`global`, `constant`, `alias` or `ifunc`"));
        }
        self.advance(word.len());
        global.value_type = self.ty()?;
        global.kind = if matches!(word, b"alias" | b"ifunc") {
            self.expect(b',')?;
            // An expression here is written without its type.
            let is_bare = matches!(
                self.word(),
                b"getelementptr" | b"bitcast" | b"addrspacecast" | b"inttoptr"
            );
            let target = if is_bare {
                self.constant(constants, Type::PTR)?
            } else {
                self.typed_constant(constants)?
            };
            if word == b"alias" {
                GlobalKind::Alias { aliasee: target }
            } else {
                GlobalKind::IFunc { resolver: target }
            }
        } else {
            let is_defined = !matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
            let initializer =
                if is_defined { Some(self.constant(constants, global.value_type)?) } else { None };
            GlobalKind::Variable { initializer, is_constant: word == b"constant" }
        };
        while self.eat(b',') {
            if !self.global_property(&mut global)? {
                return Err(self.expected("a property such as `align` or `section`"));
            }
        }
        let mut attributes = FunctionAttributes::default();
        while self.function_attribute(&mut attributes)? {}
        global.strings = attributes.shared_strings();
        Ok(global)
    }

    /// What follows the linkage of any global.
    fn global_prefix(&mut self, linkage: Option<Linkage>) -> GlobalData {
        let linkage = linkage.unwrap_or(Linkage::External);
        let is_dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        let visibility = self.keyword(Visibility::from_keyword).unwrap_or(Visibility::Default);
        if !self.eat_word("dllimport") {
            self.eat_word("dllexport");
        }
        GlobalData::new(linkage, visibility, is_dso_local)
    }

    fn thread_local(&mut self) -> Result<Option<TlsModel>> {
        if !self.eat_word("thread_local") {
            return Ok(None);
        }
        if self.peek() != b'(' {
            return Ok(Some(TlsModel::GeneralDynamic));
        }
        let model = |parser: &mut Self| {
            parser.keyword(TlsModel::from_keyword).ok_or_else(|| parser.expected("a model"))
        };
        self.parenthesized(model).map(Some)
    }

    /// Takes a section, an alignment or the like, if one comes next.
    fn global_property(&mut self, global: &mut GlobalData) -> Result<bool> {
        if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.eat_word("section") {
            global.section = Some(self.string()?).filter(|name| !name.is_empty()).map(Box::from);
        } else if self.eat_word("comdat") {
            let start = self.offset();
            let own = Name::Text(global.name[..].into());
            let name = if self.peek() == b'(' {
                self.parenthesized(|parser| parser.name(b'$'))?
            } else {
                own
            };
            let missing = || self.error_at(start, format!("the comdat `${name}` is not defined"));
            global.comdat = Some(self.tables.comdats.get(&name).ok_or_else(missing)?);
        } else if self.eat_word("partition") {
            global.partition = Some(self.string()?).filter(|name| !name.is_empty()).map(Box::from);
        } else if self.eat_word("code_model") {
            let model = CodeModel::from_keyword(&self.string()?);
            global.code_model = Some(model.ok_or_else(|| self.error("the code model is unknown"))?);
        } else if self.peek() == b'!' {
            global.attachments.extend(self.kept_attachment()?);
        } else if let Some(mark) = self.keyword(SanitizerMark::from_keyword) {
            global.sanitizer_marks.push(mark);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Takes an attachment, and gives it if its kind is kept.
    pub(super) fn kept_attachment(&mut self) -> Result<Option<(Attachment, Node)>> {
        let start = self.offset();
        let (name, node) = self.attachment()?;
        Ok(self.at(start, decode_attachment(name))?.map(|kind| (kind, node)))
    }

    /// `!name !node`.
    pub(super) fn attachment(&mut self) -> Result<(&'a [u8], Node)> {
        self.expect(b'!')?;
        let name = self.word();
        self.advance(name.len());
        Ok((name, self.tables.node_reference(&mut self.cursor)?))
    }

    /// A `define` or a `declare` that the skim found to reach `end`.
    pub(super) fn function(&mut self, constants: &mut Values, end: usize) -> Result<GlobalData> {
        let is_defined = self.eat_word("define") || !self.eat_word("declare");
        let mut attachments = Vec::new();
        while self.peek() == b'!' {
            attachments.extend(self.kept_attachment()?);
        }
        let linkage = self.keyword(Linkage::from_keyword);
        let mut global = GlobalData { attachments, ..self.global_prefix(linkage) };
        let mut function = Function {
            convention: self.convention()?,
            result: self.parameter_attributes()?,
            ..Function::default()
        };
        let result = self.ty()?;
        global.offset = self.offset() as u32;
        global.name = self.name(b'@')?.text().into();
        let parameters_start = self.offset();
        let mut parameters = SmallVec::<[Type; 8]>::new();
        let is_variadic = self.parameters(|_, ty, attributes, _| {
            parameters.push(ty);
            function.parameters.push(attributes);
            Ok(())
        })?;
        global.value_type =
            self.signature(global.offset as usize, result, &parameters, is_variadic)?;
        global.unnamed_address = self.keyword(UnnamedAddress::from_keyword);
        global.address_space = self.address_space()?;
        while self.offset() < end && self.function_suffix(&mut global, &mut function, constants)? {}
        if is_defined {
            if self.peek() != b'{' {
                return Err(self.expected("an attribute or `{`"));
            }
            function.source =
                Some(BodySource::Text(BodyText::new(parameters_start, self.offset(), end)));
            self.cursor = Cursor::new(self.text(), end);
        }
        Ok(GlobalData { kind: GlobalKind::Function(function), ..global })
    }

    /// Gives each parameter, with its name if it has one, to `visit`. Returns whether the list ends
    /// in `...`.
    pub(super) fn parameters(
        &mut self,
        mut visit: impl FnMut(&Self, Type, ParameterAttributes, Option<Name<'a>>) -> Result<()>,
    ) -> Result<bool> {
        let mut is_variadic = false;
        self.expect(b'(')?;
        self.list(b')', |parser| {
            is_variadic = parser.eat_ellipsis()?;
            if is_variadic {
                return Ok(());
            }
            let ty = parser.value_type()?;
            let attributes = parser.parameter_attributes()?;
            let name = if parser.peek() == b'%' { Some(parser.name(b'%')?) } else { None };
            visit(parser, ty, attributes, name)
        })?;
        Ok(is_variadic)
    }

    fn function_suffix(
        &mut self,
        global: &mut GlobalData,
        function: &mut Function,
        values: &mut Values,
    ) -> Result<bool> {
        let slot = match self.word() {
            b"personality" => &mut function.personality,
            b"prefix" => &mut function.prefix,
            b"prologue" => &mut function.prologue,
            b"gc" => return Err(self.error(NO_GARBAGE_COLLECTION)),
            _ => {
                return Ok(self.function_attribute(&mut function.attributes)?
                    || self.global_property(global)?);
            }
        };
        self.skip()?;
        *slot = Some(self.typed_constant(values)?);
        Ok(true)
    }
}
