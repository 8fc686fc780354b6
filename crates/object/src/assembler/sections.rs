//! The directives that choose a section.

use crate::assembler::reader::Reader;
use crate::assembler::statement::{Destination, Statement};
use crate::assembler::tokens::{expect_comma, expect_name, expect_type, take_comma, take_string};
use crate::assembler::value::Expression;
use crate::section::{FLAG_LETTERS, Group, Section, SectionFlags, SectionKind};

impl Reader<'_> {
    /// Tells whether `directive` is one of them.
    pub(super) fn section_directive(
        &mut self,
        directive: &str,
        text: &mut &str,
    ) -> Result<bool, String> {
        match directive {
            ".text" | ".data" | ".bss" | ".rodata" | ".tdata" | ".tbss" => {
                let subsection = self.subsection(text)?;
                self.enter(Destination { section: Some(usual_section(directive)), subsection });
            }
            ".subsection" => {
                let subsection = self.subsection(text)?;
                self.enter(Destination { subsection, ..self.sections.current.clone() });
            }
            ".section" => {
                let destination = self.destination(text, false)?;
                self.enter(destination);
            }
            ".pushsection" => {
                let destination = self.destination(text, true)?;
                self.push_section(destination);
            }
            ".popsection" => self.pop_section()?,
            ".previous" => self.enter(self.sections.previous.clone()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn push_section(&mut self, destination: Destination) {
        self.pushed_sections.push(self.sections.clone());
        self.enter(destination);
    }

    pub(super) fn pop_section(&mut self) -> Result<(), String> {
        self.sections = self.pushed_sections.pop().ok_or("`.popsection` has no `.pushsection`")?;
        self.pending.push_back(Statement::Section(self.sections.current.clone()));
        Ok(())
    }

    fn enter(&mut self, mut destination: Destination) {
        // A later mention may leave out the flags.
        destination.section = destination.section.map(|it| self.scope.first_description(it));
        // A module's text begins in `.text`.
        let is_text =
            |section: &mut Section| section.identity() == usual_section(".text").identity();
        if self.scope.is_module {
            destination.section.take_if(is_text);
        }
        self.pending.push_back(Statement::Section(destination.clone()));
        self.sections.previous = std::mem::replace(&mut self.sections.current, destination);
        self.sections.last_origin = 0;
    }

    fn subsection(&self, text: &mut &str) -> Result<u32, String> {
        if text.trim().is_empty() {
            return Ok(0);
        }
        match self.scope.number(text)? {
            number @ 0..=0x7fff_ffff => Ok(number as u32),
            number => Err(format!("{number} is not the number of a subsection")),
        }
    }

    /// `name[, subsection][, attributes]`.
    fn destination(
        &mut self,
        text: &mut &str,
        takes_subsection: bool,
    ) -> Result<Destination, String> {
        let mut section = usual_section(&section_name(text)?);
        let mut subsection = 0;
        let mut has_more = take_comma(text);
        if has_more && takes_subsection && !text.trim_start().starts_with('"') {
            subsection = self.subsection(text)?;
            has_more = take_comma(text);
        }
        if has_more {
            self.section_attributes(&mut section, text)?;
            let first = self.scope.first_description(section.clone());
            if !section.flags.is_empty() && section.flags != first.flags {
                return Err("this section has had other flags".into());
            }
        }
        Ok(Destination { section: Some(section), subsection })
    }

    /// `"flags"[, @type[, entry size][, symbol][, group, comdat][, unique, number]]`.
    fn section_attributes(&self, section: &mut Section, text: &mut &str) -> Result<(), String> {
        let letters = take_string(text)?;
        let flag =
            |letter: &u8| FLAG_LETTERS.iter().find(|known| known.1 == *letter).map(|known| known.0);
        let flags: Option<SectionFlags> =
            letters.iter().filter(|letter| !b"oG?".contains(letter)).map(flag).collect();
        // They add to those that its name implies.
        section.flags |= flags.ok_or("a section's flag is not known")?;
        if take_comma(text) {
            let word = expect_type(text)?;
            section.kind = SectionKind::ALL
                .into_iter()
                .find(|kind| kind.spellings().1 == word)
                .ok_or("a section's type is not known")?;
        }
        if section.flags.contains(SectionFlags::MERGEABLE) {
            section.entry_size = self.scope.next_number(text)?.unwrap_or(1) as u32;
        }
        if letters.contains(&b'o') {
            expect_comma(text)?;
            let Expression { plus: partner @ Some(_), minus: None, number: 0 } =
                self.scope.expression(text)?
            else {
                return Err("the flag `o` needs a symbol".into());
            };
            section.linked_to = partner;
        }
        if letters.contains(&b'G') && take_comma(text) {
            let name = expect_name(text)?.into_bytes().into();
            section.group = Some(Group { name, is_comdat: take_keyword(text, "comdat") });
        }
        if take_keyword(text, "unique") {
            expect_comma(text)?;
            let number = u32::try_from(self.scope.number(text)?);
            section.unique = Some(number.map_err(|_| "the number after `unique` is out of range")?);
        }
        if letters.contains(&b'?')
            && let Some(current) = &self.sections.current.section
        {
            section.group.clone_from(&current.group);
        }
        Ok(())
    }
}

/// Takes a comma and `keyword`, and tells whether they came next.
fn take_keyword(text: &mut &str, keyword: &str) -> bool {
    let mut rest = *text;
    let is_next = take_comma(&mut rest) && expect_name(&mut rest).is_ok_and(|word| word == keyword);
    if is_next {
        *text = rest;
    }
    is_next
}

/// Unlike a symbol's name, it may have dashes.
fn section_name(text: &mut &str) -> Result<String, String> {
    let mut name = expect_name(text)?;
    while let Some(rest) = text.strip_prefix('-') {
        *text = rest;
        name = format!("{name}-{}", expect_name(text)?);
    }
    Ok(name)
}

/// A section with the type and flags that its name implies.
pub(super) fn usual_section(name: &str) -> Section {
    let allocated = SectionFlags::ALLOCATED;
    let code = SectionFlags::ALLOCATED | SectionFlags::EXECUTABLE;
    let writable = SectionFlags::ALLOCATED | SectionFlags::WRITABLE;
    let (kind, flags) = match name.split('.').nth(1).filter(|_| name.starts_with('.')) {
        Some("text") => (SectionKind::Bytes, code),
        // Unlike the others, these names stand for no family: `.init.data` is no code.
        _ if matches!(name, ".init" | ".fini") => (SectionKind::Bytes, code),
        Some("rodata") => (SectionKind::Bytes, allocated),
        Some("data") => (SectionKind::Bytes, writable),
        Some("bss") => (SectionKind::Zeros, writable),
        Some("tdata") => (SectionKind::Bytes, writable | SectionFlags::THREAD_LOCAL),
        Some("tbss") => (SectionKind::Zeros, writable | SectionFlags::THREAD_LOCAL),
        Some("init_array") => (SectionKind::InitArray, writable),
        Some("fini_array") => (SectionKind::FiniArray, writable),
        Some("preinit_array") => (SectionKind::PreinitArray, writable),
        Some("note") => (SectionKind::Note, SectionFlags::empty()),
        _ => (SectionKind::Bytes, SectionFlags::empty()),
    };
    Section::new(name, kind, flags)
}
