//! Lays encoded code out: chooses the length of each branch, and fills in padding.
//!
//! Instructions of a known size are encoded at once, with no room between them. All else is noted
//! as an event at its offset in those bytes. Once the branches are relaxed, one pass copies the
//! bytes between the events. The cost of relaxing depends only on the number of events.

use seldag_object::assembler::Item;
use seldag_object::buffer::{CodeBuffer, Offsets, Padding};
use seldag_object::{Binary, Label};

use super::encode::pad_code;

const SHORT_BRANCH_BYTES: u32 = 2;
/// Code that needs more rounds of relaxation than these gets some needlessly long branches.
const EXACT_ROUNDS: u32 = 10;

/// What a branch tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(dead_code)]
pub enum Test {
    Always,
    Condition(u8),
    /// The opcode of `loop`, `jrcxz` or the like, which have no long form.
    Counter(u8),
}

#[expect(dead_code)]
pub enum Event {
    /// A place that only branches refer to.
    Target(Label),
    /// A place that something outside the code refers to.
    Label(Label),
    BlockAddress(u32),
    Branch {
        test: Test,
        to: Label,
        is_long: bool,
    },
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
    if test == Test::Always { 5 } else { 6 }
}

impl Layout {
    pub fn add(&mut self, event: Event) {
        self.events.push((self.fixed.bytes.len() as u32, event));
    }

    pub fn branch(&mut self, test: Test, to: Label) {
        self.add(Event::Branch { test, to, is_long: false });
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
        out.relocations = self.fixed.relocations;
        let mut copied = 0;
        let mut moved = 0;
        let end = (self.fixed.bytes.len() as u32, None);
        for (at, event) in self.events.iter().map(|(at, event)| (*at, Some(event))).chain([end]) {
            let shift = (out.bytes.len() - copied) as u32;
            while let Some(next) = out.relocations.get_mut(moved).filter(|it| it.offset < at) {
                next.offset += shift;
                moved += 1;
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
                Event::Padding(padding) => buffer.push_padding(*padding),
                Event::Data(item) => item.reserve_data(&mut buffer),
            }
        }
        buffer.push_fixed(self.fixed.bytes.len() as u32 - measured);
        let offsets = buffer.relax(EXACT_ROUNDS, |key, start, round| {
            let Event::Branch { test, to, is_long: is_long @ false } = &mut self.events[key].1
            else {
                return Ok(None);
            };
            let distance = round.distance(start + SHORT_BRANCH_BYTES, *to);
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
        Event::Branch { test, to, is_long: false } => {
            let opcode = match test {
                Test::Always => 0xeb,
                Test::Condition(condition) => 0x70 + condition,
                Test::Counter(opcode) => opcode,
            };
            let distance = offsets.labels[to].wrapping_sub(offset + SHORT_BRANCH_BYTES);
            out.bytes.extend([opcode, distance as u8]);
        }
        Event::Branch { test, to, is_long: true } => {
            match test {
                Test::Condition(condition) => out.bytes.extend([0x0f, 0x80 + condition]),
                _ => out.bytes.push(0xe9),
            }
            let distance = offsets.labels[to].wrapping_sub(offset + long_size(test));
            out.bytes.extend(distance.to_le_bytes());
        }
        Event::Padding(padding) if is_code && padding.fill.is_none() => {
            let size = padding.end(offset.into()) - u64::from(offset);
            pad_code(&mut out.bytes, size as usize);
        }
        Event::Padding(padding) => Item::<()>::Padding(padding).encode_data(out, &[0]),
        Event::Data(ref item) => item.encode_data(out, &[0]),
    }
}
