//! Finds what may share a packet with an instruction that the compiler keeps alone.

use std::io;

use super::assembler;
use super::forms::InstructionForm;

/// One instruction of the ALU, one of the control unit, and a load.
const PARTNERS: [&str; 3] = ["r22=r25", "jumpr r25", "r22=memw(r25)"];

/// Adds a `company` flag to each `solo` form that can have any. `instances` has each one's text.
pub fn probe(forms: &mut [InstructionForm], instances: &[String]) -> io::Result<()> {
    let (forms, instances): (Vec<_>, Vec<_>) =
        forms.iter_mut().zip(instances).filter(|(form, _)| form.kind == "solo").unzip();
    let in_company = |text| PARTNERS.map(|partner| format!("{partner}; {text}"));
    let packets: Vec<_> = instances.iter().flat_map(in_company).collect();
    let results = assembler::assemble(&packets, "hexagonv81", &[])?;
    for (form, results) in forms.into_iter().zip(results.as_chunks::<3>().0) {
        let company = match results.each_ref().map(|result| !result.words.is_empty()) {
            [false, ..] => continue,
            [_, false, _] => "arithmetic",
            [_, _, false] => "alu_in_slot_1",
            _ => "any",
        };
        form.flags.push(format!("company={company}"));
    }
    Ok(())
}
