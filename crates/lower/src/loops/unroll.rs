//! Unrolls tiny counted loops once, for a target that issues several instructions together.
//!
//! ```text
//!                                pairs = (n - 1) / 2
//! do { body } n times     =>     do { body; body } pairs times
//!                                do { body } until the old test ends it
//! ```
//!
//! A loop is unrolled only if each trip waits for a chain of operations in the one before.
//! Pipelining has little to overlap there, and is better for all others. Two trips share their
//! loads' latency, and need no copies where values change registers.
//!
//! The old loop stays for the last one or two trips, so the code after it needs no change. An
//! optimiser that has considered a loop says so in `!llvm.loop`, and that loop is left alone.
//! Linear.

use rustc_hash::FxHashMap;
use seldag_base::Ordering;
use seldag_ir::{
    Aliasing, BinaryOp, Block, Body, FunctionFlags, IntPredicate, Kind, Module, Type, Value,
};

use super::induction::{LoopView, Nest, incoming};
use super::trips::Trips;
use crate::context::IrContext;

/// With fewer trips, the set-up of a second loop costs more than it saves.
const MIN_TRIPS: i64 = 16;

/// Unrolls the loops of one block that the target finds small enough.
pub fn unroll_loops(context: IrContext, body: &mut Body) {
    let limit = context.target.unroll_limit();
    let cfg = body.cfg();
    if limit == 0 || !cfg.has_cycle() {
        return;
    }
    let loops = cfg.loops();
    let mut nest = Nest {
        types: &context.module.types,
        word: context.word(),
        cfg: &cfg,
        dominators: cfg.dominators(),
        loops,
        added: Vec::new(),
    };
    for around in loops.iter() {
        let blocks = [loops.header(around)];
        if !cfg.successors(blocks[0]).contains(&blocks[0])
            || !is_worth_it(body, blocks[0], limit)
            || forbids_unrolling(context.module, body, blocks[0])
        {
            continue;
        }
        if let Some(mut view) = nest.view(body, around, &blocks, true)
            && let Ok(trips) = Trips::find(&mut view, false, false)
            && unroll(&mut view, &trips)
        {
            // The three new blocks lie before the loop, as its preheader does.
            nest.added.extend([around; 3]);
        }
    }
}

/// Whether `block` moves memory with at most `limit` operations, all of which may be copied.
fn is_worth_it(body: &Body, block: Block, limit: usize) -> bool {
    let mut operations = 0;
    let mut has_access = false;
    for &instruction in body.instructions(block) {
        match body.kind(instruction) {
            // These mostly become part of an access, or of the loop's control.
            Kind::Phi | Kind::GetElementPtr(_) | Kind::Cast(_) | Kind::ICmp(_) | Kind::Branch => {
                continue;
            }
            Kind::Load(access) | Kind::Store(access)
                if !access.is_volatile && access.ordering == Ordering::NotAtomic =>
            {
                has_access = true;
            }
            Kind::Binary(_) | Kind::FNeg | Kind::FCmp(_) | Kind::Select => {}
            Kind::Intrinsic(_, call)
                if body.call_site(call).flags.contains(FunctionFlags::SPECULATABLE) => {}
            _ => return false,
        }
        operations += 1;
    }
    let phis = body.phis(block);
    if !has_access || operations > limit || phis.len() > limit {
        return false;
    }
    phis.iter().any(|&phi| has_long_recurrence(body, block, phi))
}

/// Whether the next value of `phi` comes from its own through more than one operation.
fn has_long_recurrence(body: &Body, block: Block, phi: Value) -> bool {
    // How many operations lie between the phi and each value that depends on it.
    let mut depths: FxHashMap<Value, u32> = FxHashMap::default();
    depths.insert(phi, 0);
    for &instruction in &body.instructions(block)[body.phis(block).len()..] {
        let operands = body.operands(instruction).iter();
        if let Some(&depth) = operands.filter_map(|operand| depths.get(operand)).max() {
            let is_free = matches!(body.kind(instruction), Kind::Cast(_));
            depths.insert(instruction, if is_free { depth } else { depth + 1 });
        }
    }
    depths.get(&incoming(body, phi, block)).is_some_and(|&depth| depth > 1)
}

fn forbids_unrolling(module: &Module, body: &Body, latch: Block) -> bool {
    let is_about_unrolling = |name: &[u8]| name.starts_with(b"llvm.loop.unroll.");
    module.has_loop_hint(body, latch, is_about_unrolling)
}

/// Puts the unrolled loop before the one of `view`, unless that has too few trips.
fn unroll(view: &mut LoopView, trips: &Trips) -> bool {
    let count = trips.count(view).wrapped(view.bits());
    if count.as_constant().is_some_and(|count| (0..MIN_TRIPS).contains(&count)) {
        return false;
    }
    let all_but_last = view.integer(&count.minus(&1.into()));
    let [zero, one] = [0, 1].map(|number| view.number(number));
    let pairs = view.binary(BinaryOp::LShr, all_but_last, one);
    let has_pairs = view.before_loop(Kind::ICmp(IntPredicate::Ne), Type::I1, &[pairs, zero]);

    let LoopView { header, preheader, .. } = *view;
    let word = view.nest.word;
    let body = &mut *view.body;
    let origin = body.origin(body.terminator(header));
    let [entry, unrolled, rest] = [(); 3].map(|()| body.add_block());
    let jump = body.terminator(preheader);
    body.rewrite(jump, Kind::Branch, &[has_pairs]);
    body.set_targets(jump, &[entry, rest]);

    let old_phis = body.phis(header).to_vec();
    let starts: Vec<Value> = old_phis.iter().map(|&phi| incoming(body, phi, preheader)).collect();
    let new_phi = |body: &mut Body, start: Value| {
        let phi = body.append(unrolled, Kind::Phi, body.ty(start), &[start, start]);
        body.set_targets(phi, &[entry, unrolled]);
        phi
    };
    let counter = new_phi(body, pairs);
    let new_phis: Vec<Value> = starts.iter().map(|&start| new_phi(body, start)).collect();
    let after_one = copy_trip(body, header, unrolled, &new_phis);
    let after_two = copy_trip(body, header, unrolled, &after_one);
    let fewer = body.append(unrolled, Kind::Binary(BinaryOp::Sub), word, &[counter, one]);
    body.operands_mut(counter)[1] = fewer;
    let again = body.append(unrolled, Kind::ICmp(IntPredicate::Ne), Type::I1, &[fewer, zero]);

    for (at, &old) in old_phis.iter().enumerate() {
        body.operands_mut(new_phis[at])[1] = after_two[at];
        let resumed = body.append(rest, Kind::Phi, body.ty(old), &[starts[at], after_two[at]]);
        body.set_targets(resumed, &[preheader, unrolled]);
        let next = incoming(body, old, header);
        body.rewrite(old, Kind::Phi, &[resumed, next]);
        body.set_targets(old, &[rest, header]);
    }
    let ends = [
        body.terminate(entry, Kind::Jump, &[], &[unrolled]),
        body.terminate(unrolled, Kind::Branch, &[again], &[unrolled, rest]),
        body.terminate(rest, Kind::Jump, &[], &[header]),
    ];
    for instruction in ends.into_iter().chain([fewer, again]) {
        body.set_origin(instruction, origin);
    }
    // The old loop is now too short to be pipelined.
    let old_branch = body.terminator(header);
    body.set_branch_weights(old_branch, &[1, 1]);
    true
}

/// Appends to `to` one trip of the loop `block`, whose phis have `values`. Gives their values in
/// the next trip.
fn copy_trip(body: &mut Body, block: Block, to: Block, values: &[Value]) -> Vec<Value> {
    let instructions = body.instructions(block).to_vec();
    let (phis, code) = instructions[..instructions.len() - 1].split_at(values.len());
    let mut copies: FxHashMap<Value, Value> = phis.iter().copied().zip(values.to_vec()).collect();
    let copy_of = |copies: &FxHashMap<_, _>, value| *copies.get(&value).unwrap_or(&value);
    for &old in code {
        let operands: Vec<Value> =
            body.operands(old).iter().map(|&operand| copy_of(&copies, operand)).collect();
        let new = body.append(to, body.kind(old), body.ty(old), &operands);
        let flags = body.flags(old);
        body.set_flags(new, flags);
        body.set_origin(new, body.origin(old));
        // Scopes may hold only within one trip.
        let aliasing = Aliasing { scopes: None, disjoint_scopes: None, ..body.aliasing(old) };
        body.set_aliasing(new, aliasing);
        copies.insert(old, new);
    }
    phis.iter().map(|&phi| copy_of(&copies, incoming(body, phi, block))).collect()
}
