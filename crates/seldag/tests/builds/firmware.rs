//! What RISC-V's microcontrollers ask for: the E ABIs, and interrupt handlers.

use xtask::toolchain::{HEXAGON, RISCV32};

use crate::build::Build;

#[test]
fn an_object_for_rv32e_links_with_clangs() {
    let ours = "long long far(int, int, int, int, int, long long, int, long long, ...);
        int main(void) { return far(1, 2, 3, 4, 5, 6, 7, 8, 9, 10ll << 32) != 45 + (10ll << 32); }";
    let theirs = r#"#include <stdarg.h>
        long long far(int a, int b, int c, int d, int e, long long f, int g, long long h, ...) {
          va_list list; va_start(list, h); int i = va_arg(list, int);
          return a + b + c + d + e + f + g + h + i + va_arg(list, long long); }
        __asm__(".globl _start; _start: call main; li t0, 93; ecall");"#;
    Build::new(&RISCV32).file("a.c", ours).file("b.c", theirs).run(
        "E='-O2 -march=rv32ec -mabi=ilp32e -c'
        $CC $E a.c; $CLANG $E b.c; $LD a.o b.o -o program; run program
        $CLANG $E a.c; $CC $E b.c; $LD a.o b.o -o program; run program
        llvm-readelf-22 -hA b.o > header
        grep 'Flags.*RVE' header; grep 'rv32e' header; grep 'alignment is 4-bytes' header",
    );
}

#[test]
fn what_cannot_work_is_refused_by_name() {
    let handler = |kind: &str, parameter: &str, body: &str| {
        format!(
            "declare void @callee()
            define void @f({parameter}) \"interrupt\"=\"{kind}\" {{ {body} ret void }}"
        )
    };
    let assembly = "define void @f() { call void asm \"mv a6, a0\", \"\"() ret void }".to_string();
    let cases = [
        (&HEXAGON, handler("machine", "", ""), "", "handler of the kind `machine`"),
        (&RISCV32, handler("qci-nest", "", ""), "", "handler of the kind `qci-nest`"),
        (&RISCV32, handler("machine", "i32 %x", ""), "", "a parameter or a result"),
        (&RISCV32, handler("machine", "", "musttail call void @callee()"), "", "`musttail`"),
        (&RISCV32, handler("machine", "", "call void @callee()"), "-mattr=+v", "vector registers"),
        (&RISCV32, assembly.clone(), "-mattr=+e", "use ilp32e"),
        (&RISCV32, assembly.clone(), "-mattr=+d -target-abi=ilp32e", "the extension D"),
        (&RISCV32, assembly, "-mattr=+e -target-abi=ilp32e", "`a6` is a register that E lacks"),
    ];
    for (platform, module, flags, expected) in cases {
        let build = Build::new(platform).file("a.ll", &module);
        let error = build.run(&format!("fails $LLC {flags} a.ll"));
        assert!(error.contains(expected), "{error}");
    }
}
