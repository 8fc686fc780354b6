//! Store-to-load forwarding and redundant load elimination, in the blocks of innermost loops.
//!
//! ```text
//!                                   last = p[-1]
//! do { p[0] = p[-1] + 1        =>   do { first = last + 1; p[0] = first
//!      p[1] = p[0] + 1                   last = first + 1; p[1] = last
//!      p += 2 }                          p += 2 }
//! ```
//!
//! An optimiser has removed most such loads, but it unrolls loops last, and that makes new ones. A
//! value that the previous trip stored is passed on in a phi, if the loop has one block. Each
//! access looks back over a bounded number of others, so the cost is linear.

use seldag_base::{AliasTables, Loops, MemRef};
use seldag_ir::{Access, Block, Body, CastOp, FunctionFlags, Kind, Module, Types, Value};

use super::describe::{Describer, IrAccess};
use crate::context::IrContext;
use crate::loops::edit::append;

/// How many values are remembered. Each that is used again holds a register until then.
const WINDOW: usize = 24;
/// How many values one loop passes on from trip to trip.
const MAX_CARRIED: usize = 8;
/// How deep an address is computed again before the loop.
const MAX_DEPTH: u32 = 6;

/// A value that is known to be in memory.
#[derive(Clone, Copy)]
struct Content {
    memory: MemRef,
    value: Value,
    is_stored: bool,
}

/// A load, and the value that it would read.
struct Forwarding {
    load: Value,
    value: Value,
    /// The value is that of the trip before.
    is_carried: bool,
}

struct Finder<'a> {
    module: &'a Module,
    body: &'a Body,
    describer: Describer<'a>,
    found: Vec<Forwarding>,
}

/// Replaces loads by the values that they would read.
pub fn forward_stores(context: IrContext, body: &mut Body) {
    let IrContext { module, function, .. } = context;
    let word = context.word();
    let cfg = body.cfg();
    if !cfg.has_cycle() {
        return;
    }
    let loops = cfg.loops();
    let describer = Describer::new(module, module.function(function), body, word, Some(loops));
    let mut finder = Finder { module, body, describer, found: Vec::new() };
    for &block in cfg.reverse_postorder() {
        if loops.innermost(block).is_some() && loads_and_stores(&module.types, finder.body, block) {
            let is_whole_loop = preheader(finder.body, cfg.predecessors(block), block, loops);
            finder.search(block, is_whole_loop.is_some());
        }
    }
    for Forwarding { load, mut value, is_carried } in finder.found {
        if is_carried {
            let block = body.block_of(load).expect("the load is in the loop");
            let before = preheader(body, cfg.predecessors(block), block, loops);
            value = carry(body, load, value, before.expect("it has been found"));
        }
        // Translation makes no code for such a cast.
        body.rewrite(load, Kind::Cast(CastOp::BitCast), &[value]);
    }
}

/// Whether `block` has both, and no call, which would cost far more than any load.
fn loads_and_stores(types: &Types, body: &Body, block: Block) -> bool {
    let mut loads = false;
    let mut stores = false;
    for &instruction in body.instructions(block) {
        match body.kind(instruction) {
            // Their sizes are not known.
            Kind::Load(_) if types.is_scalable(body.ty(instruction)) => return false,
            Kind::Store(_) if types.is_scalable(body.ty(body.operand(instruction, 0))) => {
                return false;
            }
            Kind::Load(_) => loads = true,
            Kind::Store(_) => stores = true,
            Kind::Call(_) => return false,
            _ => {}
        }
    }
    loads && stores
}

/// The block that only leads to `block`, if that is a loop by itself.
fn preheader(
    body: &Body,
    predecessors: &[Block],
    block: Block,
    loops: &Loops<Block>,
) -> Option<Block> {
    let before = match *predecessors {
        [first, second] if second == block => first,
        [first, second] if first == block => second,
        _ => return None,
    };
    let around = loops.innermost(block)?;
    let is_only_entry = loops.header(around) == block && !loops.contains(around, before);
    (is_only_entry && body.kind(body.terminator(before)) == Kind::Jump).then_some(before)
}

impl Finder<'_> {
    fn search(&mut self, block: Block, is_whole_loop: bool) {
        let body = self.body;
        let aliases = &self.module.alias_tables;
        let mut contents: Vec<Content> = Vec::new();
        // The loads that read what memory held at the start of the block, and the stores so far.
        let mut exposed: Vec<(Value, MemRef)> = Vec::new();
        let mut stores: Vec<MemRef> = Vec::new();
        let mut may_carry = is_whole_loop;
        for &instruction in body.instructions(block) {
            match body.kind(instruction) {
                Kind::Load(access) if is_plain(access) => {
                    let memory = self.describe(block, instruction, 0, instruction, access);
                    if let Some(value) = self.find(&contents, instruction, &memory, 0) {
                        self.found.push(Forwarding { load: instruction, value, is_carried: false });
                        continue;
                    }
                    if may_carry && !stores.iter().any(|store| store.may_alias(&memory, aliases)) {
                        exposed.push((instruction, memory));
                    }
                    contents.push(Content { memory, value: instruction, is_stored: false });
                }
                Kind::Store(access) if is_plain(access) => {
                    let value = body.operand(instruction, 0);
                    let memory = self.describe(block, instruction, 1, value, access);
                    overwrite(&mut contents, &memory, aliases);
                    contents.push(Content { memory, value, is_stored: true });
                    may_carry &= stores.len() < WINDOW;
                    if may_carry {
                        stores.push(memory);
                    }
                }
                _ if has_effect(body, instruction) => {
                    contents.clear();
                    may_carry = false;
                }
                _ => {}
            }
            if contents.len() > WINDOW {
                contents.remove(0);
            }
        }
        contents.retain(|content| content.is_stored);
        self.search_next_trip(block, &contents, &exposed);
    }

    /// `contents` are what a trip leaves in memory.
    fn search_next_trip(
        &mut self,
        block: Block,
        contents: &[Content],
        exposed: &[(Value, MemRef)],
    ) {
        let mut count = 0;
        for &(load, memory) in exposed {
            let stride = memory.anchor.map_or(Some(0), |anchor| anchor.stride);
            if count < MAX_CARRIED
                && let Some(stride) = stride
                && let Some(value) = self.find(contents, load, &memory, stride)
                && can_recompute(self.body, self.body.operand(load, 0), block, MAX_DEPTH)
            {
                self.found.push(Forwarding { load, value, is_carried: true });
                count += 1;
            }
        }
    }

    /// The value among `contents` that `load` reads, if its address has moved on by `moved` bytes.
    fn find(&self, contents: &[Content], load: Value, read: &MemRef, moved: i32) -> Option<Value> {
        let ty = self.body.ty(load);
        let offset = read.offset?.checked_add(moved);
        let is_same = |content: &&Content| {
            let known = &content.memory;
            known.offset == offset
                && known.base == read.base
                && known.anchor == read.anchor
                && self.body.ty(content.value) == ty
        };
        let content = contents.iter().find(is_same)?;
        // Without an anchor, only the base tells the objects apart. An aggregate has no cast.
        let is_certain = read.anchor.is_some() || read.base.is_one_object();
        (is_certain && !ty.is_aggregate()).then_some(content.value)
    }

    /// The memory that `instruction` touches through its operand at `position`, to move `value`.
    fn describe(
        &self,
        block: Block,
        instruction: Value,
        position: usize,
        value: Value,
        access: Access,
    ) -> MemRef {
        let access = IrAccess {
            block,
            pointer: self.body.operand(instruction, position),
            size: self.module.types.store_size(self.body.ty(value)) as u32,
            align: access.align,
            aliasing: self.body.aliasing(instruction),
        };
        self.describer.describe(access, |_| None)
    }
}

/// Forgets the contents that `store` may change.
fn overwrite(contents: &mut Vec<Content>, store: &MemRef, aliases: &AliasTables) {
    contents.retain(|content| !content.memory.may_alias(store, aliases));
}

fn is_plain(access: Access) -> bool {
    !access.is_volatile && access.ordering == seldag_base::Ordering::NotAtomic
}

/// Whether `instruction`, which is no plain access, may change memory or fail to return.
fn has_effect(body: &Body, instruction: Value) -> bool {
    use Kind::*;
    match body.kind(instruction) {
        Intrinsic(_, call) => !body.call_site(call).flags.contains(FunctionFlags::SPECULATABLE),
        Binary(_) | FNeg | Cast(_) | ICmp(_) | FCmp(_) | Select | Freeze | Phi | Jump | Branch
        | GetElementPtr(_) | ExtractValue | InsertValue | ExtractElement | InsertElement
        | ShuffleVector => false,
        _ => true,
    }
}

/// Whether [`in_first_trip`] can compute `value`.
fn can_recompute(body: &Body, value: Value, block: Block, depth: u32) -> bool {
    use seldag_ir::BinaryOp::{Add, Mul, Or, Shl, Sub};
    if is_known_before(body, value, block) || body.kind(value) == Kind::Phi {
        return true;
    }
    let is_arithmetic = matches!(
        body.kind(value),
        Kind::GetElementPtr(_) | Kind::Binary(Add | Sub | Mul | Shl | Or)
    );
    is_arithmetic
        && depth > 0
        && body.operands(value).iter().all(|&at| can_recompute(body, at, block, depth - 1))
}

/// Whether `value` exists before the loop `block` does. An address from strength reduction stands
/// in no block, though it may depend on the loop.
fn is_known_before(body: &Body, value: Value, block: Block) -> bool {
    match body.block_of(value) {
        Some(home) => home != block,
        None => body.is_constant(value) || matches!(body.kind(value), Kind::Parameter(_)),
    }
}

/// Computes in `before` what `value` is in the first trip of the loop `block`.
fn in_first_trip(body: &mut Body, value: Value, block: Block, before: Block) -> Value {
    if is_known_before(body, value, block) {
        return value;
    }
    if body.kind(value) == Kind::Phi {
        let first = body.incoming(value).find(|&(from, _)| from == before);
        return first.expect("a phi covers every edge").1;
    }
    let mut operands = body.operands(value).to_vec();
    for operand in &mut operands {
        *operand = in_first_trip(body, *operand, block, before);
    }
    append(body, before, body.kind(value), body.ty(value), &operands)
}

/// A phi that has what `load` reads: a load's result in the first trip, and then `stored`.
fn carry(body: &mut Body, load: Value, stored: Value, before: Block) -> Value {
    let block = body.block_of(load).expect("the load is in the loop");
    let ty = body.ty(load);
    let pointer = in_first_trip(body, body.operand(load, 0), block, before);
    let first = append(body, before, body.kind(load), ty, &[pointer]);
    let phi = body.create(Kind::Phi, ty, &[first, stored]);
    body.set_targets(phi, &[before, block]);
    body.insert(block, 0, phi);
    phi
}
