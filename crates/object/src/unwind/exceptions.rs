//! The exception table of one function, which its personality routine reads. It has the layout of
//! GCC's language-specific data area (LSDA): a header, the call sites, the actions, the types
//! backwards, and the filters.
//!
//! Encoded code has its offsets written in LEB128, at about five bytes for an entry. Assembly text
//! has no offsets yet, and nor has code that the linker may shorten, so their entries are distances
//! between labels, in fields of a fixed size. Linear.

use gimli::constants::*;
use rustc_hash::FxHashMap;

use crate::data::{Data, Reference};
use crate::ids::Label;
use crate::symbol::{Address, Modifier, Symbol};
use crate::target::Target;
use crate::unwind::encoding::{distance, padded_unsigned, signed, unsigned};
use crate::unwind::entry::RELATIVE;

/// One thing that a landing pad wants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    /// An exception of the type with this number, counted from one.
    Catch(u32),
    /// One of none of these types.
    Filter(Vec<u32>),
    /// Runs destructors, whatever is thrown.
    Cleanup,
}

/// The routine that decides what a function catches, and what it decides by.
#[derive(Clone, Debug)]
pub struct Personality {
    /// The function that the unwinder asks.
    pub routine: Symbol,
    /// Without an address, a type matches anything.
    pub types: Vec<Option<Address>>,
    /// The clauses of each landing pad, in order.
    pub clauses: Vec<Vec<Clause>>,
}

/// A call that has a landing pad.
#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    /// Where the code starts, if it is inline assembly, which may make calls anywhere.
    pub start: Option<Label>,
    /// Just after the call.
    pub return_address: Label,
    /// Where to go if it throws.
    pub landing_pad: Label,
    /// A position in [`Personality::clauses`].
    pub clauses: usize,
}

/// Something that may throw.
#[derive(Clone, Copy, Debug)]
pub enum ThrowingCall {
    /// The exception leaves the function.
    Plain,
    /// It goes to a landing pad.
    Caught(CallSite),
}

/// Some bytes before a label.
#[derive(Clone, Copy)]
struct CodePoint {
    label: Label,
    bytes_before: u32,
}

impl CodePoint {
    fn at(label: Label) -> Self {
        Self { label, bytes_before: 0 }
    }
}

/// A row of the call-site table: what happens to an exception from a range of the code.
struct SiteRange {
    start: CodePoint,
    end: CodePoint,
    landing_pad: Option<Label>,
    action: u64,
}

/// What goes into the table of one function.
pub(super) struct ExceptionTable<'a> {
    target: &'a Target,
    code_start: Label,
    ranges: Vec<SiteRange>,
    actions: Vec<u8>,
    types: &'a [Option<Address>],
    filters: Vec<u8>,
    /// The table's own label, if each type is the distance to a pointer. The loader then need not
    /// write to the table.
    origin: Option<Label>,
}

impl<'a> ExceptionTable<'a> {
    /// For a function whose code lies between the labels `code`.
    pub(super) fn new(
        target: &'a Target,
        code: [Label; 2],
        personality: &'a Personality,
        calls: &[ThrowingCall],
    ) -> Self {
        let mut actions = Vec::new();
        let mut filters = Vec::new();
        let mut chains = FxHashMap::default();
        let mut first_actions = Vec::with_capacity(personality.clauses.len());
        for clauses in &personality.clauses {
            let add = || add_actions(clauses, &mut actions, &mut filters);
            first_actions.push(*chains.entry(clauses).or_insert_with(add));
        }
        let ranges = site_ranges(code, calls, &first_actions);
        let types = &personality.types;
        Self { target, code_start: code[0], ranges, actions, types, filters, origin: None }
    }

    /// The same table, at `label`, for position-independent code. Its references to types have the
    /// modifier `Got`, until [`PersonalityPointers`](super::PersonalityPointers) makes their
    /// pointers.
    pub(super) fn position_independent(self, label: Label) -> Self {
        Self { origin: Some(label), ..self }
    }

    /// The table for code whose labels lie at `offsets`.
    pub(super) fn with_offsets(&self, offsets: &FxHashMap<Label, u32>) -> Data {
        let offset = |point: CodePoint| u64::from(offsets[&point.label] - point.bytes_before);
        let mut sites = Vec::new();
        for range in &self.ranges {
            let start = offset(range.start);
            let landing_pad = range.landing_pad.map_or(0, |pad| offset(CodePoint::at(pad)));
            for field in [start, offset(range.end) - start, landing_pad, range.action] {
                sites.extend(unsigned(field));
            }
        }
        let mut middle = vec![DW_EH_PE_uleb128.0];
        middle.extend(unsigned(sites.len() as u64));
        middle.extend(sites);
        middle.extend(&self.actions);

        // Landing pads count from the start of the code.
        let mut data = Data::default();
        data.push_bytes(&[DW_EH_PE_omit.0]);
        if self.actions.is_empty() {
            data.push_bytes(&[DW_EH_PE_omit.0]);
            data.push_bytes(&middle);
            return data;
        }
        // Padding after the distance to the types would change that distance, so it goes inside.
        data.push_bytes(&[self.type_encoding().0]);
        let to_types_end = middle.len() as u64 + self.types_bytes();
        let others = data.size() + middle.len() as u64;
        let types_start = self.align_types(others + unsigned(to_types_end).len() as u64);
        data.push_bytes(&padded_unsigned(to_types_end, (types_start - others) as usize));
        data.push_bytes(&middle);
        self.push_types_and_filters(&mut data);
        data
    }

    /// The table for an assembler or a linker to finish, for code of at most `max_bytes`.
    ///
    /// Some routines read the fields of an entry with plain loads. So the headers take 12 bytes,
    /// and the action of an entry is as long as each of its three distances.
    pub(super) fn with_labels(&self, max_bytes: u32) -> Data {
        const TYPES_HEADER_BYTES: u64 = 7;
        const SITES_HEADER_BYTES: u64 = 5;
        // Two bytes of LEB128 hold 14 bits.
        let is_small = max_bytes <= u16::MAX.into() && self.actions.len() < 1 << 14;
        let (size, encoding) = if is_small { (2, DW_EH_PE_udata2) } else { (4, DW_EH_PE_udata4) };
        let between = |from: CodePoint, to: CodePoint| {
            let offset = i64::from(from.bytes_before) - i64::from(to.bytes_before);
            let [from, to] = [from.label, to.label].map(Symbol::Label);
            Reference { size, ..distance(from, to, offset) }
        };
        let code_start = CodePoint::at(self.code_start);
        let mut sites = Data::default();
        for range in &self.ranges {
            sites.push_reference(between(code_start, range.start));
            sites.push_reference(between(range.start, range.end));
            match range.landing_pad {
                Some(pad) => sites.push_reference(between(code_start, CodePoint::at(pad))),
                None => sites.push_zeros(size.into()),
            }
            sites.push_bytes(&padded_unsigned(range.action, size.into()));
        }
        let actions_end =
            TYPES_HEADER_BYTES + SITES_HEADER_BYTES + sites.size() + self.actions.len() as u64;
        let types_start = self.align_types(actions_end);
        let to_types_end = types_start + self.types_bytes() - TYPES_HEADER_BYTES;

        let mut data = Data::default();
        data.push_bytes(&[DW_EH_PE_omit.0, self.type_encoding().0]);
        data.push_bytes(&padded_unsigned(to_types_end, 5));
        data.push_bytes(&[encoding.0]);
        data.push_bytes(&padded_unsigned(sites.size(), 4));
        data.append(sites);
        data.push_bytes(&self.actions);
        data.push_zeros(types_start - actions_end);
        self.push_types_and_filters(&mut data);
        data
    }

    /// How a type is written, and in how many bytes.
    fn type_encoding(&self) -> (u8, u8) {
        match self.origin {
            Some(_) => (DW_EH_PE_indirect.0 | RELATIVE, 4),
            None => (DW_EH_PE_absptr.0, self.target.pointer_size()),
        }
    }

    fn types_bytes(&self) -> u64 {
        self.types.len() as u64 * u64::from(self.type_encoding().1)
    }

    fn align_types(&self, offset: u64) -> u64 {
        offset.next_multiple_of(self.type_encoding().1.into())
    }

    fn push_types_and_filters(&self, data: &mut Data) {
        let (_, size) = self.type_encoding();
        for ty in self.types.iter().rev() {
            match (ty.clone(), self.origin) {
                (Some(address), Some(table)) => {
                    let offset = -(data.size() as i64);
                    let mut reference = distance(Symbol::Label(table), address.symbol, offset);
                    reference.address.modifier = Modifier::Got;
                    data.push_reference(reference);
                }
                (Some(address), None) => {
                    data.push_reference(Reference { size, address, minus: None })
                }
                (None, _) => data.push_zeros(size.into()),
            }
        }
        data.push_bytes(&self.filters);
    }
}

/// A routine looks up the byte before a return address. Plain calls need a range too, since a call
/// that lies in none must not throw. Neighbours with the same outcome share one.
fn site_ranges(
    [start, end]: [Label; 2],
    calls: &[ThrowingCall],
    first_actions: &[u64],
) -> Vec<SiteRange> {
    let plain = |start, end| SiteRange { start, end, landing_pad: None, action: 0 };
    let mut ranges: Vec<SiteRange> = Vec::new();
    let mut previous_end = CodePoint::at(start);
    let mut follows_plain_call = false;
    for call in calls {
        let ThrowingCall::Caught(site) = call else {
            follows_plain_call = true;
            continue;
        };
        let last_byte = CodePoint { label: site.return_address, bytes_before: 1 };
        let range = SiteRange {
            start: site.start.map_or(last_byte, CodePoint::at),
            end: CodePoint::at(site.return_address),
            landing_pad: Some(site.landing_pad),
            action: first_actions[site.clauses],
        };
        if follows_plain_call {
            ranges.push(plain(previous_end, range.start));
            follows_plain_call = false;
        }
        previous_end = range.end;
        match ranges.last_mut() {
            Some(last) if last.landing_pad == range.landing_pad && last.action == range.action => {
                last.end = range.end;
            }
            _ => ranges.push(range),
        }
    }
    if follows_plain_call {
        ranges.push(plain(previous_end, CodePoint::at(end)));
    }
    ranges
}

/// Appends a chain of actions, and gives the number by which a call site names it.
fn add_actions(clauses: &[Clause], actions: &mut Vec<u8>, filters: &mut Vec<u8>) -> u64 {
    if clauses.iter().all(|clause| *clause == Clause::Cleanup) {
        return 0;
    }
    let first = actions.len() as u64 + 1;
    for (position, clause) in clauses.iter().enumerate() {
        let selector = match clause {
            Clause::Catch(number) => (*number).into(),
            Clause::Cleanup => 0,
            Clause::Filter(types) => {
                let offset = filters.len() as i64;
                for &number in types {
                    filters.extend(unsigned(number.into()));
                }
                filters.push(0);
                -1 - offset
            }
        };
        actions.extend(signed(selector));
        // The distance to the next action, which is zero after the last.
        actions.push(if position + 1 < clauses.len() { 1 } else { 0 });
    }
    first
}
