//! Turns relaxed items into assembly text.
//!
//! Instructions are printed in their full forms, which an assembler compresses just as the encoder
//! does.

use std::io::Write;

use seldag_object::{Label, Names, Symbol};
use smallvec::SmallVec;

use super::branch::{Branch, Reach};
use super::operation::{Link, Operation};
use super::stream::{Code, Item, Stream};
use crate::isa::aliases::ALIASES;
use crate::isa::field::{ACCESSES, Field, ROUNDINGS};
use crate::isa::registers::{self, RA, T0, f, x};
use crate::isa::relocation::*;
use crate::isa::subtarget::Features;
use crate::isa::table::op::*;
use crate::isa::{float_constants, push_pop};

struct StreamPrinter<'a> {
    text: Vec<u8>,
    stream: &'a Stream<'a>,
    names: Names<'a>,
    /// The last label that the printer has made up.
    own_label: Label,
    /// Whether the assembler now lets the linker relax.
    relaxes: bool,
}

/// The operand of `.option` that turns the linker's relaxation on or off.
pub fn relax_option(relaxes: bool) -> &'static str {
    if relaxes { "relax" } else { "norelax" }
}

pub fn print(stream: &Stream, names: Names) -> Vec<u8> {
    let relaxes = stream.subtarget.has(Features::RELAX);
    let mut printer =
        StreamPrinter { text: Vec::new(), stream, names, own_label: stream.next_label, relaxes };
    if relaxes {
        // It outlasts the function: only under it does GNU's assembler leave the alignment of the
        // next one to the linker.
        writeln!(printer, "\t.option\trelax\n\t.option\tpush");
    } else {
        writeln!(printer, "\t.option\tpush\n\t.option\tnorelax");
    }
    if !stream.subtarget.has(Features::ZCA) {
        writeln!(printer, "\t.option\tnorvc");
    }
    let mut items = stream.items.iter();
    while let Some(item) = items.next() {
        let Item::Instruction(code) = item else { continue };
        let covered = printer.code(code);
        for _ in 0..covered {
            items.next();
        }
    }
    writeln!(printer, "\t.option\tpop");
    printer.text
}

impl StreamPrinter<'_> {
    /// Lets `write!` append to the text, which cannot fail.
    fn write_fmt(&mut self, arguments: std::fmt::Arguments<'_>) {
        let _ = self.text.write_fmt(arguments);
    }

    fn name(&mut self, symbol: &Symbol) {
        self.names.write(&mut self.text, symbol);
    }

    fn define(&mut self, symbol: &Symbol) {
        self.name(symbol);
        writeln!(self, ":");
    }

    fn new_label(&mut self) -> Label {
        self.own_label = Label::new(self.own_label.index() + 1);
        self.own_label
    }

    fn set_relaxation(&mut self, relaxes: bool) {
        if self.relaxes != relaxes {
            self.relaxes = relaxes;
            writeln!(self, "\t.option\t{}", relax_option(relaxes));
        }
    }

    /// Gives the number of later items that it has covered.
    fn code(&mut self, code: &Code) -> usize {
        if let Code::Operation(Operation { link: Some(link), is_relaxable, .. }) = *code
            && may_relax(link.relocation)
        {
            self.set_relaxation(is_relaxable);
        }
        match *code {
            Code::Operation(
                ref first @ Operation {
                    link: Some(link @ Link { relocation: R_RISCV_CALL_PLT, .. }),
                    ..
                },
            ) => {
                let opening = match x(first.get(Field::Rd) as u8) {
                    RA => "\tcall\t",
                    T0 => "\tcall\tt0, ",
                    _ => "\ttail\t",
                };
                self.call(opening, link);
                return 1;
            }
            Code::Operation(ref operation) | Code::Fixed(ref operation) => {
                self.operation(operation, None)
            }
            Code::Branch(ref branch) => self.branch(branch),
            Code::Word(_, ref text) => writeln!(self, "\t{text}"),
            Code::Target(label) | Code::Label(label) => self.define(&Symbol::Label(label)),
            Code::BlockAddress(block) => {
                self.define(&Symbol::BlockAddress { function: self.names.owner, block })
            }
            Code::LinkerPadding(align) => writeln!(self, "\t.p2align\t{}", align.log2()),
            Code::Verbatim(ref text, count) => {
                self.set_relaxation(self.stream.subtarget.has(Features::RELAX));
                writeln!(self, "\t# inline assembly\n\t.option\tpush\n\t{text}\n\t.option\tpop");
                return count as usize;
            }
        }
        0
    }

    /// These mnemonics take no name in quotes, so such a callee gets an alias first.
    fn call(&mut self, opening: &str, link: Link) {
        let start = self.text.len();
        self.address(link);
        let mut callee = self.text.split_off(start);
        if callee.starts_with(b"\"") {
            self.text.extend([b"\t.set\t.Lcallee, ", &callee[..], b"\n"].concat());
            callee = b".Lcallee".into();
        }
        self.text.extend([opening.as_bytes(), &callee, b"\n"].concat());
    }

    fn branch(&mut self, branch: &Branch) {
        if branch.reach <= Reach::Field {
            return self.operation(&branch.operation, Some(branch.to));
        }
        // A conditional branch becomes its opposite, over a jump.
        let mut skip = None;
        if branch.operation.opcode != JAL {
            skip = Some(self.new_label());
            self.operation(&branch.operations(0, self.stream.subtarget)[0], skip);
        }
        write!(self, "\t{}\t", if branch.reach == Reach::Jump { "j" } else { "jump" });
        self.name(&Symbol::Label(branch.to));
        match branch.reach {
            Reach::Anywhere(scratch) => writeln!(self, ", {}", registers::name(x(scratch))),
            _ => writeln!(self),
        }
        if let Some(skip) = skip {
            self.define(&Symbol::Label(skip));
        }
    }

    /// Without a `target`, a branch has its distance.
    fn operation(&mut self, operation: &Operation, target: Option<Label>) {
        if operation.link.is_some_and(|link| begins_distance(link.relocation)) {
            let label = self.new_label();
            self.define(&Symbol::Label(label));
        }
        let row = operation.row();
        let values: SmallVec<[i32; 5]> =
            row.fields.iter().map(|&field| operation.get(field)).collect();
        let alias = ALIASES.iter().find(|alias| {
            alias.opcode == operation.opcode && operation.link.is_none() && alias.shortens(&values)
        });
        let mut fields: SmallVec<[Field; 5]> = alias
            .map_or(row.fields.into(), |alias| alias.operands().map(|at| row.fields[at]).collect());
        write!(self, "\t{}", alias.map_or(row.mnemonic, |alias| alias.mnemonic));
        match fields.last() {
            Some(&last) if let Some(suffix) = last.suffix(operation.get(last)) => {
                write!(self, "{suffix}");
                fields.pop();
            }
            Some(Field::Rounding)
                if operation.get(Field::Rounding) == Field::Rounding.layout().read(row.word) =>
            {
                fields.pop();
            }
            _ => {}
        }
        let mut fields = fields.into_iter().peekable();
        let mut separator = "\t";
        while let Some(field) = fields.next() {
            write!(self, "{separator}");
            separator = ", ";
            if field == Field::Base && alias.is_none() {
                if let Some(offset) = fields.next() {
                    self.field(operation, offset);
                }
                write!(self, "({})", registers::name(x(operation.get(field) as u8)));
            } else if let (Field::BranchTarget | Field::JumpTarget, Some(target)) = (field, target)
            {
                self.name(&Symbol::Label(target));
            } else {
                self.field(operation, field);
            }
        }
        if let Some(link @ Link { relocation: R_RISCV_TPREL_ADD, .. }) = operation.link {
            write!(self, ", %tprel_add(");
            self.address(link);
            write!(self, ")");
        }
        writeln!(self);
    }

    fn field(&mut self, operation: &Operation, field: Field) {
        let value = operation.get(field);
        match field {
            _ if field.is_float() => write!(self, "{}", registers::name(f(value as u8))),
            _ if field.register_position().is_some() => {
                write!(self, "{}", registers::name(x(value as u8)))
            }
            _ if let Some(link) = operation.link => {
                let operator = OPERATORS.iter().find(|operator| operator.1 == link.relocation);
                write!(
                    self,
                    "%{}(",
                    operator.expect("the compiler's relocations have operators").0
                );
                self.address(link);
                write!(self, ")");
            }
            Field::Upper => write!(self, "{}", value & 0xf_ffff),
            Field::Rounding | Field::Truncation => write!(self, "{}", ROUNDINGS[value as usize]),
            Field::FloatConstant => write!(self, "{}", float_constants::spelling(value)),
            Field::RegisterList => write!(self, "{}", push_pop::list_spelling(value)),
            Field::FirstSaved | Field::SecondSaved => write!(self, "s{value}"),
            Field::StackGrowth | Field::StackRelease => {
                let list = operation.get(Field::RegisterList);
                let bytes =
                    push_pop::stack_bytes(list, value, self.stream.subtarget.word().bytes());
                write!(self, "{}", if field == Field::StackGrowth { -bytes } else { bytes });
            }
            Field::Predecessors | Field::Successors if value != 0 => {
                self.text.extend(
                    ACCESSES
                        .bytes()
                        .zip([8, 4, 2, 1])
                        .filter(|letter| value & letter.1 != 0)
                        .map(|letter| letter.0),
                );
            }
            _ => write!(self, "{value}"),
        }
    }

    fn address(&mut self, link: Link) {
        let Some(address) = link.address.map(|address| &self.stream.addresses[address]) else {
            return self.name(&Symbol::Label(self.own_label));
        };
        self.name(&address.symbol);
        if address.offset != 0 {
            write!(self, "{:+}", address.offset);
        }
    }
}
