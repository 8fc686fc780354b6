//! The flags of the command, with their help. They are llc's.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, Command, value_parser};
use regex_lite::Regex;
use seldag_driver::config::{FileType, FramePointer, OptLevel, RelocationModel};

const LEVELS: &[(&str, OptLevel)] = &[
    ("0", OptLevel::None),
    ("1", OptLevel::Less),
    ("2", OptLevel::Default),
    ("3", OptLevel::Aggressive),
];

const FILE_TYPES: &[(&str, FileType)] =
    &[("asm", FileType::Assembly), ("obj", FileType::Object), ("null", FileType::Null)];

const MODELS: &[(&str, RelocationModel)] = &[
    ("static", RelocationModel::Static),
    ("pic", RelocationModel::PositionIndependent),
    ("module", RelocationModel::AsTheModuleSays),
];

const FRAME_POINTERS: &[(&str, FramePointer)] = &[
    ("none", FramePointer::None),
    ("non-leaf", FramePointer::NonLeaf),
    ("all", FramePointer::All),
];

/// The flags that draw the DAG, each with the phase whose input that is, and what its files are
/// called.
pub(crate) const GRAPHS: &[(&str, &str, &str)] = &[
    ("view-dag-combine1-dags", "combine", "combine1"),
    ("view-legalize-types-dags", "legalize-types", "legalize-types"),
    ("view-legalize-dags", "legalize", "legalize"),
    ("view-dag-combine2-dags", "combine-again", "combine2"),
    ("view-isel-dags", "select", "isel"),
];

/// The flags that choose a target and its code, and so also bear on `explain` and `view`.
const TARGET_FLAGS: &str =
    "level mtriple march mcpu mattr target-abi code-model relocation-model frame-pointer";

const QUESTIONS: &str = "Examples:
  seldag explain CopyFromReg                              a node, or `chain` or `glue`
  seldag explain BR_CC                                    what stands for a node of LLVM's
  seldag explain M2_maci                                  a machine instruction, or a mnemonic
  seldag explain i256 -mtriple=hexagon                    how a type becomes legal
  seldag explain sdiv i64 -mtriple=hexagon                what becomes of an instruction or an \
    intrinsic
  seldag explain sdiv i32 7 -mtriple=hexagon              the same with a constant
  seldag explain sext i8 to i64 -mtriple=hexagon
  seldag explain 'i256 (i32, i64, ...)' -mtriple=hexagon  where arguments and results go";
const TOOLS: &str = "As in llc, a long option takes one dash or two.
`seldag cc ARGUMENTS` and `seldag c++ ARGUMENTS` compile C and C++, with clang's arguments.
`seldag links` gives them one-word names, and `seldag sysroot` builds a C and C++ library.
`cargo seldag COMMAND` builds Rust.
`seldag run INPUT ARGUMENTS` compiles a program in memory and runs it, in place of lli.
`seldag explain QUESTION` says what a node is, and what becomes of a type, an operation or a call.
`seldag view INPUT` writes a page that shows a function at every stage.
`seldag completions SHELL` and `seldag man` print completions and the manual page.";

/// Switches of llc that turn a pass off when they are false.
pub(crate) const PASS_SWITCHES: &[(&str, &str)] =
    &[("enable-pipeliner", "pipeline"), ("enable-misched", "schedule")];

/// Flags of llc that only permit or tune something, without and with a value.
const IGNORED_SWITCHES: &[&str] = &[
    "asm-verbose",
    "addrsig",
    "disable-verify",
    "fast-isel",
    "enable-unsafe-fp-math",
    "enable-no-infs-fp-math",
    "enable-no-nans-fp-math",
    "enable-no-signed-zeros-fp-math",
];

const IGNORED_OPTIONS: &[&str] = &["regalloc", "debugger-tune", "thread-model"];

pub(crate) fn command() -> Command {
    let mut command = Command::new("seldag")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Compiles LLVM IR to assembly text or an ELF object, in place of llc")
        .after_help(TOOLS)
        .args_override_self(true)
        .args(code_flags())
        .args(inspection_flags());
    for &(name, pass, _) in GRAPHS {
        command =
            command.arg(switch(name).help(format!("Write the DAG before `{pass}` as DOT files")));
    }
    for &(name, pass) in PASS_SWITCHES {
        command =
            command.arg(switch(name).help(format!("With false, leave the pass `{pass}` out")));
    }
    command
        .args(IGNORED_SWITCHES.iter().map(|&name| switch(name).hide(true)))
        .args(IGNORED_OPTIONS.iter().map(|&name| option(name, "VALUE").hide(true)))
}

/// The flags that say what to compile, and how.
fn code_flags() -> Vec<Arg> {
    vec![
        path("input").default_value("-").help("LLVM IR to compile, or - for standard input"),
        path("output")
            .short('o')
            .allow_hyphen_values(true)
            .help("Where to write [default: the input, as .s or .o]"),
        choice(option("filetype", "TYPE"), FILE_TYPES).default_value("asm").help("What to write"),
        choice(Arg::new("level").short('O').value_name("LEVEL"), LEVELS)
            .default_value("2")
            .help("How hard to optimise"),
        path("include")
            .short('I')
            .value_name("FOLDER")
            .action(ArgAction::Append)
            .help("Where `.include` and `.incbin` look, after the working directory"),
        switch("no-includes").help("Refuse those two, so that only the input decides the output"),
        option("mtriple", "TRIPLE").help("The target, in place of the module's"),
        option("march", "ARCH").help("The architecture, in place of the triple's"),
        option("mcpu", "CPU")
            .help("The processor, for functions that name none; `help` lists them"),
        option("target-abi", "ABI")
            .help("The variant of the calling convention, in place of the module's"),
        option("code-model", "MODEL")
            .help("How far apart code and data may lie, in place of the module's"),
        list("mattr", "FEATURES")
            .allow_hyphen_values(true)
            .help("Features to add (+name) or remove (-name); `help` lists them"),
        list("default-mattr", "FEATURES")
            .allow_hyphen_values(true)
            .help("The features of module assembly, and of functions that name none"),
        choice(option("relocation-model", "MODEL"), MODELS)
            .default_value("static")
            .help("Where the code may be loaded"),
        choice(option("frame-pointer", "RULE"), FRAME_POINTERS)
            .default_value("none")
            .help("Which functions keep one"),
        option("hexagon-small-data-threshold", "BYTES")
            .value_parser(value_parser!(u32))
            .help("Address variables up to this size from GP"),
        switch("enable-tlsdesc").help("Find thread-local variables through descriptors"),
        switch("function-sections").help("Give each function its own section"),
        switch("data-sections").help("Give each variable its own section"),
        switch("unique-section-names")
            .help("Name those sections after their contents [default: true]"),
        switch("separate-named-sections")
            .help("Give each global that names a section its own section of that name"),
        switch("nozero-initialized-in-bss").help("Keep variables that start as zero out of .bss"),
        switch("use-ctors").help("Use .ctors and .dtors in place of .init_array and .fini_array"),
        switch("stack-size-section").help("Record the size of each frame in .stack_sizes"),
        option("split-dwarf-file", "NAME")
            .value_parser(value_parser!(PathBuf))
            .help("Split the debug information off, for a debugger to find under this name"),
        option("split-dwarf-output", "FILE")
            .value_parser(value_parser!(PathBuf))
            .help("Write what is split off to this file, and not to the object"),
        switch("optimize-ir")
            .help("Optimise the IR first, as unoptimised IR from a front end needs"),
        option("fp-contract", "MODE")
            .value_parser(["fast", "on", "off"])
            .help("With `off`, never fuse a multiplication and an addition"),
        Arg::new("threads")
            .short('j')
            .value_name("N")
            .value_parser(value_parser!(usize))
            .help("Threads [default: one for each MiB of input, up to all cores]"),
    ]
}

/// The flags that check, show or bisect the compiler's work.
fn inspection_flags() -> Vec<Arg> {
    vec![
        switch("verify-machineinstrs").help("Check the compiler's own work after each pass"),
        switch("time-passes").help("Print the time that each pass takes"),
        list("debug-only", "TOPIC").value_parser(["isel", "rules"]).help(
            "Print the DAG after each pass (isel), \
                 or the source line of each rule and pattern applied (rules)",
        ),
        switch("print-after-all").help("Print the function after each pass that is not on the DAG"),
        list("print-after", "PASSES").help("Print the function after these passes"),
        switch("print-changed").help("Print the function after each pass that changes it"),
        passes("pass-remarks").help(
            "Say what these passes did, and why not: inline, hardware-loops, pipeline, regalloc",
        ),
        passes("pass-remarks-missed").help("Say only what they did not do, and why"),
        passes("pass-remarks-analysis").help("Give only the figures behind their decisions"),
        option("stop-after", "PASS")
            .help("Write the functions as this pass leaves them, in place of the output"),
        list("disable-pass", "PASSES").help("Leave these optional passes out"),
        option("opt-bisect-limit", "N")
            .value_parser(value_parser!(i32).range(-1..))
            .allow_negative_numbers(true)
            .help("Run only the first N optional passes, or all for -1, and list them"),
        list("filter-print-funcs", "NAMES").help("Print only these functions"),
    ]
}

/// A command with the same flags, of which its help shows only those that matter to it.
fn subcommand(name: &'static str, shown: &[&str]) -> Command {
    let is_shown = |id: &str| TARGET_FLAGS.split(' ').any(|flag| flag == id) || shown.contains(&id);
    command()
        .bin_name(name)
        .after_help(None)
        .mut_args(|flag| if is_shown(flag.get_id().as_str()) { flag } else { flag.hide(true) })
}

pub(crate) fn explain_command() -> Command {
    let question = |input: Arg| {
        input
            .value_name("QUESTION")
            .num_args(1..)
            .default_value(None)
            .allow_negative_numbers(true)
            .help("What to explain")
    };
    subcommand("seldag explain", &["input"])
        .about("Explains a node, an instruction, a type, an operation or a call")
        .after_help(QUESTIONS)
        .mut_arg("input", |input| question(input).required_unless_present("all"))
        .arg(
            Arg::new("all")
                .long("all")
                .action(ArgAction::SetTrue)
                .help("List every node, as Markdown"),
        )
}

pub(crate) fn view_command() -> Command {
    subcommand("seldag view", &["input", "output"])
        .about("Writes one page that shows functions at every stage, from source to assembly")
        .mut_arg("output", |output| output.help("Where to write [default: the input, as .html]"))
        .arg(
            Arg::new("function")
                .long("function")
                .value_name("NAME")
                .help("The function that the page opens with [default: the first]"),
        )
}

pub(crate) fn run_command() -> Command {
    let files = |name| path(name).long(name).action(ArgAction::Append);
    let is_shown = |id: &str| matches!(id, "input" | "level" | "mcpu" | "mattr" | "optimize-ir");
    command()
        .bin_name("seldag run")
        .about("Compiles a program in memory and runs it, in place of lli")
        .override_usage("seldag run [OPTIONS] [FILE] [ARGUMENTS]...")
        .after_help(
            "All that follows FILE is passed to the program, whose status is the command's.",
        )
        .mut_args(|flag| if is_shown(flag.get_id().as_str()) { flag } else { flag.hide(true) })
        .args([
            option("entry-function", "NAME").default_value("main").help("The function to call"),
            files("extra-module").help("More IR for the program"),
            files("extra-object").help("A position-independent object for the program"),
            files("dlopen").help("A shared library for the program"),
            files("load").hide(true),
            option("fake-argv0", "NAME")
                .value_parser(value_parser!(OsString))
                .help("The program's name [default: FILE]"),
            option("measure-latency", "COUNT")
                .value_parser(value_parser!(u32).range(1..))
                .help("Do not run it, but compile and load it so many times, and print the times"),
            // It chooses among LLVM's JITs, which all run a program alike.
            option("jit-kind", "KIND").hide(true),
        ])
}

fn path(name: &'static str) -> Arg {
    Arg::new(name).value_name("FILE").value_parser(value_parser!(PathBuf))
}

fn option(name: &'static str, value_name: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value_name)
}

/// An option that may be repeated, and whose value is a list with commas.
fn list(name: &'static str, value_name: &'static str) -> Arg {
    option(name, value_name).action(ArgAction::Append).value_delimiter(',')
}

/// An option that chooses passes by a regular expression, or all if it stands alone.
fn passes(name: &'static str) -> Arg {
    option(name, "REGEX")
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("")
        .value_parser(Regex::new)
}

/// A flag that stands alone, or takes `=true` or `=false`.
fn switch(name: &'static str) -> Arg {
    option(name, "BOOL")
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("true")
        .value_parser(BoolishValueParser::new())
        .hide_possible_values(true)
}

fn choice<T: Copy + Send + Sync>(argument: Arg, choices: &'static [(&'static str, T)]) -> Arg {
    let meaning = |name: String| {
        choices.iter().find(|choice| choice.0 == name).expect("clap checked the name").1
    };
    argument
        .value_parser(PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(meaning))
}
