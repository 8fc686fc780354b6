//! Assembles inline and module assembly into the same items that the compiler makes: the target's
//! directives, and the pseudo-instructions that stand for several instructions.
//!
//! A branch to a label of the same piece of code is resolved here, and lengthened if it has to be;
//! any other name is left to the linker.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use seldag_base::Align;
use seldag_machine::{Operand, TemplateSyntax};
use seldag_object::assembler::{Assembled, Collector, Dialect, InlineCfi, Scope, SourceText};
use seldag_object::{Address, Binary, Label, Symbol};

use super::branch::{Branch, Reach};
use super::encode::encode;
use super::operation::{Link, Operation};
use super::parse::{Parser, operands_of};
use super::relax::relax;
use super::shrink::settle_padding;
use super::stream::{Code, Item, Shrinkage, Stream};
use crate::isa::field::Field;
use crate::isa::registers::{self, RA, SP};
use crate::isa::relocation::*;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;
use crate::isa::table::rows;

pub const DIALECT: Dialect = Dialect {
    is_mnemonic: |_| false,
    has_hash_comments: true,
    has_bundles: false,
    shifts_in_sign: false,
    aligns_by_exponent: true,
    word_bytes: 4,
    own_directives: &[".option", ".insn", ".attribute"],
    relocation_names: ("R_RISCV_", NAMES),
    dwarf_number: |name| registers::named(name).map(|register| register.0 as u8),
    first_cfa: SP.0 as u8,
    pushed_bytes: 0,
    return_address: RA.0 as u8,
};

pub const SYNTAX: TemplateSyntax = TemplateSyntax {
    modified,
    memory: |register| format!("0({register})"),
    exit: |register, number, end| {
        format!("li {register}, {number}{}", end.map_or(String::new(), |end| format!("; j {end}")))
    },
};

fn modified(operand: Operand, modifier: char) -> Option<String> {
    Some(match (modifier, operand.physical_register(), operand.immediate()) {
        ('z', _, Some(0)) => "zero".into(),
        ('z', _, Some(number)) => number.to_string(),
        ('z', Some(register), _) => registers::name(register).into(),
        ('i', register, _) => register.map_or("i", |_| "").into(),
        ('N', Some(register), _) => registers::number(register).to_string(),
        _ => return None,
    })
}

/// Assembles the pieces of text of one function, or of the module.
pub struct Assembler(Collector<Code>);

impl Assembler {
    pub fn new(scope: Scope) -> Self {
        Self(Collector::new(scope))
    }

    /// Gives the part of `source` that stays in the section where it starts. `stream` only gains
    /// addresses.
    pub fn assemble(
        &mut self,
        source: &SourceText,
        stream: &mut Stream,
    ) -> Result<Vec<Item>, String> {
        // `.option` changes the subtarget, but only up to the end of this text.
        let outer = stream.subtarget;
        let mut options = Vec::new();
        let items = self.0.read(source, |statement, reader, items| {
            // The parser appends to the stream, so lend that the current section's items.
            std::mem::swap(items, &mut stream.items);
            let outcome = Parser { stream, scope: reader.scope }.statement(statement, &mut options);
            std::mem::swap(items, &mut stream.items);
            outcome
        });
        stream.subtarget = outer;
        items
    }

    /// What the last piece of text says about the frame of the function around it.
    pub fn take_inline_cfi(&mut self) -> InlineCfi {
        self.0.take_inline_cfi()
    }

    /// What the text so far lets the linker do to the code around it.
    pub fn shrinkage(&self) -> Shrinkage {
        if self.0.has_explicit_relocation(&[R_RISCV_RELAX.into(), R_RISCV_ALIGN.into()]) {
            Shrinkage::Anywhere
        } else if self.0.measures_code() {
            Shrinkage::Nowhere
        } else {
            Shrinkage::WhereMarked
        }
    }

    /// Lays out and encodes what went to other sections.
    pub fn finish(&mut self, home: &Stream) -> Result<Assembled, String> {
        let shrinkage = self.shrinkage();
        self.0.finish(&home.subtarget.object_format(), |items, is_code| {
            encode_alone(items, is_code, if is_code { shrinkage } else { Shrinkage::Nowhere }, home)
        })
    }
}

/// Encodes items that are part of no function, and tells what they must be aligned to. `home` has
/// their addresses.
pub fn encode_alone(
    items: Vec<Item>,
    is_code: bool,
    shrinkage: Shrinkage,
    home: &Stream,
) -> Result<(Binary, Align), String> {
    let mut stream = Stream {
        items,
        subtarget: home.subtarget,
        addresses: Cow::Borrowed(&home.addresses),
        next_label: Label::new(0),
        shrinkage,
    };
    bind(&mut stream);
    settle_padding(&mut stream);
    let offsets = relax(&mut stream.items, stream.next_label.index(), |_| None)?;
    Ok((encode(&stream, &offsets, is_code), stream.alignment(is_code)))
}

/// Turns each branch to a name that the items define into one that can be lengthened.
pub fn bind(stream: &mut Stream) {
    let mut labels = FxHashMap::default();
    for position in 0..stream.items.len() {
        if let Item::Label(name) = &stream.items[position] {
            labels.insert(name.clone(), stream.new_label());
        }
    }
    let mut bound = Vec::with_capacity(stream.items.len() + labels.len());
    let mut verbatim = None;
    for mut item in std::mem::take(&mut stream.items) {
        match item {
            Item::Instruction(Code::Verbatim(..)) => verbatim = Some(bound.len()),
            Item::Label(ref name) => {
                bound.push(Item::Instruction(Code::Target(labels[name])));
                if let Some(Item::Instruction(Code::Verbatim(_, count))) =
                    verbatim.map(|at| &mut bound[at])
                {
                    *count += 1;
                }
            }
            Item::Instruction(Code::Operation(operation))
                if let Some(Link {
                    relocation: R_RISCV_BRANCH | R_RISCV_JAL,
                    address: Some(address),
                }) = operation.link =>
            {
                let local = match &stream.addresses[address] {
                    Address { symbol: Symbol::Named(name), offset: 0, .. } => {
                        labels.get(name.as_ref())
                    }
                    _ => None,
                };
                let reach = if operation.half.is_some() { Reach::Compressed } else { Reach::Field };
                item = Item::Instruction(match local {
                    Some(&to) => Code::Branch(Branch {
                        operation: Operation { link: None, ..operation },
                        to,
                        reach,
                    }),
                    None => Code::Operation(Operation { half: None, ..operation }),
                });
            }
            _ => {}
        }
        bound.push(item);
    }
    stream.items = bound;
}

impl Parser<'_, '_> {
    /// `options` holds what `.option push` has saved.
    fn statement(&mut self, text: &str, options: &mut Vec<Subtarget>) -> Result<(), String> {
        let (mnemonic, operands) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let mnemonic = mnemonic.to_ascii_lowercase();
        let operands = operands_of(operands);
        let word = self.stream.subtarget.word().bits() as i32;
        let is_pic = self.stream.subtarget.has(Features::POSITION_INDEPENDENT);
        match (mnemonic.as_str(), &operands[..]) {
            (".option", _) => self.option(&operands, options)?,
            (".insn", _) => self.raw_instruction(&operands)?,
            // The object has attributes of its own, but the extensions named here must assemble.
            (".attribute", ["5" | "arch", architecture]) => {
                self.set_architecture(architecture.trim_matches('"'))?
            }
            (".attribute", _) => {}
            ("li", &[to, number]) => {
                let to = self.integer_register(to)?;
                let number = self.constant(number)?;
                if word == 32 && !(i32::MIN.into()..=u32::MAX.into()).contains(&number) {
                    return Err("this number does not fit a register".into());
                }
                self.stream.load_number(to, number);
            }
            ("la" | "lla" | "lga" | "la.tls.ie" | "la.tls.gd", &[to, name]) => {
                let high = match mnemonic.as_str() {
                    "la.tls.ie" => R_RISCV_TLS_GOT_HI20,
                    "la.tls.gd" => R_RISCV_TLS_GD_HI20,
                    "lga" => R_RISCV_GOT_HI20,
                    "la" if is_pic => R_RISCV_GOT_HI20,
                    _ => R_RISCV_PCREL_HI20,
                };
                let to = self.integer_register(to)?;
                let address = self.address(name)?;
                self.stream.load_address(high, address, to);
            }
            ("call", &[name]) => self.address(name).map(|callee| self.stream.call(callee))?,
            // Only a jump through `t2` needs no landing pad.
            ("tail", &[name]) if self.stream.subtarget.has(Features::ZICFILP) => {
                self.address(name).map(|callee| self.stream.jump_far(callee, 0, 7))?
            }
            ("tail", &[name]) => self.address(name).map(|callee| self.stream.tail_call(callee))?,
            ("call", &[register, name]) | ("jump", &[name, register]) => {
                let register = self.integer_register(register)?;
                let address = self.address(name)?;
                self.stream.jump_far(
                    address,
                    if mnemonic == "call" { register } else { 0 },
                    register,
                );
            }
            ("sext.b" | "sext.h" | "zext.h" | "zext.w", &[to, from])
                if (word == 64 || mnemonic != "zext.w") && !self.has_instruction(&mnemonic) =>
            {
                let to = self.integer_register(to)?;
                let from = self.integer_register(from)?;
                let kept_bits = match mnemonic.as_str() {
                    "sext.b" => 8,
                    "sext.h" | "zext.h" => 16,
                    _ => 32,
                };
                let amount = word - kept_bits;
                self.stream.emit(SLLI, &[to, from, amount]);
                self.stream
                    .emit(if mnemonic.starts_with('s') { SRAI } else { SRLI }, &[to, to, amount]);
            }
            // A hint, which any processor runs.
            ("pause", []) => self.stream.emit(PAUSE, &[]),
            // The last operand lets a relaxing linker delete the sum.
            ("add", &[to, left, right, hint])
                if let Some(name) = hint.strip_prefix("%tprel_add") =>
            {
                let [to, left, right] = [to, left, right].map(|text| self.integer_register(text));
                let sum = Operation::new(ADD, &[to?, left?, right?]);
                let address = self.address(name)?;
                self.stream.push(sum.linked(R_RISCV_TPREL_ADD, Some(address)));
            }
            _ => self
                .instruction(&mnemonic, &operands)
                .or_else(|fault| self.access_by_name(&mnemonic, &operands).ok_or(fault))?,
        }
        Ok(())
    }

    /// A load or store of a symbol, such as `sw a0, name, t0`.
    fn access_by_name(&mut self, mnemonic: &str, operands: &[&str]) -> Option<()> {
        let is_access =
            |fields: &[Field]| matches!(fields, [_, Field::Base, offset] if offset.is_offset());
        let (opcode, row) = rows().find(|(opcode, row)| {
            row.mnemonic == mnemonic
                && *opcode != JALR
                && is_access(row.fields)
                && self.stream.subtarget.has(row.needs)
        })?;
        let (value, name, base) = match *operands {
            [value, name] if matches!(row.fields[0], Field::Rd | Field::RdPair) => {
                (value, name, value)
            }
            [value, name, base] => (value, name, base),
            _ => return None,
        };
        let value = self.register(row.fields[0], value).ok()?;
        let base = self.integer_register(base).ok()?;
        let address = self.address(name).ok().filter(|_| row.fields[0].allows(value.into(), 32))?;
        self.stream.split_address(
            R_RISCV_PCREL_HI20,
            address,
            base,
            Operation::new(opcode, &[value, base]),
        );
        Some(())
    }

    fn option(&mut self, operands: &[&str], saved: &mut Vec<Subtarget>) -> Result<(), String> {
        let subtarget = &mut self.stream.subtarget;
        match *operands {
            ["push"] => saved.push(*subtarget),
            ["pop"] => *subtarget = saved.pop().ok_or("there is no `.option push` before this")?,
            ["rvc"] => subtarget.add(Features::C),
            ["norvc"] => subtarget.remove(Features::ZCA),
            [switch @ ("pic" | "nopic")] => {
                subtarget.features.set(Features::POSITION_INDEPENDENT, switch == "pic")
            }
            [switch @ ("relax" | "norelax")] => {
                subtarget.features.set(Features::RELAX, switch == "relax")
            }
            ["arch", architecture] if architecture.starts_with("rv") => {
                self.set_architecture(architecture)?
            }
            ["arch", ref changes @ ..] => {
                subtarget.apply(changes.iter().copied(), &mut Vec::new())?
            }
            _ => return Err("this option is not supported".into()),
        }
        Ok(())
    }

    /// Takes the extensions from a string such as `rv32imac_zba1p0`.
    fn set_architecture(&mut self, architecture: &str) -> Result<(), String> {
        let subtarget = &mut self.stream.subtarget;
        subtarget.features -= Features::ARCHITECTURE;
        for run in architecture.trim_start_matches("rv").split('_') {
            if run.starts_with(['z', 's', 'x']) {
                let name = run.trim_end_matches(|it: char| it.is_ascii_digit());
                // A version such as `1p0` has a digit before its `p`, and `zicbop` has none.
                let major = name.strip_suffix('p').filter(|it| it.ends_with(char::is_numeric));
                let name = major.unwrap_or(name).trim_end_matches(char::is_numeric);
                subtarget.apply([name].into_iter(), &mut Vec::new())?;
            } else {
                let letters = run.replace('g', "mafd");
                subtarget.apply(letters.matches(|it| "mafdqcbvh".contains(it)), &mut Vec::new())?;
            }
        }
        Ok(())
    }
}
