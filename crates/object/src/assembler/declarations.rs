//! The directives that define or describe symbols, and `.reloc`.

use crate::assembler::gaps::alignment;
use crate::assembler::reader::Reader;
use crate::assembler::sections::usual_section;
use crate::assembler::statement::{
    Declaration, Destination, ExplicitRelocation, Statement, Version,
};
use crate::assembler::tokens::{expect_comma, expect_name, expect_type, take_comma, take_field};
use crate::assembler::value::Expression;
use crate::symbol::{Address, Binding, Symbol, SymbolKind, Visibility};

impl Reader<'_> {
    /// Tells whether `directive` is one of them.
    pub(super) fn symbol_directive(
        &mut self,
        directive: &str,
        text: &mut &str,
    ) -> Result<bool, String> {
        match directive {
            ".globl" | ".global" => {
                self.declare_each(text, Declaration::Binding(Binding::Global))?
            }
            ".weak" => self.declare_each(text, Declaration::Binding(Binding::Weak))?,
            ".local" => self.declare_each(text, Declaration::Binding(Binding::Local))?,
            ".hidden" => self.declare_each(text, Declaration::Visibility(Visibility::Hidden))?,
            ".variant_cc" => self.declare_each(text, Declaration::VariantConvention)?,
            ".internal" => {
                self.declare_each(text, Declaration::Visibility(Visibility::Internal))?
            }
            ".protected" => {
                self.declare_each(text, Declaration::Visibility(Visibility::Protected))?
            }
            // Any name that is not defined is external.
            ".extern" => self.list(text, |_, text| expect_name(text).map(drop))?,
            ".type" => self.symbol_type(text)?,
            ".size" => self.size(text)?,
            ".comm" | ".common" | ".lcomm" => self.common(text, directive == ".lcomm")?,
            ".symver" => self.version(text)?,
            ".reloc" => self.relocation(text)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn declare_each(&mut self, text: &mut &str, declaration: Declaration) -> Result<(), String> {
        self.list(text, |this, text| {
            let symbol = this.subject(text)?;
            if declaration == Declaration::Binding(Binding::Local) {
                this.scope.locals.insert(symbol.clone());
            }
            this.emit(Statement::Declare(symbol, declaration.clone()));
            Ok(())
        })
    }

    /// The symbol that a directive is about: a name, or an operand that is a whole global.
    pub(super) fn subject(&self, text: &mut &str) -> Result<Symbol, String> {
        let name = expect_name(text)?;
        match self.scope.operands.get(&name) {
            None => Ok(Symbol::Named(name.into())),
            Some(Address {
                symbol: symbol @ (Symbol::Global(_) | Symbol::Named(_)),
                offset: 0,
                ..
            }) => Ok(symbol.clone()),
            Some(_) => Err("expected a name, but the operand is not a whole symbol".into()),
        }
    }

    fn symbol_type(&mut self, text: &mut &str) -> Result<(), String> {
        let symbol = self.subject(text)?;
        take_comma(text);
        let kind = match expect_type(text)?.as_str() {
            "function" | "STT_FUNC" => SymbolKind::Function,
            "object" | "STT_OBJECT" => SymbolKind::Object,
            "tls_object" | "STT_TLS" => SymbolKind::ThreadLocal,
            "gnu_indirect_function" | "STT_GNU_IFUNC" => SymbolKind::IndirectFunction,
            "notype" | "STT_NOTYPE" => SymbolKind::Unknown,
            other => return Err(format!("the type `{other}` of a symbol is not supported")),
        };
        self.emit(Statement::Declare(symbol, Declaration::Kind(kind)));
        Ok(())
    }

    fn size(&mut self, text: &mut &str) -> Result<(), String> {
        let symbol = self.subject(text)?;
        take_comma(text);
        let is_subject = |start: &Symbol| {
            let Symbol::Named(name) = &symbol else { return *start == symbol };
            let assignment = self.scope.current_value(name).and_then(|it| it.plus.as_ref());
            start == assignment.unwrap_or(&symbol)
        };
        let declaration = match self.scope.relocatable(text)? {
            Expression { plus: Some(end), minus: Some(start), number: 0 } if is_subject(&start) => {
                Declaration::End(end)
            }
            size => Declaration::Size(self.scope.measured(size)?.constant()? as u64),
        };
        self.emit(Statement::Declare(symbol, declaration));
        Ok(())
    }

    pub(super) fn define(&mut self, symbol: Symbol, declaration: Declaration) {
        if let Symbol::Named(name) = &symbol {
            self.scope.findings.definitions.symbols.insert(name.to_string());
        }
        self.emit(Statement::Declare(symbol, declaration));
    }

    /// `name, size[, alignment]`. A local one lies in `.bss`.
    fn common(&mut self, text: &mut &str, is_local: bool) -> Result<(), String> {
        let symbol = self.subject(text)?;
        expect_comma(text)?;
        let size = self.scope.number(text)?;
        let align = alignment(self.scope.next_number(text)?.unwrap_or(1))?;
        if size < 0 {
            return Err("the size is negative".into());
        }
        if !is_local && !self.scope.locals.contains(&symbol) {
            self.define(symbol, Declaration::Common(size as u64, align));
            return Ok(());
        }
        self.expect_undefined(&symbol)?;
        self.input.count_data(align.bytes())?;
        self.push_section(Destination { section: Some(usual_section(".bss")), subsection: 0 });
        self.emit(Statement::Padding(align.into()));
        self.define(symbol.clone(), Declaration::Alias(self.scope.here(), 0));
        self.emit(Statement::Declare(symbol.clone(), Declaration::Kind(SymbolKind::Object)));
        self.emit(Statement::Declare(symbol, Declaration::Size(size as u64)));
        self.fill(size, 1, 0)?;
        self.pop_section()
    }

    /// `name, name@version[, remove]`, with one, two or three `@`.
    fn version(&mut self, text: &mut &str) -> Result<(), String> {
        let symbol = self.subject(text)?;
        expect_comma(text)?;
        let name = take_field(text).trim_matches('"');
        if !name.contains('@') {
            return Err("expected a name with `@` and a version".into());
        }
        let is_removed = take_comma(text);
        if is_removed && expect_name(text)? != "remove" {
            return Err("only `remove` may follow the version".into());
        }
        let if_undefined = name.replace("@@@", "@");
        let version = Version {
            if_defined: name.replace("@@@", "@@"),
            if_undefined: (!if_undefined.contains("@@")).then_some(if_undefined),
            replaces_name: is_removed || name.contains("@@@"),
        };
        self.emit(Statement::Declare(symbol, Declaration::Version(version)));
        Ok(())
    }

    /// `place, type[, value]`.
    fn relocation(&mut self, text: &mut &str) -> Result<(), String> {
        let Expression {
            plus: Some(place @ (Symbol::Named(_) | Symbol::Global(_))),
            minus: None,
            number: offset,
        } = self.scope.expression(text)?
        else {
            return Err("the place of a relocation must count from a label or `.`".into());
        };
        expect_comma(text)?;
        let name = expect_name(text)?;
        let (prefix, names) = self.scope.dialect.relocation_names;
        let kind = match name.strip_prefix(prefix) {
            Some(rest) => names.split_whitespace().position(|known| known == rest && known != "-"),
            None => (name == "BFD_RELOC_NONE").then_some(0),
        };
        let kind = kind.ok_or_else(|| format!("the relocation `{name}` is not known"))? as u32;
        let value =
            if take_comma(text) { self.scope.expression(text)? } else { Expression::default() };
        if value.minus.is_some() {
            return Err("a symbol cannot be negated".into());
        }
        let relocation =
            ExplicitRelocation { offset, kind, symbol: value.plus, addend: value.number };
        self.emit(Statement::Declare(place, Declaration::Relocation(relocation)));
        Ok(())
    }
}
