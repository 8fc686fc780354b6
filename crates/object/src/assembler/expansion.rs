//! The directives that make more text: macros, repetitions and `.include`.

use std::sync::Arc;

use crate::assembler::alternate;
use crate::assembler::files::SourceFile;
use crate::assembler::inline_cfi::Entry;
use crate::assembler::input::Origin;
use crate::assembler::macros::{MAX_PARAMETERS, Macro, substitute, take_argument};
use crate::assembler::reader::Reader;
use crate::assembler::tokens::{expect_end, expect_name, take_comma, take_text};

const REPETITIONS: [&str; 4] = [".rept", ".rep", ".irp", ".irpc"];

impl Reader<'_> {
    /// Tells whether `directive` is one of them.
    pub(super) fn expansion_directive(
        &mut self,
        directive: &str,
        text: &mut &str,
    ) -> Result<bool, String> {
        match directive {
            ".macro" => self.define_macro(std::mem::take(text))?,
            ".purgem" => {
                let name = expect_name(text)?.to_ascii_lowercase();
                if self.scope.find_macro(&name).is_none() {
                    return Err(format!("there is no macro `{name}`"));
                }
                self.scope.findings.definitions.macros.insert(name, None);
            }
            ".altmacro" | ".noaltmacro" => {
                self.scope.findings.definitions.has_alternate_macros =
                    Some(directive == ".altmacro");
            }
            ".exitm" => {
                let open = self.input.leave_expansion().ok_or("`.exitm` is not in a macro")?;
                self.conditionals.truncate(open);
            }
            ".endm" | ".endmacro" => return Err("`.endm` has no `.macro`".into()),
            ".endr" => return Err("`.endr` has no `.rept`".into()),
            ".include" => self.include(std::mem::take(text))?,
            ".end" => self.input.leave_all(),
            _ if REPETITIONS.contains(&directive) => {
                self.repeat(directive, std::mem::take(text))?
            }
            _ => return Ok(false),
        }
        if !matches!(directive, ".macro" | ".purgem" | ".altmacro" | ".noaltmacro") {
            self.transcript.retract();
        }
        Ok(true)
    }

    fn define_macro(&mut self, mut text: &str) -> Result<(), String> {
        let (_, body) = self.input.take_body(&[".macro"], &[".endm", ".endmacro"])?;
        self.transcript.add(Entry::Statement(format!("{body}.endm").into()));
        let name = expect_name(&mut text)?.to_ascii_lowercase();
        if self.scope.find_macro(&name).is_some() {
            return Err(format!("the macro `{name}` is defined already"));
        }
        let definition = Arc::new(Macro::new(text, body)?);
        self.scope.findings.definitions.macros.insert(name, Some(definition));
        Ok(())
    }

    pub(super) fn call(&mut self, name: String, callee: &Macro, text: &str) -> Result<(), String> {
        let number = self.scope.expansions();
        let mut body = callee.body.as_str();
        let mut locals = Vec::new();
        if self.scope.has_alternate_macros() {
            locals = alternate::take_locals(&mut body)?;
        }
        if locals.len() > MAX_PARAMETERS {
            return Err(format!("a macro has at most {MAX_PARAMETERS} names after `LOCAL`"));
        }
        let mut values = callee.bind(text, |text| self.argument(text))?;
        values.extend(locals.iter().map(|name| (name.as_str(), format!(".L{name}.{number}"))));
        values.push(("@", number.to_string()));
        self.scope.findings.definitions.expansions += 1;
        self.transcript.retract();
        self.transcript.calls += 1;
        let mut expansion = String::new();
        self.expand(body, &values, &mut expansion)?;
        self.input.push(expansion, Origin::Macro(name), self.conditionals.len())
    }

    fn argument(&self, text: &mut &str) -> Result<String, String> {
        if self.scope.has_alternate_macros()
            && let Some(argument) = alternate::take_argument(text, self.scope)?
        {
            return Ok(argument);
        }
        take_argument(text)
    }

    /// Appends one copy of `body` to `out`.
    fn expand(
        &mut self,
        body: &str,
        values: &[(&str, String)],
        out: &mut String,
    ) -> Result<(), String> {
        // Values and a body can be long and yet expand to nothing, which must not be free.
        let bytes: usize = values.iter().map(|(_, value)| 1 + value.len()).sum();
        self.input.count_statements((bytes + body.len()) / 256)?;
        if self.scope.has_alternate_macros() {
            substitute(&alternate::mark_parameters(body, values), values, self.input.room(), out);
        } else {
            substitute(body, values, self.input.room(), out);
        }
        self.input.expect_text(out.len())
    }

    fn repeat(&mut self, directive: &str, mut text: &str) -> Result<(), String> {
        let (start, body) = self.input.take_body(&REPETITIONS, &[".endr"])?;
        let mut expansion = String::new();
        if directive.starts_with(".rep") {
            let count = usize::try_from(self.scope.number(&mut text)?);
            let count = count.map_err(|_| "the count is negative")?;
            expect_end(text)?;
            self.input.expect_statements(count)?;
            self.input.expect_text(count.saturating_mul(body.len()))?;
            for round in 0..count {
                self.expand(&body, &[("+", round.to_string())], &mut expansion)?;
            }
        } else {
            let name = expect_name(&mut text)?;
            take_comma(&mut text);
            for value in self.repeated_values(text, directive == ".irpc")? {
                let values = [(name.as_str(), value), ("@", self.scope.expansions().to_string())];
                self.expand(&body, &values, &mut expansion)?;
            }
        }
        let lines = 1 + body.matches('\n').count();
        self.input.push(expansion, Origin::Repetition { start, lines }, self.conditionals.len())
    }

    fn include(&mut self, mut text: &str) -> Result<(), String> {
        let name = take_text(&mut text)?;
        expect_end(text)?;
        let file = SourceFile::open(&name, self.scope.include_folders()?)?;
        let size = file.size;
        self.input.expect_text(size.try_into().unwrap_or(usize::MAX))?;
        let contents = String::from_utf8_lossy(&file.read(0, size)?).into_owned();
        self.input.push(contents, Origin::File(name), self.conditionals.len())
    }

    /// The values of `.irp`, or the characters of `.irpc`. With none, the body is still read once.
    fn repeated_values(&self, mut text: &str, by_character: bool) -> Result<Vec<String>, String> {
        let mut values = vec![self.argument(&mut text)?];
        if by_character && !values[0].is_empty() {
            expect_end(text)?;
            return Ok(values[0].chars().map(String::from).collect());
        }
        while take_comma(&mut text) || !text.trim_start().is_empty() {
            values.push(self.argument(&mut text)?);
        }
        Ok(values)
    }
}
