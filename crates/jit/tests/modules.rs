//! Modules in this process: their symbols, their lives, and what the system sees of them.

use std::ffi::c_void;
use std::process::Command;
use std::sync::Mutex;
use std::{fs, panic, thread};

use seldag::{Diagnostic, Jit, ModuleId, Options, RelocationModel};
use xtask::toolchain::run;

type Outcome = Result<(), Diagnostic>;

fn object(text: &str) -> Vec<u8> {
    let options = Options::for_jit().with_verification(true);
    seldag::compile("test.ll", text.into(), &options, &mut std::io::stderr())
        .unwrap_or_else(|error| panic!("{error}"))
}

fn add(jit: &mut Jit, text: &str) -> Result<ModuleId, Diagnostic> {
    // SAFETY: the modules of these tests are sound, and are not used once they are freed.
    unsafe { jit.add(object(text)) }
}

/// The function must have the type `i64 (i64)`.
fn call(jit: &Jit, name: &str, argument: i64) -> i64 {
    // SAFETY: each caller names a function of this type.
    unsafe { jit.function::<extern "C-unwind" fn(i64) -> i64>(name).unwrap()(argument) }
}

fn refusal(text: &str) -> String {
    add(&mut Jit::new().unwrap(), text).unwrap_err().message().into()
}

extern "C" fn triple(number: i64) -> i64 {
    3 * number
}

#[test]
fn far_functions_and_variables_are_reached() -> Outcome {
    static OFFSET: i64 = 100;
    let mut jit = Jit::new()?;
    jit.define("triple", triple as *const c_void)?;
    jit.define("offset", (&raw const OFFSET).cast())?;
    // A front end that expects a static link says `dso_local`.
    add(
        &mut jit,
        "@offset = external dso_local global i64
        @pointer = global ptr @triple
        declare dso_local i64 @triple(i64)
        declare i64 @labs(i64)
        declare extern_weak void @absent()
        define i64 @f(i64 %x) {
          %size = call i64 @labs(i64 %x)
          %tripled = call i64 @triple(i64 %size)
          %callee = load ptr, ptr @pointer
          %again = call i64 %callee(i64 %tripled)
          %offset = load i64, ptr @offset
          %sum = add i64 %again, %offset
          %result = add i64 %sum, ptrtoint (ptr @absent to i64)
          ret i64 %result
        }
        define i64 @runtime(i64 %x) {
          %real = sitofp i64 %x to double
          %rest = frem double %real, 7.0
          %wide = fptosi double %rest to i128
          %quotient = sdiv i128 1000, %wide
          %result = trunc i128 %quotient to i64
          ret i64 %result
        }",
    )?;
    let distance = jit.address("f").unwrap().addr().abs_diff((triple as *const ()).addr());
    assert!(distance > 1 << 32, "the test needs its own code to be far away");
    assert_eq!(call(&jit, "f", -2), 118);
    assert_eq!(call(&jit, "runtime", 25), 250);
    Ok(())
}

const COUNTER: &str = "@count = global i64 0
    define i64 @bump(i64 %step) {
      %old = atomicrmw add ptr @count, i64 %step monotonic
      ret i64 %old
    }";
const USER: &str = "declare i64 @bump(i64)
    define i64 @twice(i64 %step) {
      call i64 @bump(i64 %step)
      %old = call i64 @bump(i64 %step)
      ret i64 %old
    }";

#[test]
fn a_module_stays_while_another_uses_it() -> Outcome {
    let mut jit = Jit::new()?;
    assert_eq!(add(&mut jit, USER).unwrap_err().message(), "no module or library defines `bump`");
    let counter = add(&mut jit, COUNTER)?;
    let user = add(&mut jit, USER)?;
    assert_eq!(call(&jit, "twice", 5), 5);
    assert!(add(&mut jit, COUNTER).unwrap_err().message().ends_with("is already defined"));
    let error = jit.remove(counter).unwrap_err();
    assert_eq!(error.message(), "a later module uses `bump`; remove that one first");
    assert_eq!(call(&jit, "bump", 0), 10);

    jit.remove(user)?;
    jit.remove(counter)?;
    assert_eq!(jit.address("bump"), None);
    assert_eq!(jit.remove(counter).unwrap_err().message(), "the module is not loaded");
    add(&mut jit, COUNTER)?;
    assert_eq!(call(&jit, "bump", 0), 0);
    Ok(())
}

#[test]
fn the_first_weak_definition_serves_unless_a_strong_one_comes_with_it() -> Outcome {
    let module = |linkage: &str, number: i64| {
        format!(
            "@shared = {linkage} dso_local global i64 {number}
            @common = common global [{number} x i64] zeroinitializer
            define i64 @get{number}(i64) {{
              %value = load i64, ptr @shared
              ret i64 %value
            }}"
        )
    };
    let mut jit = Jit::new()?;
    add(&mut jit, &module("weak", 1))?;
    add(&mut jit, &module("linkonce_odr", 2))?;
    assert_eq!([call(&jit, "get1", 0), call(&jit, "get2", 0)], [1, 1]);
    assert_eq!(add(&mut jit, &module("", 3)).unwrap_err().message(), "`shared` is already defined");

    let mut jit = Jit::new()?;
    // SAFETY: they have no constructors.
    unsafe {
        let twice = jit.add_together(&[object(&module("", 1)), object(&module("", 2))]);
        assert_eq!(twice.unwrap_err().message(), "`shared` is defined twice");
        jit.add_together(&[object(&module("weak", 1)), object(&module("", 2))])?;
    }
    assert_eq!([call(&jit, "get1", 0), call(&jit, "get2", 0)], [2, 2]);
    Ok(())
}

#[test]
fn constructors_and_destructors_run_in_order() -> Outcome {
    static EVENTS: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    extern "C" fn note(event: i32) {
        EVENTS.lock().unwrap().push(event);
    }
    let mut text = String::from(
        "%entry = type { i32, ptr, ptr }
        @llvm.global_ctors = appending global [3 x %entry] [
          %entry { i32 65535, ptr @register, ptr null }, %entry { i32 1000, ptr @note2, ptr null },
          %entry { i32 200, ptr @note1, ptr null }]
        @llvm.global_dtors = appending global [2 x %entry] [
          %entry { i32 200, ptr @note5, ptr null }, %entry { i32 65535, ptr @note4, ptr null }]
        declare void @note(i32)
        declare i32 @atexit(ptr)
        define internal void @register() {
          call i32 @atexit(ptr @note3)
          ret void
        }",
    );
    for event in 1..=5 {
        text += &format!(
            "define internal void @note{event}() {{ call void @note(i32 {event}) ret void }}"
        );
    }
    let mut jit = Jit::new()?;
    jit.define("note", note as *const c_void)?;
    let module = add(&mut jit, &text)?;
    assert_eq!(*EVENTS.lock().unwrap(), [1, 2]);
    jit.remove(module)?;
    assert_eq!(*EVENTS.lock().unwrap(), [1, 2, 3, 4, 5]);
    add(&mut jit, &text)?;
    drop(jit);
    assert_eq!(*EVENTS.lock().unwrap(), [1, 2, 3, 4, 5].repeat(2));
    Ok(())
}

#[test]
fn each_thread_has_its_own_variables() -> Outcome {
    let mut jit = Jit::new()?;
    add(
        &mut jit,
        "@total = dso_local thread_local(localexec) global i64 7
        @calls = internal thread_local global i64 0, align 128
        define i64 @misalignment(i64) {
          %address = ptrtoint ptr @calls to i64
          store volatile i64 %address, ptr @calls
          %again = load volatile i64, ptr @calls
          %low = and i64 %again, 127
          ret i64 %low
        }",
    )?;
    add(
        &mut jit,
        "@total = external thread_local(initialexec) global i64
        define i64 @accumulate(i64 %step) {
          %old = load i64, ptr @total
          %new = add i64 %old, %step
          store i64 %new, ptr @total
          ret i64 %new
        }",
    )?;
    assert_eq!(call(&jit, "accumulate", 1), 8);
    thread::scope(|scope| {
        scope.spawn(|| {
            assert_eq!([call(&jit, "accumulate", 10), call(&jit, "accumulate", 10)], [17, 27]);
            assert_eq!(call(&jit, "misalignment", 0), 0);
        });
    });
    // SAFETY: it is an `i64` of this thread.
    assert_eq!(unsafe { *jit.address("total").unwrap().cast::<i64>() }, 8);
    Ok(())
}

#[test]
fn a_library_gives_functions_and_thread_local_variables() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let [source, library] = ["a.c", "lïb a.so"].map(|name| folder.path().join(name));
    let text = "__thread long level = 5; long raise_level(long by) { return level += by; }";
    fs::write(&source, text).unwrap();
    run(Command::new("cc").args(["-shared", "-fPIC", "-o"]).arg(&library).arg(&source)).unwrap();
    let user = "@level = external thread_local global i64
        declare i64 @raise_level(i64)
        define i64 @f(i64 %by) {
          call i64 @raise_level(i64 %by)
          %level = load i64, ptr @level
          ret i64 %level
        }";
    assert_eq!(refusal(user), "no module or library defines `level`, `raise_level`");
    let mut jit = Jit::new()?;
    // SAFETY: neither has constructors.
    unsafe {
        assert!(jit.load_library(&source).unwrap_err().message().starts_with("cannot load `"));
        jit.load_library(&library)?;
    }
    add(&mut jit, user)?;
    assert_eq!(call(&jit, "f", 1), 6);
    assert_eq!(thread::scope(|scope| scope.spawn(|| call(&jit, "f", 2)).join().unwrap()), 7);
    Ok(())
}

#[test]
fn ifuncs_and_the_bounds_of_sections_are_resolved() -> Outcome {
    let mut jit = Jit::new()?;
    add(
        &mut jit,
        r#"@first = global i64 1, section "list"
        @other = global i64 2
        @second = global i64 3, section "list"
        @__start_list = external hidden global i8
        @__stop_list = external hidden global i8
        @measure = ifunc i64 (i64), ptr @choose
        define internal ptr @choose() { ret ptr @length }
        define internal i64 @length(i64) {
          ret i64 sub (i64 ptrtoint (ptr @__stop_list to i64),
                       i64 ptrtoint (ptr @__start_list to i64))
        }"#,
    )?;
    assert_eq!(call(&jit, "measure", 0), 16);
    Ok(())
}

#[test]
fn a_panic_passes_through_the_code_and_runs_its_cleanups() -> Outcome {
    extern "C-unwind" fn fail(number: i64) {
        panic::resume_unwind(Box::new(number));
    }
    let text = "@cleaned = global i64 0
        declare void @fail(i64)
        declare i32 @__gcc_personality_v0(...)
        define i64 @f(i64 %x) personality ptr @__gcc_personality_v0 {
          invoke void @fail(i64 %x) to label %done unwind label %pad
        done:
          ret i64 0
        pad:
          %exception = landingpad { ptr, i32 } cleanup
          store i64 %x, ptr @cleaned
          resume { ptr, i32 } %exception
        }";
    let mut jit = Jit::new()?;
    jit.define("fail", fail as *const c_void)?;
    // A table that outlived its module would be found again, where the next one is mapped.
    for number in 1..=3 {
        let module = add(&mut jit, text)?;
        let payload = panic::catch_unwind(panic::AssertUnwindSafe(|| call(&jit, "f", number)));
        assert_eq!(payload.unwrap_err().downcast_ref(), Some(&number));
        // SAFETY: it is an `i64`.
        assert_eq!(unsafe { *jit.address("cleaned").unwrap().cast::<i64>() }, number);
        jit.remove(module)?;
    }
    Ok(())
}

#[test]
fn no_page_is_both_writable_and_executable() -> Outcome {
    let mut jit = Jit::new()?;
    add(&mut jit, COUNTER)?;
    add(&mut jit, "@table = constant ptr @table\n@page = global i8 1, align 1048576")?;
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let protection = |name| {
        let address = jit.address(name).unwrap().addr();
        let holds = |line: &&str| {
            let (start, end) = line.split(' ').next().unwrap().split_once('-').unwrap();
            let [start, end] = [start, end].map(|hex| usize::from_str_radix(hex, 16).unwrap());
            (start..end).contains(&address)
        };
        maps.lines().find(holds).unwrap().split(' ').nth(1).unwrap()
    };
    assert_eq!(["bump", "count", "table"].map(protection), ["r-xp", "rw-p", "r-xp"]);
    assert!(!maps.contains("rwx"));
    assert_eq!(jit.address("page").unwrap().addr() % (1 << 20), 0);
    Ok(())
}

#[test]
fn what_cannot_be_loaded_is_named() {
    let trampoline = "declare void @llvm.init.trampoline(ptr, ptr, ptr)".into();
    let error = seldag::compile("test.ll", trampoline, &Options::for_jit(), &mut std::io::sink());
    assert!(error.unwrap_err().message().contains("executable stack"));
    for (text, expected) in [
        (r#"module asm ".section .mixed,\22awx\22; .byte 0""#, "both writable and executable"),
        (r#"@p = global ptr null, section ".ctors""#, "does not run `.ctors`"),
        ("@huge = global [3000000000 x i8] zeroinitializer", "limit of 2 GiB"),
    ] {
        assert!(refusal(text).contains(expected), "{}", refusal(text));
    }

    let compile = |text: &str, options: Options| {
        seldag::compile("test.ll", text.into(), &options, &mut std::io::stderr()).unwrap()
    };
    let fixed = || Options::for_jit().with_relocation_model(RelocationModel::Static);
    let address = "define ptr @f() { ret ptr @v }";
    for (bytes, expected) in [
        (b"text".to_vec(), "not an ELF object for `x86_64`"),
        (object(COUNTER)[..100].to_vec(), "damaged"),
        (compile("", fixed().with_triple("riscv64").with_cpu("")), "not an ELF object for"),
        (compile(&format!("@v = global i8 0 {address}"), fixed()), "`v` is out of the reach"),
        (compile(&format!("@v = thread_local global i8 0 {address}"), fixed()), "local-exec"),
    ] {
        // SAFETY: nothing is loaded.
        let error = unsafe { Jit::new().unwrap().add(bytes) }.unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}
