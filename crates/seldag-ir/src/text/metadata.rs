//! Metadata in text. Every node is located, but only tuples are read: for aliasing, weights and module flags.
//!
//! Bodies are read after the module's tables freeze, so aliasing nodes are known by their shape rather than by what
//! they are attached to. A node of an unexpected shape says nothing, which is always safe.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use seldag_base::{AliasTables, ScopeList, TypeNode, TypeNodeData, TypeTag, TypeTagData};

use super::cursor::decimal;
use super::{Cursor, Names, Result};
use crate::ModuleFlag;

/// Deeper type trees and longer scope lists are dropped, since every aliasing query walks them.
const MAX_TYPE_DEPTH: u32 = 64;
const MAX_SCOPES: usize = 64;

#[derive(Default)]
pub(super) struct Metadata {
    /// Where the contents of each node start.
    pub(super) offsets: Names<'static, u32>,
    /// The numbers of the nodes that are tuples.
    pub(super) tuples: Vec<u32>,
    /// Each with whether it marks constant memory.
    pub(super) tags: Names<'static, (TypeTag, bool)>,
    pub(super) scope_lists: Names<'static, ScopeList>,
}

/// An operand of a node, of an attachment or of an intrinsic.
#[derive(Clone)]
pub(super) enum Operand<'a> {
    Node(u32),
    /// A tuple written in place, with its offset.
    Tuple(u32),
    String(Cow<'a, [u8]>),
    Int(u64),
    Other,
}

impl<'a> Cursor<'a> {
    /// An operand that starts with `!`.
    #[inline]
    pub(super) fn metadata_operand(&mut self) -> Result<Operand<'a>> {
        let start = self.offset() as u32;
        self.expect(b'!')?;
        match self.peek() {
            b'0'..=b'9' => self.number().map(Operand::Node),
            b'"' => self.string().map(Operand::String),
            b'{' => self.skip().map(|()| Operand::Tuple(start)),
            _ => {
                self.advance(self.word().len());
                if self.peek() == b'(' { self.skip().map(|()| Operand::Other) } else { Err(self.expected("metadata")) }
            }
        }
    }

    /// An operand that may also be a typed value. It ends at a comma or a closing bracket.
    pub(super) fn any_metadata_operand(&mut self) -> Result<Operand<'a>> {
        self.eat_word("distinct");
        if self.peek() == b'!' {
            return self.metadata_operand();
        }
        let mut operand = Operand::Other;
        if self.keyword(|word| decimal(word.strip_prefix(b"i")?)).is_some() {
            let negated = |word: &[u8]| Some(decimal(word.strip_prefix(b"-")?)?.wrapping_neg());
            operand = self.keyword(|word| decimal(word).or_else(|| negated(word))).map_or(operand, Operand::Int);
        }
        while !matches!(self.peek(), b',' | b'}' | b')') {
            self.skip()?;
        }
        Ok(operand)
    }
}

impl Metadata {
    /// The operands of a tuple. Anything else has none.
    pub(super) fn tuple<'a>(&self, text: &'a [u8], node: &Operand) -> Result<Vec<Operand<'a>>> {
        let offset = match *node {
            Operand::Node(number) => self.offsets.get_number(number),
            Operand::Tuple(offset) => Some(offset),
            _ => None,
        };
        let mut cursor = Cursor::new(text, offset.map_or(text.len(), |offset| offset as usize));
        let mut operands = Vec::new();
        if cursor.eat(b'!') && cursor.eat(b'{') && !cursor.eat(b'}') {
            operands.push(cursor.any_metadata_operand()?);
            while cursor.eat(b',') {
                operands.push(cursor.any_metadata_operand()?);
            }
            cursor.expect(b'}')?;
        }
        Ok(operands)
    }

    pub(super) fn module_flags(&self, text: &[u8]) -> Result<Vec<(Box<[u8]>, ModuleFlag)>> {
        let list = self.offsets.get_text(b"llvm.module.flags").map_or(Operand::Other, Operand::Tuple);
        let mut flags = Vec::new();
        for flag in self.tuple(text, &list)? {
            match &self.tuple(text, &flag)?[..] {
                [_, Operand::String(key), Operand::Int(value)] => flags.push((key[..].into(), ModuleFlag::Int(*value))),
                [_, Operand::String(key), Operand::String(value)] => {
                    flags.push((key[..].into(), ModuleFlag::String(value[..].into())));
                }
                _ => {}
            }
        }
        Ok(flags)
    }

    pub(super) fn decode_aliasing(&mut self, text: &[u8]) -> Result<AliasTables> {
        let read = |&number: &u32| Ok((number, self.tuple(text, &Operand::Node(number))?));
        let tuples = self.tuples.iter().map(read).collect::<Result<_>>()?;
        let mut decoder = AliasDecoder { tuples: &tuples, types: FxHashMap::default(), tables: AliasTables::default() };
        for &number in &self.tuples {
            if let Some(tag) = decoder.tag(&tuples[&number]) {
                self.tags.insert(super::Name::Number(number), tag);
            } else if let Some(list) = decoder.scope_list(&tuples[&number]) {
                self.scope_lists.insert(super::Name::Number(number), list);
            }
        }
        Ok(decoder.tables)
    }
}

struct AliasDecoder<'a> {
    tuples: &'a FxHashMap<u32, Vec<Operand<'a>>>,
    /// A node that is being decoded has no type yet, which ends any cycle.
    types: FxHashMap<u32, Option<TypeNode>>,
    tables: AliasTables,
}

impl AliasDecoder<'_> {
    fn tag(&mut self, operands: &[Operand]) -> Option<(TypeTag, bool)> {
        let [Operand::Node(base), Operand::Node(access), Operand::Int(offset), rest @ ..] = operands else {
            return None;
        };
        let tag = TypeTagData { base: self.type_node(*base, 0)?, access: self.type_node(*access, 0)?, offset: *offset };
        Some((self.tables.tags.push(tag), matches!(rest, [Operand::Int(1)])))
    }

    fn type_node(&mut self, number: u32, depth: u32) -> Option<TypeNode> {
        if let Some(&known) = self.types.get(&number) {
            return known;
        }
        self.types.insert(number, None);
        let [Operand::String(_), members @ ..] = &self.tuples.get(&number)?[..] else { return None };
        let mut field = |member: &[Operand]| match *member {
            _ if depth == MAX_TYPE_DEPTH => None,
            [Operand::Node(field), Operand::Int(offset)] => Some((offset, self.type_node(field, depth + 1)?)),
            [Operand::Node(parent)] => Some((0, self.type_node(parent, depth + 1)?)),
            _ => None,
        };
        let fields: Vec<_> = members.chunks(2).map(&mut field).collect::<Option<_>>()?;
        let node = fields.is_sorted_by_key(|field| field.0).then(|| self.tables.types.push(TypeNodeData { fields }));
        self.types.insert(number, node);
        node
    }

    fn scope_list(&mut self, operands: &[Operand]) -> Option<ScopeList> {
        let scope = |operand: &Operand| {
            let &Operand::Node(scope) = operand else { return None };
            let [_, Operand::Node(domain), ..] = self.tuples.get(&scope)?[..] else { return None };
            Some((domain, scope))
        };
        let scopes: Vec<_> = operands.iter().map(scope).collect::<Option<_>>()?;
        (1..=MAX_SCOPES).contains(&scopes.len()).then(|| self.tables.scope_lists.push(scopes))
    }
}
