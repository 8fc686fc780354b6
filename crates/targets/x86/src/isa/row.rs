//! The types of the generated table. `instructions.txt` explains what they hold.

/// What an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    General,
    Vector,
    Memory,
    /// Memory that is not accessed.
    Address,
    Immediate,
    /// Where a branch or a call goes.
    Target,
    Condition,
    /// A register of the x87 stack.
    Stack,
    Segment,
    Control,
    Debug,
}

/// Where an operand is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Reg,
    Rm,
    Vvvv,
    /// Added to the last byte of the opcode.
    Opcode,
    /// In the instruction's last bytes.
    Tail,
    /// Nowhere, since it is always the same register.
    Fixed,
}

/// One operand of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub kind: Kind,
    pub place: Place,
    pub is_read: bool,
    pub is_written: bool,
    pub bytes: u8,
    /// The number of a fixed register, or the size in bytes of a vector of indices.
    pub detail: u8,
}

impl Field {
    /// Whether the allocator gives it a register.
    pub fn is_register(self) -> bool {
        matches!(self.kind, Kind::General | Kind::Vector) && self.place != Place::Fixed
    }

    pub fn is_memory(self) -> bool {
        matches!(self.kind, Kind::Memory | Kind::Address)
    }

    /// Whether only the VEX form has it.
    pub fn is_vex_only(self) -> bool {
        self.kind == Kind::Vector && self.place == Place::Vvvv
    }

    /// How many of a machine instruction's uses it takes.
    pub fn use_count(self) -> usize {
        match self.kind {
            _ if self.place == Place::Fixed => 0,
            Kind::Memory | Kind::Address => 4,
            Kind::General | Kind::Vector => self.is_read.into(),
            _ => 1,
        }
    }
}

pub const MAX_FIELDS: usize = 4;

/// The operands of a row, which many rows share.
pub struct Form {
    fields: [Field; MAX_FIELDS],
    count: u8,
}

impl Form {
    pub const fn new(given: &[Field]) -> Self {
        let filler = Field {
            kind: Kind::General,
            place: Place::Fixed,
            is_read: false,
            is_written: false,
            bytes: 0,
            detail: 0,
        };
        let mut fields = [filler; MAX_FIELDS];
        fields.split_at_mut(given.len()).0.copy_from_slice(given);
        Self { fields, count: given.len() as u8 }
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields[..self.count.into()]
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// It has only a VEX form.
        const VEX = 1 << 0;
        /// It has a legacy form and a VEX form.
        const EITHER = 1 << 1;
        /// VEX.L is set.
        const LONG = 1 << 2;
        /// REX.W or VEX.W is set.
        const WIDE = 1 << 3;
        /// It has the prefix for operands of 16 bits.
        const WORD = 1 << 4;
        const MODRM = 1 << 5;
        /// The opcode has a second byte.
        const SECOND = 1 << 6;
        const LOCK = 1 << 7;
        const REP = 1 << 8;
        /// The opcode plus 2 takes a signed byte as its immediate.
        const SHORT_IMMEDIATE = 1 << 9;
        /// The other opcode is for the accumulator, and has no ModRM.
        const ACCUMULATOR = 1 << 10;
        /// The opcode plus 16 shifts by one, and has no immediate.
        const BY_ONE = 1 << 11;
        /// The other opcode has reg and r/m exchanged.
        const SWAPS = 1 << 12;
        /// It may change some of the status flags.
        const WRITES_FLAGS = 1 << 13;
        const READS_FLAGS = 1 << 14;
        /// Its memory must be aligned to its size.
        const ALIGNED = 1 << 15;
        /// The same, but only in the legacy form.
        const ALIGNED_IN_SSE = 1 << 16;
        /// Another row has the same text.
        const ALIAS = 1 << 17;
        /// Its operand holds the address to go to.
        const INDIRECT = 1 << 18;
        const COMMUTES = 1 << 19;
        /// VEX.W is set, but not REX.W.
        const VEX_WIDE = 1 << 20;
        /// No operand shows the size of its memory, so AT&T's VEX form ends in `x` or `y`.
        const SIZE_SUFFIX = 1 << 21;
    }
}

/// The start and the length of a name in the table's one string.
#[derive(Clone, Copy)]
pub struct Span(pub u32, pub u8);

/// One real instruction, at one size and with one shape. Relatives are given by their rows.
pub struct Row {
    pub intel: Span,
    pub att: Span,
    pub form: u16,
    pub traits: Traits,
    /// The size of the operation, or zero.
    pub bytes: u8,
    /// The mandatory prefix, or zero.
    pub prefix: u8,
    /// 1 to 3 for the escapes `0F`, `0F 38` and `0F 3A`.
    pub map: u8,
    pub opcode: u8,
    /// The second byte of the opcode, or else the digit in ModRM's reg.
    pub second: u8,
    pub other_opcode: u8,
    /// For 8 to 64 bits, or from 128 bits on.
    pub sizes: [u16; 4],
    /// With memory in place of each of the first fields.
    pub memory_forms: [u16; 3],
    /// With an immediate in place of the last field.
    pub immediate_form: u16,
}

impl Row {
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }
}
