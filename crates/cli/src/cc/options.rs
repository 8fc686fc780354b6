//! What the options of `clang -cc1` ask of the code generator, apart from what they put in the IR.
//!
//! Each such option stands in [`TABLE`]. The rest act in the front end or the optimiser, and are
//! listed in `front_end_options.txt`. A test fails if clang has an option that is in neither.

use std::path::PathBuf;

use regex_lite::Regex;
use seldag_base::{Diagnostic, Verdict};
use seldag_driver::config::{Config, FileType, OptLevel, RelocationModel};
use seldag_driver::remarks::RemarkFilter;

use super::job::Job;
use OptionTreatment::{Hint, Honoured, Refused, Unheeded};

#[derive(Clone, Copy)]
enum OptionTreatment {
    /// Given what the `*` of its pattern stands for.
    Honoured(fn(&mut CodeRequest, &str)),
    /// It asks for nothing that seldag's output lacks.
    Hint,
    /// The program behaves the same without what it asks for, so a warning names it.
    Unheeded(&'static str),
    /// With what it asks for.
    Refused(&'static str),
}

/// Patterns, and what becomes of the options that match them. The first match counts. A pattern may
/// end in `*`, and a value that is a separate argument is matched as if it followed a `=`.
const TABLE: &[(&str, OptionTreatment)] = &[
    // The output.
    ("-emit-obj", Honoured(|request, _| request.file_type = Some(FileType::Object))),
    ("-S", Honoured(|request, _| request.file_type = Some(FileType::Assembly))),
    ("-emit-codegen-only", Honoured(|request, _| request.file_type = Some(FileType::Null))),
    ("-emit-llvm -emit-llvm-bc", Honoured(|request, _| request.file_type = None)),
    ("-stack-usage-file=*", Honoured(|request, _| request.config.reports_stack_usage = true)),
    ("-O0", Honoured(|request, _| request.config.opt_level = OptLevel::None)),
    ("-O*", Honoured(|request, _| request.config.opt_level = OptLevel::Default)),
    ("-w --no-warnings", Honoured(|request, _| request.config.warning_flags.silence())),
    ("-W*", Honoured(|request, flag| request.config.warning_flags.apply(flag))),
    // clang's assembler looks for files where its preprocessor does.
    (
        "-I=* -I* -iquote=* -isystem=*",
        Honoured(|request, folder| request.config.include_folders.push(folder.into())),
    ),
    // The target.
    ("-triple=*", Honoured(|request, triple| request.config.triple = Some(triple.into()))),
    ("-target-cpu=*", Honoured(|request, cpu| request.config.cpu = cpu.into())),
    ("-target-feature=*", Honoured(|request, feature| request.features.push(feature.into()))),
    ("-target-abi=*", Honoured(|request, abi| request.config.abi = Some(abi.into()))),
    ("-mcmodel=default", Honoured(|request, _| request.config.code_model = None)),
    ("-mcmodel=*", Honoured(|request, model| request.config.code_model = Some(model.into()))),
    (
        "-mrelocation-model=static",
        Honoured(|request, _| request.config.relocation_model = RelocationModel::Static),
    ),
    (
        "-mrelocation-model=pic",
        Honoured(|request, _| {
            request.config.relocation_model = RelocationModel::PositionIndependent
        }),
    ),
    ("-mrelocation-model=* -fropi -frwpi", Refused("this relocation model")),
    ("-ffp-contract=*", Honoured(|request, mode| request.config.forbids_fusing = mode == "off")),
    ("-exception-model=dwarf -exception-model=none", Hint),
    ("-exception-model=*", Refused("this model of exceptions")),
    ("-femulated-tls", Refused("emulated TLS")),
    ("-enable-tlsdesc", Honoured(|request, _| request.config.uses_tls_descriptors = true)),
    ("-mtls-size=*", Refused("a limit on the size of TLS")),
    // Sections.
    ("-ffunction-sections", Honoured(|request, _| request.config.function_sections = true)),
    ("-fdata-sections", Honoured(|request, _| request.config.data_sections = true)),
    (
        "-fno-unique-section-names",
        Honoured(|request, _| request.config.shares_section_names = true),
    ),
    (
        "-fseparate-named-sections",
        Honoured(|request, _| request.config.separates_named_sections = true),
    ),
    (
        "-fno-zero-initialized-in-bss",
        Honoured(|request, _| request.config.keeps_zeros_in_data = true),
    ),
    ("-fno-use-init-array", Honoured(|request, _| request.config.uses_ctors = true)),
    ("-fstack-size-section", Honoured(|request, _| request.config.stack_size_section = true)),
    ("-Qn -fno-ident", Honoured(|request, _| request.config.is_anonymous = true)),
    ("-Qy -fident", Honoured(|request, _| request.config.is_anonymous = false)),
    ("-fbasic-block-sections=none", Hint),
    ("-fbasic-block-sections=*", Refused("sections for basic blocks")),
    ("-fbasic-block-address-map", Refused("a map of basic blocks")),
    ("-fexperimental-call-graph-section", Refused("a call graph section")),
    ("--crel", Refused("compact relocations")),
    ("-msave-temp-labels", Refused("keeping temporary labels")),
    // Debug information and instrumentation.
    // The names are read apart from this table, since they need not be UTF-8.
    ("-split-dwarf-file=* -split-dwarf-output=*", Hint),
    ("-gdwarf64", Refused("64-bit DWARF")),
    ("-fforce-dwarf-frame", Refused("`.debug_frame` beside `.eh_frame`")),
    ("--gsframe", Refused("SFrame")),
    ("-fjmc", Refused("instrumentation for Just My Code")),
    ("-fms-hotpatch", Refused("hot patching")),
    ("-dwarf-version=2 -dwarf-version=3", Unheeded("DWARF before version 4")),
    ("-compress-debug-sections=none --compress-debug-sections=none", Hint),
    ("-compress-debug-sections* --compress-debug-sections*", Unheeded("compressed sections")),
    ("-mllvm=-generate-arange-section", Unheeded("`.debug_aranges`")),
    ("-mllvm=-generate-type-units", Unheeded("type units")),
    ("-gpubnames", Unheeded("indexes of names")),
    ("-debug-info-macro", Unheeded("macros in debug information")),
    ("-gembed-source", Unheeded("sources in debug information")),
    ("-gcodeview", Unheeded("CodeView")),
    ("-opt-record-file=*", Unheeded("a record of its remarks")),
    ("-ftime-report*", Honoured(|request, _| request.config.times_phases = true)),
    // The form of the code.
    ("-falign-loops=1", Hint),
    ("-falign-loops=*", Unheeded("choosing the alignment of loops")),
    ("-fsplit-machine-functions", Unheeded("splitting functions")),
    ("-fpartition-static-data-sections", Unheeded("partitioning data")),
    ("-mno-tls-direct-seg-refs", Unheeded("TLS without `%fs` operands")),
    ("-mrelax-relocations=no", Unheeded("relocations that the linker cannot relax")),
    ("-msse2avx", Unheeded("encoding SSE as AVX")),
    ("-mno-outline", Honoured(CodeRequest::disable_outlining)),
    // The assembler.
    (
        "-mllvm=-x86-asm-syntax=*",
        Honoured(|request, syntax| request.config.reads_intel_syntax = syntax == "intel"),
    ),
    (
        "-massembler-fatal-warnings",
        Honoured(|request, _| request.config.warning_flags.assembler_is_fatal = true),
    ),
    (
        "-massembler-no-warn",
        Honoured(|request, _| request.config.warning_flags.assembler_is_silent = true),
    ),
    // They permit something.
    (
        "-menable-no-infs -menable-no-nans -fno-signed-zeros -funsafe-math-optimizations \
         -fapprox-func -mlimit-float-precision=* -mthread-model=* -fveclib=* \
         -mglobal-merge -mno-global-merge -moutline -mrelax-all -funique-basic-block-section-names \
         -fno-xray-function-index -faddrsig",
        Hint,
    ),
    // They choose among forms of the same information.
    (
        "-debugger-tuning=* -gstrict-dwarf -gcall-site-info \
         -gno-call-site-info -fdwarf2-cfi-asm -fno-dwarf-directory-asm -fverbose-asm \
         -fno-verbose-asm -fno-preserve-as-comments -fintegrated-as -fno-integrated-as \
         -no-integrated-as -fbinutils-version=* -mnoexecstack",
        Hint,
    ),
    // `remark_filter` reads these.
    ("-Rpass*", Hint),
    // They ask about the work of LLVM's own passes.
    ("-disable-llvm-verifier -mdebug-pass=* -opt-record-*", Hint),
    // Only other targets or object formats read them.
    (
        "-mfloat-abi=* -meabi=* -mlarge-data-threshold=* -mrelax-relocations=* \
         -inline-asm=* --output-asm-variant=* -mregnames -mmapsyms=* -mabi=vec-extabi \
         -mxcoff-roptr -mignore-xcoff-visibility -mincremental-linker-compatible \
         -object-file-name=* -as-secure-log-file=* -femit-dwarf-unwind=* \
         -femit-compact-unwind-non-canonical -fswift-async-fp=* -mno-type-check",
        Hint,
    ),
    // LLVM's own options. Nothing says which of them are the code generator's, so an unknown one is
    // refused.
    ("-mllvm=-hexagon-small-data-threshold=*", Honoured(CodeRequest::set_small_data_threshold)),
    ("-mllvm=-verify-machineinstrs", Honoured(|request, _| request.config.verifies = true)),
    ("-mllvm=-enable-machine-outliner=never", Honoured(CodeRequest::disable_outlining)),
    (
        "-mllvm=-enable-pipeliner=false -mllvm=-enable-pipeliner=0",
        Honoured(|request, _| request.config.disabled_passes.push("pipeline".into())),
    ),
    (
        "-mllvm=-enable-misched=false -mllvm=-enable-misched=0",
        Honoured(|request, _| request.config.disabled_passes.push("schedule".into())),
    ),
    // These tune LLVM's code generator, or choose a form of debug information.
    (
        "-mllvm=-machine-sink-split* -mllvm=-enable-machine-outliner* -mllvm=-enable-misched* \
         -mllvm=-enable-pipeliner* -mllvm=-enable-global-merge* -mllvm=-fast-isel* \
         -mllvm=-global-isel* -mllvm=-regalloc=* -mllvm=-riscv-add-build-attributes \
         -mllvm=-treat-scalable-fixed-error-as-warning \
         -mllvm=-dwarf-linkage-names=* \
         -mllvm=-crash-diagnostics-dir=*",
        Hint,
    ),
    // These act in the optimiser, which clang runs.
    (
        "-mllvm=-inline* -mllvm=-unroll* -mllvm=-vectorize* -mllvm=-force-vector* -mllvm=-slp-* \
         -mllvm=-loop-* -mllvm=-licm-* -mllvm=-gvn-* -mllvm=-enable-gvn* -mllvm=-enable-newgvn* \
         -mllvm=-enable-loop* -mllvm=-enable-matrix -mllvm=-enable-dfa-jump-thread* \
         -mllvm=-enable-constraint-elimination* -mllvm=-instcombine-* -mllvm=-simplifycfg-* \
         -mllvm=-jump-threading-* -mllvm=-attributor-* -mllvm=-polly* -mllvm=-hot-cold-split* \
         -mllvm=-import-* -mllvm=-scalable-vectorization=* -mllvm=-opt-bisect-limit=* \
         -mllvm=-hexagon-autohvx* -mllvm=-riscv-v-vector-bits-* -mllvm=-asan-* -mllvm=-hwasan-* \
         -mllvm=-msan-* -mllvm=-tsan-* -mllvm=-dfsan-* -mllvm=-sanitizer-* -mllvm=-ubsan-* \
         -mllvm=-pgo-* -mllvm=-instrprof-* -mllvm=-profile-* -mllvm=-sample-profile-* \
         -mllvm=-memprof-* -mllvm=-vp-* -mllvm=-enable-value-profiling* \
         -mllvm=-enable-name-compression* -mllvm=-runtime-counter-relocation* \
         -mllvm=-limited-coverage-experimental*",
        Hint,
    ),
    ("-mllvm=*", Refused("this option of LLVM")),
];

/// What a job asks of the code generator.
#[derive(Default)]
pub struct CodeRequest {
    pub config: Config,
    pub stack_usage_file: Option<PathBuf>,
    /// One for each option that goes unheeded.
    pub warnings: Vec<String>,
    file_type: Option<FileType>,
    features: Vec<String>,
}

impl CodeRequest {
    /// Nothing, if the job generates no machine code.
    pub fn of(job: &Job) -> Result<Option<Self>, Diagnostic> {
        if !job.is_front_end() {
            return Ok(None);
        }
        let mut request = Self {
            config: Config { opt_level: OptLevel::None, ..Config::default() },
            ..Self::default()
        };
        let mut refusal = None;
        for (name, value) in job.options() {
            let name = name.to_string_lossy();
            let value = value.map(|value| value.to_string_lossy());
            let option = match &value {
                // LLVM's options take one dash or two.
                Some(value) if name == "-mllvm" => {
                    format!("{name}=-{}", value.trim_start_matches('-'))
                }
                Some(value) => format!("{name}={value}"),
                None => name.to_string(),
            };
            let lack = |what: &str| {
                let spelling = value.as_ref().map_or(name.to_string(), |it| format!("{name} {it}"));
                format!("seldag does not support {what} (`{spelling}` of `clang -cc1`)")
            };
            match look_up(&option) {
                Some((Honoured(apply), rest)) => apply(&mut request, rest),
                Some((Refused(what), _)) => {
                    refusal.get_or_insert(lack(what));
                }
                Some((Unheeded(what), _)) => request.warnings.push(lack(what)),
                Some((Hint, _)) | None => {}
            }
        }
        let Some(file_type) = request.file_type else { return Ok(None) };
        if let Some(message) = refusal {
            return Err(Diagnostic::new(message).in_file(job.input_name()));
        }
        if request.config.reads_intel_syntax && file_type == FileType::Assembly {
            request.warnings.push("seldag writes AT&T syntax, even with `-masm=intel`".into());
        }
        if job.has("-w") {
            request.warnings.clear();
        }
        request.config.file_type = file_type;
        request.config.remarks = remark_filter(job)?;
        request.config.default_features = request.features.join(",");
        request.stack_usage_file = job.value("-stack-usage-file").map(PathBuf::from);
        request.config.split_dwarf_file = job.value("-split-dwarf-file").map(PathBuf::from);
        request.config.split_dwarf_output = job.value("-split-dwarf-output").map(PathBuf::from);
        Ok(Some(request))
    }

    fn disable_outlining(&mut self, _: &str) {
        self.config.disabled_passes.push("outline".into());
    }

    /// clang itself rejects a value that is not a number.
    fn set_small_data_threshold(&mut self, bytes: &str) {
        self.config.small_data_threshold = bytes.parse().ok();
    }
}

/// What `-Rpass` and its relatives ask for. Of those for one verdict, the last counts.
fn remark_filter(job: &Job) -> Result<RemarkFilter, Diagnostic> {
    let mut filter = RemarkFilter::default();
    filter.follows_llvm = true;
    for flag in job.options().filter_map(|(name, _)| name.to_str()?.strip_prefix("-R")) {
        let (group, pattern) = flag.split_once('=').unwrap_or((flag, ""));
        let is_on = !group.starts_with("no-");
        let verdicts: &[Verdict] = match group.trim_start_matches("no-") {
            "pass" => &[Verdict::Passed],
            "pass-missed" => &[Verdict::Missed],
            "pass-analysis" => &[Verdict::Analysis],
            "everything" => &[Verdict::Passed, Verdict::Missed, Verdict::Analysis],
            _ => continue,
        };
        let pattern = Regex::new(pattern)
            .map_err(|error| Diagnostic::new(format!("in `-R{flag}`: {error}")))?;
        for &verdict in verdicts {
            filter.choose(verdict, |pass| is_on && pattern.is_match(pass));
        }
    }
    Ok(filter)
}

/// The treatment of `option`, and what the `*` of its pattern stands for.
fn look_up(option: &str) -> Option<(OptionTreatment, &str)> {
    for &(patterns, treatment) in TABLE {
        for pattern in patterns.split(' ') {
            if option == pattern && !pattern.ends_with('*') {
                return Some((treatment, ""));
            }
            if let Some(start) = pattern.strip_suffix('*')
                && let Some(rest) = option.strip_prefix(start)
            {
                return Some((treatment, rest));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::process::Command;

    use super::super::job::TAKES_VALUE;
    use super::look_up;

    const FRONT_END: &str = include_str!("front_end_options.txt");

    fn ask_clang(arguments: &[&str]) -> String {
        String::from_utf8(Command::new("clang-22").args(arguments).output().unwrap().stdout)
            .unwrap()
    }

    fn is_in_table(option: &str) -> bool {
        look_up(option).is_some()
            || TAKES_VALUE.split(' ').any(|name| name == option)
                && is_in_table(&format!("{option}="))
    }

    #[test]
    fn every_option_of_clang_is_classified_once() {
        let front_end: BTreeSet<_> = FRONT_END.split_whitespace().collect();
        let completions = ask_clang(&["--autocomplete=-cc1,-"]);
        let names = completions.lines().filter_map(|line| line.split('\t').next());
        let options: Vec<_> = names.filter(|name| name.starts_with('-')).collect();
        assert!(options.len() > 1000);
        let unknown: Vec<_> = options
            .iter()
            .filter(|&&name| !is_in_table(name) && !front_end.contains(name))
            .collect();
        assert!(unknown.is_empty(), "unclassified: {unknown:?}");
        let twice: Vec<_> = front_end.iter().filter(|name| is_in_table(name)).collect();
        assert!(twice.is_empty(), "classified twice: {twice:?}");
    }

    #[test]
    fn every_separate_value_is_known() {
        let help = ask_clang(&["-cc1", "--help"]);
        let separate = help.lines().filter_map(|line| line.strip_prefix("  -")?.split_once(' '));
        let separate: Vec<_> =
            separate.filter(|(_, rest)| rest.starts_with('<')).map(|(name, _)| name).collect();
        assert!(separate.len() > 100);
        for name in separate.into_iter().filter(|name| !name.contains('<')) {
            assert!(TAKES_VALUE.split(' ').any(|known| known[1..] == *name), "-{name}");
        }
    }
}
