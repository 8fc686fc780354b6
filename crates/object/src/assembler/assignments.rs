//! The directives that set a name to a number, an address or a formula.
//!
//! A name may be set again, and each use means the value of its time. So each address gets an alias
//! of its own, which the uses refer to:
//!
//! ```text
//! .set p, a; .word p      =>     .L1 = a; .word .L1
//! .set p, b; .word p             .L2 = b; .word .L2; p = .L2
//! ```

use crate::assembler::reader::Reader;
use crate::assembler::statement::{Declaration, Statement};
use crate::assembler::tokens::{expect_comma, expect_end, take_comma};
use crate::assembler::value::Expression;
use crate::symbol::{Symbol, is_temporary};

impl Reader<'_> {
    /// Tells whether `directive` is one of them.
    pub(super) fn assignment_directive(
        &mut self,
        directive: &str,
        text: &mut &str,
    ) -> Result<bool, String> {
        if !matches!(directive, ".set" | ".equ" | ".equiv" | ".eqv" | ".weakref") {
            return Ok(false);
        }
        let symbol = self.subject(text)?;
        match directive {
            ".eqv" => {
                expect_comma(text)?;
                self.define_formula(symbol, std::mem::take(text))?;
            }
            ".weakref" => {
                expect_comma(text)?;
                let target = self.subject(text)?;
                self.define(symbol, Declaration::WeakReference(target));
            }
            _ => {
                if directive == ".equiv" {
                    self.expect_undefined(&symbol)?;
                }
                take_comma(text);
                self.assign(symbol, text)?;
            }
        }
        Ok(true)
    }

    pub(super) fn expect_undefined(&self, symbol: &Symbol) -> Result<(), String> {
        match symbol {
            Symbol::Named(name) if self.scope.is_defined(name) => {
                Err(format!("`{name}` is defined already"))
            }
            _ => Ok(()),
        }
    }

    /// Gives `symbol` the value of the expression in `text`.
    pub(super) fn assign(&mut self, symbol: Symbol, text: &mut &str) -> Result<(), String> {
        if let Symbol::Named(name) = &symbol {
            if name == "." {
                return self.origin(text);
            }
            if self.scope.formula(name).is_some() {
                self.expect_undefined(&symbol)?;
            }
        }
        let value = self.scope.expression(text)?;
        self.set(symbol, value)
    }

    fn set(&mut self, symbol: Symbol, value: Expression) -> Result<(), String> {
        match (&symbol, value) {
            (Symbol::Named(name), Expression { plus: Some(target), minus: None, number }) => {
                let assignment = self.scope.define_assignment();
                self.scope.set_value(name, Expression::at(assignment.clone()));
                self.emit(Statement::Declare(
                    assignment.clone(),
                    Declaration::Alias(target, number),
                ));
                self.emit(Statement::Declare(symbol, Declaration::Assigned(assignment)));
            }
            (Symbol::Named(name), value) => {
                let number = value.constant()?;
                self.scope.set_value(name, value);
                if !is_temporary(name.as_bytes()) {
                    self.emit(Statement::Declare(symbol, Declaration::Value(number)));
                }
            }
            (_, Expression { plus: Some(target), minus: None, number }) => {
                self.define(symbol, Declaration::Alias(target, number));
            }
            _ => return Err("an operand cannot be set to a number".into()),
        }
        Ok(())
    }

    /// Makes `symbol` stand for `formula`, which is worked out anew at each use.
    pub(super) fn define_formula(&mut self, symbol: Symbol, formula: &str) -> Result<(), String> {
        self.expect_undefined(&symbol)?;
        let name = match symbol {
            // A placeholder would mean nothing to the next piece of text.
            Symbol::Named(name) if !formula.contains('\0') => name,
            _ => return Err("`.eqv` cannot take an operand that is an address".into()),
        };
        let definitions = &mut self.scope.findings.definitions;
        definitions.symbols.insert(name.to_string());
        definitions.formulas.insert(name.to_string(), formula.into());
        self.new_formulas.push(name.into());
        Ok(())
    }

    /// Gives a name from `.eqv` its value for the symbol table, once its piece of text has ended.
    pub(super) fn settle_formula(&mut self, name: String) -> Result<(), String> {
        let mut formula = self.scope.formula(&name).expect("it has been defined");
        let value = self.scope.expression(&mut formula);
        // It may use names that only a later piece sets.
        let Ok(value) = value else { return Ok(()) };
        expect_end(formula)?;
        self.set(Symbol::Named(name.into()), value)
    }
}
