//! Assembles inline and module assembly into the same packets that the compiler makes, and by the
//! same rules.
//!
//! The user's packets stay as they are written. A branch to a label of the same piece of code is
//! resolved here, and gains an extender if it has to; any other name is left to the linker.

mod aliases;
mod bundle;
mod instruction;
mod register_names;
pub(crate) mod run;
pub(crate) mod template;

use rustc_hash::FxHashMap;
use seldag_base::{Align, IndexVec};
use seldag_machine::{AddressId, Block};
use seldag_object::assembler::{
    Assembled, Collector, Dialect, InlineCfi, Reader, Scope, SourceText, Statement,
};
use seldag_object::buffer::CodeBuffer;
use seldag_object::{Address, Binary};

use crate::emit::assembler::run::{AssembledRun, RunItem, finish, is_branch_to_name};
use crate::emit::encode::PacketEncoder;
use crate::emit::packet::Packet;
use crate::emit::packet::operation::{LinkedOperand, PacketOp};
use crate::emit::packet::word::MAX_WORDS;
use crate::emit::relocations::is_linkable;
use crate::isa::format::Format;
use crate::isa::registers::{self, FP, LR, info};
use crate::isa::relocation;
use crate::isa::subtarget::Subtarget;

pub const DIALECT: Dialect = Dialect {
    is_mnemonic,
    has_hash_comments: false,
    has_bundles: true,
    shifts_in_sign: true,
    aligns_by_exponent: false,
    word_bytes: 4,
    own_directives: &[".attribute", ".falign"],
    relocation_names: ("R_HEX_", relocation::NAMES),
    dwarf_number,
    // Hexagon's assembler assumes the frame pointer, and text that was written for it may too.
    first_cfa: info(FP).encoding,
    pushed_bytes: 0,
    return_address: info(LR).encoding,
};

/// The words that may start an instruction before a colon or `=`, and fill no operand.
const MNEMONICS: [&str; 6] = ["jump", "jumpr", "dealloc_return", "vwhist256", "vtmp", "z"];

/// The rounds of relaxation that ask for no margin, in text that is part of no function. Such a
/// round packs nothing again, so there can be many.
const EXACT_ROUNDS: u32 = 32;

/// A register may have a suffix, as in `r0.h` and `v1.cur`.
fn is_mnemonic(word: &str) -> bool {
    let head = word.split('.').next().unwrap_or_default().to_ascii_lowercase();
    MNEMONICS.contains(&head.as_str())
        || registers::parse(&head).is_some()
        || [Format::System, Format::Guest]
            .iter()
            .any(|&it| register_names::parse(&head, it).is_some())
}

/// Checks `tag, value` after `.attribute`. The object's attributes come from the subtarget, so the
/// text can only repeat them, or ask for less.
fn check_attribute(mut text: &str, scope: &Scope, subtarget: Subtarget) -> Result<(), String> {
    let tag = scope.expression(&mut text)?.constant()?;
    text = text.trim_start().strip_prefix(',').ok_or("expected a comma")?;
    let value = scope.expression(&mut text)?.constant()?;
    let own = subtarget.attributes().into_iter().find(|entry| i64::from(entry.0) == tag);
    if !text.trim().is_empty() || !(0..=own.map_or(0, |entry| entry.1.into())).contains(&value) {
        return Err("an attribute must agree with `-mcpu` and `-mattr`".into());
    }
    Ok(())
}

/// A general register has its own number. Any other must be given by number.
fn dwarf_number(name: &str) -> Option<u8> {
    let register = info(registers::named(name)?);
    (register.class == info(FP).class).then_some(register.encoding)
}

/// Assembles the pieces of text of one function, or of the module.
pub struct PacketAssembler {
    subtarget: Subtarget,
    /// `None` while it reads, so that its callback can borrow the rest of the assembler.
    collector: Option<Collector<Packet>>,
    /// The function's addresses, then those that the text adds.
    pub addresses: IndexVec<AddressId, Address>,
    /// Counts the function's blocks, then the text's labels.
    pub label_count: usize,
    /// The labels that lie in the function.
    labels: FxHashMap<String, Block>,
    /// Instructions that name no symbol, by their text. Parsing tries every row of the table, and
    /// `.rept` can repeat one line very often.
    parsed: FxHashMap<String, PacketOp>,
}

impl PacketAssembler {
    pub fn new(
        subtarget: Subtarget,
        scope: Scope,
        addresses: IndexVec<AddressId, Address>,
        blocks: usize,
    ) -> Self {
        Self {
            subtarget,
            collector: Some(Collector::new(scope)),
            addresses,
            label_count: blocks,
            labels: FxHashMap::default(),
            parsed: FxHashMap::default(),
        }
    }

    /// Gives the part of `source` that stays in the section where it starts. An error quotes the
    /// statement at fault.
    pub fn assemble(&mut self, source: &SourceText) -> Result<AssembledRun, String> {
        let mut collector = self.collector.take().expect("reading does not nest");
        let items = collector.read(source, |first, reader, items| {
            if let Some(operands) = first.strip_prefix(".attribute") {
                return check_attribute(operands, reader.scope, self.subtarget);
            }
            // `.falign` is a hint about speed, for which llvm-mc adds no padding either.
            if !first.eq_ignore_ascii_case(".falign") {
                items.push(RunItem::Instruction(self.packet(first, reader)?));
            }
            Ok(())
        });
        self.collector = Some(collector);
        let mut items = items?;
        // Data may end at any byte, but the compiler's next packet must be aligned.
        items.push(RunItem::align(Align::of(4)));
        let home = AssembledRun::new(items, true, &mut self.label_count);
        self.labels.extend(home.labels());
        Ok(home)
    }

    /// What the last piece of text says about the frame of the function around it.
    pub fn take_inline_cfi(&mut self) -> InlineCfi {
        self.collector.as_mut().expect("nothing is being read").take_inline_cfi()
    }

    /// The instructions up to a closing brace.
    fn bundle(&mut self, reader: &mut Reader) -> Result<Packet, String> {
        let mut packet = Packet::default();
        while let Some(Statement::Instruction(text)) = reader.read()? {
            if let Some(suffix) = text.strip_prefix('}') {
                bundle::close(&mut packet, suffix, self.subtarget)?;
                return Ok(packet);
            }
            if packet.operations.len() == MAX_WORDS {
                return Err("a packet has at most four instructions".into());
            }
            packet.operations.push(self.operation(&text, reader.scope)?);
        }
        Err("a packet has no `}`".into())
    }

    /// The packet that starts with the statement `first`: a brace, or a lone instruction.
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

    fn operation(&mut self, text: &str, scope: &Scope) -> Result<PacketOp, String> {
        if scope.is_context_free()
            && let Some(&operation) = self.parsed.get(text)
        {
            return Ok(operation);
        }
        let (mut operation, address) = instruction::parse(text, scope, self.subtarget)?;
        match address {
            Some(address) if !is_linkable(&operation, address.modifier) => {
                return Err("no relocation fits this operand".into());
            }
            Some(address) => {
                let modifier = address.modifier;
                let address = self.addresses.push(address);
                operation.link = Some(LinkedOperand::Address(address, modifier));
            }
            None => {
                self.parsed.insert(text.into(), operation);
            }
        }
        Ok(operation)
    }

    /// Finishes the packets of a run of the function, now that all of its labels are known.
    pub fn bind(&self, run: &mut AssembledRun) -> Result<(), String> {
        run.bind(&self.labels, &self.addresses, self.subtarget)
    }

    /// Lays out and encodes what went to other sections.
    pub fn finish(&mut self) -> Result<Assembled, String> {
        let mut collector = self.collector.take().expect("it finishes once");
        collector.finish(&self.subtarget.object_target(), |items, is_code| {
            let run = AssembledRun::new(items, is_code, &mut self.label_count);
            self.encode_alone(run)
        })
    }

    /// Encodes a run that is part of no function, and tells what it must be aligned to.
    pub fn encode_alone(&mut self, mut run: AssembledRun) -> Result<(Binary, Align), String> {
        run.bind(&run.labels().collect(), &self.addresses, self.subtarget)?;
        let mut buffer = CodeBuffer::new(self.label_count);
        run.reserve(&mut buffer, |position| position);
        let offsets = buffer
            .relax(EXACT_ROUNDS, |position, start, round| {
                run.grow(position, start, round, self.subtarget)
            })
            .map_err(|error| error.message)?;
        let mut encoder = PacketEncoder {
            binary: Binary::default(),
            addresses: &self.addresses,
            offsets: &offsets.labels,
        };
        run.encode(&mut encoder);
        Ok((encoder.binary, run.align()))
    }
}
