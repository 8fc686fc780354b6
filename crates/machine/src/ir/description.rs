//! What the shared passes know about each opcode: one row of a static table.

use std::sync::OnceLock;

use crate::ir::registers::{RegisterClass, RegisterFile, Units};

/// A generic opcode, or a row of the target's table of instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(u16);

bitflags::bitflags! {
    /// What an instruction does besides computing its definitions from its operands.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u16 {
        /// Reads memory.
        const LOADS = 1 << 0;
        /// Writes memory.
        const STORES = 1 << 1;
        /// Has an effect that nothing here describes. It is never removed, and never passes an
        /// access or a call.
        const SIDE_EFFECTS = 1 << 2;
        /// Clobbers every register that is neither callee-saved nor reserved.
        const CALL = 1 << 3;
        /// Goes to a successor of its block.
        const BRANCH = 1 << 4;
        /// Leaves the function: a return or a tail call. The epilogue goes before it.
        const RETURN = 1 << 5;
        /// Acts only if a condition holds, and otherwise lets the next instruction run.
        const CONDITIONAL = 1 << 6;
        /// Cheaper to repeat than to reload, provided that it reads no allocatable register, and
        /// no memory that may change.
        const REMATERIALIZABLE = 1 << 7;
        /// Its first two uses may be exchanged.
        const COMMUTATIVE = 1 << 8;
        /// It has a shorter encoding if its result takes the register of its first use.
        const SHORTER_IN_PLACE = 1 << 9;
        /// Its first use is an operand that was made from an opcode, which dumps show by name.
        const CARRIES_OPCODE = 1 << 10;
        /// A use takes only some registers of its class, so none may be changed after allocation.
        const RESTRICTED_USES = 1 << 14;
        /// A pseudo-instruction that
        /// [`MachineTarget::insert_custom`](crate::MachineTarget::insert_custom) replaces.
        const CUSTOM_INSERTER = 1 << 15;
    }
}

impl Properties {
    /// Any of these keeps an instruction from being removed, or a load from passing it.
    pub const EFFECTS: Self = Self::STORES
        .union(Self::SIDE_EFFECTS)
        .union(Self::CALL)
        .union(Self::BRANCH)
        .union(Self::RETURN);
}

/// One opcode.
///
/// An instruction lists its definitions, then its other operands. It may add register operands of
/// its own to either list, as a call does for arguments and results.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    /// For dumps. Read it through [`Tables::name`], since a shared description has none.
    pub name: &'static str,
    /// The class of each definition.
    pub results: &'static [RegisterClass],
    /// Operands that must get one register: a definition's position, and a position among the other
    /// operands.
    pub ties: &'static [(u8, u8)],
    /// What it does besides computing its results.
    pub properties: Properties,
    /// Cycles until a dependent instruction can issue without a stall.
    pub latency: u8,
    /// Registers that no operand names.
    pub implicit_uses: Units,
    /// Registers that it writes and no operand names.
    pub implicit_definitions: Units,
}

impl Description {
    /// A row with no results and no implicit registers, to be completed with `..`.
    pub const fn new(name: &'static str, properties: Properties) -> Self {
        let implicit_uses = Units::NONE;
        let implicit_definitions = Units::NONE;
        Self {
            name,
            results: &[],
            ties: &[],
            properties,
            latency: 1,
            implicit_uses,
            implicit_definitions,
        }
    }

    /// The same row with more properties.
    pub const fn with(self, properties: Properties) -> Self {
        Self { properties: self.properties.union(properties), ..self }
    }

    /// Whether it stands among the instructions that end a block.
    pub fn is_terminator(&self) -> bool {
        self.properties.intersects(Properties::BRANCH | Properties::RETURN)
    }
}

macro_rules! generic_opcodes {
    ($($(#[doc = $documentation:literal])* $name:ident = $number:literal, $properties:expr;)*) => {
        impl Opcode {
            $($(#[doc = $documentation])* pub const $name: Self = Self($number);)*

            /// What it does, if it is generic.
            pub fn meaning(self) -> Option<&'static str> {
                match self.0 {
                    $($number => Some(concat!($($documentation),*)),)*
                    _ => None,
                }
            }
        }
        const GENERIC: &[Description] = &[$(Description::new(stringify!($name), $properties)),*];
    };
}

generic_opcodes! {
    /// `result = PHI value, block, value, block, ...`, with each predecessor once. Phis open their
    /// block.
    PHI = 0, Properties::empty();
    /// `result = COPY source`. The classes differ only if the target can move between them.
    COPY = 1, Properties::empty();
    /// `result = PAIR low, high`.
    PAIR = 2, Properties::empty();
    /// `result = UNDEFINED`: any bits will do, and each use may see different ones.
    UNDEFINED = 3, Properties::REMATERIALIZABLE;
    /// `LABEL address`: defines the address's label at this point of the code.
    LABEL = 4, Properties::SIDE_EFFECTS;
    /// `results, clobbers = ASSEMBLY operands, template`: inline assembly, by its number in the
    /// function.
    ASSEMBLY = 5, Properties::SIDE_EFFECTS.union(Properties::LOADS).union(Properties::STORES);
    /// `UNWIND block, clauses`: the way that control takes if the last call of the block throws.
    UNWIND = 6, Properties::BRANCH.union(Properties::CONDITIONAL);
    /// `SPILL slot, offset, source`. Only the allocator sees it.
    SPILL = 7, Properties::STORES;
    /// `result = RELOAD slot, offset`. Only the allocator sees it.
    RELOAD = 8, Properties::LOADS;
    /// `result = FREEZE source`, which are tied: every use sees the same bits, even if the source
    /// is undefined.
    FREEZE = 9, Properties::empty();
}

impl Opcode {
    /// The opcode of row `row` of the target's table.
    pub const fn target(row: usize) -> Self {
        Self((GENERIC.len() + row) as u16)
    }

    /// Its position among all opcodes, the generic ones first.
    pub(crate) const fn number(self) -> usize {
        self.0 as usize
    }

    /// The row in the target's table, unless the opcode is generic.
    pub const fn row(self) -> Option<usize> {
        (self.0 as usize).checked_sub(GENERIC.len())
    }
}

/// A target's registers and instructions.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tables {
    /// Its registers and their classes.
    pub registers: RegisterFile,
    /// One description for each of its own opcodes, unless they are [shared](Self::shared).
    pub instructions: &'static [Description],
    /// For each row, the position of its description. Empty unless descriptions are shared.
    positions: &'static [u16],
    /// Names the target's opcodes, if descriptions are shared.
    name_of: Option<fn(Opcode) -> &'static str>,
    /// See [`Self::with_conditions`].
    condition_at: Option<ConditionNamer>,
    /// See [`Self::with_condition_codes`].
    condition_codes: &'static str,
    /// See [`Self::by_opcode`].
    by_opcode: OnceLock<Vec<&'static Description>>,
}

/// Gives the word for the immediate at a position among an opcode's uses, if that is a condition.
pub type ConditionNamer = fn(opcode: Opcode, position: usize, number: i64) -> Option<&'static str>;

impl Tables {
    /// The tables of a target, for a `static`.
    pub const fn new(registers: RegisterFile, instructions: &'static [Description]) -> Self {
        Self {
            registers,
            instructions,
            positions: &[],
            name_of: None,
            condition_at: None,
            condition_codes: "",
            by_opcode: OnceLock::new(),
        }
    }

    /// The tables of a target with thousands of opcodes, where row `n` has the description
    /// `descriptions[positions[n]]`.
    ///
    /// A description holds pointers, which the loader relocates each time the compiler starts.
    /// Most opcodes differ only in their names, so sharing descriptions saves most of that work.
    pub const fn shared(
        registers: RegisterFile,
        descriptions: &'static [Description],
        positions: &'static [u16],
        name_of: fn(Opcode) -> &'static str,
    ) -> Self {
        let by_opcode = OnceLock::new();
        Self {
            registers,
            instructions: descriptions,
            positions,
            name_of: Some(name_of),
            condition_at: None,
            condition_codes: "",
            by_opcode,
        }
    }

    /// Has dumps show the conditions that instructions take as words.
    #[must_use]
    pub const fn with_conditions(mut self, namer: ConditionNamer) -> Self {
        self.condition_at = Some(namer);
        self
    }

    /// Has dumps show an operand of a DAG node that is declared as a `condition code` as one of
    /// `words`, which spaces separate.
    #[must_use]
    pub const fn with_condition_codes(mut self, words: &'static str) -> Self {
        self.condition_codes = words;
        self
    }

    /// The word for such a code.
    pub fn condition_code(&self, number: i64) -> Option<&'static str> {
        self.condition_codes.split_whitespace().nth(usize::try_from(number).ok()?)
    }

    /// The word for `number` as the use at `position` of `opcode`, if that is a condition.
    pub fn condition(&self, opcode: Opcode, position: usize, number: i64) -> Option<&'static str> {
        self.condition_at?(opcode, position, number)
    }

    /// Every opcode, the generic ones first.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + use<> {
        (0..self.by_opcode().len() as u16).map(Opcode)
    }

    /// The name of any opcode, generic or not.
    pub fn name(&self, opcode: Opcode) -> &'static str {
        match self.name_of {
            Some(name_of) if opcode.row().is_some() => name_of(opcode),
            _ => self.describe(opcode).name,
        }
    }

    /// What [`describe`](Self::describe) gives for each [`Opcode::number`], one load away. Passes
    /// ask dozens of times for each instruction.
    pub(crate) fn by_opcode(&self) -> &[&'static Description] {
        self.by_opcode.get_or_init(|| {
            let count = GENERIC.len() + self.positions.len().max(self.instructions.len());
            (0..count as u16).map(|number| self.describe(Opcode(number))).collect()
        })
    }

    /// The row of any opcode, generic or not.
    pub fn describe(&self, opcode: Opcode) -> &'static Description {
        let number = usize::from(opcode.0);
        // For a generic opcode this wraps around, and so lies outside both of the target's arrays.
        let row = number.wrapping_sub(GENERIC.len());
        if let Some(&position) = self.positions.get(row) {
            return &self.instructions[usize::from(position)];
        }
        self.instructions.get(row).unwrap_or_else(|| &GENERIC[number])
    }
}
