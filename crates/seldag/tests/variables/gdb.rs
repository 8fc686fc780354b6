//! Stops programs in gdb, and compares all their frames with those of an unoptimised run.

use std::collections::BTreeMap;

use xtask::toolchain::{Platform, RISCV64, X86_64};

use crate::build::Build;
use crate::{VALUES, link};

const COMMANDS: &str = "set print frame-arguments none
    break *stop
    commands
      frame apply all info args
      frame apply all info locals
      continue
    end";

/// Each variable as gdb prints it, by the number of the stop, its function and its name.
type Transcript = BTreeMap<(usize, String, String), String>;

/// Links `a.o`, and runs it under gdb.
fn debug(build: &Build, platform: &Platform) -> Transcript {
    let session = if platform.is_native() {
        "gdb-multiarch -nx -q -batch program -x commands -ex run"
    } else {
        "rm -f socket; $QEMU -g socket program &
        until test -S socket; do kill -0 $!; sleep 0.01; done
        gdb-multiarch -nx -q -batch program -ex 'target remote socket' -x commands -ex continue"
    };
    let printed = build.run(&format!("{}\n{session}", link(platform)));
    assert!(printed.contains("exited normally"), "{printed}");
    let mut transcript = Transcript::new();
    let mut stops = 0;
    let mut function = "";
    for line in printed.lines() {
        if line.starts_with("Breakpoint 1,") {
            stops += 1;
        } else if line.starts_with('#') {
            function = line.split(" (").next().unwrap().rsplit(' ').next().unwrap();
        } else if let Some((name, value)) = line.split_once(" = ") {
            transcript.insert((stops, function.into(), name.into()), value.into());
        }
    }
    // At its first instruction, the unoptimised `stop` has not stored its parameter.
    transcript.retain(|(_, function, _), _| function != "stop");
    transcript
}

/// Gives how many of the values in `reference` are there, in per cent. None may be wrong.
fn share_found(reference: &Transcript, optimised: &Transcript) -> usize {
    let mut found = 0;
    for (key, value) in optimised.iter().filter(|(_, value)| *value != "<optimized out>") {
        let right = reference.get(key).unwrap_or_else(|| panic!("{key:?} is not in scope"));
        let fields = || value.split(", ").zip(right.split(", "));
        let is_right = fields().all(|(one, other)| one == other || one.contains("<optimized out>"));
        assert!(is_right, "{key:?} is {value}, and not {right}");
        found += 1;
    }
    100 * found / reference.len()
}

fn check(platform: &'static Platform) {
    let build = Build::new(platform).file("values.c", VALUES).file("commands", COMMANDS);
    let transcript = |script: &str| {
        build.run(&format!("rm -f *.dwo; {script}"));
        debug(&build, platform)
    };
    let reference = transcript("$CC -O0 -g -c values.c -o a.o");
    let whole = transcript("$CC -O2 -g -c values.c -o a.o");
    let share = share_found(&reference, &whole);
    assert!(share >= 70, "{share}%");

    // Splitting loses nothing, in either version, and whether seldag or an assembler does it.
    // gdb 13 cannot read the entries that version 5 needs where the linker relaxes.
    let version = if platform.is_native() { 5 } else { 4 };
    for script in [
        &format!("$CC -O2 -gdwarf-{version} -gsplit-dwarf -c values.c -o a.o; test -s a.dwo"),
        "$CLANG -O2 -gdwarf-4 -S -emit-llvm values.c -o a.ll; $LLC a.ll -split-dwarf-file=a.dwo
        $MC a.s -o a.o -split-dwarf-file=a.dwo",
    ] {
        assert!(transcript(script) == whole, "{script}");
    }
}

#[test]
fn values_on_x86_64() {
    check(&X86_64);
}

#[test]
fn values_on_riscv64() {
    check(&RISCV64);
}
