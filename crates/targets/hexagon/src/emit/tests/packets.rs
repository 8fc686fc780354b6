//! Whole random packets against the assembler: the order of their words, compounds and duplexes.

use fastrand::Rng;
use seldag_machine::{Block, Opcode};

use crate::emit::check::check;
use crate::emit::packet::Packet;
use crate::emit::packet::operation::{LinkedOperand, PacketOp};
use crate::emit::packet::word::PacketWord;
use crate::emit::packetize::forwarding::OpenPacket;
use crate::emit::tests::samples::{assemble, assert_same};
use crate::emit::tests::support::{has_distinct_results, random_operation, subtarget};
use crate::isa::field::OperandField;
use crate::isa::format::Format;
use crate::isa::kind::OpKind;
use crate::isa::subtarget::Subtarget;
use crate::isa::{op, table};

/// Whether the packetizer may be given `opcode`. It makes the `.new` and `.cur` forms itself.
fn is_packetizer_input(opcode: Opcode, subtarget: Subtarget) -> bool {
    let row = table::row(opcode);
    let is_special = |field: &OperandField| {
        matches!(
            field.format,
            Format::New | Format::NewVector | Format::Control | Format::ControlPair
        )
    };
    row.kind.is_spelled_out()
        && row.kind != OpKind::Solo
        && !row.is_by_hand
        && row.is_available(subtarget)
        && ![".cur", ".tmp", "vtmp"].iter().any(|special| row.template().contains(special))
        && !row.fields().iter().any(is_special)
        && !row.condition.is_some_and(|condition| condition.is_new)
}

/// Packets as the packetizer would fill them, from instructions that often depend on each other.
fn random_packets(subtarget: Subtarget, count: usize) -> Vec<Packet> {
    let mut random = Rng::with_seed(4);
    let all: Vec<_> =
        table::opcodes().filter(|&opcode| is_packetizer_input(opcode, subtarget)).collect();
    let compact: Vec<_> = all
        .iter()
        .copied()
        .filter(|&opcode| !table::row(opcode).compact_forms().is_empty())
        .collect();
    let frequent = [
        op::J2_jump,
        op::J2_jumpt,
        op::J2_jumpfpt,
        op::J2_call,
        op::C2_mux,
        op::C2_muxii,
        op::S2_storeri_io,
    ];
    let accesses =
        [op::V6_vL32b_ai, op::V6_vL32Ub_pi, op::V6_vS32b_pi, op::V6_vS32Ub_ai, op::L2_loadri_io];
    let vectors: Vec<_> =
        all.iter().copied().filter(|&opcode| table::row(opcode).is_vector()).collect();
    let pools: &[&[Opcode]] = if vectors.is_empty() {
        &[&all, &compact, &compact, &frequent]
    } else {
        &[&all, &vectors, &vectors, &accesses, &frequent]
    };
    let link = Some(LinkedOperand::Block(Block::new(0)));
    let jump = PacketOp { link, ..PacketOp::plain(op::J2_jumpf, &[]) };
    let mut packets = Vec::new();
    while packets.len() < count {
        let mut open = OpenPacket::new(subtarget);
        for _ in 0..random.usize(2..12) {
            let pool = pools[random.usize(..pools.len())];
            let opcode = pool[random.usize(..pool.len())];
            let mut operation = random_operation(&mut random, opcode, &[0, 1, 2, 3, 4, 9, 16, 17]);
            if operation.row().fields().iter().any(|field| field.format == Format::Target) {
                operation.link = link;
                operation.is_extended = false;
                operation.values[operation.linked_field().unwrap()] = 0;
            }
            if has_distinct_results(&operation)
                && !open.add(&operation, operation.reads(), operation.writes())
            {
                open.add_new_value_jump(&operation, &jump);
            }
        }
        if random.u8(..8) == 0 {
            let end = PacketOp::plain([op::ENDLOOP0, op::ENDLOOP1][random.usize(..2)], &[]);
            open.add(&end, end.reads(), end.writes());
        }
        if !open.packet.operations.is_empty() {
            packets.push(open.finish());
        }
    }
    for packet in &packets {
        assert_eq!(check(packet, subtarget), Ok(()), "{packet:?}");
    }
    packets
}

#[test]
fn whole_packets_have_the_assemblers_order_of_words() {
    for cpu in ["hexagonv60", "hexagonv68", "hexagonv67t"] {
        let packets = random_packets(subtarget(cpu, "-duplex,-compound"), 6000);
        assert_same(&assemble(&packets, &format!("-mcpu={cpu} -mno-pairing -mno-compound")));
    }
}

#[test]
fn packets_with_vectors_are_the_assemblers() {
    for version in [60, 68, 81] {
        let features = format!("+hvxv{version},+hvx-length128b");
        let packets = random_packets(
            subtarget(&format!("hexagonv{version}"), &format!("-duplex,-compound,{features}")),
            4000,
        );
        let samples = assemble(
            &packets,
            &format!("-mcpu=hexagonv{version} -mattr={features} -mno-pairing -mno-compound"),
        );
        let count = |text: &str| samples.iter().filter(|sample| sample.text.contains(text)).count();
        assert!(count(".cur") > 20 && count(") = v") > 200);
        assert_same(&samples);
    }
}

/// Whether the assembler may join other words of `packet` than we do. It may pick two other
/// instructions. It also joins two stores in either order of their opcodes, and two words at a
/// loop's end only to pad it again.
fn leaves_a_choice(packet: &Packet) -> bool {
    let mut joinable = Vec::new();
    let mut is_joined = false;
    for word in &packet.words {
        match *word {
            PacketWord::Single(at) if packet.operation(at).row().compact_forms().is_empty() => {}
            PacketWord::Single(at) => joinable.push(packet.operation(at)),
            PacketWord::Compound(..) | PacketWord::Duplex(..) => is_joined = true,
        }
    }
    let stores = joinable.iter().filter(|one| one.kind() == OpKind::Store).count();
    (is_joined && !joinable.is_empty())
        || stores == 2
        || (packet.ends_loop.is_some() && joinable.len() > 1)
}

#[test]
fn compounds_and_duplexes_are_the_assemblers() {
    let packets = random_packets(subtarget("hexagonv68", ""), 20_000);
    let samples = assemble(&packets, "-mcpu=hexagonv68");
    let (samples, packets): (Vec<_>, Vec<_>) =
        samples.into_iter().zip(packets).filter(|(_, packet)| !leaves_a_choice(packet)).unzip();
    let count = |is_wanted: fn(&PacketWord) -> bool| {
        packets.iter().filter(|packet| packet.words.iter().any(is_wanted)).count()
    };
    assert!(count(|word| matches!(word, PacketWord::Compound(..))) > 20);
    assert!(count(|word| matches!(word, PacketWord::Duplex(..))) > 200);
    assert_same(&samples);
}
