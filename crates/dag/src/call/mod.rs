//! Lowering both sides of a call: formal arguments and returns, actual arguments and results.
//!
//! ```text
//! r = call f(x)     =>     CallSeqStart
//!                          CopyToReg r0, x
//!                          Call f
//!                          CallSeqEnd
//!                          r = CopyFromReg r0
//! ```
//!
//! The target only says where each [`Part`] goes. Calls of the IR and the legalizer's runtime calls
//! share this code.

mod carriers;
pub(crate) mod lowerer;
mod parts;
mod runtime;
mod variadic;

use seldag_base::{Align, Base, MemRef};
use seldag_machine::{FrameFeatures, PhysicalRegister, Units};
use smallvec::SmallVec;

use crate::call::lowerer::CallLowering;
use crate::graph::dag::{Extra, Value, Values};
use crate::graph::fields::{Destination, ExtraId, Source};
use crate::graph::memory::Place;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::{CHAIN, GLUE, ValueType};
use crate::lowering::action::{Action, Operation};
use crate::lowering::convention::{Assignment, Attributes, Carrier, Field, Location, Part};

/// A call to be made.
#[non_exhaustive]
pub struct Call<'a> {
    /// The address to call.
    pub callee: Value,
    /// Each field of each argument, with its value.
    pub arguments: &'a [(Field, Value)],
    /// The fields of the result.
    pub results: &'a [Field],
    /// Registers that are read after the call besides the results, such as those that hold an
    /// exception.
    pub also_defined: &'a [PhysicalRegister],
    /// Whether the callee takes unnamed arguments.
    pub is_variadic: bool,
}

impl<'a> Call<'a> {
    /// A call that defines no register but its results.
    pub fn new(callee: Value, arguments: &'a [(Field, Value)], results: &'a [Field]) -> Self {
        Self { callee, arguments, results, also_defined: &[], is_variadic: false }
    }

    fn fields(&self) -> impl Iterator<Item = Field> {
        self.arguments.iter().map(|&(field, _)| field)
    }

    fn values(&self) -> impl Iterator<Item = Value> {
        self.arguments.iter().map(|&(_, value)| value)
    }
}

/// How the function being compiled hands back its result.
pub enum ResultPassing {
    /// Its parts, and the register of each.
    Registers(Vec<Part>, Vec<PhysicalRegister>),
    /// Its fields, and the hidden pointer that they are stored through.
    Memory(Vec<Field>, Value),
    /// The body writes it through this `sret` parameter, which the convention wants back.
    Parameter(Value),
}

/// What the entry of a function receives.
pub struct FunctionEntry {
    /// Follows the reading of the parameters.
    pub chain: Value,
    /// The value of each field of the parameters.
    pub parameters: Values,
    /// Where the result goes.
    pub result: ResultPassing,
    /// The parameters, cut to the size of registers.
    pub parts: Vec<Part>,
    /// Where each of those parts arrives.
    pub assignment: Assignment,
    /// The memory that the arguments on the stack take.
    pub incoming: Incoming,
}

/// The memory that a caller set aside for the arguments, which a tail call may take over.
#[derive(Default)]
pub struct Incoming {
    stack_bytes: u32,
    references: Values,
}

impl CallLowering<'_> {
    /// Reads the formal arguments. `incoming` is [`Base::Constant`] if those on the stack never
    /// change.
    pub fn lower_entry(
        &self,
        parameters: &[Field],
        results: &[Field],
        incoming: Base,
    ) -> FunctionEntry {
        let result_parts = self.parts(results.iter().copied());
        let registers = self.target.assign_results(&result_parts);
        let parts = self.argument_parts(parameters.iter().copied(), registers.is_none());
        let assignment = self.target.assign_arguments(&parts);
        let mut chain = Value::ENTRY;
        // Registers first, before anything can clobber them.
        let mut values = Values::from_elem(chain, parts.len());
        for ((part, location), value) in parts.iter().zip(&assignment.locations).zip(&mut values) {
            if let Location::Register(register) = *location {
                (*value, chain) = self.copy_from_register(chain, register, part.ty);
            }
        }
        for ((part, location), value) in parts.iter().zip(&assignment.locations).zip(&mut values) {
            if let Location::Stack(offset) = *location {
                *value = self.incoming_part(part, offset, incoming);
            }
        }
        let chain = self.follow_overflow(chain, &parts, &mut values);
        let mut parameters = self.join_parts(&parts, &values);
        let references =
            carriers::references(&parts, &mut parameters).map(|(_, address)| *address).collect();
        let incoming = Incoming { stack_bytes: assignment.stack_bytes, references };
        let chain = self.follow_references(chain, &parts, &mut parameters);
        let result = match registers {
            Some(_) if let Some(pointer) = self.returned_parameter(&parts, &values) => {
                ResultPassing::Parameter(pointer)
            }
            Some(registers) => ResultPassing::Registers(result_parts, registers),
            None => ResultPassing::Memory(results.to_vec(), parameters.remove(0)),
        };
        FunctionEntry { chain, parameters, result, parts, assignment, incoming }
    }

    fn returned_parameter(&self, parts: &[Part], values: &[Value]) -> Option<Value> {
        self.target.returned_pointer_register()?;
        Some(values[parts.iter().position(|part| part.whole.attributes.is_result_pointer)?])
    }

    fn incoming_part(&self, part: &Part, offset: u32, base: Base) -> Value {
        let by_value = part.copied_bytes();
        let size = by_value.map_or(part.ty.bytes(), |(size, _)| size);
        let address = self.incoming_address(offset, size);
        if by_value.is_some() {
            return address;
        }
        let access =
            MemRef::new(base, None, size, self.target.stack_align().at_offset(offset.into()));
        let access = MemRef { is_dereferenceable: true, ..access };
        self.load(Value::ENTRY, part.ty, Place { address, access }).0
    }

    /// Ends a block by returning `values`, one for each field of the result.
    pub fn lower_return(&self, mut chain: Value, passing: &ResultPassing, values: &[Value]) {
        let mut copies = Vec::new();
        match passing {
            ResultPassing::Registers(parts, registers) => {
                let pieces = self.cut_into_parts(parts, values.iter().copied());
                copies.extend(registers.iter().copied().zip(pieces));
            }
            ResultPassing::Memory(fields, address) => {
                chain = self.store_results(chain, fields, *address, values);
                copies.extend(self.target.returned_pointer_register().zip(Some(*address)));
            }
            ResultPassing::Parameter(address) => {
                copies.extend(self.target.returned_pointer_register().zip(Some(*address)));
            }
        }
        let operands = self.copy_to_registers(chain, None, &copies);
        self.unfolded(Opcode::Return(self.register_lists(&copies, &[])), &[CHAIN], &operands);
    }

    /// Writes the fields of a result through the hidden pointer, and gives the chain after that.
    fn store_results(
        &self,
        chain: Value,
        fields: &[Field],
        address: Value,
        values: &[Value],
    ) -> Value {
        let access = MemRef::new(Base::Unknown, None, 0, self.result_align(fields));
        let whole = Place { address, access };
        let mut stores = Values::new();
        for (field, &value) in fields.iter().zip(values) {
            let stored = self.sign_extend(value, self.target.stored_result_type(field.ty));
            stores.push(self.store(chain, stored, self.part_of(whole, field.offset, 0)));
        }
        self.token_factor(&stores)
    }

    /// Reads the fields of a result that a callee left in `memory`. Gives the chain, and the
    /// values.
    fn load_results(&self, chain: Value, fields: &[Field], memory: Place) -> (Value, Values) {
        let mut results = Values::new();
        let mut loads = Values::new();
        for field in fields {
            let place = self.part_of(memory, field.offset, 0);
            let (stored, after) = self.load(chain, self.target.stored_result_type(field.ty), place);
            results.push(self.truncate(stored, field.ty));
            loads.push(after);
        }
        (self.token_factor(&loads), results)
    }

    /// Makes a call. Gives the chain after it, and the value of each field of the result and of
    /// each other register.
    pub(crate) fn call(&self, chain: Value, call: &Call) -> (Value, Values) {
        let result_parts = self.parts(call.results.iter().copied());
        let registers = self.target.assign_results(&result_parts);
        let memory = match registers {
            Some(_) => None,
            None => Some(self.result_temporary(call.results)),
        };
        let parts = self.argument_parts(call.fields(), memory.is_some());
        let hidden = memory.map(|place| place.address);
        let mut fields: Values = hidden.into_iter().chain(call.values()).collect();
        let chain = self.pass_references(chain, &parts, &mut fields);
        let mut values = self.cut_into_parts(&parts, fields);
        let chain = self.pass_overflow(chain, &parts, &mut values);
        let assignment = self.target.assign_arguments(&parts);

        let chain = self.pass_on_stack(chain, &parts, &values, &assignment);
        let mut copies = register_copies(&assignment, &values);
        self.add_variadic_count(call, &mut copies);
        let operands = self.copy_to_registers(chain, Some(call.callee), &copies);
        let types = result_parts.iter().map(|part| part.ty);
        let mut defined: Vec<_> = registers.unwrap_or_default().into_iter().zip(types).collect();
        let part_count = defined.len();
        // A register that also holds a part of the result is read once, for both.
        let mut others = SmallVec::<[usize; 2]>::new();
        for &register in call.also_defined {
            let wanted = (register, self.pointer_type());
            if !defined.contains(&wanted) {
                defined.push(wanted);
            }
            others.extend(defined.iter().position(|&known| known == wanted));
        }
        let opcode = Opcode::Call(self.register_lists(&copies, &defined));
        let node = self.unfolded(opcode, &[CHAIN, GLUE], &operands);
        let end = self.unfolded(Opcode::CallSeqEnd, &[CHAIN, GLUE], &[node, node.result(1)]);

        let mut chain = end;
        let mut glue = end.result(1);
        let mut values = Values::new();
        for (register, ty) in defined {
            let opcode = Opcode::CopyFromReg(Source::Physical(register));
            let copy = self.unfolded(opcode, &[ty, CHAIN, GLUE], &[chain, glue]);
            chain = copy.result(1);
            glue = copy.result(2);
            values.push(copy);
        }
        let (chain, mut results) = match memory {
            Some(memory) => self.load_results(chain, call.results, memory),
            None => (chain, self.join_parts(&result_parts, &values[..part_count])),
        };
        results.extend(others.iter().map(|&position| values[position]));
        (chain, results)
    }

    /// Ends a block by jumping to a callee that has this function's signature, and so takes over
    /// its stack arguments. `forwarded` are the registers that may hold unnamed arguments, with
    /// their values.
    pub fn lower_required_tail_call(
        &self,
        mut chain: Value,
        call: &Call,
        result: &ResultPassing,
        incoming: &Incoming,
        forwarded: &[(PhysicalRegister, Value)],
    ) {
        let hidden =
            if let ResultPassing::Memory(_, address) = *result { Some(address) } else { None };
        let parts = self.argument_parts(call.fields(), hidden.is_some());
        let mut fields: Values = hidden.into_iter().chain(call.values()).collect();
        if parts.iter().any(|part| matches!(part.carrier, Carrier::Overflow { .. })) {
            return self.refuse("a `musttail` call with a vector that is only partly in registers");
        }
        chain = self.reuse_references(chain, &parts, &mut fields, &incoming.references);
        let values = self.cut_into_parts(&parts, fields);
        let assignment = self.target.assign_arguments(&parts);
        if assignment.stack_bytes > incoming.stack_bytes {
            return self.refuse("a `musttail` call with more stack arguments than its caller has");
        }
        // Everything is read before anything is overwritten.
        let mut writes = Vec::new();
        for ((part, &value), location) in parts.iter().zip(&values).zip(&assignment.locations) {
            let Location::Stack(offset) = *location else { continue };
            let mut saved = None;
            if let Some((size, align)) = part.copied_bytes() {
                let temporary = self.temporary(size);
                let access = MemRef::new(Base::Unknown, None, size, align);
                chain = self.copy(chain, temporary, Place { address: value, access });
                saved = Some(temporary);
            }
            writes.push((offset, value, saved));
        }
        for (offset, value, saved) in writes {
            let size = saved.map_or(self.ty(value).bytes(), |saved| saved.access.size);
            let align = self.target.stack_align().at_offset(offset.into());
            let access = MemRef::new(Base::Unknown, None, size, align);
            let place = Place { address: self.incoming_address(offset, size), access };
            chain = match saved {
                Some(saved) => self.copy(chain, place, saved),
                None => self.store(chain, value, place),
            };
        }
        let mut copies = register_copies(&assignment, &values);
        for &(register, value) in forwarded {
            // A thunk's callee may name arguments that the thunk does not.
            if copies.iter().all(|copy| !self.units(copy.0).intersects(self.units(register))) {
                copies.push((register, value));
            }
        }
        self.jump_to(chain, call, copies);
    }

    fn units(&self, register: PhysicalRegister) -> Units {
        self.target.tables().registers[register].units
    }

    fn add_variadic_count(&self, call: &Call, copies: &mut Vec<(PhysicalRegister, Value)>) {
        if !call.is_variadic {
            return;
        }
        let taken = copies.iter().fold(Units::NONE, |all, copy| all | self.units(copy.0));
        if let Some((register, count)) = self.target.variadic_count(taken) {
            copies.push((register, self.constant(self.pointer_type(), count.into())));
        }
    }

    fn jump_to(&self, chain: Value, call: &Call, mut copies: Vec<(PhysicalRegister, Value)>) {
        self.add_variadic_count(call, &mut copies);
        let operands = self.copy_to_registers(chain, Some(call.callee), &copies);
        self.unfolded(Opcode::TailCall(self.register_lists(&copies, &[])), &[CHAIN], &operands);
    }

    /// Ends a block by jumping to the callee, if everything travels in registers, and tells whether
    /// it did. The caller has checked that the callee's result is this function's.
    pub fn try_tail_call(&self, chain: Value, call: &Call) -> bool {
        // A result in a reserved register must be taken from there, even if nothing reads it.
        let reserved = self.target.tables().registers.reserved;
        let results = self.target.assign_results(&self.parts(call.results.iter().copied()));
        if results.is_none_or(|all| all.iter().any(|&it| self.units(it).intersects(reserved))) {
            return false;
        }
        let parts = self.parts(call.fields());
        let assignment = self.target.assign_arguments(&parts);
        let jump = Operation {
            opcode: Opcode::TailCall(ExtraId::new(0)),
            result: CHAIN,
            operand: self.pointer_type(),
        };
        if assignment.locations.iter().any(|location| matches!(location, Location::Stack(_)))
            || parts
                .iter()
                .any(|part| matches!(part.carrier, Carrier::Reference | Carrier::Overflow { .. }))
            || self.target.action(jump) == Action::Expand
        {
            return false;
        }
        let values = self.cut_into_parts(&parts, call.values());
        self.jump_to(chain, call, register_copies(&assignment, &values));
        true
    }

    /// Cuts arguments into parts, after a hidden pointer to the result if there is one.
    pub fn argument_parts(
        &self,
        fields: impl Iterator<Item = Field>,
        has_hidden_pointer: bool,
    ) -> Vec<Part> {
        if !has_hidden_pointer {
            return self.parts(fields);
        }
        let mut fields = fields.peekable();
        let is_variadic = fields.peek().is_some_and(|first| first.attributes.is_variadic);
        let attributes =
            Attributes { is_result_pointer: true, is_variadic, ..Attributes::default() };
        let hidden = Field { attributes, ..Field::plain(self.pointer_type(), 0) };
        let shifted = fields.map(|field| Field { argument: field.argument + 1, ..field });
        self.parts(std::iter::once(hidden).chain(shifted))
    }

    /// Makes room at the stack pointer for the arguments of a call.
    fn reserve_outgoing(&self, assignment: &Assignment) {
        let is_over_aligned = assignment.stack_align > self.target.stack_align();
        if is_over_aligned && !self.target.frame_features().contains(FrameFeatures::REALIGNMENT) {
            self.refuse("an argument that needs more alignment than the stack has");
        }
        let frame = &mut self.function().frame;
        frame.outgoing_bytes = frame.outgoing_bytes.max(assignment.stack_bytes);
        frame.outgoing_align = frame.outgoing_align.max(assignment.stack_align);
    }

    /// Opens the call sequence and writes the parts that go on the stack.
    fn pass_on_stack(
        &self,
        mut chain: Value,
        parts: &[Part],
        values: &[Value],
        assignment: &Assignment,
    ) -> Value {
        let start =
            |chain| self.unfolded(Opcode::CallSeqStart(assignment.stack_bytes), &[CHAIN], &[chain]);
        if assignment.stack_bytes == 0 {
            return start(chain);
        }
        self.reserve_outgoing(assignment);
        let address;
        (address, chain) =
            self.copy_from_register(chain, self.target.stack_pointer(), self.pointer_type());
        let area = Place {
            address,
            access: MemRef::new(Base::Outgoing, Some(0), 0, self.target.stack_align()),
        };
        let mut stores = Vec::new();
        for ((part, &value), location) in parts.iter().zip(values).zip(&assignment.locations) {
            match (*location, part.copied_bytes()) {
                // This may call `memcpy`, so it comes before the sequence opens.
                (Location::Stack(offset), Some((size, align))) => {
                    let from = Place {
                        address: value,
                        access: MemRef::new(Base::Unknown, None, size, align),
                    };
                    chain = self.copy(chain, self.part_of(area, offset, size), from);
                }
                (Location::Stack(offset), None) => stores.push((offset, value)),
                (Location::Register(_), _) => {}
            }
        }
        chain = start(chain);
        for (offset, value) in stores {
            chain = self.store(chain, value, self.part_of(area, offset, 0));
        }
        chain
    }

    /// Glues copies together, and gives the operands of the call or return that reads them.
    fn copy_to_registers(
        &self,
        mut chain: Value,
        callee: Option<Value>,
        copies: &[(PhysicalRegister, Value)],
    ) -> Values {
        let mut glue = None;
        for &(register, value) in copies {
            let operands: Values = [chain, value].into_iter().chain(glue).collect();
            let opcode = Opcode::CopyToReg(Destination::Physical(register));
            chain = self.unfolded(opcode, &[CHAIN, GLUE], &operands);
            glue = Some(chain.result(1));
        }
        [chain].into_iter().chain(callee).chain(glue).collect()
    }

    fn register_lists(
        &self,
        copies: &[(PhysicalRegister, Value)],
        defined: &[(PhysicalRegister, ValueType)],
    ) -> ExtraId {
        // A register that overlaps an earlier one is listed once.
        let is_new = |&at: &usize| {
            let units = self.units(defined[at].0);
            !defined[..at].iter().any(|earlier| self.units(earlier.0).intersects(units))
        };
        let definitions = (0..defined.len()).filter(is_new).map(|at| defined[at].0).collect();
        self.add_extra(Extra::Registers {
            uses: copies.iter().map(|copy| copy.0).collect(),
            definitions,
        })
    }

    /// Room for a result. A callee may store a vector in it with the widest registers that there
    /// are.
    fn result_temporary(&self, fields: &[Field]) -> Place {
        let widest =
            self.target.legal_types().iter().map(|legal| legal.0.bytes()).max().unwrap_or(1);
        let need =
            |field: &Field| Align::of(field.ty.bytes().next_power_of_two().min(widest).into());
        let align =
            fields.iter().filter(|field| field.ty.is_vector()).map(need).max().unwrap_or_default();
        self.aligned_temporary(result_size(fields), align)
    }

    /// What another compiler's hidden result pointer is sure to be aligned to: the needs of the
    /// widest lane.
    fn result_align(&self, fields: &[Field]) -> Align {
        let of = |field: &Field| {
            Align::of(field.ty.scalar().bytes().into()).at_offset(field.offset.into())
        };
        fields.iter().map(of).max().unwrap_or_default().min(self.target.stack_align())
    }
}

fn result_size(fields: &[Field]) -> u32 {
    fields
        .iter()
        .map(|field| field.offset + field.ty.bytes().next_power_of_two())
        .max()
        .unwrap_or(0)
}

fn register_copies(assignment: &Assignment, values: &[Value]) -> Vec<(PhysicalRegister, Value)> {
    let in_register = |(location, &value): (&Location, &Value)| match *location {
        Location::Register(register) => Some((register, value)),
        Location::Stack(_) => None,
    };
    assignment.locations.iter().zip(values).filter_map(in_register).collect()
}
