//! Copies the code of callees into the place of their calls. Linear in what is copied.
//!
//! The callee's entry goes on in the block of the call. If it returns from one place, the caller
//! goes on there, so a callee without branches makes no new block.

use rustc_hash::FxHashMap;
use seldag_base::{BitSet, Cfg, IndexVec};
use seldag_ir::{Block, Body, DebugRecordKind, DebugValue, Global, Intrinsic, Kind};
use seldag_ir::{ParameterFlags, TailCall, Type, Value};
use smallvec::SmallVec;

use super::locations::InlinedLocations;
use super::pads::Pads;
use crate::analysis::effects::{is_marker, may_unwind};
use crate::analysis::pointers::fixed_object;
use crate::edit::build::Builder;
use crate::edit::editor::Editor;

pub(super) struct Splicer<'b, 'a> {
    editor: &'b mut Editor<'a>,
    pads: Pads,
    /// The stack objects of the callees, for the caller's entry.
    allocas: Vec<Value>,
}

/// One callee on its way into the caller.
struct Instance<'a> {
    callee: &'a Body,
    values: IndexVec<Value, Option<Value>>,
    /// Where each block starts. It ends elsewhere if a call in it has become an invoke.
    starts: IndexVec<Block, Block>,
    ends: IndexVec<Block, Block>,
    /// For an invoke: the block that had it, and its landing pad.
    unwinding: Option<(Block, Block)>,
    /// The blocks that have returned, which have no terminator yet, each with its result.
    returns: Vec<(Block, Option<Value>)>,
    /// The stack objects that have no lifetime markers of their own.
    unmarked: Vec<Value>,
    locations: InlinedLocations<'a>,
}

impl<'b, 'a> Splicer<'b, 'a> {
    pub(super) fn new(editor: &'b mut Editor<'a>) -> Self {
        Self { editor, pads: Pads::default(), allocas: Vec::new() }
    }

    pub(super) fn inline_all(mut self, cfg: &Cfg<Block>, calls: &[(Value, Global)]) {
        for &(call, callee) in calls {
            let body = self.editor.module.held_body(callee).expect("a finished body is held");
            let resumes = |block| body.kind(body.terminator(block)) == Kind::Resume;
            if let [_, pad] = *self.editor.targets(call)
                && body.blocks().any(resumes)
            {
                self.pads.open(self.editor, cfg, pad);
            }
        }
        let callees: FxHashMap<Value, Global> = calls.iter().copied().collect();
        let mut blocks: Vec<_> =
            calls.iter().filter_map(|&(call, _)| self.editor.block_of(call)).collect();
        blocks.dedup();
        for block in blocks {
            let mut current = block;
            for instruction in self.editor.body.take_instructions(block) {
                self.editor.body.push(current, instruction);
                if let Some(&callee) = callees.get(&instruction) {
                    current = self.inline(instruction, callee, block, current);
                }
            }
            if current != block {
                self.editor.take_over_edges(block, current);
            }
        }
        self.editor.prepend_to_entry(self.allocas);
        self.editor.note_new_edges();
    }

    /// `call` was in `home`, and now ends `current`. Gives the block in which the caller goes on.
    fn inline(&mut self, call: Value, global: Global, home: Block, current: Block) -> Block {
        let module = self.editor.module;
        let callee = module.held_body(global).expect("a finished body is held");
        let targets: SmallVec<[Block; 2]> = self.editor.targets(call).into();
        let mut starts = IndexVec::filled(current, callee.block_count());
        for block in callee.blocks().skip(1) {
            starts[block] = self.editor.body.add_block();
        }
        let mut instance = Instance {
            callee,
            values: IndexVec::filled(None, callee.value_count()),
            ends: starts.clone(),
            starts,
            unwinding: targets.get(1).map(|&pad| (home, pad)),
            returns: Vec::new(),
            unmarked: Vec::new(),
            locations: InlinedLocations::new(module, self.editor.origin(call).debug_node),
        };
        let saved_stack = self.enter(&mut instance, call, global, current);
        for block in callee.blocks() {
            for &instruction in callee.instructions(block) {
                self.copy(&mut instance, block, instruction);
            }
        }
        self.complete_phis(&mut instance);
        self.copy_records(&mut instance, global);
        let after = self.join_returns(&instance, call);
        self.append(after, call, |builder| {
            for &alloca in &instance.unmarked {
                builder.marker(Intrinsic::LifetimeEnd, alloca);
            }
            if let Some(saved) = saved_stack {
                builder.intrinsic(Intrinsic::StackRestore, Type::VOID, &[saved], &[Type::PTR]);
            }
        });
        if let Some(&normal) = targets.first() {
            self.editor.body.terminate(after, Kind::Jump, &[], &[normal]);
        }
        after
    }

    fn append(&mut self, block: Block, model: Value, build: impl FnOnce(&mut Builder)) {
        let mut list = Vec::new();
        build(&mut Builder::new(self.editor, &mut list, model));
        for instruction in list {
            self.editor.body.push(block, instruction);
        }
    }

    /// Binds the parameters and makes the stack objects. Gives the saved stack pointer, if the
    /// callee moves that.
    fn enter(
        &mut self,
        instance: &mut Instance,
        call: Value,
        global: Global,
        block: Block,
    ) -> Option<Value> {
        let callee = instance.callee;
        let types = self.editor.types();
        let mut copies = Vec::new();
        let declared = &self.editor.module.function(global).parameters;
        for (position, (&parameter, stated)) in callee.parameters().iter().zip(declared).enumerate()
        {
            let mut value = self.editor.input(call, position);
            if let Some(ty) =
                stated.pointee.filter(|_| stated.flags.contains(ParameterFlags::BY_VALUE))
            {
                let align = stated.align.unwrap_or(types.align(ty)).max(types.align(ty));
                let copy = self.editor.new_typed_alloca(self.editor.ty(value), ty, align);
                copies.push(((copy, align), value, types.size(ty)));
                self.allocas.push(copy);
                instance.unmarked.push(copy);
                value = copy;
            }
            instance.values[parameter] = Some(value);
        }
        let instructions = || callee.blocks().flat_map(|block| callee.instructions(block)).copied();
        let mut marked = BitSet::default();
        let mut is_dynamic = false;
        for instruction in instructions() {
            match callee.kind(instruction) {
                Kind::Alloca { .. } => {
                    is_dynamic |= fixed_object(callee, types, instruction).is_none()
                }
                kind if is_marker(kind) => _ = marked.insert(callee.operand(instruction, 0)),
                _ => {}
            }
        }
        for &alloca in callee.instructions(Body::ENTRY) {
            if fixed_object(callee, types, alloca).is_some() {
                let count = self.operand(instance, callee.operand(alloca, 0));
                let copy = self.editor.body.copy_instruction(callee, alloca, &[count]);
                self.editor.forget_line(copy);
                instance.values[alloca] = Some(copy);
                self.allocas.push(copy);
                instance.unmarked.extend((!marked.contains(alloca)).then_some(copy));
            }
        }
        let mut saved = None;
        self.append(block, call, |builder| {
            for &alloca in &instance.unmarked {
                builder.marker(Intrinsic::LifetimeStart, alloca);
            }
            for (copy, original, size) in copies {
                builder.memcpy(copy, (original, seldag_base::Align::BYTE), size);
            }
            saved = is_dynamic
                .then(|| builder.intrinsic(Intrinsic::StackSave, Type::PTR, &[], &[Type::PTR]));
        });
        saved
    }

    fn operand(&mut self, instance: &mut Instance, value: Value) -> Value {
        let body = &mut self.editor.body;
        *instance.values[value].get_or_insert_with(|| body.copy_operand(instance.callee, value))
    }

    fn copy(&mut self, instance: &mut Instance, block: Block, original: Value) {
        let callee = instance.callee;
        if instance.values[original].is_some() {
            return;
        }
        let kind = callee.kind(original);
        let mut operands: SmallVec<[Value; 8]> = SmallVec::new();
        if !matches!(kind, Kind::Phi) {
            for &operand in callee.operands(original) {
                operands.push(self.operand(instance, operand));
            }
        }
        let body = &mut self.editor.body;
        let copy = body.copy_instruction(callee, original, &operands);
        body.set_origin(copy, instance.locations.origin(callee.origin(original)));
        if kind.is_terminator() {
            let targets = callee.targets(original).iter().map(|&target| instance.starts[target]);
            body.set_targets(copy, &targets.collect::<SmallVec<[Block; 2]>>());
        }
        if let Some(call) = body.kind(copy).call() {
            // The callee's callees may now see the caller's stack objects.
            let site = body.call_site_mut(call);
            if site.tail == TailCall::Allowed {
                site.tail = TailCall::Unmarked;
            }
        }
        let current = instance.ends[block];
        body.push(current, copy);
        instance.values[original] = Some(copy);
        if kind == Kind::Return {
            self.editor.remove(copy);
            instance.returns.push((current, operands.first().copied()));
        } else if let Some((home, pad)) = instance.unwinding {
            match kind {
                Kind::Call(_) if may_unwind(self.editor, copy) => {
                    instance.ends[block] = self.pads.invoke_instead(self.editor, copy, home, pad);
                }
                Kind::LandingPad { .. } => self.pads.add_clauses(self.editor, copy, pad),
                Kind::Resume => self.pads.resume_in(self.editor, copy, home, pad),
                _ => {}
            }
        }
    }

    fn complete_phis(&mut self, instance: &mut Instance) {
        let callee = instance.callee;
        for &phi in callee.blocks().flat_map(|block| callee.phis(block)) {
            let mut operands: SmallVec<[Value; 4]> = SmallVec::new();
            let mut sources: SmallVec<[Block; 4]> = SmallVec::new();
            for (from, value) in callee.incoming(phi) {
                operands.push(self.operand(instance, value));
                sources.push(instance.ends[from]);
            }
            let copy = self.operand(instance, phi);
            self.editor.body.rewrite(copy, Kind::Phi, &operands);
            self.editor.body.set_targets(copy, &sources);
        }
    }

    fn copy_records(&mut self, instance: &mut Instance, global: Global) {
        for record in instance.callee.debug_records() {
            let Some(location) = instance.locations.inlined(record.location) else { return };
            let mut copy = seldag_ir::DebugRecord { location, ..record.clone() };
            let mut is_valid = true;
            for value in &mut copy.values {
                let DebugValue::Local(local) = value else { continue };
                let argument = instance.values[*local].expect("a record names a value of its body");
                if let Kind::Parameter(position) = instance.callee.kind(*local)
                    && record.kind == DebugRecordKind::Declare
                {
                    // SROA takes a declared variable to fill its object.
                    let types = self.editor.types();
                    let pointee =
                        self.editor.module.function(global).parameters[position as usize].pointee;
                    is_valid &= matches!(self.editor.kind(argument), Kind::Alloca { element, .. }
                        if pointee.is_some_and(|ty| types.size(ty) == types.size(element)));
                }
                *local = argument;
            }
            // A stack object has moved to the entry, which the variable's scope does not reach.
            let is_moved = matches!(instance.callee.kind(record.before), Kind::Alloca { .. });
            let before = if is_moved {
                first_in_place(instance.callee, record.before)
            } else {
                record.before
            };
            if let Some(before) = instance.values[before].filter(|_| is_valid) {
                self.editor.records.add(before, copy);
            }
        }
    }

    fn join_returns(&mut self, instance: &Instance, call: Value) -> Block {
        let ty = self.editor.ty(call);
        let (after, result) = if let [only] = instance.returns[..] {
            only
        } else {
            let after = self.editor.body.add_block();
            let phi = if ty != Type::VOID {
                Some(self.editor.body.append(after, Kind::Phi, ty, &[]))
            } else {
                None
            };
            for &(block, result) in &instance.returns {
                self.editor.body.terminate(block, Kind::Jump, &[], &[after]);
                if let Some((phi, result)) = phi.zip(result) {
                    self.editor.set_incoming(phi, block, result);
                }
            }
            (after, phi)
        };
        match result {
            Some(result) => self.editor.replace(call, result),
            None => self.editor.remove(call),
        }
        after
    }
}

/// The first instruction from an `alloca` on that is not one.
fn first_in_place(body: &Body, alloca: Value) -> Value {
    let (block, position) = body.place_of(alloca).expect("it is in a block");
    let mut rest = body.instructions(block)[position..].iter().copied();
    rest.find(|&value| !matches!(body.kind(value), Kind::Alloca { .. })).expect("a block ends")
}
