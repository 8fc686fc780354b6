//! Runs a DAG at any stage, by the declared meaning of its opcodes. Only tests use it, so it is
//! plain and slow.
//!
//! Wherever a node may give junk it gives random bits, and marks them. The marks of a first run say
//! which bits of its results are defined. The random bits of a later run then expose a phase that
//! relies on junk.

pub(crate) mod datum;
pub(crate) mod fault;
pub(crate) mod float;
pub(crate) mod integer;
mod memory;
mod runtime;
mod scalable;
mod vector;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use seldag_base::{Base, IndexVec, MemRef, WideInt};
use seldag_machine::{Block, PhysicalRegister, Slot, SlotKind};
use seldag_object::Symbol;

use self::float::LaneResult;
use self::memory::Memory;
use crate::checks::interpret::datum::Datum;
use crate::checks::interpret::fault::Fault;
use crate::checks::interpret::float::Floats;
use crate::graph::bits::low_mask;
use crate::graph::dag::Value;
use crate::graph::fields::{Destination, Extension, PhiId, Source};
use crate::graph::opcode::{Family, Opcode, family};
use crate::graph::sweep::Sweep;
use crate::graph::value_type::ValueType;
use crate::lowering::hooks::Builder;
use crate::verify::Legality;

/// A run that enters more blocks than this counts as endless.
const MAX_BLOCKS: usize = 10_000;

/// The type of a fixed length that `ty` is on a processor with this `vscale`.
pub(crate) fn at_run_time(ty: ValueType, vscale: u32) -> ValueType {
    if ty.is_scalable() { ty.scalar().vector(ty.lanes() * vscale) } else { ty }
}

/// Where control goes after a node.
enum Flow {
    Next,
    Jump(Block),
    Return,
}

pub(crate) struct Interpreter<'a> {
    b: &'a Builder<'a>,
    legality: Legality,
    floats: Floats,
    vscale: u32,
    random: Rng,
    values: IndexVec<Value, Option<Datum>>,
    /// What the phis of the current block read.
    phis: FxHashMap<PhiId, Datum>,
    /// What those of the next block will.
    next_phis: FxHashMap<PhiId, Datum>,
    registers: FxHashMap<PhysicalRegister, Datum>,
    memory: Memory,
    slots: IndexVec<Slot, u64>,
    /// The address of the outgoing arguments.
    outgoing: u64,
    /// Whether a branch, an address or a trap may have depended on junk.
    pub followed_junk: bool,
}

impl<'a> Interpreter<'a> {
    /// Gets ready to run the DAG of `b`, with junk drawn from `seed`.
    pub fn new(b: &'a Builder, legality: Legality, vscale: u32, seed: u64) -> Result<Self, Fault> {
        let order = b.byte_order();
        let pointer = b.pointer_type();
        let mut memory = Memory::new(order);
        let mut random = Rng::with_seed(seed);
        let frame = b.function().frame.clone();
        let mut slots = IndexVec::<Slot, u64>::new();
        for slot in frame.slots.iter() {
            let scale = if slot.kind == SlotKind::Scalable { vscale.into() } else { 1 };
            slots.push(memory.allocate(slot.size * scale, slot.align, &mut random));
        }
        let outgoing =
            memory.allocate(frame.outgoing_bytes.into(), b.target.stack_align(), &mut random);
        if memory.end() > low_mask(pointer.bits()) {
            return Err(Fault::OutOfMemory);
        }
        let stack_pointer =
            (b.target.stack_pointer(), WideInt::from_u64(pointer.bits(), outgoing).into());
        Ok(Self {
            b,
            legality,
            floats: Floats(order),
            vscale,
            random,
            values: IndexVec::filled(None, b.dag().value_count()),
            phis: FxHashMap::default(),
            next_phis: FxHashMap::default(),
            registers: [stack_pointer].into_iter().collect(),
            memory,
            slots,
            outgoing,
            followed_junk: false,
        })
    }

    /// Puts a value at the start of a stack slot.
    pub fn write(&mut self, slot: Slot, ty: ValueType, value: &Datum) -> Result<(), Fault> {
        self.memory
            .write(self.slots[slot], &value.packed(ty, self.floats.0).slice(0, 8 * ty.bytes()))
    }

    /// The value at the start of a stack slot.
    pub fn read(&mut self, slot: Slot, ty: ValueType) -> Result<Datum, Fault> {
        Ok(self
            .memory
            .read(self.slots[slot], ty.bytes())?
            .slice(0, ty.bits())
            .packed(ty, self.floats.0))
    }

    /// Runs the live nodes until the function returns.
    pub fn run(&mut self) -> Result<(), Fault> {
        let b = self.b;
        let dag = b.dag();
        let sweep = Sweep::new(b, &dag);
        let runs =
            |&node: &Value| sweep.is_live(&dag, node) && !sweep.is_unused_load(b, &dag, node);
        let mut block = b.function().entry();
        for _ in 0..MAX_BLOCKS {
            self.phis = std::mem::take(&mut self.next_phis);
            let (_, places) =
                dag.blocks().find(|found| found.0 == block).expect("the block is in the DAG");
            for node in dag.nodes(places).filter(runs) {
                match self.step(node) {
                    Ok(Flow::Next) => {}
                    Ok(Flow::Jump(next)) => block = next,
                    Ok(Flow::Return) => return Ok(()),
                    Err(Fault::Trap(why)) => {
                        return Err(Fault::Trap(format!("{node}, {}: {why}", b.describe(node))));
                    }
                    Err(fault) => return Err(fault),
                }
            }
        }
        Err(Fault::Trap("the function never returns".into()))
    }

    fn step(&mut self, node: Value) -> Result<Flow, Fault> {
        let b = self.b;
        let opcode = b.opcode(node);
        let ty = self.ty(node);
        let mut operands = Vec::new();
        for operand in b.operand_list(node) {
            if !b.ty(operand).is_token() {
                operands.push(self.value(operand));
            }
        }
        self.values[node] = match opcode.family() {
            Family::Leaf(_) => None,
            Family::Scalable(opcode) => self.scalable(node, opcode, &operands)?,
            Family::Move(opcode) => self.transfer(ty, opcode, operands)?,
            Family::Control(opcode) => return self.control(node, opcode, &operands),
            Family::Memory(opcode) => self.access(node, opcode, &operands)?,
            Family::Vector(opcode) => Some(self.vector(node, opcode, &operands)?),
            Family::Reinterpret(family::Reinterpret::Bitcast) => Some(
                operands[0]
                    .packed(b.ty(b.operand(node, 0)), self.floats.0)
                    .packed(ty, self.floats.0),
            ),
            Family::Carry(opcode) => {
                let words: Vec<_> = operands.iter().map(|operand| operand.bits.clone()).collect();
                let is_junk = operands.iter().any(Datum::has_junk);
                let [value, carry] = integer::carry(opcode, &words)
                    .map(|bits| Datum::from(bits).tainted_if(is_junk));
                self.values[node.result(1)] = Some(carry);
                Some(value)
            }
            Family::Bitwise(_)
            | Family::Arithmetic(_)
            | Family::Shift(_)
            | Family::Bits(_)
            | Family::Derived(_)
            | Family::Resize(_)
            | Family::Compare(_)
            | Family::Float(_)
            | Family::Sign(_)
            | Family::FloatTest(_)
            | Family::Convert(_) => Some(self.lane_by_lane(node, &operands)?),
        };
        Ok(Flow::Next)
    }

    /// A leaf belongs to no block, so it is evaluated at each use. `Undef` may differ from one to
    /// the next.
    fn value(&mut self, value: Value) -> Datum {
        use family::Leaf::*;
        let b = self.b;
        let width = self.ty(value).bits();
        let Family::Leaf(opcode) = b.opcode(value).family() else {
            return self.values[value].clone().expect("a definition runs before its uses");
        };
        match opcode {
            Constant(_) | WideConstant(_) => {
                b.constant_bits(value).expect("a constant has bits").into()
            }
            FrameIndex(slot) => WideInt::from_u64(width, self.slots[slot]).into(),
            CallFrameSize => {
                WideInt::from_u64(width, b.function().frame.outgoing_bytes.into()).into()
            }
            EntryToken | Undef | GlobalAddress(..) | TargetAddress(..) => self.any(width),
        }
    }

    fn ty(&self, value: Value) -> ValueType {
        at_run_time(self.b.ty(value), self.vscale)
    }

    fn any(&mut self, width: u32) -> Datum {
        Datum::any(width, &mut self.random)
    }

    fn with_junk_above(&mut self, low: &Datum, width: u32) -> Datum {
        let whole = self.any(width);
        Datum { bits: whole.bits.insert(0, &low.bits), junk: whole.junk.insert(0, &low.junk) }
    }

    /// An address or a condition.
    fn number(&mut self, datum: &Datum) -> u64 {
        self.followed_junk |= datum.has_junk();
        datum.bits.low_u128() as u64
    }

    fn register(&self, register: PhysicalRegister, ty: ValueType) -> Result<Datum, Fault> {
        let held = self.registers.get(&register).filter(|held| held.bits.width() == ty.bits());
        held.cloned().ok_or_else(|| Fault::Trap(format!("{register:?} holds no {ty}")))
    }

    fn transfer(
        &mut self,
        ty: ValueType,
        opcode: family::Move,
        mut operands: Vec<Datum>,
    ) -> Result<Option<Datum>, Fault> {
        use family::Move::*;
        Ok(match opcode {
            Phi(register) => self.phis.get(&register).cloned(),
            CopyToReg(destination) => {
                match destination {
                    Destination::Phi(register) => {
                        self.next_phis.insert(register, operands.remove(0))
                    }
                    Destination::Physical(register) => {
                        self.registers.insert(register, operands.remove(0))
                    }
                };
                None
            }
            CopyFromReg(Source::Physical(register)) => Some(self.register(register, ty)?),
            CopyFromReg(Source::Definition) | Freeze | Pin => operands.pop(),
            Select => Some(operands[0].select(&operands[1], &operands[2])),
        })
    }

    fn control(
        &mut self,
        node: Value,
        opcode: family::Control,
        operands: &[Datum],
    ) -> Result<Flow, Fault> {
        use family::Control::*;
        let b = self.b;
        Ok(match opcode {
            TokenFactor | CallSeqStart(_) | CallSeqEnd | Fence(_) | Prefetch | Label(_) => {
                Flow::Next
            }
            Call(_) if let Opcode::TargetAddress(address, 0) = b.opcode(b.operand(node, 1)) => {
                let Symbol::Named(name) = b.function().addresses[address].symbol.clone() else {
                    return Err(Fault::Trap("only runtime routines have models".into()));
                };
                self.call(&name).map(|()| Flow::Next)?
            }
            Return(_) => Flow::Return,
            Br(target) => Flow::Jump(target),
            BrCond(taken, otherwise) => {
                Flow::Jump(if self.number(&operands[0]) != 0 { taken } else { otherwise })
            }
            Unreachable | Trap | DebugTrap => return Err(Fault::Trap("the program stops".into())),
            Call(_) | TailCall(_) | BrInd | BrJumpTable(_) | LoadLinked | StoreConditional
            | DynamicAlloca(_) | VaStart | VaCopy | FrameAddress(_) | ReturnAddress(_)
            | BrUnwind(..) | EhReturn | ReadCycleCounter | ReadSteadyCounter | GetRounding
            | SetRounding | GetFloatStatus | SetFloatStatus | ThreadPointer | InlineAsm(_)
            | Target(_) | Instruction(_) | Effect(..) | CompareExchange(_) | AtomicUpdate(..)
            | StackMapSite(_) | StackMap => {
                return Err(Fault::Trap("only a real target can run this".into()));
            }
        })
    }

    fn access(
        &mut self,
        node: Value,
        opcode: family::Memory,
        operands: &[Datum],
    ) -> Result<Option<Datum>, Fault> {
        let b = self.b;
        let order = self.floats.0;
        let access = b.place_of(node).access;
        let address = self.number(&operands[operands.len() - 1]);
        self.check_access(&access, address)
            .map_err(|what| Fault::Trap(format!("{access} {what}")))?;
        match opcode {
            family::Memory::Load(_, extension) => {
                let ty = b.ty(node);
                let read = self.memory.read(address, access.size)?;
                let extended = match extension {
                    Extension::Any => self.with_junk_above(&read, ty.bits()),
                    Extension::Zero => read.slice(0, ty.bits()),
                    Extension::Sign => Datum {
                        bits: read.bits.sign_extend(ty.bits()),
                        junk: read.junk.sign_extend(ty.bits()),
                    },
                };
                Ok(Some(extended.packed(ty, order)))
            }
            family::Memory::Store(_) => {
                let integer = operands[0].packed(b.ty(b.operand(node, 1)), order);
                self.memory.write(address, &integer.slice(0, 8 * access.size)).map(|()| None)
            }
        }
    }

    /// Later passes trust what an access says about itself.
    fn check_access(&self, access: &MemRef, address: u64) -> Result<(), &'static str> {
        let is_allowed = access.size.is_power_of_two() && self.b.target.allows_access(access);
        match (access.base, access.offset) {
            _ if !address.is_multiple_of(access.align.bytes()) => {
                Err("is less aligned than it claims")
            }
            _ if self.legality == Legality::Operations && !is_allowed => {
                Err("is not an access that the target has")
            }
            (Base::Stack(slot), Some(offset))
                if self.slots[Slot::new(slot as usize)] + offset as u64 != address =>
            {
                Err("is not where it claims to be")
            }
            _ => Ok(()),
        }
    }

    fn lane_by_lane(&mut self, node: Value, operands: &[Datum]) -> Result<Datum, Fault> {
        let b = self.b;
        let ty = self.ty(node);
        let mut lanes = Vec::new();
        for index in 0..ty.lanes() {
            let mut inputs = Vec::new();
            for (value, datum) in b.operand_list(node).into_iter().zip(operands) {
                let bits = b.bits(value);
                inputs.push((b.ty(value).scalar(), datum.slice(index * bits, bits)));
            }
            lanes.push(self.scalar(b.opcode(node), ty.scalar(), &inputs)?);
        }
        Ok(if lanes.len() == 1 { lanes.remove(0) } else { Datum::join(&lanes) })
    }

    /// One lane of a lane-wise operation. Any junk in its operands marks all of it.
    fn scalar(
        &mut self,
        opcode: Opcode,
        ty: ValueType,
        operands: &[(ValueType, Datum)],
    ) -> Result<Datum, Fault> {
        let mut has_junk = operands.iter().any(|operand| operand.1.has_junk());
        self.followed_junk |=
            has_junk && matches!(opcode, Opcode::Div(_) | Opcode::Rem(_) | Opcode::DivFix(..));
        let floats =
            || operands.iter().map(|(ty, datum)| (*ty, datum.bits.clone())).collect::<Vec<_>>();
        let outcome = match opcode.family() {
            Family::Float(opcode) => self.floats.compute(opcode, &floats()),
            Family::Sign(opcode) => Some(self.floats.sign(opcode, &floats())),
            Family::FloatTest(opcode) => self.floats.test(opcode, ty, &floats()),
            Family::Convert(opcode) => self.floats.convert(opcode, ty, &floats()[0]),
            _ => {
                let words: Vec<_> = operands.iter().map(|operand| operand.1.bits.clone()).collect();
                let mut any = |width| {
                    has_junk = true;
                    self.any(width).bits
                };
                let meaning = integer::meaning(opcode, ty.bits(), &words, &mut any)
                    .expect("the opcode works on lanes");
                if !meaning.traps.is_zero() {
                    return Err(Fault::Trap(format!("traps on {words:?}")));
                }
                meaning.is_junk.is_zero().then_some(LaneResult::Bits(meaning.value))
            }
        };
        let result = match outcome {
            Some(LaneResult::Bits(bits)) => bits.into(),
            Some(LaneResult::Nan) => self.any_nan(ty),
            None => self.any(ty.bits()),
        };
        Ok(result.tainted_if(has_junk))
    }

    /// A quiet NaN whose sign and payload are junk.
    fn any_nan(&mut self, ty: ValueType) -> Datum {
        let nan = self.floats.encode(ty, rustc_apfloat::Float::NAN);
        let any = self.any(ty.bits());
        let format = self.floats.leading(ty, &nan).0;
        if format.bits() != ty.bits() {
            return Datum::from(nan).tainted_if(true);
        }
        let junk = WideInt::low_mask(ty.bits(), format.fraction_bits())
            .or(&WideInt::signed_min(ty.bits()));
        Datum { bits: nan.or(&any.bits.and(&junk)), junk }
    }
}
