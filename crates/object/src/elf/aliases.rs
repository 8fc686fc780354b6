//! Gives a meaning to each name that assembly text sets to a number or to another symbol.
//!
//! An alias of a definition is one more symbol at that place. ELF has no way to say that of an
//! undefined symbol, so each relocation against such an alias refers to its target instead.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assembler::statement::Declaration;
use crate::elf::link::{Anchor, Definition, Linked, Redirection, SectionOffset};
use crate::ids::GlobalSymbol;
use crate::symbol::{Binding, Symbol, is_temporary};

/// How many aliases that are set later in the text may stand between a name and its definition.
const MAX_ALIAS_DEPTH: usize = 100;

/// The last directive that sets each name.
type Settings<'a> = FxHashMap<GlobalSymbol, &'a Declaration>;

enum Meaning {
    Defined(Definition),
    Redirected(Redirection),
}

impl<'a> Linked<'a> {
    /// Defines or redirects each such name, once the labels have their places.
    pub(super) fn define_aliases(&mut self) -> Result<(), String> {
        let all = self.module.declarations.iter().filter(|(_, it)| it.sets_value());
        let settings: Settings =
            all.clone().map(|(name, it)| (self.declared_global(name), it)).collect();
        let mut last_assignments = Vec::new();
        for (subject, declaration) in all {
            let global = self.declared_global(subject);
            if !std::ptr::eq(settings[&global], declaration) {
                continue;
            }
            match self.follow(declaration, &settings)? {
                Meaning::Defined(definition) => {
                    self.define_name(global, definition)?;
                    if let Declaration::Assigned(assignment) = declaration {
                        last_assignments.push((self.declared_global(assignment), global));
                    }
                }
                Meaning::Redirected(redirection) => self.redirect(global, redirection)?,
            }
        }
        // The linker may take another definition of the name, so a reference must mention it.
        for (assignment, target) in last_assignments {
            if self.module.symbols[target].binding != Binding::Private {
                self.redirections
                    .insert(assignment, Redirection { target, offset: 0, is_weak: false });
            }
        }
        Ok(())
    }

    /// What a name means that is set by `declaration`.
    fn follow(
        &self,
        mut declaration: &'a Declaration,
        settings: &Settings<'a>,
    ) -> Result<Meaning, String> {
        let mut offset = 0i64;
        let mut is_weak = false;
        for _ in 0..=MAX_ALIAS_DEPTH {
            if let Declaration::Value(value) = *declaration {
                return Ok(Meaning::Defined(Definition::Absolute(value.wrapping_add(offset))));
            }
            let (symbol, step) = declaration.target().expect("it sets a value");
            offset = offset.wrapping_add(step);
            is_weak |= matches!(declaration, Declaration::WeakReference(_));
            let is_global = matches!(symbol, Symbol::Global(_) | Symbol::Named(_));
            if !is_global || (!is_weak && self.place_of(symbol, None).is_some()) {
                let place = self.defined_place(symbol)?;
                let place =
                    SectionOffset { offset: place.offset.wrapping_add_signed(offset), ..place };
                return Ok(Meaning::Defined(Definition::At { place, size: 0 }));
            }
            let target = self.declared_global(symbol);
            if let Some(next) = self.redirections.get(&target) {
                let offset = offset.wrapping_add(next.offset);
                let is_weak = is_weak || next.is_weak;
                return Ok(Meaning::Redirected(Redirection { offset, is_weak, ..*next }));
            }
            let Some(&next) = settings.get(&target) else {
                if is_temporary(&self.module.symbols[target].name) {
                    self.defined_place(symbol)?;
                }
                return Ok(Meaning::Redirected(Redirection { target, offset, is_weak }));
            };
            declaration = next;
        }
        Err(format!("assembly text has a cycle of aliases, or a chain of over {MAX_ALIAS_DEPTH}"))
    }

    fn redirect(&mut self, alias: GlobalSymbol, redirection: Redirection) -> Result<(), String> {
        // It must have no definition besides.
        self.define_name(alias, Definition::Undefined)?;
        let [alias_info, target_info] =
            [alias, redirection.target].map(|it| &self.module.symbols[it]);
        if matches!(alias_info.binding, Binding::Global | Binding::Weak) {
            let [alias, target] =
                [alias_info, target_info].map(|it| String::from_utf8_lossy(&it.name));
            return Err(format!(
                "assembly text exports `{alias}`, so it needs a definition of `{target}`"
            ));
        }
        self.redirections.insert(alias, redirection);
        Ok(())
    }

    /// An alias that has no size of its own has that of its target.
    pub(super) fn inherit_sizes(&mut self) {
        for (subject, declaration) in &self.module.declarations {
            let Some((target @ (Symbol::Global(_) | Symbol::Named(_)), _)) = declaration.target()
            else {
                continue;
            };
            let alias = self.declared_global(subject);
            if let Definition::At { size, .. } = self.definitions[self.declared_global(target)]
                && let Definition::At { size: own @ 0, .. } = &mut self.definitions[alias]
            {
                *own = size;
            }
        }
    }

    pub(super) fn is_redirected(&self, name: &str) -> bool {
        !self.redirections.is_empty()
            && self
                .by_name
                .get(name.as_bytes())
                .is_some_and(|it| self.redirections.contains_key(it))
    }

    /// Points each relocation against a redirected name at its target.
    pub(super) fn redirect_relocations(&mut self) {
        if self.redirections.is_empty() {
            return;
        }
        let mut required = FxHashSet::default();
        for entry in self.contents.iter_mut().flat_map(|contents| &mut contents.relocations) {
            let Anchor::Global(global) = entry.anchor else { continue };
            let direct = Redirection { target: global, offset: 0, is_weak: false };
            let Redirection { target, offset, is_weak } =
                *self.redirections.get(&global).unwrap_or(&direct);
            entry.anchor = Anchor::Global(target);
            entry.addend = entry.addend.wrapping_add(offset);
            if !is_weak {
                required.insert(target);
            } else if matches!(self.definitions[target], Definition::Undefined) {
                self.weakened.insert(target);
            }
        }
        for (subject, declaration) in &self.module.declarations {
            if *declaration == Declaration::Binding(Binding::Global) {
                required.insert(self.declared_global(subject));
            }
        }
        self.weakened.retain(|target| !required.contains(target));
    }
}
