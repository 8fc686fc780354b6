//! The RISC-V vector extension, run under QEMU at several lengths of a register. Lanes that an
//! instruction need not keep turn to ones there, so a wrong policy shows.
//!
//! A sample of the cases runs by default, and all of them under `cargo xtask rvv`.

mod case;
mod intrinsics;
mod operations;

use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::toolchain::{Platform, RISCV32, RISCV64, Toolchain, run};

use self::case::Case;

const SELDAG: &str = env!("CARGO_BIN_EXE_seldag");
const LLC: &str = "llc-22";

const SCALAR: &str = "-mattr=+m,+a,+f,+d,+c,+zfh";
const VECTOR: &str = "-mattr=+m,+a,+f,+d,+c,+zfh,+v,+zvfh";
const EVERYTHING: &str =
    "-mattr=+m,+a,+f,+d,+c,+zfh,+v,+zvfh,+zvbb,+zvbc,+zvkg,+zvkned,+zvknhb,+zvksed,+zvksh";

/// How many cases a module has.
const BATCH: usize = 1000;

/// Every case, or one in `period`.
fn sample(cases: &[Case], period: usize) -> Vec<&Case> {
    let wants_all = std::env::var_os("SELDAG_RVV_ALL").is_some();
    cases.iter().step_by(if wants_all { 1 } else { period }).collect()
}

/// Builds programs for one platform in one folder.
struct Bench {
    tools: Toolchain,
    folder: tempfile::TempDir,
}

impl Bench {
    fn new(platform: &'static Platform) -> Self {
        let bench = Self {
            tools: Toolchain::find_for(platform).unwrap(),
            folder: tempfile::tempdir().unwrap(),
        };
        let mut clang = bench.tools.clang();
        run(clang
            .args(["-O2", "-c"])
            .arg(source("driver.c"))
            .arg("-o")
            .arg(bench.path("driver.o")))
        .unwrap();
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes `cases` as bitcode, in which LLVM has completed the names of the intrinsics.
    fn module(&self, cases: &[&Case], attributes: &str) -> PathBuf {
        let word_bits = if self.tools.platform == &RISCV64 { 64 } else { 32 };
        let [text, module] = ["module.ll", "module.bc"].map(|name| self.path(name));
        std::fs::write(&text, case::module(cases, word_bits, attributes)).unwrap();
        let triple = format!("-mtriple={}", self.tools.platform.triple());
        run(Command::new("opt-22").arg(triple).arg(text).arg("-o").arg(&module)).unwrap();
        module
    }

    /// No function may fall back on a fixed `vscale`, which takes a warning.
    fn compile(&self, compiler: &str, module: &Path, flags: &[&str], name: &str) -> PathBuf {
        let output = self.path(name);
        let mut command = Command::new(compiler);
        command.args(self.tools.platform.machine_flags).arg("-filetype=obj");
        if compiler == SELDAG {
            command.arg("-verify-machineinstrs");
        }
        let log = run(command.args(flags).arg(module).arg("-o").arg(&output)).unwrap().stderr;
        assert!(compiler == LLC || log.is_empty(), "{}", String::from_utf8_lossy(&log));
        output
    }

    fn program(&self, compiler: &str, module: &Path, flags: &[&str], name: &str) -> PathBuf {
        let object = self.compile(compiler, module, flags, &format!("{name}.o"));
        self.tools.link(&[self.path("driver.o"), object], &self.path(name)).unwrap();
        self.path(name)
    }

    /// The cases for which two programs print different lines, and the one at which `tested` dies.
    fn differences(
        &self,
        cases: &[&Case],
        [expected, tested]: [&Path; 2],
        bits: u32,
    ) -> Vec<String> {
        let print = |program| self.tools.vector_emulator(program, bits).unwrap().output().unwrap();
        let reference = print(expected);
        let log = format!("{} {}", reference.status, String::from_utf8_lossy(&reference.stderr));
        let [expected, printed] =
            [reference, print(tested)].map(|it| String::from_utf8(it.stdout).unwrap());
        let count = expected.lines().count();
        if let Some(last) = cases.get(count) {
            return vec![format!("VLEN {bits}, the reference dies in {}: {log}", last.name)];
        }
        let lines = expected.lines().zip(printed.lines().chain(["dead"])).zip(cases);
        let wrong = lines.filter(|((expected, printed), _)| expected != printed);
        wrong.map(|((_, printed), case)| format!("VLEN {bits}, {printed}: {}", case.name)).collect()
    }

    /// The code in an object.
    fn text_of(&self, object: &Path) -> Vec<u8> {
        let bytes = object.with_extension("bin");
        run(Command::new("llvm-objcopy-22")
            .args(["-O", "binary", "-j", ".text"])
            .arg(object)
            .arg(&bytes))
        .unwrap();
        std::fs::read(bytes).unwrap()
    }
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rvv").join(name)
}

fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

fn check_intrinsics(platform: &'static Platform, period: usize) {
    let bench = Bench::new(platform);
    let mut cases = intrinsics::cases();
    if *platform == RISCV32 {
        // These are refused there.
        cases.retain(|case| !(case.body.contains(".vslide1") && case.body.contains(" x i64>")));
    }
    let mut faults = Vec::new();
    for batch in sample(&cases, period).chunks(BATCH) {
        let module = bench.module(batch, "nounwind");
        let expected = bench.program(LLC, &module, &[EVERYTHING], "expected");
        let tested = bench.program(SELDAG, &module, &[EVERYTHING], "tested");
        for bits in [128, 1024] {
            faults.extend(bench.differences(batch, [&expected, &tested], bits));
        }

        // The encoder and the printer must agree with LLVM's assembler, which also knows which
        // registers may overlap.
        let text = bench.compile(SELDAG, &module, &[EVERYTHING, "-filetype=asm"], "tested.s");
        bench.tools.assemble(&text, &bench.path("assembled.o")).unwrap();
        assert!(
            bench.text_of(&bench.path("assembled.o")) == bench.text_of(&bench.path("tested.o"))
        );
    }
    assert_none(&faults);
}

#[test]
fn intrinsics_do_what_llc_makes_of_them() {
    check_intrinsics(&RISCV64, 59);
}

#[test]
fn intrinsics_do_so_on_rv32() {
    check_intrinsics(&RISCV32, 149);
}

/// The reference has no vector unit, and runs lane by lane at the `vscale` that it is promised.
fn check_operations(platform: &'static Platform, flags: &[&str], period: usize) {
    let bench = Bench::new(platform);
    let cases = operations::cases();
    let mut faults = Vec::new();
    for batch in sample(&cases, period).chunks(BATCH) {
        let module = bench.module(batch, "nounwind vscale_range(2,1024)");
        let tested = bench.program(SELDAG, &module, flags, "tested");
        for vscale in [2, 4] {
            let module = bench.module(batch, &format!("nounwind vscale_range({vscale},{vscale})"));
            let expected = bench.program(SELDAG, &module, &[SCALAR, "-O1"], "expected");
            faults.extend(bench.differences(batch, [&expected, &tested], 64 * vscale));
        }
    }
    assert_none(&faults);
}

#[test]
fn scalable_operations_do_what_they_do_lane_by_lane() {
    check_operations(&RISCV64, &[VECTOR], 23);
}

#[test]
fn scalable_operations_do_so_on_rv32_without_optimization() {
    check_operations(&RISCV32, &[EVERYTHING, "-O0"], 61);
}

#[test]
fn vectors_pass_through_calls_spills_and_exceptions() {
    let bench = Bench::new(&RISCV64);
    let half = |compiler, half: &str, flags: &str| {
        let module = bench.path("half.ll");
        let flags: Vec<_> = flags.split(' ').chain(["-march=rv64gcv", "-w", half]).collect();
        bench.tools.emit_ir(&source("calls.cpp"), &flags, &module).unwrap();
        bench.compile(compiler, &module, &[VECTOR], &format!("half{half}.o"))
    };
    for (caller, callee, flags) in [
        (SELDAG, LLC, "-O2"),
        (LLC, SELDAG, "-O2"),
        (SELDAG, SELDAG, "-O0"),
        (SELDAG, SELDAG, "-Os -g -fstack-clash-protection -fstack-protector-all"),
    ] {
        let objects = [half(caller, "-DCALLER", flags), half(callee, "-DCALLEE", flags)];
        let program = bench.path("calls");
        bench.tools.link(&objects, &program).unwrap();
        for bits in [128, 256, 512, 1024] {
            let outcome = run(&mut bench.tools.vector_emulator(&program, bits).unwrap());
            assert!(outcome.is_ok(), "{caller} calls {callee}, {flags}, VLEN {bits}: {outcome:?}");
        }
    }
}

#[test]
fn a_module_that_needs_to_know_vscale_leaves_the_unit_alone() {
    let bench = Bench::new(&RISCV64);
    let body = "%a = load <vscale x 2 x i128>, ptr %in
  %b = mul <vscale x 2 x i128> %a, %a
  store <vscale x 2 x i128> %b, ptr %out";
    let module = bench.module(&[&Case { name: "wide lanes".into(), body: body.into() }], "");
    let output = run(Command::new(SELDAG).args([VECTOR, "-o", "-"]).arg(module)).unwrap();
    let [text, log] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(text.contains("mulhu") && !text.contains("vset"), "{text}");
    assert!(log.starts_with("warning: this module leaves the vector unit alone: "), "{log}");
}
