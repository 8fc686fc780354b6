//! Rewrites the other ways to write an instruction into the one that the table has.

use super::operand::{NamedRegister, Parsed};
use crate::isa::condition::ConditionCode;
use crate::isa::condition::PREDICATES;
use crate::isa::registers::{self, RDI, RSI};
use crate::isa::row::Kind;

/// An instruction of assembly text, with its operands in Intel's order.
#[derive(Clone)]
pub struct Written {
    pub mnemonic: String,
    pub operands: Vec<Parsed>,
    pub is_intel: bool,
}

const WAIT: u8 = 0x9b;

/// Other names, each with the table's.
const RENAMED: &str = "sal=shl salb=shlb salw=shlw sall=shll salq=shlq pushf=pushfq popf=popfq \
    fwait=wait fucompi=fucomip fcompi=fcomip ud2a=ud2 fildq=fildll fistpq=fistpll \
    fisttpq=fisttpll retfq=lretq retn=ret fxsaveq=fxsave64 fxrstorq=fxrstor64 xsaveq=xsave64 \
    xrstorq=xrstor64";

/// The x87 instructions that take `st(1)` if they have no operand.
const WITH_SECOND: &str = "fxch fcom fcomp fucom fucomp fcomi fcomip fucomi fucomip faddp fmulp \
    fsubp fsubrp fdivp fdivrp";

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// Whether `mnemonic` is one of `stems`, with or without the suffix of a size.
fn has_stem(mnemonic: &str, stems: &str) -> bool {
    let bare = mnemonic.strip_suffix(['b', 'w', 'l', 'q']);
    is_among(stems, mnemonic) || bare.is_some_and(|bare| is_among(stems, bare))
}

impl Written {
    /// Gives it the table's mnemonic and all its operands. It may need bytes before it.
    pub fn normalize(&mut self, bytes: &mut Vec<u8>) {
        let mut renamings = RENAMED.split_whitespace().filter_map(|pair| pair.split_once('='));
        if let Some((_, name)) = renamings.find(|pair| pair.0 == self.mnemonic) {
            self.mnemonic = name.into();
        }
        if is_among("fstsw fstcw finit fclex fstenv fsave", &self.mnemonic) {
            bytes.push(WAIT);
            self.mnemonic.insert(1, 'n');
        }
        self.take_condition();
        self.take_selector();
        self.drop_string_operands();
        self.add_implied_operands();
    }

    /// `setne al` has a condition as its last operand.
    fn take_condition(&mut self) {
        let mnemonic = self.mnemonic.clone();
        for stem in ["j", "set", "cmov"] {
            let Some(rest) = mnemonic.strip_prefix(stem) else { continue };
            let sized = rest.strip_suffix(['b', 'w', 'l', 'q']).filter(|_| stem != "j");
            for name in [Some(rest), sized].into_iter().flatten() {
                if let Some(condition) = ConditionCode::named(name) {
                    self.operands.push(Parsed::register(Kind::Condition, condition as u8, 0));
                    self.mnemonic = format!("{stem}{}", &rest[name.len()..]);
                    return;
                }
            }
        }
    }

    /// `cmpltps` and `pclmulhqlqdq` have an immediate in their names.
    fn take_selector(&mut self) {
        let name = self.mnemonic.strip_prefix('v').unwrap_or(&self.mnemonic);
        let vex = &self.mnemonic[..self.mnemonic.len() - name.len()];
        let (stem, selector) = match name {
            "pclmullqlqdq" => ("pclmulqdq".into(), 0x00),
            "pclmulhqlqdq" => ("pclmulqdq".into(), 0x01),
            "pclmullqhqdq" => ("pclmulqdq".into(), 0x10),
            "pclmulhqhqdq" => ("pclmulqdq".into(), 0x11),
            _ if let Some(rest) = name.strip_prefix("cmp")
                && let Some((predicate, ty @ ("ps" | "pd" | "ss" | "sd"))) =
                    rest.split_at_checked(rest.len().saturating_sub(2))
                && let Some(number) =
                    PREDICATES.split_whitespace().position(|it| it == predicate)
                && (number < 8 || !vex.is_empty()) =>
            {
                (format!("cmp{ty}"), number as i64)
            }
            _ => return,
        };
        self.mnemonic = format!("{vex}{stem}");
        self.operands.push(Parsed::constant(selector));
    }

    /// The operands of a string instruction only tell its size, which becomes AT&T's suffix.
    fn drop_string_operands(&mut self) {
        let length = if self.mnemonic.starts_with("ins") { 3 } else { 4 };
        let Some((stem, suffix)) = self.mnemonic.split_at_checked(length) else { return };
        let is_suffix = matches!(suffix, "" | "b" | "w" | "l" | "d" | "q");
        if !is_among("movs stos lods cmps scas ins outs", stem) || !is_suffix {
            return;
        }
        let mut suffix = if suffix == "d" { "l" } else { suffix };
        for operand in &self.operands {
            let bytes = match operand {
                Parsed::Register(NamedRegister { kind: Kind::General, number, bytes }) => {
                    match (stem, number) {
                        ("stos" | "lods" | "scas", 0) => Some(*bytes),
                        ("ins" | "outs", 2) => None,
                        _ => return,
                    }
                }
                Parsed::Memory(memory) => {
                    let addressing = memory.addressing;
                    // `rdi` is always in `es`, and `rsi` is in `ds` unless a prefix says otherwise.
                    let is_usual = match addressing.segment {
                        None => [RSI, RDI]
                            .iter()
                            .any(|&it| addressing.base == Some(registers::number(it))),
                        Some(0) => addressing.base == Some(registers::number(RDI)),
                        Some(3) => addressing.base == Some(registers::number(RSI)),
                        _ => false,
                    };
                    let is_plain = memory.displacement.number().constant() == Some(0)
                        && addressing.index.is_none()
                        && !addressing.is_narrow;
                    if !is_usual || !is_plain {
                        return;
                    }
                    memory.bytes
                }
                _ => return,
            };
            if let Some(bytes @ (1 | 2 | 4 | 8)) = bytes.filter(|_| suffix.is_empty()) {
                suffix = ["b", "w", "l", "q"][bytes.ilog2() as usize];
            }
        }
        *self = Self { mnemonic: format!("{stem}{suffix}"), operands: Vec::new(), is_intel: false };
    }

    fn add_implied_operands(&mut self) {
        let name = self.mnemonic.as_str();
        match &self.operands[..] {
            [] if is_among(WITH_SECOND, name) => {
                self.operands.push(Parsed::register(Kind::Stack, 1, 0))
            }
            [] if name == "fnstsw" => self.operands.push(Parsed::register(Kind::General, 0, 2)),
            [Parsed::Immediate(term)] if name == "int" && term.number().constant() == Some(3) => {
                self.mnemonic = "int3".into();
                self.operands.clear();
            }
            [_] if has_stem(name, "shl shr sar rol ror rcl rcr") => {
                self.operands.push(Parsed::constant(1))
            }
            [_, _] if has_stem(name, "shld shrd") => {
                self.operands.push(Parsed::register(Kind::General, 1, 1))
            }
            [register, Parsed::Immediate(_)] if has_stem(name, "imul") => {
                self.operands.insert(0, register.clone())
            }
            [Parsed::Register(_), Parsed::Memory(_)] if has_stem(name, "test xchg") => {
                self.operands.swap(0, 1)
            }
            _ => {}
        }
    }

    /// The instruction to try if no row takes this one's operands.
    pub fn fallback(&self) -> Option<Self> {
        let mnemonic = match self.mnemonic.as_str() {
            "mov" => "movabs",
            "movq" => "movabsq",
            "movd" => "movq",
            "vmovd" => "vmovq",
            "movsx" => "movsxd",
            _ => return None,
        };
        Some(Self { mnemonic: mnemonic.into(), ..self.clone() })
    }
}
