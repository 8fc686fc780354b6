//! The table of what seldag supports: it has all that LLVM's headers list, and the compiler does
//! what it says.

mod common;
mod intrinsics;
mod page;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use common::{assemble, compile, section};
use seldag::OptLevel;
use seldag_ir::{Category, Construct, Support};
use xtask::toolchain::packages::{LLVM_HEADERS, require_program};

fn header(name: &str) -> String {
    require_program(LLVM_HEADERS).unwrap();
    let text = fs::read_to_string(Path::new(LLVM_HEADERS).join(name)).unwrap();
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// What stands between `before` and `after`, in each line that has both.
fn between<'a>(text: &'a str, before: &str, after: &str) -> BTreeSet<&'a str> {
    let found: BTreeSet<_> = text
        .lines()
        .filter_map(|line| Some(line.split_once(before)?.1.split_once(after)?.0))
        .collect();
    assert!(!found.is_empty(), "no line has `{before}`");
    found
}

#[track_caller]
fn assert_classified<'a>(names: impl IntoIterator<Item = &'a str>, categories: &[Category]) {
    let known: BTreeSet<_> =
        categories.iter().flat_map(|&category| section(category)).map(|row| row.name).collect();
    let missing: Vec<_> = names.into_iter().filter(|&name| !known.contains(name)).collect();
    assert!(missing.is_empty(), "not in the table: {missing:?}");
}

#[test]
fn nothing_is_listed_twice() {
    let mut seen = BTreeSet::new();
    for Construct { category, name, .. } in seldag_ir::constructs() {
        assert!(seen.insert(format!("{category:?} {name}")), "{name}");
    }
}

#[test]
fn every_attribute_is_classified() {
    let definitions = header("IR/Attributes.td").replace(",\n", ",");
    let names_with = |words: &[&str]| {
        let lines = definitions.lines().filter(|line| {
            !line.starts_with("class") && words.iter().any(|word| line.contains(word))
        });
        let names: Vec<_> = lines.filter_map(|line| line.split('"').nth(1)).collect();
        assert!(names.len() > 10);
        names
    };
    let is_string = |name: &&str| name.starts_with("denormal");
    assert_classified(
        names_with(&["FnAttr"]).into_iter().filter(|name| !is_string(name)),
        &[Category::FunctionAttribute],
    );
    assert_classified(names_with(&["ParamAttr", "RetAttr"]), &[Category::ParameterAttribute]);
    assert_classified(
        names_with(&["StrBoolAttr<", "ComplexStrAttr<"]),
        &[Category::StringAttribute],
    );
}

/// Both sides spell a name in their own way, so the numbers are compared as sets, and then by their
/// letters.
#[test]
fn attributes_have_the_numbers_of_bitcode() {
    let codes = header("Bitcode/LLVMBitCodes.h");
    let rows =
        [section(Category::FunctionAttribute), section(Category::ParameterAttribute)].concat();
    for entry in between(&codes, "ATTR_KIND_", ",") {
        let (theirs, code) = entry.split_once(" = ").unwrap();
        let mut ours = rows.iter().filter(|row| row.code == code.parse().ok()).peekable();
        assert!(ours.peek().is_some(), "{entry} is not in the table");
        let letters = |name: &str| name.to_lowercase().replace('_', "");
        for row in ours {
            assert_eq!(letters(&row.name), letters(text_name(theirs)));
        }
    }
}

/// The attributes whose name in bitcode has other letters than in text.
fn text_name(name: &str) -> &str {
    match name {
        "ALIGNMENT" => "align",
        "ALLOCATED_POINTER" => "allocptr",
        "OPTIMIZE_FOR_DEBUGGING" => "optdebug",
        "OPTIMIZE_FOR_SIZE" => "optsize",
        "OPTIMIZE_NONE" => "optnone",
        "STACK_ALIGNMENT" => "alignstack",
        "STACK_PROTECT" => "ssp",
        "STACK_PROTECT_REQ" => "sspreq",
        "STACK_PROTECT_STRONG" => "sspstrong",
        "STRUCT_RET" => "sret",
        "S_EXT" => "signext",
        "Z_EXT" => "zeroext",
        _ => name,
    }
}

#[test]
fn every_kind_of_metadata_and_bundle_is_classified() {
    assert_classified(
        between(&header("IR/FixedMetadataKinds.def"), ", \"", "\""),
        &[Category::Attachment],
    );
    let context = header("IR/LLVMContext.h");
    let bundles: Vec<_> =
        context.lines().filter(|line| line.trim_start().starts_with("OB_")).collect();
    assert_classified(between(&bundles.join("\n"), "// \"", "\""), &[Category::OperandBundle]);
}

#[test]
fn every_convention_is_classified() {
    let numbers: BTreeSet<_> = between(&header("IR/CallingConv.h"), " = ", ",")
        .iter()
        .flat_map(|n| n.parse::<u64>())
        .collect();
    let rows = section(Category::Convention);
    assert_eq!(numbers, rows.iter().flat_map(|row| row.code).collect());

    // LLVM gives each name the number that the table does.
    let declare =
        |row: &Construct| format!("declare {} void @f{}()\n", row.name, row.code.unwrap());
    let bitcode = assemble(&rows.iter().map(declare).collect::<String>());
    let module = seldag_ir::read("module", bitcode, |_, _| Ok(Default::default())).unwrap();
    for (global, row) in module.globals.iter().zip(&rows) {
        assert_eq!(global.as_function().unwrap().convention.name(), row.name);
    }
}

#[test]
fn every_generic_intrinsic_is_classified() {
    let enums = header("IR/IntrinsicEnums.inc");
    // Two are not overloaded, but have a type in their names.
    let names = between(&enums, "// llvm.", " ")
        .into_iter()
        .map(|name| name.trim_end_matches(".i32").trim_end_matches(".i64"));
    assert_classified(names, &[Category::Intrinsic]);
}

/// A module that asks for a construct other than an intrinsic.
fn module_with(Construct { category, name, .. }: &Construct) -> String {
    let function = |attributes: &str| format!("define void @f() {attributes} {{\nret void\n}}");
    match (category, name.as_str()) {
        (Category::FunctionAttribute, "preallocated") => function("preallocated(i32)"),
        (Category::FunctionAttribute, _) => function(name),
        (Category::ParameterAttribute, "swifterror") => {
            "define void @f(ptr swifterror %p) {\nret void\n}".into()
        }
        (Category::ParameterAttribute, _) => {
            format!("define void @f(ptr {name}(i32) %p) {{\nret void\n}}")
        }
        (Category::StringAttribute, _) => function(&format!("\"{name}\"=\"true\"")),
        (Category::GlobalProperty, "gc" | "partition") => function(&format!("{name} \"name\"")),
        (Category::GlobalProperty, "prologue") => function(&format!("{name} i32 1")),
        (Category::GlobalProperty, _) => format!("@g = global i32 0, {name}"),
        (Category::ModuleFlag, _) => {
            format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{name}\", i32 1}}")
        }
        (Category::Attachment, _) => function(&format!("!{name} !{{}}")),
        (Category::NamedMetadata, _) => format!("!{name} = !{{!0}}\n!0 = !{{!\"a\"}}"),
        (Category::OperandBundle, _) => {
            format!("define void @f(ptr %p) {{\ncall void %p() [\"{name}\"()]\nret void\n}}")
        }
        (Category::Convention, _) => format!("define {name} void @f() {{\nret void\n}}"),
        (Category::Intrinsic, _) => unreachable!("they have their own tests"),
    }
}

#[test]
fn what_is_refused_is_named() {
    for row in seldag_ir::constructs() {
        if row.support != Support::Refused || row.category == Category::Intrinsic {
            continue;
        }
        let text = module_with(&row);
        // The readers share the table of conventions, and another test compares its numbers.
        let mut inputs = Vec::new();
        if row.category != Category::Convention {
            inputs.push(assemble(&text));
        }
        inputs.push(text.into_bytes());
        for input in inputs {
            let error = compile(input, "riscv64", OptLevel::None).map(drop).expect_err(&row.name);
            assert!(error.contains(&format!("{}`", row.name)), "{error}");
        }
    }
}

#[test]
fn a_request_that_is_turned_off_is_not_refused() {
    let module = "define void @f() \"zero-call-used-regs\"=\"skip\" \
        \"function-instrument\"=\"xray-never\" \"own\" {
          ret void, !own !{}
        }
        declare void @elsewhere() safestack
        !llvm.linker.options = !{}
        !llvm.module.flags = !{!0, !1}
        !0 = !{i32 8, !\"cf-protection-return\", i32 0}
        !1 = !{i32 1, !\"own\", i32 1}";
    compile(module, "riscv64", OptLevel::None).unwrap();
}

#[test]
fn unknown_names_are_refused() {
    for (attribute, callee, named) in [
        ("newfangled", "f", "newfangled"),
        ("", "llvm.newfangled", "llvm.newfangled"),
        ("", "llvm.dbg.newfangled", "llvm.dbg.newfangled"),
        ("", "llvm.vp.trap", "llvm.vp.trap"),
    ] {
        let module =
            format!("define void @f() {attribute} {{\ncall void @{callee}()\nret void\n}}");
        let error = compile(module, "riscv64", OptLevel::None).unwrap_err();
        assert!(error.contains(&format!("`{named}`")), "{error}");
    }
}

#[test]
fn no_value_of_an_attribute_or_a_flag_is_an_internal_fault() {
    let function = |attribute: &str| {
        format!(
            "define void @f(ptr %p) sspreq {attribute} {{\n%a = alloca [9000 x i8]\n\
             call void %p(ptr %a)\nret void\n}}\n"
        )
    };
    for row in seldag_ir::constructs().iter().filter(|row| row.support == Support::Honoured) {
        for value in ["", "x", "0", "3", "-1", "4294967296", "4611686018427387904"] {
            let name = &row.name;
            let flag = if value.parse::<i64>().is_ok() {
                format!("i64 {value}")
            } else {
                format!("!\"{value}\"")
            };
            let module = match row.category {
                Category::StringAttribute => function(&format!("\"{name}\"=\"{value}\"")),
                Category::ModuleFlag => {
                    function("")
                        + &format!(
                            "!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{name}\", {flag}}}"
                        )
                }
                _ => continue,
            };
            for architecture in ["hexagon", "riscv64"] {
                if let Err(error) = compile(module.clone(), architecture, OptLevel::None) {
                    assert!(!error.contains("internal fault"), "{name} = {value}: {error}");
                }
            }
        }
    }
}

#[test]
fn what_x86_64_would_get_wrong_is_refused() {
    for (attributes, body, named) in [
        ("", "atomicrmw add ptr addrspace(257) null, i8 1 seq_cst", "(257)"),
        ("", "call void @llvm.memset(ptr addrspace(256) null, i8 0, i64 999, i1 0)", "(256)"),
        ("", "load volatile x86_fp80, ptr addrspace(256) null", "(256)"),
        ("", "call void asm \"\", \"*m\"(ptr addrspace(256) elementtype(i8) null)", "(256)"),
        ("", "load volatile ptr addrspace(270), ptr %p", "(270)"),
        ("", "call void @loses()", "no_callee_saved_registers"),
        ("", "call void %p() \"no_callee_saved_registers\"", "no_callee_saved_registers"),
        ("\"use-soft-float\"=\"true\"", "", "use-soft-float"),
        ("\"target-features\"=\"+avx512f\"", "call <12 x i32> %p()", "AVX-512"),
    ] {
        let module = format!(
            "declare void @loses() \"no_callee_saved_registers\"
            define void @f(ptr %p) {attributes} {{\n{body}\nret void\n}}"
        );
        for level in [OptLevel::None, OptLevel::Default] {
            let error = compile(module.as_str(), "x86_64", level).unwrap_err().to_string();
            assert!(error.contains(named), "{error}");
        }
    }
}
