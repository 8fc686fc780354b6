//! Lays encoded code out: chooses the length of each branch, and fills in padding.
//!
//! Instructions of a known size are encoded at once, with no room between them. All else is noted
//! as an event at its offset in those bytes. Once the branches are relaxed, one pass copies the
//! bytes between the events. The cost of relaxing depends only on the number of events.

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_object::assembler::Item;
use seldag_object::buffer::{CodeBuffer, Offsets, Padding};
use seldag_object::{Address, Binary, Label, Relocation, Symbol};

use super::encode::pad_code;
use crate::isa::relocation::{R_X86_64_PC8, R_X86_64_PC32, R_X86_64_PLT32};

const SHORT_BRANCH_BYTES: u32 = 2;
/// Code that needs more rounds of relaxation than these gets some needlessly long branches.
const EXACT_ROUNDS: u32 = 10;

/// What a branch tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Always,
    Condition(u8),
    /// The opcode of `loop`, `jrcxz` or the like, which have no long form.
    Counter(u8),
}

/// What the assembler makes of an instruction.
pub enum Piece {
    Code(Vec<u8>, Vec<Relocation>),
    Branch { test: Test, name: String, offset: i32 },
}

pub enum Event {
    /// A place that only branches refer to.
    Target(Label),
    /// A place that something outside the code refers to.
    Label(Label),
    BlockAddress(u32),
    Branch {
        test: Test,
        to: Label,
        offset: i32,
        is_long: bool,
    },
    /// A branch of assembly text. Unless its name is bound, the linker fills it in.
    NamedBranch(Test, Box<Address>),
    Padding(Padding),
    /// A name or data from assembly text.
    Data(Box<Item<()>>),
}

#[derive(Default)]
pub struct Layout {
    /// The bytes and the relocations of all but the events.
    pub fixed: Binary,
    events: Vec<(u32, Event)>,
}

fn long_size(test: Test) -> u32 {
    match test {
        Test::Always => 5,
        Test::Condition(_) => 6,
        Test::Counter(_) => SHORT_BRANCH_BYTES,
    }
}

impl Layout {
    pub fn add(&mut self, event: Event) {
        self.events.push((self.fixed.bytes.len() as u32, event));
    }

    pub fn branch(&mut self, test: Test, to: Label) {
        self.add(Event::Branch { test, to, offset: 0, is_long: false });
    }

    /// Appends what the assembler has made.
    pub fn append(&mut self, items: Vec<Item<Piece>>) {
        for item in items {
            match item {
                Item::Instruction(Piece::Code(bytes, relocations)) => {
                    for mut relocation in relocations {
                        relocation.offset += self.fixed.bytes.len() as u32;
                        self.fixed.relocations.push(relocation);
                    }
                    self.fixed.bytes.extend(bytes);
                }
                Item::Instruction(Piece::Branch { test, name, offset }) => {
                    let address =
                        Address { offset: offset.into(), ..Symbol::Named(name.into()).into() };
                    self.add(Event::NamedBranch(test, address.into()));
                }
                Item::Bytes(bytes) => self.fixed.bytes.extend(bytes),
                Item::Padding(padding) => self.add(Event::Padding(padding)),
                Item::Label(name) => self.add(Event::Data(Item::Label(name).into())),
                Item::Reference(to) => self.add(Event::Data(Item::Reference(to).into())),
            }
        }
    }

    /// Gives a label, from the number `first` on, to each name that this code defines and that is
    /// not `exported`. Branches to those can then be relaxed. Tells how many labels there are now.
    pub fn bind_names(&mut self, first: usize, exported: &FxHashSet<String>) -> usize {
        let mut labels = FxHashMap::default();
        let mut count = first;
        for (at, event) in std::mem::take(&mut self.events) {
            if let Event::Data(item) = &event
                && let Item::Label(name) = &**item
                && !exported.contains(name)
            {
                labels.insert(name.clone(), Label::new(count));
                self.events.push((at, Event::Target(Label::new(count))));
                count += 1;
            }
            self.events.push((at, event));
        }
        for (_, event) in &mut self.events {
            if let Event::NamedBranch(test, address) = event
                && let Symbol::Named(name) = &address.symbol
                && let Some(&to) = labels.get(name.as_ref())
            {
                let offset = address.offset as i32;
                *event = Event::Branch { test: *test, to, offset, is_long: false };
            }
        }
        count
    }

    /// The final code, whose labels have numbers below `label_count`. `is_code` tells whether
    /// padding is made of no-ops.
    pub fn finish(mut self, label_count: usize, is_code: bool) -> Result<Binary, String> {
        if self.events.is_empty() {
            return Ok(self.fixed);
        }
        let offsets = self.relax(label_count)?;
        let mut out = Binary::default();
        out.bytes.reserve(offsets.end as usize);
        out.relocations.reserve(self.fixed.relocations.len());
        let mut relocations = self.fixed.relocations.into_iter().peekable();
        let mut copied = 0;
        let end = (self.fixed.bytes.len() as u32, None);
        for (at, event) in self.events.iter().map(|(at, event)| (*at, Some(event))).chain([end]) {
            let shift = (out.bytes.len() - copied) as u32;
            while let Some(next) = relocations.next_if(|it| it.offset < at) {
                out.relocations.push(Relocation { offset: next.offset + shift, ..next });
            }
            out.bytes.extend_from_slice(&self.fixed.bytes[copied..at as usize]);
            copied = at as usize;
            if let Some(event) = event {
                push_event(event, &offsets, is_code, &mut out);
            }
        }
        Ok(out)
    }

    fn relax(&mut self, label_count: usize) -> Result<Offsets<Label>, String> {
        let mut buffer = CodeBuffer::new(label_count);
        let mut measured = 0;
        for (key, (at, event)) in self.events.iter().enumerate() {
            if *at > measured {
                buffer.push_fixed(at - measured);
                measured = *at;
            }
            match event {
                Event::Target(label) => buffer.bind(*label),
                Event::Label(_) | Event::BlockAddress(_) => {}
                Event::Branch { .. } => buffer.push_relaxable(key, SHORT_BRANCH_BYTES),
                Event::NamedBranch(test, _) => buffer.push_fixed(long_size(*test)),
                Event::Padding(padding) => buffer.push_padding(*padding),
                Event::Data(item) => item.reserve_data(&mut buffer),
            }
        }
        buffer.push_fixed(self.fixed.bytes.len() as u32 - measured);
        let offsets = buffer.relax(EXACT_ROUNDS, |key, start, round| {
            let Event::Branch { test, to, offset, is_long: is_long @ false } =
                &mut self.events[key].1
            else {
                return Ok(None);
            };
            let distance = round.distance(start + SHORT_BRANCH_BYTES, *to) + i64::from(*offset);
            if let Test::Counter(_) = test {
                let fault = "`loop` and `jrcxz` reach only 128 bytes";
                return i8::try_from(distance).map(|_| None).map_err(|_| fault.into());
            }
            *is_long = i8::try_from(round.with_margin(distance)).is_err();
            Ok(is_long.then(|| long_size(*test)))
        });
        offsets.map_err(|error| error.message)
    }
}

fn push_event(event: &Event, offsets: &Offsets<Label>, is_code: bool, out: &mut Binary) {
    let offset = out.bytes.len() as u32;
    match *event {
        Event::Target(_) => {}
        Event::Label(label) => out.labels.push((label, offset)),
        Event::BlockAddress(number) => out.block_addresses.push((number, offset)),
        Event::Branch { test, to, offset: past_label, is_long } => {
            let size = push_opcode(test, is_long, &mut out.bytes);
            let end = out.bytes.len() + size;
            let target = offsets.labels[to].wrapping_add_signed(past_label);
            out.bytes.extend(target.wrapping_sub(end as u32).to_le_bytes());
            out.bytes.truncate(end);
        }
        Event::NamedBranch(test, ref target) => {
            let size = push_opcode(test, true, &mut out.bytes);
            let kind = match (size, target.offset) {
                (1, _) => R_X86_64_PC8,
                (_, 0) => R_X86_64_PLT32,
                _ => R_X86_64_PC32,
            };
            let address = Address { offset: target.offset - size as i64, ..(**target).clone() };
            let offset = out.bytes.len();
            out.relocations.push(Relocation { offset: offset as u32, kind: kind.into(), address });
            out.bytes.resize(offset + size, 0);
        }
        Event::Padding(padding) if is_code && padding.fill.is_none() => {
            let size = padding.end(offset.into()) - u64::from(offset);
            pad_code(&mut out.bytes, size as usize);
        }
        Event::Padding(padding) => Item::<()>::Padding(padding).encode_data(out, &[0]),
        Event::Data(ref item) => item.encode_data(out, &[0]),
    }
}

/// Appends the opcode of a branch, and gives the size of the distance that follows it.
fn push_opcode(test: Test, is_long: bool, bytes: &mut Vec<u8>) -> usize {
    match (test, is_long) {
        (Test::Counter(opcode), _) => bytes.push(opcode),
        (Test::Always, false) => bytes.push(0xeb),
        (Test::Always, true) => bytes.push(0xe9),
        (Test::Condition(condition), false) => bytes.push(0x70 + condition),
        (Test::Condition(condition), true) => bytes.extend([0x0f, 0x80 + condition]),
    }
    if is_long && !matches!(test, Test::Counter(_)) { 4 } else { 1 }
}
