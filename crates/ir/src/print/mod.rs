//! The printer of LLVM's text format. Reading what it prints gives the same code.
//!
//! It prints what the readers keep, which is all that can change the code or its debug information.
//! Hints for the optimiser, such as `inlinehint` or `!range`, are gone. It is linear in its output.

mod attributes;
mod constants;
mod instructions;
mod metadata;
mod names;

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;
use seldag_base::Diagnostic;

pub use names::LocalNames;
pub(crate) use names::identifier;
use names::quoted;

use crate::{
    Attachment, Block, Body, Function, Global, GlobalData, GlobalKind, Linkage, Module, TlsModel,
    Value, Visibility,
};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// Spells a module, or pieces of one.
pub struct Printer<'a> {
    module: &'a Module,
    out: String,
    /// Filled when first needed: the number of each global that has no name.
    global_numbers: FxHashMap<Global, usize>,
    /// Filled when first needed: the names of each function's blocks, by the number that a
    /// `blockaddress` has.
    addressed_blocks: FxHashMap<Global, FxHashMap<u32, String>>,
    attribute_groups: Vec<String>,
    group_numbers: FxHashMap<String, usize>,
    nodes: metadata::Numbering,
}

impl Module {
    /// The whole module as text. Bodies and metadata that have not been read yet may turn out to be
    /// malformed.
    pub fn print(&self) -> Result<String> {
        let mut printer = Printer::new(self);
        printer.nodes = metadata::Numbering::with_aliasing(self);
        printer.module().map(|()| printer.out)
    }
}

impl<'a> Printer<'a> {
    /// It takes constant time.
    pub fn new(module: &'a Module) -> Self {
        Self {
            module,
            out: String::new(),
            global_numbers: FxHashMap::default(),
            addressed_blocks: FxHashMap::default(),
            attribute_groups: Vec::new(),
            group_numbers: FxHashMap::default(),
            nodes: metadata::Numbering::default(),
        }
    }

    /// An instruction, without its metadata.
    pub fn instruction_text(
        &mut self,
        body: &Body,
        names: &LocalNames,
        instruction: Value,
    ) -> String {
        self.instruction(body, names, instruction);
        std::mem::take(&mut self.out)
    }

    /// The start of a function's definition, up to its attributes.
    pub fn header_text(&mut self, function: Global, body: &Body, names: &LocalNames) -> String {
        write!(self, "define ");
        self.signature(function, Some(&(body, names.clone())));
        std::mem::take(&mut self.out)
    }

    /// A value as an operand spells it, without its type.
    pub fn value_text(&mut self, body: &Body, names: &LocalNames, value: Value) -> String {
        self.value(body, names, value);
        std::mem::take(&mut self.out)
    }

    /// Lets `write!` append to the text, which cannot fail.
    fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        let _ = self.out.write_fmt(arguments);
    }

    /// Writes `text` if `condition` holds.
    fn word(&mut self, condition: bool, text: &str) {
        self.out += if condition { text } else { "" };
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            self.word(position > 0, ", ");
            write(self, item);
        }
    }

    /// Leaves one empty line before what follows.
    fn paragraph(&mut self) {
        self.word(!self.out.is_empty() && !self.out.ends_with("\n\n"), "\n");
    }

    fn module(&mut self) -> Result {
        let module = self.module;
        self.header();
        for global in module.globals.indices() {
            match &module.globals[global].kind {
                GlobalKind::Function(_)
                    if crate::upgrade::is_outdated(&module.types, &module.globals[global]) => {}
                GlobalKind::Function(function) => self.function(global, function)?,
                _ => self.variable_or_alias(global)?,
            }
        }
        self.paragraph();
        for (number, attributes) in std::mem::take(&mut self.attribute_groups).iter().enumerate() {
            writeln!(self, "attributes #{number} = {{{attributes} }}");
        }
        self.paragraph();
        self.metadata()?;
        self.out.truncate(self.out.len() - usize::from(self.out.ends_with("\n\n")));
        Ok(())
    }

    fn header(&mut self) {
        let module = self.module;
        let settings = [
            ("source_filename =", module.source_filename.as_deref()),
            ("target datalayout =", module.stated_layout.as_deref().map(str::as_bytes)),
            ("target triple =", module.triple.as_deref().map(str::as_bytes)),
        ];
        let assembly = module.assembly.split_inclusive(|&byte| byte == b'\n');
        for (key, text) in settings
            .into_iter()
            .chain(assembly.map(|line| ("module asm", line.strip_suffix(b"\n"))))
        {
            text.into_iter().for_each(|text| writeln!(self, "{key} {}", quoted(text)));
        }
        self.paragraph();
        module.types.definitions().for_each(|definition| writeln!(self, "{definition}"));
        self.paragraph();
        for comdat in module.comdats.iter() {
            writeln!(self, "${} = comdat {}", identifier(&comdat.name), comdat.selection.keyword());
        }
        self.paragraph();
    }

    fn linkage(&mut self, global: &GlobalData) {
        let is_external_variable =
            matches!(global.kind, GlobalKind::Variable { initializer: None, .. });
        if global.linkage != Linkage::External || is_external_variable {
            write!(self, "{} ", global.linkage.keyword());
        }
        self.word(global.is_dso_local && !global.linkage.is_local(), "dso_local ");
        if global.visibility != Visibility::Default {
            write!(self, "{} ", global.visibility.keyword());
        }
    }

    /// What may follow the type of a variable, or the parameters of a function.
    fn address_properties(&mut self, global: &GlobalData) {
        global
            .unnamed_address
            .into_iter()
            .for_each(|unnamed| write!(self, " {}", unnamed.keyword()));
        if global.address_space != 0 {
            write!(self, " addrspace({})", global.address_space);
        }
    }

    fn placement(&mut self, global: &GlobalData, separator: &str) {
        let comdat = global.comdat.map(|comdat| &self.module.comdats[comdat].name);
        global
            .section
            .iter()
            .for_each(|section| write!(self, "{separator}section {}", quoted(section)));
        if let Some(partition) = &global.partition {
            write!(self, "{separator}partition {}", quoted(partition));
        }
        if let Some(model) = global.code_model {
            write!(self, "{separator}code_model \"{}\"", model.keyword());
        }
        for mark in &global.sanitizer_marks {
            write!(self, "{separator}{}", mark.keyword());
        }
        comdat
            .into_iter()
            .for_each(|name| write!(self, "{separator}comdat(${})", identifier(name)));
        global
            .align
            .into_iter()
            .for_each(|align| write!(self, "{separator}align {}", align.bytes()));
    }

    fn global_attachments(&mut self, global: Global, separator: &str) -> Result {
        for (kind, node) in self.module.attachments(global)? {
            if matches!(kind, Attachment::Debug | Attachment::Associated) {
                write!(self, "{separator}!{} ", kind.keyword());
                self.reference(node);
            }
        }
        Ok(())
    }

    fn variable_or_alias(&mut self, global: Global) -> Result {
        let (module, data) = (self.module, &self.module.globals[global]);
        self.global_name(global);
        write!(self, " = ");
        self.linkage(data);
        self.out.pop();
        match data.thread_local {
            Some(TlsModel::GeneralDynamic) => write!(self, " thread_local"),
            Some(model) => write!(self, " thread_local({})", model.keyword()),
            None => {}
        }
        let ty = module.types.display(data.value_type);
        if let GlobalKind::Variable { initializer, is_constant } = data.kind {
            self.address_properties(data);
            write!(self, " {} {ty}", if is_constant { "constant" } else { "global" });
            self.word(initializer.is_some(), " ");
            initializer.into_iter().for_each(|value| self.constant(&module.constants, value));
            self.placement(data, ", ");
            self.global_attachments(global, ", ")?;
            if let Some(strings) = &data.strings {
                self.string_attributes(strings);
            }
        } else if let GlobalKind::Alias { aliasee: target }
        | GlobalKind::IFunc { resolver: target } = data.kind
        {
            data.unnamed_address
                .into_iter()
                .for_each(|unnamed| write!(self, " {}", unnamed.keyword()));
            write!(
                self,
                " {} {ty}, ",
                if matches!(data.kind, GlobalKind::Alias { .. }) { "alias" } else { "ifunc" }
            );
            // An expression here is written without its type.
            match module.constants.as_global(target) {
                Some(_) => self.typed_constant(&module.constants, target),
                None => self.constant(&module.constants, target),
            }
        }
        writeln!(self);
        Ok(())
    }

    fn function(&mut self, global: Global, function: &Function) -> Result {
        let (module, data) = (self.module, &self.module.globals[global]);
        let body = function.source.is_some().then(|| module.body_with_names(global)).transpose()?;
        let code = body.as_deref().map(|body| (body, LocalNames::new(body)));
        self.paragraph();
        write!(self, "{}", if code.is_some() { "define" } else { "declare" });
        if code.is_none() {
            self.global_attachments(global, " ")?;
        }
        write!(self, " ");
        self.linkage(data);
        self.signature(global, code.as_ref());
        self.address_properties(data);
        self.attribute_group(&function.attributes);
        self.placement(data, " ");
        for (key, value) in [
            ("prefix", function.prefix),
            ("prologue", function.prologue),
            ("personality", function.personality),
        ] {
            if let Some(value) = value {
                write!(self, " {key} ");
                self.typed_constant(&module.constants, value);
            }
        }
        if let Some((body, names)) = &code {
            self.global_attachments(global, " ")?;
            if let Some([signature, hash]) = module.function_type_words(global)? {
                write!(self, " !func_sanitize !{{i32 {signature}, i32 {hash}}}");
            }
            self.body(body, names)?;
        }
        writeln!(self, "\n");
        Ok(())
    }

    fn signature(&mut self, global: Global, code: Option<&(&Body, LocalNames)>) {
        let (types, function) = (&self.module.types, self.module.function(global));
        let signature = types.signature(self.module.globals[global].value_type);
        self.convention_and_result(function.convention, function.result);
        write!(self, "{} ", types.display(signature.result));
        self.global_name(global);
        write!(self, "(");
        let is_intrinsic = self.module.globals[global].is_reserved();
        self.list(
            signature.parameters.iter().zip(&function.parameters).enumerate(),
            |printer, (at, (&ty, &declared))| {
                write!(printer, "{}", types.display(ty));
                printer.parameter_attributes(declared, is_intrinsic);
                code.into_iter().for_each(|(body, names)| {
                    write!(printer, " {}", names.value(body, body.parameters()[at]))
                });
            },
        );
        self.word(
            signature.is_variadic,
            if signature.parameters.is_empty() { "..." } else { ", ..." },
        );
        write!(self, ")");
    }

    fn body(&mut self, body: &Body, names: &LocalNames) -> Result {
        let mut records: FxHashMap<Value, Vec<_>> = FxHashMap::default();
        body.debug_records()
            .iter()
            .for_each(|record| records.entry(record.before).or_default().push(record));
        write!(self, " {{");
        for block in body.blocks() {
            self.label(body, names, block);
            for &instruction in body.instructions(block) {
                for record in records.get(&instruction).into_iter().flatten() {
                    self.debug_record(body, names, record)?;
                }
                write!(self, "  ");
                self.instruction(body, names, instruction);
                self.attachments(body, instruction);
                writeln!(self);
            }
        }
        write!(self, "}}");
        Ok(())
    }

    /// The entry's number goes without saying.
    fn label(&mut self, body: &Body, names: &LocalNames, block: Block) {
        writeln!(self);
        if block != Body::ENTRY || body.names.blocks.contains_key(&block) {
            writeln!(self, "{}:", &names.block(body, block).to_string()[1..]);
        }
    }
}
