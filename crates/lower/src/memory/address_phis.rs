//! Replaces a phi by an address, if that same address arrives on every edge.
//!
//! ```text
//! a:    p = s + 8
//! b:    q = s + 8
//! join: r = phi p, q     =>     join: r = s + 8
//! ```
//!
//! An optimiser leaves these in state machines, for each field that they save. The phi would hold a
//! register, where the sum disappears into an addressing mode. The base is available, since it
//! dominates an address on every path to the phi. This is optimistic propagation, as for constants,
//! and each phi changes at most twice, so it is linear.

use seldag_base::{IndexVec, Lists};
use seldag_ir::{Block, Body, Kind, Type, Value};

/// What arrives at a phi.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    NothingYet,
    /// Only addresses that equal this one.
    Address(Value),
    Anything,
}

fn is_constant_offset(body: &Body, value: Value) -> bool {
    matches!(body.kind(value), Kind::GetElementPtr(_))
        && !body.is_constant(value)
        && body.operands(value)[1..].iter().all(|&index| body.as_i64(index).is_some())
}

fn meet(body: &Body, first: Arrival, second: Arrival) -> Arrival {
    let indices = |address| body.operands(address)[1..].iter().map(|&index| body.as_i64(index));
    match (first, second) {
        (Arrival::NothingYet, other) | (other, Arrival::NothingYet) => other,
        (Arrival::Address(left), Arrival::Address(right))
            if body.kind(left) == body.kind(right)
                && body.operand(left, 0) == body.operand(right, 0)
                && indices(left).eq(indices(right)) =>
        {
            first
        }
        _ => Arrival::Anything,
    }
}

/// What the inputs of `phi` bring, apart from other phis.
fn direct_arrival(body: &Body, phi: Value) -> Arrival {
    let mut arrival = Arrival::NothingYet;
    for &input in body.operands(phi).iter().filter(|&&input| body.kind(input) != Kind::Phi) {
        if !is_constant_offset(body, input) {
            return Arrival::Anything;
        }
        arrival = meet(body, arrival, Arrival::Address(input));
    }
    arrival
}

/// Replaces the phis of `body` that only ever hold one address.
pub fn fold_address_phis(body: &mut Body) {
    let all = || body.blocks().flat_map(|block| body.phis(block)).copied();
    let pointers = || all().filter(|&phi| body.ty(phi) == Type::PTR);
    // Somewhere two copies of the address must meet.
    let joins_copies = |phi| {
        let Arrival::Address(first) = direct_arrival(body, phi) else { return false };
        body.operands(phi).iter().any(|&input| input != first && body.kind(input) != Kind::Phi)
    };
    if !pointers().any(joins_copies) {
        return;
    }
    let mut arrivals = IndexVec::filled(Arrival::Anything, body.value_count());
    let mut flows = Vec::new();
    let mut pending: Vec<Value> = pointers().collect();
    for &phi in &pending {
        arrivals[phi] = direct_arrival(body, phi);
        let earlier = body.operands(phi).iter().filter(|&&input| body.kind(input) == Kind::Phi);
        flows.extend(earlier.map(|&input| (input, phi)));
    }
    let flows = Lists::group(body.value_count(), &flows);
    while let Some(phi) = pending.pop() {
        for &user in &flows[phi] {
            let arrival = meet(body, arrivals[user], arrivals[phi]);
            if arrival != arrivals[user] {
                arrivals[user] = arrival;
                pending.push(user);
            }
        }
    }
    for block in body.blocks() {
        if body.phis(block).iter().any(|&phi| matches!(arrivals[phi], Arrival::Address(_))) {
            replace_phis(body, block, &arrivals);
        }
    }
}

fn replace_phis(body: &mut Body, block: Block, arrivals: &IndexVec<Value, Arrival>) {
    let mut instructions = body.instructions(block).to_vec();
    for &instruction in &instructions {
        body.pop(block);
        if let Arrival::Address(address) = arrivals[instruction] {
            let operands = body.operands(address).to_vec();
            body.rewrite(instruction, body.kind(address), &operands);
            body.set_targets(instruction, &[]);
        }
    }
    // The other phis and a landing pad must stay first.
    instructions.sort_by_key(|&at| !matches!(body.kind(at), Kind::Phi | Kind::LandingPad { .. }));
    for instruction in instructions {
        body.push(block, instruction);
    }
}
