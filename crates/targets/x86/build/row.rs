//! The rows that one line stands for: each size, in a register and in memory, plain and locked.

use crate::line::{Line, hex};
use crate::operand::{Operand, is_either};

#[derive(Clone)]
pub struct Row {
    pub line: Line,
    pub bits: u16,
    pub operands: Vec<Operand>,
    /// `LOCK_`, `REP_` or nothing.
    pub prefix: &'static str,
}

pub fn rows_of(line: &Line) -> Vec<Row> {
    let has_both = line.operands.iter().any(|text| is_either(text));
    let variants: &[bool] = if has_both { &[false, true] } else { &[false] };
    let mut rows = Vec::new();
    for &bits in &line.sizes {
        for &in_memory in variants {
            let operands = line.operands.iter().map(|text| Operand::parse(text, bits, in_memory));
            let row = Row { line: line.clone(), bits, operands: operands.collect(), prefix: "" };
            if line.words.has("lock") && row.memory().is_some() {
                rows.push(Row { prefix: "LOCK_", ..row.clone() });
            }
            if line.words.has("rep") {
                rows.push(Row { prefix: "REP_", ..row.clone() });
            }
            rows.push(row);
        }
    }
    rows
}

impl Row {
    pub fn memory(&self) -> Option<&Operand> {
        self.operands.iter().find(|operand| operand.kind == "Memory")
    }

    pub fn is_vex(&self) -> bool {
        self.line.encoding.is_vex || self.bits == 256
    }

    /// Whether it has a legacy form and a VEX form.
    pub fn is_either(&self) -> bool {
        let has_vectors = self.operands.iter().any(|operand| operand.kind == "Vector");
        (has_vectors || self.bits == 128) && !self.is_vex() && !self.line.words.has("legacy")
    }

    pub fn name(&self) -> String {
        self.name_with(&self.operands.iter().map(Operand::letter).collect::<Vec<_>>())
    }

    /// The name of the opcode that has these letters for its operands.
    pub fn name_with(&self, letters: &[&str]) -> String {
        let stem = self.line.words.value("as").unwrap_or(&self.line.intel).to_uppercase();
        let shape = letters.concat();
        let has_condition = self.operands.iter().any(|operand| operand.kind == "Condition");
        let is_size_hidden = !shape.is_empty() && !shape.contains('Y');
        let mut name = format!("{}{stem}{}", self.prefix, if has_condition { "CC" } else { "" });
        if (8..=64).contains(&self.bits) || (self.bits == 256 && is_size_hidden) {
            if name.ends_with(|letter: char| letter.is_ascii_digit()) {
                name.push('_');
            }
            name += &self.bits.to_string();
        }
        if shape.is_empty() { name } else { format!("{name}_{shape}") }
    }

    /// What its other sizes share with it.
    pub fn family(&self) -> String {
        let shape = self.operands.iter().map(|it| it.letter().replace('Y', "X"));
        let stem = self.line.words.value("as").unwrap_or(&self.line.intel);
        format!("{}{stem} {}", self.prefix, shape.collect::<String>())
    }

    pub fn att(&self) -> String {
        let suffix = match self.bits {
            8 => "b",
            16 => "w",
            32 => "l",
            _ => "q",
        };
        self.line.att.replace('*', suffix)
    }

    /// The byte form of an instruction has one bit of its opcode clear.
    pub fn sized(&self, opcode: u8) -> u8 {
        let names_register = self.operands.iter().any(|operand| operand.place == "Opcode");
        match self.bits {
            8 if names_register => opcode - 8,
            8 => opcode - 1,
            _ => opcode,
        }
    }

    pub fn other_opcode(&self) -> u8 {
        let words = &self.line.words;
        words.value("acc").or(words.value("swap")).map_or(0, |text| self.sized(hex(text)))
    }

    /// The names of its `Traits`.
    pub fn traits(&self) -> Vec<&'static str> {
        let words = &self.line.words;
        let has_rm = self.operands.iter().any(|operand| operand.place == "Rm");
        let is_whole_vector = self.memory().is_some_and(|memory| memory.bytes == 16);
        let all = [
            ("VEX", self.is_vex()),
            ("EITHER", self.is_either()),
            ("LONG", self.bits == 256),
            ("WIDE", self.line.encoding.is_wide || (self.bits == 64 && !words.has("d64"))),
            ("WORD", self.bits == 16),
            ("MODRM", has_rm),
            ("SECOND", self.line.encoding.second.is_some()),
            ("LOCK", self.prefix == "LOCK_"),
            ("REP", self.prefix == "REP_"),
            ("SHORT_IMMEDIATE", words.has("short") && self.bits != 8),
            ("ACCUMULATOR", words.value("acc").is_some() && self.memory().is_none()),
            ("BY_ONE", words.has("one")),
            ("SWAPS", words.value("swap").is_some() && self.memory().is_none()),
            ("WRITES_FLAGS", words.has("flags")),
            ("READS_FLAGS", words.has("readsflags")),
            ("ALIGNED", words.has("aligned") && self.memory().is_some()),
            ("ALIGNED_IN_SSE", is_whole_vector && !self.is_vex() && !words.has("unaligned")),
            ("INDIRECT", has_rm && ["jmp", "call"].contains(&self.line.intel.as_str())),
            ("COMMUTES", words.has("commutes")),
            ("VEX_WIDE", words.has("vexw")),
            ("SIZE_SUFFIX", words.has("sized") && self.memory().is_some()),
            ("ALIAS", words.has("alias")),
        ];
        all.into_iter().filter(|&(_, holds)| holds).map(|(name, _)| name).collect()
    }
}
