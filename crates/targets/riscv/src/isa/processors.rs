//! The processors that `-mcpu` names.

/// Their standard extensions as `-mattr` has them, and their names.
pub const PROCESSORS: &[(&str, &str)] = &[
    ("", "generic generic-rv32 generic-rv64 rocket-rv32 rocket-rv64"),
    ("c", "syntacore-scr1-base"),
    ("m,c", "sifive-e20 syntacore-scr1-max syntacore-scr3-rv32"),
    ("m,a,c", "sifive-e21 sifive-e31 sifive-s21 sifive-s51 syntacore-scr3-rv64"),
    ("m,a,c,b,zcb,zcmp,zbkb", "rp2350-hazard3"),
    ("m,a,f,c", "sifive-e24 sifive-e34 sifive-e76"),
    ("m,d,c", "syntacore-scr4-rv32"),
    (
        "g,c",
        "andes-a25 andes-a45 andes-ax25 andes-ax45 andes-n45 andes-nx45 sifive-s54 sifive-u54 \
         sifive-u74 syntacore-scr4-rv64 syntacore-scr5-rv32 syntacore-scr5-rv64",
    ),
    ("g,c,zihintpause", "sifive-s76"),
    ("g,c,zba,zbb", "mips-p8700 sifive-p550"),
    ("g,c,b,zbc,zicbom,zicbop,zicboz,zihintpause", "veyron-v1"),
    ("g,c,b,zbc,zicbom,zicboz,zkn,zks,svinval", "xiangshan-nanhu"),
    ("g,c,v", "andes-ax45mpv"),
    ("g,c,v,b,zbc,zkn", "syntacore-scr7"),
    ("g,c,v,zba,zbb,zfh,zvfh,zvl512b", "sifive-x280"),
    (
        "g,c,v,b,zicbom,zicbop,zicboz,zicond,zihintntl,zihintpause,zimop,zawrs,zfa,zfh,zcb,zcmop,\
         zkr,zkt,zvbb,zvfbfwma,zvfh,zvkt,zvl1024b",
        "sifive-x390",
    ),
    ("rva22u64,zihintntl", "sifive-p450"),
    ("rva22u64,v,zihintntl,zvbb,zvknc,zvkng,zvksc,zvksg", "sifive-p470 sifive-p670"),
    ("rva22s64,v,zicond,zfh,zbc,zbkc,zvfh,zvkt,zvl256b", "spacemit-x60"),
    ("rva23u64,zfh,zkr,zvfbfwma,zvfh,zvknc,zvkng,zvksc,zvksg", "sifive-p870"),
    ("rva23s64,zfh,zvfbfwma,zvfh,zvknc,zvkng,zvl256b", "tt-ascalon-d8"),
    ("rva23s64,zacas,zfh,zbc,zkn,zks,zvfh,smrnmi", "xiangshan-kunminghu"),
];

/// The extensions of the processor `name`, with commas between them.
pub fn extensions_of(name: &str) -> Option<&'static str> {
    let name = if name.is_empty() { "generic" } else { name };
    let entry = PROCESSORS.iter().find(|entry| entry.1.split(' ').any(|known| known == name))?;
    Some(entry.0)
}
