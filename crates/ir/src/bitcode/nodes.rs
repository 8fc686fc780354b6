//! Decodes the record of a metadata node into the fields that text names.

use std::sync::OnceLock;

use seldag_base::WideInt;

use super::error::Result;
use super::metadata_index::{DISTINCT_TUPLE, TUPLE};
use super::record::{BitcodeRecord, signed};
use super::tables::BitcodeTables;
use crate::ids::Node;
use crate::metadata::node::{Field, NodeData, NodeKind};
use crate::module::data::Module;

/// The kind of a record, and its fields after the first operand, which has flags.
///
/// A bare name is a number. `!` marks zero or one more than the number of an item, and `=` the
/// number itself. `?` marks a size: a number, unless the flags say that it is an item, as they do
/// from LLVM 21 on. `_` is left out.
fn layout(code: u64) -> (NodeKind, &'static str) {
    match code {
        TUPLE | DISTINCT_TUPLE => (NodeKind::Tuple, ""),
        7 => {
            (NodeKind::Location, "line column =scope !inlinedAt isImplicitCode atomGroup atomRank")
        }
        13 => (NodeKind::Subrange, "!count !lowerBound !upperBound !stride"),
        14 => (NodeKind::Enumerator, "_ !name"),
        15 => (NodeKind::BasicType, "tag !name ?size align encoding flags _ dataSize"),
        16 => (NodeKind::File, "!filename !directory checksumkind !checksum !source"),
        17 => (
            NodeKind::DerivedType,
            "tag !name !file line !scope !baseType ?size align ?offset flags !extraData _ \
             !annotations",
        ),
        18 => (
            NodeKind::CompositeType,
            "tag !name !file line !scope !baseType ?size align ?offset flags !elements runtimeLang \
             !vtableHolder !templateParams !identifier !discriminator !dataLocation !associated \
             !allocated !rank !annotations",
        ),
        19 => (NodeKind::SubroutineType, "flags !types cc"),
        20 => (
            NodeKind::CompileUnit,
            "language !file !producer isOptimized !flags runtimeVersion !splitDebugFilename \
             emissionKind !enums !retainedTypes _ !globals !imports dwoId !macros \
             splitDebugInlining debugInfoForProfiling nameTableKind rangesBaseAddress !sysroot \
             !sdk",
        ),
        21 => (
            NodeKind::Subprogram,
            "!scope !name !linkageName !file line !type scopeLine !containingType spFlags \
             virtualIndex flags !unit !templateParams !declaration !retainedNodes _ !thrownTypes \
             !annotations !targetFuncName keyInstructions",
        ),
        22 => (NodeKind::LexicalBlock, "!scope !file line column"),
        23 => (NodeKind::LexicalBlockFile, "!scope !file discriminator"),
        24 => (NodeKind::Namespace, "!scope !name"),
        25 => (NodeKind::TemplateTypeParameter, "!name !type defaulted"),
        26 => (NodeKind::TemplateValueParameter, "tag !name !type defaulted !value"),
        27 => (
            NodeKind::GlobalVariable,
            "!scope !name !linkageName !file line !type isLocal isDefinition !declaration \
             !templateParams align !annotations",
        ),
        28 => {
            (NodeKind::LocalVariable, "!scope !name !file line !type arg flags align !annotations")
        }
        29 => (NodeKind::Expression, ""),
        31 => (NodeKind::ImportedEntity, "tag !scope !entity line !name !file !elements"),
        32 => (
            NodeKind::Module,
            "!file !scope !name !configMacros !includePath !apinotes line isDecl",
        ),
        33 => (NodeKind::Macro, "type line !name !value"),
        34 => (NodeKind::MacroFile, "type line !file !nodes"),
        37 => (NodeKind::GlobalVariableExpression, "!var !expr"),
        40 => (NodeKind::Label, "!scope !name !file line column"),
        _ => (NodeKind::Other, ""),
    }
}

/// The location that follows an instruction. It has no flags.
const INSTRUCTION_LOCATION: (NodeKind, &str) =
    (NodeKind::Location, "line column !scope !inlinedAt isImplicitCode atomGroup atomRank");

/// One more than the highest code that has a layout.
const CODES: usize = 41;

/// The words of the layout of a record with `code`, or of a location among the instructions. Nodes
/// are decoded often, so each layout is split only once.
fn split_layout(code: u64, is_in_code: bool) -> (NodeKind, &'static [&'static str]) {
    static WORDS: [OnceLock<Vec<&str>>; CODES + 1] = [const { OnceLock::new() }; CODES + 1];
    let (kind, names) = if is_in_code { INSTRUCTION_LOCATION } else { layout(code) };
    if names.is_empty() {
        return (kind, &[]);
    }
    let row = if is_in_code { CODES } else { code as usize };
    (kind, WORDS[row].get_or_init(|| names.split_ascii_whitespace().collect()))
}

impl BitcodeTables {
    pub(crate) fn node<'a>(&'a self, module: &'a Module, node: Node) -> Result<NodeData<'a>> {
        let mut record = BitcodeRecord::default();
        let (items, is_in_code) = self.node_record(&module.input, node, &mut record)?;
        let (kind, names) = split_layout(record.code(), is_in_code);
        let mut operands = record.operands();
        let flags = if is_in_code || kind == NodeKind::Tuple { 0 } else { operands.next()? };
        let optional = |number: u64| {
            number.checked_sub(1).map_or(Ok(Field::Null), |number| items.field(module, number))
        };
        let item_sizes_flag = if kind == NodeKind::CompositeType { 4 } else { 2 };
        let has_item_sizes = flags & item_sizes_flag != 0;

        let is_distinct = flags & 1 != 0 || record.code() == DISTINCT_TUPLE;
        let mut node = NodeData { kind, is_distinct, fields: Vec::new(), operands: Vec::new() };
        if !names.is_empty() {
            node.fields.reserve_exact(operands.0.len());
        }
        for (name, &number) in names.iter().zip(operands.0) {
            let (name, field) = match name.as_bytes() {
                [b'_'] => continue,
                [b'!', name @ ..] => (name, optional(number)?),
                [b'=', name @ ..] => (name, items.field(module, number)?),
                [b'?', name @ ..] if has_item_sizes => (name, optional(number)?),
                [b'?', name @ ..] | name => (name, Field::Number(number.into())),
            };
            if !matches!(field, Field::Null) {
                node.fields.push((name, field));
            }
        }
        // In a namespace this flag is `exportSymbols`, and in an enumerator `isUnsigned`.
        let has_flag = flags & 2 != 0;
        match (kind, operands.0) {
            (NodeKind::Tuple, items) => {
                node.operands = items.iter().map(|&item| optional(item)).collect::<Result<_>>()?
            }
            (NodeKind::Expression, items) => {
                node.operands.extend(items.iter().map(|&item| Field::Number(item.into())))
            }
            (NodeKind::Namespace, _) => {
                node.fields.push((b"exportSymbols", Field::Number(has_flag.into())))
            }
            (NodeKind::Enumerator, [width, _, words @ ..]) => {
                let bits = WideInt::from_words(
                    (*width).clamp(1, 128) as u32,
                    words.iter().map(|&word| signed(word)),
                );
                let value = if has_flag { bits } else { bits.sign_extend(128) }.low_u128() as i128;
                node.fields.push((b"value", Field::Number(value)));
                node.fields.push((b"isUnsigned", Field::Number(has_flag.into())));
            }
            _ => {}
        }
        Ok(node)
    }
}
