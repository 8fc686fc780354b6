//! Metadata in text. A [`Node`] is the offset of the `!` that its contents start with.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use seldag_base::WideInt;

use super::cursor::{Cursor, Result};
use super::scan::decimal;
use super::tables::TextTables;
use crate::ids::Node;
use crate::metadata::debug::{DebugFlags, EMISSION_KINDS, SubprogramFlags};
use crate::metadata::node::{Field, NodeData, NodeKind};

impl Cursor<'_> {
    /// Steps over a node that is written in place.
    pub(super) fn skip_node(&mut self) -> Result<Node> {
        let node = Node::new(self.offset());
        self.expect(b'!')?;
        let kind = self.word();
        self.advance(kind.len());
        let open = if kind.is_empty() { b'{' } else { b'(' };
        if self.peek() != open {
            return Err(self.expected("metadata"));
        }
        self.skip()?;
        Ok(node)
    }

    /// Goes to the comma or the bracket that ends an operand.
    pub(super) fn skip_operand(&mut self) -> Result<()> {
        let mut angles = 0;
        while angles > 0 || !matches!(self.peek(), b',' | b'}' | b')') {
            match self.peek() {
                b'<' => angles += 1,
                b'>' => angles -= 1,
                _ => {}
            }
            self.skip()?;
        }
        Ok(())
    }
}

impl TextTables {
    /// A numbered node, or one that is written in place.
    pub(super) fn node_reference(&self, cursor: &mut Cursor) -> Result<Node> {
        if !cursor.ahead(1).is_ascii_digit() {
            return cursor.skip_node();
        }
        let start = cursor.offset();
        let number = cursor.numbered(b'!')?;
        self.nodes
            .get_number(number)
            .ok_or_else(|| cursor.error_at(start, format!("`!{number}` is not defined")))
    }

    /// A field or an operand, up to the comma or the bracket after it.
    pub(super) fn field<'a>(&self, cursor: &mut Cursor<'a>) -> Result<Field<'a>> {
        cursor.eat_word("distinct");
        if cursor.peek() == b'!' && cursor.ahead(1) != b'"' {
            return self.node_reference(cursor).map(Field::Node);
        }
        if cursor.eat(b'!') || cursor.peek() == b'"' {
            return cursor.string().map(Field::String);
        }
        if cursor.eat_word("ptr") && cursor.peek() == b'@' {
            return Ok(self.globals.get(&cursor.name(b'@')?).map_or(Field::Null, Field::Global));
        }
        // The type of a number, such as `i32`, is not kept.
        cursor.keyword(|word| decimal(word.strip_prefix(b"i")?));
        let mut bits = cursor.keyword(number);
        while cursor.eat(b'|') {
            bits = Some(bits.unwrap_or(0) | cursor.keyword(number).unwrap_or(0));
        }
        cursor.skip_operand()?;
        Ok(bits.map_or(Field::Null, Field::Number))
    }

    pub(crate) fn node<'a>(&self, text: &'a [u8], node: Node) -> Result<NodeData<'a>> {
        let mut cursor = Cursor::new(text, node.index());
        cursor.expect(b'!')?;
        let name = cursor.word();
        cursor.advance(name.len());
        let kind = NodeKind::from_keyword(name).unwrap_or(NodeKind::Other);
        let is_distinct = text[..node.index()].trim_ascii_end().ends_with(b"distinct");
        let mut node = NodeData { kind, is_distinct, fields: Vec::new(), operands: Vec::new() };
        let close = if kind == NodeKind::Tuple { b'}' } else { b')' };
        cursor.advance(1);
        let mut has_more = kind != NodeKind::Other && cursor.peek() != close;
        while has_more {
            if matches!(kind, NodeKind::Tuple | NodeKind::Expression) {
                node.operands.push(self.field(&mut cursor)?);
            } else {
                let name = &cursor.rest()[..cursor.word_length(0)];
                cursor.advance(name.len());
                cursor.expect(b':')?;
                node.fields.push((name, self.field(&mut cursor)?));
            }
            has_more = cursor.eat(b',');
            if !has_more {
                cursor.expect(close)?;
            }
        }
        add_default(&mut node);
        Ok(node)
    }
}

/// States the one field of a kind that is not zero when text leaves it out.
fn add_default(node: &mut NodeData) {
    let (name, number) = match node.kind {
        NodeKind::BasicType => ("tag", gimli::DW_TAG_base_type.0),
        NodeKind::TemplateValueParameter => ("tag", gimli::DW_TAG_template_value_parameter.0),
        NodeKind::MacroFile => ("type", gimli::DW_MACINFO_start_file.0.into()),
        NodeKind::GlobalVariable => ("isDefinition", 1),
        NodeKind::CompileUnit => ("splitDebugInlining", 1),
        _ => return,
    };
    if *node.field(name) == Field::Null {
        node.fields.push((name.as_bytes(), Field::Number(number.into())));
    }
}

/// What a literal or a name stands for.
fn number(word: &[u8]) -> Option<i128> {
    let name = || std::str::from_utf8(word).unwrap_or_default();
    match word {
        _ if let Some(small) = decimal(word) => Some(small.into()),
        [b'0'..=b'9' | b'-', ..] => Some(WideInt::from_decimal(128, word)?.low_u128() as i128),
        b"false" | b"zeroinitializer" => Some(0),
        b"true" => Some(1),
        _ if let Some(flag) = name().strip_prefix("DIFlag") => {
            Some(DebugFlags::from_name(flag).map_or(0, |flag| flag.bits().into()))
        }
        _ if let Some(flag) = name().strip_prefix("DISPFlag") => {
            Some(SubprogramFlags::from_name(flag).map_or(0, |flag| flag.bits().into()))
        }
        [b'A'..=b'Z', ..] => NAMED_NUMBERS.get(name()).map(|&number| number.into()),
        _ => None,
    }
}

static NAMED_NUMBERS: LazyLock<FxHashMap<Cow<str>, u16>> = LazyLock::new(|| {
    let mut names = FxHashMap::default();
    let mut add =
        |name: Option<&'static str>, number| names.extend(name.map(|name| (name.into(), number)));
    // Vendors number their tags from 0x4080 and their languages from 0x8000.
    for number in (0..0x100).chain(0x4080..0x4300).chain(0x8000..0x8100) {
        add(gimli::DwTag(number).static_string(), number);
        add(gimli::DwLang(number).static_string(), number);
    }
    for number in 0..=u8::MAX {
        add(gimli::DwOp(number).static_string(), number.into());
        add(gimli::DwAte(number).static_string(), number.into());
        add(gimli::DwCc(number).static_string(), number.into());
        add(gimli::DwVirtuality(number).static_string(), number.into());
        add(gimli::DwMacinfo(number).static_string(), number.into());
    }
    let checksums = ["CSK_None", "CSK_MD5", "CSK_SHA1", "CSK_SHA256"];
    for list in [EMISSION_KINDS, checksums, ["Default", "GNU", "None", "Apple"]] {
        for (number, name) in (0..).zip(list) {
            add(Some(name), number);
        }
    }
    let operators = [
        "fragment",
        "convert",
        "tag_offset",
        "entry_value",
        "implicit_pointer",
        "arg",
        "extract_bits_sext",
        "extract_bits_zext",
    ];
    for (number, name) in (0x1000..).zip(operators) {
        names.insert(format!("DW_OP_LLVM_{name}").into(), number);
    }
    names
});
