//! Widens an induction variable that is extended to index memory.
//!
//! ```text
//! i = phi i32 0, j                     w = phi i64 0, v
//! load a[sext i]               =>      load a[w]
//! j = i + 1 (nsw); j < n               v = w + 1 (nsw); v < sext n
//! ```
//!
//! If the narrow step overflows it is poison, so the two agree wherever it matters. Other users get
//! a truncation whose flag says so, and the simplifier widens the arithmetic on it. Linear.

use rustc_hash::FxHashMap;
use seldag_base::{Cfg, Loop};
use seldag_ir::{BinaryOp, Block, CastOp, Flags, Kind, Type, Value};

use super::shape::{give_shape, latch, preheader};
use crate::analysis::fold::is_signed;
use crate::edit::build::Builder;
use crate::edit::editor::Editor;

/// A phi that grows by an invariant step.
#[derive(Clone, Copy)]
struct Induction {
    phi: Value,
    next: Value,
    around: Loop,
    preheader: Block,
    latch: Block,
    /// How its first user extends it, once one is found.
    extension: Option<CastOp>,
}

/// What a narrow value has become.
#[derive(Clone, Copy)]
struct Widened {
    wide: Value,
    induction: Induction,
    extension: CastOp,
}

pub(crate) fn widen_inductions(editor: &mut Editor) {
    let word = editor.index_type(Type::PTR);
    if word != Type::I64 || !give_shape(editor) {
        return;
    }
    let cfg = editor.cfg();
    let mut inductions = find_inductions(editor, &cfg);
    choose_extensions(editor, &cfg, &mut inductions);
    let mut widened = FxHashMap::default();
    let mut additions = FxHashMap::default();
    let mut phis = Vec::new();
    for induction in inductions {
        let Some(extension) = induction.extension else { continue };
        let [phi, next] = widen(editor, induction, extension, &mut additions);
        phis.push((cfg.loops().header(induction.around), phi));
        widened.insert(induction.phi, Widened { wide: phi, induction, extension });
        widened.insert(induction.next, Widened { wide: next, induction, extension });
    }
    if phis.is_empty() {
        return;
    }
    // The truncation may turn out dead, and a debugger reads only as many bytes as it needs.
    let cuts: FxHashMap<Value, Value> =
        widened.iter().map(|(&narrow, it)| (editor.resolve(narrow), it.wide)).collect();
    if !editor.types().layout().is_big_endian {
        editor.rename_in_records(|value| cuts.get(&value).copied());
    }
    for &block in cfg.reverse_postorder() {
        for instruction in editor.instructions(block).to_vec() {
            use_wide_operand(editor, &cfg, instruction, &widened);
        }
        insert_additions(editor, block, &additions);
    }
    editor.insert_phis(phis);
}

fn find_inductions(editor: &mut Editor, cfg: &Cfg<Block>) -> Vec<Induction> {
    let loops = cfg.loops();
    let mut found = Vec::new();
    for around in loops.iter() {
        let header = loops.header(around);
        let Some((preheader, latch)) = preheader(editor, cfg, header).zip(latch(cfg, header))
        else {
            continue;
        };
        for phi in editor.phis(header).to_vec() {
            let next = editor.incoming_from(phi, latch);
            if editor.ty(phi) == Type::I32
                && matches!(editor.kind(next), Kind::Binary(BinaryOp::Add | BinaryOp::Sub))
                && editor.operand(next, 0) == phi
                && is_invariant(editor, cfg, around, editor.operand(next, 1))
            {
                found.push(Induction { phi, next, around, preheader, latch, extension: None });
            }
        }
    }
    found
}

fn is_invariant(editor: &Editor, cfg: &Cfg<Block>, around: Loop, value: Value) -> bool {
    editor.block_of(value).is_none_or(|home| !cfg.loops().contains(around, home))
}

/// The flag by which an operation gives the same result when it is done after `extension`.
fn flag_for(extension: CastOp) -> Flags {
    if extension == CastOp::SExt { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP }
}

/// The ways in which an instruction can be said to extend its operand to 64 bits.
fn extensions(editor: &Editor, instruction: Value) -> &'static [CastOp] {
    match editor.kind(instruction) {
        _ if editor.ty(instruction) != Type::I64 => &[],
        Kind::Cast(CastOp::SExt) => &[CastOp::SExt],
        Kind::Cast(CastOp::ZExt) if editor.flags(instruction).contains(Flags::NON_NEGATIVE) => {
            &[CastOp::SExt, CastOp::ZExt]
        }
        Kind::Cast(CastOp::ZExt) => &[CastOp::ZExt],
        _ => &[],
    }
}

fn choose_extensions(editor: &Editor, cfg: &Cfg<Block>, inductions: &mut [Induction]) {
    let mut owners = FxHashMap::default();
    for (position, induction) in inductions.iter().enumerate() {
        owners.insert(induction.phi, position);
        owners.insert(induction.next, position);
    }
    for &block in cfg.reverse_postorder() {
        for &instruction in editor.instructions(block) {
            for &extension in extensions(editor, instruction) {
                // The index may also be one operation away, as in `a[i + 1]`.
                let source = editor.operand(instruction, 0);
                let is_exact = matches!(editor.kind(source), Kind::Binary(_))
                    && extension == CastOp::SExt
                    && editor.flags(source).contains(Flags::NO_SIGNED_WRAP);
                let inputs = if is_exact { editor.operands(source) } else { &[] };
                for &position in inputs.iter().chain([&source]).filter_map(|it| owners.get(it)) {
                    let induction = &mut inductions[position];
                    if editor.flags(induction.next).contains(flag_for(extension))
                        && cfg.loops().contains(induction.around, block)
                    {
                        induction.extension.get_or_insert(extension);
                    }
                }
            }
        }
    }
}

fn extend_in(editor: &mut Editor, block: Block, extension: CastOp, value: Value) -> Value {
    let wide = editor.body.create(Kind::Cast(extension), Type::I64, &[value]);
    editor.insert_at_end(block, &[wide]);
    wide
}

/// Makes the wide phi and its step. `additions` gets what is to follow each narrow value.
fn widen(
    editor: &mut Editor,
    induction: Induction,
    extension: CastOp,
    additions: &mut FxHashMap<Value, Vec<Value>>,
) -> [Value; 2] {
    let Induction { phi, next, preheader, latch, .. } = induction;
    let start = editor.incoming_from(phi, preheader);
    let start = extend_in(editor, preheader, extension, start);
    let step = extend_in(editor, preheader, extension, editor.operand(next, 1));
    let wide_phi = editor.body.create(Kind::Phi, Type::I64, &[]);
    let kind = editor.kind(next);
    let mut builder = Builder::new(editor, additions.entry(next).or_default(), next);
    let wide_next = builder.add(kind, Type::I64, &[wide_phi, step]);
    editor.body.set_flags(wide_next, flag_for(extension));
    editor.set_incoming(wide_phi, preheader, start);
    editor.set_incoming(wide_phi, latch, wide_next);
    for (narrow, wide) in [(phi, wide_phi), (next, wide_next)] {
        let mut builder = Builder::new(editor, additions.entry(narrow).or_default(), narrow);
        let cut = builder.add(Kind::Cast(CastOp::Trunc), Type::I32, &[wide]);
        editor.body.set_flags(cut, flag_for(extension));
        editor.replace(narrow, cut);
    }
    [wide_phi, wide_next]
}

/// Lets an extension, or a compare with an invariant, do without the narrow value.
fn use_wide_operand(
    editor: &mut Editor,
    cfg: &Cfg<Block>,
    user: Value,
    widened: &FxHashMap<Value, Widened>,
) {
    if !matches!(editor.kind(user), Kind::Cast(_) | Kind::ICmp(_)) {
        return;
    }
    for position in 0..editor.operands(user).len() {
        let Some(&Widened { wide, induction, extension }) =
            widened.get(&editor.operand(user, position))
        else {
            continue;
        };
        let Kind::ICmp(predicate) = editor.kind(user) else {
            if extensions(editor, user).contains(&extension) {
                editor.replace(user, wide);
            }
            return;
        };
        let other = editor.operand(user, 1 - position);
        let is_in_loop = !is_invariant(editor, cfg, induction.around, user);
        // Sign extension keeps both orders, and zero extension only the unsigned one.
        let keeps_order = extension == CastOp::SExt || !is_signed(predicate);
        if keeps_order && is_in_loop && is_invariant(editor, cfg, induction.around, other) {
            let limit = extend_in(editor, induction.preheader, extension, other);
            let operands = if position == 0 { [wide, limit] } else { [limit, wide] };
            editor.body.rewrite(user, Kind::ICmp(predicate), &operands);
            return;
        }
    }
}

fn insert_additions(editor: &mut Editor, block: Block, additions: &FxHashMap<Value, Vec<Value>>) {
    if !editor.instructions(block).iter().any(|instruction| additions.contains_key(instruction)) {
        return;
    }
    let mut list = Vec::new();
    // What follows a phi waits until the phis have ended.
    let mut waiting = Vec::new();
    for instruction in editor.body.take_instructions(block) {
        if editor.kind(instruction) != Kind::Phi {
            list.append(&mut waiting);
        }
        list.push(instruction);
        waiting.extend(additions.get(&instruction).into_iter().flatten());
    }
    editor.body.set_instructions(block, list);
}
