//! Functions, variables and aliases.

use std::sync::Arc;

use seldag_base::Align;

use super::linkage::{CodeModel, Linkage, SanitizerMark, TlsModel, UnnamedAddress, Visibility};
use crate::bitcode::tables::BodyBits;
use crate::code::attributes::{
    Convention, FunctionAttributes, ParameterAttributes, StringAttribute, find_string,
};
use crate::code::body::Body;
use crate::code::values::Value;
use crate::ids::{Comdat, Global, Node};
use crate::metadata::node::Attachment;
use crate::text::tables::{BodyText, TEXT_BYTES_PER_VALUE};
use crate::types::ty::Type;

/// What all globals have.
#[derive(Clone, Debug)]
pub struct GlobalData {
    /// Empty for one that only has a number, such as `@0`.
    pub name: Box<[u8]>,
    /// What it is, with what only that kind has.
    pub kind: GlobalKind,
    /// The type of a variable's contents, or a function's signature.
    pub value_type: Type,
    /// That of its address.
    pub address_space: u32,
    /// How the linker treats it.
    pub linkage: Linkage,
    /// Which shared objects can see it.
    pub visibility: Visibility,
    /// Stated, or implied by the linkage or the visibility.
    pub is_dso_local: bool,
    /// Where its address means nothing.
    pub unnamed_address: Option<UnnamedAddress>,
    /// Given if each thread has its own copy.
    pub thread_local: Option<TlsModel>,
    /// The section that it asks for.
    pub section: Option<Box<[u8]>>,
    /// The group that it is kept or dropped with.
    pub comdat: Option<Comdat>,
    /// The alignment that it asks for.
    pub align: Option<Align>,
    /// From `!associated`: the linker keeps it only if it keeps that global.
    pub associated: Option<Global>,
    /// The loadable partition that it belongs to.
    pub partition: Option<Box<[u8]>>,
    /// The code model that a variable asks for.
    pub code_model: Option<CodeModel>,
    /// What sanitizers are told about a variable.
    pub sanitizer_marks: Vec<SanitizerMark>,
    /// The string attributes of a variable. A function has its own in its [`FunctionAttributes`].
    pub strings: Option<Arc<Vec<StringAttribute>>>,
    /// `externally_initialized`: a variable may not hold its initializer when the program starts.
    pub is_externally_initialized: bool,
    /// Its byte offset in the text of the module, or zero.
    pub offset: u32,
    pub(crate) attachments: Vec<(Attachment, Node)>,
}

/// The values here are among [`Module::constants`](crate::Module::constants).
#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// Code.
    Function(Function),
    /// Data.
    Variable {
        /// A declaration has none.
        initializer: Option<Value>,
        /// Whether it is never written.
        is_constant: bool,
    },
    /// Another name for an address.
    Alias {
        /// That address.
        aliasee: Value,
    },
    /// A function that is chosen when the program is loaded.
    IFunc {
        /// The function that chooses it.
        resolver: Value,
    },
}

/// What a function has besides its code. The values are among
/// [`Module::constants`](crate::Module::constants).
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// How its arguments are passed.
    pub convention: Convention,
    /// Its own attributes.
    pub attributes: FunctionAttributes,
    /// Those of its result.
    pub result: ParameterAttributes,
    /// Those of each parameter.
    pub parameters: Vec<ParameterAttributes>,
    /// The function that an unwinder asks about its landing pads.
    pub personality: Option<Value>,
    /// Data to put just before the entry.
    pub prefix: Option<Value>,
    /// Data to put at the entry.
    pub prologue: Option<Value>,
    pub(crate) source: Option<BodySource>,
}

/// Where the code of a function is to be had.
#[derive(Clone, Debug)]
pub(crate) enum BodySource {
    Text(BodyText),
    Bitcode(BodyBits),
    Built(Box<Body>),
}

impl Function {
    /// Whether it has code, if only for an optimiser to look at.
    pub fn has_body(&self) -> bool {
        self.source.is_some()
    }

    /// Roughly how much code it has, for comparing with other functions of the module. Zero for a
    /// declaration.
    pub fn size_estimate(&self) -> usize {
        match &self.source {
            None => 0,
            Some(BodySource::Text(text)) => text.length(),
            Some(BodySource::Bitcode(bits)) => bits.length,
            Some(BodySource::Built(body)) => body.value_count() * TEXT_BYTES_PER_VALUE,
        }
    }
}

impl GlobalData {
    /// A global of which nothing else is known yet.
    pub(crate) fn new(linkage: Linkage, visibility: Visibility, is_dso_local: bool) -> Self {
        let is_hidden = visibility != Visibility::Default && linkage != Linkage::ExternWeak;
        Self {
            name: Box::default(),
            kind: GlobalKind::Variable { initializer: None, is_constant: false },
            value_type: Type::VOID,
            address_space: 0,
            linkage,
            visibility,
            is_dso_local: is_dso_local || is_hidden || linkage.is_local(),
            unnamed_address: None,
            thread_local: None,
            section: None,
            comdat: None,
            align: None,
            associated: None,
            partition: None,
            code_model: None,
            sanitizer_marks: Vec::new(),
            strings: None,
            is_externally_initialized: false,
            offset: 0,
            attachments: Vec::new(),
        }
    }

    /// The value of a string attribute of a variable or a function, such as `bss-section`.
    pub fn string(&self, key: &str) -> Option<&str> {
        match &self.kind {
            GlobalKind::Function(function) => function.attributes.string(key),
            _ => find_string(self.strings.as_ref()?, key),
        }
    }

    /// The function, if it is one.
    pub fn as_function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// Where its code is, if it is a function that has any.
    pub(crate) fn body_source(&self) -> Option<&BodySource> {
        self.as_function()?.source.as_ref()
    }

    /// Whether the object file only refers to it. That includes `available_externally` definitions.
    pub fn is_declaration(&self) -> bool {
        self.linkage == Linkage::AvailableExternally
            || matches!(
                self.kind,
                GlobalKind::Function(Function { source: None, .. })
                    | GlobalKind::Variable { initializer: None, .. }
            )
    }

    /// Whether it is an intrinsic or a list such as `llvm.used`, which have no symbol.
    pub fn is_reserved(&self) -> bool {
        self.name.starts_with(b"llvm.")
    }
}
