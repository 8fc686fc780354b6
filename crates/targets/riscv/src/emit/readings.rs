//! What each mnemonic of the instruction table may stand for: rows, aliases and compressed forms.
//! The index is built when text first needs it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use seldag_machine::Opcode;

use crate::isa::aliases::{ALIASES, FieldSource};
use crate::isa::compressed::{self, Form, Wants};
use crate::isa::field::Field;
use crate::isa::table::{Row, rows};

/// One instruction that a mnemonic may stand for.
pub struct Reading {
    pub opcode: Opcode,
    pub sources: Vec<FieldSource>,
    /// Given if the mnemonic names a compressed form.
    pub form: Option<&'static Form>,
}

/// The readings of each mnemonic, in the order in which they are tried.
pub static READINGS: LazyLock<FxHashMap<String, Vec<Reading>>> = LazyLock::new(|| {
    let mut readings = FxHashMap::<_, Vec<_>>::default();
    let mut add = |mnemonic: String, opcode, sources, form| {
        readings.entry(mnemonic).or_default().push(Reading { opcode, sources, form });
    };
    for (opcode, row) in rows() {
        for (mnemonic, sources) in spellings(row) {
            add(mnemonic, opcode, sources, None);
        }
        for form in compressed::forms(opcode) {
            add(form.mnemonic.into(), opcode, sources(row, Some(form)), Some(form));
        }
    }
    for alias in ALIASES {
        add(alias.mnemonic.into(), alias.opcode, alias.sources.into(), None);
    }
    readings
});

/// The mnemonic of a row with its sources, or one for each value of a field that is a suffix.
fn spellings(row: &Row) -> Vec<(String, Vec<FieldSource>)> {
    let mut sources = sources(row, None);
    let Some(last) = row.fields.last().filter(|field| field.suffix(0).is_some()) else {
        return vec![(row.mnemonic.into(), sources)];
    };
    let mut spellings = Vec::new();
    for value in 0..=last.layout().read(u32::MAX) {
        sources[row.fields.len() - 1] = FieldSource::Fixed(value);
        let suffix = last.suffix(value).unwrap_or_default();
        spellings.push((format!("{}{suffix}", row.mnemonic), sources.clone()));
    }
    spellings
}

/// Where the fields of an instruction come from in its plain spelling, or in that of a compressed
/// `form`.
pub fn sources(row: &Row, form: Option<&Form>) -> Vec<FieldSource> {
    let mut sources = Vec::new();
    let mut given = 0;
    let mut follows_base = false;
    for &field in row.fields {
        let wants =
            form.zip(field.register_position()).map(|(form, position)| form.registers[position]);
        sources.push(match wants {
            Some(Wants::Is(number @ ..2)) => FieldSource::Fixed(number.into()),
            Some(Wants::Same) => FieldSource::Given(0),
            None if let Some(form) = form.filter(|form| form.immediate.is_empty()) => {
                FieldSource::Fixed(form.fixed)
            }
            // `offset(base)` is one operand.
            _ if follows_base && field.is_offset() => FieldSource::Given(given - 1),
            _ => {
                given += 1;
                FieldSource::Given(given - 1)
            }
        });
        follows_base = field == Field::Base;
    }
    sources
}
