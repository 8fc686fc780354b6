//! Metadata: each node that something refers to, numbered in the order of its first mention.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use seldag_base::ScopeList;

use super::numbering::Numbering;
use super::printer::{Printer, Result};
use crate::code::body::Body;
use crate::code::debug_record::{DebugRecord, DebugRecordKind, DebugValue};
use crate::code::instruction::Kind;
use crate::code::local_names::LocalNames;
use crate::code::values::Value;
use crate::ids::Node;
use crate::metadata::debug::{
    DW_OP_LLVM_ARG, DW_OP_LLVM_CONVERT, DW_OP_LLVM_FRAGMENT, EMISSION_KINDS,
};
use crate::metadata::node::{Field, NodeData, NodeKind};
use crate::spelling::{escaped, is_plain, quoted};
use crate::types::ty::Type;

const BOOLEANS: &str = "debugInfoForProfiling defaulted exportSymbols isArtificial isDecl \
    isDefinition isImplicitCode isLocal isOptimized isUnsigned keyInstructions rangesBaseAddress \
    splitDebugInlining";
/// The fields for which zero is not the same as nothing.
const STATED_ZEROS: &str = "count dwarfAddressSpace extraData isDefinition lowerBound spFlags \
    splitDebugInlining stride upperBound value";

/// The fields that LLVM wants even if they say nothing, with how to say it.
fn required_fields(kind: NodeKind) -> &'static [(&'static str, &'static str)] {
    const NAME: (&str, &str) = ("name", "\"\"");
    match kind {
        NodeKind::File => &[("filename", "\"\""), ("directory", "\"\"")],
        NodeKind::CompileUnit => &[("language", "DW_LANG_C")],
        NodeKind::DerivedType => &[("baseType", "null")],
        NodeKind::SubroutineType => &[("types", "null")],
        NodeKind::Enumerator | NodeKind::Macro => &[NAME],
        NodeKind::TemplateTypeParameter => &[("type", "null")],
        NodeKind::TemplateValueParameter => &[("value", "null")],
        NodeKind::Namespace | NodeKind::ImportedEntity => &[("scope", "null")],
        NodeKind::Module => &[("scope", "null"), NAME],
        NodeKind::LexicalBlockFile => &[("discriminator", "0")],
        NodeKind::Label => &[NAME, ("file", "null"), ("line", "0")],
        NodeKind::Other => &[("tag", "DW_TAG_unspecified_type")],
        _ => &[],
    }
}

impl Printer<'_> {
    pub(super) fn reference(&mut self, node: Node) {
        let Numbering { nodes, numbers, .. } = &mut self.nodes;
        let number = *numbers.entry(node).or_insert_with(|| {
            nodes.push(node);
            nodes.len() - 1
        });
        write!(self, "!{number}");
    }

    pub(super) fn attachments(&mut self, body: &Body, instruction: Value) {
        let aliasing = body.aliasing(instruction);
        let list = |list: Option<ScopeList>| list.map(|list| self.nodes.scope_lists[&list]);
        let attached = [
            ("dbg", body.origin(instruction).debug_node),
            ("tbaa", aliasing.tag.map(|tag| self.nodes.tags[&tag])),
            ("alias.scope", list(aliasing.scopes)),
            ("noalias", list(aliasing.disjoint_scopes)),
        ];
        for (name, node) in attached.into_iter().filter_map(|(name, node)| Some((name, node?))) {
            write!(self, ", !{name} ");
            self.reference(node);
        }
        self.word(aliasing.is_non_null, ", !nonnull !{}");
        self.word(aliasing.is_invariant, ", !invariant.load !{}");
        self.word(aliasing.is_nontemporal, ", !nontemporal !{i32 1}");
        if let Some(number) =
            body.kind(instruction).call().and_then(|call| body.call_site(call).source_location)
        {
            write!(self, ", !srcloc !{{i64 {number}}}");
        }
        if let Some(weights) = body.branch_weights(instruction) {
            write!(self, ", !prof !{{!\"branch_weights\"");
            for weight in weights {
                write!(self, ", i32 {weight}");
            }
            write!(self, "}}");
        }
    }

    pub(super) fn debug_record(
        &mut self,
        body: &Body,
        names: &LocalNames,
        record: &DebugRecord,
    ) -> Result {
        let record = &*as_printed(body, record);
        write!(
            self,
            "    #dbg_{}(",
            if record.kind == DebugRecordKind::Declare { "declare" } else { "value" }
        );
        self.word(record.values.len() != 1, "!DIArgList(");
        self.list(&record.values, |printer, value| match value {
            DebugValue::Local(value) => printer.typed_value(body, names, *value),
            DebugValue::Bits(bits) => {
                write!(printer, "i{} ", bits.width());
                printer.number(Type::int(bits.width()), bits);
            }
            DebugValue::Global(global) => {
                write!(
                    printer,
                    "{:?} ",
                    Type::pointer(printer.module.globals[*global].address_space)
                );
                printer.global_name(*global);
            }
            DebugValue::Unknown => write!(printer, "ptr poison"),
        });
        self.word(record.values.len() != 1, ")");
        write!(self, ", ");
        self.reference(record.variable);
        write!(self, ", ");
        self.expression_node(&self.module.node(record.expression)?);
        write!(self, ", ");
        self.reference(record.location);
        writeln!(self, ")");
        Ok(())
    }

    /// The named metadata, and then every node that has been mentioned, or that those mention.
    pub(super) fn metadata(&mut self) -> Result {
        let module = self.module;
        let mut named: Vec<_> = module.named_metadata.iter().collect();
        named.sort_unstable_by_key(|entry| entry.0);
        for (name, nodes) in named {
            write!(self, "!{} = !{{", escaped(name, is_plain));
            self.list(nodes, |printer, &node| printer.reference(node));
            writeln!(self, "}}");
        }
        self.paragraph();
        // The readers keep no types of numbers. These are the ones that front ends use.
        let flags: FxHashSet<_> = module.named_metadata("llvm.module.flags").iter().collect();
        let mut number = 0;
        while let Some(&node) = self.nodes.nodes.get(number) {
            let data = module.node(node)?;
            write!(self, "!{number} = {}", if data.is_distinct { "distinct " } else { "" });
            match data.kind {
                NodeKind::Tuple => {
                    write!(self, "!{{");
                    self.list(&data.operands, |printer, item| {
                        printer.operand(item, if flags.contains(&node) { 32 } else { 64 })
                    });
                    write!(self, "}}");
                }
                NodeKind::Expression => self.expression_node(&data),
                _ => self.fields(&data),
            }
            writeln!(self);
            number += 1;
        }
        Ok(())
    }

    /// A number gets at least `bits` bits.
    fn operand(&mut self, operand: &Field, bits: u32) {
        match *operand {
            Field::Null => write!(self, "null"),
            Field::Number(number) => {
                // Its significant bits, and one for the sign.
                let needed = 129 - (number ^ number >> 127).leading_zeros();
                write!(self, "i{} {number}", needed.next_power_of_two().max(bits));
            }
            Field::String(ref string) => write!(self, "!{}", quoted(string)),
            Field::Node(node) => self.reference(node),
            Field::Global(global) => {
                write!(self, "{:?} ", Type::pointer(self.module.globals[global].address_space));
                self.global_name(global);
            }
        }
    }

    fn fields(&mut self, node: &NodeData) {
        let is_in =
            |list: &str, name: &[u8]| list.split(' ').any(|listed| listed.as_bytes() == name);
        let is_stated = |name: &[u8], field: &Field| match field {
            Field::Null => false,
            Field::Number(0) => is_in(STATED_ZEROS, name),
            _ => true,
        };
        let stated = node.fields.iter().filter(|(name, field)| is_stated(name, field));
        write!(self, "!{}(", node.kind.keyword());
        self.list(stated, |printer, &(name, ref field)| {
            write!(printer, "{}: ", name.escape_ascii());
            let is_operand = name == b"extraData"
                || (name == b"value" && node.kind == NodeKind::TemplateValueParameter);
            match *field {
                Field::Number(number) if is_in(BOOLEANS, name) => {
                    write!(printer, "{}", number != 0)
                }
                Field::Number(number) if let Some(word) = keyword(name, number) => {
                    write!(printer, "{word}")
                }
                Field::Number(number) if !is_operand => write!(printer, "{number}"),
                Field::String(ref string) if !is_operand => write!(printer, "{}", quoted(string)),
                _ => printer.operand(field, 64),
            }
        });
        for (name, nothing) in required_fields(node.kind) {
            if !is_stated(name.as_bytes(), node.field(name)) {
                self.word(!self.out.ends_with('('), ", ");
                write!(self, "{name}: {nothing}");
            }
        }
        write!(self, ")");
    }

    /// An operator that has no name here is as good as its number.
    fn expression_node(&mut self, node: &NodeData) {
        let mut arguments_left = 0;
        write!(self, "!DIExpression(");
        for (position, item) in node.operands.iter().enumerate() {
            self.word(position > 0, ", ");
            let number = item.as_number().unwrap_or(0) as u64;
            let mut name = None;
            if arguments_left > 0 {
                arguments_left -= 1;
            } else {
                (name, arguments_left) = operator(number);
            }
            match name {
                Some(name) => self.out += name,
                None => write!(self, "{number}"),
            }
        }
        write!(self, ")");
    }
}

/// The name of a field's number.
fn keyword(field: &[u8], number: i128) -> Option<&'static str> {
    match (field, u8::try_from(number).ok()?) {
        (b"tag", tag) => gimli::DwTag(tag.into()).static_string(),
        (b"encoding", encoding @ ..0x80) => gimli::DwAte(encoding).static_string(),
        (b"emissionKind", kind) => EMISSION_KINDS.get(usize::from(kind)).copied(),
        (b"checksumkind", kind @ 1..=3) => {
            Some(["CSK_MD5", "CSK_SHA1", "CSK_SHA256"][usize::from(kind) - 1])
        }
        _ => None,
    }
}

/// The name of an operator, and how many arguments it takes.
fn operator(number: u64) -> (Option<&'static str>, u32) {
    use gimli::{DW_OP_consts, DW_OP_constu, DW_OP_deref_size, DW_OP_plus_uconst, DwOp};
    match number {
        DW_OP_LLVM_FRAGMENT => (Some("DW_OP_LLVM_fragment"), 2),
        DW_OP_LLVM_CONVERT => (Some("DW_OP_LLVM_convert"), 2),
        DW_OP_LLVM_ARG => (Some("DW_OP_LLVM_arg"), 1),
        ..0xa0 => {
            let operator = DwOp(number as u8);
            let takes_one = [DW_OP_constu, DW_OP_consts, DW_OP_plus_uconst, DW_OP_deref_size]
                .contains(&operator);
            (operator.static_string(), takes_one.into())
        }
        _ => (None, 0),
    }
}

/// The links of `#dbg_assign` are not printed. Its values alone would miss what a callee stores, so
/// the record of an `alloca` becomes a declaration, which overrules them.
fn as_printed<'a>(body: &Body, record: &'a DebugRecord) -> Cow<'a, DebugRecord> {
    let is_alloca = |&&(value, _): &&(Value, Node)| matches!(body.kind(value), Kind::Alloca { .. });
    if let (Some(id), [DebugValue::Unknown]) = (record.assignment, &record.values[..])
        && let Some(&(object, _)) =
            body.assignments().iter().take_while(is_alloca).find(|linked| linked.1 == id)
    {
        let values = [DebugValue::Local(object)].into();
        return Cow::Owned(DebugRecord {
            kind: DebugRecordKind::Declare,
            values,
            ..record.clone()
        });
    }
    Cow::Borrowed(record)
}
