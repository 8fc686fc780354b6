//! The table of everything that LLVM 22's IR can ask of a code generator, and what seldag does
//! about each.
//!
//! The readers decode attributes by it, the verifier finds each intrinsic's signature through it,
//! and the refusals come from it. A test compares it with LLVM's own lists. Each file here is one
//! section of the table.
//!
//! IR may carry string attributes, metadata and module flags of any name. LLVM's code generator
//! ignores those that it does not know, and so does seldag. Any other unknown name is refused.

pub(crate) mod calls;
pub(crate) mod globals;
pub(crate) mod intrinsics;
pub(crate) mod keywords;
pub(crate) mod metadata;
mod strings;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use seldag_base::Diagnostic;

use crate::{GlobalKind, Module};

/// What seldag does about a construct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// The output does what it asks. A target that cannot do so refuses it.
    Honoured,
    /// Ignoring it changes neither the behaviour nor the safety of a correct program.
    Hint,
    /// It gets an error that names it.
    Refused,
}

/// A section of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// Attributes of functions and calls that are keywords.
    FunctionAttribute,
    /// Attributes of parameters, arguments and results.
    ParameterAttribute,
    /// Attributes of functions, calls and variables that are strings.
    StringAttribute,
    /// What else the definition of a global can say.
    GlobalProperty,
    /// Entries of `llvm.module.flags`.
    ModuleFlag,
    /// The kinds of metadata that are attached to instructions and globals.
    Attachment,
    /// Metadata of the module.
    NamedMetadata,
    /// The tags of operand bundles.
    OperandBundle,
    /// Calling conventions.
    Convention,
    /// The intrinsics that belong to no target, without `llvm.`.
    Intrinsic,
}

/// One entry of the table.
#[derive(Clone, Debug)]
pub struct Construct {
    /// Which kind of thing it is.
    pub category: Category,
    /// As text spells it.
    pub name: String,
    /// What seldag does about it.
    pub support: Support,
    /// The number that bitcode has for an attribute or a convention.
    pub code: Option<u64>,
}

/// A section that needs no more than names.
struct Names {
    honoured: &'static [&'static str],
    hints: &'static [&'static str],
    refused: &'static [&'static str],
}

impl Names {
    fn refuses(&self, name: &[u8]) -> bool {
        self.refused.iter().any(|refused| refused.as_bytes() == name)
    }

    fn constructs(&self, category: Category) -> Vec<Construct> {
        let mut constructs = Vec::new();
        for (names, support) in [
            (self.honoured, Support::Honoured),
            (self.hints, Support::Hint),
            (self.refused, Support::Refused),
        ] {
            constructs.extend(names.iter().map(|&name| Construct {
                category,
                name: name.into(),
                support,
                code: None,
            }));
        }
        constructs
    }
}

/// The whole table.
pub fn constructs() -> Vec<Construct> {
    [
        keywords::constructs(),
        strings::STRING_ATTRIBUTES.constructs(Category::StringAttribute),
        globals::PROPERTIES.constructs(Category::GlobalProperty),
        metadata::MODULE_FLAGS.constructs(Category::ModuleFlag),
        metadata::ATTACHMENTS.constructs(Category::Attachment),
        metadata::NAMED_METADATA.constructs(Category::NamedMetadata),
        calls::BUNDLES.constructs(Category::OperandBundle),
        calls::conventions(),
        intrinsics::constructs(),
    ]
    .concat()
}

/// The message for a refused construct, such as the `attribute` called `safestack`.
pub(crate) fn refusal(kind: &str, name: &[u8]) -> String {
    format!("the {kind} `{}` is not supported", name.escape_ascii())
}

impl Module {
    /// Refuses what the module and its definitions ask for and seldag cannot give. Such a module
    /// can still be read and printed. Function bodies are checked as they are read and translated.
    pub fn check_support(&self) -> Result<(), Diagnostic> {
        metadata::check_module(self).map_err(|problem| self.error_at(0, problem))?;
        let mut checked_strings = FxHashSet::default();
        for global in self.globals.iter().filter(|global| !global.is_declaration()) {
            if let GlobalKind::Function(function) = &global.kind {
                let blame =
                    |problem| self.error_at(global.offset, problem).in_function(&global.name);
                globals::check(global).map_err(blame)?;
                function.convention.check().map_err(blame)?;
                keywords::check(function.attributes.flags).map_err(blame)?;
                // Most functions share their strings with many others.
                if checked_strings.insert(Arc::as_ptr(&function.attributes.strings)) {
                    strings::check(&function.attributes.strings).map_err(blame)?;
                }
            } else if let Err(problem) = globals::check(global) {
                return Err(self.error_at(
                    global.offset,
                    format!("`@{}`: {problem}", global.name.escape_ascii()),
                ));
            }
        }
        Ok(())
    }
}
