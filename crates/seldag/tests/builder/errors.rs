//! What the builder refuses, and that it then changes nothing.

use seldag::ir::*;

use crate::common::{Outcome, define, host};

#[test]
fn an_error_names_its_block_and_suggests_a_compare() -> Outcome {
    let mut module = Module::new("wrong", &host())?;
    let (function, entry) = define(&mut module, "f", Type::VOID, &[Type::I32])?;
    let number = module.parameters(function)[0];
    module.set_name(number, "n")?;
    let mut b = module.builder(Position::End(entry))?;
    let [left, right] = [b.add_block("left")?, b.add_block("right")?];
    b.jump(right)?;
    b.move_to(Position::End(left))?;
    let double = b.binary(BinaryOp::Add, number, number)?;
    let expected = "error: in function `f`: `%n` has type `i32`, but `i1` is expected; \
                    compare it with zero, by `icmp ne` (in block `%left`)";
    assert!(b.branch(number, left, right).unwrap_err().to_string().starts_with(expected));
    b.jump(right)?;
    assert_eq!(module.verify().unwrap_err().block(), Some("%right"));

    let mut b = module.builder(Position::End(right))?;
    b.binary(BinaryOp::Mul, double, double)?;
    b.ret(None)?;
    for error in [module.verify(), module.compile(&host(), &mut std::io::sink()).map(drop)] {
        let error = error.unwrap_err();
        assert_eq!((error.function(), error.block()), (Some("f"), Some("%right")));
        assert!(error.message().starts_with("at `%2 = mul`: this uses a value"), "{error}");
    }

    let text = "define void @f(i32 %n) {\nstart: br i32 %n, label %a, label %a\na: ret void }";
    let error = seldag::compile("f.ll", text.into(), &host(), &mut std::io::sink()).unwrap_err();
    assert!(error.message().ends_with("by `icmp ne`") && error.block() == Some("%start"));
    Ok(())
}

#[test]
fn what_is_wrong_is_refused_and_changes_nothing() -> Outcome {
    let mut module = Module::new("wrong", &host())?;
    let pair = CType::Struct(vec![CType::Int, CType::Double]);
    let pair_type = module.c_type(&pair)?;
    let c =
        module.add_c_function("c", &CSignature::new(CType::Void, [pair.clone(), CType::Char]))?;
    let data = module.add_variable("data", Type::I32)?;
    let (f, entry) = define(&mut module, "f", Type::VOID, &[Type::I32, Type::PTR])?;
    let [n, p] = module.parameters(f).try_into().unwrap();
    let empty = module.add_tuple(&[]);
    let mut b = module.builder(Position::End(entry))?;
    let sum = b.binary(BinaryOp::Add, n, n)?;
    let before = module.print()?;

    let mut b = module.builder(Position::End(entry))?;
    let wide = b.integer(Type::I64, 1)?;
    let one = || Box::new(Constant::Integer(Type::I32, 1));
    let release = Access::atomic(Ordering::Release);
    let mut outcomes = vec![
        (b.element_address(pair_type, p, &[wide, wide]).map(drop), "must be an `i32`"),
        (b.field_address(pair_type, p, 2).map(drop), "has no member 2"),
        (b.load_with(Type::I32, p, Access::new().aligned(3)).map(drop), "power of two"),
        (b.load_with(Type::I32, p, release).map(drop), "this ordering"),
        (b.atomic_update(AtomicOp::Add, p, n, Access::new()).map(drop), "this ordering"),
        (b.shuffle(n, n, &[Some(0)]).map(drop), "not a vector"),
        (b.landing_pad(&[], true).map(drop), "needs a `personality`"),
        (b.call_c(c, &[p]).map(drop), "names 2 arguments, not 1"),
        (b.call_c(c, &[p, n]).map(drop), "`i8` is expected"),
        (b.call_c(f, &[n, p]).map(drop), "not added by `add_c_function`"),
        (b.call(c, &[p, n]).map(drop), "so use `call_c`"),
        (b.copy(Type::I32, p, n).map(drop), "`ptr` is expected"),
        (b.c_va_start().map(drop), "has no `...`"),
        (b.c_va_arg(&CType::Array(pair.clone().into(), 2), p).map(drop), "no arrays"),
        (b.constant(&Constant::Binary(BinaryOp::Mul, one(), one())).map(drop), "`mul` cannot be"),
        (b.constant(&Constant::Aggregate(pair_type, vec![*one(); 2])).map(drop), "takes `double`"),
        (b.constant(&Constant::BlockAddress(entry)).map(drop), "entry block"),
    ];
    let array = CType::Array(CType::Int.into(), 2);
    outcomes.extend([
        (module.add_c_function("g", &CSignature::new(array, [])).map(drop), "no arrays"),
        (module.c_type(&CType::Struct(vec![])).map(drop), "no empty structs"),
        (module.size_of(Type::VOID).map(drop), "has no size"),
        (module.set_flags(sum, Flags::EXACT), "cannot have"),
        (module.set_branch_weights(sum, &[1, 2]), "does not choose"),
        (module.set_tail_call(sum, TailCall::Allowed), "is not a call"),
        (module.set_name(wide, "wide"), "cannot have a name"),
        (module.set_property(f, Property::Constant(true)), "cannot be given"),
        (module.set_property(data, Property::Initializer(&Constant::Zero(Type::I8))), "`i32` is"),
        (module.add_attributes(Subject::Global(f), "nounwind shiny"), "found `shiny`"),
        (module.add_attributes(Subject::Parameter(f, 0), "nonnull"), "does not apply"),
        (module.add_attributes(Subject::Parameter(f, 2), "noundef"), "no such parameter"),
        (module.add_type_attribute(Subject::Parameter(f, 0), "byval", Type::I8), "need a pointer"),
        (module.attach(sum, "nonnull", empty), "cannot have this `!nonnull`"),
        (module.add_node("DIFile", &[("filename", "a".into())]).map(drop), "`directory`"),
        (module.add_node("DISubrange", &[("size", 1.into())]).map(drop), "no field `size`"),
    ]);
    for (outcome, expected) in outcomes {
        let error = outcome.expect_err(expected);
        assert!(error.message().contains(expected), "{error}");
    }
    assert_eq!(module.print()?, before);
    Ok(())
}

#[test]
fn c_functions_keep_the_abi_that_they_were_built_for() -> Outcome {
    let soft = host().with_triple("riscv64").with_abi("lp64");
    let mut module = Module::new("soft", &soft)?;
    module.add_c_function("f", &CSignature::new(CType::Float, []))?;
    module.compile(&soft, &mut std::io::sink())?;
    let error = module.compile(&soft.with_abi("lp64d"), &mut std::io::sink()).unwrap_err();
    assert!(error.message().contains("the ABI `lp64`, not for `lp64d`"), "{error}");
    Ok(())
}

#[test]
fn the_arguments_of_dropped_attributes_are_checked() -> Outcome {
    let mut module = Module::new("attributes", &host())?;
    let (function, entry) = define(&mut module, "f", Type::VOID, &[Type::I8, Type::PTR])?;
    let parameters = module.parameters(function);
    let call = module.builder(Position::End(entry))?.call(function, &parameters)?;
    for subject in [Subject::Global(function), Subject::Call(call)] {
        module.add_attributes(subject, r#"allocsize(0) allockind("alloc,zeroed")"#)?;
        for text in ["allocsize(1)", "allocsize(2)", "allocsize(0, 0)", r#"allockind("zeroed")"#] {
            assert!(module.add_attributes(subject, text).is_err(), "{text}");
        }
    }
    module.add_attributes(Subject::Parameter(function, 0), "range(i8 -128, 255)")?;
    assert!(module.add_attributes(Subject::Parameter(function, 0), "range(i8 1, 256)").is_err());
    Ok(())
}

#[test]
fn a_struct_that_a_list_cannot_find_is_refused() -> Outcome {
    let mut module = Module::new("bare", &host().with_triple("hexagon-unknown-elf"))?;
    let function = module.add_c_function("f", &CSignature::variadic(CType::Void, [CType::Int]))?;
    let entry = module.add_block(function)?;
    let mut b = module.builder(Position::End(entry))?;
    let list = b.c_va_start()?;
    let error = b.c_va_arg(&CType::Struct(vec![CType::Int; 2]), list).unwrap_err();
    assert!(error.message().contains("a `va_list` cannot find"), "{error}");
    Ok(())
}
