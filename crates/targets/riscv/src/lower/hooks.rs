//! What the DAG phases need to know about RISC-V: its types, the action for each operation, and
//! custom lowerings.
//!
//! On RV64 both `i32` and `i64` are legal, in the same registers. The high bits of an `i32` are
//! junk, so whatever reads them extends it first, and `remove-extensions` drops the extensions
//! that turn out to be needless.

use seldag_base::{Align, Base, MemRef};
use seldag_dag::*;
use seldag_machine::SlotKind;
use seldag_machine::{
    AddressId, Data, FrameFeatures, Goal, Half, PhysicalRegister, RegisterClass, Tables, Units,
};
use seldag_object::{Address, Label, Modifier, Symbol};

use crate::isa::aliases::{CYCLE, FLOAT_STATUS, ROUNDING_MODE, TIME};
use crate::isa::field::is_short;
use crate::isa::register_file;
use crate::isa::registers::{self, FIRST_ARGUMENT, FLOAT, FP, INTEGER, SP, f, x};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::vector::registers::{self as vector_registers, V0};
use crate::isa::vector::tables::with_vectors;
use crate::lower::abi::Abi;
use crate::lower::vector;
use crate::lower::{extensions, intrinsics};
use crate::select::nodes::{IS_EXTENDED, NODES, READ_CSR, READ_CSR_PAIR, WRITE_CSR};
use crate::select::vector::unit::Unit;
use crate::select::{self, INTERRUPT_KINDS};

/// Four bits for each rounding mode: its number in `frm` by that of `FLT_ROUNDS`, and the other way
/// round.
const ROUNDING_MODES: i32 = 0x4_2301;

/// Those that start a pair of caller-saved registers.
const EVEN_REGISTERS: &[PhysicalRegister] = &[x(10), x(12), x(14), x(16), x(6), x(28)];
/// Those that every compressed instruction can name, but for `x8`, which may be the frame pointer.
const COMPRESSED_REGISTERS: &[PhysicalRegister] = &[x(15), x(14), x(13), x(12), x(11), x(10), x(9)];
const COMPRESSED_FLOATS: &[PhysicalRegister] =
    &[f(15), f(14), f(13), f(12), f(11), f(10), f(9), f(8)];

const TRAMPOLINE: [u32; 4] = [
    0x0000_0397, // auipc t2, 0
    0x0183_b303, // ld t1, 24(t2)
    0x0103_b383, // ld t2, 16(t2)
    0x0003_0067, // jr t1
];

/// RISC-V, set up for one function.
pub struct Lowering {
    subtarget: Subtarget,
    legal_types: smallvec::SmallVec<[(ValueType, RegisterClass); 5]>,
    abi: Abi,
    unit: Option<Unit>,
    tables: &'static Tables,
}

impl Lowering {
    pub fn new(subtarget: Subtarget) -> Self {
        let types = [
            (Features::RV64, I64, INTEGER),
            (Features::empty(), I32, INTEGER),
            (Features::F, F32, FLOAT),
            (Features::D, F64, FLOAT),
            (Features::ZFHMIN, F16, FLOAT),
        ];
        let mut legal_types = smallvec::SmallVec::new();
        for (needs, ty, class) in types {
            if subtarget.has(needs) {
                legal_types.push((ty, class));
            }
        }
        let unit = Unit::of(subtarget);
        let mut tables = register_file::tables(subtarget);
        if let Some(unit) = unit {
            tables = with_vectors(tables);
            legal_types.extend(unit.legal_types());
        }
        Self { subtarget, legal_types, abi: Abi::new(subtarget), unit, tables }
    }

    /// The table's entries have 32 bits on RV64 too, which reach any absolute address that code may
    /// hold.
    fn jump_through_table(&self, b: &Builder, node: Value, label: Label) -> Value {
        let [chain, index] = b.operands(node);
        let is_absolute = self.subtarget.has_absolute_addresses();
        if let Data::JumpTable { is_relative, .. } = &mut b.function().labels[label] {
            *is_relative = !is_absolute;
        }
        let table = b.local_address(Symbol::Label(label));
        let place = Place {
            address: b.add(b.shl(index, 2), table),
            access: MemRef::new(Base::Constant, None, 4, Align::of(4)),
        };
        let (entry, chain) = b.extending_load(chain, b.pointer_type(), place, Extension::Sign);
        let destination = if is_absolute { entry } else { b.add(table, entry) };
        b.unfolded(Opcode::BrInd, &[CHAIN], &[chain, destination])
    }

    fn read_counter(&self, b: &Builder, chain: Value, number: i32) -> Values {
        let operands = [chain, b.constant(I32, number.into())];
        if self.subtarget.is_64_bit() {
            let count = b.unfolded(Opcode::Target(READ_CSR), &[I64, CHAIN], &operands);
            return two(count, count.result(1));
        }
        let halves = b.unfolded(Opcode::Target(READ_CSR_PAIR), &[I32, I32, CHAIN], &operands);
        two(b.pair(halves, halves.result(1)), halves.result(2))
    }
}

impl TargetLowering for Lowering {
    fn tables(&self) -> &'static Tables {
        self.tables
    }

    fn legal_types(&self) -> &[(ValueType, RegisterClass)] {
        &self.legal_types
    }

    fn pointer_type(&self) -> ValueType {
        self.subtarget.word()
    }

    fn stack_pointer(&self) -> PhysicalRegister {
        SP
    }

    fn stack_align(&self) -> Align {
        self.subtarget.stack_alignment()
    }

    fn frame_features(&self) -> FrameFeatures {
        FrameFeatures::all()
    }

    fn preserved_registers(&self, convention: Preservation) -> Option<Units> {
        let mut preserved = registers::MOST_INTEGERS;
        if convention == Preservation::All && self.subtarget.has(Features::F) {
            preserved |= registers::ALL_FLOATS;
        }
        Some(preserved)
    }

    fn interrupts(&self) -> Option<Interrupts> {
        let mut preserved = registers::GENERAL_INTEGERS;
        if self.subtarget.has(Features::F) {
            preserved |= registers::ALL_FLOATS;
        }
        Some(Interrupts { kinds: &INTERRUPT_KINDS, preserved })
    }

    fn action(&self, operation @ Operation { opcode, result, .. }: Operation) -> Action {
        use Action::*;
        use FloatCondition::*;
        use MathFunction::*;
        use Opcode::*;
        let subtarget = self.subtarget;
        if let Some(unit) = self.unit
            && let Some(action) = vector::action(unit, operation)
        {
            return action;
        }
        if subtarget.features.intersects(extensions::WITH_ACTIONS)
            && let Some(action) = extensions::action(subtarget, operation)
        {
            return action;
        }
        let is_word = result == subtarget.word();
        match opcode {
            GlobalAddress(..) | BrJumpTable(_) | VaStart | FrameAddress(_) | ReturnAddress(_) => {
                Custom
            }
            ReadCycleCounter | ReadSteadyCounter | GetRounding | GetFloatStatus
            | SetFloatStatus => Custom,
            SetRounding if subtarget.has(Features::F) => Custom,
            AssertSext(..=32) | AssertZext(..32) if subtarget.is_64_bit() && is_word => Custom,
            ExtractHalf(Half::Low) => Expand,
            SetRounding | EhReturn | DynamicAlloca(_) | VaCopy | Pin | Prefetch | BuildPair => {
                Expand
            }

            AtomicUpdate(..) if !subtarget.has(Features::ZAAMO) => Expand,

            Mul if subtarget.has(Features::ZMMUL) => Legal,
            Mul | Div(_) | Rem(_) if !subtarget.has(Features::M) => {
                if is_word {
                    LibCall
                } else {
                    Promote(I64)
                }
            }
            MulHigh(_) if !subtarget.has(Features::ZMMUL) || !is_word => Expand,

            FAdd
            | FSub
            | FMul
            | FDiv
            | Fma
            | FMath(Sqrt | MinNum | MaxNum | MinimumNum | MaximumNum) => Legal,
            FSetCC(OEq | OLt | OLe) | FpExtend | FpRound | FpToInt(_) | IntToFp(_) => Legal,
            _ => match opcode.family() {
                Family::Carry(_) | Family::Bits(_) | Family::Derived(_) => Expand,
                Family::Float(_) | Family::FloatTest(_) | Family::Convert(_) => Expand,
                _ => Legal,
            },
        }
    }

    fn lower(&self, b: &Builder, node: Value) -> Option<Values> {
        if let Some(unit) = self.unit {
            let operation = Operation::of(&b.dag(), node);
            if vector::action(unit, operation).is_some() {
                return vector::lower(unit, b, node);
            }
        }
        let first = || b.operand(node, 0);
        let translated =
            |mode| b.and(b.srl(b.constant(I32, ROUNDING_MODES.into()), b.shl(mode, 2)), 7);
        let csr = || b.constant(I32, ROUNDING_MODE.into());
        Some(match b.opcode(node) {
            Opcode::GlobalAddress(address, offset) => {
                one(thread_local_address(b, address, offset)?)
            }
            Opcode::BrJumpTable(label) => one(self.jump_through_table(b, node, label)),
            Opcode::VaStart => one(self.abi.start_list(b, b.operands(node))),
            Opcode::FrameAddress(depth) => frame_address(b, first(), depth),
            Opcode::ReturnAddress(depth) => {
                let frame = frame_address(b, first(), depth);
                let (address, chain) = load_below(b, frame[1], frame[0], 1);
                two(address, chain)
            }
            Opcode::ReadCycleCounter => self.read_counter(b, first(), CYCLE),
            Opcode::ReadSteadyCounter => self.read_counter(b, first(), TIME),
            // Software floats round to the nearest.
            Opcode::GetRounding if !self.subtarget.has(Features::F) => {
                two(b.constant(I32, 1), first())
            }
            Opcode::GetRounding => {
                let mode = b.unfolded(Opcode::Target(READ_CSR), &[I32, CHAIN], &[first(), csr()]);
                two(translated(mode), mode.result(1))
            }
            Opcode::SetRounding => one(b.unfolded(
                Opcode::Target(WRITE_CSR),
                &[CHAIN],
                &[first(), csr(), translated(b.operand(node, 1))],
            )),
            Opcode::GetFloatStatus => {
                let operands = [first(), b.constant(I32, FLOAT_STATUS.into())];
                let status = b.unfolded(Opcode::Target(READ_CSR), &[I32, CHAIN], &operands);
                two(status, status.result(1))
            }
            Opcode::SetFloatStatus => {
                let operands = [first(), b.constant(I32, FLOAT_STATUS.into()), b.operand(node, 1)];
                one(b.unfolded(Opcode::Target(WRITE_CSR), &[CHAIN], &operands))
            }
            assertion @ (Opcode::AssertSext(_) | Opcode::AssertZext(_))
                if b.ty(node) == I64
                    && b.goal() != Goal::CompileTime
                    && b.opcode(first()) != Opcode::Target(IS_EXTENDED) =>
            {
                one(b.unary(assertion, b.unary(Opcode::Target(IS_EXTENDED), first())))
            }
            _ => return extensions::lower(b, node),
        })
    }

    fn intrinsic(&self, b: &Builder, call: &IntrinsicCall) -> Option<(Values, Value)> {
        self.unit
            .and_then(|unit| vector::intrinsics::lower(unit, b, call))
            .or_else(|| intrinsics::lower(b, call, self.subtarget))
    }

    fn has_scalable_vectors(&self) -> bool {
        self.unit.is_some()
    }

    fn preserved_vectors(&self) -> Option<Units> {
        self.unit.map(|_| vector_registers::PRESERVED)
    }

    fn allows_access(&self, access: &MemRef) -> bool {
        access.align.bytes() >= access.size.into() || self.subtarget.has(Features::UNALIGNED_ACCESS)
    }

    fn is_legal_addressing(&self, mode: AddressingMode, _size: u32) -> bool {
        mode.scale == 0 && is_short(mode.offset)
    }

    /// A branch compares registers, of which one is always zero.
    fn is_legal_compare_immediate(&self, _: Condition, _: ValueType, immediate: i64) -> bool {
        immediate == 0
    }

    fn is_legal_float_immediate(&self, ty: ValueType, bits: u64) -> bool {
        select::is_float_immediate(ty, bits, self.subtarget)
    }

    fn keeps_sign_extended(&self, ty: ValueType) -> bool {
        ty == I32 && self.subtarget.is_64_bit()
    }

    fn atomics(&self) -> Option<Atomics> {
        self.subtarget
            .has(Features::ZALRSC)
            .then(|| Atomics::CompareExchange(4..=self.subtarget.word().bytes()))
    }

    fn float_status(&self) -> Option<FloatStatus> {
        self.subtarget.has(Features::F).then_some(FloatStatus { flags: 0x1f, modes: 0xe0 })
    }

    /// On Linux only the kernel can reach every hart that the thread may move to, and libgcc's
    /// routine does nothing.
    fn clear_cache(&self, b: &Builder, chain: Value, [start, end]: [Value; 2]) -> Value {
        if !self.subtarget.has(Features::LINUX) {
            return b.call_procedure(chain, "__clear_cache", &[start, end]);
        }
        let all_threads = b.constant(b.pointer_type(), 0);
        b.call_procedure(chain, "__riscv_flush_icache", &[start, end, all_threads])
    }

    /// The front end makes room for a trampoline, so it must agree on the size. Only RV64 has such
    /// a custom: 32 bytes.
    fn trampoline(&self, b: &Builder, function: Value, chain: Value) -> Option<Values> {
        let code = TRAMPOLINE.iter().map(|&word| b.constant(I32, word.into()));
        self.subtarget.is_64_bit().then(|| code.chain([chain, function]).collect())
    }

    /// `long double` is `fp128`, so every C library has these.
    fn runtime_name(&self, name: &'static str) -> &'static str {
        macro_rules! renamed {
            ($($stem:literal)*) => {
                match name {
                    $(concat!($stem, "f128") => concat!($stem, "l"),)*
                    _ => name,
                }
            };
        }
        renamed!(
            "fmod" "fma" "sqrt" "pow" "exp" "exp2" "exp10" "log" "log2" "log10"
            "sin" "cos" "tan" "asin" "acos" "atan" "atan2" "sinh" "cosh" "tanh"
        )
    }

    fn passing(&self, ty: ValueType) -> Option<Passing> {
        self.abi.word_passing(ty)
    }

    fn carriers(&self, fields: &[Field]) -> Vec<Carrier> {
        self.abi.choose_carriers(fields)
    }

    fn assign_arguments(&self, parts: &[Part]) -> Assignment {
        self.abi.place_arguments(parts)
    }

    fn assign_results(&self, parts: &[Part]) -> Option<Vec<PhysicalRegister>> {
        self.abi.place_results(parts)
    }

    fn enter_variadic_function(&self, b: &Builder, named: &[Part], assignment: &Assignment) {
        self.abi.save_unnamed_arguments(b, named, assignment);
    }

    fn next_variadic_part(
        &self,
        b: &Builder,
        chain: Value,
        list: Value,
        part: &Part,
    ) -> (Value, Value) {
        self.abi.advance_list(b, chain, list, part)
    }

    fn register_named(&self, name: &str) -> Option<PhysicalRegister> {
        let register = registers::named(&name.to_ascii_lowercase());
        register.filter(|&register| {
            registers::class(register) == INTEGER || self.subtarget.has(Features::F)
        })
    }

    fn clobbered_register(&self, name: &str) -> Option<PhysicalRegister> {
        self.register_named(name).or_else(|| self.unit.and(vector_registers::named(name)))
    }

    fn is_reserved(&self, register: PhysicalRegister) -> bool {
        (self.tables().registers.reserved | self.subtarget.reserved())
            .intersects(registers::units(register))
    }

    fn exception_registers(&self) -> Option<[PhysicalRegister; 2]> {
        Some([x(FIRST_ARGUMENT), x(FIRST_ARGUMENT + 1)])
    }

    fn constraint(&self, letter: char) -> Option<Constraint> {
        Some(match letter {
            'f' if self.subtarget.has(Features::F) => Constraint::Class(FLOAT),
            'R' => Constraint::StartingAt(EVEN_REGISTERS),
            'I' => Constraint::Immediate(-2048..=2047),
            'J' => Constraint::Immediate(0..=0),
            'K' => Constraint::Immediate(0..=31),
            'A' => Constraint::Like('m'),
            'S' => Constraint::Like('s'),
            _ => return None,
        })
    }

    fn long_constraint(&self, letters: &str) -> Option<Constraint> {
        match letters {
            "cr" => Some(Constraint::StartingAt(COMPRESSED_REGISTERS)),
            "cR" => Some(Constraint::StartingAt(&EVEN_REGISTERS[..3])),
            "vr" if self.unit.is_some() => Some(Constraint::Vector(Units::NONE)),
            "vd" if self.unit.is_some() => Some(Constraint::Vector(vector_registers::units(V0))),
            "vm" if self.unit.is_some() => Some(Constraint::Vector(!vector_registers::units(V0))),
            "cf" if self.subtarget.has(Features::F) => {
                Some(Constraint::StartingAt(COMPRESSED_FLOATS))
            }
            _ => None,
        }
    }

    fn nodes(&self) -> &'static [Declaration] {
        NODES
    }

    fn select(&self, selector: &Selector, node: Value) -> Option<Selected> {
        if self.subtarget.has_other_vector_abi() && self.abi.passes_vectors() {
            selector.refuse(
                "cannot compile a vector argument or result, which an extension in use would \
                 pass in another way",
            );
        }
        if self.subtarget.has(Features::ZVE32X)
            && matches!(selector.opcode(node), Opcode::Call(_))
            && selector.function().frame.interrupt_kind.is_some()
        {
            selector.refuse(
                "cannot compile a call in an `interrupt` handler, which would have to save the \
                 vector registers",
            );
        }
        // A record cannot name a vector register, nor a frame whose size is not known.
        if self.unit.is_some() && records_stack_map(selector, node) && uses_vectors(selector) {
            selector.refuse("cannot compile a stack map in a function that uses the vector unit");
        }
        select::select(selector, node, self.subtarget)
    }
}

fn records_stack_map(b: &Builder, node: Value) -> bool {
    matches!(b.opcode(node), Opcode::Call(_) | Opcode::StackMap)
        && matches!(b.opcode(b.definition(b.operand(node, 1))), Opcode::StackMapSite(_))
}

fn uses_vectors(b: &Builder) -> bool {
    let dag = b.dag();
    dag.nodes(0..dag.value_count()).any(|node| dag.ty(node).is_vector())
        || b.function().frame.slots.iter().any(|slot| slot.kind == SlotKind::Scalable)
}

/// Any other address stays, for the patterns.
fn thread_local_address(b: &Builder, address: AddressId, offset: i32) -> Option<Value> {
    let modifier = b.function().addresses[address].modifier;
    let word = b.pointer_type();
    let linked = || {
        let address = Address { offset: offset.into(), ..b.function().addresses[address].clone() };
        b.target_address(address)
    };
    match modifier {
        // The linker can shorten the sum only if `tp` is added between its two parts.
        Modifier::ThreadOffset => Some(linked()),
        Modifier::InitialExec | Modifier::InitialExecGot => {
            Some(b.add(linked(), b.node(Opcode::ThreadPointer, word, &[])))
        }
        Modifier::GeneralDynamicGot => {
            Some(b.call_function("__tls_get_addr", word, &[linked()], Extension::Any))
        }
        _ => None,
    }
}

/// The word that lies `words` below a frame pointer: the return address, and then the caller's
/// frame pointer.
fn load_below(b: &Builder, chain: Value, frame: Value, words: u32) -> (Value, Value) {
    let word = b.pointer_type();
    b.load(chain, word, Place::unknown(b.sub(frame, words * word.bytes()), word.bytes()))
}

fn frame_address(b: &Builder, chain: Value, depth: u32) -> Values {
    b.function().frame.keeps_frame_pointer = true;
    b.function().frame.reserved |= registers::units(FP);
    let (mut frame, mut chain) = b.copy_from_register(chain, FP, b.pointer_type());
    for _ in 0..depth {
        (frame, chain) = load_below(b, chain, frame, 2);
    }
    two(frame, chain)
}
