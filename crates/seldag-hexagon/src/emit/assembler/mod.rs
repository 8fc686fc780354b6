//! Assembles inline and module assembly into the same packets that the compiler makes, and by the same rules.
//!
//! The user's packets stay as they are written. A branch to a label of the same piece of code is resolved here, and
//! gains an extender if it has to; any other name is left to the linker.

mod instruction;
mod template;

use rustc_hash::FxHashMap;
use seldag_base::{Align, IndexVec};
use seldag_emit::assembler::{Assembled, Fragment, Reader, Scope, Statement};
use seldag_emit::{Address, Binary, Reference, Section, SectionFlags, Symbol};
use seldag_machine::{AddressId, Block};

pub use self::template::fill_template;
use super::check::check;
use super::encode::{Encoder, is_linkable};
use super::operation::{Link, Operation};
use super::packet::{MOST_WORDS, Packet};
use crate::object::is_reserved_word;
use crate::table::Format;
use crate::{Subtarget, op};

/// A piece of assembled text.
#[derive(Clone, Debug)]
enum Item {
    Packet(Packet),
    /// It has a place among the offsets of blocks.
    Label(String, Block),
    Bytes(Vec<u8>),
    Reference(Reference),
    Align(Align),
}

/// Items that lie in a row.
#[derive(Clone, Debug, Default)]
pub struct Run {
    items: Vec<Item>,
    /// Padding is made of `nop`s, and not of zeros.
    is_code: bool,
    /// Where it lies, once it has been measured.
    pub extent: std::ops::Range<u32>,
}

/// Assembles the pieces of text of one function, or of the module.
pub struct Assembler {
    subtarget: Subtarget,
    scope: Scope,
    /// The function's addresses, then those that the text adds.
    pub addresses: IndexVec<AddressId, Address>,
    /// The function's blocks, then the text's labels.
    pub offsets: IndexVec<Block, u32>,
    /// The labels that lie in the function.
    labels: FxHashMap<String, Block>,
    parsed: FxHashMap<String, Operation>,
    elsewhere: Vec<(Section, Run)>,
    assembled: Assembled,
}

impl Assembler {
    /// `scope` tells its labels from those of other functions.
    pub fn new(subtarget: Subtarget, scope: String, addresses: IndexVec<AddressId, Address>, blocks: usize) -> Self {
        let (labels, parsed, elsewhere, assembled) = Default::default();
        Self {
            subtarget,
            scope: Scope::new(scope),
            addresses,
            offsets: IndexVec::filled(0, blocks),
            labels,
            parsed,
            elsewhere,
            assembled,
        }
    }

    /// Gives the part of `text` that stays in the section where it starts. An error quotes the statement at fault.
    pub fn assemble(&mut self, text: &str) -> Result<Run, String> {
        let mut scope = std::mem::take(&mut self.scope);
        let is_mnemonic =
            |word: &str| is_reserved_word(word.as_bytes()) || ["jump", "jumpr", "dealloc_return"].contains(&word);
        let mut reader = Reader::new(text, &mut scope, is_mnemonic);
        let run = self.statements(&mut reader).map_err(|fault| {
            let start = reader.current().as_ptr().addr().saturating_sub(text.as_ptr().addr()).min(text.len());
            let line = 1 + text.as_bytes()[..start].iter().filter(|&&byte| byte == b'\n').count();
            format!("{fault}, at `{}` in line {line} of the assembly text", reader.current().escape_debug())
        });
        self.scope = scope;
        run
    }

    fn statements(&mut self, reader: &mut Reader) -> Result<Run, String> {
        let (mut home, mut away) = (Run { is_code: true, ..Run::default() }, None);
        while let Some(statement) = reader.read()? {
            let item = match statement {
                Statement::Instruction(first) => Item::Packet(self.packet(first, reader)?),
                Statement::Label(name) => Item::Label(name, self.offsets.push(0)),
                Statement::Bytes(bytes) => Item::Bytes(bytes),
                Statement::Reference(reference) => {
                    Item::Reference(Reference { address: self.unmasked(reference.address), ..reference })
                }
                Statement::Align(align) => Item::Align(align),
                Statement::Section(section) => {
                    away = section.map(|section| self.run_in(section));
                    continue;
                }
                Statement::Declare(name, declaration) => {
                    self.assembled.declarations.push((name, declaration));
                    continue;
                }
            };
            away.map_or(&mut home, |at: usize| &mut self.elsewhere[at].1).items.push(item);
        }
        home.items.push(Item::Align(Align::of(4)));
        self.labels.extend(home.labels());
        Ok(home)
    }

    fn run_in(&mut self, section: Section) -> usize {
        self.elsewhere
            .iter()
            .position(|entry| entry.0.name == section.name && entry.0.group == section.group)
            .unwrap_or_else(|| {
                let is_code = section.flags.contains(SectionFlags::EXECUTABLE);
                self.elsewhere.push((section, Run { is_code, ..Run::default() }));
                self.elsewhere.len() - 1
            })
    }

    /// The instructions up to a closing brace.
    fn bundle(&mut self, reader: &mut Reader) -> Result<Packet, String> {
        let mut packet = Packet::default();
        while let Some(Statement::Instruction(text)) = reader.read()? {
            if let Some(suffix) = text.strip_prefix('}') {
                packet.ends_loop = match suffix.replace([' ', '\t'], "").to_ascii_lowercase().as_str() {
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
            _ => Packet { operations: [self.operation(first, reader.scope)?][..].into(), ..Packet::default() },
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
        let (mut operation, address) = instruction::parse(text, scope, self.subtarget)?;
        match address.map(|address| self.unmasked(address)) {
            Some(address) if !is_linkable(&operation, address.modifier) => {
                return Err("no relocation fits this operand".into());
            }
            Some(address) => {
                operation.link = Some(Link::Address(self.addresses.push(address.clone()), address.modifier))
            }
            None => _ = self.parsed.insert(text.into(), operation),
        }
        Ok(operation)
    }

    /// The address itself, or the operand of the inline assembly that its name stands for.
    fn unmasked(&self, address: Address) -> Address {
        let Symbol::Named(name) = &address.symbol else { return address };
        let operand = name
            .strip_prefix(template::OPERAND_PREFIX)
            .and_then(|number| self.addresses.get(AddressId::new(number.parse().ok()?)));
        operand.map_or(address.clone(), |operand| Address {
            symbol: operand.symbol.clone(),
            offset: operand.offset + address.offset,
            ..address
        })
    }

    /// Finishes the packets of a run of the function, now that all of its labels are known.
    pub fn bind(&self, run: &mut Run) -> Result<(), String> {
        run.bind(&self.labels, &self.addresses, self.subtarget)
    }

    /// Lays out and encodes what went to other sections.
    pub fn finish(&mut self) -> Result<Assembled, String> {
        for (section, mut run) in std::mem::take(&mut self.elsewhere) {
            let binary = self.encode_alone(&mut run)?;
            self.assembled.fragments.push(Fragment { section, align: run.align(), binary });
        }
        Ok(std::mem::take(&mut self.assembled))
    }

    /// Encodes a run that is part of no function.
    pub fn encode_alone(&mut self, run: &mut Run) -> Result<Binary, String> {
        run.bind(&run.labels().collect(), &self.addresses, self.subtarget)?;
        run.measure(0, &mut self.offsets);
        while run.lengthen_branches(&self.offsets, self.subtarget)? {
            run.measure(0, &mut self.offsets);
        }
        let mut encoder = Encoder { binary: Binary::default(), addresses: &self.addresses, offsets: &self.offsets };
        run.encode(&mut encoder);
        Ok(encoder.binary)
    }
}

fn is_branch_to_name(operation: &Operation) -> bool {
    operation.link.is_some() && operation.row().extendable_field().is_some_and(|field| field.format == Format::Target)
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

impl Item {
    fn size(&self, offset: u32) -> u32 {
        match self {
            Self::Packet(packet) => packet.size(),
            Self::Label(..) => 0,
            Self::Bytes(bytes) => bytes.len() as u32,
            Self::Reference(reference) => reference.size.into(),
            Self::Align(align) => align.round_up(offset.into()) as u32 - offset,
        }
    }
}

impl Run {
    fn labels(&self) -> impl Iterator<Item = (String, Block)> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Label(name, at) = item { Some((name.clone(), *at)) } else { None })
    }

    fn bind(
        &mut self,
        labels: &FxHashMap<String, Block>,
        addresses: &IndexVec<AddressId, Address>,
        subtarget: Subtarget,
    ) -> Result<(), String> {
        for item in &mut self.items {
            let Item::Packet(packet) = item else { continue };
            for branch in packet.operations.iter_mut().filter(|operation| is_branch_to_name(operation)) {
                if let Some(Link::Address(address, _)) = branch.link
                    && let Address { symbol: Symbol::Named(name), offset: 0, .. } = &addresses[address]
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
            Item::Packet(_) => Align::of(4),
            _ => Align::BYTE,
        };
        self.items.iter().map(need).max().unwrap_or_default()
    }

    /// Notes where its labels lie if it starts at `offset`, and gives its end.
    pub fn measure(&mut self, mut offset: u32, offsets: &mut IndexVec<Block, u32>) -> u32 {
        self.extent.start = offset;
        for item in &self.items {
            if let Item::Label(_, label) = *item {
                offsets[label] = offset;
            }
            offset += item.size(offset);
        }
        self.extent.end = offset;
        offset
    }

    /// Extends each branch that falls short, and tells whether there was one.
    pub fn lengthen_branches(&mut self, offsets: &IndexVec<Block, u32>, subtarget: Subtarget) -> Result<bool, String> {
        let (mut offset, mut has_grown) = (self.extent.start, false);
        for item in &mut self.items {
            let start = offset;
            offset += item.size(offset);
            let Item::Packet(packet) = item else { continue };
            let falls_short = |branch: &&mut Operation| match (branch.link, branch.row().extendable_field()) {
                (Some(Link::Block(label)), Some(field)) => {
                    !branch.is_extended && !field.fits(offsets[label].wrapping_sub(start) as i32)
                }
                _ => false,
            };
            if packet.operations.iter_mut().filter(falls_short).map(|branch| branch.is_extended = true).count() > 0 {
                finish(packet, subtarget).map_err(|_| "a branch in assembly text is too far for its packet")?;
                has_grown = true;
            }
        }
        Ok(has_grown)
    }

    pub fn encode(&self, encoder: &mut Encoder) {
        let mut nop = Packet { operations: [Operation::plain(op::A2_nop, &[])][..].into(), ..Packet::default() };
        nop.words.push(super::packet::Word::Single(0));
        for item in &self.items {
            let offset = encoder.binary.bytes.len() as u32;
            let size = item.size(offset);
            match item {
                Item::Packet(packet) => encoder.packet(packet),
                Item::Label(name, _) => encoder.binary.names.push((name.clone(), offset)),
                Item::Bytes(bytes) => encoder.binary.bytes.extend(bytes),
                Item::Reference(reference) => encoder.binary.references.push((offset, reference.clone())),
                Item::Align(_) if self.is_code => {
                    encoder.binary.bytes.resize((offset + size % 4) as usize, 0);
                    (0..size / 4).for_each(|_| encoder.packet(&nop));
                }
                Item::Align(_) => {}
            }
            encoder.binary.bytes.resize((offset + size) as usize, 0);
        }
    }
}
