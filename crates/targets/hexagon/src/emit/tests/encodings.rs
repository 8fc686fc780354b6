//! Each row's bytes and relocations, against those that `llvm-mc-22` makes of our text.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use object::{Object, ObjectSection};
use seldag_base::{Align, IndexVec};
use seldag_machine::{AddressId, Block, Opcode};
use seldag_object::{Binary, Chunk, Code, Modifier, Symbol};

use crate::emit::encode::PacketEncoder;
use crate::emit::packet::Packet;
use crate::emit::packet::operation::{LinkedOperand, PacketOp};
use crate::emit::packet::word::PacketWord;
use crate::emit::tests::samples::{MODIFIERS, assemble, assert_same};
use crate::emit::tests::support::{
    function_symbols, has_distinct_results, module_of, random_operation, run, subtarget,
};
use crate::isa::format::Format;
use crate::isa::kind::OpKind;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::{op, table};

/// The opcodes that assembly text can name.
pub fn spelled_opcodes() -> impl Iterator<Item = Opcode> {
    table::opcodes().filter(|&opcode| table::row(opcode).kind.is_spelled_out())
}

/// The compare that a `.new` predicate of `operation` needs in its packet, if it has one.
fn predicate_producer(operation: &PacketOp) -> Option<PacketOp> {
    let (_, predicate) = operation.guard().filter(|(guard, _)| guard.is_new)?;
    Some(PacketOp::plain(op::C2_cmpgt, &[predicate, 9, 9]))
}

/// A packet of `operation` and the producers of its `.new` operands.
pub fn with_producers(operation: PacketOp, subtarget: Subtarget) -> Packet {
    let mut packet = Packet::default();
    if let Some(field) = operation.new_field() {
        let register = operation.values[field];
        packet.operations.push(if operation.row().is_vector() {
            PacketOp::plain(op::V6_vnot, &[register, 9])
        } else {
            PacketOp::plain(op::A2_tfrsi, &[register, 1000])
        });
    } else if operation.row().template().ends_with("vtmp.new") {
        packet.operations.push(PacketOp::plain(op::V6_vgathermh, &[9, 6, 9]));
    }
    packet.operations.extend(predicate_producer(&operation));
    packet.operations.push(operation);
    packet.finish(subtarget);
    packet
}

/// `opcode` with random operands that an assembler accepts.
pub fn sample(opcode: Opcode, random: &mut Rng) -> PacketOp {
    let words: Vec<i32> = (0..29).collect();
    loop {
        let operation = random_operation(random, opcode, &words);
        if has_distinct_results(&operation) {
            return operation;
        }
    }
}

#[test]
fn every_row_encodes_as_the_assembler_does_on_its_oldest_processor() {
    let mut random = Rng::with_seed(1);
    let versions: BTreeSet<_> = table::opcodes().map(|opcode| table::row(opcode).version).collect();
    for version in versions {
        for length in [64, 128] {
            let cpu = format!("hexagonv{version}");
            let audio = if version >= 67 { ",+audio" } else { "" };
            let float = if version >= 68 { ",+hvx-ieee-fp" } else { "" };
            let z = if version >= 66 { ",+zreg" } else { "" };
            let features = format!("+hvxv{version},+hvx-length{length}b{audio}{float}{z}");
            let subtarget = subtarget(&cpu, &format!("-duplex,-compound,{features}"));
            let mut packets = Vec::new();
            for opcode in spelled_opcodes() {
                let row = table::row(opcode);
                let own_length = if row.needs.contains(Features::HVX_64_BYTES) { 64 } else { 128 };
                if row.version != version || own_length != length {
                    continue;
                }
                for _ in 0..12 {
                    packets.push(with_producers(sample(opcode, &mut random), subtarget));
                }
            }
            let options = format!("-mcpu={cpu} -mattr={features} -mno-pairing -mno-compound");
            assert_same(&assemble(&packets, &options));
        }
    }
}

/// A packet in which `base` has random operands that suit its compact form `compact`. `None` if
/// `base` cannot hold those.
fn packet_for_compact(base: Opcode, compact: Opcode, random: &mut Rng) -> Option<Packet> {
    let PacketOp { values, .. } = random_operation(random, compact, &[0, 1, 2, 5, 7, 16, 19, 20]);
    let (first, second) = values.split_at(table::row(base).fields().len());
    let first = PacketOp::plain(base, first);
    let mut packet = Packet::default();
    if let Some(jump) = table::row(compact).jump {
        let link = Some(LinkedOperand::Block(Block::new(0)));
        packet.operations.extend([first, PacketOp { link, ..PacketOp::plain(jump, second) }]);
    } else if first.is_encodable() {
        // An extended partner must be the high half of the duplex, which leaves the low one.
        let partner = PacketOp::plain(op::A2_addi, &[23, 23, 100_000]);
        packet.operations.extend(predicate_producer(&first));
        packet.operations.extend([PacketOp { is_extended: true, ..partner }, first]);
    } else {
        return None;
    }
    Some(packet)
}

#[test]
fn every_compact_row_encodes_as_the_assembler_does() {
    let mut random = Rng::with_seed(2);
    let mut packets = Vec::new();
    for base in table::opcodes() {
        for &compact in table::row(base).compact_forms() {
            for _ in 0..8 {
                packets.extend(packet_for_compact(base, compact, &mut random));
            }
        }
    }
    let mut seen = HashSet::new();
    for packet in &mut packets {
        packet.finish(subtarget("hexagonv68", ""));
        for word in &packet.words {
            if let PacketWord::Compound(opcode, _) | PacketWord::Duplex([_, opcode], _) = *word {
                seen.insert(opcode);
            }
        }
    }
    let mut missed = Vec::new();
    for opcode in table::opcodes() {
        let row = table::row(opcode);
        let is_compact = !row.kind.is_spelled_out() && row.kind != OpKind::Pseudo;
        if is_compact && !seen.contains(&opcode) {
            missed.push(row.template());
        }
    }
    assert!(missed.is_empty(), "never chosen: {missed:?}");
    assert_same(&assemble(&packets, "-mcpu=hexagonv68"));
}

#[test]
fn addresses_get_the_assemblers_relocations() {
    use Modifier::{
        GeneralDynamicCall, GeneralDynamicGot, Got, GpRelative, InitialExec, InitialExecGot,
        PcRelative, Plt, ThreadOffset,
    };
    // An opcode, the modifier of its address, and whether it is extended.
    let mut cases = Vec::new();
    for opcode in spelled_opcodes() {
        if table::row(opcode).extendable.is_some() && opcode != op::C4_addipc {
            cases.push((opcode, Modifier::None, true));
        }
    }
    for modifier in [Got, ThreadOffset, InitialExecGot, GeneralDynamicGot] {
        for opcode in [op::A2_tfrsi, op::A2_addi, op::L2_loadri_io] {
            cases.push((opcode, modifier, true));
        }
    }
    cases.extend([
        (op::J2_call, Modifier::None, false),
        (op::J2_call, Plt, false),
        (op::J2_call, GeneralDynamicCall, false),
        (op::L2_loadrubgp, GpRelative, false),
        (op::S2_storerdgp, GpRelative, false),
        (op::C4_addipc, PcRelative, true),
        (op::PS_loadriabs, InitialExec, true),
    ]);

    let mut random = Rng::with_seed(3);
    let mut packets = Vec::new();
    for (opcode, modifier, is_extended) in cases {
        let number = MODIFIERS.iter().position(|&known| known == modifier).unwrap();
        let link = Some(LinkedOperand::Address(AddressId::new(number), modifier));
        let mut operation = PacketOp { link, is_extended, ..sample(opcode, &mut random) };
        operation.values[operation.linked_field().unwrap()] = 0;
        packets.push(with_producers(operation, subtarget("hexagonv68", "-duplex,-compound")));
    }
    assert_same(&assemble(&packets, "-mno-pairing -mno-compound"));
}

#[test]
fn the_linker_puts_an_address_where_a_number_would_be() {
    // The linker also copies bits 6 and 7 into an eight-bit field, where the processor ignores
    // them.
    const ADDRESS: i32 = 0x1234_563f;
    let mut random = Rng::with_seed(5);
    let subtarget = subtarget("hexagonv68", "");
    let addresses = &vec![Symbol::Named("far".into()).into()].into();
    let offsets = &IndexVec::new();
    let [mut linked, mut numbered] =
        [(); 2].map(|()| PacketEncoder { binary: Binary::default(), addresses, offsets });
    // For each byte of the code, the instruction that it belongs to.
    let mut templates = Vec::new();
    for opcode in spelled_opcodes().filter(|&opcode| opcode != op::C4_addipc) {
        let row = table::row(opcode);
        if row.extendable_field().is_none_or(|field| field.format == Format::Target) {
            continue;
        }
        let operation = PacketOp { is_extended: true, ..sample(opcode, &mut random) };
        let link = LinkedOperand::Address(AddressId::new(0), Modifier::None);
        for (encoder, link, value) in [(&mut linked, Some(link), 0), (&mut numbered, None, ADDRESS)]
        {
            let mut operation = PacketOp { link, ..operation };
            operation.values[operation.linked_field().unwrap()] = value;
            encoder.packet(&with_producers(operation, subtarget));
        }
        templates.resize(linked.binary.bytes.len(), row.template());
    }
    let directory = tempfile::tempdir().unwrap();
    let symbols = function_symbols(["_start".to_owned()]);
    let chunk = Chunk::new(Code::Binary(linked.binary), Align::of(4));
    std::fs::write(
        directory.path().join("in.o"),
        module_of(subtarget, &symbols, [chunk]).write_elf().unwrap(),
    )
    .unwrap();
    let bytes = run(directory.path(), &format!("ld.lld-22 --defsym far={ADDRESS} in.o -o -"));
    let file = object::File::parse(&*bytes).unwrap();
    let text = file.section_by_name(".text").unwrap().data().unwrap();
    let mut wrong: Vec<_> = (0..templates.len())
        .filter(|&at| text[at] != numbered.binary.bytes[at])
        .map(|at| templates[at])
        .collect();
    wrong.dedup();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
