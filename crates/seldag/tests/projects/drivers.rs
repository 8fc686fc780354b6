//! `seldag-cc` and its relatives, and the sysroot that they use.

use crate::shell::run_in;

#[test]
fn cmake_builds_a_shared_library_with_link_time_optimisation_forced() {
    let printed = run_in(
        "cmake",
        r#"
        seldag links --in bin > /dev/null; PATH=$PWD/bin:$PATH
        CC=seldag-cc CXX=seldag-c++ cmake -B build -DBUILD_SHARED_LIBS=ON \
            -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON >&2
        cmake --build build >&2
        ours build/libparts.so; ours build/program; build/program
        "#,
    );
    assert_eq!(printed, "2.5\n");
}

#[test]
fn a_triple_in_the_name_brings_the_sysroot() {
    let printed = run_in(
        "cmake",
        r#"
        T=hexagon-unknown-linux-musl
        seldag links --in bin $T > /dev/null; PATH=$PWD/bin:$PATH
        make CC=$T-seldag-cc CXX=$T-seldag-c++ >&2
        ours program; qemu-hexagon -cpu v67 program

        $T-seldag-c++ -shared -Wl,-z,text,--no-undefined count.o fail.o table.o -o libparts.so
        $T-seldag-c++ main.o -L. -lparts -o dynamic
        llvm-readelf-22 -d libparts.so dynamic | grep -o 'library: .*'
        test -f "$(seldag sysroot)/usr/include/c++/v1/vector"
        "#,
    );
    assert_eq!(printed, "2.5\nlibrary: [libc.so]\nlibrary: [libparts.so]\nlibrary: [libc.so]\n");
}

#[test]
fn links_replace_only_links() {
    let printed = run_in(
        "cmake",
        "
        seldag links --in bin > /dev/null; seldag links --in bin riscv64-linux-gnu
        bin/riscv64-linux-gnu-seldag-cc -dumpmachine
        mkdir other; echo mine > other/seldag-cc; fails seldag links --in other; cat other/*
        fails seldag links --in bin m68k-linux-gnu | cut -d';' -f1
        fails seldag sysroot riscv64-linux-gnu | cut -d';' -f1
        ",
    );
    expect_test::expect![[r"
        bin/seldag-cc
        bin/seldag-c++
        bin/riscv64-linux-gnu-seldag-cc
        bin/riscv64-linux-gnu-seldag-c++
        riscv64-unknown-linux-gnu
        error: cannot create `other/seldag-cc`: it exists, and is not a link
        mine
        error: the target `m68k` is not supported
        error: there is no sysroot for `riscv64-linux-gnu`
    "]]
    .assert_eq(&printed);
}
