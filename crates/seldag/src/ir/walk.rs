//! Questions about a module. Names and uses come from one pass over a function, which is kept until
//! it changes.

use std::borrow::Cow;

use seldag_base::IndexVec;
use seldag_ir::{
    BinaryOp, Body, CastOp, FloatPredicate, IntPredicate, Kind, Linkage, LocalNames, Printer, Type,
};

use super::handles::{Block, Global, Use, Value};
use super::module::{FunctionSurvey, Module};

/// What a value is. Operands are in the order of the text, except that a callee comes after the
/// arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Opcode {
    /// A parameter.
    Parameter,
    /// A number, an address, an aggregate or an expression of these. See [`Module::as_integer`] and
    /// [`Module::as_global`].
    Constant,
    /// `add`, `fmul` and the like.
    Binary(BinaryOp),
    /// `trunc`, `ptrtoint` and the like.
    Cast(CastOp),
    /// `icmp`.
    ICmp(IntPredicate),
    /// `fcmp`.
    FCmp(FloatPredicate),
    /// `call` or `invoke`. See [`Module::callee`] and [`Module::arguments`].
    Call,
    /// `load`.
    Load,
    /// `store`.
    Store,
    /// `alloca`.
    Alloca,
    /// `getelementptr`.
    GetElementPtr,
    /// `select`.
    Select,
    /// `phi`. See [`Module::targets`].
    Phi,
    /// `br`, with a condition or without. See [`Module::targets`].
    Branch,
    /// `switch`.
    Switch,
    /// `ret`.
    Return,
    /// Any other instruction, by its keyword.
    Other(&'static str),
}

/// Globals.
impl Module {
    /// Every variable, alias and function.
    pub fn globals(&self) -> impl Iterator<Item = Global> + use<> {
        self.ir.globals.indices().map(Global)
    }

    /// Every function. One that is only declared has no [`blocks`](Self::blocks).
    pub fn functions(&self) -> impl Iterator<Item = Global> {
        self.globals().filter(|global| self.ir.globals[global.0].as_function().is_some())
    }

    /// The global with this name, which has no `@`.
    pub fn global(&self, name: &str) -> Option<Global> {
        self.ir.global_named(name.as_bytes()).map(Global)
    }

    /// A global's name without its `@`. It is empty for one that only has a number.
    pub fn global_name(&self, global: Global) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.ir.globals[global.0].name)
    }

    /// The type of a function, or of a variable's contents.
    pub fn global_type(&self, global: Global) -> Type {
        self.ir.globals[global.0].value_type
    }

    /// How the linker treats a global.
    pub fn linkage(&self, global: Global) -> Linkage {
        self.ir.globals[global.0].linkage
    }
}

/// Blocks and values.
impl Module {
    /// The blocks of a function, with the entry first.
    pub fn blocks(&self, function: Global) -> impl Iterator<Item = Block> + use<> {
        self.held(function)
            .map(Body::blocks)
            .into_iter()
            .flatten()
            .map(move |block| Block { function, block })
    }

    /// The parameters of a function that has blocks. For those of a C prototype, see
    /// [`c_parameters`](super::Builder::c_parameters).
    pub fn parameters(&self, function: Global) -> Vec<Value> {
        values(function, self.held(function).map_or(&[], Body::parameters)).collect()
    }

    /// The instructions of a block, in order.
    pub fn instructions(
        &self,
        Block { function, block }: Block,
    ) -> impl DoubleEndedIterator<Item = Value> {
        values(function, self.body(function).instructions(block))
    }

    /// The instructions of all the blocks of a function, in order.
    pub fn code(&self, function: Global) -> impl Iterator<Item = Value> {
        self.blocks(function).flat_map(|block| self.instructions(block))
    }

    /// The block that an instruction is in, unless it has been removed.
    pub fn block_of(&self, Value { function, value }: Value) -> Option<Block> {
        self.body(function).block_of(value).map(|block| Block { function, block })
    }

    /// What a value is.
    pub fn opcode(&self, Value { function, value }: Value) -> Opcode {
        match self.body(function).kind(value) {
            _ if self.body(function).is_constant(value) => Opcode::Constant,
            kind if kind.call().is_some() => Opcode::Call,
            Kind::Parameter(_) => Opcode::Parameter,
            Kind::Binary(op) => Opcode::Binary(op),
            Kind::Cast(op) => Opcode::Cast(op),
            Kind::ICmp(predicate) => Opcode::ICmp(predicate),
            Kind::FCmp(predicate) => Opcode::FCmp(predicate),
            Kind::Load(_) => Opcode::Load,
            Kind::Store(_) => Opcode::Store,
            Kind::Alloca { .. } => Opcode::Alloca,
            Kind::GetElementPtr(_) => Opcode::GetElementPtr,
            Kind::Select => Opcode::Select,
            Kind::Phi => Opcode::Phi,
            Kind::Jump | Kind::Branch => Opcode::Branch,
            Kind::Switch => Opcode::Switch,
            Kind::Return => Opcode::Return,
            other => Opcode::Other(other.keyword()),
        }
    }

    /// The type of a value. That of a call is its result's, which may be [`Type::VOID`].
    pub fn ty(&self, Value { function, value }: Value) -> Type {
        self.body(function).ty(value)
    }

    /// The operands of an instruction, or the parts of a constant. The blocks that it names are not
    /// among them.
    pub fn operands(&self, Value { function, value }: Value) -> Vec<Value> {
        values(function, self.body(function).operands(value)).collect()
    }

    /// The successors of a terminator, or the block that each operand of a phi comes from.
    pub fn targets(&self, instruction: Value) -> Vec<Block> {
        let Value { function, value } = instruction;
        if self.block_of(instruction).is_none() {
            return Vec::new();
        }
        self.body(function).targets(value).iter().map(|&block| Block { function, block }).collect()
    }

    /// The function that a value calls, if it is a direct call.
    pub fn callee(&self, Value { function, value }: Value) -> Option<Global> {
        let body = self.body(function);
        if let Some(callee) = body.callee(value) {
            return body.as_global(callee).map(Global);
        }
        let intrinsic = body.call_site(body.kind(value).call()?).name?;
        self.ir.global_named(body.bytes(intrinsic)).map(Global)
    }

    /// The arguments of a call. Other values have none.
    pub fn arguments(&self, Value { function, value }: Value) -> Vec<Value> {
        let body = self.body(function);
        if body.kind(value).call().is_none() {
            return Vec::new();
        }
        values(function, body.arguments(value)).collect()
    }

    /// An integer constant, sign-extended, if it fits.
    pub fn as_integer(&self, Value { function, value }: Value) -> Option<i64> {
        self.body(function).as_i64(value)
    }

    /// The global whose address a constant is.
    pub fn as_global(&self, Value { function, value }: Value) -> Option<Global> {
        self.body(function).as_global(value).map(Global)
    }

    /// The operands that a value is, in the order of the code.
    pub fn uses(&self, Value { function, value }: Value) -> &[Use] {
        &self.survey(function).uses[value]
    }

    /// A value as the printed module spells it where it is used: `%47`, `%sum`, `@main` or `1`.
    /// Edits renumber.
    pub fn name(&self, Value { function, value }: Value) -> String {
        Printer::new(&self.ir).value_text(self.body(function), &self.survey(function).names, value)
    }

    /// The same for a block, such as `%loop`.
    pub fn block_name(&self, Block { function, block }: Block) -> String {
        self.survey(function).names.block(self.body(function), block).to_string()
    }

    /// A whole instruction without its metadata, such as `%47 = call i256 @test()`. For another
    /// value, its name.
    pub fn text(&self, instruction: Value) -> String {
        let Value { function, value } = instruction;
        match self.block_of(instruction) {
            Some(_) => Printer::new(&self.ir).instruction_text(
                self.body(function),
                &self.survey(function).names,
                value,
            ),
            None => self.name(instruction),
        }
    }

    fn survey(&self, function: Global) -> &FunctionSurvey {
        self.surveys[function.0].get_or_init(|| {
            let body = self.body(function);
            let mut uses = IndexVec::filled(Vec::new(), body.value_count());
            for user in self.code(function) {
                for (position, &operand) in body.operands(user.value).iter().enumerate() {
                    uses[operand].push(Use { user, position });
                }
            }
            FunctionSurvey { names: LocalNames::new(body), uses }
        })
    }
}

fn values(function: Global, list: &[seldag_ir::Value]) -> impl DoubleEndedIterator<Item = Value> {
    list.iter().map(move |&value| Value { function, value })
}
