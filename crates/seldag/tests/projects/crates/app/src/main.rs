//! Uses a build script, a procedural macro, a library, a thread and unwinding.

use std::cell::Cell;

thread_local!(static DROPS: Cell<u32> = const { Cell::new(0) });

struct Counted;

impl Drop for Counted {
    fn drop(&mut self) {
        DROPS.set(DROPS.get() + 1);
    }
}

mod edited {
    #[inline(never)]
    pub fn word() -> &'static str {
        "before"
    }
}

#[inline(never)]
fn give_up() {
    let _counted = Counted;
    panic!("on purpose");
}

fn main() {
    let is_caught = std::panic::catch_unwind(give_up).is_err();
    let square = std::thread::spawn(|| parts::square(derive::count!(a b c))).join().unwrap();
    println!("{} {square} {is_caught} {} {}", env!("SUM"), DROPS.get(), edited::word());
}

#[test]
fn squares() {
    assert_eq!(parts::square(4), 16);
}
