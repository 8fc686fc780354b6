//! Puts in SSA form each stack object that is only loaded and stored whole, as one type.
//!
//! ```text
//! a: store x, v    b: store y, v
//!         c: z = load v              =>     c: z = phi x, y
//! ```
//!
//! Most such objects live in one block, or are stored once, and cost only their accesses.

use std::sync::Arc;

use seldag_base::{Cfg, IndexVec, Lists};
use seldag_ir::{Block, Body, DW_OP_LLVM_FRAGMENT, DebugRecord, Intrinsic, Kind, Type, Value};

use super::objects::take_declarations;
use crate::analysis::effects::{is_marker, is_plain};
use crate::analysis::pointers::fixed_object;
use crate::edit::editor::Editor;
use crate::edit::records::{assignment, expression_numbers};
use crate::edit::ssa::SsaBuilder;

seldag_base::index! {
    struct Variable = "variable";
}

struct Candidate {
    alloca: Value,
    size: u64,
    /// That of its accesses, once one has been seen.
    ty: Option<Type>,
    is_promotable: bool,
}

pub(super) fn promote(editor: &mut Editor) {
    let cfg = editor.cfg();
    let (candidates, accesses) = find_variables(editor, &cfg);
    let promoted = candidates.iter().filter(|candidate| candidate.is_promotable);
    let mut declarations = take_declarations(editor, promoted.map(|candidate| candidate.alloca));
    let mut promoter = Promoter { cfg, ssa: None, assignments: Vec::new(), exposed: Vec::new() };
    for (variable, candidate) in candidates.enumerate() {
        if !candidate.is_promotable {
            continue;
        }
        let mut declarations = declarations.remove(&candidate.alloca).unwrap_or_default();
        declarations.retain(|record| describes_contents(editor, record));
        editor.remove(candidate.alloca);
        promoter.promote(
            editor,
            candidate.ty.unwrap_or(Type::I8),
            &accesses[variable],
            &declarations,
        );
    }
    if let Some(ssa) = promoter.ssa {
        ssa.finish(editor);
    }
    editor.commit();
}

/// The stack objects, and the instructions that name each, in reverse postorder.
fn find_variables(
    editor: &Editor,
    cfg: &Cfg<Block>,
) -> (IndexVec<Variable, Candidate>, Lists<Variable, Value>) {
    let mut candidates = IndexVec::<Variable, Candidate>::new();
    let mut variables = IndexVec::filled(None, editor.value_count());
    for &alloca in editor.instructions(Body::ENTRY) {
        if let Some((size, _)) = fixed_object(editor, editor.types(), alloca) {
            let candidate = Candidate { alloca, size, ty: None, is_promotable: true };
            variables[alloca] = Some(candidates.push(candidate));
        }
    }
    let mut accesses = Vec::new();
    for &block in cfg.reverse_postorder() {
        for &user in editor.instructions(block) {
            for (position, &operand) in editor.operands(user).iter().enumerate() {
                let Some(variable) = variables[operand] else { continue };
                let candidate = &mut candidates[variable];
                if candidate.is_promotable {
                    candidate.is_promotable = candidate.admits(editor, user, position);
                    accesses.push((variable, user));
                }
            }
        }
    }
    let accesses = Lists::group(candidates.len(), &accesses);
    (candidates, accesses)
}

impl Candidate {
    fn admits(&mut self, editor: &Editor, user: Value, position: usize) -> bool {
        let ty = match editor.kind(user) {
            Kind::Load(access) if is_plain(access) => editor.ty(user),
            Kind::Store(access) if is_plain(access) && position == 1 => {
                editor.ty(editor.operand(user, 0))
            }
            kind => return is_marker(kind),
        };
        match self.ty.replace(ty) {
            Some(known) => known == ty,
            None => ty.is_primitive() && editor.types().store_size(ty) <= self.size,
        }
    }
}

/// Whether a declaration says that the variable, or a part of it, is just what its object holds.
fn describes_contents(editor: &Editor, declaration: &DebugRecord) -> bool {
    const DW_OP_DEREF: u64 = 6;
    let numbers = expression_numbers(editor.module, declaration.expression);
    matches!(numbers.as_deref(), Some([] | [DW_OP_DEREF] | [DW_OP_LLVM_FRAGMENT, _, _]))
}

/// What one variable after another needs.
struct Promoter {
    cfg: Arc<Cfg<Block>>,
    ssa: Option<SsaBuilder>,
    /// The last value in each block that has one.
    assignments: Vec<(Block, Value)>,
    /// The loads that come before any store in their block.
    exposed: Vec<(Block, Value)>,
}

impl Promoter {
    fn promote(
        &mut self,
        editor: &mut Editor,
        ty: Type,
        accesses: &[Value],
        declarations: &[DebugRecord],
    ) {
        self.assignments.clear();
        self.exposed.clear();
        for &access in accesses {
            self.visit(editor, ty, access, declarations);
        }
        // A debugger must learn where values meet even if the program does not ask.
        if self.exposed.is_empty() && (declarations.is_empty() || self.assignments.len() < 2) {
            return;
        }
        let top = self.top();
        if let [(block, value)] = self.assignments[..]
            && top == Some(block)
        {
            for &(_, load) in &self.exposed {
                editor.replace(load, value);
            }
            return;
        }
        let ssa = self.ssa.get_or_insert_with(|| SsaBuilder::new(self.cfg.clone()));
        ssa.begin(ty, &self.assignments, top.unwrap_or(Body::ENTRY));
        for &(block, load) in &self.exposed {
            let value = ssa.at_entry(editor, block);
            editor.replace(load, value);
        }
        ssa.end(editor);
        if !declarations.is_empty() {
            for (block, phi) in ssa.joins() {
                let value = phi.unwrap_or_else(|| editor.undef(ty));
                let records = declarations.iter().map(|record| assignment(record, value));
                let first = editor.after_phis(block)[0];
                editor.records.prepend(first, records.collect());
            }
        }
    }

    fn visit(
        &mut self,
        editor: &mut Editor,
        ty: Type,
        access: Value,
        declarations: &[DebugRecord],
    ) {
        let block = editor.block_of(access).expect("an access is in a block");
        let current = self.assignments.last().copied().filter(|last| last.0 == block);
        let value = match editor.kind(access) {
            Kind::Load(_) => {
                match current {
                    Some((_, value)) => editor.replace(access, value),
                    None => self.exposed.push((block, access)),
                }
                return;
            }
            Kind::Store(_) => {
                let value = editor.operand(access, 0);
                for declaration in declarations {
                    editor.records.add(access, assignment(declaration, value));
                }
                value
            }
            Kind::Intrinsic(Intrinsic::LifetimeStart, _) => editor.undef(ty),
            _ => return editor.remove(access),
        };
        editor.remove(access);
        if current.is_some() {
            self.assignments.pop();
        }
        self.assignments.push((block, value));
    }

    /// The block of the first assignment, if that comes before every other access.
    fn top(&self) -> Option<Block> {
        let (&(top, _), others) = self.assignments.split_first()?;
        let follows = |&(block, _): &(Block, Value)| {
            block != top && self.cfg.dominators().dominates(top, block)
        };
        if others.iter().chain(&self.exposed).all(follows) { Some(top) } else { None }
    }
}
