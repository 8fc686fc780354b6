//! The syntax of metadata, which the reader looks at only where it needs a node.

use crate::ids::Node;
use crate::metadata::fields::FieldClass;
use crate::metadata::node::{Field, NodeKind};
use crate::text::cursor::Result;
use crate::text::parser::ModuleParser;
use crate::text::scan::decimal;
use crate::types::ty::Type;

/// The kinds that LLVM has and seldag does not read.
const UNREAD_KINDS: &str = "DIArgList DIAssignID DICommonBlock DIFixedPointType DIGenericSubrange \
    DIObjCProperty DIStringType DISubrangeType GenericDINode";

impl<'a> ModuleParser<'a> {
    /// Goes through every token, and checks each node and each reference to one.
    pub(super) fn check_all_nodes(&mut self) -> Result<()> {
        let mut is_distinct = false;
        while !self.rest().is_empty() {
            let here = self.cursor;
            if self.peek() == b'!' {
                self.check_node(is_distinct)?;
            } else if self.rest().starts_with(b"#dbg_") {
                self.check_record()?;
            }
            self.cursor = here;
            is_distinct = self.word() == b"distinct";
            let length = self.token_length();
            if self.peek() == b'"' { self.skip()? } else { self.advance(length) }
        }
        Ok(())
    }

    /// That of a word, a sigil with its name, or one sign.
    fn token_length(&self) -> usize {
        let is_sigil = matches!(self.peek(), b'!' | b'%' | b'@' | b'$' | b'#' | b'^');
        if is_sigil { 1 + self.word_length(1) } else { self.word_length(0).max(1) }
    }

    fn check_node(&mut self, is_distinct: bool) -> Result<()> {
        if self.ahead(1).is_ascii_digit() {
            self.tables.node_reference(&mut self.cursor)?;
            let has_contents = self.peek() == b'(';
            return if has_contents {
                Err(self.error("a number is no kind of node"))
            } else {
                Ok(())
            };
        }
        let start = self.offset();
        self.advance(1);
        if self.peek() == b'"' {
            self.skip()?;
            let is_defined = self.peek() == b'=';
            return if is_defined { Err(self.error("a string cannot be defined")) } else { Ok(()) };
        }
        if self.eat(b'{') {
            return self.list(b'}', Self::check_item);
        }
        let name = self.word();
        self.advance(name.len());
        if name.is_empty() || !self.eat(b'(') {
            return Ok(());
        }
        match NodeKind::from_keyword(name) {
            _ if UNREAD_KINDS.split(' ').any(|kind| kind.as_bytes() == name) => Ok(()),
            Some(NodeKind::Expression) => self.list(b')', |parser| {
                let is_named =
                    [b"DW_OP_", b"DW_ATE"].iter().any(|it| parser.word().starts_with(*it));
                if is_named { parser.skip() } else { parser.number::<u64>().map(drop) }
            }),
            Some(kind) => {
                let is_definition = self.check_fields(start, kind)?;
                if !is_distinct && (is_definition || kind == NodeKind::CompileUnit) {
                    return Err(self.error_at(start, "this node must be `distinct`"));
                }
                Ok(())
            }
            None => Err(self.error_at(start, "there is no such kind of node")),
        }
    }

    /// Like [`attachment`](Self::attachment), which would take a number for a name.
    pub(super) fn named_attachment(&mut self) -> Result<(&'a [u8], Node)> {
        if self.ahead(1).is_ascii_digit() {
            return Err(self.expected("the name of a kind of metadata"));
        }
        self.attachment()
    }

    fn check_record(&mut self) -> Result<()> {
        let start = self.offset();
        // Each `v` is a value or a node, and each `n` a node.
        let operands = match self.name(b'#')?.text() {
            b"dbg_value" | b"dbg_declare" | b"dbg_declare_value" => "vnnn",
            b"dbg_assign" => "vnnnvnn",
            b"dbg_label" => "nn",
            _ => return Err(self.error_at(start, "there is no such kind of record")),
        };
        for (position, operand) in operands.chars().enumerate() {
            self.expect(if position == 0 { b'(' } else { b',' })?;
            if operand == 'n' || self.peek() == b'!' {
                self.tables.node_reference(&mut self.cursor)?;
                continue;
            }
            let ty = self.value_type()?;
            if self.peek() == b'%' {
                self.name(b'%')?;
            } else {
                self.constant(&mut Default::default(), ty)?;
            }
        }
        self.expect(b')')
    }

    /// An item of a tuple, or the value of a field that takes metadata.
    fn check_item(&mut self) -> Result<()> {
        if self.eat_word("null") {
            return Ok(());
        }
        if self.peek() != b'!' {
            return self.typed_constant(&mut Default::default()).map(drop);
        }
        self.tables.field(&mut self.cursor).map(drop)
    }

    /// Returns whether they are those of a function's definition.
    fn check_fields(&mut self, start: usize, kind: NodeKind) -> Result<bool> {
        let mut names = Vec::new();
        let mut is_definition = false;
        self.list(b')', |parser| {
            let name = &parser.rest()[..parser.word_length(0)];
            let class = parser.at(parser.offset(), kind.field_class(name))?;
            names.push(name);
            parser.advance(name.len());
            parser.expect(b':')?;
            if name == b"spFlags" {
                let flags = parser.tables.field(&mut parser.cursor.clone())?;
                let definition = crate::metadata::debug::SubprogramFlags::Definition.bits();
                is_definition =
                    matches!(flags, Field::Number(bits) if bits as u64 & definition != 0);
            }
            parser.check_field(name, class)
        })?;
        self.at(start, kind.check_field_names(&names))?;
        if kind == NodeKind::CompileUnit
            && names.contains(&&b"language"[..]) == names.contains(&&b"sourceLanguageName"[..])
        {
            return Err(self.error_at(start, "a compile unit needs one language"));
        }
        if names.contains(&&b"checksum"[..]) != names.contains(&&b"checksumkind"[..]) {
            return Err(self.error_at(start, "`checksum` and `checksumkind` go together"));
        }
        Ok(is_definition)
    }

    fn check_field(&mut self, name: &[u8], class: FieldClass) -> Result<()> {
        let is_number = matches!(self.peek(), b'0'..=b'9' | b'-');
        match class {
            FieldClass::String => self.string().map(drop),
            FieldClass::Boolean if self.eat_word("true") || self.eat_word("false") => Ok(()),
            FieldClass::Boolean => Err(self.expected("`true` or `false`")),
            FieldClass::Count => match name {
                b"column" | b"arg" => self.number::<u16>().map(drop),
                b"dwoId" | b"atomGroup" => self.skip(),
                _ => self.number::<u32>().map(drop),
            },
            FieldClass::NumberOrMetadata if is_number => match name {
                b"size" | b"offset" => self.number::<u64>().map(drop),
                _ => self.literal(Type::I64).map(drop),
            },
            FieldClass::Metadata | FieldClass::NumberOrMetadata => self.check_item(),
            FieldClass::Named => loop {
                let word = self.word();
                if decimal(word).is_none() && !word.starts_with(prefix_of(name)) || word.is_empty()
                {
                    return Err(self.expected(&format!("a value for `{}`", name.escape_ascii())));
                }
                self.skip()?;
                if !self.eat(b'|') {
                    return Ok(());
                }
            },
        }
    }
}

/// What the names that a field takes start with.
fn prefix_of(field: &[u8]) -> &'static [u8] {
    match field {
        b"tag" => b"DW_TAG_",
        b"encoding" => b"DW_ATE_",
        b"language" | b"runtimeLang" => b"DW_LANG_",
        b"flags" => b"DIFlag",
        b"spFlags" => b"DISPFlag",
        b"checksumkind" => b"CSK_",
        b"emissionKind" | b"nameTableKind" => b"",
        _ => b"DW_",
    }
}
