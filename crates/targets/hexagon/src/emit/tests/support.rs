//! What the tests of the emitter share: random operations, modules, and running tools.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use seldag_base::Align;
use seldag_machine::Opcode;
use seldag_object::{
    Binding, Chunk, Module, Placement, Section, SectionFlags, SectionKind, SymbolInfo, SymbolKind,
    SymbolTable, Visibility,
};

use crate::emit::packet::operation::PacketOp;
use crate::isa::field::FieldSource;
use crate::isa::format::Format;
use crate::isa::subtarget::{Environment, Subtarget};
use crate::isa::table;

pub fn subtarget(cpu: &str, features: &str) -> Subtarget {
    let mut subtarget = Subtarget::new(cpu, Environment::LinuxMusl).unwrap();
    assert!(subtarget.apply_features(features).is_empty());
    subtarget
}

pub fn function_symbols(names: impl IntoIterator<Item = String>) -> SymbolTable {
    let binding = Binding::Global;
    let visibility = Visibility::Default;
    let kind = SymbolKind::Function;
    names
        .into_iter()
        .map(|name| SymbolInfo {
            name: name.into_bytes().into(),
            binding,
            visibility,
            kind,
            has_local_alias: false,
            has_variant_convention: false,
        })
        .collect()
}

/// A module that defines each symbol as the next chunk.
pub fn module_of(
    subtarget: Subtarget,
    symbols: &SymbolTable,
    chunks: impl IntoIterator<Item = Chunk>,
) -> Module<'_> {
    let mut module = Module::new(subtarget.object_target(), symbols);
    let text = Section::new(
        ".text",
        SectionKind::Bytes,
        SectionFlags::ALLOCATED | SectionFlags::EXECUTABLE,
    );
    let placement = Placement { section: module.section(text.clone()), align: Align::BYTE };
    for (symbol, chunk) in symbols.indices().zip(chunks) {
        module.define_function(symbol, placement, chunk, |_| text.clone());
    }
    module
}

/// Runs a tool in `directory`, and gives what it printed.
pub fn run(directory: &Path, command: &str) -> Vec<u8> {
    let mut words = command.split_whitespace();
    let tool = words.next().unwrap();
    let output = Command::new(tool).args(words).current_dir(directory).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {tool}: {error}"));
    let errors: String = String::from_utf8_lossy(&output.stderr).chars().take(3000).collect();
    assert!(output.status.success(), "`{command}` failed with {}:\n{errors}", output.status);
    output.stdout
}

/// An operation with random operands, its word registers taken from `words`. Small and extreme
/// numbers are likely, and one in six extendable operands is extended.
pub fn random_operation(random: &mut Rng, opcode: Opcode, words: &[i32]) -> PacketOp {
    let mut operation = PacketOp::plain(opcode, &[]);
    for (position, field) in table::row(opcode).fields().iter().enumerate() {
        let width = usize::from(field.width);
        let number = |random: &mut Rng, lowest: i32| match random.u8(..8) {
            0 => lowest,
            1 => lowest + (1 << width) - 1,
            2..=5 => random.i32(-1..=3).clamp(lowest, lowest + (1 << width) - 1),
            _ => lowest + random.i32(0..1 << width),
        };
        let word = words[random.usize(..words.len())];
        operation.values[position] = match (field.format, field.source) {
            (_, FieldSource::Fixed(value)) => value,
            (Format::Word | Format::New, _) => word,
            (Format::Pair, _) => word & !1,
            (Format::ShortWord, _) => word & !8,
            (Format::ShortPair, _) => word & !9,
            (Format::Predicate, _) => [0, 0, 0, 1, 1, 2, 3][random.usize(..7)],
            (Format::LowWord, _) => word & 7,
            (Format::Vector | Format::NewVector, _) => word,
            (Format::VectorPair, _) => word & !1,
            (Format::VectorPredicate, _) => random.i32(0..4),
            (Format::Modifier, _) => random.i32(6..8),
            (Format::Control, _) => [0, 1, 2, 3, 6, 7, 10, 11, 12, 13][random.usize(..10)],
            (Format::ControlPair, _) => [0, 2, 6, 12][random.usize(..4)],
            (Format::VectorQuad, _) => word & !3,
            (Format::System, _) => random.i32(0..=80),
            (Format::SystemPair, _) => random.i32(0..80) & !1,
            (Format::Guest, _) => random.i32(0..32),
            (Format::GuestPair, _) => random.i32(0..32) & !1,
            (Format::Signed { scale }, _) => number(random, -1 << (width - 1)) << scale,
            (Format::Unsigned { scale }, _) => number(random, 0) << scale,
            (Format::Target, _) => number(random, -1 << (width - 1)) << 2,
            (Format::Repeat(first), _) => operation.values[usize::from(first)],
            (Format::Extended | Format::Fixed, _) => {
                operation.is_extended = true;
                random.i32(..) & !7
            }
        };
    }
    if let Some(extendable) = operation.row().extendable
        && random.u8(..6) == 0
    {
        // The value is aligned for any access, and too large for any field.
        operation.is_extended = true;
        operation.values[usize::from(extendable.field)] =
            (random.i32(..) | 1 << 28) & !(1 << 29 | 7);
    }
    operation
}

/// Whether it writes no register twice, and none that it reads as `.new`.
pub fn has_distinct_results(operation: &PacketOp) -> bool {
    let overwrites_new =
        operation.new_field().is_some_and(|at| operation.units(at).intersects(operation.writes()));
    !operation.has_overlapping_results() && !overwrites_new
}
