//! A module: its functions, variables and aliases, and all that their bodies share.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use seldag_base::{AliasTables, Align, Diagnostic, IndexVec};

use crate::attachments::AliasNodes;
use crate::attributes::find_string;
use crate::bitcode::{self, BodyBits};
use crate::text::{self, BodyText};
use crate::verify::{verify_body, verify_module};
use crate::{
    Attachment, Body, Convention, DataLayout, FunctionAttributes, Node, ParameterAttributes,
    StringAttribute, Type, Types, Value, Values, keywords,
};

seldag_base::index! {
    /// A function, a variable, an alias or an ifunc. The variables come first and the functions
    /// last, each in the order of the input.
    pub struct Global = "@g";
}

seldag_base::index! {
    /// A group of sections that the linker keeps or drops together.
    pub struct Comdat = "comdat";
}

keywords! {
    /// How the linker treats definitions of one name.
    #[non_exhaustive]
    pub enum Linkage {
        External = "external",
        ExternWeak = "extern_weak",
        Private = "private",
        Internal = "internal",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
    }
}

impl Linkage {
    /// Whether no other module can name it.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }
}

keywords! {
    /// Whether other shared objects can see or replace a symbol.
    pub enum Visibility { Default = "default", Hidden = "hidden", Protected = "protected", }
}

keywords! {
    /// Where the address of a global means nothing, so that it may share its bytes with another.
    pub enum UnnamedAddress { Everywhere = "unnamed_addr", InModule = "local_unnamed_addr", }
}

keywords! {
    /// How code finds a thread-local variable, from the most general way to the cheapest.
    #[derive(PartialOrd, Ord)]
    pub enum TlsModel {
        GeneralDynamic = "generaldynamic",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

keywords! {
    /// Which of several groups with one name the linker keeps.
    pub enum ComdatSelection {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

keywords! {
    /// How far from the code a variable may be.
    pub enum CodeModel { Tiny = "tiny", Small = "small", Kernel = "kernel", Medium = "medium", Large = "large", }
}

keywords! {
    /// What a sanitizer is told about a variable.
    pub enum SanitizerMark {
        NoAddress = "no_sanitize_address",
        NoHardwareAddress = "no_sanitize_hwaddress",
        MemoryTag = "sanitize_memtag",
        DynamicInitializer = "sanitize_address_dyninit",
    }
}

/// What a [`Comdat`] stands for.
#[derive(Clone, Debug)]
pub struct ComdatData {
    /// Without its `$`.
    pub name: Box<[u8]>,
    /// Which group of that name the linker keeps.
    pub selection: ComdatSelection,
}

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
    /// Its byte offset in the text of the module, or zero.
    pub offset: u32,
    pub(crate) attachments: Vec<(Attachment, Node)>,
}

/// The values here are among [`Module::constants`].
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

/// What a function has besides its code. The values are among [`Module::constants`].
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
    /// Roughly how much code it has, for comparing with other functions of the module. Zero for a
    /// declaration.
    pub fn size_estimate(&self) -> usize {
        match &self.source {
            None => 0,
            Some(BodySource::Text(text)) => text.length(),
            Some(BodySource::Bitcode(bits)) => bits.length,
            Some(BodySource::Built(body)) => body.value_count() * 40,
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

/// A module flag whose value is a number or a string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModuleFlag {
    /// A number.
    Int(u64),
    /// A string.
    String(Box<[u8]>),
}

/// One translation unit.
#[derive(Clone)]
pub struct Module {
    /// What diagnostics call the input.
    pub file_name: String,
    /// The file that the front end read.
    pub source_filename: Option<Box<[u8]>>,
    /// The `target triple`.
    pub triple: Option<String>,
    /// The `target datalayout`, as the input spells it.
    pub stated_layout: Option<String>,
    /// Every line of `module asm`, each with its newline.
    pub assembly: Vec<u8>,
    /// Its compound types and its data layout.
    pub types: Types,
    /// Its variables, aliases and functions.
    pub globals: IndexVec<Global, GlobalData>,
    /// The groups that globals are in.
    pub comdats: IndexVec<Comdat, ComdatData>,
    /// The initializers and the other constants that globals refer to.
    pub constants: Values,
    /// What its aliasing metadata says.
    pub alias_tables: AliasTables,
    /// By name, such as `PIC Level` and `PIE Level`.
    pub flags: Vec<(Box<[u8]>, ModuleFlag)>,
    pub(crate) alias_nodes: AliasNodes,
    pub(crate) named_metadata: FxHashMap<Box<[u8]>, Vec<Node>>,
    /// The globals that were not in the input.
    pub(crate) added_names: FxHashMap<Box<[u8]>, Global>,
    pub(crate) input: Vec<u8>,
    pub(crate) source: Source,
}

/// What the names and numbers in the input stand for.
#[derive(Clone)]
pub(crate) enum Source {
    Text(Arc<text::Tables>),
    Bitcode(Arc<bitcode::Tables>),
}

/// Reads and verifies everything but the function bodies, from text or from bitcode.
///
/// `choose_layout` is given the triple and the data layout that the input states. It returns the
/// layout to use, which is the caller's chance to supply a target's or to refuse a wrong one.
pub fn read(
    file_name: &str,
    input: Vec<u8>,
    choose_layout: impl FnOnce(Option<&str>, Option<DataLayout>) -> Result<DataLayout, Diagnostic>,
) -> Result<Module, Diagnostic> {
    let read = || {
        let reader = if bitcode::is_bitcode(&input) { bitcode::read } else { text::read };
        let (mut module, tuples) = reader(input, choose_layout)?;
        module.file_name = file_name.to_owned();
        module.decode_tuples(&tuples)?;
        verify_module(&module).map(|()| module)
    };
    read().map_err(|error| error.in_file(file_name))
}

impl Module {
    pub(crate) fn new(types: Types) -> Self {
        Self {
            file_name: String::new(),
            source_filename: None,
            triple: None,
            stated_layout: None,
            assembly: Vec::new(),
            types,
            globals: IndexVec::new(),
            comdats: IndexVec::new(),
            constants: Values::default(),
            alias_tables: AliasTables::default(),
            flags: Vec::new(),
            alias_nodes: AliasNodes::default(),
            named_metadata: FxHashMap::default(),
            added_names: FxHashMap::default(),
            input: Vec::new(),
            source: Source::Text(Arc::default()),
        }
    }

    /// The global with this name, which has no `@`.
    pub fn global_named(&self, name: &[u8]) -> Option<Global> {
        let read = match &self.source {
            Source::Text(tables) => tables.globals.get_text(name),
            Source::Bitcode(tables) => tables.names.get(name).copied(),
        };
        read.or_else(|| self.added_names.get(name).copied())
    }

    /// The value of a numeric module flag.
    pub fn flag(&self, name: &str) -> Option<u64> {
        self.flags.iter().find_map(|flag| match flag {
            (key, ModuleFlag::Int(value)) if **key == *name.as_bytes() => Some(*value),
            _ => None,
        })
    }

    /// The value of a module flag that is a string.
    pub fn string_flag(&self, name: &str) -> Option<&[u8]> {
        self.flags.iter().find_map(|flag| match flag {
            (key, ModuleFlag::String(value)) if **key == *name.as_bytes() => Some(&value[..]),
            _ => None,
        })
    }

    /// Panics if `global` is not a function.
    pub fn function(&self, global: Global) -> &Function {
        self.globals[global].as_function().expect("the global is a function")
    }

    /// The functions whose code goes into the object file.
    pub fn defined_functions(&self) -> impl Iterator<Item = Global> {
        let is_defined =
            |global: &GlobalData| global.as_function().is_some() && !global.is_declaration();
        self.globals.indices().filter(move |&global| is_defined(&self.globals[global]))
    }

    /// Copies in a function of another module, with more attributes. Its signature and code must
    /// have only scalar types, and name no global.
    pub fn adopt_function(
        &mut self,
        home: &Self,
        name: &[u8],
        attributes: FunctionAttributes,
    ) -> Result<Global, Diagnostic> {
        if self.global_named(name).is_some() {
            return Err(self.error_at(0, format!("the name `{}` is reserved", name.escape_ascii())));
        }
        let original =
            home.global_named(name).ok_or_else(|| home.error_at(0, "the function is not there"))?;
        let own_signature = |ty| {
            let signature = home.types.signature(ty);
            self.types.function(signature.result, signature.parameters, signature.is_variadic)
        };
        let (mut function, mut body) = (home.function(original).clone(), home.body(original)?);
        body.calls.iter_mut().for_each(|site| site.signature = own_signature(site.signature));
        function.attributes.flags |= attributes.flags;
        function.attributes.strings = attributes.strings;
        function.source = Some(BodySource::Built(Box::new(body)));
        let value_type = own_signature(home.globals[original].value_type);
        let kind = GlobalKind::Function(function);
        let global = self.globals.push(GlobalData {
            kind,
            value_type,
            offset: 0,
            ..home.globals[original].clone()
        });
        Ok(global)
    }

    /// Reads and verifies the code of a function, for compiling it. Scalable vectors have their
    /// whole length in it, so that `vscale` is one.
    pub fn body(&self, function: Global) -> Result<Body, Diagnostic> {
        let mut body = self.read_body(function, false)?;
        self.multiply_out_vscale(function, &mut body)
            .map_err(|error| error.in_function(&self.globals[function].name))?;
        Ok(body)
    }

    pub(crate) fn read_body(
        &self,
        function: Global,
        keeps_names: bool,
    ) -> Result<Body, Diagnostic> {
        let global = &self.globals[function];
        let body = match (
            global.as_function().and_then(|function| function.source.as_ref()),
            &self.source,
        ) {
            (Some(BodySource::Text(text)), Source::Text(tables)) => {
                text::read_body(self, tables, function, *text, keeps_names)
            }
            (Some(BodySource::Bitcode(bits)), Source::Bitcode(tables)) => {
                tables.read_body(self, function, *bits, keeps_names)
            }
            (Some(BodySource::Built(body)), _) => Ok(Body::clone(body)),
            _ => Err(self.error_at(global.offset, "there is no body")),
        };
        let verified = body.and_then(|body| self.verify(function, &body).map(|()| body));
        verified.map_err(|error| error.in_file(&self.file_name).in_function(&global.name))
    }

    /// Checks that `body` is valid code for `function`.
    pub fn verify(&self, function: Global, body: &Body) -> Result<(), Diagnostic> {
        verify_body(self, function, body)
            .map_err(|error| error.in_function(&self.globals[function].name))
    }

    /// An error at the offset of a global or of an instruction's [`Origin`](crate::Origin).
    #[cold]
    pub fn error_at(&self, offset: u32, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::new(message).in_file(&self.file_name);
        if offset == 0 { error } else { error.at(&self.input, offset as usize) }
    }
}
