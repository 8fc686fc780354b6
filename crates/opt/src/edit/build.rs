//! Makes new instructions, as a list that a pass then puts in a block.

use seldag_base::Align;
use seldag_ir::{
    Access, Block, Body, CallSite, CastOp, Flags, FunctionFlags, Intrinsic, Kind, Origin,
    ParameterAttributes, Type, TypeKind, Value,
};

use super::editor::Editor;

impl Editor<'_> {
    /// The integer that indexes a pointer of this type.
    pub(crate) fn index_type(&self, pointer: Type) -> Type {
        let space = if let TypeKind::Pointer(space) = pointer.scalar().kind() { space } else { 0 };
        Type::int(self.types().layout().pointer(space).index_bits)
    }

    /// The constant that is `offset` bytes into a global.
    pub(crate) fn constant_address(&mut self, global: Value, offset: i64) -> Value {
        if offset == 0 {
            return global;
        }
        if let Some(&known) = self.addresses.get(&(global, offset)) {
            return known;
        }
        let ty = self.ty(global);
        let index_type = self.index_type(ty);
        let index = self.body.int(index_type, offset);
        let address = self.body.constant(Kind::GetElementPtr(Type::I8), ty, &[global, index]);
        self.addresses.insert((global, offset), address);
        address
    }

    /// A stack object of `size` bytes, in no block yet.
    pub(crate) fn new_alloca(&mut self, pointer: Type, size: u64, align: Align) -> Value {
        let element = self.types().array(Type::I8, size);
        self.new_typed_alloca(pointer, element, align)
    }

    pub(crate) fn new_typed_alloca(&mut self, pointer: Type, element: Type, align: Align) -> Value {
        let one = self.body.int(Type::I32, 1);
        self.body.create(Kind::Alloca { element, align }, pointer, &[one])
    }

    /// Puts instructions at the start of the function.
    pub(crate) fn prepend_to_entry(&mut self, mut instructions: Vec<Value>) {
        instructions.extend(self.body.take_instructions(Body::ENTRY));
        self.body.set_instructions(Body::ENTRY, instructions);
    }

    /// Puts instructions just before the terminator of a block.
    pub(crate) fn insert_at_end(&mut self, block: Block, instructions: &[Value]) {
        let terminator = self.body.pop(block).expect("a block ends in a terminator");
        for &instruction in instructions {
            self.body.push(block, instruction);
        }
        self.body.push(block, terminator);
    }

    /// Puts each phi at the start of its block.
    pub(crate) fn insert_phis(&mut self, mut phis: Vec<(Block, Value)>) {
        phis.sort_by_key(|&(block, _)| block);
        for group in phis.chunk_by(|first, second| first.0 == second.0) {
            let block = group[0].0;
            let mut instructions: Vec<Value> = group.iter().map(|&(_, phi)| phi).collect();
            instructions.extend(self.body.take_instructions(block));
            self.body.set_instructions(block, instructions);
        }
    }

    /// Takes the line from an instruction that moves to where a debugger would not expect it.
    pub(crate) fn forget_line(&mut self, instruction: Value) {
        let origin = Origin { debug_node: None, ..self.origin(instruction) };
        self.body.set_origin(instruction, origin);
    }
}

/// Appends new instructions to a list.
pub(crate) struct Builder<'b, 'a> {
    pub(crate) editor: &'b mut Editor<'a>,
    list: &'b mut Vec<Value>,
    origin: Origin,
}

impl<'b, 'a> Builder<'b, 'a> {
    /// The new instructions have the source location of `model`.
    pub(crate) fn new(editor: &'b mut Editor<'a>, list: &'b mut Vec<Value>, model: Value) -> Self {
        let origin = editor.origin(model);
        Self { editor, list, origin }
    }

    pub(crate) fn add(&mut self, kind: Kind, ty: Type, operands: &[Value]) -> Value {
        let instruction = self.editor.body.create(kind, ty, operands);
        self.editor.body.set_origin(instruction, self.origin);
        self.list.push(instruction);
        instruction
    }

    pub(crate) fn int(&mut self, ty: Type, number: i64) -> Value {
        self.editor.body.int(ty, number)
    }

    /// The value itself, if it has that type.
    pub(crate) fn cast(&mut self, op: CastOp, ty: Type, value: Value) -> Value {
        if self.editor.ty(value) == ty { value } else { self.add(Kind::Cast(op), ty, &[value]) }
    }

    /// A place within the object that `pointer` points into.
    pub(crate) fn offset(&mut self, pointer: Value, offset: u64) -> Value {
        if offset == 0 {
            return pointer;
        }
        let ty = self.editor.ty(pointer);
        let index = self.int(self.editor.index_type(ty), offset as i64);
        let address = self.add(Kind::GetElementPtr(Type::I8), ty, &[pointer, index]);
        self.editor.body.set_flags(address, Flags::IN_BOUNDS | Flags::NO_SIGNED_WRAP);
        address
    }

    pub(crate) fn load(&mut self, ty: Type, pointer: Value, align: Align) -> Value {
        self.add(Kind::Load(Access::plain(align)), ty, &[pointer])
    }

    pub(crate) fn store(&mut self, value: Value, pointer: Value, align: Align) -> Value {
        self.add(Kind::Store(Access::plain(align)), Type::VOID, &[value, pointer])
    }

    /// A call of an intrinsic that is overloaded on the types of `overloaded`.
    pub(crate) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        result: Type,
        arguments: &[Value],
        overloaded: &[Type],
    ) -> Value {
        let mut name = format!("llvm.{}", intrinsic.name());
        for ty in overloaded {
            name += &match ty.kind() {
                TypeKind::Pointer(space) => format!(".p{space}"),
                _ => format!(".{ty:?}"),
            };
        }
        let parameters: Vec<Type> = arguments.iter().map(|&value| self.editor.ty(value)).collect();
        let site = CallSite {
            signature: self.editor.types().function(result, &parameters, false),
            convention: Default::default(),
            tail: Default::default(),
            flags: FunctionFlags::NO_UNWIND | FunctionFlags::WILL_RETURN,
            result: ParameterAttributes::default(),
            arguments: vec![ParameterAttributes::default(); arguments.len()],
            name: Some(self.editor.body.add_bytes(name.as_bytes())),
            strings: None,
            source_location: None,
        };
        let call = self.editor.body.add_call_site(site);
        self.add(Kind::Intrinsic(intrinsic, call), result, arguments)
    }

    /// `llvm.lifetime.start` or `llvm.lifetime.end`.
    pub(crate) fn marker(&mut self, marker: Intrinsic, alloca: Value) {
        let ty = self.editor.ty(alloca);
        self.intrinsic(marker, Type::VOID, &[alloca], &[ty]);
    }

    pub(crate) fn memcpy(&mut self, to: (Value, Align), from: (Value, Align), size: u64) {
        let pointers = [self.editor.ty(to.0), self.editor.ty(from.0)];
        let word = self.editor.index_type(pointers[0]);
        let arguments = [to.0, from.0, self.int(word, size as i64), self.int(Type::I1, 0)];
        let overloaded = [pointers[0], pointers[1], word];
        let copy = self.intrinsic(Intrinsic::Memcpy, Type::VOID, &arguments, &overloaded);
        self.editor.set_argument_align(copy, 0, to.1);
        self.editor.set_argument_align(copy, 1, from.1);
    }

    /// A copy of an instruction, with other operands.
    pub(crate) fn duplicate(&mut self, original: Value, operands: &[Value]) -> Value {
        let copy = self.editor.body.duplicate(original, operands);
        self.list.push(copy);
        copy
    }
}

impl Editor<'_> {
    /// What a call promises about the alignment of a pointer that it passes.
    pub(crate) fn argument_align(&self, call: Value, position: usize) -> Align {
        let site = self.call_site(self.kind(call).call().expect("it is a call"));
        site.arguments[position].align.unwrap_or(Align::BYTE)
    }

    /// Makes this all that a call promises about a pointer that it passes.
    pub(crate) fn set_argument_align(&mut self, call: Value, position: usize, align: Align) {
        let site = self.kind(call).call().expect("it is a call");
        self.body.call_site_mut(site).arguments[position] =
            ParameterAttributes { align: Some(align), ..ParameterAttributes::default() };
    }
}
