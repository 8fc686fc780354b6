//! Builds the frame entries and the exception table of one function.

use seldag_base::Align;

use crate::chunk::{DataPlace, LocalData};
use crate::data::{Data, Reference};
use crate::ids::Label;
use crate::symbol::{Address, Symbol};
use crate::target::Target;
use crate::unwind::encoding::{DATA_FACTOR, distance, padded_unsigned, signed, unsigned};
use crate::unwind::rules::{DEFINE_CFA, FrameTable};

const ABSOLUTE: u8 = 0x00;
const UNSIGNED_4: u8 = 0x03;
const RELATIVE_SIGNED_4: u8 = 0x1b;
const INDIRECT: u8 = 0x80;
const OMITTED: u8 = 0xff;

/// One thing that a landing pad wants.
#[derive(Clone, Debug, PartialEq, Eq)]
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

/// All that the tables of one function say.
pub struct Tables<'a> {
    /// The output's format.
    pub target: &'a Target,
    /// Whether the code may be loaded at any address.
    pub is_position_independent: bool,
    /// The ends of the code.
    pub code: [Label; 2],
    /// Where the caller's registers are.
    pub frame: FrameTable<'a>,
    /// A DWARF number.
    pub return_address_register: u8,
    /// Given if the function has landing pads.
    pub personality: Option<&'a Personality>,
    /// In the order of the code.
    pub call_sites: &'a [CallSite],
    /// Three labels in a row, from this one, are free for the tables.
    pub first_free_label: Label,
}

impl Tables<'_> {
    /// The function's entry in `.eh_frame`, and its exception table.
    pub fn build(&self) -> Vec<LocalData> {
        let [entry, table, routine] =
            [0, 1, 2].map(|index| Label::new(self.first_free_label.index() + index));
        let local = |label, place, data| LocalData {
            label,
            align: Align::of(self.pointer_size().into()),
            place,
            data,
        };
        let personality =
            self.personality.filter(|_| !self.call_sites.is_empty() || self.has_own_rules());
        let mut tables = vec![local(
            entry,
            DataPlace::UnwindFrames,
            self.frame_entry(entry, personality, table, routine),
        )];
        if let Some(personality) = personality {
            tables.push(local(table, DataPlace::Constants, self.exception_table(personality)));
            if self.is_position_independent {
                let mut slot = Data::default();
                slot.push_reference(self.pointer(personality.routine.clone().into()));
                tables.push(local(routine, DataPlace::UnwindPointers, slot));
            }
        }
        tables
    }

    /// Landing pads that no call reaches still show that the personality is in use.
    fn has_own_rules(&self) -> bool {
        self.personality.is_some_and(|personality| !personality.clauses.is_empty())
    }

    fn pointer_size(&self) -> u8 {
        if self.target.is_64_bit { 8 } else { 4 }
    }

    fn pointer(&self, address: Address) -> Reference {
        Reference { size: self.pointer_size(), address, minus: None }
    }

    fn word(&self, number: u64) -> Vec<u8> {
        self.target.bytes(number, 4).collect()
    }

    /// The instructions of a common entry.
    fn rules_at_entry(&self) -> [u8; 3] {
        [DEFINE_CFA, self.frame.at_entry.base, 0]
    }

    /// The frame alone, for a debugger, in a section that the program does not load.
    pub fn build_for_debugger(&self) -> LocalData {
        const COMMON_SIZE: u64 = 16;
        let label = self.first_free_label;
        let size = self.pointer_size();
        let rules = self.frame.encode(self.target, self.code[0]);
        let own_size = (8 + 2 * u64::from(size) + rules.size()).next_multiple_of(size.into());
        let mut data = Data::default();
        // The mark of a common entry, its version, no augmentation, and the factors for code and
        // data.
        let header = [&[0xff, 0xff, 0xff, 0xff, 1, 0, 1], &signed(DATA_FACTOR.into())[..]].concat();
        data.push_bytes(
            &[self.word(COMMON_SIZE - 4), header, vec![self.return_address_register]].concat(),
        );
        data.push_bytes(&self.rules_at_entry());
        data.push_zeros(COMMON_SIZE - data.size());
        data.push_bytes(&self.word(own_size - 4));
        data.push_reference(Reference {
            size: 4,
            address: Symbol::Label(label).into(),
            minus: None,
        });
        data.push_reference(self.pointer(Symbol::Label(self.code[0]).into()));
        data.push_reference(Reference { size, ..distance(self.code[0], self.code[1], 0) });
        data.append(rules);
        data.push_zeros(COMMON_SIZE + own_size - data.size());
        LocalData { label, align: Align::of(size.into()), place: DataPlace::DebugFrames, data }
    }

    /// A common entry, then the function's own.
    fn frame_entry(
        &self,
        start: Label,
        personality: Option<&Personality>,
        table: Label,
        routine: Label,
    ) -> Data {
        let mut data = Data::default();
        let push_relative = |data: &mut Data, label| {
            data.push_reference(distance(start, label, -(data.size() as i64)))
        };
        let padded = |size: usize| size.next_multiple_of(self.pointer_size().into()) as u64;

        let augmentation: &[u8] = if personality.is_some() { b"zPLR\0" } else { b"zR\0" };
        let header = [
            &[0, 0, 0, 0, 1],
            augmentation,
            &[1],
            &signed(DATA_FACTOR.into()),
            &[self.return_address_register],
        ]
        .concat();
        let routine_size = if self.is_position_independent { 4 } else { self.pointer_size() };
        let extra_size = personality.map_or(1, |_| 3 + routine_size);
        let common_size =
            padded(4 + header.len() + 1 + usize::from(extra_size) + self.rules_at_entry().len());
        data.push_bytes(&[&self.word(common_size - 4), &header[..], &[extra_size]].concat());
        if let Some(personality) = personality {
            if self.is_position_independent {
                data.push_bytes(&[INDIRECT | RELATIVE_SIGNED_4]);
                push_relative(&mut data, routine);
            } else {
                data.push_bytes(&[ABSOLUTE]);
                data.push_reference(self.pointer(personality.routine.clone().into()));
            }
            data.push_bytes(&[RELATIVE_SIGNED_4]);
        }
        data.push_bytes(&[RELATIVE_SIGNED_4]);
        data.push_bytes(&self.rules_at_entry());
        data.push_zeros(common_size - data.size());

        let rules = self.frame.encode(self.target, self.code[0]);
        let extra_size = personality.map_or(0, |_| 4);
        let own_size = padded(17 + usize::from(extra_size) + rules.size() as usize);
        data.push_bytes(&[self.word(own_size - 4), self.word(common_size + 4)].concat());
        push_relative(&mut data, self.code[0]);
        data.push_reference(distance(self.code[0], self.code[1], 0));
        data.push_bytes(&[extra_size]);
        if personality.is_some() {
            push_relative(&mut data, table);
        }
        data.append(rules);
        data.push_zeros(common_size + own_size - data.size());
        data
    }

    /// The header, the call sites, the actions, the types backwards, and the filters.
    fn exception_table(&self, personality: &Personality) -> Data {
        let mut actions = Vec::new();
        let mut filters = Vec::new();
        let mut first_actions = Vec::with_capacity(personality.clauses.len());
        for clauses in &personality.clauses {
            first_actions.push(add_actions(clauses, &mut actions, &mut filters));
        }
        let sites = self.call_site_table(&first_actions);
        let sites_header = [&[UNSIGNED_4], &padded_unsigned::<4>(sites.size())[..]].concat();

        // The distance to the end of the types takes five bytes whatever it is, so that it cannot
        // change the padding.
        let types_start = (7 + sites_header.len() as u64 + sites.size() + actions.len() as u64)
            .next_multiple_of(self.pointer_size().into());
        let to_types_end =
            types_start + personality.types.len() as u64 * u64::from(self.pointer_size()) - 7;
        let mut data = Data::default();
        data.push_bytes(
            &[&[OMITTED, ABSOLUTE], &padded_unsigned::<5>(to_types_end)[..], &sites_header]
                .concat(),
        );
        data.append(sites);
        data.push_bytes(&actions);
        data.push_zeros(types_start - data.size());
        for ty in personality.types.iter().rev() {
            match ty {
                Some(address) => data.push_reference(self.pointer(address.clone())),
                None => data.push_zeros(self.pointer_size().into()),
            }
        }
        data.push_bytes(&filters);
        data
    }

    /// A routine looks up the byte before a return address. The code between those has entries
    /// without a pad, since a call with no entry at all must not throw.
    ///
    /// Some routines read the words of an entry with plain loads. So the header takes 12 bytes, and
    /// each entry 16.
    fn call_site_table(&self, first_actions: &[u64]) -> Data {
        let mut table = Data::default();
        let [start, end] = self.code;
        let mut previous = start;
        for site in self.call_sites.iter().map(Some).chain([None]) {
            let (next, before) = match site {
                Some(CallSite { start: Some(first), .. }) => (*first, 0),
                Some(site) => (site.return_address, -1),
                None => (end, 0),
            };
            table.push_reference(distance(start, previous, 0));
            table.push_reference(distance(previous, next, before));
            table.push_zeros(4);
            table.push_bytes(&padded_unsigned::<4>(0));
            if let Some(site) = site {
                table.push_reference(distance(start, next, before));
                match site.start {
                    Some(first) => table.push_reference(distance(first, site.return_address, 0)),
                    None => table.push_bytes(&self.word(1)),
                }
                table.push_reference(distance(start, site.landing_pad, 0));
                table.push_bytes(&padded_unsigned::<4>(first_actions[site.clauses]));
                previous = site.return_address;
            }
        }
        table
    }
}

/// Appends a chain of actions, and gives the number by which a call site names it.
fn add_actions(clauses: &[Clause], actions: &mut Vec<u8>, filters: &mut Vec<u8>) -> u64 {
    if clauses.iter().all(|clause| *clause == Clause::Cleanup) {
        return 0;
    }
    let first = actions.len() as u64 + 1;
    for (position, clause) in clauses.iter().enumerate() {
        actions.extend(signed(match clause {
            Clause::Catch(number) => (*number).into(),
            Clause::Cleanup => 0,
            Clause::Filter(types) => {
                let offset = filters.len() as i64;
                filters
                    .extend(types.iter().chain(&[0]).flat_map(|&number| unsigned(number.into())));
                -1 - offset
            }
        }));
        actions.push(u8::from(position + 1 < clauses.len()));
    }
    first
}
