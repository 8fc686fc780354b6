//! What `-mcpu=help` and `seldag explain` say of RISC-V, from the tables that the compiler reads.

use seldag_machine::Opcode;

use crate::isa::features::Features;
use crate::isa::processors::PROCESSORS;
use crate::isa::table;

/// The names of `-mattr` that are no single extension.
const OTHER_NAMES: &str = "b g zk zkn zks zvkn zvknc zvkng zvks zvksc zvksg rva20u64 rva20s64 \
    rva22u64 rva22s64 rva23u64 rva23s64 rvb23u64 rvb23s64 rvm23u32 relax save-restore \
    unaligned-scalar-mem";

pub fn processors() -> Vec<(String, Vec<String>)> {
    let mut rows = Vec::new();
    for (extensions, names) in PROCESSORS {
        let extensions: Vec<String> = extensions.split_terminator(',').map(Into::into).collect();
        rows.extend(names.split(' ').map(|name| (name.into(), extensions.clone())));
    }
    rows.sort();
    rows
}

pub fn features() -> Vec<(String, Vec<String>)> {
    let mut rows = Vec::new();
    for name in Features::all().extension_names().chain(OTHER_NAMES.split(' ')) {
        let own = Features::named(name).or(Features::of_group(name)).expect("the name is known");
        let implied = own.with_implied().extension_names().filter(|&other| other != name);
        rows.push((name.into(), implied.map(Into::into).collect()));
    }
    rows.push(("reserve-xN".into(), Vec::new()));
    rows
}

pub fn instruction_facts(opcode: Opcode) -> Vec<(&'static str, String)> {
    let Some(row) = table::row(opcode) else {
        return vec![("Kind", "a pseudo-instruction, which stands for real ones".into())];
    };
    let fields: Vec<_> = row.fields.iter().map(|it| format!("<{it:?}>").to_lowercase()).collect();
    vec![
        ("Operands", fields.join(", ")),
        ("Encoding", format!("{:#010x}, with every field zero", row.word)),
        ("Needs", row.needs.description()),
    ]
}
