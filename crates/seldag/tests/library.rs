//! The `ir` module: its examples under QEMU, its errors, and that printing a module changes
//! nothing.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use seldag::ir::{BinaryOp, CastOp, IntPredicate, Linkage, Module, Opcode, Position, Type};
use seldag::{Diagnostic, FileType, Options};
use xtask::toolchain::{CPU, TRIPLE, Toolchain, repository, run};

fn options() -> Options {
    Options::new()
        .with_triple(TRIPLE)
        .with_cpu(CPU)
        .with_file_type(FileType::Object)
        .with_verification(true)
}

fn read(text: &str) -> Module {
    Module::read("test.ll", text.into(), &options()).unwrap_or_else(|error| panic!("{error}"))
}

fn run_example(name: &str, folder: &Path) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["run", "--quiet", "--example", name, "--manifest-path"])
        .arg(repository().join("Cargo.toml"));
    String::from_utf8(run(cargo.current_dir(folder)).unwrap().stdout).unwrap()
}

fn output_of(inputs: &[PathBuf]) -> String {
    let tools = Toolchain::find().unwrap();
    let program = inputs[0].with_file_name("program");
    tools.link(inputs, &program).unwrap();
    String::from_utf8(run(&mut tools.emulator(&program)).unwrap().stdout).unwrap()
}

#[test]
fn the_instrumented_program_logs_each_result_plus_one() {
    let folder = tempfile::tempdir().unwrap();
    let printed = run_example("instrument", folder.path());
    assert!(
        printed.contains(
            "%2 = add i256 %1, 1\n  %3 = trunc i256 %2 to i32\n  call void @log_result(i32 %3)"
        ),
        "{printed}"
    );
    assert_eq!(output_of(&[folder.path().join("instrumented.o")]), "logged 28\nlogged 19684\n");
}

#[test]
fn the_built_function_finds_divisors() {
    let folder = tempfile::tempdir().unwrap();
    run_example("build", folder.path());
    let [source, main] = ["main.c", "main.o"].map(|name| folder.path().join(name));
    let text = r#"int gcd(int, int), printf(const char *, ...);
                    int main() { printf("%d %d %d", gcd(1071, 462), gcd(17, 0), gcd(13, 21)); }"#;
    fs::write(&source, text).unwrap();
    run(Toolchain::find().unwrap().clang().arg("-c").arg(source).arg("-o").arg(&main)).unwrap();
    assert_eq!(output_of(&[folder.path().join("gcd.o"), main]), "21 17 1");
}

#[test]
fn every_kind_of_built_instruction_runs() -> Result<(), Diagnostic> {
    let mut module = Module::new("built", &options())?;
    let printf =
        module.add_function("printf", module.variadic_function_type(Type::I32, &[Type::PTR])?)?;
    let count =
        module.add_function("llvm.ctpop.i32", module.function_type(Type::I32, &[Type::I32])?)?;
    let pair = module.struct_type(&[Type::I8, Type::I32])?;
    let format = module.add_bytes("format", b"%d %d %.1f\0")?;
    let variable = module.add_variable("variable", pair)?;
    module.set_linkage(variable, Linkage::Internal);
    let main = module.add_function("main", module.function_type(Type::I32, &[])?)?;
    let entry = module.add_block(main)?;
    let right = module.add_block(main)?;
    let wrong = module.add_block(main)?;

    let mut b = module.builder(Position::End(entry))?;
    let zero = b.integer(Type::I32, 0)?;
    let one = b.integer(Type::I32, 1)?;
    let seven = b.integer(Type::I32, 7)?;
    let empty = b.zero(pair)?;
    let address = b.address(variable);
    let slot = b.alloca(pair)?;
    let filled = b.insert_value(empty, seven, 1)?;
    b.store(filled, address)?;
    let copy = b.load(pair, address)?;
    b.store(copy, slot)?;
    let field = b.element_address(pair, slot, &[zero, one])?;
    let loaded = b.load(Type::I32, field)?;
    let member = b.extract_value(copy, 1)?;
    let lanes = b.zero(Type::vector(Type::I32, 3))?;
    let lanes = b.insert_element(lanes, member, one)?;
    let lane = b.extract_element(lanes, one)?;
    let bits = b.call(count, &[loaded])?;
    let real = b.cast(CastOp::SIToFP, lane, Type::F64)?;
    let half = b.float(Type::F64, 0.5)?;
    let is_less = b.compare_floats(seldag::ir::FloatPredicate::Olt, half, real)?;
    let least = b.select(is_less, half, real)?;
    b.switch(lane, &[(seven, right)], wrong)?;
    let mut b = module.builder(Position::End(right))?;
    let format = b.address(format);
    b.call(printf, &[format, lane, bits, least])?;
    b.ret(Some(zero))?;
    module.builder(Position::Start(wrong))?.unreachable()?;

    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("built.o");
    fs::write(&object, module.compile(&options(), &mut std::io::stderr())?).unwrap();
    assert_eq!(output_of(&[object]), "7 3 0.5");
    assert_round_trip(module.print()?.into(), folder.path());
    Ok(())
}

const TWO_FUNCTIONS: &str = "declare void @log(i32)
    define i32 @f(i64 %wide, ptr %p) {
    start:
      %low = trunc i64 %wide to i32
      %0 = add i32 %low, 5
      call void @log(i32 %0)
      ret i32 %0
    }
    define void @g(i32 %other) { ret void }";

#[test]
fn values_know_their_names_operands_and_uses() -> Result<(), Diagnostic> {
    let mut module = read(TWO_FUNCTIONS);
    let function = module.global("f").unwrap();
    let [low, sum, call, exit] = module.code(function).collect::<Vec<_>>()[..] else {
        panic!("not four")
    };
    assert_eq!(
        (module.name(low), module.text(sum)),
        ("%low".into(), "%0 = add i32 %low, 5".into())
    );
    assert_eq!(module.block_name(module.block_of(sum).unwrap()), "%start");
    assert_eq!(
        (module.opcode(sum), module.as_integer(module.operands(sum)[1])),
        (Opcode::Binary(BinaryOp::Add), Some(5))
    );
    assert_eq!(module.uses(sum).iter().map(|it| it.user).collect::<Vec<_>>(), [call, exit]);

    let square = module.builder(Position::After(low))?.binary(BinaryOp::Mul, low, low)?;
    assert_eq!((module.name(square), module.name(sum)), ("%0".into(), "%1".into()));
    module.replace_uses(sum, square)?;
    module.remove(sum)?;
    assert_eq!((module.arguments(call), module.block_of(sum)), (vec![square], None));
    module.verify()
}

#[test]
fn a_wrong_edit_is_an_error_and_changes_nothing() -> Result<(), Diagnostic> {
    let mut module = read(TWO_FUNCTIONS);
    let [f, g, log] = ["f", "g", "log"].map(|name| module.global(name).unwrap());
    let [low, sum, call, exit] = module.code(f).collect::<Vec<_>>()[..] else { panic!("not four") };
    let [wide, pointer] = module.parameters(f).try_into().unwrap();
    let other = module.parameters(g)[0];
    let before = module.print()?;
    let foreign = module.blocks(g).next().unwrap();
    let mut b = module.builder(Position::Before(exit))?;
    let errors = [
        (
            b.call(log, &[wide]).map(drop),
            "`%wide` has type `i64`, but `i32` is expected; convert it with `trunc`",
        ),
        (b.binary(BinaryOp::Add, wide, low).map(drop), "convert it with `zext` or `sext`"),
        (b.compare(IntPredicate::Eq, low, pointer).map(drop), "convert it with `ptrtoint`"),
        (b.load(Type::I8, low).map(drop), "convert it with `inttoptr`"),
        (b.binary(BinaryOp::FAdd, low, low).map(drop), "`fadd` needs floats"),
        (b.call(log, &[]).map(drop), "do not match the signature"),
        (b.call(log, &[call]).map(drop), "gives no value"),
        (b.call(log, &[other]).map(drop), "belongs to `@g`"),
        (b.jump(foreign).map(drop), "belongs to `@g`"),
        (b.integer(Type::int(0), 1).map(drop), "outside the limit"),
        (module.builder(Position::After(exit))?.unreachable().map(drop), "has ended"),
        (module.builder(Position::After(wide)).map(drop), "is not an instruction"),
        (module.set_operand(sum, 2, low), "has no operand 2"),
        (module.remove(low), "is still used by `%0 = add i32 %low, 5`"),
        (module.add_variable("f", Type::I8).map(drop), "is taken"),
    ];
    for (outcome, expected) in errors {
        let error = outcome.expect_err(expected);
        assert!(error.message().contains(expected), "{error}");
    }
    assert_eq!(module.print()?, before);

    module.builder(Position::Before(low))?.call(log, &[sum])?;
    assert_eq!(module.verify().unwrap_err().function(), Some("f"));
    assert!(module.compile(&options(), &mut std::io::sink()).is_err());
    Ok(())
}

/// LLVM accepts the printed module without a word, and it compiles to the same bytes, as does the
/// module in memory.
fn assert_round_trip(input: Vec<u8>, folder: &Path) {
    let options = options().with_verification(false);
    let compile = |input| {
        seldag::compile("test.ll", input, &options, &mut std::io::sink())
            .unwrap_or_else(|error| panic!("{error}"))
    };
    let module =
        Module::read("test.ll", input.clone(), &options).unwrap_or_else(|error| panic!("{error}"));
    module.verify().unwrap_or_else(|error| panic!("{error}"));
    let printed = module.print().unwrap();
    let expected = compile(input);
    let path = folder.join("printed.ll");
    fs::write(&path, &printed).unwrap();
    assert_eq!(
        String::from_utf8_lossy(&run(Command::new("llvm-as-22").arg(&path)).unwrap().stderr),
        ""
    );
    assert!(compile(printed.into()) == expected, "the printed module gives another object");
    assert!(
        module.compile(&options, &mut std::io::sink()).unwrap() == expected,
        "the held module gives another object"
    );
}

#[test]
fn printing_and_reading_gives_the_same_object() {
    let tools = Toolchain::find().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let tests = repository().join("crates/seldag/tests");
    for name in [
        "atomics",
        "masked_memory",
        "float_environment",
        "i256_signed_division",
        "va_arg",
        "vector_predication",
    ] {
        assert_round_trip(
            fs::read(tests.join(format!("programs/{name}.ll"))).unwrap(),
            folder.path(),
        );
    }
    let sources = [
        "programs/control.c",
        "programs/inline_assembly.c",
        "programs/symbols.c",
        "programs/exceptions.cpp",
        "debug_info/types.cpp",
    ];
    for source in sources {
        for flags in [["-O0", "-S"], ["-O2", "-c"]] {
            let mut clang = tools.clang();
            clang
                .args(flags)
                .args(["-g", "-fno-discard-value-names", "-emit-llvm", "-o-"])
                .arg(tests.join(source));
            assert_round_trip(run(&mut clang).unwrap().stdout, folder.path());
        }
    }
}
