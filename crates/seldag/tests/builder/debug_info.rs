//! Built debug information, as LLVM and gdb read it.

use std::fs;
use std::process::Command;

use seldag::OptLevel;
use seldag::ir::*;
use xtask::toolchain::{Toolchain, X86_64, run};

use crate::common::{Outcome, ask_llvm, define, host};

fn build() -> Outcome<Module> {
    let mut module = Module::new("list", &host())?;
    let file = module.add_source_file("list.src")?;
    let int = module.describe_basic("int", Type::I32, Encoding::Signed)?;
    let real = module.describe_basic("real", Type::F64, Encoding::Float)?;
    let weight = module.describe_typedef("weight", real);
    let colour = module.describe_enum("colour", int, &[("red", 0), ("green", 5)]);
    let pair = module.array_type(Type::I32, 2)?;
    let layout = module.struct_type(&[Type::I32, Type::F64, pair, Type::PTR])?;
    let node = module.describe_struct("node", layout)?;
    let fields = [
        ("colour", colour),
        ("weight", weight),
        ("pair", module.describe_array(int, 2)),
        ("next", module.describe_pointer(Some(node))),
    ];
    for (index, (name, ty)) in (0..).zip(fields) {
        module.describe_field(node, name, ty, module.offset_of(layout, index)?)?;
    }
    let head = module.add_variable("head", layout)?;
    let number = |number| Constant::Integer(Type::I32, number);
    let members = vec![
        number(5),
        Constant::Float(Type::F64, 1.5),
        Constant::Aggregate(pair, vec![number(8), number(9)]),
        Constant::Address(head),
    ];
    module.set_property(head, Property::Initializer(&Constant::Aggregate(layout, members)))?;
    module.describe_global(head, (file, 1), node)?;

    let stop = module.add_function("getpid", module.function_type(Type::I32, &[])?)?;
    let (main, entry) = define(&mut module, "main", Type::I32, &[Type::I32])?;
    let scope = module.describe_function(main, (file, 3), Some(int), &[int])?;
    let namespace =
        module.add_node("DINamespace", &[("scope", Metadata::Null), ("name", "app".into())])?;
    module.set_field(scope.into(), "scope", namespace.into())?;
    let inner = module.add_scope(scope, 5)?;
    let count = module.add_source_variable("count", (scope, 3), int, Some(0));
    let total = module.add_source_variable("total", (scope, 4), int, None);
    let limit = module.add_source_variable("limit", (inner, 5), int, None);
    let parameter = module.parameters(main)[0];

    let mut b = module.builder(Position::End(entry))?;
    let [again, done] = [b.add_block("again")?, b.add_block("done")?];
    b.set_location(scope, 4, 1)?;
    let slot = b.stack_slot(Type::I32)?;
    b.describe_address(count, slot)?;
    b.store_with(parameter, slot, Access::new().volatile())?;
    let variable = b.declare_variable("total", Type::I32)?;
    b.describe_variable(variable, total)?;
    b.set(variable, parameter)?;
    b.jump(again)?;
    b.move_to(Position::End(again))?;
    let hundred = b.integer(Type::I32, 100)?;
    b.describe_value(limit, hundred)?;
    b.set_location(inner, 6, 3)?;
    b.call(stop, &[])?;
    b.set_location(inner, 7, 3)?;
    let old = b.get(variable)?;
    let new = b.binary(BinaryOp::Add, old, old)?;
    b.set(variable, new)?;
    let is_less = b.compare(IntPredicate::Slt, new, hundred)?;
    b.branch(is_less, again, done)?;
    b.move_to(Position::End(done))?;
    b.set_location(scope, 9, 1)?;
    b.ret(Some(new))?;
    module.finish_variables(main)?;
    module.verify()?;
    Ok(module)
}

#[test]
fn gdb_shows_lines_types_and_variables() -> Outcome {
    let module = build()?;
    // LLVM would warn of debug information that it drops.
    assert_eq!(ask_llvm(&module.print()?), (true, String::new()));
    let tools = Toolchain::find_for(&X86_64).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [object, program] = ["a.o", "a"].map(|name| folder.path().join(name));
    for options in [host().with_opt_level(OptLevel::None), host()] {
        fs::write(&object, module.compile(&options, &mut std::io::stderr())?).unwrap();
        run(Command::new("llvm-dwarfdump-22").arg("--verify").arg(&object)).unwrap();
        tools.link(std::slice::from_ref(&object), &program).unwrap();
        let mut gdb = Command::new("gdb-multiarch");
        for command in ["break list.src:6", "run", "c", "c", "info locals", "print *head.next"] {
            gdb.args(["-ex", command]);
        }
        let session = run(gdb.args(["-batch", "-nx"]).arg(&program)).unwrap().stdout;
        let session = String::from_utf8_lossy(&session);
        for expected in [
            "main (count=1) at list.src:6",
            "limit = 100",
            "total = 4",
            "{colour = green, weight = 1.5, pair = {8, 9}, next = 0x",
        ] {
            assert!(session.contains(expected), "no `{expected}` in:\n{session}");
        }
    }
    Ok(())
}
