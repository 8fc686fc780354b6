//! A program without a system. Under QEMU it exits with three times the digits of a number.

#![no_std]
#![no_main]

use core::fmt::{self, Write};

core::arch::global_asm!(
    ".option arch, +m",
    ".globl exit_with_product",
    "exit_with_product: mul a0, a0, a1",
    "li a7, 93",
    "ecall",
);

unsafe extern "C" {
    safe fn exit_with_product(left: usize, right: usize) -> !;
}

struct Length(usize);

impl Write for Length {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    let mut length = Length(0);
    write!(length, "{}", core::hint::black_box(1_u128) << 100).unwrap();
    exit_with_product(length.0, 3)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit_with_product(0, 0)
}
