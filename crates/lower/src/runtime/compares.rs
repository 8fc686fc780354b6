//! Puts a loop in front of a call of `memcmp` or `bcmp`, which often compare a byte at a time.
//!
//! A short block is compared by bytes, with no call:
//!
//! ```text
//! r = memcmp(a, b, n)     =>     for i in 0..n { r = a[i] - b[i]; if r != 0 { break } }
//! ```
//!
//! A long block of a constant size is as a rule a struct or a buffer, and so aligned, though IR
//! does not say so. If a test finds that it is, a loop skips the equal words, and the library
//! compares the rest. Where words need no alignment, a short `bcmp` is a few of them and no loop.
//! The cost is linear.

use seldag_base::{Align, Base, MemRef};
use seldag_ir::{
    Access, BinaryOp, Body, CastOp, FunctionFlags, IntPredicate, Kind, TailCall, Type, Value,
};

use crate::context::IrContext;
use crate::runtime::cursor::Cursor;
use crate::runtime::sites::{Site, find_sites};

/// From this constant size on, whole words are compared.
const MIN_BYTES_FOR_WORDS: u64 = 16;
/// A variable size above this goes to the library, which may compare words.
const MAX_BYTES_IN_LOOP: u64 = 64;
/// The most words of each block that straight code compares.
const MAX_WORDS: u64 = 4;

/// Gives the calls of `memcmp` and `bcmp` in `body` their loops.
pub fn inline_compares(context: IrContext, body: &mut Body) {
    let word = context.word_bytes();
    let unaligned = MemRef::new(Base::Unknown, None, word as u32, Align::BYTE);
    let has_words = context.target.allows_access(&unaligned);
    let has_loops = context.target.max_inline_loop_bytes() > 0;
    if !has_words && !has_loops {
        return;
    }
    for site in find_sites(context, body, |call| is_library_compare(context, body, call)) {
        match body.as_u64(body.operand(site.instruction, 2)) {
            Some(size @ 2..)
                if has_words && size <= MAX_WORDS * word && is_bcmp(context, body, site) =>
            {
                compare_words(body, site, size, word.min(1 << size.ilog2()));
            }
            _ if !has_loops => {}
            Some(0 | 1) => {}
            // This form always ends in the call, so it is worth its bytes only if it runs often.
            Some(MIN_BYTES_FOR_WORDS..) if !site.is_in_loop => {}
            Some(size @ MIN_BYTES_FOR_WORDS..) => skip_equal_words(context, body, site, size),
            _ => compare_bytes(context, body, site),
        }
    }
}

fn is_library_compare(context: IrContext, body: &Body, call: Value) -> bool {
    let Kind::Call(details) = body.kind(call) else { return false };
    let &[left, right, size, callee] = body.operands(call) else { return false };
    let Some(callee) = body.as_global(callee) else { return false };
    let callee = &context.module.globals[callee];
    let opt_out = match &*callee.name {
        b"memcmp" => "no-builtin-memcmp",
        b"bcmp" => "no-builtin-bcmp",
        _ => return false,
    };
    let details = body.call_site(details);
    let caller = &context.module.function(context.function).attributes;
    let types = [call, left, right, size].map(|value| body.ty(value));
    types == [Type::I32, Type::PTR, Type::PTR, context.word()]
        && callee.is_declaration()
        && details.tail != TailCall::Required
        && !details.flags.contains(FunctionFlags::NO_BUILTIN)
        && caller.string("no-builtins").is_none()
        && caller.string(opt_out).is_none()
}

fn is_bcmp(context: IrContext, body: &Body, site: Site) -> bool {
    let callee = body.as_global(body.operand(site.instruction, 3));
    callee.is_some_and(|callee| *context.module.globals[callee].name == *b"bcmp")
}

/// Gathers the bits that differ, `unit` bytes at a time. The last piece may overlap the one before.
fn compare_words(body: &mut Body, site: Site, size: u64, unit: u64) {
    let call = site.instruction;
    let ty = Type::int(8 * unit as u32);
    let mut position = site.position;
    let mut add = |body: &mut Body, kind, ty, operands: &[Value]| {
        let instruction = body.create(kind, ty, operands);
        body.set_origin(instruction, body.origin(call));
        body.insert(site.block, position, instruction);
        position += 1;
        instruction
    };
    let size_type = body.ty(body.operand(call, 2));
    let zero = body.int(ty, 0);
    let mut differing = zero;
    for start in (0..size).step_by(unit as usize) {
        let offset = body.int(size_type, start.min(size - unit) as i64);
        let words = [0, 1].map(|side| {
            let operands = [body.operand(call, side), offset];
            let address = add(body, Kind::GetElementPtr(Type::I8), Type::PTR, &operands);
            add(body, Kind::Load(Access::plain(Align::BYTE)), ty, &[address])
        });
        let difference = add(body, Kind::Binary(BinaryOp::Xor), ty, &words);
        differing = add(body, Kind::Binary(BinaryOp::Or), ty, &[difference, differing]);
    }
    let differs = add(body, Kind::ICmp(IntPredicate::Ne), Type::I1, &[differing, zero]);
    body.rewrite(call, Kind::Cast(CastOp::ZExt), &[differs]);
}

/// Each trip compares one pair of bytes and then loads the next, so that a hardware loop has work
/// after its exit. That takes at least two bytes.
fn compare_bytes(context: IrContext, body: &mut Body, site: Site) {
    let operands = body.operands(site.instruction).to_vec();
    let pointers = [operands[0], operands[1]];
    let mut cursor = Cursor::before(body, site);
    let trips = cursor.binary_with(BinaryOp::Add, operands[2], -1);
    let mut results = Vec::new();
    if cursor.body.as_u64(operands[2]).is_none() {
        let long = cursor.body.add_block();
        let is_short = cursor.is_short(trips, MAX_BYTES_IN_LOOP - 1);
        cursor.guard(is_short, long);
        let short = std::mem::replace(&mut cursor.block, long);
        let result = cursor.repeat(&operands);
        results.push((cursor.jump(cursor.rest), result));
        cursor.block = short;
    }

    let zero = cursor.int_like(trips, 0);
    let first = load_bytes(&mut cursor, pointers, zero);
    let preheader = cursor.block;
    let open = cursor.open_loop(context.word());
    let left = cursor.phi(&[(preheader, first[0])]);
    let right = cursor.phi(&[(preheader, first[1])]);
    let is_equal = cursor.compare(IntPredicate::Eq, left, right);
    let done = cursor.body.add_block();
    let differing = cursor.guard(is_equal, done);
    let offset = cursor.binary_with(BinaryOp::Add, open.offset, 1);
    let next = load_bytes(&mut cursor, pointers, offset);
    cursor.body.add_incoming(left, cursor.block, next[0]);
    cursor.body.add_incoming(right, cursor.block, next[1]);
    cursor.close_loop(open, 1, trips);
    let at_last_byte = cursor.jump(done);

    cursor.block = done;
    let left = cursor.phi(&[(differing, left), (at_last_byte, next[0])]);
    let right = cursor.phi(&[(differing, right), (at_last_byte, next[1])]);
    let difference = cursor.binary(BinaryOp::Sub, left, right);
    results.push((cursor.jump(cursor.rest), difference));
    cursor.merge(&results);
}

fn load_bytes(cursor: &mut Cursor, pointers: [Value; 2], offset: Value) -> [Value; 2] {
    [load_byte(cursor, pointers[0], offset), load_byte(cursor, pointers[1], offset)]
}

fn load_byte(cursor: &mut Cursor, pointer: Value, offset: Value) -> Value {
    let address = cursor.advance(pointer, offset);
    let byte = cursor.load(address, 1);
    cursor.cast(CastOp::ZExt, byte, Type::I32)
}

fn skip_equal_words(context: IrContext, body: &mut Body, site: Site, size: u64) {
    let mut operands = body.operands(site.instruction).to_vec();
    let pointers = [operands[0], operands[1]];
    let word = context.word();
    let unit = context.word_bytes();
    let zero = body.int(word, 0);
    let end = body.int(word, (size - size % unit) as i64);
    let mut cursor = Cursor::before(body, site);
    let finish = cursor.body.add_block();

    let left = cursor.cast(CastOp::PtrToInt, pointers[0], word);
    let right = cursor.cast(CastOp::PtrToInt, pointers[1], word);
    let either = cursor.binary(BinaryOp::Or, left, right);
    let low_bits = cursor.binary_with(BinaryOp::And, either, unit as i64 - 1);
    let is_aligned = cursor.compare(IntPredicate::Eq, low_bits, zero);
    let unaligned = cursor.guard(is_aligned, finish);

    let open = cursor.open_loop(word);
    let left = cursor.advance(pointers[0], open.offset);
    let left = cursor.load(left, unit);
    let right = cursor.advance(pointers[1], open.offset);
    let right = cursor.load(right, unit);
    let is_equal = cursor.compare(IntPredicate::Eq, left, right);
    let differing = cursor.guard(is_equal, finish);
    cursor.close_loop(open, unit, end);
    let all_equal = cursor.jump(finish);

    cursor.block = finish;
    let skipped = cursor.phi(&[(unaligned, zero), (differing, open.offset), (all_equal, end)]);
    operands[0] = cursor.advance(pointers[0], skipped);
    operands[1] = cursor.advance(pointers[1], skipped);
    operands[2] = cursor.binary(BinaryOp::Sub, operands[2], skipped);
    cursor.jump(cursor.rest);
    body.operands_mut(site.instruction).copy_from_slice(&operands);
}
