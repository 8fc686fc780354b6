//! How names and strings are spelt, and the numbers of what has no name.

use std::fmt::{self, Display, Write};

use seldag_base::IndexVec;

use super::Printer;
use crate::{Block, Body, Global, Type, Value};

/// A string in quotes.
pub(crate) fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |out| {
        write!(out, "\"{}\"", escaped(bytes, |byte| matches!(byte, b' '..=b'~') && byte != b'"'))
    })
}

pub(super) fn escaped(bytes: &[u8], is_kept: fn(u8) -> bool) -> impl Display {
    fmt::from_fn(move |out| {
        bytes.iter().try_for_each(|&byte| match is_kept(byte) && byte != b'\\' {
            true => out.write_char(byte.into()),
            false => write!(out, "\\{byte:02X}"),
        })
    })
}

pub(super) fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-')
}

/// A name without its sigil, in quotes if it needs them.
pub(crate) fn identifier(name: &[u8]) -> impl Display {
    let is_bare = name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().copied().all(is_plain);
    fmt::from_fn(
        move |out| if is_bare { escaped(name, is_plain).fmt(out) } else { quoted(name).fmt(out) },
    )
}

/// What a function's parameters, blocks and instructions are called: their own names, or numbers in
/// their order.
#[derive(Clone, Debug, Default)]
pub struct LocalNames {
    values: IndexVec<Value, Option<u32>>,
    blocks: IndexVec<Block, Option<u32>>,
}

impl LocalNames {
    /// It holds until the body is edited.
    pub fn new(body: &Body) -> Self {
        let (mut values, mut blocks) =
            (IndexVec::filled(None, body.value_count()), IndexVec::new());
        let mut numbers = 0..;
        let needs_number = |value: &&Value| {
            body.ty(**value) != Type::VOID && !body.names.values.contains_key(value)
        };
        body.parameters()
            .iter()
            .filter(needs_number)
            .for_each(|&parameter| values[parameter] = numbers.next());
        for block in body.blocks() {
            blocks.push(if body.names.blocks.contains_key(&block) { None } else { numbers.next() });
            body.instructions(block)
                .iter()
                .filter(needs_number)
                .for_each(|&value| values[value] = numbers.next());
        }
        Self { values, blocks }
    }

    /// Such as `%47` or `%sum`.
    pub fn value<'a>(&self, body: &'a Body, value: Value) -> impl Display + use<'a> {
        local(
            body.names.values.get(&value).map(|name| &name[..]),
            self.values.get(value).copied().flatten(),
        )
    }

    /// Such as `%3` or `%loop`.
    pub fn block<'a>(&self, body: &'a Body, block: Block) -> impl Display + use<'a> {
        local(body.names.blocks.get(&block).map(|name| &name[..]), self.blocks[block])
    }
}

fn local(name: Option<&[u8]>, number: Option<u32>) -> impl Display {
    fmt::from_fn(move |out| match (name, number) {
        (Some(name), _) => write!(out, "%{}", identifier(name)),
        (None, Some(number)) => write!(out, "%{number}"),
        (None, None) => out.write_str("<no value>"),
    })
}

impl Printer<'_> {
    pub(super) fn global_name(&mut self, global: Global) {
        let globals = &self.module.globals;
        if !globals[global].name.is_empty() {
            return write!(self, "@{}", identifier(&globals[global].name));
        }
        if self.global_numbers.is_empty() {
            self.global_numbers =
                globals.indices().filter(|&each| globals[each].name.is_empty()).zip(0..).collect();
        }
        let number = self.global_numbers[&global];
        write!(self, "@{number}");
    }

    /// The block that a `blockaddress` names. If its function is malformed, printing that will say
    /// so.
    pub(super) fn addressed_block(&mut self, function: Global, number: u32) {
        let blocks = self.addressed_blocks.entry(function).or_insert_with(|| {
            let Ok(body) = self.module.body_with_names(function) else { return Default::default() };
            let names = LocalNames::new(&body);
            let entry =
                |block| Some((body.address_number(block)?, names.block(&body, block).to_string()));
            body.blocks().filter_map(entry).collect()
        });
        self.out += blocks.get(&number).map_or("<no block>", String::as_str);
    }
}
