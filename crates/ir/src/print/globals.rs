//! A module's header, its variables and its functions.

use rustc_hash::FxHashMap;

use super::printer::{Printer, Result};
use crate::code::body::{Block, Body};
use crate::code::local_names::LocalNames;
use crate::code::values::Value;
use crate::ids::Global;
use crate::metadata::node::Attachment;
use crate::module::global::{Function, GlobalData, GlobalKind};
use crate::module::linkage::{Linkage, TlsModel, Visibility};
use crate::module::upgrade::is_outdated;
use crate::spelling::{identifier, quoted};

impl Printer<'_> {
    pub(super) fn module(&mut self) -> Result {
        let module = self.module;
        self.header();
        for global in module.globals.indices() {
            match &module.globals[global].kind {
                GlobalKind::Function(_) if is_outdated(&module.types, &module.globals[global]) => {}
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
        if self.out.ends_with("\n\n") {
            self.out.pop();
        }
        Ok(())
    }

    fn header(&mut self) {
        let module = self.module;
        let settings = [
            ("source_filename =", module.source_filename.as_deref()),
            ("target datalayout =", module.stated_layout.as_deref().map(str::as_bytes)),
            ("target triple =", module.triple.as_deref().map(str::as_bytes)),
        ];
        for (key, text) in settings {
            if let Some(text) = text {
                writeln!(self, "{key} {}", quoted(text));
            }
        }
        for line in module.assembly.split_inclusive(|&byte| byte == b'\n') {
            if let Some(line) = line.strip_suffix(b"\n") {
                writeln!(self, "module asm {}", quoted(line));
            }
        }
        self.paragraph();
        for definition in module.types.definitions() {
            writeln!(self, "{definition}");
        }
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
        if let Some(unnamed) = global.unnamed_address {
            write!(self, " {}", unnamed.keyword());
        }
        if global.address_space != 0 {
            write!(self, " addrspace({})", global.address_space);
        }
    }

    fn placement(&mut self, global: &GlobalData, separator: &str) {
        let comdat = global.comdat.map(|comdat| &self.module.comdats[comdat].name);
        if let Some(section) = &global.section {
            write!(self, "{separator}section {}", quoted(section));
        }
        if let Some(partition) = &global.partition {
            write!(self, "{separator}partition {}", quoted(partition));
        }
        if let Some(model) = global.code_model {
            write!(self, "{separator}code_model \"{}\"", model.keyword());
        }
        for mark in &global.sanitizer_marks {
            write!(self, "{separator}{}", mark.keyword());
        }
        if let Some(name) = comdat {
            write!(self, "{separator}comdat(${})", identifier(name));
        }
        if let Some(align) = global.align {
            write!(self, "{separator}align {}", align.bytes());
        }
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
        let module = self.module;
        let data = &self.module.globals[global];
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
            self.word(data.is_externally_initialized, " externally_initialized");
            write!(self, " {} {ty}", if is_constant { "constant" } else { "global" });
            if let Some(value) = initializer {
                write!(self, " ");
                self.constant(&module.constants, value);
            }
            self.placement(data, ", ");
            self.global_attachments(global, ", ")?;
            if let Some(strings) = &data.strings {
                self.string_attributes(strings);
            }
        } else if let GlobalKind::Alias { aliasee: target }
        | GlobalKind::IFunc { resolver: target } = data.kind
        {
            if let Some(unnamed) = data.unnamed_address {
                write!(self, " {}", unnamed.keyword());
            }
            let is_alias = matches!(data.kind, GlobalKind::Alias { .. });
            write!(self, " {} {ty}, ", if is_alias { "alias" } else { "ifunc" });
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
        let module = self.module;
        let data = &self.module.globals[global];
        let body = match function.source {
            Some(_) => Some(module.body_with_names(global)?),
            None => None,
        };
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

    pub(super) fn signature(&mut self, global: Global, code: Option<&(&Body, LocalNames)>) {
        let types = &self.module.types;
        let function = self.module.function(global);
        let signature = types.signature(self.module.globals[global].value_type);
        self.convention_and_result(function.convention, function.result);
        write!(self, "{} ", types.display(signature.result));
        self.global_name(global);
        write!(self, "(");
        let is_intrinsic = self.module.globals[global].is_reserved();
        for (position, (&ty, &declared)) in
            signature.parameters.iter().zip(&function.parameters).enumerate()
        {
            self.word(position > 0, ", ");
            write!(self, "{}", types.display(ty));
            self.parameter_attributes(declared, is_intrinsic);
            if let Some((body, names)) = code {
                write!(self, " {}", names.value(body, body.parameters()[position]));
            }
        }
        self.word(
            signature.is_variadic,
            if signature.parameters.is_empty() { "..." } else { ", ..." },
        );
        write!(self, ")");
    }

    fn body(&mut self, body: &Body, names: &LocalNames) -> Result {
        let mut records: FxHashMap<Value, Vec<_>> = FxHashMap::default();
        for record in body.debug_records() {
            records.entry(record.before).or_default().push(record);
        }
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
