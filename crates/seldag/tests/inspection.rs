//! `seldag explain`, the graphs, and the page of `seldag view` in headless Chromium.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use expect_test::{expect, expect_file};
use xtask::toolchain::packages::require_program;
use xtask::toolchain::{repository, run};

fn seldag(arguments: &[&str], folder: &Path) -> Result<String, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_seldag"))
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    match output.status.code() {
        Some(0) => Ok(text(output.stdout)),
        Some(1) => Err(text(output.stderr)),
        _ => panic!("{arguments:?}: {}", output.status),
    }
}

fn explain(question: &[&str]) -> Result<String, String> {
    seldag(&[&["explain"], question].concat(), repository())
}

#[test]
fn the_node_reference_is_current() {
    expect_file!["../../../docs/nodes.md"].assert_eq(&explain(&["--all"]).unwrap());
}

#[test]
fn every_node_of_the_reference_is_explained() {
    let reference = explain(&["--all"]).unwrap();
    let names: Vec<_> = reference
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split(['`', '<']).next())
        .collect();
    assert!(names.contains(&"AddPc"));
    for name in names {
        assert!(explain(&[name]).unwrap().starts_with(&format!("{name}\n")), "{name}");
    }
}

#[test]
fn answers_read_well() {
    let questions: [&[&str]; 8] = [
        &["CopyFromReg"],
        &["glue"],
        &["ISD::CALLSEQ_START"],
        &["i256", "-mtriple=hexagon"],
        &["<3", "x", "half>", "-mtriple=riscv32"],
        &["sdiv", "i64", "-mtriple=hexagon"],
        &["i256 (i32, i64, ...)", "-mtriple=hexagon"],
        &["i64 (i8 signext, {i32, double}, i128)", "-mtriple=riscv32"],
    ];
    let answers = questions.map(|question| {
        format!("$ seldag explain {}\n{}", question.join(" "), explain(question).unwrap())
    });
    expect_file!["snapshots/explain.txt"].assert_eq(&answers.join("\n"));
}

#[test]
fn instructions_constants_and_llvms_names_are_explained() {
    let questions = [
        "M2_maci",
        "L2_loadri_io -mtriple=hexagon",
        "fadd.s",
        "MOVE_UNLESS -mtriple=riscv64",
        "ADD32ri -mtriple=x86_64",
        "popcntq -mtriple=x86_64",
        "vadd.vx",
        "vle32.v",
        "COPY",
        "WITH_FLAG",
        "AS_LOW_HALF",
        "PS_vload_pair",
        "add nxv4i32 -mtriple=riscv64 -mattr=+m,+v",
        "sdiv i32 7 -mtriple=riscv64 -mattr=+m",
        "mul i32 -8 -mtriple=hexagon",
        "icmp ult i64, 0x100 -mtriple=x86_64",
        "shl v4i32 3 -mtriple=x86_64",
        "fmul f32 -0.1 -mtriple=x86_64",
        "store i8 0 -mtriple=riscv32",
        "BR_CC",
        "ISD::MERGE_VALUES",
        "ISD::FP_TO_SINT_SAT",
    ];
    let answers = questions.map(|question| {
        let answer = explain(&Vec::from_iter(question.split(' '))).unwrap();
        format!("$ seldag explain {question}\n{answer}")
    });
    expect_file!["snapshots/explain_more.txt"].assert_eq(&answers.join("\n"));
}

#[test]
fn every_instruction_of_a_dump_is_explained() {
    for triple in TRIPLES {
        let flag = format!("-mtriple={triple}");
        let log = log_of(CHOICE, &format!("{flag} -print-after=select,place-blocks"));
        let mut names = BTreeSet::new();
        for line in log.lines().filter(|line| line.starts_with("    ")) {
            let instruction = line.split_once(" = ").map_or(line, |(_, rest)| rest);
            names.extend(instruction.split_whitespace().next());
        }
        assert!(names.len() > 8);
        for name in names {
            let answer = explain(&[name, &flag]).unwrap();
            assert!(answer.contains(&format!("{name}, in the machine code of {triple}")), "{name}");
        }
    }
}

/// What the help lists must be what the flags take.
#[test]
fn help_lists_the_processors_and_the_features() {
    let all = seldag(&["-mcpu=help"], repository()).unwrap();
    for (triple, processor, feature) in [
        ("hexagon", "hexagonv67t", "hvx-length128b"),
        ("riscv64", "sifive-u74", "zbb"),
        ("x86_64", "znver3", "avx2"),
    ] {
        let flag = format!("-mtriple={triple}");
        let help = seldag(&[&flag, "-mattr=help"], repository()).unwrap();
        let (processors, features) = help.split_once("\nFeatures").unwrap();
        assert!(all.contains(processors));
        let names = |list: &str| -> Vec<String> {
            let rows = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
            rows.filter(|name| !name.is_empty()).map(Into::into).collect()
        };
        assert!(names(processors).contains(&processor.into()));
        assert!(names(features).contains(&feature.into()));
        let attributes = names(processors).into_iter().map(|it| format!("\"target-cpu\"=\"{it}\""));
        let others = names(features).into_iter().map(|it| format!("\"target-features\"=\"+{it}\""));
        let mut module = String::new();
        // The ABI, which all functions share, is one that each of them can have.
        for (number, attribute) in attributes.chain(others).enumerate() {
            if !attribute.ends_with("+e\"") {
                writeln!(module, "define void @f{number}() {attribute} {{ ret void }}").unwrap();
            }
        }
        let abi = if triple == "riscv64" { " -target-abi=lp64" } else { "" };
        assert_eq!(log_of(&module, &format!("{flag}{abi}")), "");
    }
}

#[test]
fn a_wrong_question_gets_advice() {
    let questions: [&[&str]; 4] =
        [&["CopyFormReg"], &["sdvi", "i64"], &["i8"], &["fadd", "i8", "-mtriple=hexagon"]];
    expect![[r#"
        error: there is no node or instruction `CopyFormReg`; did you mean `CopyFromReg`?
        error: `sdvi` is no instruction or intrinsic that can be shown; did you mean `sdiv`?
        error: the answer depends on the target; name one, as in `-mtriple=hexagon`
        error: `fadd` needs floats, not `i8`
    "#]]
    .assert_eq(&questions.map(|question| explain(question).unwrap_err()).concat());
}

const TRIPLES: [&str; 4] = ["hexagon", "riscv32", "riscv64", "x86_64"];

/// What seldag prints on its error stream for `module`.
fn log_of(module: &str, flags: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.ll"), module).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_seldag"));
    command.args(["in.ll", "-filetype=null"]).args(flags.split(' ')).current_dir(&folder);
    String::from_utf8(run(&mut command).unwrap().stderr).unwrap()
}

/// The lines of the dumps whose headings start with `start`.
fn sections(log: &str, start: &str) -> String {
    log.split_inclusive("\n\n").filter(|section| section.starts_with(start)).collect()
}

const CHOICE: &str = "declare i32 @g(i32)
    define i32 @f(i32 %x, i32 %y) {
      %high = lshr i32 %x, 8
      %higher = lshr i32 %high, 20
      %masked = and i32 %higher, 255
      %rest = urem i32 %y, 8
      %is_less = icmp slt i32 %x, %y
      br i1 %is_less, label %call, label %end
    call:
      %made = call i32 @g(i32 %masked)
      br label %end
    end:
      %either = phi i32 [ %made, %call ], [ %rest, %0 ]
      %is_small = icmp ult i32 %either, %y
      %result = select i1 %is_small, i32 %x, i32 %rest
      ret i32 %result
    }";

#[test]
fn dumps_name_each_rule_and_pattern() {
    let log = log_of(CHOICE, "-mtriple=riscv32 -debug-only=isel");
    expect![[r#"
        # Rules for f in combine:
            t8: Srl: shift_twice
            t10: And: idle_operand
            t11: Rem: unsigned_remainder_by_power

        # Rules for f in legalize:
            t35: SetCC<ULt>(i32, i32) -> (i1): PromoteInteger(i32) of i1, for the family Compare
            t38: Select(i1, i32, i32) -> (i32): PromoteInteger(i32) of i1, for the family Move

        # Patterns for f in select:
            t1: copy_from_register -> COPY
            t3: copy_from_register -> COPY
            t6: shift.SRLI -> srli
            t8: with_number.ANDI -> andi
            t11: branch.BrCond -> blt, J
            t15: copy_to_register -> COPY
            t17: call.CALL -> CALL
            t21: copy_from_register -> COPY
            t25: jump.J -> J
            t31: select.Select -> MOVE_UNLESS
            t32: copy_to_register -> COPY
            t34: return_to_caller.RET -> RET

    "#]]
    .assert_eq(&(sections(&log, "# Rules") + &sections(&log, "# Patterns")));
}

#[test]
fn conditions_print_as_words() {
    let conditions = ["riscv64", "riscv64 -mattr=+v", "x86_64"].map(|triple| {
        let log = log_of(CHOICE, &format!("-mtriple={triple} -print-after=select"));
        let lines = log.lines().filter(|line| line.contains("_IF") || line.contains("_UNLESS"));
        lines.map(|line| format!("{}\n", line.trim())).collect::<String>()
    });
    expect![[r#"
        %0:integer = MOVE_UNLESS %5(tied), %6, bgeu, %4, %2
        %0:integer = MOVE_UNLESS %5(tied), %6, bgeu, %4, %2
        BRANCH_IF CMP32_RR, less, %4, %2, bb1
        %0:general = MOVE32_IF CMP32_RR, below, %3(tied), %4, %1, %2
    "#]]
    .assert_eq(&conditions.concat());
}

#[test]
fn nodes_show_conditions_as_words_and_tables_name_their_patterns() {
    let has_all = |module, flags: &str, parts: &[&str]| {
        let log = log_of(module, &format!("{flags} -debug-only=isel"));
        for part in parts {
            assert!(log.contains(part), "{part}: {log}");
        }
        assert!(!log.contains(".*"), "{log}");
    };
    let intrinsics = "define i32 @f(<2 x i64> %x, <16 x i8> %y, <4 x float> %z, ptr %p) {
        %all = call i32 @llvm.x86.sse41.ptestc(<2 x i64> %x, <2 x i64> %x)
        %ends = call i32 @llvm.x86.sse42.pcmpistris128(<16 x i8> %y, <16 x i8> %y, i8 4)
        %mask = call <4 x float> @llvm.x86.sse.cmp.ss(<4 x float> %z, <4 x float> %z, i8 3)
        store <4 x float> %mask, ptr %p
        call void @llvm.x86.sse2.pause()
        %sum = add i32 %all, %ends
        ret i32 %sum
    }";
    let parts = [
        "Opcode<PTEST_XX>, Condition<below>",
        "TestStrings Condition<sign>, Constant:i32<4>",
        "Condition<unord>",
        "instruction.CMPSS_XXI",
        "effect.PAUSE",
    ];
    has_all(intrinsics, "-mtriple=x86_64 -mattr=+sse4.2", &parts);
    let lanes = "define void @f(ptr %p, ptr %q) {
        %x = load <32 x i32>, ptr %p
        %y = load <32 x i32>, ptr %q
        %sum = add <32 x i32> %x, %y
        %is_below = icmp ult <32 x i32> %x, %y
        %chosen = select <32 x i1> %is_below, <32 x i32> %sum, <32 x i32> %y
        store <32 x i32> %chosen, ptr %p
        ret void
    }";
    has_all(lanes, "-mtriple=hexagon -mattr=+hvxv68,+hvx-length128b", &["vector_lanes.V6_vaddw"]);
    has_all(
        lanes,
        "-mtriple=riscv64 -mattr=+m,+v",
        &["SetCC<ULt>", "vector.vadd", "vector.vmsltu"],
    );
}

/// Each operand of each copy in a dump must be what `explain` lists at its position.
#[test]
fn copies_are_explained_as_dumps_show_them() {
    for node in ["CopyFromReg", "CopyToReg"] {
        let answer = explain(&[node]).unwrap();
        let (_, list) = answer.split_once("Operands:\n").unwrap();
        let rows = list.lines().take_while(|line| !line.is_empty());
        let roles: Vec<_> = rows.map(|row| row.split_whitespace().nth(1).unwrap()).collect();
        for triple in TRIPLES {
            let log = log_of(CHOICE, &format!("-mtriple={triple} -debug-only=isel"));
            let mut most = 0;
            for (_, operands) in log.lines().filter_map(|it| it.split_once(&format!("= {node} "))) {
                let operands: Vec<_> = operands.split(", ").collect();
                most = most.max(operands.len());
                for (operand, &role) in operands.iter().zip(&roles) {
                    assert_eq!(
                        operand.starts_with("Register:"),
                        role == "register",
                        "{operands:?}"
                    );
                }
            }
            assert!((roles.len() - 1..=roles.len()).contains(&most), "{node} on {triple}");
        }
    }
}

const HOSTILE_NAME: &str = "</script><img src=x onerror=alert(1)>";

fn module() -> String {
    format!(
        r#"target triple = "hexagon"
        declare void @"{HOSTILE_NAME}\22"(i32)
        define void @first() {{ ret void }}
        define void @"../second"(i8 %"{HOSTILE_NAME}", i32 %y, i32 %z, ptr %p) {{
          store i32 7, ptr %p
          %wide = zext i8 %"{HOSTILE_NAME}" to i32
          %product = mul i32 %wide, %y
          %sum = add i32 %product, %z
          call void @"{HOSTILE_NAME}\22"(i32 %sum)
          ret void
        }}"#
    )
}

#[test]
fn each_graph_flag_writes_a_file_for_each_chosen_function() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.ll"), module()).unwrap();
    let flags = [
        "in.ll",
        "-filetype=null",
        "-view-isel-dags",
        "-view-dag-combine1-dags",
        "-filter-print-funcs=../second",
    ];
    seldag(&flags, folder.path()).unwrap();
    let mut names: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["in.ll", "in.second-2.combine1.dot", "in.second-2.isel.dot"]);
    require_program("dot").unwrap();
    let drawn =
        run(Command::new("dot").args(["-Tplain", "in.second-2.isel.dot"]).current_dir(&folder))
            .unwrap()
            .stdout;
    for part in ["Mul", "dashed blue", "bold red"] {
        assert!(String::from_utf8_lossy(&drawn).contains(part), "{part}");
    }
}

/// Opens the page for a function, runs `script` as a user's clicks would, and gives what that
/// passes to `say`.
fn in_browser(module: &str, function: &str, script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.ll"), module).unwrap();
    seldag(&["view", "in.ll", "--function", function, "-o", "page.html"], folder.path()).unwrap();
    browse(folder.path(), script)
}

/// The same for `page.html` in `folder`, in the window of a small laptop.
fn browse(folder: &Path, script: &str) -> String {
    require_program("chromium").unwrap();
    let page = folder.join("page.html");
    let helpers =
        "const all = (selector, within = document) => [...within.querySelectorAll(selector)];
        const row = (text) => all('.row').find((row) => row.textContent.includes(text));
        const lit = (title) => all('section').filter((it) => it.firstChild.textContent === title)
            .flatMap((stage) => all('.row:is(.earlier, .chosen, .later)', stage))
            .map((row) => row.textContent.trim().replace(/\\s+/g, ' ')).join(' | ');
        const onScreen = () => all('section:not([hidden])')
            .filter((stage) => stage.getBoundingClientRect().right <= innerWidth + 1)
            .map((stage) => stage.firstChild.textContent).join(' | ');
        const output = document.body.appendChild(document.createElement('xmp'));
        const say = (...words) => output.append(words.join(' ') + '\\n');";
    fs::write(
        &page,
        fs::read_to_string(&page).unwrap()
            + &format!("<script type=module>{helpers}{script}</script>"),
    )
    .unwrap();
    let flags = "--headless --disable-gpu --disable-quic --no-first-run \
        --disable-background-networking --disable-component-update --disable-sync \
        --window-size=1280,720 --user-data-dir=profile --dump-dom";
    // Chromium has no sandbox for root.
    let is_root = run(Command::new("id").arg("-u")).unwrap().stdout.trim_ascii() == b"0";
    let mut chromium = Command::new("timeout");
    chromium.args(["120", "chromium"]).args(flags.split(' '));
    if is_root {
        chromium.arg("--no-sandbox");
    }
    let dom =
        String::from_utf8(run(chromium.arg(&page).current_dir(folder)).unwrap().stdout).unwrap();
    dom.rsplit_once("<xmp>")
        .and_then(|(_, rest)| rest.split_once("</xmp>"))
        .expect("the script ran")
        .0
        .into()
}

#[test]
fn a_click_lights_every_stage_and_names_stay_text() {
    let script = "row('= Mul').click();
        for (const stage of all('section')) {
            const lit = all('.text :is(.earlier, .chosen, .later)', stage);
            say(stage.firstChild.textContent + ':',
                ...lit.map((row) => `[${row.classList[1]}] ${row.textContent}`));
        }
        row('mpyi').click();
        say(...all('section:first-child .earlier').map((row) => row.textContent.split(' ')[0]));
        all('.graph g').find((node) => node.textContent.includes('Store'))
            .dispatchEvent(new MouseEvent('mousemove', { bubbles: true }));
        say(all('#tip:not([hidden])')[0].textContent
            .includes('The effect that this node must follow'));
        say(new Set(['value', 'chain', 'glue']
            .map((link) => getComputedStyle(all('path.' + link)[0]).stroke)).size, 'colours');
        say(all('img').length, 'images,', row('zext').textContent);";
    expect![[r#"
        IR: [earlier] %product = mul i32 %wide, %y
        DAG: translate: [chosen] t13: i32 = Mul t12, t3
        DAG: combine: [later] t13: i32 = Mul t12, t3
        DAG: legalize-types: [later] t13: i32 = Mul t12, t3
        DAG: legalize: [later] t13: i32 = Mul t12, t3
        DAG: combine-again, as selected: [later] t13: i32 = Mul t12, t3
        Machine code: selected: [later] %0:word = M2_maci %1(tied), %2, %3
        Machine code: optimised: [later] %0:word = M2_maci %1(tied), %2, %3
        Machine code: allocated: [later] r2 = M2_maci r2(tied), r4, r1
        Packets: [later] slot 3  r2 += mpyi(r4,r1)
        Assembly: [later] 		r2 += mpyi(r4,r1)
        %product %sum
        true
        3 colours
        0 images, %wide = zext i8 %"</script><img src=x onerror=alert(1)>" to i32
    "#]]
    .assert_eq(&in_browser(&module(), "../second", script));
}

#[test]
fn a_function_of_2000_instructions_is_drawn_around_the_choice() {
    let mut module =
        String::from("target triple = \"hexagon\"\ndefine i32 @long(i32 %x0, ptr %p) {\n");
    for n in 0..500 {
        let at = format!("%at{n} = getelementptr i32, ptr %p, i32 {n}");
        let next = n + 1;
        writeln!(
            module,
            "{at} %v{n} = load i32, ptr %at{n} %x{next} = xor i32 %x{n}, %v{n} store i32 %x{next}, \
             ptr %at{n}"
        )
        .unwrap();
    }
    let script = "all('nav [aria-pressed=false]').forEach((button) => button.click());
        row('%v400 = load').click();
        for (const stage of all('section')) {
            const [pane, lit] = [all('.text', stage)[0], all('.row:is(.chosen, .later)', stage)[0]]
                .map((it) => it.getBoundingClientRect());
            const isDrawn = all('.graph', stage)
                .every((graph) => all('g', graph).length <= 40 && all('g.later', graph).length > 0);
            if (lit.top < pane.top || lit.bottom > pane.bottom || !isDrawn)
                say('lost in', stage.firstChild.textContent);
        }
        say(all('section:first-child .row').length, 'rows');";
    assert_eq!(in_browser(&(module + "ret i32 %x500 }"), "long", script), "2002 rows\n");
}

const SOURCE: &str = "int first(void) { return 1; }
static int square(int x) {
  return x * x;
}
int work(int *p, int x) {
  // </script> is only text.
  p[1] = x ^ 85;
  return square(x);
}
";

/// A folder with the page for `SOURCE`.
fn page_of_source(triple: &str, clang_flags: &str, flags: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a b.c"), SOURCE).unwrap();
    let mut clang = Command::new("clang-22");
    clang.arg(format!("--target={triple}-linux")).args(clang_flags.split(' '));
    run(clang.args(["-S", "-emit-llvm", "a b.c", "-o", "in.ll"]).current_dir(&folder)).unwrap();
    seldag(&[&["view", "in.ll", "-o", "page.html"], flags].concat(), folder.path()).unwrap();
    folder
}

#[test]
fn source_and_assembly_light_each_other_on_every_target() {
    let script = "say(onScreen());
        row('x ^ 85').click(); say(lit('Assembly'));
        all('section:last-child .row').find((row) => /mul|mpy/.test(row.textContent)).click();
        say(lit('Source'));";
    let seen = TRIPLES.map(|triple| {
        browse(page_of_source(triple, "-O2 -g", &["--function=work"]).path(), script)
    });
    expect![[r#"
        Source | DAG: combine-again, as selected | Assembly
        r2 = #85 | r3 = xor(r1,r2) | memw(r0+#4) = r3.new
        3 return x * x; | 8 return square(x);
        Source | DAG: combine-again, as selected | Assembly
        xori a2, a1, 85 | sw a2, 4(a0)
        3 return x * x; | 8 return square(x);
        Source | DAG: combine-again, as selected | Assembly
        xori a2, a1, 85 | sw a2, 4(a0)
        3 return x * x; | 5 int work(int *p, int x) { | 8 return square(x);
        Source | DAG: combine-again, as selected | Assembly
        xorl $85, %eax | movl %eax, 4(%rdi)
        3 return x * x; | 8 return square(x);
    "#]]
    .assert_eq(&seen.concat());
}

#[test]
fn code_that_seldag_inlines_or_leaves_unoptimised_lights_up_too() {
    let script = "row('x ^ 85').click(); say(/xor/.test(lit('Assembly')));
        row('return square').click(); say(/mul|call/.exec(lit('Assembly')));";
    let optimised = ["--function=work", "-optimize-ir"];
    let inlined = page_of_source("riscv64", "-O1 -g -Xclang -disable-llvm-passes", &optimised);
    assert_eq!(browse(inlined.path(), script), "true\nmul\n");
    let plain = page_of_source("x86_64", "-O0 -g", &["--function=work", "-O0"]);
    assert_eq!(browse(plain.path(), script), "true\ncall\n");
}

#[test]
fn the_picker_and_the_search_box_work() {
    let script = "const [picker, search] = [all('select')[0], all('input')[0]];
        say(document.title, '/', ...all('option').map((option) => option.text), '/', onScreen());
        picker.value = 'work'; picker.dispatchEvent(new Event('change'));
        say(document.title, '/', row('xor i32').textContent);
        const type = (text) => { search.value = text; search.dispatchEvent(new Event('input')); };
        const enter = (shiftKey) => {
            search.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', shiftKey }));
            say(all('output')[0].textContent, '/', all('.row.chosen')[0].textContent.trim());
        };
        type('XORI'); say(all('output')[0].textContent, all('.found').length);
        enter(false); enter(false); enter(false); say(onScreen());
        enter(true);
        type('no such thing'); say(all('output')[0].textContent, all('.found').length);";
    expect![[r#"
        @first for riscv32 / @first @work / IR | DAG: combine-again, as selected | Assembly
        @work for riscv32 / %3 = xor i32 %1, 85
        5 found 5
        1 of 5 / t6: i32 = Xor t3, Constant:i32<85>
        2 of 5 / xori	a2, a1, 85
        3 of 5 / %2:integer = xori %1, 85
        IR | DAG: combine-again, as selected | Machine code: selected | Assembly
        2 of 5 / xori	a2, a1, 85
        0 found 0
    "#]]
    .assert_eq(&browse(page_of_source("riscv32", "-O2", &[]).path(), script));
}

#[test]
fn what_cannot_be_shown_is_named() {
    let folder = page_of_source("riscv64", "-O2 -g", &[]);
    fs::remove_file(folder.path().join("a b.c")).unwrap();
    let module = fs::read_to_string(folder.path().join("in.ll")).unwrap();
    let refused = "define void @odd() { call void asm \"wrong\", \"\"()  ret void }";
    let script =
        "say(onScreen(), '/', /^cannot read .*a b.c$/.test(all('.heading')[0].textContent));
        say(all('option:disabled')[0].text);";
    expect![[r#"
        IR | DAG: combine-again, as selected | Assembly / true
        @odd: in inline assembly: this is not an instruction of a supported extension, at `wrong` in line 1 of the assembly text
    "#]].assert_eq(&in_browser(&(module + refused), "work", script));
}

#[test]
fn a_missing_function_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.ll"), module()).unwrap();
    let error = seldag(&["view", "in.ll", "--function=frist"], folder.path()).unwrap_err();
    assert!(
        error.contains("no function `frist`; the nearest is `first`") && error.contains("in.ll"),
        "{error}"
    );
}
