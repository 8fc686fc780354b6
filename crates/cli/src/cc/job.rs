//! One command of clang's driver: the front end (`-cc1`), an assembler or a linker.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use seldag_base::Diagnostic;

/// The options of `-cc1` whose value is the next argument, which may look like an option itself.
pub const TAKES_VALUE: &str = "\
    -D -F -I -MQ -MT -U -add-plugin -analyze-function -analyzer-checker -analyzer-config \
    -analyzer-config-compatibility-mode -analyzer-constraints -analyzer-disable-checker \
    -analyzer-dump-egraph -analyzer-inline-max-stack-depth -analyzer-inlining-mode \
    -analyzer-max-loop -analyzer-output -analyzer-purge -as-secure-log-file -ast-dump-filter \
    -ast-merge -aux-target-cpu -aux-target-feature -aux-triple -c-isystem -chain-include \
    -code-completion-at -cxx-isystem -darwin-target-variant-triple -default-function-attr \
    -dependency-dot -dependency-file -diagnostic-log-file -dumpdir -dwarf-debug-flags \
    -error-on-deserialized-decl -exception-model -fbracket-depth -fconstant-string-class \
    -fcuda-include-gpubinary -fdebug-compilation-dir -fdiagnostics-format \
    -fdiagnostics-show-category -ferror-limit -fexperimental-openacc-macro-override \
    -fmodule-feature -fmodule-implementation-of -fmodules-user-build-path \
    -fopenmp-host-ir-file-path -ftabstop -ftrapv-handler -function-alignment -header-include-file \
    -hlsl-entry -iapinotes-modules -idirafter -iframework -iframeworkwithsysroot -imacros -include \
    -include-pch -internal-externc-isystem -internal-iframework -internal-isystem -iprefix -iquote \
    -isysroot -isystem -ivfsoverlay -iwithprefix -iwithprefixbefore -iwithsysroot -load \
    -main-file-name -mdebug-pass -meabi -mfloat-abi -mfpmath -mlimit-float-precision \
    -mlink-bitcode-file -mlink-builtin-bitcode -mllvm -mmlir -module-dependency-dir -mregparm \
    -mrelocation-model -msmall-data-limit -mthread-model -mtp -o -objc-isystem -objcxx-isystem \
    -object-file-name -opt-record-file -opt-record-format -opt-record-passes -pic-level -plugin \
    -record-command-line -remap-file -resource-dir -serialize-diagnostic-file -source-date-epoch \
    -split-dwarf-file -split-dwarf-output -stack-protector -stack-protector-buffer-size \
    -stack-usage-file -target-abi -target-cpu -target-feature -target-linker-version -triple \
    -tune-cpu -vfsoverlay -working-directory -x";

#[derive(Clone)]
pub struct Job {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// Where each option starts among the arguments.
    starts: Vec<usize>,
}

impl Job {
    pub fn new(program: PathBuf, arguments: Vec<OsString>) -> Self {
        let takes_value: FxHashSet<&OsStr> = TAKES_VALUE.split(' ').map(OsStr::new).collect();
        let mut starts = Vec::new();
        let mut position = 0;
        while let Some(argument) = arguments.get(position) {
            starts.push(position);
            let has_value = takes_value.contains(&**argument)
                || argument.as_encoded_bytes().starts_with(b"-plugin-arg-");
            position += if has_value { 2 } else { 1 };
        }
        Self { program, arguments, starts }
    }

    pub fn is_front_end(&self) -> bool {
        self.arguments.first().is_some_and(|first| first == "-cc1")
    }

    /// Each option, with its value if that is a separate argument.
    pub fn options(&self) -> impl Iterator<Item = (&OsStr, Option<&OsStr>)> {
        let ends = self.starts.iter().copied().skip(1).chain([self.arguments.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| {
            let words = &self.arguments[start..end];
            (&*words[0], words.get(1).map(OsString::as_os_str))
        })
    }

    /// Whether it has this option or this input.
    pub fn has(&self, word: impl AsRef<OsStr>) -> bool {
        self.options().any(|(name, _)| name == word.as_ref())
    }

    pub fn value(&self, option: &str) -> Option<&OsStr> {
        self.options().filter(|(name, _)| *name == option).last()?.1
    }

    /// What to call its source in an error.
    pub fn input_name(&self) -> String {
        match self.arguments.last() {
            Some(input) if input != "-" => input.to_string_lossy().into_owned(),
            _ => "<stdin>".into(),
        }
    }

    pub fn defers_code_to_linker(&self) -> bool {
        let is_lto = self.options().any(|(name, _)| name.as_encoded_bytes().starts_with(b"-flto="));
        self.is_front_end()
            && is_lto
            && ["-emit-llvm-bc", "-emit-llvm", "-emit-obj"].iter().any(|flag| self.has(flag))
    }

    /// Whether it is a link that expects bitcode, and so may need LLVM's plugin.
    pub fn sets_up_linker_plugin(&self) -> bool {
        let is_for_plugin = |word: &OsString| word.as_encoded_bytes().starts_with(b"-plugin-opt=");
        !self.is_front_end() && self.arguments.iter().any(is_for_plugin)
    }

    /// The same job of the front end, with one more option.
    pub fn with_option(&self, option: &str) -> Self {
        let mut arguments = self.arguments.clone();
        arguments.insert(1, option.into());
        Self::new(self.program.clone(), arguments)
    }

    pub fn add_colour(&mut self) {
        if self.is_front_end() {
            *self = self.with_option("-fcolor-diagnostics");
        }
    }

    /// The same job, stopping before the code generator. The driver has named all other files
    /// already, so none of them mentions `file`.
    ///
    /// `action` is the option that asks for bitcode or for text.
    pub fn writing_ir_to(&self, file: &Path, action: &str) -> Self {
        let mut job = self.clone();
        for &start in &self.starts {
            match (self.arguments[start].to_str(), self.arguments.get(start + 1)) {
                (Some("-emit-obj" | "-S" | "-emit-codegen-only"), _) => {
                    job.arguments[start] = action.into()
                }
                (Some("-o"), Some(_)) => job.arguments[start + 1] = file.into(),
                // These record the driver's arguments, to which we added one.
                (Some("-record-command-line" | "-dwarf-debug-flags"), Some(line)) => {
                    job.arguments[start + 1] =
                        line.to_string_lossy().replacen(" -###", "", 1).into();
                }
                _ => {}
            }
        }
        job
    }

    /// Its arguments as clang and the linkers read them from an `@` file.
    pub fn response_file(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for argument in &self.arguments {
            text.push(b'"');
            for &byte in argument.as_encoded_bytes() {
                if matches!(byte, b'"' | b'\\') {
                    text.push(b'\\');
                }
                text.push(byte);
            }
            text.extend(b"\"\n");
        }
        text
    }
}

/// As `clang -v` prints it.
impl fmt::Display for Job {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, " \"{}\"", self.program.display())?;
        for argument in &self.arguments {
            let text = argument.to_string_lossy();
            if text.contains([' ', '"', '\\', '$']) {
                let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$");
                write!(out, " \"{escaped}\"")?;
            } else {
                write!(out, " {text}")?;
            }
        }
        Ok(())
    }
}

pub fn cannot_run(program: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot run `{}`: {error}", program.display()))
}
