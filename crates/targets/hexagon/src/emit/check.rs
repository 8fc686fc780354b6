//! Checks finished packets against the processor's rules, without asking the code that made them.
//!
//! An emulator runs many packets that hardware would not, so running a program does not show these
//! faults.

use seldag_machine::{Properties, Units};

use crate::emit::packet::operation::PacketOp;
use crate::emit::packet::word::PacketWord;
use crate::emit::packet::{Packet, resolves_late, sets_up_loop, vector};
use crate::isa::kind::{Company, OpKind};
use crate::isa::registers::{
    self, FIRST_CONTROL_UNIT, FIRST_PREDICATE_UNIT, LC0, LC1, SA0, SA1, USR,
};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table;

const PREDICATES: Units = Units::range(FIRST_PREDICATE_UNIT, 4);
/// `p3:0`, which is c4.
const ALL_PREDICATES_REGISTER: Units = Units::range(FIRST_CONTROL_UNIT + 4, 1);

type Verdict = Result<(), &'static str>;

/// Who has put a packet together. The processor allows more than the compiler ever intends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Author {
    Compiler,
    User,
}

/// The first rule that a packet of the compiler breaks.
pub fn check(packet: &Packet, subtarget: Subtarget) -> Verdict {
    check_for(Author::Compiler, packet, subtarget)
}

/// The first rule that a packet of assembly text breaks.
pub fn check_by_hand(packet: &Packet, subtarget: Subtarget) -> Verdict {
    check_for(Author::User, packet, subtarget)
}

fn check_for(author: Author, packet: &Packet, subtarget: Subtarget) -> Verdict {
    let operations: Vec<&PacketOp> = packet
        .words
        .iter()
        .flat_map(PacketWord::parts)
        .map(|&part| packet.operation(part))
        .collect();
    require(operations.len() == packet.operations.len(), "an instruction has no word")?;
    require(
        operations.iter().all(|one| one.row().is_available(subtarget)),
        "the processor lacks an instruction",
    )?;
    require(operations.iter().all(|one| one.is_encodable()), "an operand does not fit its field")?;
    check_words(packet, subtarget)?;
    check_company(author, &operations)?;
    check_memory(packet, &operations)?;
    require(vector::share_units(&packet.operations, subtarget), "HVX has too few units")?;
    require(
        vector::allow_branches(&packet.operations, subtarget),
        "v60 allows no HVX access beside an indirect jump",
    )?;
    check_branches(packet, &operations)?;
    check_writes(author, &operations)?;
    for consumer in 0..operations.len() {
        check_new_operands(&operations, consumer)?;
    }
    Ok(())
}

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

fn check_words(packet: &Packet, subtarget: Subtarget) -> Verdict {
    let count = packet.size() / 4;
    require((1..=4).contains(&count), "a packet has one to four words")?;
    require(
        packet.ends_loop.is_none_or(|loops| count as usize >= loops.fewest_words()),
        "too few words to end a loop",
    )?;
    let restricts_slot_1 =
        packet.operations.iter().any(|one| one.row().company == Company::AluInSlot1);
    // The processor gives each word the highest slot that it can use below that of the word before.
    let mut free: u8 = if subtarget.has(Features::TINY_CORE) { 0b1101 } else { 0b1111 };
    for word in &packet.words {
        let slots = match *word {
            PacketWord::Single(at) => packet.operation(at).row().slots(subtarget),
            PacketWord::Compound(opcode, _) => table::row(opcode).slots(subtarget),
            // A duplex needs both slot 1 and slot 0, and leaves none.
            PacketWord::Duplex(..) if free & 0b11 == 0b11 => 0b0001,
            PacketWord::Duplex(..) => 0,
        };
        let is_unaligned = packet.operation(word.parts()[0]).row().is_unaligned;
        require(
            !is_unaligned || free & 0b10 != 0 || subtarget.has(Features::TINY_CORE),
            "a vmemu needs two slots",
        )?;
        let slot = (slots & free).checked_ilog2().ok_or("a word has no slot")?;
        let is_alu =
            matches!(*word, PacketWord::Single(at) if packet.operation(at).kind() == OpKind::Alu);
        require(slot != 1 || is_alu || !restricts_slot_1, "slot 1 is left only to the ALU")?;
        free &= (1 << slot) - 1;
    }
    Ok(())
}

fn check_company(author: Author, operations: &[&PacketOp]) -> Verdict {
    for one in operations.iter().filter(|one| one.kind() == OpKind::Solo) {
        let company = if author == Author::User { one.row().company } else { Company::None };
        require(
            company != Company::None || operations.len() == 1,
            "an instruction must be alone in its packet",
        )?;
        let arithmetic = operations.iter().filter(|other| is_integer_arithmetic(other)).count();
        require(
            company != Company::Arithmetic || arithmetic + 1 == operations.len(),
            "an instruction allows only integer arithmetic beside it",
        )?;
    }
    Ok(())
}

fn is_integer_arithmetic(operation: &PacketOp) -> bool {
    let name = operation.row().name();
    // A compare of floats is of the kind `Xtype`, and so is making a float from an immediate.
    let is_float = name.starts_with('F') && !name.contains("imm");
    matches!(operation.kind(), OpKind::Alu | OpKind::Xtype | OpKind::Multiply) && !is_float
}

fn check_memory(packet: &Packet, operations: &[&PacketOp]) -> Verdict {
    let accesses: Vec<_> =
        operations.iter().filter(|one| one.has(Properties::LOADS | Properties::STORES)).collect();
    let stores = accesses.iter().filter(|one| one.has(Properties::STORES)).count();
    let has = |kind| operations.iter().any(|one| one.kind() == kind);
    require(
        stores < 2 || !(has(OpKind::NewStore) || has(OpKind::Memop)),
        "this store allows no other",
    )?;
    require(
        stores == 0 || !(has(OpKind::NewJump) || has(OpKind::Prefetch)),
        "a lone store needs slot 0",
    )?;
    require(
        stores != 1
            || packet.stores_first
            || accesses.last().is_some_and(|last| last.has(Properties::STORES)),
        "a store comes before a load",
    )
}

fn check_branches(packet: &Packet, operations: &[&PacketOp]) -> Verdict {
    let branches: Vec<_> = operations.iter().filter(|one| one.is_branch()).collect();
    for (number, registers) in [(0, [SA0, LC0]), (1, [SA1, LC1])] {
        if !packet.ends_loop.is_some_and(|loops| loops.includes(number)) {
            continue;
        }
        let [start, count] = registers.map(registers::units);
        // `hintjr` goes nowhere, but needs the unit that a branch does.
        let has_hint = operations.iter().any(|one| one.kind() == OpKind::JumpRegister);
        require(branches.is_empty() && !has_hint, "a branch ends a loop")?;
        require(
            operations.iter().all(|one| !one.writes().intersects(start | count)),
            "a loop's end sets it up",
        )?;
    }
    let is_late = branches.iter().any(|one| resolves_late(one));
    require(
        !is_late || !operations.iter().any(|one| sets_up_loop(one)),
        "this branch allows no set-up of a loop",
    )?;
    match branches[..] {
        [] | [_] => Ok(()),
        [first, second] => {
            require(
                first.has(Properties::CONDITIONAL),
                "an unconditional branch comes before another",
            )?;
            require(
                first.kind() == OpKind::Jump && second.kind() == OpKind::Jump,
                "this branch allows no other",
            )
        }
        _ => Err("a packet has at most two branches"),
    }
}

fn check_writes(author: Author, operations: &[&PacketOp]) -> Verdict {
    for (position, first) in operations.iter().enumerate() {
        require(
            author == Author::Compiler || !first.has_overlapping_results(),
            "a register is written twice",
        )?;
        for second in &operations[position + 1..] {
            let are_exclusive = match (first.guard(), second.guard()) {
                // The user may know that two conditions never hold together.
                (Some(one), Some(other)) if author == Author::User => one != other,
                (Some((one, p)), Some((other, q))) => {
                    p == q && one.is_new == other.is_new && one.sense != other.sense
                }
                _ => false,
            };
            // A predicate that is written twice gets the conjunction of the two values.
            let joins_predicates =
                author == Author::User && [first, second].iter().all(|one| joins_predicate(one));
            let mut shared = lasting_writes(first) & lasting_writes(second);
            if joins_predicates {
                shared = Units(shared.0 & !PREDICATES.0);
            }
            require(are_exclusive || shared == Units::NONE, "a register is written twice")?;
        }
    }
    let writes_status = operations.iter().any(|one| one.writes().intersects(registers::units(USR)));
    require(
        !writes_status || operations.iter().all(|one| !one.row().sets_status),
        "usr is written twice",
    )
}

/// Whether a predicate that it writes may be written by another instruction too.
fn joins_predicate(operation: &PacketOp) -> bool {
    !operation.row().is_late && !operation.writes().intersects(ALL_PREDICATES_REGISTER)
}

/// The registers that hold its results after the packet.
fn lasting_writes(operation: &PacketOp) -> Units {
    let mut writes = operation.writes();
    if writes.intersects(ALL_PREDICATES_REGISTER) {
        writes |= PREDICATES;
    }
    if operation.row().template().contains("%.tmp") {
        writes = Units(writes.0 & !operation.new_value().0);
    }
    writes
}

/// Checks that each `.new` operand of the operation at `position` has a fit producer.
fn check_new_operands(operations: &[&PacketOp], position: usize) -> Verdict {
    let consumer = operations[position];
    let writes = |units: Units| move |one: &&&PacketOp| one.writes().intersects(units);
    if consumer.guard().is_some_and(|(condition, _)| condition.is_new) {
        let producer = operations
            .iter()
            .find(writes(consumer.units(0)))
            .ok_or("a new predicate has no producer")?;
        require(!producer.row().is_late, "a late predicate is used as new")?;
    }
    if consumer.row().template().ends_with("vtmp.new") {
        let last_vector = operations[..position].iter().rfind(|one| one.row().is_vector());
        let is_gather = |one: &&PacketOp| one.row().template().contains("vgather");
        require(last_vector.is_some_and(is_gather), "a new value has no producer")?;
    }
    let Some(value) = consumer.new_field().map(|field| consumer.units(field)) else {
        return Ok(());
    };
    let mut producers = operations[..position].iter().filter(writes(value)).peekable();
    producers.peek().ok_or("a new value has no producer")?;
    let producer =
        producers.rfind(|one| one.acts_with(consumer)).ok_or("a new value may not be made")?;
    let is_half = consumer.row().is_vector() && producer.new_value().intersects(value);
    require(
        producer.new_value() == value || is_half,
        "a new value comes from a pair or an address",
    )?;
    require(
        consumer.kind() != OpKind::NewJump || producer.kind() != OpKind::Float,
        "a jump takes a new float",
    )
}
