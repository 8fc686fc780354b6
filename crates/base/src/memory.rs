//! What is known about a memory access, and whether two accesses can touch the same byte.
//!
//! A [`MemRef`] travels with its load or store from the IR to the packetizer. A query costs a few
//! comparisons, plus a walk up the type tree where both accesses carry a type.

use crate::alias_tables::{AliasTables, ScopeList, TypeTag};
use crate::align::Align;

/// How an access is ordered against other threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ordering {
    /// A plain access.
    #[default]
    NotAtomic,
    /// `unordered`: it is not torn.
    Unordered,
    /// `monotonic`: all threads agree on the order of the accesses to its address.
    Monotonic,
    /// `acquire`: no later access moves before it.
    Acquire,
    /// `release`: no earlier access moves after it.
    Release,
    /// `acq_rel`: both of those.
    AcquireRelease,
    /// `seq_cst`: both, and all threads agree on the order of such accesses.
    SequentiallyConsistent,
}

/// The object that an address points into. Numbers only tell objects of one kind apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Base {
    /// It may be anything.
    Unknown,
    /// The object of a `noalias` parameter.
    Restricted(u32),
    /// What any other parameter points to. That is no object of the function's own.
    Parameter,
    /// What the allocating call or the variable `alloca` with this number has returned.
    Allocated(u32),
    /// The global of this number.
    Global(u32),
    /// A stack slot whose address other pointers may hold.
    Stack(u32),
    /// A stack slot that only accesses with this same base touch, such as a spill slot. Calls leave
    /// it alone.
    Private(u32),
    /// The arguments of the next call, counted from the stack pointer.
    Outgoing,
    /// Anything, at an offset into the segment with this address space.
    Segment(u32),
    /// Memory that nothing writes while the function runs.
    Constant,
}

impl Base {
    /// Whether it stands for the same object wherever it occurs in a function.
    pub fn is_one_object(self) -> bool {
        !matches!(
            self,
            Self::Unknown
                | Self::Parameter
                | Self::Allocated(_)
                | Self::Constant
                | Self::Segment(_)
        )
    }
}

/// A pointer that an access is a constant away from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Anchor {
    /// The number of an IR value, or of a sum of those. Offsets from it compare only while it stays
    /// the same.
    pub pointer: u32,
    /// How far it moves in each trip of the innermost loop around the access, if that is known.
    pub stride: Option<i32>,
}

/// One access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemRef {
    /// The object that it lies in.
    pub base: Base,
    /// What the offset counts from, if not from the start of the base.
    pub anchor: Option<Anchor>,
    /// Bytes from the anchor or the base, if that is a constant.
    pub offset: Option<i32>,
    /// How many bytes it touches.
    pub size: u32,
    /// What its address is known to be aligned to.
    pub align: Align,
    /// Whether it must happen just as written.
    pub is_volatile: bool,
    /// Reading cannot fault, wherever in the function the address is available.
    pub is_dereferenceable: bool,
    /// How it is ordered against other threads.
    pub ordering: Ordering,
    /// From `!tbaa`.
    pub tag: Option<TypeTag>,
    /// From `!alias.scope`.
    pub scopes: Option<ScopeList>,
    /// From `!noalias`.
    pub disjoint_scopes: Option<ScopeList>,
}

impl MemRef {
    /// A plain access.
    pub const fn new(base: Base, offset: Option<i32>, size: u32, align: Align) -> Self {
        Self {
            base,
            anchor: None,
            offset,
            size,
            align,
            is_volatile: false,
            is_dereferenceable: false,
            ordering: Ordering::NotAtomic,
            tag: None,
            scopes: None,
            disjoint_scopes: None,
        }
    }

    /// The `size` bytes of this access that start `offset` bytes in.
    pub fn part(self, offset: u32, size: u32) -> Self {
        let from_base = self.offset.and_then(|start| start.checked_add_unsigned(offset));
        Self { offset: from_base, size, align: self.align.at_offset(offset.into()), ..self }
    }

    /// What still holds beside the accesses of another trip of a loop, where pointers and scopes
    /// have changed.
    pub fn across_trips(&self) -> Self {
        let offset = self.offset.filter(|_| self.anchor.is_none());
        Self { anchor: None, offset, scopes: None, disjoint_scopes: None, ..*self }
    }

    /// The same access `trips` trips of its innermost loop later, as seen from this trip.
    pub fn trips_later(&self, trips: i32) -> Self {
        if trips == 0 {
            return *self;
        }
        match self.offset_after(trips) {
            Some(offset) => {
                Self { offset: Some(offset), anchor: self.anchor, ..self.across_trips() }
            }
            None => self.across_trips(),
        }
    }

    /// Its offset `trips` trips later, from where the anchor is now.
    fn offset_after(&self, trips: i32) -> Option<i32> {
        let distance = self.anchor?.stride?.checked_mul(trips)?;
        self.offset?.checked_add(distance)
    }

    /// Whether the access must happen exactly once, and in order with others like it.
    pub fn is_ordered(&self) -> bool {
        self.is_volatile || self.ordering != Ordering::NotAtomic
    }

    /// Whether a write through one of the two can change a byte of the other.
    pub fn may_alias(&self, other: &Self, tables: &AliasTables) -> bool {
        if self.base == other.base && self.base != Base::Constant {
            if self.has_same_origin(other)
                && let Some(first) = self.offset
                && let Some(second) = other.offset
            {
                let distance = i64::from(second) - i64::from(first);
                return distance < self.size.into() && -distance < other.size.into();
            }
        } else if are_distinct_objects(self.base, other.base) {
            return false;
        }
        if let Some(first) = self.tag
            && let Some(second) = other.tag
            && !tables.types_may_alias(first, second)
        {
            return false;
        }
        !tables.excludes(self.scopes, other.disjoint_scopes)
            && !tables.excludes(other.scopes, self.disjoint_scopes)
    }

    /// Whether the offsets of two accesses with the same base count from the same address.
    fn has_same_origin(&self, other: &Self) -> bool {
        match (self.anchor, other.anchor) {
            (Some(first), Some(second)) => first.pointer == second.pointer,
            (None, None) => self.base.is_one_object(),
            _ => false,
        }
    }
}

impl std::fmt::Display for MemRef {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_volatile {
            out.write_str("volatile ")?;
        }
        if self.ordering != Ordering::NotAtomic {
            write!(out, "{:?} ", self.ordering)?;
        }
        write!(out, "{} bytes at ", self.size)?;
        match (self.base, self.anchor) {
            (base, None) => write!(out, "{base:?}")?,
            (Base::Unknown, Some(anchor)) => write!(out, "Pointer({})", anchor.pointer)?,
            (base, Some(anchor)) => write!(out, "{base:?} through Pointer({})", anchor.pointer)?,
        }
        if let Some(offset) = self.offset {
            write!(out, "{offset:+}")?;
        }
        write!(out, ", align {}", self.align.bytes())
    }
}

/// `first` and `second` differ, unless both are constant.
fn are_distinct_objects(first: Base, second: Base) -> bool {
    use Base::*;
    match (first, second) {
        (Private(_) | Outgoing | Constant, _) | (_, Private(_) | Outgoing | Constant) => true,
        (Unknown | Segment(_), _) | (_, Unknown | Segment(_)) => false,
        (Parameter, Global(_)) | (Global(_), Parameter) => false,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::alias_tables::{TypeNode, TypeNodeData, TypeTagData};

    fn word(base: Base, offset: i32) -> MemRef {
        MemRef::new(base, Some(offset), 4, Align::of(4))
    }

    fn anchored(pointer: u32, stride: Option<i32>, offset: i32) -> MemRef {
        MemRef { anchor: Some(Anchor { pointer, stride }), ..word(Base::Unknown, offset) }
    }

    #[test]
    fn a_stride_tells_which_trips_meet() {
        let tables = AliasTables::default();
        let ahead = anchored(1, Some(4), 8);
        let behind = anchored(1, Some(4), 0);
        assert_eq!(
            [1, 2, 3].map(|trips| ahead.may_alias(&behind.trips_later(trips), &tables)),
            [false, true, false]
        );
        assert!(anchored(1, None, 0).may_alias(&anchored(1, None, 8).trips_later(1), &tables));
    }

    #[test]
    fn offsets_from_one_pointer_compare_only_within_a_trip() {
        let tables = AliasTables::default();
        let first = anchored(1, None, 0);
        let second = anchored(1, None, 4);
        assert!(!first.may_alias(&second, &tables));
        assert!(first.may_alias(&anchored(1, None, 3), &tables));
        assert!(first.across_trips().may_alias(&second, &tables));
    }

    #[test]
    fn only_identified_objects_are_distinct() {
        let tables = AliasTables::default();
        assert!(!word(Base::Global(1), 0).may_alias(&word(Base::Stack(1), 0), &tables));
        assert!(word(Base::Global(1), 0).may_alias(&anchored(2, None, 8), &tables));
        let parameter = word(Base::Parameter, 0);
        assert!(parameter.may_alias(&word(Base::Parameter, 8), &tables));
        assert!(parameter.may_alias(&word(Base::Global(1), 8), &tables));
        assert!(!parameter.may_alias(&word(Base::Restricted(1), 0), &tables));
        assert!(!word(Base::Allocated(1), 0).may_alias(&word(Base::Allocated(2), 0), &tables));
    }

    #[test]
    fn type_tags_follow_fields_and_parents() {
        let mut tables = AliasTables::default();
        let mut node =
            |fields: &[(u64, TypeNode)]| tables.types.push(TypeNodeData { fields: fields.into() });
        let root = node(&[]);
        let byte = node(&[(0, root)]);
        let int = node(&[(0, byte)]);
        let float = node(&[(0, byte)]);
        let pair = node(&[(0, int), (4, int)]);
        let tags =
            [(byte, byte, 0), (int, int, 0), (float, float, 0), (pair, int, 0), (pair, int, 4)];
        let [byte, int, float, first, second] = tags.map(|(base, access, offset)| MemRef {
            tag: Some(tables.tags.push(TypeTagData { base, access, offset })),
            ..word(Base::Unknown, 0)
        });
        assert!(byte.may_alias(&second, &tables) && int.may_alias(&second, &tables));
        assert!(!int.may_alias(&float, &tables) && !first.may_alias(&second, &tables));
    }
}
