//! Registers, and the static table in which a target describes its own.
//!
//! Registers overlap only as pairs and their halves, or as aligned groups and their members. Each
//! register covers a set of *units*, so two registers conflict exactly when their units meet, which
//! is one `and`.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

/// A row of [`RegisterFile::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysicalRegister(pub u16);

seldag_base::index! {
    /// A value that has no register yet.
    pub struct VirtualRegister = "%";
}

/// A row of [`RegisterFile::classes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegisterClass(pub u8);

/// A physical or a virtual register, in four bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(u32);

impl Register {
    const FIRST_VIRTUAL: u32 = 1 << u16::BITS;

    /// The register, if it is one of the target's.
    pub fn as_physical(self) -> Option<PhysicalRegister> {
        u16::try_from(self.0).ok().map(PhysicalRegister)
    }

    /// The register, if it is virtual.
    pub fn as_virtual(self) -> Option<VirtualRegister> {
        self.0.checked_sub(Self::FIRST_VIRTUAL).map(|index| VirtualRegister::new(index as usize))
    }
}

impl From<PhysicalRegister> for Register {
    fn from(register: PhysicalRegister) -> Self {
        Self(register.0.into())
    }
}

impl From<VirtualRegister> for Register {
    fn from(register: VirtualRegister) -> Self {
        Self(register.index() as u32 + Self::FIRST_VIRTUAL)
    }
}

impl fmt::Debug for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_virtual() {
            Some(register) => register.fmt(formatter),
            None => write!(formatter, "${}", self.0),
        }
    }
}

/// One half of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Half {
    /// The less significant.
    Low,
    /// The more significant.
    High,
}

/// A set of register units. A target has at most 128.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Units(pub u128);

impl Units {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// The most units that a target may have.
    pub const CAPACITY: usize = u128::BITS as usize;

    /// `count` units in a row.
    pub const fn range(first: u32, count: u32) -> Self {
        Self(((1 << count) - 1) << first)
    }

    /// The units in either.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the two share a unit.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The numbers of the units, rising.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        // Most sets lie in the first word, where each step is a few instructions.
        let mut word = self.0 as u64;
        let mut next_word = (self.0 >> u64::BITS) as u64;
        let mut start = 0;
        std::iter::from_fn(move || {
            if word == 0 {
                word = std::mem::take(&mut next_word);
                start = u64::BITS;
            }
            let unit = start + std::num::NonZeroU64::new(word)?.trailing_zeros();
            word &= word - 1;
            Some(unit as usize)
        })
    }
}

impl BitOr for Units {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for Units {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Units {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Units {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// One physical register.
#[derive(Clone, Copy, Debug)]
pub struct RegisterInfo {
    /// As assembly text spells it.
    pub name: &'static str,
    /// The class that it belongs to.
    pub class: RegisterClass,
    /// Its number in unwind tables, debug information and stack maps. On most targets that is its
    /// number in an instruction too. A register that a frame saves must have one below 64.
    pub encoding: u8,
    /// Two registers overlap if these meet.
    pub units: Units,
    /// A pair's low and high half.
    pub halves: Option<[PhysicalRegister; 2]>,
}

impl RegisterInfo {
    /// A register that overlaps no other. `number` is its encoding and its one unit.
    pub const fn new(name: &'static str, class: RegisterClass, number: u8) -> Self {
        Self { name, class, encoding: number, units: Units::range(number as u32, 1), halves: None }
    }
}

/// Registers that can stand in for each other.
#[derive(Clone, Copy, Debug)]
pub struct ClassInfo {
    /// For dumps.
    pub name: &'static str,
    /// The registers that the allocator may hand out, best first.
    pub order: &'static [PhysicalRegister],
    /// The size of a spill slot.
    pub bytes: u32,
    /// Its alignment, which is its size unless the target needs less.
    pub align: u32,
    /// For a class of pairs, the class of the halves.
    pub half: Option<RegisterClass>,
    /// For a class that has no loads and stores, the class to copy through.
    pub spill_through: Option<RegisterClass>,
    /// For a class of scalable registers or of aligned groups of them: the class of a single one,
    /// and how many make a group. `bytes` is then multiplied by `vscale`. Unlike a pair, a group is
    /// only ever named whole.
    pub group: Option<(RegisterClass, u8)>,
}

impl ClassInfo {
    /// A class of single registers that can be loaded and stored.
    pub const fn new(name: &'static str, bytes: u32, order: &'static [PhysicalRegister]) -> Self {
        Self { name, order, bytes, align: bytes, half: None, spill_through: None, group: None }
    }
}

/// All of a target's registers.
#[derive(Debug)]
pub struct RegisterFile {
    /// One row for each [`PhysicalRegister`].
    pub registers: &'static [RegisterInfo],
    /// One row for each [`RegisterClass`]. Any scalable ones come last.
    pub classes: &'static [ClassInfo],
    /// What a call leaves alone, and so what a function must save before it writes there.
    pub callee_saved: Units,
    /// Never allocated and always live, such as the stack pointer.
    pub reserved: Units,
}

impl RegisterFile {
    /// A file in which no register is callee-saved or reserved, to be completed with `..`.
    pub const fn new(registers: &'static [RegisterInfo], classes: &'static [ClassInfo]) -> Self {
        Self { registers, classes, callee_saved: Units::NONE, reserved: Units::NONE }
    }

    pub(crate) fn has_pairs(&self) -> bool {
        self.classes.iter().any(|class| class.half.is_some())
    }

    /// The class whose registers a value of `class` takes, and how many of those.
    pub(crate) fn demand(&self, class: RegisterClass) -> (RegisterClass, u8) {
        let info = &self[class];
        info.half.map(|half| (half, 2)).or(info.group).unwrap_or((class, 1))
    }

    /// The pair that has `half` as one of its halves.
    pub fn pair_with(&self, half: PhysicalRegister) -> Option<PhysicalRegister> {
        let pairs = self.classes.iter().find(|class| class.half == Some(self[half].class))?;
        pairs.order.iter().copied().find(|&pair| self[pair].units.intersects(self[half].units))
    }

    /// Whether a value of `class` may be in `register`. A class may be a part of the one that its
    /// registers have.
    pub(crate) fn admits(&self, class: RegisterClass, register: PhysicalRegister) -> bool {
        self[register].class == class || self[class].order.contains(&register)
    }

    /// The class that the registers of `class` have.
    pub(crate) fn enclosing(&self, class: RegisterClass) -> RegisterClass {
        self[class].order.first().map_or(class, |&register| self[register].class)
    }

    /// What a call overwrites.
    pub fn caller_saved(&self) -> Units {
        !(self.callee_saved | self.reserved)
    }
}

/// These stand apart from `Index` for the reason that `IndexVec` gives.
impl RegisterFile {
    fn register(&self, register: PhysicalRegister) -> &RegisterInfo {
        &self.registers[usize::from(register.0)]
    }

    fn class(&self, class: RegisterClass) -> &ClassInfo {
        &self.classes[usize::from(class.0)]
    }
}

impl std::ops::Index<PhysicalRegister> for RegisterFile {
    type Output = RegisterInfo;

    fn index(&self, register: PhysicalRegister) -> &RegisterInfo {
        self.register(register)
    }
}

impl std::ops::Index<RegisterClass> for RegisterFile {
    type Output = ClassInfo;

    fn index(&self, class: RegisterClass) -> &ClassInfo {
        self.class(class)
    }
}
