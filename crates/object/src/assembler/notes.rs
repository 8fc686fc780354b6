//! The directives that say where the text comes from, or give hints to the linker.

use crate::assembler::reader::Reader;
use crate::assembler::statement::{Destination, Statement};
use crate::assembler::tokens::{expect_name, take_string};
use crate::section::Section;

impl Reader<'_> {
    /// Tells whether `directive` is one of them.
    pub(super) fn note_directive(
        &mut self,
        directive: &str,
        text: &mut &str,
    ) -> Result<bool, String> {
        match directive {
            ".ident" => {
                let mut bytes = take_string(text)?;
                bytes.push(0);
                self.push_section(Destination {
                    section: Some(Section::comments()),
                    subsection: 0,
                });
                self.emit(Statement::Bytes(bytes));
                self.pop_section()?;
            }
            ".file" if text.trim_start().starts_with('"') => {
                self.scope.file_names.push(take_string(text)?)
            }
            // With a number, it names a file for `.loc`, which is refused.
            ".file" => *text = "",
            // They would let the linker fold the functions that they do not list, compiled ones
            // too. Without their table, it takes the address of each to be significant.
            ".addrsig" => {}
            ".addrsig_sym" => drop(expect_name(text)?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}
