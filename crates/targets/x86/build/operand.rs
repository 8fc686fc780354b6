//! One operand of a line, such as `+E` or `W64`, at one size.

/// Mirrors `Field` of `src/isa/row.rs`, with the names of its variants as text.
#[derive(Clone, PartialEq)]
pub struct Operand {
    pub kind: &'static str,
    pub place: &'static str,
    pub is_read: bool,
    pub is_written: bool,
    pub bytes: u16,
    /// The number of a fixed register, or the size in bytes of a vector of indices.
    pub detail: u16,
}

/// Whether `text` may be a register as well as memory.
pub fn is_either(text: &str) -> bool {
    text.trim_start_matches(['=', '+']).starts_with(['E', 'W'])
}

impl Operand {
    /// `bits` is the size of the row, and `in_memory` chooses the variant of `E` and `W`.
    pub fn parse(text: &str, bits: u16, in_memory: bool) -> Self {
        let is_written = text.starts_with(['=', '+']);
        let is_read = !text.starts_with('=');
        let text = text.trim_start_matches(['=', '+']);
        let fixed =
            |kind, bytes, detail| Self { kind, place: "Fixed", is_read, is_written, bytes, detail };
        match text {
            "acc" => return fixed("General", bits / 8, 0),
            "ax" => return fixed("General", 2, 0),
            "cl" => return fixed("General", 1, 1),
            "dx" => return fixed("General", 2, 2),
            "xmm0" => return fixed("Vector", 16, 0),
            "st" => return fixed("Stack", 10, 0),
            _ => {}
        }
        let (letter, size) = text.split_at(1);
        let (register_size, memory_size) = size.split_once(':').unwrap_or((size, size));
        let bytes_of = |size: &str| match size.strip_prefix('/') {
            Some(divisor) => bits / 8 / divisor.parse::<u16>().expect("a divisor"),
            None if size.is_empty() => bits / 8,
            None => size.parse::<u16>().unwrap_or_else(|_| panic!("what is `{text}`?")) / 8,
        };
        let (kind, place) = match letter {
            "E" | "W" if in_memory => ("Memory", "Rm"),
            "M" | "Q" => ("Memory", "Rm"),
            "A" => ("Address", "Rm"),
            "E" | "R" => ("General", "Rm"),
            "G" => ("General", "Reg"),
            "B" => ("General", "Vvvv"),
            "Z" => ("General", "Opcode"),
            "W" | "U" => ("Vector", "Rm"),
            "V" => ("Vector", "Reg"),
            "H" => ("Vector", "Vvvv"),
            "L" => ("Vector", "Tail"),
            "I" => ("Immediate", "Tail"),
            "J" => ("Target", "Tail"),
            "C" => ("Condition", "Opcode"),
            "T" => ("Stack", "Opcode"),
            "S" => ("Segment", "Reg"),
            "K" => ("Control", "Reg"),
            "D" => ("Debug", "Reg"),
            _ => panic!("what is the operand `{text}`?"),
        };
        let bytes = match kind {
            "Memory" => bytes_of(memory_size),
            "Vector" => bytes_of(register_size).max(16),
            "Immediate" if size.is_empty() => (bits / 8).min(4),
            _ => bytes_of(register_size),
        };
        let detail = if letter == "Q" { bytes_of(register_size).max(16) } else { 0 };
        Self { kind, place, is_read, is_written, bytes, detail }
    }

    /// Whether the allocator gives it a register.
    pub fn is_register(&self) -> bool {
        matches!(self.kind, "General" | "Vector") && self.place != "Fixed"
    }

    /// Whether only the VEX form has it.
    pub fn is_vex_only(&self) -> bool {
        self.kind == "Vector" && self.place == "Vvvv"
    }

    /// How many of a machine instruction's uses it takes.
    pub fn use_count(&self) -> usize {
        match self.kind {
            _ if self.place == "Fixed" => 0,
            "Memory" | "Address" => 4,
            "General" | "Vector" => self.is_read.into(),
            _ => 1,
        }
    }

    /// What stands for it in the name of an opcode.
    pub fn letter(&self) -> &'static str {
        match (self.kind, self.place) {
            ("General", "Fixed") => ["A", "C", "D"][usize::from(self.detail)],
            ("Stack", "Fixed") => "0",
            ("Vector", "Vvvv" | "Tail" | "Fixed") | ("Target" | "Condition", _) => "",
            ("Vector", _) if self.bytes == 32 => "Y",
            ("Vector", _) => "X",
            ("General", _) => "R",
            ("Memory" | "Address", _) => "M",
            ("Stack", _) => "T",
            ("Control", _) => "K",
            ("Debug", _) => "G",
            (kind, _) => &kind[..1],
        }
    }

    pub fn source(&self) -> String {
        let Self { kind, place, is_read, is_written, bytes, detail } = self;
        format!(
            "Field {{ kind: Kind::{kind}, place: Place::{place}, is_read: {is_read}, \
             is_written: {is_written}, bytes: {bytes}, detail: {detail} }}"
        )
    }
}
