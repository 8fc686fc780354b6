//! The assembler for text: it reads every row, and takes the packets that `llvm-mc-22` takes.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;
use seldag_base::IndexVec;
use seldag_machine::Opcode;
use seldag_object::assembler::{AssemblyPass, Scope};
use seldag_object::{Binary, GlobalSymbol, Label, Names};

use crate::emit::assembler::{DIALECT, PacketAssembler};
use crate::emit::encode::PacketEncoder;
use crate::emit::object::is_reserved_word;
use crate::emit::packet::Packet;
use crate::emit::print::PacketPrinter;
use crate::emit::tests::encodings::{sample, spelled_opcodes, with_producers};
use crate::emit::tests::support::{has_distinct_results, random_operation, subtarget};
use crate::isa::subtarget::Subtarget;
use crate::isa::table;

const CPU: &str = "hexagonv81";
const FEATURES: &str = "+hvxv81,+hvx-length128b,+hvx-ieee-fp,+audio,+zreg,+cabac";

fn newest() -> Subtarget {
    subtarget(CPU, &format!("-duplex,-compound,{FEATURES}"))
}

fn available_opcodes() -> impl Iterator<Item = Opcode> {
    let subtarget = newest();
    spelled_opcodes().filter(move |&opcode| table::row(opcode).is_available(subtarget))
}

/// The instructions of a finished packet, with semicolons between them.
fn spell(packet: &Packet) -> String {
    let symbols = &IndexVec::new();
    let mut printer = PacketPrinter {
        text: Vec::new(),
        names: Names { symbols, owner: GlobalSymbol::new(0), is_reserved_word },
        addresses: &IndexVec::new(),
        block_label: &|_| Label::new(0),
    };
    printer.packet(packet);
    let text = String::from_utf8(printer.text).unwrap();
    text.lines().filter_map(|line| line.strip_prefix("\t\t")).collect::<Vec<_>>().join("; ")
}

fn assemble(text: &str, subtarget: Subtarget) -> Result<Vec<u8>, String> {
    let scope = Scope::of_module(DIALECT, &AssemblyPass::without_retries());
    let mut assembler = PacketAssembler::new(subtarget, scope, IndexVec::new(), 0);
    let run = assembler.assemble(&text.into())?;
    Ok(assembler.encode_alone(run)?.0.bytes)
}

/// The bytes of each of `packets` that `llvm-mc-22` takes, by its position.
fn assemble_with_llvm(packets: &[String]) -> BTreeMap<usize, Vec<u8>> {
    let lines = packets.iter().enumerate().map(|(at, packet)| format!("at{at}:\n{packet}\n"));
    let source = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&source, lines.collect::<String>()).unwrap();
    let output = Command::new("llvm-mc-22")
        .args(["-triple=hexagon", "-show-encoding", "-mno-pairing", "-mno-compound"])
        .args([format!("-mcpu={CPU}"), format!("-mattr={FEATURES}")])
        .arg(source.path())
        .output()
        .unwrap();
    assert!(output.status.code().is_some(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut taken = BTreeMap::new();
    let mut position = 0;
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Some(digits) = line.strip_prefix("at") {
            position = digits.trim_end_matches(':').parse().unwrap();
        } else if let Some((_, bytes)) = line.split_once("encoding: [") {
            let byte = |text: &str| u8::from_str_radix(&text[2..4], 16).unwrap();
            taken.insert(position, bytes.split(',').map(byte).collect());
        }
    }
    taken
}

#[test]
fn the_text_of_every_row_is_read_back() {
    let mut random = Rng::with_seed(6);
    let subtarget = newest();
    let mut wrong = Vec::new();
    for opcode in available_opcodes() {
        let packet = with_producers(sample(opcode, &mut random), subtarget);
        let empty = (&IndexVec::new(), &IndexVec::new());
        let mut encoder =
            PacketEncoder { binary: Binary::default(), addresses: empty.0, offsets: empty.1 };
        encoder.packet(&packet);
        let text = format!("{{ {} }}", spell(&packet));
        let outcome = assemble(&text, subtarget);
        if outcome != Ok(encoder.binary.bytes) {
            wrong.push((text, outcome));
        }
    }
    assert!(wrong.is_empty(), "{wrong:x?}");
}

/// Two to four instructions, of which rare kinds are as likely as common ones.
fn random_packet(kinds: &[Vec<Opcode>], random: &mut Rng) -> String {
    let mut instructions = Vec::new();
    let count = [2, 2, 2, 3, 3, 4][random.usize(..6)];
    while instructions.len() < count {
        let kind = &kinds[random.usize(..kinds.len())];
        let opcode = kind[random.usize(..kind.len())];
        let operation = random_operation(random, opcode, &[0, 1, 2, 4, 6, 9, 16, 20]);
        if has_distinct_results(&operation) {
            instructions.push(spell(&Packet::of(operation)));
        }
    }
    let suffixes = [":endloop0", ":endloop1", ":endloop01", ":mem_noshuf"];
    format!("{{ {} }}{}", instructions.join("; "), suffixes.get(random.usize(..24)).unwrap_or(&""))
}

#[test]
fn random_packets_are_judged_as_the_assembler_judges_them() {
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for opcode in available_opcodes() {
        let row = table::row(opcode);
        by_kind.entry((row.kind as u8, row.is_vector())).or_default().push(opcode);
    }
    let kinds: Vec<_> = by_kind.into_values().collect();
    let mut random = Rng::with_seed(7);
    let packets: Vec<_> = (0..3000).map(|_| random_packet(&kinds, &mut random)).collect();
    let theirs = assemble_with_llvm(&packets);
    assert!((500..2500).contains(&theirs.len()), "{}", theirs.len());
    let mut wrong = Vec::new();
    for (position, text) in packets.iter().enumerate() {
        let ours = assemble(text, newest());
        if ours.as_ref().ok() != theirs.get(&position) && !is_known_difference(text, &ours) {
            wrong.push(format!("{text}: {ours:02x?} {:02x?}", theirs.get(&position)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn is_known_difference(text: &str, ours: &Result<Vec<u8>, String>) -> bool {
    match ours {
        // The assembler gives `hintjr` a slot that v68 does not have for it, and takes an update of
        // memory under `:mem_noshuf` for two accesses.
        Ok(_) => text.contains("hintjr") || text.contains("noshuf") && has_update(text),
        // It overlooks that a `.tmp` load writes its address. It also moves a load ahead of a
        // store that needs slot 0, in spite of `:mem_noshuf`.
        Err(error) if error.contains("written twice") => {
            text.contains(".tmp") && text.contains("++")
        }
        Err(error) => error.contains("do not fit") && text.contains("noshuf"),
    }
}

fn has_update(text: &str) -> bool {
    [") += ", ") -= ", ") &= ", ") |= ", ") = clrbit", ") = setbit"]
        .iter()
        .any(|it| text.contains(it))
}

#[test]
fn other_spellings_and_rare_packets_are_the_assemblers() {
    let lines = include_str!("spellings.s").lines().filter(|line| !line.starts_with("//"));
    let packets: Vec<_> = lines.map(String::from).collect();
    let theirs = assemble_with_llvm(&packets);
    let mut wrong = Vec::new();
    for (position, text) in packets.iter().enumerate() {
        let ours = assemble(text, newest());
        let is_refused = text.ends_with("// refused");
        if ours.as_ref().ok() != theirs.get(&position) || ours.is_err() != is_refused {
            wrong.push(format!("{text}: {ours:02x?} {:02x?}", theirs.get(&position)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
