//! Assembles inline and module assembly into the same packets that the compiler makes, and by the
//! same rules.
//!
//! The user's packets stay as they are written. A branch to a label of the same piece of code is
//! resolved here, and gains an extender if it has to; any other name is left to the linker.

mod instruction;
mod template;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use seldag_base::{Align, IndexVec};
use seldag_machine::{AddressId, Block, Function};
use seldag_object::assembler::{Assembled, Collector, Dialect, Reader, Scope, Statement};
use seldag_object::{Address, Binary, Symbol};

pub use self::template::SYNTAX;
use super::check::check;
use super::encode::{Encoder, is_linkable};
use super::operation::{Link, Operation};
use super::packet::{MOST_WORDS, Packet};
use crate::object::is_reserved_word;
use crate::table::Format;
use crate::{Subtarget, op};

const DIALECT: Dialect = Dialect {
    is_mnemonic: |word| {
        is_reserved_word(word.as_bytes()) || ["jump", "jumpr", "dealloc_return"].contains(&word)
    },
    has_hash_comments: false,
    aligns_by_exponent: false,
    own_directives: &[],
};

const NOP_PACKET: [u8; 4] = 0x7f00_c000u32.to_le_bytes();

type Item = seldag_object::assembler::Item<Packet>;

/// Items that lie in a row.
#[derive(Clone, Debug, Default)]
pub struct Run {
    items: Vec<Item>,
    /// The place of each of its labels among the offsets of blocks.
    labels: Vec<Block>,
    /// Padding is made of `nop`s, and not of zeros.
    is_code: bool,
    /// Where it lies, once it has been measured.
    pub extent: std::ops::Range<u32>,
}

/// Assembles the pieces of text of one function, or of the module.
pub struct Assembler {
    subtarget: Subtarget,
    /// It is taken out while it reads.
    collector: Option<Collector<Packet>>,
    /// The function's own addresses.
    operands: Rc<IndexVec<AddressId, Address>>,
    /// The function's addresses, then those that the text adds.
    pub addresses: IndexVec<AddressId, Address>,
    /// The function's blocks, then the text's labels.
    pub offsets: IndexVec<Block, u32>,
    /// The labels that lie in the function.
    labels: FxHashMap<String, Block>,
    parsed: FxHashMap<String, Operation>,
}

impl Assembler {
    /// `scope` tells its labels from those of other functions.
    pub fn new(
        subtarget: Subtarget,
        scope: String,
        addresses: IndexVec<AddressId, Address>,
        blocks: usize,
    ) -> Self {
        Self {
            subtarget,
            collector: Some(Collector::new(DIALECT, scope)),
            operands: Rc::new(addresses.clone()),
            addresses,
            offsets: IndexVec::filled(0, blocks),
            labels: FxHashMap::default(),
            parsed: FxHashMap::default(),
        }
    }

    /// Gives the part of `text` that stays in the section where it starts. An error quotes the
    /// statement at fault.
    pub fn assemble(&mut self, text: &str) -> Result<Run, String> {
        let (mut collector, operands) =
            (self.collector.take().expect("reading does not nest"), self.operands.clone());
        let parse = |first: &str, reader: &mut Reader, items: &mut Vec<Item>| {
            self.packet(first, reader).map(|packet| items.push(Item::Instruction(packet)))
        };
        let items = collector.read(text, parse, |address| Function::unmask(&operands, address));
        self.collector = Some(collector);
        let mut home = self.run(items?, true);
        home.items.push(Item::Align(Align::of(4)));
        self.labels.extend(home.labels());
        Ok(home)
    }

    fn run(&mut self, items: Vec<Item>, is_code: bool) -> Run {
        let labels = items
            .iter()
            .filter(|item| matches!(item, Item::Label(_)))
            .map(|_| self.offsets.push(0))
            .collect();
        Run { items, labels, is_code, extent: 0..0 }
    }

    /// The instructions up to a closing brace.
    fn bundle(&mut self, reader: &mut Reader) -> Result<Packet, String> {
        let mut packet = Packet::default();
        while let Some(Statement::Instruction(text)) = reader.read()? {
            if let Some(suffix) = text.strip_prefix('}') {
                packet.ends_loop =
                    match suffix.replace([' ', '\t'], "").to_ascii_lowercase().as_str() {
                        "" => None,
                        ":endloop0" => Some(0),
                        ":endloop1" => Some(1),
                        other => return Err(format!("`{other}` is not supported after a packet")),
                    };
                return Ok(packet);
            }
            if packet.operations.len() == MOST_WORDS {
                return Err("a packet has at most four instructions".into());
            }
            packet.operations.push(self.operation(text, reader.scope)?);
        }
        Err("a packet has no `}`".into())
    }

    fn packet(&mut self, first: &str, reader: &mut Reader) -> Result<Packet, String> {
        let packet = match first {
            "{" => self.bundle(reader)?,
            _ => Packet {
                operations: [self.operation(first, reader.scope)?][..].into(),
                ..Packet::default()
            },
        };
        // Until its label is known, a short branch is taken to need no extender.
        let mut shortest = packet.clone();
        shortest
            .operations
            .iter_mut()
            .filter(|operation| is_branch_to_name(operation))
            .for_each(|branch| branch.is_extended = false);
        finish(&mut shortest, self.subtarget)?;
        Ok(packet)
    }

    fn operation(&mut self, text: &str, scope: &Scope) -> Result<Operation, String> {
        if let Some(&operation) = self.parsed.get(text).filter(|_| scope.is_context_free()) {
            return Ok(operation);
        }
        let (mut operation, mut address) = instruction::parse(text, scope, self.subtarget)?;
        address.iter_mut().for_each(|address| Function::unmask(&self.operands, address));
        match address {
            Some(address) if !is_linkable(&operation, address.modifier) => {
                return Err("no relocation fits this operand".into());
            }
            Some(address) => {
                operation.link =
                    Some(Link::Address(self.addresses.push(address.clone()), address.modifier))
            }
            None => _ = self.parsed.insert(text.into(), operation),
        }
        Ok(operation)
    }

    /// Finishes the packets of a run of the function, now that all of its labels are known.
    pub fn bind(&self, run: &mut Run) -> Result<(), String> {
        run.bind(&self.labels, &self.addresses, self.subtarget)
    }

    /// Lays out and encodes what went to other sections.
    pub fn finish(&mut self) -> Result<Assembled, String> {
        let mut collector = self.collector.take().expect("it finishes once");
        collector.finish(|items, is_code| {
            let run = self.run(items, is_code);
            self.encode_alone(run)
        })
    }

    /// Encodes a run that is part of no function, and tells what it must be aligned to.
    pub fn encode_alone(&mut self, mut run: Run) -> Result<(Binary, Align), String> {
        run.bind(&run.labels().collect(), &self.addresses, self.subtarget)?;
        run.measure(0, &mut self.offsets);
        while run.lengthen_branches(&self.offsets, self.subtarget)? {
            run.measure(0, &mut self.offsets);
        }
        let mut encoder = Encoder {
            binary: Binary::default(),
            addresses: &self.addresses,
            offsets: &self.offsets,
        };
        run.encode(&mut encoder);
        Ok((encoder.binary, run.align()))
    }
}

fn is_branch_to_name(operation: &Operation) -> bool {
    operation.link.is_some()
        && operation.row().extendable_field().is_some_and(|field| field.format == Format::Target)
}

fn finish(packet: &mut Packet, subtarget: Subtarget) -> Result<(), String> {
    if packet.operations.is_empty() {
        packet.operations.push(Operation::plain(op::A2_nop, &[]));
    }
    if !packet.fits(subtarget) {
        return Err("these instructions do not fit one packet".into());
    }
    packet.words.clear();
    packet.finish(subtarget);
    check(packet, subtarget).map_err(|rule| format!("in this packet, {rule}"))
}

impl Run {
    fn labels(&self) -> impl Iterator<Item = (String, Block)> {
        let names = self.items.iter().filter_map(|item| {
            if let Item::Label(name) = item { Some(name.clone()) } else { None }
        });
        names.zip(self.labels.iter().copied())
    }

    fn bind(
        &mut self,
        labels: &FxHashMap<String, Block>,
        addresses: &IndexVec<AddressId, Address>,
        subtarget: Subtarget,
    ) -> Result<(), String> {
        for item in &mut self.items {
            let Item::Instruction(packet) = item else { continue };
            for branch in
                packet.operations.iter_mut().filter(|operation| is_branch_to_name(operation))
            {
                if let Some(Link::Address(address, _)) = branch.link
                    && let Address { symbol: Symbol::Named(name), offset: 0, .. } =
                        &addresses[address]
                    && let Some(&label) = labels.get(name.as_ref())
                {
                    (branch.link, branch.is_extended) = (Some(Link::Block(label)), false);
                }
            }
            finish(packet, subtarget)?;
        }
        Ok(())
    }

    /// What the start of its function or section must be aligned to.
    pub fn align(&self) -> Align {
        let need = |item: &Item| match *item {
            Item::Align(align) => align,
            Item::Instruction(_) => Align::of(4),
            _ => Align::BYTE,
        };
        self.items.iter().map(need).max().unwrap_or_default()
    }

    /// Notes where its labels lie if it starts at `offset`, and gives its end.
    pub fn measure(&mut self, mut offset: u32, offsets: &mut IndexVec<Block, u32>) -> u32 {
        self.extent.start = offset;
        let mut labels = self.labels.iter();
        for item in &self.items {
            if let Item::Label(_) = item
                && let Some(&label) = labels.next()
            {
                offsets[label] = offset;
            }
            offset += item.size(offset, Packet::size);
        }
        self.extent.end = offset;
        offset
    }

    /// Extends each branch that falls short, and tells whether there was one.
    pub fn lengthen_branches(
        &mut self,
        offsets: &IndexVec<Block, u32>,
        subtarget: Subtarget,
    ) -> Result<bool, String> {
        let (mut offset, mut has_grown) = (self.extent.start, false);
        for item in &mut self.items {
            let start = offset;
            offset += item.size(offset, Packet::size);
            let Item::Instruction(packet) = item else { continue };
            let falls_short =
                |branch: &&mut Operation| match (branch.link, branch.row().extendable_field()) {
                    (Some(Link::Block(label)), Some(field)) => {
                        !branch.is_extended
                            && !field.fits(offsets[label].wrapping_sub(start) as i32)
                    }
                    _ => false,
                };
            if packet
                .operations
                .iter_mut()
                .filter(falls_short)
                .map(|branch| branch.is_extended = true)
                .count()
                > 0
            {
                finish(packet, subtarget)
                    .map_err(|_| "a branch in assembly text is too far for its packet")?;
                has_grown = true;
            }
        }
        Ok(has_grown)
    }

    pub fn encode(&self, encoder: &mut Encoder) {
        for item in &self.items {
            match item {
                Item::Instruction(packet) => encoder.packet(packet),
                _ => item.encode_data(
                    &mut encoder.binary,
                    if self.is_code { &NOP_PACKET } else { &[0] },
                ),
            }
        }
    }
}
