//! Assembles inline and module assembly into the same packets that the compiler makes, and by the
//! same rules.
//!
//! The user's packets stay as they are written. A branch to a label of the same piece of code is
//! resolved here, and gains an extender if it has to; any other name is left to the linker.

mod instruction;
mod template;

use rustc_hash::FxHashMap;
use seldag_base::{Align, IndexVec};
use seldag_machine::{AddressId, Block};
use seldag_object::assembler::{
    Assembled, Collector, Dialect, Reader, Scope, SourceText, Statement,
};
use seldag_object::buffer::{CodeBuffer, Round};
use seldag_object::{Address, Binary, Symbol};

pub use self::template::SYNTAX;
use super::check::check;
use super::encode::{Encoder, is_linkable};
use super::operation::{Link, Operation};
use super::packet::{MAX_WORDS, Packet};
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

/// The rounds of relaxation that ask for no margin, in text that is part of no function. Such a
/// round packs nothing again, so there can be many.
const EXACT_ROUNDS: u32 = 32;

type Item = seldag_object::assembler::Item<Packet>;

/// Items that lie in a row.
#[derive(Clone, Debug, Default)]
pub struct Run {
    items: Vec<Item>,
    /// The number of each of its labels, in order. They are numbered after the function's blocks.
    labels: Vec<Block>,
    /// Padding is made of `nop`s, and not of zeros.
    is_code: bool,
}

/// Assembles the pieces of text of one function, or of the module.
pub struct Assembler {
    subtarget: Subtarget,
    /// It is taken out while it reads.
    collector: Option<Collector<Packet>>,
    /// The function's addresses, then those that the text adds.
    pub addresses: IndexVec<AddressId, Address>,
    /// Counts the function's blocks, then the text's labels.
    pub label_count: usize,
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
            addresses,
            label_count: blocks,
            labels: FxHashMap::default(),
            parsed: FxHashMap::default(),
        }
    }

    /// Gives the part of `source` that stays in the section where it starts. An error quotes the
    /// statement at fault.
    pub fn assemble(&mut self, source: &SourceText) -> Result<Run, String> {
        let mut collector = self.collector.take().expect("reading does not nest");
        let items = collector.read(source, |first, reader, items| {
            items.push(Item::Instruction(self.packet(first, reader)?));
            Ok(())
        });
        self.collector = Some(collector);
        let mut home = self.run(items?, true);
        home.items.push(Item::Align(Align::of(4)));
        self.labels.extend(home.labels());
        Ok(home)
    }

    fn run(&mut self, items: Vec<Item>, is_code: bool) -> Run {
        let first = self.label_count;
        self.label_count += items.iter().filter(|item| matches!(item, Item::Label(_))).count();
        let labels = (first..self.label_count).map(Block::new).collect();
        Run { items, labels, is_code }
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
            if packet.operations.len() == MAX_WORDS {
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
        for operation in &mut shortest.operations {
            if is_branch_to_name(operation) {
                operation.is_extended = false;
            }
        }
        finish(&mut shortest, self.subtarget)?;
        Ok(packet)
    }

    fn operation(&mut self, text: &str, scope: &Scope) -> Result<Operation, String> {
        if let Some(&operation) = self.parsed.get(text).filter(|_| scope.is_context_free()) {
            return Ok(operation);
        }
        let (mut operation, address) = instruction::parse(text, scope, self.subtarget)?;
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
        let mut buffer = CodeBuffer::new(self.label_count);
        run.reserve(&mut buffer, |position| position);
        let offsets = buffer
            .relax(EXACT_ROUNDS, |position, start, round| {
                run.grow(position, start, round, self.subtarget)
            })
            .map_err(|error| error.message)?;
        let mut encoder = Encoder {
            binary: Binary::default(),
            addresses: &self.addresses,
            offsets: &offsets.labels,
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

/// A copy of `packet` with an extender on each branch that falls short, if there is such a branch.
fn extend_branches(
    packet: &Packet,
    subtarget: Subtarget,
    distance_to: impl Fn(Block) -> i64,
) -> Result<Option<Packet>, String> {
    let falls_short = |branch: &Operation| match (branch.link, branch.row().extendable_field()) {
        (Some(Link::Block(label)), Some(field)) if !branch.is_extended => {
            !i32::try_from(distance_to(label)).is_ok_and(|distance| field.fits(distance))
        }
        _ => false,
    };
    if !packet.operations.iter().any(falls_short) {
        return Ok(None);
    }
    let mut extended = packet.clone();
    for branch in &mut extended.operations {
        if falls_short(branch) {
            branch.is_extended = true;
        }
    }
    finish(&mut extended, subtarget)
        .map_err(|_| "a branch in assembly text is too far for its packet")?;
    Ok(Some(extended))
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
                    branch.link = Some(Link::Block(label));
                    branch.is_extended = false;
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

    /// Appends its labels and sizes to `buffer`. `key` makes a packet's key from its position.
    pub fn reserve<K: Copy>(&self, buffer: &mut CodeBuffer<Block, K>, key: impl Fn(usize) -> K) {
        let mut labels = self.labels.iter();
        for (position, item) in self.items.iter().enumerate() {
            match item {
                Item::Label(_) => buffer.bind(*labels.next().expect("each label has a number")),
                Item::Instruction(packet) if packet.refers_to_block() => {
                    buffer.push_relaxable(key(position), packet.size());
                }
                Item::Instruction(packet) => buffer.push_fixed(packet.size()),
                _ => item.reserve_data(buffer),
            }
        }
    }

    /// Extends the branches that fall short in the packet at `position`, whose offset is `start`.
    /// Gives the packet's new size if there were any.
    pub fn grow(
        &mut self,
        position: usize,
        start: u32,
        round: &Round<Block>,
        subtarget: Subtarget,
    ) -> Result<Option<u32>, String> {
        let Item::Instruction(packet) = &mut self.items[position] else {
            unreachable!("only packets are relaxable")
        };
        let exact = |label| round.distance(start, label);
        // The user's packet cannot be split, so it does without a margin that it has no room for.
        let extended = extend_branches(packet, subtarget, |label| round.with_margin(exact(label)))
            .or_else(|_| extend_branches(packet, subtarget, exact))?;
        let Some(extended) = extended else { return Ok(None) };
        *packet = extended;
        Ok(Some(packet.size()))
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
