//! `cargo seldag` and Cargo's limit on jobs.

use crate::shell::run_in;

#[test]
fn a_large_module_gets_the_idle_cores_and_no_others() {
    let printed = run_in(
        "crates",
        r#"
        mkdir bin; cp "$PROGRAMS/cargo-seldag" bin; PATH=$PWD/bin:$PATH
        printf '#!/bin/sh\necho "$*" >> "$0.log"; exec "$PROGRAMS/seldag" "$@"' > bin/seldag
        chmod +x bin/seldag
        echo 'pub static LARGE: [u8; 5 << 20] = *include_bytes!("../../large");' > parts/src/lib.rs
        for jobs in 1 3; do
          head -c 5M /dev/urandom > large; cargo seldag build -q -p parts -j$jobs
        done
        grep -o -e '-j.*' bin/seldag.log
        "#,
    );
    assert_eq!(printed, "-j1\n-j3\n");
}
