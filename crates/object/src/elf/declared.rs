//! Applies what assembly text says of symbols, once everything has its place.

use rustc_hash::FxHashMap;

use crate::assembler::statement::{Declaration, ExplicitRelocation};
use crate::elf::link::{Anchor, Definition, Linked, RelocationEntry, SectionOffset};
use crate::ids::GlobalSymbol;
use crate::symbol::{Modifier, Symbol};

impl<'a> Linked<'a> {
    pub(super) fn define_label(&mut self, name: &str, place: SectionOffset) -> Result<(), String> {
        self.define_name(self.by_name[name.as_bytes()], Definition::At { place, size: 0 })
    }

    /// Defines the symbols that are no labels, and then gives all their sizes.
    pub(super) fn define_declared(&mut self) -> Result<(), String> {
        let declarations = &self.module.declarations;
        for (subject, declaration) in declarations {
            if let Declaration::Common(size, align) = *declaration {
                self.define_name(
                    self.declared_global(subject),
                    Definition::Common { size, align },
                )?;
            }
        }
        self.define_aliases()?;
        for (subject, declaration) in declarations {
            let size = match declaration {
                Declaration::Size(size) => *size,
                Declaration::End(end) => self.distance(subject, end)?,
                _ => continue,
            };
            let place = self.defined_place(subject)?;
            let global = self.declared_global(subject);
            self.definitions[global] = Definition::At { place, size };
        }
        self.inherit_sizes();
        Ok(())
    }

    /// Does what directives ask for once all other relocations are made.
    pub(super) fn apply_directives(&mut self) -> Result<(), String> {
        for section in self.module.sections.iter() {
            if let Some(partner @ Symbol::Named(_)) = &section.linked_to {
                self.defined_place(partner)?;
            }
        }
        self.add_explicit_relocations()?;
        self.redirect_relocations();
        self.apply_versions()
    }

    fn distance(&self, from: &Symbol, to: &Symbol) -> Result<u64, String> {
        let from = self.defined_place(from)?;
        let to = self.defined_place(to)?;
        if from.section != to.section {
            return Err("a `.size` in assembly text spans two sections".into());
        }
        Ok(to.offset.wrapping_sub(from.offset))
    }

    /// Adds the relocations of `.reloc`.
    fn add_explicit_relocations(&mut self) -> Result<(), String> {
        let mut sections = Vec::new();
        for (subject, declaration) in &self.module.declarations {
            let Declaration::Relocation(relocation) = declaration else { continue };
            let ExplicitRelocation { offset, kind, ref symbol, addend } = *relocation;
            let place = self.defined_place(subject)?;
            let offset = place.offset.wrapping_add_signed(offset);
            if offset > self.contents[place.section].bytes.len() as u64 {
                return Err("a `.reloc` in assembly text lies outside its section".into());
            }
            let (anchor, base) = match symbol {
                Some(symbol) => self.anchor(symbol, Modifier::None, None)?,
                None => (Anchor::Nothing, 0),
            };
            let entry = RelocationEntry { offset, kind, anchor, addend: addend.wrapping_add(base) };
            self.contents[place.section].relocations.push(entry);
            sections.push(place.section);
        }
        // Linkers look for the partner of a relocation next to it.
        sections.sort_unstable();
        sections.dedup();
        for section in sections {
            self.contents[section].relocations.sort_by_key(|entry| entry.offset);
        }
        Ok(())
    }

    /// Gives symbols the names that `.symver` asks for, once all relocations are made.
    fn apply_versions(&mut self) -> Result<(), String> {
        let mut renamed = FxHashMap::default();
        for (subject, declaration) in &self.module.declarations {
            let Declaration::Version(version) = declaration else { continue };
            let plain = self.declared_global(subject);
            if let Definition::Undefined = self.definitions[plain] {
                let name = version.if_undefined.as_ref().ok_or_else(|| {
                    format!("the default version `{}` needs a definition", version.if_defined)
                })?;
                renamed.insert(plain, self.by_name[name.as_bytes()]);
                continue;
            }
            let versioned = self.by_name[version.if_defined.as_bytes()];
            self.define_name(versioned, self.definitions[plain])?;
            if version.replaces_name {
                renamed.insert(plain, versioned);
            }
        }
        if renamed.is_empty() {
            return Ok(());
        }
        for &plain in renamed.keys() {
            self.definitions[plain] = Definition::Undefined;
        }
        for entry in self.contents.iter_mut().flat_map(|contents| &mut contents.relocations) {
            if let Anchor::Global(global) = entry.anchor
                && let Some(&versioned) = renamed.get(&global)
            {
                entry.anchor = Anchor::Global(versioned);
            }
        }
        Ok(())
    }

    /// The global that a directive is about.
    pub(super) fn declared_global(&self, subject: &Symbol) -> GlobalSymbol {
        match subject {
            Symbol::Global(global) => *global,
            Symbol::Named(name) => self.by_name[name.as_bytes()],
            _ => unreachable!("a directive is about a global or a name"),
        }
    }

    /// The place of a symbol that a directive needs.
    pub(super) fn defined_place(&self, symbol: &Symbol) -> Result<SectionOffset, String> {
        self.place_of(symbol, None).ok_or_else(|| match symbol {
            Symbol::Named(name) => format!("assembly text needs a definition of `{name}`"),
            _ => "assembly text needs a definition of one of its operands".into(),
        })
    }

    pub(super) fn define_name(
        &mut self,
        global: GlobalSymbol,
        definition: Definition,
    ) -> Result<(), String> {
        self.definitions[global] = match (self.definitions[global], definition) {
            (Definition::Undefined, _) => definition,
            (
                Definition::Common { size, align },
                Definition::Common { size: new, align: other },
            ) if (size, align) == (new, other) => definition,
            _ => {
                let name = String::from_utf8_lossy(&self.module.symbols[global].name);
                return Err(format!("assembly text defines `{name}`, which is defined already"));
            }
        };
        Ok(())
    }
}
