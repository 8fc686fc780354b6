//! Stack objects, and what a function's attributes ask of its frame.

use seldag_base::Align;
use seldag_dag::{Condition, Destination, Opcode, Preservation, ResultPassing, Value};
use seldag_ir::{self as ir, Body, Convention, FunctionFlags, Kind};
use seldag_machine::{FrameFeatures, SlotKind, Units};

use crate::translate::control::Successor;
use crate::translate::translator::Translator;

/// The size of the guard region, unless `stack-probe-size` gives another.
const GUARD_BYTES: u64 = 4096;
/// How likely a variable object is to need one more probe.
const ANOTHER_PROBE: f32 = 0.25;

impl Translator<'_> {
    /// Records what the function asks of its prologue and epilogues, or refuses that.
    pub(super) fn plan_frame(&self) {
        let flags = self.function.attributes.flags;
        let patchable_nops = self.patchable_nops();
        self.require(
            patchable_nops.is_some(),
            FrameFeatures::PATCHABLE_ENTRY,
            "`patchable-function-entry`",
        );
        self.b.function().frame.patchable_nops = patchable_nops;
        let interrupt_kind = self.interrupt_kind();
        self.b.function().frame.interrupt_kind = interrupt_kind;
        if flags.contains(FunctionFlags::NAKED) {
            self.b.function().frame.is_naked = true;
            return;
        }
        let forced_align = self.forced_align();
        let probe_interval = self.probe_interval();
        let has_shadow_call_stack = flags.contains(FunctionFlags::SHADOW_CALL_STACK);
        let also_preserved = self.also_preserved();
        self.require(
            forced_align.is_some(),
            FrameFeatures::REALIGNMENT,
            "a forced alignment of the stack",
        );
        self.require(probe_interval.is_some(), FrameFeatures::STACK_PROBES, "`probe-stack`");
        self.require(has_shadow_call_stack, FrameFeatures::SHADOW_CALL_STACK, "`shadowcallstack`");

        let frame = &mut self.b.function().frame;
        frame.forced_align = forced_align;
        frame.probe_interval = probe_interval;
        frame.forbids_implicit_floats =
            self.function.attributes.flags.contains(FunctionFlags::NO_IMPLICIT_FLOAT);
        frame.forbids_red_zone =
            self.function.attributes.flags.contains(FunctionFlags::NO_RED_ZONE);
        frame.has_shadow_call_stack = has_shadow_call_stack;
        frame.also_preserved = also_preserved;
        frame.reserves_frame_pointer = matches!(
            self.function.attributes.string("frame-pointer"),
            Some("reserved" | "non-leaf")
        );
    }

    fn require(&self, is_requested: bool, feature: FrameFeatures, name: &str) {
        if is_requested && !self.b.target.frame_features().contains(feature) {
            self.b.refuse(format!("{name} on this target"));
        }
    }

    /// Which of the target's kinds of interrupt the function handles, if any.
    fn interrupt_kind(&self) -> Option<usize> {
        let name = self.function.attributes.string("interrupt")?;
        let known = self.b.target.interrupts().map_or(&[][..], |interrupts| interrupts.kinds);
        let kind = known.iter().position(|&kind| kind == name);
        if kind.is_none() {
            let name = name.escape_debug();
            self.b.refuse(format!("an `interrupt` handler of the kind `{name}` on this target"));
        }
        let signature = &self.signature;
        if !signature.parameters.is_empty()
            || signature.is_variadic
            || signature.result != ir::Type::VOID
        {
            self.b.refuse("an `interrupt` handler with a parameter or a result");
        }
        kind
    }

    /// The value of a string attribute that is a number of at most `limit`.
    fn number(&self, name: &str, limit: u64) -> Option<u64> {
        let number =
            self.function.attributes.string(name)?.parse().ok().filter(|&number| number <= limit);
        if number.is_none() {
            self.b.refuse(format!("a `{name}` that is no number from 0 to {limit}"));
        }
        number
    }

    fn patchable_nops(&self) -> Option<[u32; 2]> {
        let count = |name| self.number(name, u16::MAX.into()).unwrap_or(0) as u32;
        let counts = [count("patchable-function-prefix"), count("patchable-function-entry")];
        if counts == [0, 0] { None } else { Some(counts) }
    }

    /// Selection fixes the size of the outgoing arguments in a frame with variable objects, so all
    /// must be known now.
    pub(super) fn finish_frame(&self) {
        let mut function = self.b.function();
        if function.frame.has_dynamic_objects && !function.assemblies.is_empty() {
            function.frame.reserve_parking(self.b.pointer_type().bytes());
        }
    }

    fn forced_align(&self) -> Option<Align> {
        let attributes = &self.function.attributes;
        let usual = self.b.target.stack_align();
        // Whether the module's code keeps the stack less aligned than usual or more, realigning
        // serves it.
        let overridden =
            self.module.flag("override-stack-alignment").filter(|&bytes| bytes != 0).map(Align::of);
        let realigned = attributes.string("stackrealign").map(|_| usual);
        let asked = attributes
            .stack_align
            .max(overridden.filter(|&align| align != usual))
            .max(realigned)?;
        Some(asked.max(usual))
    }

    /// The distance between stack probes, if the function wants them. It is half the guard region,
    /// since a caller may have left the other half untouched already.
    fn probe_interval(&self) -> Option<u32> {
        let method = self.function.attributes.string("probe-stack")?;
        if method != "inline-asm" {
            self.b.refuse(format!("`probe-stack` by a call of `{}`", method.escape_debug()));
        }
        let guard = self.number("stack-probe-size", u32::MAX.into()).unwrap_or(GUARD_BYTES);
        let unit = self.b.target.stack_align().bytes();
        Some((guard.min(GUARD_BYTES) / 2 / unit * unit).max(unit) as u32)
    }

    /// The registers that a callee with this convention preserves beyond C's, if the target has the
    /// convention. A caller need not rely on them.
    pub(super) fn preserved_by(&self, convention: Convention) -> Option<Units> {
        match convention {
            // These only ask for a trade-off.
            Convention::C | Convention::FAST | Convention::COLD => Some(Units::NONE),
            Convention::VECTOR => self.b.target.preserved_vectors(),
            Convention::PRESERVE_MOST => self.b.target.preserved_registers(Preservation::Most),
            Convention::PRESERVE_ALL => self.b.target.preserved_registers(Preservation::All),
            _ if self.b.target.c_convention_name() == Some(&convention.name()) => Some(Units::NONE),
            _ => None,
        }
    }

    fn also_preserved(&self) -> Units {
        if self.b.function().frame.interrupt_kind.is_some() {
            return self.b.target.interrupts().map_or(Units::NONE, |it| it.preserved);
        }
        let mut preserved = self.preserved_by(self.function.convention).unwrap_or_default();
        let mut types = self.signature.parameters.iter().chain([&self.signature.result]);
        if self.has_scalable_vectors && types.any(|&ty| self.is_scalable(ty)) {
            preserved |= self.b.target.preserved_vectors().unwrap_or_default();
        }
        let pointer = self.b.target.returned_pointer_register();
        let results = match &self.result {
            ResultPassing::Registers(_, results) => results,
            _ => pointer.as_slice(),
        };
        for &result in results {
            preserved = preserved & !self.b.target.tables().registers[result].units;
        }
        preserved
    }

    /// The size and alignment of the slot for `value`, if it is an `alloca` that the frame has room
    /// for.
    pub(super) fn fixed_object(&self, value: ir::Value) -> Option<(u64, Align)> {
        let Kind::Alloca { element, align } = self.body.kind(value) else { return None };
        if self.body.block_of(value) != Some(Body::ENTRY) || self.is_scalable(element) {
            return None;
        }
        let count = self.body.as_u64(self.body.operand(value, 0))?;
        let size = count.saturating_mul(self.module.types.size(element)).max(1);
        // Alignment up to the stack's is nearly free, and lets block copies use wide accesses.
        let useful = Align::of(1 << size.ilog2()).min(self.b.target.stack_align());
        Some((size, align.max(useful)))
    }

    pub(super) fn alloca(&mut self, alloca: ir::Value, element: ir::Type, align: Align) {
        let b = self.b;
        let Some((size, align)) = self.fixed_object(alloca) else {
            return self.variable_object(alloca, element, align);
        };
        if size >> (b.pointer_type().bits() - 1) > 0 {
            return b.refuse(format!(
                "an `alloca` of {size} bytes, which the address space cannot hold"
            ));
        }
        let slot = *self
            .slots
            .entry(alloca)
            .or_insert_with(|| b.function().frame.add_slot(SlotKind::Local, size, align));
        let protection = self.protection(alloca);
        b.function().frame.slots[slot].protection = protection;
        self.define(alloca, b.unfolded(Opcode::FrameIndex(slot), &[b.pointer_type()], &[]));
    }

    fn variable_object(&mut self, alloca: ir::Value, element: ir::Type, align: Align) {
        let b = self.b;
        let pointer = b.pointer_type();
        if b.function().frame.is_naked {
            b.refuse("an `alloca` in a `naked` function");
        }
        b.function().frame.has_dynamic_objects = true;
        let count = b.zero_extend(self.value(self.body.operand(alloca, 0)), pointer);
        let mut bytes = b.mul(count, self.module.types.size(element));
        if self.is_scalable(element) {
            bytes = b.mul(bytes, b.scaled(1));
        }
        let probe_interval = b.function().frame.probe_interval;
        let address = match probe_interval {
            // Rounding the stack pointer down could skip a page, so the object is rounded up within
            // a larger one.
            Some(step) => {
                b.round_up(self.grow_with_probes(b.add(bytes, align.bytes() - 1), step), align)
            }
            None => self.effect_with_result(Opcode::DynamicAlloca(align), pointer, &[bytes]),
        };
        self.keep_address(alloca, address);
        self.define(alloca, address);
    }

    /// Takes `bytes` from the stack in pieces of at most `step`, with a probe after each. Gives the
    /// lowest address.
    fn grow_with_probes(&mut self, bytes: Value, step: u32) -> Value {
        let b = self.b;
        let pointer = b.pointer_type();
        let counter = b.add_phis(1);
        let test = self.add_block();
        let another = self.add_block();
        let last = self.add_block();
        self.effect(Opcode::CopyToReg(Destination::Phi(counter)), &[bytes]);
        self.go_to(Successor::Added(test));

        self.start_block(test);
        let remaining = b.unfolded(Opcode::Phi(counter), &[pointer], &[]);
        let is_large = b.compare(Condition::UGt, remaining, b.constant(pointer, step.into()));
        self.branch(is_large, Successor::Added(another), Successor::Added(last), ANOTHER_PROBE);

        self.start_block(another);
        self.grow_and_probe(b.constant(pointer, step.into()));
        self.effect(Opcode::CopyToReg(Destination::Phi(counter)), &[b.sub(remaining, step)]);
        self.go_to(Successor::Added(test));

        self.start_block(last);
        self.grow_and_probe(remaining)
    }

    /// The probe is a load, since the stack pointer is still at live data if `bytes` is zero.
    fn grow_and_probe(&mut self, bytes: Value) -> Value {
        let b = self.b;
        let address =
            self.effect_with_result(Opcode::DynamicAlloca(Align::BYTE), b.pointer_type(), &[bytes]);
        let (bottom, chain) =
            b.copy_from_register(self.root(), b.target.stack_pointer(), b.pointer_type());
        self.chain = chain;
        self.read(b.pointer_type(), self.word_at(bottom));
        address
    }
}
