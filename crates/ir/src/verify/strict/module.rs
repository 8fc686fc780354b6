//! Applies the strict rules to a whole module, and has those for its types and flags.

use rustc_hash::FxHashSet;
use seldag_base::Diagnostic;

use super::globals::{check_constants, check_global};
use crate::macros::require;
use crate::metadata::node::{Field, NodeKind};
use crate::module::data::Module;
use crate::verify::verifier::{BodyVerifier, Check};

impl Module {
    /// Checks what LLVM demands beyond what seldag needs. The globals and the held bodies must have
    /// passed [`verify_globals`](Self::verify_globals) and [`verify`](Self::verify).
    pub fn verify_strictly(&self) -> Result<(), Diagnostic> {
        self.check_type_names().and(self.check_flags()).map_err(|it| self.error_at(0, it))?;
        check_constants(self, &self.constants).map_err(|it| self.error_at(0, it))?;
        for (function, global) in self.globals.enumerate() {
            check_global(self, global).map_err(|problem| {
                let name = String::from_utf8_lossy(&global.name);
                self.error_at(global.offset, format!("`@{name}`: {problem}"))
            })?;
            if let Some(body) = self.held_body(function) {
                let verifier =
                    BodyVerifier { module: self, function, body, has_unusual_types: true };
                verifier.check_strictly().map_err(|error| error.in_function(&global.name))?;
            }
        }
        Ok(())
    }

    fn check_type_names(&self) -> Check {
        let mut names = FxHashSet::default();
        for definition in self.types.definitions() {
            let name = definition.split(" = type ").next().unwrap_or_default().to_owned();
            require!(names.insert(name.clone()), "two different types are called `{name}`");
        }
        Ok(())
    }

    fn check_flags(&self) -> Check {
        // How a linker merges a flag, by LLVM's numbers.
        const REQUIRE: i128 = 3;
        const APPEND: i128 = 5;
        const APPEND_UNIQUE: i128 = 6;
        const MAX: i128 = 7;
        const MIN: i128 = 8;
        let operands = |node| self.node(node).map(|data| data.operands).unwrap_or_default();
        let mut names = FxHashSet::default();
        for &flag in self.named_metadata("llvm.module.flags") {
            let [Field::Number(behaviour @ 1..=MIN), Field::String(name), value] =
                &operands(flag)[..]
            else {
                return Err("a module flag is a behaviour from 1 to 8, a name and a value".into());
            };
            let shown = name.escape_ascii();
            let takes_number = matches!(
                &name[..],
                b"wchar_size" | b"SemanticInterposition" | b"Dwarf Version" | b"PIC Level"
            );
            let suits = match *behaviour {
                REQUIRE => value.as_node().is_some_and(|pair| operands(pair).len() == 2),
                APPEND | APPEND_UNIQUE => value.as_node().is_some(),
                MIN => value.as_number().is_some_and(|number| number >= 0),
                MAX => value.as_number().is_some(),
                _ => !takes_number || value.as_number().is_some(),
            };
            require!(suits, "the module flag `{shown}` has the wrong kind of value");
            let is_new = *behaviour == REQUIRE || names.insert(name.to_vec());
            require!(is_new, "the module flag `{shown}` is given twice");
        }
        for list in ["llvm.ident", "llvm.commandline"] {
            for &entry in self.named_metadata(list) {
                let is_tuple = self.node(entry).is_ok_and(|data| data.kind == NodeKind::Tuple);
                let is_string = is_tuple && matches!(operands(entry)[..], [Field::String(_)]);
                require!(is_string, "each entry of `!{list}` must be a tuple of one string");
            }
        }
        Ok(())
    }
}
