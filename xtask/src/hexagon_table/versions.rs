//! Finds the first processor that has an instruction which no header describes.

use std::io;

use super::assembler;
use super::forms::{BY_HAND, InstructionForm};
use super::probe::Probe;

const VERSIONS: [u32; 12] = [60, 62, 65, 66, 67, 68, 69, 71, 73, 75, 79, 81];

/// Sets the version of each form that only assembly text uses.
pub fn probe(forms: &mut [InstructionForm]) -> io::Result<()> {
    let mut unknown: Vec<_> = forms.iter_mut().filter(|form| form.has(BY_HAND)).collect();
    for version in VERSIONS {
        let packets: Vec<_> = unknown.iter().map(|form| Probe::new(form).plain_packet()).collect();
        let results = assembler::assemble(&packets, &format!("hexagonv{version}"), &[])?;
        let mut refused = Vec::new();
        for (form, result) in unknown.into_iter().zip(results) {
            form.version = version;
            if result.words.is_empty() {
                refused.push(form);
            }
        }
        unknown = refused;
    }
    if unknown.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = unknown.iter().map(|form| &form.name).collect();
    Err(io::Error::other(format!("no processor has {names:?}")))
}
