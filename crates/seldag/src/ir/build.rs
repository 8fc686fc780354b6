//! Making instructions. Each is checked as it is made, so an error names the line of Rust that is
//! wrong.

use seldag_base::{Diagnostic, WideInt};
use seldag_ir::{BinaryOp, Body, CastOp, DebugRecord, FloatPredicate, IntPredicate, Kind, Type};

use super::handles::{Block, Global, Value};
use super::module::{Module, Result};

/// Where a [`Builder`] puts instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// Before all that is in a block.
    Start(Block),
    /// Just before an instruction.
    Before(Value),
    /// Just after an instruction.
    After(Value),
    /// After all that is in a block.
    End(Block),
}

/// Adds instructions at one place of a function, in the order that they are made.
///
/// A mismatch of types is an error that suggests the cast:
///
/// ```
/// use seldag::ir::{CastOp, Module, Position, Type};
///
/// let mut module = Module::new("narrow", &seldag::Options::new().with_triple("hexagon"))?;
/// let signature = module.function_type(Type::I32, &[Type::int(256)])?;
/// let function = module.add_function("narrow", signature)?;
/// let entry = module.add_block(function)?;
/// let wide = module.parameters(function)[0];
/// let mut builder = module.builder(Position::End(entry))?;
///
/// let error = builder.ret(Some(wide)).unwrap_err();
/// let message = "`%0` has type `i256`, but `i32` is expected; convert it with `trunc`";
/// assert_eq!(error.message(), message);
/// let low = builder.cast(CastOp::Trunc, wide, Type::I32)?;
/// builder.ret(Some(low))?;
/// module.verify()?;
/// # Ok::<(), seldag::Diagnostic>(())
/// ```
#[derive(Debug)]
pub struct Builder<'a> {
    pub(super) module: &'a mut Module,
    block: Block,
    /// How many instructions of the block come after the place.
    following: usize,
    /// The source location of new instructions. At first it is that of their neighbour.
    pub(super) location: Option<seldag_ir::Node>,
    /// Where new calls unwind to.
    pub(super) landing_pad: Option<Block>,
}

/// Building.
impl Module {
    /// A builder that starts at `position`. Making one at the end of a block takes constant time,
    /// as does each instruction that it appends.
    pub fn builder(&mut self, position: Position) -> Result<Builder<'_>> {
        let (block, following, neighbour) = self.find(position)?;
        let location = neighbour
            .and_then(|Value { function, value }| self.body(function).origin(value).debug_node);
        Ok(Builder { module: self, block, following, location, landing_pad: None })
    }

    /// A builder at the end of a block, or before its terminator if it has one.
    pub(super) fn builder_before_exit(&mut self, block: Block) -> Result<Builder<'_>> {
        let following = if self.has_ended(block) { 1 } else { 0 };
        Ok(Builder { module: self, block, following, location: None, landing_pad: None })
    }

    /// The block of a position, how many instructions follow it, and the one beside it.
    fn find(&self, position: Position) -> Result<(Block, usize, Option<Value>)> {
        let length = |block: Block| self.body(block.function).instructions(block.block).len();
        Ok(match position {
            Position::Start(block) => (block, length(block), self.instructions(block).next()),
            Position::End(block) => (block, 0, self.instructions(block).next_back()),
            Position::Before(next) => {
                let (block, index) = self.place_of(next)?;
                (block, length(block) - index, Some(next))
            }
            Position::After(last) => {
                let (block, index) = self.place_of(last)?;
                (block, length(block) - index - 1, Some(last))
            }
        })
    }
}

/// The place.
impl Builder<'_> {
    /// The module, for asking about what has been built.
    pub fn module(&self) -> &Module {
        self.module
    }

    /// The module, for adding globals, names, attributes and the like along the way.
    pub fn module_mut(&mut self) -> &mut Module {
        self.module
    }

    /// The block that it is in.
    pub fn block(&self) -> Block {
        self.block
    }

    /// The function that it is in.
    pub fn function(&self) -> Global {
        self.block.function
    }

    /// Adds an empty block with a name to that function. The builder stays where it is.
    pub fn add_block(&mut self, name: &str) -> Result<Block> {
        self.module.check_name(self.function(), name)?;
        let block = self.module.add_block(self.function())?;
        self.module.set_block_name(block, name)?;
        Ok(block)
    }

    /// Goes on at another place of the same function, with the same source location.
    pub fn move_to(&mut self, position: Position) -> Result {
        let (block, following, _) = self.module.find(position)?;
        self.module.check_block(self.function(), block)?;
        self.block = block;
        self.following = following;
        Ok(())
    }
}

/// Constants.
impl Builder<'_> {
    /// An integer of any width: `number`, truncated or sign-extended.
    pub fn integer(&mut self, ty: Type, number: i64) -> Result<Value> {
        self.require(self.module.checked(ty)?.is_int(), ty, "is not an integer type")?;
        Ok(self.make(|body| body.int(ty, number)))
    }

    /// A `float` or a `double`.
    pub fn float(&mut self, ty: Type, number: f64) -> Result<Value> {
        self.require(ty == Type::F32 || ty == Type::F64, ty, "is neither `float` nor `double`")?;
        let bits =
            if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() };
        let width = self.module.ir.types.bits(ty) as u32;
        Ok(self.make(|body| body.number(ty, &WideInt::from_u64(width, bits))))
    }

    /// The zero of any type, such as a null pointer.
    pub fn zero(&mut self, ty: Type) -> Result<Value> {
        self.require(self.module.ir.types.is_sized(self.module.checked(ty)?), ty, "has no values")?;
        Ok(self.make(|body| body.zero(ty)))
    }

    /// The address of a global.
    pub fn address(&mut self, global: Global) -> Value {
        self.module.unused_globals.remove(&global);
        let ty = Type::pointer(self.module.ir.globals[global.0].address_space);
        self.make(|body| body.constant(Kind::Global(global.0), ty, &[]))
    }
}

/// Instructions.
impl Builder<'_> {
    /// Arithmetic on two values of one type.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
        let ty = self.module.ty(left);
        self.add(Kind::Binary(op), ty, &[(left, ty), (right, ty)], &[])
    }

    /// A float with its sign flipped.
    pub fn negate_float(&mut self, value: Value) -> Result<Value> {
        self.add(Kind::FNeg, self.module.ty(value), &[self.as_it_is(value)], &[])
    }

    /// The value itself, or some fixed value if it is poison.
    pub fn freeze(&mut self, value: Value) -> Result<Value> {
        self.add(Kind::Freeze, self.module.ty(value), &[self.as_it_is(value)], &[])
    }

    /// A conversion to the type `to`.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Result<Value> {
        self.add(Kind::Cast(op), to, &[self.as_it_is(value)], &[])
    }

    /// A comparison of integers or pointers, which gives an `i1`.
    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Result<Value> {
        let ty = self.module.ty(left);
        self.add(Kind::ICmp(predicate), ty.with_scalar(Type::I1), &[(left, ty), (right, ty)], &[])
    }

    /// A comparison of floats, which gives an `i1`.
    pub fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Result<Value> {
        let ty = self.module.ty(left);
        self.add(Kind::FCmp(predicate), ty.with_scalar(Type::I1), &[(left, ty), (right, ty)], &[])
    }

    /// One of two values.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Result<Value> {
        let ty = self.module.ty(if_true);
        let flag = self.module.ty(condition).with_scalar(Type::I1);
        self.add(Kind::Select, ty, &[(condition, flag), (if_true, ty), (if_false, ty)], &[])
    }

    /// A phi with no inputs yet: see [`Module::add_incoming`].
    pub fn phi(&mut self, ty: Type) -> Result<Value> {
        self.add(Kind::Phi, ty, &[], &[])
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, to: Block) -> Result<Value> {
        self.add(Kind::Jump, Type::VOID, &[], &[to])
    }

    /// Ends the block with a choice of two.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Result<Value> {
        self.add(Kind::Branch, Type::VOID, &[(condition, Type::I1)], &[if_true, if_false])
    }

    /// Ends the block with a choice among constant `cases`.
    pub fn switch(
        &mut self,
        key: Value,
        cases: &[(Value, Block)],
        otherwise: Block,
    ) -> Result<Value> {
        let ty = self.module.ty(key);
        let mut operands = vec![(key, ty)];
        let mut targets = vec![otherwise];
        for &(case, target) in cases {
            operands.push((case, ty));
            targets.push(target);
        }
        self.add(Kind::Switch, Type::VOID, &operands, &targets)
    }

    /// Ends the block with a jump to the [address](super::Constant::BlockAddress) of one of `targets`.
    pub fn indirect_jump(&mut self, address: Value, targets: &[Block]) -> Result<Value> {
        self.add(Kind::IndirectBr, Type::VOID, &[self.as_pointer(address)], targets)
    }

    /// Ends the block by returning.
    pub fn ret(&mut self, value: Option<Value>) -> Result<Value> {
        let result =
            self.module.ir.types.signature(self.module.global_type(self.block.function)).result;
        self.add(Kind::Return, Type::VOID, value.map(|value| (value, result)).as_slice(), &[])
            .map_err(|error| self.advise_for_c(self.function(), error, "c_return"))
    }

    /// Ends a block that control never leaves.
    pub fn unreachable(&mut self) -> Result<Value> {
        self.add(Kind::Unreachable, Type::VOID, &[], &[])
    }
}

/// An operand, with the type that it must have.
type ExpectedOperand = (Value, Type);

impl Builder<'_> {
    pub(super) fn body(&mut self) -> &mut Body {
        self.module.body_mut(self.block.function)
    }

    pub(super) fn make(&mut self, make: impl FnOnce(&mut Body) -> seldag_ir::Value) -> Value {
        Value { function: self.block.function, value: make(self.body()) }
    }

    /// Says that an error has happened here.
    pub(super) fn blame(&self, error: Diagnostic) -> Diagnostic {
        let function = self.module.global_name(self.function());
        error.in_function(&*function).in_block(self.module.block_name(self.block))
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.blame(self.module.error(self.function(), message))
    }

    /// The type of a C function in IR may look nothing like its prototype.
    pub(super) fn advise_for_c(
        &self,
        function: Global,
        error: Diagnostic,
        method: &str,
    ) -> Diagnostic {
        if !self.module.c_signatures.contains_key(&function) {
            return error;
        }
        let name = self.module.global_name(function);
        self.error(format!("{}; `@{name}` has a C prototype, so use `{method}`", error.message()))
    }

    pub(super) fn require(&self, holds: bool, ty: Type, problem: &str) -> Result {
        if holds { Ok(()) } else { Err(self.blame(self.module.complaint(ty, problem))) }
    }

    pub(super) fn as_it_is(&self, value: Value) -> ExpectedOperand {
        (value, self.module.ty(value))
    }

    pub(super) fn as_pointer(&self, value: Value) -> ExpectedOperand {
        let ty = self.module.ty(value);
        (value, if ty.is_pointer() { ty } else { Type::PTR })
    }

    pub(super) fn check_operand(&self, (operand, ty): ExpectedOperand) -> Result {
        self.module.check_operand(self.function(), operand, ty).map_err(|error| self.blame(error))
    }

    pub(super) fn add(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[ExpectedOperand],
        successors: &[Block],
    ) -> Result<Value> {
        let value = self.create(kind, ty, operands)?;
        self.set_successors(value, successors)?;
        self.insert(value)
    }

    pub(super) fn create(
        &mut self,
        kind: Kind,
        ty: Type,
        operands: &[ExpectedOperand],
    ) -> Result<Value> {
        self.module.checked(ty).map_err(|error| self.blame(error))?;
        for &operand in operands {
            self.check_operand(operand)?;
        }
        let operands: Vec<_> = operands.iter().map(|operand| operand.0.value).collect();
        Ok(self.make(|body| body.create(kind, ty, &operands)))
    }

    pub(super) fn set_successors(&mut self, terminator: Value, successors: &[Block]) -> Result {
        for &successor in successors {
            self.module.check_block(self.function(), successor).map_err(|it| self.blame(it))?;
        }
        let blocks: Vec<_> = successors.iter().map(|successor| successor.block).collect();
        self.body().set_targets(terminator.value, &blocks);
        Ok(())
    }

    /// The instructions of the block that come before the place, and those after it.
    fn split(&self) -> (&[seldag_ir::Value], &[seldag_ir::Value]) {
        let all = self.module.body(self.function()).instructions(self.block.block);
        // Instructions may have been removed through `module_mut`.
        all.split_at(all.len().saturating_sub(self.following))
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.split().1.is_empty()
    }

    pub(super) fn is_before_terminator(&self) -> bool {
        self.split().1.len() == 1 && self.module.has_ended(self.block)
    }

    /// An error if the place is after a terminator.
    pub(super) fn check_open(&self) -> Result {
        let body = self.module.body(self.function());
        if self.split().0.last().is_some_and(|&last| body.kind(last).is_terminator()) {
            let name = self.module.block_name(self.block);
            return Err(self.error(format!("the block `{name}` has ended before this place")));
        }
        Ok(())
    }

    pub(super) fn check_insertion(&self, instruction: Value) -> Result {
        self.module.check_instruction(instruction).map_err(|error| self.blame(error))?;
        self.check_open()
    }

    pub(super) fn insert(&mut self, instruction: Value) -> Result<Value> {
        self.check_insertion(instruction)?;
        let block = self.block;
        let position = self.split().0.len();
        let origin = seldag_ir::Origin { offset: 0, debug_node: self.location };
        let is_phi = self.body().kind(instruction.value) == Kind::Phi;
        if self.is_at_end()
            && !is_phi
            && let Some(records) = self.module.waiting_records.remove(&block)
        {
            let place = |record| DebugRecord { before: instruction.value, ..record };
            self.body().debug_records_mut().extend(records.into_iter().map(place));
        }
        self.body().set_origin(instruction.value, origin);
        self.body().insert(block.block, position, instruction.value);
        Ok(instruction)
    }

    /// Puts a debug record before the next instruction that is no phi, now or once there is one.
    pub(super) fn add_record(&mut self, record: DebugRecord) -> Result {
        self.check_open()?;
        let body = self.module.body(self.function());
        match self.split().1.iter().find(|&&next| body.kind(next) != Kind::Phi) {
            Some(&before) => self.body().debug_records_mut().push(DebugRecord { before, ..record }),
            None => self.module.waiting_records.entry(self.block).or_default().push(record),
        }
        Ok(())
    }
}
