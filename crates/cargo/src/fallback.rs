//! A crate that seldag refuses is built by rustc's own back end, with a warning.

use std::env;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::Output;

use serde_json::json;

use crate::archive::{self, Member};
use crate::rustc_arguments::RustcArguments;
use crate::system::{self, Context};
use crate::target::Target;

pub const STRICT: &str = "SELDAG_STRICT";

/// The starts of the options of `-Z` that set up rustc's code generator.
const UNSTABLE_OPTIONS: &str = "codegen-backend debuginfo-compression emit-stack-sizes \
    function-sections no-unique-section-names relax-elf-relocations split-dwarf-kind \
    tls-model=emulated trap-unreachable use-ctors-section";

/// To write bitcode, LLVM lists the symbols of `global_asm!` and of naked functions. It reads them
/// as for a processor without extensions, and so may reject what is right.
pub const ASSEMBLY_WITHOUT_FEATURES: &str = "rustc writes no bitcode for global assembly that \
    uses an extension without naming it, as in `.option arch, +m`";

/// Whether rustc may have failed for [that reason](ASSEMBLY_WITHOUT_FEATURES).
pub fn blames_assembly(rustc: &Output) -> bool {
    !rustc.status.success() && String::from_utf8_lossy(&rustc.stderr).contains("<inline asm>")
}

/// Whether a refusal is an error.
pub fn is_strict() -> bool {
    env::var_os(STRICT).is_some_and(|value| !value.is_empty() && value != "0")
}

/// What rules seldag out before any code is seen.
pub fn obstacle(call: &RustcArguments, target: &Target) -> Option<String> {
    if !target.is_supported {
        return Some(format!("the target `{}` is not supported", target.name));
    }
    if let Some(options) = call.codegen("llvm-args") {
        return Some(format!("`-Cllvm-args={options}` may be meant for LLVM's code generator"));
    }
    if let Some(option) = unheeded_option(call) {
        return Some(format!("`{option}` needs LLVM's code generator"));
    }
    if call.renames_output() {
        return Some("`-o` or `--emit=link=FILE` moves the output".into());
    }
    let kind = ["asm", "obj"].into_iter().find(|kind| call.emits(kind))?;
    Some(format!("`--emit={kind}` asks for the output of LLVM's code generator"))
}

/// An option that rustc gives its code generator outside the IR, and that seldag cannot honour.
fn unheeded_option(call: &RustcArguments) -> Option<String> {
    for key in ["relocation-model", "dwarf-version", "remark", "save-temps", "linker-plugin-lto"] {
        let Some(value) = call.codegen(key) else { continue };
        let is_unheeded = match key {
            "relocation-model" => !matches!(value, "static" | "pic" | "pie" | "default"),
            "dwarf-version" => matches!(value, "2" | "3") && call.has_debug_info(),
            _ => call.switch(key) == Some(true),
        };
        if is_unheeded {
            return Some(format!("-C{key}={value}"));
        }
    }
    let is_listed = |option: &&str| {
        UNSTABLE_OPTIONS.split(' ').any(|start| option.replace('_', "-").starts_with(start))
    };
    call.values("-Z").into_iter().find(is_listed).map(|option| format!("-Z{option}"))
}

/// Tells the user that `what` is refused, and tells the caller whether the build goes on.
///
/// Given as JSON, the message is one of rustc's to Cargo, which counts it and repeats it while the
/// crate is fresh.
pub fn announce(what: &str, cause: &str, as_json: bool) -> io::Result<bool> {
    let (level, note) = if is_strict() {
        ("error", "without SELDAG_STRICT, LLVM would generate this code")
    } else {
        ("warning", "LLVM generates this code instead; SELDAG_STRICT=1 makes that an error")
    };
    let message = format!("seldag cannot compile {what}: {cause}");
    let mut text = format!("{level}: {message}\n  = note: {note}\n");
    if as_json {
        let diagnostic = json!({
            "$message_type": "diagnostic",
            "message": message,
            "code": null,
            "level": level,
            "spans": [],
            "children": [],
            "rendered": text + "\n",
        });
        text = diagnostic.to_string();
    }
    writeln!(io::stderr(), "{text}")?;
    Ok(!is_strict())
}

/// Builds a crate again, after a first run of rustc has written its bitcode. `rustc` runs it with
/// the arguments that it is given.
pub fn rebuild(
    call: &RustcArguments,
    scratch: &Path,
    rustc: impl Fn(&RustcArguments) -> io::Result<()>,
) -> io::Result<()> {
    // In an incremental folder of its own, it leaves the first run's work for the next edit.
    let mut again = call.clone();
    if call.codegen("incremental").is_some() {
        again = again.with([format!("-Cincremental={}", scratch.join("incremental").display())]);
    }
    let Some(rlib) = call.rlib().filter(|_| call.is_only_rlib()) else { return rustc(&again) };

    // Cargo has already started other crates on the first run's metadata, whose hash covers the
    // flags. So that must stay, and only the code is replaced. The symbols are the same.
    // Its objects name their `.dwo` files in the folder that it writes to, so that one must last.
    let is_unpacked = call.codegen("split-debuginfo") == Some("unpacked");
    let folder = if is_unpacked { call.dwo_folder() } else { scratch.into() };
    system::remove_folder(&call.dwo_folder())?;
    system::create_folder(&folder)?;
    let again = again.without("--out-dir").with([format!("--out-dir={}", folder.display())]);
    rustc(&again)?;
    let second = again.rlib().expect("it has the same crate types");
    let first_bytes = system::read(&rlib)?;
    let second_bytes = system::read(&second)?;
    fs::remove_file(&second).context("remove", &second)?;
    let mut members = archive::members(&first_bytes, &rlib)?;
    members.retain(|member| !member.is_rust_code());
    members
        .extend(archive::members(&second_bytes, &second)?.into_iter().filter(Member::is_rust_code));
    archive::write(&rlib, members)
}
