//! Reads the command line into a task and its settings. As in llc, a long option takes one dash or
//! two.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use regex_lite::Regex;
use seldag_base::Verdict;
use seldag_driver::config::{Config, FileType, Graphs};
use seldag_driver::files;
use seldag_driver::remarks::RemarkFilter;

use crate::flags::{GRAPHS, PASS_SWITCHES, command, explain_command, run_command, view_command};
use crate::setup::{links_command, sysroot_command};

pub enum Task {
    Compile,
    View {
        function: Option<String>,
    },
    Explain {
        question: String,
    },
    ListNodes,
    ListProcessors,
    /// Prints text that describes the command itself.
    Describe(Vec<u8>),
}

pub struct Invocation {
    pub task: Task,
    pub input: PathBuf,
    pub output: Option<PathBuf>,
    pub config: Config,
}

/// The answer to `seldag completions` or `seldag man`.
fn self_description(arguments: &[OsString]) -> Result<Option<Vec<u8>>, clap::Error> {
    let mut text = Vec::new();
    match arguments.get(1).and_then(|first| first.to_str()) {
        Some("completions") => {
            let shell = Arg::new("shell")
                .value_name("SHELL")
                .required(true)
                .value_parser(value_parser!(Shell));
            let matches = Command::new("completions")
                .bin_name("seldag completions")
                .about("Prints completions for a shell")
                .arg(shell)
                .try_get_matches_from(&arguments[1..])?;
            let shell = *matches.get_one::<Shell>("shell").expect("it is required");
            let tools = [
                Command::new("cc").about("Compiles C and C++, with clang's arguments"),
                Command::new("c++").about("Compiles C++, with clang++'s arguments"),
                links_command(),
                sysroot_command(),
                run_command().name("run"),
                explain_command().name("explain"),
                view_command().name("view"),
            ];
            let mut all = command().disable_help_subcommand(true).subcommands(tools);
            clap_complete::generate(shell, &mut all, "seldag", &mut text);
        }
        Some("man") => {
            Command::new("man")
                .bin_name("seldag man")
                .about("Prints the manual page")
                .try_get_matches_from(&arguments[1..])?;
            clap_mangen::Man::new(command()).render(&mut text)?;
        }
        _ => return Ok(None),
    }
    Ok(Some(text))
}

pub fn parse(mut arguments: Vec<OsString>) -> Result<Invocation, clap::Error> {
    if let Some(text) = self_description(&arguments)? {
        return Ok(Invocation {
            task: Task::Describe(text),
            input: "-".into(),
            output: Some("-".into()),
            config: Config::default(),
        });
    }
    let explains = arguments.get(1).is_some_and(|first| first == "explain");
    let views = arguments.get(1).is_some_and(|first| first == "view");
    let command = if explains {
        explain_command()
    } else if views {
        view_command()
    } else {
        command()
    };
    if explains || views {
        arguments.remove(1);
    }
    let arguments = with_usual_dashes(&command, arguments.into_iter());
    let matches = command.try_get_matches_from(arguments)?;
    let input: PathBuf = given(&matches, "input");
    let config = config(&matches, &input);

    if config.cpu == "help" || config.features.split(',').any(|feature| feature == "help") {
        return Ok(Invocation {
            task: Task::ListProcessors,
            input,
            output: Some("-".into()),
            config,
        });
    }

    let (task, usual_output) = if explains {
        (explain_task(&matches), "-".into())
    } else if views {
        let function = matches.get_one("function").cloned();
        (Task::View { function }, default_output(&input, "html"))
    } else {
        let extension = if config.file_type == FileType::Object { "o" } else { "s" };
        (Task::Compile, default_output(&input, extension))
    };
    let output = match config.file_type {
        FileType::Null => None,
        _ => Some(matches.get_one("output").cloned().unwrap_or(usual_output)),
    };
    Ok(Invocation { task, input, output, config })
}

fn explain_task(matches: &ArgMatches) -> Task {
    if matches.get_flag("all") {
        return Task::ListNodes;
    }
    let words = matches.get_raw("input").into_iter().flatten();
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    Task::Explain { question: words.join(" ") }
}

fn graphs(matches: &ArgMatches, input: &Path) -> Graphs {
    let mut passes = Vec::new();
    for &(flag, pass, file_suffix) in GRAPHS {
        if given(matches, flag) {
            passes.push((pass, file_suffix));
        }
    }
    let stem = match input.file_stem() {
        Some(stem) if !files::is_standard(input) => stem.into(),
        _ => "dag".into(),
    };
    Graphs { passes, stem }
}

/// `-pass-remarks` gives every kind, where llc's gives only what was done.
fn remarks(matches: &ArgMatches) -> RemarkFilter {
    let mut filter = RemarkFilter::default();
    for (verdict, flag) in [
        (Verdict::Passed, "pass-remarks"),
        (Verdict::Missed, "pass-remarks-missed"),
        (Verdict::Analysis, "pass-remarks-analysis"),
    ] {
        let patterns = [flag, "pass-remarks"].map(|flag| matches.get_one::<Regex>(flag));
        filter.choose(verdict, |pass| patterns.iter().flatten().any(|it| it.is_match(pass)));
    }
    filter
}

fn given<T: Clone + Default + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> T {
    matches.get_one(name).cloned().unwrap_or_default()
}

pub(crate) fn config(matches: &ArgMatches, input: &Path) -> Config {
    let list =
        |name| matches.get_many::<String>(name).into_iter().flatten().cloned().collect::<Vec<_>>();
    let text = |name| matches.get_one::<String>(name).filter(|text| !text.is_empty());
    let mut disabled_passes: Vec<String> = list("disable-pass");
    for &(switch, pass) in PASS_SWITCHES {
        if matches.get_one(switch) == Some(&false) {
            disabled_passes.push(pass.into());
        }
    }
    Config {
        file_type: given(matches, "filetype"),
        opt_level: given(matches, "level"),
        optimizes_ir: given(matches, "optimize-ir"),
        cpu: given::<String>(matches, "mcpu"),
        features: list("mattr").join(","),
        default_features: list("default-mattr").join(","),
        relocation_model: given(matches, "relocation-model"),
        frame_pointer: given(matches, "frame-pointer"),
        uses_tls_descriptors: given(matches, "enable-tlsdesc"),
        function_sections: given(matches, "function-sections"),
        data_sections: given(matches, "data-sections"),
        shares_section_names: matches.get_one("unique-section-names") == Some(&false),
        separates_named_sections: given(matches, "separate-named-sections"),
        keeps_zeros_in_data: given(matches, "nozero-initialized-in-bss"),
        uses_ctors: given(matches, "use-ctors"),
        stack_size_section: given(matches, "stack-size-section"),
        split_dwarf_file: matches.get_one("split-dwarf-file").cloned(),
        split_dwarf_output: matches.get_one("split-dwarf-output").cloned(),
        forbids_fusing: given::<String>(matches, "fp-contract") == "off",
        include_folders: matches.get_many("include").into_iter().flatten().cloned().collect(),
        forbids_includes: given(matches, "no-includes"),
        threads: given(matches, "threads"),
        verifies: given(matches, "verify-machineinstrs"),
        times_phases: given(matches, "time-passes"),
        dumps_dag: list("debug-only").contains(&"isel".into()),
        lists_firings: list("debug-only").contains(&"rules".into()),
        dumped_passes: list("print-after"),
        dumps_changes: given(matches, "print-changed"),
        disabled_passes,
        dumps_machine_code: given(matches, "print-after-all"),
        dumped_functions: list("filter-print-funcs"),
        small_data_threshold: matches.get_one("hexagon-small-data-threshold").copied(),
        triple: text("mtriple").cloned(),
        architecture: text("march").cloned(),
        abi: text("target-abi").cloned(),
        code_model: text("code-model").cloned(),
        last_pass: matches.get_one("stop-after").cloned(),
        // As in llc, -1 lists the passes and runs them all.
        bisect_limit: matches
            .get_one::<i32>("opt-bisect-limit")
            .map(|&limit| limit.cast_unsigned()),
        graphs: graphs(matches, input),
        remarks: remarks(matches),
        ..Config::default()
    }
}

/// Gives each long option two dashes and each short one a single dash, leaving values and file
/// names alone.
pub(crate) fn with_usual_dashes(
    command: &Command,
    mut arguments: impl Iterator<Item = OsString>,
) -> Vec<OsString> {
    let mut result: Vec<OsString> = arguments.next().into_iter().collect();
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().and_then(|text| text.strip_prefix('-')).unwrap_or_default();
        let bare = text.strip_prefix('-').unwrap_or(text);
        if bare.is_empty() {
            // It is a file name, or else `--`, after which all are.
            let ends_options = text == "-";
            result.push(argument);
            if ends_options {
                result.extend(arguments);
                break;
            }
            continue;
        }
        // As in `-o`, `-j=4`, `-j4`, `-Os`, `-Iinclude` and the number `-1.5`.
        let is_short = matches!(
            bare.as_bytes(),
            [_] | [_, b'=' | b'0'..=b'9', ..] | [b'O' | b'I' | b'0'..=b'9', ..]
        );
        result.push(format!("{}{bare}", if is_short { "-" } else { "--" }).into());
        let is_named =
            |option: &&Arg| option.get_long() == Some(bare) || bare.chars().eq(option.get_short());
        if let Some(option) = command.get_arguments().find(is_named)
            && option.get_action().takes_values()
            && !option.is_require_equals_set()
        {
            result.extend(arguments.next());
        }
    }
    result
}

fn default_output(input: &Path, extension: &str) -> PathBuf {
    match input.extension() {
        _ if files::is_standard(input) => input.into(),
        Some(old) if old == "ll" || old == "bc" => input.with_extension(extension),
        _ => input.with_added_extension(extension),
    }
}
