//! The stack protector: a canary between a function's arrays and its return address, checked before
//! it returns.
//!
//! Which objects ask for it, and how near to it they lie, follows the Language Reference on `ssp`
//! and `sspstrong`.

use seldag_base::{Align, BitSet};
use seldag_dag::{Condition, Opcode, RelocationModel, Value};
use seldag_ir::{self as ir, Body, FunctionFlags, Intrinsic, Kind, ModuleFlag, TypeKind};
use seldag_machine::{Protection, SlotKind};
use seldag_object::{Modifier, Symbol};

use crate::translate::control::Successor;
use crate::translate::translator::Translator;

/// The least size of a character array that plain `ssp` protects, unless the function says
/// otherwise.
const BUFFER_BYTES: u64 = 8;
const ANY_PROTECTOR: FunctionFlags = FunctionFlags::STACK_PROTECT
    .union(FunctionFlags::STACK_PROTECT_STRONG)
    .union(FunctionFlags::STACK_PROTECT_REQUIRED);
/// How likely the canary is to be overwritten.
const SMASHED: f32 = 1.0 / (1 << 20) as f32;

impl Translator<'_> {
    /// Plants the canary, if the function needs one.
    pub(super) fn protect_stack(&mut self) {
        if !self.needs_protection() {
            return;
        }
        let b = self.b;
        let size = b.pointer_type().bytes();
        let slot =
            b.function().frame.add_slot(SlotKind::Canary, size.into(), Align::of(size.into()));
        let address = b.unfolded(Opcode::FrameIndex(slot), &[b.pointer_type()], &[]);
        let canary = self.word_at(address);
        let guard = self.guard();
        self.chain = b.store(self.root(), guard, canary);
        self.canary = Some(canary);
    }

    /// Goes on in a new block only if the canary is unharmed.
    pub(super) fn check_canary(&mut self) {
        let Some(canary) = self.canary else { return };
        let found = self.read(self.b.pointer_type(), canary);
        let guard = self.guard();
        let smashed = self.add_block();
        let intact = self.add_block();
        let differs = self.b.compare(Condition::Ne, found, guard);
        self.branch(differs, Successor::Added(smashed), Successor::Added(intact), SMASHED);
        self.start_block(smashed);
        self.chain = self.b.call_procedure(self.chain, "__stack_chk_fail", &[]);
        self.terminate(Opcode::Unreachable, &[], &[]);
        self.start_block(intact);
    }

    /// The secret. It is read afresh each time, so that no copy of it is spilled beside the canary.
    pub(super) fn guard(&mut self) -> Value {
        let usual = self.b.target.stack_guard_offset();
        let chosen = self.module.flag("stack-protector-guard-offset").map(|offset| offset as i32);
        let offset = chosen.or(usual).unwrap_or(0);
        let address = match self.text_flag("stack-protector-guard").as_deref() {
            None if usual.is_some() => self.b.add(self.guard_register(), offset),
            None | Some("global") => self.guard_variable(),
            Some("tls") => self.b.add(self.guard_register(), offset),
            Some(other) => {
                self.b.refuse(format!("the `stack-protector-guard` `{}`", other.escape_debug()));
                self.guard_variable()
            }
        };
        self.read(self.b.pointer_type(), self.word_at(address))
    }

    fn guard_variable(&self) -> Value {
        let name =
            self.text_flag("stack-protector-guard-symbol").unwrap_or("__stack_chk_guard".into());
        let modifier = if self.b.relocation == RelocationModel::Static {
            Modifier::None
        } else {
            Modifier::Got
        };
        self.b.global_address(Symbol::Named(name.into()), modifier)
    }

    fn guard_register(&mut self) -> Value {
        let b = self.b;
        let thread_pointer = || b.node(Opcode::ThreadPointer, b.pointer_type(), &[]);
        let Some(name) = self.text_flag("stack-protector-guard-reg") else {
            return thread_pointer();
        };
        let Some(register) =
            b.target.register_named(&name).filter(|&register| b.target.is_reserved(register))
        else {
            b.refuse(format!(
                "the `stack-protector-guard-reg` `{}`, which is no reserved register",
                name.escape_debug()
            ));
            return thread_pointer();
        };
        let (value, chain) = b.copy_from_register(self.root(), register, b.pointer_type());
        self.chain = chain;
        value
    }

    /// The value of a module flag that is a string, and not empty.
    fn text_flag(&self, name: &str) -> Option<String> {
        match self.module.flags.iter().find(|(key, _)| **key == *name.as_bytes())? {
            (_, ModuleFlag::String(text)) if !text.is_empty() => {
                Some(String::from_utf8_lossy(text).into())
            }
            _ => None,
        }
    }

    fn needs_protection(&self) -> bool {
        let flags = self.function.attributes.flags;
        if flags.contains(FunctionFlags::NAKED) || !flags.intersects(ANY_PROTECTOR) {
            return false;
        }
        let mut instructions = self.body.blocks().flat_map(|block| self.body.instructions(block));
        flags.contains(FunctionFlags::STACK_PROTECT_REQUIRED)
            || instructions.any(|&instruction| self.protection(instruction) != Protection::None)
    }

    /// How near the canary `value` belongs, if it is an `alloca`.
    pub(super) fn protection(&self, value: ir::Value) -> Protection {
        let attributes = &self.function.attributes;
        let Kind::Alloca { element, .. } = self.body.kind(value) else { return Protection::None };
        if !attributes.flags.intersects(ANY_PROTECTOR) {
            return Protection::None;
        }
        let large =
            attributes.string("stack-protector-buffer-size").and_then(|size| size.parse().ok());
        let large = large.unwrap_or(BUFFER_BYTES);
        let is_strong = attributes.flags.intersects(ANY_PROTECTOR - FunctionFlags::STACK_PROTECT);
        let largest_array = match self.body.as_u64(self.body.operand(value, 0)) {
            Some(1) => self.largest_array(element, is_strong),
            Some(count) => Some(count.saturating_mul(self.module.types.size(element))),
            None => Some(u64::MAX),
        };
        match largest_array {
            Some(bytes) if bytes >= large => Protection::LargeArray,
            _ if !is_strong => Protection::None,
            Some(_) => Protection::SmallArray,
            None => {
                let taken = self.taken_addresses.get_or_init(|| taken_addresses(self.body));
                if taken.contains(value) { Protection::AddressTaken } else { Protection::None }
            }
        }
    }

    /// The size of the largest array in `ty`. Unless `is_strong`, only those of characters count.
    fn largest_array(&self, ty: ir::Type, is_strong: bool) -> Option<u64> {
        let types = &self.module.types;
        if ty.kind() != TypeKind::Array {
            return types
                .fields(ty)
                .iter()
                .filter_map(|&field| self.largest_array(field, is_strong))
                .max();
        }
        let element = types.member(ty, 0);
        let counts = is_strong
            || element == ir::Type::I8
            || self.largest_array(element, is_strong).is_some();
        if counts { Some(types.size(ty)) } else { None }
    }
}

/// The values that are used for more than a load, a store or a lifetime marker.
fn taken_addresses(body: &Body) -> BitSet<ir::Value> {
    let mut taken = BitSet::new(body.value_count());
    for &instruction in body.blocks().flat_map(|block| body.instructions(block)) {
        let escaping = match body.kind(instruction) {
            Kind::Load(_)
            | Kind::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => &[],
            Kind::Store(_) => &body.operands(instruction)[..1],
            _ => body.operands(instruction),
        };
        for &operand in escaping {
            taken.insert(operand);
        }
    }
    taken
}
