//! Checks every row against other assemblers: its printed text must assemble to its encoded bytes.

use std::process::Command;

use object::{Object, ObjectSection};
use seldag_object::{Binary, GlobalSymbol, Names, SymbolTable};

use super::encode::encode;
use super::operation::{Addressing, Number, Operation, Value};
use super::print::Printer;
use crate::isa::row::{Field, Kind, Place, Row, Traits};
use crate::isa::table;

pub const LLVM: &[&str] = &["llvm-mc-22", "-triple=x86_64", "-filetype=obj"];
const GNU: &[&str] = &["x86_64-linux-gnu-as"];

const SAMPLES_PER_ROW: usize = 12;
/// Each instruction is padded to this, so that a wrong length does not shift the rest.
const STRIDE: usize = 16;

fn random_number(random: &mut fastrand::Rng, bytes: u8) -> i64 {
    let edges = [0, 1, -1, 127, 128, -128, -129];
    let number = if random.bool() { edges[random.usize(..edges.len())] } else { random.i64(..) };
    let unused = 64 - 8 * u32::from(bytes);
    number << unused >> unused
}

fn random_value(random: &mut fastrand::Rng, field: Field, row: &Row) -> Value<'static> {
    Value::Register(match field.kind {
        _ if field.place == Place::Fixed => field.detail,
        Kind::Memory | Kind::Address => {
            let base = random.bool().then(|| random.u8(..16));
            let index =
                Some(random.u8(..16)).filter(|&it| field.detail != 0 || (it != 4 && it < 12));
            let addressing = Addressing {
                base,
                index,
                scale: 1 << random.u8(..4),
                segment: (random.u8(..8) == 0).then(|| random.u8(4..6)),
                is_relative: base.is_none() && index.is_none() && random.bool(),
                is_narrow: base.is_some() && random.u8(..8) == 0,
            };
            return Value::Memory(addressing, Number::of(random_number(random, 4)));
        }
        Kind::Immediate => {
            let number = random_number(random, field.bytes);
            // `llvm-mc` turns `int $3` into `int3`, and may commute a compare of vectors.
            let is_special =
                matches!(row.mnemonic(true), "int" | "cmpps" | "cmppd" | "cmpss" | "cmpsd");
            return Value::Number(Number::of(if is_special { 1 } else { number }));
        }
        // With `st(0)`, two rows have one text.
        Kind::Stack => random.u8(1..8),
        Kind::Debug | Kind::Control => random.u8(..8),
        Kind::Segment => random.u8(2..6),
        _ if random.u8(..4) == 0 => 0,
        _ => random.u8(..16),
    })
}

/// Operations of every row but the direct branches, with random operands.
pub fn samples() -> Vec<Operation<'static>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut all = Vec::new();
    for row in table::opcodes().filter_map(table::row) {
        if row.fields().iter().any(|field| field.kind == Kind::Target) {
            continue;
        }
        for sample in 0..SAMPLES_PER_ROW {
            let mut operation = Operation::new(row, sample % 2 == 0);
            for (&field, value) in row.fields().iter().zip(&mut operation.values) {
                *value = random_value(&mut random, field, row);
            }
            if row.fields().iter().any(|field| field.is_memory() && field.detail != 0) {
                // A gather needs three different registers.
                let Value::Memory(addressing, _) = operation.values[1] else { unreachable!() };
                let index = addressing.index.unwrap();
                operation.values[0] = Value::Register((index + 3) % 16);
                operation.values[2] = Value::Register((index + 9) % 16);
            }
            if row.has(Traits::EITHER) && !operation.is_vex && row.fields()[0].is_vex_only() {
                operation.values[0] = operation.values[1];
            }
            operation.commute_if_shorter();
            all.push(operation);
        }
    }
    all
}

pub fn text_of(operation: &Operation) -> String {
    let symbols = &SymbolTable::new();
    let names = Names { symbols, owner: GlobalSymbol::new(0), is_reserved_word: |_| false };
    let mut printer = Printer { text: Vec::new(), names };
    printer.operation(operation);
    String::from_utf8(printer.text).unwrap()
}

pub fn bytes_of(operation: &Operation) -> Vec<u8> {
    let mut binary = Binary::default();
    encode(operation, &mut binary).unwrap();
    binary.bytes
}

/// The contents of `.text` that `assembler` makes of `text`.
pub fn assemble_with(assembler: &[&str], text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.s"), text).unwrap();
    let output = Command::new(assembler[0])
        .args(&assembler[1..])
        .args(["in.s", "-o", "out.o"])
        .current_dir(folder.path())
        .output()
        .expect("the assembler is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let contents = std::fs::read(folder.path().join("out.o")).unwrap();
    let file = object::File::parse(&*contents).unwrap();
    file.section_by_name(".text").unwrap().data().unwrap().to_vec()
}

fn compare_with(assembler: &[&str], samples: &[Operation]) {
    let lines: Vec<_> = samples.iter().map(text_of).collect();
    let padding = format!(".balign {STRIDE}, 0\n");
    let theirs = assemble_with(assembler, &(lines.join(&padding) + &padding));
    assert_eq!(theirs.len(), samples.len() * STRIDE);
    let mut faults = String::new();
    for ((operation, line), theirs) in samples.iter().zip(&lines).zip(theirs.chunks(STRIDE)) {
        let mut ours = bytes_of(operation);
        ours.resize(STRIDE, 0);
        if ours != theirs {
            faults += &format!("{} ours {ours:02x?} theirs {theirs:02x?}\n", line.trim());
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn every_row_agrees_with_llvm() {
    compare_with(LLVM, &samples());
}

#[test]
fn every_row_agrees_with_gnu() {
    let mut samples = samples();
    // GNU's assembler has other encodings for these, which do the same.
    samples.retain(|Operation { row, .. }| {
        let reads_segment = row.fields().last().is_some_and(|field| field.kind == Kind::Segment);
        !reads_segment && !["xchg", "sldt", "str"].contains(&row.mnemonic(true))
    });
    compare_with(GNU, &samples);
}
