//! Finds an instruction's encoding from the packets that the assembler makes of it.
//!
//! An encoding is linear over bits: flipping one bit of an operand flips a fixed set of bits of the
//! word. So one probe with every operand at a base value, and one for each operand bit, give it
//! all.

use super::assembler::AssembledPacket;
use super::format::Format;
use super::forms::InstructionForm;
use super::syntax::{self, OperandKind};

const PARSE_BITS: u32 = 0xc000;
const SUB_INSTRUCTION_BITS: u32 = 0x1fff;
/// Register numbers that stay apart when one bit of one of them flips.
const DISTANT_REGISTERS: [i64; 4] = [0, 6, 10, 12];
/// A register that no operand reaches, for the other instructions of a probe.
const BYSTANDER: &str = "r21";
/// Extended values of both signs, which between them set each low bit that a branch can.
const EXTENDED_SAMPLES: [i64; 2] = [0x1234_5668, -0x2345_67ac];

/// A form, and the value of each of its operands as its field holds it.
pub struct Probe<'a> {
    form: &'a InstructionForm,
    operands: Vec<(&'a str, OperandKind)>,
    base: Vec<i64>,
}

/// What the probes showed.
pub struct ProbedEncoding {
    pub word: u32,
    /// For each operand, the bits of the word that each of its own bits flips.
    pub fields: Vec<Vec<u32>>,
    /// The operand that takes an extender, and its relocation.
    pub extendable: Option<(usize, String)>,
}

impl<'a> Probe<'a> {
    pub fn new(form: &'a InstructionForm) -> Self {
        let operands = syntax::operands(&form.syntax);
        let mut registers = DISTANT_REGISTERS.into_iter();
        let mut base = Vec::new();
        for &(_, kind) in &operands {
            base.push(match kind {
                OperandKind::Register(Format::Word | Format::ShortWord | Format::Vector) => {
                    registers.next().unwrap_or_default()
                }
                OperandKind::Register(Format::Pair | Format::ShortPair | Format::VectorPair) => {
                    registers.next().unwrap_or_default() / 2
                }
                OperandKind::Register(Format::VectorQuad) => 4,
                // No flip of one bit leads from c3:2 to a pair that cannot be written.
                OperandKind::Register(Format::ControlPair) => 1,
                // The producer is the word just before.
                OperandKind::Register(Format::New) => 1,
                OperandKind::Register(Format::NewVector) => 2,
                // Far from 1 and -1, which have sub-instructions of their own.
                OperandKind::Immediate { bits: 7, .. } if form.kind == "sub_a" => 6,
                _ => 0,
            });
        }
        Self { form, operands, base }
    }

    /// The packets to assemble, in the order in which [`Self::solve`] reads them.
    pub fn packets(&self) -> Vec<String> {
        let mut packets = vec![self.plain_packet()];
        for (position, &(_, kind)) in self.operands.iter().enumerate() {
            for bit in 0..self.width(position) {
                let mut values = self.base.clone();
                values[position] ^= match kind {
                    OperandKind::Register(Format::New) => 3,
                    OperandKind::Register(Format::NewVector) => 6,
                    _ => 1 << bit,
                };
                packets.push(self.packet(&values, None));
            }
        }
        for position in self.extension_candidates() {
            let samples = EXTENDED_SAMPLES.iter().map(i64::to_string).chain(["symbol".into()]);
            packets.extend(samples.map(|value| self.packet(&self.base, Some((position, &value)))));
        }
        packets
    }

    /// The instruction with its base operands, and the producers of those that are new.
    pub fn plain_packet(&self) -> String {
        self.packet(&self.base, None)
    }

    /// The instruction alone, with its base operands.
    pub fn instance(&self) -> String {
        self.plain_packet().rsplit("; ").take(1).collect()
    }

    /// Reads the results of [`Self::packets`]. `None` if the assembler refused one that it should
    /// take.
    pub fn solve(&self, results: &[AssembledPacket]) -> Option<ProbedEncoding> {
        let mut results = results.iter();
        let base = results.next()?;
        let mut encoding =
            ProbedEncoding { word: self.word(base)?, fields: Vec::new(), extendable: None };
        for (position, &(_, kind)) in self.operands.iter().enumerate() {
            let mut flips = Vec::new();
            for result in results.by_ref().take(self.width(position).into()) {
                flips.push(self.word(result)? ^ self.word(base)?);
            }
            if kind == OperandKind::Register(Format::New) {
                // From distance 1 to distance 2, both bits flip.
                flips = vec![1 << flips[0].trailing_zeros(), 2 << flips[0].trailing_zeros()];
            }
            if kind == OperandKind::Register(Format::NewVector) {
                // The bit for the half lies below those of the distance.
                flips = (0..3).map(|bit| 1 << (flips[0].trailing_zeros() + bit - 1)).collect();
            }
            encoding.word ^= scatter(self.base[position], &flips);
            encoding.fields.push(flips);
        }
        for position in self.extension_candidates() {
            // The field takes an extender if it then holds the low six bits of each sample.
            let mut is_extendable = true;
            for value in EXTENDED_SAMPLES {
                let result = results.next()?;
                let expected = self.word(base)? ^ scatter(value & 63, &encoding.fields[position]);
                let has_extender = matches!(result.words[..], [.., first, _] if first >> 28 == 0);
                is_extendable &= has_extender && self.word(result) == Some(expected);
            }
            let with_symbol = results.next()?;
            if is_extendable && let Some(relocation) = &with_symbol.relocation {
                encoding.extendable = Some((position, relocation.clone()));
            }
        }
        Some(encoding)
    }

    fn is_sub_instruction(&self) -> bool {
        self.form.kind.starts_with("sub_")
    }

    /// The bits of the probed instruction, which is the last of its packet.
    fn word(&self, result: &AssembledPacket) -> Option<u32> {
        let word = *result.words.last()?;
        if self.is_sub_instruction() {
            let is_duplex = word & PARSE_BITS == 0;
            is_duplex.then_some(word & SUB_INSTRUCTION_BITS)
        } else {
            Some(word & !PARSE_BITS)
        }
    }

    /// The first operand with the same name: a read-write register may be spelled twice.
    fn first_mention(&self, position: usize) -> usize {
        let is_register = matches!(self.operands[position].1, OperandKind::Register(_));
        self.operands
            .iter()
            .position(|&other| is_register && other == self.operands[position])
            .unwrap_or(position)
    }

    /// How many probes an operand needs.
    fn width(&self, position: usize) -> u8 {
        match self.operands[position].1 {
            _ if self.first_mention(position) != position => 0,
            OperandKind::Register(Format::System) => 7,
            OperandKind::Register(Format::SystemPair) => 6,
            OperandKind::Register(Format::Guest) => 5,
            OperandKind::Register(Format::GuestPair) => 4,
            OperandKind::Register(Format::VectorQuad) => 3,
            OperandKind::Register(Format::Word | Format::Control | Format::Vector) => 5,
            OperandKind::Register(
                Format::Pair | Format::ControlPair | Format::ShortWord | Format::VectorPair,
            ) => 4,
            OperandKind::Register(Format::ShortPair | Format::LowWord) => 3,
            OperandKind::Register(Format::Predicate | Format::VectorPredicate) => 2,
            OperandKind::Register(_) => 1,
            OperandKind::Immediate { bits, .. } | OperandKind::Target { bits } => bits,
            OperandKind::Fixed(_) => 0,
        }
    }

    fn extension_candidates(&self) -> impl Iterator<Item = usize> {
        // With an extender, an access relative to gp is the absolute one.
        let is_eligible = !self.is_sub_instruction() && !self.form.syntax.contains("(gp+");
        let is_number = |at: usize| !matches!(self.operands[at].1, OperandKind::Register(_));
        (0..self.operands.len())
            .filter(move |&at| is_eligible && is_number(at) && self.width(at) >= 6)
    }

    /// The instruction, after whatever else it needs in its packet.
    fn packet(&self, values: &[i64], extended: Option<(usize, &str)>) -> String {
        let mut text = String::new();
        let mut position = 0;
        // The predicate that it reads as `.new`, and the distance back to a word that it reads so.
        let mut new_predicate = None;
        let mut distance = None;
        let mut vector_producers = if self.form.syntax.ends_with("vtmp.new") {
            "vtmp.h=vgather(r25,m0,v25.h).h; "
        } else {
            ""
        };
        let tokens = syntax::tokens(&self.form.syntax);
        for (index, token) in tokens.iter().enumerate() {
            let Some(kind) = token.kind else {
                text += token.text;
                continue;
            };
            let value = values[self.first_mention(position)];
            let operand = match extended {
                Some((extended, value)) if extended == position => format!("##{value}"),
                _ if self.form.has("hvx") => spell(token.text, in_vectors(kind), value),
                _ => spell(token.text, kind, value),
            };
            if kind == OperandKind::Register(Format::New) {
                distance = Some(value);
            } else if kind == OperandKind::Register(Format::NewVector) {
                vector_producers = if value == 2 { "v21=v25; " } else { "v21=v25; v22=v25; " };
            } else if tokens.get(index + 2).is_some_and(|after| after.text == "new")
                && self.form.kind != "compound"
            {
                new_predicate = Some(operand.clone());
            }
            text += &operand;
            position += 1;
        }
        let compare = new_predicate.map(|predicate| format!("{predicate}=cmp.eq(r25,r25)"));
        let producer = Some(format!("{BYSTANDER}=r25"));
        let before = match distance {
            Some(1) => [compare, producer],
            Some(_) => [producer, compare.or(Some("nop".into()))],
            // An extended sub-instruction must take the high half, which leaves the low one to the
            // probe.
            None if self.is_sub_instruction() => {
                [compare, Some(format!("{BYSTANDER}=add({BYSTANDER},##1000)"))]
            }
            None => [compare, None],
        };
        let mut instructions: Vec<_> = before.into_iter().flatten().collect();
        instructions.push(vector_producers.to_owned() + &text);
        instructions.join("; ")
    }
}

/// The bits of the word that a field with these `flips` sets for `value`.
fn scatter(value: i64, flips: &[u32]) -> u32 {
    let mut word = 0;
    for (bit, flip) in flips.iter().enumerate() {
        if value >> bit & 1 != 0 {
            word ^= flip;
        }
    }
    word
}

/// Assembly text counts the offset of a vector in vectors.
fn in_vectors(mut kind: OperandKind) -> OperandKind {
    if let OperandKind::Immediate { scale, .. } = &mut kind {
        *scale = 0;
    }
    kind
}

/// The assembly text for an operand whose field holds `value`.
fn spell(text: &str, kind: OperandKind, value: i64) -> String {
    let signed = |bits: u8| value << (64 - bits) >> (64 - bits);
    let short = |number: i64| if number < 8 { number } else { number + 8 };
    match kind {
        OperandKind::Register(Format::Modifier) => format!("m{value}"),
        OperandKind::Register(Format::New) => BYSTANDER.into(),
        OperandKind::Register(Format::NewVector) => "v21".into(),
        OperandKind::Register(format) => {
            let number = value * i64::from(format.register_count());
            let is_short = matches!(format, Format::ShortWord | Format::ShortPair);
            format.spell(if is_short { short(number) } else { number } as i32)
        }
        OperandKind::Immediate { is_always_extended: true, .. } => format!("##{value}"),
        OperandKind::Immediate { is_signed, bits, scale, .. } => {
            format!("#{}", if is_signed { signed(bits) } else { value } << scale)
        }
        OperandKind::Target { bits } => format!("#{}", signed(bits) << 2),
        OperandKind::Fixed(_) => text.into(),
    }
}
