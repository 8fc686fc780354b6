//! Parses one instruction, by trying it against the syntax of each row of the table.

use seldag_machine::Opcode;
use seldag_object::assembler::{Expression, Scope};
use seldag_object::{Address, Modifier};

use crate::emit::assembler::{aliases, register_names};
use crate::emit::packet::operation::{BranchRange, PacketOp, SWAPPED};
use crate::isa::field::FieldSource;
use crate::isa::format::Format;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::{self, TableRow};
use crate::isa::{op, registers, relocation};

/// Parts of the syntax that may be left out.
const OPTIONAL: [&str; 2] = [":nt", "<<%"];

const FIRST_WITH_SWAPPED_PAIRS: u8 = 67;

/// An instruction, and the address in its linked field if it has one.
pub type Parsed = (PacketOp, Option<Address>);

/// The shortest instruction that `text` spells.
pub fn parse(text: &str, scope: &Scope, subtarget: Subtarget) -> Result<Parsed, String> {
    let rewritten = aliases::rewrite(text, scope);
    let text = rewritten.as_deref().unwrap_or(text);
    let mut best = None::<Parsed>;
    let mut complaint = None;
    let other_length = if subtarget.vector_bytes() == Some(64) {
        Features::HVX_128_BYTES
    } else {
        Features::HVX_64_BYTES
    };
    let letters = letters_of(text);
    // Most rows are ruled out by a letter that the text lacks.
    let is_candidate = |row: &TableRow| {
        row.kind.is_spelled_out()
            && !row.needs.contains(other_length)
            && row.letters & !letters == 0
    };
    for opcode in table::opcodes().filter(|&opcode| is_candidate(table::row(opcode))) {
        match RowMatcher::new(opcode, text, scope).run(subtarget) {
            Some(Ok(parsed)) if !parsed.0.is_extended => return Ok(parsed),
            Some(Ok(parsed)) => best = best.or(Some(parsed)),
            Some(Err(fault)) => complaint = complaint.or(Some(fault)),
            None => {}
        }
    }
    best.ok_or_else(|| complaint.unwrap_or_else(|| "this is not an instruction".into()))
}

/// A bit for each letter of the alphabet that `text` has. A general register may go by another
/// name, so `r` always counts.
fn letters_of(text: &str) -> u32 {
    let letters = text.bytes().chain([b'r']).filter(u8::is_ascii_alphabetic);
    letters.fold(0, |set, letter| set | 1 << (letter.to_ascii_lowercase() - b'a'))
}

/// Matches text against the template of one row.
struct RowMatcher<'a> {
    operation: PacketOp,
    address: Option<Address>,
    /// What is left to match.
    text: &'a str,
    scope: &'a Scope,
    /// The first thing wrong with an operand, which counts only if the rest matches.
    fault: Option<String>,
}

impl<'a> RowMatcher<'a> {
    fn new(opcode: Opcode, text: &'a str, scope: &'a Scope) -> Self {
        let operation = PacketOp { reach: BranchRange::Medium, ..PacketOp::plain(opcode, &[]) };
        Self { operation, address: None, text, scope, fault: None }
    }

    /// `None` if the text has another shape.
    fn run(mut self, subtarget: Subtarget) -> Option<Result<Parsed, String>> {
        let row = self.operation.row();
        let mut fields = (0..row.fields().len())
            .filter(|&position| row.fields()[position].format != Format::Fixed)
            .peekable();
        let mut template = row.template().trim_start();
        while !template.is_empty() {
            let next_is_number =
                fields.peek().is_some_and(|&at| is_number(row.fields()[at].format));
            let length = if let Some(part) = self.omitted_part(template, next_is_number) {
                // An omitted shift or offset is zero.
                if part.contains('%') {
                    fields.next();
                }
                part.len()
            } else if template.starts_with('%') {
                self.field(fields.next()?, subtarget)?;
                1
            } else {
                self.literal(template)?
            };
            template = template[length..].trim_start();
        }
        for (value, field) in self.operation.values.iter_mut().zip(row.fields()) {
            if let FieldSource::Fixed(fixed) = field.source {
                *value = fixed;
            }
        }
        if !row.is_available(subtarget) {
            self.fault =
                Some(format!("this instruction needs {}", row.requirement(Features::empty())));
        }
        if !self.text.trim().is_empty() {
            return None;
        }
        Some(match self.fault {
            Some(fault) => Err(fault),
            None => Ok((self.operation, self.address)),
        })
    }

    /// The part that `template` starts with, if it is optional and the text leaves it out.
    fn omitted_part(&self, template: &str, next_is_number: bool) -> Option<&'static str> {
        let part = match OPTIONAL.into_iter().find(|part| template.starts_with(part)) {
            // On a vector access, `:nt` is no hint but another instruction.
            Some(":nt") if self.operation.row().is_vector() => return None,
            Some(part) => part,
            None if next_is_number && template.starts_with("+%") => "+%",
            None => return None,
        };
        if self.text.trim_start().starts_with(&part[..1]) { None } else { Some(part) }
    }

    /// Matches the next word or sign of the template, and gives its length.
    fn literal(&mut self, template: &str) -> Option<usize> {
        self.text = self.text.trim_start();
        let expected = word(template);
        let found = word(self.text);
        let is_same = expected.eq_ignore_ascii_case(found)
            || registers::named(expected).is_some_and(|it| Some(it) == registers::named(found));
        // A shift that is part of the opcode may be written with or without `#`.
        if !is_same && found == "#" && expected.starts_with(|first: char| first.is_ascii_digit()) {
            self.text = &self.text[1..];
            return self.literal(template);
        }
        self.text = &self.text[found.len()..];
        is_same.then_some(expected.len())
    }

    /// Matches the operand for the field at `position`.
    fn field(&mut self, position: usize, subtarget: Subtarget) -> Option<()> {
        self.text = self.text.trim_start();
        let field = &self.operation.row().fields()[position];
        if is_number(field.format) {
            return self.number(position, subtarget);
        }
        let format = if let Format::Repeat(first) = field.format {
            self.operation.row().fields()[usize::from(first)].format
        } else {
            field.format
        };
        let number = self.register(format)?;
        if number >= SWAPPED && subtarget.vector_version() < FIRST_WITH_SWAPPED_PAIRS {
            self.fault.get_or_insert("a pair in this order needs -mattr=+hvxv67 or later".into());
        }
        let is_written = matches!(field.source, FieldSource::Definition(_));
        if is_written && is_read_only(format, number) {
            self.fault.get_or_insert("this register cannot be written".into());
        }
        self.operation.values[position] = number;
        field.holds(&self.operation.values, position).then_some(())
    }

    /// Reads a register of the class that `format` holds, and gives its number.
    fn register(&mut self, format: Format) -> Option<i32> {
        // A colon may continue a pair, as in `r1:0`, or start a suffix, as in `r1:sat`.
        let first = word(self.text).len();
        let second = self.text[first..].strip_prefix(':').map_or(0, |rest| 1 + word(rest).len());
        for length in [first + second, first] {
            let name = &self.text[..length];
            let number = match registers::parse(name) {
                Some((class, number)) if Some(class) == format.class() => Some(number),
                Some(_) => return None,
                None => register_names::parse(&name.to_ascii_lowercase(), format),
            };
            if number.is_some() {
                self.text = &self.text[length..];
                return number;
            }
        }
        None
    }

    /// Matches an immediate or an address for the field at `position`.
    fn number(&mut self, position: usize, subtarget: Subtarget) -> Option<()> {
        let row = self.operation.row();
        let hashes = self.text.len() - self.text.trim_start_matches('#').len();
        let field = &row.fields()[position];
        self.text = &self.text[hashes..];
        // Only the target of a branch may go without `#`, and then it is not a register.
        if hashes == 0
            && (field.format != Format::Target || registers::parse(word(self.text)).is_some())
        {
            return None;
        }
        let is_half = half_of(word(self.text)).is_some();
        let value = match self.value() {
            Ok(value) => value,
            Err(fault) => {
                self.fault.get_or_insert(fault);
                Expression::default()
            }
        };
        let is_extendable = row.extends_field(position);
        let in_bytes = value.number.saturating_mul(1 << row.text_shift(field));
        let number = table::immediate_bits(self.operation.opcode, in_bytes);
        self.operation.values[position] = number.unwrap_or(0);
        let mut needs_extender = hashes == 2 || !number.is_some_and(|number| field.fits(number));
        if let Some(symbol) = value.plus {
            let is_small_data = row.template().contains("(gp+");
            let modifier = if is_small_data { Modifier::GpRelative } else { self.modifier() };
            self.address = Some(Address { symbol, offset: value.number, modifier });
            self.operation.values[position] = 0;
            // Of the fields that can take an extender, only the 22 bits of an unconditional branch
            // hold a symbol without one.
            let is_far = row.extendable.is_some_and(|it| {
                it.relocation != relocation::R_HEX_B22_PCREL_X
                    || subtarget.has(Features::LONG_CALLS)
            });
            let holds_symbol =
                if field.format == Format::Target { !is_far } else { is_half || is_small_data };
            needs_extender = hashes == 2 || !holds_symbol;
        }
        if number.is_none() || value.minus.is_some() || (needs_extender && !is_extendable) {
            self.fault.get_or_insert("an operand does not fit its field".into());
        }
        self.operation.is_extended |= needs_extender;
        Some(())
    }

    /// Reads an expression, or `lo()` or `hi()` of one.
    fn value(&mut self) -> Result<Expression, String> {
        let Some((shift, setter)) = half_of(word(self.text)) else {
            return self.scope.expression(&mut self.text);
        };
        self.text = &self.text[2..];
        let value = self.scope.expression(&mut self.text)?;
        // The linker takes the half of an address only for the instruction that sets that half.
        if value.plus.is_some() && self.operation.opcode == setter {
            return Ok(value);
        }
        let number = value.constant()? >> shift & 0xffff;
        Ok(Expression { number, ..Expression::default() })
    }

    /// Reads a suffix such as `@GOT`, if there is one.
    fn modifier(&mut self) -> Modifier {
        let Some(rest) = self.text.strip_prefix('@') else { return Modifier::None };
        for (modifier, suffix) in relocation::SUFFIXES {
            if suffix.eq_ignore_ascii_case(word(rest)) {
                self.text = &rest[suffix.len()..];
                return modifier;
            }
        }
        Modifier::None
    }
}

/// For `lo` and `hi`: where that half of a word starts, and the instruction that sets it.
fn half_of(operator: &str) -> Option<(u32, Opcode)> {
    if operator.eq_ignore_ascii_case("lo") {
        return Some((0, op::A2_tfril));
    }
    operator.eq_ignore_ascii_case("hi").then_some((16, op::A2_tfrih))
}

/// Whether it is `pc`, or the pair that has it.
fn is_read_only(format: Format, number: i32) -> bool {
    let last = number + format.register_count() - 1;
    matches!(format, Format::Control | Format::ControlPair)
        && last == registers::info(registers::PC).encoding.into()
}

fn is_number(format: Format) -> bool {
    matches!(
        format,
        Format::Signed { .. } | Format::Unsigned { .. } | Format::Extended | Format::Target
    )
}

/// The run of letters and digits that `text` starts with, or else its first character.
fn word(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    &text[..text.ceil_char_boundary(end.max(1).min(text.len()))]
}
