//! One module that has every kind of instruction, constant, global and metadata that the readers
//! accept. LLVM accepts its text, which compiles to the same object, and it runs.

use std::process::Command;

use seldag::ir::*;
use xtask::toolchain::run;

use crate::common::{Outcome, ask_llvm, define, host, pipe};

fn int(number: i128) -> Constant {
    Constant::Integer(Type::I32, number)
}

/// A function that gives an `i32`, and the answer that it must give.
type Check = (Global, i64);

fn globals(module: &mut Module) -> Outcome<Check> {
    module.set_source_file_name("complete.src");
    module.add_assembly(".data\n.globl from_assembly\nfrom_assembly: .long 1000");
    let external = module.add_external_variable("from_assembly", Type::I32)?;
    let absent = module.add_external_variable("absent", module.opaque_type("unknown")?)?;
    module.set_linkage(absent, Linkage::ExternWeak);

    let row = module.array_type(Type::I32, 3)?;
    let numbers = Constant::Aggregate(row, vec![int(1), int(20), int(300)]);
    let table = module.add_initialized_variable("table", &numbers)?;
    for property in [
        Property::Constant(true),
        Property::Align(64),
        Property::Section(".rodata.table"),
        Property::Visibility(Visibility::Protected),
        Property::UnnamedAddress(UnnamedAddress::InModule),
        Property::Comdat("table", ComdatSelection::Any),
        Property::Sanitizer(SanitizerMark::NoAddress),
        Property::CodeModel(CodeModel::Small),
    ] {
        module.set_property(table, property)?;
    }
    let last = module.add_alias("last", Type::I32, &Constant::Offset(table, 8))?;
    let own = module.add_variable("own", Type::I32)?;
    module.set_property(own, Property::ThreadLocal(TlsModel::InitialExec))?;
    module.set_property(own, Property::Initializer(&int(4)))?;
    module.add_attributes(Subject::Global(own), r#""note"="kept""#)?;

    let as_number =
        |global| Constant::Cast(CastOp::PtrToInt, Constant::Address(global).into(), Type::I64);
    let members = vec![
        Constant::Integer(Type::int(200), -2),
        Constant::Float(Type::F32, 0.5),
        Constant::Bits(Type::float(FloatFormat::Half), vec![0, 0x3c]),
        Constant::Bytes(b"ab".into()),
        Constant::Splat(Type::vector(Type::I32, 2), int(7).into()),
        Constant::Undef(Type::I8),
        Constant::Binary(BinaryOp::Sub, as_number(last).into(), as_number(table).into()),
        Constant::Address(absent),
    ];
    let types = [Type::int(200), Type::F32, Type::float(FloatFormat::Half)];
    let more = [
        module.array_type(Type::I8, 2)?,
        Type::vector(Type::I32, 2),
        Type::I8,
        Type::I64,
        Type::PTR,
    ];
    let mixed = module
        .named_struct_type("mixed", module.packed_struct_type(&[&types[..], &more].concat())?)?;
    let record = module.add_initialized_variable("record", &Constant::Aggregate(mixed, members))?;
    module.set_property(record, Property::ExternallyInitialized)?;
    module.set_property(record, Property::DsoLocal(true))?;
    let ident = module.add_tuple(&["a front end".into()]);
    module.add_named_metadata("llvm.ident", ident)?;
    module.set_module_flag("wchar_size", 4.into())?;

    let (function, entry) = define(module, "globals", Type::I32, &[])?;
    module.set_property(function, Property::Prefix(&int(9)))?;
    let mut b = module.builder(Position::End(entry))?;
    let record = b.address(record);
    let distance = b.field_address(mixed, record, 6)?;
    let mut sum = b.load_with(Type::I32, distance, Access::new().aligned(1))?;
    for global in [external, last, own] {
        let address = b.address(global);
        let value = b.load(Type::I32, address)?;
        sum = b.binary(BinaryOp::Add, sum, value)?;
    }
    b.ret(Some(sum))?;

    let (resolver, entry) = define(module, "resolver", Type::PTR, &[])?;
    let mut b = module.builder(Position::End(entry))?;
    let chosen = b.address(function);
    b.ret(Some(chosen))?;
    Ok((module.add_ifunc("chosen", module.global_type(function), resolver)?, 1312))
}

fn memory(module: &mut Module) -> Outcome<Check> {
    let (function, entry) = define(module, "memory", Type::I32, &[])?;
    let root = module.add_tuple(&["root".into()]);
    let scalar = module.add_tuple(&["int".into(), root.into(), 0.into()]);
    let tag = module.add_tuple(&[scalar.into(), scalar.into(), 0.into()]);
    let domain = module.add_tuple(&["domain".into()]);
    let scope = module.add_tuple(&[]);
    module.set_distinct(scope)?;
    module.push_item(scope, scope.into())?;
    module.push_item(scope, domain.into())?;
    let scopes = module.add_tuple(&[scope.into()]);

    let mut b = module.builder(Position::End(entry))?;
    let [two, five, seven] = [2, 5, 7].map(|number| b.integer(Type::I32, number).unwrap());
    let slot = b.stack_slot(Type::I32)?;
    b.store_with(five, slot, Access::new().volatile())?;
    let count = b.load_with(Type::I32, slot, Access::atomic(Ordering::Acquire).single_thread())?;
    b.module_mut().set_name(count, "count")?;
    let array = b.alloca_array(Type::I32, count, Some(32))?;
    let cell = b.element_address(Type::I32, array, &[two])?;
    b.module_mut().set_flags(cell, Flags::IN_BOUNDS)?;
    b.copy(Type::I32, cell, slot)?;
    let strong = Access::atomic(Ordering::SequentiallyConsistent);
    b.atomic_update(AtomicOp::Add, cell, two, strong)?;
    b.fence(strong)?;
    let pair =
        b.compare_exchange(cell, [seven, two], strong.volatile(), Ordering::Monotonic, false)?;
    let old = b.extract_value(pair, 0)?;
    let new = b.load(Type::I32, cell)?;
    b.module_mut().attach(new, "tbaa", tag)?;
    b.module_mut().attach(new, "alias.scope", scopes)?;
    let product = b.binary(BinaryOp::Mul, old, new)?;
    b.module_mut().set_flags(product, Flags::NO_SIGNED_WRAP)?;
    b.ret(Some(product))?;
    Ok((function, 14))
}

fn values(module: &mut Module) -> Outcome<Check> {
    let (function, entry) = define(module, "values", Type::I32, &[])?;
    module.add_attributes(Subject::Global(function), "strictfp")?;
    let nested = module.struct_type(&[module.array_type(Type::F64, 2)?])?;
    let rounding = module.function_type(Type::I32, &[Type::F64, Type::METADATA])?;
    let rounding = module.add_function("llvm.experimental.constrained.fptosi.i32.f64", rounding)?;
    let mut b = module.builder(Position::End(entry))?;
    let vector = Type::vector(Type::I32, 4);
    let lanes = b.constant(&Constant::Aggregate(vector, vec![int(1), int(2), int(3), int(4)]))?;
    let [one, nine] = [1, 9].map(|number| b.integer(Type::I32, number).unwrap());
    let nines = b.splat(vector, nine)?;
    let picked = b.shuffle(lanes, nines, &[Some(4), Some(2), None])?;
    let three = b.extract_element(picked, one)?;
    let three = b.freeze(three)?;
    let real = b.float(Type::F64, -20.5)?;
    let real = b.negate_float(real)?;
    b.module_mut().set_flags(real, Flags::FAST)?;
    let empty = b.poison(nested)?;
    let filled = b.insert_nested(empty, real, &[0, 1])?;
    let real = b.extract_nested(filled, &[0, 1])?;
    let mode = b.metadata("fpexcept.strict".into())?;
    let twenty = b.call(rounding, &[real, mode])?;
    b.module_mut().add_attributes(Subject::Call(twenty), "strictfp")?;
    let is_number = b.compare_floats(FloatPredicate::Ord, real, real)?;
    let twenty = b.select(is_number, twenty, one)?;
    let sum = b.binary(BinaryOp::Add, twenty, three)?;
    b.ret(Some(sum))?;
    Ok((function, 23))
}

fn control(module: &mut Module) -> Outcome<Check> {
    let (function, entry) = define(module, "control", Type::I32, &[])?;
    let mut b = module.builder(Position::End(entry))?;
    let [jumped, fell, label, wrong] =
        ["jumped", "fell", "label", "wrong"].map(|it| b.add_block(it).unwrap());
    let address = b.constant(&Constant::BlockAddress(jumped))?;
    let jump = b.indirect_jump(address, &[wrong, jumped])?;
    b.module_mut().set_branch_weights(jump, &[1, 99])?;

    b.move_to(Position::End(jumped))?;
    let slot = b.stack_slot(Type::I32)?;
    let six = b.integer(Type::I32, 6)?;
    b.store(six, slot)?;
    let add = b.assembly("addl $1, $0", "=r,*m,0", AssemblyOptions::default());
    let signature = b.module().function_type(Type::I32, &[Type::PTR, Type::I32])?;
    let twelve = b.call_indirect(signature, add, &[slot, six])?;
    b.module_mut().add_type_attribute(Subject::Argument(twelve, 0), "elementtype", Type::I32)?;
    let options = AssemblyOptions { has_side_effects: true, ..Default::default() };
    let leap = b.assembly("jmp ${0:l}", "!i", options);
    b.call_branch(b.module().function_type(Type::VOID, &[])?, leap, &[], fell, &[label])?;
    b.move_to(Position::End(fell))?;
    b.switch(six, &[(six, wrong)], wrong)?;
    b.move_to(Position::End(wrong))?;
    b.unreachable()?;
    b.move_to(Position::End(label))?;
    b.ret(Some(twelve))?;

    let (forwarder, entry) = define(module, "forwarder", Type::I32, &[])?;
    let mut b = module.builder(Position::End(entry))?;
    let call = b.call(function, &[])?;
    b.ret(Some(call))?;
    module.set_tail_call(call, TailCall::Required)?;
    // The call is there already, and must follow.
    module.set_convention(function, Convention::FAST)?;
    module.set_convention(forwarder, Convention::FAST)?;
    module.add_attributes(Subject::Result(function), "signext noundef")?;
    Ok((forwarder, 12))
}

fn variadic(module: &mut Module) -> Outcome<Check> {
    let second =
        module.add_c_function("second", &CSignature::variadic(CType::Int, [CType::Int]))?;
    let entry = module.add_block(second)?;
    let mut b = module.builder(Position::End(entry))?;
    let list = b.c_va_start()?;
    let value = b.va_arg(Type::I32, list)?;
    b.c_return(Some(value))?;

    let (function, entry) = define(module, "variadic", Type::I32, &[])?;
    let mut b = module.builder(Position::End(entry))?;
    let [first, byte] = [b.integer(Type::I32, 1)?, b.integer(Type::I8, -3)?];
    let result = b.call_c_variadic(second, &[first], &[(CType::SignedChar, byte)])?;
    b.ret(Some(result))?;
    Ok((function, -3))
}

/// Throws an `int` as C++ does, through a cleanup, and catches it.
fn exceptions(module: &mut Module) -> Outcome<Check> {
    use CType::{Pointer, UnsignedLong, Void};
    let mut declare = |name, result, parameters: &[CType]| {
        module.add_c_function(name, &CSignature::new(result, parameters))
    };
    let allocate = declare("__cxa_allocate_exception", Pointer, &[UnsignedLong])?;
    let throw = declare("__cxa_throw", Void, &[Pointer, Pointer, Pointer])?;
    let catch = declare("__cxa_begin_catch", Pointer, &[Pointer])?;
    let personality = declare("__gxx_personality_v0", CType::Int, &[])?;
    module.add_attributes(Subject::Global(allocate), "nounwind")?;
    let int_type = module.add_external_variable("_ZTIi", Type::PTR)?;

    let (thrower, entry) = define(module, "thrower", Type::VOID, &[])?;
    module.set_property(thrower, Property::Personality(personality))?;
    let mut b = module.builder(Position::End(entry))?;
    let cleanup = b.add_block("cleanup")?;
    b.unwind_to(Some(cleanup));
    let size = b.integer(Type::I64, 4)?;
    let object = b.call_c(allocate, &[size])?;
    let arguments = [object, b.address(int_type), b.zero(Type::PTR)?];
    b.call_c(throw, &arguments)?;
    b.unreachable()?;
    b.move_to(Position::End(cleanup))?;
    let exception = b.landing_pad(&[], true)?;
    let number = b.integer(Type::I32, 77)?;
    b.store(number, object)?;
    b.resume(exception)?;

    let (function, entry) = define(module, "exceptions", Type::I32, &[])?;
    module.set_property(function, Property::Personality(personality))?;
    let signature = module.global_type(thrower);
    let mut b = module.builder(Position::End(entry))?;
    let [normal, pad] = [b.add_block("normal")?, b.add_block("pad")?];
    let callee = b.address(thrower);
    b.invoke(signature, callee, &[], [normal, pad])?;
    b.move_to(Position::End(normal))?;
    b.unreachable()?;
    b.move_to(Position::End(pad))?;
    let clause = b.address(int_type);
    let exception = b.landing_pad(&[clause], false)?;
    let header = b.extract_value(exception, 0)?;
    let object = b.call_c(catch, &[header])?;
    let number = b.load(Type::I32, object)?;
    b.ret(Some(number))?;
    Ok((function, 77))
}

/// `main` returns the number of the first check that fails, from one.
fn build() -> Outcome<Module> {
    let mut module = Module::new("complete", &host())?;
    let parts = [globals, memory, values, control, variadic, exceptions];
    let checks = parts.into_iter().map(|part| part(&mut module)).collect::<Outcome<Vec<_>>>()?;
    let (main, entry) = define(&mut module, "main", Type::I32, &[])?;
    let mut b = module.builder(Position::End(entry))?;
    let status = b.declare_variable("status", Type::I32)?;
    let exit = b.add_block("exit")?;
    for (number, (function, answer)) in (1..).zip(checks) {
        let [number, answer] = [b.integer(Type::I32, number)?, b.integer(Type::I32, answer)?];
        b.set(status, number)?;
        let result = b.call(function, &[])?;
        let is_right = b.compare(IntPredicate::Eq, result, answer)?;
        let next = b.add_block("next")?;
        b.branch(is_right, next, exit)?;
        b.move_to(Position::End(next))?;
    }
    let zero = b.zero(Type::I32)?;
    b.set(status, zero)?;
    b.jump(exit)?;
    b.move_to(Position::End(exit))?;
    let status = b.get(status)?;
    b.ret(Some(status))?;
    module.finish_variables(main)?;
    module.verify()?;
    Ok(module)
}

#[test]
fn everything_can_be_built_printed_and_run() -> Outcome {
    let module = build()?;
    let text = module.print()?;
    expect_test::expect_file!["complete.ll"].assert_eq(&text);
    assert_eq!(ask_llvm(&text), (true, String::new()));
    assert_eq!(
        pipe(Command::new(env!("CARGO_BIN_EXE_seldag")).arg("run"), &text),
        (true, String::new())
    );

    let tools = xtask::toolchain::Toolchain::find_for(&xtask::toolchain::X86_64).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [object, program] = ["a.o", "a"].map(|name| folder.path().join(name));
    for options in [host(), host().with_ir_optimization(true)] {
        std::fs::write(&object, module.compile(&options, &mut std::io::stderr())?).unwrap();
        tools.link(std::slice::from_ref(&object), &program).unwrap();
        run(&mut Command::new(&program)).unwrap();
    }
    Ok(())
}

#[test]
fn nameless_globals_and_unusual_slots_and_pads_compile() -> Outcome {
    let mut module = Module::new("unusual", &host())?;
    let first = module.add_initialized_variable("", &int(1))?;
    let second = module.add_initialized_variable("", &int(2))?;
    let (callee, entry) = define(&mut module, "", Type::VOID, &[])?;
    module.builder(Position::End(entry))?.ret(None)?;
    for global in [first, second, callee] {
        module.set_linkage(global, Linkage::Internal);
    }
    let (function, entry) = define(&mut module, "f", Type::VOID, &[])?;
    module.set_property(function, Property::Personality(callee))?;
    let exception = module.struct_type(&[Type::PTR, Type::I64])?;
    let mut b = module.builder(Position::End(entry))?;
    let one = b.integer(Type::I32, 1)?;
    let slot = b.alloca_in(1, Type::PTR, one, None)?;
    assert!(b.alloca_in(1 << 24, Type::PTR, one, None).is_err());
    for variable in [first, second] {
        let address = b.address(variable);
        b.store_with(address, slot, Access::new().volatile())?;
    }
    let pad = b.add_block("pad")?;
    b.unwind_to(Some(pad));
    b.call(callee, &[])?;
    b.ret(None)?;
    b.move_to(Position::End(pad))?;
    assert!(b.landing_pad_of(Type::VOID, &[], true).is_err());
    let caught = b.landing_pad_of(exception, &[], true)?;
    b.resume(caught)?;

    module.verify()?;
    let text = module.print()?;
    for part in ["@1 = internal global i32 2", "void @2()", "addrspace(1)", "{ ptr, i64 }"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert_eq!(ask_llvm(&text), (true, String::new()));
    let log = &mut std::io::stderr();
    let again = Module::read("unusual", text.into(), &host())?;
    assert!(module.compile(&host(), log)? == again.compile(&host(), log)?);
    Ok(())
}
